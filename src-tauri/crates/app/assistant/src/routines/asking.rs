//! A run's questions. An unattended run outwaits a dialog's time limit, and never answers itself.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use deskhand_tool::{Answer, Approver, Question, lock};
use tokio::sync::Notify;

use crate::{Assistant, Error, notify};

pub(super) struct Asker {
    assistant: Weak<Assistant>,
    chat: String,
    unattended: bool,
    again: Notify,
}

/// While it lasts, the chat's questions go through its [`Asker`].
pub(super) struct Asking(Arc<Assistant>, String);

impl Drop for Asking {
    fn drop(&mut self) {
        lock(&self.0.routines.askers).remove(&self.1);
    }
}

impl Assistant {
    pub(super) fn ask_for_a_run(self: &Arc<Self>, chat: &str, unattended: bool) -> Asking {
        let asker = Asker {
            assistant: Arc::downgrade(self),
            chat: chat.into(),
            unattended,
            again: Notify::new(),
        };
        lock(&self.routines.askers).insert(chat.into(), Arc::new(asker));
        Asking(self.clone(), chat.into())
    }

    pub(crate) fn approver_of(&self, chat: &str) -> Arc<dyn Approver> {
        match lock(&self.routines.askers).get(chat) {
            Some(asker) => asker.clone(),
            None => self.approver.clone(),
        }
    }

    pub(crate) fn ask_again(&self, chat: &str) -> Result<(), Error> {
        let asker = lock(&self.routines.askers).get(chat).cloned();
        let asker =
            asker.ok_or_else(|| Error::failed("This run is not waiting in this window."))?;
        asker.again.notify_waiters();
        Ok(())
    }

    /// If this cannot be noted, the run's next step says so.
    pub(super) fn note_waiting(&self, chat: &str, why: Option<&str>) {
        let _ = self.change_book(|book| book.note_waiting(chat, why));
    }
}

pub(super) fn tell(title: String, text: String) {
    tokio::spawn(async move { notify(&title, &text).await });
}

#[async_trait]
impl Approver for Asker {
    async fn ask(&self, question: &Question) -> Answer {
        let Some(assistant) = self.assistant.upgrade() else {
            return Answer::Unanswered("Deskhand is closing.".into());
        };
        assistant.note_waiting(&self.chat, Some(&question.headline()));
        let answer = loop {
            match assistant.approver.ask(question).await {
                // A dialog that stayed open would hold up every other chat.
                Answer::Unanswered(_) if self.unattended => {
                    let again = self.again.notified();
                    tell(
                        "A scheduled run is still waiting for you".into(),
                        format!("{} Answer it on the Routines page.", question.headline()),
                    );
                    again.await;
                }
                answer => break answer,
            }
        };
        assistant.note_waiting(&self.chat, None);
        answer
    }
}
