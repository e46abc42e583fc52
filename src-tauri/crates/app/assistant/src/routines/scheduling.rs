//! Schedules, which run for as long as the window's program does.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use deskhand_protocol::{Ending, RunStatus, Schedule, ScheduleInfo, Times};
use deskhand_routines::{Cron, Due, NewRun};
use deskhand_store::ChatKind;
use deskhand_tool::shortened;
use jiff::{Timestamp, tz::TimeZone};

use super::{Alone, asking::tell, lock_of};
use crate::{Assistant, Error};

/// A timer stands still while the computer sleeps, and another process may add a schedule.
const LONGEST_NAP: Duration = Duration::from_secs(15);

pub(crate) fn times(cron: &str) -> Result<Times, Error> {
    let times = Cron::parse(cron).map_err(Error::Usage)?.times();
    match times.next.is_empty() {
        true => Err(Error::Usage(format!(
            "`{cron}` names a day that never comes. Check its day and month."
        ))),
        false => Ok(times),
    }
}

impl Assistant {
    pub fn schedules(&self) -> Result<Vec<ScheduleInfo>, Error> {
        self.settle_runs()?;
        self.book(|book| book.schedules())
    }

    /// Without `workspace` a new one runs in its routine's, or in that of new chats.
    pub fn save_schedule(
        &self,
        id: Option<i64>,
        schedule: &Schedule,
        workspace: Option<&Path>,
    ) -> Result<i64, Error> {
        self.check_schedule(schedule)?;
        let own = |id: i64| {
            let found = self.schedules()?.into_iter().find(|known| known.id == id);
            found
                .map(|known| PathBuf::from(known.workspace))
                .ok_or_else(|| Error::Usage(format!("There is no schedule {id}.")))
        };
        let workspace = match id {
            Some(id) => own(id)?,
            None => self.routine_workspace(&schedule.routine, workspace)?,
        };
        let id = self.change_book(|book| book.save_schedule(id, schedule, &workspace))?;
        self.routines.rescheduled.notify_one();
        Ok(id)
    }

    pub fn delete_schedule(&self, id: i64) -> Result<(), Error> {
        self.change_book(|book| book.delete_schedule(id))
    }

    pub(super) fn check_schedule(&self, schedule: &Schedule) -> Result<Times, Error> {
        if schedule.routine.is_empty() == schedule.prompt.trim().is_empty() {
            return Err(Error::Usage(
                "Give a schedule either a routine or a prompt.".into(),
            ));
        }
        // Pausing must work even when its routine no longer does.
        if !schedule.routine.is_empty() && !schedule.paused {
            let routine = self.load_routine(&schedule.routine)?;
            routine.resolve(&schedule.params).map_err(Error::Usage)?;
            if let Some(name) = schedule.params.keys().find(|name| routine.is_secret(name)) {
                return Err(Error::Usage(format!(
                    "A schedule cannot hold the secret `{name}`. Leave it out, so that it comes from the keychain."
                )));
            }
        }
        times(&schedule.cron)
    }

    pub(crate) async fn keep_schedules(self: Arc<Self>) {
        loop {
            let (now, book) = (Timestamp::now(), &self.routines.book);
            let taken = book
                .exists()
                .then(|| book.take_due(now, &TimeZone::system()));
            let (due, next) = taken
                .and_then(|taken| {
                    taken
                        .inspect_err(|why| tracing::warn!(why, "no schedule can run"))
                        .ok()
                })
                .unwrap_or_default();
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
        let Schedule {
            routine, prompt, ..
        } = &due.schedule;
        let lock = if routine.is_empty() {
            format!("schedule-{}", due.id)
        } else {
            lock_of(routine)
        };
        let began = match self.routines.try_alone(&lock) {
            Ok(Some(alone)) if routine.is_empty() => self.run_prompt(&due, alone).await,
            Ok(Some(alone)) => self.run_scheduled(&due, alone).await,
            Ok(None) => {
                return self.note_unrun(
                    &due,
                    RunStatus::Skipped,
                    "The run before it was still going.",
                );
            }
            Err(error) => Err(error),
        };
        if let Err(error) = began {
            let what = if routine.is_empty() {
                shortened(prompt, 40)
            } else {
                routine.clone()
            };
            tell(format!("{what} could not run"), error.to_string());
            self.note_unrun(&due, RunStatus::Halted, &error.to_string());
        }
    }

    fn note_unrun(&self, due: &Due, status: RunStatus, why: &str) {
        let Schedule {
            routine, params, ..
        } = &due.schedule;
        let run = NewRun {
            routine,
            params: params.clone(),
            schedule: Some(due.id),
            ..NewRun::default()
        };
        let _ = self.change_book(|book| book.end_run(book.begin_run(&run)?, status, why));
    }

    async fn run_scheduled(self: &Arc<Self>, due: &Due, alone: Alone) -> Result<(), Error> {
        let mut job = self.job(
            &due.schedule.routine,
            &due.schedule.params,
            Some(&due.workspace),
        )?;
        job.schedule = Some(due.id);
        self.start_job(job, alone)
            .await?
            .runs
            .await
            .map_err(Error::failed)?
            .map(drop)
    }

    /// In a chat of its own, with the rules that hold always and no others.
    async fn run_prompt(self: &Arc<Self>, due: &Due, _alone: Alone) -> Result<(), Error> {
        let chat = self
            .store
            .create_chat(
                ChatKind::Conversation,
                &self.folders.workspace(&due.workspace)?,
            )?
            .id;
        let _asking = self.ask_for_a_run(&chat, true);
        let run = NewRun {
            chat: &chat,
            turn: 1,
            schedule: Some(due.id),
            ..NewRun::default()
        };
        let run = self.change_book(|book| book.begin_run(&run))?;
        let turn = async {
            self.start_turn(&chat, Some(due.schedule.prompt.clone()))
                .await?
                .await
                .map_err(Error::failed)?
        };
        let (status, why) = match turn.await {
            Ok(Ending::Done) => (RunStatus::Done, String::new()),
            Ok(Ending::Stopped) => (RunStatus::Stopped, "You stopped it.".into()),
            Ok(Ending::Failed { message }) => (RunStatus::Halted, message),
            Ok(_) => (
                RunStatus::Halted,
                "It paused before it was done. Open its chat to go on.".into(),
            ),
            Err(error) => (RunStatus::Halted, error.to_string()),
        };
        if status == RunStatus::Halted {
            tell(
                format!("“{}” did not finish", shortened(&due.schedule.prompt, 40)),
                why.clone(),
            );
        }
        self.change_book(|book| book.end_run(run, status, &why))
    }
}
