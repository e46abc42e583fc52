//! The compilers, interpreters and packages that live among a person's own files.
//!
//! Whole folders are opened only where they are known to hold nothing else: many programs keep their
//! tokens right beside their `bin`.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{Confinement, Reach, confinement::links_on_the_way};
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
const BESIDE_BIN: &str = "lib lib64 libexec include share pyvenv.cfg";
/// And what Go, Java and Maven need, each with the entry by which its folder is known.
const BESIDE_SOME: [(&str, &str); 3] = [
    ("pkg/tool", "src pkg go.env VERSION"),
    ("lib/modules", "conf"),
    ("bin/mvn", "boot conf"),
];

/// Gives the folders that are opened only for being on the `PATH` or beside it.
pub(super) fn open(confinement: &mut Confinement, home: &Path, writable: &Path) -> Vec<PathBuf> {
    let named =
        |variable: &str| Vec::from_iter(env::var_os(variable).iter().flat_map(env::split_paths));
    let cache = named("XDG_CACHE_HOME").pop().unwrap_or(home.join(".cache"));
    let known = (IN_HOME.split_whitespace().map(|name| home.join(name)))
        .chain(IN_CACHE.split_whitespace().map(|name| cache.join(name)))
        .chain(VARIABLES.split_whitespace().flat_map(named))
        .chain(named("GOPATH").into_iter().map(|go| go.join("pkg")));
    // A variable may name the home itself, and a command could point a link at any file.
    let real = |path: &Path| {
        let real = path
            .canonicalize()
            .ok()
            .filter(|real| !home.starts_with(real))?;
        let is_planted = |link: &PathBuf| writable != home && link.starts_with(writable);
        (!links_on_the_way(path).keys().any(is_planted)).then_some(real)
    };

    let mut on_the_path = Vec::new();
    for folder in env::split_paths(search_path()) {
        if let Some(programs) = real(&folder).filter(|it| confinement.reach(it) == Reach::Hidden) {
            on_the_path.extend(installation(&programs, home));
            for link in links_in(&programs) {
                let Some(program) = real(&link).filter(|it| crate::find_program(it).is_ok()) else {
                    continue;
                };
                let programs = program.parent().unwrap_or(&program);
                let beside = installation(programs, home);
                on_the_path.extend((!beside.is_empty()).then(|| programs.into()));
                on_the_path.extend(beside.into_iter().chain([link]));
            }
        }
        on_the_path.push(folder);
    }
    on_the_path.sort();
    on_the_path.dedup();

    let mut open = |path: PathBuf| {
        let real = real(&path)?;
        let is_new = confinement.reach(&real) == Reach::Hidden && real.is_dir();
        confinement.open(&path);
        is_new.then_some(real)
    };
    known.for_each(|path| drop(open(path)));
    let unknown = on_the_path.into_iter().filter_map(open).collect();
    let logins = (named("CARGO_HOME").into_iter())
        .flat_map(|cargo| ["credentials", "credentials.toml"].map(|name| cargo.join(name)));
    // npm logs each command line that it was given, tokens too.
    let logs = (named("npm_config_cache").into_iter())
        .chain([home.join(".npm")])
        .map(|npm| npm.join("_logs"));
    for secret in logins.chain(logs).flat_map(|path| path.canonicalize()) {
        confinement.limit(&secret, Reach::Hidden);
    }
    unknown
}

/// What the programs in this folder need besides themselves.
fn installation(programs: &Path, home: &Path) -> Vec<PathBuf> {
    match (
        programs.parent(),
        programs.file_name().and_then(|name| name.to_str()),
    ) {
        // A version manager's folder, such as pyenv's.
        (Some(top), Some("shims")) => vec![top.into()],
        (Some(top), _) if top == home || top == home.join(".local") => Vec::new(),
        (Some(top), Some("bin" | "sbin")) => {
            let more = BESIDE_SOME
                .iter()
                .filter(|(mark, _)| top.join(mark).exists());
            let names = more.map(|(_, names)| *names).chain([BESIDE_BIN]);
            names
                .flat_map(|names| names.split(' '))
                .map(|name| top.join(name))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Installers unpack a program somewhere, and put a link to it on the `PATH`.
fn links_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.map(|entry| entry.path())
}
