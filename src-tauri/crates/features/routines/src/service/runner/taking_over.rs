//! The assistant goes on from where a run stopped, and its way becomes the routine's.

use deskhand_tool::{Pattern, shortened};

use super::Runner;
use crate::{
    Result, Turn,
    service::{
        replaying::{HOW_TO_REPAIR, numbered_steps, stop_in_words},
        rights::patterns,
    },
};

impl Runner {
    /// Gives the chat, which has the run's own browser but not its rights, and the turn.
    pub async fn take_over(&self, run: i64) -> Result<(String, Turn)> {
        let routines = &self.routines;
        let chat = routines.store.run(run)?.chat;
        let (run, progress) = routines.stopped_run(&chat)?;
        let routine = routines.load(&run.routine)?;
        self.turns.require_model().await?;
        let values = (progress.values.iter())
            .map(|(name, value)| format!("{name} = {}", shortened(&value.to_string(), 300)));
        let made = match progress.was_made {
            true => "The step's call was made, so do not make it again.",
            false => "The step itself was not taken.",
        };
        // As a note, since it quotes a page, and the hosts in a user's message count as named by them.
        let note = format!(
            "{} {made}\nIt is for: {}\nIts steps:\n{}\nIts values:\n{}\n{HOW_TO_REPAIR}",
            stop_in_words(&run),
            routine.about,
            numbered_steps(&routine),
            values.collect::<Vec<_>>().join("\n")
        );
        self.turns.hand_over(&chat, note)?;
        let (name, step) = (run.routine, run.step.unwrap_or_default());
        let mut message = format!("Take over {name} from step {step}, and mend it.");
        for rule in patterns(&routines.store.grants(&name)?) {
            if let Pattern::Host(host) = rule {
                message += &format!(" It works on http://{host}");
            }
        }
        let turn = self.turns.start(&chat, message, self.approver.clone());
        Ok((chat.clone(), turn.await?))
    }
}
