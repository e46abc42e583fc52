//! From a chat's journal to a routine.
//!
//! Each call that worked becomes a step. Then, in this order: passwords are taken out, values are
//! traced to the results that they came from, repeats become loops, dead ends go, and the
//! parameters are put in.

mod calls;
mod dead_ends;
mod draft;
mod flows;
mod listed;
mod lists;
mod loops;
mod merging;
mod notes;
mod pages;
mod parameters;
mod picks;
mod rights;
mod secrets;
mod short_numbers;
mod signing_in;
mod steps;
mod tabular;
mod targets;
mod texts;
mod upgrade;

use deskhand_protocol::{Entry, Event, Params};
use deskhand_redact::Redactor;
use deskhand_tool::{Places, Registry, shortened};

pub(crate) use merging::put_row_in;
pub use secrets::Secret;
pub(crate) use texts::has;

use self::draft::Draft;
use crate::{Routine, positions};

pub struct Source<'a> {
    /// The routine's, for its keychain entries.
    pub name: &'a str,
    pub entries: &'a [Entry],
    /// Each of these values becomes a parameter wherever the chat used it.
    pub params: &'a Params,
    /// Names that the steps' results may not take.
    pub taken: Vec<String>,
    pub places: &'a Places,
    pub registry: &'a Registry,
    /// What the chat knew for a secret. The entries hold each as it was written.
    pub secrets: Redactor,
}

#[derive(Debug)]
pub struct Recording {
    pub routine: Routine,
    /// For the keychain.
    pub secrets: Vec<Secret>,
    /// Values that could be parameters, each under a name that fits it.
    pub suggested: Vec<(String, String)>,
    /// The parameters whose value no step has.
    pub unused: Vec<String>,
    /// How many calls are no step.
    pub left_out: usize,
}

pub fn record(source: &Source) -> Result<Recording, String> {
    let (calls, made) = calls::of(source.entries, source.registry);
    let said: Vec<&str> = (source.entries.iter())
        .filter_map(|entry| match (&entry.event, &entry.parent) {
            (Event::UserMessage { text } | Event::Steered { text }, None) => Some(text.as_str()),
            _ => None,
        })
        .collect();
    let mut draft = Draft::new(source, &calls, said.join("\n"));
    // A chat of version 0.1.0 got other values than its routine would, and has no such mark.
    let has_mark = |entry: &Entry| matches!(&entry.event, Event::CallFinished { outcome, .. } if outcome.data.get(deskhand_table::NEW_READING).is_some());
    let mut routine = Routine {
        new_reading: source.entries.iter().any(has_mark),
        ..Routine::default()
    };
    let mut secrets = secrets::Secrets::of(&draft);
    secrets.take_out_given(&mut draft, &mut routine.params);
    dead_ends::drop_overwritten(&mut draft);
    flows::trace(&mut draft);
    dead_ends::drop_unused(&mut draft);
    secrets.take_out_the_rest(&mut draft, &mut routine.params);
    loops::fold(&mut draft);
    dead_ends::drop_detours(&mut draft);
    signing_in::mark(&mut draft);
    if draft.lines.is_empty() {
        return Err("Nothing was done in this chat that a routine could repeat. Do the job in a chat first.".into());
    }
    picks::refuse(&draft)?;
    let unused = parameters::put_in(&mut draft, &mut routine.params)?;
    notes::add(&mut draft);
    picks::annotate(&mut draft);
    routine.rights = rights::needed(&draft);
    let about = secrets.redacted(said.first().copied().unwrap_or_default());
    routine.about = shortened(&about, 200);
    let suggested = parameters::suggested(&draft);
    let left_out = made.saturating_sub(draft.kept_calls().len());
    routine.new_reading |= draft.has_new_reading;
    routine.steps = draft.into_steps();
    positions::check_scripts(&routine.steps)
        .map_err(|why| format!("The routine was not saved. {why}"))?;
    let secrets = secrets.finish(&mut routine)?;
    Ok(Recording {
        routine,
        secrets,
        suggested,
        unused,
        left_out,
    })
}
