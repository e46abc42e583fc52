//! The chat as the world of a run: it answers reads, and ticks off the changes that it made too.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_protocol::{Outcome, Status};
use deskhand_tool::{
    Call as Request, Kind, Places, Registry, Role, Session, StandIn, lock, shortened,
};
use serde_json::{Map, Value};

use super::{
    Proof,
    deeds::{ANY_TEXT, Deed, difference},
    operations::{Operations, is_on_a_surface},
};
use crate::{
    Locator, Progress, Recording, Step,
    format::{ROW, number},
    record::{Chat, calls::Call},
    replay::{Rehearsal, Sight, result_of},
    template::{Values, fill_text, used_in},
};

/// A call of the chat, or one inside a script of it.
#[derive(Clone, Copy)]
pub struct Made {
    pub outer: usize,
    inner: Option<usize>,
}

impl Made {
    pub fn of(self, chat: &Chat) -> &Call {
        let outer = &chat.calls[self.outer];
        self.inner.map_or(outer, |at| &outer.inner[at])
    }
}

struct Change {
    made: Made,
    deed: Deed,
    is_needed: bool,
    is_done: bool,
}

pub struct Journal {
    pub chat: Arc<Chat>,
    pub places: Arc<Places>,
    secrets: Values,
    /// Every call by its deed, the earliest first.
    pub calls: HashMap<String, Vec<Made>>,
    state: Mutex<State>,
}

struct State {
    changes: Vec<Change>,
    /// Those that are still to be made, by their deed and by each of their files.
    by_deed: HashMap<String, VecDeque<usize>>,
    by_path: HashMap<String, VecDeque<usize>>,
    operations: Operations,
    /// The number of the step under way, and the latest call that was made again.
    step: String,
    latest: usize,
    /// The results of steps that no call gives, by [`memory_key`].
    results: HashMap<String, Value>,
    proof: Proof,
}

impl Journal {
    pub fn new(recording: &Recording, places: Arc<Places>) -> Self {
        let chat = recording.chat.clone();
        let all = chat.calls.iter().enumerate().flat_map(|(outer, call)| {
            let inner = (0..call.inner.len()).map(Some).chain([None]);
            inner.map(move |inner| Made { outer, inner })
        });
        let all: Vec<Made> = all.collect();
        let (mut calls, mut changes) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for made in all.iter().copied() {
            let call = made.of(&chat);
            let whole = Deed::one(&call.tool, &call.declared, &call.arguments, &places);
            calls.entry(whole.text).or_default().push(made);
            if call.role().is_read_only() || call.role() == Role::Scripts || is_on_a_surface(call) {
                continue;
            }
            let deeds = Deed::all(&call.tool, &call.declared, &call.arguments, &places);
            let is_needed = !call.is_void && !only_looked(call);
            changes.extend(deeds.into_iter().map(|deed| Change {
                made,
                deed,
                is_needed,
                is_done: false,
            }));
        }
        let (mut by_deed, mut by_path) = (
            HashMap::<_, VecDeque<_>>::new(),
            HashMap::<_, VecDeque<_>>::new(),
        );
        for (at, change) in changes.iter().enumerate() {
            by_deed
                .entry(change.deed.text.clone())
                .or_default()
                .push_back(at);
            for path in change.deed.paths.iter().filter(|_| change.is_needed) {
                by_path.entry(path.clone()).or_default().push_back(at);
            }
        }
        let secrets = recording.secret_values.iter();
        Self {
            secrets: secrets
                .map(|(name, it)| (name.clone(), it.as_str().into()))
                .collect(),
            state: Mutex::new(State {
                changes,
                by_deed,
                by_path,
                operations: Operations::new(&chat, all),
                step: String::new(),
                latest: 0,
                results: HashMap::new(),
                proof: Proof::default(),
            }),
            chat,
            places,
            calls,
        }
    }

    /// The error names a change of the chat that the run did not make.
    pub fn finish(&self) -> Result<Proof, String> {
        let mut state = lock(&self.state);
        let missed = state
            .changes
            .iter()
            .filter(|it| it.is_needed && !it.is_done);
        let missed: Vec<String> = (missed.map(|it| shortened(&it.deed.text, 200)))
            .chain(state.operations.missed(&self.chat))
            .collect();
        match missed.as_slice() {
            [] => Ok(std::mem::take(&mut state.proof)),
            all => Err(format!(
                "It leaves out {} that the chat made: `{}`.",
                deskhand_tool::counted(all.len(), "change"),
                all[..all.len().min(5)].join("`, `")
            )),
        }
    }

    pub fn result_at(&self, key: &str) -> Option<Value> {
        lock(&self.state).results.get(key).cloned()
    }

    pub fn filled(&self, step: &Step, values: &Values) -> Result<Step, String> {
        let mut values = used_in(&serde_json::json!(step), values)?;
        values.extend(self.secrets.clone());
        step.filled(&values)
    }

    fn read(&self, deed: &Deed) -> Result<Made, String> {
        let (state, all) = (lock(&self.state), self.calls.get(&deed.text));
        let all = all.ok_or_else(|| {
            format!("The chat never made the call `{}`, so its result is not known. Use the reads that the chat made.", shortened(&deed.text, 300))
        })?;
        // As things stood after the changes so far.
        let later = &all[all.partition_point(|made| made.outer < state.latest)..];
        let unused = later
            .iter()
            .find(|made| !state.proof.made.contains(&made.outer));
        Ok(*unused.or(later.first()).unwrap_or(&all[all.len() - 1]))
    }

    fn call(
        &self,
        registry: &Registry,
        tool: &str,
        given: &Map<String, Value>,
    ) -> Result<Option<Made>, String> {
        let declared = registry.declaration(tool);
        let step = Step {
            with: declared.without_reason(given.clone()),
            ..Step::of(tool, registry)
        };
        let is_a_read = step.role().is_read_only();
        if !is_a_read && (step.operates() || step.is_in_browser()) {
            return lock(&self.state)
                .operations
                .take(&self.chat, &step, &self.places);
        }
        if is_a_read {
            return self
                .read(&Deed::one(tool, &declared, &step.with, &self.places))
                .map(Some);
        }
        let (mut state, mut made) = (lock(&self.state), None);
        for deed in Deed::all(tool, &declared, given, &self.places) {
            let one = state.change(tool, &deed)?;
            state.note(one.outer);
            state.latest = state.latest.max(one.outer);
            made = Some(one);
        }
        Ok(made)
    }

    /// A script that the chat ran, to the letter, makes the chat's changes whatever the day.
    fn same_script(&self, step: &Step) -> Option<Value> {
        let deed = Deed::one(
            step.tool.as_ref()?,
            &step.declared,
            &step.with,
            &self.places,
        );
        let outer = self.read(&deed).ok()?.outer;
        let mut state = lock(&self.state);
        let first = state.changes.partition_point(|it| it.made.outer < outer);
        let own = state.changes[first..]
            .iter_mut()
            .take_while(|it| it.made.outer == outer);
        own.for_each(|change| change.is_done = true);
        state.operations.pass(outer);
        state.note(outer);
        Some(self.chat.calls[outer].result())
    }
}

/// A query that wrote nothing, or a command that was not let write.
fn only_looked(call: &Call) -> bool {
    let writes = |rule: &String| {
        !matches!(
            rule.parse(),
            Ok(deskhand_tool::Pattern::SqlRead(_) | deskhand_tool::Pattern::Read(_))
        )
    };
    let is_a_query =
        call.declared.parameter(Kind::Sql).is_some() && !call.outcome.rights.iter().any(writes);
    is_a_query || call.arguments.get("read_only") == Some(&true.into())
}

impl State {
    fn note(&mut self, call: usize) {
        self.proof.made.insert(call);
        self.proof.calls.entry(self.step.clone()).or_insert(call);
    }

    fn change(&mut self, tool: &str, deed: &Deed) -> Result<Made, String> {
        let pending = || (0..self.changes.len()).filter(|at| !self.changes[*at].is_done);
        let found = match self.by_deed.get(&deed.text) {
            Some(all) => all.iter().copied().find(|at| !self.changes[*at].is_done),
            None if deed.is_open() => pending()
                .find(|at| self.changes[*at].is_needed && deed.fits(&self.changes[*at].deed)),
            None => None,
        };
        let Some(at) = found else {
            let alike = pending()
                .map(|at| &self.changes[at].deed)
                .filter(|it| it.is_of(tool));
            let shared = |it: &&Deed| {
                let same = it
                    .text
                    .chars()
                    .zip(deed.text.chars())
                    .take_while(|(a, b)| a == b);
                (it.paths.first() == deed.paths.first(), same.count())
            };
            return Err(match alike.max_by_key(shared) {
                Some(chats) => difference(&deed.text, &chats.text),
                None => format!(
                    "It would do `{}`, which the chat did not.",
                    shortened(&deed.text, 400)
                ),
            });
        };
        for path in &self.changes[at].deed.paths {
            let Some(queue) = self.by_path.get_mut(path) else {
                continue;
            };
            while queue.pop_front_if(|it| self.changes[*it].is_done).is_some() {}
            if let Some(first) = queue.front().filter(|first| **first < at) {
                let first = shortened(&self.changes[*first].deed.text, 300);
                return Err(format!(
                    "The chat did `{first}` before it did this to {path}."
                ));
            }
        }
        self.by_deed
            .get_mut(&deed.text)
            .map(|all| all.pop_front_if(|it| *it == at));
        self.changes[at].is_done = true;
        Ok(self.changes[at].made)
    }
}

#[async_trait]
impl StandIn for Journal {
    async fn answer(&self, registry: &Registry, _: &Session, request: &Request) -> Option<Outcome> {
        let given = request
            .given()
            .filter(|_| registry.role(&request.tool) != Role::Scripts)?;
        Some(match self.call(registry, &request.tool, given) {
            Ok(Some(made)) => {
                lock(&self.state).note(made.outer);
                made.of(&self.chat).outcome.clone()
            }
            Ok(None) => Outcome::plain(Status::Ok, "", ""),
            Err(why) => Outcome::plain(Status::Failed, "", why),
        })
    }
}

/// What tells one taking of a step from the others: its question, or else its row.
pub fn memory_key(at: &Progress, step: &Step) -> String {
    let question = step
        .model
        .as_ref()
        .and_then(|it| fill_text(it, &at.values, str::to_owned).ok());
    let row = || at.values.get(ROW).map(Value::to_string);
    format!(
        "{} {}",
        number(&at.path),
        question.or_else(row).unwrap_or_default()
    )
}

/// With a mark in the place of prose.
fn without_prose(kind: &Value, answer: Value) -> Value {
    match (kind, answer) {
        (kind, _) if kind == "prose" => ANY_TEXT.into(),
        (Value::Object(_), Value::Object(parts)) => {
            let part =
                |(name, part): (String, Value)| (name.clone(), without_prose(&kind[name], part));
            Value::Object(parts.into_iter().map(part).collect())
        }
        (_, answer) => answer,
    }
}

impl Rehearsal for Journal {
    fn take(&self, at: &Progress, step: &Step) -> Option<Result<Value, String>> {
        lock(&self.state).step = number(&at.path);
        if step.answer == Some("prose".into()) {
            return Some(
                fill_text(step.model.as_ref()?, &at.values, str::to_owned).map(|_| ANY_TEXT.into()),
            );
        }
        if step.model.is_some() && step.answer.is_none() {
            let mut state = lock(&self.state);
            let made = state.operations.take_nameless(&self.chat);
            return Some(
                made.map(|made| state.note(made.outer))
                    .map(|()| ANY_TEXT.into()),
            );
        }
        if step.role() == Role::Scripts {
            return self
                .same_script(&self.filled(step, &at.values).ok()?)
                .map(Ok);
        }
        step.operates().then(|| {
            let (step, mut state) = (self.filled(step, &at.values)?, lock(&self.state));
            let made = state.operations.take(&self.chat, &step, &self.places)?;
            made.inspect(|made| state.note(made.outer));
            Ok(made.map_or(Value::Null, |made| result_of(&made.of(&self.chat).outcome)))
        })
    }

    fn took(
        &self,
        at: &Progress,
        step: &Step,
        result: Result<Value, String>,
    ) -> Result<Option<Value>, String> {
        let result = without_prose(step.answer.as_ref().unwrap_or(&Value::Null), result?);
        let is_from_a_call = step.tool.is_some() && !step.operates();
        if step.name.is_some() && !is_from_a_call {
            lock(&self.state)
                .results
                .insert(memory_key(at, step), result.clone());
        }
        Ok(Some(result))
    }

    fn sights(&self, step: &Step) -> Vec<Sight> {
        lock(&self.state).operations.sights(&self.chat, step)
    }

    fn turn_page(&self, next: &Locator) -> bool {
        lock(&self.state).operations.turn_page(&self.chat, next)
    }
}
