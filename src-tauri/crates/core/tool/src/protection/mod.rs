//! Which files hold credentials or run at start-up.

mod lists;

use std::{collections::HashMap, ffi::OsStr, path::Path, sync::LazyLock};

use crate::{places::within, spelling::HERE};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    /// Out of reach of every tool.
    Own,
    Credentials,
    /// Whatever is written here runs later, outside any sandbox.
    StartUp,
}

type Place = (&'static Path, Protection);

/// This system's, from the home on.
pub(crate) fn in_home() -> impl Iterator<Item = Place> {
    lists::of(HERE).map(|(place, protection)| (Path::new(place), protection))
}

/// For a path from the home on. It is asked about every file that a command touches.
pub(crate) fn protection_in_home(path: &Path) -> Option<Protection> {
    static BY_FIRST_PART: LazyLock<HashMap<String, Vec<Place>>> = LazyLock::new(|| {
        let mut all = HashMap::<_, Vec<_>>::new();
        for place in in_home() {
            let first = HERE.folded(place.0.iter().next().unwrap_or_default());
            all.entry(first).or_default().push(place);
        }
        all
    });
    let places = BY_FIRST_PART.get(&HERE.folded(path.iter().next()?))?;
    let place = places.iter().find(|(place, _)| within(path, place));
    place.map(|(_, protection)| *protection)
}

/// `/proc/PID` holds a process's memory and environment, and so Deskhand's keys.
pub(crate) fn is_process_state(path: &Path) -> bool {
    let process = path
        .strip_prefix("/proc")
        .ok()
        .and_then(|rest| rest.iter().next());
    process.is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
}

pub(crate) fn protection_by_name(path: &Path) -> Option<Protection> {
    // Every name that matters begins so, which spares most paths the rest.
    let is_notable = |part: &OsStr| match part.as_encoded_bytes() {
        [b'.', ..] | [b'i' | b'I', b'd' | b'D', b'_', ..] => true,
        other => !other.is_ascii(),
    };
    if !path.iter().any(is_notable) {
        return None;
    }
    let parts: Vec<String> = path.iter().map(|part| HERE.folded(part)).collect();
    let name = parts.last()?;
    let is_env = name == ".env"
        || name
            .strip_prefix(".env.")
            .is_some_and(|ending| !matches!(ending, "example" | "sample" | "template" | "dist"));
    // As `.bash_history` and `.psql_history`. What was typed at a prompt has passwords in it.
    let is_history = name.starts_with('.') && name.ends_with("_history");
    let is_named = |part: &String| lists::CREDENTIAL_NAMES.contains(&part.as_str());
    if is_env || is_history || parts.iter().any(is_named) {
        return Some(Protection::Credentials);
    }
    let git = parts.iter().position(|part| part == ".git")?;
    let inside = parts.get(git + 1..)?;
    // A `.git` file and `commondir` can point git at another folder's hooks and config.
    let configures = inside.is_empty()
        || inside.iter().any(|part| part == "hooks")
        || matches!(name.as_str(), "config" | "config.worktree" | "commondir");
    configures.then_some(Protection::StartUp)
}
