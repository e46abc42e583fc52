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
    (!has_more(seen)).then_some(unseen)
}

/// The link to the page of this number.
fn numbered(outline: &Outline, page: usize) -> Option<&Node> {
    let names = [page.to_string(), format!("page {page}")];
    let is_it = |(at, node): &(usize, &Node)| {
        matches!(node.role.as_str(), "link" | "button")
            && names.contains(&node.name.to_lowercase())
            && outline.surroundings(*at).headers.is_empty()
    };
    outline
        .nodes()
        .enumerate()
        .find(is_it)
        .map(|(_, node)| node)
}

/// Whether a list there goes on, by a Next control or by numbered links.
pub fn has_more(outline: &Outline) -> bool {
    pagers(outline).next().or(numbered(outline, 2)).is_some()
}

pub fn is_unseen(next: &Locator) -> bool {
    next.name == UNSEEN
}

/// The ref that leads to this `page`, or nothing on the last. Any doubt is an error, as the rest would be left out in silence.
pub fn find(next: &Locator, outline: &Outline, page: usize) -> Result<Option<u32>, String> {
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
        (None, None) => match numbered(outline, page) {
            Some(link) if link.role == "button" => Err(format!(
                "There may be more pages, behind the button “{}”. Read the table with browser_table and `all`.",
                link.name
            )),
            link => Ok(link.and_then(|link| link.reference)),
        },
        (None, Some(other)) => Err(format!(
            "There may be more pages, behind the {} “{}”. Name it in `next_page`, or remove that line.",
            other.role, other.name
        )),
    }
}
