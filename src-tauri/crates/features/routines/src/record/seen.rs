//! All that the chat was shown, by the call that first showed it.

use std::collections::{BTreeSet, HashMap, HashSet};

use deskhand_outline::Outline;
use deskhand_tool::{Kind, Role};
use serde_json::{Value, json};

use super::{
    calls::Call,
    texts,
    tokens::{is_number, key, tokens},
};
use crate::{
    positions::LISTINGS,
    reading::{head_and_body, row_of},
    tables::markdown_tables,
    template::words,
};

/// In tokens. A longer value is prose, and is known by its words.
const LONGEST_DATUM: usize = 12;
/// What a result says of itself, and not of the world.
const NO_DATA: &[&str] = &[
    "size",
    "modified",
    "page",
    "columns",
    "notes",
    "doubts",
    "nodes",
    "downloads",
    "kind",
];
const MENUS: &[&str] = &[
    "navigation",
    "banner",
    "contentinfo",
    "menu",
    "menubar",
    "tablist",
    "toolbar",
];

/// One of several that a call listed: a file's name, a cell, or an item of a page.
#[derive(Debug, Clone)]
pub struct Datum {
    pub call: usize,
    pub text: String,
    /// It may be the name of a file or a folder.
    pub is_entry: bool,
}

#[derive(Debug, Default)]
pub struct Seen {
    data: HashMap<String, Datum>,
    tokens: HashMap<String, usize>,
    /// The values that the assistant itself gave.
    given: HashMap<String, usize>,
    /// Of tables.
    headers: HashSet<String>,
    /// The headers of tables, but for their first.
    pub later_columns: BTreeSet<String>,
    /// The numbers of the rows that sheets have data in.
    pub data_rows: HashSet<u32>,
    /// The first call that showed anything.
    pub first: Option<usize>,
}

/// Whether this line is in a site's own menus, whose items are controls and no data.
pub fn is_in_a_menu(outline: &Outline, at: usize) -> bool {
    let mut holders = outline.ancestors(at).into_iter();
    holders.any(|line| MENUS.contains(&line.node.role.as_str()))
}

impl Seen {
    pub fn of(calls: &[Call], attached: &str) -> Self {
        let mut seen = Self::default();
        if !attached.is_empty() {
            seen.add_words(0, attached);
            seen.add_text(0, attached, false);
        }
        for (at, call) in calls.iter().enumerate() {
            for call in call.inner.iter().chain([call]) {
                seen.add(at, call);
            }
        }
        seen
    }

    fn add(&mut self, at: usize, call: &Call) {
        let mut arguments = Value::from(call.arguments.clone());
        texts::walk(&mut arguments, &mut Vec::new(), &mut |value, path| {
            if !matches!(call.declared.kind(path), Kind::Target | Kind::Setting) {
                let text = words(value);
                let parts = text.split('/').chain([text.as_str()]).map(key);
                for given in parts.chain(tokens(&text)) {
                    self.given.entry(given).or_insert(at);
                }
            }
        });
        // Later calls see it.
        let (at, data) = (at + 1, &call.outcome.data);
        if let Some(outline) = &call.after {
            return self.add_page(at, outline);
        }
        let prints = matches!(call.role(), Role::Runs | Role::Scripts);
        let is_foreign = call.role() == Role::Acts
            && call.outcome.outside
            && call.declared.parameter(Kind::Path).is_none();
        if !(call.role().is_read_only() || prints || is_foreign) {
            return;
        }
        let text = ["content", "output", "text"]
            .iter()
            .find_map(|it| data[it].as_str());
        let text = text.unwrap_or(&call.outcome.text);
        self.add_words(at, text);
        let columns = data["headers"].as_array().into_iter().flatten();
        self.later_columns.extend(columns.skip(1).map(words));
        let mut has_lists = false;
        for (name, part) in data.as_object().into_iter().flatten() {
            match part.as_array() {
                Some(sheets) if name == "sheets" => {
                    sheets.iter().for_each(|it| self.add_sheet(at, it))
                }
                Some(_) => {
                    let is_entry = prints || LISTINGS.contains(&name.as_str());
                    self.add_list(at, name, part.clone(), is_entry);
                }
                None => continue,
            }
            has_lists |= name != "pages" && !NO_DATA.contains(&name.as_str()) && *part != json!([]);
        }
        if !has_lists || data["output"].is_string() {
            self.add_text(at, text, prints);
        }
    }

    fn add_list(&mut self, at: usize, name: &str, mut list: Value, is_entry: bool) {
        texts::walk(&mut list, &mut vec![name.into()], &mut |value, path| {
            let is_in = |names: &[&str]| path.iter().any(|it| names.contains(&it.as_str()));
            if is_in(&["headers"]) {
                self.headers.extend(tokens(&words(value)));
            } else if !is_in(NO_DATA) {
                self.add_datum(at, &words(value), is_entry && !is_in(&["rows"]));
            }
        });
    }

    fn add_sheet(&mut self, at: usize, sheet: &Value) {
        self.headers.extend(tokens(&words(&sheet["name"])));
        let (head, body) = head_and_body(sheet);
        (self.headers).extend(head.iter().flat_map(|(_, it)| tokens(&words(it))));
        for (cell, value) in body {
            self.add_datum(at, &words(value), false);
            self.data_rows.extend(row_of(cell));
        }
    }

    fn add_words(&mut self, at: usize, text: &str) {
        self.first.get_or_insert(at);
        for token in tokens(text) {
            self.tokens.entry(token).or_insert(at);
        }
    }

    /// The tables and the names in it.
    fn add_text(&mut self, at: usize, text: &str, is_printed: bool) {
        let first = text.lines().next().unwrap_or_default();
        let mark = [',', ';', '\t'].into_iter().find(|it| first.contains(*it));
        let mark = mark.filter(|it| text.lines().nth(1).is_some_and(|line| line.contains(*it)));
        if let Some(mark) = mark {
            self.headers.extend(tokens(first));
            self.later_columns
                .extend(first.split(mark).skip(1).map(str::to_owned));
            let cells = text.lines().skip(1).flat_map(|line| line.split(mark));
            cells.for_each(|cell| self.add_datum(at, cell.trim_matches(['"', ' ']), false));
        }
        for grid in markdown_tables(text) {
            self.headers.extend(tokens(&grid.headers.join(" ")));
            (grid.rows.iter().flatten()).for_each(|cell| self.add_datum(at, &words(cell), false));
        }
        for line in text.lines().filter(|_| is_printed) {
            let names = line
                .split([' ', '"', '\t'])
                .filter(|word| word.contains('.'));
            (names.chain([line.trim()])).for_each(|name| self.add_datum(at, name, true));
        }
    }

    fn add_page(&mut self, at: usize, outline: &Outline) {
        outline
            .nodes()
            .for_each(|node| self.add_words(at, &node.name));
        for table in outline.tables() {
            self.later_columns
                .extend(table.headers.iter().skip(1).cloned());
            self.headers.extend(tokens(&table.headers.join(" ")));
            (table.rows.iter().flatten()).for_each(|cell| self.add_datum(at, cell, false));
        }
    }

    fn add_datum(&mut self, at: usize, text: &str, is_entry: bool) {
        let text = if is_entry {
            text.trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or(text)
        } else {
            text
        };
        let own = tokens(text);
        let key = own.join(" ");
        if (1..=LONGEST_DATUM).contains(&own.len()) && key != "total" && !self.was_given(&key, at) {
            let (call, text) = (at, text.to_owned());
            self.data.entry(key).or_insert(Datum {
                call,
                text,
                is_entry,
            });
        }
    }

    fn was_given(&self, key: &str, before: usize) -> bool {
        self.given.get(key).is_some_and(|at| *at < before)
    }

    /// Whether the assistant had itself given this text by this call, so that no result need have.
    pub fn was_passed_on(&self, text: &str, call: usize) -> bool {
        self.was_given(&key(text), call + 1)
    }

    pub fn has_token(&self, token: &str, call: usize) -> bool {
        self.tokens.get(token).is_some_and(|at| *at <= call)
    }

    pub fn is_a_header(&self, token: &str) -> bool {
        self.headers.contains(token)
    }

    /// The datum that is all of this text, if it was shown before this call.
    pub fn datum(&self, text: &str, call: usize) -> Option<&Datum> {
        self.data.get(&key(text)).filter(|it| it.call <= call)
    }

    /// Those that stand in this text, the longer before their parts.
    pub fn data_in(&self, text: &str, call: usize) -> Vec<&Datum> {
        let (all, mut found, mut at) = (tokens(text), Vec::new(), 0);
        while at < all.len() {
            let ends = (at + 1..=all.len().min(at + LONGEST_DATUM)).rev();
            let mut known =
                ends.filter_map(|end| Some((end, self.data.get(&all[at..end].join(" "))?)));
            let is_telling = |text: &str| text.chars().count() > 2 || is_number(text);
            match known.find(|(_, it)| it.call <= call && is_telling(&it.text)) {
                Some((end, datum)) => {
                    found.push(datum);
                    at = end;
                }
                None => at += 1,
            }
        }
        found
    }
}
