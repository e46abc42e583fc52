//! Folders that a build or an install makes again. A name alone is never enough to tell.

use std::{
    ffi::{OsStr, OsString},
    io::Read,
};

use deskhand_fs::disk::Folder;

/// What npm, pnpm and Yarn leave in the `node_modules` that they fill.
const NODE_MARKERS: &[&str] = &[
    ".package-lock.json",
    ".modules.yaml",
    ".yarn-integrity",
    ".yarn-state.yml",
];

const IN_A_VIRTUAL_ENVIRONMENT: &[&str] = &[
    "pyvenv.cfg",
    ".gitignore",
    "bin",
    "etc",
    "include",
    "lib",
    "lib64",
    "man",
    "share",
    "Include",
    "Lib",
    "Scripts",
];

/// How a `CACHEDIR.TAG` starts. Cargo, pytest, mypy, ruff and uv write one.
const CACHE_SIGNATURE: &[u8; 43] = b"Signature: 8a477f597d28d172789f06886806bc55";

pub(crate) fn is_regenerable(folder: &Folder, name: &OsStr) -> bool {
    let holds = |wanted: &str| {
        folder
            .metadata(wanted.as_ref())
            .is_ok_and(|it| it.is_some())
    };
    let holds_only = |is_usual: fn(&OsString) -> bool| {
        (folder.names()).is_ok_and(|names| !names.is_empty() && names.iter().all(is_usual))
    };
    let compiled = |name: &OsString| name.as_encoded_bytes().ends_with(b".pyc");
    let expected = |name: &OsString| IN_A_VIRTUAL_ENVIRONMENT.iter().any(|known| name == known);
    (name == "node_modules" && NODE_MARKERS.iter().copied().any(holds))
        || (name == "__pycache__" && holds_only(compiled))
        || (holds("pyvenv.cfg") && holds_only(expected))
        || is_tagged(folder)
}

pub(crate) fn is_tagged(folder: &Folder) -> bool {
    let mut start = [0; CACHE_SIGNATURE.len()];
    let tag = folder.file("CACHEDIR.TAG".as_ref());
    tag.and_then(|mut tag| tag.read_exact(&mut start)).is_ok() && start == *CACHE_SIGNATURE
}
