//! What the native dialogs say and accept, and those of macOS and Windows.
//!
//! A [`Form`] is a dialog's content, and a [`Guard`] decides what each key and click does, so that
//! the code for each system only draws. Linux's dialog is in the app, which links GTK.

mod form;
mod guard;
#[cfg(target_os = "macos")]
mod macos;
mod plain;
#[cfg(windows)]
mod windows;
pub mod words;

pub use form::{Button, Ending, Form};
pub use guard::{Guard, Key, Reaction, Typing};
#[cfg(target_os = "macos")]
pub use macos::show;
#[cfg(windows)]
pub use windows::show;

/// How often an open dialog looks whether it is armed, or no longer wanted.
#[cfg(any(windows, target_os = "macos"))]
const TICK: std::time::Duration = std::time::Duration::from_millis(50);
