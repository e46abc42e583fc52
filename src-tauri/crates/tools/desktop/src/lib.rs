//! Tools that see and operate the desktop.
//!
//! A plan names one window of one process, and the [`Broker`] checks before every single event that
//! the event would still reach that window. Checking once, when the user approves, is simpler, but
//! a desktop does not hold still: a dialog that opens a moment later would get the keys.

mod action;
mod address;
mod app;
mod backend;
mod broker;
mod desk;
mod doctor;
mod fate;
mod frame;
mod geometry;
mod hashes;
mod keys;
mod launch;
mod limits;
mod marks;
mod memory;
mod naming;
mod ocr;
mod pictures;
mod process;
mod reading;
mod report;
mod sheet;
mod shot;
mod stage;
mod stale;
mod target;
mod tools;
mod verbatim;

use std::{
    thread,
    time::{Duration, Instant},
};

pub use address::{Address, runtime_folder};
pub use broker::{Broker, Paused};
pub use desk::{DeskOptions, Desks};
use deskhand_tool::{ToolError, blocking};
pub use tools::register;

type Result<T> = std::result::Result<T, ToolError>;

/// Asks until there is an answer, or `patience` has run out.
fn poll<T>(patience: Duration, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + patience;
    loop {
        let answer = ask();
        if answer.is_some() || Instant::now() > deadline {
            return answer;
        }
        thread::sleep(Duration::from_millis(15));
    }
}
