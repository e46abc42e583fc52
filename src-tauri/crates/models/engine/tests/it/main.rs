//! The real engine, with real model files.

#![cfg(test)]

mod life;
#[cfg(target_os = "linux")]
mod product;
mod worker;

const ENGINE: &str = env!("CARGO_BIN_EXE_deskhand-engine");
