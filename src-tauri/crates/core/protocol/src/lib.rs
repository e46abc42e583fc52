//! The commands, events and views that the core and its front ends share.
//!
//! Everything here is plain data. The window's TypeScript types are generated from it, because
//! hand-kept copies drift apart without anything failing.

mod agent;
mod api;
mod attachment;
mod browser;
mod changes;
mod chat;
mod command;
mod desk;
mod doctor;
mod error;
mod event;
mod files;
mod local_model;
mod outcome;
mod permissions;
mod preferences;
mod routines;
mod servers;
mod settings;
mod shell;
mod tools;
mod update;

pub use agent::*;
pub use api::*;
pub use attachment::*;
pub use browser::*;
pub use changes::*;
pub use chat::*;
pub use command::*;
pub use desk::*;
pub use doctor::*;
pub use error::*;
pub use event::*;
pub use files::*;
pub use local_model::*;
pub use outcome::*;
pub use permissions::*;
pub use preferences::*;
pub use routines::*;
pub use servers::*;
pub use settings::*;
pub use shell::*;
pub use tools::*;
pub use update::*;
