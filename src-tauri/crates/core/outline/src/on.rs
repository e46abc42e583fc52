//! A target as a model or a script names it, before it has seen the page.
//!
//! It is a [`Locator`] that may leave things out. Exactly one control must still fit.

use std::{fmt, ops::Range};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value};

use crate::{
    Locator, Node, Outline,
    locator::Manner,
    pattern::{is_exactly, matches, matches_a_part},
    surroundings::TABLES,
};

const MOST_LISTED: usize = 12;
/// Groups of columns may stand above the row that names each.
const HEADER_ROWS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct On {
    pub role: Option<String>,
    pub name: Option<String>,
    pub under: Option<String>,
    pub beside: Option<String>,
    pub dialog: Option<String>,
    pub row: Option<String>,
    pub column: Option<String>,
    #[schemars(skip)]
    pub hint: Option<String>,
}

/// What the call does with its target, which decides between things of one name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Use {
    /// Text without a ref will do too.
    #[default]
    Look,
    Click,
    Fill,
    Table,
}

/// A line, or one cell of a row that is a single line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spot {
    pub line: usize,
    pub cell: Option<usize>,
}

/// Models also write only the name, and a row's key as a number.
impl<'de> Deserialize<'de> for On {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let mut parts = match Value::deserialize(given)? {
            Value::Object(parts) => parts,
            Value::String(text) => serde_json::from_str(&text)
                .unwrap_or_else(|_| Map::from_iter([("name".into(), text.into())])),
            _ => return Err(Error::custom(r#"write it as in {"name": "Save"}"#)),
        };
        parts.retain(|_, part| !part.is_null() && part != "");
        for part in parts.values_mut().filter(|part| part.is_number()) {
            *part = part.to_string().into();
        }
        Self::deserialize(Value::Object(parts)).map_err(Error::custom)
    }
}

/// Keeps only the better ones, if there are any.
pub(crate) fn prefer<T>(found: &mut Vec<T>, is_better: impl Fn(&T) -> bool) {
    if found.iter().any(&is_better) {
        found.retain(is_better);
    }
}

fn takes_a_value(node: &Node) -> bool {
    const ROLES: &str = "textbox searchbox spinbutton combobox listbox slider checkbox radio switch radiogroup menuitemcheckbox menuitemradio";
    ROLES.split(' ').any(|role| role == node.role) || node.has("type=file")
}

impl On {
    /// All that fit equally well. Only if that is one may it be acted on.
    pub fn find(&self, outline: &Outline, purpose: Use) -> Vec<Spot> {
        let whole = |line| Spot { line, cell: None };
        let names_a_control = self.name.is_some()
            || self.hint.is_some()
            || (self.role.as_deref()).is_some_and(|it| !matches!(it, "row" | "cell" | "gridcell"));
        let Some(key) = &self.row else {
            let lines = self.among(outline, 0..outline.lines.len(), purpose);
            return match lines.is_empty() && purpose != Use::Fill {
                true => self.plain_cells(outline),
                false => lines.into_iter().map(whole).collect(),
            };
        };
        let mut found = Vec::new();
        for row in self.rows(outline, key) {
            let (cell, lines) = match &self.column {
                None => (None, outline.span(row)),
                Some(header) => match outline.column_of(row, header) {
                    None => continue,
                    Some(at) => {
                        let child = outline.children(row).get(at).copied();
                        (Some(at), child.map_or(0..0, |it| outline.span(it)))
                    }
                },
            };
            let anywhere = Self {
                column: None,
                role: self.role.clone().filter(|_| names_a_control),
                ..self.clone()
            };
            let mut inside = anywhere.among(outline, lines, purpose);
            if !names_a_control {
                inside.retain(|at| outline.lines[*at].node.reference.is_some());
            }
            let is_field = |at: &usize| takes_a_value(&outline.lines[*at].node);
            let means_them = match purpose {
                Use::Fill => inside.iter().any(is_field),
                _ => cell.is_some() && inside.len() == 1,
            };
            match names_a_control || means_them {
                true => found.extend(inside.into_iter().map(whole)),
                false => found.push(Spot { line: row, cell }),
            }
        }
        found
    }

    /// The place of its column, where the headers are not in the outline above their rows.
    pub fn column_among(&self, headers: &[String]) -> Option<usize> {
        let headers: Vec<_> = headers.iter().map(|it| vec![it.clone()]).collect();
        only_column(&headers, self.column.as_ref()?)
    }

    fn locator(&self) -> Locator {
        Locator {
            role: self.role.clone().unwrap_or_default().to_lowercase(),
            name: self.name.clone().unwrap_or("*".into()),
            hint: self.hint.clone(),
            dialog: self.dialog.clone(),
            under: self.under.clone(),
            beside: self.beside.clone(),
            column: self.column.clone(),
            ..Locator::default()
        }
    }

    fn among(&self, outline: &Outline, lines: Range<usize>, purpose: Use) -> Vec<usize> {
        let node = |at: &usize| &outline.lines[*at].node;
        let may_be_meant = |at: &usize| match purpose {
            Use::Look | Use::Table => true,
            Use::Click => node(at).reference.is_some() || self.role.is_some(),
            // A group holds radio buttons, or the parts of a date.
            Use::Fill => node(at).reference.is_some() || node(at).role.ends_with("group"),
        };
        let is_of_its_kind = |at: &usize| match purpose {
            Use::Look => node(at).reference.is_some(),
            Use::Click => !matches!(node(at).role.as_str(), "textbox" | "searchbox"),
            Use::Fill => takes_a_value(node(at)),
            Use::Table => TABLES.contains(&node(at).role.as_str()),
        };
        let locator = self.locator();
        let (mut found, _) = locator.fitting(outline, lines.filter(may_be_meant), Manner::Asked);
        if purpose == Use::Click {
            prefer(&mut found, |at| node(at).reference.is_some());
        }
        prefer(&mut found, is_of_its_kind);
        // A list and the field that searches it share a label.
        prefer(&mut found, |at| {
            purpose == Use::Fill && node(at).has("multiple")
        });
        prefer(&mut found, |at| {
            purpose == Use::Fill && node(at).role.ends_with("group")
        });
        prefer(&mut found, |at| {
            let mut holders = outline.ancestors(*at).into_iter();
            !holders.any(|line| line.node.role.ends_with("dialog"))
        });
        if let Some(beside) = &self.beside {
            prefer(&mut found, |at| {
                let neighbours = outline.surroundings(*at).neighbours;
                neighbours.iter().any(|text| matches(beside, text))
            });
        }
        locator.narrow(outline, &mut found);
        // A wrapper and the control in it are one thing.
        let all = found.clone();
        found.retain(|at| {
            !all.iter()
                .any(|it| it > at && outline.span(*at).contains(it))
        });
        found
    }

    fn is_in_place(&self, outline: &Outline, row: usize) -> bool {
        let place = Locator {
            name: "*".into(),
            dialog: self.dialog.clone(),
            under: self.under.clone(),
            beside: self.beside.clone(),
            ..Locator::default()
        };
        let (found, _) = place.fitting(outline, row..row + 1, Manner::Asked);
        !found.is_empty()
    }

    /// The innermost rows that have a cell with this text.
    fn rows(&self, outline: &Outline, key: &str) -> Vec<usize> {
        let has = |row: &usize, fits: fn(&str, &str) -> bool| {
            let cells = outline.readings(*row);
            cells.iter().flatten().any(|text| fits(key, text))
        };
        let is_row = |at: &usize| matches!(outline.role(*at), "row" | "listitem" | "article");
        let mut rows: Vec<usize> = (0..outline.lines.len())
            .filter(|at| is_row(at) && has(at, matches_a_part) && self.is_in_place(outline, *at))
            .collect();
        prefer(&mut rows, |row| has(row, matches));
        prefer(&mut rows, |row| has(row, is_exactly));
        let all = rows.clone();
        rows.retain(|at| {
            !all.iter()
                .any(|it| it > at && outline.span(*at).contains(it))
        });
        rows
    }

    /// The cells of this name that have no line of their own.
    fn plain_cells(&self, outline: &Outline) -> Vec<Spot> {
        let may_be_a_cell = (self.role.as_deref()).is_none_or(|it| {
            it.ends_with("cell") || it.ends_with("header") || matches!(it, "text" | "row")
        });
        let Some(name) = self.name.as_ref().filter(|_| may_be_a_cell) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        let rows = self.rows(outline, name).into_iter();
        for line in rows.filter(|row| outline.role(*row) == "row") {
            let column = self.column.as_ref().map(|it| outline.column_of(line, it));
            for (at, texts) in outline.readings(line).iter().enumerate() {
                if texts.iter().any(|text| matches(name, text))
                    && column.is_none_or(|column| column == Some(at))
                {
                    let cell = Some(at);
                    found.push(Spot { line, cell });
                }
            }
        }
        found
    }

    /// Why nothing was done, with what may have been meant. `found` is what [`Self::find`] gave.
    pub fn explain(&self, outline: &Outline, found: &[Spot]) -> String {
        let mut lines: Vec<usize> = found.iter().map(|spot| spot.line).collect();
        let mut text = match found.len() {
            0 => format!("Nothing fits {self}."),
            count => format!("{count} fit {self}, so it is not clear which is meant."),
        };
        if found.is_empty() {
            lines = self.near(outline);
            text += if lines.is_empty() {
                ""
            } else {
                " The nearest:"
            };
        } else {
            text += " Use a ref, or add `role`, `under`, `beside` or `dialog`:";
        }
        for at in lines.iter().take(MOST_LISTED) {
            let around = outline.surroundings(*at);
            let own = &outline.lines[*at].node;
            let beside = (around.cells.iter().filter(|_| own.role != "row"))
                .find(|cell| !cell.is_empty() && **cell != own.name);
            text += &format!("\n{:.300}", outline.one_line(outline.unit(*at)));
            for (word, place) in [
                ("beside", beside),
                ("under", around.titles.first()),
                ("in the dialog", around.dialog.as_ref()),
            ] {
                text.extend(place.map(|place| format!(" {word} “{place:.60}”")));
            }
        }
        if lines.len() > MOST_LISTED {
            text += &format!("\n[{} more]", lines.len() - MOST_LISTED);
        }
        let unshown = outline.nodes().find(|it| it.detail("showing").is_some());
        if let Some(grid) = unshown.filter(|_| found.is_empty() && self.row.is_some()) {
            text += &format!("\nOnly some rows of {grid} are drawn. Filter it, or scroll it.");
        }
        text
    }

    /// The lines that share the most words with it.
    fn near(&self, outline: &Outline) -> Vec<usize> {
        let words = |text: &str| -> Vec<String> {
            let words = text.split(|it: char| !it.is_alphanumeric());
            words
                .filter(|it| !it.is_empty())
                .map(str::to_lowercase)
                .collect()
        };
        let wanted = self.row.as_ref().or(self.name.as_ref());
        let wanted = words(wanted.map_or("", String::as_str));
        let score = |at: usize| {
            let node = &outline.lines[at].node;
            let own = match (&self.row, node.reference) {
                (Some(_), _) if node.role == "row" => words(&outline.words(at)),
                (None, Some(_)) => words(&format!("{} {:?}", node.name, node.detail("hint"))),
                _ => return 0,
            };
            let shared = wanted.iter().filter(|word| {
                let starts = |own: &String| word.len() > 2 && own.starts_with(word.as_str());
                own.contains(word) || own.iter().any(starts)
            });
            shared.count()
                + usize::from(wanted.is_empty() && self.role.as_ref() == Some(&node.role))
        };
        let scores: Vec<usize> = (0..outline.lines.len()).map(score).collect();
        let best = scores.iter().copied().max().unwrap_or(0).max(1);
        (0..scores.len()).filter(|at| scores[*at] == best).collect()
    }
}

impl Outline {
    /// For each cell, all of its words and then each of its pieces.
    fn readings(&self, row: usize) -> Vec<Vec<String>> {
        let mut cells: Vec<Vec<String>> = self.cells(row).into_iter().map(|it| vec![it]).collect();
        for (cell, child) in cells.iter_mut().rev().zip(self.children(row).iter().rev()) {
            let pieces = self.lines[self.span(*child)].iter().map(|line| &line.node);
            let pieces = pieces.filter(|node| node.role != "option");
            cell.extend(pieces.map(|node| node.name.clone()));
        }
        cells
    }

    /// The place of the one column with this header, in the table of this row.
    pub(crate) fn column_of(&self, row: usize, header: &str) -> Option<usize> {
        let mut holders = self.holders(row).into_iter();
        let table = holders.find(|at| TABLES.contains(&self.role(*at)))?;
        let width = self.cells(row).len();
        let rows = self.rows_of(table).into_iter().take(HEADER_ROWS);
        rows.filter(|above| *above <= row).find_map(|above| {
            let cells = self.readings(above);
            only_column(&cells, header).filter(|_| cells.len() == width)
        })
    }
}

/// Each column comes with all the readings of its header.
fn only_column(headers: &[Vec<String>], wanted: &str) -> Option<usize> {
    let has = |at: &usize, fits: fn(&str, &str) -> bool| {
        headers[*at].iter().any(|text| fits(wanted, text))
    };
    let mut columns: Vec<usize> = (0..headers.len()).collect();
    columns.retain(|at| has(at, matches_a_part));
    prefer(&mut columns, |at| has(at, matches));
    columns.pop().filter(|_| columns.is_empty())
}

impl fmt::Display for On {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            ("", &self.name),
            ("with the hint ", &self.hint),
            ("in the row ", &self.row),
            ("in the column ", &self.column),
            ("beside ", &self.beside),
            ("under ", &self.under),
            ("in the dialog ", &self.dialog),
        ];
        let parts = (parts.into_iter())
            .filter_map(|(word, part)| Some(format!("{word}“{:.80}”", part.as_ref()?)));
        let all: Vec<String> = self.role.clone().into_iter().chain(parts).collect();
        f.write_str(&all.join(" "))
    }
}
