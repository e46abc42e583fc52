//! What one command may reach: from the call's needs and the user's rules to a confinement.

mod blocked;
mod git;
mod listing;
mod search;
mod sentry;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

pub(crate) use blocked::Blocked;
use deskhand_process::{Command, Confinement, Reach, Sandbox, search_path};
use deskhand_tool::{
    Description, Effect, Pattern, Places, Protection, Rights, Rule, ToolError, resolve_links,
};
pub use git::git_folder;
use search::Found;
pub(crate) use sentry::Sentry;

use crate::{
    commands::{LAST_USE, entries},
    request::Needs,
};

pub(crate) struct Guard {
    pub places: Places,
    pub rights: Rights,
    /// The workspace, then the paths that the call asked to write.
    pub writable: Vec<PathBuf>,
    /// What the call asked to read.
    readable: Vec<PathBuf>,
    /// What the user's rules let the file tools read, and the folders of their own programs.
    granted: Vec<PathBuf>,
    /// The sandbox keeps it from writing in the workspace.
    pub is_read_only: bool,
    /// Also set where it cannot hold all that "sandboxed" promises, and `rights` says so.
    sandbox: Option<Sandbox>,
    why_not_sandboxed: Option<String>,
    confinement: Confinement,
    scratch: PathBuf,
    /// The paths of the user's denying rules, with the most that each leaves.
    denied: Vec<(PathBuf, Reach)>,
    found: Found,
}

impl Guard {
    pub fn new(
        places: Places,
        needs: &Needs,
        rules: &[Rule],
        sandbox: Result<Sandbox, String>,
        scratch: &Path,
        layers: PathBuf,
    ) -> Result<Self, ToolError> {
        let resolved = |paths: &[String]| -> Result<Vec<_>, _> {
            paths.iter().map(|path| places.resolve(path)).collect()
        };
        let denials = rules.iter().filter(|rule| !rule.allow);
        let denied = denials.filter_map(|rule| match &rule.pattern {
            Pattern::Read(path) => Some((resolve_links(path).ok()?, Reach::Hidden)),
            Pattern::Write(path) => Some((resolve_links(path).ok()?, Reach::Read)),
            _ => None,
        });
        let mut guard = Self {
            rights: Rights::Full,
            writable: [vec![places.workspace.clone()], resolved(&needs.write)?].concat(),
            readable: resolved(&needs.read)?,
            granted: Vec::new(),
            is_read_only: needs.read_only && sandbox.is_ok(),
            sandbox: sandbox.clone().ok().filter(|_| !needs.full_rights),
            why_not_sandboxed: None,
            confinement: Confinement::new(scratch),
            scratch: scratch.into(),
            denied: denied.collect(),
            found: Found::default(),
            places,
        };
        guard.confinement.network = needs.network;
        guard.confinement.caches = Some((guard.places.home.clone(), layers));
        guard.grant(rules);
        guard.limit();
        guard.keep_links(needs);
        guard.check()?;
        if !needs.full_rights {
            guard.why_not_sandboxed = sandbox.err().or_else(|| guard.unenforceable());
            guard.rights = match (&guard.why_not_sandboxed, needs.network) {
                (None, false) => Rights::Sandboxed,
                (None, true) => Rights::Network,
                (Some(_), true) if guard.sandbox.is_some() => Rights::Full,
                (Some(_), _) => Rights::NoSandbox,
            };
        }
        Ok(guard)
    }

    fn grant(&mut self, rules: &[Rule]) {
        let Places {
            home, workspace, ..
        } = &self.places;
        self.granted = self.confinement.hide_own_files(home, workspace);
        for file in git::named_in_global_config(home) {
            if self.places.protection(&file) != Some(Protection::Credentials) {
                self.confinement.open(&file);
            }
        }
        for rule in rules.iter().filter(|rule| rule.allow) {
            let path = match &rule.pattern {
                Pattern::Read(path) | Pattern::Write(path) => path.as_path(),
                Pattern::Run { program, .. } => Path::new(program),
                _ => continue,
            };
            // A rule covers neither the far end of a link, nor what is asked about every time.
            let is_plain = path.is_absolute() && resolve_links(path).is_ok_and(|real| real == path);
            if is_plain && self.places.protection(path).is_none() {
                self.granted.push(path.into());
            }
        }
        for path in self.granted.iter().chain(&self.readable) {
            self.confinement.grant(path, Reach::Read);
        }
        let most = if self.is_read_only {
            Reach::Read
        } else {
            Reach::Write
        };
        for path in &self.writable {
            self.confinement.grant(path, most);
        }
        // The gate asks a person about each of these, every time.
        let reading = self.readable.iter().map(|path| (path, Reach::Read));
        let writing = self
            .writable
            .iter()
            .skip(1)
            .map(|path| (path, Reach::Write));
        for (path, reach) in reading.chain(writing) {
            if matches!(
                self.places.protection(path),
                Some(Protection::Credentials | Protection::StartUp)
            ) {
                self.confinement.exempt(path, reach);
            }
        }
    }

    fn limit(&mut self) {
        let own = self
            .places
            .own
            .iter()
            .map(|path| (path.clone(), Reach::Hidden));
        let gits = [".gitconfig", ".config/git"].map(|name| self.places.home.join(name));
        let real = gits.iter().filter_map(|path| resolve_links(path).ok());
        let gits: Vec<PathBuf> = real.chain(gits.clone()).collect();
        let protected = self.places.protected().map(|(path, protection)| {
            // Start-up files often set keys. Git does not work without its own.
            let is_gits = || gits.iter().any(|own| path.starts_with(own));
            let is_committed = || resolve_links(&path).is_ok_and(|real| self.is_committed(&real));
            let is_open = protection == Protection::StartUp
                && (is_gits() || !path.exists() || is_committed());
            (path, if is_open { Reach::Read } else { Reach::Hidden })
        });
        let fixed: Vec<_> = own.chain(protected).chain(self.denied.clone()).collect();
        for (path, at_most) in &fixed {
            self.limit_one(path, *at_most, Path::new("/"));
        }
        if self.can_write(&self.places.home) {
            self.limit_home();
        }
        if self.sandbox.is_none() {
            return;
        }
        let roots = [&self.writable[..], &self.readable, &self.granted].concat();
        self.found = Found::search(&roots, &self.places, &self.confinement);
        for path in self.found.credentials.clone() {
            if !self.is_committed(&path) {
                self.limit_one(&path, Reach::Hidden, &path);
            }
        }
        for (path, repository) in self.found.git_controls.clone() {
            self.limit_one(&path, Reach::Read, &repository);
        }
    }

    fn is_committed(&self, file: &Path) -> bool {
        file.starts_with(&self.places.workspace) && git::holds_the_content_of(file)
    }

    /// What can be read stays so under the names that the user has for it, such as a `~/Documents`
    /// that leads to another disk.
    fn keep_links(&mut self, needs: &Needs) {
        let links = entries(&self.places.home)
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let asked = needs.read.iter().chain(&needs.write);
        let asked = asked.filter_map(|path| self.places.resolve_entry(path).ok());
        for link in links.map(|entry| entry.path()).chain(asked) {
            let leads_to = |real: PathBuf| {
                self.confinement.reach(&real) != Reach::Hidden
                    || self.places.workspace.starts_with(real)
            };
            if link.canonicalize().is_ok_and(leads_to) {
                self.confinement.keep_links(&link);
            }
        }
    }

    /// Whether `path` exists, and is out of the command's sight only because nobody granted it.
    pub fn hides(&self, path: &Path) -> bool {
        self.sandbox.is_some()
            && self.confinement.is_veiled(path)
            && self.confinement.reach(path) == Reach::Hidden
            && path.exists()
    }

    /// The logins in those settings of git and Cargo that no build can do without.
    pub fn keys_in_settings(&self) -> Vec<String> {
        let home = &self.places.home;
        let usual = [
            ".gitconfig",
            ".config/git/config",
            ".cargo/config.toml",
            ".cargo/config",
        ];
        let of_repositories = self.found.git_folders.iter().map(|it| it.join("config"));
        let files = usual
            .iter()
            .map(|name| home.join(name))
            .chain(of_repositories);
        let mut keys = Vec::new();
        for file in files.chain(git::named_in_global_config(home)) {
            let text = git::small_file(&file).unwrap_or_default();
            keys.extend(
                deskhand_redact::find(&text)
                    .into_iter()
                    .map(|it| text[it.range].to_owned()),
            );
            let passwords = git::settings(&file)
                .into_iter()
                .filter(|(key, _)| key.ends_with("pass") && key != "askpass");
            keys.extend(passwords.map(|(_, value)| value));
        }
        keys.retain(|key| deskhand_redact::is_distinctive(key));
        keys
    }

    fn has_namespaces(&self) -> bool {
        self.sandbox.as_ref().is_some_and(Sandbox::has_namespaces)
    }

    pub fn sees_writes(&self) -> bool {
        self.sandbox.as_ref().is_some_and(Sandbox::sees_writes)
    }

    /// What a rule keeps Deskhand from reading.
    pub fn unreadable(&self) -> Vec<PathBuf> {
        let hidden = self
            .denied
            .iter()
            .filter(|(_, most)| *most == Reach::Hidden);
        hidden.map(|(path, _)| path.clone()).collect()
    }

    pub fn generated(&self) -> &[PathBuf] {
        &self.found.generated
    }

    /// Nearly every hidden file in the home configures some program, and no list has them all.
    fn limit_home(&mut self) {
        let home = self.places.home.clone();
        let hidden =
            entries(&home).filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
        let programs = env::split_paths(search_path()).filter(|bin| bin.starts_with(&home));
        let library = cfg!(target_os = "macos").then(|| home.join("Library"));
        for path in hidden
            .map(|entry| entry.path())
            .chain(programs)
            .chain(library)
        {
            let mut asked_for = self.writable.iter().filter(|asked| **asked != home);
            if !asked_for.any(|asked| asked.starts_with(&path)) && !path.ends_with(".git") {
                self.limit_one(&path, Reach::Read, &home);
            }
        }
    }

    /// Also pins the folders from `top` down to it, lest it be swapped by renaming one of them.
    fn limit_one(&mut self, path: &Path, at_most: Reach, top: &Path) {
        let mut asked_for = self.writable.iter().skip(1);
        let approved =
            |asked: &PathBuf| path.starts_with(asked) && self.places.protection(asked).is_some();
        let starts_up = || self.places.protection(path) == Some(Protection::StartUp);
        if asked_for.any(approved) && (at_most == Reach::Read || starts_up()) {
            return;
        }
        for path in [Ok(path.to_owned()), resolve_links(path)]
            .into_iter()
            .flatten()
        {
            self.confinement.limit(&path, at_most);
            for folder in path
                .ancestors()
                .skip(1)
                .take_while(|above| above.starts_with(top))
            {
                self.confinement.pin(folder);
            }
        }
    }

    fn check(&self) -> Result<(), ToolError> {
        let workspace = &self.places.workspace;
        if self.sandbox.is_some() && self.confinement.reach(workspace) == Reach::Hidden {
            return Err(ToolError::denied(format!(
                "Denied. The workspace {} is protected, or a rule denies reading it. Ask the user to choose another.",
                workspace.display()
            )));
        }
        let shared = |path: &&PathBuf| Confinement::is_shared(path);
        if let Some(path) = self.readable.iter().find(shared) {
            return Err(ToolError::invalid(format!(
                "All of {} cannot be opened. In `read`, name a file or a folder in it.",
                path.display()
            )));
        }
        let mut asked_for = self.writable.iter().skip(1).chain(&self.readable);
        match asked_for.find(|path| !path.exists() && !path.starts_with(workspace)) {
            Some(path) => Err(ToolError::not_found(format!(
                "{} does not exist. In `read` and `write`, name something that does, such as its folder.",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    fn unenforceable(&self) -> Option<String> {
        let sandbox = self
            .sandbox
            .as_ref()
            .filter(|sandbox| !sandbox.makes_exceptions())?;
        let exposed = self.confinement.exceptions().find(|path| path.exists())?;
        Some(format!(
            "{} cannot protect {} inside a writable folder. bubblewrap can, if it is installed and allowed to start.",
            sandbox.name(),
            exposed.display()
        ))
    }

    /// Whether a sandboxed command could have put something at `path`.
    pub fn can_write(&self, path: &Path) -> bool {
        self.confinement.reach(path) == Reach::Write || self.outside(path) != path
    }

    /// Where the file is that the command knows as `path`.
    pub fn outside(&self, path: &Path) -> PathBuf {
        match path.strip_prefix("/tmp") {
            Ok(rest)
                if self.has_namespaces()
                    && self.confinement.reach(path) == Reach::Hidden
                    && !self.confinement.is_veiled(path) =>
            {
                self.scratch.join(rest)
            }
            _ => path.into(),
        }
    }

    pub fn confine(&self, command: Command) -> Command {
        let Some(sandbox) = &self.sandbox else {
            let agent = env::var_os("SSH_AUTH_SOCK").map(|socket| ("SSH_AUTH_SOCK", socket));
            return match self.rights {
                Rights::Full => command.with_desktop().envs(agent),
                _ => command,
            };
        };
        if let Some((_, layers)) = &self.confinement.caches {
            let mark = layers.join(LAST_USE);
            let _ = fs::remove_file(&mark);
            let _ = fs::create_dir_all(layers).and_then(|()| fs::File::create_new(mark));
        }
        command.confined(sandbox, self.confinement.clone())
    }

    pub fn describe(&self, mut description: Description) -> Description {
        for path in &self.readable {
            let effect = if path.is_dir() {
                Effect::ReadTree
            } else {
                Effect::Read
            };
            description = description
                .effect(effect(path.clone()))
                .path("May also read", path);
        }
        if matches!(self.rights, Rights::Sandboxed | Rights::Network)
            && self.can_write(&self.places.workspace)
        {
            description = description.path("May change", &self.places.workspace);
        }
        if self.is_read_only {
            description = description.fact("May change", "only its own temporary files");
        }
        for path in self.writable.iter().skip(1) {
            description = description
                .effect(Effect::Write(path.clone()))
                .path("May also change", path);
        }
        if self.found.cut_short {
            description = description.warning(
                "There are too many folders to search them all, so git hooks and .env files in the deepest are not protected.",
            );
        }
        match &self.why_not_sandboxed {
            Some(why) => description.fact("Why there is no sandbox", why),
            None => description,
        }
    }
}
