//! What follows from a reply: its calls, or the checks of a final answer.

use deskhand_protocol::{AgentStyle, Ending, Event, Outcome, Reply, Status, ToolCall};
use deskhand_tool::{Call, Role, ToolError};
use serde_json::{Map, Value, json};

use super::{End, Run, holding::OVERTAKEN};
use crate::{answer, context::USE_TOOL, limits, repeats::Identity};

const BAD_USE: &str = r#"Send one JSON object, as in {"name": "TOOL", "arguments": {…}}."#;
const ONLY_SCRIPTS: &str =
    "You act only through run_script. Call this tool inside a script, as `await tools.NAME({…})`.";
const REPEATING: &str = "Not run, because the calls before it kept repeating. The turn has paused.";

impl Run {
    pub(super) async fn act(&mut self, reply: &Reply) -> Result<(), End> {
        let overtaken = self.hold().await?;
        let meant: Vec<ToolCall> = reply.calls.iter().map(unwrapped).collect();
        let identity = |call| Identity::of(call, &self.registry);
        let identities: Vec<Identity> = meant.iter().map(identity).collect();
        let room = self.repeats.room_for(&identities);
        let calls = meant.iter().enumerate().map(|(at, call)| {
            let (id, tool) = (&call.id, &call.tool);
            if overtaken {
                Call::refused(id, tool, ToolError::denied(OVERTAKEN))
            } else if at >= room {
                Call::refused(id, tool, ToolError::over_limit(REPEATING))
            } else if self.agent.profile.style == AgentStyle::Code
                && self.registry.role(tool) != Role::Scripts
            {
                Call::refused(id, tool, ToolError::invalid(ONLY_SCRIPTS))
            } else if tool == USE_TOOL {
                Call::refused(id, tool, ToolError::invalid(BAD_USE))
            } else {
                Call::from_text(id, tool, &call.arguments)
            }
        });
        let calls: Vec<Call> = calls.collect();
        let (mut made, mut looping) = (identities.iter(), None);
        let go_on = |outcome: &Outcome| {
            if let (Some(call), None) = (made.next(), &looping) {
                self.repeats.note(call, outcome);
                looping = self.repeats.looping();
            }
            match looping {
                Some(_) => Err(ToolError::over_limit(REPEATING)),
                None => Ok(()),
            }
        };
        let outcomes = (self.registry.call_all_while(&self.session, &calls, go_on)).await?;
        for (call, outcome) in meant.iter().zip(&outcomes) {
            self.tell(|observer| observer.call(call, outcome));
            if outcome.status == Status::Failed {
                self.tell(|observer| observer.error(&outcome.text));
            }
        }
        self.catch_up()?;
        self.unless_stopped()?;
        match looping {
            Some(tool) => Err(End(Ending::Repeating { tool })),
            None => Ok(()),
        }
    }

    /// Before the reply is stored or shown, as it holds them too.
    pub(super) fn learn_secrets(&self, reply: &Reply) {
        for call in reply.calls.iter().map(unwrapped) {
            let arguments = serde_json::from_str(&call.arguments).unwrap_or_default();
            (self.registry).learn_secrets(&self.session, &call.tool, &arguments);
        }
    }

    pub(super) async fn conclude(&mut self, reply: &Reply) -> Result<(), End> {
        let Some(reason) = self.fault_of(&reply.text).await? else {
            let more_to_read = self.is_own_turn() && !self.agent.control.close(true);
            return if more_to_read {
                Ok(())
            } else {
                Err(End(Ending::Done))
            };
        };
        self.tell(|observer| observer.error(&reason));
        self.record(Event::Rejected {
            reason: reason.clone(),
        })
        .await?;
        self.rejections += 1;
        if self.rejections <= limits::ANSWER_RETRIES {
            return Ok(());
        }
        Err(End::failed(format!(
            "The answer failed its checks {} times. {reason}",
            self.rejections
        )))
    }

    async fn fault_of(&self, text: &str) -> Result<Option<String>, End> {
        let schema = answer::validator(&self.agent.profile.output_schema).map_err(End::failed)?;
        if let Some(faults) = schema.and_then(|schema| answer::faults(&schema, text)) {
            return Ok(Some(faults));
        }
        for (number, check) in (1..).zip(&self.agent.checks) {
            let name = &check.info().name;
            // A registry of its own, so that the model cannot call or replace the check.
            let mut registry = self.registry.clone().also(name);
            registry.insert(check.clone());
            let scope = self.session.parent().unwrap_or("answer");
            let id = format!("{scope}-check{}-{number}", self.history.seq);
            let call = Call::new(id, name, json!({ "answer": text }));
            let outcome = registry.call(&self.session, &call).await?;
            self.unless_stopped()?;
            if !outcome.is_ok() {
                return Ok(Some(outcome.text));
            }
        }
        Ok(None)
    }
}

/// The call that a `use_tool` stands for. One that names none is left as it is.
fn unwrapped(call: &ToolCall) -> ToolCall {
    let inner = || {
        let mut given: Map<String, Value> = serde_json::from_str(&call.arguments).ok()?;
        let tool = given.remove("name")?.as_str()?.to_owned();
        let arguments = match given.remove("arguments") {
            Some(Value::String(text)) => text,
            Some(arguments) => arguments.to_string(),
            None => Value::Object(given).to_string(),
        };
        let id = call.id.clone();
        Some(ToolCall {
            id,
            tool,
            arguments,
        })
    };
    let meant = if call.tool == USE_TOOL { inner() } else { None };
    meant.unwrap_or_else(|| call.clone())
}
