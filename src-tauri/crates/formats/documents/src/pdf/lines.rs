//! From glyphs to pieces of lines, and from those to a row's text. Distances are in ems.

use unicode_bidi::{BidiClass, bidi_class};
use unicode_normalization::UnicodeNormalization;

use super::glyphs::Glyph;

const WORD_GAP: f64 = 0.14;
/// Wider than most spaces of a justified line.
const CELL_GAP: f64 = 0.9;

/// Glyphs that were drawn one after another, close together.
pub(super) struct Piece {
    pub glyphs: Vec<Glyph>,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub drawn: usize,
}

pub(super) fn pieces(glyphs: impl Iterator<Item = Glyph>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for glyph in glyphs {
        let is_space = glyph.text.trim().is_empty() && !glyph.text.is_empty();
        let continues = |piece: &&mut Piece| {
            let (em, gap) = (piece.size.max(glyph.size), glyph.left - piece.right);
            (glyph.baseline - piece.baseline).abs() < 0.55 * em
                && -0.8 * em < gap
                && gap < CELL_GAP * em
        };
        if let Some(piece) = pieces.last_mut().filter(continues) {
            if !is_space {
                piece.right = piece.right.max(glyph.right);
            }
            if !is_space && glyph.size > piece.size {
                (piece.size, piece.baseline) = (glyph.size, glyph.baseline);
            }
            piece.glyphs.push(glyph);
        } else if !is_space {
            pieces.push(Piece {
                left: glyph.left,
                right: glyph.right,
                baseline: glyph.baseline,
                size: glyph.size,
                drawn: pieces.len(),
                glyphs: vec![glyph],
            });
        }
    }
    pieces
}

/// From top to bottom, each from left to right.
pub(super) fn rows(mut pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces {
        let fits = |row: &&mut Vec<Piece>| {
            piece.baseline - row[0].baseline < 0.5 * piece.size.min(row[0].size * 1.5)
        };
        match rows.last_mut().filter(fits) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    for row in &mut rows {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
    rows
}

/// A row's pieces, in groups that wide gaps set apart.
pub(super) fn cells(row: &[Piece]) -> Vec<&[Piece]> {
    let is_bullet = |piece: &Piece| {
        std::ptr::eq(piece, &row[0])
            && matches!(
                piece.glyphs[0].text.as_str(),
                "•" | "◦" | "▪" | "●" | "\u{F0B7}"
            )
            && piece.glyphs.len() <= 2
    };
    row.chunk_by(|a, b| is_bullet(a) || b.left - a.right < CELL_GAP * a.size.max(b.size))
        .collect()
}

pub(super) fn text(row: &[Piece]) -> String {
    let mut units: Vec<&str> = Vec::new();
    let (mut before, mut spaced): (Option<&Glyph>, bool) = (None, false);
    for glyph in row.iter().flat_map(|piece| &piece.glyphs) {
        if glyph.text.trim().is_empty() && !glyph.text.is_empty() {
            spaced = true;
            continue;
        }
        if let Some(before) = before {
            let em = before.size.max(glyph.size);
            let gap = (glyph.left - before.right) / em;
            // Without a mark, 10 squared and a note on the figure 10 would read as 102.
            let is_raised = before.baseline - glyph.baseline > 0.2 * em
                && glyph.size < 0.9 * before.size
                && before.text.ends_with(|last: char| last.is_ascii_digit())
                && !glyph.text.starts_with(char::is_alphabetic);
            units.push(match gap {
                CELL_GAP.. => "\t",
                _ if glyph.text.is_empty()
                    && before.text.ends_with(|it: char| it.is_ascii_alphabetic()) =>
                {
                    " "
                }
                _ if spaced || !(-0.8..WORD_GAP).contains(&gap) => " ",
                _ if is_raised => "^",
                _ => "",
            });
        }
        units.push(&glyph.text);
        (before, spaced) = (Some(glyph), false);
    }
    units.retain(|unit| !unit.is_empty());
    units.dedup_by(|unit, before| *unit == " " && before.ends_with(' '));
    into_reading_order(&mut units);
    let mut text = String::new();
    for letter in units.iter().flat_map(|unit| unit.chars()) {
        match letter {
            // Ligatures, and the joined forms of Arabic letters.
            '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => {
                text.extend([letter].into_iter().nfkc())
            }
            _ if letter.is_control() && letter != '\t' => {}
            _ => text.push(letter),
        }
    }
    text.nfc().collect()
}

/// Arabic and Hebrew are drawn from the left, like everything else.
fn into_reading_order(units: &mut [&str]) {
    let class = |unit: &str| unit.chars().next().map(bidi_class);
    let backward = |unit: &str| matches!(class(unit), Some(BidiClass::R | BidiClass::AL));
    let forward = |unit: &str| class(unit) == Some(BidiClass::L);
    let digit = |unit: &str| matches!(class(unit), Some(BidiClass::EN | BidiClass::AN));
    let count = |wanted: &dyn Fn(&str) -> bool| units.iter().filter(|unit| wanted(unit)).count();
    match (count(&backward), count(&forward)) {
        (0, _) => {}
        (most, fewer) if most > fewer => {
            units.reverse();
            reverse_runs(units, |unit| forward(unit) || digit(unit), backward);
        }
        _ => {
            for run in units.split_mut(|unit| forward(unit)) {
                let first = run.iter().position(|unit| backward(unit));
                let last = run.iter().rposition(|unit| backward(unit));
                if let Some((first, last)) = first.zip(last) {
                    run[first..=last].reverse();
                    reverse_runs(&mut run[first..=last], digit, backward);
                }
            }
        }
    }
}

/// A run reaches from one `inside` unit to the last before one that `ends` it, or a tab.
fn reverse_runs(units: &mut [&str], inside: impl Fn(&str) -> bool, ends: impl Fn(&str) -> bool) {
    for run in units.split_mut(|unit| ends(unit) || *unit == "\t") {
        let first = run.iter().position(|unit| inside(unit));
        if let Some((first, last)) = first.zip(run.iter().rposition(|unit| inside(unit))) {
            run[first..=last].reverse();
        }
    }
}
