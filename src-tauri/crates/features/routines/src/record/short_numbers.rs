//! A parameter such as 2, which may stand in a chat by chance as well.

use std::{collections::BTreeSet, sync::LazyLock};

use deskhand_tool::Kind;
use regex::{Captures, Regex};
use serde_json::Value;

use super::{draft::Draft, texts};
use crate::{Step, template::words};

/// Stands where the number is not the parameter, while that is put in.
const MASK: &str = "\u{2}";
const LONGEST: usize = 3;

static DATE_OR_TIME: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\d+([-/.]\d+){2,}|\d{4}-\d\d?|\d+:\d\d").ok());

/// Hides the number in dates, and under labels that are not the parameter's.
pub fn mask(draft: &mut Draft, name: &str, number: &str) -> Result<(), String> {
    if number.len() > LONGEST || !number.bytes().all(|it| it.is_ascii_digit()) {
        return Ok(());
    }
    let masked = |text: &str| texts::replaced(text, number, |_| Some(MASK.into()));
    change_texts(draft, |text| match DATE_OR_TIME.as_ref() {
        Some(pattern) => pattern
            .replace_all(text, |found: &Captures| masked(&found[0]))
            .into(),
        None => text.into(),
    });
    let mut labels = BTreeSet::new();
    draft.each_step(|step| {
        each_place(step, number, |label| {
            labels.insert(label.to_owned());
            false
        });
    });
    let mut fitting = labels
        .iter()
        .filter(|label| abbreviates(name, label) || abbreviates(label, name));
    match (fitting.next(), fitting.next()) {
        _ if labels.len() < 2 => {}
        (Some(own), None) => draft.each_step(|step| each_place(step, number, |label| label != own)),
        _ => {
            return Err(format!(
                "{number} stands in several places: {}. Name the parameter after the one that you mean.",
                Vec::from_iter(labels).join(", ")
            ));
        }
    }
    Ok(())
}

pub fn unmask(draft: &mut Draft, number: &str) {
    change_texts(draft, |text| text.replace(MASK, number));
}

fn change_texts(draft: &mut Draft, change: impl Fn(&str) -> String) {
    draft.each_step(|step| {
        texts::each_value(step, |value, _, _| {
            if let Value::String(text) = value {
                *text = texts::with_text(text, |text, _| change(text));
            }
        });
    });
}

/// Gives the label of each field and part of an address that is this number, and masks those that `hides`.
fn each_place(step: &mut Step, number: &str, mut hides: impl FnMut(&str) -> bool) {
    let declared = step.declared.clone();
    let [text, url] =
        [Kind::Content, Kind::Url].map(|kind| declared.parameter(kind).unwrap_or_default());
    let typed = step
        .on
        .as_ref()
        .map(|on| &on.name)
        .zip(step.with.get_mut(text));
    let fields = step
        .fields
        .iter_mut()
        .map(|field| (&field.on.name, &mut field.value));
    for (label, value) in fields.chain(typed) {
        if words(value) == number && hides(label) {
            *value = MASK.into();
        }
    }
    if let Some(Value::String(url)) = step.with.get_mut(url) {
        let part = |part: &str| match part.trim_end_matches('&').split_once('=') {
            Some((key, value)) if value == number && hides(key) => {
                part.replace(&format!("={number}"), &format!("={MASK}"))
            }
            _ => part.to_owned(),
        };
        *url = url.split_inclusive(['?', '&']).map(part).collect();
    }
}

/// As "qty" does "Quantity".
fn abbreviates(short: &str, long: &str) -> bool {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|it: char| !it.is_alphanumeric(), "")
    };
    let (short, long) = (letters(short), letters(long));
    let mut rest = long.chars();
    !short.is_empty()
        && (short.len() > 2 && long.contains(&short)
            || short.chars().next() == long.chars().next()
                && short.chars().all(|letter| rest.any(|it| it == letter)))
}
