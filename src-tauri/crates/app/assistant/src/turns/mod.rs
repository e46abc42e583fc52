//! Starting a model's turn, and seeing it to its end.

mod sessions;
mod titles;

use std::sync::Arc;

use derive_new::new;
use deskhand_protocol::{Attachment, Ending, Event};
use deskhand_routines::Turn;
use deskhand_store::Store;
use deskhand_tool::Approver;

pub(crate) use sessions::Sessions;
pub(crate) use titles::Titles;

use crate::{Error, Result, agents::Agents, changes::Changes, chats::Running, tools::Catalog};

#[derive(new)]
pub(crate) struct Turns {
    store: Arc<Store>,
    running: Arc<Running>,
    sessions: Arc<Sessions>,
    agents: Arc<Agents>,
    catalog: Arc<Catalog>,
    changes: Arc<Changes>,
    titles: Titles,
}

/// How a turn begins. Without a message, the chat goes on from where it was.
#[derive(Default, new)]
pub(crate) struct Opening {
    pub message: Option<String>,
    #[new(default)]
    pub attachments: Vec<Attachment>,
    /// Who is asked in the user's place.
    #[new(default)]
    pub approver: Option<Arc<dyn Approver>>,
    /// For a new version of the chat, the turn that it goes on from.
    #[new(default)]
    follows: Option<u32>,
    /// What the model must know of the version that this one replaces.
    #[new(default)]
    note: Option<String>,
}

impl Turns {
    /// Returns once the message is stored.
    pub async fn start(self: &Arc<Self>, chat: &str, opening: Opening) -> Result<Turn> {
        let (mut message, mut attachments) = (opening.message, opening.attachments);
        match &message {
            Some(text) if text.trim().is_empty() && attachments.is_empty() => {
                return Err(Error::usage("The message is empty."));
            }
            None if self.store.chat(chat)?.title.is_empty() => {
                return Err(Error::usage("This chat has not begun."));
            }
            _ => {}
        }
        let (mut agent, key) = self.agents.build(self.agents.profile_of(chat)?).await?;
        let (mut session, journal) = self.sessions.open_turn(chat, key).await?;
        session.approver = opening.approver.unwrap_or(session.approver);
        let attached = attachments.iter_mut().map(|it| &mut it.text);
        (message.iter_mut().chain(attached)).for_each(|text| session.redact_keys(text));
        let registering = (self.running).register(&session, journal.clone(), agent.control.clone());
        let registration = registering.await;

        let first = (message.clone()).map_or(Event::Resumed, |text| Event::UserMessage { text });
        match opening.follows {
            Some(turn) => journal.branch(turn, first)?,
            None => session.record(first)?,
        }
        if !attachments.is_empty() {
            session.record(Event::Attached { attachments })?;
        }
        if let Some(text) = opening.note {
            session.record(Event::Note { text, shown: None })?;
        }
        session.turn = self.store.turn(chat)?;
        session.title = self.store.chat(chat)?.title;
        let begins_chat = session.turn == 1 || opening.follows == Some(0);
        let first = message.as_deref().filter(|_| begins_chat);
        self.agents.add_background(&mut agent, &session, first)?;

        let titler = self.titles.model_for(&agent);
        let (this, chat) = (self.clone(), chat.to_owned());
        Ok(tokio::spawn(async move {
            let (_registration, tools) = (registration, &this.catalog);
            let _ = session.unless_stopped(tools.servers.start_given()).await;
            let mut run = agent.start(&tools.offered, session, journal).await;
            let ending = run.finish().await;
            this.sessions.end_turn(&chat).await;
            if let (Ok(Ending::Done), Some(model)) = (&ending, titler) {
                tokio::spawn(this.titles.clone().give(chat, model));
            }
            Ok(ending?)
        }))
    }

    pub async fn send(self: &Arc<Self>, chat: &str, text: String) -> Result<()> {
        match self.running.steer(chat, text).await {
            None => Ok(()),
            text => self.start(chat, Opening::new(text)).await.map(drop),
        }
    }

    /// Sends a turn's message again, perhaps edited, as a new version of the chat.
    pub async fn resend(
        self: &Arc<Self>,
        chat: &str,
        turn: u32,
        edited: Option<String>,
    ) -> Result<()> {
        let follows = self.store.turn_before(chat, turn)?;
        let mut opening = Opening {
            follows: Some(follows),
            note: self.changes.note_on_turns_after(chat, follows).await?,
            ..Opening::default()
        };
        for entry in self.store.entries_of_turn(chat, turn)? {
            match entry.event {
                Event::UserMessage { text } => opening.message = edited.clone().or(Some(text)),
                Event::Attached { attachments } => opening.attachments = attachments,
                _ => {}
            }
        }
        if opening.message.is_none() {
            return Err(Error::usage("This turn has no message to send again."));
        }
        self.start(chat, opening).await.map(drop)
    }
}
