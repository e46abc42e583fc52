//! Looking at files with a chat's rights, beside its turn and off its record.

use std::{path::Path, sync::Arc};

use deskhand_protocol::{Event, Lasting, Live};
use deskhand_store::Store;
use deskhand_tool::{Ledger, LedgerError, Pattern, Rule, Session, Standing};

use crate::{Assistant, Error};

struct Onlooker {
    store: Arc<Store>,
    chat: String,
    rules: Vec<Rule>,
}

impl Assistant {
    /// It may also read what the user has `given`, unless a rule or a protection says otherwise.
    pub(crate) fn onlooker(&self, chat: &str, given: Option<&Path>) -> Result<Session, Error> {
        let places = self.places_of(chat)?;
        let mut rules = self.run.rules(&places)?;
        rules.extend(given.map(|path| Rule::allowing(Pattern::Read(path.into()))));
        let ledger = Arc::new(Onlooker {
            store: self.store.clone(),
            chat: chat.to_owned(),
            rules,
        });
        Ok(self.session_on(chat, places, ledger))
    }
}

impl Ledger for Onlooker {
    fn record(&self, _: Option<&str>, _: Event) -> Result<(), LedgerError> {
        Ok(())
    }

    fn show(&self, _: Live) {}

    fn standing(&self) -> Result<Standing, LedgerError> {
        let mut standing = self.store.standing(&self.chat)?;
        standing.rules.extend(self.rules.iter().cloned());
        Ok(standing)
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        crate::ledger::remember(&self.store, &self.chat, patterns, lasting)
    }
}
