//! Sorting and comparing in an expression. Cells are text, where "9:05" would come after "10:15".

use std::cmp::Ordering;

use deskhand_table::{Ranking, by_time};
use minijinja::{
    Environment, Error, ErrorKind, State, Value, context, filters,
    value::{Kwargs, ValueKind},
};

const COMPARED: &str = "compared";
const ADVICE: &str = "Put its table through `as_numbers` or `as_plain` first, or give `case_sensitive=true` for the alphabet's order";

type Filter = fn(&State, Value, Kwargs) -> Result<Value, Error>;
type Sign = fn(Ordering) -> bool;

pub fn add_filters(language: &mut Environment<'static>) {
    let all: [(_, Filter); 3] = [
        ("sort", filters::sort),
        ("min", filters::min),
        ("max", filters::max),
    ];
    for (name, own) in all {
        language.add_filter(name, move |state: &State, list: Value, given: Kwargs| {
            by_meaning(own, state, list, given)
        });
    }
    language.add_filter(COMPARED, |pair: Vec<Value>| match &pair[..] {
        [one, other] => compare(one, other).map(|it| it as i8),
        _ => Err(ErrorKind::MissingArgument.into()),
    });
    let tests: [(_, Sign); 4] = [
        ("< lt lessthan", Ordering::is_lt),
        ("<= le", Ordering::is_le),
        ("> gt greaterthan", Ordering::is_gt),
        (">= ge", Ordering::is_ge),
    ];
    for (names, holds) in tests {
        for name in names.split(' ') {
            language.add_test(name, move |one: Value, other: Value| {
                compare(&one, &other).map(holds)
            });
        }
    }
}

fn stop(why: String) -> Error {
    Error::new(ErrorKind::InvalidOperation, why)
}

/// Runs the language's own filter on keys that say what the texts mean.
fn by_meaning(own: Filter, state: &State, list: Value, given: Kwargs) -> Result<Value, Error> {
    let is_text = given.peek::<Option<bool>>("case_sensitive")? == Some(true);
    if is_text || !matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) {
        return own(state, list, given);
    }
    let items = Vec::from_iter(list.try_iter()?);
    let paths = given.get::<Option<&str>>("attribute")?.unwrap_or_default();
    let paths = paths.split(',').map(str::trim);
    let keys = paths.map(|path| ranked(items.iter().map(|it| part(it, path)).collect()));
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let keyed = items.into_iter().enumerate().map(|(at, item)| {
        context! { key => Value::from_iter(keys.iter().map(|it| it[at].clone())), item }
    });
    let key = Vec::from_iter((0..keys.len()).map(|at| format!("key.{at}"))).join(",");
    let others = given.args().filter(|name| *name != "attribute");
    let others = others.map(|name| (name, given.peek(name).unwrap_or_default()));
    let given = others.chain([("attribute", Value::from(key))]).collect();
    match own(state, keyed.collect(), given)? {
        none if none.is_undefined() => Ok(none),
        all if all.kind() == ValueKind::Seq => {
            all.try_iter()?.map(|it| it.get_attr("item")).collect()
        }
        one => one.get_attr("item"),
    }
}

fn part(item: &Value, path: &str) -> Value {
    let step = |value: Value, name: &str| match name.parse() {
        Ok(index) => value.get_item_by_index(index),
        Err(_) => value.get_attr(name),
    };
    let mut names = path.split('.').filter(|it| !it.is_empty());
    names.try_fold(item.clone(), step).unwrap_or_default()
}

fn ranked(keys: Vec<Value>) -> Result<Vec<Value>, Error> {
    // Rows go by their first cell.
    if !keys.is_empty() && keys.iter().all(|it| it.kind() == ValueKind::Seq) {
        let first = ranked(keys.iter().map(|it| part(it, "0")).collect())?;
        let pairs = first.into_iter().zip(keys);
        return Ok(pairs.map(|(it, row)| vec![it, row].into()).collect());
    }
    let texts = Vec::from_iter(keys.iter().filter_map(Value::as_str));
    let ranking = Ranking::of(&texts);
    let Some(ranking) = ranking.map_err(|why| stop(format!("{why}. {ADVICE}")))? else {
        return Ok(keys);
    };
    let rank = |key: &Value| {
        key.as_str()
            .map_or(key.clone(), |it| ranking.key(it).into())
    };
    Ok(keys.iter().map(rank).collect())
}

fn compare(one: &Value, other: &Value) -> Result<Ordering, Error> {
    if one.is_undefined() || other.is_undefined() {
        return Err(ErrorKind::UndefinedError.into());
    }
    let texts = [one, other].map(Value::as_str);
    if let [Some(a), Some(b)] = texts
        && let Some(order) = by_time(a, b).map_err(stop)?
    {
        return Ok(order);
    }
    let keys = ranked(vec![one.clone(), other.clone()])?;
    let (a, b) = (&keys[0], &keys[1]);
    let is_unread = |it: &Value| it.as_str().is_some() || *it == Value::from(f64::MIN);
    match (a.is_number() || b.is_number()) && (is_unread(a) || is_unread(b)) {
        true => Err(stop(format!("“{one}” and “{other}” are not both numbers"))),
        false => Ok(a.cmp(b)),
    }
}

/// With `a < b` as `([a, b] | compared) < 0`, since the language's signs cannot be changed.
pub fn with_comparisons(expression: &str) -> String {
    match expression.contains(['<', '>']) {
        true => up_to_bracket(&mut super::tokens(expression)),
        false => expression.into(),
    }
}

/// Takes the tokens up to a bracket that closes, and that one too.
fn up_to_bracket<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> String {
    let (mut done, mut sides, mut signs) = (String::new(), vec![String::new()], Vec::new());
    loop {
        let token = tokens.next().unwrap_or_default();
        let side = sides.len() - 1;
        match token {
            "(" | "[" | "{" => sides[side] += &(token.to_owned() + &up_to_bracket(tokens)),
            "<" | ">" | "<=" | ">=" => {
                signs.push(token);
                sides.push(String::new());
            }
            "" | ")" | "]" | "}" | "," | ":" | "=" | "and" | "or" | "not" | "if" | "else" => {
                let pairs = sides.windows(2).zip(signs.drain(..));
                let pairs = pairs
                    .map(|(it, sign)| format!("([{}, {}] | {COMPARED}) {sign} 0", it[0], it[1]));
                match Vec::from_iter(pairs) {
                    pairs if pairs.is_empty() => done += &sides[0],
                    pairs => done += &format!(" ({}) ", pairs.join(" and ")),
                }
                done += token;
                if ["", ")", "]", "}"].contains(&token) {
                    return done;
                }
                sides = vec![String::new()];
            }
            _ => sides[side] += token,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::template::{Values, evaluate};

    fn of(list: Value, expression: &str) -> Result<Value, String> {
        evaluate(expression, &Values::from_iter([("list".into(), list)]))
    }

    #[test]
    fn texts_are_sorted_by_what_they_mean() {
        for sorted in [
            json!(["8:30", "9:05", "10:15"]),
            json!(["9:05 AM", "12:10 PM", "1:50 PM"]),
            json!(["9", "10", "100"]),
            json!(["800,00 €", "1.234,50 €", "12.500,00 €"]),
            json!(["31/03/2026", "02/04/2026", "01/01/2027"]),
            json!(["2026-10-25T02:40:00+02:00", "2026-10-25T02:10:00+01:00"]),
            json!(["Week 8", "Week 9", "Week 10"]),
            json!(["ada", "Bo", "cy"]),
            json!([2, 10]),
        ] {
            let all = sorted.as_array().unwrap();
            let list = json!(Vec::from_iter(all.iter().rev()));
            let rows = json!(Vec::from_iter(
                all.iter().rev().map(|it| json!({ "at": it }))
            ));
            let ends = json!([all[0], all[all.len() - 1]]);
            assert_eq!(of(list.clone(), "list | sort"), Ok(sorted.clone()));
            assert_eq!(
                of(sorted.clone(), "list | sort(reverse=true)"),
                Ok(list.clone())
            );
            assert_eq!(of(list.clone(), "[list | min, list | max]"), Ok(ends));
            let by_part = "list | sort(attribute='at') | map(attribute='at') | list";
            assert_eq!(of(rows, by_part), Ok(sorted.clone()));
            let by_row = "list | batch(1) | sort | map('join') | list";
            if all[0].as_str().is_some_and(|it| it != "ada") {
                assert_eq!(of(list, by_row), Ok(sorted));
            }
        }
        assert_eq!(of(json!([]), "list | sort"), Ok(json!([])));
        let unclear = json!(["03/04/2026", "04/03/2026"]);
        assert!(
            of(unclear.clone(), "list | max")
                .unwrap_err()
                .contains("ambiguous")
        );
        assert_eq!(
            of(unclear, "list | max(case_sensitive=true)"),
            Ok(json!("04/03/2026"))
        );
    }

    #[test]
    fn texts_are_compared_by_what_they_mean() {
        let row = json!({ "from": "9:05", "to": "10:15", "cost": "50", "who": "a < b" });
        for (expression, value) in [
            ("list.from < list.to", json!(true)),
            (
                "'late' if not list.to <= '9:30' and 1 + 1 > 1 else 'early'",
                json!("late"),
            ),
            (
                "[list.cost > 100, list.cost >= '9', 1 < 2 < 2]",
                json!([false, true, false]),
            ),
            (
                "[list.from, list.to] | select('gt', '9:30') | list",
                json!(["10:15"]),
            ),
            ("list.who == 'a < b' and 'a' < 'b'", json!(true)),
        ] {
            assert_eq!(of(row.clone(), expression), Ok(value), "{expression}");
        }
        assert!(
            of(row.clone(), "list.who > 5")
                .unwrap_err()
                .contains("not both numbers")
        );
        assert!(of(row, "list.gone > 5").is_err());
    }
}
