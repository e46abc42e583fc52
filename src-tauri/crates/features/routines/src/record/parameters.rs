//! Putting the parameters where the chat had their values.

use std::{cmp::Reverse, collections::BTreeMap};

use deskhand_outline::shape;
use deskhand_tool::{Kind, Role};
use serde_json::{Value, json};

use super::{
    draft::Draft,
    short_numbers,
    texts::{self, Context, Needle, has},
};
use crate::{
    Param, dates,
    pattern::exactly,
    template::{self, quoted, words},
};

const LONGEST_SUGGESTION: usize = 80;

/// Gives the names of those that no step has.
pub fn put_in(
    draft: &mut Draft,
    params: &mut BTreeMap<String, Param>,
) -> Result<Vec<String>, String> {
    let mut given: Vec<(&String, &String)> = draft
        .source
        .params
        .iter()
        .filter(|(name, _)| !params.contains_key(*name))
        .collect();
    given.sort_by_key(|(_, value)| Reverse(value.len()));
    forget_what_came_with_them(draft);
    let mut unused = Vec::new();
    for (name, value) in given {
        template::check_name(name)?;
        short_numbers::mask(draft, name, value)?;
        let (needle, mut is_used) = (Needle::new(value, name), false);
        let lower = Needle::new(&value.to_lowercase(), &format!("{name} | lower"));
        draft.each_step(|step| {
            texts::each_value(step, |given, context, _| {
                is_used |= context == Context::Path
                    && lower.text != *value
                    && lower.put_into(given, context);
                // A setting such as `count: 2` is that value by chance.
                is_used |= (context != Context::Setting || given.is_string())
                    && needle.put_into(given, context);
                texts::each_expression(given, &mut |inside| {
                    let chosen = format!(", {})", quoted(value));
                    if inside.contains("| where(") && inside.contains(&chosen) {
                        (*inside, is_used) = (inside.replace(&chosen, &format!(", {name})")), true);
                    }
                });
            });
        });
        short_numbers::unmask(draft, value);
        let date = dates::form_of(value).map(str::to_owned);
        match is_used {
            true => drop(params.insert(
                name.clone(),
                Param {
                    default: Some(value.clone()),
                    date,
                    ..Param::default()
                },
            )),
            false => unused.push(name.clone()),
        }
    }
    // What a message quotes of a form is another value next time, unless a parameter gave it.
    for line in &mut draft.lines {
        let typed = super::outcomes::typed_for(draft.calls, line.call);
        let typed = typed.iter().filter(|it| !draft.chat.said.covers(it));
        if let Some(shows) = line.step.expect.shows.take() {
            let open = typed.fold(shows, |shows, typed| {
                texts::with_text(&shows, |text, _| {
                    texts::replaced(text, &exactly(typed), |_| Some("*".into()))
                })
            });
            line.step.expect.shows = Some(open).filter(|it| it != "*");
        }
    }
    // The numbers in titles and messages are counts, dates and amounts.
    draft.each_step(|step| {
        texts::each_value(step, |value, _, path| {
            if let (Value::String(text), Some("under" | "shows")) = (
                value,
                path.last()
                    .map(String::as_str)
                    .filter(|_| path[0] != "with"),
            ) {
                *text = texts::with_text(text, |text, _| shape(text));
            }
        });
    });
    Ok(unused)
}

/// A parameter chose a row, so the rest of that row is no title to expect with another.
fn forget_what_came_with_them(draft: &mut Draft) {
    let is_given = |text: &String| draft.source.params.values().any(|value| has(text, value));
    let mut data = Vec::new();
    for call in draft
        .calls
        .iter()
        .filter(|_| !draft.source.params.is_empty())
    {
        let around = call
            .target(0)
            .map(|at| call.before.surroundings(at))
            .filter(|around| around.row.is_some() && around.cells.iter().any(is_given));
        let own = call.target(0).map(|at| &call.before.lines[at].node.name);
        let cells = around.into_iter().flat_map(|around| around.cells);
        data.extend(
            cells
                .filter(|cell| cell.len() > 2 && !is_given(cell) && Some(cell) != own)
                .map(|cell| exactly(&cell)),
        );
    }
    draft.each_step(|step| {
        texts::each_value(step, |value, context, path| {
            let is_title = context == Context::Pattern
                && path
                    .last()
                    .is_some_and(|key| key == "under" || key == "shows");
            if is_title && data.iter().any(|cell| has(&words(value), cell)) {
                *value = Value::Null;
            }
        });
    });
}

/// What the user said, and a step types, chooses or writes to.
pub fn suggested(draft: &Draft) -> Vec<(String, String)> {
    let mut found: Vec<(String, String)> = Vec::new();
    for line in &draft.lines {
        let step = &line.step;
        let label = step.on.as_ref().map(|on| on.name.as_str());
        let fields = step
            .fields
            .iter()
            .map(|field| (field.on.name.clone(), field.value.clone()));
        let given = step.with.iter().filter_map(|(key, value)| {
            let is_chosen = match step.declared.kind(std::slice::from_ref(key)) {
                Kind::Plain | Kind::Path | Kind::Destination | Kind::ForeignPath => true,
                kind => kind == Kind::Content && matches!(step.role(), Role::Operates(_)),
            };
            is_chosen.then(|| (label.unwrap_or(key).to_owned(), value.clone()))
        });
        let address = step
            .argument(Kind::Url)
            .and_then(|url| url::Url::parse(url.as_str()?).ok());
        let asked = address
            .iter()
            .flat_map(url::Url::query_pairs)
            .map(|(key, value)| (key.into_owned(), json!(value)));
        for (label, value) in fields.chain(given).chain(asked) {
            let value = words(value.get(0).unwrap_or(&value));
            if value.len() <= LONGEST_SUGGESTION
                && has(&draft.chat.said.text, &value)
                && found.iter().all(|(_, known)| *known != value)
            {
                let is_taken = |name: &str| {
                    draft.source.params.contains_key(name)
                        || found.iter().any(|(known, _)| known == name)
                };
                found.push((template::name_from(&label, is_taken), value));
            }
        }
    }
    found
}
