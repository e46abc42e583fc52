//! Cells that stand so close that they look like one. Other rows show where they part.

use super::{
    grid::{Extent, Row, extent, is_aligned, overlap},
    lines::{self, Piece},
};

/// How many rows to each side are asked, besides the fullest.
const NEAR: usize = 3;

/// The cells of each row.
pub(super) fn parted<'r>(rows: &[Row<'r>]) -> Vec<Vec<Vec<Piece<'r>>>> {
    let extents = |row: &Row| row.iter().map(|cell| extent(cell)).collect();
    let extents: Vec<Vec<Extent>> = rows.iter().map(extents).collect();
    let fullest = extents.iter().max_by_key(|row| row.len());
    let cells = |(at, row): (usize, &Row<'r>)| {
        let near = extents[at.saturating_sub(NEAR)..].iter().take(2 * NEAR + 1);
        let fuller =
            (fullest.into_iter().chain(near)).filter(|it| (2..it.len()).contains(&row.len()));
        let parts = |cell: &&[Piece<'r>]| {
            let parts = fuller.clone().find_map(|other| split(cell, other));
            parts.unwrap_or_else(|| vec![cell.to_vec()])
        };
        row.iter().flat_map(parts).collect()
    };
    rows.iter().enumerate().map(cells).collect()
}

/// A part for each cell of another row that it spans, if its words keep to those as no sentence would.
fn split<'r>(cell: &[Piece<'r>], other: &[Extent]) -> Option<Vec<Vec<Piece<'r>>>> {
    let whole = extent(cell);
    let spanned = || other.iter().filter(|it| overlap(**it, whole) > 0.0);
    spanned().nth(1)?;
    let (mut words, em) = (lines::words(cell), cell[0].size);
    let mut parts = Vec::new();
    for (before, after) in spanned().zip(spanned().skip(1)) {
        let is_seam = |pair: &[Piece]| {
            let gap = (pair[0].right, pair[1].left);
            (gap.0 - before.1).abs().min((gap.1 - after.0).abs()) < 0.15 * em
                || gap.1 - gap.0 > 0.65 * em && overlap(gap, (before.1, after.0)) > 0.0
        };
        let rest = words.split_off(words.windows(2).position(is_seam)? + 1);
        parts.push(std::mem::replace(&mut words, rest));
    }
    parts.push(words);
    let keep_to = (parts.iter().zip(spanned())).all(|(part, other)| is_aligned(part, *other));
    (keep_to && parts.iter().all(|part| stands_alone(part))).then_some(parts)
}

/// A currency's sign or a "+" belongs to the words beside it. A dash may stand for nothing.
fn stands_alone(part: &[Piece]) -> bool {
    let text = lines::text(part);
    text.contains(char::is_numeric)
        || text.starts_with(|it: char| it.is_alphabetic() || "([-–—".contains(it))
}
