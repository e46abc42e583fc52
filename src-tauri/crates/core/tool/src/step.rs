//! The calls of one step: one dialog for all, read-only neighbours in parallel, the rest in order.
//!
//! They were all composed before any result was known, so each action assumes that those before it
//! worked: a delete must not follow a backup that failed.

use std::{collections::HashMap, sync::Arc};

use deskhand_protocol::{Done, Outcome, Status};
use futures::future::join_all;

use crate::{
    Call, Declaration, ErrorKind, Item, LedgerError, Registry, Role, Session, ToolError,
    gate::{self, Answered},
};

/// What the arguments of a step's next call make of its tool.
#[derive(Debug, Clone, Copy)]
pub struct NextCall {
    pub role: Role,
    /// With `on`, which needs no earlier result.
    pub names_its_target: bool,
}

impl Registry {
    /// Makes the calls of one step. After an action fails or any call is denied, it only reads.
    pub async fn call_all(
        &self,
        session: &Session,
        calls: &[Call],
    ) -> Result<Vec<Outcome>, LedgerError> {
        self.call_all_while(session, calls, |_| Ok(())).await
    }

    /// As [`Self::call_all`], but `go_on` sees each outcome in order, and its error is the result
    /// of every call that has not started.
    pub async fn call_all_while(
        &self,
        session: &Session,
        calls: &[Call],
        go_on: impl FnMut(&Outcome) -> Result<(), ToolError>,
    ) -> Result<Vec<Outcome>, LedgerError> {
        self.call_all_after(session, calls, None, go_on).await
    }

    /// `no_actions` says why an earlier part of the same job leaves this step only its reading.
    pub(crate) async fn call_all_after(
        &self,
        session: &Session,
        calls: &[Call],
        mut no_actions: Option<ToolError>,
        mut go_on: impl FnMut(&Outcome) -> Result<(), ToolError>,
    ) -> Result<Vec<Outcome>, LedgerError> {
        let mut answers = match no_actions {
            Some(_) => HashMap::new(),
            None => self.ask_together(session, calls).await,
        };
        let mut no_calls = None;
        let mut outcomes = Vec::with_capacity(calls.len());
        for neighbours in calls.chunk_by(|a, b| self.run_together(a, b)) {
            let mut session = session.clone();
            session.next_call = calls
                .get(outcomes.len() + neighbours.len())
                .and_then(|next| self.foretold(next));
            let running = neighbours.iter().map(|call| {
                let dropped = (no_calls.as_ref())
                    .or(no_actions.as_ref().filter(|_| self.acts(call)))
                    .filter(|_| !session.cancel.is_cancelled());
                let answered = match (answers.remove(&call.id), dropped) {
                    (Some(denied), _) if denied.answer.is_err() => Some(denied),
                    (_, Some(why)) => Some(Answered::dropped(&call.tool, why.clone())),
                    (answered, None) => answered,
                };
                self.call_answered(&session, call, answered)
            });
            let finished = join_all(running).await;
            for (call, outcome) in neighbours.iter().zip(finished) {
                let outcome = outcome?;
                no_actions = no_actions.or_else(|| self.after(call, &outcome));
                no_calls = no_calls.or(go_on(&outcome).err());
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    fn foretold(&self, call: &Call) -> Option<(Arc<Declaration>, NextCall)> {
        let (declared, given) = (self.declaration(&call.tool), call.arguments.as_ref().ok()?);
        let next = NextCall {
            role: (given.as_object()).map_or(declared.info.role, |given| declared.role(given)),
            names_its_target: given.get("on").is_some(),
        };
        Some((declared, next))
    }

    /// Why no action may follow this call. A read that fails leaves everything as it was.
    pub(crate) fn after(&self, call: &Call, outcome: &Outcome) -> Option<ToolError> {
        let why = |fate| {
            let tool = crate::shortened(&call.tool, 64);
            format!("Not run, because an earlier call of this step, to {tool}, {fate}.")
        };
        match outcome.status {
            Status::Ok if outcome.done != Some(Done::Refused) => None,
            Status::Denied => Some(ToolError::denied(why("was denied"))),
            _ => self.acts(call).then(|| {
                ToolError::failed(why("did not succeed") + " Make it again if it still applies.")
            }),
        }
    }

    async fn ask_together(&self, session: &Session, calls: &[Call]) -> HashMap<String, Answered> {
        let (mut gates, mut asking) = (Vec::new(), Vec::new());
        if calls.len() > 1 && !session.auto && session.stand_in.is_none() {
            let (mut follows_an_action, mut retargeted) = (false, Vec::new());
            for call in calls {
                if let Some(tool) = self.find(&call.tool) {
                    let group = &tool.info().group;
                    if retargeted.contains(group) {
                        continue;
                    }
                    retargeted.extend(tool.0.retargets().then(|| group.clone()));
                }
                match self.gate(session, call) {
                    Ok(gate) => match gate.foresee().await {
                        // The rules that it asks for may make the other questions needless.
                        Ok(Some(item)) if item.is_grant() => return HashMap::new(),
                        Ok(Some(item)) => {
                            asking.push((gate.call.to_owned(), item));
                            gates.push(gate);
                        }
                        // What follows will not run, so nobody is asked about it. But an earlier
                        // action may yet make the file that this call lacks.
                        Err(error) if error.kind == ErrorKind::Denied => break,
                        Err(_) if self.acts(call) && !follows_an_action => break,
                        Ok(None) | Err(_) => {}
                    },
                    Err(_) if call.arguments.is_err() && self.acts(call) => break,
                    Err(_) => {}
                }
                follows_an_action |= self.acts(call);
            }
        }
        let mut answers = HashMap::new();
        if asking.len() > 1 {
            let answer = gate::ask(session, asking.clone()).await;
            for (gate, (call, Item { description, .. })) in gates.into_iter().zip(asking) {
                let held = answer.is_ok() && gate.still_is(&description).await;
                answers.insert(
                    call,
                    Answered {
                        description,
                        answer: answer.clone(),
                        held,
                    },
                );
            }
        }
        answers
    }

    fn acts(&self, call: &Call) -> bool {
        !self.is_read_only_tool(&call.tool)
    }

    fn run_together(&self, a: &Call, b: &Call) -> bool {
        let parallel = || self.find(&a.tool).is_some_and(|tool| tool.0.parallel());
        !(self.acts(a) || self.acts(b)) || (a.tool == b.tool && parallel())
    }
}
