use std::{
    fs,
    path::{Path, PathBuf},
};

use deskhand_protocol::{Chat, ChatInfo, ChatPage, ChatState, Hit, Place, Update};
use deskhand_store::ChatKind;
use deskhand_tool::{limits, lock, shortened};

use crate::{Assistant, Error, folders::unusable, settings::Settings};

const TURNS_IN_A_PAGE: u32 = 8;

impl Assistant {
    pub fn chats(&self) -> Result<Vec<ChatInfo>, Error> {
        self.recover()?;
        Ok(self.with_states(self.store.chats()?))
    }

    pub(crate) fn recent_chats(&self, limit: u32) -> Result<Vec<ChatInfo>, Error> {
        self.recover()?;
        Ok(self.with_states(self.store.recent_chats(limit)?))
    }

    pub fn search_chats(&self, query: &str) -> Result<Vec<Hit>, Error> {
        let hits = self.store.search(query)?.into_iter();
        let with_state = |hit: Hit| Hit {
            info: self.with_state(hit.info),
            ..hit
        };
        Ok(hits.map(with_state).collect())
    }

    pub(crate) fn page(&self, chat: &str, place: Place) -> Result<ChatPage, Error> {
        let page = self.store.page(chat, place, TURNS_IN_A_PAGE)?;
        Ok(ChatPage {
            info: self.with_state(page.info),
            ..page
        })
    }

    pub fn rename_chat(&self, chat: &str, title: &str) -> Result<ChatInfo, Error> {
        let title = as_title(title);
        if title.is_empty() {
            return Err(Error::Usage(
                "The title is empty. Give a word or two.".into(),
            ));
        }
        if !self.store.rename_chat(chat, &title)? {
            self.store.chat(chat)?;
            return Err(Error::Usage(
                "This chat has not begun. Send a message first.".into(),
            ));
        }
        self.announce(chat)
    }

    pub fn pin_chat(&self, chat: &str, pinned: bool) -> Result<ChatInfo, Error> {
        self.store.pin_chat(chat, pinned)?;
        self.announce(chat)
    }

    /// What it left running ends now, as nobody could see it any more.
    pub(crate) async fn trash_chat(&self, chat: &str) -> Result<(), Error> {
        self.running.stop_and_wait(chat).await;
        let _lease = self.lease(chat)?;
        self.store.set_trashed(chat, true)?;
        self.tools.commands.end_chat(chat).await;
        self.tools.browsers.end_chat(chat).await;
        Ok(())
    }

    pub(crate) fn restore_chat(&self, chat: &str) -> Result<ChatInfo, Error> {
        self.store.set_trashed(chat, false)?;
        self.chat_info(chat)
    }

    pub fn chat(&self, chat: &str) -> Result<Chat, Error> {
        Ok(Chat {
            entries: self.store.entries(chat, 0)?,
            info: self.chat_info(chat)?,
        })
    }

    pub fn create_chat(&self) -> Result<ChatInfo, Error> {
        Ok(self
            .store
            .create_chat(ChatKind::Conversation, &self.default_workspace()?)?)
    }

    pub async fn delete_chat(&self, chat: &str) -> Result<(), Error> {
        let _lease = self.lease(chat)?;
        let secrets = self.store.secrets_of(chat).unwrap_or_default();
        // First, or a chat that cannot be deleted would find itself back on the user's desktop.
        self.store.delete_chat(chat)?;
        self.chat_secrets.forget(chat, secrets).await;
        self.tools.end_chat(chat).await;
        let chat = chat.to_owned();
        self.history(move |undo| undo.forget(&chat)).await
    }

    pub fn set_workspace(&self, chat: &str, folder: &Path) -> Result<ChatInfo, Error> {
        let _lease = self.lease(chat)?;
        self.store
            .set_workspace(chat, &self.folders.workspace(folder)?)?;
        self.announce(chat)
    }

    pub fn blob(&self, blob: &str) -> Result<Vec<u8>, Error> {
        let bytes = self.blob_file(blob).and_then(|file| fs::read(file).ok());
        bytes.ok_or_else(|| Error::failed("This picture is no longer stored."))
    }

    pub fn blob_file(&self, blob: &str) -> Option<PathBuf> {
        self.store.blob_file(blob)
    }

    /// The window's chat to type into.
    pub(crate) fn empty_chat(&self) -> Result<ChatInfo, Error> {
        let Some(chat) = self.store.empty_chat()? else {
            return Ok(self
                .store
                .create_chat(ChatKind::Draft, &self.default_workspace()?)?);
        };
        self.store
            .set_workspace(&chat.id, &self.default_workspace()?)?;
        self.chat_info(&chat.id)
    }

    /// The folder is also where new chats start from then on.
    pub(crate) async fn pick_workspace(&self, chat: &str) -> Result<ChatInfo, Error> {
        let current = self.chat_info(chat)?;
        drop(self.lease(chat)?);
        let picker = self.front.pick_folder(Path::new(&current.workspace));
        let Some(folder) = self.approver.showing(picker).await else {
            return Ok(current);
        };
        let info = self.set_workspace(chat, &folder)?;
        Settings::save(
            &self.folders.settings_file(),
            &[],
            "workspace",
            &info.workspace,
        )?;
        lock(&self.workspace).take();
        Ok(info)
    }

    pub(crate) fn default_workspace(&self) -> Result<PathBuf, Error> {
        let given = lock(&self.workspace).clone();
        if let Some(folder) = given.or(self.settings()?.workspace.filter(|folder| folder.is_dir()))
        {
            return self.folders.workspace(&folder).map_err(Error::into_usage);
        }
        let folder = self.folders.home.join("Deskhand");
        fs::create_dir_all(&folder).map_err(|error| unusable(&folder, &error))?;
        self.folders.workspace(&folder)
    }

    pub(crate) fn chat_info(&self, chat: &str) -> Result<ChatInfo, Error> {
        Ok(self.with_state(self.store.chat(chat)?))
    }

    /// Tells the front end of a change to the chat.
    pub(crate) fn announce(&self, chat: &str) -> Result<ChatInfo, Error> {
        let info = self.chat_info(chat)?;
        self.front.update(Update::Chat { info: info.clone() });
        Ok(info)
    }

    fn with_states(&self, infos: Vec<ChatInfo>) -> Vec<ChatInfo> {
        infos
            .into_iter()
            .map(|info| self.with_state(info))
            .collect()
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

pub(crate) fn as_title(text: &str) -> String {
    shortened(
        &text.replace(char::is_control, " "),
        limits::TITLE_CHARACTERS,
    )
}
