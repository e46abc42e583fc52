//! The chats as things to list, read, change and delete. Running one is for `turns`.

mod export;
mod journal;
mod markdown;
mod recovery;
mod running;

use std::{fs, path::Path, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use derive_new::new;
use deskhand_protocol::{Chat, ChatInfo, ChatPage, ChatState, Event, Hit, Place, Update};
use deskhand_store::{ChatKind, Lease, Store};
use deskhand_tool::{Places, shortened};

use crate::limits;

pub(crate) use journal::ChatJournal;
pub(crate) use running::{Registration, Running};

use crate::{Error, Result, secrets::ChatSecrets, tools::Toolbox, ui::Ui, workspaces::Workspaces};

const TURNS_IN_A_PAGE: u32 = 8;

#[derive(new)]
pub(crate) struct Chats {
    store: Arc<Store>,
    running: Arc<Running>,
    secrets: Arc<ChatSecrets>,
    workspaces: Arc<Workspaces>,
    toolbox: Arc<Toolbox>,
    ui: Arc<Ui>,
}

impl Chats {
    /// With a `limit`, the pinned ones and this many of the newest others.
    pub fn list(&self, limit: Option<u32>) -> Result<Vec<ChatInfo>> {
        self.recover()?;
        let all = limit.map_or_else(|| self.store.chats(), |it| self.store.recent_chats(it))?;
        Ok(all.into_iter().map(|it| self.with_state(it)).collect())
    }

    pub fn search(&self, query: &str) -> Result<Vec<Hit>> {
        let hits = self.store.search(query)?.into_iter();
        let with_state = |hit: Hit| Hit {
            info: self.with_state(hit.info),
            ..hit
        };
        Ok(hits.map(with_state).collect())
    }

    pub fn info(&self, chat: &str) -> Result<ChatInfo> {
        Ok(self.with_state(self.store.chat(chat)?))
    }

    pub fn page(&self, chat: &str, place: Place) -> Result<ChatPage> {
        let mut page = self.store.page(chat, place, TURNS_IN_A_PAGE)?;
        page.info = self.with_state(page.info);
        Ok(page)
    }

    pub fn whole(&self, chat: &str) -> Result<Chat> {
        let (entries, info) = (self.store.entries(chat, 0)?, self.info(chat)?);
        Ok(Chat { entries, info })
    }

    pub fn create(&self, kind: ChatKind) -> Result<ChatInfo> {
        Ok(self.store.create_chat(kind, &self.workspaces.default()?)?)
    }

    /// The window's chat to type into.
    pub fn draft(&self) -> Result<ChatInfo> {
        let Some(chat) = self.store.empty_chat()? else {
            return self.create(ChatKind::Draft);
        };
        let workspace = self.workspaces.default()?;
        self.store.set_workspace(&chat.id, &workspace)?;
        self.info(&chat.id)
    }

    pub fn rename(&self, chat: &str, title: &str) -> Result<ChatInfo> {
        let title = as_title(title);
        if title.is_empty() {
            return Err(Error::usage("The title is empty. Give a word or two."));
        }
        if !self.store.rename_chat(chat, &title)? {
            self.store.chat(chat)?;
            return Err(Error::usage(
                "This chat has not begun. Send a message first.",
            ));
        }
        self.announce(chat)
    }

    pub fn pin(&self, chat: &str, pinned: bool) -> Result<ChatInfo> {
        self.store.pin_chat(chat, pinned)?;
        self.announce(chat)
    }

    /// What it left running ends now, as nobody could see it any more.
    pub async fn trash(&self, chat: &str) -> Result<()> {
        self.running.stop_and_wait(chat).await;
        let _lease = self.lease(chat)?;
        self.store.set_trashed(chat, true)?;
        self.toolbox.commands.end_chat(chat).await;
        self.toolbox.browsers.end_chat(chat).await;
        Ok(())
    }

    pub fn restore(&self, chat: &str) -> Result<ChatInfo> {
        self.store.set_trashed(chat, false)?;
        self.info(chat)
    }

    pub async fn delete(&self, chat: String) -> Result<()> {
        let _lease = self.lease(&chat)?;
        let secrets = self.store.secrets_of(&chat).unwrap_or_default();
        // First, or a chat that cannot be deleted would find itself back on the user's desktop.
        self.store.delete_chat(&chat)?;
        self.secrets.forget(&chat, secrets).await;
        self.toolbox.end_chat(&chat).await;
        self.toolbox.history(move |undo| undo.forget(&chat)).await
    }

    pub fn set_agent(&self, chat: &str, agent: &str) -> Result<ChatInfo> {
        let _lease = self.lease(chat)?;
        self.store.set_agent(chat, agent)?;
        self.announce(chat)
    }

    pub fn set_workspace(&self, chat: &str, folder: &Path) -> Result<ChatInfo> {
        let (_lease, folder) = (self.lease(chat)?, self.workspaces.checked(folder)?);
        self.store.set_workspace(chat, &folder)?;
        self.announce(chat)
    }

    /// The folder is also where new chats start from then on.
    pub async fn pick_workspace(&self, chat: &str) -> Result<ChatInfo> {
        let current = self.info(chat)?;
        drop(self.lease(chat)?);
        let Some(folder) = self.ui.pick_folder(current.workspace.as_ref()).await else {
            return Ok(current);
        };
        let info = self.set_workspace(chat, &folder)?;
        self.workspaces.set_default(info.workspace.as_ref())?;
        Ok(info)
    }

    pub fn show_version(&self, chat: &str, turn: u32) -> Result<()> {
        self.recover()?;
        let _lease = self.lease(chat)?;
        Ok(self.store.show_version(chat, turn)?)
    }

    /// Where its tools may work.
    pub fn places(&self, chat: &str) -> Result<Places> {
        let workspace = self.store.chat(chat)?.workspace;
        self.workspaces.restricted(workspace.as_ref())
    }

    pub fn blob(&self, blob: &str) -> Result<Vec<u8>> {
        let bytes = self.store.blob_file(blob).and_then(|it| fs::read(it).ok());
        bytes.ok_or_else(|| Error::failed("This picture is no longer stored."))
    }

    pub fn image_url(&self, blob: &str) -> Result<String> {
        let bytes = self.blob(blob)?;
        let format = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xFF, 0xD8, ..] => "jpeg",
            _ => return Err(Error::failed("This is not a picture.")),
        };
        let encoded = STANDARD.encode(bytes);
        Ok(format!("data:image/{format};base64,{encoded}"))
    }

    /// The sole right to add to a chat.
    pub fn lease(&self, chat: &str) -> Result<Lease> {
        self.store.lease(chat)?.ok_or_else(|| {
            Error::failed("This chat is still running, here or in another Deskhand. Stop it, or wait until it is done.")
        })
    }

    /// Outside of a turn.
    pub fn append(&self, chat: &str, event: Event) -> Result<()> {
        let (entry, chat) = (Box::new(self.store.append(chat, event)?), chat.into());
        self.ui.update(Update::Entry { chat, entry });
        Ok(())
    }

    /// Tells the front end of a change to the chat.
    pub fn announce(&self, chat: &str) -> Result<ChatInfo> {
        let info = self.info(chat)?;
        self.ui.update(Update::Chat { info: info.clone() });
        Ok(info)
    }

    fn with_state(&self, info: ChatInfo) -> ChatInfo {
        let state = match (self.running.state(&info.id), info.state) {
            (Some(own), _) => own,
            // Its end could not be stored, or its process is gone.
            (None, ChatState::Elsewhere) if matches!(self.store.lease(&info.id), Ok(Some(_))) => {
                ChatState::Idle
            }
            (None, stored) => stored,
        };
        ChatInfo { state, ..info }
    }
}

fn as_title(text: &str) -> String {
    shortened(
        &text.replace(char::is_control, " "),
        limits::TITLE_CHARACTERS,
    )
}
