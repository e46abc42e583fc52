//! Serving the tools to an MCP client.

use std::sync::Arc;

use derive_new::new;
use deskhand_mcp::{Progress, Served};
use deskhand_protocol::{Event, Lasting, Live, Outcome, ToolInfo};
use deskhand_tool::{CancellationToken, Ledger, LedgerError, Pattern, Standing, shortened};
use tokio::sync::OnceCell;

use super::{Caller, Calls};
use crate::chats::Chats;

/// Begins the name under which an MCP client's calls are asked about and recorded.
pub(crate) const CLIENT: &str = "MCP client";

#[derive(new)]
pub(crate) struct McpClient {
    calls: Arc<Calls>,
    chats: Arc<Chats>,
    /// Made at the first call, when the client has said its name.
    #[new(default)]
    caller: OnceCell<Caller>,
}

impl Served for McpClient {
    async fn tools(&self) -> Result<Vec<ToolInfo>, String> {
        self.calls.catalog.served().await
    }

    async fn call(
        &self,
        client: &str,
        tool: &str,
        arguments: &str,
        progress: Progress,
        cancel: CancellationToken,
    ) -> Result<Outcome, String> {
        // The client's own word, which nothing has checked.
        let name = format!("{CLIENT} {}", shortened(client, 40));
        let open = async || self.calls.caller(name.trim_end());
        let caller = self.caller.get_or_try_init(open).await?;
        let mut session = caller.session.clone();
        let ledger = session.ledger;
        session.ledger = Arc::new(Reporting { ledger, progress });
        Ok(caller.call_in(session, tool, arguments, &cancel).await?)
    }

    fn gives_data(&self, tool: &str) -> bool {
        self.calls.catalog.offered.declaration(tool).info.gives_data
    }

    fn blob(&self, blob: &str) -> Result<Vec<u8>, String> {
        Ok(self.chats.blob(blob)?)
    }
}

/// Passes on what one call shows, in words.
struct Reporting {
    ledger: Arc<dyn Ledger>,
    progress: Progress,
}

impl Ledger for Reporting {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        if let Event::CallStarted { summary, .. } = &event {
            self.progress.send_replace(summary.clone());
        }
        self.ledger.record(parent, event)
    }

    fn show(&self, live: Live) {
        let words = match &live {
            Live::Asking { .. } => Some("Waiting for the user's answer in Deskhand"),
            Live::Progress { text, .. } | Live::DiskFull { text } => Some(text.as_str()),
            Live::Terminal { chunk, .. } => chunk.lines().rfind(|line| !line.trim().is_empty()),
            _ => None,
        };
        if let Some(words) = words {
            self.progress.send_replace(shortened(words, 200));
        }
        self.ledger.show(live);
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        self.ledger.standing()
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.ledger.remember(patterns, lasting)
    }
}
