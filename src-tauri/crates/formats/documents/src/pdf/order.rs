//! Reading order: columns of prose one after the other, and everything else row by row, so that a
//! table's figures stay beside their labels.

use std::{collections::BTreeSet, ops::Range};

use super::{
    glyphs::Glyph,
    grid,
    lines::{self, Piece},
};

const DEEPEST: usize = 12;

pub(super) fn text(glyphs: Vec<Glyph>) -> String {
    let mut turns: [Vec<Glyph>; 5] = Default::default();
    for glyph in glyphs {
        turns[glyph.turn].push(glyph);
    }
    turns.sort_by_key(|glyphs| usize::MAX - glyphs.len());
    let mut blocks = Vec::new();
    for glyphs in turns {
        arrange(lines::pieces(glyphs.into_iter()), 0, &mut blocks);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn arrange(pieces: Vec<Piece>, depth: usize, blocks: &mut Vec<String>) {
    let mut rows = lines::rows(pieces);
    let Some((span, gutter)) = columns(&rows).filter(|_| depth < DEEPEST) else {
        return blocks.push(block(&rows));
    };
    let below = rows.split_off(span.end);
    let beside = rows.split_off(span.start).into_iter().flatten();
    let mut sides: [Vec<Piece>; 2] = beside.partition(|piece| piece.left < gutter).into();
    let direction = |side: &[Piece]| unicode_bidi::get_base_direction(&*lines::text(side));
    if sides
        .iter()
        .all(|side| direction(side) == unicode_bidi::Direction::Rtl)
    {
        sides.reverse();
    }
    let ([first, second], flat) = (sides, |rows: Vec<Vec<Piece>>| {
        rows.into_iter().flatten().collect()
    });
    for part in [flat(rows), first, second, flat(below)] {
        arrange(part, depth + 1, blocks);
    }
}

/// The most rows that a gutter runs down with prose on both sides, and where that gutter is.
fn columns(rows: &[Vec<Piece>]) -> Option<(Range<usize>, f64)> {
    let is_long = |piece: &&Piece| piece.glyphs.len() >= 12;
    let long = rows.iter().flatten().filter(is_long);
    let edges: BTreeSet<i64> = long.map(|piece| piece.left as i64 - 2).collect();
    let mut best: Option<(Range<usize>, f64)> = None;
    for gutter in edges.into_iter().map(|edge| edge as f64) {
        let crosses = |row: &Vec<Piece>| row.iter().any(|it| it.left < gutter && gutter < it.right);
        let mut start = 0;
        for run in rows.split(crosses) {
            let is_better = best.as_ref().is_none_or(|(span, _)| run.len() > span.len());
            if is_better && is_prose(run, gutter) {
                best = Some((start..start + run.len(), gutter));
            }
            start += run.len() + 1;
        }
    }
    best
}

fn is_prose(rows: &[Vec<Piece>], gutter: f64) -> bool {
    let is_left = |piece: &&Piece| piece.left < gutter;
    let left: Vec<&Piece> = rows
        .iter()
        .filter_map(|row| row.iter().rfind(is_left))
        .collect();
    let right = rows
        .iter()
        .filter_map(|row| row.iter().find(|piece| !is_left(piece)));
    let right: Vec<&Piece> = right.collect();
    let mostly = |side: &[&Piece], is: &dyn Fn(&Piece) -> bool| {
        side.len() >= 2 && side.iter().filter(|piece| is(piece)).count() * 2 > side.len()
    };
    let both = |is: &dyn Fn(&Piece) -> bool| mostly(&left, is) && mostly(&right, is);
    let letters = |piece: &Piece| {
        let glyphs = piece.glyphs.iter();
        glyphs
            .filter(|glyph| glyph.text.starts_with(char::is_alphabetic))
            .count()
    };
    if !both(&|piece| piece.right - piece.left > 7.0 * piece.size && letters(piece) >= 8) {
        return false;
    }
    // Columns are drawn one after the other, and a table row by row.
    let mut sides: Vec<(usize, bool)> = (left.iter().chain(&right))
        .map(|piece| (piece.drawn, is_left(piece)))
        .collect();
    sides.sort_unstable();
    let changes = sides
        .windows(2)
        .filter(|pair| pair[0].1 != pair[1].1)
        .count();
    let runs_on = |piece: &Piece| piece.glyphs[0].text.starts_with(char::is_lowercase);
    changes <= 1 + (rows.len() / 8).min(3)
        || (rows.len() >= 12 && both(&runs_on) && changes > rows.len())
}

fn block(rows: &[Vec<Piece>]) -> String {
    let mut text = String::new();
    let mut above: Option<(&Piece, bool)> = None;
    for (row, in_table) in rows.iter().zip(grid::lines(rows)) {
        let is_cells = in_table.is_some();
        let line = in_table.unwrap_or_else(|| lines::text(row));
        let mut rest = line.as_str();
        if let Some((above, was_cells)) = above {
            let is_apart = row[0].baseline - above.baseline > 1.9 * above.size.min(row[0].size);
            let stem = text.strip_suffix(['-', '\u{AD}', '\u{2010}']);
            let stem = stem.filter(|stem| stem.ends_with(char::is_lowercase));
            let runs_on =
                !(is_apart || is_cells || was_cells) && line.starts_with(char::is_lowercase);
            if let Some(stem) = stem.filter(|_| runs_on) {
                let ending;
                (ending, rest) = line.split_once(' ').unwrap_or((&line, ""));
                text.truncate(stem.len());
                text += ending;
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
