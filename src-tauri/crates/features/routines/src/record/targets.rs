//! From a line of an outline to the locator that finds it, and only it.

use deskhand_outline::{Node, Outline};

use super::{Chat, texts::has, tokens::tokens};
use crate::{Locator, pattern::exactly};

/// They say nothing of what they agree to.
const ANSWERS: &[&str] = &[
    "ok", "okay", "yes", "no", "confirm", "proceed", "accept", "agree",
];
const LONGEST_LABEL: usize = 200;

pub fn describe(outline: &Outline, at: usize, chat: &Chat) -> Locator {
    let (node, around) = (&outline.lines[at].node, outline.surroundings(at));
    let mut locator = Locator {
        role: if node.is_text() {
            "text".into()
        } else {
            node.role.clone()
        },
        name: without_count(&exactly(&node.name)),
        hint: telling_hint(outline, node),
        password: node.has("password"),
        dialog: around.dialog.as_deref().map(exactly),
        under: around.titles.first().map(|title| exactly(title)),
        ..Locator::default()
    };
    // A cell is where its row and its column meet, whatever it holds today.
    let header = around.column.and_then(|at| around.headers.get(at));
    let is_a_cell = ["cell", "gridcell"].contains(&node.role.as_str());
    let is_named = chat.said.covers(&node.name) && around.column == Some(0);
    if let Some(header) = header.filter(|it| is_a_cell && !it.is_empty() && !is_named) {
        (locator.name, locator.column) = ("*".into(), Some(exactly(header)));
    }
    let has_param = |text: &&String| chat.params.values().any(|value| has(text, value));
    let is_label =
        |cell: &&String| !cell.is_empty() && **cell != node.name && cell.len() <= LONGEST_LABEL;
    let mut labels: Vec<&String> = around.cells.iter().filter(is_label).collect();
    // What the user called the row by will still be so when the rest of it has changed.
    let is_spoken_of = |label: &str| {
        tokens(label)
            .iter()
            .any(|it| chat.said.has(it) && it != "0")
    };
    labels.sort_by_key(|label| {
        (
            !chat.said.covers(label),
            around.row.is_none() || !is_spoken_of(label),
        )
    });
    let beside = |label: &&String| Locator {
        beside: Some(exactly(label)),
        ..locator.clone()
    };
    let is_sure = |locator: &Locator| locator.find(outline) == Ok(at);

    // With another parameter it is another control, and what stood around this one is beside the point.
    if has_param(&&node.name) && locator.column.is_none() && is_sure(&locator) {
        return locator;
    }
    let is_answer = ANSWERS.contains(&node.name.to_lowercase().as_str());
    let names_its_row = node.name.contains(|it: char| it.is_ascii_digit())
        || around.cells.first() == Some(&node.name);
    let needs_label = !is_sure(&locator)
        || locator.column.is_some()
        || !locator.is_field() && (is_answer || around.row.is_some() && !names_its_row);
    let questions = labels
        .iter()
        .copied()
        .filter(|label| label.ends_with('?') && !locator.is_field());
    let chosen = labels
        .iter()
        .copied()
        .filter(has_param)
        .filter(|_| needs_label);
    let any = labels.iter().copied().filter(|_| needs_label);
    if let Some(found) = chosen
        .chain(questions)
        .chain(any)
        .map(|label| beside(&label))
        .find(is_sure)
    {
        return found;
    }
    if !is_sure(&locator) {
        let alike = locator.all(outline).unwrap_or_default();
        locator.nth = alike.iter().position(|line| *line == at).map(|nth| nth + 1);
        locator.of = Some(alike.len());
    }
    locator
}

/// "Inbox (3)" is the same link with four messages.
fn without_count(name: &str) -> String {
    let count = name
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once(" ("));
    match count.filter(|(_, count)| count.parse::<u16>().is_ok_and(|count| count < 1000)) {
        Some((name, _)) => format!("{name} (*)"),
        None => name.to_owned(),
    }
}

/// The word of its hint that no other hint has. The last, as an id comes before a picture or a class.
fn telling_hint(outline: &Outline, node: &Node) -> Option<String> {
    let own = node.detail("hint")?;
    let others: Vec<&str> = outline
        .nodes()
        .filter_map(|other| other.detail("hint"))
        .filter(|hint| *hint != own)
        .collect();
    let is_shared = |word: &str| {
        others
            .iter()
            .any(|hint| hint.split(' ').any(|other| other == word))
    };
    let words = || {
        own.split(' ')
            .rev()
            .filter(|word| !word.contains(|it: char| it.is_ascii_digit()))
    };
    words()
        .find(|word| !is_shared(word))
        .or(words().next())
        .map(str::to_owned)
}
