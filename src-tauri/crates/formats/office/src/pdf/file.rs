//! Opening a PDF, and looking things up in it. What is missing or of the wrong type counts as absent.

use std::{collections::BTreeSet, iter};

use deskhand_documents::{child::Failure, pdf_string};
use lopdf::{Dictionary, Document, Object, ObjectId, Permissions, xref::XrefEntry};

use crate::Result;

/// Of fields, of pages and of names within others.
const DEEPEST: usize = 64;

/// One of `rights` must be granted, and `doing` says what for.
pub(super) fn open(bytes: &[u8], rights: Permissions, doing: &str) -> Result<Document> {
    if memchr::memmem::find(&bytes[..bytes.len().min(4096)], b"%PDF-").is_none() {
        return Err(Failure::Invalid("is not a PDF.".into()));
    }
    let file = Document::load_mem(bytes).map_err(|error| match error {
        lopdf::Error::InvalidPassword | lopdf::Error::Decryption(_) => Failure::password(),
        error => Failure::damaged(error),
    })?;
    let root = Node::root(&file);
    match &file.encryption_state {
        _ if file.is_encrypted() => Err(Failure::password()),
        Some(lock) if !lock.permissions().intersects(rights) => Err(Failure::Invalid(format!(
            "is protected: its author does not allow {doing}. Ask for a copy that is not."
        ))),
        _ if file.page_iter().next().is_none() => Err(Failure::damaged("its pages cannot be found")),
        _ if root.at("NeedsRendering").is_true()
            || root.at("AcroForm").has("XFA") && root.at("AcroForm").at("Fields").items().is_empty() && file.page_iter().count() == 1 =>
        {
            Err(Failure::Invalid(
                "is a dynamic XFA form, whose pages and fields only Adobe Reader can make. The user has to fill it in there, and can print it to an ordinary PDF.".into(),
            ))
        }
        _ => Ok(file),
    }
}

/// lopdf passes over an object that it cannot parse, which a file that is written anew would then lack.
pub(super) fn require_whole(file: &Document) -> Result<()> {
    let mut waiting = Vec::from_iter(file.objects.values());
    while let Some(object) = waiting.pop() {
        let mut is_lost = false;
        match object {
            Object::Array(items) => waiting.extend(items),
            Object::Dictionary(dict) => waiting.extend(dict.iter().map(|it| it.1)),
            Object::Stream(stream) => {
                is_lost = stream.content.is_empty() && !stream.dict.has(b"Length");
                waiting.extend(stream.dict.iter().map(|it| it.1));
            }
            Object::Reference(id) if !file.has_object(*id) => {
                is_lost = match file.reference_table.get(id.0) {
                    Some(XrefEntry::Normal { offset, generation }) => {
                        *offset > 0 && *generation == id.1
                    }
                    other => matches!(other, Some(XrefEntry::Compressed { .. })),
                };
            }
            _ => {}
        }
        if is_lost {
            return Err(Failure::damaged("a part of it cannot be read"));
        }
    }
    Ok(())
}

/// All of it anew, under the protection of `like`.
pub(super) fn saved(mut file: Document, like: Option<&Document>) -> Result<Vec<u8>> {
    if let Some((like, lock)) = like.and_then(|it| Some((it, it.encryption_state.as_ref()?))) {
        // The key is made from it.
        if let Some(id) = Node::trailer(like, "ID").object {
            file.trailer.set("ID", id.clone());
        }
        file.encrypt(lock).map_err(Failure::damaged)?;
    }
    let mut bytes = Vec::new();
    file.save_to(&mut bytes).map_err(Failure::damaged)?;
    Ok(bytes)
}

pub(super) fn unconfirmed() -> Failure {
    Failure::Invalid("did not read back as it should, so nothing was written.".into())
}

/// An object behind any reference, or nothing.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub file: &'a Document,
    pub id: Option<ObjectId>,
    pub object: Option<&'a Object>,
}

impl<'a> Node<'a> {
    pub fn new(file: &'a Document, object: Option<&'a Object>) -> Self {
        let found = object.and_then(|it| file.dereference(it).ok());
        let (id, object) = found.filter(|it| !it.1.is_null()).unzip();
        Self {
            file,
            id: id.flatten(),
            object,
        }
    }

    pub fn of(file: &'a Document, id: ObjectId) -> Self {
        Self {
            id: Some(id),
            ..Self::new(file, file.get_object(id).ok())
        }
    }

    pub fn trailer(file: &'a Document, key: &str) -> Self {
        Self::new(file, file.trailer.get(key.as_bytes()).ok())
    }

    pub fn root(file: &'a Document) -> Self {
        Self::trailer(file, "Root")
    }

    pub fn dict(self) -> Option<&'a Dictionary> {
        match self.object? {
            Object::Stream(stream) => Some(&stream.dict),
            other => other.as_dict().ok(),
        }
    }

    pub fn at(self, key: impl AsRef<[u8]>) -> Self {
        Self::new(
            self.file,
            self.dict().and_then(|it| it.get(key.as_ref()).ok()),
        )
    }

    pub fn exists(self) -> bool {
        self.object.is_some()
    }

    pub fn has(self, key: &str) -> bool {
        self.at(key).exists()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// It, and then each that holds it.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        let above = |it: &Self| Some(it.at("Parent")).filter(|it| it.dict().is_some());
        iter::successors(Some(self), above).take(DEEPEST)
    }

    pub fn inherited(self, key: &str) -> Self {
        let mut all = self.chain().map(|it| it.at(key));
        all.find(|it| it.exists()).unwrap_or(self.at(key))
    }

    pub fn items(self) -> Vec<Self> {
        let all = self.object.and_then(|it| it.as_array().ok());
        Vec::from_iter(
            all.into_iter()
                .flatten()
                .map(|it| Self::new(self.file, Some(it))),
        )
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        let all = self.dict().into_iter().flatten();
        all.map(move |(key, value)| (&key[..], Self::new(self.file, Some(value))))
    }

    /// Each of its items followed by the kids of that, and so on. None comes twice.
    pub fn tree(self) -> Vec<Self> {
        let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
        let mut waiting = Vec::from_iter(self.items().into_iter().rev());
        while let Some(next) = waiting.pop() {
            if next.id.is_none_or(|id| seen.insert(id)) {
                waiting.extend(next.at("Kids").items().into_iter().rev());
                all.push(next);
            }
        }
        all
    }

    /// Of a tree of names.
    pub fn names(self) -> Vec<(&'a [u8], Self)> {
        let lists = iter::once(self).chain(self.at("Kids").tree());
        let all = Vec::from_iter(lists.flat_map(|it| it.at("Names").items()));
        Vec::from_iter(
            all.as_chunks()
                .0
                .iter()
                .map(|[name, value]| (name.bytes(), *value)),
        )
    }

    /// Of a name or a string.
    pub fn bytes(self) -> &'a [u8] {
        match self.object {
            Some(Object::Name(bytes) | Object::String(bytes, _)) => bytes,
            _ => &[],
        }
    }

    pub fn is(self, name: &str) -> bool {
        self.bytes() == name.as_bytes()
    }

    pub fn is_true(self) -> bool {
        matches!(self.object, Some(Object::Boolean(true)))
    }

    /// A stream, unpacked.
    pub fn content(self) -> Option<Vec<u8>> {
        self.object?.as_stream().ok()?.get_plain_content().ok()
    }

    pub fn text(self) -> String {
        match self.object {
            Some(Object::Name(name)) => name_text(name),
            Some(Object::Stream(_)) => pdf_string(&self.content().unwrap_or_default()),
            _ => self
                .number()
                .map_or_else(|| pdf_string(self.bytes()), |it| it.to_string()),
        }
    }

    pub fn number(self) -> Option<f64> {
        self.object?.as_float_f64().ok()
    }

    pub fn integer(self) -> i64 {
        self.number().unwrap_or(0.0) as i64
    }

    pub fn numbers(self) -> Vec<f32> {
        Vec::from_iter(
            self.items()
                .into_iter()
                .filter_map(|it| Some(it.number()? as f32)),
        )
    }

    /// Whether it is a signature's field or widget, and holds a signature.
    pub fn is_signed(self) -> bool {
        self.inherited("FT").is("Sig") && self.inherited("V").dict().is_some()
    }
}

pub(super) fn name_text(name: &[u8]) -> String {
    str::from_utf8(name).map_or_else(|_| pdf_string(name), String::from)
}
