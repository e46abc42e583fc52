//! Hearing of a sandboxed program's changes to files before they happen.

use std::{
    fmt,
    fs::File,
    io,
    path::{Path, PathBuf},
    time::Instant,
};

/// What a program is about to try. Paths are absolute, with no link before their last part.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Write {
    /// Opens an existing file for writing, or truncates it.
    Content(PathBuf),
    /// Puts something at a name that is free.
    Create(PathBuf),
    Remove(PathBuf),
    /// Changes the mode, or an owner or an access list, which can change the mode.
    Mode(PathBuf),
    Times(PathBuf),
    /// Gives a file a further name.
    Link {
        from: PathBuf,
        to: PathBuf,
    },
    /// Replaces what is at `to`.
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    Swap(PathBuf, PathBuf),
}

impl Write {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (first, second) = match self {
            Self::Content(path)
            | Self::Create(path)
            | Self::Remove(path)
            | Self::Mode(path)
            | Self::Times(path) => (path, None),
            Self::Link { from, to } | Self::Rename { from, to } | Self::Swap(from, to) => {
                (from, Some(to))
            }
        };
        [first].into_iter().chain(second).map(PathBuf::as_path)
    }
}

/// A program that races its own calls can slip a change past this, so it confines nothing.
pub trait Watcher: Send + Sync {
    /// The program waits for the answer, and its call fails with the error. `None` is a call that
    /// could have changed a file and, by the look of it, will not.
    fn before(&self, write: Option<&Write>) -> io::Result<()>;

    /// Every call that was heard of before `time` has returned. Says whether it wants to be told
    /// again although no further call comes.
    fn returned(&self, time: Instant) -> bool;
}

impl fmt::Debug for dyn Watcher {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("Watcher")
    }
}

/// Whether any program has this file open or mapped for writing. `None` where that cannot be told.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)] // Leases exist only as `fcntl` calls.
pub fn has_a_writer(file: &File) -> Option<bool> {
    const SET_SIGNAL: libc::c_int = 10;
    let file = std::os::fd::AsRawFd::as_raw_fd(file);
    // SAFETY: takes no pointer.
    unsafe {
        // Whoever opens it during the lease sends us a signal, and the usual one would end Deskhand.
        if libc::fcntl(file, SET_SIGNAL, libc::SIGURG) != 0 {
            return None;
        }
        if libc::fcntl(file, libc::F_SETLEASE, libc::F_RDLCK) == 0 {
            libc::fcntl(file, libc::F_SETLEASE, libc::F_UNLCK);
            return Some(false);
        }
    }
    (io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock).then_some(true)
}

#[cfg(not(target_os = "linux"))]
pub fn has_a_writer(_: &File) -> Option<bool> {
    None
}
