//! A Word document as Markdown. Elements are matched without their namespace, which is all that
//! sets the strict format apart.

mod body;
mod numbering;
mod styles;

use roxmltree::{Document, Node};

use crate::{
    child::Failure,
    limits,
    package::{Package, xml},
};
use body::Reader;

pub(crate) fn read(bytes: &[u8]) -> Result<String, Failure> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let relations = package.relations(&main)?;
    let parts = |kind: &'static str| {
        let of_kind = relations
            .iter()
            .filter(move |relation| relation.kind == kind);
        of_kind.map(|relation| relation.target.as_str())
    };
    let mut definitions = |kind| match parts(kind).next() {
        Some(part) => package.text(part),
        None => Ok(None),
    };
    let (styles, numbering) = (definitions("styles")?, definitions("numbering")?);
    let mut reader = Reader::default();
    if let Some(styles) = styles {
        reader.styles = styles::Styles::new(&xml(&styles)?);
    }
    if let Some(numbering) = numbering {
        reader.numbering = numbering::Numbering::new(&xml(&numbering)?);
    }

    let mut blocks: Vec<String> = Vec::new();
    let kinds = ["footnotes", "endnotes", "comments", "header", "footer"];
    let others = kinds
        .into_iter()
        .flat_map(|kind| parts(kind).map(move |part| (kind, part)));
    for (kind, part) in [("body", main.as_str())].into_iter().chain(others) {
        let missing = || Failure::damaged(format!("{part} is missing"));
        let text = package.text(part)?.ok_or_else(missing)?;
        let document = shallow(xml(&text)?)?;
        reader.links = package.relations(part)?;
        let root = document.root_element();
        match kind {
            "body" => blocks.push(reader.blocks(root)),
            "header" | "footer" => {
                let text = reader.blocks(root);
                let block = format!("[Page {kind}: {}]", text.replace("\n\n", " / "));
                if !text.is_empty() && !blocks.contains(&block) {
                    blocks.push(block);
                }
            }
            _ => blocks.extend(reader.notes(root)),
        }
    }
    if reader.has_tracked_changes {
        blocks.insert(
            0,
            "[It has tracked changes, which are shown as if accepted.]".into(),
        );
    }
    Ok(blocks.join("\n\n"))
}

fn shallow(document: Document<'_>) -> Result<Document<'_>, Failure> {
    let is_deep = |node: Node| {
        node.ancestors()
            .filter(Node::is_element)
            .nth(limits::DATA_NESTING)
            .is_some()
    };
    match document.descendants().any(is_deep) {
        true => Err(Failure::OverLimit(format!(
            "is nested deeper than the limit of {}. Save it as PDF.",
            limits::DATA_NESTING
        ))),
        false => Ok(document),
    }
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn children<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| name(*child) == tag)
}

fn child<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> Option<Node<'a, 'x>> {
    children(node, tag).next()
}

fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes()
        .find(|it| it.name() == wanted)
        .map(|it| it.value())
}

/// The `val` of the element at the end of `path`.
fn setting<'a>(node: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    attribute(
        path.iter().try_fold(node, |node, tag| child(node, tag))?,
        "val",
    )
}
