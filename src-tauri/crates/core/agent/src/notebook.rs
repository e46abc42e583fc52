//! A chat in memory, for a program that embeds the agent and has no store.

use std::{
    fs::File,
    io,
    sync::{Arc, Mutex},
    time::{SystemTime, UNIX_EPOCH},
};

use deskhand_protocol::{Entry, Event, Lasting, Live};
use deskhand_tool::{
    Approver, Blobs, Ledger, LedgerError, Pattern, Places, Rule, Session, Standing, hosts_in, lock,
};
use tempfile::TempDir;

use crate::Journal;

pub struct Notebook {
    pages: Mutex<Pages>,
    blobs: TempDir,
}

#[derive(Default)]
struct Pages {
    entries: Vec<Entry>,
    standing: Standing,
    blobs: usize,
}

impl Notebook {
    /// A chat that begins with `task`, and the session in which to act on it.
    pub fn begin(
        task: &str,
        places: Places,
        approver: Arc<dyn Approver>,
    ) -> io::Result<(Session, Arc<Self>)> {
        let notebook = Arc::new(Self {
            pages: Mutex::default(),
            blobs: TempDir::new()?,
        });
        let (ledger, blobs) = (notebook.clone(), notebook.clone());
        let session = Session::new("embedded".into(), places, ledger, blobs, approver);
        let text = task.to_owned();
        session
            .record(Event::UserMessage { text })
            .map_err(io::Error::other)?;
        Ok((session, notebook))
    }
}

/// Adds an entry to a journal that is kept in memory.
pub(crate) fn append(entries: &mut Vec<Entry>, parent: Option<&str>, event: Event) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    entries.push(Entry {
        seq: entries.len() as u32 + 1,
        turn: entries.last().map_or(0, |last| last.turn) + u32::from(event.starts_turn()),
        at: now.unwrap_or_default().as_millis() as i64,
        parent: parent.map(str::to_owned),
        follows: None,
        event,
    });
}

impl Ledger for Notebook {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        let Pages {
            entries, standing, ..
        } = &mut *lock(&self.pages);
        match &event {
            Event::UserMessage { text } | Event::Steered { text } => {
                standing.typed_hosts.extend(hosts_in(text));
            }
            Event::CallFinished { outcome, .. } => {
                standing.holds_user_data |= outcome.private;
                standing.read_outside |= outcome.outside;
            }
            _ => {}
        }
        append(entries, parent, event);
        Ok(())
    }

    fn show(&self, _: Live) {}

    fn standing(&self) -> Result<Standing, LedgerError> {
        Ok(lock(&self.pages).standing.clone())
    }

    fn remember(&self, patterns: &[Pattern], _: Lasting) -> Result<(), LedgerError> {
        let rules = patterns.iter().cloned().map(Rule::allowing);
        lock(&self.pages).standing.rules.extend(rules);
        Ok(())
    }
}

impl Journal for Notebook {
    fn entries_after(&self, seq: u32) -> Result<Vec<Entry>, LedgerError> {
        let entries = &lock(&self.pages).entries;
        Ok(entries.iter().skip(seq as usize).cloned().collect())
    }
}

impl Blobs for Notebook {
    fn put(&self, content: &mut dyn io::Read) -> io::Result<String> {
        let blob = {
            let mut pages = lock(&self.pages);
            pages.blobs += 1;
            pages.blobs.to_string()
        };
        io::copy(content, &mut File::create(self.blobs.path().join(&blob))?)?;
        Ok(blob)
    }

    fn open(&self, blob: &str) -> io::Result<File> {
        // The id comes from a model, and must not be able to name another file.
        let number: usize = blob.parse().map_err(|_| io::ErrorKind::NotFound)?;
        File::open(self.blobs.path().join(number.to_string()))
    }
}
