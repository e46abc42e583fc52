//! Taking one run through its steps, and keeping its record.

use async_trait::async_trait;
use deskhand_protocol::{Entry, Error, Event, Live, Params, RunInfo, RunStatus};
use deskhand_tool::{Answer, Description, Question, Registry, Session, Term, ToolError};

use super::{Routines, rights::secret_rule};
use crate::{Progress, Replay, Result, Routine, Watcher, limits};

pub(super) const HOW_TO_REPAIR: &str = "Look at what is there now. If the step would now do something else than the user meant, do nothing, and tell them. \
Otherwise do that one step another way, call routine with the action `mend`, which shows the user the change, and then with `resume`, which does the rest. \
If no call can stand in for the step, read the file with `show`, change it with `update`, and `resume`.";

pub(super) fn stop_in_words(run: &RunInfo) -> String {
    match &run.step {
        Some(step) => format!(
            "The routine {} stopped at step {step}, “{}”. {}",
            run.routine, run.step_words, run.text
        ),
        None => format!("The routine {} did not run. {}", run.routine, run.text),
    }
}

pub(super) fn numbered_steps(routine: &Routine) -> String {
    let steps = routine.outline().into_iter();
    Vec::from_iter(steps.map(|step| format!("{}. {}", step.number, step.words))).join("\n")
}

/// Begins the id of each of a run's calls.
pub(super) fn call_prefix(run: i64) -> String {
    format!("run{run}_")
}

pub(super) fn is_of(run: &RunInfo, entry: &Entry) -> bool {
    matches!(&entry.event, Event::CallFinished { call, .. } if call.starts_with(&call_prefix(run.id)))
}

/// Fails if the user stops the run instead of answering.
pub(super) async fn ask(session: &Session, description: Description) -> Result<Answer, ToolError> {
    let question = Question::confirming(description, Term::Routine);
    let answer = session.approver.ask(&question);
    session.unless_stopped(answer).await
}

impl Routines {
    /// Newest first.
    pub fn runs(&self, name: &str) -> Result<Vec<RunInfo>> {
        self.existing(name)?;
        self.settle_runs()?;
        self.store.runs(name, limits::RUNS_KEPT)
    }

    /// Gives the run as it then stands.
    pub(super) async fn replay(
        &self,
        routine: &Routine,
        params: &Params,
        run: i64,
        (registry, session): (&Registry, &Session),
        from: Option<Progress>,
    ) -> Result<RunInfo> {
        let run = self.store.run(run)?;
        let prefix = call_prefix(run.id) + session.parent().unwrap_or_default();
        let watcher = RunWatcher {
            routines: self,
            session,
            run: &run,
        };
        let replay = Replay::new(routine, params, (registry, session), prefix, &watcher);
        let ended = replay.run(from).await;
        if let (Err(halt), Some(_)) = (&ended, run.schedule)
            && halt.status != RunStatus::Stopped
        {
            let title = format!("{} stopped at step {}", run.routine, halt.step);
            self.host.notify(title, halt.reason.clone());
        }
        session.wait_for_room().await;
        let did = ended
            .as_ref()
            .map_or_else(|halt| &halt.progress.did, |it| &it.did);
        self.store.note_changes(run.id, did)?;
        self.changed(match &ended {
            Ok(done) => self.store.end_run(run.id, RunStatus::Done, &done.said),
            Err(halt) => self.store.halt_run(run.id, halt),
        })?;
        self.store.run(run.id)
    }

    /// Marks the runs whose process is gone.
    pub(super) fn settle_runs(&self) -> Result<()> {
        let open = self.store.open_runs()?;
        if !open.is_empty() {
            let alive = self.host.running_chats()?;
            for run in open.iter().filter(|run| !alive.contains(&run.chat)) {
                self.store.abandon_run(run.id)?;
            }
        }
        Ok(())
    }

    /// If this cannot be noted, the run's next step says so.
    pub(super) fn note_waiting(&self, chat: &str, why: Option<&str>) {
        let _ = self.changed(self.store.note_waiting(chat, why));
    }

    /// The chat's latest run, if it can go on.
    pub(super) fn stopped_run(&self, chat: &str) -> Result<(RunInfo, Progress)> {
        if let Some(run) = self.store.latest_run_in(chat)?
            && run.ended_at.is_some()
            && run.status != RunStatus::Done
            && let Some(progress) = self.store.progress(run.id)?
        {
            return Ok((run, progress));
        }
        Err(Error::failed(
            "No routine has stopped at a step here, so there is nothing to go on from.",
        ))
    }

    /// Rather than by a model, which must not come by the routine's rights that way.
    pub(super) fn was_started_by_the_user(&self, run: &RunInfo) -> bool {
        let entries = self.chats.entries(&run.chat, 0).unwrap_or_default();
        let first = entries.iter().find(|entry| is_of(run, entry));
        first.is_some_and(|entry| entry.parent.is_none())
    }
}

struct RunWatcher<'a> {
    routines: &'a Routines,
    session: &'a Session,
    run: &'a RunInfo,
}

#[async_trait]
impl Watcher for RunWatcher<'_> {
    async fn step(&self, number: &str, words: &str, acts: bool) -> Result<(), String> {
        let (routines, session, run) = (self.routines, self.session, self.run.id);
        session.wait_for_room().await;
        let call = session.parent().map_or(call_prefix(run), str::to_owned);
        let text = format!("{number}. {words}");
        session.ledger.show(Live::Progress { call, text });
        Ok(routines.changed(routines.store.note_step(run, number, words, acts))?)
    }

    fn waiting(&self, why: Option<&str>) {
        let host = &self.routines.host;
        self.routines.note_waiting(&self.run.chat, why);
        if let Some(why) = why.filter(|_| host.has_window()) {
            host.notify(format!("{} needs you", self.run.routine), why.into());
        }
    }

    async fn secret(&self, entry: &str, place: &str) -> Result<String, (RunStatus, String)> {
        let (routines, name, rule) = (self.routines, &self.run.routine, secret_rule(entry, place));
        let halted = |error: Error| (RunStatus::Halted, error.to_string());
        if !routines.store.grants(name).map_err(halted)?.contains(&rule) {
            let summary = format!("Let the routine {name} give a secret to {place}");
            let scope = "this routine alone, in every run, until you revoke it";
            let description = Description::new(summary)
                .warning("It has not given this secret to this site or app before.")
                .fact("Secret", entry)
                .fact("For", scope);
            match ask(self.session, description).await {
                Ok(Answer::Allow(_)) => routines.changed(routines.store.grant(name, &[rule])),
                Ok(_) => {
                    let why = format!(
                        "The secret {entry} may not go to {place}. To let it: deskhand routine grant {} '{rule}'",
                        super::for_a_shell(name)
                    );
                    return Err((RunStatus::Denied, why));
                }
                Err(_) => return Err((RunStatus::Stopped, "You stopped it.".into())),
            }
            .map_err(halted)?;
        }
        routines.host.secret(entry).await.map_err(halted)
    }

    async fn consult(&self, system: &str, messages: &[String]) -> Result<String, String> {
        Ok((self.routines.host.consult(&self.run.chat, system, messages)).await?)
    }

    fn is_unattended(&self) -> bool {
        self.run.schedule.is_some()
    }
}
