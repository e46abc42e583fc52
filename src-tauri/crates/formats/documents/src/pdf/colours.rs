//! Colour that carries meaning: red figures, highlighted words and filled cells.

use std::collections::{BTreeMap, HashSet};

use hayro::kurbo::Rect;

use super::{
    glyphs::Glyph,
    headers::is_amount,
    lines::CELL_GAP,
    overlay::Overlay,
    paint::Ink,
    shapes::{Shape, grouped},
};
use crate::notation::{self, Mark};

/// In points. A box that is higher is a panel, and no cell.
const HIGHEST: f64 = 60.0;
/// In points. How far off a cell's heading and the rest of its row may be.
const REACH: f64 = 700.0;

fn runs_on(a: &Glyph, b: &Glyph) -> bool {
    (a.baseline - b.baseline).abs() < 0.2 * a.size && (b.left - a.right).abs() < CELL_GAP * a.size
}

/// Marks amounts in red, and other red figures that stand in line with plain ones.
pub(super) fn mark_red(glyphs: &mut [Glyph]) {
    let mark = |glyph: &Glyph| match glyph.ink {
        Ink::Rgb(rgb) => Mark::of_ink(rgb),
        _ => None,
    };
    if glyphs.iter().all(|it| mark(it).is_none()) {
        return;
    }
    let text = |run: &[Glyph]| run.iter().map(|it| &*it.text).collect::<String>();
    let is_figure = |run: &&mut [Glyph]| {
        let text = text(run);
        text.matches(char::is_numeric).count() > text.matches(char::is_alphabetic).count()
    };
    let runs = glyphs.chunk_by_mut(|a, b| a.ink == b.ink && runs_on(a, b));
    let (red, plain): (Vec<_>, Vec<_>) =
        (runs.filter(is_figure)).partition(|run| mark(&run[0]).is_some());
    let edges = |run: &[Glyph]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let places = [first.baseline, first.left, last.right];
        (0..).zip(places.map(|it| it as i32))
    };
    let plain: HashSet<(u8, i32)> = plain.iter().flat_map(|run| edges(run)).collect();
    for run in red {
        let text = text(run);
        let is_signed = text.contains(['-', '−', '(']);
        let is_in_line =
            edges(run).any(|(edge, at)| (at - 1..=at + 1).any(|at| plain.contains(&(edge, at))));
        if !is_signed && (is_in_line || is_amount(&text)) {
            run.iter_mut().for_each(|it| it.mark = mark(it));
        }
    }
}

/// `charts` has the areas in which colour means something else.
pub(super) fn mark_boxes(shapes: &[Shape], charts: &[Rect], overlay: &mut Overlay) {
    let mut tints: BTreeMap<[u8; 3], Vec<Rect>> = BTreeMap::new();
    for (tint, area) in shapes.iter().filter_map(|it| Some((it.tint()?, it.area))) {
        tints.entry(tint).or_default().push(area);
    }
    for (tint, mut boxes) in tints {
        let Some(colour) = notation::colour(tint) else {
            continue;
        };
        let is_pen = tint.iter().all(|it| matches!(it, 0 | 255)) && tint[1] == 255;
        if is_pen || boxes.iter().any(|it| is_part_of_line(*it, &boxes, overlay)) {
            boxes.retain(|area| {
                let words = hugged(*area, overlay);
                overlay.highlight(&words, colour);
                words.is_empty()
            });
        }
        boxes.retain(|area| !charts.iter().any(|it| it.overlaps(*area)));
        let patches = grouped(boxes.iter().copied(), 1.5);
        let patches = Vec::from_iter(patches.into_iter().map(|it| it.0));
        // Blue and purple rows are headers and totals.
        let marks_rows = match colour {
            "red" => patches.len() < 3 || !are_bands(&patches),
            "orange" | "yellow" | "green" => !are_bands(&patches),
            _ => false,
        };
        for patch in patches {
            let parts = boxes.iter().filter(|it| patch.contains_rect(**it));
            fill(patch, parts.copied().collect(), colour, marks_rows, overlay);
        }
    }
}

/// Whether most of them lie one row apart.
fn are_bands(patches: &[Rect]) -> bool {
    let mut rows = patches.to_vec();
    rows.sort_by(|a, b| a.y0.total_cmp(&b.y0));
    let alternate = |pair: &&[Rect]| pair[1].y0 - pair[0].y1 < 1.6 * pair[0].height();
    rows.len() > 1 && rows.windows(2).filter(alternate).count() * 3 >= (rows.len() - 1) * 2
}

/// The letters in a box that is no larger than they are.
fn hugged(area: Rect, overlay: &Overlay) -> Vec<usize> {
    let mut found = overlay.letters_within(area);
    let ink = found.iter().map(|at| overlay.area_of(*at));
    let is_tight = ink.reduce(|all, it| all.union(it)).is_some_and(|ink| {
        let em = overlay.glyphs[found[0]].size;
        area.height() < 1.7 * em && area.width() - ink.width() < 0.7 * em
    });
    found.retain(|_| is_tight);
    found
}

/// Whether the line goes on beside the box, and not in one of the same `boxes`.
fn is_part_of_line(area: Rect, boxes: &[Rect], overlay: &Overlay) -> bool {
    let is_bare = |at: &usize| {
        let middle = overlay.area_of(*at).center();
        !boxes.iter().any(|it| it.contains(middle))
    };
    let near = || overlay.letters_within(area.inflate(0.7 * area.height(), 0.0));
    !hugged(area, overlay).is_empty() && near().iter().any(is_bare)
}

/// The cells of text in an area: each one's last glyph, and its own area.
pub(super) fn cells(area: Rect, overlay: &Overlay) -> Vec<(usize, Rect)> {
    let found = overlay.letters_within(area);
    let cell = |run: &[usize]| {
        let last = run[run.len() - 1];
        (last, overlay.area_of(run[0]).union(overlay.area_of(last)))
    };
    let runs = found.chunk_by(|a, b| runs_on(&overlay.glyphs[*a], &overlay.glyphs[*b]));
    runs.map(cell).collect()
}

/// Marks a patch of one colour, if it is cells that differ from their column, and from their row
/// unless it `marks_rows`. A header and a column of one colour do not.
fn fill(patch: Rect, mut parts: Vec<Rect>, colour: &str, marks_rows: bool, overlay: &mut Overlay) {
    let row = |y0: f64, y1: f64| {
        cells(
            Rect::new(patch.x0 - REACH, y0, patch.x1 + REACH, y1),
            overlay,
        )
    };
    let is_beside = |area: &Rect| area.x1 < patch.x0 + 1.0 || area.x0 > patch.x1 - 1.0;
    let height = parts.iter().map(Rect::height).fold(0.0, f64::max);
    let is_cell_sized = height < HIGHEST && patch.width() > 12.0;
    let level = row(patch.y0, patch.y1);
    let is_row = marks_rows && level.len() > 1;
    if !(is_cell_sized && (is_row || level.iter().any(|it| is_beside(&it.1)))) {
        return;
    }
    // The lines above, from the nearest, for as long as they keep to the patch's sides.
    let mut above = row(patch.y0 - REACH, patch.y0);
    above.sort_by(|a, b| b.1.y1.total_cmp(&a.1.y1));
    let is_within = |area: &Rect| area.x0 > patch.x0 - 1.0 && area.x1 < patch.x1 + 1.0;
    let mut top = patch.y0;
    let lines: Vec<&[(usize, Rect)]> = above
        .chunk_by(|a, b| a.1.y1 - b.1.y1 < 3.0)
        .take_while(|line| {
            std::mem::replace(&mut top, line[0].1.y0) - line[0].1.y1 < 1.5 * height
                && line.iter().all(|it| is_within(&it.1) || is_beside(&it.1))
        })
        .collect();
    let headings = |line: &[(usize, Rect)]| -> Vec<Rect> {
        let areas = line.iter().map(|it| it.1);
        areas.filter(|it| line.len() > 1 && is_within(it)).collect()
    };
    let headings = lines.iter().map(|line| headings(line));
    let headings = headings.max_by_key(Vec::len).unwrap_or_default();
    let is_whole_column = lines.len() < 2
        && row(patch.y1, patch.y1 + height).is_empty()
        && parts.iter().map(Rect::area).sum::<f64>() > 0.9 * patch.area();
    if headings.is_empty() || is_whole_column {
        return;
    }
    // A word processor shades a cell, and then each line in it again.
    parts.sort_by(|a, b| b.area().total_cmp(&a.area()));
    let (marker, mut done) = (notation::filled(colour), Vec::<Rect>::new());
    for part in parts {
        if done.iter().any(|it| it.contains(part.center())) {
            continue;
        }
        done.push(part);
        let mut own = cells(part, overlay);
        let is_over = |a: &Rect, b: &Rect| a.x0 < b.x1 && b.x0 < a.x1;
        // A spreadsheet draws neighbours of one colour as one box.
        let mut over: Vec<&Rect> = headings.iter().filter(|it| is_over(it, &part)).collect();
        over.retain(|it| !own.iter().any(|cell| is_over(it, &cell.1)));
        if own.is_empty() || headings.iter().filter(|it| is_over(it, &part)).count() > own.len() {
            for heading in over {
                overlay.put(Rect::new(heading.x0, part.y0, heading.x1, part.y1), &marker);
            }
        }
        while let Some((last, area)) = own.pop() {
            own.retain(|it| !is_over(&it.1, &area));
            overlay.put_after(last, &marker);
        }
    }
}
