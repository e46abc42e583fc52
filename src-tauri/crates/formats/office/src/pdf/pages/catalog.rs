//! What belongs to the new file as a whole: its form, layers, attachments and title.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_tool::shortened;
use lopdf::{Dictionary, Document, Object, ObjectId, dictionary, text_string};

use super::{bookmarks, part::Part};
use crate::{Result, pdf::file::Node};

/// Gives the warnings.
pub(super) fn write(
    parts: &mut [Part],
    is_intact: bool,
    is_in_order: bool,
    tree: ObjectId,
    to: &mut Document,
) -> Result<Vec<String>> {
    let (mut warnings, first) = (Vec::new(), &mut parts[0]);
    let (root, file) = (first.root(), first.source.file);
    for key in ["Info", if is_intact { "ID" } else { "" }] {
        let value = first.copier.copy(Node::trailer(file, key), to)?;
        value.into_iter().for_each(|it| to.trailer.set(key, it));
    }
    let mut catalog = Dictionary::new();
    if is_intact {
        let void = [
            "Pages",
            "Perms",
            "DSS",
            if is_in_order { "" } else { "PageLabels" },
        ];
        catalog = first.copier.dictionary(root, &void, to)?;
    } else {
        for key in ["Lang", "PageLayout", "OutputIntents", "Extensions"] {
            first
                .copier
                .copy(root.at(key), to)?
                .into_iter()
                .for_each(|it| catalog.set(key, it));
        }
        bookmarks::write(parts, to)?
            .into_iter()
            .for_each(|it| catalog.set("Outlines", it));
        layers(parts, to)?
            .into_iter()
            .for_each(|it| catalog.set("OCProperties", it));
        catalog.set("Names", names(parts, to)?);
        form(parts, &mut warnings, to)?
            .into_iter()
            .for_each(|it| catalog.set("AcroForm", it));
    }
    for part in parts.iter_mut() {
        part.copier.finish(to)?;
    }
    for part in parts.iter().filter(|it| !it.is_repeat) {
        let (name, root) = (part.source.name, part.root());
        let has_files = !root.at("Names").at("EmbeddedFiles").names().is_empty();
        let losses = [
            (
                part.source.is_signed,
                "The digital signature of",
                "only its picture is",
            ),
            (
                !is_intact && root.has("StructTreeRoot"),
                "The tagging for screen readers of",
                "its text is",
            ),
            (
                !part.is_whole() && has_files,
                "What is attached to",
                "it may tell of the other pages",
            ),
        ];
        let losses = losses.into_iter().filter(|it| it.0);
        warnings.extend(
            losses.map(|(_, what, rest)| format!("{what} {name} is not carried over; {rest}.")),
        );
    }
    catalog.set("Type", "Catalog");
    catalog.set("Pages", tree);
    let catalog = to.add_object(catalog);
    to.trailer.set("Root", catalog);
    Ok(warnings)
}

/// The files that are attached to a whole source, and the scripts that its fields may call.
fn names(parts: &mut [Part], to: &mut Document) -> Result<Dictionary> {
    let mut trees = Dictionary::new();
    for kind in ["EmbeddedFiles", "JavaScript"] {
        let mut all = BTreeMap::new();
        let has = |it: &&mut Part| {
            !it.is_repeat && (it.is_whole() || kind == "JavaScript" && !it.fields.is_empty())
        };
        for part in parts.iter_mut().filter(has) {
            for (name, value) in part.root().at("Names").at(kind).names() {
                let mut name = name.to_vec();
                while all.contains_key(&name) {
                    // Two bytes, as it may be UTF-16.
                    name.extend(b"__");
                }
                all.extend(part.copier.copy(value, to)?.map(|it| (name, it)));
            }
        }
        let all = Vec::from_iter(
            all.into_iter()
                .flat_map(|(name, it)| [Object::string_literal(name), it]),
        );
        if !all.is_empty() {
            trees.set(kind, dictionary! { "Names" => all });
        }
    }
    Ok(trees)
}

/// Without this, what is on a hidden layer would show.
fn layers(parts: &mut [Part], to: &mut Document) -> Result<Option<Dictionary>> {
    let (mut all, mut off, mut order) = (Vec::new(), Vec::new(), Vec::new());
    let mut lists = ["AS", "RBGroups", "Locked"].map(|key| (key, Vec::new()));
    for part in parts {
        part.copier.finish(to)?;
        let (own, is_whole) = (
            part.root().at("OCProperties"),
            part.is_whole() && !part.is_repeat,
        );
        let usual = own.at("D");
        let ids = |key| BTreeSet::from_iter(usual.at(key).items().into_iter().map(|it| it.id));
        let (shown, hidden, used) = (ids("ON"), ids("OFF"), &mut part.copier);
        for layer in own.at("OCGs").items() {
            if !is_whole && layer.id.is_none_or(|id| !used.ids.contains_key(&id)) {
                used.barred.extend(layer.id);
            } else if let Some(new) = used.copy(layer, to)?.filter(|it| !all.contains(it)) {
                let is_off = hidden.contains(&layer.id)
                    || usual.at("BaseState").is("OFF") && !shown.contains(&layer.id);
                off.extend(is_off.then(|| new.clone()));
                order.extend((!is_whole).then(|| new.clone()));
                all.push(new);
            }
        }
        if is_whole {
            order.extend(used.list(usual.at("Order"), to)?);
        }
        for (key, list) in &mut lists {
            list.extend(used.list(usual.at(*key), to)?);
        }
    }
    let mut usual = dictionary! { "OFF" => off, "Order" => order };
    lists
        .into_iter()
        .for_each(|(key, list)| usual.set(key, list));
    Ok((!all.is_empty()).then(|| dictionary! { "OCGs" => all, "D" => usual }))
}

/// Fields of one name share one value, so those of a later file are renamed.
fn form(
    parts: &mut [Part],
    warnings: &mut Vec<String>,
    to: &mut Document,
) -> Result<Option<Dictionary>> {
    let (mut fields, mut order, mut fonts) = (Vec::new(), Vec::new(), Dictionary::new());
    let (mut form, mut taken, mut renamed) = (Dictionary::new(), BTreeSet::new(), Vec::new());
    for part in parts.iter_mut().filter(|it| !it.fields.is_empty()) {
        let (own, copier) = (part.root().at("AcroForm"), &mut part.copier);
        let names = BTreeSet::from_iter(part.fields.iter().map(|it| it.at("T").text()));
        let mut new_names = Vec::new();
        for field in &part.fields {
            let mut added = Vec::new();
            for key in ["DA", "Q"].into_iter().filter(|it| !field.has(it)) {
                added.extend(copier.copy(own.at(key), to)?.map(|it| (key, it)));
            }
            let name = field.at("T").text();
            if taken.contains(&name) {
                let mut others = (2..).map(|number| format!("{name}_{number}"));
                let new = others
                    .find(|it| !taken.contains(it) && !names.contains(it))
                    .unwrap_or_default();
                added.push(("T", text_string(&new)));
                renamed.push(format!(
                    "\"{name}\" of {} is now \"{new}\"",
                    part.source.name
                ));
                new_names.push(new);
            }
            let copy = copier.copy(*field, to)?;
            copier.finish(to)?;
            if let Some(Ok(new)) = copy
                .as_ref()
                .map(|it| to.get_dictionary_mut(it.as_reference()?))
            {
                added
                    .into_iter()
                    .for_each(|(key, value)| new.set(key, value));
            }
            fields.extend(copy);
        }
        if !new_names.is_empty() && !own.at("CO").items().is_empty() {
            warnings.push(format!("The calculations in {} still use the old names of its fields, so do not fill them in further.", part.source.name));
        }
        taken.extend(names.into_iter().chain(new_names));
        order.extend(copier.list(own.at("CO"), to)?);
        for (name, font) in own.at("DR").at("Font").entries() {
            if !fonts.has(name) {
                copier
                    .copy(font, to)?
                    .into_iter()
                    .for_each(|it| fonts.set(name, it));
            }
        }
        if own.at("NeedAppearances").is_true() {
            form.set("NeedAppearances", true);
        }
    }
    if !renamed.is_empty() {
        warnings.push(format!(
            "Fields of the same name were renamed, so that each keeps its value: {}.",
            shortened(&renamed.join(", "), 1000)
        ));
    }
    if fields.is_empty() {
        return Ok(None);
    }
    form.set("Fields", fields);
    form.set("CO", order);
    form.set("DR", dictionary! { "Font" => fonts });
    Ok(Some(form))
}
