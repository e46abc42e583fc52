//! Every system call through which a file can change, and what each is about to do.
//!
//! Writing, mapping and resizing all need a file that was opened for writing, so they are not here.
//! Nor is io_uring, which the filter refuses.

use std::{io, path::PathBuf};

use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, c_long};

use super::caller::{Caller, Name, Place};
use crate::Write;

/// Calls that are newer than the C library's lists, with the same number on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const LAST_KNOWN: c_long = 469;

/// Any of these flags makes opening a write.
pub const WRITING: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;

/// The calls that are held only with such a flag, each with the argument that has the flags.
pub const OPENING: &[(c_long, u32)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

#[derive(Clone, Copy)]
pub(super) enum Call {
    Open(Name, u64),
    /// The address of its flags, mode and way of resolving.
    OpenHow(Name, u64),
    Create(Name),
    Remove(Name),
    Link(Name, Name),
    Rename(Name, Name, u64),
    Metadata(Name, Metadata),
}

#[derive(Clone, Copy)]
pub(super) enum Metadata {
    Mode(u64),
    Owner(u64, u64),
    /// The address of two times, or zero for now.
    Times(u64),
    OldStyleTimes,
    Attribute,
}

pub(super) fn decode(number: c_long, [a, b, c, d, e, _]: [u64; 6]) -> Option<Call> {
    use {self::Metadata::*, Call::*};
    const HERE: u64 = AT_FDCWD as u64;
    const ITSELF: u64 = AT_SYMLINK_NOFOLLOW as u64;
    let at = |folder, address, flags| Name {
        folder,
        address,
        flags,
        is_rooted: false,
    };
    let entry = |folder, address| at(folder, address, ITSELF);
    let (path, link, open) = (at(HERE, a, 0), entry(HERE, a), at(a, 0, 0));
    Some(match number {
        libc::SYS_openat => Open(at(a, b, 0), c),
        libc::SYS_openat2 => OpenHow(at(a, b, 0), c),
        libc::SYS_truncate => Open(path, libc::O_WRONLY as u64),
        libc::SYS_mkdirat | libc::SYS_mknodat => Create(entry(a, b)),
        libc::SYS_symlinkat => Create(entry(b, c)),
        libc::SYS_unlinkat => Remove(entry(a, b)),
        libc::SYS_linkat if e as i32 & libc::AT_SYMLINK_FOLLOW != 0 => {
            Link(at(a, b, e), entry(c, d))
        }
        libc::SYS_linkat => Link(at(a, b, e | ITSELF), entry(c, d)),
        #[cfg(not(target_arch = "riscv64"))]
        libc::SYS_renameat => Rename(entry(a, b), entry(c, d), 0),
        libc::SYS_renameat2 => Rename(entry(a, b), entry(c, d), e),
        libc::SYS_fchmod => Call::Metadata(open, Mode(b)),
        libc::SYS_fchmodat => Call::Metadata(at(a, b, 0), Mode(c)),
        FCHMODAT2 => Call::Metadata(at(a, b, d), Mode(c)),
        libc::SYS_fchown => Call::Metadata(open, Owner(b, c)),
        libc::SYS_fchownat => Call::Metadata(at(a, b, e), Owner(c, d)),
        libc::SYS_utimensat => Call::Metadata(at(a, b, d), Times(c)),
        libc::SYS_setxattr | libc::SYS_removexattr => Call::Metadata(path, Attribute),
        libc::SYS_lsetxattr | libc::SYS_lremovexattr => Call::Metadata(link, Attribute),
        libc::SYS_fsetxattr | libc::SYS_fremovexattr => Call::Metadata(open, Attribute),
        SETXATTRAT | REMOVEXATTRAT => Call::Metadata(at(a, b, c), Attribute),
        // `file_setattr`.
        LAST_KNOWN => Call::Metadata(at(a, b, e), Attribute),
        #[cfg(target_arch = "x86_64")]
        older => match older {
            libc::SYS_open => Open(path, b),
            libc::SYS_creat => Open(path, libc::O_CREAT as u64),
            libc::SYS_mkdir | libc::SYS_mknod => Create(link),
            libc::SYS_symlink => Create(entry(HERE, b)),
            libc::SYS_unlink | libc::SYS_rmdir => Remove(link),
            libc::SYS_link => Link(link, entry(HERE, b)),
            libc::SYS_rename => Rename(link, entry(HERE, b), 0),
            libc::SYS_chmod => Call::Metadata(path, Mode(b)),
            libc::SYS_chown => Call::Metadata(path, Owner(b, c)),
            libc::SYS_lchown => Call::Metadata(link, Owner(b, c)),
            libc::SYS_utime | libc::SYS_utimes => Call::Metadata(path, OldStyleTimes),
            libc::SYS_futimesat => Call::Metadata(at(a, b, 0), OldStyleTimes),
            _ => return None,
        },
        #[cfg(not(target_arch = "x86_64"))]
        _ => return None,
    })
}

/// The number of each such call, and whether it changes only a mode, an owner, times or attributes.
pub fn all() -> impl Iterator<Item = (c_long, bool)> {
    let calls = (0..=LAST_KNOWN).filter_map(|number| Some((number, decode(number, [0; 6])?)));
    calls.map(|(number, call)| (number, matches!(call, Call::Metadata(..))))
}

/// `path_of` gives the path of a place that is of concern. `None` if the call can change none such.
pub(super) fn write_of(
    call: Call,
    caller: Caller,
    path_of: &mut dyn FnMut(&Place) -> io::Result<Option<PathBuf>>,
) -> io::Result<Option<Write>> {
    let mut path = |place: &Place, applies: bool| match applies && place.can_change() {
        true => path_of(place),
        false => Ok(None),
    };
    Ok(match call {
        Call::OpenHow(name, how) => {
            let [flags, _, resolving] = caller.words(how)?;
            let is_rooted = resolving & libc::RESOLVE_IN_ROOT != 0;
            return write_of(
                Call::Open(Name { is_rooted, ..name }, flags),
                caller,
                path_of,
            );
        }
        Call::Open(_, flags) if flags as i32 & WRITING == 0 => None,
        Call::Open(mut name, flags) => {
            let has = |flag: i32| flags as i32 & flag == flag;
            let only_new = has(libc::O_CREAT | libc::O_EXCL);
            if only_new || has(libc::O_NOFOLLOW) {
                name.flags = AT_SYMLINK_NOFOLLOW as u64;
            }
            let place = caller.find(name)?;
            match place.exists() {
                true => path(&place, place.is_file() && !only_new)?.map(Write::Content),
                false => path(&place, has(libc::O_CREAT))?.map(Write::Create),
            }
        }
        Call::Create(name) => {
            let place = caller.find(name)?;
            path(&place, !place.exists())?.map(Write::Create)
        }
        Call::Remove(name) => {
            let place = caller.find(name)?;
            path(&place, place.exists())?.map(Write::Remove)
        }
        Call::Metadata(name, change) => {
            let place = caller.find(name)?;
            path(&place, place.exists())?.map(match change {
                Metadata::Times(_) | Metadata::OldStyleTimes => Write::Times,
                Metadata::Mode(_) | Metadata::Owner(..) | Metadata::Attribute => Write::Mode,
            })
        }
        Call::Link(from, to) => {
            let (from, to) = (caller.find(from)?, caller.find(to)?);
            let works = from.exists() && !to.exists() && from.shares_a_mount_with(&to);
            match (path(&from, works)?, path(&to, works)?) {
                (Some(from), Some(to)) => Some(Write::Link { from, to }),
                (_, to) => to.map(Write::Create),
            }
        }
        Call::Rename(from, to, flags) => {
            let (from, to) = (caller.find(from)?, caller.find(to)?);
            let has = |flag: u32| flags as u32 & flag != 0;
            let is_barred = to.exists() && has(libc::RENAME_NOREPLACE);
            let works = from.exists() && !is_barred && from.shares_a_mount_with(&to);
            let ends = path(&from, works)?.zip(path(&to, works)?);
            ends.map(|(from, to)| match has(libc::RENAME_EXCHANGE) {
                true => Write::Swap(from, to),
                false => Write::Rename { from, to },
            })
        }
    })
}
