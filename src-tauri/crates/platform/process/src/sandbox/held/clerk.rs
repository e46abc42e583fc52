//! Landlock lets a program change the mode, owner and times of any file. So those calls go to a
//! clerk in Deskhand, which opens the file, checks that it is in a writable folder, and makes the
//! change itself: a check alone could be raced.

use std::{fs, io, os::unix::fs::PermissionsExt, path::PathBuf};

use rustix::{
    fs::{AtFlags, CWD, Timespec, Timestamps},
    io::Errno,
};

use super::{
    caller::{Caller, Name},
    calls::Metadata,
};

pub(super) fn carry_out(
    caller: Caller,
    name: Name,
    change: Metadata,
    writable: &[PathBuf],
) -> io::Result<()> {
    let place = caller.find(name)?;
    if !place.exists() {
        return Err(Errno::NOENT.into());
    }
    let (real, file) = (place.path()?, place.opened());
    if !writable.iter().any(|folder| real.starts_with(folder)) {
        return Err(Errno::ACCESS.into());
    }
    match change {
        Metadata::Mode(mode) => fs::set_permissions(file, fs::Permissions::from_mode(mode as u32)),
        Metadata::Owner(user, group) => {
            std::os::unix::fs::chown(file, Some(user as u32), Some(group as u32))
        }
        Metadata::Times(address) => {
            let [a, b, c, d] = match address {
                0 => [0, libc::UTIME_NOW, 0, libc::UTIME_NOW],
                _ => caller.words(address)?.map(u64::cast_signed),
            };
            let time = |tv_sec, tv_nsec| Timespec { tv_sec, tv_nsec };
            let times = Timestamps {
                last_access: time(a, b),
                last_modification: time(c, d),
            };
            Ok(rustix::fs::utimensat(CWD, file, &times, AtFlags::empty())?)
        }
        // Programs cope with a file system that lacks these.
        Metadata::OldStyleTimes | Metadata::Attribute => Err(Errno::OPNOTSUPP.into()),
    }
}
