//! How much room a text takes, in ems, by the fonts of this computer.

use std::collections::HashMap;

use deskhand_documents::write::draft::Span;
use parley::{
    FontContext, FontFamily, FontWeight, Layout, LayoutContext, OverflowWrap, StyleProperty,
};

pub(super) const CODE_FONT: &str = "Courier New";
/// Fonts whose letters have the same widths.
const TWINS: [&[&str]; 5] = [
    &["Arial", "Liberation Sans", "Helvetica", "Arimo"],
    &[CODE_FONT, "Liberation Mono", "Cousine"],
    &["Times New Roman", "Liberation Serif", "Tinos"],
    &["Calibri", "Carlito"],
    &["Cambria", "Caladea"],
];
/// A font that is not installed is taken to be as wide as Verdana, which is this much wider than Arial.
const UNKNOWN: f32 = 1.15;
/// Programs round and kern differently.
const SAFETY: f32 = 1.02;
const EM: f32 = 100.0;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Face {
    pub family: String,
    pub is_bold: bool,
    pub is_capitals: bool,
}

/// A text, and whether it is bold and whether it is code.
type Piece = (String, bool, bool);

#[derive(Default)]
pub(super) struct Ruler {
    fonts: FontContext,
    scratch: LayoutContext<()>,
    shaped: HashMap<(String, Vec<Piece>), Line>,
}

/// What lies between two line breaks.
struct Line {
    layout: Layout<()>,
    /// From the layout's units to ems.
    factor: f32,
    width: f32,
    longest_word: f32,
}

impl Ruler {
    /// How many lines it takes in `room`.
    pub fn lines(&mut self, spans: &[Span], face: &Face, room: f32) -> usize {
        let count = |pieces| {
            let line = self.line(pieces, face);
            if line.width <= room {
                return 1;
            }
            line.layout
                .break_all_lines(Some(room.max(1.0) / line.factor));
            line.layout
                .len()
                .max((line.width / room.max(1.0)).ceil() as usize)
        };
        split(spans, face).into_iter().map(count).sum()
    }

    /// Of its longest word, and of its longest line if none is broken.
    pub fn widths(&mut self, spans: &[Span], face: &Face) -> (f32, f32) {
        split(spans, face)
            .into_iter()
            .fold((0.0, 0.0), |(least, most), pieces| {
                let line = self.line(pieces, face);
                (line.longest_word.max(least), line.width.max(most))
            })
    }

    fn line(&mut self, pieces: Vec<Piece>, face: &Face) -> &mut Line {
        let Self {
            fonts,
            scratch,
            shaped,
        } = self;
        (shaped.entry((face.family.clone(), pieces)))
            .or_insert_with_key(|(family, pieces)| Line::new(family, pieces, fonts, scratch))
    }
}

fn split(spans: &[Span], face: &Face) -> Vec<Vec<Piece>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for span in spans {
        for (at, text) in span.text.split('\n').enumerate() {
            lines.extend((at > 0).then(|| std::mem::take(&mut line)));
            let text = if face.is_capitals {
                text.to_uppercase()
            } else {
                text.into()
            };
            line.extend((!text.is_empty()).then_some((
                text,
                span.is_bold || face.is_bold,
                span.is_code,
            )));
        }
    }
    lines.push(line);
    lines
}

impl Line {
    fn new(
        family: &str,
        pieces: &[Piece],
        fonts: &mut FontContext,
        scratch: &mut LayoutContext<()>,
    ) -> Self {
        let mut installed = |family: &str| {
            let twins = TWINS
                .iter()
                .filter(|it| it.contains(&family))
                .flat_map(|it| it.iter().copied());
            let mut names = [family].into_iter().chain(twins);
            names
                .find(|it| fonts.collection.family_id(it).is_some())
                .map(|it| format!("\"{it}\", sans-serif"))
        };
        let (own, code) = (
            installed(family),
            installed(CODE_FONT).unwrap_or("monospace".into()),
        );
        let doubt = if own.is_some() { SAFETY } else { UNKNOWN };
        let family = own
            .or_else(|| installed("Arial"))
            .unwrap_or("sans-serif".into());
        let text: String = pieces.iter().map(|it| it.0.as_str()).collect();
        let mut builder = scratch.ranged_builder(fonts, &text, 1.0, false);
        builder.push_default(StyleProperty::FontFamily(FontFamily::Source(family.into())));
        builder.push_default(StyleProperty::FontSize(EM));
        builder.push_default(StyleProperty::OverflowWrap(OverflowWrap::BreakWord));
        let mut start = 0;
        for (piece, is_bold, is_code) in pieces {
            let range = start..start + piece.len();
            if *is_bold {
                builder.push(StyleProperty::FontWeight(FontWeight::BOLD), range.clone());
            }
            if *is_code {
                builder.push(
                    StyleProperty::FontFamily(FontFamily::Source(code.clone().into())),
                    range.clone(),
                );
            }
            start = range.end;
        }
        let mut layout: Layout<()> = builder.build(&text);
        layout.break_all_lines(None);
        // A letter that no font here has may be a whole em wide where the deck is shown.
        let clusters = layout
            .lines()
            .flat_map(|it| it.runs())
            .flat_map(|it| it.clusters());
        let lacking = clusters.filter(|it| it.glyphs().any(|glyph| glyph.id == 0));
        let (drawn, more) = (
            layout.width(),
            lacking.map(|it| (EM - it.advance()).max(0.0)).sum::<f32>(),
        );
        let (width, longest_word) = match drawn > 0.0 {
            true => (
                (drawn + more) / EM * doubt,
                layout.calculate_content_widths().min / EM * doubt,
            ),
            // There is no font at all.
            false => (
                text.chars()
                    .map(|it| if it < '\u{2E80}' { 0.7 } else { 1.0 })
                    .sum(),
                0.0,
            ),
        };
        Self {
            layout,
            factor: width.max(0.01) / drawn.max(1.0),
            width,
            longest_word,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_font_that_is_not_installed_counts_as_wide() {
        let (mut ruler, text) = (Ruler::default(), [Span::plain("Quarterly results".into())]);
        let face = |family: &str| Face {
            family: family.into(),
            ..Face::default()
        };
        let (word, arial) = ruler.widths(&text, &face("Arial"));
        // By Arial's table of widths, the line has 7.34 ems and the first word 4.11.
        assert!(
            (7.3..7.7).contains(&arial) && (4.0..4.4).contains(&word),
            "{arial} {word}"
        );
        assert!(ruler.widths(&text, &face("No Such Font")).1 > arial * 1.1);
        assert_eq!(
            [8.0, 5.0].map(|room| ruler.lines(&text, &face("Arial"), room)),
            [1, 2]
        );
    }
}
