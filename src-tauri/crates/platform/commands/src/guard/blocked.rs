//! Naming what a command lacked. The system tells only the command, so this reads its complaints,
//! and checks each path in them against the confinement. A hidden folder may seem empty without any
//! complaint, so the paths in the command itself are checked too.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_process::{Confinement, Reach};
use deskhand_tool::{Protection, resolve_links};

use super::Guard;
use crate::text::commands_in;

const REFUSED: &str = "read-only file system|permission denied|operation not permitted|\
    resource busy|erofs|eacces|eperm|ebusy|can only add regular files";
const MISSING: &str = "no such file|enoent|directory nonexistent";
const NO_PROJECT: &str = "not a git repository|failed to find a workspace root";
const NO_NETWORK: &str = "network is unreachable|could not resolve|couldn't resolve|\
    name resolution|name or service not known|nodename nor servname|eai_again|enotfound|\
    enetunreach|failed to lookup address|temporary failure resolving|no such host";
const NO_LISTENER: &str = "connection refused|econnrefused|couldn't connect|could not connect";
const NO_DESKTOP: &str = "open display|connect to display|$display|d-bus|docker daemon|docker.sock|\
    no new privileges|authentication agent";

#[derive(Clone)]
pub(crate) struct Blocked {
    guard: Arc<Guard>,
    folder: PathBuf,
}

impl Blocked {
    pub fn new(guard: &Arc<Guard>, folder: &Path) -> Option<Self> {
        let (guard, folder) = (guard.clone(), folder.into());
        guard.sandbox.is_some().then_some(Self { guard, folder })
    }

    /// A sentence for each thing lacked, with the parameter that asks for it alone.
    pub fn explain(&self, command: &str, printed: &str) -> Vec<String> {
        let lines: Vec<&str> = printed.lines().collect();
        let mut lacked = Vec::new();
        let mut add = |lack: Option<String>| {
            let lack = lack.map(|lack| format!("Sandbox: {lack}."));
            let remedy = |lack: &String| lack.rsplit(". ").next().map(String::from);
            let is_new = |lack: &String| !lacked.iter().any(|known| remedy(known) == remedy(lack));
            if lacked.len() < 3 && lack.as_ref().is_some_and(is_new) {
                lacked.extend(lack);
            }
        };
        for at in (0..lines.len()).rev().take(2000) {
            let line = lines[at].to_lowercase();
            // At the start of a word, or "ModuleNotFoundError" would hold ENOTFOUND.
            let starts_a_word = |(at, _)| !line[..at].ends_with(char::is_alphabetic);
            let says = |any: &str| {
                any.split('|')
                    .any(|it| line.match_indices(it).any(starts_a_word))
            };
            let offline = !self.guard.confinement.network;
            let own_loopback = self.guard.has_namespaces();
            let lack = if says(NO_DESKTOP) {
                Some("the desktop, other programs' sockets and sudo are out of reach. If they are needed, call again with full_rights: true".into())
            } else if offline && says(NO_NETWORK) {
                Some("there is no network. If it is needed, call again with network: true".into())
            } else if offline && own_loopback && says(NO_LISTENER) {
                Some("each command has a localhost of its own. To reach another's server, both need network: true".into())
            } else if self.guard.sees_writes() && says("interrupted system call|eintr") {
                Some("a signal broke off a call while undo looked at it. Check what was done, and run the rest again".into())
            } else if says(NO_PROJECT) {
                self.hidden_repository().map(|top| self.about_hidden(&top))
            } else if says(REFUSED) || says(MISSING) {
                // Cargo names the path a few lines before the cause.
                let from = if line.contains("(os error") {
                    at.saturating_sub(3)
                } else {
                    at
                };
                let mut paths = lines[from..=at]
                    .iter()
                    .rev()
                    .flat_map(|line| paths_in(line));
                paths.find_map(|path| self.about(path.as_ref(), says(REFUSED)))
            } else {
                None
            };
            add(lack);
        }
        let (home, mut folder) = (&self.guard.places.home, self.folder.clone());
        let quoted = command.split(['\'', '"']).map(|text| vec![text.to_owned()]);
        for words in commands_in(command).into_iter().chain(quoted).take(500) {
            for word in words.iter().take(100) {
                add(self
                    .hidden_in(word, &folder)
                    .and_then(|path| self.about(&path, false)));
            }
            match words.first().map(String::as_str) {
                Some("cd") => {
                    folder = words
                        .get(1)
                        .map_or(home.clone(), |to| self.expanded(to, &folder))
                }
                // It builds a member as if it stood alone.
                Some("cargo") => {
                    let mut above = folder.ancestors().skip(1);
                    let top = above.find(|it| self.guard.hides(&it.join("Cargo.toml")));
                    add(top.map(|top| self.about_hidden(top)));
                }
                _ => {}
            }
        }
        lacked
    }

    fn expanded(&self, word: &str, folder: &Path) -> PathBuf {
        let mut homes = ["~", "$HOME", "${HOME}"].into_iter();
        match homes.find_map(|home| Path::new(word).strip_prefix(home).ok()) {
            Some(rest) => self.guard.places.home.join(rest),
            None => folder.join(word),
        }
    }

    /// The hidden folder or file that a word of the command names, or starts a pattern in.
    fn hidden_in(&self, word: &str, folder: &Path) -> Option<PathBuf> {
        let (home, path) = (&self.guard.places.home, self.expanded(word, folder));
        let is_plain = |part: &&OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{', '$']);
        let start: PathBuf = path.iter().take_while(is_plain).collect();
        let is_a_pattern = start != path;
        let start = resolve_links(&start).ok()?;
        // Such a folder can be entered on the way to the workspace, and refuses to be listed.
        let is_passed = self.guard.places.workspace.starts_with(&start) || home.starts_with(&start);
        (self.guard.hides(&start) && (is_a_pattern || !is_passed)).then_some(start)
    }

    fn hidden_repository(&self) -> Option<PathBuf> {
        let dot_git = self
            .folder
            .ancestors()
            .map(|it| it.join(".git"))
            .find(|it| it.exists())?;
        let folder = super::git_folder(&dot_git)?;
        let top = folder.ancestors().find(|above| above.ends_with(".git"));
        let top = top.and_then(Path::parent).unwrap_or(&folder);
        self.guard.hides(top).then(|| top.into())
    }

    fn about_hidden(&self, path: &Path) -> String {
        let (shown, asking) = (path.display(), serde_json::json!([path.to_string_lossy()]));
        // The home holds Deskhand's data, so it can never be asked for as a whole.
        match self.guard.places.home.starts_with(path) {
            true => format!("{shown} is hidden. Name the folder in it that is needed in read"),
            false => format!(
                "{shown} is hidden, so the command saw nothing of it. If it is needed, call again with read: {asking}, or to change it with write: {asking}"
            ),
        }
    }

    fn about(&self, path: &Path, refused: bool) -> Option<String> {
        let (places, confinement) = (&self.guard.places, &self.guard.confinement);
        let path = resolve_links(&self.folder.join(path)).ok()?;
        let (shown, reach) = (path.display(), confinement.reach(&path));
        let in_scratch = self.guard.outside(&path) != path;
        // What is missing in a hidden folder could not have been made there either.
        let hidden_folder = (path.ancestors().find(|above| above.exists()))
            .filter(|above| self.guard.hides(above) && !places.home.starts_with(above));
        let relevant = match reach {
            Reach::Write => false,
            Reach::Read => refused,
            Reach::Hidden => path.exists() || hidden_folder.is_some() || (refused && !in_scratch),
        };
        if !relevant
            || Confinement::is_shared(&path)
            || path.starts_with("/proc")
            || path.starts_with("/dev")
        {
            return None;
        }
        if self.guard.denied.iter().any(|(it, _)| path.starts_with(it)) {
            return Some(format!(
                "the user's rule denies access to {shown}. Do not look for a way around it"
            ));
        }
        let asking = |path: &Path| serde_json::json!([path.to_string_lossy()]);
        Some(match (places.protection(&path), reach) {
            (Some(Protection::Own), _) => format!("{shown} is Deskhand's own, and out of reach"),
            (_, Reach::Hidden) if path.exists() => self.about_hidden(&path),
            (None, Reach::Hidden) if hidden_folder.is_some() => self.about_hidden(hidden_folder?),
            (None, Reach::Hidden) if !confinement.is_veiled(&path) => {
                format!("{shown} is not writable. Use $TMPDIR")
            }
            _ if self.guard.is_read_only => {
                format!("{shown} is not writable. If it must be, call again without read_only")
            }
            (protection, _) => {
                let existing = path.ancestors().find(|above| above.is_dir())?;
                let repository = path.ancestors().find(|above| above.ends_with(".git"));
                let needed = match repository.and_then(Path::parent) {
                    // One question for all of its hooks, or for removing it.
                    Some(_) if protection.is_some() && !path.ends_with("config") => repository?,
                    _ if protection.is_some()
                        || places.home.starts_with(existing) && path.exists() =>
                    {
                        &path
                    }
                    Some(repository) => repository,
                    None => existing,
                };
                // The home holds Deskhand's data, so it can never be granted as a whole.
                match places.home.starts_with(needed)
                    || !(needed.exists() || needed.starts_with(&places.workspace))
                {
                    true => format!(
                        "{shown} is not writable. Make it with a file tool first, and call again with write: {}",
                        asking(&path)
                    ),
                    false => format!(
                        "{shown} is not writable. If it must be, call again with write: {}",
                        asking(needed)
                    ),
                }
            }
        })
    }
}

/// What could be a path in an error message: what is quoted, then the rest, from the end.
fn paths_in(line: &str) -> Vec<&str> {
    const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];
    if line.len() > 2000 {
        return Vec::new();
    }
    let mut paths: Vec<&str> = line.split(QUOTES).skip(1).step_by(2).collect();
    paths.reverse();
    // The first part names the program that complains.
    for part in line.split(": ").skip(usize::from(line.contains(": "))) {
        let absolute = part.find(" /").map(|at| &part[at + 1..]);
        let last_word = part.rsplit(' ').next();
        let rest = [part.starts_with('/').then_some(part), absolute, last_word];
        paths.extend(
            rest.into_iter()
                .flatten()
                .filter(|path| !path.contains(QUOTES)),
        );
    }
    paths.retain(|path| path.contains(['/', '.']));
    // As in "bash: line 1: Makefile: Read-only file system".
    paths.extend(
        line.rsplit(": ")
            .nth(1)
            .filter(|part| !part.contains(' ') && line.split(": ").count() > 2),
    );
    paths
}
