//! Following a path as the program that gave it would: from its folder, under its root and mounts.

use std::{
    ffi::{OsStr, OsString},
    fs, io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStringExt,
    },
    path::{Path, PathBuf},
};

use rustix::{
    fs::{
        AtFlags, CWD, FileType, Mode, OFlags, PROC_SUPER_MAGIC, ResolveFlags, StatVfsMountFlags,
        Statx, StatxFlags, fstatfs, fstatvfs, openat, openat2, readlinkat, statx,
    },
    io::Errno,
    process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open},
};

const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);
const LINKS_FOLLOWED: u8 = 40;

/// A thread that waits in a call.
#[derive(Clone, Copy)]
pub(super) struct Caller(pub u32);

/// A path among a call's arguments.
#[derive(Clone, Copy)]
pub(super) struct Name {
    /// The descriptor that it starts from.
    pub folder: u64,
    /// Zero where the descriptor itself is meant.
    pub address: u64,
    /// As `AT_SYMLINK_NOFOLLOW` and `AT_EMPTY_PATH`.
    pub flags: u64,
    /// The folder stands in for the root.
    pub is_rooted: bool,
}

/// An entry, or a free name in a folder.
pub(super) struct Place {
    handle: OwnedFd,
    about: Statx,
    free_name: Option<OsString>,
}

impl Caller {
    fn open(self, part: &str) -> io::Result<OwnedFd> {
        let path = format!("/proc/{}/{part}", self.0);
        Ok(openat(CWD, path, HANDLE, Mode::empty())?)
    }

    fn descriptor(self, number: i32) -> io::Result<OwnedFd> {
        match self.open(&format!("fd/{number}")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Errno::BADF.into()),
            // A program that guards its memory, as those with keys do, also closes that folder.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                let id = Pid::from_raw(self.0 as i32).ok_or(error)?;
                let of_a_thread = PidfdFlags::from_bits_retain(libc::O_EXCL as u32);
                let process =
                    pidfd_open(id, of_a_thread).or_else(|_| pidfd_open(id, PidfdFlags::empty()))?;
                Ok(pidfd_getfd(process, number, PidfdGetfdFlags::empty())?)
            }
            opened => opened,
        }
    }

    pub fn mounts(self) -> io::Result<PathBuf> {
        fs::read_link(format!("/proc/{}/ns/mnt", self.0))
    }

    /// Fills as much of `bytes` as its memory has, which is at least one byte.
    pub fn read(self, address: u64, bytes: &mut [u8]) -> io::Result<usize> {
        const PAGE: u64 = 4096;
        let piece = |iov_base, iov_len| libc::iovec { iov_base, iov_len };
        // The next page may not exist, and a piece is read whole or not at all.
        let first = bytes.len().min((PAGE - address % PAGE) as usize);
        let theirs = [
            piece(address as *mut _, first),
            piece(
                address.wrapping_add(first as u64) as *mut _,
                bytes.len() - first,
            ),
        ];
        let ours = piece(bytes.as_mut_ptr().cast(), bytes.len());
        // SAFETY: only `bytes` is written, within its length.
        let read = unsafe { libc::process_vm_readv(self.0 as _, &ours, 1, theirs.as_ptr(), 2, 0) };
        usize::try_from(read).map_err(|_| io::Error::last_os_error())
    }

    pub fn words<const COUNT: usize>(self, address: u64) -> io::Result<[u64; COUNT]> {
        let mut words = [[0; 8]; COUNT];
        match self.read(address, words.as_flattened_mut())? == COUNT * 8 {
            true => Ok(words.map(u64::from_ne_bytes)),
            false => Err(Errno::FAULT.into()),
        }
    }

    /// An error is the one that the call itself would meet.
    pub fn find(self, name: Name) -> io::Result<Place> {
        let has = |flag: i32| name.flags as i32 & flag != 0;
        let start = || match name.folder as i32 {
            libc::AT_FDCWD => self.open("cwd"),
            open => self.descriptor(open),
        };
        if name.address == 0 {
            return Place::new(start()?, None);
        }
        let mut bytes = [0; libc::PATH_MAX as usize];
        let read = self.read(name.address, &mut bytes)?;
        let length = bytes[..read].iter().position(|byte| *byte == 0);
        let path = &bytes[..length.ok_or(Errno::NAMETOOLONG)?];
        if path.is_empty() && !has(libc::AT_EMPTY_PATH) {
            return Err(Errno::NOENT.into());
        }
        let root = || {
            if name.is_rooted {
                start()
            } else {
                self.open("root")
            }
        };
        let from = if path.starts_with(b"/") {
            root()?
        } else {
            start()?
        };
        self.walk(from, path, !has(libc::AT_SYMLINK_NOFOLLOW), &root)
    }

    fn walk(
        self,
        mut here: OwnedFd,
        path: &[u8],
        follows_last: bool,
        root: &dyn Fn() -> io::Result<OwnedFd>,
    ) -> io::Result<Place> {
        let (mut ahead, mut links) = (parts_from_the_end(path), 0);
        // Most paths have no link on the way, and then one call gets to their folder.
        if let [_, folders @ ..] = ahead.as_slice()
            && !folders.is_empty()
        {
            let way: PathBuf = folders.iter().rev().collect();
            let plainly = ResolveFlags::NO_SYMLINKS | ResolveFlags::BENEATH;
            if let Ok(folder) = openat2(&here, way, HANDLE, Mode::empty(), plainly) {
                here = folder;
                ahead.truncate(1);
            }
        }
        while let Some(part) = ahead.pop() {
            if part == ".." && identity(&about(&here)?) == identity(&about(&root()?)?) {
                continue;
            }
            let follows = follows_last || !ahead.is_empty();
            if follows && is_own_process(&here, &part) {
                here = self.open("")?;
                continue;
            }
            let Some(target) = follows.then(|| readlinkat(&here, &part, []).ok()).flatten() else {
                here = match openat(&here, &part, HANDLE | OFlags::NOFOLLOW, Mode::empty()) {
                    Err(Errno::NOENT) if ahead.is_empty() => return Place::new(here, Some(part)),
                    next => next?,
                };
                continue;
            };
            links += 1;
            if links > LINKS_FOLLOWED {
                return Err(Errno::LOOP.into());
            }
            if is_in_proc(&here) {
                // Such a link leads to an open file, whatever its text says.
                here = openat(&here, &part, HANDLE, Mode::empty())?;
            } else {
                if target.as_bytes().starts_with(b"/") {
                    here = root()?;
                }
                ahead.extend(parts_from_the_end(target.as_bytes()));
            }
        }
        Place::new(here, None)
    }
}

fn parts_from_the_end(path: &[u8]) -> Vec<OsString> {
    let parts = path.rsplit(|byte| *byte == b'/');
    let parts = parts.filter(|part| !matches!(*part, b"" | b"."));
    parts.map(|part| OsString::from_vec(part.into())).collect()
}

fn is_in_proc(folder: &OwnedFd) -> bool {
    fstatfs(folder).is_ok_and(|disk| disk.f_type == PROC_SUPER_MAGIC)
}

/// Read by Deskhand, these links would lead to Deskhand, or nowhere.
fn is_own_process(folder: &OwnedFd, name: &OsStr) -> bool {
    (name == "self" || name == "thread-self") && is_in_proc(folder)
}

fn about(handle: &OwnedFd) -> io::Result<Statx> {
    let wanted = StatxFlags::TYPE | StatxFlags::INO | StatxFlags::NLINK | StatxFlags::MNT_ID;
    let about = statx(handle, "", AtFlags::EMPTY_PATH, wanted)?;
    match about.stx_mask & StatxFlags::MNT_ID.bits() {
        0 => Err(Errno::NOSYS.into()),
        _ => Ok(about),
    }
}

fn identity(about: &Statx) -> (u64, u64) {
    let disk = rustix::fs::makedev(about.stx_dev_major, about.stx_dev_minor);
    (disk, about.stx_ino)
}

impl Place {
    fn new(handle: OwnedFd, free_name: Option<OsString>) -> io::Result<Self> {
        Ok(Self {
            about: about(&handle)?,
            handle,
            free_name,
        })
    }

    /// A path that leads to the very entry, or to the folder of a free name.
    pub fn opened(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
    }

    /// As the caller's mounts have it.
    pub fn path(&self) -> io::Result<PathBuf> {
        let mut path = fs::read_link(self.opened())?;
        path.extend(&self.free_name);
        Ok(path)
    }

    pub fn exists(&self) -> bool {
        self.free_name.is_none()
    }

    pub fn is_file(&self) -> bool {
        self.exists() && FileType::from_raw_mode(self.about.stx_mode.into()).is_file()
    }

    /// Not on a read-only mount, and not an open file that has lost its last name.
    pub fn can_change(&self) -> bool {
        let is_read_only =
            |disk: rustix::fs::StatVfs| disk.f_flag.contains(StatVfsMountFlags::RDONLY);
        let is_unnamed = self.is_file() && self.about.stx_nlink == 0;
        !is_unnamed && !fstatvfs(&self.handle).is_ok_and(is_read_only)
    }

    pub fn shares_a_mount_with(&self, other: &Self) -> bool {
        self.about.stx_mnt_id == other.about.stx_mnt_id
    }

    pub fn disk(&self) -> u64 {
        identity(&self.about).0
    }

    /// Whether its path leads to it among another process's mounts too.
    pub fn is_the_same_for(&self, other: Caller) -> bool {
        let check = || {
            let path = fs::read_link(self.opened())?;
            let inside = Path::new(".").join(path.strip_prefix("/").unwrap_or(&path));
            let there = openat(
                other.open("root")?,
                inside,
                HANDLE | OFlags::NOFOLLOW,
                Mode::empty(),
            )?;
            io::Result::Ok(identity(&about(&there)?) == identity(&self.about))
        };
        check().unwrap_or(false)
    }
}
