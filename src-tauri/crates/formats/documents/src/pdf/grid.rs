//! Rows of cells as a table. An empty cell must keep its place, or a credit reads as a debit.

use super::lines::{self, Piece};

/// Left and right.
type Extent = (f64, f64);

/// For each row, its line if it is part of a table.
pub(super) fn lines(rows: &[Vec<Piece>]) -> Vec<Option<String>> {
    let cells: Vec<Vec<&[Piece]>> = rows.iter().map(|row| lines::cells(row)).collect();
    let divided: Vec<usize> = (0..rows.len()).filter(|at| cells[*at].len() > 1).collect();
    // Between two rows of a table there may be the further lines of one cell.
    let is_near = |above: &usize, below: &usize| {
        let width = |at: usize| extent(&rows[at]).1 - extent(&rows[at]).0;
        let is_close =
            |at: usize| rows[at + 1][0].baseline - rows[at][0].baseline < 4.0 * rows[at][0].size;
        below - above <= 4
            && (*above..*below).all(is_close)
            && (above + 1..*below).all(|between| width(between) < 0.6 * width(*above))
    };
    let mut lines = vec![None; rows.len()];
    for run in divided.chunk_by(is_near).filter(|run| run.len() > 1) {
        let span = run[0]..=run[run.len() - 1];
        let columns = columns(&cells[span.clone()]);
        for at in span.filter(|_| columns.len() > 2) {
            lines[at] = Some(line(&cells[at], &columns));
        }
    }
    lines
}

fn extent(cell: &[Piece]) -> Extent {
    let rights = cell.iter().map(|piece| piece.right);
    (cell[0].left, rights.fold(f64::MIN, f64::max))
}

fn overlap(a: Extent, b: Extent) -> f64 {
    a.1.min(b.1) - a.0.max(b.0)
}

/// The fullest rows come first, so that a cell across two columns cannot make them one.
fn columns(rows: &[Vec<&[Piece]>]) -> Vec<Extent> {
    let mut fullest: Vec<_> = rows.iter().collect();
    fullest.sort_by_key(|row| usize::MAX - row.len());
    let mut columns: Vec<Extent> = Vec::new();
    for row in &fullest {
        // A heading may be set left over figures that are set right, and never touch them.
        let is_full = row.len() == columns.len();
        for (at, cell) in row.iter().map(|cell| extent(cell)).enumerate() {
            let mut touched: Vec<usize> = (0..columns.len())
                .filter(|it| overlap(columns[*it], cell) > 0.0)
                .collect();
            let is_between = |at: usize| {
                (at == 0 || columns[at - 1].1 < cell.0)
                    && columns.get(at + 1).is_none_or(|next| cell.1 < next.0)
            };
            let is_beside = |at: usize| overlap(columns[at], cell) > -row[at][0].size;
            if touched.is_empty() && is_full && is_between(at) && is_beside(at) {
                touched.push(at);
            }
            match touched[..] {
                [] => columns.insert(columns.partition_point(|other| other.0 < cell.0), cell),
                [only] => {
                    columns[only] = (columns[only].0.min(cell.0), columns[only].1.max(cell.1))
                }
                _ => {}
            }
        }
    }
    columns
}

fn line(cells: &[&[Piece]], columns: &[Extent]) -> String {
    let mut texts = vec![Vec::new(); columns.len()];
    for cell in cells {
        let share = |at: &usize| overlap(columns[*at], extent(cell));
        let best = (0..columns.len()).max_by(|a, b| share(a).total_cmp(&share(b)));
        texts[best.unwrap_or(0)].push(lines::text(cell));
    }
    let texts: Vec<String> = texts.iter().map(|parts| parts.join(" ")).collect();
    format!("| {} |", texts.join(" | "))
}
