//! Starting, stopping and recovering turns.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex},
};

use deskhand_agent::{Control, end_turn};
use deskhand_protocol::{Attachment, ChatState, Ending, Event, Live};
use deskhand_store::Lease;
use deskhand_tool::{CancellationToken, Ledger, Places, Session, limits, lock};
use tokio::{sync::RwLock, task::JoinHandle};

use crate::{Assistant, Error, keys::KEYS, ledger::ChatLedger};

/// The turns that this process is running.
#[derive(Default)]
pub(crate) struct Running {
    turns: Mutex<HashMap<String, Handle>>,
    /// Each turn holds it shared, so holding it alone means that all have ended.
    busy: Arc<RwLock<()>>,
}

#[derive(Clone)]
struct Handle {
    ledger: Arc<ChatLedger>,
    cancel: CancellationToken,
    control: Arc<Control>,
    /// Fires once the chat is free again.
    over: CancellationToken,
}

impl Running {
    fn handle(&self, chat: &str) -> Option<Handle> {
        lock(&self.turns).get(chat).cloned()
    }

    pub fn state(&self, chat: &str) -> Option<ChatState> {
        self.handle(chat).map(|turn| turn.ledger.state())
    }

    pub async fn stop_and_wait(&self, chat: &str) {
        if let Some(turn) = self.handle(chat) {
            turn.cancel.cancel();
            turn.over.cancelled().await;
        }
    }

    pub async fn stop_all(&self) {
        lock(&self.turns)
            .values()
            .for_each(|turn| turn.cancel.cancel());
        let _ = tokio::time::timeout(limits::STOP_GRACE * 2, self.busy.write()).await;
    }
}

/// How a turn begins.
#[derive(Default)]
pub(crate) struct Opening {
    pub message: Option<String>,
    pub attachments: Vec<Attachment>,
    /// For a new version of the chat, the turn that it goes on from.
    pub follows: Option<u32>,
    /// What the model must know of the version that this one replaces.
    pub note: Option<String>,
}

impl Assistant {
    /// Returns once the message is stored. Without one, the chat goes on from where it was.
    pub async fn start_turn(
        self: &Arc<Self>,
        chat: &str,
        message: Option<String>,
    ) -> Result<JoinHandle<Result<Ending, Error>>, Error> {
        let opening = Opening {
            message,
            ..Opening::default()
        };
        self.open_turn(chat, opening).await
    }

    pub(crate) async fn open_turn(
        self: &Arc<Self>,
        chat: &str,
        opening: Opening,
    ) -> Result<JoinHandle<Result<Ending, Error>>, Error> {
        let Opening {
            message,
            mut attachments,
            follows,
            note,
        } = opening;
        match &message {
            Some(text) if text.trim().is_empty() && attachments.is_empty() => {
                return Err(Error::Usage("The message is empty.".into()));
            }
            None if self.store.chat(chat)?.title.is_empty() => {
                return Err(Error::Usage("This chat has not begun.".into()));
            }
            _ => {}
        }
        let (mut agent, key) = self.agent(self.profile_of(chat)?).await?;
        self.recover()?;
        self.learn_saved_keys().await;
        self.chat_secrets.recall(chat).await?;
        KEYS.add_setting(&key.unwrap_or_default());
        let (mut session, ledger) = self.session(chat)?;
        let message = message.map(|mut text| {
            session.redact_keys(&mut text);
            text
        });
        let busy = self.running.busy.clone().read_owned().await;
        let handle = Handle {
            ledger: ledger.clone(),
            cancel: session.cancel.clone(),
            control: agent.control.clone(),
            over: CancellationToken::new(),
        };
        lock(&self.running.turns).insert(chat.to_owned(), handle.clone());
        let guard = Ended {
            running: self.running.clone(),
            chat: chat.to_owned(),
            handle,
        };
        let first = (message.clone()).map_or(Event::Resumed, |text| Event::UserMessage { text });
        match follows {
            Some(turn) => ledger.branch(turn, first)?,
            None => session.record(first)?,
        }
        if !attachments.is_empty() {
            for attachment in &mut attachments {
                session.redact_keys(&mut attachment.text);
            }
            session.record(Event::Attached { attachments })?;
        }
        if let Some(text) = note {
            session.record(Event::Note { text })?;
        }
        session.turn = self.store.turn(chat)?;
        session.title = self.store.chat(chat)?.title;
        let opening = message
            .as_deref()
            .filter(|_| session.turn == 1 || follows == Some(0));
        agent.briefing = self.briefing(&session, &agent.profile, opening)?;

        let titler = self.titler(&agent);
        let (assistant, chat) = (self.clone(), chat.to_owned());
        Ok(tokio::spawn(async move {
            let _held = (busy, guard);
            let _ = session
                .unless_stopped(assistant.servers().start_given())
                .await;
            let mut run = agent
                .start(&assistant.tools.registry, session, ledger)
                .await;
            let ending = run.finish().await;
            assistant.tools.end_turn(&chat);
            assistant.end_turn_in_history(&chat).await;
            assistant.chat_secrets.keep(&chat).await;
            if let (Ok(Ending::Done), Some(model)) = (&ending, titler) {
                tokio::spawn(assistant.clone().give_title(chat, model));
            }
            Ok(ending?)
        }))
    }

    /// Lets Stop and quitting reach work that has no model. It counts as running until this is dropped.
    pub(crate) async fn enlist(
        &self,
        session: &Session,
        ledger: Arc<ChatLedger>,
    ) -> impl Send + use<> {
        let busy = self.running.busy.clone().read_owned().await;
        let handle = Handle {
            ledger,
            cancel: session.cancel.clone(),
            control: Arc::default(),
            over: CancellationToken::new(),
        };
        let (running, chat) = (self.running.clone(), session.chat.clone());
        lock(&running.turns).insert(chat.clone(), handle.clone());
        (
            Ended {
                running,
                chat,
                handle,
            },
            busy,
        )
    }

    /// Gives the message to the running turn: as the answer to its question, or for its next step.
    /// If there is no such turn, it gives the message back once the chat is free.
    pub async fn steer(&self, chat: &str, text: String) -> Option<String> {
        let Some(turn) = self
            .running
            .handle(chat)
            .filter(|_| !text.trim().is_empty())
        else {
            return Some(text);
        };
        let text = self.questions.answer(chat, None, text).err()?;
        // A turn that is being stopped would store the message and never answer it.
        let listens = !turn.cancel.is_cancelled();
        if let Some(messages) = listens.then(|| turn.control.steer(text.clone())).flatten() {
            turn.ledger.show(Live::Queued { messages });
            return None;
        }
        turn.over.cancelled().await;
        Some(text)
    }

    pub(crate) async fn send(self: &Arc<Self>, chat: &str, text: String) -> Result<(), Error> {
        match self.steer(chat, text).await {
            Some(text) => self.start_turn(chat, Some(text)).await.map(drop),
            None => Ok(()),
        }
    }

    pub(crate) fn answer(&self, chat: &str, call: &str, text: String) -> Result<(), Error> {
        let answering = self.questions.answer(chat, Some(call), text);
        answering.map_err(|_| Error::failed("This question is no longer open."))
    }

    /// For pausing the chat's turn, if it has one.
    pub fn control(&self, chat: &str) -> Option<Arc<Control>> {
        self.running.handle(chat).map(|turn| turn.control)
    }

    pub fn stop(&self, chat: &str) {
        if let Some(turn) = self.running.handle(chat) {
            turn.cancel.cancel();
        }
    }

    /// The sole right to add to a chat.
    pub(crate) fn lease(&self, chat: &str) -> Result<Lease, Error> {
        self.store.lease(chat)?.ok_or_else(|| {
            Error::failed("This chat is still running, here or in another Deskhand. Stop it, or wait until it is done.")
        })
    }

    pub(crate) fn session(&self, chat: &str) -> Result<(Session, Arc<ChatLedger>), Error> {
        let lease = self.lease(chat)?;
        self.tools.follow(&self.settings()?);
        let (places, secrets) = (self.places_of(chat)?, self.chat_secrets.of(chat));
        let ledger = Arc::new(ChatLedger::new(
            chat,
            lease,
            self.store.clone(),
            self.front.clone(),
            self.run.rules(&places)?,
            secrets.clone(),
        ));
        let mut session = self.session_on(chat, places, ledger.clone());
        session.secrets = secrets;
        Ok((session, ledger))
    }

    pub(crate) fn places_of(&self, chat: &str) -> Result<Places, Error> {
        let workspace = self
            .folders
            .workspace(Path::new(&self.store.chat(chat)?.workspace))?;
        let mut places = self.folders.places(&workspace)?;
        places.restrictions = self.settings()?.files;
        Ok(places)
    }

    pub(crate) fn session_on(
        &self,
        chat: &str,
        places: Places,
        ledger: Arc<dyn Ledger>,
    ) -> Session {
        let blobs = Arc::new(self.store.blobs(chat));
        let mut session = Session::new(
            chat.to_owned(),
            places,
            ledger,
            blobs,
            self.approver_of(chat),
        );
        session.disk = Some(self.store.clone());
        session.auto = self.run.auto;
        session.result_bytes = limits::result_bytes(self.run.context_window);
        session.keys = KEYS.fork();
        session
    }

    /// Closes the turns whose process is gone.
    pub(crate) fn recover(&self) -> Result<(), Error> {
        for chat in self.store.chats_in_turn()? {
            self.close_if_abandoned(&chat)?;
        }
        Ok(())
    }

    pub(crate) fn close_if_abandoned(&self, chat: &str) -> Result<bool, Error> {
        let Ok(Some(lease)) = self.store.lease(chat) else {
            return Ok(false);
        };
        // It may have ended by itself since the list was read.
        if !self.store.chats_in_turn()?.iter().any(|open| open == chat) {
            return Ok(false);
        }
        let ledger = ChatLedger::new(
            chat,
            lease,
            self.store.clone(),
            self.front.clone(),
            Vec::new(),
            self.chat_secrets.of(chat),
        );
        // One damaged chat must not keep the others from opening. It reports itself when read.
        let closed = end_turn(&ledger, Ending::Interrupted);
        if let Err(error) = &closed {
            tracing::debug!(chat, %error, "could not close an interrupted turn");
        }
        Ok(closed.is_ok())
    }
}

/// Frees the chat however its turn ends.
struct Ended {
    running: Arc<Running>,
    chat: String,
    handle: Handle,
}

impl Drop for Ended {
    fn drop(&mut self) {
        let Handle { ledger, over, .. } = &self.handle;
        ledger.release();
        // The next turn may have begun already.
        lock(&self.running.turns)
            .retain(|chat, turn| *chat != self.chat || !Arc::ptr_eq(&turn.ledger, ledger));
        over.cancel();
    }
}
