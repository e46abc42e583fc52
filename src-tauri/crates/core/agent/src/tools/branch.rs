//! A sub-agent's part of a chat's journal.

use std::sync::{Arc, Mutex};

use deskhand_protocol::{Entry, Event, Lasting, Live};
use deskhand_tool::{Ledger, LedgerError, Pattern, Standing, lock};

use crate::{Journal, notebook::append};

/// Everything goes to the chat's own ledger. Read back, it is a chat that begins with the task.
pub(super) struct Branch {
    chat: Arc<dyn Ledger>,
    call: String,
    entries: Mutex<Vec<Entry>>,
}

impl Branch {
    /// The task is a model's words, so it is not stored as the user's: those can name hosts.
    pub fn new(chat: Arc<dyn Ledger>, call: &str, task: String) -> Self {
        let mut entries = Vec::new();
        append(&mut entries, None, Event::UserMessage { text: task });
        Self {
            chat,
            call: call.to_owned(),
            entries: Mutex::new(entries),
        }
    }
}

impl Ledger for Branch {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        let parent = parent.unwrap_or(&self.call);
        self.chat.record(Some(parent), event.clone())?;
        if parent == self.call {
            append(&mut lock(&self.entries), None, event);
        }
        Ok(())
    }

    fn show(&self, live: Live) {
        let call = self.call.clone();
        match live {
            // They would run together with those of the others.
            Live::Text { .. } | Live::Reasoning { .. } => {}
            Live::Preparing { text } | Live::Retrying { reason: text, .. } => {
                self.chat.show(Live::Progress { call, text });
            }
            live => self.chat.show(live),
        }
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        self.chat.standing()
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.chat.remember(patterns, lasting)
    }
}

impl Journal for Branch {
    fn entries_after(&self, seq: u32) -> Result<Vec<Entry>, LedgerError> {
        let entries = lock(&self.entries);
        Ok(entries.iter().skip(seq as usize).cloned().collect())
    }
}
