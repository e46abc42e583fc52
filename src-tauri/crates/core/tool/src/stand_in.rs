//! Calls that are answered and not made, as when a routine is proved or previewed.

use async_trait::async_trait;
use deskhand_protocol::Outcome;

use crate::{Call, Description, Registry, Session, ToolError};

/// It gets every call of its session, those inside scripts too.
#[async_trait]
pub trait StandIn: Send + Sync {
    /// Nothing has the call made after all, through the gate as any other.
    async fn answer(&self, registry: &Registry, session: &Session, call: &Call) -> Option<Outcome>;
}

impl Registry {
    /// What the call would do. It is not made, and nobody is asked.
    pub async fn describe(&self, session: &Session, call: &Call) -> Result<Description, ToolError> {
        self.gate(session, call)?.describe().await
    }
}

impl Session {
    /// One whose scripts have variables of their own, under this name, which are not stored.
    pub fn apart(&self, name: String) -> Self {
        Self {
            chat: name.clone(),
            parent: Some(name),
            ..self.clone()
        }
    }
}
