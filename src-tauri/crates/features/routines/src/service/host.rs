//! What routines need of the program that they run in.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use deskhand_protocol::{Ending, TurnChanges};
use deskhand_redact::Redactor;
use deskhand_tool::{Approver, Places, Registry, Session};
use tokio::task::JoinHandle;

use crate::Result;

/// For [`Routines`](super::Routines). Nothing here starts a turn, so the `routine` tool cannot.
#[async_trait]
pub trait Host: Send + Sync {
    /// A routine, a run or a schedule has changed.
    fn changed(&self);
    fn notify(&self, title: String, text: String);
    fn has_window(&self) -> bool;
    /// All that there are, whichever this process offers.
    fn tools(&self) -> Result<Registry>;
    /// This folder if it can be a workspace, or without one that of new chats.
    fn workspace(&self, folder: Option<&Path>) -> Result<PathBuf>;
    fn places(&self, workspace: &Path) -> Result<Places>;
    /// Those in a turn whose process is still there.
    fn running_chats(&self) -> Result<Vec<String>>;
    fn has_own_desk(&self, chat: &str) -> bool;
    async fn changes(&self, chat: &str) -> Result<Vec<TurnChanges>>;
    /// With the chat's rules, and off its record.
    fn unrecorded(&self, chat: &str) -> Result<Session>;
    /// Those of a session that was set apart under this name.
    fn end_scripts(&self, chat: &str);
    fn has_model(&self) -> bool;
    /// The model's reply, with no tools, at the chat's cost. The messages are the two sides' in turn.
    async fn consult(&self, chat: &str, system: &str, messages: &[String]) -> Result<String>;
    /// Reads from the keychain the secrets that another process took out of this chat.
    async fn recall_secrets(&self, chat: &str) -> Result<()>;
    fn chat_secrets(&self, chat: &str) -> Redactor;
    async fn secret(&self, name: &str) -> Result<String>;
    async fn save_secret(&self, name: &str, value: String) -> Result<()>;
    /// The environment variable that can stand in for this secret.
    fn secret_variable(&self, name: &str) -> String;
}

/// A model's turn that has begun.
pub type Turn = JoinHandle<Result<Ending>>;

/// For [`Runner`](super::Runner).
#[async_trait]
pub trait Turns: Send + Sync {
    /// Fails unless a model is set up.
    async fn require_model(&self) -> Result<()>;
    /// Makes a chat that no list shows. Stop and quitting reach it until it is closed.
    async fn open_run(&self, title: &str, workspace: &Path) -> Result<(Session, Box<dyn RunChat>)>;
    /// Makes a run's chat a conversation, with this note for the model.
    fn hand_over(&self, chat: &str, note: String) -> Result<()>;
    async fn start(&self, chat: &str, text: String, approver: Arc<dyn Approver>) -> Result<Turn>;
}

#[async_trait]
pub trait RunChat: Send + Sync {
    /// Before its first call. It may wait for the keychain.
    async fn prepare(&self, session: &Session);
    /// After each run in it.
    async fn end_turn(&self);
    /// With `keep_open` its browser, desk and commands stay.
    async fn close(self: Box<Self>, keep_open: bool);
}
