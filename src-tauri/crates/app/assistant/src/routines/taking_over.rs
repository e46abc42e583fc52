//! The assistant goes on from where a run stopped, and its way becomes the routine's.

use std::sync::Arc;

use deskhand_protocol::{Ending, Entry, Event, Params, RunInfo, RunStatus};
use deskhand_routines::{Mended, Progress, mend};
use deskhand_tool::{Pattern, shortened};
use tokio::task::JoinHandle;

use super::running::call_prefix;
use crate::{Assistant, Error};

pub(super) const HOW_TO_MEND: &str = "Look at what is there now. If the step would now do something else than the user meant, do nothing, and tell them. \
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

fn is_of(run: &RunInfo, entry: &Entry) -> bool {
    matches!(&entry.event, Event::CallFinished { call, .. } if call.starts_with(&call_prefix(run.id)))
}

impl Assistant {
    /// Gives the chat, which has the run's own browser but not its rights, and the turn.
    pub async fn take_over(
        self: &Arc<Self>,
        run: i64,
    ) -> Result<(String, JoinHandle<Result<Ending, Error>>), Error> {
        let chat = self.book(|book| book.run(run))?.chat;
        let (run, progress) = self.stopped_run(&chat)?;
        let routine = self.load_routine(&run.routine)?;
        self.model().await?;
        let lease = self.lease(&chat)?;
        let steps: Vec<String> = routine
            .outline()
            .iter()
            .map(|step| format!("{}. {}", step.number, step.words))
            .collect();
        let values = progress
            .values
            .iter()
            .map(|(name, value)| format!("{name} = {}", shortened(&value.to_string(), 300)));
        let made = if progress.was_made {
            "The step's call was made, so do not make it again."
        } else {
            "The step itself was not taken."
        };
        // As a note, since it quotes a page, and the hosts in a user's message count as named by them.
        let text = format!(
            "{} {made}\nIt is for: {}\nIts steps:\n{}\nIts values:\n{}\n{HOW_TO_MEND}",
            stop_in_words(&run),
            routine.about,
            steps.join("\n"),
            values.collect::<Vec<_>>().join("\n")
        );
        self.store.make_conversation(&chat)?;
        self.store.append(&chat, Event::Note { text })?;
        drop(lease);
        let grants = self.book(|book| book.grants(&run.routine))?;
        let rules = grants.iter().filter_map(|rule| rule.parse().ok());
        let sites = rules.filter_map(|rule| match rule {
            Pattern::Host(host) => Some(format!(" It works on http://{host}")),
            _ => None,
        });
        let message = format!(
            "Take over {} from step {}, and mend it.{}",
            run.routine,
            run.step.unwrap_or_default(),
            sites.collect::<String>()
        );
        let turn = self.start_turn(&chat, Some(message)).await?;
        Ok((chat, turn))
    }

    /// The chat's latest run, if it can go on.
    pub(super) fn stopped_run(&self, chat: &str) -> Result<(RunInfo, Progress), Error> {
        let run = self
            .book(|book| book.latest_run_in(chat))?
            .filter(|run| run.ended_at.is_some() && run.status != RunStatus::Done);
        let progress = run
            .as_ref()
            .map(|run| self.book(|book| book.progress(run.id)))
            .transpose()?;
        run.zip(progress.flatten()).ok_or_else(|| {
            Error::failed(
                "No routine has stopped at a step here, so there is nothing to go on from.",
            )
        })
    }

    pub(super) fn mended(&self, run: &RunInfo, progress: &Progress) -> Result<Mended, Error> {
        let (routine, entries) = (
            self.load_routine(&run.routine)?,
            self.chat(&run.chat)?.entries,
        );
        let text = deskhand_config::read_text(&self.existing_routine(&run.routine)?)
            .map_err(Error::Failed)?;
        let is_before = |entry: &Entry| entry.turn < run.turn || is_of(run, entry);
        let since = entries.iter().rposition(is_before).map_or(0, |at| at + 1);
        self.with_source(
            &run.routine,
            &run.chat,
            &entries[since..],
            &Params::new(),
            |source| mend((&routine, &text), progress, source),
        )
    }

    /// Rather than by a model, which must not come by the routine's rights that way.
    pub(super) fn was_started_by_the_user(&self, run: &RunInfo) -> bool {
        let first = self
            .store
            .entries(&run.chat, 0)
            .ok()
            .and_then(|entries| entries.into_iter().find(|entry| is_of(run, entry)));
        first.is_some_and(|entry| entry.parent.is_none())
    }
}
