//! Taking a value, or a loop's rows, off a page or a window.

use deskhand_outline::Outline;
use serde_json::{Map, Value, json};

use crate::{
    format::Read,
    pattern::{capture, exactly, matches},
    tables::{Grid, table_with},
    template::{Filled, Values, fill_text},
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
        })
    }
}

impl Read {
    /// The error is a sentence.
    pub(crate) fn from(&self, outline: &Outline) -> Result<Value, String> {
        let (mut found, wanted): (Vec<String>, _) = match self {
            Self::Table(headers) => {
                return table_with(grids(outline), headers).map(|grid| json!(grid));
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
    let mut row = row_value(&around.headers, &cells);
    row.insert(
        "control".into(),
        outline.lines[at].node.name.as_str().into(),
    );
    row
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
