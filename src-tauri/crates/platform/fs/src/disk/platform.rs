//! What differs between systems.

pub use system::*;

#[cfg(unix)]
mod system {
    use std::{ffi::OsStr, fs::File, io, path::Path};

    use cap_std::fs::{
        Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt,
    };

    use tempfile::NamedTempFile;

    use crate::disk::Stamp;

    /// Whether it has hard links.
    pub fn has_other_names(metadata: &Metadata) -> bool {
        metadata.nlink() > 1
    }

    pub fn names(metadata: &Metadata) -> u64 {
        metadata.nlink()
    }

    pub fn device(metadata: &Metadata) -> u64 {
        metadata.dev()
    }

    /// A new file in `folder` that shares the blocks of `file`, where the file system can do that.
    pub fn clone_into(file: &File, folder: &Path) -> io::Result<NamedTempFile> {
        #[cfg(target_os = "macos")]
        return tempfile::Builder::new().make_in(folder, |path| {
            use rustix::fs::{CWD, CloneFlags, fclonefileat};
            fclonefileat(file, CWD, path, CloneFlags::NOOWNERCOPY)?;
            File::open(path)
        });
        #[cfg(not(target_os = "macos"))]
        {
            let clone = NamedTempFile::new_in(folder)?;
            rustix::fs::ioctl_ficlone(&clone, file)?;
            Ok(clone)
        }
    }

    /// The permission bits.
    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn permissions(_: &Metadata, mode: u32) -> Permissions {
        Permissions::from_mode(mode)
    }

    pub fn stamp(metadata: &Metadata) -> Stamp {
        let nanoseconds =
            |whole: i64, part| whole.saturating_mul(1_000_000_000).saturating_add(part);
        Stamp {
            inode: metadata.ino(),
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    pub fn make_link(folder: &Dir, name: &OsStr, target: &Path) -> io::Result<()> {
        folder.symlink_contents(target, name)
    }

    pub fn for_owner_only(options: &mut OpenOptions) {
        options.mode(0o600);
    }

    /// `None` if this file system cannot check and rename in one step.
    pub fn rename_unless_taken(
        from_folder: &Dir,
        from: &OsStr,
        to_folder: &Dir,
        to: &OsStr,
    ) -> Option<io::Result<()>> {
        use rustix::{fs, io::Errno};
        match fs::renameat_with(from_folder, from, to_folder, to, fs::RenameFlags::NOREPLACE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => None,
            renamed => Some(renamed.map_err(Into::into)),
        }
    }

    /// As far as this user may: only root can give a file away.
    pub fn copy_owner(from: &File, to: &File) {
        use std::os::unix::fs::{MetadataExt, fchown};
        if let Ok(metadata) = from.metadata() {
            let _ = fchown(to, None, Some(MetadataExt::gid(&metadata)));
            let _ = fchown(to, Some(MetadataExt::uid(&metadata)), None);
        }
    }

    /// Extended attributes, which hold tags and access lists, as far as the file system has them.
    pub fn copy_attributes(from: &File, to: &File) {
        use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};
        const LARGEST: usize = 64 << 10;
        let (mut names, mut value) = (vec![0u8; LARGEST], vec![0u8; LARGEST]);
        let length = flistxattr(from, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|byte| *byte == 0) {
            if let Ok(length) = fgetxattr(from, name, &mut value[..]) {
                let _ = fsetxattr(to, name, &value[..length], XattrFlags::empty());
            }
        }
    }
}

#[cfg(windows)]
mod system {
    use std::{ffi::OsStr, fs::File, io, path::Path};

    use cap_std::fs::{Dir, Metadata, OpenOptions, Permissions};

    use crate::disk::{Stamp, nanoseconds};

    /// Whether it has hard links. Windows tells that only of a file that is open.
    pub fn has_other_names(_: &Metadata) -> bool {
        false
    }

    pub fn names(_: &Metadata) -> u64 {
        1
    }

    pub fn device(_: &Metadata) -> u64 {
        0
    }

    /// NTFS has no clones.
    pub fn clone_into(_: &File, _: &Path) -> io::Result<tempfile::NamedTempFile> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The read-only flag, as permission bits.
    pub fn mode(metadata: &Metadata) -> u32 {
        match metadata.permissions().readonly() {
            true => 0o555,
            false => 0o755,
        }
    }

    pub fn permissions(metadata: &Metadata, mode: u32) -> Permissions {
        let mut permissions = metadata.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        permissions
    }

    /// The time of creation stands in for the inode: a rename keeps it too.
    pub fn stamp(metadata: &Metadata) -> Stamp {
        let time = |time: io::Result<cap_std::time::SystemTime>| {
            time.map_or(0, |time| nanoseconds(time.into_std()))
        };
        Stamp {
            inode: time(metadata.created()).cast_unsigned(),
            size: metadata.len(),
            modified: time(metadata.modified()),
            changed: time(metadata.modified()),
        }
    }

    pub fn make_link(folder: &Dir, name: &OsStr, target: &Path) -> io::Result<()> {
        cap_fs_ext::DirExt::symlink(folder, target, name)
    }

    /// A new file takes its access list from its folder.
    pub fn for_owner_only(_: &mut OpenOptions) {}

    pub fn rename_unless_taken(_: &Dir, _: &OsStr, _: &Dir, _: &OsStr) -> Option<io::Result<()>> {
        None
    }

    pub fn copy_owner(_: &File, _: &File) {}

    pub fn copy_attributes(_: &File, _: &File) {}
}
