//! One browser for each chat, started at its first visit, so that each has its own chat's rights.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, Weak},
    time::{Duration, Instant},
};

use deskhand_net::{Guard, Network};
use deskhand_redact::Redactor;
use deskhand_tool::{CancellationToken, Effect, PlanCx, RunCx, ToolError, lock};
use deskhand_undo::Undo;
use futures::future::join_all;
use tokio::sync::{Mutex as AsyncMutex, OwnedMappedMutexGuard, OwnedMutexGuard, watch};

use crate::{
    BrowserSettings,
    browser::Browser,
    engine::Board,
    fault::{Fault, Step},
    fence::Fence,
    launch::{self, Install, Launch},
    limits,
    live::{Seat, Viewer},
    logins::{Logins, Passwords},
};

/// How long it stays true that no browser is installed.
const SEARCH_AGAIN: Duration = Duration::from_secs(5);

/// Every chat's browser. Without [`Self::shut_down`] they still end with Deskhand, but abruptly.
#[derive(Clone)]
pub struct Browsers(Arc<Pool>);

struct Pool {
    settings: Mutex<BrowserSettings>,
    root: PathBuf,
    guard: Guard,
    found: Mutex<Option<(Instant, Result<Install, String>)>>,
    chats: Mutex<HashMap<String, Arc<Slot>>>,
    viewer: OnceLock<Viewer>,
    passwords: OnceLock<Arc<dyn Passwords>>,
    undo: Undo,
}

pub(crate) struct Slot {
    chat: String,
    viewer: Option<Viewer>,
    browser: Arc<AsyncMutex<Option<Browser>>>,
    passwords_used: Redactor,
    pub seat: watch::Sender<Seat>,
}

pub(crate) type Held = OwnedMappedMutexGuard<Option<Browser>, Browser>;

impl Browsers {
    pub(crate) fn new(
        settings: BrowserSettings,
        root: PathBuf,
        network: Arc<dyn Network>,
        undo: Undo,
    ) -> Self {
        Self(Arc::new(Pool {
            settings: Mutex::new(settings),
            root,
            guard: Guard::new(network, limits::CONNECT_TIMEOUT),
            found: Mutex::default(),
            chats: Mutex::default(),
            viewer: OnceLock::new(),
            passwords: OnceLock::new(),
            undo,
        }))
    }

    /// Once, before the first call.
    pub fn set_viewer(&self, viewer: Viewer) {
        let _ = self.0.viewer.set(viewer);
    }

    /// Once, before the first call. Without it there is nobody to ask for a password.
    pub fn set_passwords(&self, passwords: Arc<dyn Passwords>) {
        let _ = self.0.passwords.set(passwords);
    }

    /// The sites' passwords that this chat has used, which no result of it may show.
    pub fn passwords_used(&self, chat: &str) -> Redactor {
        let used = lock(&self.0.chats)
            .get(chat)
            .map(|it| it.passwords_used.clone());
        used.unwrap_or_default()
    }

    pub(crate) fn has_viewer(&self) -> bool {
        self.0.viewer.get().is_some()
    }

    pub fn settings(&self) -> BrowserSettings {
        lock(&self.0.settings).clone()
    }

    /// For the browsers that start from now on.
    pub fn set_settings(&self, settings: BrowserSettings) {
        *lock(&self.0.settings) = settings;
        *lock(&self.0.found) = None;
    }

    /// The browser that would be used, or why there is none and how to get one.
    pub fn available(&self) -> Result<String, String> {
        match self.settings().remote {
            Some(_) => Ok("a remote WebDriver server".into()),
            None => self
                .install()
                .map(|found| found.browser.display().to_string()),
        }
    }

    pub async fn end_chat(&self, chat: &str) {
        let slot = lock(&self.0.chats).get(chat).cloned();
        if let Some(slot) = slot {
            slot.close(&mut *slot.browser.lock().await).await;
        }
    }

    pub async fn shut_down(&self) {
        let chats: Vec<String> = lock(&self.0.chats).keys().cloned().collect();
        join_all(chats.iter().map(|chat| self.end_chat(chat))).await;
    }

    /// Closes every browser and removes the kept profiles.
    pub async fn forget_logins(&self) -> Result<(), String> {
        self.shut_down().await;
        let root = self.0.root.clone();
        let removed = tokio::task::spawn_blocking(move || launch::forget(&root)).await;
        match removed.unwrap_or_else(|error| Err(error.into())) {
            Ok(true) => Ok(()),
            Ok(false) => Err("Another Deskhand is using these logins. Close it first.".into()),
            Err(error) => Err(format!(
                "The browser's profile could not be removed: {error}."
            )),
        }
    }

    fn install(&self) -> Result<Install, String> {
        let mut found = lock(&self.0.found);
        match &*found {
            Some((at, result)) if at.elapsed() < SEARCH_AGAIN => result.clone(),
            Some((_, Ok(install))) if install.driver.exists() => Ok(install.clone()),
            _ => {
                let result = launch::discover(&self.settings(), &self.0.root.join("drivers"));
                found.insert((Instant::now(), result)).1.clone()
            }
        }
    }

    pub(crate) fn guard(&self) -> &Guard {
        &self.0.guard
    }

    pub(crate) fn slot(&self, chat: &str) -> Arc<Slot> {
        let new = || {
            Arc::new(Slot {
                chat: chat.to_owned(),
                viewer: self.0.viewer.get().cloned(),
                browser: Arc::default(),
                passwords_used: Redactor::default(),
                seat: watch::Sender::default(),
            })
        };
        lock(&self.0.chats)
            .entry(chat.into())
            .or_insert_with(new)
            .clone()
    }

    /// The chat's browser, to plan with.
    pub(crate) async fn look(&self, cx: &PlanCx) -> Step<Held> {
        let mut browser = held(self.slot(cx.chat()).turn().await)?;
        browser.logins.serve(cx);
        browser.ready(CancellationToken::new()).await?;
        Ok(browser)
    }

    /// The chat's browser, to carry out a plan with these approved effects.
    pub(crate) async fn enter(&self, cx: &RunCx, approved: &[Effect]) -> Step<Held> {
        let mut browser = held(cx.unless_stopped(self.slot(cx.chat()).turn()).await?)?;
        browser.logins.serve(cx);
        browser.admit(cx.permissions(), approved);
        browser.ready(cx.cancel().clone()).await?;
        Ok(browser)
    }

    /// Like [`Self::enter`], and starts a browser if the chat has none or it has died.
    pub(crate) async fn start(&self, cx: &RunCx, approved: &[Effect]) -> Step<Held> {
        let slot = self.slot(cx.chat());
        let mut place = cx.unless_stopped(slot.turn()).await?;
        if place.as_ref().is_none_or(Browser::is_closed) {
            let first_ref = place.as_ref().map_or(1, Browser::next_ref);
            slot.close(&mut place).await;
            cx.progress("Starting the browser");
            let browser = place.insert(cx.unless_stopped(self.launch(cx, first_ref)).await??);
            let source = self.0.passwords.get().cloned();
            browser.sign_in_with(Logins::new(source, slot.passwords_used.clone()));
            slot.change(|seat| seat.link = Some(browser.link()));
            tokio::spawn(close_when_idle(Arc::downgrade(&slot)));
        }
        drop(place);
        self.enter(cx, approved).await
    }

    async fn launch(&self, cx: &RunCx, first_ref: u32) -> Step<Browser> {
        let (settings, board) = (self.settings(), Board::default());
        let fence = Arc::new(Fence::new(cx.permissions()));
        let launch = Launch {
            settings: &settings,
            root: &self.0.root,
            guard: self.0.guard.clone(),
            fence: fence.clone(),
            board: board.clone(),
        };
        let running = match &settings.remote {
            Some(address) => launch.remote(address).await?,
            None => {
                let install = self.install().map_err(ToolError::unavailable)?;
                // The user may fetch another driver before the next try.
                launch
                    .local(&install)
                    .await
                    .inspect_err(|_| *lock(&self.0.found) = None)?
            }
        };
        Browser::new(running, board, fence, self.0.undo.clone(), first_ref).await
    }
}

impl Slot {
    pub fn change(&self, change: impl FnOnce(&mut Seat)) {
        self.seat.send_modify(change);
        if let Some(viewer) = &self.viewer {
            let status = self.seat.borrow().status();
            viewer(&self.chat, status);
        }
    }

    /// For the user, while calls wait for their turn.
    pub async fn out_of_turn(&self) -> Step<Held> {
        held(self.browser.clone().lock_owned().await)
    }

    pub async fn close_if_dead(&self) {
        let mut place = self.browser.lock().await;
        if place.as_ref().is_some_and(Browser::is_closed) {
            self.close(&mut place).await;
        }
    }

    /// Waits while the user has the browser.
    async fn turn(&self) -> OwnedMutexGuard<Option<Browser>> {
        let _ = self
            .seat
            .subscribe()
            .wait_for(|seat| !seat.taken_over)
            .await
            .map(drop);
        self.browser.clone().lock_owned().await
    }

    async fn close(&self, place: &mut Option<Browser>) {
        if let Some(browser) = place.take() {
            self.change(|seat| *seat = Seat::default());
            browser.stop().await;
        }
    }
}

fn held(place: OwnedMutexGuard<Option<Browser>>) -> Step<Held> {
    OwnedMutexGuard::try_map(place, Option::as_mut).map_err(|_| {
        Fault::from(ToolError::not_found(
            "No page is open in this chat. Call browser_visit first.",
        ))
    })
}

/// A browser holds hundreds of megabytes, and perhaps the kept profile that another chat wants.
async fn close_when_idle(slot: Weak<Slot>) {
    loop {
        tokio::time::sleep(limits::BROWSER_IDLE / 10).await;
        let Some(slot) = slot.upgrade() else { return };
        let mut place = slot.turn().await;
        if place
            .as_ref()
            .is_none_or(|browser| browser.idle() >= limits::BROWSER_IDLE)
        {
            return slot.close(&mut place).await;
        }
    }
}
