//! A run's questions. An unattended run outwaits a dialog's time limit, and never answers itself.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use async_trait::async_trait;
use deskhand_protocol::Error;
use deskhand_tool::{Answer, Approver, Question, lock};
use tokio::sync::Notify;

use super::Runner;
use crate::{Result, Routines};

/// Of each run that is under way here, by its chat. The run's session keeps it alive.
pub(super) type Approvers = Mutex<HashMap<String, Weak<RunApprover>>>;

pub(super) struct RunApprover {
    routines: Arc<Routines>,
    user: Arc<dyn Approver>,
    chat: String,
    unattended: bool,
    again: Notify,
}

impl Runner {
    pub(super) fn approver_for(&self, chat: &str, unattended: bool) -> Arc<dyn Approver> {
        let approver = Arc::new(RunApprover {
            routines: self.routines.clone(),
            user: self.approver.clone(),
            chat: chat.into(),
            unattended,
            again: Notify::new(),
        });
        let mut asking = lock(&self.asking);
        asking.retain(|_, other| other.strong_count() > 0);
        asking.insert(chat.into(), Arc::downgrade(&approver));
        approver
    }

    pub fn ask_again(&self, chat: &str) -> Result<()> {
        let run = lock(&self.asking).get(chat).and_then(Weak::upgrade);
        let run = run.ok_or_else(|| Error::failed("This run is not waiting in this window."))?;
        run.again.notify_waiters();
        Ok(())
    }
}

#[async_trait]
impl Approver for RunApprover {
    async fn ask(&self, question: &Question) -> Answer {
        let (routines, headline) = (&self.routines, question.headline());
        routines.note_waiting(&self.chat, Some(&headline));
        let answer = loop {
            match self.user.ask(question).await {
                // A dialog that stayed open would hold up every other chat.
                Answer::Unanswered(_) if self.unattended => {
                    let again = self.again.notified();
                    routines.host.notify(
                        "A scheduled run is still waiting for you".into(),
                        format!("{headline} Answer it on the Routines page."),
                    );
                    again.await;
                }
                answer => break answer,
            }
        };
        routines.note_waiting(&self.chat, None);
        answer
    }
}
