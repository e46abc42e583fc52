//! The file tools behind the real gate, with a history.

use std::{
    fs,
    ops::Deref,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use deskhand_kit::{rig::Rig, tree};
use deskhand_protocol::{Event, Lasting, Live, Status, UndoReport, UndoScope};
use deskhand_tool::{Ledger, LedgerError, Pattern, Standing};
use deskhand_undo::{Limits, Undo};
use serde_json::Value;

pub struct Desk {
    pub rig: Rig,
    pub undo: Arc<Undo>,
}

impl Deref for Desk {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Desk {
    /// Its user denies everything.
    pub fn denying() -> Self {
        let rig = Rig::default();
        let undo = Arc::new(Undo::open(rig.own().join("undo")));
        let mut desk = Self { rig, undo };
        desk.restart(Limits::default());
        desk
    }

    pub fn approving() -> Self {
        let desk = Self::denying();
        desk.approve_all();
        desk
    }

    pub fn restart(&mut self, limits: Limits) {
        self.undo = Arc::new(Undo::open(self.own().join("undo")).with_limits(limits));
        deskhand_tools_files::register(&mut self.rig.registry, self.undo.clone());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.workspace().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Of the whole home but Deskhand's own folder.
    pub fn state(&self) -> tree::State {
        let mut state = tree::state(self.home());
        state.retain(|path, _| !path.starts_with(".deskhand"));
        state
    }

    /// A call that must end so and change nothing. Returns what the model reads.
    pub async fn refused(&self, status: Status, tool: &str, arguments: Value) -> String {
        let before = self.state();
        let outcome = self.call(tool, arguments.clone()).await;
        assert_eq!(
            outcome.status, status,
            "{tool} {arguments}: {}",
            outcome.text
        );
        assert_eq!(self.state(), before, "{tool} {arguments}");
        outcome.text
    }

    pub async fn fails(&self, tool: &str, arguments: Value, words: &str) {
        let text = self.refused(Status::Failed, tool, arguments).await;
        assert!(text.contains(words), "{text:?} lacks {words:?}");
    }

    pub fn undo_all(&self) -> UndoReport {
        self.undo
            .undo("chat", &UndoScope::Since { turn: 0 })
            .unwrap()
    }

    /// Does `act` once, after the gate's last look at the next call and before the call runs.
    pub fn just_before_the_run(&mut self, act: impl FnOnce() + Send + 'static) {
        let ledger = self.rig.session.ledger.clone();
        self.rig.session.ledger = Arc::new(Meddler(ledger, Mutex::new(Some(Box::new(act)))));
    }
}

pub fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

struct Meddler(Arc<dyn Ledger>, Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Ledger for Meddler {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        let is_start = matches!(event, Event::CallStarted { .. });
        if let Some(act) = self.1.lock().unwrap().take_if(|_| is_start) {
            act();
        }
        self.0.record(parent, event)
    }

    fn show(&self, live: Live) {
        self.0.show(live);
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        self.0.standing()
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.0.remember(patterns, lasting)
    }
}
