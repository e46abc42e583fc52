//! Runs. Each is a turn of a chat that no list shows, so it has a journal, an undo and a Stop.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use deskhand_agent::end_turn;
use deskhand_protocol::{Ending, Event, Live, Params, RunInfo, RunStatus, Update};
use deskhand_routines::{Halt, NewRun, Progress, Replay, Routine, Row, Watcher};
use deskhand_store::ChatKind;
use deskhand_tool::{Answer, Description, Pattern, Question, Registry, Session};
use tokio::task::JoinHandle;

use super::{
    Alone,
    asking::tell,
    rights::{granting, lacking, secret_rule, wanted},
};
use crate::{Assistant, Error, secrets};

pub struct Started {
    /// Its updates are this chat's, and stopping the chat stops it.
    pub chat: String,
    /// One for each row. They end with the first that does not finish.
    pub runs: JoinHandle<Result<Vec<RunInfo>, Error>>,
}

pub(super) struct Job {
    pub name: String,
    pub routine: Routine,
    pub workspace: PathBuf,
    /// The parameters of each run, resolved.
    pub rounds: Vec<(Params, Option<Row>)>,
    pub table: Option<PathBuf>,
    pub schedule: Option<i64>,
}

/// Begins the id of each of a run's calls.
pub(super) fn call_prefix(run: i64) -> String {
    format!("run{run}_")
}

impl Assistant {
    /// Returns once it has begun. Without `workspace` it runs in its own.
    pub async fn start_routine(
        self: &Arc<Self>,
        name: &str,
        params: &Params,
        workspace: Option<&Path>,
    ) -> Result<Started, Error> {
        let job = self.job(name, params, workspace)?;
        self.start_job(job, self.routines.alone(name)?).await
    }

    pub(super) fn job(
        &self,
        name: &str,
        params: &Params,
        workspace: Option<&Path>,
    ) -> Result<Job, Error> {
        let routine = self.load_routine(name)?;
        Ok(Job {
            name: name.into(),
            workspace: self.routine_workspace(name, workspace)?,
            rounds: vec![(routine.resolve(params).map_err(Error::Usage)?, None)],
            routine,
            table: None,
            schedule: None,
        })
    }

    pub(super) async fn start_job(
        self: &Arc<Self>,
        job: Job,
        alone: Alone,
    ) -> Result<Started, Error> {
        if job.routine.needs_model() {
            let model = self.model().await;
            model.map_err(|error| {
                Error::failed(format!("{} has a step for the model. {error}", job.name))
            })?;
        }
        let title = format!("Routine {}", job.name);
        let chat = self
            .store
            .create_chat(
                ChatKind::Calls(&title),
                &self.folders.workspace(&job.workspace)?,
            )?
            .id;
        let asking = self.ask_for_a_run(&chat, job.schedule.is_some());
        let (mut session, ledger) = self.session(&chat)?;
        session.title = title;
        self.lend_grants(&job.name, &mut session);
        let enlisted = self.enlist(&session, ledger.clone()).await;
        let this = self.clone();
        let runs = tokio::spawn(async move {
            this.learn_saved_keys().await;
            session.keys.add_all(&crate::keys::KEYS);
            let runs = this.take_rounds(&job, &mut session).await;
            let chat = &session.chat;
            this.tools.end_turn(chat);
            // After a stop its page stays open, for the assistant to take over.
            if !runs
                .iter()
                .flatten()
                .any(|run| run.status == RunStatus::Halted)
            {
                this.tools.end_chat(chat).await;
            }
            // If this fails, the next start closes the turn.
            let _ = end_turn(ledger.as_ref(), Ending::Done);
            drop((asking, enlisted, alone));
            this.front.update(Update::Routines);
            runs
        });
        Ok(Started { chat, runs })
    }

    async fn take_rounds(
        self: &Arc<Self>,
        job: &Job,
        session: &mut Session,
    ) -> Result<Vec<RunInfo>, Error> {
        let mut runs = Vec::new();
        for (params, row) in &job.rounds {
            session.wait_for_room().await;
            session.record_patiently(Event::Resumed).await?;
            session.turn = self.store.turn(&session.chat)?;
            let run = self.change_book(|book| {
                book.begin_run(&NewRun {
                    routine: &job.name,
                    chat: &session.chat,
                    turn: session.turn,
                    params: job.routine.without_secrets(params),
                    schedule: job.schedule,
                    row: job.table.as_deref().zip(row.as_ref()),
                })
            })?;
            if let Some(row) = row {
                let text = format!(
                    "Row {} ({} of {})",
                    row.number,
                    runs.len() + 1,
                    job.rounds.len()
                );
                session.ledger.show(Live::Progress {
                    call: call_prefix(run),
                    text,
                });
            }
            let refusal = match runs.is_empty() {
                true => self.ask_for_rights(job, session).await?,
                false => None,
            };
            let run = match refusal {
                Some((status, why)) => self.change_book(|book| {
                    book.end_run(run, status, why).and_then(|()| book.run(run))
                })?,
                None => {
                    self.replay(
                        &job.routine,
                        params,
                        self.book(|book| book.run(run))?,
                        (&self.tools.registry, session),
                        None,
                    )
                    .await?
                }
            };
            self.end_turn_in_history(&session.chat).await;
            let is_done = run.status == RunStatus::Done;
            runs.push(run);
            if !is_done {
                break;
            }
        }
        Ok(runs)
    }

    /// Once, for all that it lacks. Where nobody can be asked, each call is judged as it comes.
    async fn ask_for_rights(
        &self,
        job: &Job,
        session: &Session,
    ) -> Result<Option<(RunStatus, &'static str)>, Error> {
        let rules = lacking(
            wanted(&job.routine, &session.places)?,
            &session.permissions(),
        );
        if rules.is_empty() || session.auto {
            return Ok(None);
        }
        let question = Question::confirming(granting(&job.name, &rules, &session.places));
        Ok(
            match session
                .unless_stopped(session.approver.ask(&question))
                .await
            {
                Ok(Answer::Allow(_)) => {
                    let rules: Vec<String> = rules.iter().map(Pattern::to_string).collect();
                    self.change_book(|book| book.grant(&job.name, &rules))?;
                    None
                }
                Ok(Answer::Unanswered(_)) => None,
                Ok(Answer::Deny(_)) => Some((
                    RunStatus::Denied,
                    "You did not grant its rights, so nothing was done.",
                )),
                Err(_) => Some((RunStatus::Stopped, "You stopped it.")),
            },
        )
    }

    /// Gives the run as it then stands.
    pub(super) async fn replay(
        self: &Arc<Self>,
        routine: &Routine,
        params: &Params,
        run: RunInfo,
        (registry, session): (&Registry, &Session),
        from: Option<Progress>,
    ) -> Result<RunInfo, Error> {
        let prefix = call_prefix(run.id) + session.parent().unwrap_or_default();
        let watcher = Following {
            assistant: self,
            session,
            run: &run,
        };
        let ended = Replay::new(routine, params, (registry, session), prefix, &watcher)
            .run(from)
            .await;
        if let (Err(halt), Some(_)) = (&ended, run.schedule) {
            let Halt {
                step,
                reason,
                status,
                ..
            } = halt.as_ref();
            if *status != RunStatus::Stopped {
                tell(
                    format!("{} stopped at step {step}", run.routine),
                    reason.clone(),
                );
            }
        }
        session.wait_for_room().await;
        self.change_book(|book| {
            match &ended {
                Ok(said) => book.end_run(run.id, RunStatus::Done, said)?,
                Err(halt) => book.halt_run(run.id, halt)?,
            }
            book.run(run.id)
        })
    }

    /// Marks the runs whose process is gone.
    pub(super) fn settle_runs(&self) -> Result<(), Error> {
        let open = self.book(|book| book.open_runs())?;
        if !open.is_empty() {
            self.recover()?;
            let alive = self.store.chats_in_turn()?;
            for run in open.iter().filter(|run| !alive.contains(&run.chat)) {
                self.book(|book| book.abandon_run(run.id))?;
            }
        }
        Ok(())
    }
}

struct Following<'a> {
    assistant: &'a Assistant,
    session: &'a Session,
    run: &'a RunInfo,
}

#[async_trait]
impl Watcher for Following<'_> {
    async fn step(&self, number: &str, words: &str, acts: bool) -> Result<(), String> {
        self.session.wait_for_room().await;
        let call = self
            .session
            .parent()
            .map_or_else(|| call_prefix(self.run.id), str::to_owned);
        self.session.ledger.show(Live::Progress {
            call,
            text: format!("{number}. {words}"),
        });
        let noting = self
            .assistant
            .change_book(|book| book.note_step(self.run.id, number, words, acts));
        noting.map_err(|error| error.to_string())
    }

    fn waiting(&self, why: Option<&str>) {
        self.assistant.note_waiting(&self.run.chat, why);
        if let Some(why) = why.filter(|_| self.assistant.front.shows_browser()) {
            tell(format!("{} needs you", self.run.routine), why.into());
        }
    }

    async fn secret(&self, entry: &str, place: &str) -> Result<String, (RunStatus, String)> {
        let (name, rule) = (&self.run.routine, secret_rule(entry, place));
        let halted = |error: Error| (RunStatus::Halted, error.to_string());
        if !self
            .assistant
            .book(|book| book.grants(name))
            .map_err(halted)?
            .contains(&rule)
        {
            let description =
                Description::new(format!("Let the routine {name} give a secret to {place}"))
                    .warning("It has not given this secret to this site or app before.")
                    .fact("Secret", entry)
                    .fact(
                        "For",
                        "this routine alone, in every run, until you revoke it",
                    );
            let question = Question::confirming(description);
            match self
                .session
                .unless_stopped(self.session.approver.ask(&question))
                .await
            {
                Ok(Answer::Allow(_)) => self
                    .assistant
                    .change_book(|book| book.grant(name, &[rule]))
                    .map_err(halted)?,
                Ok(_) => {
                    let why = format!(
                        "The secret {entry} may not go to {place}. To let it: deskhand routine grant {name} '{rule}'"
                    );
                    return Err((RunStatus::Denied, why));
                }
                Err(_) => return Err((RunStatus::Stopped, "You stopped it.".into())),
            }
        }
        secrets::named(entry).await.map_err(halted)
    }

    fn is_unattended(&self) -> bool {
        self.run.schedule.is_some()
    }
}
