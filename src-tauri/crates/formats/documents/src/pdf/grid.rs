//! Rows of cells as a table. An empty cell must keep its place, or a credit reads as a debit.

use std::ops::Range;

use super::{
    headers::Headers,
    headings,
    lines::{self, Piece},
    printed, seams,
};

/// Left and right.
pub(super) type Extent = (f64, f64);
pub(super) type Row<'r> = Vec<&'r [Piece<'r>]>;

/// How many of a table's last rows show where its columns are.
const RECENT: usize = 40;
/// How many lines a ruled row may have.
const WRAPPED: usize = 12;

/// For each row, its line if it is part of a table. That is empty if the line above has its text.
pub(super) fn lines(rows: &[Vec<Piece>], headers: &mut Headers) -> Vec<Option<String>> {
    let cells: Vec<Row> = rows.iter().map(|row| lines::cells(row)).collect();
    let mut spans: Vec<Range<usize>> = Vec::new();
    for at in (0..rows.len()).filter(|at| cells[*at].len() > 1) {
        let goes_on = |span: &&mut Range<usize>| {
            let is_ruled = band(&cells[span.end - 1]).zip(band(&cells[at]));
            !starts_table(&cells, span, at)
                && (is_near(&rows[span.end - 1..=at])
                    || lines_up(&cells, span, at)
                    || is_ruled.is_some_and(|(above, own)| own.abs_diff(above) <= 1)
                        && cells[span.end..at].iter().all(|it| band(it).is_some())
                        && cells[at].len() == cells[span.end - 1].len())
        };
        match spans.last_mut().filter(goes_on) {
            Some(span) => span.end = at + 1,
            None => spans.push(at..at + 1),
        }
    }
    let mut lines = vec![None; rows.len()];
    for mut span in spans {
        // The further lines of the last row's cells.
        let last = &cells[span.end - 1];
        while let Some([only]) = cells.get(span.end).map(Vec::as_slice)
            && has_figure(last)
            && only[0].left > extent(last[0]).1
            && touched(only, last) <= 1
            && only[0].baseline - rows[span.end - 1][0].baseline < 1.6 * only[0].size
        {
            span.end += 1;
        }
        let is_rest = |at: usize, own: usize| {
            cells
                .get(at)
                .is_some_and(|row| row.len() == 1 && share_band(row, &cells[own]))
        };
        while is_rest(span.start.wrapping_sub(1), span.start) && lines[span.start - 1].is_none() {
            span.start -= 1;
        }
        while is_rest(span.end, span.end - 1) {
            span.end += 1;
        }
        let mut parted = seams::parted(&cells[span.clone()]);
        printed::mend(&mut parted);
        let parted: Vec<Row> = (parted.iter())
            .map(|row| row.iter().map(Vec::as_slice).collect())
            .collect();
        for (at, line) in span.zip(table(&parted, headers).into_iter().flatten()) {
            lines[at] = Some(line);
        }
    }
    lines
}

/// The lines of these rows, if they are a table.
fn table(rows: &[Row], headers: &mut Headers) -> Option<Vec<String>> {
    let divided = || (0..rows.len()).filter(|at| rows[*at].len() > 1);
    let most = rows.iter().map(Vec::len).max()?;
    // A header comes before the figures, or else has a cell for every column.
    let first = divided().find(|at| rows[*at].len() > 2 && has_figure(&rows[*at]));
    let words = || divided().filter(|at| !has_figure(&rows[*at]));
    let top = || words().take_while(|at| first.is_none_or(|first| *at < first));
    let header = top()
        .max_by_key(|at| rows[*at].len())
        .filter(|at| rows[*at].len() > 2);
    // A running head stands further off.
    let is_heading = |at: usize| {
        rows.get(at + 1)
            .is_some_and(|next| !are_apart(&rows[at], next))
    };
    let is_headed = header.is_some()
        || divided()
            .take_while(|at| !has_figure(&rows[*at]))
            .any(is_heading);
    if !is_headed && let Some(lines) = headers.continued(rows) {
        return Some(lines);
    }
    divided().nth(1)?;
    let header = header.or_else(|| words().find(|at| rows[*at].len() == most.max(3)));
    let mut columns = columns(rows);
    // Headings may be as few as two, and look like figures, as "Jan 2026" does.
    let is_named = |at: &usize| {
        let has_letter = |cell: &&[Piece]| lines::text(cell).contains(char::is_alphabetic);
        rows[*at].len() + 1 >= most && rows[*at].iter().all(has_letter)
    };
    if let Some(at) = header.or_else(|| divided().next().filter(is_named)) {
        columns = headings::join(&columns, &rows[at], &rows[at + 1..]);
    }
    // Tabs will do for two columns, unless a figure alone in its line could be of either.
    let has_lone = |at: usize| {
        let is_own = |row: &Row| is_figure(row[0]) && column_of(row[0], &columns) == at;
        rows.iter()
            .any(|row| is_own(row) && (at == 0 || row.len() == 1))
    };
    if columns.len() < 3 && !(columns.len() == 2 && has_lone(0) && has_lone(1)) {
        return None;
    }
    let lines = joined(rows, &columns);
    if let Some((header, first)) = header.zip(first) {
        let is_part = |at: &usize| *at == header || *at < first && at.abs_diff(header) < 3;
        let own = |at: usize| lines[..=at].iter().rfind(|it| !it.is_empty());
        let mut parts: Vec<&str> = words()
            .filter(is_part)
            .filter_map(own)
            .map(|it| &**it)
            .collect();
        parts.dedup();
        headers.add(parts.join("\n"), columns);
    }
    Some(lines)
}

fn are_apart(above: &Row, below: &Row) -> bool {
    below[0][0].baseline - above[0][0].baseline > 2.2 * above[0][0].size
}

pub(super) fn has_figure(row: &Row) -> bool {
    row.iter().any(|cell| is_figure(cell))
}

/// Whether it is a header that stands apart under rows of two cells, such as two addresses.
fn starts_table(rows: &[Row], above: &Range<usize>, at: usize) -> bool {
    let row = &rows[at];
    row.len() > 2
        && are_apart(&rows[at - 1], row)
        && rows[above.clone()].iter().rev().all(|row| row.len() <= 2)
        && !has_figure(row)
}

/// Whether the last row closely follows the first, with no more than a cell's lines between them.
fn is_near(rows: &[Vec<Piece>]) -> bool {
    let width = |row: &[Piece]| extent(row).1 - extent(row).0;
    let is_close =
        |pair: &[Vec<Piece>]| pair[1][0].baseline - pair[0][0].baseline < 4.0 * pair[0][0].size;
    rows.len() <= 5
        && rows.windows(2).all(is_close)
        && rows[1..rows.len() - 1]
            .iter()
            .all(|row| width(row) < 0.6 * width(&rows[0]))
}

/// Whether a row of figures keeps to the columns of a table above, and no text runs across them in between.
fn lines_up(rows: &[Row], table: &Range<usize>, at: usize) -> bool {
    let recent = || {
        rows[table.clone()]
            .iter()
            .rev()
            .take(RECENT)
            .filter(|row| row.len() > 1)
    };
    let Some(fullest) = recent()
        .max_by_key(|row| row.len())
        .filter(|it| it.len() > 2)
    else {
        return false;
    };
    let has_column = |cell: &&&[Piece]| recent().flatten().any(|it| is_aligned(cell, extent(it)));
    let row = &rows[at];
    let (last, end) = (&rows[at - 1][0][0], extent(fullest[fullest.len() - 1]).0);
    has_figure(row)
        && row[0][0].baseline - last.baseline < 8.0 * last.size
        && 3 * row.iter().filter(has_column).count() >= 2 * row.len()
        && row.iter().all(|cell| touched(cell, fullest) <= 1)
        && fullest.iter().all(|cell| touched(cell, row) <= 1)
        && (rows[table.end..at].iter())
            .all(|between| extent(between[0]).1 < end || touched(between[0], fullest) <= 1)
}

/// How many cells of another row it is above or below.
fn touched(cell: &[Piece], row: &Row) -> usize {
    let cell = extent(cell);
    row.iter()
        .filter(|it| overlap(extent(it), cell) > 0.0)
        .count()
}

/// Whether it starts, ends or is centred where `other` does.
pub(super) fn is_aligned(cell: &[Piece], other: Extent) -> bool {
    let (left, right) = (extent(cell).0 - other.0, extent(cell).1 - other.1);
    [left, right, left + right]
        .iter()
        .any(|by| by.abs() < 0.6 * cell[0].size)
}

/// An amount or a date. A year may head a column.
pub(super) fn is_figure(cell: &[Piece]) -> bool {
    let letters = || {
        cell.iter()
            .flat_map(|it| it.glyphs)
            .filter_map(|it| it.text.chars().next_back())
    };
    let digits = letters().filter(char::is_ascii_digit).count();
    let is_year = || {
        matches!(
            lines::text(cell).as_bytes(),
            [b'1', b'9', _, _] | [b'2', b'0', _, _]
        )
    };
    digits > 0
        && digits > letters().filter(|it| it.is_alphabetic()).count()
        && !(digits == 4 && is_year())
}

pub(super) fn extent(cell: &[Piece]) -> Extent {
    let rights = cell.iter().map(|piece| piece.right);
    (cell[0].left, rights.fold(f64::MIN, f64::max))
}

pub(super) fn overlap(a: Extent, b: Extent) -> f64 {
    a.1.min(b.1) - a.0.max(b.0)
}

/// The fullest rows come first, so that a cell across two columns cannot make them one.
fn columns(rows: &[Row]) -> Vec<Extent> {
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

pub(super) fn column_of(cell: &[Piece], columns: &[Extent]) -> usize {
    let cell = extent(cell);
    let share = |at: &usize| overlap(columns[*at], cell);
    let best = (0..columns.len()).max_by(|a, b| share(a).total_cmp(&share(b)));
    best.unwrap_or(0)
}

fn band(row: &Row) -> Option<u16> {
    let glyphs = row.iter().flat_map(|cell| cell[0].glyphs.first());
    glyphs.map(|it| it.band).find(|it| *it > 0)
}

fn share_band(one: &Row, other: &Row) -> bool {
    band(one).is_some() && band(one) == band(other)
}

/// A line for each row. Those between two rules are one, unless they are several entries.
pub(super) fn joined(rows: &[Row], columns: &[Extent]) -> Vec<String> {
    let mut lines = Vec::new();
    for rows in rows.chunk_by(share_band) {
        let cells = rows.concat();
        let count = |at: usize, is_meant: fn(&[Piece]) -> bool| {
            let own = cells.iter().filter(|it| column_of(it, columns) == at);
            own.filter(|it| is_meant(it)).count()
        };
        let is_alone = |cell: &&[Piece]| count(column_of(cell, columns), |_| true) == 1;
        let has_own_figure = |row: &&Row| row.iter().any(|it| is_figure(it) && is_alone(it));
        let is_one = (2..=WRAPPED).contains(&rows.len())
            && cells.iter().any(is_alone)
            && (0..columns.len()).all(|at| count(at, is_figure) <= 1)
            && rows.iter().filter(has_own_figure).count() <= 1;
        match is_one {
            true => {
                lines.push(line(&cells, columns));
                lines.extend(vec![String::new(); rows.len() - 1]);
            }
            false => lines.extend(rows.iter().map(|row| line(row, columns))),
        }
    }
    lines
}

fn line(cells: &[&[Piece]], columns: &[Extent]) -> String {
    let mut texts = vec![Vec::new(); columns.len()];
    for cell in cells {
        texts[column_of(cell, columns)].push(lines::text(cell).replace('\t', " "));
    }
    let texts: Vec<String> = texts.iter().map(|parts| parts.join(" ")).collect();
    format!("| {} |", texts.join(" | "))
}
