//! Hears of a command's writes, for undo and for the sentry, who must tell them from the user's.

use std::{
    io,
    path::Path,
    sync::{Arc, Mutex},
    time::Instant,
};

use derive_new::new;
use deskhand_process::{Watcher, Write};
use deskhand_tool::lock;
use deskhand_undo::Watch;

/// A repository cannot be made, or made to run something, without a write to one of these.
pub(crate) const PARTS_OF_A_REPOSITORY: [&str; 8] = [
    ".git",
    "HEAD",
    "objects",
    "refs",
    "commondir",
    "config",
    "config.worktree",
    "hooks",
];

#[derive(new)]
pub(crate) struct Witness {
    pub watch: Arc<Watch>,
    #[new(default)]
    heard: Mutex<Heard>,
}

#[derive(Default)]
struct Heard {
    latest_call: Option<Instant>,
    has_returned: bool,
    of_a_repository: bool,
}

impl Witness {
    /// The time of the command's latest call that could write, if every such call has returned. For
    /// as long as this stays the same it has changed nothing, whatever paths it pretended to use.
    pub fn idle_since(&self) -> Option<Instant> {
        let heard = lock(&self.heard);
        heard.latest_call.filter(|_| heard.has_returned)
    }

    pub fn may_have_made_a_repository(&self) -> bool {
        lock(&self.heard).of_a_repository
    }
}

impl Watcher for Witness {
    fn before(&self, write: Option<&Write>) -> io::Result<()> {
        let is_a_part = |path: &Path| {
            let name = path.file_name().unwrap_or_default();
            PARTS_OF_A_REPOSITORY
                .iter()
                .any(|part| name.eq_ignore_ascii_case(part))
                || path
                    .parent()
                    .is_some_and(|folder| folder.ends_with("hooks"))
        };
        let of_a_repository = write.is_some_and(|write| match write {
            // It may come out of a folder that is not searched.
            Write::Rename { from, .. } if from.is_dir() => true,
            Write::Swap(..) => true,
            _ => write.paths().any(is_a_part),
        });
        let mut heard = lock(&self.heard);
        (heard.latest_call, heard.has_returned) = (Some(Instant::now()), false);
        heard.of_a_repository |= of_a_repository;
        drop(heard);
        self.watch.before(write)
    }

    fn returned(&self, time: Instant) -> bool {
        let mut heard = lock(&self.heard);
        heard.has_returned = heard.latest_call.is_none_or(|call| call < time);
        drop(heard);
        self.watch.returned(time)
    }
}
