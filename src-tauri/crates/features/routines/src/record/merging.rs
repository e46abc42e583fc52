//! The one list of steps that several rounds are, given what each round's row was.

use deskhand_outline::shape;
use deskhand_tool::Declaration;
use serde_json::{Map, Value, json};

use super::{
    flows::member,
    texts::{self, Context, Needle},
};
use crate::{Step, format::ROW, template::words};

pub struct Round {
    pub steps: Vec<Step>,
    /// The parts of its row. Each is in the same place for every round.
    pub needles: Vec<Needle>,
    /// What its expressions call the row until now.
    pub row_was: Option<String>,
}

/// A row's cells under their headers, or else by number.
pub fn needles_of(row: &Map<String, Value>) -> Vec<Needle> {
    let needle = |path: String, value: &Value| Needle {
        is_number: value.is_number(),
        ..Needle::new(&words(value), &path)
    };
    let named = row
        .iter()
        .filter(|(key, _)| *key != "cells" && !key.is_empty());
    let numbered = row
        .get("cells")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .enumerate();
    let named = named.map(|(key, value)| needle(member(ROW, key), value));
    named
        .chain(numbered.map(|(at, cell)| needle(format!("{ROW}.cells[{at}]"), cell)))
        .collect()
}

pub fn renamed(steps: &mut [Step], from: &str, to: &str) {
    // The expressions that are made here all start with a name, bar a spread or a bracket.
    let is_first = |before: &str| before.trim_matches(['.', '(']).is_empty();
    for step in steps {
        texts::rewrite_expressions(step, |inside| {
            texts::replaced(inside, from, |before| is_first(before).then(|| to.into()))
        });
    }
}

pub fn merged(rounds: &[Round]) -> Option<Vec<Step>> {
    let first = &rounds.first()?.steps;
    let mut bodies = Vec::new();
    for round in rounds {
        let mut steps = round.steps.clone();
        if steps.len() != first.len()
            || steps
                .iter()
                .zip(first)
                .any(|(own, first)| own.tool != first.tool)
        {
            return None;
        }
        round
            .row_was
            .iter()
            .for_each(|was| renamed(&mut steps, was, ROW));
        for (at, model) in first.iter().enumerate() {
            if let Some((own, usual)) = steps[at].name.clone().zip(model.name.as_ref()) {
                renamed(&mut steps, &own, usual);
            }
            steps[at].name.clone_from(&model.name);
        }
        bodies.push(json!(steps));
    }
    // A message that the round before had left there was no news.
    for at in 0..first.len() {
        let told = bodies
            .iter()
            .map(|body| &body[at]["expect"])
            .find(|it| it["shows"].is_string());
        if let Some(told) = told
            .cloned()
            .filter(|_| bodies[0][at]["expect"]["shows"].is_string())
        {
            let silent = bodies.iter_mut().map(|body| &mut body[at]["expect"]);
            silent
                .filter(|it| it["shows"].is_null())
                .for_each(|it| *it = told.clone());
        }
    }
    let step = |(at, step): (usize, &Step)| {
        let values: Vec<&Value> = bodies.iter().map(|body| &body[at]).collect();
        let common = Merge {
            rounds,
            tool: &step.declared,
        }
        .common(&values, &mut Vec::new())?;
        step.rebuilt(common)
    };
    first.iter().enumerate().map(step).collect()
}

struct Merge<'a> {
    rounds: &'a [Round],
    tool: &'a Declaration,
}

impl Merge<'_> {
    fn common(&self, values: &[&Value], path: &mut Vec<String>) -> Option<Value> {
        let first = *values.first()?;
        if values.iter().all(|value| *value == first) {
            return Some(first.clone());
        }
        match first {
            Value::Object(map)
                if values
                    .iter()
                    .all(|it| it.as_object().map(Map::len) == Some(map.len())) =>
            {
                let entry = |key: &String| {
                    let inner: Option<Vec<&Value>> =
                        values.iter().map(|value| value.get(key)).collect();
                    path.push(key.clone());
                    let common = self.common(&inner?, path);
                    path.pop();
                    Some((key.clone(), common?))
                };
                map.keys()
                    .map(entry)
                    .collect::<Option<Map<_, _>>>()
                    .map(Value::Object)
            }
            Value::Array(items)
                if values
                    .iter()
                    .all(|it| it.as_array().map(Vec::len) == Some(items.len())) =>
            {
                let item = |at: usize| {
                    self.common(
                        &values.iter().map(|value| &value[at]).collect::<Vec<_>>(),
                        path,
                    )
                };
                (0..items.len()).map(item).collect()
            }
            _ => self
                .of_the_row(values, texts::context(self.tool, path))
                .or_else(|| loosened(values, path)),
        }
    }

    /// Only a part of the row that is there in every round, so that a chance likeness in one is none.
    fn of_the_row(&self, values: &[&Value], context: Context) -> Option<Value> {
        let mut values: Vec<Value> = values.iter().copied().cloned().collect();
        let mut parts: Vec<&Needle> = self.rounds[0]
            .needles
            .iter()
            .filter(|_| context != Context::Fixed)
            .collect();
        parts.sort_by_key(|needle| std::cmp::Reverse(needle.text.len()));
        for part in parts {
            let with_it = values.iter().zip(self.rounds).map(|(value, round)| {
                let (own, mut value) = (
                    round
                        .needles
                        .iter()
                        .find(|own| own.expression == part.expression)?,
                    value.clone(),
                );
                let is_empty = own.text.is_empty() && value == "";
                if is_empty {
                    value = crate::template::expression(&own.expression).into();
                }
                (is_empty || own.put_into(&mut value, context)).then_some(value)
            });
            let varies = self.rounds.iter().any(|round| {
                round
                    .needles
                    .iter()
                    .any(|own| own.expression == part.expression && own.text != part.text)
            });
            if let Some(changed) = with_it.collect::<Option<Vec<_>>>().filter(|_| varies) {
                values = changed;
            }
        }
        values
            .iter()
            .all(|value| *value == values[0])
            .then(|| values.swap_remove(0))
    }
}

/// What differs from row to row is no title to go by and no outcome to expect.
fn loosened(values: &[&Value], path: &[String]) -> Option<Value> {
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    match path.as_slice() {
        ["expect", "change" | "download" | "gone" | "saved"] => Some(false.into()),
        ["expect", "row"] => Some(Value::Null),
        ["expect", "shows"] => Some(json!(common_pattern(values))),
        ["expect", "any_status"] => Some(true.into()),
        ["on" | "to", "under"] | ["fields", "on", "under"] | ["window"] => {
            let shapes: Vec<Option<String>> = values
                .iter()
                .map(|value| value.as_str().map(shape))
                .collect();
            Some(json!(
                shapes[0]
                    .as_ref()
                    .filter(|_| shapes.iter().all(|it| *it == shapes[0]))
            ))
        }
        _ => None,
    }
}

/// The words with which all of these begin and end.
fn common_pattern(texts: &[&Value]) -> Option<String> {
    let shapes: Vec<String> = texts
        .iter()
        .map(|it| it.as_str().map(shape))
        .collect::<Option<_>>()?;
    let all: Vec<Vec<&str>> = shapes
        .iter()
        .map(|text| text.split(' ').collect())
        .collect();
    let (first, shortest) = (&all[0], all.iter().map(Vec::len).min()?);
    if all.iter().all(|words| words == first) {
        return Some(shapes[0].clone());
    }
    let head = (0..shortest)
        .take_while(|at| all.iter().all(|it| it[*at] == first[*at]))
        .count();
    let from_the_end = |words: &[&'_ str], at: usize| words[words.len() - 1 - at].to_owned();
    let is_shared = |at: &usize| {
        all.iter()
            .all(|it| from_the_end(it, *at) == from_the_end(first, *at))
    };
    let tail = (0..shortest - head).take_while(is_shared).count();
    let pattern = [&first[..head], &["*"], &first[first.len() - tail..]]
        .concat()
        .join(" ");
    pattern.contains(char::is_alphabetic).then_some(pattern)
}

/// For steps that were taken for one row of a loop. Only a whole value counts, as one round cannot show what is chance.
pub fn put_row_in(steps: &mut [Step], row: &Map<String, Value>) {
    let needles = needles_of(row);
    for step in steps {
        texts::each_value(step, |value, context, path| {
            let is_name = path.last().is_some_and(|key| key == "name");
            let is_its = |part: &&Needle| {
                words(value) == part.text
                    && (!is_name || part.text.contains(|it: char| it.is_ascii_digit()))
            };
            if let Some(part) = needles
                .iter()
                .find(is_its)
                .filter(|_| context != Context::Setting)
            {
                part.put_into(value, context);
            }
        });
    }
}
