#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod background;
mod builds;
mod desk;
mod outliving;
mod protected;
mod reading;
mod room;
mod rules;
mod running;
mod sandbox;
mod undo;
mod watching;
