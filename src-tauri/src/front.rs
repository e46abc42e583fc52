//! The window as a front end.

use std::{
    path::{Path, PathBuf},
    pin::pin,
    time::Duration,
};

use async_trait::async_trait;
use deskhand_assistant::{Alert, Alerts, FrontEnd};
use deskhand_protocol::Update;
use deskhand_tool::{Answer, Approver, PasswordAnswer, PasswordQuestion, Question, ToolError};
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::DialogExt;
use tokio::sync::oneshot;

use crate::{
    attention::{self, SETTLING},
    shell::{Shell, on_main_thread},
    window,
};

/// A question that nobody notices looks like a hang.
const REMINDER: Duration = Duration::from_secs(45);

pub struct Front {
    app: AppHandle,
}

impl Front {
    pub fn new(app: AppHandle) -> Self {
        Self { app }
    }

    /// `in_chat` says that the question shows in its chat, and not in a dialog above all windows.
    async fn reminding<T>(
        &self,
        question: String,
        in_chat: bool,
        answer: impl Future<Output = T>,
    ) -> T {
        let reminder = async {
            tokio::time::sleep(SETTLING).await;
            let attention = &self.app.state::<Shell>().inner().attention;
            let chat = attention.waiting();
            let in_sight = match chat.as_ref().filter(|_| in_chat) {
                Some(chat) => attention.is_watched(&self.app, chat).await,
                None => window::is_any_shown(&self.app).await,
            };
            if in_sight {
                tokio::time::sleep(REMINDER).await;
            }
            let title = "Deskhand is waiting for your answer".into();
            tokio::spawn(attention::tell(self.app.clone(), chat, title, question));
        };
        let mut answer = pin!(answer);
        tokio::select! {
            answer = &mut answer => answer,
            () = reminder => answer.await,
        }
    }
}

#[async_trait]
impl FrontEnd for Front {
    fn update(&self, update: Update) {
        let shell = self.app.state::<Shell>();
        shell.pages.update(&update);
        shell.attention.follow(&self.app, &update);
    }

    fn is_window(&self) -> bool {
        true
    }

    fn come_forward(&self) -> bool {
        window::take_focus(&self.app)
    }

    fn gestures(&self) -> Option<std::sync::Arc<dyn deskhand_assistant::Gestures>> {
        crate::attaching::gestures(&self.app)
    }

    async fn pick_folder(&self, start: &Path) -> Option<PathBuf> {
        let (picked, folder) = oneshot::channel();
        let picker = self
            .app
            .dialog()
            .file()
            .set_title("Choose a workspace")
            .set_directory(start);
        picker.pick_folder(|folder| drop(picked.send(folder)));
        folder.await.ok()??.into_path().ok()
    }

    async fn pick_file(&self, save_as: Option<&str>) -> Option<PathBuf> {
        let (picked, file) = oneshot::channel();
        let (picker, done) = (self.app.dialog().file(), |file| drop(picked.send(file)));
        match save_as {
            Some(name) => picker
                .set_title("Export")
                .set_file_name(name)
                .save_file(done),
            None => picker.set_title("Import").pick_file(done),
        }
        file.await.ok()??.into_path().ok()
    }

    async fn ask_in_words(&self, question: &str, _: &[String]) -> Result<String, ToolError> {
        self.reminding(question.to_owned(), true, std::future::pending())
            .await
    }
}

#[async_trait]
impl Approver for Front {
    async fn ask(&self, question: &Question) -> Answer {
        let asked = question.clone();
        let dialog = on_main_thread(&self.app, move |_| deskhand_dialog::approval(&asked));
        let answer = self.reminding(question.headline(), false, async { dialog.await?.await });
        let failed = |_| Answer::Unanswered("The approval dialog could not be shown.".into());
        answer.await.unwrap_or_else(failed)
    }

    async fn ask_password(&self, question: &PasswordQuestion) -> PasswordAnswer {
        let asked = question.clone();
        let dialog = on_main_thread(&self.app, move |_| deskhand_dialog::password(&asked));
        let answer = self.reminding(question.headline(), false, async { dialog.await?.await });
        let failed = |_| PasswordAnswer::Unanswered("The dialog could not be shown.".into());
        answer.await.unwrap_or_else(failed)
    }
}

#[async_trait]
impl Alerts for Front {
    async fn show(&self, alert: &Alert) -> Result<Option<usize>, ToolError> {
        let alert = alert.clone();
        let dialog = on_main_thread(&self.app, move |_| {
            deskhand_dialog::alert(Alert::CAPTION, &alert.title, &alert.message, &alert.buttons)
        });
        Ok(async { dialog.await?.await }.await.unwrap_or_default())
    }
}
