//! Figures that are set right may never touch a heading that is set left or centred.

use super::{
    grid::{Extent, Row, column_of, extent, is_figure},
    lines::Piece,
};

struct Column<'r> {
    extent: Extent,
    cells: Vec<&'r [Piece<'r>]>,
    headings: Vec<Extent>,
}

impl Column<'_> {
    /// Above 0 for a heading alone, and below for cells without one.
    fn side(&self) -> i32 {
        self.headings.len() as i32 - i32::from(!self.cells.is_empty())
    }

    fn has_mostly(&self, holds: impl Fn(&[Piece]) -> bool) -> bool {
        2 * self.cells.iter().filter(|it| holds(it)).count() > self.cells.len()
    }

    fn is_set_right(&self) -> bool {
        self.has_mostly(|it| is_figure(it) && self.extent.1 - extent(it).1 < 0.6 * it[0].size)
    }

    fn is_ragged_left(&self) -> bool {
        (self.cells.iter()).any(|it| it[0].left - self.extent.0 > 0.3 * it[0].size)
    }
}

/// Where lone headings and columns without one take turns, each two are one column.
pub(super) fn join(extents: &[Extent], header: &Row, body: &[Row]) -> Vec<Extent> {
    let column = |extent: &Extent| Column {
        extent: *extent,
        cells: Vec::new(),
        headings: Vec::new(),
    };
    let mut columns: Vec<Column> = extents.iter().map(column).collect();
    // The label of a total stands under any heading.
    let is_label = |row: &Row, at: usize| {
        matches!(row[..], [label, sum] if at == 0 && !is_figure(label) && is_figure(sum))
            && (1..extents.len() - 1).contains(&column_of(row[0], extents))
            && header.len() > 3
    };
    let cells = body.iter().flat_map(|row| {
        let own = row
            .iter()
            .enumerate()
            .filter(move |it| !is_label(row, it.0));
        own.map(|it| it.1)
    });
    for cell in cells {
        columns[column_of(cell, extents)].cells.push(cell);
    }
    for cell in header {
        (columns[column_of(cell, extents)].headings).push(extent(cell));
    }
    // A long label may reach under the heading of the figures beside it.
    for at in (1..columns.len()).rev() {
        let is_bare = columns[at].side() < 0 && columns[at].is_set_right();
        let before = &mut columns[at - 1];
        if let Some(&heading) = before.headings.last()
            && is_bare
            && before.has_mostly(|it| extent(it).1 < heading.0)
        {
            before.headings.pop();
            before.extent.1 = heading.0;
            columns[at].headings.push(heading);
            columns[at].extent.0 = heading.0;
        }
    }
    let mut joined = Vec::new();
    for mut run in columns.chunk_by(|a, b| a.side() * b.side() < 0) {
        // Labels under an empty corner.
        if let [labels, _, figures, ..] = run
            && labels.side() < 0
            && (joined.is_empty() || !labels.is_set_right())
            && figures.is_set_right()
            && (run.len() % 2 == 1 || figures.is_ragged_left())
        {
            joined.push(labels.extent);
            run = &run[1..];
        }
        let are_pairs = run.len() % 2 == 0 || run.get(1).is_some_and(Column::is_set_right);
        let parts = run.chunks(1 + usize::from(are_pairs));
        joined.extend(parts.map(|it| (it[0].extent.0, it[it.len() - 1].extent.1)));
    }
    joined
}
