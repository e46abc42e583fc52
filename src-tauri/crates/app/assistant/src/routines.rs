//! What the routines crate asks of its host, in terms of the services.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use derive_new::new;
use deskhand_agent::{Message, Request, end_turn};
use deskhand_protocol::{Ending, Event, Place, Reply, TurnChanges, Update};
use deskhand_redact::Redactor;
use deskhand_routines::{Host, RunChat, Turn};
use deskhand_store::Store;
use deskhand_tool::{Approver, Places, Registry, Session};

use crate::{
    Error, Result,
    changes::Changes,
    chats::{ChatJournal, Chats, Registration, Running},
    models::Models,
    secrets::{self, ChatSecrets},
    tools::{CatalogRef, Toolbox},
    turns::{Opening, Sessions, Turns},
    ui::Ui,
    workspaces::Workspaces,
};

#[derive(new)]
pub(crate) struct RoutineHost {
    chats: Arc<Chats>,
    changes: Arc<Changes>,
    secrets: Arc<ChatSecrets>,
    workspaces: Arc<Workspaces>,
    toolbox: Arc<Toolbox>,
    ui: Arc<Ui>,
    proving: Proving,
}

/// What a routine needs to be written and proved.
#[derive(Clone, new)]
pub(crate) struct Proving {
    sessions: Arc<Sessions>,
    models: Arc<Models>,
    store: Arc<Store>,
    catalog: CatalogRef,
}

#[async_trait]
impl Host for RoutineHost {
    fn changed(&self) {
        self.ui.update(Update::Routines);
    }

    fn notify(&self, title: String, text: String) {
        tokio::spawn(async move { crate::notify(&title, &text).await });
    }

    fn has_window(&self) -> bool {
        self.ui.is_window()
    }

    fn tools(&self) -> Result<Registry> {
        Ok(self.proving.catalog.get()?.all.clone())
    }

    fn workspace(&self, folder: Option<&Path>) -> Result<PathBuf> {
        let workspaces = &self.workspaces;
        folder.map_or_else(|| workspaces.default(), |it| workspaces.checked(it))
    }

    fn places(&self, workspace: &Path) -> Result<Places> {
        self.workspaces.places(workspace)
    }

    fn running_chats(&self) -> Result<Vec<String>> {
        self.chats.in_turn()
    }

    fn has_own_desk(&self, chat: &str) -> bool {
        self.toolbox.broker.desks().status(chat).own
    }

    async fn changes(&self, chat: &str) -> Result<Vec<TurnChanges>> {
        self.changes.list(chat).await
    }

    fn unrecorded(&self, chat: &str) -> Result<Session> {
        self.proving.sessions.unrecorded(chat, None)
    }

    fn end_scripts(&self, chat: &str) {
        self.toolbox.scripts.end_chat(chat);
    }

    fn has_model(&self) -> bool {
        self.proving
            .models
            .resolve("")
            .is_ok_and(|model| model.is_some())
    }

    async fn consult(&self, chat: &str, system: &str, messages: &[String]) -> Result<String> {
        let spent = self.proving.store.page(chat, Place::End, 0)?.spent.dollars;
        if let Some(cap) = self
            .proving
            .models
            .current_cap()?
            .filter(|cap| spent >= *cap)
        {
            return Err(Error::Failed(format!(
                "The spending cap of ${cap} is reached."
            )));
        }
        let message = |(nth, text): (usize, &String)| match nth % 2 {
            0 => Message::User(text.clone()),
            _ => Message::Assistant(Reply {
                text: text.clone(),
                ..Reply::default()
            }),
        };
        let request = Request {
            system,
            messages: &Vec::from_iter(messages.iter().enumerate().map(message)),
            tools: &[],
            loaded: &[],
        };
        let (model, _) = self.proving.models.get("").await?;
        let answer = model
            .answer(&request, &|_| {})
            .await
            .map_err(Error::failed)?;
        self.chats
            .append(chat, Event::Consulted(answer.reply.paid()))?;
        answer
            .cut_short
            .map_or(Ok(answer.reply.text), |why| Err(Error::Failed(why)))
    }

    async fn recall_secrets(&self, chat: &str) -> Result<()> {
        self.secrets.recall(chat).await
    }

    fn chat_secrets(&self, chat: &str) -> Redactor {
        self.secrets.of(chat)
    }

    async fn secret(&self, name: &str) -> Result<String> {
        secrets::named(name).await
    }

    async fn save_secret(&self, name: &str, value: String) -> Result<()> {
        secrets::save_secret(name, value).await
    }

    fn secret_variable(&self, name: &str) -> String {
        secrets::variable_of(name)
    }
}

#[derive(new)]
pub(crate) struct RoutineTurns {
    store: Arc<Store>,
    chats: Arc<Chats>,
    running: Arc<Running>,
    sessions: Arc<Sessions>,
    turns: Arc<Turns>,
    models: Arc<Models>,
    toolbox: Arc<Toolbox>,
}

#[async_trait]
impl deskhand_routines::Turns for RoutineTurns {
    async fn require_model(&self) -> Result<()> {
        self.models.get("").await.map(drop)
    }

    async fn open_run(&self, title: &str, workspace: &Path) -> Result<(Session, Box<dyn RunChat>)> {
        let (session, journal) = self.sessions.open_unlisted(title, workspace)?;
        let registering = (self.running).register(&session, journal.clone(), Arc::default());
        let run = OpenRun {
            _registration: registering.await,
            chat: session.chat.clone(),
            journal,
            sessions: self.sessions.clone(),
            toolbox: self.toolbox.clone(),
        };
        Ok((session, Box::new(run)))
    }

    fn hand_over(&self, chat: &str, text: String) -> Result<()> {
        let _lease = self.chats.lease(chat)?;
        self.store.make_conversation(chat)?;
        Ok(self
            .store
            .append(chat, Event::Note { text, shown: None })
            .map(drop)?)
    }

    async fn start(&self, chat: &str, text: String, approver: Arc<dyn Approver>) -> Result<Turn> {
        let mut opening = Opening::new(Some(text));
        opening.approver = Some(approver);
        self.turns.start(chat, opening).await
    }
}

struct OpenRun {
    chat: String,
    journal: Arc<ChatJournal>,
    sessions: Arc<Sessions>,
    toolbox: Arc<Toolbox>,
    _registration: Registration,
}

#[async_trait]
impl RunChat for OpenRun {
    async fn prepare(&self, session: &Session) {
        self.sessions.learn_keys(session).await;
    }

    async fn end_turn(&self) {
        self.toolbox.end_turn_in_history(&self.chat).await;
    }

    async fn close(self: Box<Self>, keep_open: bool) {
        self.toolbox.end_turn(&self.chat);
        if !keep_open {
            self.toolbox.end_chat(&self.chat).await;
        }
        // If this fails, the next start closes the turn.
        let _ = end_turn(self.journal.as_ref(), Ending::Done);
    }
}
