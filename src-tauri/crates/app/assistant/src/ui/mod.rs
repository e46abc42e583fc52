//! The services' one way to the user. No dialog can open while another is open, or while synthetic
//! input could answer it.

mod front_end;
mod questions;
pub mod relay;
mod speech;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use derive_new::new;
use deskhand_config::write_text;
use deskhand_protocol::Update;
use deskhand_tool::{
    Answer, Approver, Description, PasswordAnswer, PasswordQuestion, Question, Term, ToolError,
};
use deskhand_tools_desktop::Broker;
use deskhand_tools_system::{Alert, Alerts, opener};
use tokio::sync::Mutex;
use url::Url;

use crate::limits;

pub use front_end::{FrontEnd, Gestures, Given};
pub(crate) use questions::OpenQuestions;
pub(crate) use speech::Speech;

use crate::{Error, Result};

#[derive(new)]
pub(crate) struct Ui {
    front: Arc<dyn FrontEnd>,
    broker: Broker,
    #[new(default)]
    turn: Mutex<()>,
}

impl Ui {
    pub fn update(&self, update: Update) {
        self.front.update(update);
    }

    pub fn is_window(&self) -> bool {
        self.front.is_window()
    }

    pub fn gestures(&self) -> Result<Arc<dyn Gestures>> {
        (self.front.gestures()).ok_or_else(|| Error::failed("Only the window takes attachments."))
    }

    /// For what the page asks that only the user may grant.
    pub async fn confirm(&self, description: Description, term: Term) -> bool {
        let answer = self.ask(&Question::confirming(description, term)).await;
        matches!(answer, Answer::Allow(_))
    }

    /// As [`Self::confirm`], for a setting. A no is an error that begins with `otherwise`.
    pub async fn require(&self, description: Description, otherwise: &str) -> Result<()> {
        let refusal = format!("{otherwise}, because it was not confirmed in the dialog.");
        let is_confirmed = self.confirm(description, Term::Kept).await;
        is_confirmed.then_some(()).ok_or(Error::Failed(refusal))
    }

    pub async fn pick_folder(&self, start: &Path) -> Option<PathBuf> {
        self.showing(self.front.pick_folder(start)).await
    }

    /// A file to open or, given a name to suggest, one to save.
    pub async fn pick_file(&self, save_as: Option<&str>) -> Option<PathBuf> {
        self.showing(self.front.pick_file(save_as)).await
    }

    /// Gives the file that it wrote, unless the user picked none.
    pub async fn save_as(&self, name: &str, text: &str) -> Result<Option<String>> {
        let Some(file) = self.pick_file(Some(name)).await else {
            return Ok(None);
        };
        write_text(&file, text).map_err(Error::unusable(&file))?;
        Ok(Some(file.display().to_string()))
    }

    /// Every native dialog is shown through this.
    pub async fn showing<T>(&self, dialog: impl Future<Output = T>) -> T {
        let _turn = self.turn.lock().await;
        let paused = self.broker.pause().await;
        let answer = dialog.await;
        paused.resume().await;
        answer
    }

    /// The error says that nobody answered.
    async fn in_time<T>(&self, dialog: impl Future<Output = T>) -> Result<T, String> {
        let dialog = async { tokio::time::timeout(limits::DIALOG_TIMEOUT, dialog).await };
        self.showing(dialog).await.map_err(|_| {
            let minutes = limits::DIALOG_TIMEOUT.as_secs() / 60;
            format!("Nobody answered within {minutes} minutes. Tell the user what you need.")
        })
    }
}

#[async_trait]
impl Approver for Ui {
    async fn ask(&self, question: &Question) -> Answer {
        let answer = self.in_time(self.front.ask(question)).await;
        answer.unwrap_or_else(Answer::Unanswered)
    }

    async fn ask_password(&self, question: &PasswordQuestion) -> PasswordAnswer {
        let answer = self.in_time(self.front.ask_password(question)).await;
        answer.unwrap_or_else(PasswordAnswer::Unanswered)
    }
}

#[async_trait]
impl Alerts for Ui {
    async fn show(&self, alert: &Alert) -> Result<Option<usize>, ToolError> {
        self.showing(self.front.show(alert)).await
    }
}

pub(crate) fn open_link(link: &str) -> Result<()> {
    match Url::parse(link) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "mailto") => {
            open_with_the_system(url.as_str().as_ref())
        }
        _ => Err(Error::usage(
            "Only http, https and mailto links can be opened.",
        )),
    }
}

/// In whichever app the user has for it.
pub(crate) fn open_with_the_system(target: &OsStr) -> Result<()> {
    opener(target).detach().map(drop).map_err(Error::failed)
}
