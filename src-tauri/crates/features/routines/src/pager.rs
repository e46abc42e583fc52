//! The control that leads to a list's next page.

use deskhand_outline::{Node, Outline};

use crate::{Locator, limits::ROUTINE_PAGES, record::has};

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
/// In lines, between the numbers of two pages.
const NEAR: usize = 4;
const ARROWS: &[&str] = &["›", "»", ">", "→"];
/// The name of a pager that the chat never saw, or that had only numbers.
const UNSEEN: &str = "Next*";

pub fn turns_pages(name: &str) -> bool {
    let words = name.to_lowercase();
    NAMES.contains(&words.trim_matches(|it: char| !it.is_alphanumeric()))
        || ARROWS.contains(&name.trim())
}

fn number_of(node: &Node) -> Option<usize> {
    let number = node.name.to_lowercase().replace("page ", "").parse();
    (number.ok()).filter(|_| matches!(node.role.as_str(), "link" | "button"))
}

/// A calendar's days and a list's ids are.
fn is_in_a_table(outline: &Outline, at: usize) -> bool {
    !outline.surroundings(at).headers.is_empty()
}

/// The page that the control in this line leads to by its number, which stands among its neighbours'.
pub fn page_number(outline: &Outline, at: usize) -> Option<usize> {
    let number =
        number_of(&outline.lines[at].node).filter(|it| (1..=ROUTINE_PAGES).contains(it))?;
    let mut near = outline.nodes().skip(at.saturating_sub(NEAR)).take(2 * NEAR);
    let other = if number == 1 { 2 } else { number - 1 }.to_string();
    (near.any(|it| has(&it.name, &other)) && !is_in_a_table(outline, at)).then_some(number)
}

/// Also by its number.
pub fn leads_to_a_page(outline: &Outline, at: usize) -> bool {
    turns_pages(&outline.lines[at].node.name) || page_number(outline, at).is_some()
}

/// What a step's `next_page` is, if a click on `on`, in this line, led on to this `page`.
pub fn turned_by(on: &Locator, outline: &Outline, at: usize, page: usize) -> Option<Locator> {
    match page_number(outline, at) {
        Some(number) => (number == page).then(|| Locator {
            role: on.role.clone(),
            ..unseen()
        }),
        None => turns_pages(&on.name).then(|| on.clone()),
    }
}

fn pagers(outline: &Outline) -> impl Iterator<Item = &Node> {
    outline
        .nodes()
        .filter(|node| node.reference.is_some() && !node.has("disabled") && turns_pages(&node.name))
}

/// The chat saw one page, and next time there may be more. If it left a page unturned, so does the routine.
pub fn in_case(seen: &Outline) -> Option<Locator> {
    (!has_more(seen)).then(unseen)
}

fn unseen() -> Locator {
    Locator {
        role: "link".into(),
        name: UNSEEN.into(),
        ..Locator::default()
    }
}

/// The link to the page of this number.
fn numbered(outline: &Outline, page: usize) -> Option<&Node> {
    let is_it =
        |(at, node): &(usize, &Node)| number_of(node) == Some(page) && !is_in_a_table(outline, *at);
    outline.nodes().enumerate().find(is_it).map(|it| it.1)
}

/// Whether a list there goes on, by a Next control or by numbered links.
pub fn has_more(outline: &Outline) -> bool {
    !is_last(outline, 1)
}

pub fn has_page(outline: &Outline, page: usize) -> bool {
    numbered(outline, page).is_some()
}

pub fn is_last(outline: &Outline, page: usize) -> bool {
    (pagers(outline).next().or(numbered(outline, page + 1))).is_none()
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
            Some(link) if link.role == "button" && next.role != "button" => Err(format!(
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
