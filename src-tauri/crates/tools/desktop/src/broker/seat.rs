//! One desktop, with its one pointer and keyboard.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    thread,
    time::Duration,
};

use deskhand_tool::lock;

use super::{
    Consent, Person,
    drive::Hands,
    locks::{Locked, Locks},
};
use crate::{
    Address, Result,
    backend::{Backend, Window},
    poll,
};

/// How long a dialog waits for a process that has hung, and for the focus to go back.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Seat {
    pub address: Address,
    pub locks: Locks,
    pub(super) consent: Arc<Consent>,
    pub(super) person: Arc<Person>,
    pub(super) hands: Mutex<Option<Hands>>,
    backend: Mutex<Option<Arc<Backend>>>,
    dialogs: Mutex<Dialogs>,
    sign: Mutex<Sign>,
}

#[derive(Default)]
struct Dialogs {
    open: usize,
    /// The windows as they were before the first of them.
    before: Vec<Window>,
}

#[derive(Default)]
struct Sign {
    kept: bool,
    hidden: usize,
}

impl Seat {
    pub fn new(runtime: PathBuf, address: Address) -> Arc<Self> {
        Arc::new(Self {
            address,
            locks: Locks::new(runtime),
            consent: Arc::default(),
            person: Arc::default(),
            hands: Mutex::default(),
            backend: Mutex::default(),
            dialogs: Mutex::default(),
            sign: Mutex::default(),
        })
    }

    pub fn backend(&self) -> Result<Arc<Backend>> {
        let mut backend = lock(&self.backend);
        match &*backend {
            Some(connected) => Ok(connected.clone()),
            None => {
                let connected = Backend::connect(&self.address, &self.locks, &self.consent)?;
                Ok(backend.insert(Arc::new(connected)).clone())
            }
        }
    }

    pub fn runtime(&self) -> Option<&Path> {
        self.locks.folder().ok()
    }

    pub fn rest(&self, chat: &str) {
        self.person.rest(chat);
    }

    pub fn holds_a_button(&self) -> bool {
        // Whoever has the hands for longer than a glance is in the middle of an action of their own.
        let held = poll(PATIENCE / 20, || {
            Some(
                self.hands
                    .try_lock()
                    .ok()?
                    .as_ref()
                    .is_some_and(|hands| !hands.buttons.is_empty()),
            )
        });
        held.unwrap_or(false)
    }

    /// Counted as well as locked, so that it holds in this process even if the lock file is gone.
    pub(super) fn has_dialog(&self) -> bool {
        lock(&self.dialogs).open > 0
    }

    pub fn hold(self: Arc<Self>) -> Hold {
        let first = {
            let mut dialogs = lock(&self.dialogs);
            dialogs.open += 1;
            dialogs.open == 1
        };
        // Where this fails, taking the turn fails too, and there is no input to hold back.
        let locked = self.locks.open_dialog().ok();
        // Whoever has the turn sees the dialog's lock, lets go of all keys, and gives it up.
        poll(PATIENCE, || {
            self.locks
                .take_turn()
                .map_or(Some(()), |turn| turn.map(drop))
        });
        self.person.rest_all();
        if first {
            let windows = self
                .giving_focus()
                .and_then(|backend| backend.screen.windows().ok());
            lock(&self.dialogs).before = windows.unwrap_or_default();
        }
        Hold {
            seat: self,
            _locked: locked,
        }
    }

    /// Where only keys can move the focus, the next action does that.
    fn giving_focus(&self) -> Option<Arc<Backend>> {
        self.backend()
            .ok()
            .filter(|backend| backend.screen.knows_places())
    }

    /// Shows the sign until no chat is driving.
    pub(super) fn show_sign(self: &Arc<Self>, backend: &Backend) {
        if self.address.is_private() || !backend.screen.knows_places() {
            return;
        }
        let mut sign = lock(&self.sign);
        backend.screen.indicate(sign.hidden == 0);
        if !sign.kept {
            let seat = Arc::downgrade(self);
            sign.kept = thread::Builder::new()
                .spawn(move || keep_sign(&seat))
                .is_ok();
        }
    }

    /// Takes the sign off the screen for a capture, so that it covers nothing in the picture.
    pub fn without_sign<T>(&self, backend: &Backend, capture: impl FnOnce() -> T) -> T {
        let showing = {
            let mut sign = lock(&self.sign);
            sign.hidden += 1;
            backend.screen.indicate(false);
            sign.kept
        };
        if showing {
            // What lay under it has to be painted again.
            thread::sleep(Duration::from_millis(80));
        }
        let captured = capture();
        lock(&self.sign).hidden -= 1;
        captured
    }
}

fn keep_sign(seat: &Weak<Seat>) {
    while let Some(seat) = seat.upgrade() {
        let mut sign = lock(&seat.sign);
        sign.kept = seat.person.is_driven();
        if let Ok(backend) = seat.backend() {
            backend.screen.indicate(sign.kept && sign.hidden == 0);
        }
        if !sign.kept {
            return;
        }
        drop(sign);
        drop(seat);
        thread::sleep(Duration::from_millis(50));
    }
}

/// One open dialog, or the user's visit to the assistant's own desk.
pub struct Hold {
    seat: Arc<Seat>,
    _locked: Option<Locked>,
}

impl Hold {
    pub(super) fn end(self) {
        let before = {
            let dialogs = lock(&self.seat.dialogs);
            if dialogs.open > 1 {
                return;
            }
            dialogs.before.clone()
        };
        let Some(backend) = self.seat.giving_focus() else {
            return;
        };
        let windows = || backend.screen.windows().unwrap_or_default();
        let is_new = |window: &Window| !before.iter().any(|old| old.id == window.id && old.visible);
        let is_dialog = |window: &Window| {
            window.app.pid == std::process::id() && window.visible && is_new(window)
        };
        poll(PATIENCE / 2, || {
            (!windows().iter().any(is_dialog)).then_some(())
        });
        if let Some(had_focus) = before
            .iter()
            .find(|window| window.focused && !window.app.own)
        {
            let has_it = || {
                windows()
                    .iter()
                    .all(|window| window.id != had_focus.id || window.focused)
            };
            if backend.screen.activate(had_focus).is_ok() {
                poll(PATIENCE, || has_it().then_some(()));
            }
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.seat.person.answered();
        lock(&self.seat.dialogs).open -= 1;
    }
}
