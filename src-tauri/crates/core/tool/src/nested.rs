//! Calls made from inside a call: a script's, or a sub-agent's.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use deskhand_protocol::Outcome;
use serde_json::{Value, json};

use crate::{Call, ErrorKind, Registry, Session, ToolError, limits};

/// The caller's own tools, rules and gate, so nothing inside can do more than it could.
pub struct Nested {
    pub registry: Registry,
    /// Records under the enclosing call.
    pub session: Session,
    made: AtomicUsize,
    declined: AtomicBool,
    fell_short: AtomicBool,
}

impl Nested {
    pub(crate) fn new(registry: &Registry, session: &Session, call: &str) -> Self {
        let mut session = session.clone();
        session.parent = Some(call.to_owned());
        session.depth += 1;
        session.next_call = None;
        Self {
            registry: registry.clone(),
            session,
            made: AtomicUsize::new(0),
            declined: AtomicBool::new(false),
            fell_short: AtomicBool::new(false),
        }
    }

    /// Makes these calls as one step, for a program rather than a model to read.
    ///
    /// Once the user has denied one, only reading goes on: a loop must not ask a hundred times.
    pub async fn call_all(&self, calls: Vec<(String, Value)>) -> Result<Vec<Outcome>, ToolError> {
        let before = self.made.fetch_add(calls.len(), Ordering::Relaxed);
        if before + calls.len() > limits::CALLS_IN_A_SCRIPT {
            return Err(ToolError::over_limit(format!(
                "A script may make {} tool calls. Do the rest in another.",
                limits::CALLS_IN_A_SCRIPT
            )));
        }
        if let Some(brake) = &self.session.brake {
            brake.wait().await?;
        }
        let parent = self.session.parent.as_deref().unwrap_or_default();
        let numbered = (before + 1..).zip(calls);
        let calls: Vec<Call> = numbered
            .map(|(number, (tool, given))| Call::new(format!("{parent}-{number}"), tool, given))
            .collect();
        let mut session = self.session.clone();
        session.result_bytes = session.result_bytes.max(limits::VIEW_BYTES);
        session.sight = crate::Sight::Blind;
        let no_actions = self.was_declined().then(|| {
            ToolError::denied("Not run, because the user denied an earlier call of this script.")
        });
        let calling = (self.registry).call_all_after(&session, &calls, no_actions, |_| Ok(()));
        let outcomes = calling
            .await
            .map_err(|error| ToolError::failed(error.to_string()))?;
        let was_declined = |it: &Outcome| it.data["error"] == json!(ErrorKind::Declined);
        if outcomes.iter().any(was_declined) {
            self.declined.store(true, Ordering::Relaxed);
        }
        let mut made = calls.iter().zip(&outcomes);
        if made.any(|(call, outcome)| self.registry.after(call, outcome).is_some()) {
            self.fell_short.store(true, Ordering::Relaxed);
        }
        Ok(outcomes)
    }

    /// Whether an action has failed, or any call was denied.
    pub fn fell_short(&self) -> bool {
        self.fell_short.load(Ordering::Relaxed)
    }

    pub fn was_declined(&self) -> bool {
        self.declined.load(Ordering::Relaxed)
    }
}
