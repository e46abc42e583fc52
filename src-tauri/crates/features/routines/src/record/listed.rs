//! The names of files: in what a call listed or printed, and in a later step.

use std::path::Path;

use deskhand_tool::Kind;
use serde_json::Value;

use super::{
    calls::Call,
    texts::{self, Context, has},
};
use crate::{Step, dates, positions::LISTINGS, tables::number, template::words};

/// Where in a result a value stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// On its own, so that the same place will have the same meaning.
    Alone,
    Item,
    /// In a listing of files.
    Entry,
    /// In a command's output, which may be anything.
    Printed,
    /// In the output of a command or a script that lists files.
    PrintedEntry,
}

impl Source {
    /// `key` is the value's place in the result of `call`, whose arguments are `own`.
    pub fn of(call: &Call, own: &str, key: &str, is_item: bool) -> Self {
        let is_scripts = key.starts_with(".value") && !call.is_in_browser();
        let lists = || {
            let reads = |name: &&str| has(&own.replace("Object.entries", ""), name);
            has(own, "ls")
                || own.contains("find ")
                || own.contains("\"find\"")
                || is_scripts && LISTINGS.iter().any(reads)
        };
        match is_item {
            true if is_scripts && lists() || LISTINGS.iter().any(|it| has(key, it)) => Self::Entry,
            true => Self::Item,
            false if (is_scripts || key == ".output") && lists() => Self::PrintedEntry,
            false if key == ".output" => Self::Printed,
            false => Self::Alone,
        }
    }

    pub fn is_printed(self) -> bool {
        matches!(self, Self::Printed | Self::PrintedEntry)
    }

    /// Whether the step must keep this text, as the same place may hold something else next time.
    pub fn is_a_pick(self, step: &Step, text: &str) -> bool {
        match self {
            Self::Alone => false,
            Self::Item | Self::Entry => true,
            Self::Printed => place(step, text, self) == Some(Place::File),
            Self::PrintedEntry => place(step, text, self).is_some(),
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// One on the way to a file, or to put it in.
    Folder,
    File,
}

/// What `name` is in the step's paths, if it is a whole part of one.
pub fn place(step: &Step, name: &str, source: Source) -> Option<Place> {
    let is_entry = matches!(source, Source::Entry | Source::PrintedEntry);
    if source == Source::Printed && (dates::form_of(name).is_some() || number(name).is_some()) {
        return None;
    }
    let has_extension = (Path::new(name).extension().and_then(|it| it.to_str()))
        .is_some_and(|it| it.contains(char::is_alphabetic) && !name.contains([':', '@']));
    let mut found = None;
    texts::each_value(&mut step.clone(), |value, context, path| {
        let kind = texts::kind(&step.declared, path).unwrap_or(Kind::Plain);
        let is_command = matches!(
            kind,
            Kind::Shell | Kind::Code | Kind::Script | Kind::CommandWord
        );
        let may_name_it = matches!(kind, Kind::Path | Kind::Destination | Kind::ForeignPath)
            || is_command && (is_entry || has_extension)
            || is_entry && context == Context::Plain && kind != Kind::Content;
        let is_edge = |letter: Option<char>| {
            letter
                .is_none_or(|it| "/\\".contains(it) || is_command && " \n'\"`;=<>&|)".contains(it))
        };
        let text = words(value);
        for at in texts::places(&text, name).filter(|_| may_name_it) {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            if is_edge(before.chars().next_back()) && is_edge(after.chars().next()) {
                let leads_on = after.starts_with(['/', '\\']) && after.len() > 1;
                let is_folder = leads_on || is_entry && kind == Kind::Destination && !has_extension;
                let place = if is_folder {
                    Place::Folder
                } else {
                    Place::File
                };
                found = found.take().max(Some(place));
            }
        }
    });
    found
}

/// The names or paths that a call listed or printed, without those known to be of folders.
pub fn files(call: &Call) -> Vec<String> {
    let data = &call.outcome.data;
    let keys = LISTINGS.iter().chain(&["value", "output"]);
    let name = |item: &Value| {
        let is_folder = item["kind"] == "folder" || item["is_folder"] == true;
        let name = item.as_str().or(item["name"].as_str());
        let name = name.or(item["path"].as_str()).filter(|_| !is_folder);
        name.map(str::to_owned)
    };
    let names = keys.flat_map(|key| match &data[key] {
        Value::Array(items) => items.iter().filter_map(name).collect(),
        Value::String(text) => text.lines().map(|it| it.trim().to_owned()).collect(),
        _ => Vec::new(),
    });
    let mut names: Vec<String> = names.collect();
    names.dedup();
    names
}
