//! Calls made with no model: `deskhand call`, and MCP clients.

use std::sync::Arc;

use deskhand_agent::end_turn;
use deskhand_mcp::Progress;
use deskhand_protocol::{Ending, Event, Lasting, Live, Outcome};
use deskhand_store::ChatKind;
use deskhand_tool::{
    Call, CancellationToken, Ledger, LedgerError, Pattern, Session, Standing, shortened,
};

use crate::{Assistant, Error, keys::KEYS, ledger::ChatLedger};

/// Its calls are journalled as a chat that only the activity view lists.
pub struct Caller {
    assistant: Arc<Assistant>,
    session: Session,
    ledger: Arc<ChatLedger>,
}

/// Begins the name under which an MCP client's calls are asked about and recorded.
pub(crate) const CLIENT: &str = "MCP client";

impl Assistant {
    /// `name` is the client's own word, which nothing has checked.
    pub fn client_caller(self: &Arc<Self>, name: &str) -> Result<Caller, Error> {
        self.caller(format!("{CLIENT} {}", shortened(name, 40)).trim_end())
    }

    pub fn caller(self: &Arc<Self>, name: &str) -> Result<Caller, Error> {
        let chat = self
            .store
            .create_chat(ChatKind::Calls(name), &self.default_workspace()?)?;
        let (mut session, ledger) = self.session(&chat.id)?;
        session.title = chat.title;
        Ok(Caller {
            assistant: self.clone(),
            session,
            ledger,
        })
    }
}

impl Caller {
    pub fn chat(&self) -> &str {
        &self.session.chat
    }

    pub(crate) fn allow(&self, rule: &str) -> Result<(), Error> {
        let pattern = Pattern::parse_in(rule, &self.session.places)?;
        Ok(self.session.ledger.remember(&[pattern], Lasting::Chat)?)
    }

    /// Each call is a turn of its own, so that it can be undone alone.
    pub async fn call(
        &self,
        tool: &str,
        arguments: &str,
        cancel: CancellationToken,
    ) -> Result<Outcome, Error> {
        self.call_in(self.session.clone(), tool, arguments, cancel)
            .await
    }

    /// As [`Self::call`], and tells `progress` how it is going.
    pub async fn call_telling(
        &self,
        tool: &str,
        arguments: &str,
        progress: Progress,
        cancel: CancellationToken,
    ) -> Result<Outcome, Error> {
        let mut session = self.session.clone();
        session.ledger = Arc::new(Telling {
            ledger: session.ledger,
            progress,
        });
        self.call_in(session, tool, arguments, cancel).await
    }

    async fn call_in(
        &self,
        mut session: Session,
        tool: &str,
        arguments: &str,
        cancel: CancellationToken,
    ) -> Result<Outcome, Error> {
        // An MCP request's token also fires once it is answered, which must not end a background process.
        let stop = CancellationToken::new();
        session.cancel = stop.clone();
        let mut running = std::pin::pin!(async {
            self.assistant.learn_saved_keys().await;
            session.keys.add_all(&KEYS);
            let begin = || Ok(self.assistant.store.append(self.chat(), Event::Resumed)?);
            session.turn = session.patiently(begin).await?.turn;
            let call = Call::from_text(format!("call_{}", session.turn), tool, arguments);
            self.assistant.tools.registry.call(&session, &call).await
        });
        let outcome = match cancel.run_until_cancelled(&mut running).await {
            Some(outcome) => outcome,
            None => {
                stop.cancel();
                running.await
            }
        };
        if self.assistant.tools.commands.is_busy(self.chat()) {
            self.assistant.end_turn_in_history(self.chat()).await;
        }
        Ok(outcome?)
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.assistant.tools.end_turn(&self.session.chat);
        // If this fails, the next start closes the turn.
        let _ = end_turn(self.ledger.as_ref(), Ending::Done);
    }
}

/// Passes on what one call shows, in words.
struct Telling {
    ledger: Arc<dyn Ledger>,
    progress: Progress,
}

impl Ledger for Telling {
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
