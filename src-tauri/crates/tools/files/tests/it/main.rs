#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod archives;
mod desk;
mod look_alikes;
mod organising;
mod patches;
mod patches_and_git;
mod random;
mod reach;
mod reading;
mod replacing;
mod restrictions;
mod searching;
mod spellings;
mod writing;
