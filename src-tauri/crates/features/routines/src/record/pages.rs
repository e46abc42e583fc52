//! A table that the chat read in parts is one read, as its length will differ next time.

use deskhand_protocol::Done;
use deskhand_tool::Kind;
use serde_json::Value;

use super::calls::Call;

/// How many calls back the first part may be.
const RECENT: usize = 2000;

pub fn join(calls: Vec<Call>) -> Vec<Call> {
    let mut joined: Vec<Call> = Vec::new();
    for call in calls {
        let is_a_part = call
            .declared
            .given(Kind::Part, &call.arguments)
            .next()
            .is_some();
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
    let offset = next.declared.given(Kind::Part, &next.arguments).next();
    first.tool == next.tool
        && first.declared.parameter(Kind::RowLimit).is_some()
        && offset == Some(&first.outcome.data["next_offset"])
        && of_the_table(first) == of_the_table(next)
}

fn append(first: &mut Call, next: Call) {
    let (data, more) = (&mut first.outcome.data, &next.outcome.data);
    let rows = |data: &Value, key: &str| {
        let rows = data.get(key).unwrap_or(&data["rows"]).as_array();
        rows.cloned().unwrap_or_default()
    };
    for key in ["rows_as_written", "rows"] {
        if data.get(key).or(more.get(key)).is_some() {
            data[key] = [rows(data, key), rows(more, key)].concat().into();
        }
    }
    data["next_offset"] = more["next_offset"].clone();
    first.outcome.done = next.outcome.done;
    // Without a limit the step would read on past what the chat wanted.
    if let (Some(Done::Part), Some(limit)) =
        (next.outcome.done, first.declared.parameter(Kind::RowLimit))
    {
        (first.arguments).insert(limit.into(), rows(data, "rows").len().into());
    }
}
