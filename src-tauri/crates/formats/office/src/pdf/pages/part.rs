//! The pages that come from one file, with their comments, links and fields.

use std::collections::BTreeSet;

use deskhand_documents::child::Failure;
use lopdf::{Dictionary, Document, Object, ObjectId, dictionary};

use crate::{
    Result,
    pdf::{
        copying::{Copier, Places},
        file::{Node, require_whole},
    },
};

pub(super) struct Source<'a> {
    pub file: &'a Document,
    pub name: &'a str,
    pub pages: Vec<ObjectId>,
    pub is_signed: bool,
    places: Places<'a>,
    /// Its annotations and fields.
    marks: BTreeSet<ObjectId>,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a Document, name: &'a str) -> Result<Self> {
        let (root, pages) = (Node::root(file), Vec::from_iter(file.page_iter()));
        let lacks_content = |id: &ObjectId| {
            let listed = Node::of(file, *id)
                .dict()
                .and_then(|it| it.get(b"Contents").ok());
            let content = Node::new(file, listed);
            listed.is_some_and(|it| it.as_reference().is_ok()) && !content.exists()
                || content.items().iter().any(|it| !it.exists())
        };
        if root.at("Pages").at("Count").integer() > pages.len() as i64
            || pages.iter().any(lacks_content)
        {
            return Err(Failure::damaged("some of its pages cannot be found"));
        }
        require_whole(file)?;
        let mut marks = root.at("AcroForm").at("Fields").tree();
        let annotations = pages
            .iter()
            .flat_map(|it| Node::of(file, *it).at("Annots").items());
        marks.extend(annotations.flat_map(Node::chain));
        Ok(Self {
            is_signed: marks.iter().any(|it| it.is_signed()),
            marks: marks.into_iter().filter_map(|it| it.id).collect(),
            places: root
                .at("Dests")
                .entries()
                .chain(root.at("Names").at("Dests").names())
                .collect(),
            file,
            name,
            pages,
        })
    }
}

pub(super) struct Part<'a> {
    pub source: &'a Source<'a>,
    pub copier: Copier<'a>,
    /// The outermost of the fields that are kept.
    pub fields: Vec<Node<'a>>,
    /// The old id, the new one and the turn.
    pub pages: Vec<(ObjectId, ObjectId, i64)>,
    /// An earlier part is from the same file.
    pub is_repeat: bool,
}

impl<'a> Part<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            copier: Copier::new(source.file),
            fields: Vec::new(),
            pages: Vec::new(),
            is_repeat: false,
        }
    }

    pub fn is_of(&self, source: &Source) -> bool {
        std::ptr::eq(self.source.file, source.file)
    }

    pub fn is_whole(&self) -> bool {
        self.pages.len() == self.source.pages.len()
    }

    pub fn root(&self) -> Node<'a> {
        Node::root(self.source.file)
    }

    pub fn add(&mut self, old: ObjectId, new: ObjectId, turn: i64) {
        self.copier.ids.insert(old, new);
        self.pages.push((old, new, turn));
    }

    /// `is_intact` says that the new file has all pages of this one, and no others.
    pub fn copy_pages(
        &mut self,
        twin: Option<&Self>,
        is_intact: bool,
        tree: ObjectId,
        to: &mut Document,
    ) -> Result<()> {
        let file = self.source.file;
        self.copier.prunes = !self.is_whole();
        self.copier.places = (!is_intact).then_some(&self.source.places);
        self.is_repeat = twin.is_some();
        let is_shared = |id: &ObjectId| {
            let node = Node::of(file, *id);
            matches!(node.object, Some(Object::Stream(_))) || node.at("Type").is("OCG")
        };
        let copied = twin.into_iter().flat_map(|it| &it.copier.ids);
        self.copier.ids.extend(copied.filter(|it| is_shared(it.0)));
        self.choose_marks(is_intact);
        for &(old, new, turn) in &self.pages {
            let (old, copier) = (Node::of(file, old), &mut self.copier);
            let anew = [
                "Parent",
                "Resources",
                "Annots",
                if is_intact { "" } else { "B" },
            ];
            let mut page = copier.dictionary(old, &anew, to)?;
            for key in ["MediaBox", "CropBox"] {
                copier
                    .copy(old.inherited(key), to)?
                    .into_iter()
                    .for_each(|it| page.set(key, it));
            }
            page.set(
                "Resources",
                copier.resources(old, old.inherited("Resources"), to)?,
            );
            page.set(
                "Rotate",
                (old.inherited("Rotate").integer() % 360 + turn).rem_euclid(360),
            );
            page.set("Parent", tree);
            let mut annotations = Vec::new();
            for it in old.at("Annots").items() {
                if it.is_signed() {
                    let stamp = stamp(it, copier, to)?;
                    annotations.extend(stamp.map(|it| to.add_object(it).into()));
                } else if !(it.at("Subtype").is("Link") && copier.leads_nowhere(it)) {
                    annotations.extend(copier.copy(it, to)?);
                }
            }
            if !annotations.is_empty() {
                page.set("Annots", annotations);
            }
            to.set_object(new, page);
        }
        self.copier.finish(to)
    }

    /// Bars the annotations and fields of other pages, which those that are kept may refer to.
    fn choose_marks(&mut self, is_intact: bool) {
        let (root, mut kept) = (self.root(), BTreeSet::new());
        let listed = root.at("AcroForm").at("Fields").tree();
        let pages = self.pages.iter().map(|it| Node::of(self.source.file, it.0));
        let placed = pages.flat_map(|it| it.at("Annots").items());
        let leaves = listed
            .into_iter()
            .filter(|it| self.is_whole() && !it.has("Kids"));
        let mut fields = Vec::new();
        for mark in leaves.chain(placed).filter(|it| !it.is_signed()) {
            let top = mark
                .chain()
                .last()
                .filter(|it| it.id.is_some_and(|id| !kept.contains(&id)));
            fields.extend(
                top.filter(|_| mark.inherited("FT").exists() && !mark.at("Subtype").is("Popup")),
            );
            // A popup's parent is its comment, which may be on another page.
            let holders = if mark.at("Subtype").is("Popup") {
                1
            } else {
                usize::MAX
            };
            kept.extend(mark.chain().take(holders).filter_map(|it| it.id));
        }
        self.fields = fields;
        self.copier.barred = &self.source.marks - &kept;
        self.copier.barred.extend(&self.source.pages);
        self.copier.barred.extend(
            root.id
                .into_iter()
                .chain(root.at("StructTreeRoot").id.filter(|_| !is_intact)),
        );
    }
}

/// How a signature looks, without the signature, which could only fail its check.
fn stamp<'a>(
    widget: Node<'a>,
    copier: &mut Copier<'a>,
    to: &mut Document,
) -> Result<Option<Dictionary>> {
    let mut stamp = dictionary! { "Type" => "Annot", "Subtype" => "Stamp" };
    for key in ["Rect", "AP", "F"] {
        copier
            .copy(widget.at(key), to)?
            .into_iter()
            .for_each(|it| stamp.set(key, it));
    }
    Ok(stamp.has(b"AP").then_some(stamp))
}
