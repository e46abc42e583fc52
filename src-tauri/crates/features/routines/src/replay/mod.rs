//! Running a routine: each step waits for its target, acts through the registry, and checks.

mod acting;
mod calling;
mod checking;
mod computing;
mod loops;
mod rehearsal;
mod shifts;
mod signing_in;
mod surface;

use std::{
    collections::{BTreeMap, HashSet},
    pin::Pin,
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use deskhand_protocol::{ImageRef, Outcome, Params, RunStatus, Status};
use deskhand_tool::{Gesture, Kind, Registry, Session};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::{calling::Caller, shifts::Shifts};
pub(crate) use self::{
    checking::error_status, rehearsal::Rehearsal, shifts::deleted_by, surface::Sight,
};
use crate::{
    Routine, Step,
    format::{Phrases, number, walk},
    limits,
    new_reading::UNCONFIRMED,
    reading::{columns_of, extent_of},
    template::{Values, fill_text},
};

/// Whoever runs a routine. A run that only rehearses needs nothing but the model.
#[async_trait]
pub trait Watcher: Send + Sync {
    /// Before a step has any effect. `acts` says that doing it twice may do harm.
    async fn step(&self, _number: &str, _words: &str, _acts: bool) -> Result<(), String> {
        Ok(())
    }

    /// The run waits for the user, for this reason, or else goes on.
    fn waiting(&self, _why: Option<&str>) {}

    /// The value of a keychain entry, if the user lets it go to this site or app.
    async fn secret(&self, entry: &str, _place: &str) -> Result<String, (RunStatus, String)> {
        let why = format!("The secret {entry} is only given to a real run.");
        Err((RunStatus::Halted, why))
    }

    /// The model's reply, with no tools. The messages are the asker's and the model's in turn.
    async fn consult(&self, system: &str, messages: &[String]) -> Result<String, String>;

    /// Nobody may be there for hours, so it goes on waiting.
    fn is_unattended(&self) -> bool {
        false
    }
}

/// Where a run is. A stored format: add to it, never reshape it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The step, from 0, then the step inside it.
    pub path: Vec<usize>,
    /// Without secrets.
    pub values: Values,
    /// The rounds that each open loop has finished, by the loop's number, with each row's key.
    pub rounds: BTreeMap<String, Vec<(String, Value)>>,
    pub acted: bool,
    /// The step's call was made, and it is its outcome that is not as recorded.
    pub was_made: bool,
    /// The changes that it has made, in words.
    pub did: Vec<String>,
}

/// A run that came to its end.
pub struct Finished {
    /// What its last step said.
    pub said: String,
    pub did: Vec<String>,
}

/// Why a run did not finish.
#[derive(Debug, Clone)]
pub struct Halt {
    pub status: RunStatus,
    pub step: String,
    pub words: String,
    pub reason: String,
    pub picture: Option<ImageRef>,
    pub progress: Progress,
}

/// What ends a step.
#[derive(Debug, Clone)]
pub(crate) struct Stop(RunStatus, String);

type Went<T> = Result<T, Stop>;

impl From<String> for Stop {
    fn from(reason: String) -> Self {
        Self(RunStatus::Halted, reason)
    }
}

impl Stop {
    fn by_the_user() -> Self {
        Self(RunStatus::Stopped, "You stopped it.".into())
    }

    fn unless_ok(outcome: Outcome) -> Went<Outcome> {
        let status = match outcome.status {
            Status::Ok => return Ok(outcome),
            Status::Stopped => return Err(Self::by_the_user()),
            Status::Denied => RunStatus::Denied,
            Status::Unknown => RunStatus::Unknown,
            Status::Failed => RunStatus::Halted,
        };
        Err(Self(status, outcome.text.trim().to_owned()))
    }
}

pub struct Replay<'a> {
    routine: &'a Routine,
    watcher: &'a dyn Watcher,
    rehearsal: Option<&'a dyn Rehearsal>,
    caller: Caller<'a>,
    shifts: Option<Arc<Shifts>>,
    phrases: Phrases,
    /// A step has an offset. Without one, no step need be compared with all others.
    reads_in_parts: bool,
    progress: Progress,
    secrets: Params,
    /// The step under way.
    step: Option<&'a Step>,
    /// What the latest call said.
    said: String,
    /// The latest page that was not a login.
    page: Option<String>,
    /// That page as it was when the user was last asked to sign in.
    return_to: Option<String>,
    /// Something was typed that the page has not been sent yet.
    has_typed: bool,
    /// It read a table to a last page that the chat never saw, and has no address to go back to.
    has_left_the_page: bool,
    /// The files that steps inside loops have written whole.
    written: HashSet<String>,
}

impl<'a> Replay<'a> {
    /// `params` are as [`Routine::resolve`] gives them. Its calls' ids start with `prefix`.
    pub fn new(
        routine: &'a Routine,
        params: &Params,
        (registry, session): (&'a Registry, &Session),
        prefix: String,
        watcher: &'a dyn Watcher,
    ) -> Self {
        let (secrets, open): (Params, Params) = params
            .clone()
            .into_iter()
            .partition(|(name, _)| routine.is_secret(name));
        let mut reads_in_parts = false;
        walk(&routine.steps, &mut |_, step| {
            reads_in_parts |= step.argument(Kind::Part).is_some()
        });
        let mut session = session.clone();
        let shifts = Shifts::watch(routine, &mut session);
        let caller = Caller::new(registry, session, prefix);
        secrets.values().for_each(|secret| caller.hide(secret));
        Self {
            routine,
            watcher,
            rehearsal: None,
            caller,
            shifts,
            phrases: Phrases::of(routine),
            reads_in_parts,
            progress: Progress {
                values: open
                    .into_iter()
                    .map(|(name, value)| (name, value.into()))
                    .collect(),
                ..Progress::default()
            },
            secrets,
            step: None,
            said: String::new(),
            page: None,
            return_to: None,
            has_typed: false,
            has_left_the_page: false,
            written: HashSet::new(),
        }
    }

    pub(crate) fn rehearsed(self, rehearsal: &'a dyn Rehearsal) -> Self {
        Self {
            rehearsal: Some(rehearsal),
            ..self
        }
    }

    /// With `from` it goes on at that step.
    pub async fn run(mut self, from: Option<Progress>) -> Result<Finished, Box<Halt>> {
        let mut start = Vec::new();
        if let Some(from) = from {
            self.progress = from;
            start = std::mem::take(&mut self.progress.path);
            // A call that was made is not made again.
            start
                .last_mut()
                .into_iter()
                .for_each(|at| *at += usize::from(self.progress.was_made));
        }
        if !self.routine.new_reading {
            self.progress.values.insert(UNCONFIRMED.into(), true.into());
        }
        let went = self.steps(&self.routine.steps, &start).await;
        self.progress.did.extend(self.caller.take_changes());
        let Err(Stop(status, reason)) = went else {
            let (mut said, did) = (self.caller.redacted(&self.said), self.progress.did);
            said.truncate(said.floor_char_boundary(limits::RESULT_BYTES));
            return Ok(Finished { said, did });
        };
        self.progress.values.shift_remove(UNCONFIRMED);
        let picture = match (status, self.step) {
            (RunStatus::Halted, Some(step)) if self.rehearsal.is_none() => self.picture(step).await,
            _ => None,
        };
        let words = self.step.map(|it| self.words(it)).unwrap_or_default();
        (self.progress.values.values_mut()).for_each(|value| self.caller.redact_json(value));
        Err(Box::new(Halt {
            status,
            step: number(&self.progress.path),
            words,
            reason: self.caller.redacted(&reason),
            picture,
            progress: self.progress,
        }))
    }

    /// From the step that `from` starts with. Its rest says where inside that one.
    fn steps<'b>(
        &'b mut self,
        steps: &'a [Step],
        from: &'b [usize],
    ) -> Pin<Box<dyn Future<Output = Went<()>> + Send + 'b>> {
        Box::pin(async move {
            let (first, mut inside) = from
                .split_first()
                .map_or((0, from), |(first, rest)| (*first, rest));
            let (mut is_signed_in, depth) = (false, self.progress.path.len());
            for (at, step) in steps.iter().enumerate().skip(first) {
                self.progress.path.push(at);
                (self.step, self.progress.was_made) = (Some(step), false);
                if step.signs_in && (at == 0 || !steps[at - 1].signs_in) {
                    is_signed_in = self.is_signed_in(step).await?;
                }
                if !(step.signs_in && is_signed_in) {
                    let inside = std::mem::take(&mut inside);
                    let result = self.take_if_due(step, steps.get(at + 1), inside).await;
                    let result = match (self.rehearsal, result) {
                        (Some(it), Ok(result)) => it.took(&self.progress, step, Ok(result))?,
                        (Some(it), Err(Stop(RunStatus::Halted, why))) => {
                            it.took(&self.progress, step, Err(why))?
                        }
                        (_, result) => Some(result?),
                    };
                    self.progress.path.truncate(depth + 1);
                    match (step.name.clone(), result) {
                        (Some(name), Some(result)) => self.progress.values.insert(name, result),
                        (Some(name), None) => self.progress.values.shift_remove(&name),
                        (None, _) => None,
                    };
                }
                self.progress.path.pop();
            }
            Ok(())
        })
    }

    async fn take_if_due(
        &mut self,
        step: &'a Step,
        next: Option<&Step>,
        inside: &[usize],
    ) -> Went<Value> {
        // A run that goes on inside it has met its condition.
        if let Some(when) = step.when.as_ref().filter(|_| inside.is_empty())
            && !computing::holds(when.trim(), &self.progress.values)?
        {
            // Or a loop's next round would get the results of this one.
            walk(&step.steps, &mut |_, inner| {
                let names = inner.name.clone().map(|name| (name, Value::Null));
                self.progress.values.extend(names);
            });
            return Ok(Value::Null);
        }
        self.announce(step, false).await?;
        self.shifts.iter().for_each(|it| it.begin(step));
        let rehearsed = self.rehearsal.and_then(|it| it.take(&self.progress, step));
        let result = match rehearsed {
            Some(result) => result?,
            None => self.take(step, next, inside).await?,
        };
        let (was, mut now) = (&step.expect.columns, columns_of(&result));
        // A table's columns are taken by name, so only a sheet's order counts.
        if result["sheets"].is_null() {
            now.sort_by_key(|name| was.iter().position(|it| it == name));
        }
        if !was.is_empty() && !now.is_empty() && *was != now {
            let (was, now) = (was.join(", "), now.join(", "));
            return Err(format!(
                "Its columns were {was} when the routine was made, and are {now} now."
            )
            .into());
        }
        match (&step.expect.extent, extent_of(&result)) {
            (Some(was), Some(now)) if *was != now => Err(format!(
                "It covered {was} when the routine was made, and covers {now} now. Later steps name cells that fit only the earlier."
            )
            .into()),
            _ => Ok(result),
        }
    }

    async fn take(&mut self, step: &'a Step, next: Option<&Step>, inside: &[usize]) -> Went<Value> {
        self.has_left_the_page &= !step.does(Gesture::Visit);
        if self.has_left_the_page && step.is_in_browser() {
            return Err("The table had several pages this time, and the browser is on its last. Add a step that goes back to the first.".to_owned().into());
        }
        if step.is_loop() {
            return self.repeat(step, inside).await;
        }
        if let Some(read) = &step.read {
            return self.read(step, read).await;
        }
        match (&step.script, &step.model, &step.stop) {
            (Some(script), ..) => self.script(step, script).await,
            (_, Some(task), _) => self.by_model(step, task).await,
            (.., Some(why)) => Err(fill_text(why, &self.progress.values, str::to_owned)?.into()),
            _ if step.tool.is_some() => self.act(step, next).await,
            _ => self.steps(&step.steps, inside).await.map(|()| Value::Null),
        }
    }

    async fn announce(&mut self, step: &'a Step, acts: bool) -> Went<()> {
        if self.caller.is_stopped() {
            return Err(Stop::by_the_user());
        }
        (self.step, self.progress.was_made) = (Some(step), false);
        self.progress.acted |= acts;
        if self.rehearsal.is_none() {
            let (number, words) = (number(&self.progress.path), self.words(step));
            self.watcher.step(&number, &words, acts).await?;
        }
        Ok(())
    }

    /// With the row at hand.
    fn words(&self, step: &Step) -> String {
        let is_private =
            step.locators().any(|it| it.password) || step.argument(Kind::Secret).is_some();
        let words = match is_private {
            true => self.phrases.text(&step.words()),
            false => self.phrases.text_with(&step.words(), &self.progress.values),
        };
        self.caller.redacted(&words)
    }
}

fn patience(step: &Step) -> Duration {
    step.wait
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .unwrap_or(limits::ROUTINE_PATIENCE)
}

/// A call's `data`, with its words as `text`.
pub(crate) fn result_of(outcome: &Outcome) -> Value {
    let mut result = outcome.data.as_object().cloned().unwrap_or_default();
    result.entry("text").or_insert(outcome.text.as_str().into());
    result.into()
}

/// Who may get a secret of this call: the site of each of its addresses, or else the tool itself.
pub(crate) fn recipients(tool: &str, addresses: &[String]) -> Vec<String> {
    let sites = addresses.iter().map(|address| site_of(address));
    let sites: Vec<String> = sites.filter(|site| !site.is_empty()).collect();
    if sites.is_empty() {
        vec![tool.into()]
    } else {
        sites
    }
}

/// The host of an address, with its port unless that is the usual one.
pub(crate) fn site_of(address: &str) -> String {
    let url = url::Url::parse(address).ok();
    let site = url
        .as_ref()
        .and_then(|url| Some((url.host_str()?, url.port())));
    site.map(|(host, port)| port.map_or(host.into(), |port| format!("{host}:{port}")))
        .unwrap_or_default()
}
