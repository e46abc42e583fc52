//! Holding on to a program and all of its descendants.

// Forking a keeper and making a job object exist only as system calls.
#![allow(unsafe_code)]

#[cfg(unix)]
mod keeper;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::Tree;
#[cfg(windows)]
pub(crate) use windows::{Tree, join_limited_job};
