//! The entries of a folder that the search cares about. They are remembered while the folder is
//! unchanged, since the search runs before every command.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fs,
    path::Path,
    sync::{Arc, LazyLock, Mutex},
    time::{Duration, SystemTime},
};

use deskhand_tool::lock;

use crate::limits;

/// Each name, and whether it is a folder's.
type Listing = Arc<[(OsString, bool)]>;
/// The folder's number, and when it last changed.
type Stamp = (u64, SystemTime);

/// Longer than a tick of any file system's clock, so that the next change gives another stamp.
const SETTLED: Duration = Duration::from_millis(2500);

static REMEMBERED: LazyLock<Mutex<HashMap<OsString, (Stamp, Listing)>>> =
    LazyLock::new(Mutex::default);

pub(super) fn notable_entries(folder: &Path) -> Listing {
    let stamp =
        stamp(folder).filter(|(_, changed)| changed.elapsed().is_ok_and(|age| age > SETTLED));
    if let Some((known, listing)) = lock(&REMEMBERED).get(folder.as_os_str())
        && stamp == Some(*known)
    {
        return listing.clone();
    }
    let Ok(entries) = fs::read_dir(folder) else {
        return Listing::default();
    };
    let entries = entries.flatten().map(|entry| {
        (
            entry.file_name(),
            entry.file_type().is_ok_and(|kind| kind.is_dir()),
        )
    });
    let listing: Listing = entries
        .filter(|(name, is_folder)| *is_folder || is_notable(name))
        .collect();
    if let Some(stamp) = stamp {
        let mut remembered = lock(&REMEMBERED);
        if remembered.len() > 2 * limits::GUARDED_FOLDERS {
            remembered.clear();
        }
        remembered.insert(folder.into(), (stamp, listing.clone()));
    }
    listing
}

pub(super) fn is_notable(name: &OsStr) -> bool {
    matches!(
        name.as_encoded_bytes(),
        [b'.', ..] | [b'i' | b'I', _, b'_', ..] | b"HEAD" | b"CACHEDIR.TAG" | b"pyvenv.cfg"
    )
}

/// By the status-change time, which no command can set back.
#[cfg(unix)]
fn stamp(folder: &Path) -> Option<Stamp> {
    use std::os::unix::fs::MetadataExt;
    let found = fs::metadata(folder).ok()?;
    let since = Duration::new(
        found.ctime().try_into().ok()?,
        found.ctime_nsec().try_into().ok()?,
    );
    Some((found.ino(), SystemTime::UNIX_EPOCH + since))
}

/// Windows has no such time, so nothing is remembered.
#[cfg(windows)]
fn stamp(_folder: &Path) -> Option<Stamp> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_listed_again_once_it_changes_even_if_its_time_is_set_back() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, modified) = (
            folder.path(),
            fs::metadata(&folder).unwrap().modified().unwrap(),
        );
        while !Arc::ptr_eq(&notable_entries(folder), &notable_entries(folder)) {
            assert!(
                modified.elapsed().unwrap_or_default().as_secs() < 60,
                "never remembered"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        fs::write(folder.join(".env"), "").unwrap();
        fs::File::open(folder)
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert_eq!(*notable_entries(folder), [(".env".into(), false)]);
    }
}
