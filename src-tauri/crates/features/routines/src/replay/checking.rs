//! Whether a step had the outcome that was recorded.

use std::time::Instant;

use deskhand_outline::{Outline, Sign};
use deskhand_protocol::{Done, DownloadState, Outcome};
use deskhand_table::WITH_WORDS;
use deskhand_tool::{Declaration, Gesture, Group, Kind, Role};
use serde_json::{Value, json};

use super::{
    Replay, Went,
    loops::TROUBLE,
    patience,
    surface::{Lack, SETTLING, Sight, trace_of},
};
use crate::{
    Miss, Step,
    format::Field,
    pattern::{exactly, matches},
    reading::{
        asks_for_password, chosen_instead, has_unsaved_window, is_so, row_says, shows, toggle_is,
    },
    record::{forms::spelling, has},
    template::{Filled, fill_text},
};

/// What an app says where an action did not work, besides what a page says of its rows.
const FAILURES: &[&str] = &[
    "not found",
    "no match",
    "invalid",
    "cannot",
    "not allowed",
    "denied",
];

pub fn error_status(tool: &Declaration, outcome: &Outcome) -> Option<u64> {
    let is_web = tool.is_in(Group::Web) || tool.is_in(Group::Browser);
    outcome.data["status"]
        .as_u64()
        .filter(|status| is_web && *status >= 400)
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
        let has_no_limit = step.declared.parameter(Kind::RowLimit).is_none();
        let asks_for_a_part = step.argument(Kind::RowLimit).is_some()
            || step.argument(Kind::Part).is_some() && (has_no_limit || self.reads_on(step));
        if (step.name.is_some() || step.role() == Role::Writes)
            && (outcome.done == Some(Done::Part) && !asks_for_a_part
                || outcome.data["has_cut_lines"] == true)
            && self.rehearsal.is_none()
        {
            return Err("Its result is too long to come whole, and later steps would miss the rest. Narrow the step, or give it a limit if a part will do.".to_owned().into());
        }
        if let Some(columns) = outcome.data[WITH_WORDS]
            .as_str()
            .filter(|_| !expect.any_status)
        {
            let why = format!(
                "There are words among the figures under {columns}, so a result may lack those rows. Correct them in the file."
            );
            return Err(why.into());
        }
        let is_a_dialog = |sign: &Sign| step.app.is_some() && sign.role.ends_with("dialog");
        // A file chooser is two dialogs, of which a step names one.
        let is_foreseen =
            || (trace.came.iter()).any(|it| is_a_dialog(it) && self.routine.answers(&it.text));
        let is_a_surprise =
            |sign: &&Sign| sign.role == "alert" || is_a_dialog(sign) && !is_foreseen();
        let alert = trace
            .came
            .iter()
            .find(is_a_surprise)
            .filter(|_| before.is_some());
        if let Some(complaint) = trace.complaints.first().filter(|_| !step.only_fills()) {
            return Err(format!("The form is not accepted: {complaint}").into());
        }
        if outcome.done == Some(Done::Refused) && !expect.any_status && !step.only_fills() {
            let said = outcome
                .text
                .lines()
                .take(if step.operates() { 3 } else { 20 });
            return lack(format!(
                "It did not all work. {}",
                Vec::from_iter(said).join(" ")
            ));
        }
        let values = &self.progress.values;
        let pattern = |text: &String| fill_text(text, values, exactly);
        let wanted = expect.shows.as_ref().map(pattern).transpose()?;
        let cell = expect.row.as_ref().map(pattern).transpose()?;
        let on = step.on.clone().unwrap_or_default().filled(values)?;
        let is_bad_news = |sign: &&Sign| {
            let text = sign.text.to_lowercase();
            let mut words = TROUBLE
                .iter()
                .chain(FAILURES)
                .filter(|it| **it != "loading");
            sign.role != "heading"
                && words.any(|word| has(&text, word))
                && !wanted.as_ref().is_some_and(|it| matches(it, &sign.text))
        };
        let presses = [Gesture::Click, Gesture::Submit, Gesture::Press].map(|it| step.does(it));
        if let Some(sign) = trace.came.iter().find(is_bad_news)
            && presses.contains(&true)
            && !step.clicks_a_link()
            && !expect.any_status
        {
            return lack(format!("It says “{}”.", sign.text));
        }
        let lists = match expect.exact && self.rehearsal.is_none() {
            true => step.filled(&self.without_secrets(step)?)?.settings(),
            false => Vec::new(),
        };
        if !lists.is_empty() {
            let watching = self.watch(step, SETTLING, |sight| {
                let differs = |field: &Field| {
                    let list = &sight.outline.lines[field.on.find(&sight.outline).ok()?].node;
                    let (chosen, given) = (chosen_instead(list, &field.value)?, spelling(&field.value));
                    Some(format!("The list “{}” has no option “{given}”. The nearest is “{chosen}”, which may be something else.", list.name))
                };
                lists.iter().find_map(differs).map_or(Ok(()), Err)
            });
            watching.await?.map_err(|lack| lack.reason)?;
        }
        if expect.saved {
            let lack = "The document should be saved now, and is not. It may be read-only.".into();
            let is_now = |now: &Outline| !has_unsaved_window(now);
            if let Err(lack) = self.until(step, &after, is_now, lack).await? {
                return Ok(Err(lack));
            }
        }
        if let Some((toggle, state)) = expect.of.as_ref().zip(expect.makes.as_ref()) {
            let lack = format!("The {toggle} should be {state} now, and is not.");
            let is_now = |now: &Outline| toggle_is(now, toggle, state) == Some(true);
            return self.until(step, &after, is_now, lack).await;
        }
        if let Some(cell) = cell {
            let lack = format!("The row should say “{cell}” now, and does not.");
            let is_now = |now: &Outline| row_says(now, &on, &cell);
            if let Err(lack) = self.until(step, &after, is_now, lack).await? {
                return Ok(Err(lack));
            }
        }
        if expect.gone {
            let lack = format!("The {on} should be gone now, and is still there.");
            let is_now = |now: &Outline| !matches!(on.find(now), Ok(_) | Err(Miss::Ambiguous(_)));
            if let Err(lack) = self.until(step, &after, is_now, lack).await? {
                return Ok(Err(lack));
            }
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
            let lack = format!("The {on} should be {state} now, and is not.");
            let is_now = |now: &Outline| {
                (on.find(now)).is_ok_and(|at| is_so(state, &now.lines[at].node.states))
            };
            return self.until(step, &Outline::default(), is_now, lack).await;
        }
        // The message of a loop's last round may still be there, and then tells nothing of this one.
        let is_stale = |wanted: &String| {
            alert.is_some_and(|alert| !matches(wanted, &alert.text))
                && before.is_some_and(|before| shows(&before.outline, wanted))
        };
        if let Some(wanted) = wanted.filter(|wanted| !is_stale(wanted)) {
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

    /// `after` is what the call itself saw, which is empty where nothing new showed.
    async fn until(
        &mut self,
        step: &Step,
        after: &Outline,
        holds: impl Fn(&Outline) -> bool + Send + Sync,
        lack: String,
    ) -> Went<Result<(), Lack>> {
        if !after.lines.is_empty() && holds(after) {
            return Ok(Ok(()));
        }
        let watching = self.watch(step, patience(step), |sight| {
            holds(&sight.outline).then_some(()).ok_or(lack.clone())
        });
        Ok(watching.await?.map(drop))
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
