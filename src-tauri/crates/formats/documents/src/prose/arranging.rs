//! The shapes of a slide in the order in which they are read. The file has them as they were stacked.

use super::{Blocks, Grid};

/// Sorting out overlaps takes time by the square of their number.
const MOST_SHAPES: usize = 300;

pub(crate) struct Placed {
    pub text: String,
    /// Left and top, then width and height, in any one unit.
    pub frame: Option<[[f64; 2]; 2]>,
}

const ACROSS: usize = 0;
const DOWN: usize = 1;

/// Those without a place of their own come first.
pub(crate) fn arranged(mut shapes: Vec<Placed>) -> String {
    shapes.retain(|it| !it.text.is_empty());
    let is_few = shapes.len() <= MOST_SHAPES;
    let (placed, others): (Vec<_>, Vec<_>) =
        shapes.iter().partition(|it| is_few && it.frame.is_some());
    let mut blocks = Blocks::default();
    others.iter().for_each(|it| blocks.push(&it.text));
    blocks.push(&in_order(placed));
    blocks.text
}

/// Its middle part, since the frames of neighbours often overlap a little.
fn extent(shape: &Placed, way: usize) -> (f64, f64) {
    let [start, size] = shape.frame.unwrap_or_default();
    (start[way] + size[way] * 0.15, start[way] + size[way] * 0.85)
}

/// At each gap that runs through them all.
fn cut(mut shapes: Vec<&Placed>, way: usize) -> Vec<Vec<&Placed>> {
    shapes.sort_by(|one, other| extent(one, way).0.total_cmp(&extent(other, way).0));
    let (mut parts, mut reach) = (Vec::<Vec<_>>::new(), f64::MIN);
    for shape in shapes {
        let (start, end) = extent(shape, way);
        match parts.last_mut().filter(|_| start <= reach) {
            Some(part) => part.push(shape),
            None => parts.push(vec![shape]),
        }
        reach = reach.max(end);
    }
    parts
}

/// Headings such as quarters, and under them labelled rows whose bars reach across some. Also gives how many rows that takes.
fn timeline(rows: &[Vec<Vec<&Placed>>]) -> Option<(String, usize)> {
    let headings = rows[0].concat();
    let is_short = |it: &&Placed| it.text.len() < 30 && !it.text.contains('\n');
    (headings.len() > 2 && headings.len() == rows[0].len() && headings.iter().all(is_short))
        .then_some(())?;
    let is_under = |bar: &Placed, heading: &Placed| {
        let (bar, heading) = (extent(bar, ACROSS), extent(heading, ACROSS));
        bar.0 < heading.1 && heading.0 < bar.1
    };
    let is_lane = |row: &Vec<&Placed>| {
        row.len() > 1
            && extent(row[0], ACROSS).1 < extent(headings[0], ACROSS).0
            && (row[1..].iter()).all(|bar| headings.iter().any(|it| is_under(bar, it)))
    };
    let lanes = Vec::from_iter(rows[1..].iter().map(|it| it.concat()).take_while(is_lane));
    (lanes.len() > 1).then_some(())?;
    let mut grid = Grid::default();
    grid.row(false);
    grid.cell(String::new(), 1, 1);
    headings
        .iter()
        .for_each(|it| grid.cell(it.text.clone(), 1, 1));
    for lane in &lanes {
        grid.row(false);
        grid.cell(lane[0].text.clone(), 1, 1);
        for heading in &headings {
            let bars = lane[1..].iter().filter(|bar| is_under(bar, heading));
            grid.cell(Vec::from_iter(bars.map(|it| &*it.text)).join("\n"), 1, 1);
        }
    }
    Some((grid.markdown(), lanes.len() + 1))
}

fn in_order(shapes: Vec<&Placed>) -> String {
    let rows = cut(shapes, DOWN).into_iter().map(|row| cut(row, ACROSS));
    let rows: Vec<Vec<Vec<&Placed>>> = rows.collect();
    let mut blocks = Blocks::default();
    if let Some((at, (table, count))) =
        (0..rows.len()).find_map(|at| Some((at, timeline(&rows[at..])?)))
    {
        let rest = |rows: &[Vec<Vec<&Placed>>]| in_order(rows.concat().concat());
        for text in [rest(&rows[..at]), table, rest(&rows[at + count..])] {
            blocks.push(&text);
        }
        return blocks.text;
    }
    if let [row] = &rows[..]
        && let [pile] = &row[..]
    {
        // What lies behind the others hides the gaps between them.
        let area = |it: &Placed| it.frame.map_or(0.0, |[_, size]| size[ACROSS] * size[DOWN]);
        let mut pile = pile.clone();
        let largest = (0..pile.len())
            .rev()
            .max_by(|a, b| area(pile[*a]).total_cmp(&area(pile[*b])));
        blocks.push(&pile.remove(largest.unwrap_or(0)).text);
        blocks.push(&in_order(pile));
        return blocks.text;
    }
    // Rows whose boxes stand under each other may belong together either way, so they stay a table.
    let lines_up = |above: &Vec<Vec<&Placed>>, below: &Vec<Vec<&Placed>>| {
        let both = [above.concat(), below.concat()].concat();
        let is_small = both
            .iter()
            .all(|it| it.text.len() < 500 && !it.text.contains('|'));
        is_small
            && above.len() > 1
            && above.len() == below.len()
            && cut(both, ACROSS).len() == above.len()
    };
    for rows in rows.chunk_by(lines_up) {
        let mut grid = Grid::default();
        for row in rows {
            grid.row(false);
            for text in row.iter().cloned().map(in_order) {
                match rows.len() {
                    1 => blocks.push(&text),
                    _ => grid.cell(text, 1, 1),
                }
            }
        }
        blocks.push(&grid.markdown());
    }
    blocks.text
}
