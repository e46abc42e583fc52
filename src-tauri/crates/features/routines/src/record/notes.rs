//! Warnings on the steps that may not do next time what the user thinks.

use std::collections::HashSet;

use deskhand_tool::{Gesture, Kind, Role};
use serde_json::json;

use super::{
    draft::Draft,
    tabular,
    texts::{self, Context, has},
};
use crate::{format::each_step, template::words};

/// More words than a label has.
const PROSE: usize = 12;

pub fn add(draft: &mut Draft) {
    for at in 0..draft.lines.len() {
        let (mut step, call) = (draft.lines[at].step.clone(), draft.lines[at].call);
        let has_read = draft.calls[..call].iter().any(|call| call.outcome.outside);
        let (cells, shown) = seen_before(draft, call);
        each_step(std::slice::from_mut(&mut step), &mut |step| {
            let (mut own, mut is_copied) = (String::new(), false);
            texts::each_value(&mut step.clone(), |value, context, path| {
                let is_content = match texts::kind(&step.declared, path) {
                    // A list of files is as much the model's own work as a text is.
                    Some(Kind::Path | Kind::Destination) => path.len() > 2,
                    kind => kind == Some(Kind::Content),
                };
                if !matches!(context, Context::Pattern | Context::Setting) {
                    let text = texts::plain_text(&words(value));
                    is_copied |= cells.iter().any(|cell| has(&text, cell))
                        || is_content && shown.contains(&text);
                }
                if is_content && path[path.len() - 1] != "formula" {
                    own += &format!("{} ", texts::plain_text(&words(value)));
                }
            });
            let unsaid: Vec<&str> = own
                .split(|it: char| !it.is_alphanumeric())
                .filter(|word| !word.is_empty() && !has(&draft.said, word))
                .collect();
            let is_composed = unsaid.len() > PROSE
                || unsaid
                    .iter()
                    .any(|word| word.contains(|it: char| it.is_ascii_digit()));
            let waits = step.does(Gesture::Wait);
            let runs_in_the_page = step.is_in_browser() && step.role() == Role::Runs;
            let note = if json!(step.with)
                .to_string()
                .contains(deskhand_redact::KEY_MARK)
            {
                "A key was removed from it. Add a secret parameter, and use that here."
            } else if step.is_in_browser() && step.with.contains_key("selector") && !waits {
                "It finds its target by a selector, so it may stop when the page's markup changes."
            } else if (has_read && is_composed || is_copied) && !runs_in_the_page && !waits {
                "It has values that the model wrote after reading, and they will be the same in every run. If they should not be, make them parameters or have a model step give them."
            } else {
                return;
            };
            step.note.get_or_insert(note.into());
        });
        draft.lines[at].step = step;
    }
}

/// The cells of tables, and the texts of pages, that came before this call and that the user did not say.
fn seen_before(draft: &Draft, call: usize) -> (HashSet<String>, HashSet<String>) {
    let mut tables = Vec::new();
    (0..call).for_each(|at| tabular::add_tables(draft, at, &mut tables));
    let is_data = |text: &String| {
        text.chars().count() > 2 && !draft.is_named(text) && !text.eq_ignore_ascii_case("total")
    };
    let cells = tables
        .iter()
        .flat_map(|table| table.grid.rows.concat())
        .map(|cell| words(&cell));
    let pages = draft.calls[..call]
        .iter()
        .filter_map(|call| call.after.as_ref());
    let texts = pages.flat_map(|page| page.nodes()).filter(|node| {
        matches!(
            node.role.as_str(),
            "heading" | "text" | "paragraph" | "listitem" | "link"
        )
    });
    (
        cells.filter(is_data).collect(),
        texts
            .map(|node| node.name.clone())
            .filter(is_data)
            .collect(),
    )
}
