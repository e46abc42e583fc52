//! From a chat's journal to a routine.
//!
//! Each call that worked becomes a step. Then, in this order: passwords are taken out, values are
//! traced to the results that they came from, repeats become loops, dead ends go, and the
//! parameters are put in. Whatever is then left without a source is marked as unsettled.

pub(crate) mod calls;
mod dead_ends;
mod draft;
mod flows;
pub(crate) mod forms;
mod lists;
mod loops;
mod merging;
pub(crate) mod outcomes;
mod padding;
mod pages;
mod parameters;
mod printed;
mod relying;
pub(crate) mod rights;
mod secrets;
mod seen;
mod short_numbers;
mod signing_in;
pub(crate) mod sources;
mod steps;
mod tabular;
pub(crate) mod targets;
pub(crate) mod texts;
pub(crate) mod tokens;
mod twins;
mod upgrade;

use std::sync::Arc;

use deskhand_protocol::{Entry, Event, Params};
use deskhand_redact::Redactor;
use deskhand_tool::{Places, Registry, Role, shortened};

pub(crate) use merging::put_row_in;
pub use secrets::Secret;
pub(crate) use texts::has;

use self::{calls::Call, draft::Draft, seen::Seen, tokens::Said};
use crate::{Routine, positions};

/// Of the first message. It is all that a model step knows of the job.
const LONGEST_ABOUT: usize = 500;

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
    pub(crate) chat: Arc<Chat>,
    /// Knows every secret of the chat.
    pub(crate) hidden: Redactor,
    /// The secret parameters, with the values that the chat's calls have.
    pub(crate) secret_values: Params,
}

/// What a chat said, did and saw.
#[derive(Debug)]
pub struct Chat {
    pub calls: Vec<Call>,
    pub said: Said,
    pub seen: Seen,
    pub params: Params,
    /// The day on which it began.
    pub today: jiff::civil::Date,
}

impl Chat {
    /// The first call that read content, and that a routine does not make.
    pub fn first_judged(&self, is_made: impl Fn(usize) -> bool) -> Option<usize> {
        let is_content = |call: &Call| {
            let lists = |key: &&str| call.outcome.data[key].is_array();
            call.role() == Role::Reads && !positions::LISTINGS.iter().any(lists)
        };
        (0..self.calls.len()).find(|at| is_content(&self.calls[*at]) && !is_made(*at))
    }
}

pub fn record(source: &Source) -> Result<Recording, String> {
    let (calls, made) = calls::of(source.entries, source.registry);
    let said: Vec<&str> = (source.entries.iter())
        .filter_map(|entry| match (&entry.event, &entry.parent) {
            (Event::UserMessage { text } | Event::Steered { text }, None) => Some(text.as_str()),
            _ => None,
        })
        .collect();
    let attached = source.entries.iter().flat_map(|entry| match &entry.event {
        Event::Attached { attachments } => attachments.as_slice(),
        _ => &[],
    });
    let names = attached.clone().filter_map(|it| it.path.as_deref());
    let spoken = said
        .iter()
        .copied()
        .chain(names)
        .chain(source.params.values().map(String::as_str));
    let began = source.entries.first().map_or(0, |entry| entry.at);
    let began = jiff::Timestamp::from_millisecond(began).unwrap_or_default();
    let chat = Chat {
        seen: Seen::of(
            &calls,
            &attached
                .map(|it| format!("{}\n", it.text))
                .collect::<String>(),
        ),
        calls,
        said: Said::new(Vec::from_iter(spoken).join("\n")),
        params: source.params.clone(),
        today: began.to_zoned_datetime(jiff::tz::TimeZone::system()).date(),
    };
    let mut draft = Draft::new(source, &chat);
    // A chat of version 0.1.0 got other values than its routine would, and has no such mark.
    let has_mark = |entry: &Entry| matches!(&entry.event, Event::CallFinished { outcome, .. } if outcome.data.get(deskhand_table::NEW_READING).is_some());
    let mut routine = Routine {
        new_reading: source.entries.iter().any(has_mark),
        ..Routine::default()
    };
    let mut secrets = secrets::Secrets::of(&draft);
    secrets.take_out_given(&mut draft, &mut routine.params);
    flows::trace(&mut draft);
    dead_ends::drop_unused(&mut draft);
    secrets.take_out_the_rest(&mut draft, &mut routine.params);
    loops::fold(&mut draft);
    dead_ends::drop_detours(&mut draft);
    signing_in::mark(&mut draft);
    if draft.lines.is_empty() {
        return Err("Nothing was done in this chat that a routine could repeat. Do the job in a chat first.".into());
    }
    let unused = parameters::put_in(&mut draft, &mut routine.params)?;
    relying::guard_extents(&mut draft);
    relying::guard_columns(&mut draft);
    relying::mark_the_unsettled(&mut draft);
    let varies = |part: &str| draft.varying.iter().any(|value| has(part, value));
    let needed = draft
        .lines
        .iter()
        .map(|line| line.call)
        .chain(draft.kept_calls());
    routine.rights = rights::needed(needed.map(|at| &chat.calls[at]), &varies, source.places);
    let about = secrets.redacted(said.first().copied().unwrap_or_default());
    routine.about = shortened(&about, LONGEST_ABOUT);
    let suggested = parameters::suggested(&draft);
    let left_out = made.saturating_sub(draft.kept_calls().len());
    routine.new_reading |= draft.has_new_reading;
    routine.steps = draft.into_steps();
    outcomes::expect_exact_options(&mut routine.steps, &chat.calls);
    let (hidden, secret_values) = (secrets.all(), secrets.by_name());
    let secrets = secrets.finish(&mut routine)?;
    Ok(Recording {
        routine,
        secrets,
        suggested,
        unused,
        left_out,
        chat: Arc::new(chat),
        hidden,
        secret_values,
    })
}
