//! What a sandboxed program may reach.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::Watcher;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Hidden,
    Read,
    Write,
}

/// Where running programs keep their sockets, cookies and half-written files.
const SHARED_FOLDERS: [&str; 3] = match cfg!(target_os = "macos") {
    true => ["/private/tmp", "/private/var/tmp", "/private/var/folders"],
    false => ["/run", "/tmp", "/var/tmp"],
};

/// The folders at the top that are the system's. Any other may hold people's files.
const SYSTEM: &str = "bin boot dev etc gnu lib lib32 lib64 libx32 nix opt proc run sbin snap sys \
    tmp usr var Applications Library System private";
/// Likewise in `/var`, which also holds mail, logs, sites and, on some systems, the homes.
const SYSTEM_IN_VAR: &str = "cache db empty folders lib opt run select snap tmp usrlocal";

/// Everything is readable and only the scratch folder writable, until said otherwise. Paths are
/// absolute, with links resolved. A limit beats a grant, however deep the grant lies.
#[derive(Debug, Clone)]
pub struct Confinement {
    pub network: bool,
    /// The home, whose package caches get a private writable layer, and the folder to keep it in.
    pub caches: Option<(PathBuf, PathBuf)>,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) watcher: Option<Arc<dyn Watcher>>,
    #[cfg_attr(windows, allow(dead_code))]
    pub(super) scratch: PathBuf,
    grants: BTreeMap<PathBuf, Reach>,
    limits: BTreeMap<PathBuf, Reach>,
    exemptions: BTreeMap<PathBuf, Reach>,
    pinned: Vec<PathBuf>,
    /// Folders that are hidden unless they, or one above them, are granted.
    pub(super) veils: BTreeSet<PathBuf>,
    /// Links that lead to something granted, each with its text.
    pub(super) links: BTreeMap<PathBuf, PathBuf>,
}

impl Confinement {
    pub fn new(scratch: &Path) -> Self {
        let scratch = scratch.canonicalize().unwrap_or_else(|_| scratch.into());
        let mut confinement = Self {
            network: false,
            caches: None,
            watcher: None,
            grants: BTreeMap::from([("/".into(), Reach::Read), (scratch.clone(), Reach::Write)]),
            scratch,
            limits: BTreeMap::new(),
            exemptions: BTreeMap::new(),
            pinned: Vec::new(),
            veils: BTreeSet::new(),
            links: BTreeMap::new(),
        };
        let desktop = ["XDG_RUNTIME_DIR", "XAUTHORITY", "SSH_AUTH_SOCK"].map(env::var_os);
        let private = (SHARED_FOLDERS.iter().map(PathBuf::from))
            .chain(desktop.into_iter().flatten().map(PathBuf::from))
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| path.parent().is_some());
        let hidden = private.map(|path| (path, Reach::Hidden));
        confinement.grants.extend(hidden);
        // Parts of the system that some distributions keep in `/run`.
        let system = "/etc/resolv.conf /run/current-system /run/opengl-driver";
        for path in system.split(' ').map(Path::new) {
            if let Ok(real) = path.canonicalize() {
                let link_in_run = path.starts_with("/run");
                confinement.grant(if link_in_run { path } else { &real }, Reach::Read);
            }
        }
        confinement
    }

    /// A folder that is never opened for reading as a whole: `/tmp` is the program's own.
    pub fn is_shared(folder: &Path) -> bool {
        SHARED_FOLDERS
            .iter()
            .any(|shared| folder == Path::new(shared))
    }

    /// Hides all but the system and the toolchains in `home` and on the `PATH`. Call it before any
    /// grant. `writable` is where a command could have planted a program.
    ///
    /// Gives the folders that were opened only for being on the `PATH` or beside it.
    pub fn hide_own_files(&mut self, home: &Path, writable: &Path) -> Vec<PathBuf> {
        for (folder, system) in [("/", SYSTEM), ("/var", SYSTEM_IN_VAR)] {
            let folder = Path::new(folder).canonicalize();
            let entries = folder.and_then(fs::read_dir).into_iter().flatten();
            for entry in entries.flatten() {
                let is_system = system
                    .split_whitespace()
                    .any(|name| entry.file_name() == name);
                if !is_system && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    self.veil(&entry.path());
                }
            }
        }
        self.veil(home);
        // Or what is written beside the workspace would vanish in the program's own `/tmp`.
        let is_in_shared = |above: &&Path| above.parent().is_some_and(Self::is_shared);
        for folder in [home, writable] {
            if let Some(top) = folder.ancestors().find(is_in_shared) {
                self.veil(top);
            }
        }
        super::toolchains::open(self, home, writable)
    }

    fn veil(&mut self, folder: &Path) {
        if folder.parent().is_some() && !Self::is_shared(folder) {
            self.grants.entry(folder.into()).or_insert(Reach::Hidden);
            self.veils.insert(folder.into());
        }
    }

    /// Whether it lies in a folder that [`Self::hide_own_files`] hid.
    pub fn is_veiled(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.veils.contains(above))
    }

    pub fn grant(&mut self, path: &Path, reach: Reach) {
        if reach < Reach::Write && Self::is_shared(path) {
            return;
        }
        for veil in self.veils.extract_if(.., |veil| veil.starts_with(path)) {
            if self.grants.get(&veil) == Some(&Reach::Hidden) {
                self.grants.remove(&veil);
            }
        }
        if nearest(&self.grants, path) < reach {
            self.grants.insert(path.into(), reach);
        }
        if reach == Reach::Write {
            let is_inside = |inner: &Path| inner.starts_with(path);
            (self.grants).retain(|inner, was| *was != Reach::Read || !is_inside(inner));
        }
    }

    /// Lets a path be read under this spelling, which may go through links.
    pub fn open(&mut self, path: &Path) {
        if let Ok(real) = path.canonicalize() {
            self.keep_links(path);
            self.grant(&real, Reach::Read);
        }
    }

    /// Keeps the links on the way to `path`, even where their folder is hidden.
    pub fn keep_links(&mut self, path: &Path) {
        self.links.extend(links_on_the_way(path));
    }

    /// `path` need not exist, but then only Seatbelt keeps it from being made.
    pub fn limit(&mut self, path: &Path, at_most: Reach) {
        let limit = self.limits.entry(path.into()).or_insert(at_most);
        *limit = at_most.min(*limit);
    }

    /// A grant that beats the limits on `path` and on the folders above it.
    pub fn exempt(&mut self, path: &Path, reach: Reach) {
        self.exemptions.insert(path.into(), reach);
    }

    /// Keeps a folder from being renamed, which would let another take its place.
    pub fn pin(&mut self, folder: &Path) {
        self.pinned.push(folder.into());
    }

    pub fn reach(&self, path: &Path) -> Reach {
        let mut most = Reach::Write;
        for above in path.ancestors() {
            if let Some(exempt) = self.exemptions.get(above) {
                return most.min(*exempt);
            }
            most = self
                .limits
                .get(above)
                .map_or(most, |limit| most.min(*limit));
        }
        most.min(nearest(&self.grants, path))
    }

    /// The limited paths that lie in a writable folder.
    pub fn exceptions(&self) -> impl Iterator<Item = &Path> {
        let in_writable = |path: &&Path| {
            self.reach(path) < Reach::Write
                && path
                    .parent()
                    .is_some_and(|up| self.reach(up) == Reach::Write)
        };
        self.limits.keys().map(PathBuf::as_path).filter(in_writable)
    }

    /// The limited paths that are less within reach than their folder.
    pub fn walls(&self) -> impl Iterator<Item = &Path> {
        let is_wall = |path: &&Path| {
            path.parent()
                .is_some_and(|up| self.reach(path) < self.reach(up))
        };
        self.limits.keys().map(PathBuf::as_path).filter(is_wall)
    }

    /// Each path at which the reach changes, a folder before what is in it.
    #[cfg(unix)]
    pub(super) fn borders(&self) -> BTreeMap<&Path, Reach> {
        let paths = [&self.grants, &self.limits, &self.exemptions]
            .into_iter()
            .flat_map(BTreeMap::keys);
        paths
            .map(|path| (path.as_path(), self.reach(path)))
            .filter(|(path, reach)| path.parent().is_none_or(|up| self.reach(up) != *reach))
            .collect()
    }

    /// The folders and files in which it may write.
    #[cfg(target_os = "linux")]
    pub(super) fn writable(&self) -> Vec<PathBuf> {
        let borders = self.borders().into_iter();
        let writable = borders.filter(|(_, reach)| *reach == Reach::Write);
        writable.map(|(path, _)| path.into()).collect()
    }

    /// The pinned folders that could otherwise be renamed.
    #[cfg(unix)]
    pub(super) fn pins(&self) -> impl Iterator<Item = &Path> {
        let all = self.pinned.iter().map(PathBuf::as_path);
        all.filter(|path| self.reach(path) == Reach::Write)
    }
}

/// Each by its real place, with its text.
pub(super) fn links_on_the_way(path: &Path) -> BTreeMap<PathBuf, PathBuf> {
    let (mut links, mut ahead) = (BTreeMap::new(), vec![path.to_owned()]);
    while let Some(path) = ahead.pop() {
        for part in path.ancestors() {
            if let (Ok(text), Some(folder), Some(name)) =
                (part.read_link(), part.parent(), part.file_name())
                && let Ok(folder) = folder.canonicalize()
                && links.insert(folder.join(name), text.clone()).is_none()
            {
                ahead.push(folder.join(text));
            }
        }
    }
    links
}

fn nearest(grants: &BTreeMap<PathBuf, Reach>, path: &Path) -> Reach {
    let found = path.ancestors().find_map(|above| grants.get(above));
    found.copied().unwrap_or(Reach::Read)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_limit_beats_a_deeper_grant_and_spares_a_sibling() {
        let mut confinement = Confinement::new(Path::new("/scratch"));
        confinement.grant(Path::new("/a/secret/work"), Reach::Write);
        confinement.grant(Path::new("/a/secrets"), Reach::Write);
        confinement.limit(Path::new("/a/secret"), Reach::Hidden);
        confinement.limit(Path::new("/a/secret/work"), Reach::Read);
        let reach = |path| confinement.reach(Path::new(path));
        assert_eq!(reach("/a/secret/work/file"), Reach::Hidden);
        assert_eq!(reach("/a/secrets/file"), Reach::Write);
        assert_eq!(reach("/a/other"), Reach::Read);
    }
}
