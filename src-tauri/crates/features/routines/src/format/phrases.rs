//! Expressions in plain words, for those who read a routine and do not write one.
//!
//! Each stands in angle brackets, as in "Write ⟨its Name⟩.txt". What has no words here is told by
//! what it is worked out from, and never as code: the step's form and the file have that.

use std::collections::HashMap;

use deskhand_tool::{Kind, Role, shortened};
use serde_json::Value;

use super::{ROW, Read, Routine, walk};
use crate::{
    positions::LISTINGS,
    template::{self, Piece, Values, pieces, tokens},
};

/// The loosest first.
const SIGNS: &[&[(&str, &str)]] = &[
    &[("else", ", and otherwise")],
    &[("if", " if")],
    &[("or", " or")],
    &[("and", " and")],
    &[
        ("==", " is"),
        ("!=", " is not"),
        ("<", " is less than"),
        ("<=", " is at most"),
        (">", " is more than"),
        (">=", " is at least"),
        ("in", " is in"),
    ],
    &[("+", " plus"), ("-", " minus"), ("~", " and then")],
    &[("*", " times"), ("/", " divided by")],
];
/// They change how a value is written, and not what it is.
const FORMAL: &str = "url shell sql code json tojson filename text string number int float fixed cents round yes list as_table as_plain as_numbers options csv markdown trim join lower upper title capitalize";
/// `$` stands for what goes in, and a digit for that argument.
const FILTERS: &[(&str, &str)] = &[
    ("total", "the total of 1 in $"),
    ("numbers column map", "each 1 of $"),
    ("where", "$ where 1 is 2"),
    ("table", "the table in $"),
    ("length count", "the count of $"),
    ("sum", "the sum of $"),
    ("min", "the least of $"),
    ("max", "the greatest of $"),
    ("first", "the first of $"),
    ("last", "the last of $"),
    ("unique", "$ without repeats"),
    ("replace", "$ with 2 for 1"),
    ("round_of", "the row 1 of $"),
];
const TESTS: &[(&str, &str)] = &[
    ("eq equalto ==", ""),
    ("ne !=", "other than "),
    ("lt lessthan <", "less than "),
    ("le <=", "at most "),
    ("gt greaterthan >", "more than "),
    ("ge >=", "at least "),
    ("in", "in "),
    ("like", "like "),
    ("startingwith", "starting with "),
    ("endingwith", "ending with "),
];
/// The part of a result that is the result.
const WHOLE: &[&str] = &[
    "content", "text", "result", "results", "value", "output", "answer", "rows", "sheets",
];
const LONGEST_VALUE: usize = 100;

/// What the results of a routine's steps are called.
#[derive(Default)]
pub struct Phrases {
    /// Each with its step's number.
    results: HashMap<String, (String, String)>,
}

impl Phrases {
    pub fn of(routine: &Routine) -> Self {
        let mut results = HashMap::new();
        walk(&routine.steps, &mut |number, step| {
            let Some(name) = &step.name else { return };
            let file = step.argument(Kind::Path).and_then(Value::as_str);
            let file = file.filter(|it| step.role() == Role::Reads && !it.contains("{{"));
            let thing = match (file, &step.read) {
                (Some("."), _) => "the folder".into(),
                (Some(file), _) => file.into(),
                (_, Some(Read::Table(_))) => "the page's table".into(),
                _ if step.tool.is_some() || step.is_loop() => {
                    format!("the result of step {number}")
                }
                _ => format!("the {}", spaced(name)),
            };
            results.insert(name.clone(), (thing, number.to_owned()));
        });
        Self { results }
    }

    pub fn text(&self, template: &str) -> String {
        self.text_with(template, &Values::new())
    }

    /// A cell of the row at hand and a parameter stand as themselves.
    pub fn text_with(&self, template: &str, values: &Values) -> String {
        let known = |inside: &str| {
            (!deskhand_redact::names_a_password(inside)).then_some(())?;
            let names = template::names(&template::expression(inside).into()).ok()?;
            let is_given = |it: &String| !self.results.contains_key(it) && values.contains_key(it);
            let value = (names.iter().all(is_given)).then(|| template::evaluate(inside, values))?;
            let value = value.ok().filter(|it| it.is_string() || it.is_number())?;
            Some(shortened(&template::words(&value), LONGEST_VALUE))
        };
        let piece = |piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Expression(inside) => {
                known(inside).unwrap_or_else(|| format!("⟨{}⟩", self.phrase(inside)))
            }
        };
        let text: String = pieces(template).into_iter().map(piece).collect();
        text.replace(char::is_control, " ")
    }

    pub fn phrase(&self, expression: &str) -> String {
        let expression = expression.trim_start_matches('.');
        let all = Vec::from_iter(tokens(expression).filter(|it| !it.trim().is_empty()));
        self.whole(&all).unwrap_or_else(|| {
            let names = template::names(&template::expression(expression).into());
            let mut names = names.unwrap_or_default();
            names.sort();
            let sources = Vec::from_iter(names.iter().filter_map(|it| self.value(&[it])));
            match sources.join(" and ") {
                sources if sources.is_empty() => "a fixed value".into(),
                sources => format!("something worked out from {sources}"),
            }
        })
    }

    fn whole(&self, all: &[&str]) -> Option<String> {
        for signs in SIGNS {
            let Some(at) = last_of(all, |it| signs.iter().any(|sign| sign.0 == it)) else {
                continue;
            };
            let (left, right) = (&all[..at], self.whole(&all[at + 1..])?);
            let sign = signs.iter().find(|sign| sign.0 == all[at])?.1;
            return Some(match left {
                [] if all[at] == "-" => format!("-{right}"),
                [left @ .., "not"] => format!("{} is not in {right}", self.whole(left)?),
                ["not", left @ ..] if sign.starts_with(" is") => {
                    format!("it is not so that {}{sign} {right}", self.whole(left)?)
                }
                _ => format!("{}{sign} {right}", self.whole(left)?),
            });
        }
        if let ["not", rest @ ..] = all {
            return Some(format!("it is not so that {}", self.whole(rest)?));
        }
        if let Some(at) = last_of(all, |it| it == "is") {
            let (not, call) = match &all[at + 1..] {
                ["not", call @ ..] => ("not ", call),
                call => ("", call),
            };
            let (name, given) = self.call(call)?;
            let test = format!("{}{}", named(TESTS, name)?, given.first()?.1);
            return Some(format!("{} is {not}{test}", self.whole(&all[..at])?));
        }
        match last_of(all, |it| it == "|") {
            Some(at) => filtered(self.whole(&all[..at])?, self.call(&all[at + 1..])?),
            None => self.value(all),
        }
    }

    fn call<'a>(&self, all: &[&'a str]) -> Option<(&'a str, Given<'a>)> {
        let (name, mut rest) = match all {
            [name, ..] if is_among(FORMAL, name) => (*name, &[][..]),
            [name] => (*name, &[][..]),
            [name, "(", rest @ .., ")"] => (*name, rest),
            _ => return None,
        };
        let mut given = Vec::new();
        while !rest.is_empty() {
            let comma = last_of(rest, |it| it == ",");
            let one = match &rest[comma.map_or(0, |at| at + 1)..] {
                [key, "=", value @ ..] => (*key, self.whole(value)?),
                value => ("", self.whole(value)?),
            };
            given.insert(0, one);
            rest = &rest[..comma.unwrap_or(0)];
        }
        Some((name, given))
    }

    fn value(&self, all: &[&str]) -> Option<String> {
        let (first, last) = (all.first()?, all.last()?);
        if first.starts_with(|it: char| it.is_ascii_digit()) {
            return Some(all.concat());
        }
        if let [only] = all {
            let thing = self.results.get(*only).map(|it| it.0.clone());
            return Some(match *only {
                ROW => "it".into(),
                _ if only.starts_with(['"', '\'']) => format!("“{}”", only.get(1..only.len() - 1)?),
                _ => thing.unwrap_or_else(|| spaced(only)),
            });
        }
        let is_plain = |key: &str| !key.starts_with(char::is_alphabetic);
        let open = last_of(all, |it| ["(", "["].contains(&it));
        let (holder, part) = match (last.strip_prefix('.'), open) {
            (Some(part), _) => (&all[..all.len() - 1], part),
            (None, Some(0)) if *first == "(" => {
                let inside = &all[1..all.len() - 1];
                let is_a_sign = |it: &str| SIGNS.concat().iter().any(|sign| sign.0 == it);
                let words = self.whole(inside)?;
                return Some(
                    last_of(inside, is_a_sign).map_or(words.clone(), |_| format!("({words})")),
                );
            }
            (None, Some(at))
                if at > 0 && all[at] == "[" && at + 3 == all.len() && is_plain(all[at + 1]) =>
            {
                (&all[..at], all[at + 1].trim_matches(['"', '\'']))
            }
            (None, Some(at)) if at > 0 && all[at] == "[" => {
                let key = self.whole(all.get(at + 1..all.len() - 1)?)?;
                return Some(format!("{} for {key}", self.value(&all[..at])?));
            }
            _ => return None,
        };
        let (of, index) = (self.value(holder)?, part.parse::<usize>().ok());
        Some(match (holder, index) {
            ([ROW], None) => format!("its {part}"),
            ([ROW, ".cells"], Some(index)) => format!("its cell {}", index + 1),
            (_, Some(_)) => of,
            _ if WHOLE.contains(&part) || part == "cells" => of,
            _ if part == "entries" => format!("everything in {of}"),
            ([name], _) if LISTINGS.contains(&part) => {
                format!("what step {} found", self.results.get(*name)?.1)
            }
            _ => format!("the {} of {of}", spaced(part)),
        })
    }
}

/// A call's arguments in words, each with its name if it has one.
type Given<'a> = Vec<(&'a str, String)>;

fn filtered(of: String, (name, given): (&str, Given)) -> Option<String> {
    let nth = |at: usize| given.get(at).map(|it| it.1.as_str());
    let keyed = |key: &str| given.iter().find(|it| it.0 == key).map(|it| it.1.as_str());
    Some(match name {
        _ if is_among(FORMAL, name) || name == "rows" && given.is_empty() => of,
        "numbers" if nth(1).is_some_and(|it| it.contains('+')) => {
            format!("the total of {} in {of}", nth(0)?)
        }
        "rows" => {
            let columns = Vec::from_iter(given.iter().map(|it| it.1.as_str()));
            format!("{} of {of}", columns.join(", "))
        }
        "selectattr" if [nth(0), nth(2)] == [Some("“kind”"), Some("“file”")] => {
            let folder = of.strip_prefix("everything in ")?;
            format!("the files in {folder}")
        }
        "selectattr" | "rejectattr" => {
            let test = named(TESTS, nth(1)?.trim_matches(['“', '”']))?;
            let not = if name == "rejectattr" { "not " } else { "" };
            format!("{of} where {} is {not}{test}{}", nth(0)?, nth(2)?)
        }
        "sort" => {
            let by = keyed("attribute").map(|it| format!(" by {it}"));
            let way = keyed("reverse")
                .filter(|it| *it == "true")
                .map(|_| " from the greatest");
            format!(
                "{of}, sorted{}{}",
                by.unwrap_or_default(),
                way.unwrap_or_default()
            )
        }
        "map" if keyed("attribute").is_none() => return None,
        _ => {
            let letter = |letter: char| match letter.to_digit(10) {
                Some(digit) => nth(digit as usize - 1).map(str::to_owned),
                None if letter == '$' => Some(of.clone()),
                None => Some(letter.into()),
            };
            named(FILTERS, name)?
                .chars()
                .map(letter)
                .collect::<Option<_>>()?
        }
    })
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

fn named(all: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    all.iter().find(|it| is_among(it.0, name)).map(|it| it.1)
}

fn spaced(name: &str) -> String {
    name.replace('_', " ")
}

/// Outside all brackets, though it may open one.
fn last_of(all: &[&str], is_it: impl Fn(&str) -> bool) -> Option<usize> {
    let mut depth = 0;
    all.iter().rposition(|token| {
        match *token {
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" => depth -= 1,
            _ => {}
        }
        depth == 0 && is_it(token)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Phrases, Values};

    fn phrases() -> Phrases {
        let results = [("table", "costs.csv", "1"), ("folder", "Scans", "2")];
        let results = results.map(|(name, thing, step)| (name.into(), (thing.into(), step.into())));
        Phrases {
            results: results.into(),
        }
    }

    #[test]
    fn an_expression_is_told_in_words_and_never_as_code() {
        for (expression, words) in [
            (
                r#"table.content | as_table | where("Status", "unpaid")"#,
                "costs.csv where “Status” is “unpaid”",
            ),
            (
                r#"(table | total("Sum") + 5) * 1.19 | fixed(2, ",")"#,
                "(the total of “Sum” in costs.csv plus 5) times 1.19",
            ),
            (
                r#"...table | as_numbers("Sum") | rows("Name", "Sum")"#,
                "“Name”, “Sum” of costs.csv",
            ),
            (
                r#"folder.entries | selectattr("kind", "eq", "file") | selectattr("name", "like", "*.pdf") | list"#,
                "the files in Scans where “name” is like “*.pdf”",
            ),
            (
                r#"(folder.entries | sort(attribute="modified") | last).name"#,
                "the name of the last of everything in Scans, sorted by “modified”",
            ),
            (
                r#"row["Net sum"] | number < 200 and row.name is not like("a|b")"#,
                "its Net sum is less than 200 and its name is not like “a|b”",
            ),
            (
                "row.cells[1] not in due_dates",
                "its cell 2 is not in due dates",
            ),
            (
                "not row.Sum > -1",
                "it is not so that its Sum is more than -1",
            ),
            ("folder.paths", "what step 2 found"),
            (
                "table.rows | batch(2)",
                "something worked out from costs.csv",
            ),
        ] {
            assert_eq!(phrases().phrase(expression), words);
        }
    }

    #[test]
    fn the_row_at_hand_stands_as_itself_and_a_result_does_not() {
        let values = json!({ "row": { "name": "a.pdf" }, "table": { "text": "x" } });
        let values: Values = serde_json::from_value(values).unwrap();
        let template = r#"{{ row.name }} {{ table.text }} {{ password }} {{ "{{" }}"#;
        assert_eq!(
            phrases().text_with(template, &values),
            "a.pdf ⟨costs.csv⟩ ⟨password⟩ {{"
        );
    }

    #[test]
    fn no_expression_makes_it_panic() {
        let parts = [
            "(", ")", "[", "]", "|", ",", "=", "-", "\"", "\"é\"", "row", ".a", "0", " not ",
            " is ", " in ", "where", "sort", "table",
        ];
        let mut seed = 7_usize;
        for _ in 0..3000 {
            let mut part = || {
                seed = (seed * 1_103_515_245 + 12_345) % (1 << 31);
                parts[(seed >> 8) % parts.len()]
            };
            let expression: String = (0..6).map(|_| part()).collect();
            assert!(!phrases().phrase(&expression).is_empty(), "{expression}");
        }
    }
}
