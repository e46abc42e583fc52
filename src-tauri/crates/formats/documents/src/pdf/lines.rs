//! From glyphs to pieces of lines, and from those to a row's text. Distances are in ems.

use std::iter;

use unicode_bidi::{BidiClass, bidi_class};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::glyphs::{Glyph, Kind};
use crate::notation::{Look, Place, Runs};

const WORD_GAP: f64 = 0.14;
/// Wider than most spaces of a justified line.
pub(super) const CELL_GAP: f64 = 0.9;

/// Glyphs that were drawn one after another, close together.
#[derive(Clone, Copy)]
pub(super) struct Piece<'g> {
    pub glyphs: &'g [Glyph],
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub drawn: usize,
}

/// Digits in neighbouring cells, too far apart for groups of thousands. A typewriter's space is 0.6.
#[inline]
fn are_two_figures(before: &Glyph, next: &Glyph) -> bool {
    let gap = next.left - before.right;
    let is_typed = |width: f64| (width / next.size - 0.6).abs() < 0.02;
    gap > 0.45 * next.size
        && [before, next]
            .iter()
            .all(|it| matches!(it.text.as_bytes(), [b'0'..=b'9']))
        && !(is_typed(gap) && is_typed(next.right - next.left))
}

pub(super) fn pieces(mut glyphs: &[Glyph]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(start) = glyphs.iter().position(|glyph| glyph.kind != Kind::Space) {
        let Glyph {
            left,
            mut right,
            mut baseline,
            mut size,
            ..
        } = glyphs[start];
        // Where the line has got to, if it rises or falls a little.
        let (mut end, mut level) = (start + 1, baseline);
        for glyph in &glyphs[end..] {
            let (em, gap) = (size.max(glyph.size), glyph.left - right);
            if !((glyph.baseline - level).abs() < 0.55 * em
                && -0.8 * em < gap
                && gap < CELL_GAP * em)
                || are_two_figures(&glyphs[end - 1], glyph)
            {
                break;
            }
            if (glyph.baseline - level).abs() < 0.15 * em {
                level = glyph.baseline;
            }
            if glyph.kind != Kind::Space {
                right = right.max(glyph.right);
                if glyph.size > size {
                    (size, baseline, level) = (glyph.size, glyph.baseline, glyph.baseline);
                }
            }
            end += 1;
        }
        let drawn = pieces.len();
        pieces.push(Piece {
            glyphs: &glyphs[start..end],
            left,
            right,
            baseline,
            size,
            drawn,
        });
        glyphs = &glyphs[end..];
    }
    pieces
}

/// From top to bottom, each from left to right.
pub(super) fn rows(mut pieces: Vec<Piece<'_>>) -> Vec<Vec<Piece<'_>>> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces {
        let fits = |row: &&mut Vec<Piece>| {
            let (drop, em) = (|above: &Piece| piece.baseline - above.baseline, piece.size);
            // Boxes that were placed by hand are each a little off the line.
            let is_beside = |it: &Piece| {
                it.size == em && (it.left - piece.right).max(piece.left - it.right) > 2.0 * em
            };
            drop(&row[0]) < 0.5 * em.min(row[0].size * 1.5)
                || (drop(&row[row.len() - 1]) < 0.35 * em
                    && drop(&row[0]) < 0.8 * em
                    && row.iter().all(is_beside))
        };
        match rows.last_mut().filter(fits) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    for row in &mut rows {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        for at in 0.. {
            let Some([outer, inner]) = row.get(at..at + 2) else {
                break;
            };
            if let Some((head, tail)) = parted(outer, inner) {
                row[at] = head;
                let place = row.partition_point(|it| it.left <= tail.left);
                row.insert(place.max(at + 2), tail);
            }
        }
    }
    rows
}

/// The two sides of a blank in a line, if `inner` was drawn into it afterwards.
fn parted<'g>(outer: &Piece<'g>, inner: &Piece) -> Option<(Piece<'g>, Piece<'g>)> {
    if inner.left >= outer.right {
        return None;
    }
    let middle = |glyph: &Glyph| (glyph.left + glyph.right) / 2.0;
    let (head, rest) =
        (outer.glyphs).split_at(outer.glyphs.iter().position(|it| middle(it) > inner.left)?);
    let (under, tail) = rest.split_at(rest.iter().position(|it| middle(it) > inner.right)?);
    let is_blank =
        |glyph: &Glyph| glyph.kind == Kind::Space || matches!(&*glyph.text, "_" | "." | "…");
    let whole = |glyphs| match pieces(glyphs)[..] {
        [only] => Some(Piece {
            drawn: outer.drawn,
            ..only
        }),
        _ => None,
    };
    // A full stop alone is no blank, and may be a figure's.
    let stops = under.iter().filter(|it| &*it.text == ".").count();
    let is_on_words = under.is_empty() && inner.glyphs[0].kind == Kind::Marker;
    whole(head)
        .zip(whole(tail))
        .filter(|_| !is_on_words && under.iter().all(is_blank) && !(1..3).contains(&stops))
}

/// A row's pieces, in groups that wide gaps set apart.
pub(super) fn cells<'r, 'g>(row: &'r [Piece<'g>]) -> Vec<&'r [Piece<'g>]> {
    let is_bullet = |piece: &Piece| {
        std::ptr::eq(piece, &row[0])
            && matches!(
                &*piece.glyphs[0].text,
                "•" | "◦" | "▪" | "●" | "■" | "❖" | "➢"
            )
            && piece.glyphs.len() <= 2
    };
    row.chunk_by(|a, b| {
        is_bullet(a)
            || b.left - a.right < CELL_GAP * a.size.max(b.size)
                && !are_two_figures(&a.glyphs[a.glyphs.len() - 1], &b.glyphs[0])
    })
    .collect()
}

/// A piece for each word, with the spaces that follow it.
pub(super) fn words<'g>(cell: &[Piece<'g>]) -> Vec<Piece<'g>> {
    let is_one = |a: &Glyph, b: &Glyph| {
        b.kind == Kind::Space || a.kind != Kind::Space && b.left - a.right < WORD_GAP * a.size
    };
    let words = cell.iter().flat_map(|it| it.glyphs.chunk_by(is_one));
    words.flat_map(pieces).collect()
}

/// A glyph's text, or a space between glyphs.
type Unit<'g> = (&'g str, Look);

pub(super) fn text(row: &[Piece]) -> String {
    let glyphs = || row.iter().flat_map(|piece| piece.glyphs);
    let is_level = row
        .iter()
        .all(|piece| piece.glyphs.iter().all(|it| it.baseline == row[0].baseline));
    let places = if is_level {
        Vec::new()
    } else {
        places(glyphs())
    };
    let mut units: Vec<Unit> = Vec::with_capacity(row.iter().map(|it| it.glyphs.len() + 1).sum());
    let (mut before, mut spaced, mut is_plain): (Option<(&Glyph, Look)>, _, _) =
        (None, false, true);
    let mut places = places.into_iter();
    for glyph in glyphs() {
        if glyph.kind == Kind::Space {
            spaced = true;
            continue;
        }
        let look = Look {
            is_struck: glyph.is_struck,
            mark: glyph.mark,
            place: places.next().unwrap_or_default(),
            ..Look::default()
        };
        is_plain &= look == Look::default();
        if let Some((before, its_look)) = before {
            let (em, gap) = (before.size.max(glyph.size), glyph.left - before.right);
            let is_apart = spaced
                || !(-0.8 * em..WORD_GAP * em).contains(&gap)
                || glyph.kind == Kind::Marker
                || before.kind == Kind::Marker
                || glyph.text.is_empty()
                    && before.text.ends_with(|it: char| it.is_ascii_alphabetic());
            if gap >= CELL_GAP * em || !spaced && are_two_figures(before, glyph) {
                units.push(("\t", Look::default()));
            } else if is_apart && !units.last().is_some_and(|(last, _)| last.ends_with(' ')) {
                units.push((
                    " ",
                    if look == its_look {
                        look
                    } else {
                        Look::default()
                    },
                ));
            }
        }
        if !glyph.text.is_empty() {
            units.push((&glyph.text, look));
        }
        (before, spaced) = (Some((glyph, look)), false);
    }
    let mut text = String::with_capacity(units.len());
    for (unit, _) in &units {
        match unit.as_bytes() {
            [letter] => text.push(char::from(*letter)),
            _ => text += unit,
        }
    }
    if is_plain
        && text
            .bytes()
            .all(|it| (b' '..=b'~').contains(&it) || it == b'\t')
    {
        return text;
    }
    if text.contains(|it| it >= '\u{590}' && is_backward(it)) {
        into_reading_order(&mut units);
    } else if is_plain {
        return normalised(&text);
    }
    let mut runs = Runs::default();
    for (unit, look) in units {
        runs.push(unit, look);
    }
    normalised(&runs.text())
}

fn normalised(drawn: &str) -> String {
    let mut text = String::with_capacity(drawn.len());
    for letter in drawn.chars() {
        match letter {
            // Ligatures, and the joined forms of Arabic letters.
            '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => {
                text.extend([letter].into_iter().nfkc())
            }
            _ if letter.is_control() && letter != '\t' => {}
            _ => text.push(letter),
        }
    }
    if is_nfc(&text) {
        text
    } else {
        text.nfc().collect()
    }
}

/// For each glyph but spaces, where it stands to the larger text that it touches.
fn places<'g>(glyphs: impl Iterator<Item = &'g Glyph>) -> Vec<Place> {
    let glyphs: Vec<&Glyph> = glyphs.filter(|it| it.kind != Kind::Space).collect();
    let are_alike = |a: &&Glyph, b: &&Glyph| {
        (a.baseline - b.baseline).abs() + (a.size - b.size).abs() < 0.04 * a.size
            && b.left - a.right < CELL_GAP * a.size
            && (a.kind == Kind::Marker) == (b.kind == Kind::Marker)
    };
    let runs: Vec<&[&Glyph]> = glyphs.chunk_by(are_alike).collect();
    // The last glyph on the line, and where what is attached to it ends.
    let (mut places, mut base): (_, Option<(&Glyph, f64)>) = (Vec::new(), None);
    for (at, run) in runs.iter().enumerate() {
        let (first, last) = (run[0], run[run.len() - 1]);
        let after = base.and_then(|(base, end)| place(run, base, first.left - end, true));
        let before = || {
            let next = runs.get(at + 1)?[0];
            place(run, next, next.left - last.right, false)
        };
        let place = after.or_else(before);
        base = match (place, base) {
            (Some(_), Some((base, end))) if after.is_some() => Some((base, end.max(last.right))),
            (Some(_), _) => None,
            (None, _) => Some((last, last.right)),
        };
        places.extend(iter::repeat_n(place.unwrap_or_default(), run.len()));
    }
    places
}

fn place(run: &[&Glyph], base: &Glyph, gap: f64, follows: bool) -> Option<Place> {
    let first = run[0];
    let (gap, size, rise) = (
        gap / base.size,
        first.size / base.size,
        (base.baseline - first.baseline) / base.size,
    );
    let is_digit = |glyph: &Glyph| glyph.text.starts_with(|it: char| it.is_ascii_digit());
    // What follows a paragraph's large first letter is small and high too.
    let is_prose = run.len() > 30 || size < 0.5 && first.text.starts_with(char::is_alphabetic);
    let touches = follows && gap < WORD_GAP;
    match rise {
        _ if is_prose || gap < -0.8 || first.kind == Kind::Marker || base.kind == Kind::Marker => {
            None
        }
        0.15.. if touches && size < 0.92 => Some(Place::Raised),
        0.25.. if touches && size < 1.02 && is_digit(base) && is_digit(first) => {
            Some(Place::Raised)
        }
        0.2.. if gap < 0.45 && size < 0.85 && run.len() <= 8 => Some(Place::Raised),
        ..-0.07 if touches && size < 0.92 => Some(Place::Lowered),
        _ => None,
    }
}

pub(super) fn is_backward(letter: char) -> bool {
    matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// Arabic and Hebrew are drawn from the left, like everything else.
fn into_reading_order(units: &mut [Unit]) {
    let class = |unit: &Unit| unit.0.chars().next().map(bidi_class);
    let backward = |unit: &Unit| unit.0.starts_with(is_backward);
    let forward = |unit: &Unit| class(unit) == Some(BidiClass::L);
    let digit = |unit: &Unit| matches!(class(unit), Some(BidiClass::EN | BidiClass::AN));
    let count = |wanted: &dyn Fn(&Unit) -> bool| units.iter().filter(|unit| wanted(unit)).count();
    match (count(&backward), count(&forward)) {
        (0, _) => {}
        (most, fewer) if most > fewer => {
            units.reverse();
            reverse_runs(units, |unit| forward(unit) || digit(unit), backward);
        }
        _ => {
            for run in units.split_mut(|unit| forward(unit)) {
                let first = run.iter().position(&backward);
                let last = run.iter().rposition(&backward);
                if let Some((first, last)) = first.zip(last) {
                    run[first..=last].reverse();
                    reverse_runs(&mut run[first..=last], digit, backward);
                }
            }
        }
    }
}

/// A run reaches from one `inside` unit to the last before one that `ends` it, or a tab.
fn reverse_runs(units: &mut [Unit], inside: impl Fn(&Unit) -> bool, ends: impl Fn(&Unit) -> bool) {
    for run in units.split_mut(|unit| ends(unit) || unit.0 == "\t") {
        let first = run.iter().position(&inside);
        if let Some((first, last)) = first.zip(run.iter().rposition(&inside)) {
            run[first..=last].reverse();
        }
    }
}
