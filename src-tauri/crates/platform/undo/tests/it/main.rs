#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod commands;
mod desk;
mod guards;
mod storage;
// By path: depending on the kit would make the benchmark build all of it, optimised.
#[path = "../../../../../../tests/kit/src/tree.rs"]
mod tree;
