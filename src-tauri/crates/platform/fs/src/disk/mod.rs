//! Acting on exactly the path that was resolved.
//!
//! A path is opened one folder at a time, and no link is followed, so a link that is swapped in
//! after the path was resolved makes the action fail instead of leading it elsewhere.

mod platform;
mod staged;

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
    path::{Component, Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
pub use cap_std::fs::Metadata;
use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions},
};
pub use platform::{clone_into, device, has_other_names, mode, names, stamp};
use serde::{Deserialize, Serialize};
pub use staged::{Staged, Workshop};
use unicode_normalization::UnicodeNormalization;

/// Bounds a walk's recursion, and the folders that it has open at once.
pub const DEEPEST: usize = 128;

const DRAFT: &str = ".deskhand-";
/// Ends the name of a draft that is a copy.
const COPY: &str = ".tmp";

/// Times are nanoseconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub modified: i64,
    /// Unlike `modified`, no program can set it back.
    pub changed: i64,
}

pub fn nanoseconds(time: SystemTime) -> i64 {
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(since.as_nanos()).unwrap_or(i64::MAX)
}

/// An open folder.
pub struct Folder(Dir);

/// A name in an open folder, whether or not anything has that name.
pub struct Slot {
    folder: Folder,
    name: OsString,
}

impl Folder {
    /// `path` is absolute and has no links in it.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::descend(path, false)
    }

    /// Makes the folders that are missing.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::descend(path, true)
    }

    fn descend(path: &Path, create: bool) -> io::Result<Self> {
        let is_root = |part: &Component| matches!(part, Component::Prefix(_) | Component::RootDir);
        let root: PathBuf = path.components().take_while(is_root).collect();
        let mut folder = Self(Dir::open_ambient_dir(root, ambient_authority())?);
        for part in path.components().skip_while(is_root) {
            let name = part.as_os_str();
            folder = match folder.folder(name) {
                Err(error) if create && error.kind() == io::ErrorKind::NotFound => {
                    match folder.0.create_dir(name) {
                        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
                        _ => folder.folder(name),
                    }
                }
                opened => opened,
            }?;
        }
        Ok(folder)
    }

    pub fn folder(&self, name: &OsStr) -> io::Result<Self> {
        let opened = self.0.open_dir_nofollow(name);
        opened.map(Self).map_err(|error| self.explain(name, error))
    }

    /// Opens a regular file to read. A named pipe is refused without waiting for its writer.
    pub fn file(&self, name: &OsStr) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let opened = self.0.open_with(name, &options);
        let file = opened.map_err(|error| self.explain(name, error))?;
        match file.metadata()? {
            metadata if metadata.is_file() => Ok(file.into_std()),
            metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            _ => Err(io::Error::other("it is not a regular file")),
        }
    }

    fn explain(&self, name: &OsStr, error: io::Error) -> io::Error {
        match self.metadata(name) {
            Ok(Some(metadata)) if metadata.is_symlink() => io::Error::other(format!(
                "{} has become a link, which is not followed",
                name.display()
            )),
            _ => error,
        }
    }

    /// Of the entry itself, even if it is a link. `None` if there is none.
    pub fn metadata(&self, name: &OsStr) -> io::Result<Option<Metadata>> {
        absent_as_none(self.0.symlink_metadata(name))
    }

    pub fn link_target(&self, name: &OsStr) -> io::Result<PathBuf> {
        self.0.read_link_contents(name)
    }

    /// Sorted.
    pub fn names(&self) -> io::Result<Vec<OsString>> {
        let names = self.0.entries()?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names)
    }

    /// Visits everything inside, each folder before its content. `path` is this folder's.
    pub fn walk(
        &self,
        path: &Path,
        visit: &mut dyn FnMut(&Path, &Metadata) -> io::Result<()>,
    ) -> io::Result<()> {
        if path.iter().count() > DEEPEST {
            return Err(io::Error::other("its folders are nested too deeply"));
        }
        for name in self.names()? {
            let Some(metadata) = self.metadata(&name)? else {
                continue;
            };
            let path = path.join(&name);
            visit(&path, &metadata)?;
            if metadata.is_dir() {
                self.folder(&name)?.walk(&path, visit)?;
            }
        }
        Ok(())
    }

    pub fn slot(&self, name: impl Into<OsString>) -> io::Result<Slot> {
        Ok(Self(self.0.try_clone()?).into_slot(name))
    }

    pub fn into_slot(self, name: impl Into<OsString>) -> Slot {
        let (folder, name) = (self, name.into());
        Slot { folder, name }
    }
}

/// What is at `path`, without following any link. `None` if it or its folder is missing.
pub fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    if path.parent().is_none() {
        return Folder::open(path)?.0.dir_metadata().map(Some);
    }
    absent_as_none(Slot::open(path))?.map_or(Ok(None), |slot| slot.metadata())
}

/// Text that changes whenever the entry is written or replaced.
pub fn witness(metadata: &Metadata) -> String {
    format!("{:?}", stamp(metadata))
}

/// Equal for paths that a disk may take as one, since it ignores case or how accents are composed.
pub fn folded(path: &Path) -> PathBuf {
    let capitals: String = path
        .to_string_lossy()
        .nfd()
        .flat_map(char::to_uppercase)
        .collect();
    capitals.to_lowercase().into()
}

fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Asked between pieces of long work, which ends with `Interrupted` once it says yes.
pub type Stop<'a> = &'a dyn Fn() -> bool;

impl Slot {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::within(path, Folder::open)
    }

    /// Makes the folders above it that are missing.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::within(path, Folder::create)
    }

    fn within(path: &Path, open: fn(&Path) -> io::Result<Folder>) -> io::Result<Self> {
        let (parent, name) = (path.parent().zip(path.file_name()))
            .ok_or_else(|| io::Error::other("it is the top of the file system"))?;
        let (folder, name) = (open(parent)?, name.to_owned());
        Ok(Self { folder, name })
    }

    pub fn parts(&self) -> (&Folder, &OsStr) {
        (&self.folder, &self.name)
    }

    pub fn metadata(&self) -> io::Result<Option<Metadata>> {
        self.folder.metadata(&self.name)
    }

    fn existing(&self) -> io::Result<Metadata> {
        self.metadata()?.ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn file(&self) -> io::Result<File> {
        self.folder.file(&self.name)
    }

    pub fn folder(&self) -> io::Result<Folder> {
        self.folder.folder(&self.name)
    }

    pub fn link_target(&self) -> io::Result<PathBuf> {
        self.folder.link_target(&self.name)
    }

    pub fn make_folder(&self) -> io::Result<()> {
        self.folder.0.create_dir(&self.name)
    }

    pub fn make_link(&self, target: &Path) -> io::Result<()> {
        platform::make_link(&self.folder.0, &self.name, target)
    }

    pub fn set_mode(&self, mode: u32) -> io::Result<()> {
        let permissions = platform::permissions(&self.existing()?, mode);
        self.folder.0.set_permissions(&self.name, permissions)
    }

    pub fn set_modified(&self, time: SystemTime) -> io::Result<()> {
        let time = cap_std::time::SystemTime::from_std(time).into();
        (self.folder.0).set_symlink_times(&self.name, None, Some(time))
    }

    /// Removes a file, a link or an empty folder.
    pub fn remove(&self) -> io::Result<()> {
        match self.existing()?.is_dir() {
            true => self.folder.0.remove_dir(&self.name),
            false => self.folder.0.remove_file_or_symlink(&self.name),
        }
    }

    /// Removes it with all that is inside.
    pub fn remove_all(&self, stop: Stop) -> io::Result<()> {
        go_on(stop)?;
        if self.existing()?.is_dir() {
            let folder = self.folder()?;
            for name in folder.names()? {
                folder.slot(name)?.remove_all(stop)?;
            }
        }
        self.remove()
    }

    /// Removes a copy that is not needed, read-only folders included.
    fn discard(&self) -> io::Result<()> {
        if self.existing()?.is_dir() {
            let _ = self.set_mode(0o700);
            let folder = self.folder()?;
            for name in folder.names()? {
                folder.slot(name)?.discard()?;
            }
        }
        self.remove()
    }

    /// Never replaces anything. To another disk, it removes the original only once the copy is whole.
    pub fn move_to(&self, to: &Self, stop: Stop) -> io::Result<()> {
        match self.rename_to(to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                self.copy_to(to, stop)?;
                // Set aside in one step, so that a failure leaves it whole in exactly one place.
                let aside = self
                    .draft(COPY)
                    .and_then(|aside| self.rename_to(&aside).map(|()| aside));
                let _ = aside.as_ref().unwrap_or(to).discard();
                aside.map(drop)
            }
            Err(error)
                if error.kind() == io::ErrorKind::AlreadyExists
                    && folded(self.name.as_ref()) == folded(to.name.as_ref()) =>
            {
                self.respell(to)
            }
            renamed => renamed,
        }
    }

    /// What is in the way may be this very entry. If so, it is free once this has stepped aside.
    fn respell(&self, to: &Self) -> io::Result<()> {
        // No draft's name: after a crash this is the only copy, which must be seen and kept.
        let mut name = OsString::from(format!("{:04x}-", fastrand::u16(..)));
        name.push(&self.name);
        let aside = self.folder.slot(name)?;
        self.rename_to(&aside)?;
        aside.rename_to(to).or_else(|error| {
            aside.rename_to(self).map_err(|_| {
                io::Error::other(format!("it is now named {}", aside.name.display()))
            })?;
            Err(error)
        })
    }

    fn rename_to(&self, to: &Self) -> io::Result<()> {
        let (from_folder, to_folder) = (&self.folder.0, &to.folder.0);
        match platform::rename_unless_taken(from_folder, &self.name, to_folder, &to.name) {
            Some(renamed) => renamed,
            None if to.metadata()?.is_some() => Err(io::ErrorKind::AlreadyExists.into()),
            None => from_folder.rename(&self.name, to_folder, &to.name),
        }
    }

    /// Never replaces anything, and the copy appears whole or not at all. Links stay links.
    pub fn copy_to(&self, to: &Self, stop: Stop) -> io::Result<()> {
        let _held = to.folder.hold_for_a_copy();
        let draft = to.draft(COPY)?;
        let copied = self.copy_into(&draft, stop);
        let placed = copied.and_then(|()| draft.rename_to(to));
        if placed.is_err() {
            let _ = draft.discard();
        }
        placed
    }

    fn copy_into(&self, to: &Self, stop: Stop) -> io::Result<()> {
        const PIECE: u64 = 16 << 20;
        go_on(stop)?;
        let metadata = self.existing()?;
        if metadata.is_symlink() {
            return to.make_link(&self.link_target()?);
        }
        if metadata.is_dir() {
            to.make_folder()?;
            to.set_mode(0o700)?;
            let (source, copy) = (self.folder()?, to.folder()?);
            for name in source.names()? {
                source.slot(&name)?.copy_into(&copy.slot(name)?, stop)?;
            }
        } else {
            let (source, mut copy) = (self.file()?, to.new_file(true)?);
            while io::copy(&mut io::Read::take(&source, PIECE), &mut copy)? > 0 {
                go_on(stop)?;
            }
            platform::copy_attributes(&source, &copy);
            copy.set_modified(metadata.modified()?.into_std())?;
            copy.sync_all()?;
        }
        // Some file systems, such as those of memory cards, have no modes to set.
        let _ = to.set_mode(mode(&metadata));
        Ok(())
    }

    /// An unused name beside this one.
    fn draft(&self, ending: &str) -> io::Result<Self> {
        (self.folder).slot(format!("{DRAFT}{:016x}{ending}", fastrand::u64(..)))
    }

    /// Never replaces anything. What is written can be read back.
    pub fn new_file(&self, private: bool) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create_new(true);
        if private {
            platform::for_owner_only(&mut options);
        }
        Ok(self.folder.0.open_with(&self.name, &options)?.into_std())
    }
}

fn go_on(stop: Stop) -> io::Result<()> {
    match stop() {
        true => Err(io::ErrorKind::Interrupted.into()),
        false => Ok(()),
    }
}
