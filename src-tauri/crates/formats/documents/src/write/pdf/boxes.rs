//! Text set in boxes, for the fields of a form: a page for each box, so that all share their fonts.

use deskhand_tool::ToolError;
use krilla::{Document, page::PageSettings};

use super::{
    failed,
    fonts::Fonts,
    text::{Line, Text},
    write,
};
use crate::write::draft::Span;

/// From one baseline to the next, as a share of the size.
const LEADING: f32 = 1.15;
const PADDING: f32 = 2.0;
/// For a box that leaves its size open.
const LARGEST: f32 = 12.0;
const SMALLEST: f32 = 5.0;
/// The form's own font may be narrower than the one that stands in for it.
const LEEWAY: f32 = 0.85;

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Line,
    Lines,
    /// A character in each of so many cells.
    Cells(usize),
}

/// Lengths are in points.
pub struct TextBox {
    pub text: String,
    pub flow: Flow,
    pub width: f32,
    pub height: f32,
    pub size: Option<f32>,
    /// From 0 at the left to 1 at the right.
    pub align: f32,
    /// The name of the font that is wanted. One of its kind stands in for it.
    pub font: String,
    pub ink: u32,
}

pub struct Typesetter(Fonts);

/// Each line, where it starts and its baseline.
type Placed = Vec<(Line, f32, f32)>;

impl Default for Typesetter {
    fn default() -> Self {
        Self(Fonts::new())
    }
}

impl Typesetter {
    /// A PDF, and for each box why it does not show all of its text, if so.
    pub fn set(&mut self, boxes: &[TextBox]) -> Result<(Vec<u8>, Vec<Option<String>>), ToolError> {
        let (mut document, mut faults) = (Document::new(), Vec::new());
        for it in boxes {
            let (lines, fault) = self.fitted(it)?;
            let missing = String::from_iter(std::mem::take(&mut self.0.missing));
            faults.push(match missing.is_empty() {
                true => fault,
                false => Some(format!("no installed font has the characters {missing}")),
            });
            let settings = PageSettings::from_wh(it.width, it.height).unwrap_or_default();
            let mut page = document.start_page_with(settings);
            let mut surface = page.surface();
            for (line, left, baseline) in lines {
                write(
                    &mut surface,
                    &line,
                    (left, baseline),
                    it.ink,
                    &mut Vec::new(),
                );
            }
            surface.finish();
            page.finish();
        }
        let bytes = document.finish().map_err(|it| failed(&format!("{it:?}")))?;
        Ok((bytes, faults))
    }

    /// At the largest size that fits.
    fn fitted(&mut self, it: &TextBox) -> Result<(Placed, Option<String>), ToolError> {
        let mut size = it
            .size
            .unwrap_or(LARGEST)
            .min(it.height.max(SMALLEST) / 1.05);
        let least = it.size.map_or(SMALLEST, |_| size * LEEWAY).min(size);
        loop {
            let (lines, need) = self.placed(it, size)?;
            if need <= 1.0 {
                return Ok((lines, None));
            }
            if size <= least {
                let count = it.text.chars().count();
                let room = (count as f32 / need) as usize;
                let why =
                    format!("its {count} characters do not fit, as there is room for about {room}");
                return Ok((lines, Some(why)));
            }
            size = least.max(size * 0.96);
        }
    }

    /// With how much of the room it needs.
    fn placed(&mut self, it: &TextBox, size: f32) -> Result<(Placed, f32), ToolError> {
        let font = it.font.to_lowercase();
        let is = |words: &str| words.split(' ').any(|word| font.contains(word));
        self.0.has_serifs = is("times tiro serif georgia garamond minion cambria") && !is("sans");
        let mut set = |text: &str, room: f32| {
            let span = Span {
                is_bold: is("bold hebo"),
                is_italic: is("italic oblique"),
                is_code: is("cour mono"),
                ..Span::plain(text.into())
            };
            Text::new(&[span], size, room, &mut self.0).map(|it| it.lines)
        };
        let room = (it.width - 2.0 * PADDING).max(1.0);
        let left = |line: &Line| PADDING + (room - line.width).max(0.0) * it.align;
        let (middle, mut placed, mut need) = (it.height / 2.0 + size * 0.33, Vec::new(), 0.0f32);
        match it.flow {
            Flow::Cells(count) => {
                let width = it.width / count as f32;
                let spare = count.saturating_sub(it.text.chars().count());
                let first = (spare as f32 * it.align) as usize;
                for (cell, letter) in (first..).zip(it.text.chars()) {
                    for line in set(&letter.to_string(), f32::MAX)? {
                        let left = width * (cell as f32 + 0.5) - line.width / 2.0;
                        need = need.max(line.width / width / 1.2);
                        placed.push((line, left, middle));
                    }
                }
            }
            Flow::Line | Flow::Lines => {
                let wraps = it.flow == Flow::Lines;
                let lines = set(&it.text, if wraps { room } else { f32::MAX })?;
                let below = lines.len().saturating_sub(1) as f32 * size * LEADING;
                let top = match wraps {
                    true => (PADDING + size * 0.9)
                        .min(middle - below / 2.0)
                        .max(size * 0.8),
                    false => middle,
                };
                need = (below + size) / it.height.max(size);
                for (at, line) in lines.into_iter().enumerate() {
                    let left = left(&line);
                    need = need.max(if wraps { 0.0 } else { line.width / room });
                    placed.push((line, left, top + at as f32 * size * LEADING));
                }
            }
        }
        Ok((placed, need))
    }
}
