//! The ZIP archive that holds an Office or OpenDocument file's parts.

use std::io::{self, BufRead, BufReader, Cursor, Read};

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
        let Some(mut part) = self.stream(name)? else {
            return Ok(None);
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
                    _ if target.starts_with('#') => target.into(),
                    (_, Some(absolute)) => absolute.into(),
                    (_, None) => joined(folder, target),
                },
            })
        };
        Ok(xml(&text)?.descendants().filter_map(relation).collect())
    }

    /// Unpacks as it is read, and no further than its stated size. Case and the kind of slash do not matter.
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
        let room = part.size().min(limits::DOCUMENT_UNPACKED_BYTES);
        Ok(Some(BufReader::with_capacity(
            128 << 10,
            Limited(part, room),
        )))
    }

    /// Enough for a package that is read through [`Self::stream`], which holds each part to its word.
    pub fn check_stated_size(&mut self) -> Result<(), Failure> {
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

/// A part, and how much more of it there may be.
struct Limited<R>(R, u64);

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let room = self.1.checked_sub(count as u64);
        self.1 = room.ok_or_else(|| io::Error::other("a part is larger than the archive says"))?;
        Ok(count)
    }
}

/// The name of the part that `target` leads to from `folder`.
fn joined(folder: &str, target: &str) -> String {
    let mut names = Vec::new();
    for name in folder.split('/').chain(target.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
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
