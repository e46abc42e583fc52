//! From spans to shaped words, and from those to lines.

use std::{ops::Range, rc::Rc};

use deskhand_tool::ToolError;
use krilla::text::{Font, KrillaGlyph};
use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};
use unicode_linebreak::{BreakOpportunity, linebreaks};

use super::fonts::Fonts;
use crate::write::draft::{Span, words};

/// Glyphs of one font, style and direction.
pub(super) struct Run {
    pub span: Span,
    pub font: Font,
    pub glyphs: Vec<KrillaGlyph>,
    pub size: f32,
    pub width: f32,
    level: Level,
}

/// What lies between two places where a line may break.
struct Word {
    runs: Vec<Rc<Run>>,
    ends_line: bool,
}

#[derive(Clone, Default)]
pub(super) struct Line {
    /// From left to right.
    pub runs: Vec<Rc<Run>>,
    pub width: f32,
}

pub(super) struct Text {
    words: Vec<Word>,
    pub is_backward: bool,
}

fn is_blank(run: &Run) -> bool {
    run.span.text.trim_matches(' ').is_empty()
}

fn inked(runs: &[Rc<Run>]) -> &[Rc<Run>] {
    &runs[..runs
        .iter()
        .rposition(|run| !is_blank(run))
        .map_or(0, |last| last + 1)]
}

fn width(runs: &[Rc<Run>]) -> f32 {
    runs.iter().map(|run| run.width).sum()
}

impl Text {
    /// A word that is wider than `room` is cut up, to break anywhere.
    pub fn new(spans: &[Span], size: f32, room: f32, fonts: &mut Fonts) -> Result<Self, ToolError> {
        let all = words(spans);
        let bidi = BidiInfo::new(&all, None);
        let owners: Vec<&Span> = spans
            .iter()
            .flat_map(|span| span.text.bytes().map(move |_| span))
            .collect();
        let mut shape = |range: Range<usize>| -> Result<Vec<Rc<Run>>, ToolError> {
            let mut parts: Vec<(Span, fontdb::ID, usize)> = Vec::new();
            for (at, character) in all[range.clone()]
                .char_indices()
                .filter(|(_, it)| *it != '\n')
            {
                let (at, is_space) = (range.start + at, character == ' ');
                let is_attached = matches!(bidi_class(character), BidiClass::NSM | BidiClass::BN);
                let font = match parts.last() {
                    Some((_, font, _)) if is_attached => *font,
                    _ => fonts.choose(character, owners[at])?,
                };
                match parts.last_mut() {
                    Some((span, its_font, start))
                        if *its_font == font
                            && std::ptr::eq(owners[*start], owners[at])
                            && bidi.levels[*start] == bidi.levels[at]
                            && span.text.ends_with(' ') == is_space =>
                    {
                        span.text.push(character)
                    }
                    _ => {
                        let Span {
                            link,
                            is_bold,
                            is_italic,
                            is_code,
                            is_struck,
                            ..
                        } = owners[at];
                        let (text, link) = (character.into(), link.clone());
                        let span = Span {
                            text,
                            link,
                            is_bold: *is_bold,
                            is_italic: *is_italic,
                            is_code: *is_code,
                            is_struck: *is_struck,
                        };
                        parts.push((span, font, at));
                    }
                }
            }
            let run = |(span, font, start): (Span, fontdb::ID, usize)| {
                let level = bidi.levels[start];
                let (font, glyphs) = fonts.shape(font, &span.text, level.is_rtl())?;
                // A fixed-width font looks larger.
                let size = if span.is_code { size * 0.9 } else { size };
                let width = glyphs.iter().map(|glyph| glyph.x_advance * size).sum();
                Ok(Rc::new(Run {
                    span,
                    font,
                    glyphs,
                    size,
                    width,
                    level,
                }))
            };
            parts.into_iter().map(run).collect()
        };
        let (mut words, mut start) = (Vec::new(), 0);
        for (end, opportunity) in linebreaks(&all) {
            let runs = shape(start..end)?;
            if width(inked(&runs)) <= room {
                words.push(Word {
                    runs,
                    ends_line: false,
                });
            } else {
                for (at, character) in all[start..end].char_indices() {
                    let runs = shape(start + at..start + at + character.len_utf8())?;
                    words.push(Word {
                        runs,
                        ends_line: false,
                    });
                }
            }
            if let Some(last) = words.last_mut() {
                last.ends_line = opportunity == BreakOpportunity::Mandatory;
            }
            start = end;
        }
        let is_backward = bidi
            .paragraphs
            .first()
            .is_some_and(|first| first.level.is_rtl());
        Ok(Self { words, is_backward })
    }

    /// The width of its longest word, and of its longest line if it is not broken.
    pub fn needs(&self) -> (f32, f32) {
        let longest = self
            .words
            .iter()
            .map(|word| width(inked(&word.runs)))
            .fold(0.0, f32::max);
        (
            longest,
            self.lines(f32::MAX)
                .iter()
                .map(|line| line.width)
                .fold(0.0, f32::max),
        )
    }

    pub fn lines(&self, room: f32) -> Vec<Line> {
        let (mut lines, mut runs, mut used) = (Vec::new(), Vec::new(), 0.0);
        let mut close = |runs: &mut Vec<Rc<Run>>, used: &mut f32| {
            let shown = inked(runs);
            let levels: Vec<Level> = shown.iter().map(|run| run.level).collect();
            let order = BidiInfo::reorder_visual(&levels).into_iter();
            lines.push(Line {
                width: width(shown),
                runs: order.map(|at| shown[at].clone()).collect(),
            });
            runs.clear();
            *used = 0.0;
        };
        for word in &self.words {
            if !runs.is_empty() && used + width(inked(&word.runs)) > room + 0.01 {
                close(&mut runs, &mut used);
            }
            used += width(&word.runs);
            runs.extend(word.runs.iter().cloned());
            if word.ends_line {
                close(&mut runs, &mut used);
            }
        }
        lines
    }
}
