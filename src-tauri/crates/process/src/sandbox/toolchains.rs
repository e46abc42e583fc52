//! The compilers, interpreters and packages that live among a person's own files.
//!
//! Whole folders are opened only where they are known to hold nothing else: many programs keep their
//! tokens right beside their `bin`.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{Confinement, Reach};
use crate::search_path;

const IN_HOME: &str = ".cargo .rustup \
    .nvm .fnm .volta .nodenv .npm .npm-global .yarn .bun .deno .node-gyp .pnpm-store \
    .pyenv .virtualenvs .conda/envs .conda/pkgs .rye .pixi .local/pipx \
    miniconda3 anaconda3 miniforge3 mambaforge micromamba \
    .rbenv .rvm .rubies .gem \
    .asdf .tool-versions .config/mise .nix-profile .linuxbrew \
    go/bin go/pkg .sdkman .jdks .m2/repository .m2/wrapper .dotnet .nuget/packages \
    .gradle/caches .gradle/jdks .gradle/wrapper .ghcup .opam .elan .juliaup .TinyTeX \
    .local/bin .local/lib .local/include .fonts .config/fontconfig \
    .local/share/fnm .local/share/fonts .local/share/gem .local/share/mise .local/share/pipx \
    .local/share/pnpm .local/share/pypoetry .local/share/uv/python .local/share/uv/tools \
    .local/share/virtualenv .local/share/virtualenvs \
    .gitconfig .gitignore .gitignore_global .config/git \
    Library/Python Library/pnpm Library/Fonts Library/Developer/Toolchains";

/// In `~/.cache`, the folders that hold packages.
pub(super) const IN_CACHE: &str = "composer deno go-build ms-playwright node node-gyp pip pnpm \
    pre-commit puppeteer pypoetry uv yarn";

/// These name a toolchain's folders.
const VARIABLES: &str = "CARGO_HOME RUSTUP_HOME GOROOT JAVA_HOME PYENV_ROOT VIRTUAL_ENV \
    CONDA_PREFIX NVM_DIR VOLTA_HOME PNPM_HOME RBENV_ROOT GEM_HOME GEM_PATH ASDF_DIR ASDF_DATA_DIR \
    DOTNET_ROOT ANDROID_HOME SDKROOT DEVELOPER_DIR PKG_CONFIG_PATH \
    SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS";

/// What a program finds beside its `bin`.
const BESIDE_BIN: &str = "lib lib64 libexec include share conf pkg src pyvenv.cfg";

pub(super) fn open(confinement: &mut Confinement, home: &Path, writable: &Path) {
    let named =
        |variable: &str| Vec::from_iter(env::var_os(variable).iter().flat_map(env::split_paths));
    let cache = named("XDG_CACHE_HOME").pop().unwrap_or(home.join(".cache"));
    let mut found: Vec<PathBuf> = (IN_HOME.split_whitespace().map(|name| home.join(name)))
        .chain(IN_CACHE.split_whitespace().map(|name| cache.join(name)))
        .chain(VARIABLES.split_whitespace().flat_map(named))
        .chain(named("GOPATH").iter().map(|go| go.join("pkg")))
        .collect();
    for folder in env::split_paths(search_path()) {
        let Ok(real) = folder.canonicalize() else {
            continue;
        };
        if confinement.reach(&real) == Reach::Hidden {
            found.extend(installation(&real, home));
            if !real.starts_with(writable) {
                found.extend(linked_programs(&real, home));
            }
        }
        found.push(folder);
    }
    for path in found {
        // A variable may name the home itself, and a command could turn a folder into a link.
        let is_planted = writable != home && path.starts_with(writable);
        if !is_planted
            && path
                .canonicalize()
                .is_ok_and(|real| !home.starts_with(real))
        {
            confinement.open(&path);
        }
    }
    for cargo in named("CARGO_HOME") {
        for name in ["credentials", "credentials.toml"] {
            if let Ok(token) = cargo.join(name).canonicalize() {
                confinement.limit(&token, Reach::Hidden);
            }
        }
    }
}

/// What the programs in this folder need besides themselves.
fn installation(programs: &Path, home: &Path) -> Vec<PathBuf> {
    match (
        programs.parent(),
        programs.file_name().and_then(|name| name.to_str()),
    ) {
        // A version manager's folder, such as pyenv's.
        (Some(top), Some("shims")) => vec![top.into()],
        (Some(top), Some("bin" | "sbin")) if top == home || top == home.join(".local") => {
            vec![top.join("lib")]
        }
        (Some(top), Some("bin" | "sbin")) => {
            BESIDE_BIN.split(' ').map(|name| top.join(name)).collect()
        }
        _ => Vec::new(),
    }
}

/// Installers unpack a program somewhere, and put a link to it on the `PATH`.
fn linked_programs(folder: &Path, home: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink())
            && let Ok(program) = entry.path().canonicalize()
            && let Some(programs) = program.parent().filter(|_| program.is_file())
        {
            let beside = installation(programs, home);
            found.extend((!beside.is_empty()).then(|| programs.into()));
            found.extend(beside.into_iter().chain([entry.path()]));
        }
    }
    found.sort();
    found.dedup();
    found
}
