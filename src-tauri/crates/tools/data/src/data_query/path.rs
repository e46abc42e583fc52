//! Plain paths such as `services[].image`. jq would answer a misspelt key with null, which reads
//! like a finding; here it is an error that lists the keys there are.

use deskhand_tool::{counted, shortened};
use serde_json::Value;

enum Step {
    Key(String),
    /// Negative counts from the end.
    Index(i64),
    Each,
}

/// Nothing if the query is no plain path.
pub(super) fn follow(data: &Value, query: &str) -> Option<Result<Value, String>> {
    if let Some(found) = data.get(query) {
        return Some(Ok(found.clone()));
    }
    let steps = steps(query)?;
    let (mut found, mut is_many) = (vec![data], false);
    for (step, reached) in &steps {
        is_many |= matches!(step, Step::Each);
        let next: Vec<Option<Vec<&Value>>> = found.iter().map(|value| take(value, step)).collect();
        if let Some(first) = found.first().filter(|_| next.iter().all(Option::is_none)) {
            return Some(Err(format!(
                "has nothing at `{reached}`. Before that step it has {}.",
                described(first)
            )));
        }
        // An item that lacks it keeps its place.
        let lacking = || {
            if matches!(step, Step::Each) {
                Vec::new()
            } else {
                vec![&Value::Null]
            }
        };
        found = next
            .into_iter()
            .flat_map(|values| values.unwrap_or_else(lacking))
            .collect();
    }
    Some(Ok(match found[..] {
        [only] if !is_many => only.clone(),
        _ => found.into_iter().cloned().collect(),
    }))
}

/// Each with the query up to it.
fn steps(query: &str) -> Option<Vec<(Step, &str)>> {
    let mut steps = Vec::new();
    let mut rest = query
        .strip_prefix('$')
        .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        .unwrap_or(query);
    while !matches!(rest, "" | ".") {
        let step;
        rest = rest.strip_prefix('.').unwrap_or(rest);
        (step, rest) = if let Some(inside) = rest.strip_prefix('[') {
            let (inside, after) = inside.split_once(']')?;
            let quoted = |mark| {
                inside
                    .strip_prefix(mark)?
                    .strip_suffix(mark)
                    .filter(|key: &&str| !key.contains(mark))
            };
            match (inside, quoted('"').or(quoted('\''))) {
                ("" | "*", _) => (Step::Each, after),
                (_, Some(key)) => (Step::Key(key.into()), after),
                _ => (Step::Index(inside.parse().ok()?), after),
            }
        } else {
            let (key, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            match key {
                "*" => (Step::Each, after),
                _ if !key.is_empty()
                    && key
                        .chars()
                        .all(|it| it.is_alphanumeric() || "_-@$#".contains(it)) =>
                {
                    (Step::Key(key.into()), after)
                }
                _ => return None,
            }
        };
        steps.push((step, &query[..query.len() - rest.len()]));
    }
    Some(steps)
}

fn take<'a>(value: &'a Value, step: &Step) -> Option<Vec<&'a Value>> {
    match (value, step) {
        (Value::Array(items), Step::Each) => Some(items.iter().collect()),
        (Value::Object(map), Step::Each) => Some(map.values().collect()),
        (Value::Object(map), Step::Key(key)) => Some(vec![map.get(key)?]),
        (Value::Array(_), Step::Key(key)) => take(value, &Step::Index(key.parse().ok()?)),
        (Value::Array(items), Step::Index(at)) => {
            let at = if *at < 0 {
                at + items.len() as i64
            } else {
                *at
            };
            Some(vec![items.get(usize::try_from(at).ok()?)?])
        }
        _ => None,
    }
}

fn described(value: &Value) -> String {
    match value {
        Value::Object(map) => format!(
            "the keys {}",
            shortened(&map.keys().cloned().collect::<Vec<_>>().join(", "), 600)
        ),
        Value::Array(items) => format!(
            "a list of {}, which [0] or [] goes into",
            counted(items.len(), "item")
        ),
        other => format!("the value {}", shortened(&other.to_string(), 100)),
    }
}
