//! Which value goes into which field, whatever the kind of file.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::child::Failure;
use deskhand_tool::{alike, shortened};
use serde::{Deserialize, Serialize};

use super::{Filled, Language};
use crate::Result;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Value {
    /// As it was written. A sheet's dates are in ISO 8601.
    pub text: String,
    pub number: Option<f64>,
    /// In ISO 8601.
    pub date: Option<String>,
    /// The number format of its cell, if it is a sheet's number or date.
    pub format: Option<String>,
}

/// For one file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Values {
    /// Each must have a field, which stays as it is without a value.
    pub given: Vec<(String, Option<Value>)>,
    /// Of a table's row, by column. An empty one has no value.
    pub cells: Vec<(String, Option<Value>)>,
    pub row: Option<u64>,
}

/// Word writes a column "First name" as the merge field "First_name". "Item 1.1" is not "Item 11".
pub(crate) fn key(name: &str) -> String {
    let (name, mut key) = (alike::plain(name).to_lowercase(), String::new());
    for part in name.split([' ', '_', '-', '.', ':']) {
        key.extend(
            (key.ends_with(char::is_numeric) && part.starts_with(char::is_numeric)).then_some('.'),
        );
        key += part;
    }
    key
}

/// Of the entry with this name, or else with one that differs only in case and spacing.
pub fn position<T>(all: &[(String, T)], name: &str) -> Option<usize> {
    let (exact, wanted) = (all.iter().position(|it| it.0 == name), key(name));
    exact.or_else(|| all.iter().position(|it| key(&it.0) == wanted))
}

/// With each `{name}` that `value` knows filled in.
pub fn expanded(pattern: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = pattern.split('{');
    let mut all = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece
            .split_once('}')
            .and_then(|(name, rest)| Some((value(name)?, rest)))
        {
            Some((text, rest)) => all.extend([&*text, rest]),
            None => all.extend(["{", piece]),
        }
    }
    all
}

/// A value under a column's name stands in for its empty cells. Where there are none, it was meant
/// for something else, and would be passed over.
pub(super) fn require_no_rivals(all: &[Values]) -> Result<()> {
    let has_cell =
        |row: &Values, name| position(&row.cells, name).is_some_and(|at| row.cells[at].1.is_some());
    let mut given = all.iter().take(1).flat_map(|it| &it.given);
    let rival = given.find(|(name, value)| {
        value
            .as_ref()
            .is_some_and(|it| !it.text.is_empty() && !it.text.contains('{'))
            && all.iter().all(|row| has_cell(row, name))
    });
    rival.map_or(Ok(()), |(name, _)| Err(Failure::Invalid(format!(
        "was not filled in, as \"{name}\" is both in `values` and a full column of the table. Leave it out of `values` to use the column, or else rename the column or the field."
    ))))
}

/// Hands out the values of one file, and keeps count.
pub(crate) struct Answers<'v> {
    values: &'v Values,
    /// How a sheet's numbers and dates are written.
    pub language: Language,
    /// For a field whose name differs from another's only in case or spacing.
    pub is_exact: bool,
    used_given: BTreeSet<usize>,
    used_cells: BTreeSet<usize>,
    /// Every field, in words.
    fields: Vec<String>,
    lacking: Vec<String>,
    kept: Vec<String>,
    /// The columns whose cell was needed, and is empty.
    empty: BTreeSet<String>,
}

/// By column, the rows that have no value there.
#[derive(Default)]
pub(super) struct Gaps(BTreeMap<String, Vec<u64>>);

impl<'v> Answers<'v> {
    pub(super) fn new(values: &'v Values) -> Self {
        Self {
            values,
            language: Language::default(),
            is_exact: false,
            used_given: BTreeSet::new(),
            used_cells: BTreeSet::new(),
            fields: Vec::new(),
            lacking: Vec::new(),
            kept: Vec::new(),
            empty: BTreeSet::new(),
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        !self.fields.is_empty()
    }

    /// Whether the row has a column for this field, with nothing in it.
    pub fn is_blank(&self, names: &[String]) -> bool {
        let cells = &self.values.cells;
        names
            .iter()
            .find_map(|it| position(cells, it))
            .is_some_and(|at| cells[at].1.is_none())
    }

    /// Whether `values` says in so many words that this field stays as it is.
    pub fn leaves(&self, names: &[String]) -> bool {
        let given = &self.values.given;
        let own = names.iter().find_map(|it| position(given, it));
        own.is_some_and(|at| given[at].1.is_none())
    }

    /// For the field with these names, the usual one first. Without a value it stays as it is, which
    /// stops the call if it `is_empty`. `about` helps to tell it from the others.
    pub fn get(&mut self, names: &[String], about: &str, is_empty: bool) -> Option<Value> {
        let Values { given, cells, .. } = self.values;
        let name = names.first().map_or("", |it| it);
        let told = format!("\"{name}\"{about}");
        let note = |all: &mut Vec<String>, text: &str| {
            all.extend(all.iter().all(|it| it != text).then(|| text.to_owned()));
        };
        note(&mut self.fields, &told);
        let find = |all: &[(String, Option<Value>)]| {
            let is_meant = |at: &usize| !self.is_exact || names.contains(&all[*at].0);
            names
                .iter()
                .find_map(|it| position(all, it).filter(is_meant))
        };
        let (own, column) = (find(given), find(cells));
        self.used_given.extend(own);
        self.used_cells.extend(column);
        let is_pattern = |it: &Value| it.text.contains('{') && !cells.is_empty();
        match (own.map(|at| &given[at].1), column.map(|at| &cells[at])) {
            (Some(Some(pattern)), _) if is_pattern(pattern) => Some(self.combined(&pattern.text)),
            (_, Some((_, Some(cell)))) => Some(cell.clone()),
            (Some(value), _) => value.clone(),
            (None, Some((column, None))) => {
                self.empty.extend(is_empty.then(|| column.clone()));
                None
            }
            (None, None) => {
                match is_empty {
                    true => note(&mut self.lacking, &told),
                    false => note(&mut self.kept, name),
                }
                None
            }
        }
    }

    /// A value such as "{First name} {Surname}". One that is only a column keeps its number or date.
    fn combined(&mut self, pattern: &str) -> Value {
        let (cells, mut alone) = (&self.values.cells, None);
        let text = expanded(pattern, |name| {
            let Some(at) = position(cells, name) else {
                self.lacking.push(format!("{{{name}}}, which is no column"));
                return None;
            };
            self.used_cells.insert(at);
            let (column, cell) = &cells[at];
            let spare = position(&self.values.given, column);
            self.used_given.extend(spare);
            let value = cell
                .as_ref()
                .or(spare.and_then(|at| self.values.given[at].1.as_ref()));
            let value = value.filter(|it| cell.is_some() || !it.text.contains('{'));
            self.empty.extend(value.is_none().then(|| column.clone()));
            alone = value.filter(|_| pattern.len() == name.len() + 2).cloned();
            Some(value.map(|it| self.language.shown(it)).unwrap_or_default())
        });
        alone.unwrap_or(Value {
            text,
            ..Value::default()
        })
    }

    pub(super) fn fields(&self) -> Result<&[String]> {
        match self.fields.is_empty() {
            true => Err(Failure::Invalid(
                "has no fields to fill in, and no {{Name}} marks. Change its text, or put such marks in, with doc_edit and its `destination`.".into(),
            )),
            false => Ok(&self.fields),
        }
    }

    pub(super) fn finish(self, file: &mut Filled, gaps: &mut Gaps) -> Result<()> {
        self.fields()?;
        let unused = |all: &[(String, Option<Value>)], used: &BTreeSet<usize>| {
            let unused = all.iter().enumerate().filter(|it| !used.contains(&it.0));
            Vec::from_iter(unused.map(|(_, it)| format!("\"{}\"", it.0)))
        };
        let list = |all: &[String]| shortened(&all.join(", "), 20_000);
        let (spare, mut why) = (unused(&self.values.given, &self.used_given), Vec::new());
        (file.kept, file.unused) = (self.kept, unused(&self.values.cells, &self.used_cells));
        if !self.lacking.is_empty() {
            why.push(format!(
                "No value was given for {}. In `values`, \"\" empties a field and null leaves it.",
                list(&self.lacking)
            ));
            if !file.unused.is_empty() {
                why.push(format!(
                    "These columns have no field: {}. A value such as \"{{Column}}\" puts one in.",
                    list(&file.unused)
                ));
            }
        }
        if !spare.is_empty() {
            why.push(format!("There is no field for {}.", list(&spare)));
        }
        if why.is_empty()
            && self.used_cells.is_empty()
            && (self.used_given.is_empty() || self.values.row.is_some())
        {
            why.push("Nothing that was given has a field.".into());
        }
        if !why.is_empty() {
            if self.lacking != self.fields {
                why.push(format!("Its fields are {}.", list(&self.fields)));
            }
            return Err(Failure::Invalid(format!(
                "was not filled in. {}",
                why.join(" ")
            )));
        }
        for column in self.empty {
            gaps.0.entry(column).or_default().extend(self.values.row);
        }
        Ok(())
    }
}

impl Gaps {
    pub fn check(self) -> Result<()> {
        let Some(first) = self.0.keys().next() else {
            return Ok(());
        };
        let told = self.0.iter().map(|(column, rows)| {
            let rows = Vec::from_iter(rows.iter().map(u64::to_string)).join(", ");
            format!("\"{column}\" (row {})", shortened(&rows, 100))
        });
        Err(Failure::Invalid(format!(
            "was not filled in, as the table has no value for {}. If that is right, say what to put there, as in `values`: {{\"{first}\": \"\"}}.",
            Vec::from_iter(told).join(", ")
        )))
    }
}

impl Value {
    /// For a tick box.
    pub(crate) fn is_yes(&self) -> Option<bool> {
        let is_in = |words: &str| {
            words
                .split('|')
                .any(|it| it == self.text.trim().to_lowercase())
        };
        match is_in("true|yes|y|x|[x]|1|on|checked|✓|☑|☒|ja|oui|sí|si") {
            true => Some(true),
            false => is_in("|false|no|n|[ ]|0|off|unchecked|☐|nein|non").then_some(false),
        }
    }
}
