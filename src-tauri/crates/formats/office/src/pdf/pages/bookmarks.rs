//! The bookmarks that lead to pages that are kept.

use std::collections::BTreeSet;

use lopdf::{Dictionary, Document, ObjectId, dictionary};

use super::part::Part;
use crate::{Result, pdf::file::Node};

struct Bookmark {
    entry: Dictionary,
    is_open: bool,
    inner: Vec<Bookmark>,
}

pub(super) fn write(parts: &mut [Part], to: &mut Document) -> Result<Option<ObjectId>> {
    let mut all = Vec::new();
    for part in parts.iter_mut().filter(|it| !it.is_repeat) {
        all.extend(kept(
            part.root().at("Outlines"),
            part,
            &mut BTreeSet::new(),
            to,
        )?);
    }
    if all.is_empty() {
        return Ok(None);
    }
    let (id, entry) = (to.new_object_id(), dictionary! { "Type" => "Outlines" });
    link(
        Bookmark {
            entry,
            is_open: true,
            inner: all,
        },
        id,
        to,
    );
    Ok(Some(id))
}

/// Those under one whose page is left out take its place.
fn kept<'a>(
    above: Node<'a>,
    part: &mut Part<'a>,
    seen: &mut BTreeSet<ObjectId>,
    to: &mut Document,
) -> Result<Vec<Bookmark>> {
    let (mut all, mut next) = (Vec::new(), above.at("First"));
    while next.id.is_some_and(|id| seen.insert(id)) {
        let inner = kept(next, part, seen, to)?;
        let stays = match part.copier.target(next) {
            Some(place) => part.copier.page_of(place).is_some(),
            None => part.is_whole() || !inner.is_empty(),
        };
        if stays {
            let links = ["Parent", "Prev", "Next", "First", "Last", "Count"];
            let entry = part.copier.dictionary(next, &links, to)?;
            all.push(Bookmark {
                entry,
                is_open: next.at("Count").integer() > 0,
                inner,
            });
        } else {
            all.extend(inner);
        }
        next = next.at("Next");
    }
    Ok(all)
}

/// Gives how many show under it.
fn link(
    Bookmark {
        mut entry,
        is_open,
        inner,
    }: Bookmark,
    id: ObjectId,
    to: &mut Document,
) -> i64 {
    let (ids, mut count) = (Vec::from_iter(inner.iter().map(|_| to.new_object_id())), 0);
    for (at, mut it) in inner.into_iter().enumerate() {
        let around = [
            ("Parent", Some(&id)),
            ("Prev", ids[..at].last()),
            ("Next", ids.get(at + 1)),
        ];
        for (key, id) in around.into_iter().filter_map(|it| Some((it.0, *it.1?))) {
            it.entry.set(key, id);
        }
        count += 1 + link(it, ids[at], to);
    }
    if let Some((first, last)) = ids.first().zip(ids.last()) {
        entry.set("First", *first);
        entry.set("Last", *last);
        entry.set("Count", if is_open { count } else { -count });
    }
    to.set_object(id, entry);
    if is_open { count } else { 0 }
}
