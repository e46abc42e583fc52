//! Whether the user's words say which row or option of a page was meant.

use std::collections::HashSet;

use deskhand_outline::Outline;

use super::{Doubt, Sources, pick};
use crate::{
    Locator,
    format::{Lacks, Unsettled},
    pattern::only_text,
    record::{
        calls::Call,
        seen::is_in_a_menu,
        tokens::{is_number, tokens},
    },
};

/// Roles whose name is what the site's data says, where they stand among their like.
const DATA_ROLES: &[&str] = &[
    "link", "option", "row", "listitem", "cell", "gridcell", "treeitem", "text", "generic",
    "checkbox",
];

/// How many calls back a list's options may have shown.
const PAGES_BACK: usize = 10;

impl Sources<'_> {
    pub(super) fn of_target(&self, on: &Locator, call: &Call, at: usize) -> Option<Doubt> {
        if let Some((nth, of)) = on.nth.zip(on.of) {
            let why = format!(
                "The assistant took number {nth} of {of} controls that are alike in all else, and next time another may be in that place."
            );
            return Some((Unsettled::about_the_step(Lacks::Target, why), None));
        }
        let line = (0..call.trace.refs.len()).filter_map(|nth| call.target(nth));
        let role_of = |line: &usize| &call.before.lines[*line].node.role;
        let line = line
            .clone()
            .find(|it| *role_of(it) == on.role)
            .or(line.into_iter().next())?;
        let label = only_text(on.beside.as_ref().unwrap_or(&on.name))?;
        if label.contains("{{") || on.name.contains("{{") || label.ends_with('?') {
            return None;
        }
        let others = rivals(&call.before, line, on)?;
        let said = &self.chat.said;
        // "Ticket 102" says which row is meant, however much more that row says.
        let singles_out = |token: &String| {
            said.has(token)
                && (token.len() > 2 || is_number(token))
                && token != "0"
                && !others.contains(token)
        };
        if said.covers(&label)
            || tokens(&label).iter().any(singles_out)
            || tokens(&label).is_empty()
        {
            return None;
        }
        let page = self.chat.calls[..at]
            .iter()
            .position(|it| it.outcome.data["url"] == *call.page);
        Some((pick(&label), Some(page.unwrap_or(at))))
    }

    /// "Mark them as shipped" says which of a list's actions is meant, as no other has that word.
    pub(super) fn names_the_option(&self, text: &str, at: usize) -> bool {
        let options = |page: &Outline| {
            let options = page.nodes().filter(|it| it.role == "option");
            let all = Vec::from_iter(options.map(|it| tokens(&it.name)));
            all.contains(&tokens(text)).then_some(all)
        };
        let calls = self.chat.calls.iter().take(at + 1).rev().take(PAGES_BACK);
        let mut pages = calls.flat_map(|it| it.after.iter().chain([&it.before]));
        let (Some(all), own) = (pages.find_map(options), tokens(text)) else {
            return false;
        };
        let is_its_own = |word: &String| all.iter().all(|it| *it == own || !it.contains(word));
        let is_a_rule = !text.contains(|it: char| it.is_ascii_digit());
        is_a_rule && (own.iter()).any(|it| it.len() > 3 && self.chat.said.has(it) && is_its_own(it))
    }
}

/// The tokens of what the target was chosen among. Nothing if it is a control, and no choice.
fn rivals(outline: &Outline, line: usize, on: &Locator) -> Option<HashSet<String>> {
    let around = outline.surroundings(line);
    let is_in_a_table = around.row.is_some() && !around.headers.is_empty();
    let is_named_by_data = on.beside.is_none() && DATA_ROLES.contains(&on.role.as_str());
    if is_in_a_menu(outline, line)
        || on.beside.is_none() && !is_named_by_data
        || on.is_field() && !is_in_a_table
    {
        return None;
    }
    let Some(row) = around.row.or((on.role == "option").then_some(line)) else {
        let without = Locator {
            beside: None,
            ..on.clone()
        };
        let alike = without
            .all(outline)
            .ok()
            .filter(|all| all.len() > 1 && on.beside.is_some())?;
        let others = alike.into_iter().filter(|it| *it != line);
        return Some(
            others
                .flat_map(|it| tokens(outline.surroundings(it).cells.first().map_or("", |it| it)))
                .collect(),
        );
    };
    let own = &outline.lines[row];
    // The head of a table, or a row that only lays out a form.
    if own.node.role == "row" && !is_in_a_table {
        return None;
    }
    let is_beside = |at: &usize| outline.lines[*at].depth >= own.depth;
    let before = (0..row).rev().take_while(is_beside);
    let after = (outline.span(row).end..outline.lines.len()).take_while(is_beside);
    let others: HashSet<String> = before
        .chain(after)
        .flat_map(|at| tokens(&outline.lines[at].node.name))
        .collect();
    let has_digits = tokens(&own.node.name)
        .iter()
        .chain(&tokens(&on.name))
        .any(|it| is_number(it));
    (!others.is_empty() || has_digits || is_in_a_table).then_some(others)
}
