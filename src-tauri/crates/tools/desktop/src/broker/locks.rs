//! How Deskhand's processes keep out of each other's way: file locks, which a crash releases.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

#[derive(Clone)]
pub struct Locks(PathBuf);

/// Unlocks by name, as a child between fork and exec would otherwise keep the lock alive.
pub struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Locks {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn folder(&self) -> io::Result<&Path> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)?;
        // In a shared /tmp, someone else may have got there first.
        #[cfg(target_os = "linux")]
        if std::os::unix::fs::MetadataExt::uid(&fs::symlink_metadata(&self.0)?)
            != rustix::process::geteuid().as_raw()
        {
            return Err(io::Error::other(format!(
                "{} belongs to another user",
                self.0.display()
            )));
        }
        Ok(&self.0)
    }

    /// Any number of dialogs can be open at once.
    pub fn open_dialog(&self) -> io::Result<Locked> {
        self.shared("dialog.lock")
    }

    pub fn open_window(&self) -> io::Result<Locked> {
        self.shared("window.lock")
    }

    #[cfg(target_os = "linux")]
    pub fn window_is_open(&self) -> io::Result<bool> {
        // Two who asked at once would take each other for a window.
        let asking = self.file("asking.lock")?;
        asking.lock()?;
        let _asking = Locked(asking);
        let open = self.alone("window.lock")?.is_none();
        Ok(open)
    }

    /// Only for whoever has the turn: two who asked at once would take each other for a dialog.
    pub fn dialog_is_open(&self) -> io::Result<bool> {
        Ok(self.alone("dialog.lock")?.is_none())
    }

    /// The right to send input, unless another has it.
    pub fn take_turn(&self) -> io::Result<Option<Locked>> {
        self.alone("input.lock")
    }

    fn shared(&self, name: &str) -> io::Result<Locked> {
        let file = self.file(name)?;
        file.lock_shared()?;
        Ok(Locked(file))
    }

    fn alone(&self, name: &str) -> io::Result<Option<Locked>> {
        let file = self.file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Locked(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn file(&self, name: &str) -> io::Result<File> {
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(self.folder()?.join(name))
    }
}
