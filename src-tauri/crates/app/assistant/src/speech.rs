//! Reading a reply aloud.

use std::sync::Mutex;

use deskhand_tool::{CancellationToken, lock};

use crate::Error;

/// One text at a time.
#[derive(Default)]
pub(crate) struct Reading(Mutex<CancellationToken>);

impl Reading {
    pub async fn read(&self, text: &str) -> Result<(), Error> {
        let stop = CancellationToken::new();
        std::mem::replace(&mut *lock(&self.0), stop.clone()).cancel();
        if text.trim().is_empty() {
            return Ok(());
        }
        Ok(deskhand_tools_system::read_aloud(text, stop).await?)
    }

    pub fn stop(&self) {
        lock(&self.0).cancel();
    }
}
