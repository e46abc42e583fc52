//! The `PATH` that the user has in a terminal. An app started from the desktop inherits a bare one.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    sync::OnceLock,
    thread,
};

use crate::Error;

static SEARCH_PATH: OnceLock<OsString> = OnceLock::new();

/// Starts asking the login shell, so that nothing has to wait for it later.
pub fn warm_up() {
    thread::spawn(search_path);
}

/// Blocks the first time, for as long as the login shell takes to start or a few seconds at most.
pub fn search_path() -> &'static OsStr {
    SEARCH_PATH.get_or_init(|| {
        let inherited = env::var_os("PATH").unwrap_or_default();
        merged(&inherited, &login::path(&inherited).unwrap_or_default())
    })
}

/// Finds a bare name on [`search_path`], or checks a path.
pub fn find_program(name: impl AsRef<OsStr>) -> Result<PathBuf, Error> {
    find_in(name, search_path(), &env::current_dir().unwrap_or_default())
}

/// This very program, for work that it does in a child process.
pub fn own_program() -> PathBuf {
    // After an update the program's own path leads nowhere.
    let is_there = |path: &PathBuf| path.exists() || !cfg!(target_os = "linux");
    let program = env::current_exe().ok().filter(is_there);
    program.unwrap_or_else(|| format!("/proc/{}/exe", std::process::id()).into())
}

/// Finds a bare name on `path`, or checks a path that starts from `folder`.
pub fn find_in(name: impl AsRef<OsStr>, path: &OsStr, folder: &Path) -> Result<PathBuf, Error> {
    let name = Path::new(name.as_ref());
    which::which_in(name, Some(path), folder).map_err(|_| match name.components().count() {
        0 | 1 => Error::NotFound {
            name: name.to_string_lossy().into_owned(),
            looked_in: env::split_paths(path).collect(),
        },
        _ => Error::NotAProgram(folder.join(name)),
    })
}

/// What was put in front for this run, such as a virtual environment, stays in front. Relative
/// folders are dropped: they would let a workspace supply `git`.
fn merged(inherited: &OsStr, login: &OsStr) -> OsString {
    let login: Vec<PathBuf> = env::split_paths(login).collect();
    let in_front = env::split_paths(inherited).take_while(|folder| !login.contains(folder));
    let mut folders = Vec::new();
    for folder in in_front
        .chain(login.iter().cloned())
        .chain(env::split_paths(inherited))
    {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    if folders.is_empty() && cfg!(unix) {
        return "/usr/local/bin:/usr/bin:/bin".into();
    }
    env::join_paths(folders).unwrap_or_default()
}

#[cfg(unix)]
mod login {
    use std::{
        env,
        ffi::{OsStr, OsString},
        os::unix::ffi::OsStringExt,
        thread,
        time::Duration,
    };

    use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

    use crate::{Command, Stdio};

    const PATIENCE: Duration = Duration::from_secs(5);
    const MARK: &str = "DESKHAND_PATH_FOLLOWS";

    pub fn path(inherited: &OsStr) -> Option<OsString> {
        // On a thread of its own, because the caller may be inside a runtime or outside any.
        let asked = thread::scope(|scope| {
            let asking = scope.spawn(|| {
                let mut builder = tokio::runtime::Builder::new_current_thread();
                let runtime = builder.enable_all().build().ok()?;
                runtime
                    .block_on(async { tokio::time::timeout(PATIENCE, ask(inherited)).await.ok()? })
            });
            asking.join().ok()?
        });
        if asked.is_none() {
            tracing::warn!("the login shell did not tell its PATH; using the inherited one");
        }
        asked
    }

    async fn ask(inherited: &OsStr) -> Option<OsString> {
        // Interactive as well, since version managers install themselves in `.bashrc`.
        let mut child = Command::new(env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()))
            .args(["-l", "-i", "-c"])
            .arg(format!("echo {MARK}; /usr/bin/env"))
            .stdout(Stdio::piped())
            .spawn_on(inherited)
            .ok()?;
        let mut lines = BufReader::new(child.stdout.take()?.take(1 << 20)).split(b'\n');
        while !lines.next_segment().await.ok()??.ends_with(MARK.as_bytes()) {}
        loop {
            if let Some(path) = lines.next_segment().await.ok()??.strip_prefix(b"PATH=") {
                return Some(OsString::from_vec(path.to_vec()));
            }
        }
    }
}

/// Windows gives every program the same `PATH`.
#[cfg(windows)]
mod login {
    pub fn path(inherited: &std::ffi::OsStr) -> Option<std::ffi::OsString> {
        Some(inherited.to_owned())
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn the_login_order_wins_except_for_what_was_put_in_front() {
        let merged = super::merged("/venv:.:/usr/bin:/x".as_ref(), "/shims::/usr/bin".as_ref());
        assert_eq!(merged, "/venv:/shims:/usr/bin:/x");
    }
}
