//! A printed sheet, where a figure at its cell's right end touches what starts the next cell.

use super::{
    glyphs::Kind,
    grid::{extent, is_figure, overlap},
    lines::{self, Piece},
};

type Cells<'r> = Vec<Vec<Piece<'r>>>;

pub(super) fn mend(rows: &mut [Cells]) {
    let is_header = |row: &&Cells| row.len() > 2 && !row.iter().any(|it| is_figure(it));
    let header = rows.iter().filter(is_header).max_by_key(|row| row.len());
    let headings = Vec::from_iter(
        header
            .into_iter()
            .flatten()
            .map(|it| (extent(it), lines::text(it))),
    );
    let has_own_column = |sign: &[Piece]| {
        let mut above = headings
            .iter()
            .filter(|it| overlap(it.0, extent(sign)) > 0.0);
        above.any(|it| {
            ["cur", "ccy", "währ", "devi"]
                .iter()
                .any(|start| it.1.to_lowercase().starts_with(start))
        })
    };
    // The Accounting format sets the currency at the cell's left end.
    let is_accounting = (rows.iter().flat_map(|row| row.windows(2)))
        .any(|pair| is_sign(&pair[0]) && is_amount(&pair[1]) && !has_own_column(&pair[0]));
    for row in rows {
        let mut cells: Cells = Vec::new();
        let count = row.len();
        for (at, cell) in std::mem::take(row).into_iter().enumerate() {
            let starts_cell = |word: &Piece| {
                (is_accounting && at + 1 < count && is_sign(&[*word]))
                    || (headings.iter()).any(|it| (it.0.0 - word.left).abs() < 0.1 * word.size)
            };
            for part in parted(cell, starts_cell) {
                match cells.last_mut() {
                    Some(sign) if is_accounting && is_sign(sign) && is_amount(&part) => {
                        sign.extend(part);
                    }
                    _ => cells.push(part),
                }
            }
        }
        *row = cells;
    }
}

/// After a first word that is an amount, if the second starts a cell.
fn parted<'r>(cell: Vec<Piece<'r>>, starts_cell: impl Fn(&Piece) -> bool) -> Cells<'r> {
    let may_be = cell[0].glyphs[0]
        .text
        .starts_with(|it: char| !it.is_alphabetic());
    let mut words = if may_be {
        lines::words(&cell)
    } else {
        Vec::new()
    };
    let first = usize::from(words.len() > 2 && is_sign(&words[..1]));
    // A space that was typed, or a group of thousands, is within one cell.
    let goes_on = |next: &Piece| {
        let is_group = matches!(lines::text(&[*next]).as_bytes(), [b'0'..=b'9', _, _, ..]);
        is_group || words[first].glyphs.iter().any(|it| it.kind == Kind::Space)
    };
    match words.get(first + 1) {
        Some(next)
            if is_amount(&words[first..=first])
                && starts_cell(next)
                && (is_sign(&[*next]) || !goes_on(next)) =>
        {
            let rest = words.split_off(first + 1);
            vec![words, rest]
        }
        _ => vec![cell],
    }
}

fn is_sign(cell: &[Piece]) -> bool {
    cell.len() == 1
        && cell[0].glyphs.len() < 6
        && matches!(lines::text(cell).trim(), "$" | "€" | "£" | "¥")
}

fn is_amount(cell: &[Piece]) -> bool {
    is_figure(cell) || matches!(lines::text(cell).trim(), "-" | "–" | "—")
}
