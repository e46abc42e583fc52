#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod downloads;
mod guards;
mod lookups;
mod pages;
mod searches;
mod weather;
mod world;
