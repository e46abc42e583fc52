//! What a page draws: each letter with its place, and how much else there is.

use std::collections::HashSet;

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
        InterpreterCache, InterpreterSettings, SoftMask,
        font::{self, GlyphRun},
        hayro_cmap::{BfString, WritingMode},
        interpret_page,
        util::TransformExt,
    },
    hayro_syntax::{
        object::{self, Dict},
        page::Page,
    },
    kurbo::{BezPath, Point, Rect, Vec2},
};

/// Places are in points, on a page that is turned so that the glyph's line runs to the right.
#[derive(Debug, Clone)]
pub(super) struct Glyph {
    pub text: String,
    pub left: f64,
    pub right: f64,
    /// From the top.
    pub baseline: f64,
    pub size: f64,
    /// By how many quarters the page was turned.
    pub turn: usize,
}

#[derive(Default)]
pub(super) struct Marks {
    pub glyphs: Vec<Glyph>,
    page: Rect,
    /// Bold is often faked by drawing a letter twice.
    drawn: HashSet<(String, [i64; 3])>,
    /// The open spans: where each starts, and the text that it says it stands for.
    spans: Vec<(usize, Option<String>)>,
    pictured_area: f64,
    paths: usize,
}

pub(super) fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Marks {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let (transform, settings) = (page.initial_transform(true), InterpreterSettings::default());
    let mut context = Context::new(transform.to_kurbo(), bounds, cache, page.xref(), settings);
    let mut marks = Marks {
        page: bounds,
        ..Marks::default()
    };
    interpret_page(page, &mut context, &mut marks);
    marks
}

impl Marks {
    fn unknown(&self) -> usize {
        self.glyphs
            .iter()
            .filter(|glyph| glyph.text == "\u{FFFD}")
            .count()
    }

    pub fn needs_picture(&self) -> bool {
        let letters = self
            .glyphs
            .iter()
            .filter(|glyph| !glyph.text.trim().is_empty())
            .count();
        let is_scan = self.pictured_area > self.page.area() / 2.0;
        match letters {
            0 => self.pictured_area > 0.0 || self.paths > 2,
            // A scanner's stamp or a page number is not the page's text.
            _ => (is_scan && letters < 100) || self.unknown() * 2 > letters,
        }
    }

    pub fn fault(&self, page: &Page, is_corrupt: bool) -> Option<String> {
        let has_content = page.raw().contains_key(b"Contents".as_slice());
        if has_content && page.page_stream().is_none() {
            return Some("This page is damaged, and its content cannot be read.".into());
        }
        if is_corrupt {
            return Some("This page is damaged, so its text may be incomplete or wrong.".into());
        }
        (self.unknown() > 0)
            .then(|| "Signs that the file gives no letter for are shown as \u{FFFD}.".into())
    }
}

impl<'a> Device<'a> for Marks {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        // In joined scripts one glyph may stand for a whole cluster, and the others for nothing.
        let has_cluster = run.glyphs().iter().any(|glyph| {
            matches!(glyph.as_unicode(), Some(BfString::String(letters)) if letters.contains(is_joined))
        });
        for glyph in run.glyphs() {
            // A glyph's own space has 1,000 units to the em.
            let transform = props.transform * glyph.transform();
            let origin = transform * Point::ZERO;
            let mapped = |x, y| transform * Point::new(x, y) - origin;
            let width = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let (along, advance) = match run.writing_mode() {
                WritingMode::Vertical => (mapped(0.0, -1000.0), 1.0),
                _ => (
                    mapped(1000.0, 0.0),
                    f64::from(width.unwrap_or(500.0)) / 1000.0,
                ),
            };
            let (advance, size) = (along.hypot() * advance, mapped(0.0, 1000.0).hypot());
            // Some bitmap fonts have no true size.
            let size = if size < advance / 4.0 {
                advance * 2.0
            } else {
                size
            };
            let text = match glyph.as_unicode() {
                None if has_cluster => String::new(),
                Some(BfString::Char('\0')) | None => "\u{FFFD}".into(),
                Some(BfString::Char(letter)) => letter.into(),
                Some(BfString::String(letters)) => letters,
            };
            let spot = |at: f64| (at / size * 10.0).round() as i64;
            let is_on_page = self.page.inflate(size, size).contains(origin);
            if size <= 0.0
                || !is_on_page
                || !self.drawn.insert((
                    text.clone(),
                    [spot(origin.x), spot(origin.y), (size * 100.0) as i64],
                ))
            {
                continue;
            }
            let (turn, left, baseline) = turned(along, origin);
            let right = left + advance;
            self.glyphs.push(Glyph {
                text,
                left,
                right,
                baseline,
                size,
                turn,
            });
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|all| all.get::<object::String>(b"ActualText".as_slice()));
        let actual = actual.map(|text| decoded(text.as_bytes()));
        self.spans.push((self.glyphs.len(), actual));
    }

    fn end_marked_content(&mut self) {
        let Some((start, Some(text))) = self.spans.pop() else {
            return;
        };
        let span = self.glyphs.split_off(start.min(self.glyphs.len()));
        self.glyphs.extend(
            span.into_iter()
                .reduce(|all, glyph| Glyph {
                    left: all.left.min(glyph.left),
                    right: all.right.max(glyph.right),
                    ..all
                })
                .map(|all| Glyph { text, ..all }),
        );
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.pictured_area += pixels * props.transform.determinant().abs();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.paths += 1;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}

/// From Hebrew and Arabic to the scripts of India and South-East Asia.
fn is_joined(letter: char) -> bool {
    ('\u{590}'..'\u{1E00}').contains(&letter)
}

/// Slanted text, such as a watermark, counts as turned, which keeps it out of the lines it crosses.
fn turned(along: Vec2, Point { x, y }: Point) -> (usize, f64, f64) {
    let unit = along.normalize();
    match (unit.x, unit.y) {
        (0.99.., _) => (0, x, y),
        (_, 0.99..) => (1, y, -x),
        (..-0.99, _) => (2, -x, -y),
        (_, ..-0.99) => (3, -y, x),
        _ => (4, x * unit.x + y * unit.y, y * unit.x - x * unit.y),
    }
}

fn decoded(text: &[u8]) -> String {
    match text {
        [0xFE, 0xFF, rest @ ..] => {
            let units = rest
                .as_chunks()
                .0
                .iter()
                .map(|pair| u16::from_be_bytes(*pair));
            String::from_utf16_lossy(&units.collect::<Vec<_>>())
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        _ => text.iter().map(|byte| char::from(*byte)).collect(),
    }
}
