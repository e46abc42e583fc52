//! Pausing while the disk that holds the journal is full.

use std::time::Duration;

use deskhand_protocol::{Event, Live};

use crate::{Ledger, LedgerError, Session};

const BETWEEN_TRIES: Duration = Duration::from_millis(500);

/// Where the journal and the undo history are.
pub trait Disk: Send + Sync {
    /// [`LedgerError::DiskFull`] if too little is free to record an action and its result.
    fn require_room(&self) -> Result<(), LedgerError>;
}

impl Session {
    /// Tries `write` until the disk has room for it, or the user stops the turn.
    pub async fn patiently<T>(
        &self,
        mut write: impl FnMut() -> Result<T, LedgerError>,
    ) -> Result<T, LedgerError> {
        let mut pause = None;
        loop {
            match write() {
                Err(LedgerError::DiskFull(why)) if !self.cancel.is_cancelled() => {
                    pause.get_or_insert_with(|| Pause::begin(self, why));
                    self.rest().await;
                }
                written => return written,
            }
        }
    }

    pub async fn record_patiently(&self, event: Event) -> Result<(), LedgerError> {
        self.patiently(|| self.record(event.clone())).await
    }

    /// Also returns on Stop.
    pub async fn wait_for_room(&self) {
        if let Some(disk) = &self.disk {
            let _ = self.patiently(|| disk.require_room()).await;
        }
    }

    pub(crate) async fn rest(&self) {
        let _ = self.unless_stopped(tokio::time::sleep(BETWEEN_TRIES)).await;
    }
}

/// Shown until it is dropped.
pub(crate) struct Pause<'a>(&'a dyn Ledger);

impl<'a> Pause<'a> {
    pub fn begin(session: &'a Session, why: String) -> Self {
        let text = format!("{why} Deskhand goes on by itself once there is room.");
        session.ledger.show(Live::DiskFull { text });
        Self(session.ledger.as_ref())
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.show(Live::DiskFreed);
    }
}
