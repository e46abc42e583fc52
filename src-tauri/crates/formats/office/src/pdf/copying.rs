//! Copying objects from one PDF into another, with all that they refer to and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::child::Failure;
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};

use super::file::Node;
use crate::Result;

/// What is called by name from a page's content. Colour spaces also act without being named.
const NAMED: [&str; 6] = [
    "XObject",
    "Font",
    "Pattern",
    "Shading",
    "ExtGState",
    "Properties",
];

/// By their names, the places that links lead to.
pub(super) type Places<'a> = BTreeMap<&'a [u8], Node<'a>>;

pub(super) struct Copier<'a> {
    pub from: &'a Document,
    /// The new id of each object that is copied, or will be.
    pub ids: BTreeMap<ObjectId, ObjectId>,
    /// References to these are dropped, as are those to pages that have no new id.
    pub barred: BTreeSet<ObjectId>,
    /// If there are any, links lose their names, which might clash with those of another file.
    pub places: Option<&'a Places<'a>>,
    /// Pages often share one list of pictures and fonts, which must then be cut to what is used.
    pub prunes: bool,
    waiting: Vec<(Node<'a>, ObjectId)>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Document) -> Self {
        Self {
            from,
            ids: BTreeMap::new(),
            barred: BTreeSet::new(),
            places: None,
            prunes: false,
            waiting: Vec::new(),
        }
    }

    /// The place that a link, a bookmark or an action goes to in this file, if that is what it does.
    pub fn target(&self, node: Node<'a>) -> Option<Node<'a>> {
        let action = node.at("A").or(node);
        let place = match action.at("S").is("GoTo") {
            _ if node.has("Dest") => node.at("Dest"),
            true => action.at("D"),
            false => return None,
        };
        let named = self.places.filter(|_| !place.bytes().is_empty());
        let place = named
            .and_then(|all| all.get(place.bytes()))
            .map_or(place, |it| *it);
        Some(place.at("D").or(place))
    }

    /// Some files give a page's number where they should give the page.
    pub fn page_of(&self, place: Node) -> Option<ObjectId> {
        let page = *place.items().first()?;
        let by_number = || self.from.page_iter().nth(page.number()? as usize);
        self.ids.get(&by_number().or(page.id)?).copied()
    }

    pub fn leads_nowhere(&self, node: Node<'a>) -> bool {
        self.places.is_some()
            && self
                .target(node)
                .is_some_and(|it| self.page_of(it).is_none())
    }

    /// What it refers to follows in [`Self::finish`].
    pub fn copy(&mut self, node: Node<'a>, to: &mut Document) -> Result<Option<Object>> {
        let Some(id) = node.id.filter(|_| node.exists()) else {
            return self.value(node, to);
        };
        if let Some(new) = self.ids.get(&id) {
            return Ok(Some((*new).into()));
        }
        let kind = node.at("Type");
        let is_part = ["Page", "Pages", "Catalog"].iter().any(|it| kind.is(it));
        if is_part || self.barred.contains(&id) {
            return Ok(None);
        }
        let new = to.new_object_id();
        self.ids.insert(id, new);
        self.waiting.push((node, new));
        Ok(Some(new.into()))
    }

    pub fn finish(&mut self, to: &mut Document) -> Result<()> {
        while let Some((node, id)) = self.waiting.pop() {
            let object = self.value(node, to)?;
            to.set_object(id, object.unwrap_or(Object::Null));
        }
        Ok(())
    }

    fn value(&mut self, node: Node<'a>, to: &mut Document) -> Result<Option<Object>> {
        Ok(Some(match node.object {
            None => return Ok(None),
            Some(Object::Array(_)) => {
                let items = node.items().into_iter().map(|it| self.copy(it, to));
                let items = items.map(|it| Ok(it?.unwrap_or(Object::Null)));
                items.collect::<Result<Vec<_>>>()?.into()
            }
            Some(Object::Dictionary(_)) if node.at("S").is("GoTo") && self.leads_nowhere(node) => {
                return Ok(None);
            }
            Some(Object::Dictionary(_)) => self.dictionary(node, &[], to)?.into(),
            Some(Object::Stream(stream)) => Stream::new(
                self.dictionary(node, &["Length"], to)?,
                stream.content.clone(),
            )
            .into(),
            Some(plain) => plain.clone(),
        }))
    }

    /// Those of its items that are kept.
    pub fn list(&mut self, node: Node<'a>, to: &mut Document) -> Result<Vec<Object>> {
        let all = node.items().into_iter().map(|it| self.copy(it, to));
        all.filter_map(Result::transpose).collect()
    }

    pub fn dictionary(
        &mut self,
        node: Node<'a>,
        without: &[&str],
        to: &mut Document,
    ) -> Result<Dictionary> {
        let mut new = Dictionary::new();
        let is_cut = self.places.is_some();
        for (key, value) in node
            .entries()
            .filter(|it| !without.iter().any(|key| key.as_bytes() == it.0))
        {
            let value = match key {
                b"Kids" | b"Annots" | b"Fields" if !value.items().is_empty() => {
                    Some(self.list(value, to)?.into())
                }
                b"Resources" => Some(self.resources(node, value, to)?),
                b"Dest" | b"D" if is_cut && (key == b"Dest" || node.at("S").is("GoTo")) => {
                    self.place(node, to)?
                }
                // The ways into the tags and the articles, which run through all pages.
                b"StructParent" | b"StructParents" | b"SE" | b"SD" if is_cut => None,
                // A drawing program keeps its whole document there.
                b"PieceInfo" if self.prunes => None,
                b"DR" if self.prunes => None,
                _ => self.copy(value, to)?,
            };
            value.into_iter().for_each(|it| new.set(key, it));
        }
        Ok(new)
    }

    fn place(&mut self, link: Node<'a>, to: &mut Document) -> Result<Option<Object>> {
        let Some((place, page)) = self
            .target(link)
            .and_then(|it| Some((it, self.page_of(it)?)))
        else {
            return Ok(None);
        };
        let mut all = vec![page.into()];
        for part in place.items().into_iter().skip(1) {
            all.push(self.value(part, to)?.unwrap_or(Object::Null));
        }
        Ok(Some(all.into()))
    }

    pub fn resources(
        &mut self,
        owner: Node<'a>,
        all: Node<'a>,
        to: &mut Document,
    ) -> Result<Object> {
        if !self.prunes {
            return Ok(self
                .copy(all, to)?
                .unwrap_or_else(|| Dictionary::new().into()));
        }
        let (used, mut new) = (used(owner, all)?, self.dictionary(all, &NAMED, to)?);
        for kind in NAMED {
            let mut kept = Dictionary::new();
            for (name, value) in all.at(kind).entries() {
                if used.contains(&(name.into(), kind == "XObject")) {
                    self.copy(value, to)?
                        .into_iter()
                        .for_each(|it| kept.set(name, it));
                }
            }
            if !kept.is_empty() {
                new.set(kind, kept);
            }
        }
        Ok(new.into())
    }
}

/// The names in what `owner` draws, each with whether it is drawn as a picture or a form.
fn used(owner: Node, resources: Node) -> Result<BTreeSet<(Vec<u8>, bool)>> {
    let (mut used, mut waiting) = (BTreeSet::new(), vec![owner]);
    while let Some(owner) = waiting.pop() {
        let mut parts = vec![owner, owner.at("Contents")];
        parts.extend(owner.at("Contents").items());
        parts.extend(owner.at("CharProcs").entries().map(|it| it.1));
        let mut content = Vec::new();
        for part in parts
            .into_iter()
            .filter(|it| matches!(it.object, Some(Object::Stream(_))))
        {
            content.extend(
                part.content()
                    .ok_or_else(|| Failure::damaged("a page cannot be unpacked"))?,
            );
            content.push(b' ');
        }
        for (name, is_drawn) in names(&content) {
            if used.insert((name.clone(), is_drawn)) {
                // One without resources of its own has those of the page.
                let inner = NAMED.map(|kind| resources.at(kind).at(&name));
                let inner = inner.into_iter().chain([inner[4].at("SMask").at("G")]);
                let draws = |it: &Node| {
                    it.at("Subtype").is("Form") || it.has("CharProcs") || it.has("PaintType")
                };
                waiting.extend(inner.filter(|it| draws(it) && !it.has("Resources")));
            }
        }
    }
    Ok(used)
}

/// A parser would stop at a fault that viewers pass over, and so lose what comes after it.
fn names(content: &[u8]) -> impl Iterator<Item = (Vec<u8>, bool)> {
    content.split(|it| *it == b'/').skip(1).map(|piece| {
        let ends = |it: &u8| it.is_ascii_whitespace() || b"\0()<>[]{}%".contains(it);
        let (mut written, rest) =
            piece.split_at(piece.iter().position(ends).unwrap_or(piece.len()));
        let mut name = Vec::new();
        while let [first, after @ ..] = written {
            let code = after.get(..2).filter(|_| *first == b'#');
            let code = code.and_then(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
            name.push(code.unwrap_or(*first));
            written = &after[code.map_or(0, |_| 2)..];
        }
        (
            name,
            matches!(rest.trim_ascii_start(), [b'D', b'o', ..] | [b'%', ..]),
        )
    })
}
