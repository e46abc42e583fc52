//! The clipboard, notifications, alerts, speech, opening files, and facts about the machine and the time.
//!
//! Each call connects to its service anew, on a thread of its own. A connection kept from the start
//! would be a little quicker, but a service that is missing, restarted or hung would then cost more
//! than its own tool.

mod alert;
mod clipboard;
mod datetime;
mod limits;
mod notify;
mod open;
mod speak;
mod system_info;

use std::{sync::Arc, thread, time::Duration};

pub use alert::{Alert, Alerts, ByNotification};
pub use clipboard::intercept;
use deskhand_tool::{Registry, ToolError};
pub use notify::{notify, notify_with_click};
pub use open::{open_file, opener, opens};
pub use speak::read_aloud;

type Result<T> = std::result::Result<T, ToolError>;

pub fn register(registry: &mut Registry, alerts: Arc<dyn Alerts>) {
    registry.register(clipboard::ClipboardRead);
    registry.register(clipboard::ClipboardWrite);
    registry.register(notify::Notify);
    registry.register(alert::ShowAlert(alerts));
    registry.register(open::Open);
    registry.register(speak::Speak);
    registry.register(system_info::SystemInfo);
    registry.register(datetime::Datetime);
}

/// Not on tokio's pool, where a call that hangs would keep Deskhand from ending.
async fn on_thread<T: Send + 'static>(
    service: &str,
    patience: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (done, result) = tokio::sync::oneshot::channel();
    let _ = thread::Builder::new().spawn(move || drop(done.send(work())));
    match tokio::time::timeout(patience, result).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err(ToolError::failed(format!(
            "The call to {service} broke off. Try again."
        ))),
        Err(_) => Err(ToolError::timed_out(format!(
            "There was no answer from {service} within {} s. Try again.",
            patience.as_secs()
        ))),
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Text for a person, without the control characters that services choke on or obey.
fn message(parameter: &str, text: &str) -> Result<String> {
    let text: String = text
        .chars()
        .filter(|c| !c.is_control() || matches!(c, '\n' | '\t'))
        .collect();
    match text.trim().chars().count() {
        0 => Err(ToolError::invalid(format!(
            "`{parameter}` is empty. Give the text."
        ))),
        1..=limits::MESSAGE_CHARACTERS => Ok(text.trim().to_owned()),
        _ => Err(ToolError::over_limit(format!(
            "`{parameter}` may have at most {} characters. Shorten it.",
            limits::MESSAGE_CHARACTERS
        ))),
    }
}

/// An optional heading, on one line.
fn heading(parameter: &str, text: Option<String>) -> Result<Option<String>> {
    let given = text.filter(|text| !text.trim().is_empty());
    given
        .map(|text| Ok(deskhand_tool::shortened(&message(parameter, &text)?, 200)))
        .transpose()
}
