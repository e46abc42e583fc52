//! The ZIP archive that holds an Office or OpenDocument file's parts.

use std::io::{self, Cursor, Read};

use roxmltree::{Document, Node};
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

    /// Unpacks it all, because the sizes that an archive states can lie.
    pub fn check_size(&mut self) -> Result<(), Failure> {
        let mut room = limits::DOCUMENT_UNPACKED_BYTES;
        for index in 0..self.0.len() {
            let part = self.0.by_index(index).map_err(unreadable)?;
            if part.size() > room {
                return Err(Failure::unpacks_too_large());
            }
            let bytes = io::copy(&mut part.take(room + 1), &mut io::sink());
            let left = room.checked_sub(bytes.map_err(Failure::damaged)?);
            room = left.ok_or_else(Failure::unpacks_too_large)?;
        }
        Ok(())
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, Failure> {
        let mut part = match self.0.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(None),
            part => part.map_err(unreadable)?,
        };
        let mut text = String::new();
        part.read_to_string(&mut text).map_err(Failure::damaged)?;
        Ok(Some(text))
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
                target: match (node.attribute("TargetMode"), target.strip_prefix('/')) {
                    (Some("External"), _) => target.into(),
                    (_, Some(absolute)) => absolute.into(),
                    (_, None) => format!("{folder}{target}"),
                },
            })
        };
        Ok(xml(&text)?.descendants().filter_map(relation).collect())
    }
}

pub(crate) fn xml(text: &str) -> Result<Document<'_>, Failure> {
    Document::parse(text).map_err(Failure::damaged)
}

fn unreadable(error: ZipError) -> Failure {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Failure::password(),
        error => Failure::damaged(error),
    }
}
