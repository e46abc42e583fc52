//! The ZIP archive that holds an Office or OpenDocument file's parts.

use std::io::{BufRead, BufReader, Cursor, Read};

use roxmltree::{Document, Node, ParsingOptions};
use zip::{ZipArchive, result::ZipError};

use crate::{child::Failure, limits};

pub(crate) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub(crate) struct Relation {
    pub id: String,
    /// The last word of its type: "footnotes", "hyperlink".
    pub kind: String,
    pub target: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Failure> {
        ZipArchive::new(Cursor::new(bytes))
            .map(Self)
            .map_err(unreadable)
    }

    pub fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        let Some(mut part) = self.stream(name)? else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        part.read_to_end(&mut bytes).map_err(Failure::damaged)?;
        Ok(Some(bytes))
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, Failure> {
        let text = |bytes: Vec<u8>| {
            deskhand_fs::text::decoded(&bytes)
                .ok_or_else(|| Failure::damaged(format!("{name} is not text")))
        };
        self.bytes(name)?.map(text).transpose()
    }

    pub fn required(&mut self, name: &str) -> Result<String, Failure> {
        self.text(name)?
            .ok_or_else(|| Failure::damaged(format!("{name} is missing")))
    }

    /// Without the entries for folders.
    pub fn parts(&self) -> Vec<String> {
        let names = self
            .0
            .file_names()
            .flatten()
            .filter(|name| !name.ends_with('/'));
        names.map(String::from).collect()
    }

    /// Empty if the archive names none.
    pub fn main_part(&mut self) -> Result<String, Failure> {
        let mut relations = self.relations("")?.into_iter();
        let main = relations.find(|relation| relation.kind == "officeDocument");
        Ok(main.map(|main| main.target).unwrap_or_default())
    }

    /// Targets inside the package come as the names of parts.
    pub fn relations(&mut self, part: &str) -> Result<Vec<Relation>, Failure> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
        let Some(text) = self.text(&format!("{folder}_rels/{name}.rels"))? else {
            return Ok(Vec::new());
        };
        let relation = |node: Node| {
            let target = node.attribute("Target")?;
            Some(Relation {
                id: node.attribute("Id")?.into(),
                kind: node.attribute("Type")?.rsplit('/').next()?.into(),
                target: match node.attribute("TargetMode") {
                    Some("External") => target.into(),
                    _ if target.starts_with('#') => target.into(),
                    _ => resolved(part, target),
                },
            })
        };
        Ok(xml(&text)?.descendants().filter_map(relation).collect())
    }

    /// Unpacks as it is read, and no further than its stated size.
    /// Office heeds neither the case of a part's name, nor which way its slashes lean.
    pub fn stream(&mut self, name: &str) -> Result<Option<impl BufRead + use<'_, 'a>>, Failure> {
        let is_it = |other: &str| {
            other
                .replace('\\', "/")
                .trim_start_matches('/')
                .eq_ignore_ascii_case(name)
        };
        let loosely = || {
            self.0
                .file_names()
                .position(|other| other.is_ok_and(|it| is_it(&it)))
        };
        let Some(index) = self.0.index_for_name(name).or_else(loosely) else {
            return Ok(None);
        };
        let part = self.0.by_index(index).map_err(unreadable)?;

        Ok(Some(BufReader::with_capacity(128 << 10, part)))
    }

    /// Unpacks nothing. A part that turns out larger than it says is an error when it is read.
    pub fn check_size(&mut self) -> Result<(), Failure> {
        let mut room = limits::DOCUMENT_UNPACKED_BYTES;
        for index in 0..self.0.len() {
            let size = self.0.by_index_raw(index).map_err(unreadable)?.size();
            room = room
                .checked_sub(size)
                .ok_or_else(Failure::unpacks_too_large)?;
        }
        Ok(())
    }
}

/// The name of the part that `from` refers to as `target`.
pub(crate) fn resolved(from: &str, target: &str) -> String {
    let mut steps: Vec<&str> = from.split('/').collect();
    steps.truncate(if target.starts_with('/') {
        0
    } else {
        steps.len() - 1
    });
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

pub(crate) fn xml(text: &str) -> Result<Document<'_>, Failure> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text.trim_start(), options).map_err(Failure::damaged)
}

fn unreadable(error: ZipError) -> Failure {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Failure::password(),
        error => Failure::damaged(error),
    }
}
