//! What the browser's events have said so far. Waiting is watching this change.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use deskhand_tool::ToolError;
use tokio::sync::watch;

pub type Board = Arc<watch::Sender<State>>;

#[derive(Debug, Default)]
pub struct State {
    pub tabs: Vec<Tab>,
    /// The tab that calls act on.
    pub current: String,
    /// The frames that are on their way to a document.
    pub loading: HashMap<String, Phase>,
    pub dialog: Option<Dialog>,
    pub downloads: Vec<Download>,
    /// Oldest first.
    pub challenges: Vec<Challenge>,
    /// Why one was turned down, until the call under way has said so.
    pub not_signed_in: Option<ToolError>,
    /// Counts the navigations and pop-ups that pages have asked for.
    pub announced: u64,
    /// Counts the navigations, tabs and downloads that have begun.
    pub begun: u64,
    pub closed: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Tab {
    pub id: String,
    pub url: String,
    /// Counts its navigations, those within a document too.
    pub visits: u64,
    pub crashed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Requested,
    Arriving,
    Parsed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dialog {
    pub tab: String,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    pub suggestion: String,
    /// The frame that opened it, if the browser says.
    pub url: String,
    /// The model has read it.
    pub told: bool,
}

/// A document's request, which is held because its server wants a user name and a password.
#[derive(Debug, Clone)]
pub struct Challenge {
    pub request: String,
    /// Of the debugging socket.
    pub session: Option<String>,
    pub frame: String,
    pub url: String,
    pub realm: String,
}

#[derive(Debug, Clone)]
pub struct Download {
    pub id: String,
    /// As the site suggests it.
    pub name: String,
    pub progress: Progress,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Running,
    Done(PathBuf),
    Failed,
    TooLarge,
}

impl Dialog {
    pub fn headline(&self) -> String {
        match self.kind.as_str() {
            "beforeunload" => "The page asks whether to leave it, as changes may be lost.".into(),
            "prompt" => format!(
                "The page shows a prompt: {:?}, filled in with {:?}.",
                self.message, self.suggestion
            ),
            "alert" => format!("The page shows an alert: {:?}.", self.message),
            _ => format!("The page asks to confirm: {:?}.", self.message),
        }
    }

    pub fn advice(&self) -> String {
        let next = match self.kind.as_str() {
            "alert" => "The next browser call closes it.",
            _ => "Nothing else works until browser_dialog answers it.",
        };
        format!("{} {next}", self.headline())
    }
}

impl State {
    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub(super) fn open_tab(&mut self, id: &str, url: String) {
        if self.tab(id).is_none() {
            self.begun += 1;
            self.tabs.push(Tab {
                id: id.to_owned(),
                url,
                ..Tab::default()
            });
        }
    }

    pub(super) fn remove(&mut self, frame: &str) {
        self.tabs.retain(|tab| tab.id != frame);
        self.loading.remove(frame);
        self.dialog.take_if(|dialog| dialog.tab == frame);
    }

    pub(super) fn request(&mut self, frame: &str) {
        self.begun += 1;
        self.loading.insert(frame.to_owned(), Phase::Requested);
    }

    pub(super) fn arrive(&mut self, frame: &str, url: String) {
        self.loading.insert(frame.to_owned(), Phase::Arriving);
        self.move_to(frame, url);
    }

    pub(super) fn parse(&mut self, frame: &str) {
        if let Some(phase @ Phase::Arriving) = self.loading.get_mut(frame) {
            *phase = Phase::Parsed;
        }
    }

    pub(super) fn move_to(&mut self, frame: &str, url: String) {
        self.begun += 1;
        self.drop_request(frame);
        if let Some(tab) = self.tabs.iter_mut().find(|tab| tab.id == frame) {
            (tab.url, tab.crashed) = (url, false);
            tab.visits += 1;
        }
    }

    fn drop_request(&mut self, frame: &str) {
        if self.loading.get(frame) == Some(&Phase::Requested) {
            self.loading.remove(frame);
        }
    }

    pub(super) fn start_download(&mut self, frame: &str, id: String, name: String) {
        self.begun += 1;
        self.drop_request(frame);
        let progress = Progress::Running;
        self.downloads.push(Download { id, name, progress });
    }

    pub(super) fn end_download(&mut self, id: &str, progress: Progress) {
        let running = |one: &&mut Download| one.id == id && one.progress == Progress::Running;
        if let Some(download) = self.downloads.iter_mut().find(running) {
            download.progress = progress;
        }
    }
}
