//! Which chats work on a desk of their own, and the desks that are running.

use std::{
    collections::HashMap,
    fs, io,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

use deskhand_protocol::{BrowserInput, BrowserView, DeskStatus};
use deskhand_tool::{ToolError, lock};

use super::Desk;
use crate::{
    Result,
    backend::{Doing, Window},
    blocking,
    broker::Seat,
};

#[derive(Default)]
pub struct DeskOptions {
    /// Where a chat's choice is kept, so that a restart does not put it back on the user's desktop.
    pub choices: Option<PathBuf>,
    /// For this run, every chat starts on its own desk, or on the user's.
    pub own: Option<bool>,
    /// Told of each change, with the chat's id.
    pub viewer: Option<Viewer>,
}

type Viewer = Box<dyn Fn(&str, DeskStatus) + Send + Sync>;

pub struct Desks {
    user: Arc<Seat>,
    options: OnceLock<DeskOptions>,
    chosen: Mutex<HashMap<String, bool>>,
    running: Mutex<HashMap<String, Arc<Desk>>>,
    /// Calls that run side by side must not start a desk each.
    starting: tokio::sync::Mutex<()>,
}

impl Desks {
    pub(crate) fn new(user: Arc<Seat>) -> Self {
        Self {
            user,
            options: OnceLock::new(),
            chosen: Mutex::default(),
            running: Mutex::default(),
            starting: tokio::sync::Mutex::default(),
        }
    }

    /// Once, before the first call.
    pub fn configure(&self, options: DeskOptions) {
        let _ = self.options.set(options);
    }

    /// Whether the chat works on a desk of its own, running or not.
    pub fn is_own(&self, chat: &str) -> bool {
        let chosen = lock(&self.chosen).get(chat).copied();
        let kept = || self.choice_file(chat).is_some_and(|file| file.exists());
        chosen.or(self.for_all()).unwrap_or_else(kept)
    }

    pub fn status(&self, chat: &str) -> DeskStatus {
        let desk = self.running(chat);
        DeskStatus {
            offered: cfg!(target_os = "linux"),
            own: self.is_own(chat),
            open: desk.is_some(),
            taken_over: desk.is_some_and(|desk| *desk.taken_over.borrow()),
        }
    }

    /// Moves the chat to its own desk, and starts that.
    pub async fn open(&self, chat: &str) -> Result<()> {
        self.start(chat).await?;
        let chosen = self.choose(chat, true);
        self.announce(chat);
        chosen.doing("remember the desk")
    }

    /// Ends the desk with its apps, and moves the chat back to the user's desktop.
    pub async fn close(&self, chat: &str) -> Result<()> {
        self.choose(chat, false).doing("forget the desk")?;
        self.end(chat).await;
        Ok(())
    }

    /// For a chat that is being deleted.
    pub fn forget(&self, chat: &str) {
        let _ = self.choice_file(chat).map(fs::remove_file);
    }

    pub async fn shut_down(&self) {
        let chats: Vec<String> = lock(&self.running).keys().cloned().collect();
        for chat in chats {
            self.end(&chat).await;
        }
    }

    /// The titles of the windows that closing the desk would end.
    pub async fn windows(&self, chat: &str) -> Vec<String> {
        let listed = self.on(chat, |desk| desk.seat.backend()?.screen.windows());
        let windows = listed.await.unwrap_or_default().into_iter();
        let windows = windows.filter(Window::is_ordinary);
        windows.map(|window| window.title).collect()
    }

    /// Nothing if the chat has no desk. `seen` is the id of the last picture.
    pub async fn watch(&self, chat: &str, seen: Option<String>) -> Option<BrowserView> {
        if !self.running(chat)?.is_alive() {
            self.end(chat).await;
        }
        let view = self.on(chat, move |desk| desk.view(seen.as_deref()));
        view.await.ok()
    }

    /// Returns once the assistant's input has ended. Its next calls wait for [`Self::hand_back`].
    pub async fn take_over(&self, chat: &str) -> Result<()> {
        self.on(chat, Desk::take_over).await?;
        self.announce(chat);
        Ok(())
    }

    /// Only while the user has taken over.
    pub async fn send_input(&self, chat: &str, input: BrowserInput) -> Result<()> {
        self.on(chat, |desk| desk.send_input(input)).await
    }

    pub async fn hand_back(&self, chat: &str) -> Result<()> {
        self.on(chat, Desk::hand_back).await?;
        self.announce(chat);
        Ok(())
    }

    pub(crate) fn for_all(&self) -> Option<bool> {
        self.options.get()?.own
    }

    /// The chat's own desk, started if need be. Nothing if it works on the user's.
    pub(crate) async fn of(&self, chat: &str) -> Result<Option<Arc<Desk>>> {
        match self.is_own(chat) {
            true => self.start(chat).await.map(Some),
            false => Ok(None),
        }
    }

    pub(crate) fn running(&self, chat: &str) -> Option<Arc<Desk>> {
        lock(&self.running).get(chat).cloned()
    }

    pub(crate) async fn start_apart(&self) -> Result<Arc<Desk>> {
        let parent = self.user.locks.folder().doing("make the desk's folder")?;
        Desk::start(parent, &self.user.address).await
    }

    async fn start(&self, chat: &str) -> Result<Arc<Desk>> {
        if let Some(desk) = self.running(chat).filter(|desk| desk.is_alive()) {
            return Ok(desk);
        }
        let _alone = self.starting.lock().await;
        match self.running(chat) {
            Some(desk) if desk.is_alive() => return Ok(desk),
            Some(_) => self.end(chat).await,
            None => {}
        }
        let desk = self.start_apart().await?;
        lock(&self.running).insert(chat.to_owned(), desk.clone());
        self.announce(chat);
        Ok(desk)
    }

    async fn end(&self, chat: &str) {
        let desk = lock(&self.running).remove(chat);
        self.announce(chat);
        if let Some(desk) = desk {
            desk.close().await;
        }
    }

    async fn on<T: Send + 'static>(
        &self,
        chat: &str,
        work: impl FnOnce(&Desk) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let closed = || ToolError::not_found("This chat's desk is closed. Switch it on first.");
        let desk = self.running(chat).ok_or_else(closed)?;
        blocking(move || work(&desk)).await
    }

    fn announce(&self, chat: &str) {
        if let Some(viewer) = self
            .options
            .get()
            .and_then(|options| options.viewer.as_ref())
        {
            viewer(chat, self.status(chat));
        }
    }

    fn choose(&self, chat: &str, own: bool) -> io::Result<()> {
        match self.choice_file(chat) {
            Some(file) if own => {
                file.parent().map(fs::create_dir_all).transpose()?;
                fs::write(file, "")?;
            }
            Some(file) if file.exists() => fs::remove_file(file)?,
            _ => {}
        }
        lock(&self.chosen).insert(chat.to_owned(), own);
        Ok(())
    }

    /// Spelt out in digits, as an id from the page could be a path.
    fn choice_file(&self, chat: &str) -> Option<PathBuf> {
        let name: String = chat.bytes().map(|byte| format!("{byte:02x}")).collect();
        let folder = self.options.get()?.choices.as_ref()?;
        Some(folder.join(format!("chat-{name}")))
    }
}
