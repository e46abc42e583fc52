//! Package caches. A build must write to them, but what it writes must not reach the real ones,
//! where it would run later with full rights.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Launch, toolchains::IN_CACHE};

pub(super) struct Cache {
    pub real: PathBuf,
    /// Holds what was written instead.
    pub private: PathBuf,
    /// Points its tool at another folder. Empty where that of the folder around it does.
    variable: &'static str,
}

/// Apart from the layers, which a program must reach only through their mounts.
pub(super) const REDIRECTED: &str = "redirected";

const IN_HOME: [(&str, &str); 8] = [
    (".cache", "XDG_CACHE_HOME"),
    (".npm", "npm_config_cache"),
    (".bun/install/cache", "BUN_INSTALL_CACHE_DIR"),
    (".gradle", "GRADLE_USER_HOME"),
    (".gradle/caches", ""),
    (".gradle/wrapper", ""),
    (".nuget/packages", "NUGET_PACKAGES"),
    ("go/pkg/mod", "GOMODCACHE"),
];

pub(super) fn all(home: &Path, layers: &Path, launch: &Launch) -> Vec<Cache> {
    let set = |variable: &str| launch.env.get(variable.as_ref() as &std::ffi::OsStr);
    let cache = |real: PathBuf, name: &str, variable| Cache {
        real: real.canonicalize().unwrap_or(real),
        private: layers.join(name),
        variable,
    };
    let mut caches = Vec::from(IN_HOME.map(|(path, variable)| {
        let real = set(variable).map_or_else(|| home.join(path), PathBuf::from);
        let name = if variable.is_empty() { path } else { variable };
        cache(real, name, variable)
    }));
    let shared = caches[0].real.clone();
    for name in IN_CACHE.split_whitespace() {
        caches.push(cache(shared.join(name), &format!("cache/{name}"), ""));
    }
    // Not all of Cargo's home, or a command could replace `cargo` for the next one.
    let cargo = set("CARGO_HOME").map_or_else(|| home.join(".cargo"), PathBuf::from);
    for part in ["registry", "git"] {
        caches.push(cache(
            cargo.join(part),
            &format!("cargo/{part}"),
            "CARGO_HOME",
        ));
    }
    let maven = home.join(".m2/repository");
    caches.push(cache(maven, "maven", "MAVEN_OPTS"));
    caches
}

impl Cache {
    /// Where no layer can be put over the real cache, its tool is sent to the private folder.
    pub fn redirect(&self, network: bool, launch: &mut Launch) {
        let value = match (self.variable, self.real.parent(), self.private.parent()) {
            ("CARGO_HOME", Some(real), Some(private)) => {
                // Cargo builds from a read-only home, so it moves only once it may download.
                // A link there was planted, and Deskhand must not follow it.
                if private.is_symlink() || (!network && !private.join("registry").exists()) {
                    return;
                }
                let _ = fs::create_dir_all(private);
                let config = "config.toml";
                let _ = std::os::unix::fs::symlink(real.join(config), private.join(config));
                private.into()
            }
            ("", ..) => return,
            ("MAVEN_OPTS", ..) => format!("-Dmaven.repo.local={}", self.private.display()).into(),
            _ => self.private.clone().into(),
        };
        launch.env.insert(self.variable.into(), value);
    }

    #[cfg(target_os = "linux")]
    pub fn is_cargo(&self) -> bool {
        self.variable == "CARGO_HOME"
    }
}

/// Sends every cache and temporary file to folders that the program may write, and returns the
/// folder of the caches.
pub(super) fn redirect_all(
    confinement: &super::Confinement,
    launch: &mut Launch,
) -> Option<PathBuf> {
    let scratch = confinement.scratch.clone();
    launch.env.insert("TMPDIR".into(), scratch.into());
    let (home, layers) = confinement.caches.as_ref()?;
    let redirected = layers.join(REDIRECTED);
    fs::create_dir_all(&redirected).ok()?;
    for cache in all(home, &redirected, launch) {
        cache.redirect(confinement.network, launch);
    }
    Some(redirected)
}
