//! The turns that this process is running, and talking to them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use derive_new::new;
use deskhand_agent::Control;
use deskhand_protocol::{ChatState, Live};
use deskhand_tool::{CancellationToken, Ledger, Session, lock};
use tokio::sync::{OwnedRwLockReadGuard, RwLock};

use super::ChatJournal;
use crate::{Error, Result, limits, ui::OpenQuestions};

#[derive(new)]
pub(crate) struct Running {
    questions: Arc<OpenQuestions>,
    #[new(default)]
    turns: Mutex<HashMap<String, Arc<Handle>>>,
    /// Each turn holds it shared, so holding it alone means that all have ended.
    #[new(default)]
    busy: Arc<RwLock<()>>,
}

struct Handle {
    journal: Arc<ChatJournal>,
    cancel: CancellationToken,
    control: Arc<Control>,
    /// Fires once the chat is free again.
    over: CancellationToken,
}

/// Frees the chat however its turn ends.
pub(crate) struct Registration {
    running: Arc<Running>,
    handle: Arc<Handle>,
    _busy: OwnedRwLockReadGuard<()>,
}

impl Running {
    /// Lets Stop and quitting reach this session.
    pub async fn register(
        self: &Arc<Self>,
        session: &Session,
        journal: Arc<ChatJournal>,
        control: Arc<Control>,
    ) -> Registration {
        let _busy = self.busy.clone().read_owned().await;
        let handle = Arc::new(Handle {
            journal,
            cancel: session.cancel.clone(),
            control,
            over: CancellationToken::new(),
        });
        lock(&self.turns).insert(session.chat.clone(), handle.clone());
        Registration {
            running: self.clone(),
            handle,
            _busy,
        }
    }

    fn get(&self, chat: &str) -> Option<Arc<Handle>> {
        lock(&self.turns).get(chat).cloned()
    }

    pub fn state(&self, chat: &str) -> Option<ChatState> {
        self.get(chat).map(|turn| turn.journal.state())
    }

    /// That of no turn, if the chat has none.
    pub fn control(&self, chat: &str) -> Arc<Control> {
        (self.get(chat)).map_or_else(Arc::default, |turn| turn.control.clone())
    }

    /// Gives the message to the running turn: as the answer to its question, or for its next step.
    /// If there is no such turn, it gives the message back once the chat is free.
    pub async fn steer(&self, chat: &str, text: String) -> Option<String> {
        let Some(turn) = self.get(chat).filter(|_| !text.trim().is_empty()) else {
            return Some(text);
        };
        let text = self.questions.answer(chat, None, text).err()?;
        // A turn that is being stopped would store the message and never answer it.
        let listens = !turn.cancel.is_cancelled();
        if let Some(messages) = listens.then(|| turn.control.steer(text.clone())).flatten() {
            turn.journal.show(Live::Queued { messages });
            return None;
        }
        turn.over.cancelled().await;
        Some(text)
    }

    pub fn answer(&self, chat: &str, call: &str, text: String) -> Result<()> {
        let answering = self.questions.answer(chat, Some(call), text);
        answering.map_err(|_| Error::failed("This question is no longer open."))
    }

    pub fn stop(&self, chat: &str) {
        self.get(chat).inspect(|turn| turn.cancel.cancel());
    }

    pub async fn stop_and_wait(&self, chat: &str) {
        if let Some(turn) = self.get(chat) {
            turn.cancel.cancel();
            turn.over.cancelled().await;
        }
    }

    pub async fn stop_all(&self) {
        lock(&self.turns).values().for_each(|it| it.cancel.cancel());
        let _ = tokio::time::timeout(limits::STOP_GRACE * 2, self.busy.write()).await;
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.handle.journal.release();
        // The next turn may have begun already.
        lock(&self.running.turns).retain(|_, turn| !Arc::ptr_eq(turn, &self.handle));
        self.handle.over.cancel();
    }
}
