//! What the window and the command line each implement.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use deskhand_protocol::Update;
use deskhand_tool::{Approver, ToolError};
use deskhand_tools_system::Alerts;

/// The person's side. Only its [`Approver`] can say yes to anything.
#[async_trait]
pub trait FrontEnd: Approver + Alerts {
    fn update(&self, update: Update);

    /// It has a panel in which the user can watch a chat's browser and take it over.
    fn is_window(&self) -> bool {
        false
    }

    /// Asks for the focus for its window, and blocks until it can say whether that has come.
    fn come_forward(&self) -> bool {
        false
    }

    /// Its ways for the user to attach something.
    fn gestures(&self) -> Option<Arc<dyn Gestures>> {
        None
    }

    /// `None` if the user picked none, or there is no picker.
    async fn pick_folder(&self, _start: &Path) -> Option<PathBuf> {
        None
    }

    /// A file to open or, given a name to suggest, one to save.
    async fn pick_file(&self, _save_as: Option<&str>) -> Option<PathBuf> {
        None
    }

    /// The model's question. A front end that shows it in the chat, and passes on the answer as a
    /// command, never returns.
    async fn ask_in_words(&self, question: &str, options: &[String]) -> Result<String, ToolError>;
}

pub enum Given {
    File(PathBuf),
    /// The bytes of a picture's file.
    Picture(Vec<u8>),
}

/// What the user does outside the page. The page can only ask for the outcome.
#[async_trait]
pub trait Gestures: Send + Sync {
    async fn pick_files(&self, start: &Path) -> Vec<Given>;

    /// Each drop is given once.
    fn dropped(&self) -> Vec<Given>;

    /// The files or the picture on the clipboard, if the user has just pasted.
    async fn pasted(&self) -> Result<Vec<Given>, String>;

    /// Takes the window out of the way, or brings it back.
    async fn step_aside(&self, aside: bool);

    /// Shows a picture of the screen, and gives the part that the user marks. Both are PNG files.
    async fn mark_part(&self, screen: Vec<u8>) -> Option<Vec<u8>>;
}
