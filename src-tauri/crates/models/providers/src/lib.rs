//! Provider wire formats, streaming and retries.
//!
//! A wire format is two pure parts, a request builder and a stream decoder, under one client that
//! owns the network. The multi-provider crates were the alternative: they cannot put images in tool
//! results, or they rebuild assistant turns and so break signed reasoning.

mod anthropic;
mod attempt;
mod captioned;
mod chat_completions;
mod client;
mod discovery;
mod events;
mod failure;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod gemini;
mod http;
mod limits;
mod memory;
mod ollama;
mod prices;
mod profile;
mod provider;
mod refusals;
mod responses;
mod wire;

pub use captioned::Captioned;
pub use client::Client;
pub use discovery::{USUAL_ADDRESSES, discover};
pub use memory::Memory;
pub use prices::Price;
pub use profile::ModelSettings;
pub use provider::{Endpoint, PROVIDERS, Provider};
