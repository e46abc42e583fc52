//! An Office file's archive, with the parts that were changed laid over it.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Cursor, Write},
};

pub(crate) use deskhand_documents::package::Relation;
use deskhand_documents::{
    child::Failure,
    nodes::{attribute, elements, shallow},
    package::{self as original, relations_in, relations_part, resolved, xml},
};
use roxmltree::Node;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    Result,
    patch::{Patch, escaped, prefix},
};

pub(crate) const DECLARATION: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const STRICT_RELATIONS: &str = "http://purl.oclc.org/ooxml/officeDocument/relationships";
const TYPES: &str = "[Content_Types].xml";

/// Writes a part that is too large to be held twice.
pub(crate) type Writer<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

pub(crate) struct Package<'a> {
    bytes: &'a [u8],
    original: original::Package<'a>,
    /// By name in lower case, as Office heeds no case: the name, and the content unless it was removed.
    changed: BTreeMap<String, (String, Option<Vec<u8>>)>,
    /// The file is in the strict form of the standard, which has other namespaces.
    pub is_strict: bool,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut original = original::Package::open(bytes)?;
        original.check_size()?;
        if (original.parts().iter()).any(|it| it.starts_with("_xmlsignatures/")) {
            return Err(Failure::Invalid(
                "is digitally signed, and a change would void the signature. Ask the user to remove it first.".into(),
            ));
        }
        let top = original.text("_rels/.rels")?.unwrap_or_default();
        Ok(Self {
            bytes,
            original,
            changed: BTreeMap::new(),
            is_strict: top.contains(STRICT_RELATIONS),
        })
    }

    pub fn main_part(&mut self) -> Result<String> {
        self.original.main_part()
    }

    /// The namespace of `r:id`.
    pub fn relations_namespace(&self) -> &'static str {
        if self.is_strict {
            STRICT_RELATIONS
        } else {
            RELATIONS
        }
    }

    pub fn parts(&self) -> Vec<String> {
        let mut parts = self.original.parts();
        parts.retain(|it| !self.changed.contains_key(&key(it)));
        parts.extend(
            self.changed
                .values()
                .filter(|it| it.1.is_some())
                .map(|it| it.0.clone()),
        );
        parts
    }

    pub fn bytes(&mut self, part: &str) -> Result<Option<Vec<u8>>> {
        match self.changed.get(&key(part)) {
            Some((_, bytes)) => Ok(bytes.clone()),
            None => self.original.bytes(part),
        }
    }

    /// In UTF-8, whatever it was in.
    pub fn text(&mut self, part: &str) -> Result<String> {
        let bytes = self.bytes(part)?;
        let bytes = bytes.ok_or_else(|| Failure::damaged(format!("{part} is missing")))?;
        let mut text = match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with("<\0") => text,
            _ => {
                let text = self.original.required(part)?;
                let declared = text.split_once("?>").filter(|it| it.0.contains("<?xml"));
                format!("{DECLARATION}{}", declared.map_or(&*text, |it| it.1))
            }
        };
        text.drain(..text.find('<').unwrap_or(0));
        Ok(text)
    }

    pub fn put(&mut self, part: &str, bytes: impl Into<Vec<u8>>) {
        self.changed
            .insert(key(part), (part.into(), Some(bytes.into())));
    }

    /// `change` gets the part's root. If it changes nothing, the part stays as it was packed.
    pub fn patch<T>(
        &mut self,
        part: &str,
        change: impl FnOnce(Node, &mut Patch) -> Result<T>,
    ) -> Result<T> {
        let text = self.text(part)?;
        let (changed, result) = patched(&text, change)?;
        if let Some(changed) = changed {
            self.put(part, changed);
        }
        Ok(result)
    }

    /// Those of the whole package belong to the part "".
    pub fn relations(&mut self, part: &str) -> Result<Vec<Relation>> {
        match self.bytes(&relations_part(part))? {
            Some(_) => relations_in(part, &self.text(&relations_part(part))?),
            None => Ok(Vec::new()),
        }
    }

    /// The parts of one kind, such as "chart", that `part` refers to.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<Vec<String>> {
        let relations = self.relations(part)?.into_iter();
        Ok(relations
            .filter(|it| it.kind == kind)
            .map(|it| it.target)
            .collect())
    }

    /// A name that no part has, from one such as "xl/charts/chart#.xml".
    pub fn free_name(&self, pattern: &str) -> String {
        let taken: BTreeSet<String> = self.original.parts().iter().map(|it| key(it)).collect();
        let mut names = (1..).map(|number| pattern.replace('#', &format!("{number}")));
        let is_free =
            |it: &String| !taken.contains(&key(it)) && !self.changed.contains_key(&key(it));
        names.find(is_free).unwrap_or_default()
    }

    /// A new part, under a [free name](Self::free_name), which it gives.
    pub fn add(
        &mut self,
        pattern: &str,
        content_type: &str,
        bytes: impl Into<Vec<u8>>,
    ) -> Result<String> {
        let part = self.free_name(pattern);
        self.put(&part, bytes);
        self.patch(TYPES, |root, patch| {
            let (p, part) = (prefix(root), escaped(&part));
            patch.append(
                root,
                format!("<{p}Override PartName=\"/{part}\" ContentType=\"{content_type}\"/>"),
            );
            Ok(())
        })?;
        Ok(part)
    }

    pub fn content_type(&mut self, part: &str) -> Result<String> {
        let (text, ending) = (
            self.text(TYPES)?,
            part.rsplit('.').next().unwrap_or_default(),
        );
        let types = xml(&text)?;
        let of = |name, wanted: &str| {
            let mut all = elements(types.root_element());
            all.find(|it| attribute(*it, name).is_some_and(|it| key(it) == key(wanted)))
        };
        let found = of("PartName", part).or_else(|| of("Extension", ending));
        Ok(found
            .and_then(|it| attribute(it, "ContentType"))
            .unwrap_or("application/xml")
            .into())
    }

    /// Gives the relation's id. `kind` is the last word of a standard type, or a whole type.
    /// A `target` with a colon is an address outside the file, and any other a part.
    pub fn relate(&mut self, from: &str, kind: &str, target: &str) -> Result<String> {
        let (list, taken) = (relations_part(from), self.relations(from)?);
        if self.bytes(&list)?.is_none() {
            let empty = "<Relationships xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\"/>";
            self.add_list(&list, format!("{DECLARATION}{empty}"))?;
        }
        let mut ids = (taken.len() + 1..).map(|number| format!("rId{number}"));
        let id = ids
            .find(|id| taken.iter().all(|it| it.id != *id))
            .unwrap_or_default();
        let kind = match kind.contains('/') {
            true => kind.into(),
            false => format!("{}/{kind}", self.relations_namespace()),
        };
        let target = match target.contains(':') {
            true => format!("{}\" TargetMode=\"External", escaped(target)),
            false => escaped(&relative(from, target)),
        };
        self.patch(&list, |root, patch| {
            let p = prefix(root);
            patch.append(
                root,
                format!("<{p}Relationship Id=\"{id}\" Type=\"{kind}\" Target=\"{target}\"/>"),
            );
            Ok(())
        })?;
        Ok(id)
    }

    /// A new list of relations. Some programs give each such list its type, and none to the ending.
    fn add_list(&mut self, list: &str, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.put(list, bytes);
        self.patch(TYPES, |root, patch| {
            let is_known =
                |it: Node| attribute(it, "Extension").is_some_and(|it| key(it) == "rels");
            if !elements(root).any(is_known) {
                let kind = "application/vnd.openxmlformats-package.relationships+xml";
                patch.insert(
                    root,
                    format!(
                        "<{}Default Extension=\"rels\" ContentType=\"{kind}\"/>",
                        prefix(root)
                    ),
                    &["Override"],
                );
            }
            Ok(())
        })
    }

    /// Removes the relation, and the parts that could be reached only through it.
    pub fn unrelate(&mut self, from: &str, id: &str) -> Result<()> {
        self.unrelate_all(from, &[id])
    }

    pub fn unrelate_all(&mut self, from: &str, ids: &[&str]) -> Result<()> {
        let before = self.reachable()?;
        self.patch(&relations_part(from), |root, patch| {
            let found = elements(root)
                .filter(|it| attribute(*it, "Id").is_some_and(|id| ids.contains(&id)));
            found.for_each(|it| patch.remove(it));
            Ok(())
        })?;
        let after = self.reachable()?;
        let lost = before
            .difference(&after)
            .flat_map(|it| [it.clone(), relations_part(it)]);
        let lost: BTreeSet<String> = lost.collect();
        for part in &lost {
            self.changed.insert(key(part), (part.clone(), None));
        }
        self.patch(TYPES, |root, patch| {
            let is_lost =
                |it: &Node| attribute(*it, "PartName").is_some_and(|it| lost.contains(&key(it)));
            elements(root)
                .filter(is_lost)
                .for_each(|it| patch.remove(it));
            Ok(())
        })
    }

    fn reachable(&mut self) -> Result<BTreeSet<String>> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![String::new()]);
        while let Some(part) = waiting.pop() {
            let targets = self.relations(&part)?.into_iter().map(|it| it.target);
            waiting.extend(targets.filter(|it| found.insert(key(it))));
        }
        Ok(found)
    }

    /// A copy beside it, with copies of the parts that it refers to, except those of the `shared` kinds.
    /// Gives each part that was copied with its copy, `part` first.
    pub fn copy(&mut self, part: &str, shared: &[&str]) -> Result<Vec<(String, String)>> {
        let mut copies = vec![(part.to_owned(), self.duplicate(part)?)];
        for at in 0.. {
            let Some((part, copy)) = copies.get(at).cloned() else {
                break;
            };
            let Some(list) = self.bytes(&relations_part(&part))? else {
                continue;
            };
            self.add_list(&relations_part(&copy), list)?;
            for Relation { kind, target, .. } in self.relations(&part)? {
                let is_new = copies.iter().all(|it| it.0 != target);
                if is_new && !shared.contains(&kind.as_str()) && self.bytes(&target)?.is_some() {
                    copies.push((target.clone(), self.duplicate(&target)?));
                }
            }
            self.patch(&relations_part(&copy), |root, patch| {
                for node in elements(root) {
                    let target = resolved(&part, attribute(node, "Target").unwrap_or_default());
                    if let Some((_, new)) = copies.iter().find(|it| it.0 == target) {
                        patch.set_attribute(node, "Target", Some(&relative(&copy, new)));
                    }
                }
                Ok(())
            })?;
        }
        Ok(copies)
    }

    fn duplicate(&mut self, part: &str) -> Result<String> {
        let (stem, ending) = part.rsplit_once('.').unwrap_or((part, "xml"));
        let pattern = format!(
            "{}#.{ending}",
            stem.trim_end_matches(|it: char| it.is_ascii_digit())
        );
        let (kind, bytes) = (
            self.content_type(part)?,
            self.bytes(part)?.unwrap_or_default(),
        );
        self.add(&pattern, &kind, bytes)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.finish_with(Vec::new())
    }

    /// With the content of these parts from their writers.
    pub fn finish_with(self, large: Vec<(String, Writer)>) -> Result<Vec<u8>> {
        let mut writers = BTreeMap::<String, (String, Option<Writer>)>::new();
        for (key, (part, bytes)) in self.changed {
            // What we wrote into a part must not have broken it.
            if let Some(bytes) = bytes
                .as_ref()
                .filter(|_| key.ends_with(".xml") || key.ends_with(".rels"))
            {
                xml(&String::from_utf8_lossy(bytes))?;
            }
            let writer = bytes
                .map(|bytes| Box::new(move |to: &mut dyn Write| to.write_all(&bytes)) as Writer);
            writers.insert(key, (part, writer));
        }
        writers.extend(
            large
                .into_iter()
                .map(|(part, writer)| (key(&part), (part, Some(writer)))),
        );
        packed(self.bytes, writers).map_err(Failure::damaged)
    }
}

fn packed(
    original: &[u8],
    mut writers: BTreeMap<String, (String, Option<Writer>)>,
) -> io::Result<Vec<u8>> {
    let mut old = ZipArchive::new(Cursor::new(original))?;
    let mut new = ZipWriter::new(Cursor::new(Vec::with_capacity(original.len() * 5 / 4)));
    let write = |new: &mut ZipWriter<_>, name: &str, writer: Option<Writer>| {
        let Some(writer) = writer else {
            return Ok(());
        };
        // The usual level takes three times as long, for a file that is a tenth smaller.
        new.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(2)),
        )?;
        let mut buffered = io::BufWriter::with_capacity(256 << 10, new);
        writer(&mut buffered).and_then(|()| buffered.flush())
    };
    for index in 0..old.len() {
        let part = old.by_index_raw(index)?;
        let name = part.name()?.into_owned();
        match writers.remove(&key(&name)) {
            Some((_, writer)) => write(&mut new, &name, writer)?,
            None => new.raw_copy_file(part)?,
        }
    }
    for (name, writer) in writers.into_values() {
        write(&mut new, &name, writer)?;
    }
    Ok(new.finish()?.into_inner())
}

/// The changed text, if `change` changed anything.
pub(crate) fn patched<T>(
    text: &str,
    change: impl FnOnce(Node, &mut Patch) -> Result<T>,
) -> Result<(Option<String>, T)> {
    let (document, mut patch) = (shallow(text)?, Patch::new(text));
    let result = change(document.root_element(), &mut patch)?;
    let changed = (!patch.is_empty()).then(|| patch.finish()).transpose()?;
    Ok((changed.filter(|it| it != text), result))
}

fn key(part: &str) -> String {
    part.replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

fn relative(from: &str, target: &str) -> String {
    let (from, target): (Vec<_>, Vec<_>) = (from.split('/').collect(), target.split('/').collect());
    let folder = &from[..from.len() - 1];
    let common = folder
        .iter()
        .zip(&target)
        .take_while(|(one, other)| one == other)
        .count();
    "../".repeat(folder.len() - common) + &target[common..].join("/")
}
