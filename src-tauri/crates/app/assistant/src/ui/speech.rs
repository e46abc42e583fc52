//! Reading a reply aloud.

use std::sync::Mutex;

use deskhand_tool::{CancellationToken, lock};

use crate::Result;

/// One text at a time.
#[derive(Default)]
pub(crate) struct Speech(Mutex<CancellationToken>);

impl Speech {
    pub async fn read(&self, text: &str) -> Result<()> {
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
