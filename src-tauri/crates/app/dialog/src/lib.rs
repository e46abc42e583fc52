//! The native dialogs. They are no part of the page, so nothing in the page can answer them.
//!
//! `approval`, `alert` and `password` are called on the main thread, on every system. The answer comes once the
//! dialog has left the screen, and dropping its receiver closes the dialog. On macOS and Windows a
//! [`Form`] is the content and a [`Guard`] decides what each key and click does, so that the code
//! for each only draws.
//!
//! Tauri's dialog plugin will not do for approvals: Enter presses its first button, and a long text
//! pushes the buttons off the screen.

mod form;
#[cfg(not(target_os = "linux"))]
mod from_form;
mod guard;
pub mod limits;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod plain;
#[cfg(windows)]
mod windows;
mod words;

pub use form::{Button, Ending, Form, SignIn};
#[cfg(not(target_os = "linux"))]
pub use from_form::{alert, approval, password};
pub use guard::{Field, Guard, Key, Reaction};
#[cfg(target_os = "linux")]
pub use linux::{alert, approval, password};
#[cfg(target_os = "macos")]
pub use macos::show;
#[cfg(windows)]
pub use windows::show;

/// How often an open dialog looks whether it is armed, or no longer wanted.
#[cfg(any(windows, target_os = "macos"))]
const TICK: std::time::Duration = std::time::Duration::from_millis(50);
