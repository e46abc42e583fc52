//! A table or a text that the chat read in parts is one read, as its length will differ next time.

use deskhand_protocol::Done;
use deskhand_tool::{Gesture, Kind, Role};
use serde_json::Value;

use super::calls::Call;
use crate::pager;

/// How many calls back the first part may be.
const RECENT: usize = 2000;
/// The flag by which a page's table is followed to its end.
const ALL: &str = "all";

pub fn join(calls: Vec<Call>) -> Vec<Call> {
    let mut joined: Vec<Call> = Vec::new();
    for call in with_whole_tables(calls) {
        let is_a_part = call.argument(Kind::Part).is_some();
        let mut earlier = joined
            .iter_mut()
            .rev()
            .take(if is_a_part { RECENT } else { 0 });
        match earlier.find(|first| goes_on(first, &call)) {
            Some(first) => append(first, call),
            None => joined.push(call),
        }
    }
    joined
}

fn goes_on(first: &Call, next: &Call) -> bool {
    let of_the_table = |call: &Call| {
        let mut all = call.arguments.clone();
        let kind = |name: &String| call.declared.kind(std::slice::from_ref(name));
        all.retain(|name, _| !matches!(kind(name), Kind::Part | Kind::RowLimit));
        all
    };
    first.tool == next.tool
        && first.declared.parameter(Kind::RowLimit).is_some()
        && next.argument(Kind::Part) == Some(&first.outcome.data["next_offset"])
        && of_the_table(first) == of_the_table(next)
}

fn rows(data: &Value, key: &str) -> Vec<Value> {
    let rows = data.get(key).unwrap_or(&data["rows"]).as_array();
    rows.cloned().unwrap_or_default()
}

fn append(first: &mut Call, next: Call) {
    let (data, more) = (&mut first.outcome.data, &next.outcome.data);
    for key in ["rows_as_written", "rows"] {
        if data.get(key).or(more.get(key)).is_some() {
            data[key] = [rows(data, key), rows(more, key)].concat().into();
        }
    }
    let mut count = rows(data, "rows").len();
    if let (Some(Value::String(text)), Some(more)) =
        (data.get_mut("content"), more["content"].as_str())
    {
        *text += more;
        count = text.lines().count();
    }
    data["next_offset"] = more["next_offset"].clone();
    first.outcome.done = next.outcome.done;
    // Without a limit the step would read on past what the chat wanted.
    if let (Some(Done::Part), Some(limit)) =
        (next.outcome.done, first.declared.parameter(Kind::RowLimit))
    {
        (first.arguments).insert(limit.into(), count.into());
    }
}

fn reads_a_table(call: &Call) -> bool {
    let can_follow = call.declared.info.input_schema["properties"][ALL].is_object();
    call.is_in_browser() && can_follow && call.outcome.data["rows"].is_array()
}

/// It brings other rows of a table into view, and does no more.
fn only_pages(call: &Call) -> bool {
    match call.gesture() {
        Some(Gesture::Click) => {
            (call.target(0)).is_some_and(|at| pager::leads_to_a_page(&call.before, at))
        }
        Some(Gesture::Scroll | Gesture::Wait) => true,
        _ => call.role() == Role::Looks,
    }
}

/// Where the chat went through all of a page's table by hand, or it had only one page, the step follows it.
fn with_whole_tables(mut calls: Vec<Call>) -> Vec<Call> {
    let mut at = 0;
    while at < calls.len() {
        let mut earlier = calls[..at].iter().rev().take_while(|it| only_pages(it));
        let is_midway = calls[at].outcome.done == Some(Done::Part)
            && earlier.any(|it| it.gesture() == Some(Gesture::Click));
        if let Some((count, rows)) = (!is_midway).then(|| whole_table(&calls[at..])).flatten() {
            let mut parts = Vec::from_iter(calls.drain(at..at + count));
            let is_whole = parts[count - 1].outcome.done != Some(Done::Part);
            let mut call = parts.remove(if is_whole { count - 1 } else { 0 });
            call.arguments.insert(ALL.into(), true.into());
            let outcome = &mut call.outcome;
            (outcome.rights).extend(parts.into_iter().flat_map(|it| it.outcome.rights));
            (outcome.data["rows"], outcome.data["complete"]) = (rows.into(), true.into());
            outcome.done = Some(Done::Whole);
            calls.insert(at, call);
        }
        at += 1;
    }
    calls
}

/// How many of these calls, from the first, read one table to its end, and its rows.
fn whole_table(calls: &[Call]) -> Option<(usize, Vec<Value>)> {
    let first = calls.first().filter(|it| reads_a_table(it))?;
    let (data, mut later) = (&first.outcome.data, calls.iter().enumerate().skip(1));
    let mut all = rows(data, "rows");
    if first.outcome.done != Some(Done::Part) {
        (!first.arguments.contains_key(ALL)).then_some(())?;
        // Following its pages would leave the browser on the last.
        let next = later.find(|(_, it)| it.is_in_browser() && it.role() != Role::Looks);
        let stays = next.is_some_and(|(_, it)| it.gesture() != Some(Gesture::Visit));
        return (!stays).then_some((1, all));
    }
    let (mut page, mut is_on_the_last) = (1, false);
    for (at, call) in later {
        if !reads_a_table(call) {
            only_pages(call).then_some(())?;
            if call.gesture() == Some(Gesture::Click) {
                page += 1;
                let number = pager::page_number(&call.before, call.target(0)?);
                number.is_none_or(|it| it == page).then_some(())?;
                is_on_the_last = (call.after.as_ref()).is_some_and(|it| pager::is_last(it, page));
            }
            continue;
        }
        let is_of_it = call.outcome.data["headers"] == data["headers"];
        (is_of_it && first.path().is_none()).then_some(())?;
        let more = rows(&call.outcome.data, "rows");
        if call.outcome.done != Some(Done::Part) {
            let is_all = call.arguments.get(ALL) == Some(&true.into());
            return (is_all && more.starts_with(&all)).then_some((at + 1, more));
        }
        call.path().is_none().then_some(())?;
        // A scrolled grid still shows some rows from before.
        let known = (0..=more.len()).rfind(|count| all.ends_with(&more[..*count]))?;
        all.extend_from_slice(&more[known..]);
        let stated = call.outcome.data["stated_rows"].as_u64();
        if stated.map_or(is_on_the_last, |it| it == all.len() as u64) {
            return Some((at + 1, all));
        }
    }
    None
}
