//! The one way to act: validate, plan, decide, record, run, record.

use std::time::Instant;

use deskhand_protocol::{Event, Live, Outcome, Status};
use deskhand_redact::Context;

use crate::{
    Call, Effect, Kind, LedgerError, Nested, Pattern, Registry, RunCx, Session, ToolError,
    Undoable,
    full_disk::Pause,
    gate::{self, Admitted, Answered, Gate, Refused},
    limits, rules_for, shortened,
};

impl Registry {
    /// Whatever goes wrong with the call is in its outcome. An error means that it went unrecorded.
    pub async fn call(&self, session: &Session, call: &Call) -> Result<Outcome, LedgerError> {
        self.call_answered(session, call, None).await
    }

    pub(crate) async fn call_answered(
        &self,
        session: &Session,
        call: &Call,
        answered: Option<Answered>,
    ) -> Result<Outcome, LedgerError> {
        if let Some(stand_in) = &session.stand_in
            && let Some(outcome) = stand_in.answer(self, session, call).await
        {
            return Ok(outcome);
        }
        let started = Instant::now();
        let woken = match self.find(&call.tool) {
            Some(_) => Ok(()),
            None => session
                .unless_stopped(self.wake(&call.tool, &session.permissions()))
                .await
                .flatten(),
        };
        let gate = woken.and_then(|()| self.gate(session, call));
        let (_shared, _alone) = match gate.as_ref().map(|gate| &gate.tool) {
            Ok(tool) if tool.nests() => (None, None),
            Ok(tool) if tool.info().read_only => (Some(session.floor.read().await), None),
            Ok(_) => (None, Some(session.floor.write().await)),
            Err(_) => (None, None),
        };
        let outcome = match gate {
            Ok(gate) => self.admit_and_run(&gate, call, answered).await?,
            Err(error) => refusal(error.into(), call, session),
        };
        tracing::info!(chat = session.chat, call = call.id, tool = call.tool, status = ?outcome.status, ms = started.elapsed().as_secs_f64() * 1000.0, "call");

        let mut kept = outcome.clone();
        if kept.data.to_string().len() > limits::VIEW_BYTES {
            kept.data = serde_json::Value::Null;
        }
        if let Some(trace) = &mut kept.trace
            && trace.after.len() > limits::VIEW_BYTES
        {
            trace.after.clear();
        }
        let finished = Event::CallFinished {
            call: call.id.clone(),
            tool: call.tool.clone(),
            outcome: kept,
        };
        session.record_patiently(finished).await?;
        Ok(outcome)
    }

    /// A full disk holds the call before its plan, as a plan goes stale while it waits.
    async fn admit_and_run(
        &self,
        gate: &Gate<'_>,
        call: &Call,
        mut answered: Option<Answered>,
    ) -> Result<Outcome, LedgerError> {
        let (session, mut pause) = (gate.session, None);
        loop {
            session.wait_for_room().await;
            let admitted = match gate.admit(answered.take()).await {
                Ok(admitted) => admitted,
                Err(refused) => return Ok(refusal(refused, call, session)),
            };
            let mut summary = admitted.plan.description().summary.clone();
            session.redact_keys(&mut summary);
            if session.cancel.is_cancelled() {
                return Ok(ToolError::stopped().into_outcome(summary, session));
            }
            match session.record(intent(call, &admitted, &summary, session)) {
                // As under a quota, which the disk's free space does not show.
                Err(LedgerError::DiskFull(why)) => {
                    pause.get_or_insert_with(|| Pause::begin(session, why));
                    answered = admitted.into_answer();
                    session.rest().await;
                }
                recorded => {
                    recorded?;
                    drop(pause);
                    return Ok(self.run(gate, call, admitted, summary).await);
                }
            }
        }
    }

    async fn run(
        &self,
        gate: &Gate<'_>,
        call: &Call,
        admitted: Admitted,
        summary: String,
    ) -> Outcome {
        let (Gate { session, tool, .. }, Admitted { plan, pass, .. }) = (gate, admitted);
        let effects = &plan.description().effects;
        let reveals = effects.iter().any(Effect::reveals_user_data);
        let outside = effects.iter().any(Effect::brings_outside_content);
        let rights = rules_for(effects, &session.places);
        if let Undoable::Incomplete(why) = &plan.description().undo {
            let (call, text) = (
                call.id.clone(),
                format!("This cannot be fully undone: {why}"),
            );
            session.ledger.show(Live::Caution { call, text });
        }

        let nested = tool.nests().then(|| Nested::new(self, session, &call.id));
        let cx = RunCx::new(session, &call.id, nested);
        let mut running = plan.run(pass, &cx);
        let result = match session.unless_stopped(&mut running).await {
            Ok(result) => result,
            Err(stopped) if tool.info().read_only => Err(stopped),
            Err(_) => match tokio::time::timeout(limits::STOP_GRACE, running).await {
                Ok(result) => result,
                Err(_) => {
                    let text = "Outcome unknown: the user stopped this call, and it did not finish in time. Check what it did before you repeat it.";
                    return Outcome::plain(Status::Unknown, summary, text);
                }
            },
        };
        let mut outcome = match result {
            Ok(output) => output.into_outcome(session),
            Err(error) => error.into_outcome(summary, session),
        };
        outcome.rights = rights.iter().map(Pattern::to_string).collect();
        (outcome.rights.iter_mut()).for_each(|rule| session.redact_keys(rule));
        if !self.is_taken(&call.tool) {
            outcome.kinds.clone_from(&tool.info().kinds);
            (outcome.kinds).retain(|_, kind| matches!(kind, Kind::Secret | Kind::Url));
        }
        outcome.private |= reveals;
        outcome.outside |= outside;
        if outcome.status == Status::Failed && session.cancel.is_cancelled() {
            outcome.status = Status::Stopped;
        }
        outcome
    }

    pub(crate) fn gate<'a>(
        &self,
        session: &'a Session,
        call: &'a Call,
    ) -> Result<Gate<'a>, ToolError> {
        let arguments = call.arguments.as_ref().map_err(Clone::clone)?;
        self.learn_secrets(session, &call.tool, arguments);
        gate::refuse_marks(arguments)?;
        let tool = self
            .find(&call.tool)
            .ok_or_else(|| self.unknown(&call.tool))?;
        Ok(Gate {
            session,
            tool: tool.0,
            call: &call.id,
            arguments,
        })
    }

    /// Those that the tool declares, and whatever else looks like one.
    pub fn learn_secrets(&self, session: &Session, tool: &str, arguments: &serde_json::Value) {
        for secret in self.declaration(tool).secrets(arguments) {
            session.secrets.add_declared(&secret);
        }
        session.secrets.learn(arguments);
    }

    pub(crate) fn is_read_only_tool(&self, name: &str) -> bool {
        self.find(name).is_some_and(|tool| tool.info().read_only)
    }
}

fn intent(call: &Call, admitted: &Admitted, summary: &str, session: &Session) -> Event {
    let mut arguments = call.arguments.clone().unwrap_or_default();
    session.keys.redact_json(&mut arguments, Context::Anywhere);
    Event::CallStarted {
        call: call.id.clone(),
        tool: call.tool.clone(),
        arguments,
        summary: summary.into(),
        allowed_by: admitted.allowed_by.clone(),
    }
}

fn refusal(Refused { summary, error }: Refused, call: &Call, session: &Session) -> Outcome {
    let summary = summary.unwrap_or_else(|| shortened(&call.tool, 64));
    error.into_outcome(summary, session)
}
