//! Whether each value of a step has a source: the user's words, a parameter or a result.
//!
//! It errs towards doubt. The user settles a needless one with a click, and a missed one is the
//! same stale value in every run.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use deskhand_outline::Outline;
use deskhand_tool::{Gesture, Kind, Role, shortened};
use regex::Regex;
use serde_json::{Value, json};

use super::{
    Chat,
    calls::Call,
    seen::is_in_a_menu,
    texts::{self, has},
    tokens::{Said, is_number, key, tokens},
};
use crate::{
    Locator, Step, dates,
    format::{Lacks, Unsettled},
    pattern::only_text,
    reading::row_of,
    template::{Piece, pieces, words},
};

/// More values than this in one step are one piece of work, and are settled as one.
const MOST_VALUES: usize = 3;
/// In words, before a live value.
const LONGEST_LABEL: usize = 4;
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
/// Roles whose name is what the site's data says, where they stand among their like.
const DATA_ROLES: &[&str] = &[
    "link", "option", "row", "listitem", "cell", "gridcell", "treeitem", "text", "generic",
    "checkbox",
];

static JSON_KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""[^"]*"\s*:"#).ok());
static LIMIT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:<=?|[^=]>=?)\s*(\d+(?:\.\d+)?)").ok());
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

    /// A rule may name a state, such as "paid", but not that day's items, nor a limit of its own.
    fn of_rules(&self, code: &str, at: usize) -> Vec<Doubt> {
        let mut picks = self.data_in(code, at);
        picks.retain(|(it, _)| it.kind == Lacks::Pick);
        let names = picks.iter().filter_map(|(it, _)| it.value.as_ref());
        let is_an_item = |name: &String| name.contains(|it: char| it == '.' || it.is_ascii_digit());
        if names.collect::<HashSet<_>>().len() < MOST_VALUES {
            picks.retain(|(it, _)| it.value.as_ref().is_some_and(is_an_item));
        }
        let limits = LIMIT.iter().flat_map(|it| it.captures_iter(code));
        let limits =
            limits.filter(|it| !["1", "2"].contains(&&it[1]) && !self.chat.said.covers(&it[1]));
        picks.extend(limits.map(|it| {
            let why = format!(
                "The limit {} is not the user's. Take it from the data, or make it a parameter.",
                &it[1]
            );
            (
                Unsettled {
                    why,
                    ..written(&it[1])
                },
                None,
            )
        }));
        picks
    }

    /// What follows from a parameter or from the day of the chat, though it is not written as that is.
    fn of_a_parameter(&self, text: &str) -> Option<Doubt> {
        let plain = texts::plain_text(text);
        let words = plain.split(|it: char| !it.is_alphanumeric());
        for (name, value) in &self.chat.params {
            let date = dates::form_of(value).and_then(|form| dates::read_as(value, form));
            let month = date.map(|it| it.strftime("%B").to_string());
            let part = words.clone().find(|word| {
                month
                    .as_ref()
                    .is_some_and(|it| it.eq_ignore_ascii_case(word))
                    || date.is_some_and(|it| it.year().to_string() == *word)
            });
            let last_day = ["-28", "-29", "-30"]
                .into_iter()
                .find(|it| date.is_some() && text.contains(&format!("}}}}{it}")));
            let own = key(value);
            let is_respelled =
                own.contains(char::is_alphabetic) && own.len() > 2 && has(&key(&plain), &own);
            if let Some(part) = part
                .or(last_day)
                .or(is_respelled.then(|| longest_piece(text)))
            {
                let why = format!(
                    "“{}” fits only the value “{value}” of `{name}`, and would stay the same with another.",
                    shortened(part, 80)
                );
                return Some((
                    Unsettled {
                        why,
                        ..written(part)
                    },
                    None,
                ));
            }
        }
        None
    }

    fn of_target(&self, on: &Locator, call: &Call, at: usize) -> Option<Doubt> {
        if let Some((nth, of)) = on.nth.zip(on.of) {
            let why = format!(
                "The assistant took number {nth} of {of} controls that are alike in all else, and next time another may be in that place."
            );
            return Some((Unsettled::about_the_step(Lacks::Target, why), None));
        }
        let line = (0..call.trace.refs.len()).filter_map(|nth| call.target(nth));
        let role_of = |line: &usize| &call.before.lines[*line].node.role;
        let line = line
            .clone()
            .find(|it| *role_of(it) == on.role)
            .or(line.into_iter().next())?;
        let label = only_text(on.beside.as_ref().unwrap_or(&on.name))?;
        if label.contains("{{") || on.name.contains("{{") || label.ends_with('?') {
            return None;
        }
        let others = rivals(&call.before, line, on)?;
        let said = &self.chat.said;
        // "Ticket 102" says which row is meant, however much more that row says.
        let singles_out = |token: &String| {
            said.has(token)
                && (token.len() > 2 || is_number(token))
                && token != "0"
                && !others.contains(token)
        };
        if said.covers(&label)
            || tokens(&label).iter().any(singles_out)
            || tokens(&label).is_empty()
        {
            return None;
        }
        let page = self.chat.calls[..at]
            .iter()
            .position(|it| it.outcome.data["url"] == *call.page);
        Some((pick(&label), Some(page.unwrap_or(at))))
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
        let year = self.chat.today.year();
        let is_this_year = |it: &String| {
            it.parse::<i16>()
                .is_ok_and(|it| (year - 1..=year + 1).contains(&it))
        };
        let past_the_host = plain.split_once("://").map_or(plain.as_str(), |it| {
            it.1.split_once('/').map_or("", |it| it.1)
        });
        let has_a_date = said.lacks(past_the_host).iter().any(is_this_year);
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
        let is_written_out = matches!(
            place.kind,
            Kind::Content | Kind::Path | Kind::Destination | Kind::Sql
        ) && !step.operates();
        if let Some(doubt) = self
            .of_a_parameter(&text)
            .filter(|_| doubts.is_empty() && is_written_out)
        {
            return vec![doubt];
        }
        let months = [
            self.chat.today,
            self.chat
                .today
                .first_of_month()
                .yesterday()
                .unwrap_or(self.chat.today),
        ];
        let mut months = months.iter().map(|it| it.strftime("%B").to_string());
        if let Some(month) = months
            .find(|it| it != "May" && has(&plain, it) && !said.covers(it) && doubts.is_empty())
        {
            let why = format!(
                "The assistant took “{month}” from the day of the chat. It would be the same in every run."
            );
            let year = date_in(&text, year)
                .filter(|_| has_a_date)
                .map(|it| (written(it), None));
            return [(
                Unsettled {
                    why,
                    ..written(&month)
                },
                None,
            )]
            .into_iter()
            .chain(year)
            .collect();
        }
        if doubts.is_empty() && has_a_date {
            let piece = date_in(&text, year).unwrap_or(longest_piece(&text));
            let why = format!(
                "The assistant worked out the date in “{}” on the day of the chat. It would be the same in every run.",
                shortened(piece, 80)
            );
            let open = Unsettled {
                why,
                ..written(piece)
            };
            return vec![(open, None)];
        }
        doubts
    }

    /// The data that code, a query or an address has copied.
    fn data_in(&self, text: &str, at: usize) -> Vec<Doubt> {
        let (said, seen) = (&self.chat.said, &self.chat.seen);
        let mut data = seen.data_in(text, at);
        // A name without a dot may be a folder's, or any word of the code.
        data.retain(|it| {
            !said.covers(&it.text) && has(text, &it.text) && (!it.is_entry || it.text.contains('.'))
        });
        data.retain(|it| it.is_entry || !tokens(&it.text).iter().all(|it| seen.is_a_header(it)));
        let is_small = |text: &str| text.chars().count() < 3;
        let small = data
            .iter()
            .filter(|it| is_small(&it.text) && !["0", "1"].contains(&it.text.as_str()));
        // One small number is there by chance.
        if small.map(|it| &it.text).collect::<HashSet<_>>().len() < 2 {
            data.retain(|it| !is_small(&it.text));
        }
        let mut doubts: Vec<Doubt> = data
            .iter()
            .map(|it| (pick(&it.text), Some(it.call)))
            .collect();
        let is_copied = |it: &String| {
            is_number(it)
                && it.len() > 2
                && it != "100"
                && seen.has_token(it, at)
                && !seen.was_passed_on(it, at.saturating_sub(1))
        };
        if doubts.is_empty() {
            let copied = said.lacks(text).into_iter().filter(is_copied);
            doubts.extend(
                copied
                    .filter(|it| has(text, it))
                    .map(|it| (written(&it), None)),
            );
        }
        doubts
    }

    fn of_path(&self, place: &Place, path: &str) -> Vec<Doubt> {
        let (said, seen, at) = (&self.chat.said, &self.chat.seen, place.at);
        let parts: Vec<&str> = path.split(['/', '\\']).map(str::trim).collect();
        let mut doubts = Vec::new();
        for (nth, part) in parts.iter().enumerate().filter(|(_, it)| !said.covers(it)) {
            let is_a_file = part
                .rsplit_once('.')
                .is_some_and(|(stem, _)| !stem.is_empty());
            let is_last = nth + 1 == parts.len();
            let acts_on_it = place.kind != Kind::Destination && !place.step.only_tells();
            match seen.datum(part, at) {
                Some(entry) if entry.is_entry || is_a_file => {
                    let stem = part.rsplit_once('.').map_or(*part, |(stem, _)| stem);
                    if is_last && (is_a_file || acts_on_it) && !said.covers(stem) {
                        doubts.push((pick(part), Some(entry.call)));
                    }
                }
                _ if path.starts_with('/') && !is_last => {}
                _ => {
                    let stem = part
                        .rsplit_once('.')
                        .filter(|_| is_last)
                        .map_or(*part, |it| it.0);
                    let is_renamed = place.kind == Kind::Destination && is_last && is_a_file;
                    let was_read = |it: &String| {
                        (is_number(it)
                            || is_renamed && it.len() > 3 && place.origin == Origin::Recorded)
                            && seen.has_token(it, at)
                    };
                    let data = seen.data_in(stem, at);
                    let has_a_cell = data
                        .iter()
                        .any(|it| !it.is_entry && it.text.len() > 2 && !said.covers(&it.text));
                    if has_a_cell || said.lacks(stem).iter().any(was_read) {
                        let why = format!(
                            "The assistant made the name “{}” from what it had read. It would be the same in every run.",
                            shortened(part, 80)
                        );
                        doubts.push((
                            Unsettled {
                                why,
                                ..written(part)
                            },
                            None,
                        ));
                    }
                }
            }
        }
        doubts
    }

    fn of_content(&self, place: &Place, text: &str) -> Vec<Doubt> {
        let (said, seen, at) = (&self.chat.said, &self.chat.seen, place.at);
        let all = pieces(text);
        let is_a_template = all.iter().any(|it| matches!(it, Piece::Expression(_)));
        let is_trusted = matches!(place.origin, Origin::Written { is_conditional } if is_conditional || is_a_template || place.is_live);
        let judged = self
            .judged
            .filter(|it| *it < at && !place.is_live && !place.step.operates());
        let is_a_verdict = judged.is_some_and(|read| {
            let path = |call: &Call| {
                call.declared
                    .given(Kind::Path, &call.arguments)
                    .next()
                    .cloned()
            };
            place.kind == Kind::Content
                && path(&self.chat.calls[read]) != self.chat.calls.get(at).and_then(path)
        });
        let mut doubts = Vec::new();
        for (nth, piece) in all.iter().enumerate() {
            let Piece::Text(piece) = *piece else {
                continue;
            };
            let bare = (JSON_KEY.as_ref()).map_or(piece.into(), |it| it.replace_all(piece, " "));
            let mut own = said.lacks(&bare);
            own.retain(|it| it != "total" && !(place.is_live && seen.is_a_header(it)));
            let data = seen.data_in(piece, at);
            let data = data
                .iter()
                .find(|it| it.text.len() > 2 && !said.covers(&it.text) && has(piece, &it.text));
            let has_figures = own.iter().any(|it| is_number(it));
            let is_a_label = nth + 1 < all.len() && own.len() <= LONGEST_LABEL;
            match data {
                Some(datum) if datum.text == piece.trim() && !is_trusted => {
                    doubts.push((pick(&datum.text), Some(datum.call)))
                }
                Some(_) if !is_trusted || has_figures => doubts.push((written(piece), None)),
                _ if has_figures && !is_trusted => {
                    let mut runs = piece
                        .split([' ', '\n', '\t', ';', '|'])
                        .map(|it| it.trim_matches([',', '.', ':']));
                    let is_labelled = own.iter().filter(|it| !is_number(it)).count()
                        <= LONGEST_LABEL
                        && place.is_live;
                    let figure = runs.find(|it| {
                        is_number(it)
                            && said
                                .lacks(piece)
                                .iter()
                                .filter(|it| is_number(it))
                                .eq(&said.lacks(it))
                    });
                    doubts.push((
                        written(figure.filter(|_| is_labelled).unwrap_or(piece)),
                        None,
                    ))
                }
                _ if own
                    .iter()
                    .any(|it| is_number(it) && it.len() > 1 && seen.has_token(it, at)) =>
                {
                    doubts.push((written(piece), None))
                }
                _ if is_trusted || is_a_label => {}
                _ if !own.is_empty() || is_a_verdict && !tokens(piece).is_empty() => {
                    doubts.push((written(piece), None))
                }
                _ => {}
            }
        }
        doubts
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

fn choice_among(values: HashSet<&Option<String>>) -> Unsettled {
    let mut values: Vec<&String> = values.into_iter().flatten().collect();
    values.sort();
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

/// The digits and marks around a year.
fn date_in(text: &str, year: i16) -> Option<&str> {
    let is_of_a_date = |it: char| it.is_ascii_digit() || "-./".contains(it);
    let mut runs = text
        .split(|it| !is_of_a_date(it))
        .map(|it| it.trim_matches(['-', '.', '/']));
    runs.find(|run| (year - 1..=year + 1).any(|it| has(run, &it.to_string())))
}

/// The tokens of what the target was chosen among. Nothing if it is a control, and no choice.
fn rivals(outline: &Outline, line: usize, on: &Locator) -> Option<HashSet<String>> {
    let around = outline.surroundings(line);
    let is_in_a_table = around.row.is_some() && !around.headers.is_empty();
    let is_named_by_data = on.beside.is_none() && DATA_ROLES.contains(&on.role.as_str());
    if is_in_a_menu(outline, line)
        || on.beside.is_none() && !is_named_by_data
        || on.is_field() && !is_in_a_table
    {
        return None;
    }
    let Some(row) = around.row.or((on.role == "option").then_some(line)) else {
        let without = Locator {
            beside: None,
            ..on.clone()
        };
        let alike = without
            .all(outline)
            .ok()
            .filter(|all| all.len() > 1 && on.beside.is_some())?;
        let others = alike.into_iter().filter(|it| *it != line);
        return Some(
            others
                .flat_map(|it| tokens(outline.surroundings(it).cells.first().map_or("", |it| it)))
                .collect(),
        );
    };
    let own = &outline.lines[row];
    // The head of a table, or a row that only lays out a form.
    if own.node.role == "row" && !is_in_a_table {
        return None;
    }
    let is_beside = |at: &usize| outline.lines[*at].depth >= own.depth;
    let before = (0..row).rev().take_while(is_beside);
    let after = (outline.span(row).end..outline.lines.len()).take_while(is_beside);
    let others: HashSet<String> = before
        .chain(after)
        .flat_map(|at| tokens(&outline.lines[at].node.name))
        .collect();
    let has_digits = tokens(&own.node.name)
        .iter()
        .chain(&tokens(&on.name))
        .any(|it| is_number(it));
    (!others.is_empty() || has_digits || is_in_a_table).then_some(others)
}
