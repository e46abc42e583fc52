//! Which folders can be workspaces, and the one in which new chats work.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};

use derive_new::new;
use deskhand_protocol::FolderKind;
use deskhand_tool::{Places, Protection, lock, resolve_links};
use directories::UserDirs;

use crate::{Error, Folders, Result};

#[derive(new)]
pub(crate) struct Workspaces {
    folders: Folders,
    /// From `--workspace`. It holds until the user picks another.
    #[new(into)]
    given: Mutex<Option<PathBuf>>,
}

impl Workspaces {
    pub fn places(&self, workspace: impl AsRef<Path>) -> Result<Places> {
        let (workspace, Folders { home, own, .. }) = (workspace.as_ref(), &self.folders);
        let mut places = Places::new(workspace, home, own).map_err(Error::unusable(workspace))?;
        places.cache = Some(self.folders.cache());
        Ok(places)
    }

    /// `path` with its links resolved, if it can be a workspace.
    pub fn checked(&self, path: &Path) -> Result<PathBuf> {
        let places = self.places(path)?;
        let problem = if !places.workspace.is_dir() {
            "is not a folder"
        } else if places.workspace.to_str().is_none() {
            "has a name that is not valid Unicode"
        } else if places.protection(&places.workspace) == Some(Protection::Own) {
            "holds Deskhand's own data"
        } else {
            return Ok(places.workspace);
        };
        let why = format!(
            "The workspace {} {problem}. Choose another.",
            path.display()
        );
        Err(Error::Failed(why))
    }

    /// For tools: checked, and with the settings' restrictions on files.
    pub fn restricted(&self, workspace: &Path) -> Result<Places> {
        let mut places = self.places(self.checked(workspace)?)?;
        places.restrictions = self.folders.settings().load()?.files;
        Ok(places)
    }

    pub fn default(&self) -> Result<PathBuf> {
        let saved = self.folders.settings().load()?.workspace;
        let given = lock(&self.given).clone();
        if let Some(folder) = given.or(saved.filter(|folder| folder.is_dir())) {
            return self.checked(&folder).map_err(Error::usage);
        }
        let folder = self.folders.home.join("Deskhand");
        fs::create_dir_all(&folder).map_err(Error::unusable(&folder))?;
        self.checked(&folder)
    }

    pub fn set_default(&self, folder: &Path) -> Result<()> {
        let folder = self.checked(folder)?.display().to_string();
        self.folders.settings().save(&[], "workspace", folder)?;
        lock(&self.given).take();
        Ok(())
    }
}

/// Documents, Downloads and Desktop, where the system has them, with their links resolved. A desktop
/// that has no such folder names the home instead, which is left out.
pub(crate) fn my_folders(places: &Places) -> Vec<(FolderKind, PathBuf)> {
    let system = UserDirs::new();
    let system = system.as_ref();
    let all = [
        (
            FolderKind::Documents,
            system.and_then(UserDirs::document_dir),
            "Documents",
        ),
        (
            FolderKind::Downloads,
            system.and_then(UserDirs::download_dir),
            "Downloads",
        ),
        (
            FolderKind::Desktop,
            system.and_then(UserDirs::desktop_dir),
            "Desktop",
        ),
    ];
    let found = all.into_iter().filter_map(|(kind, path, usual)| {
        let path = path.map_or_else(|| places.home.join(usual), PathBuf::from);
        Some((kind, resolve_links(&path).ok()?))
    });
    let is_usable = |path: &Path| {
        path.is_dir() && !places.home.starts_with(path) && places.protection(path).is_none()
    };
    found.filter(|(_, path)| is_usable(path)).collect()
}
