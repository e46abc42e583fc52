//! Which of a sheet's formulas sum up their own column.

use std::collections::HashMap;

use deskhand_documents::{Address, Cell, Sheet, Value};
use deskhand_table::Formula;

/// By row and column.
pub(super) fn summaries(sheet: &Sheet) -> HashMap<(u32, u32), Formula> {
    let found = sheet
        .cells
        .iter()
        .filter_map(|cell| Some((cell.at, summary(cell)?)));
    let found: Vec<(Address, Formula)> = found.collect();
    let mut counts = HashMap::<u32, (usize, usize)>::new();
    found
        .iter()
        .for_each(|(at, _)| counts.entry(at.column).or_default().0 += 1);
    for cell in &sheet.cells {
        let is_figure = matches!(cell.value, Value::Number(_) | Value::Uncalculated);
        (counts.entry(cell.at.column)).and_modify(|count| count.1 += usize::from(is_figure));
    }
    // Where most of a column builds on itself, it is a series.
    let is_rare = |at: &Address| {
        counts
            .get(&at.column)
            .is_some_and(|(own, all)| *own <= 3 || own * 3 <= all * 2)
    };
    let rare = found.into_iter().filter(|(at, _)| is_rare(at));
    rare.map(|(at, formula)| ((at.row, at.column), formula))
        .collect()
}

fn summary(cell: &Cell) -> Option<Formula> {
    let formula = cell
        .formula
        .as_ref()
        .filter(|it| !it.contains('!'))?
        .to_uppercase()
        .replace(['$', ' '], "");
    let bare = formula.trim_start_matches(['+', '(']);
    // Only a table's totals name a whole column of it so.
    if bare.starts_with("SUBTOTAL(") && bare.contains('[') && !bare.contains(['@', '#']) {
        return Some(Formula::Total);
    }
    // Such a function takes its conditions from other columns.
    let is_conditional = ["SUMIF", "SUMPRODUCT(", "AVERAGEIF", "MAXIFS(", "MINIFS("]
        .iter()
        .any(|name| bare.contains(name));
    let (mut cells, mut is_sum, mut is_summary) =
        (0, !formula.contains(['*', '/', '-', '^', '&']), false);
    let mut parts = formula.split(|it: char| !it.is_alphanumeric() && !":.".contains(it));
    for part in parts.by_ref().filter(|part| !part.is_empty()) {
        let is_address =
            part.starts_with(char::is_alphabetic) && part.ends_with(|it: char| it.is_ascii_digit());
        match (part, Address::range(part).filter(|_| is_address)) {
            (_, Some((from, to)))
                if (from.column, to.column) == (cell.at.column, cell.at.column) =>
            {
                if is_conditional && part.contains(':') {
                    return Some(Formula::Total);
                }
                cells += u64::from(to.row - from.row) + 1;
                // The total of a group may be of a single row.
                cells += u64::from(part.contains(':'));
            }
            (_, Some(_)) if is_conditional => {}
            (_, Some(_)) => return None,
            ("SUM" | "SUBTOTAL" | "AGGREGATE", _) => is_summary = true,
            (
                "AVERAGE" | "MEDIAN" | "MIN" | "MAX" | "COUNT" | "COUNTA" | "STDEV" | "STDEV.S",
                _,
            ) => (is_sum, is_summary) = (false, true),
            ("ROUND" | "IFERROR", _) => {}
            _ => is_sum &= is_summary && part.parse::<u32>().is_ok(),
        }
    }
    match (cells > 1, is_sum) {
        _ if is_conditional => None,
        (true, true) if is_summary => Some(Formula::Total),
        (true, true) => Some(Formula::Added),
        (true, false) if is_summary || !formula.contains(['*', '/', '(']) => Some(Formula::Derived),
        _ => None,
    }
}
