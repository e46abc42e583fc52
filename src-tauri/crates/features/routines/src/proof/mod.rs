//! Proving a routine against its chat, with no outside world.
//!
//! The run is the real one, but the journal answers its calls. It must make the chat's own changes.
//! Then each list that it read is reordered, lengthened and emptied, and it must follow or stop.

mod deeds;
mod journal;
mod operations;
mod variations;

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use async_trait::async_trait;
use deskhand_protocol::Params;
use deskhand_redact::Context;
use deskhand_tool::{Registry, Role, Session, StandIn, lock};

use self::{journal::Journal, variations::Varied};
use crate::{
    Halt, Recording, Replay, Routine, Watcher,
    format::{Lacks, Unsettled, walk},
    positions,
    replay::{Finished, Rehearsal},
};

/// What a proof needs of the program that it runs in.
#[async_trait]
pub trait Oracle: Send + Sync {
    /// The model's reply, with no tools. The messages are the asker's and the model's in turn.
    async fn consult(&self, system: &str, messages: &[String]) -> Result<String, String>;

    /// A run under this name is over, and its scripts may end.
    fn release(&self, name: &str);
}

pub struct Prover<'a> {
    registry: &'a Registry,
    /// Nothing is recorded in it, and only scripts run.
    session: Session,
    pub oracle: &'a dyn Oracle,
    answers: &'a Answers,
}

/// The model's, by question, so that each is paid for once however many proofs ask it.
pub type Answers = Mutex<HashMap<Vec<String>, String>>;

#[derive(Debug, Default)]
pub struct Proof {
    /// The first call of the chat that each step stood for, by the step's number.
    pub calls: HashMap<String, usize>,
    /// All the calls that its steps stood for.
    pub made: HashSet<usize>,
    /// What it gets wrong when a list is not as it was.
    pub flaw: Option<String>,
}

impl<'a> Prover<'a> {
    pub fn new(
        registry: &'a Registry,
        session: Session,
        oracle: &'a dyn Oracle,
        answers: &'a Answers,
    ) -> Self {
        Self {
            registry,
            session,
            oracle,
            answers,
        }
    }

    /// The recorder's own routine, in which what a changed list shows up is unsettled.
    pub async fn recorded(&self, recording: &Recording) -> Result<Routine, String> {
        let mut routine = recording.routine.clone();
        positions::check_scripts(&routine.steps)?;
        routine.check().map_err(|_| "The chat put several results together in a way that its steps alone do not show. Save it with a model set up, which can write that.")?;
        let proof = self.prove(&routine, recording).await.map_err(|why| {
            let why = recording.hidden.redacted(&why, Context::Anywhere);
            format!("Its steps would not do again what the chat did. {why}")
        })?;
        let first = routine
            .steps
            .iter_mut()
            .find(|step| !step.only_tells() && !step.role().is_repeatable());
        if let Some((step, flaw)) = first.zip(proof.flaw) {
            let flaw = recording.hidden.redacted(&flaw, Context::Anywhere);
            step.unsettled
                .push(Unsettled::about_the_step(Lacks::Choice, flaw));
        }
        Ok(routine)
    }

    /// The error says how the routine differs from the chat.
    pub async fn prove(&self, routine: &Routine, recording: &Recording) -> Result<Proof, String> {
        let chat = &recording.chat;
        let mut given: Params = chat.params.clone();
        given.extend(recording.secret_values.clone());
        given.retain(|name, _| routine.params.contains_key(name));
        let params = routine.resolve_on(chat.today, &given)?;
        let places = &self.session.places;
        let journal = Arc::new(Journal::new(recording, places.clone()));
        if let Err(halt) = self.run(routine, &params, &journal).await {
            return Err(format!(
                "Step {}, “{}”: {}",
                halt.step, halt.words, halt.reason
            ));
        }
        let mut proof = journal.finish()?;
        // What is unsettled is known not to follow a list.
        if routine.open_points().is_empty() {
            proof.flaw = self.vary(routine, &params, &journal).await;
        }
        Ok(proof)
    }

    async fn vary(
        &self,
        routine: &Routine,
        params: &Params,
        journal: &Arc<Journal>,
    ) -> Option<String> {
        let usual = Arc::new(Varied::new(journal.clone(), None));
        self.run(routine, params, &usual).await.ok()?;
        let mut has_scripts = false;
        walk(&routine.steps, &mut |_, step| {
            has_scripts |= step.script.is_some() || step.role() == Role::Scripts
        });
        for variation in usual.variations(has_scripts) {
            let varied = Arc::new(Varied::new(journal.clone(), Some(variation)));
            let is_done = self.run(routine, params, &varied).await.is_ok();
            if let Some(flaw) = varied.flaw(&usual, is_done) {
                return Some(flaw);
            }
        }
        None
    }

    async fn run<T: StandIn + Rehearsal + 'static>(
        &self,
        routine: &Routine,
        params: &Params,
        world: &Arc<T>,
    ) -> Result<Finished, Box<Halt>> {
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        let name = format!("proof{}", RUNS.fetch_add(1, Ordering::Relaxed));
        let mut session = self.session.apart(name.clone());
        session.stand_in = Some(world.clone());
        let replay = Replay::new(
            routine,
            params,
            (self.registry, &session),
            name.clone(),
            self,
        );
        let ended = replay.rehearsed(world.as_ref()).run(None).await;
        self.oracle.release(&name);
        ended
    }
}

#[async_trait]
impl Watcher for Prover<'_> {
    async fn consult(&self, system: &str, messages: &[String]) -> Result<String, String> {
        if let Some(answer) = lock(self.answers).get(messages) {
            return Ok(answer.clone());
        }
        let answer = self.oracle.consult(system, messages).await?;
        lock(self.answers).insert(messages.into(), answer.clone());
        Ok(answer)
    }
}
