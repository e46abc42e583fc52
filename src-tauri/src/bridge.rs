//! All that the page can call.

use std::sync::Arc;

use deskhand_assistant::{Assistant, Options, RunOptions};
use deskhand_protocol::{Command, ShellEvent, ShellRequest, ShellStatus, Update};
use serde_json::Value;
use tauri::{AppHandle, Manager, State, Window, async_runtime, ipc::Channel};
use tokio::sync::OnceCell;

use crate::{front::Front, pages::Page, shell::Shell};

pub struct Core {
    options: Options,
    front: Arc<Front>,
    assistant: OnceCell<Assistant>,
    ended: OnceCell<()>,
}

impl Core {
    pub fn new(options: Options, front: Arc<Front>) -> Self {
        Self {
            options,
            front,
            assistant: OnceCell::new(),
            ended: OnceCell::new(),
        }
    }

    /// Opened on first use, so that the page can show why it does not open, and try again.
    async fn assistant(&self) -> Result<&Assistant, deskhand_assistant::Error> {
        let open = async || {
            Assistant::open(
                self.options.clone(),
                RunOptions::default(),
                self.front.clone(),
            )
            .inspect(Assistant::start_in_the_background)
        };
        self.assistant.get_or_try_init(open).await
    }

    /// Beside the start of the webview, instead of after it.
    pub fn open_early(app: AppHandle) {
        async_runtime::spawn(async move { app.state::<Self>().assistant().await.is_ok() });
    }

    /// A second call waits for the first.
    pub async fn shut_down(&self) {
        if let Some(assistant) = self.assistant.get() {
            self.ended.get_or_init(|| assistant.shut_down()).await;
        }
    }
}

#[tauri::command]
pub async fn dispatch(core: State<'_, Core>, command: Command) -> Result<Value, String> {
    let reply = async { command.dispatch(core.assistant().await?).await };
    reply.await.map_err(|error| error.to_string())
}

#[tauri::command]
pub fn subscribe(
    shell: State<'_, Shell>,
    window: Window,
    channel: Channel<Update>,
    events: Channel<ShellEvent>,
) {
    let page = Page {
        updates: channel,
        events,
    };
    shell.pages.subscribe(window.label(), page);
}

/// On the main thread, as it is not async.
#[tauri::command]
pub fn shell(window: Window, request: ShellRequest) -> ShellStatus {
    crate::shell::answer(&window, request)
}
