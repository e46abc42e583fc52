//! Runs. Each is a turn of a chat that no list shows, so it has a journal, an undo and a Stop.

mod asking;
mod batches;
mod previewing;
mod scheduler;
mod taking_over;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_protocol::{Error, Event, Live, Params, RunInfo, RunStatus};
use deskhand_tool::{Answer, Approver, Pattern, Registry, Session};
use tokio::task::JoinHandle;

pub use batches::Again;

use super::{
    Routines, RunChat, Turns,
    locks::RunLock,
    replaying::{ask, call_prefix},
    rights::{granting, lacking},
};
use crate::{NewRun, Result, Routine, Row};

#[derive(derive_new::new)]
pub struct Runner {
    routines: Arc<Routines>,
    tools: Registry,
    approver: Arc<dyn Approver>,
    turns: Box<dyn Turns>,
    #[new(default)]
    asking: asking::Approvers,
}

pub struct Started {
    /// Its updates are this chat's, and stopping the chat stops it.
    pub chat: String,
    /// One for each row. They end with the first that does not finish.
    pub runs: JoinHandle<Result<Vec<RunInfo>>>,
}

struct Job {
    name: String,
    routine: Routine,
    workspace: PathBuf,
    /// The parameters of each run, resolved.
    rounds: Vec<(Params, Option<Row>)>,
    table: Option<PathBuf>,
    /// Of all the table's rows, those that do not run too.
    row_keys: Vec<String>,
    schedule: Option<i64>,
}

impl Runner {
    /// Returns once it has begun. Without `workspace` it runs in its own.
    pub async fn start(
        self: &Arc<Self>,
        name: &str,
        params: &Params,
        workspace: Option<&Path>,
    ) -> Result<Started> {
        let job = self.job(name, params, workspace)?;
        self.start_job(job, self.routines.locks.take(name)?).await
    }

    fn job(&self, name: &str, params: &Params, workspace: Option<&Path>) -> Result<Job> {
        let routine = self.routines.settled(name)?;
        Ok(Job {
            name: name.into(),
            workspace: self.routines.workspace(name, workspace)?,
            rounds: vec![(routine.resolve(params).map_err(Error::Usage)?, None)],
            routine,
            table: None,
            row_keys: Vec::new(),
            schedule: None,
        })
    }

    async fn start_job(self: &Arc<Self>, job: Job, lock: RunLock) -> Result<Started> {
        let name = &job.name;
        if job.routine.needs_model() {
            let lacks = |error| Error::failed(format!("{name} has a step for the model. {error}"));
            self.turns.require_model().await.map_err(lacks)?;
        }
        let workspace = self.routines.host.workspace(Some(&job.workspace))?;
        let title = format!("Routine {name}");
        let (mut session, open) = self.turns.open_run(&title, &workspace).await?;
        let (this, chat) = (self.clone(), session.chat.clone());
        session.approver = self.approver_for(&chat, job.schedule.is_some());
        self.routines.lend_grants(name, &mut session);
        if job.table.is_some() {
            self.routines.store.note_batch(name, &chat, &job.row_keys)?;
        }
        let runs = tokio::spawn(async move {
            open.prepare(&session).await;
            let runs = this.take_rounds(&job, session, open.as_ref()).await;
            // After a stop its page stays open, for the assistant to take over.
            let is_halted = |run: &RunInfo| run.status == RunStatus::Halted;
            open.close(runs.iter().flatten().any(is_halted)).await;
            drop(lock);
            this.routines.changed(runs)
        });
        Ok(Started { chat, runs })
    }

    async fn take_rounds(
        &self,
        job: &Job,
        mut session: Session,
        open: &dyn RunChat,
    ) -> Result<Vec<RunInfo>> {
        let (routines, store, mut runs) = (&self.routines, &self.routines.store, Vec::new());
        for (params, row) in &job.rounds {
            session.wait_for_room().await;
            session.record_patiently(Event::Resumed).await?;
            session.turn = routines.chats.turn(&session.chat)?;
            let run = routines.changed(store.begin_run(&NewRun {
                routine: &job.name,
                chat: &session.chat,
                turn: session.turn,
                params: job.routine.without_secrets(params),
                schedule: job.schedule,
                row: job.table.as_deref().zip(row.as_ref()),
            }))?;
            if let Some(Row { number, .. }) = row {
                let text = format!("Row {number} ({} of {})", runs.len() + 1, job.rounds.len());
                let call = call_prefix(run);
                session.ledger.show(Live::Progress { call, text });
            }
            let run = if runs.is_empty()
                && let Some((status, why)) = self.ask_for_rights(job, &session).await?
            {
                routines.changed(store.end_run(run, status, why))?;
                store.run(run)?
            } else {
                let replay =
                    routines.replay(&job.routine, params, run, (&self.tools, &session), None);
                replay.await?
            };
            open.end_turn().await;
            let is_done = run.status == RunStatus::Done;
            runs.push(run);
            if !is_done {
                break;
            }
        }
        Ok(runs)
    }

    /// Once, for all that it lacks. Where nobody can be asked, each call is judged as it comes.
    /// Gives how the run ends, if the user refuses.
    async fn ask_for_rights(
        &self,
        job: &Job,
        session: &Session,
    ) -> Result<Option<(RunStatus, &'static str)>> {
        let (routines, places) = (&self.routines, &session.places);
        let rules = lacking(&job.routine, places, &session.permissions())?;
        if rules.is_empty() || session.auto {
            return Ok(None);
        }
        let denied = "You did not grant its rights, so nothing was done.";
        let answer = ask(session, granting(&job.name, &rules, places)).await;
        Ok(match answer {
            Ok(Answer::Allow(_)) => {
                let rules: Vec<String> = rules.iter().map(Pattern::to_string).collect();
                routines.changed(routines.store.grant(&job.name, &rules))?;
                None
            }
            Ok(Answer::Unanswered(_)) => None,
            Ok(Answer::Deny(_)) => Some((RunStatus::Denied, denied)),
            Err(_) => Some((RunStatus::Stopped, "You stopped it.")),
        })
    }
}
