//! A browser's folders. Locks that the system releases say which are in use, so none goes stale.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use super::Kind;

const LOCK: &str = "in-use";
/// What a browser leaves behind when it is killed, and then takes for another instance.
const LEFTOVERS: &[&str] = &[
    "DevToolsActivePort",
    "MarionetteActivePort",
    "SingletonCookie",
    "SingletonLock",
    "SingletonSocket",
    "WebDriverBiDiServer.json",
    ".parentlock",
    "lock",
    "parent.lock",
];

pub struct Profile {
    pub folder: PathBuf,
    pub downloads: PathBuf,
    /// Another browser has the kept profile, so this is a copy whose logins will not last.
    pub is_copy: bool,
    _locks: Vec<File>,
    scratch: TempDir,
}

impl Profile {
    pub fn open(root: &Path, kind: Kind, keep: bool) -> io::Result<Self> {
        let running = root.join("running");
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&running)?;

        // One at a time, or a new folder could be swept before it is locked.
        let turn = File::create(root.join("starting"))?;
        turn.lock()?;
        for entry in fs::read_dir(&running)?.flatten() {
            if matches!(claim(&entry.path()), Ok(Some(_))) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let scratch = tempfile::Builder::new().prefix("").tempdir_in(&running)?;
        let mut locks = Vec::from_iter(claim(scratch.path())?);
        turn.unlock()?;

        let (mut folder, mut is_copy) = (scratch.path().join("profile"), false);
        let downloads = scratch.path().join("downloads");
        fs::create_dir(&folder)?;
        fs::create_dir(&downloads)?;
        if keep {
            let kept = kind.folder_in(&root.join("profiles"));
            builder.create(&kept)?;
            match claim(&kept)? {
                Some(lock) => {
                    locks.push(lock);
                    folder = kept;
                }
                None => {
                    is_copy = true;
                    copy(&kept, &folder)?;
                }
            }
        }
        for name in LEFTOVERS {
            let _ = fs::remove_file(folder.join(name));
        }
        Ok(Self {
            folder,
            downloads,
            is_copy,
            _locks: locks,
            scratch,
        })
    }

    /// Gone when the browser is.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }
}

/// Removes the kept profiles. Says whether it could: not while a browser has one.
pub fn forget(root: &Path) -> io::Result<bool> {
    let mut all = true;
    for entry in fs::read_dir(root.join("profiles")).into_iter().flatten() {
        let folder = entry?.path();
        match claim(&folder)? {
            Some(_lock) => fs::remove_dir_all(folder)?,
            None => all = false,
        }
    }
    Ok(all)
}

fn claim(folder: &Path) -> io::Result<Option<File>> {
    let file = File::create(folder.join(LOCK))?;
    Ok(file.try_lock().is_ok().then_some(file))
}

/// Its browser is running, so files may come and go.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if name.to_string_lossy().to_lowercase().contains("cache") {
            continue;
        }
        if kind.is_dir() {
            fs::create_dir(to.join(&name))?;
            copy(&entry.path(), &to.join(&name))?;
        } else if kind.is_file() {
            let _ = fs::copy(entry.path(), to.join(&name));
        }
    }
    Ok(())
}
