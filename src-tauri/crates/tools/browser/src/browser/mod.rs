//! One chat's browser, and the waiting that every step in it shares.

mod capture;
mod choices;
mod dates;
mod downloads;
mod fields;
mod naming;
mod navigation;
mod passwords;
mod pointer;
mod reading;
mod records;
mod report;
mod target;
mod telling;
mod typing;

use std::{
    collections::HashSet,
    pin::pin,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use deskhand_outline::Trace;
use deskhand_tool::{CancellationToken, Effect, Host, Permissions, Rule, ToolError, lock};
use deskhand_undo::Undo;
use tokio::time::sleep;
use url::Url;

use crate::limits;

pub use capture::Framing;
pub use downloads::{Fetched, save};
pub use fields::Manner;
pub use passwords::password_in;
pub use reading::{GLANCE, Row};
pub use records::Records;
pub use report::{Before, Settled};
pub use target::{Element, Site};

use crate::{
    engine::{Board, Dialog, Engine, Input, State},
    fault::{Fault, Step},
    fence::Fence,
    launch::Running,
    logins::Logins,
};

pub struct Browser {
    running: Running,
    board: Board,
    fence: Arc<Fence>,
    pages: reading::Pages,
    cancel: CancellationToken,
    used_at: Instant,
    /// Input has been sent, so an alert is its outcome. Before that, one is only in the way.
    acting: bool,
    /// Where the latest result left off, whether or not it had the page's outline.
    last_document: String,
    last_url: String,
    /// This call has sent a form to its server.
    has_posted: bool,
    /// What the next result should mention.
    notes: Mutex<Vec<String>>,
    known_tabs: HashSet<String>,
    /// The tabs where a script of the model's may still be running.
    scripted_tabs: HashSet<String>,
    rules: Vec<Rule>,
    /// Downloads that wait for a place to go.
    fetched: Vec<Fetched>,
    /// The domains that had cookies at the start, and so perhaps a login.
    remembered: Vec<String>,
    signed_in: bool,
    pub logins: Arc<Logins>,
    /// CSS pixels for each pixel of the latest screenshot of the viewport.
    scale: f64,
    /// Of the call under way.
    trace: Trace,
    /// Where saved downloads are recorded.
    pub undo: Undo,
}

pub fn host_of(url: &str) -> Option<Host> {
    let url = Url::parse(url.strip_prefix("blob:").unwrap_or(url)).ok()?;
    Host::of(&url).filter(|_| url.scheme().starts_with("http"))
}

/// A host as people say it: without the usual port.
pub fn site_name(host: &Host) -> String {
    match host.port {
        Some(80 | 443) => host.name.clone(),
        _ => host.to_string(),
    }
}

impl Browser {
    pub async fn new(
        running: Running,
        board: Board,
        fence: Arc<Fence>,
        undo: Undo,
        first_ref: u32,
    ) -> Step<Self> {
        let mut browser = Self {
            running,
            board,
            fence,
            pages: reading::Pages::new(first_ref),
            cancel: CancellationToken::new(),
            used_at: Instant::now(),
            acting: false,
            last_document: String::new(),
            last_url: String::new(),
            has_posted: false,
            notes: Mutex::default(),
            known_tabs: HashSet::new(),
            scripted_tabs: HashSet::new(),
            rules: Vec::new(),
            fetched: Vec::new(),
            remembered: Vec::new(),
            signed_in: false,
            logins: Arc::default(),
            scale: 1.0,
            trace: Trace::default(),
            undo,
        };
        let has_tab = |state: &State| !state.tabs.is_empty();
        browser.until(limits::BROWSER_START, has_tab).await?;
        browser.follow_tabs().await?;
        // Once it can be read, its events are being heard.
        browser.read(false).await?;
        lock(&browser.notes).clear();
        browser.remembered = browser.guarded(browser.engine().cookie_domains()).await?;
        if browser
            .running
            .local
            .as_ref()
            .is_some_and(|local| local.profile.is_copy)
        {
            browser.note("Another chat is using the kept logins. This browser has a copy of them, and new ones will not be kept.");
        }
        Ok(browser)
    }

    pub async fn stop(self) {
        self.running.stop().await;
        self.board.send_modify(|state| state.closed = true);
    }

    pub fn is_closed(&self) -> bool {
        self.state(|state| state.closed || state.tabs.is_empty())
    }

    pub fn is_remote(&self) -> bool {
        self.running.local.is_none()
    }

    pub fn idle(&self) -> Duration {
        self.used_at.elapsed()
    }

    pub fn link(&self) -> (Arc<dyn Engine>, Board) {
        (self.running.engine.clone(), self.board.clone())
    }

    /// Starts a call.
    pub async fn ready(&mut self, cancel: CancellationToken) -> Step<()> {
        if self.is_closed() {
            return Err(Fault::closed());
        }
        self.begin_sign_ins(&cancel);
        (self.cancel, self.used_at, self.acting) = (cancel, Instant::now(), false);
        (self.trace, self.has_posted) = (Trace::default(), false);
        self.follow_tabs().await.map(drop)
    }

    /// Notes what the call is about to act on, for a routine to find it by.
    pub fn aim_at<'a>(&mut self, targets: impl IntoIterator<Item = &'a Element>) {
        let refs = targets.into_iter().map(|target| Some(target.reference));
        self.trace = Trace::aimed_at(refs.collect(), &self.pages.outline);
    }

    /// Tells the guard what this call was approved for, and ends what is no longer allowed.
    pub fn admit(&mut self, permissions: Permissions, approved: &[Effect]) {
        let rules = permissions
            .standing()
            .map(|standing| standing.rules)
            .unwrap_or_default();
        let showing: Vec<Host> = self.state(|state| {
            state
                .tabs
                .iter()
                .filter_map(|tab| host_of(&tab.url))
                .collect()
        });
        let lapsed = self.fence.renew(permissions, &showing, approved);
        self.fence.set_scripted(!self.scripted_tabs.is_empty());
        if lapsed || rules != self.rules || !self.scripted_tabs.is_empty() {
            self.review_connections();
        }
        self.rules = rules;
    }

    fn review_connections(&self) {
        if let Some(local) = &self.running.local {
            local.proxy.review();
        }
    }

    /// Whatever is shown from now on may be the user's own.
    pub fn sign_in(&mut self) {
        self.signed_in = true;
    }

    /// Whether the page may hold the user's data: it is local, or there may be a login.
    pub fn is_private(&self) -> bool {
        let remembers = |host: &Host| {
            let under = |domain: &String| {
                format!(".{}", host.name).ends_with(&format!(".{}", domain.trim_start_matches('.')))
            };
            self.remembered.iter().any(under)
        };
        let is_private = |host: Host| self.fence.is_private(&host) || remembers(&host);
        self.signed_in || self.logins.any_used() || self.shown_hosts().into_iter().any(is_private)
    }

    pub fn note(&self, note: impl Into<String>) {
        lock(&self.notes).push(note.into());
    }

    fn engine(&self) -> &dyn Engine {
        self.running.engine.as_ref()
    }

    pub fn state<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.board.borrow())
    }

    pub fn tab(&self) -> String {
        self.state(|state| state.current.clone())
    }

    pub fn url(&self) -> String {
        self.state(|state| state.tab(&state.current).map(|tab| tab.url.clone()))
            .unwrap_or_default()
    }

    pub async fn input(&self, inputs: &[Input]) -> Step<()> {
        self.input_in(&self.tab(), inputs).await
    }

    pub async fn input_in(&self, frame: &str, inputs: &[Input]) -> Step<()> {
        self.guarded(self.engine().input(&self.tab(), frame, inputs))
            .await
    }

    /// Gives up on `work` at Stop, at a dialog, and when the page does not answer.
    async fn guarded<T>(&self, work: impl Future<Output = Step<T>>) -> Step<T> {
        let silent = || {
            ToolError::timed_out(format!(
                "The page did not answer within {} s. Try again, or go elsewhere with browser_tabs or browser_visit.",
                limits::PAGE_SILENCE.as_secs()
            ))
        };
        let done = self.within(limits::PAGE_SILENCE, work).await?;
        done.ok_or_else(|| silent().into())
    }

    /// Says whether the condition came true in time.
    async fn until(&self, patience: Duration, holds: impl Fn(&State) -> bool) -> Step<bool> {
        let mut changes = self.board.subscribe();
        let came = async { Ok(changes.wait_for(holds).await.is_ok()) };
        Ok(self.within(patience, came).await? == Some(true))
    }

    async fn within<T>(
        &self,
        patience: Duration,
        work: impl Future<Output = Step<T>>,
    ) -> Step<Option<T>> {
        let (mut work, mut deadline) = (pin!(work), pin!(sleep(patience)));
        let mut changes = self.board.subscribe();
        loop {
            let interrupted = async {
                let state = changes
                    .wait_for(|state| state.closed || state.dialog.is_some())
                    .await;
                state.ok().filter(|state| !state.closed)?.dialog.clone()
            };
            let dialog = tokio::select! {
                biased;
                () = self.cancel.cancelled() => return Err(ToolError::stopped().into()),
                dialog = interrupted => dialog.ok_or_else(Fault::closed)?,
                () = self.challenged() => {
                    self.await_sign_in().await?;
                    deadline.set(sleep(patience));
                    continue;
                }
                done = &mut work => return done.map(Some),
                () = &mut deadline => return Ok(None),
            };
            if dialog.kind != "alert" || self.acting || deadline.is_elapsed() {
                return Err(Fault::Dialog(dialog.advice()));
            }
            if !dialog.told {
                self.note(format!("{} It was closed.", dialog.headline()));
            }
            self.answer(&dialog, true, None).await?;
        }
    }

    pub async fn answer(&self, dialog: &Dialog, accept: bool, text: Option<&str>) -> Step<()> {
        // Before the answer, after which the next dialog can open at once.
        self.board.send_modify(|state| state.dialog = None);
        let answered = self.engine().answer_dialog(&dialog.tab, accept, text);
        let answered = tokio::time::timeout(limits::PAGE_SILENCE, answered).await;
        answered.unwrap_or(Err(Fault::Gone))
    }
}
