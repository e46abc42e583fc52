//! A run's calls, and what the journal keeps of them.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use deskhand_protocol::{Done, Event, Gesture, Lasting, Live, Outcome};
use deskhand_redact::Context;
use deskhand_tool::{
    Call, Ledger, LedgerError, Pattern, Registry, Role, Rule, Session, Standing, lock,
};
use serde_json::Value;

use super::{Stop, Went};
use crate::limits;

pub struct Caller<'a> {
    pub registry: &'a Registry,
    session: Session,
    ledger: Arc<RunLedger>,
    prefix: String,
    made: usize,
}

struct RunLedger {
    inner: Arc<dyn Ledger>,
    /// The next step says where a download goes, so the browser must not save it by itself.
    holds_downloads: AtomicBool,
    downloads: Rule,
    registry: Registry,
    changes: Mutex<Vec<String>>,
}

impl<'a> Caller<'a> {
    pub fn new(registry: &'a Registry, mut session: Session, prefix: String) -> Self {
        let folder = session.places.resolve("Downloads").unwrap_or_default();
        let ledger = Arc::new(RunLedger {
            inner: session.ledger.clone(),
            holds_downloads: AtomicBool::new(false),
            downloads: Rule {
                allow: false,
                pattern: Pattern::Write(folder),
            },
            registry: registry.clone(),
            changes: Mutex::default(),
        });
        // A model's step has its own limit.
        (session.ledger, session.result_bytes) = (ledger.clone(), limits::RESULT_BYTES);
        session.sight = deskhand_tool::Sight::Blind;
        Self {
            registry,
            session,
            ledger,
            prefix,
            made: 0,
        }
    }

    /// An error unless it went well.
    pub async fn make(&mut self, tool: &str, arguments: Value) -> Went<Outcome> {
        Stop::unless_ok(self.attempt(tool, arguments).await?)
    }

    pub async fn attempt(&mut self, tool: &str, arguments: Value) -> Went<Outcome> {
        if let Some(brake) = &self.session.brake {
            brake.wait().await.map_err(|_| Stop::by_the_user())?;
        }
        self.made += 1;
        let call = Call::new(format!("{}-{}", self.prefix, self.made), tool, arguments);
        Ok(self
            .registry
            .call(&self.session, &call)
            .await
            .map_err(|error| error.to_string())?)
    }

    /// For the run's own look at a page or a window, whose outline comes whole in its trace.
    pub async fn look(&mut self, tool: &str, arguments: Value) -> Went<Outcome> {
        self.with_room(limits::LEAST_RESULT_BYTES, tool, arguments)
            .await
    }

    /// For a result that later steps work with, of which a model's share would be only the start.
    pub async fn whole(&mut self, tool: &str, arguments: Value) -> Went<Outcome> {
        self.with_room(limits::ROUTINE_RESULT_BYTES, tool, arguments)
            .await
    }

    async fn with_room(&mut self, bytes: usize, tool: &str, arguments: Value) -> Went<Outcome> {
        self.session.result_bytes = bytes;
        let outcome = self.attempt(tool, arguments).await;
        self.session.result_bytes = limits::RESULT_BYTES;
        outcome
    }

    pub fn hold_downloads(&self, holds: bool) {
        self.ledger.holds_downloads.store(holds, Ordering::Relaxed);
    }

    /// On the way to the journal only. Redacting it from results would also alter the outlines
    /// that targets are looked for in.
    pub fn hide(&self, secret: &str) {
        self.session.secrets.add_key(secret);
    }

    pub fn redacted(&self, text: &str) -> String {
        self.session.secrets.redacted(text, Context::Anywhere)
    }

    /// Only of the routine's own secrets: a token that a step fetched is needed to go on.
    pub fn redact_json(&self, json: &mut Value) {
        self.session.secrets.redact_json(json, Context::Result);
        self.session.secrets.restore_json(json);
    }

    pub fn is_stopped(&self) -> bool {
        self.session.cancel.is_cancelled()
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Went<T> {
        (self.session.unless_stopped(work).await).map_err(|_| Stop::by_the_user())
    }

    pub async fn pause(&self, time: Duration) -> Went<()> {
        self.unless_stopped(tokio::time::sleep(time)).await
    }

    /// Adds to what is told of this call, if it was the latest change.
    pub fn tell_more(&self, outcome: &Outcome, more: &str) {
        let mut changes = lock(&self.ledger.changes);
        if let Some(last) = changes.last_mut().filter(|it| **it == outcome.summary) {
            *last += more;
        }
    }

    /// What its calls have changed, those inside scripts too.
    pub fn take_changes(&self) -> Vec<String> {
        let changes = std::mem::take(&mut *lock(&self.ledger.changes));
        changes.iter().map(|it| self.redacted(it)).collect()
    }
}

impl Ledger for RunLedger {
    fn record(&self, parent: Option<&str>, mut event: Event) -> Result<(), LedgerError> {
        if let Event::CallFinished { tool, outcome, .. } = &mut event {
            let role = self.registry.role(tool);
            let is_a_change = !role.is_read_only()
                && !matches!(role, Role::Scripts | Role::Delegates | Role::Bookkeeping(_))
                && (!role.is_repeatable()
                    || matches!(role, Role::Adjusts | Role::Operates(Gesture::Fill)));
            if is_a_change && outcome.is_ok() && outcome.done != Some(Done::Refused) {
                lock(&self.changes).push(outcome.summary.clone());
            }
            // Nobody makes a routine of a routine, and a run looks very often.
            outcome.trace = None;
        }
        self.inner.record(parent, event)
    }

    fn show(&self, live: Live) {
        self.inner.show(live);
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        let mut standing = self.inner.standing()?;
        standing.rules.extend(
            self.holds_downloads
                .load(Ordering::Relaxed)
                .then(|| self.downloads.clone()),
        );
        Ok(standing)
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.inner.remember(patterns, lasting)
    }
}
