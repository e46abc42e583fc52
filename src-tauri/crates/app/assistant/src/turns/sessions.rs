//! From a chat to the session in which its calls are made.

use std::{path::Path, sync::Arc};

use derive_new::new;
use deskhand_store::{ChatKind, Store};
use deskhand_tool::{Ledger, Pattern, Places, Rule, Session};

use crate::{
    Result, RunOptions,
    chats::{ChatJournal, Chats},
    limits,
    secrets::{ChatSecrets, KEYS, learn_saved_keys},
    settings::SettingsFile,
    tools::Toolbox,
    ui::Ui,
};

#[derive(new)]
pub(crate) struct Sessions {
    store: Arc<Store>,
    chats: Arc<Chats>,
    secrets: Arc<ChatSecrets>,
    toolbox: Arc<Toolbox>,
    settings: SettingsFile,
    run: Arc<RunOptions>,
    ui: Arc<Ui>,
}

impl Sessions {
    /// Takes the chat's lease, which its journal holds until the turn has ended.
    fn open(&self, chat: &str) -> Result<(Session, Arc<ChatJournal>)> {
        let lease = self.chats.lease(chat)?;
        self.toolbox.follow(&self.settings.load()?);
        let places = self.chats.places(chat)?;
        let journal = Arc::new(self.chats.journal(chat, lease, self.run.rules(&places)?));
        let mut session = self.session(chat, places, journal.clone());
        session.secrets = journal.secrets.clone();
        Ok((session, journal))
    }

    /// For a model's turn. `key` is that model's, which must be kept out of the chat.
    pub async fn open_turn(
        &self,
        chat: &str,
        key: Option<String>,
    ) -> Result<(Session, Arc<ChatJournal>)> {
        self.chats.recover()?;
        learn_saved_keys(&self.settings).await;
        self.secrets.recall(chat).await?;
        KEYS.add_setting(&key.unwrap_or_default());
        self.open(chat)
    }

    pub async fn end_turn(&self, chat: &str) {
        self.toolbox.end_turn(chat);
        self.toolbox.end_turn_in_history(chat).await;
        self.secrets.keep(chat).await;
    }

    /// In a new chat that only the activity view lists.
    pub fn open_unlisted(&self, title: &str, at: &Path) -> Result<(Session, Arc<ChatJournal>)> {
        let chat = self.store.create_chat(ChatKind::Calls(title), at)?;
        let (mut session, journal) = self.open(&chat.id)?;
        session.title = chat.title;
        Ok((session, journal))
    }

    /// With the chat's rights, beside its turn and off its record. It may also read what the user
    /// has `given`, unless a rule or a protection says otherwise.
    pub fn unrecorded(&self, chat: &str, given: Option<&Path>) -> Result<Session> {
        let places = self.chats.places(chat)?;
        let mut rules = self.run.rules(&places)?;
        rules.extend(given.map(|path| Rule::allowing(Pattern::Read(path.into()))));
        Ok(self.session(chat, places, Arc::new(self.chats.rules(chat, rules))))
    }

    /// Has the session redact every key, those in the keychain too.
    pub async fn learn_keys(&self, session: &Session) {
        learn_saved_keys(&self.settings).await;
        session.keys.add_all(&KEYS);
    }

    fn session(&self, chat: &str, places: Places, ledger: Arc<dyn Ledger>) -> Session {
        let blobs = Arc::new(self.store.blobs(chat));
        let mut session = Session::new(chat.to_owned(), places, ledger, blobs, self.ui.clone());
        session.disk = Some(self.store.clone());
        session.auto = self.run.auto;
        session.result_bytes = limits::result_bytes(self.run.context_window);
        session.keys = KEYS.fork();
        (session.keys).add_all(&self.toolbox.browsers.passwords_used(chat));
        session
    }
}
