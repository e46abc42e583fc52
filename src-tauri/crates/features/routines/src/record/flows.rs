//! Values that a step has because an earlier one gave them.
//!
//! The model copied them, so all that links the two is that they are the same. To keep chance out,
//! a value counts only if the user did not say it and the earlier step was not itself given it.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    path::Path,
};

use deskhand_outline::Outline;
use deskhand_tool::Role;
use serde_json::{Value, json};

use super::{
    calls::Call,
    draft::{Draft, Origin},
    printed, tabular, targets,
    texts::{self, Context, Needle, has},
    tokens::{is_number, tokens},
    twins,
};
use crate::{
    Step,
    format::Read,
    pattern::exactly,
    positions,
    reading::labelled,
    tables::fixed,
    template::{expression, quoted, words},
};

/// Stands for the name of the step that a value comes from, which has none until it is needed.
pub const ITS_NAME: &str = "\u{1}";
/// They describe a call, and are no part of what it found.
const ABOUT_THE_CALL: &[&str] = &[
    "status",
    "exit_code",
    "seconds",
    "bytes",
    "changed",
    "window",
    "app",
    "title",
    "headers",
    "columns",
    "notes",
    "doubts",
    deskhand_table::NEW_READING,
    deskhand_table::WITH_WORDS,
    "ref",
    "log",
    "first_line",
    "last_line",
    "next_offset",
    "stated_rows",
    "unsaved",
    "rows_as_written",
    "offset_seconds",
    "encoding",
    "fields",
];
const SHORTEST: usize = 3;
const DEEPEST: usize = 6;
/// How many of the latest values with one token, pages with it, and whole results are tried.
const LEADS: usize = 16;
const PAGES: usize = 2;
const RESULTS: usize = 12;

/// A value that a later step may have copied.
#[derive(Clone)]
pub struct Lead {
    pub origin: Origin,
    pub needle: Needle,
    /// It is too common to count unless it is all of an argument.
    pub whole_only: bool,
    /// A command or a script printed it, so it may be any file's name.
    pub is_printed: bool,
}

/// What earlier calls gave, by a token of each value, so that a step costs the same in a long chat.
#[derive(Default)]
struct Known {
    leads: HashMap<String, Vec<Lead>>,
    pages: HashMap<String, Vec<usize>>,
    tables: Vec<tabular::Table>,
    /// How many calls it has.
    calls: usize,
}

impl Known {
    fn add(&mut self, leads: Vec<Lead>) {
        // The last is tried first.
        for lead in leads.into_iter().rev() {
            let own = tokens(&lead.needle.text).into_iter();
            if let Some(token) = own.max_by_key(|it| (is_number(it), it.len())) {
                self.leads.entry(token).or_default().push(lead);
            }
        }
    }

    fn catch_up(&mut self, draft: &mut Draft, until: usize) {
        for at in self.calls..until {
            let (call, known) = (&draft.calls[at], self.tables.len());
            if call.role() != Role::Looks && !call.is_void {
                self.add(from_result(draft, at, call));
            }
            let nodes = call.after.iter().flat_map(Outline::nodes);
            let texts = nodes.flat_map(|node| [&node.name].into_iter().chain(&node.value));
            for token in texts.flat_map(|text| tokens(text)) {
                let pages = self.pages.entry(token).or_default();
                pages.extend((pages.last() != Some(&at)).then_some(at));
            }
            tabular::add_tables(draft, at, &mut self.tables);
            let mut grids = self.tables[known..].iter().map(|table| &table.grid);
            draft.has_new_reading |= grids.any(|grid| grid.new_reading(&grid.headers).is_some());
            self.add(tabular::totals(&self.tables[known..]));
        }
        self.calls = self.calls.max(until);
    }

    fn leads(&self, draft: &Draft, given: &str) -> Vec<Lead> {
        let own: BTreeSet<String> = tokens(given).into_iter().collect();
        let leads = own.iter().filter_map(|token| self.leads.get(token));
        let mut leads: Vec<Lead> = leads
            .flat_map(|all| all.iter().rev().take(LEADS))
            .cloned()
            .collect();
        let unsaid = own.iter().filter(|token| !draft.chat.said.has(token));
        let pages = unsaid.filter_map(|token| self.pages.get(token));
        for at in BTreeSet::from_iter(pages.flat_map(|all| all.iter().rev().take(PAGES))) {
            let shown =
                (draft.calls[*at].after.iter()).flat_map(|page| from_page(draft, *at, page, given));
            leads.extend(
                shown.filter(|lead| !draft.chat.seen.was_passed_on(&lead.needle.text, *at)),
            );
        }
        leads
    }
}

pub fn trace(draft: &mut Draft) {
    let mut known = Known::default();
    // Counted from the end, as naming a result may add a step before this one.
    for remaining in (1..=draft.lines.len()).rev() {
        let line = &draft.lines[draft.lines.len() - remaining];
        let (mut step, call) = (line.step.clone(), line.call);
        known.catch_up(draft, call);
        if step.tool.is_none() {
            continue;
        }
        whole_results(draft, call, &mut step);
        let size = given_text(&step).len();
        let parts = tabular::trace(draft, &known.tables, &mut step, size);
        known.add(tabular::totals(&parts));
        let mut leads = known.leads(draft, &given_text(&step));
        leads.retain(|lead| {
            lead.origin.call < call
                && !is_only_a_default(draft, lead, call)
                && !(lead.is_printed && printed::is_a_file(&step, &lead.needle.text))
        });
        follow(draft, leads, &mut step);
        let at = draft.lines.len() - remaining;
        draft.lines[at].step = step;
    }
    known.catch_up(draft, draft.calls.len());
}

/// What a form shows at first may well be what a row of a file says.
fn is_only_a_default(draft: &Draft, lead: &Lead, call: usize) -> bool {
    let shown_by = |after: usize| draft.calls.get(after.checked_sub(1)?);
    let cell = || draft.chat.seen.datum(&lead.needle.text, call);
    matches!(lead.origin.read, Some(Read::Field(_)))
        && cell().is_some_and(|it| shown_by(it.call).is_none_or(|it| !it.is_in_browser()))
}

pub fn given_text(step: &Step) -> String {
    let mut text = String::new();
    texts::each_value(&mut step.clone(), |value, context, _| {
        if !matches!(context, Context::Pattern | Context::Setting) {
            text += &format!("{}\n", texts::plain_text(&words(value)));
        }
    });
    text
}

/// The longest first, and of equals the one that was worked out last.
fn follow(draft: &mut Draft, mut leads: Vec<Lead>, step: &mut Step) {
    leads.sort_by_key(|lead| {
        (
            Reverse(lead.needle.text.len()),
            lead.origin.read.is_some(),
            Reverse(lead.origin.call),
        )
    });
    let given = given_text(step);
    let may_be_there = |lead: &Lead| {
        given.contains(&lead.needle.text)
            || lead.needle.text.contains(|it: char| !it.is_alphanumeric())
    };
    for lead in leads.iter().filter(|it| may_be_there(it)) {
        let Lead {
            origin,
            needle,
            whole_only,
            ..
        } = lead;
        if draft.is_given(&needle.text) {
            continue;
        }
        let mut is_used = false;
        texts::each_value(step, |value, context, _| {
            let may = !matches!(context, Context::Pattern | Context::Setting)
                && (!*whole_only || words(value) == needle.text);
            is_used |= may && needle.put_into(value, context);
        });
        if is_used {
            draft.varying.push(needle.text.clone());
            name_it(draft, origin, step);
            (step.unsettled).extend(twins::among_leads(lead, &leads, draft.calls));
        }
    }
}

pub fn name_it(draft: &mut Draft, origin: &Origin, step: &mut Step) {
    let name = draft.name_of(origin);
    texts::rewrite_expressions(step, |inside| inside.replace(ITS_NAME, &name));
}

/// Lists and objects that were passed on as they came.
fn whole_results(draft: &mut Draft, call: usize, step: &mut Step) {
    let has_a_list = step.with.values().any(Value::is_array);
    let earlier = (0..call).rev().take(if has_a_list { RESULTS } else { 0 });
    for earlier in earlier {
        let (result, mut is_used) = (draft.calls[earlier].result(), false);
        let own = Value::from(draft.calls[earlier].arguments.clone());
        for (path, part) in parts(&result, ITS_NAME.into(), 2) {
            let is_big = part
                .as_array()
                .is_some_and(|items| items.len() > 1 || items.iter().any(Value::is_array));
            if is_big
                && !parts(&own, String::new(), 2)
                    .iter()
                    .any(|(_, given)| *given == part)
            {
                for given in step.with.values_mut().filter(|given| *given == part) {
                    (*given, is_used) = (expression(&path).into(), true);
                }
            }
        }
        if is_used {
            name_it(draft, &Origin::new(earlier, None), step);
        }
    }
}

/// A value and all that is in it, each with the expression that reaches it.
pub fn parts(value: &Value, path: String, depth: usize) -> Vec<(String, &Value)> {
    let inner: Vec<(String, &Value)> = match value {
        _ if depth == 0 => Vec::new(),
        // A sheet goes by its name, as another may come before it.
        Value::Array(sheets) if sheets.len() > 1 && path == member(ITS_NAME, "sheets") => {
            let named = |sheet: &Value| {
                let name = quoted(&words(&sheet["name"]));
                format!(r#"({path} | selectattr("name", "eq", {name}) | list)[0]"#)
            };
            sheets.iter().map(|sheet| (named(sheet), sheet)).collect()
        }
        Value::Array(items) => (0..)
            .zip(items)
            .map(|(at, item)| (format!("{path}[{at}]"), item))
            .collect(),
        Value::Object(map) => {
            let is_own = |key: &&String| path == ITS_NAME && ABOUT_THE_CALL.contains(&key.as_str());
            map.iter()
                .filter(|(key, _)| !is_own(key))
                .map(|(key, item)| (member(&path, key), item))
                .collect()
        }
        _ => Vec::new(),
    };
    let inner = inner
        .into_iter()
        .flat_map(|(path, item)| parts(item, path, depth - 1));
    [(path, value)].into_iter().chain(inner).collect()
}

pub fn member(path: &str, key: &str) -> String {
    let is_word = key.starts_with(|it: char| it.is_ascii_alphabetic())
        && key
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_');
    if is_word {
        format!("{path}.{key}")
    } else {
        format!("{path}[{}]", quoted(key))
    }
}

fn from_result(draft: &Draft, at: usize, call: &Call) -> Vec<Lead> {
    let (result, own) = (
        call.result(),
        Value::from(call.arguments.clone()).to_string(),
    );
    let (computes, mut leads) = (
        matches!(
            call.role(),
            Role::Computes | Role::Asks | Role::Runs | Role::Scripts
        ),
        Vec::new(),
    );
    let has_many_rows = result["rows"].get(1).is_some();
    let lists_files = printed::lists_files(call, &own);
    let mut listing: Option<String> = None;
    for (path, value) in parts(&result, ITS_NAME.into(), DEEPEST) {
        let key = path.trim_start_matches(ITS_NAME);
        // The nth of many rows is no value to come back to. If the chat used each, that is a loop.
        let is_listed = has_many_rows && key.starts_with(".rows");
        let is_page = call.is_in_browser() && key == ".url";
        if is_listed || is_page || key == ".text" && !call.outcome.data.is_null() {
            continue;
        }
        let is_pick = listing.as_ref().is_some_and(|list| path.starts_with(list));
        if let Some(items) = value.as_array()
            && !is_pick
            && positions::is_a_pick(&path.replace(ITS_NAME, "step"), items)
        {
            listing = Some(format!("{path}["));
        }
        let is_printed = key == ".output" || key.starts_with(".value") && !call.is_in_browser();
        // The place of one among several says nothing of why it was taken.
        if is_pick || is_printed && lists_files && !value.is_number() {
            continue;
        }
        let needles = match value {
            Value::Number(number) => spellings(number.as_f64().unwrap_or_default(), &path, None),
            Value::String(_) if key == ".result" && result["value"].is_number() => Vec::new(),
            Value::String(text) => {
                let short = Path::new(text)
                    .is_absolute()
                    .then(|| draft.source.places.short(Path::new(text)));
                let is_echo = short.as_ref().is_some_and(|short| has(&own, short));
                let trimmed = (text.trim() != text)
                    .then(|| Needle::new(text.trim(), &format!("{path} | trim")));
                let texts = [text].into_iter().chain(&short).filter(|_| !is_echo);
                texts
                    .map(|text| Needle::new(text, &path))
                    .chain(trimmed)
                    .collect()
            }
            _ => Vec::new(),
        };
        for needle in needles
            .into_iter()
            .filter(|needle| !needle.text.trim().is_empty() && !has(&own, &needle.text))
        {
            let is_word = needle.text.chars().all(char::is_alphabetic);
            let is_short = needle.text.chars().count() < SHORTEST;
            if computes || !is_short {
                let whole_only = !computes && is_word || needle.text.len() == 1;
                leads.push(Lead {
                    origin: Origin::new(at, None),
                    needle,
                    whole_only,
                    is_printed,
                });
            }
        }
    }
    leads
}

/// The ways in which a number is written. Of two that read alike, the one with `usual` places counts.
pub fn spellings(number: f64, path: &str, usual: Option<usize>) -> Vec<Needle> {
    let text = number.to_string();
    let has_cents = text.split_once('.').is_some_and(|(_, it)| it.len() == 2);
    let bare = match has_cents {
        true => Needle::new(&text, &format!("{path} | cents")),
        false => Needle {
            is_number: true,
            ..Needle::new(&text, path)
        },
    };
    let fixed = |places: usize, marks: &[&str]| {
        let text = fixed(
            number,
            places,
            marks.first().unwrap_or(&""),
            marks.get(1).unwrap_or(&"."),
        );
        let marks: String = marks
            .iter()
            .map(|mark| format!(", {}", quoted(mark)))
            .collect();
        Needle::new(&text, &format!("{path} | fixed({places}{marks})"))
    };
    let mut all: Vec<Needle> = usual
        .map(|places| fixed(places, &[]))
        .into_iter()
        .chain([bare])
        .collect();
    for places in [2, 1] {
        all.extend([&[][..], &[","], &["", ","], &[".", ","]].map(|marks| fixed(places, marks)));
    }
    all.extend((number.fract() == 0.0).then(|| fixed(0, &[","])));
    all
}

/// Labelled values, and codes inside sentences, that `given` has too.
fn from_page(draft: &Draft, at: usize, outline: &Outline, given: &str) -> Vec<Lead> {
    let is_there = |value: &str| value.chars().count() >= SHORTEST && has(given, value);
    let has_digit = |text: &str| text.contains(|it: char| it.is_ascii_digit());
    let mut reads = Vec::new();
    for (label, value) in labelled(outline) {
        let is_label =
            label.ends_with(':') || !label.is_empty() && !has_digit(&label) && label.len() <= 40;
        reads.extend((is_label && is_there(&value)).then(|| (Read::After(exactly(&label)), value)));
    }
    for (line, node) in outline.nodes().enumerate() {
        if let Some(value) = node
            .value
            .as_ref()
            .filter(|value| node.reference.is_some() && is_there(value))
        {
            reads.push((
                Read::Field(targets::describe(outline, line, draft.chat)),
                value.clone(),
            ));
        }
        let labelled = node.name.split_once(": ").map(|(_, value)| value);
        let codes = node
            .name
            .split(' ')
            .map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()))
            .filter(|word| has_digit(word));
        for value in labelled
            .into_iter()
            .chain(codes)
            .filter(|value| node.role != "row" && is_there(value))
        {
            if let Some((before, after)) = node
                .name
                .split_once(value)
                .filter(|(before, _)| before.contains(char::is_alphabetic) && !has_digit(before))
            {
                let after = deskhand_outline::shape(&exactly(after));
                reads.push((
                    Read::Text(format!("{}*{after}", exactly(before))),
                    value.to_owned(),
                ));
            }
        }
    }
    let reads = reads.into_iter().filter(|(read, value)| {
        read.from(outline) == Ok(value.as_str().into()) && !json!(read).to_string().contains("{{")
    });
    let reads: Vec<(Read, String)> = reads.collect();
    // Where several labels have the same value, nothing says which was meant.
    let is_sure = |(read, value): &&(Read, String)| {
        let rivals = reads
            .iter()
            .filter(|(other, same)| same == value && other != read);
        rivals
            .into_iter()
            .all(|(other, _)| std::mem::discriminant(other) != std::mem::discriminant(read))
    };
    let lead = |(read, value): (Read, String)| Lead {
        origin: Origin::new(at, Some(read)),
        whole_only: !has_digit(&value),
        is_printed: false,
        needle: Needle::new(&value, ITS_NAME),
    };
    reads.iter().filter(is_sure).cloned().map(lead).collect()
}
