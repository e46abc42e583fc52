//! One chat's place in the store, as the gate and the loop see it.

use std::sync::{Arc, Mutex};

use deskhand_agent::Journal;
use deskhand_protocol::{ChatInfo, ChatState, Entry, Event, Lasting, Live, Update};
use deskhand_redact::{MARK_START, Redactor};
use deskhand_store::{Lease, Store};
use deskhand_tool::{Ledger, LedgerError, Pattern, Rule, Standing, lock};

use super::Chats;
use crate::ui::Ui;

/// A chat's rules. As a [`Ledger`] it records nothing, for looking at files beside the chat's turn.
pub(crate) struct ChatRules {
    store: Arc<Store>,
    chat: String,
    /// Beside the stored ones, such as those from `--allow` and `--deny`.
    extra: Vec<Rule>,
}

pub(crate) struct ChatJournal {
    chat: String,
    store: Arc<Store>,
    /// Absent where a window has no chat to show these calls in.
    ui: Option<Arc<Ui>>,
    rules: ChatRules,
    lease: Mutex<Option<Lease>>,
    progress: Mutex<Progress>,
    /// They are stored and shown as marks, and the model reads them as they were written.
    pub secrets: Redactor,
    redacted: Mutex<Redacted>,
}

/// How far what was stored earlier has been cleared of the secrets.
struct Redacted {
    secrets: usize,
    has_old_pages: bool,
}

#[derive(Default)]
struct Progress {
    in_turn: bool,
    open_calls: usize,
    questions: usize,
    /// The agents, sub-agents too, that have come to a halt.
    paused: usize,
}

impl Progress {
    fn state(&self) -> ChatState {
        match self {
            Self { in_turn: false, .. } => ChatState::Idle,
            Self { questions: 1.., .. } => ChatState::Waiting,
            Self { paused: 1.., .. } => ChatState::Paused,
            Self {
                open_calls: 1.., ..
            } => ChatState::Acting,
            Self { .. } => ChatState::Thinking,
        }
    }
}

impl Chats {
    pub fn rules(&self, chat: &str, extra: Vec<Rule>) -> ChatRules {
        let (store, chat) = (self.store.clone(), chat.to_owned());
        ChatRules { store, chat, extra }
    }

    /// The lease is held until the turn's end is recorded.
    pub fn journal(&self, chat: &str, lease: Lease, extra: Vec<Rule>) -> ChatJournal {
        let is_shown = !self.ui.is_window() || self.store.is_conversation(chat).unwrap_or(true);
        let secrets = self.secrets.of(chat);
        ChatJournal {
            chat: chat.to_owned(),
            store: self.store.clone(),
            ui: is_shown.then(|| self.ui.clone()),
            rules: self.rules(chat, extra),
            lease: Mutex::new(Some(lease)),
            progress: Mutex::default(),
            redacted: Mutex::new(Redacted {
                secrets: secrets.len(),
                has_old_pages: false,
            }),
            secrets,
        }
    }
}

impl ChatJournal {
    pub fn state(&self) -> ChatState {
        lock(&self.progress).state()
    }

    /// Frees the chat for the next turn.
    pub fn release(&self) {
        lock(&self.lease).take();
        self.advance(|progress| progress.in_turn = false);
    }

    /// Starts a version of the chat in which this event's turn comes after the turn `follows`.
    pub fn branch(&self, follows: u32, event: Event) -> Result<(), LedgerError> {
        let event = self.redacted(event)?;
        self.tell(self.store.branch(&self.chat, follows, event)?);
        Ok(())
    }

    fn redacted(&self, mut event: Event) -> Result<Event, LedgerError> {
        self.secrets.learn_from(&event);
        self.redact_the_past(matches!(event, Event::TurnEnded { .. }))?;
        self.secrets.redact_event(&mut event);
        Ok(event)
    }

    /// A password is known for one only when it is about to be typed, long after its message.
    fn redact_the_past(&self, is_last_chance: bool) -> Result<(), LedgerError> {
        let (mut redacted, known) = (lock(&self.redacted), self.secrets.len());
        let mut changed = false;
        if redacted.secrets < known {
            changed = self.store.redact_chat(&self.chat, &self.secrets)?;
            redacted.secrets = known;
        }
        if changed || is_last_chance && redacted.has_old_pages {
            redacted.has_old_pages = !self.store.drop_old_pages().unwrap_or(false);
        }
        if changed {
            self.update(Update::Elsewhere);
        }
        Ok(())
    }

    fn tell(&self, entry: Entry) {
        let in_turn = match &entry.event {
            Event::TurnEnded { .. } => Some(false),
            event => event.starts_turn().then_some(true),
        };
        let (opened, closed) = match (&entry.event, &entry.parent) {
            (Event::AssistantMessage(reply), None) => (reply.calls.len(), 0),
            (Event::CallFinished { .. }, None) => (0, 1),
            _ => (0, 0),
        };
        if in_turn == Some(false) {
            // Before anyone hears of it, so that a message sent at once finds the chat free.
            lock(&self.lease).take();
        }
        self.update(Update::Entry {
            chat: self.chat.clone(),
            entry: Box::new(entry),
        });
        self.advance(|progress| {
            progress.in_turn = in_turn.unwrap_or(progress.in_turn);
            progress.open_calls = (progress.open_calls + opened).saturating_sub(closed);
        });
    }

    fn update(&self, update: Update) {
        if let Some(ui) = &self.ui {
            ui.update(update);
        }
    }

    fn advance(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = lock(&self.progress);
        let before = progress.state();
        change(&mut progress);
        let state = progress.state();
        if state != before
            && let Ok(info) = self.store.chat(&self.chat)
        {
            self.update(Update::Chat {
                info: ChatInfo { state, ..info },
            });
        }
    }
}

impl Ledger for ChatJournal {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        let event = self.redacted(event)?;
        self.tell(self.store.append_inside(&self.chat, parent, event)?);
        Ok(())
    }

    fn show(&self, mut live: Live) {
        self.secrets.redact_live(&mut live);
        match live {
            Live::Asking { .. } => {
                // The dialog may stay open for long. A failure shows with the call's own record.
                let _ = self.redact_the_past(false);
                self.advance(|progress| progress.questions += 1)
            }
            Live::Answered { .. } => {
                self.advance(|progress| progress.questions = progress.questions.saturating_sub(1))
            }
            Live::Paused { paused: true } | Live::DiskFull { .. } => {
                self.advance(|progress| progress.paused += 1)
            }
            Live::Paused { paused: false } | Live::DiskFreed => {
                self.advance(|progress| progress.paused = progress.paused.saturating_sub(1))
            }
            _ => {}
        }
        self.update(Update::Live {
            chat: self.chat.clone(),
            live,
        });
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        self.rules.standing()
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.rules.remember(patterns, lasting)
    }
}

impl Ledger for ChatRules {
    fn record(&self, _: Option<&str>, _: Event) -> Result<(), LedgerError> {
        Ok(())
    }

    fn show(&self, _: Live) {}

    fn standing(&self) -> Result<Standing, LedgerError> {
        let mut standing = self.store.standing(&self.chat)?;
        standing.rules.extend(self.extra.iter().cloned());
        Ok(standing)
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        let rules: Vec<Rule> = patterns.iter().cloned().map(Rule::allowing).collect();
        let chat = (lasting != Lasting::Always).then_some(self.chat.as_str());
        Ok(self.store.add_rules(&rules, chat)?)
    }
}

impl Journal for ChatJournal {
    fn entries_after(&self, seq: u32) -> Result<Vec<Entry>, LedgerError> {
        let mut entries = self.store.entries(&self.chat, seq)?;
        for Entry { event, .. } in &mut entries {
            self.secrets.restore_event(event);
            // A provider refuses signed reasoning in which the mark of a lost secret stands.
            if let Event::AssistantMessage(reply) = event {
                reply
                    .raw
                    .take_if(|raw| raw.json.to_string().contains(MARK_START));
            }
        }
        Ok(entries)
    }

    fn set_aside(&self) -> Result<Vec<Entry>, LedgerError> {
        Ok(self.store.entries_set_aside(&self.chat)?)
    }
}
