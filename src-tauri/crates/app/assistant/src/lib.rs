//! The services that both front ends use, and the one API through which they do.
//!
//! The window and the command line get the same [`Assistant`] and differ only in their
//! [`FrontEnd`]. Were the logic in the window's shell, only a display could test it.
//!
//! Each service owns its state, and is handed the services below it. Only `api` sees inside the
//! `Assistant`, so what a service can reach is what its fields list.

mod agents;
mod api;
mod backup;
mod calls;
mod changes;
mod chats;
mod composer;
mod files;
mod folders;
mod limits;
mod logging;
mod models;
mod options;
mod panels;
mod permissions;
mod routines;
mod secrets;
mod settings;
mod signals;
mod tools;
mod turns;
mod ui;
mod workspaces;

pub use api::{Assistant, trusted};
pub use backup::{back_up, restore};
pub use changes::{Direction, LatestChange};
pub use deskhand_process::warm_up;
pub use deskhand_protocol::Error;
pub use deskhand_routines::{Again, Saving, Started, for_a_shell};
pub use deskhand_tools_system::{Alert, Alerts, ByNotification, notify, notify_with_click};
pub use folders::Folders;
pub use logging::start_logging;
pub use options::{Options, RunOptions, WindowArgs};
pub use secrets::SavedPassword;
pub use settings::{AppSettings, Theme, open_settings_file};
pub use signals::{Signal, asked_to_end};
pub use tools::{intercept, move_server_keys};
pub use ui::{
    FrontEnd, Gestures, Given,
    relay::{ask_the_window, ask_the_window_for_password, socket_address},
};

pub type Result<T, E = Error> = std::result::Result<T, E>;
