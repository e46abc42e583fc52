//! The settings file. It is read afresh for each use, and edited in place, so hand edits hold.

use std::{
    fs, io,
    ops::Range,
    path::{Path, PathBuf},
};

use deskhand_config::write_text;
use deskhand_providers::Provider;
use deskhand_tool::shortened;
use toml_edit::{Document, DocumentMut, Item, Table, Value};

use super::Settings;
use crate::{Error, Result, models::LOCAL};

const VERSION: i64 = 1;

#[derive(Clone)]
pub(crate) struct SettingsFile(pub PathBuf);

impl SettingsFile {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn text(&self) -> Result<SettingsText> {
        let file = self.path();
        let bytes = match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::unusable(file))?,
        };
        // Follows a byte-order mark, as Windows editors write one.
        let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
            return Err(mistaken(file, "it is not saved as UTF-8."));
        };
        let document = Document::parse(text.to_string())
            .map_err(|error| mistaken_at(file, &text, error.span(), error.message()))?;
        match document.get("version").and_then(Item::as_integer) {
            Some(version) if version > VERSION => Err(Error::failed(format!(
                "{} was written by a newer Deskhand (format {version}), and was left as it is. Update Deskhand.",
                file.display()
            ))),
            _ => Ok(SettingsText(document)),
        }
    }

    pub fn load(&self) -> Result<Settings> {
        let (file, text) = (self.path(), self.text()?.0);
        let settings: Settings = toml::from_str(text.raw())
            .map_err(|error| mistaken_at(file, text.raw(), error.span(), error.message()))?;
        for name in settings.providers.keys().filter(|name| *name != LOCAL) {
            Provider::named(name).map_err(|why| {
                let table = text.get("providers").and_then(Item::as_table_like);
                let place = table.and_then(|table| table.key(name)?.span());
                mistaken_at(file, text.raw(), place, &why)
            })?;
        }
        Ok(settings)
    }

    /// For a value that can be read, but cannot work.
    pub fn mistake(&self, path: &[&str], why: &str) -> Error {
        let line = self.text().ok().and_then(|text| text.line_of(path));
        let place = line.map_or(String::new(), |line| format!(" on line {line}"));
        Error::failed(format!("{} has a mistake{place}: {why}", self.0.display()))
    }

    /// Takes one entry out of a table, keeping the rest as it is.
    pub fn remove(&self, table: &str, key: &str) -> Result<()> {
        self.write(&self.edited(&[table], key, None)?)
    }

    /// Sets one value, keeping the comments and the order of the rest.
    pub fn save(&self, tables: &[&str], key: &str, value: impl Into<Value>) -> Result<()> {
        self.write(&self.edited(tables, key, Some(value.into()))?)
    }

    pub fn write(&self, text: &str) -> Result<()> {
        write_text(&self.0, text).map_err(Error::unusable(&self.0))
    }

    /// The file's text with one value set or taken out.
    pub fn edited(&self, tables: &[&str], key: &str, value: Option<Value>) -> Result<String> {
        let mut document: DocumentMut = self.text()?.0.into_mut();
        if document.get("version").is_none() {
            document["version"] = toml_edit::value(VERSION);
        }
        let not_a_table = || mistaken(&self.0, "a table is not one.");
        let mut item = document.as_item_mut();
        for name in tables {
            let mut table = Table::new();
            table.set_implicit(true);
            // A table with a heading cannot stand inside one that is written on a line.
            let new = match item.is_inline_table() {
                true => Item::Value(table.into_inline_table().into()),
                false => Item::Table(table),
            };
            let parent = item.as_table_like_mut().ok_or_else(not_a_table)?;
            item = parent.entry(name).or_insert(new);
        }
        let table = item.as_table_like_mut().ok_or_else(not_a_table)?;
        if let Some(mut value) = value {
            let entry = table.entry(key).or_insert(Item::None);
            if let Some(old) = entry.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *entry = Item::Value(value);
        } else {
            table.remove(key);
        }
        Ok(document.to_string())
    }
}

/// The file as it is written, which knows where each value stands.
pub(crate) struct SettingsText(Document<String>);

impl SettingsText {
    pub fn get(&self, path: &[impl AsRef<str>]) -> Option<&Item> {
        let mut names = path.iter();
        names.try_fold(self.0.as_item(), |item, name| item.get(name.as_ref()))
    }

    pub fn line_of(&self, path: &[impl AsRef<str>]) -> Option<usize> {
        line_at(self.0.raw(), self.get(path)?.span()?)
    }
}

fn line_at(text: &str, place: Range<usize>) -> Option<usize> {
    Some(text.get(..place.start)?.matches('\n').count() + 1)
}

fn mistaken_at(file: &Path, text: &str, place: Option<Range<usize>>, problem: &str) -> Error {
    let Some(line) = place.and_then(|place| line_at(text, place)) else {
        return mistaken(file, problem);
    };
    let written = text.lines().nth(line - 1).unwrap_or_default();
    Error::failed(format!(
        "{} has a mistake on line {line}, and was left as it is.\n\n{}\n\nCorrect it: {problem}",
        file.display(),
        shortened(written, 200)
    ))
}

fn mistaken(file: &Path, problem: impl std::fmt::Display) -> Error {
    Error::failed(format!(
        "{} has a mistake, and was left as it is. Correct it: {problem}",
        file.display()
    ))
}
