//! Whether a step had the outcome that was recorded.

use std::time::Instant;

use deskhand_outline::Outline;
use deskhand_protocol::{Done, DownloadState, Outcome};
use deskhand_tool::{Declaration, Gesture, Group, Kind};
use serde_json::{Value, json};

use super::{
    Replay, Went, patience,
    surface::{Lack, Sight, trace_of},
};
use crate::{
    Step,
    pattern::{exactly, matches},
    reading::asks_for_password,
    template::{Filled, fill_text},
};

/// `state` is as in "checked" or "not checked".
pub fn is_so(state: &str, states: &[String]) -> bool {
    let has = |state: &str| states.iter().any(|own| own == state);
    state
        .strip_prefix("not ")
        .map_or_else(|| has(state), |state| !has(state))
}

pub fn error_status(tool: &Declaration, outcome: &Outcome) -> Option<u64> {
    let is_web = tool.is_in(Group::Web) || tool.is_in(Group::Browser);
    outcome.data["status"]
        .as_u64()
        .filter(|status| is_web && *status >= 400)
}

fn shows(outline: &Outline, wanted: &str) -> bool {
    let in_rows = outline
        .nodes()
        .any(|node| node.reference.is_none() && matches(wanted, &node.name));
    in_rows
        || outline
            .signs()
            .iter()
            .any(|sign| matches(wanted, &sign.text))
}

impl Replay<'_> {
    pub(super) async fn check(
        &mut self,
        step: &Step,
        next: Option<&Step>,
        outcome: &mut Outcome,
        before: Option<&Sight>,
    ) -> Went<Result<(), Lack>> {
        let (expect, trace) = (&step.expect, trace_of(outcome));
        let after = Outline::parse(&trace.after);
        let lack = |reason: String| {
            Ok(Err(Lack {
                reason,
                is_login: step.app.is_none() && asks_for_password(&after),
            }))
        };
        if let Some(status) = error_status(&step.declared, outcome).filter(|_| !expect.any_status) {
            return lack(format!("The site answered with the error status {status}."));
        }
        let asks_for_a_part = step
            .argument(Kind::Part)
            .or(step.argument(Kind::RowLimit))
            .is_some();
        if step.name.is_some() && outcome.done == Some(Done::Part) && !asks_for_a_part {
            return Err("Its result is too long to come whole, and later steps would miss the rest. Narrow the step, or give it a limit if a part will do.".to_owned().into());
        }
        let alert = trace
            .came
            .iter()
            .find(|sign| sign.role == "alert" && before.is_some());
        if let Some(complaint) = trace.complaints.first().filter(|_| !step.only_fills()) {
            return Err(format!("The form is not accepted: {complaint}").into());
        }
        if expect.download {
            let saves_next = next.is_some_and(|next| next.does(Gesture::SaveDownload));
            if asks_for_password(&after) || !self.await_download(step, outcome, saves_next).await? {
                return lack("Nothing was downloaded.".into());
            }
        }
        if let Some((state, states)) = expect.makes.as_ref().zip(trace.states.as_ref())
            && !is_so(state, states)
        {
            let on = step
                .on
                .clone()
                .unwrap_or_default()
                .filled(&self.progress.values)?;
            let watching = self.watch(step, patience(step), |sight| {
                let is_now = on
                    .find(&sight.outline)
                    .is_ok_and(|at| is_so(state, &sight.outline.lines[at].node.states));
                is_now
                    .then_some(())
                    .ok_or(format!("The {on} should be {state} now, and is not."))
            });
            return Ok(watching.await?.map(drop));
        }
        if let Some(wanted) = &expect.shows {
            let wanted = fill_text(wanted, &self.progress.values, exactly)?;
            if shows(&after, &wanted) {
                return Ok(Ok(()));
            }
            let instead = trace
                .came
                .first()
                .map(|sign| format!(" Instead it says “{}”.", sign.text))
                .unwrap_or_default();
            let watching = self.watch(step, patience(step), |sight| {
                let is_there = sight.dialog.is_none() || step.app.is_some();
                (is_there && shows(&sight.outline, &wanted))
                    .then_some(())
                    .ok_or(format!(
                        "“{wanted}” should show now, and does not.{instead}"
                    ))
            });
            return Ok(watching.await?.map(drop));
        }
        // While a form is being filled in, an alert may be about a field that is still to come.
        let is_answered = next.is_some_and(|next| {
            next.dialog.is_some() || next.on.as_ref().is_some_and(|on| on.dialog.is_some())
        });
        if let Some(alert) = alert.filter(|_| {
            !step.only_fills() && !expect.download && expect.makes.is_none() && !is_answered
        }) {
            return lack(format!(
                "It says “{}”, which it did not when the routine was recorded.",
                alert.text
            ));
        }
        if let Some(before) = before.filter(|_| expect.change && outcome.data["changed"] == false) {
            let watching = self.watch(step, patience(step), |sight| {
                (sight.outline != before.outline).then_some(()).ok_or(
                    "Nothing changed, though something did when the routine was recorded.".into(),
                )
            });
            return Ok(watching.await?.map(drop));
        }
        Ok(Ok(()))
    }

    /// Leaves the saved files in the outcome's `downloads`.
    async fn await_download(
        &mut self,
        step: &Step,
        outcome: &mut Outcome,
        saves_next: bool,
    ) -> Went<bool> {
        let (mut started, mut latest) = (Instant::now(), outcome.clone());
        loop {
            let is_in = |state| latest.downloads.iter().find(|it| it.state == state);
            let waiting = is_in(DownloadState::Waiting);
            let has_saved = latest.downloads.iter().any(|it| it.state.path().is_some());
            if has_saved || waiting.is_some() && saves_next {
                outcome.data["downloads"] = latest.data["downloads"].take();
                return Ok(true);
            }
            if let Some(waiting) = waiting {
                let which = json!({ "name": waiting.name });
                let saved = self.caller.make("browser_download", which).await?;
                outcome.data["downloads"] = Value::from([saved.data["path"].clone()]);
                return Ok(true);
            }
            if is_in(DownloadState::Running).is_some() {
                started = Instant::now();
            } else if started.elapsed() >= patience(step) {
                return Ok(false);
            }
            self.caller.hold_downloads(saves_next);
            let waited = self
                .caller
                .make("browser_wait", json!({ "timeout": 1 }))
                .await;
            self.caller.hold_downloads(false);
            latest = waited?;
        }
    }
}
