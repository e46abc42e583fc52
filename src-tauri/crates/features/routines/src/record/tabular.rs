//! Tables that the model copied from a page or a result: whole, by column, or as a total.

use deskhand_table::Case;
use serde_json::{Value, json};

use super::{
    draft::{Draft, Origin},
    flows::{ITS_NAME, Lead, name_it, spellings},
    texts::{self, Context},
};
use crate::{
    Step,
    format::Read,
    pager,
    reading::grids,
    tables::{Grid, markdown_cells, markdown_tables, number, table_with},
    template::{expression, quoted, spreading, words},
};

/// A column with more values than this is no category to choose rows by.
const MOST_CATEGORIES: usize = 12;
/// How many of the latest tables a step may have copied.
const RECENT: usize = 12;

#[derive(Debug, Clone)]
pub struct Table {
    pub origin: Origin,
    pub expression: String,
    pub grid: Grid,
    /// The rows that share a value, for each such value that the user spoke of.
    pub categories: Vec<Table>,
}

/// Adds those that this call showed or gave.
pub fn add_tables(draft: &Draft, at: usize, tables: &mut Vec<Table>) {
    let (call, result) = (&draft.calls[at], draft.calls[at].result());
    let named = |grid: &Grid| {
        grid.headers
            .iter()
            .filter(|it| !it.is_empty())
            .cloned()
            .collect::<Vec<_>>()
    };
    let of_result = |expression: String, grid| Table {
        origin: Origin::new(at, None),
        expression,
        grid,
        categories: Vec::new(),
    };
    let known = tables.len();
    if let Some(text) = crate::rows::csv_in(&result) {
        let expression = format!("{ITS_NAME}.content | as_table");
        tables.extend(
            crate::rows::grid_in(text)
                .ok()
                .map(|grid| of_result(expression, grid)),
        );
    }
    tables.extend(
        serde_json::from_value(result.clone())
            .ok()
            .map(|grid| of_result(ITS_NAME.into(), grid)),
    );
    if let Some(key) = ["content", "text"]
        .into_iter()
        .find(|key| result[key].is_string() && result["rows"].is_null() && call.after.is_none())
    {
        for grid in markdown_tables(&words(&result[key])) {
            tables.push(of_result(
                format!("{ITS_NAME}.{key} | table({})", listed(&named(&grid))),
                grid,
            ));
        }
    }
    let shown = call.after.as_ref().map(grids).unwrap_or_default();
    for grid in shown
        .iter()
        .filter(|grid| table_with(shown.clone(), &named(grid)).is_ok())
    {
        let origin = Origin::new(at, Some(Read::Table(named(grid))));
        let mut recent = tables.iter().rev().take(RECENT);
        let earlier = recent.find(|table| table.origin.read == origin.read);
        let whole = earlier.and_then(|earlier| continued(draft, earlier, at, grid));
        if !earlier
            .is_some_and(|it| it.origin.paging.is_some() && it.grid.rows.ends_with(&grid.rows))
        {
            tables.push(Table {
                origin,
                expression: ITS_NAME.into(),
                grid: grid.clone(),
                categories: Vec::new(),
            });
        }
        tables.extend(whole);
    }
    for table in &mut tables[known..] {
        table.categories = categories(table, draft);
    }
}

/// The earlier table with these rows too, if this call only turned its page.
fn continued(draft: &Draft, earlier: &Table, at: usize, grid: &Grid) -> Option<Table> {
    let call = &draft.calls[at];
    let target = (call.target(0)).filter(|at| pager::leads_to_a_page(&call.before, *at))?;
    let step = &draft
        .lines
        .iter()
        .find(|line| line.call == at && line.step.clicks_on_a_page())?
        .step;
    let turns = earlier.origin.paging.as_ref().map_or(0, |it| it.1.len());
    let next = pager::turned_by(step.on.as_ref()?, &call.before, target, turns + 2)?;
    let mut table = earlier.clone();
    table
        .origin
        .paging
        .get_or_insert((next, Vec::new()))
        .1
        .push(at);
    // A button that loads more leaves the earlier rows there.
    let new = grid
        .rows
        .strip_prefix(earlier.grid.rows.as_slice())
        .unwrap_or(&grid.rows);
    table.grid.rows.extend_from_slice(new);
    Some(table)
}

fn listed(names: &[String]) -> String {
    names
        .iter()
        .map(|name| quoted(name))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn totals(tables: &[Table]) -> Vec<Lead> {
    let mut leads = Vec::new();
    for table in tables.iter().rev() {
        for (name, _) in numeric_columns(table) {
            let cells = table
                .grid
                .plain(std::slice::from_ref(name), false)
                .and_then(|grid| grid.cells(std::slice::from_ref(name)));
            let places = |cell: &Value| {
                words(cell)
                    .split_once('.')
                    .map_or(0, |(_, fraction)| fraction.len())
            };
            let places: Vec<usize> = cells
                .unwrap_or_default()
                .concat()
                .iter()
                .map(places)
                .collect();
            let usual = places
                .first()
                .copied()
                .filter(|first| *first > 0 && places.iter().all(|it| it == first))
                // Money, from which a reader has taken the last zeros.
                .or(places.iter().max().copied().filter(|most| *most == 2));
            let path = format!("{} | total({})", table.expression, quoted(name));
            for needle in spellings(table.grid.total(name).unwrap_or_default(), &path, usual) {
                leads.push(Lead {
                    origin: table.origin.clone(),
                    whole_only: needle.text.len() == 1,
                    is_printed: false,
                    needle,
                });
            }
        }
    }
    leads
}

fn numeric_columns(table: &Table) -> impl Iterator<Item = (&String, Vec<f64>)> {
    let numbers = |name| {
        Some((
            name,
            table
                .grid
                .numbers(String::as_str(name))
                .ok()?
                .iter()
                .filter_map(Value::as_f64)
                .collect::<Vec<_>>(),
        ))
    };
    table
        .grid
        .headers
        .iter()
        .filter_map(numbers)
        .filter(|(_, all)| all.len() > 1)
}

/// Gives the parts of tables that the step has, as a later total is likely of those.
pub fn trace(draft: &mut Draft, tables: &[Table], step: &mut Step, size: usize) -> Vec<Table> {
    let mut used = Vec::new();
    for table in tables.iter().rev().take(RECENT) {
        let parts = [table].into_iter().chain(&table.categories);
        // `size` is the step's, which has at least a letter for each row that it copied.
        for part in parts.filter(|part| (1..=size).contains(&part.grid.rows.len())) {
            let before = step.clone();
            step.with
                .values_mut()
                .for_each(|value| in_lists(part, value));
            texts::each_value(step, |value, context, _| {
                if let (Value::String(text), false) = (
                    value,
                    matches!(context, Context::Pattern | Context::Setting),
                ) {
                    *text = texts::with_text(text, |text, _| {
                        let copied = (context == Context::Plain)
                            .then(|| in_lines(part, text))
                            .flatten();
                        copied
                            .or_else(|| in_a_series(part, text))
                            .unwrap_or(text.to_owned())
                    });
                }
            });
            if *step != before {
                name_it(draft, &part.origin, step);
                used.push(part.clone());
                break;
            }
        }
    }
    used
}

fn categories(table: &Table, draft: &Draft) -> Vec<Table> {
    let mut parts = Vec::new();
    for name in table
        .grid
        .headers
        .iter()
        .filter(|_| !table.expression.contains("| where("))
    {
        let mut values: Vec<String> = table
            .grid
            .cells(std::slice::from_ref(name))
            .unwrap_or_default()
            .concat()
            .iter()
            .map(words)
            .collect();
        values.sort();
        values.dedup();
        for value in values
            .iter()
            .filter(|value| (2..=MOST_CATEGORIES).contains(&values.len()) && draft.is_named(value))
        {
            // The assistant chose by eye, and so whatever the case.
            let mut grid = table.grid.clone();
            grid.options.get_or_insert_default().case = Some(Case::Ignore);
            let grid = grid.only(name, value).unwrap_or_default();
            let expression = format!(
                r#"{} | options({{"case": "ignore"}}) | where({}, {})"#,
                table.expression,
                quoted(name),
                quoted(value)
            );
            parts.extend((grid.rows.len() > 1).then(|| Table {
                origin: table.origin.clone(),
                expression,
                grid,
                categories: Vec::new(),
            }));
        }
    }
    parts
}

/// Where in `rows` the table stands, how many rows it has, and the expression that gives them.
fn copied(table: &Table, rows: &[Vec<Value>], is_text: bool) -> Option<(usize, usize, String)> {
    if rows.iter().all(|row| row.len() < 2) && table.grid.rows.len() < 2 {
        return None;
    }
    let bare = table.grid.plain(&[], false).ok()?;
    let ways = |base: &Grid, converts: bool| -> Vec<(String, &'static str, Vec<Value>)> {
        let column = |name: &String, how: &'static str| {
            let names = std::slice::from_ref(name);
            let grid = if how.is_empty() {
                base.clone()
            } else {
                table.grid.plain(names, how == "as_numbers").ok()?
            };
            Some((name.clone(), how, grid.cells(names).ok()?.concat()))
        };
        let hows: &[&str] = if converts {
            &["", "as_plain", "as_numbers"]
        } else {
            &[""]
        };
        hows.iter()
            .flat_map(|how| {
                base.headers
                    .iter()
                    .filter_map(move |name| column(name, how))
            })
            .collect()
    };
    let is_same = |given: &Value, own: &Value| match (given, own) {
        (Value::Number(given), Value::Number(own)) => given.as_f64() == own.as_f64(),
        _ => (is_text || given.is_number() == own.is_number()) && words(given) == words(own),
    };
    for (base, converts) in [(&table.grid, false), (&bare, true)] {
        let (count, ways) = (base.rows.len(), ways(base, converts));
        for (start, window) in rows.windows(count.max(1)).enumerate() {
            let source = |at: usize| {
                ways.iter().find(|(_, _, cells)| {
                    window
                        .iter()
                        .zip(cells)
                        .all(|(row, own)| row.get(at).is_some_and(|given| is_same(given, own)))
                })
            };
            let width = window.iter().map(Vec::len).max().unwrap_or(0);
            let Some(columns) = (0..width)
                .map(source)
                .collect::<Option<Vec<_>>>()
                .filter(|all| !all.is_empty() && count > 0)
            else {
                continue;
            };
            let names = |wanted: Option<&str>| {
                let chosen = columns
                    .iter()
                    .filter(|(_, how, _)| wanted.is_none_or(|wanted| *how == wanted));
                listed(&chosen.map(|(name, ..)| name.clone()).collect::<Vec<_>>())
            };
            let mut path = table.expression.clone();
            let (plain, numbers) = (names(Some("as_plain")), names(Some("as_numbers")));
            if !plain.is_empty() || converts && numbers.is_empty() {
                path += &format!(" | as_plain({plain})");
            }
            if !numbers.is_empty() {
                path += &format!(" | as_numbers({numbers})");
            }
            return Some((start, count, format!("{path} | rows({})", names(None))));
        }
    }
    None
}

fn in_lists(table: &Table, value: &mut Value) {
    let rows: Option<Vec<Vec<Value>>> = serde_json::from_value(value.clone()).ok();
    let numbers: Option<Vec<f64>> = serde_json::from_value(value.clone()).ok();
    if let Some((start, count, path)) = rows.and_then(|rows| copied(table, &rows, false))
        && let Value::Array(items) = value
    {
        items.splice(start..start + count, [spreading(&path).into()]);
        // The row after the header and the copied ones is where a formula's range ends.
        let (last, moving) = (
            (start + count + 1).to_string(),
            expression(&format!("({path} | length) + {}", start + 1)),
        );
        for cell in items
            .iter_mut()
            .skip(start + 1)
            .filter_map(Value::as_array_mut)
            .flatten()
        {
            if let Some(Value::String(formula)) = cell.get_mut("formula") {
                *formula = formula.replace(&format!("{last})"), &format!("{moving})"));
            }
        }
    } else if let Some((name, _)) =
        numbers.and_then(|given| numeric_columns(table).find(|(_, all)| *all == given))
    {
        *value = expression(&format!("{} | numbers({})", table.expression, quoted(name))).into();
    } else if let Value::Array(items) = value {
        items
            .iter_mut()
            .filter(|item| item.is_object())
            .for_each(|item| in_lists(table, item));
    } else if let Value::Object(map) = value {
        map.values_mut().for_each(|item| in_lists(table, item));
    }
}

/// As lines of CSV or Markdown.
fn in_lines(table: &Table, text: &str) -> Option<String> {
    let lines: Vec<&str> = text.split('\n').collect();
    let forms = ["|", ",", ";", "\t"]
        .into_iter()
        .filter(|mark| lines.len() > 1 && text.contains(mark));
    forms.into_iter().find_map(|mark| {
        let cells = |line: &&str| match mark {
            "|" => markdown_cells(line).unwrap_or_default(),
            _ => csv_cells(line, mark),
        };
        let rows: Vec<Vec<Value>> = lines
            .iter()
            .map(|line| cells(line).into_iter().map(Value::from).collect())
            .collect();
        let (start, count, path) = copied(table, &rows, true)?;
        let filter = if mark == "|" {
            "markdown".into()
        } else {
            format!("csv({})", json!(mark))
        };
        let copy = expression(&format!("{path} | {filter}"));
        Some(
            [&lines[..start], &[copy.as_str()], &lines[start + count..]]
                .concat()
                .join("\n"),
        )
    })
}

fn csv_cells(line: &str, mark: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for piece in line.split(mark) {
        match cells
            .last_mut()
            .filter(|cell| cell.matches('"').count() % 2 == 1)
        {
            Some(open) => *open += &format!("{mark}{piece}"),
            None => cells.push(piece.into()),
        }
    }
    let unquoted = |cell: String| {
        cell.strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'))
            .map(|it| it.replace("\"\"", "\""))
            .unwrap_or(cell)
    };
    cells.into_iter().map(unquoted).collect()
}

/// A column's numbers one after another, as in a sum or a script's list.
fn in_a_series(table: &Table, text: &str) -> Option<String> {
    let is_part = |letter: char| letter.is_ascii_digit() || letter == '.';
    let (mut found, mut done) = (Vec::new(), 0);
    while let Some(start) = text[done..]
        .find(|it: char| it.is_ascii_digit())
        .map(|at| done + at)
    {
        done = text[start..]
            .find(|it| !is_part(it))
            .map_or(text.len(), |at| start + at);
        let start = start - usize::from(text[..start].ends_with('-'));
        found.extend(
            number(&text[start..done])
                .and_then(|it| it.as_f64())
                .map(|value| (start..done, value)),
        );
    }
    (found.len() >= table.grid.rows.len().saturating_sub(1).max(2)).then_some(())?;
    numeric_columns(table).find_map(|(name, all)| {
        found.windows(all.len()).find_map(|run| {
            let gap =
                |pair: &[(std::ops::Range<usize>, f64)]| &text[pair[0].0.end..pair[1].0.start];
            let between = gap(run);
            let is_it = matches!(between.trim(), "+" | ",")
                && run.windows(2).all(|pair| gap(pair) == between)
                && run.iter().map(|(_, value)| value).eq(&all);
            let series = expression(&format!(
                "{} | numbers({}, {})",
                table.expression,
                quoted(name),
                quoted(between)
            ));
            is_it.then(|| {
                format!(
                    "{}{series}{}",
                    &text[..run[0].0.start],
                    &text[run[run.len() - 1].0.end..]
                )
            })
        })
    })
}
