//! A routine with the step that it stopped at replaced by what the assistant did instead.

use deskhand_protocol::{Event, Params};
use serde_json::Value;

use crate::{
    Progress, Recording, Routine, Secret, Source, Step, format::ROW, record, record::put_row_in,
    replay::result_of, template::words,
};

pub struct Repaired {
    /// The file as it should become.
    pub text: String,
    pub secrets: Vec<Secret>,
    /// Where the run goes on.
    pub progress: Progress,
}

/// `source` holds the calls since the stop. Its own `params` and `taken` are not used.
pub fn repair(
    (routine, text): (&Routine, &str),
    progress: &Progress,
    source: Source,
) -> Result<Repaired, String> {
    let is_param = |(name, _): &(&String, &Value)| routine.params.contains_key(*name);
    let params: Params = progress
        .values
        .iter()
        .filter(is_param)
        .map(|(name, value)| (name.clone(), words(value)))
        .collect();
    let mut repaired = routine.clone();
    let mut taken: Vec<String> = routine.params.keys().cloned().collect();
    crate::format::each_step(&mut repaired.steps, &mut |step| {
        taken.extend(step.name.clone())
    });
    let (entries, registry) = (source.entries, source.registry);
    let recording = record(&Source {
        params: &params,
        taken,
        ..source
    });
    let Recording {
        routine: mut new,
        secrets,
        ..
    } = recording.map_err(|_| "Nothing was done since the routine stopped. Do its step first.")?;
    if let Some(Value::Object(row)) = progress.values.get(ROW) {
        put_row_in(&mut new.steps, row);
    }
    new.drop_evidence();

    let gone = || "The routine has been changed since it stopped. Run it again.".to_owned();
    let (at, outer) = progress.path.split_last().ok_or_else(gone)?;
    let steps = outer
        .iter()
        .try_fold(&mut repaired.steps, |steps, at| {
            steps.get_mut(*at).map(|step| &mut step.steps)
        })
        .ok_or_else(gone)?;
    let (old, later) = steps
        .get(*at..)
        .and_then(<[Step]>::split_first)
        .ok_or_else(gone)?;
    // The assistant may have gone on with steps that are still right.
    let is_same = |done: &Step, step: &Step| {
        done.tool == step.tool
            && done.on.as_ref().map(|on| &on.name) == step.on.as_ref().map(|on| &on.name)
    };
    let ends_with = |count: &usize| {
        new.steps[new.steps.len() - count..]
            .iter()
            .zip(later)
            .all(|(done, step)| is_same(done, step))
    };
    let ahead = (0..=later.len().min(new.steps.len() - 1))
        .rev()
        .find(ends_with)
        .unwrap_or(0);
    new.steps.truncate(new.steps.len() - ahead);
    if progress.was_made {
        // Its call was made, so it stays, without the outcome that did not come.
        new.steps.insert(
            0,
            Step {
                expect: Default::default(),
                ..old.clone()
            },
        );
    } else if let Some(last) = new.steps.iter_mut().rfind(|step| step.tool == old.tool) {
        last.name = old.name.clone().or(last.name.take());
        last.signs_in = old.signs_in;
        // What it types or writes may come from earlier steps, which the assistant saw only as values.
        if last.with.keys().eq(old.with.keys()) && old.on.is_some() {
            last.with.clone_from(&old.with);
        }
    }
    // The row, or the step that it replaces, may have given what the assistant saw only as a value.
    for step in &mut new.steps {
        let text = serde_json::json!([step.with, step.fields, step.on]).to_string();
        let is_left = |value: &String| text.contains(&deskhand_redact::in_json(value));
        (step.unsettled).retain(|open| open.value.as_ref().is_none_or(is_left));
    }
    let mut progress = Progress {
        was_made: false,
        acted: true,
        ..progress.clone()
    };
    let result = entries.iter().rev().find_map(|entry| match &entry.event {
        Event::CallFinished { tool, outcome, .. } if old.is(tool) && outcome.is_ok() => {
            Some(result_of(outcome))
        }
        _ => None,
    });
    progress.values.extend(old.name.clone().zip(result));
    progress.path = [outer, &[at + new.steps.len() + ahead]].concat();
    let count = new.steps.len();
    steps.splice(*at..=*at, new.steps);
    repaired.params.extend(
        new.params
            .into_iter()
            .filter(|(name, _)| !routine.params.contains_key(name)),
    );
    repaired.rights.extend(
        new.rights
            .into_iter()
            .filter(|rule| !routine.rights.contains(rule)),
    );
    repaired.check()?;
    Ok(Repaired {
        text: repaired.text_from(text, &[outer, &[*at]].concat(), count, registry),
        secrets,
        progress,
    })
}
