//! Where Deskhand keeps its own things.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use deskhand_tool::resolve_links;
use deskhand_tools_desktop::runtime_folder;
use directories::BaseDirs;

use crate::{Error, Result, settings::SettingsFile};

const SETTINGS: &str = "settings.toml";

#[derive(Debug, Clone)]
pub struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    pub data: PathBuf,
    /// The two above, and the usual ones when `DESKHAND_HOME` replaces them.
    pub(crate) own: Vec<PathBuf>,
}

impl Folders {
    /// Creates them if need be, readable by the user alone.
    pub fn find() -> Result<Self> {
        let base = BaseDirs::new()
            .ok_or_else(|| Error::failed("Your home folder cannot be found. Set HOME."))?;
        let mut own = vec![
            base.config_dir().join("deskhand"),
            base.data_local_dir().join("deskhand"),
        ];
        let (config, data) = match env::var_os("DESKHAND_HOME").filter(|path| !path.is_empty()) {
            Some(path) => (
                create_private(path.as_ref())?,
                create_private(path.as_ref())?,
            ),
            None => (create_private(&own[0])?, create_private(&own[1])?),
        };
        if !own.contains(&data) {
            own.push(data.clone());
        }
        if cfg!(target_os = "macos") {
            // The page's drafts, whose place WebKit chooses: by the bundle, or else by the program.
            let pages = base.home_dir().join("Library/WebKit");
            own.extend(["app.deskhand.desktop", "deskhand-app"].map(|name| pages.join(name)));
        }
        // The input locks, and the cookies and buses of the assistant's own desks.
        own.extend(resolve_links(&runtime_folder()));
        // The file may be a link into a repository of the user's own.
        let settings = config.join(SETTINGS);
        own.extend(settings.is_symlink().then_some(settings));
        Ok(Self {
            home: base.home_dir().to_owned(),
            config,
            data,
            own,
        })
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join(SETTINGS)
    }

    pub(crate) fn cache(&self) -> PathBuf {
        self.data.join("cache")
    }

    pub(crate) fn desktop_consent(&self) -> PathBuf {
        self.data.join("desktop-consent")
    }

    pub(crate) fn settings(&self) -> SettingsFile {
        SettingsFile(self.settings_file())
    }
}

fn create_private(path: &Path) -> Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(path)
        .and_then(|()| resolve_links(path))
        .map_err(Error::unusable(path))
}
