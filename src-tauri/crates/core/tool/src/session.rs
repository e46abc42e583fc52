//! On whose behalf calls are made. Tools never see this, only the narrow contexts cut from it.

use std::{fs::File, io, sync::Arc};

use async_trait::async_trait;
use deskhand_protocol::{Event, Lasting, Live};
use deskhand_redact::{Context, Redactor};
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

use crate::{Approver, Declaration, Disk, Pattern, Places, StandIn, Standing, limits};

/// One chat's record and rules.
pub trait Ledger: Send + Sync {
    /// Returns once the event is stored. `parent` is the call inside which it happened.
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError>;
    fn show(&self, live: Live);
    /// Read afresh for every decision, so that revoking a rule takes effect at once.
    fn standing(&self) -> Result<Standing, LedgerError>;
    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError>;
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LedgerError {
    /// Nothing was stored, and the same write will work once there is room.
    #[error("{0}")]
    DiskFull(String),
    #[error("{0}")]
    Failed(String),
}

/// Pictures and long results, named by their content.
pub trait Blobs: Send + Sync {
    fn put(&self, content: &mut dyn io::Read) -> io::Result<String>;
    fn open(&self, blob: &str) -> io::Result<File>;
}

/// Lets the user pause a script between its calls.
#[async_trait]
pub trait Brake: Send + Sync {
    /// An error ends the script.
    async fn wait(&self) -> Result<(), crate::ToolError>;
}

/// What the reader of a result makes of a picture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sight {
    /// Nothing, as far as is known: it is a program, or a model without vision.
    #[default]
    Blind,
    /// It sees the picture, and points at its pixels.
    Pixels,
    /// It sees the picture, and points on a grid of 1,000 by 1,000, whatever size it is told.
    Grid,
}

#[derive(Clone)]
pub struct Session {
    pub chat: String,
    pub title: String,
    pub turn: u32,
    pub places: Arc<Places>,
    pub ledger: Arc<dyn Ledger>,
    pub blobs: Arc<dyn Blobs>,
    pub approver: Arc<dyn Approver>,
    pub cancel: CancellationToken,
    pub brake: Option<Arc<dyn Brake>>,
    pub disk: Option<Arc<dyn Disk>>,
    pub stand_in: Option<Arc<dyn StandIn>>,
    /// Answers yes to every question that does not need a person.
    pub auto: bool,
    pub result_bytes: usize,
    pub sight: Sight,
    /// Deskhand's own, which the model never sees: they are redacted from every result.
    pub keys: Redactor,
    /// What the user or the model wrote. The ledger keeps these out of what it stores and shows.
    pub secrets: Redactor,
    pub(crate) parent: Option<String>,
    /// How many calls enclose this session's.
    pub(crate) depth: usize,
    pub(crate) next_call: Option<(Arc<Declaration>, crate::NextCall)>,
    /// Shared by read-only calls, and held alone by any other.
    pub(crate) floor: Arc<RwLock<()>>,
}

impl Session {
    pub fn new(
        chat: String,
        places: Places,
        ledger: Arc<dyn Ledger>,
        blobs: Arc<dyn Blobs>,
        approver: Arc<dyn Approver>,
    ) -> Self {
        Self {
            chat,
            title: String::new(),
            turn: 1,
            places: Arc::new(places),
            ledger,
            blobs,
            approver,
            cancel: CancellationToken::new(),
            brake: None,
            disk: None,
            stand_in: None,
            auto: false,
            result_bytes: limits::RESULT_BYTES,
            sight: Sight::default(),
            keys: Redactor::default(),
            secrets: Redactor::default(),
            parent: None,
            depth: 0,
            next_call: None,
            floor: Arc::default(),
        }
    }

    pub fn record(&self, event: Event) -> Result<(), LedgerError> {
        self.ledger.record(self.parent(), event)
    }

    /// The script's or sub-agent's call that it acts inside.
    pub fn parent(&self) -> Option<&str> {
        self.parent.as_deref()
    }

    pub fn redact_keys(&self, text: &mut String) {
        self.keys.redact(text, Context::Anywhere);
    }

    /// Runs `work` unless the user stops the turn first.
    pub async fn unless_stopped<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, crate::ToolError> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(crate::ToolError::stopped()),
            done = work => Ok(done),
        }
    }
}
