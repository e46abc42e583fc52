//! Reading order: columns of prose one after the other, and everything else row by row, so that a
//! table's figures stay beside their labels.

use std::{collections::BTreeSet, ops::Range};

use super::{
    fonts,
    glyphs::{Glyph, Kind},
    grid,
    headers::Headers,
    hyphens,
    lines::{self, Piece},
};

const DEEPEST: usize = 24;
/// So many lines that are drawn in one go are a column, and no table's cell.
const COLUMN_LINES: usize = 12;

pub(super) fn text(glyphs: Vec<Glyph>) -> String {
    page(glyphs, &mut Headers::default())
}

/// `headers` has those of the page before, and gets those of this one.
pub(super) fn page(mut glyphs: Vec<Glyph>, headers: &mut Headers) -> String {
    headers.turn_page();
    fonts::settle_symbols(&mut glyphs);
    super::accents::join(&mut glyphs);
    if !glyphs.is_sorted_by_key(|glyph| glyph.turn) {
        glyphs.sort_by_key(|glyph| glyph.turn);
    }
    let mut turns: Vec<&[Glyph]> = glyphs.chunk_by(|a, b| a.turn == b.turn).collect();
    turns.sort_by_key(|glyphs| usize::MAX - glyphs.len());
    let mut blocks = Vec::new();
    for glyphs in turns {
        arrange(lines::pieces(glyphs), 0, headers, &mut blocks);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn arrange(pieces: Vec<Piece>, depth: usize, headers: &mut Headers, blocks: &mut Vec<String>) {
    let mut rows = lines::rows(pieces);
    let Some((span, gutter)) = columns(&rows).filter(|_| depth < DEEPEST) else {
        return blocks.push(block(&rows, headers));
    };
    let below = rows.split_off(span.end);
    let beside = rows.split_off(span.start).into_iter().flatten();
    let mut sides: [Vec<Piece>; 2] = beside.partition(|piece| piece.left < gutter).into();
    let is_backward = |side: &Vec<Piece>| {
        let letters = side
            .iter()
            .flat_map(|it| it.glyphs)
            .flat_map(|it| it.text.chars());
        letters
            .filter(|it| it.is_alphabetic())
            .take(1)
            .any(lines::is_backward)
    };
    if sides.iter().all(is_backward) {
        sides.reverse();
    }
    let [first, second] = sides;
    for part in [rows.concat(), first, second, below.concat()] {
        arrange(part, depth + 1, headers, blocks);
    }
}

/// The most rows that a gutter runs down with prose on both sides, and where that gutter is.
fn columns(rows: &[Vec<Piece>]) -> Option<(Range<usize>, f64)> {
    let extents: Vec<Vec<Extent>> = rows.iter().map(|row| extents(row)).collect();
    let long = extents.iter().flatten().filter(|it| it.is_long);
    let edges: BTreeSet<i64> = long.map(|it| it.left as i64 - 2).collect();
    let mut best: Option<(Range<usize>, f64)> = None;
    for gutter in edges.into_iter().map(|edge| edge as f64) {
        let crosses =
            |row: &Vec<Extent>| row.iter().any(|it| it.left < gutter && gutter < it.right);
        let mut start = 0;
        for run in extents.split(crosses) {
            let run = &rows[start..start + run.len()];
            let least = best.as_ref().map_or(1, |(span, _)| span.len());
            let found = (run.len() > least).then(|| prose(run, gutter)).flatten();
            if let Some(span) = found.filter(|span| span.len() > least) {
                best = Some((start + span.start..start + span.end, gutter));
            }
            start += run.len() + 1;
        }
    }
    best
}

struct Extent {
    left: f64,
    right: f64,
    is_long: bool,
}

/// Each piece's, with its bullet, so that no gutter runs between the two.
fn extents(row: &[Piece]) -> Vec<Extent> {
    let extent = |(at, piece): (usize, &Piece)| {
        let bullet = row[..at].last().filter(|it| {
            it.drawn + 1 == piece.drawn
                && piece.left - it.right < 3.0 * piece.size
                && !is_content(it)
        });
        Extent {
            left: bullet.unwrap_or(piece).left,
            right: piece.right,
            is_long: piece.glyphs.len() >= 12,
        }
    };
    row.iter().enumerate().map(extent).collect()
}

/// A piece next to a gutter.
struct Edge<'p> {
    piece: &'p Piece<'p>,
    row: usize,
    is_left: bool,
}

/// The rows that are columns, if any are.
fn prose(rows: &[Vec<Piece>], gutter: f64) -> Option<Range<usize>> {
    let mut edges = Vec::new();
    for (row, pieces) in rows.iter().enumerate() {
        let (left, right) = pieces.split_at(pieces.partition_point(|it| it.left < gutter));
        let (left, right) = (left.iter().rfind(is_content), right.iter().find(is_content));
        edges.extend(left.map(|piece| Edge {
            piece,
            row,
            is_left: true,
        }));
        edges.extend(right.map(|piece| Edge {
            piece,
            row,
            is_left: false,
        }));
    }
    let mut edges: Vec<&Edge> = edges.iter().collect();
    if !on_both_sides(&edges, is_words) || are_pairs(&edges) {
        return None;
    }
    // Columns are drawn one after the other, and a table row by row.
    edges.sort_by_key(|edge| edge.piece.drawn);
    let parts: Vec<&[&Edge]> = edges.chunk_by(|a, b| a.is_left == b.is_left).collect();
    let runs_on = |piece: &Piece| piece.glyphs[0].text.starts_with(char::is_lowercase);
    if parts.len() <= 2 + (rows.len() / 8).min(3)
        || (rows.len() >= 12 && on_both_sides(&edges, runs_on) && parts.len() > rows.len() + 1)
    {
        return Some(0..rows.len());
    }
    // Where the drawing goes on below both sides, a new row of a table or a new section starts.
    let top = |part: &[&Edge]| part.iter().map(|edge| edge.row).min().unwrap_or(0);
    let bottom = |part: &[&Edge]| part.iter().map(|edge| edge.row).max().unwrap_or(0);
    let is_cut =
        |it: &&[&[&Edge]]| it[2][0].is_left && top(it[2]) > bottom(it[0]).max(bottom(it[1]));
    let cuts = parts.windows(3).filter(is_cut).map(|it| top(it[2]));
    let cuts: Vec<usize> = BTreeSet::from_iter(cuts.chain([0, rows.len()]))
        .into_iter()
        .collect();
    let is_columns = |band: &Range<usize>| {
        let edges: Vec<&Edge> = edges
            .iter()
            .copied()
            .filter(|it| band.contains(&it.row))
            .collect();
        let is_mostly_long = |is_left: bool| {
            let parts = edges
                .chunk_by(|a, b| a.is_left == b.is_left)
                .filter(|it| it[0].is_left == is_left);
            let (long, short): (Vec<_>, Vec<_>) =
                parts.map(<[_]>::len).partition(|it| *it >= COLUMN_LINES);
            long.iter().sum::<usize>() > 2 * short.iter().sum::<usize>()
        };
        on_both_sides(&edges, is_words) && is_mostly_long(true) && is_mostly_long(false)
    };
    let bands = cuts.windows(2).map(|pair| pair[0]..pair[1]);
    bands
        .filter(|band| band.len() >= COLUMN_LINES)
        .filter(is_columns)
        .max_by_key(Range::len)
}

/// Whether the left side is labels, each level with its value. Prose runs on from line to line.
fn are_pairs(edges: &[&Edge]) -> bool {
    let rows: Vec<&[&Edge]> = edges.chunk_by(|a, b| a.row == b.row).collect();
    let is_pair = |row: &&[&Edge]| matches!(row, [a, b] if (a.piece.baseline - b.piece.baseline).abs() < 0.2 * a.piece.size);
    let has_right = |row: &&[&Edge]| row.iter().any(|edge| !edge.is_left);
    let (Some(first), Some(last)) = (
        rows.iter().position(has_right),
        rows.iter().rposition(is_pair),
    ) else {
        return false;
    };
    let end = rows.iter().rposition(has_right).unwrap_or(last);
    let starts = |edge: &Edge, with: fn(char) -> bool| edge.piece.glyphs[0].text.starts_with(with);
    let is_label = |edge: &Edge| {
        let end = edge.piece.glyphs.iter().rfind(|it| it.kind != Kind::Space);
        starts(edge, |it| it.is_uppercase() || it.is_ascii_digit())
            && end.is_some_and(|it| !it.text.ends_with(['.', ',', ';', '-']))
    };
    let lefts = || rows[first..=end].iter().filter(|row| row[0].is_left);
    let labels = lefts()
        .filter(|row| is_pair(row) && is_label(row[0]))
        .count();
    // Of two addresses side by side, one may be the longer.
    let goes_on = (rows.get(last + 1))
        .is_some_and(|row| !row[0].is_left && !starts(row[0], char::is_lowercase));
    labels >= 2 && labels * 5 >= lefts().count() * 4 && !goes_on
}

/// Not a marker, nor the bullet, box or number of a list.
fn is_content(piece: &&Piece) -> bool {
    let mut letters = piece.glyphs.iter().filter(|it| it.kind != Kind::Space);
    let is_sign = |glyph: &Glyph| !glyph.text.starts_with(char::is_alphanumeric);
    match letters.clone().take(4).count() {
        _ if piece.glyphs.iter().all(|it| it.kind == Kind::Marker) => false,
        1 => !is_sign(&piece.glyphs[0]),
        2 | 3 => !letters
            .next_back()
            .is_some_and(|last| matches!(&*last.text, "." | ")")),
        _ => true,
    }
}

fn is_words(piece: &Piece) -> bool {
    let mut letters = (piece.glyphs.iter()).filter(|it| it.text.starts_with(char::is_alphabetic));
    piece.right - piece.left > 7.0 * piece.size && letters.nth(7).is_some()
}

/// Whether it holds for most pieces of each side.
fn on_both_sides(edges: &[&Edge], holds: impl Fn(&Piece) -> bool) -> bool {
    [true, false].into_iter().all(|is_left| {
        let side = || edges.iter().filter(|edge| edge.is_left == is_left);
        side().count() >= 2 && side().filter(|edge| holds(edge.piece)).count() * 2 > side().count()
    })
}

fn block(rows: &[Vec<Piece>], headers: &mut Headers) -> String {
    let mut text = String::new();
    let mut above: Option<(&Piece, bool)> = None;
    for (row, in_table) in rows.iter().zip(grid::lines(rows, headers)) {
        let is_cells = in_table.is_some();
        let line = in_table.unwrap_or_else(|| lines::text(row));
        let mut rest = line.as_str();
        if let Some((above, was_cells)) = above {
            let is_apart = row[0].baseline - above.baseline > 1.9 * above.size.min(row[0].size);
            if !(is_apart || is_cells || was_cells) {
                rest = hyphens::join(&mut text, &line);
            }
            if !rest.is_empty() {
                text += if is_apart && !(is_cells && was_cells) {
                    "\n\n"
                } else {
                    "\n"
                };
            }
        }
        text += rest;
        above = Some((&row[0], is_cells));
    }
    text
}
