//! Which chats run and which the user is looking at, and so when a notification is due.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Mutex,
    time::Duration,
};

use deskhand_assistant::notify_with_click;
use deskhand_protocol::{ChatInfo, ChatState, Ending, Event, Update};
use deskhand_tool::{lock, shortened};
use tauri::{AppHandle, Manager, async_runtime};

use crate::{
    shell::{Shell, on_main_thread},
    window,
};

/// The focus is on its way back from a dialog for this long.
pub const SETTLING: Duration = Duration::from_millis(800);

#[derive(Default)]
pub struct Attention(Mutex<State>);

#[derive(Default)]
struct State {
    running: BTreeMap<String, ChatInfo>,
    /// The latest words in each turn that a message began, or that the user resumed.
    answers: HashMap<String, String>,
    /// By window.
    viewed: HashMap<String, String>,
    latest_to_wait: Option<String>,
}

impl Attention {
    pub fn viewing(&self, window: &str, chat: Option<String>) {
        lock(&self.0)
            .viewed
            .insert(window.into(), chat.unwrap_or_default());
    }

    pub fn running(&self) -> Vec<ChatInfo> {
        lock(&self.0).running.values().cloned().collect()
    }

    pub fn waiting(&self) -> Option<String> {
        let state = lock(&self.0);
        let waits = |chat: &String| {
            state
                .running
                .get(chat)
                .is_some_and(|it| it.state == ChatState::Waiting)
        };
        state.latest_to_wait.clone().filter(waits)
    }

    /// It is shown in the window that has the focus.
    pub async fn is_watched(&self, app: &AppHandle, chat: &str) -> bool {
        let mut showing = lock(&self.0).viewed.clone();
        showing.retain(|_, shown| shown == chat);
        let has_focus = on_main_thread(app, move |app| {
            let mut windows = showing
                .keys()
                .filter_map(|label| app.get_webview_window(label));
            windows
                .any(|window| !window::is_hidden(&window) && window.is_focused().unwrap_or(false))
        });
        has_focus.await.unwrap_or(false)
    }

    pub fn follow(&self, app: &AppHandle, update: &Update) {
        match update {
            Update::Chat { info } if self.changed(info) => app.state::<Shell>().tray.redraw(),
            Update::Entry { chat, entry } if entry.parent.is_none() => {
                if let Some((title, text)) = self.recorded(chat, &entry.event) {
                    async_runtime::spawn(announce(app.clone(), chat.clone(), title, text));
                }
            }
            _ => {}
        }
    }

    /// Whether the tray would now look different.
    fn changed(&self, info: &ChatInfo) -> bool {
        let mut state = lock(&self.0);
        let before = match info.state {
            ChatState::Idle | ChatState::Elsewhere => {
                return state.running.remove(&info.id).is_some();
            }
            _ => state.running.insert(info.id.clone(), info.clone()),
        };
        if info.state == ChatState::Waiting {
            state.latest_to_wait = Some(info.id.clone());
        }
        let works = |info: &ChatInfo| matches!(info.state, ChatState::Thinking | ChatState::Acting);
        before.is_none_or(|before| !(works(&before) && works(info) && before.title == info.title))
    }

    /// The title and text of the notification that this event calls for.
    fn recorded(&self, chat: &str, event: &Event) -> Option<(String, String)> {
        let mut state = lock(&self.0);
        let is_users = matches!(event, Event::UserMessage { .. })
            || state.viewed.values().any(|it| it == chat);
        match event {
            Event::TurnEnded { ending } => {
                let answer = state.answers.remove(chat)?;
                let (outcome, text) = match ending {
                    Ending::Stopped | Ending::Interrupted => return None,
                    Ending::Done => ("Finished", answer),
                    Ending::Failed { message } => ("Failed", message.clone()),
                    _ => ("Paused", String::new()),
                };
                let title = state.running.get(chat).map_or("a chat", |info| &info.title);
                let text = Some(plain(&text)).filter(|text| !text.is_empty());
                let text = text.unwrap_or_else(|| "Open the chat to see how it stands.".into());
                return Some((format!("{outcome}: {}", shortened(title, 60)), text));
            }
            Event::AssistantMessage(reply) => state.answers.get_mut(chat)?.clone_from(&reply.text),
            event if event.starts_turn() && is_users => {
                drop(state.answers.insert(chat.into(), String::new()))
            }
            _ => {}
        }
        None
    }
}

async fn announce(app: AppHandle, chat: String, title: String, text: String) {
    let shell = app.state::<Shell>();
    if !shell.settings().notifications || shell.attention.is_watched(&app, &chat).await {
        return;
    }
    tokio::time::sleep(SETTLING).await;
    if !shell.attention.is_watched(&app, &chat).await && !shell.is_ending() {
        tell(app.clone(), Some(chat), title, text).await;
    }
}

/// A click on it opens the chat.
pub async fn tell(app: AppHandle, chat: Option<String>, title: String, text: String) {
    if let Err(error) =
        notify_with_click(&title, &text, move || window::show_chat(&app, chat)).await
    {
        tracing::info!(%error, "a notification was not shown");
    }
}

/// The start of a reply, without Markdown's most common marks.
fn plain(reply: &str) -> String {
    let lines = reply
        .lines()
        .map(|line| line.trim_start_matches(['#', '>']));
    shortened(
        &lines
            .collect::<Vec<_>>()
            .join(" ")
            .replace("**", "")
            .replace('`', ""),
        200,
    )
}
