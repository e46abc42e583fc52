//! From spans to lines of glyphs, as krilla draws them.

use std::{ops::Range, rc::Rc};

use deskhand_tool::ToolError;
use krilla::text::{Font, GlyphId, KrillaGlyph};
use parley::OverflowWrap;

use super::fonts::Fonts;
use crate::{notation::Place, write::draft::Span};

/// Glyphs of one font, span and direction.
pub(super) struct Run {
    pub text: String,
    pub link: Option<String>,
    pub is_struck: bool,
    pub is_underlined: bool,
    /// Above the line.
    pub rise: f32,
    pub font: Font,
    pub glyphs: Vec<KrillaGlyph>,
    pub size: f32,
    pub width: f32,
}

#[derive(Clone, Default)]
pub(super) struct Line {
    /// From left to right.
    pub runs: Rc<[Run]>,
    pub width: f32,
}

#[derive(Default)]
pub(super) struct Text {
    pub lines: Vec<Line>,
    pub is_rtl: bool,
}

/// What lies between line ends, and where each span ends in it. Each has a direction of its own,
/// and parley gives a whole layout one.
fn paragraphs(spans: &[Span]) -> Vec<(String, Vec<(&Span, usize)>)> {
    let (mut all, mut text, mut pieces) = (Vec::new(), String::new(), Vec::new());
    for span in spans {
        for piece in span.text.split_inclusive('\n') {
            text += piece.trim_end_matches('\n');
            pieces.extend((piece != "\n").then_some((span, text.len())));
            if piece.ends_with('\n') {
                all.push((std::mem::take(&mut text), std::mem::take(&mut pieces)));
            }
        }
    }
    all.extend((!text.is_empty()).then_some((text, pieces)));
    all
}

/// The width of the longest word that fits in `room`, and of the longest line if none is broken.
pub(super) fn measure(spans: &[Span], size: f32, room: f32, fonts: &mut Fonts) -> (f32, f32) {
    let (mut least, mut most) = (0.0f32, 0.0f32);
    for (text, pieces) in paragraphs(spans) {
        let mut layout = fonts.shape(&text, &pieces, size, OverflowWrap::Normal);
        most = most.max(layout.width());
        layout.break_all_lines(Some(0.0));
        least = (layout.lines())
            .map(|word| word.metrics().advance - word.metrics().hanging_advance)
            .filter(|width| *width <= room)
            .fold(least, f32::max);
    }
    (least, most)
}

impl Text {
    /// A word that is wider than `room` breaks anywhere.
    pub fn new(spans: &[Span], size: f32, room: f32, fonts: &mut Fonts) -> Result<Self, ToolError> {
        let mut whole = Self::default();
        for (text, pieces) in paragraphs(spans) {
            let mut layout = fonts.shape(&text, &pieces, size, OverflowWrap::BreakWord);
            layout.break_all_lines(Some(room));
            if !text.is_empty() && layout.lines().all(|line| line.is_empty()) {
                return Err(unusable());
            }
            whole.is_rtl |= whole.lines.is_empty() && layout.is_rtl();
            let owner = |start: usize| pieces.partition_point(|(_, end)| *end <= start);
            for line in layout.lines() {
                let inked = text.get(..line.text_range().end).unwrap_or_default();
                let (end, mut runs) = (inked.trim_end_matches(' ').len(), Vec::new());
                for run in line.runs() {
                    let (clusters, font) = (clusters(&run, end), fonts.embed(&run));
                    for part in clusters.chunk_by(|a, b| owner(a.0.start) == owner(b.0.start)) {
                        let span = pieces[owner(part[0].0.start)].0;
                        runs.push(Run::new(
                            part,
                            &text,
                            span,
                            font.clone().ok_or_else(unusable)?,
                        ));
                    }
                }
                let (width, runs) = (runs.iter().map(|run| run.width).sum(), runs.into());
                whole.lines.push(Line { runs, width });
            }
        }
        Ok(whole)
    }
}

/// With the text that its glyphs stand for, which for a ligature is several characters.
type Cluster<'a> = (Range<usize>, parley::Cluster<'a, ()>);

/// Those that start before `end`, from left to right.
fn clusters<'a>(run: &parley::Run<'a, ()>, end: usize) -> Vec<Cluster<'a>> {
    let mut all: Vec<Cluster> = Vec::new();
    for cluster in run.clusters() {
        match (cluster.text_range(), all.last_mut()) {
            (range, _) if range.start >= end => break,
            (range, Some((last, _))) if cluster.is_ligature_continuation() => last.end = range.end,
            (range, _) => all.push((range, cluster)),
        }
    }
    if run.is_rtl() {
        all.reverse();
    }
    all
}

impl Run {
    fn new(clusters: &[Cluster], text: &str, span: &Span, font: Font) -> Self {
        let ((left, first), (right, _)) = (&clusters[0], &clusters[clusters.len() - 1]);
        let (start, size) = (left.start.min(right.start), first.run().font_size());
        let mut glyphs = Vec::new();
        for (range, cluster) in clusters {
            glyphs.extend(cluster.glyphs().map(|glyph| {
                let [advance, x, y] = [glyph.advance, glyph.x, -glyph.y].map(|it| it / size);
                let range = range.start - start..range.end - start;
                KrillaGlyph::new(GlyphId::new(glyph.id), advance, x, y, 0.0, range, None)
            }));
        }
        Self {
            text: text[start..left.end.max(right.end)].into(),
            link: span.link.clone(),
            is_struck: span.is_struck,
            is_underlined: span.is_underlined || span.link.is_some(),
            rise: match span.place {
                Place::OnLine => 0.0,
                Place::Raised => size * 0.55,
                Place::Lowered => size * -0.25,
            },
            width: glyphs.iter().map(|glyph| glyph.x_advance * size).sum(),
            font,
            glyphs,
            size,
        }
    }
}

fn unusable() -> ToolError {
    ToolError::unavailable(
        "No usable font is installed. Install one, such as fonts-liberation, and on Linux fontconfig too, or write a DOCX file.",
    )
}
