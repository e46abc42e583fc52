//! What the tools share: the sandbox, and what each chat keeps between commands.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use deskhand_process::Sandbox;
use deskhand_tool::{CancellationToken, ToolError, lock};
use deskhand_undo::Undo;
use tempfile::TempDir;
use tokio::sync::{OnceCell, RwLock};

use crate::{
    background::{Background, Process},
    limits,
    shell_state::ShellState,
};

#[derive(Clone)]
pub struct Commands(Arc<Shared>);

struct Shared {
    undo: Undo,
    folder: PathBuf,
    sandbox: OnceCell<Result<Sandbox, String>>,
    chats: Mutex<HashMap<String, Arc<Chat>>>,
}

pub(crate) struct Chat {
    pub scratch: TempDir,
    pub shell: Mutex<ShellState>,
    pub background: Background,
    pub ended: CancellationToken,
    /// Each command shares this until its changes are recorded.
    pub busy: Arc<RwLock<()>>,
}

impl Commands {
    /// `folder` is among Deskhand's own, and keeps what sandboxed commands download into package caches.
    pub fn new(undo: Undo, folder: PathBuf) -> Self {
        Self(Arc::new(Shared {
            undo,
            folder,
            sandbox: OnceCell::new(),
            chats: Mutex::default(),
        }))
    }

    /// The sandbox that commands get, or why there is none.
    pub async fn sandbox(&self) -> &Result<Sandbox, String> {
        let detect = async || {
            let folder = self.0.folder.clone();
            tokio::task::spawn_blocking(move || drop_unused_layers(&folder));
            Sandbox::detect(&self.0.folder).await
        };
        self.0.sandbox.get_or_init(detect).await
    }

    /// Settles the sandbox instead of detecting it. It has no effect after the first command.
    pub fn use_sandbox(&self, sandbox: Result<Sandbox, String>) {
        let _ = self.0.sandbox.set(sandbox);
    }

    /// Ends the chat's commands, waits until their changes are recorded, and forgets its shell.
    pub async fn end_chat(&self, chat: &str) {
        let chat = lock(&self.0.chats).remove(chat);
        end(chat.into_iter().collect()).await;
    }

    /// Ends every chat. Commands end with Deskhand anyway; this also records their changes.
    pub async fn shut_down(&self) {
        let chats = lock(&self.0.chats).drain().map(|(_, chat)| chat).collect();
        end(chats).await;
    }

    /// The chat's background processes, and the latest that have ended.
    pub fn background(&self, chat: &str) -> Result<Vec<Arc<Process>>, ToolError> {
        Ok(self.chat(chat)?.background.all())
    }

    /// Whether a command of the chat has changes still to be recorded.
    pub fn is_busy(&self, chat: &str) -> bool {
        let chats = lock(&self.0.chats);
        (chats.get(chat)).is_some_and(|chat| chat.busy.try_write().is_err())
    }

    pub(crate) fn undo(&self) -> &Undo {
        &self.0.undo
    }

    /// One set a workspace, so that a package tampered with in one cannot reach another.
    pub(crate) fn layers(&self, workspace: &Path) -> PathBuf {
        let name = blake3::hash(workspace.as_os_str().as_encoded_bytes()).to_hex();
        self.0.folder.join(&name[..16])
    }

    pub(crate) fn chat(&self, id: &str) -> Result<Arc<Chat>, ToolError> {
        let mut chats = lock(&self.0.chats);
        if let Some(chat) = chats.get(id) {
            // The system clears old temporary folders, even under a program that runs for weeks.
            if chat.scratch.path().is_dir() {
                return Ok(chat.clone());
            }
            chat.ended.cancel();
        }
        let mut scratch = tempfile::Builder::new();
        #[cfg(unix)]
        scratch.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = scratch.prefix("deskhand-").tempdir().map_err(|error| {
            ToolError::io("make a scratch folder in", &std::env::temp_dir(), &error)
        })?;
        let chat = Arc::new(Chat {
            scratch,
            shell: Mutex::default(),
            background: Background::default(),
            ended: CancellationToken::new(),
            busy: Arc::default(),
        });
        chats.insert(id.to_owned(), chat.clone());
        Ok(chat)
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        remove_tree(self.scratch.path());
    }
}

/// As far as the folder can be listed.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Even where a command left folders that their owner may not list or change, as Go does.
fn remove_tree(folder: &Path) {
    #[cfg(unix)]
    {
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            let open = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            let _ = fs::set_permissions(&folder, open);
            let inner =
                entries(&folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            folders.extend(inner.map(|entry| entry.path()));
        }
    }
    let _ = fs::remove_dir_all(folder);
}

impl Drop for Shared {
    fn drop(&mut self) {
        lock(&self.chats)
            .values()
            .for_each(|chat| chat.ended.cancel());
    }
}

async fn end(chats: Vec<Arc<Chat>>) {
    chats.iter().for_each(|chat| chat.ended.cancel());
    for chat in &chats {
        drop(chat.busy.write().await);
    }
    let _ = tokio::task::spawn_blocking(move || drop(chats)).await;
}

/// Touched in a workspace's layers by each command.
pub(crate) const LAST_USE: &str = "last-use";

fn drop_unused_layers(folder: &Path) {
    for layers in entries(folder) {
        let used = fs::metadata(layers.path().join(LAST_USE)).and_then(|mark| mark.modified());
        if used.is_ok_and(|used| {
            used.elapsed()
                .is_ok_and(|age| age > limits::PACKAGE_LAYER_AGE)
        }) {
            remove_tree(&layers.path());
        }
    }
}
