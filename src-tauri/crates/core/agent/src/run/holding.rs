//! Coming to a halt while the user has paused.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use async_trait::async_trait;
use deskhand_protocol::Live;
use deskhand_tool::{Brake, CancellationToken, Ledger, Session, ToolError};

use crate::Control;

pub(super) const OVERTAKEN: &str = "Not run, because the user paused before it and sent a message.";

pub(super) struct Hold {
    control: Arc<Control>,
    ledger: Arc<dyn Ledger>,
    cancel: CancellationToken,
    /// The single steps that the user had asked for when the last was used up.
    used: AtomicU64,
}

impl Hold {
    pub fn new(control: &Arc<Control>, session: &Session) -> Self {
        Self {
            control: control.clone(),
            ledger: session.ledger.clone(),
            cancel: session.cancel.clone(),
            used: control.grants().into(),
        }
    }

    /// Waits while the user has paused. Says whether they also wrote: who looks at what is coming
    /// and then writes does not want it done first.
    pub async fn until_released(&self) -> bool {
        let used = self.used.load(Ordering::Relaxed);
        if !self.control.holds(used) {
            return false;
        }
        self.ledger.show(Live::Paused { paused: true });
        self.cancel
            .run_until_cancelled(self.control.released(used))
            .await;
        self.ledger.show(Live::Paused { paused: false });
        self.control.has_messages()
    }

    pub fn use_up_step(&self) {
        self.used.store(self.control.grants(), Ordering::Relaxed);
    }
}

/// In a script, each call is a step.
#[async_trait]
impl Brake for Hold {
    async fn wait(&self) -> Result<(), ToolError> {
        let overtaken = self.until_released().await;
        self.use_up_step();
        match overtaken {
            true => Err(ToolError::denied(
                "The script was ended, because the user paused it and sent a message.",
            )),
            false => Ok(()),
        }
    }
}
