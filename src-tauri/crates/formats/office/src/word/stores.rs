//! The data that content controls are bound to. Word shows it in place of their text when it opens a file.

use deskhand_documents::{
    nodes::{attribute, child, elements, name},
    package::xml,
};
use roxmltree::Node;

use super::{file::File, lines::Line, refused};
use crate::{
    Result,
    patch::{escaped, prefix},
};

const CORE: &str = "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}";
const EXTENDED: &str = "{6668398D-A668-4E3E-A5EB-62B293D839F1}";

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Binding {
    store: String,
    path: String,
}

impl Binding {
    /// `about` is a control's properties.
    pub fn of(about: Node) -> Option<Self> {
        let node = child(about, "dataBinding")?;
        Some(Self {
            store: attribute(node, "storeItemID")
                .unwrap_or_default()
                .to_ascii_uppercase(),
            path: attribute(node, "xpath")?.into(),
        })
    }

    /// The last word of its path.
    pub fn name(&self) -> &str {
        step(self.path.rsplit('/').next().unwrap_or_default())
            .0
            .trim_start_matches('@')
    }

    /// Where the data is missing, Word keeps the control's own text.
    pub fn set(&self, file: &mut File, value: &str) -> Result<()> {
        let is_plain = |it: &str| step(it).1.is_some() && !it.is_empty() && !it.contains('(');
        if !self.path.split('/').skip(1).all(is_plain) {
            return refused(
                "has a field that is linked to data in a way that only Word can follow.",
            );
        }
        for part in self.parts(file)? {
            file.package.patch(&part, |root, patch| {
                let mut node = root.parent();
                for (wanted, count) in self.path.split('/').skip(1).map(step) {
                    if let (Some(key), Some(node)) = (wanted.strip_prefix('@'), node) {
                        let found = node.attributes().find(|it| it.name() == key);
                        found.into_iter().for_each(|it| {
                            patch.replace(it.range_value(), escaped(value).replace('\'', "&apos;"))
                        });
                        return Ok(());
                    }
                    let mut named = node
                        .into_iter()
                        .flat_map(elements)
                        .filter(|it| name(*it) == wanted);
                    node = named.nth(count.unwrap_or(1).saturating_sub(1));
                }
                if let Some(node) = node {
                    patch.set_content(node, escaped(value));
                    if let Some(nil) = node.attributes().find(|it| it.name() == "nil") {
                        patch.replace(nil.range(), "");
                    }
                } else if self.store == CORE
                    && let Some(space) = core_namespace(self.name())
                {
                    // Word takes a property that is missing for an empty one.
                    let (tag, value) = (self.name(), escaped(value));
                    match space {
                        "" => patch
                            .append(root, format!("<{0}{tag}>{value}</{0}{tag}>", prefix(root))),
                        _ => patch.append(
                            root,
                            format!("<dc:{tag} xmlns:dc=\"{space}\">{value}</dc:{tag}>"),
                        ),
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn parts(&self, file: &mut File) -> Result<Vec<String>> {
        let mut found = match &*self.store {
            CORE => file.package.related("", "core-properties")?,
            EXTENDED => file.package.related("", "extended-properties")?,
            _ => Vec::new(),
        };
        for part in file.parts("customXml")? {
            for about in file.package.related(&part, "customXmlProps")? {
                let text = file.package.text(&about)?;
                let id =
                    attribute(xml(&text)?.root_element(), "itemID").map(str::to_ascii_uppercase);
                found.extend(
                    (self.store.is_empty() || id.as_ref() == Some(&self.store))
                        .then(|| part.clone()),
                );
            }
        }
        Ok(found)
    }
}

/// Empty for that of the part's root.
fn core_namespace(property: &str) -> Option<&'static str> {
    match property {
        "title" | "subject" | "creator" | "description" => Some("http://purl.org/dc/elements/1.1/"),
        "keywords" | "category" | "contentStatus" => Some(""),
        _ => None,
    }
}

/// The name without its prefix, and which of that name is meant, if that is said by a number.
fn step(step: &str) -> (&str, Option<usize>) {
    let (name, count) = step.split_once('[').unwrap_or((step, "1]"));
    let name = name
        .rsplit(':')
        .next()
        .filter(|_| !name.starts_with('@'))
        .unwrap_or(name);
    (name, count.trim_end_matches(']').parse().ok())
}

/// Gives each of the `changed` bindings the text that its control has now.
pub(super) fn follow<'l, 'a: 'l>(
    file: &mut File,
    changed: &[Binding],
    before: impl Iterator<Item = &'l Line<'a>>,
    after: &[Line],
) -> Result<()> {
    let texts = |line: &Line| {
        let bound = line.wraps.iter().filter_map(|it| {
            Some((
                Binding::of(child(it.node, "sdtPr")?)?,
                line.text[it.range.clone()].to_owned(),
            ))
        });
        Vec::from_iter(bound.filter(|it| changed.contains(&it.0)))
    };
    let before = Vec::from_iter(before.flat_map(texts));
    for (binding, text) in after
        .iter()
        .flat_map(texts)
        .filter(|it| !before.contains(it))
    {
        binding.set(file, &text)?;
    }
    Ok(())
}
