//! XML elements and attributes by their names without the namespace, which is all that sets
//! Office's strict formats apart from the usual ones.

use roxmltree::{Document, Node};

use crate::{child::Failure, limits, package::xml};

/// For readers that recurse.
pub fn shallow(text: &str) -> Result<Document<'_>, Failure> {
    let document = xml(text)?;
    let mut waiting = vec![(document.root(), 0)];
    while let Some((node, depth)) = waiting.pop() {
        if depth > limits::DATA_NESTING {
            return Err(Failure::too_deep());
        }
        waiting.extend(elements(node).map(|child| (child, depth + 1)));
    }
    Ok(document)
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn elements<'a, 'x>(node: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(Node::is_element)
}

pub fn children<'a, 'x>(
    node: Node<'a, 'x>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| name(*child) == tag)
}

pub fn child<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> Option<Node<'a, 'x>> {
    children(node, tag).next()
}

/// The element at the end of `path`.
pub fn at<'a, 'x>(node: Node<'a, 'x>, path: &[&'static str]) -> Option<Node<'a, 'x>> {
    path.iter().try_fold(node, |node, tag| child(node, tag))
}

/// At any depth.
pub fn all<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |it| name(*it) == tag)
}

/// The outermost elements with these tags, through wrappers such as content controls.
pub fn inside<'a, 'x>(parent: Node<'a, 'x>, tags: &[&str]) -> Vec<Node<'a, 'x>> {
    let found = |node| match name(node) {
        tag if tags.contains(&tag) => vec![node],
        // It repeats the choice before it.
        "Fallback" => Vec::new(),
        _ => inside(node, tags),
    };
    elements(parent).flat_map(found).collect()
}

pub fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    let found = node.attributes().find(|it| it.name() == wanted);
    found.map(|it| it.value())
}

pub fn number(node: Node, wanted: &str) -> Option<usize> {
    attribute(node, wanted)?.parse().ok()
}

/// The `val` of the element at the end of `path`.
pub fn setting<'a>(node: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    attribute(at(node, path)?, "val")
}

/// An element that means yes by being there, unless its `val` says no.
pub fn switch(node: Node, path: &[&'static str]) -> Option<bool> {
    let value = attribute(at(node, path)?, "val");
    Some(!matches!(value, Some("0" | "false" | "off")))
}

/// All the text in it.
pub fn words(node: Node) -> String {
    let texts = node.descendants().filter(Node::is_text);
    texts.filter_map(|it| it.text()).collect()
}
