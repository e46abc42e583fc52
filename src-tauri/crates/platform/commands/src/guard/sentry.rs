//! A mount can protect only what exists. Whatever a command makes where a start-up file would be,
//! and whatever it plants in a new repository, is renamed so that nothing runs it. A mount also
//! falls off when its file is replaced from outside, as editors save, and the command then ends.
//!
//! Where the command's writes are seen, what the user makes meanwhile is left alone.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Instant, SystemTime},
};

use deskhand_process::{Reach, Watcher, Write};
use deskhand_tool::{Protection, lock};

use super::{Guard, git, search::Found};
use crate::commands::entries;
use crate::witness::{PARTS_OF_A_REPOSITORY, Witness};

pub(crate) struct Sentry {
    guard: Arc<Guard>,
    /// Protected paths that are absent, or links, with where each leads.
    posts: Vec<(PathBuf, Option<PathBuf>)>,
    /// Protected paths that a mount covers.
    mounted: Vec<(PathBuf, Identity)>,
    known_repositories: Vec<Identity>,
    since: SystemTime,
    notes: Mutex<Vec<String>>,
    pub witness: Option<Arc<Witness>>,
    /// What the witness said before the latest round.
    idle_since: Mutex<Option<Instant>>,
    /// The posts at which another program has put something.
    lost_posts: Mutex<Vec<PathBuf>>,
}

impl Sentry {
    pub fn post(guard: &Arc<Guard>) -> Option<Self> {
        guard.sandbox.as_ref()?;
        // The user's own programs make such folders at any time, and a new one gives nothing away.
        let harmless = |path: &Path| {
            guard.places.protection(path) == Some(Protection::Credentials)
                && ![".ssh", ".gnupg", ".npmrc"]
                    .iter()
                    .any(|name| path.ends_with(name))
                && !guard.denied.iter().any(|(denied, _)| denied == path)
        };
        let posts = (guard.confinement.exceptions())
            .filter(|path| !harmless(path) && (path.is_symlink() || !path.exists()))
            .map(|path| (path.to_owned(), fs::read_link(path).ok()));
        let has_mounts = guard.has_namespaces();
        // The login screen rewrites the display's key, which is of no use without the display.
        let mounted = (guard.confinement.walls())
            .filter(|path| has_mounts && !path.is_symlink() && !path.ends_with(".Xauthority"))
            .filter_map(|path| Some((path.to_owned(), identity(path)?)));
        Some(Self {
            mounted: mounted.collect(),
            posts: posts.collect(),
            known_repositories: guard
                .found
                .git_folders
                .iter()
                .filter_map(|folder| identity(folder))
                .collect(),
            since: SystemTime::now(),
            notes: Mutex::default(),
            witness: None,
            idle_since: Mutex::default(),
            lost_posts: Mutex::default(),
            guard: guard.clone(),
        })
    }

    pub fn has_posts(&self) -> bool {
        !self.posts.is_empty() || !self.mounted.is_empty()
    }

    pub fn finds_a_breach(&self) -> bool {
        let mut mounted = self.mounted.iter();
        let replaced = mounted.find(|(path, was)| identity(path).is_some_and(|now| now != *was));
        let replaced = replaced.map(|(path, _)| ("replaced", path.clone()));
        let made = || Some(("made", lock(&self.lost_posts).first()?.clone()));
        let Some((did, path)) = replaced.or_else(made) else {
            return false;
        };
        lock(&self.notes).push(format!(
            "Sandbox: another program {did} {}, which could then no longer be protected, so the command was ended. Start it again.",
            self.guard.places.short(&path)
        ));
        true
    }

    pub fn round(&self) {
        let idle_since = || {
            self.witness
                .as_ref()
                .and_then(|witness| witness.idle_since())
        };
        let earlier = std::mem::replace(&mut *lock(&self.idle_since), idle_since());
        let (mut notes, mut lost_posts) = (lock(&self.notes), lock(&self.lost_posts));
        for (path, link) in &self.posts {
            let present = path.symlink_metadata().is_ok();
            if present && (link.is_none() || fs::read_link(path).ok() != *link) {
                // Nothing less than proof will do for a file that runs outside the sandbox.
                if lost_posts.contains(path) || (earlier.is_some() && earlier == idle_since()) {
                    lost_posts.push(path.clone());
                    continue;
                }
                self.set_aside(path, &mut notes);
            }
            #[cfg(unix)]
            if let Some(target) = link.as_ref().filter(|_| self.is_within_reach(path)) {
                if path.symlink_metadata().is_err() {
                    self.announce(Write::Create(path.clone()));
                }
                let _ = std::os::unix::fs::symlink(target, path);
            }
        }
    }

    /// Once the command is gone. Returns a sentence for each thing that was taken back.
    pub fn last_round(&self) -> Vec<String> {
        if let Some(witness) = &self.witness {
            witness.watch.break_off();
        }
        self.round();
        let guard = &*self.guard;
        let mut notes = lock(&self.notes);
        let is_clear = self
            .witness
            .as_ref()
            .is_some_and(|it| !it.may_have_made_a_repository());
        if is_clear || guard.is_read_only {
            return notes.clone();
        }
        let found = Found::search(&guard.writable, &guard.places, &guard.confinement);
        for folder in found.git_folders {
            let known = identity(&folder).is_some_and(|it| self.known_repositories.contains(&it));
            // The first search may not have come this far.
            let made = fs::metadata(&folder).and_then(|folder| folder.created());
            let older = guard.found.cut_short && !made.is_ok_and(|made| made >= self.since);
            let mut asked = guard.writable.iter().skip(1);
            let approved = asked.any(|asked| asked.starts_with(&folder));
            if !known
                && !older
                && !approved
                && guard.confinement.reach(&folder) == Reach::Write
                && self.had_a_hand_in(&folder)
            {
                self.disarm(&folder, &mut notes);
            }
        }
        notes.clone()
    }

    fn had_a_hand_in(&self, repository: &Path) -> bool {
        let Some(witness) = &self.witness else {
            return true;
        };
        let hooks = entries(&repository.join("hooks"));
        let parts = PARTS_OF_A_REPOSITORY.map(|part| repository.join(part));
        let mut paths = hooks
            .map(|hook| hook.path())
            .chain(parts)
            .chain([repository.into()]);
        paths.any(|path| witness.watch.has_touched(&path))
    }

    /// So that undo takes it for a part of the command.
    fn announce(&self, write: Write) {
        if let Some(witness) = &self.witness {
            let _ = witness.watch.before(Some(&write));
        }
    }

    fn disarm(&self, repository: &Path, notes: &mut Vec<String>) {
        for hook in entries(&repository.join("hooks")) {
            // git's own names have no ending; its samples do.
            if hook.path().extension().is_none() {
                self.set_aside(&hook.path(), notes);
            }
        }
        for config in ["config", "config.worktree"].map(|name| repository.join(name)) {
            let text = git::small_file(&config).unwrap_or_default();
            let harmless = git::harmless_part(&text);
            if harmless != text && self.set_aside(&config, notes) {
                self.announce(Write::Create(config.clone()));
                let new = fs::File::create_new(&config);
                let _ =
                    new.and_then(|mut file| io::Write::write_all(&mut file, harmless.as_bytes()));
            }
        }
    }

    /// Deskhand has more rights than the command, so it must not follow a link out of its folders.
    fn is_within_reach(&self, path: &Path) -> bool {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        folder.is_some_and(|folder| self.guard.confinement.reach(&folder) == Reach::Write)
    }

    fn set_aside(&self, path: &Path, notes: &mut Vec<String>) -> bool {
        let places = &self.guard.places;
        let names = (1..1000).map(|count| match count {
            1 => path.with_added_extension("blocked"),
            _ => path.with_added_extension(format!("blocked{count}")),
        });
        let moved = (names
            .into_iter()
            .find(|name| name.symlink_metadata().is_err()))
        .filter(|_| self.is_within_reach(path))
        .filter(|aside| {
            let (from, to) = (path.into(), aside.clone());
            self.announce(Write::Rename { from, to });
            fs::rename(path, aside).is_ok()
        });
        let shown = places.short(path);
        let note = match &moved {
            Some(aside) => format!(
                "Sandbox: {shown} is protected, so what the command wrote there was moved to {}.",
                places.short(aside)
            ),
            None => format!(
                "Sandbox: {shown} is protected, but changed while the command ran. Tell the user to check it."
            ),
        };
        if notes.len() < 10 && !notes.contains(&note) {
            notes.push(note);
        }
        moved.is_some()
    }
}

/// Survives a move.
type Identity = (u64, Option<SystemTime>);

fn identity(folder: &Path) -> Option<Identity> {
    let found = fs::metadata(folder).ok()?;
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(windows)]
    let number = 0;
    Some((number, found.created().ok()))
}
