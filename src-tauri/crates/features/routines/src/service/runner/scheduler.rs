//! Running what has come due, for as long as the window's program runs.

use std::{sync::Arc, time::Duration};

use deskhand_protocol::{Ending, RunStatus};
use deskhand_store::ChatKind;
use deskhand_tool::shortened;
use jiff::{Timestamp, tz::TimeZone};

use super::{RunLock, Runner};
use crate::{Due, NewRun, Result};

/// A timer stands still while the computer sleeps, and another process may add a schedule.
const LONGEST_NAP: Duration = Duration::from_secs(15);

impl Runner {
    pub async fn keep_schedules(self: Arc<Self>) {
        let store = &self.routines.store;
        loop {
            let take = || store.take_due(Timestamp::now(), &TimeZone::system());
            let taken = store.exists().then(take).transpose();
            let taken = taken.inspect_err(|why| tracing::warn!(%why, "no schedule can run"));
            let (due, next) = taken.ok().flatten().unwrap_or_default();
            for due in due {
                tokio::spawn(self.clone().run_due(due));
            }
            let until_next = next.map(|next| {
                Duration::try_from(next.duration_since(Timestamp::now())).unwrap_or_default()
            });
            let nap = until_next.map_or(LONGEST_NAP, |time| time.min(LONGEST_NAP));
            let _ = tokio::time::timeout(nap, self.routines.rescheduled.notified()).await;
        }
    }

    async fn run_due(self: Arc<Self>, due: Due) {
        let (routines, routine) = (&self.routines, &due.schedule.routine);
        let (lock, what) = match routine.is_empty() {
            true => (
                ("schedule", due.id.to_string()),
                shortened(&due.schedule.prompt, 40),
            ),
            false => (("routine", routine.clone()), routine.clone()),
        };
        let began = match routines.locks.try_take(lock.0, &lock.1) {
            Ok(Some(_lock)) if routine.is_empty() => self.run_prompt(&due, &what).await,
            Ok(Some(lock)) => self.run_routine(&due, lock).await,
            Ok(None) => {
                let why = "The run before it was still going.";
                return self.note_unrun(&due, RunStatus::Skipped, why);
            }
            Err(error) => Err(error),
        };
        if let Err(why) = began.map_err(String::from) {
            (routines.host).notify(format!("{what} could not run"), why.clone());
            self.note_unrun(&due, RunStatus::Halted, &why);
        }
    }

    fn note_unrun(&self, due: &Due, status: RunStatus, why: &str) {
        let (routines, store) = (&self.routines, &self.routines.store);
        let run = store.begin_run(&NewRun {
            routine: &due.schedule.routine,
            params: due.schedule.params.clone(),
            schedule: Some(due.id),
            ..NewRun::default()
        });
        let _ = routines.changed(run.and_then(|run| store.end_run(run, status, why)));
    }

    async fn run_routine(self: &Arc<Self>, due: &Due, lock: RunLock) -> Result<()> {
        let schedule = &due.schedule;
        let mut job = self.job(&schedule.routine, &schedule.params, Some(&due.workspace))?;
        job.schedule = Some(due.id);
        self.start_job(job, lock).await?.runs.await?.map(drop)
    }

    /// In a chat of its own, with the rules that hold always and no others.
    async fn run_prompt(&self, due: &Due, what: &str) -> Result<()> {
        let (routines, prompt) = (&self.routines, due.schedule.prompt.clone());
        let workspace = routines.host.workspace(Some(&due.workspace))?;
        let chat = (routines.chats).create_chat(ChatKind::Conversation, &workspace)?;
        let approver = self.approver_for(&chat.id, true);
        let run = routines.changed(routines.store.begin_run(&NewRun {
            chat: &chat.id,
            turn: 1,
            schedule: Some(due.id),
            ..NewRun::default()
        }))?;
        let turn = async { self.turns.start(&chat.id, prompt, approver).await?.await? };
        let paused = "It paused before it was done. Open its chat to go on.";
        let (status, why) = match turn.await {
            Ok(Ending::Done) => (RunStatus::Done, String::new()),
            Ok(Ending::Stopped) => (RunStatus::Stopped, "You stopped it.".into()),
            Ok(Ending::Failed { message }) => (RunStatus::Halted, message),
            Ok(_) => (RunStatus::Halted, paused.into()),
            Err(error) => (RunStatus::Halted, error.to_string()),
        };
        if status == RunStatus::Halted {
            (routines.host).notify(format!("“{what}” did not finish"), why.clone());
        }
        routines.changed(routines.store.end_run(run, status, &why))
    }
}
