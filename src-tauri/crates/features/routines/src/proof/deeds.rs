//! A call as what it does, so that two ways to write the same thing compare as equal.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use deskhand_tool::{Declaration, Kind, Places, shortened};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::{replay::deleted_by, template::words};

/// Stands for prose from the model, which is never the same twice.
pub const ANY_TEXT: &str = "\u{fffc}";

static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\\x([0-7][0-9a-f])").ok());
static LAST_ZEROS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(\d)\.0+\b|(\d\.\d*[1-9])0+\b").ok());
static PADDING: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#" *(\|) *|["\r]|\\([*_`])"#).ok());

#[derive(Debug, Clone, PartialEq)]
pub struct Deed {
    /// The tool, and then its arguments.
    pub text: String,
    /// The files that it touches.
    pub paths: Vec<String>,
}

impl Deed {
    /// One for each file of a move or a copy, and otherwise one in all.
    pub fn all(
        tool: &str,
        declared: &Declaration,
        given: &Map<String, Value>,
        places: &Places,
    ) -> Vec<Self> {
        let mut given = declared.without_reason(given.clone());
        let is_a_transfer = |name: &String| {
            declared.kind(&[name.clone(), "destination".into()]) == Kind::Destination
        };
        let list = given
            .iter()
            .find(|(name, it)| it.is_array() && is_a_transfer(name));
        let list = list
            .map(|(name, _)| name.clone())
            .and_then(|name| given.shift_remove(&name));
        let Some(Value::Array(items)) = list else {
            return vec![Self::one(tool, declared, &given, places)];
        };
        let one = |item: Value| {
            let mut given = given.clone();
            given.extend(item.as_object().cloned().unwrap_or_default());
            Self::one(tool, declared, &given, places)
        };
        items.into_iter().map(one).collect()
    }

    pub fn one(
        tool: &str,
        declared: &Declaration,
        given: &Map<String, Value>,
        places: &Places,
    ) -> Self {
        let mut spelling = Spelling {
            declared,
            places,
            paths: Vec::new(),
        };
        let mut all: BTreeMap<&String, Value> = BTreeMap::new();
        let mut given = Vec::from_iter(
            given
                .iter()
                .filter(|(_, it)| !it.is_null() && **it != false),
        );
        // A destination may be a folder for the file before it.
        given.sort_by_key(|(name, _)| {
            declared.kind(std::slice::from_ref(name)) == Kind::Destination
        });
        for (name, value) in given {
            let mut way = vec![name.clone()];
            if declared.kind(&way) != Kind::RowLimit {
                all.insert(name, spelling.of(value, &mut way));
            }
        }
        let part = |(name, value): (&String, Value)| format!(" {name}: {}", words(&value));
        Self {
            text: [tool.to_owned()]
                .into_iter()
                .chain(all.into_iter().map(part))
                .collect(),
            paths: spelling.paths,
        }
    }

    pub fn is_open(&self) -> bool {
        self.text.contains(ANY_TEXT)
    }

    pub fn fits(&self, other: &Self) -> bool {
        fits(&self.text, &other.text)
    }

    pub fn is_of(&self, tool: &str) -> bool {
        self.text.split(' ').next() == Some(tool)
    }
}

/// `own` may have [`ANY_TEXT`].
pub fn fits(own: &str, other: &str) -> bool {
    let parts: Vec<String> = own.split(ANY_TEXT).map(crate::pattern::exactly).collect();
    crate::pattern::is_exactly(&parts.join("*"), other)
}

/// Both from a little before where they part, since they may be long.
pub fn difference(own: &str, chats: &str) -> String {
    let shared = own
        .chars()
        .zip(chats.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let from = shared.saturating_sub(200);
    let part = |text: &str| {
        let rest: String = text.chars().skip(from).collect();
        format!(
            "{}{}",
            if from > 0 { "…" } else { "" },
            shortened(&rest.replace('\n', "\\n"), 500)
        )
    };
    format!(
        "It would do `{}`, where the chat did `{}`.",
        part(own),
        part(chats)
    )
}

struct Spelling<'a> {
    declared: &'a Declaration,
    places: &'a Places,
    paths: Vec<String>,
}

impl Spelling<'_> {
    fn of(&mut self, value: &Value, way: &mut Vec<String>) -> Value {
        match value {
            Value::Array(items) => deleted_by(items)
                .unwrap_or_else(|| items.iter().map(|it| self.of(it, way)).collect()),
            Value::Object(map) => {
                let mut all = BTreeMap::new();
                for (name, item) in map.iter().filter(|(_, it)| !it.is_null()) {
                    way.push(name.clone());
                    all.insert(name.clone(), self.of(item, way));
                    way.pop();
                }
                Value::Object(all.into_iter().collect())
            }
            _ => self.text(&words(value), self.declared.kind(way)).into(),
        }
    }

    fn text(&mut self, text: &str, kind: Kind) -> String {
        let replaced = |pattern: &Option<Regex>, text: &str, by: &str| {
            pattern
                .as_ref()
                .map_or(text.into(), |it| it.replace_all(text, by).into_owned())
        };
        match kind {
            Kind::Path | Kind::Destination => {
                let path = self.places.resolve_entry(text).unwrap_or(text.into());
                let source = self.paths.last().and_then(|it| Path::new(it).file_name());
                // Into a folder, or to the same name in that folder.
                let is_a_folder = kind == Kind::Destination
                    && source != path.file_name()
                    && (text.ends_with('/')
                        || path.extension().is_none()
                            && source.is_some_and(|it| Path::new(it).extension().is_some()));
                let path = source
                    .filter(|_| is_a_folder)
                    .map_or(path.clone(), |name| path.join(name));
                self.paths.push(self.places.short(&path));
                self.places.short(&path)
            }
            Kind::Content if !self.declared.info.read_only => {
                replaced(&PADDING, text, "$1$2").trim_end().into()
            }
            Kind::Url | Kind::Shell | Kind::Code | Kind::Script => {
                let letter = |found: &Captures| {
                    u8::from_str_radix(&found[1], 16)
                        .map(|it| char::from(it).to_string())
                        .unwrap_or_default()
                };
                let text = ESCAPE
                    .as_ref()
                    .map_or(text.into(), |it| it.replace_all(text, letter));
                let text = percent_decode_str(&text)
                    .decode_utf8_lossy()
                    .replace(['\'', '"', '\\'], "");
                replaced(
                    &LAST_ZEROS,
                    text.replace('+', " ").trim_end_matches('/'),
                    "$1$2",
                )
            }
            _ => replaced(&LAST_ZEROS, text, "$1$2"),
        }
    }
}
