//! What a run would change, as far as that can be known without acting.
//!
//! Reads are real, and each change is only planned. Nothing is done on a page or in an app, since
//! even opening an address may change something there.

use std::{path::PathBuf, sync::Mutex};

use async_trait::async_trait;
use deskhand_protocol::{Done, Foreseen, Outcome, RunPreview, Status};
use deskhand_tool::{
    Call, Description, Effect, Preview as Part, Registry, Role, Session, StandIn, lock,
};
use serde_json::Value;

use crate::{
    Halt, Progress, Routine, Step,
    format::{Phrases, number, walk},
    replay::Rehearsal,
    template::{fill_text, used_in, words},
};

const MOST_DETAILS: usize = 200;
const UNKNOWN: &str = "It depends on a change that comes before it.";

pub struct Preview {
    secrets: Vec<String>,
    phrases: Phrases,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    changes: Vec<Foreseen>,
    step: String,
    /// What the planned changes would write.
    written: Vec<PathBuf>,
    /// A command or a page may have changed any file, or some value is not known.
    is_unsure: bool,
    /// The step under way has a call that was only planned, so its result is not the real one.
    has_planned: bool,
}

impl Preview {
    pub fn new(routine: &Routine) -> Self {
        let secrets = routine.params.keys().filter(|name| routine.is_secret(name));
        Self {
            secrets: secrets.cloned().collect(),
            phrases: Phrases::of(routine),
            state: Mutex::default(),
        }
    }

    pub fn finish(&self, halt: Option<Box<Halt>>) -> RunPreview {
        RunPreview {
            changes: std::mem::take(&mut lock(&self.state).changes),
            stop: halt.map(|it| format!("Step {}, “{}”: {}", it.step, it.words, it.reason)),
        }
    }
}

impl State {
    fn add(&mut self, words: String, details: Vec<String>, is_certain: bool) {
        let step = self.step.clone();
        self.changes.push(Foreseen {
            step,
            words,
            details,
            is_certain,
        });
    }

    /// In its own words, with the steps inside it.
    fn add_unknown(&mut self, step: &Step, tell: impl Fn(&str) -> String) {
        let mut inner = Vec::new();
        walk(&step.steps, &mut |_, step| inner.push(tell(&step.words())));
        let is_a_change =
            !step.only_tells() && step.answer.is_none() && !step.role().is_repeatable();
        if is_a_change || step.only_fills() {
            self.add(tell(&step.words()), inner, false);
        }
        self.is_unsure = true;
    }
}

fn details(description: &Description) -> Vec<String> {
    let lines = description.preview.iter().flat_map(|part| match part {
        Part::Fact { .. } | Part::Path { .. } | Part::Detail { .. } | Part::Rights(_) => Vec::new(),
        Part::Text { text, .. } | Part::Prose { text, .. } => {
            text.lines().map(str::to_owned).collect()
        }
        Part::Table { headers, rows, .. } => {
            let all = [headers]
                .into_iter()
                .filter(|it| !it.is_empty())
                .chain(rows);
            all.map(|cells| cells.join(" | ")).collect()
        }
        Part::Moves(moves) => (moves.iter().map(|it| format!("{} → {}", it.from, it.to))).collect(),
        Part::Diff(diff) => {
            let changed = diff.lines().skip_while(|line| !line.starts_with("@@"));
            changed
                .filter(|line| line.starts_with(['+', '-']))
                .map(str::to_owned)
                .collect()
        }
    });
    let mut all: Vec<String> = description.warnings.iter().cloned().chain(lines).collect();
    if all.len() > MOST_DETAILS {
        let more = format!("And {} more lines", all.len() - MOST_DETAILS);
        all.splice(MOST_DETAILS.., [more]);
    }
    all
}

#[async_trait]
impl StandIn for Preview {
    async fn answer(&self, registry: &Registry, session: &Session, call: &Call) -> Option<Outcome> {
        let step = Step {
            with: call.given()?.clone(),
            ..Step::of(&call.tool, registry)
        };
        let unknown = || Some(Outcome::plain(Status::Failed, "", UNKNOWN));
        if step.role() == Role::Scripts {
            return None;
        }
        if step.operates()
            || step.is_in_browser()
            || matches!(step.role(), Role::Asks | Role::Looks | Role::Delegates)
        {
            lock(&self.state).is_unsure = true;
            return unknown();
        }
        let described = registry.describe(session, call).await;
        let mut state = lock(&self.state);
        let description = match described {
            Ok(description) => description,
            Err(error) => {
                let is_about = |path: &PathBuf| error.message.contains(&session.places.short(path));
                state.is_unsure |= state.written.iter().any(is_about);
                return Some(Outcome::plain(Status::Failed, "", error.message));
            }
        };
        let effects = &description.effects;
        let touches = |effect: &Effect| match effect {
            Effect::Read(path) | Effect::ReadTree(path) | Effect::Write(path) => {
                (state.written.iter()).any(|it| it == path || it.parent() == Some(path))
            }
            _ => false,
        };
        let is_stale = effects.iter().any(touches);
        let only_reads = step.role().is_read_only()
            // A query, or an edit that does not fit its file and says why only once it may read that.
            || step.declared.is_in(deskhand_tool::Group::Data)
                && !effects.iter().any(Effect::changes_something);
        if only_reads {
            state.is_unsure |= is_stale;
            return is_stale.then(unknown).flatten();
        }
        let is_certain = !is_stale && !state.is_unsure;
        state.add(
            description.summary.clone(),
            details(&description),
            is_certain,
        );
        for effect in effects {
            match effect {
                Effect::Write(path) => state.written.push(path.clone()),
                Effect::Run { .. } => state.is_unsure = true,
                _ => {}
            }
        }
        state.has_planned = true;
        let outcome = Outcome::plain(Status::Ok, &description.summary, "");
        Some(Outcome {
            done: Some(Done::Whole),
            ..outcome
        })
    }
}

impl Rehearsal for Preview {
    fn take(&self, at: &Progress, step: &Step) -> Option<Result<Value, String>> {
        let mut state = lock(&self.state);
        (state.step, state.has_planned) = (number(&at.path), false);
        let names = step.names_in_arguments().unwrap_or_default();
        let has_a_secret = names.iter().any(|name| self.secrets.contains(name));
        let by_model = step.model.is_some() && step.answer.is_none();
        if !(step.operates()
            || step.is_in_browser()
            || step.app.is_some()
            || by_model
            || has_a_secret)
        {
            return None;
        }
        let values = used_in(&serde_json::json!(step), &at.values).ok();
        let filled = values
            .filter(|_| step.tool.is_some())
            .and_then(|it| step.filled(&it).ok());
        match &filled {
            Some(filled) => state.add_unknown(filled, str::to_owned),
            None => state.add_unknown(step, |it| self.phrases.text(it)),
        }
        if let Some((filled, last)) = filled.zip(state.changes.last_mut()) {
            let field = |it: &crate::format::Field| format!("{}: {}", it.on.name, words(&it.value));
            last.details.extend(filled.fields.iter().map(field));
        }
        state.has_planned = true;
        Some(Ok(Value::Null))
    }

    fn took(
        &self,
        at: &Progress,
        step: &Step,
        result: Result<Value, String>,
    ) -> Result<Option<Value>, String> {
        let mut state = lock(&self.state);
        let is_its_own = |why: &String| {
            let message = step
                .stop
                .as_ref()
                .map(|it| fill_text(it, &at.values, str::to_owned));
            message == Some(Ok(why.clone()))
        };
        match result {
            Ok(_)
                if state.has_planned
                    && step.name.is_some()
                    && (step.steps.is_empty() || step.for_each.is_some()) =>
            {
                state.is_unsure = true;
                Ok(None)
            }
            Ok(result) => Ok(Some(result)),
            Err(why) if !state.is_unsure || is_its_own(&why) => {
                state.is_unsure = false;
                Err(why)
            }
            Err(_) => {
                state.step = number(&at.path);
                state.add_unknown(step, |it| self.phrases.text(it));
                Ok(None)
            }
        }
    }
}
