use std::{
    env,
    io::{self, IsTerminal, Write},
};

use deskhand_redact::Context;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::secrets::KEYS;

/// Stderr, without secrets. It is given each line whole.
struct Redacting;

impl Write for Redacting {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (line, keys) = (String::from_utf8_lossy(bytes), KEYS.fork());
        for found in deskhand_redact::find(&line) {
            keys.add_key(&found.value);
        }
        io::stderr().write_all(keys.redacted(&line, Context::Anywhere).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

/// Logs to stderr at the level in `DESKHAND_LOG`, and not at all without one. A terminal gets
/// lines to read, and anything else JSON Lines.
pub fn start_logging() {
    let Ok(level) = env::var("DESKHAND_LOG") else {
        return;
    };
    // Only our own crates, because libraries log headers and bodies, and with them keys.
    let ours = Targets::new().with_target("deskhand", level.parse().unwrap_or(LevelFilter::INFO));
    let output = tracing_subscriber::fmt::layer().with_writer(|| Redacting);
    let output = match io::stderr().is_terminal() {
        true => output.boxed(),
        false => output
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    let _ = tracing_subscriber::registry()
        .with(output)
        .with(ours)
        .try_init();
}
