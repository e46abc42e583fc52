//! Taking a value, or a loop's rows, off a page or a window.

use deskhand_outline::{Node, Outline};
use deskhand_tool::counted;
use serde_json::{Map, Value, json};

use crate::{
    Locator,
    format::Read,
    pattern::{capture, exactly, matches},
    tables::{Grid, table_with},
    template::{Filled, Values, fill_text, words},
};

impl Filled for Read {
    fn filled(&self, values: &Values) -> Result<Self, String> {
        Ok(match self {
            Self::Table(headers) => {
                let headers = headers
                    .iter()
                    .map(|header| fill_text(header, values, str::to_owned));
                Self::Table(headers.collect::<Result<_, _>>()?)
            }
            Self::Text(text) => Self::Text(fill_text(text, values, exactly)?),
            Self::After(label) => Self::After(fill_text(label, values, exactly)?),
            Self::Field(field) => Self::Field(field.filled(values)?),
            Self::Page => Self::Page,
        })
    }
}

impl Read {
    /// The error is a sentence.
    pub(crate) fn from(&self, outline: &Outline) -> Result<Value, String> {
        let (mut found, wanted): (Vec<String>, _) = match self {
            Self::Table(headers) => {
                require_all_rows(outline)?;
                return table_with(grids(outline), headers).map(|grid| json!(grid));
            }
            Self::Page => {
                let rows = outline.tables().into_iter().flat_map(|table| table.rows);
                // A sheet's first cell is the row's number.
                let rows = rows.filter(|row| row.iter().skip(1).any(|cell| !cell.is_empty()));
                return Ok(json!({ "text": outline.to_string(), "total_rows": rows.count() }));
            }
            Self::Field(field) => {
                let at = field.find(outline).map_err(|miss| field.explain(&miss))?;
                return Ok(outline.lines[at]
                    .node
                    .value
                    .clone()
                    .unwrap_or_default()
                    .into());
            }
            Self::Text(text) => {
                let found = outline.nodes().filter_map(|node| capture(text, &node.name));
                (found.map(|part| part.trim().to_owned()).collect(), text)
            }
            Self::After(label) => {
                let labelled = labelled(outline)
                    .into_iter()
                    .filter(|(own, _)| matches(label, own));
                (labelled.map(|(_, value)| value).collect(), label)
            }
        };
        found.dedup();
        match found.as_slice() {
            [only] => Ok(only.as_str().into()),
            [] => Err(format!("Nothing there says “{wanted}”.")),
            _ => Err(format!(
                "“{wanted}” is there {} times, so it is not clear which is meant.",
                found.len()
            )),
        }
    }
}

/// A grid may draw only the rows that are scrolled into view.
pub fn require_all_rows(outline: &Outline) -> Result<(), String> {
    let shown = outline.nodes().find_map(|node| node.detail("showing"));
    shown.map_or(Ok(()), |shown| {
        Err(format!(
            "The grid draws only {shown} of its rows. Read it with browser_table and `all`."
        ))
    })
}

pub fn grids(outline: &Outline) -> Vec<Grid> {
    outline.tables().into_iter().map(Grid::from).collect()
}

/// Each row of two cells, and each text with the one that follows it.
pub fn labelled(outline: &Outline) -> Vec<(String, String)> {
    let rows = outline.nodes().filter(|node| node.role == "row");
    let rows = rows.filter_map(|row| {
        // A label that spans columns is followed by empty cells.
        let (label, rest) = row.name.split_once(" | ")?;
        Some((label, rest.trim_start_matches(" | "))).filter(|(_, value)| !value.contains(" | "))
    });
    let nodes = || outline.nodes().filter(|node| node.name != "[Picture]");
    let texts = nodes().zip(nodes().skip(1));
    let texts = texts.filter(|(label, value)| {
        label.reference.is_none() && label.role != "row" && value.is_text()
    });
    let all = rows.chain(texts.map(|(label, value)| (label.name.as_str(), value.name.as_str())));
    all.map(|(label, value)| (label.to_owned(), value.to_owned()))
        .collect()
}

/// A row as a loop's steps see it: its `cells`, and each also under its header.
pub fn row_value(headers: &[String], cells: &[Value]) -> Map<String, Value> {
    let mut row: Map<String, Value> = headers.iter().cloned().zip(cells.iter().cloned()).collect();
    row.insert("cells".into(), cells.into());
    row
}

/// The row of the control in this line, with the control's name as `control`.
pub fn row_at(outline: &Outline, at: usize) -> Map<String, Value> {
    let around = outline.surroundings(at);
    let cells: Vec<Value> = around.cells.into_iter().map(Value::from).collect();
    let mut row = Map::from_iter(
        around
            .headers
            .iter()
            .map(|it| title(it).into())
            .zip(cells.clone()),
    );
    row.extend(row_value(&around.headers, &cells));
    row.insert(
        "control".into(),
        outline.lines[at].node.name.as_str().into(),
    );
    row
}

/// A header without the button that sorts by it, as in "Claim Claim: Activate to sort".
pub fn title(header: &str) -> &str {
    let mut splits = header.match_indices(' ').map(|(at, _)| header.split_at(at));
    let repeated = splits.find(|(title, rest)| rest[1..].starts_with(&format!("{title}:")));
    repeated.map_or(header, |it| it.0)
}

/// How far the sheets or the table in a step's result reach.
pub fn extent_of(result: &Value) -> Option<String> {
    let Some(sheets) = result["sheets"].as_array() else {
        let listed = || Some(result["rows"].as_array()?.len() as u64);
        let count = result["total_rows"].as_u64().or_else(listed)?;
        return Some(counted(count as usize, "row"));
    };
    let reach = |sheet: &Value| {
        let headers = Vec::from_iter(head_and_body(sheet).0.iter().map(|(_, it)| words(it)));
        let range = sheet["range"].as_str()?;
        let last = row_of(range.rsplit(':').next()?);
        // A total in the place of a row leaves the range as it was.
        let mut formulas = sheet["formulas"].as_object().into_iter().flatten();
        let end = formulas
            .any(|(cell, _)| row_of(cell) == last)
            .then_some(", ending in a formula");
        Some(format!(
            "{range} ({}){}",
            headers.join(", "),
            end.unwrap_or_default()
        ))
    };
    Some(Vec::from_iter(sheets.iter().filter_map(reach)).join(", "))
}

/// The headers of the table in a step's result, or of its sheets.
pub fn columns_of(result: &Value) -> Vec<String> {
    if let Some(text) = crate::rows::csv_in(result) {
        return crate::rows::grid_in(text).unwrap_or_default().headers;
    }
    let sheets = result["sheets"].as_array().into_iter().flatten();
    let of_sheets = sheets.flat_map(|it| head_and_body(it).0).map(|(_, it)| it);
    let own = result["headers"].as_array().into_iter().flatten();
    own.chain(of_sheets).map(words).collect()
}

type Cells<'a> = Vec<(&'a String, &'a Value)>;

/// A sheet's row of headers, and the cells below it. A title may stand above them.
pub fn head_and_body(sheet: &Value) -> (Cells<'_>, Cells<'_>) {
    let mut cells = Vec::from_iter(sheet["cells"].as_object().into_iter().flatten());
    let first = cells
        .windows(2)
        .position(|it| row_of(it[0].0) == row_of(it[1].0));
    cells.drain(..first.unwrap_or_default());
    let row = cells.first().and_then(|it| row_of(it.0));
    cells.into_iter().partition(|it| row_of(it.0) == row)
}

/// Of an address such as B7.
pub fn row_of(cell: &str) -> Option<u32> {
    let digits = cell.trim_start_matches(|it: char| it.is_ascii_uppercase());
    digits.parse().ok().filter(|_| digits != cell)
}

/// All that can tell how an action went: messages, headings, the items of lists, and cells.
pub fn texts(outline: &Outline) -> Vec<String> {
    let mut all: Vec<String> = outline.signs().into_iter().map(|it| it.text).collect();
    for (at, node) in outline.nodes().enumerate() {
        all.extend(node.reference.is_none().then(|| node.name.clone()));
        match node.role.as_str() {
            "listitem" => all.push(outline.words(at)),
            "row" => all.extend(outline.cells(at)),
            _ => {}
        }
    }
    all
}

pub fn shows(outline: &Outline, wanted: &str) -> bool {
    texts(outline).iter().any(|text| matches(wanted, text))
}

/// Whether the row that `on` is beside has this cell. Its control may be gone by now.
pub fn row_says(outline: &Outline, on: &Locator, wanted: &str) -> bool {
    let key = on.beside.as_ref().unwrap_or(&on.name);
    let rows = outline.nodes().enumerate();
    let mut rows = rows.filter(|(_, node)| matches!(node.role.as_str(), "row" | "listitem"));
    rows.any(|(at, _)| {
        let cells = outline.cells(at);
        [key.as_str(), wanted].map(|it| cells.iter().any(|cell| matches(it, cell))) == [true; 2]
    })
}

/// `state` is as in "checked" or "not checked".
pub fn is_so(state: &str, states: &[String]) -> bool {
    let has = |state: &str| states.iter().any(|own| own == state);
    (state.strip_prefix("not ")).map_or_else(|| has(state), |state| !has(state))
}

/// Nothing if it is not there. A toolbar and a side bar may both have it.
pub fn toggle_is(outline: &Outline, toggle: &Locator, state: &str) -> Option<bool> {
    let at = *toggle.all(outline).ok()?.first()?;
    Some(is_so(state, &outline.lines[at].node.states))
}

/// By the mark that apps put in a window's title.
pub fn is_unsaved(title: &str) -> bool {
    let document = title.split(" - ").next().unwrap_or(title).trim_end();
    title.starts_with(['*', '•']) || document.ends_with('*')
}

pub fn has_unsaved_window(outline: &Outline) -> bool {
    (outline.nodes()).any(|it| it.role == "window" && is_unsaved(&it.name))
}

pub fn is_a_list(role: &str) -> bool {
    ["combobox", "listbox"].contains(&role)
}

/// What a list with one choice shows, if that is not the value that it was given.
pub fn chosen_instead<'a>(list: &'a Node, given: &Value) -> Option<&'a str> {
    let has_one = is_a_list(&list.role) && !list.has("multiple");
    let given = match given.as_array().map(Vec::as_slice) {
        Some([only]) => only,
        Some(_) => return None,
        None => given,
    };
    let is_another = |shown: &&str| !shown.is_empty() && !matches(&exactly(&words(given)), shown);
    list.value.as_deref().filter(is_another).filter(|_| has_one)
}

pub fn asks_for_password(outline: &Outline) -> bool {
    outline.nodes().any(|node| node.has("password"))
}

/// On a desktop, a dialog takes all of its app's input.
pub fn open_dialog(outline: &Outline) -> Option<String> {
    let mut windows = outline
        .lines
        .iter()
        .filter(|line| line.depth == 0)
        .map(|line| &line.node);
    let dialog = windows.rfind(|node| matches!(node.role.as_str(), "dialog" | "alert"));
    dialog.map(|node| node.name.clone())
}
