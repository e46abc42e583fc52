//! Figures that were equal on the day of the chat, so that it does not show which one a step took.

use deskhand_tool::{Kind, Role, shortened};
use serde_json::json;

use super::{
    calls::Call,
    draft::Draft,
    flows::{ITS_NAME, Lead},
    tabular,
    texts::{self, has},
};
use crate::{
    format::{Lacks, Unsettled},
    template::{quoted, words},
};

/// How many results back a table is looked for.
const RECENT: usize = 40;

/// A step has taken this lead, and one of `others` from elsewhere has the same figure.
pub fn among_leads(lead: &Lead, others: &[Lead], calls: &[Call]) -> Option<Unsettled> {
    let text = &lead.needle.text;
    let is_apart = |other: &&Lead| {
        let [own, other_call] = [lead, other].map(|it| &calls[it.origin.call]);
        match lead.origin == other.origin {
            true => column(lead).zip(column(other)).is_some_and(|(a, b)| a != b),
            false => are_independent(own, other_call),
        }
    };
    let mut equal = others.iter().filter(|it| it.needle.text == *text);
    equal
        .find(is_apart)
        .filter(|_| text.contains(|it: char| it.is_ascii_digit()))?;
    Some(Unsettled::about_the_step(
        Lacks::Choice,
        format!(
            "Two results were both “{}” in the chat, so it does not show which belongs where. A run would take the later one each time.",
            shortened(text, 60)
        ),
    ))
}

/// Which cell of a query's only row, or which column's total, it is.
fn column(lead: &Lead) -> Option<&str> {
    let expression = &lead.needle.expression;
    let cell = expression.strip_prefix(ITS_NAME)?.strip_prefix(".rows[0][");
    let total = || expression.split_once("| total(").map(|it| it.1);
    cell.or_else(total)?.split([']', ')']).next()
}

/// Each read a file or made a query, and neither was about what the other read.
fn are_independent(one: &Call, other: &Call) -> bool {
    let is_a_query = |call: &Call| call.declared.parameter(Kind::Sql).is_some();
    let file = |call: &Call| call.path().filter(|_| call.role() == Role::Reads);
    let is_about = |call: &Call, file: Option<String>| {
        let name = file.as_deref().and_then(|it| it.rsplit('/').next());
        name.is_some_and(|name| has(&json!(call.arguments).to_string(), name))
    };
    [one, other]
        .iter()
        .all(|it| is_a_query(it) || file(it).is_some())
        && one.arguments != other.arguments
        && !is_about(one, file(other))
        && !is_about(other, file(one))
}

/// The first call of a step that takes one of two equal columns, which the user did not name.
pub fn among_columns(draft: &Draft) -> Option<(usize, String)> {
    let mut tables = Vec::new();
    let named = draft.lines.iter().filter(|it| it.step.name.is_some());
    for line in named.rev().take(RECENT) {
        tabular::add_tables(draft, line.call, &mut tables);
    }
    let mut pairs = Vec::new();
    for grid in tables.iter().map(|it| &it.grid) {
        let cells = |at: usize| grid.rows.iter().map(move |row| row.get(at).map(words));
        let has_values = |at: usize| cells(at).flatten().any(|it| !it.is_empty());
        for (at, own) in grid.headers.iter().enumerate() {
            let others = grid.headers.iter().enumerate();
            let mut equal = others.filter(|it| it.1 != own && cells(at).eq(cells(it.0)));
            let twin = equal.next().filter(|_| has_values(at));
            pairs.extend(twin.map(|(_, other)| (own, other)));
        }
    }
    pairs.retain(|(own, _)| !draft.chat.said.covers(own));
    draft.lines.iter().filter(|_| !pairs.is_empty()).find_map(|line| {
        let mut used = String::new();
        texts::each_expression(&mut json!(line.step), &mut |it| used += &format!("{it}\n"));
        let takes = |name: &str| used.contains(&quoted(name)) || has(&used, &format!("row.{name}"));
        let (own, other) = pairs.iter().find(|(own, other)| takes(own) && !takes(other))?;
        let why = format!(
            "The columns “{own}” and “{other}” were equal in the chat, so it does not show which is meant. The step takes “{own}”."
        );
        Some((line.call, why))
    })
}
