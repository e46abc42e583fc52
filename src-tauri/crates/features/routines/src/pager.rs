//! The control that leads to a list's next page.

use deskhand_outline::{Node, Outline};

use crate::Locator;

const NAMES: &[&str] = &[
    "next",
    "next page",
    "older",
    "more",
    "load more",
    "show more",
    "weiter",
    "suivant",
    "siguiente",
];
const ARROWS: &[&str] = &["›", "»", ">", "→"];
/// The name of a pager that the chat never saw.
const UNSEEN: &str = "Next*";

pub fn turns_pages(name: &str) -> bool {
    let words = name.to_lowercase();
    NAMES.contains(&words.trim_matches(|it: char| !it.is_alphanumeric()))
        || ARROWS.contains(&name.trim())
}

fn pagers(outline: &Outline) -> impl Iterator<Item = &Node> {
    outline
        .nodes()
        .filter(|node| node.reference.is_some() && !node.has("disabled") && turns_pages(&node.name))
}

/// The chat saw one page, and next time there may be more. If it left a page unturned, so does the routine.
pub fn in_case(seen: &Outline) -> Option<Locator> {
    let unseen = Locator {
        role: "link".into(),
        name: UNSEEN.into(),
        ..Locator::default()
    };
    pagers(seen).next().is_none().then_some(unseen)
}

pub fn is_unseen(next: &Locator) -> bool {
    next.name == UNSEEN
}

/// Its ref, or nothing on the last page. Any doubt is an error, as the rest would be left out in silence.
pub fn find(next: &Locator, outline: &Outline) -> Result<Option<u32>, String> {
    // A list often has one both above and below it.
    let named = next
        .all(outline)
        .unwrap_or_default()
        .into_iter()
        .map(|at| &outline.lines[at].node);
    let mut named = named.filter(|node| !node.has("disabled") && !is_unseen(next));
    // A button that only says "Next" may send a form.
    let only_pages = |node: &&Node| node.role == "link" || node.name.trim().contains(' ');
    match (
        named.next().or_else(|| pagers(outline).find(only_pages)),
        pagers(outline).next(),
    ) {
        (Some(node), _) => Ok(node.reference),
        (None, None) => Ok(None),
        (None, Some(other)) => Err(format!(
            "There may be more pages, behind the {} “{}”. Name it in `next_page`, or remove that line.",
            other.role, other.name
        )),
    }
}
