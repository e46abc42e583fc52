//! Filling in a PDF form: which field gets what.

mod fields;
mod looks;
mod scripts;
mod writing;

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::child::Failure;
use deskhand_tool::shortened;
use lopdf::Permissions;

use self::fields::{Checked, Field, Kind, MULTI_LINE, READ_ONLY, Setting};
use super::file::{self, Node};
use crate::{
    Result,
    fill::{Answers, Filled, Value},
};

/// By the places of their fields.
type Settings = BTreeMap<usize, Setting>;

fn refusal(faults: &[String]) -> Failure {
    Failure::Invalid(format!("cannot take these values: {}.", faults.join(". ")))
}

pub(crate) fn fill(bytes: &[u8], answers: &mut Answers) -> Result<Filled> {
    let rights = Permissions::FILLABLE | Permissions::ANNOTABLE;
    let file = file::open(bytes, rights, "filling it in")?;
    let fields = fields::all(&file);
    if fields.iter().all(|it| it.kind == Kind::Button) {
        return Err(Failure::Invalid(
            "has no form fields: it is a flat page or a scan, which cannot be filled in here. Ask for a fillable PDF or a Word file.".into(),
        ));
    }
    let (mut settings, mut faults, mut warnings) = (Settings::new(), Vec::new(), Vec::new());
    for (at, field) in fields
        .iter()
        .enumerate()
        .filter(|it| it.1.kind != Kind::Button)
    {
        answers.is_exact = field.has_look_alike;
        // What the form holds already would pass for this row's own.
        let is_filled = field
            .stored(&field.current())
            .iter()
            .any(|it| !it.is_empty() && it != "Off");
        let is_needed = is_filled && answers.is_blank(&field.names);
        if let Some(value) = answers.get(&field.names, &field.about(), is_needed) {
            match setting(field, &value, answers.language.shown(&value)) {
                Ok(setting) => drop(settings.insert(at, setting)),
                Err(why) => faults.push(format!("\"{}\" {why}", field.name())),
            }
        }
    }
    if faults.is_empty() && !settings.is_empty() {
        faults = calculate(&fields, &mut settings, answers, &mut warnings);
    }
    let signatures = Vec::from_iter(fields.iter().filter(|it| it.widgets[0].is_signed()));
    for field in settings.keys().map(|at| &fields[*at]) {
        let is_locked = signatures.iter().any(|it| locks(it, field.name()));
        faults.extend(
            is_locked.then(|| format!("\"{}\" is locked by a digital signature", field.name())),
        );
    }
    if !faults.is_empty() {
        return Err(refusal(&faults));
    }
    let bytes = writing::write(
        bytes,
        &file,
        &fields,
        &settings,
        !signatures.is_empty(),
        &mut warnings,
    )?;
    // What it holds goes into the new file too, or is replaced there.
    let told = fields
        .iter()
        .enumerate()
        .filter(|it| it.1.kind != Kind::Button)
        .filter_map(|(at, field)| {
            let old = field.current();
            let old = field
                .stored(&old)
                .iter()
                .any(|it| !it.is_empty() && it != "Off")
                .then(|| field.words(&old));
            let words = match (settings.get(&at).map(|it| field.words(it)), old) {
                (Some(new), Some(old)) if new != old => format!("{new} (was: {old})"),
                (None, Some(old)) => format!("{old} (as it was)"),
                (new, _) => new?,
            };
            let name = field.name();
            Some((
                field
                    .label()
                    .map_or(name.into(), |it| format!("{it} ({name})")),
                words,
            ))
        });
    Ok(Filled {
        bytes,
        fields: told.collect(),
        warnings,
        ..Filled::default()
    })
}

fn setting(field: &Field, value: &Value, text: String) -> Checked<Setting> {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\t', " ");
    if field.has(READ_ONLY) && field.script("C").is_empty() {
        return Err("is read-only".into());
    }
    let stored = match field.setting(value, text)? {
        Setting::Text { stored, .. } => stored,
        chosen => return Ok(chosen),
    };
    let setting = scripts::formatted(&field.script("F"), value, &stored)?;
    let stored = field.stored(&setting).concat();
    scripts::validate(&field.script("V"), &stored)?;
    match (field.most_characters(), stored.chars().count()) {
        (Some(most), count) if count > most => Err(format!(
            "takes at most {most} characters, and \"{}\" has {count}",
            shortened(&stored, 60)
        )),
        _ if stored.contains('\n') && !field.has(MULTI_LINE) => Err("has only one line".into()),
        _ if stored.contains(|it: char| it.is_control() && it != '\n') => {
            Err("cannot show control characters".into())
        }
        _ => Ok(setting),
    }
}

/// A name stands for its field, and for those within that.
fn covers(name: &str, field: &str) -> bool {
    field
        .strip_prefix(name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether filling in the field `name` would break this signature.
fn locks(signature: &Field, name: &str) -> bool {
    let terms = signature
        .get("V")
        .at("Reference")
        .items()
        .into_iter()
        .map(|it| it.at("TransformParams"));
    terms.chain([signature.get("Lock")]).any(|lock: Node| {
        let is_listed = lock
            .at("Fields")
            .items()
            .iter()
            .any(|it| covers(&it.text(), name));
        lock.at("P").integer() == 1
            || match lock.at("Action").bytes() {
                b"All" => true,
                b"Include" => is_listed,
                b"Exclude" => !is_listed,
                _ => false,
            }
    })
}

/// Adds the fields that follow from others, since few viewers calculate and none on opening. Gives the faults.
fn calculate(
    fields: &[Field],
    settings: &mut Settings,
    answers: &Answers,
    warnings: &mut Vec<String>,
) -> Vec<String> {
    let order = Node::root(fields[0].widgets[0].file)
        .at("AcroForm")
        .at("CO")
        .items();
    let rank = |field: &Field| {
        order
            .iter()
            .position(|it| it.id.is_some_and(|id| field.holders().contains(&id)))
    };
    let scripts = fields.iter().map(|it| it.script("C")).enumerate();
    let mut scripts = Vec::from_iter(scripts.filter(|it| !it.1.is_empty()));
    scripts.sort_by_cached_key(|it| rank(&fields[it.0]).unwrap_or(usize::MAX));
    let given = BTreeSet::from_iter(settings.keys().copied());
    // A form's order is often wrong, so it takes as many rounds as the longest chain.
    for _ in 0..=scripts.len() {
        let (before, mut faults) = (settings.clone(), Vec::new());
        warnings.clear();
        for (at, script) in &scripts {
            let (field, name) = (&fields[*at], fields[*at].name());
            let (result, is_stale) = evaluate(script, fields, settings);
            let text = result.map(|it| {
                if it.is_finite() {
                    scripts::written(it)
                } else {
                    String::new()
                }
            });
            let value = Value {
                number: result,
                ..Value::default()
            };
            let own = text.map(|text| scripts::formatted(&field.script("F"), &value, &text));
            match own {
                Some(Ok(own)) if given.contains(at) => {
                    let (its, words) = (&settings[at], field.words(&own));
                    let is_same = field.words(its) == words || scripts::number(&field.stored(its).concat()) == result;
                    faults.extend((!is_same).then(|| format!("\"{name}\" is calculated, and comes to {words}. Leave it out")));
                }
                _ if given.contains(at) || !is_stale => {}
                Some(Ok(own)) => drop(settings.insert(*at, own)),
                _ if answers.leaves(&field.names) => warnings.push(format!("\"{name}\" was not calculated anew, and may be out of date.")),
                _ => faults.push(format!(
                    "\"{name}\" is calculated by the form's own code, which is not run here. Give its value too, or null to leave it as it is. The code is: {}",
                    shortened(script.trim(), 600)
                )),
            }
        }
        if *settings == before {
            return faults;
        }
    }
    vec!["its calculations go round in a circle".into()]
}

/// The result if it can be had, and whether it may depend on what has changed.
fn evaluate(script: &str, fields: &[Field], settings: &Settings) -> (Option<f64>, bool) {
    let mut is_stale = false;
    let result = scripts::calculated(script, &mut |name| {
        let named = fields
            .iter()
            .enumerate()
            .filter(|it| covers(name, it.1.name()));
        let numbers = named.map(|(at, field)| {
            is_stale |= settings.contains_key(&at);
            let setting = settings
                .get(&at)
                .cloned()
                .unwrap_or_else(|| field.current());
            scripts::number(&field.stored(&setting).concat()).unwrap_or(0.0)
        });
        Some(Vec::from_iter(numbers)).filter(|it| !it.is_empty())
    });
    if result.is_some() {
        return (result, is_stale);
    }
    // Code may also put a field's name together, or leave the work to a function.
    let asked = Vec::from_iter(script.split("getField(").skip(1).map(|rest| {
        let name = rest
            .split_once(')')?
            .0
            .trim()
            .strip_prefix(['"', '\''])?
            .strip_suffix(['"', '\''])?;
        (!name.contains(['"', '\'', '\\'])).then_some(name)
    }));
    let has_changed = |name: &str| settings.keys().any(|at| covers(name, fields[*at].name()));
    (
        None,
        asked.is_empty() || asked.into_iter().any(|it| it.is_none_or(has_changed)),
    )
}
