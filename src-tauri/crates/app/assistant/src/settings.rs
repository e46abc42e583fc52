//! The settings file. It is read afresh for each use, and edited in place, so hand edits hold.

use std::{
    collections::BTreeMap,
    fs, io,
    num::NonZeroUsize,
    ops::Range,
    path::{Path, PathBuf},
};

use deskhand_config::write_text;
use deskhand_providers::{ModelSettings, Provider};
use deskhand_tool::{Restrictions, shortened};
use deskhand_tools_browser::BrowserSettings;
use deskhand_tools_dev::DevSettings;
use deskhand_tools_web::WebSettings;
use serde::Deserialize;
use toml_edit::{Document, DocumentMut, Item, Table, Value};

use crate::{
    AppSettings, Error,
    databases::DatabaseSettings,
    folders::unusable,
    local_model::{LOCAL, LocalSettings},
};

const VERSION: i64 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// Checked before the rest is read.
    #[serde(rename = "version")]
    _version: i64,
    /// `provider/model`.
    pub model: Option<String>,
    /// For one chat, in US dollars.
    pub spending_cap: Option<f64>,
    /// Where to look for running model servers.
    pub discover: Option<Vec<String>>,
    /// Where the window's new chats work.
    pub workspace: Option<PathBuf>,
    pub app: AppSettings,
    pub local: LocalSettings,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub browser: BrowserSettings,
    pub databases: BTreeMap<String, DatabaseSettings>,
    pub files: Restrictions,
    pub dev: DevSettings,
    pub web: WebSettings,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProviderSettings {
    pub base_url: Option<String>,
    /// Its key is in the system keychain.
    pub keychain: bool,
    pub api_version: Option<String>,
    pub requests_per_minute: Option<NonZeroUsize>,
    /// For the models that have none of their own.
    pub context_tokens: Option<usize>,
    pub models: BTreeMap<String, ModelSettings>,
}

impl Settings {
    pub fn load(file: &Path) -> Result<Self, Error> {
        let text = SettingsText::read(file)?.0;
        let settings: Self = toml::from_str(text.raw())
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

    pub fn has_saved_key(&self, provider: &str) -> bool {
        self.providers
            .get(provider)
            .is_some_and(|saved| saved.keychain)
    }

    /// Takes one entry out of a table, keeping the rest as it is.
    pub fn remove(file: &Path, table: &str, key: &str) -> Result<(), Error> {
        Self::write(file, &Self::edited(file, &[table], key, None)?)
    }

    /// Sets one value, keeping the comments and the order of the rest.
    pub fn save(
        file: &Path,
        tables: &[&str],
        key: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        Self::write(file, &Self::edited(file, tables, key, Some(value.into()))?)
    }

    pub fn write(file: &Path, text: &str) -> Result<(), Error> {
        write_text(file, text).map_err(|error| unusable(file, &error))
    }

    /// The file's text with one value set or taken out.
    pub fn edited(
        file: &Path,
        tables: &[&str],
        key: &str,
        value: Option<Value>,
    ) -> Result<String, Error> {
        let mut document: DocumentMut = SettingsText::read(file)?.0.into_mut();
        if document.get("version").is_none() {
            document["version"] = toml_edit::value(VERSION);
        }
        let not_a_table = || mistaken(file, "a table is not one.");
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
    pub fn read(file: &Path) -> Result<Self, Error> {
        let bytes = match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| unusable(file, &error))?,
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
            _ => Ok(Self(document)),
        }
    }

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
