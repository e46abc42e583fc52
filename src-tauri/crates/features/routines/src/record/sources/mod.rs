//! Whether each value of a step has a source: the user's words, a parameter or a result.
//!
//! It errs towards doubt. The user settles a needless one with a click, and a missed one is the
//! same stale value in every run.

mod content;
mod days;
mod rows;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use deskhand_tool::{Gesture, Kind, Role, shortened};
use regex::Regex;
use serde_json::{Value, json};

use super::{
    Chat, texts,
    tokens::{Said, is_number},
};
use crate::{
    Step,
    format::{Lacks, Unsettled},
    reading::row_of,
    template::{Piece, pieces, words},
};

/// More values than this in one step are one piece of work, and are settled as one.
const MOST_VALUES: usize = 3;
/// Within content, these say where and how, and not what.
const STRUCTURE: &[&str] = &[
    "action",
    "sheet",
    "name",
    "headers",
    "format",
    "kind",
    "type",
    "title",
    "order",
    "old_string",
];
static CELL: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$?\b[A-Z]{1,2}\$?[0-9]{1,7}\b").ok());

/// How the step came to be, which decides how much its own words are trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// From one call, so that its words may be that day's verdict.
    Recorded,
    /// By the model, which knew that it would run again.
    Written { is_conditional: bool },
}

pub struct Sources<'a> {
    pub chat: &'a Chat,
    /// The first call that read content which no step uses. The assistant judged that by itself.
    pub judged: Option<usize>,
}

/// A doubt, and the listing that a pick is from.
type Doubt = (Unsettled, Option<usize>);

impl Sources<'_> {
    /// Adds to each step what it lacks. Each comes with the call that it stands for.
    pub fn check<'s>(&self, steps: impl Iterator<Item = (&'s mut Step, usize, Origin)>) {
        let all: Vec<_> = steps
            .map(|(step, at, origin)| (self.doubts(step, at, origin), step))
            .collect();
        let mut picks: HashMap<usize, HashSet<&Option<String>>> = HashMap::new();
        for (open, listing) in all.iter().flat_map(|(doubts, _)| doubts) {
            listing.map(|at| picks.entry(at).or_default().insert(&open.value));
        }
        let several = picks.into_iter().filter(|(_, values)| values.len() > 1);
        let several: HashMap<usize, Unsettled> = several
            .map(|(at, values)| (at, choice_among(values)))
            .collect();
        for (doubts, step) in all {
            for (open, listing) in doubts {
                let open = listing
                    .and_then(|at| several.get(&at).cloned())
                    .unwrap_or(open);
                step.unsettled
                    .extend((!step.unsettled.contains(&open)).then_some(open));
            }
        }
    }

    fn doubts(&self, step: &Step, at: usize, origin: Origin) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        if let Some(call) = self.chat.calls.get(at).filter(|_| step.operates()) {
            doubts.extend(
                step.locators()
                    .filter_map(|it| self.of_target(it, call, at)),
            );
        }
        let is_live = !step.words_in_expressions().is_empty();
        let mut values: Vec<Doubt> = Vec::new();
        texts::each_value(&mut step.clone(), |value, _, path| {
            if let Some(kind) = texts::kind(&step.declared, path) {
                let place = Place {
                    step,
                    at,
                    origin,
                    kind,
                    path,
                    is_live,
                };
                values.extend(self.of_value(&place, value));
            }
        });
        let mut code = Vec::from_iter(step.script.iter().chain(&step.when).cloned());
        if origin != Origin::Recorded {
            texts::each_expression(&mut json!(step.with), &mut |it| code.push(it.clone()));
        }
        values.extend(self.of_rules(&code.join("\n"), at));
        values.dedup();
        let written = values.iter().filter(|(_, listing)| listing.is_none());
        let written: Vec<&str> = written.filter_map(|(it, _)| it.value.as_deref()).collect();
        if written.len() > MOST_VALUES {
            let why = format!(
                "The assistant wrote “{}” and {} more values here from what it had read. They would be the same in every run.",
                shortened(written[0], 60),
                written.len() - 1
            );
            values.retain(|(_, listing)| listing.is_some());
            doubts.push((Unsettled::about_the_step(Lacks::Choice, why), None));
        }
        doubts.extend(values);
        doubts
    }

    fn of_value(&self, place: &Place, value: &Value) -> Vec<Doubt> {
        let (text, step, at) = (words(value), place.step, place.at);
        let key = place.path.last().map_or("", String::as_str);
        let (said, seen) = (&self.chat.said, &self.chat.seen);
        let plain = texts::plain_text(&text);
        let is_a_control = matches!(
            place.path.get(1).map(String::as_str),
            Some("on" | "to" | "window")
        );
        let is_structure = STRUCTURE.contains(&key) || is_a_control;
        let past_the_host = plain.split_once("://").map_or(plain.as_str(), |it| {
            it.1.split_once('/').map_or("", |it| it.1)
        });
        let has_read = seen.first.is_some_and(|first| first <= at);
        let doubts = match place.kind {
            Kind::Setting
            | Kind::Part
            | Kind::RowLimit
            | Kind::Keys
            | Kind::Target
            | Kind::Secret => return Vec::new(),
            _ if key == "selector"
                && step.is_in_browser()
                && !step.does(Gesture::Wait)
                && !step.only_tells() =>
            {
                let why =
                    "It finds its target by a selector, which may mean another control next time.";
                vec![(Unsettled::about_the_step(Lacks::Target, why), None)]
            }
            _ if text.contains(deskhand_redact::KEY_MARK) => {
                let why = "A key was removed from it. Add a secret parameter, and use that here.";
                vec![(Unsettled::about_the_step(Lacks::Target, why), None)]
            }
            _ if plain.contains("{secret:")
                || step.does(Gesture::Wait)
                || step.role() == Role::Asks =>
            {
                return Vec::new();
            }
            _ if !has_read => Vec::new(),
            Kind::Path | Kind::Destination | Kind::ForeignPath => self.of_path(place, &plain),
            Kind::Url => {
                let mut data = self.data_in(past_the_host, at);
                let has_a_number = said
                    .lacks(past_the_host)
                    .iter()
                    .any(|it| is_number(it) && seen.has_token(it, at));
                data.extend(
                    (data.is_empty() && has_a_number).then(|| (pick(longest_piece(&text)), None)),
                );
                data
            }
            // Another row may be there next time, though the sheet is as long.
            _ if row_of(&text).is_some_and(|row| seen.data_rows.contains(&row))
                && names_cells(&text)
                && !said.covers(&text)
                && step.role() == Role::Acts
                && !Value::from(step.with.clone()).to_string().contains("\"=") =>
            {
                vec![(pick(&text), None)]
            }
            Kind::Content if text.starts_with(['/', '~']) && !text.contains('\n') => {
                self.of_path(place, &plain)
            }
            _ if is_structure || names_cells(&text) => Vec::new(),
            _ if step.only_fills() && self.names_the_option(&text, at) => Vec::new(),
            Kind::Content if !step.only_tells() => self.of_content(place, &text),
            Kind::Plain if step.only_fills() => self.of_content(place, &text),
            Kind::Plain if step.operates() => Vec::new(),
            Kind::Plain
                if value.is_string()
                    && !step.only_tells()
                    && self.judged.is_some_and(|it| it < at)
                    && step.role() != Role::Runs =>
            {
                self.of_content(place, &text)
            }
            Kind::Plain if value.is_number() => Vec::new(),
            Kind::Content => {
                // A sum's own figures, such as the count that an average is divided by.
                let numbers = said.lacks(&plain).into_iter().filter(|it| is_number(it));
                let is_own = numbers
                    .into_iter()
                    .any(|it| !["1", "100"].contains(&it.as_str()));
                Vec::from_iter(is_own.then(|| (written(longest_piece(&text)), None)))
            }
            _ => self.data_in(&plain, at),
        };
        if !doubts.is_empty() {
            return doubts;
        }
        let is_written_out = matches!(
            place.kind,
            Kind::Content | Kind::Path | Kind::Destination | Kind::Sql
        ) && !step.operates();
        match self.of_a_parameter(&text).filter(|_| is_written_out) {
            Some(doubt) => vec![doubt],
            None => self.of_the_day(&text, past_the_host),
        }
    }
}

struct Place<'a> {
    step: &'a Step,
    at: usize,
    origin: Origin,
    kind: Kind,
    path: &'a [String],
    /// The step has expressions.
    is_live: bool,
}

impl Step {
    /// It has the address of a cell that the user did not give, and that is not worked out.
    pub(crate) fn names_cells(&self, said: &Said) -> bool {
        let mut has_one = false;
        texts::each_value(&mut self.clone(), |value, _, path| {
            let (text, is_given) = (words(value), matches!(path[0].as_str(), "with" | "fields"));
            let is_one =
                |part: &str| !part.contains("{{") && names_cells(part) && !said.covers(part);
            has_one |= is_given && text.split(['\n', '\t']).any(is_one);
        });
        has_one
    }
}

/// A formula or a range, which holds for as long as the sheet reaches as far as it did.
fn names_cells(text: &str) -> bool {
    let text = texts::plain_text(text);
    CELL.as_ref().is_some_and(|cell| {
        let rest = cell.replace_all(&text, "");
        rest != text && (text.starts_with('=') || rest.trim_matches([':', ' ', '\n']).is_empty())
    })
}

fn pick(value: &str) -> Unsettled {
    let value = value.trim();
    Unsettled {
        kind: Lacks::Pick,
        value: Some(value.into()),
        why: format!(
            "The assistant picked “{}” from what it was shown, and the chat does not say by what rule.",
            shortened(value, 80)
        ),
    }
}

fn written(value: &str) -> Unsettled {
    let value = value.trim();
    Unsettled {
        kind: Lacks::Value,
        value: Some(value.into()),
        why: format!(
            "The assistant came up with “{}” after reading. It would be the same in every run.",
            shortened(value, 80)
        ),
    }
}

/// With its own reason.
fn written_since(value: &str, why: String) -> Doubt {
    let open = written(value);
    (Unsettled { why, ..open }, None)
}

fn choice_among(values: HashSet<&Option<String>>) -> Unsettled {
    let mut values: Vec<&String> = values.into_iter().flatten().collect();
    // A row is known by its name, and not by its figures.
    values.sort_by_key(|it| (!it.contains(char::is_alphabetic), *it));
    let why = format!(
        "The assistant chose “{}”, “{}”{} from what it was shown, and the chat does not say by what rule. A run would take these very ones, and no others.",
        shortened(values[0], 60),
        shortened(values[1], 60),
        match values.len() - 2 {
            0 => String::new(),
            more => format!(" and {more} more"),
        }
    );
    Unsettled::about_the_step(Lacks::Choice, why)
}

fn longest_piece(template: &str) -> &str {
    let texts = pieces(template)
        .into_iter()
        .filter_map(|piece| match piece {
            Piece::Text(text) => Some(text),
            Piece::Expression(_) => None,
        });
    texts.max_by_key(|text| text.len()).unwrap_or(template)
}
