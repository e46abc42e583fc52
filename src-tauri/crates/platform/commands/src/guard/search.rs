//! Finding what is protected by its name: credentials such as `.env`, and git's controls.

use std::{
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use deskhand_process::{Confinement, Reach};
use deskhand_tool::{Places, Protection};
use rayon::prelude::*;

use super::{
    git,
    listing::{is_notable, notable_entries},
};
use crate::limits;

/// Installed or generated, and huge.
const SKIPPED: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];

const FOLDERS_AT_A_TIME: usize = 64;

#[derive(Default)]
pub(super) struct Found {
    pub credentials: Vec<PathBuf>,
    pub git_folders: Vec<PathBuf>,
    /// What makes git run something, present or not, each with the `.git` that it belongs to.
    pub git_controls: Vec<(PathBuf, PathBuf)>,
    /// Folders that a build or an install may have made.
    pub generated: Vec<PathBuf>,
    pub cut_short: bool,
}

impl Found {
    /// Searches what can be read of these folders, the upper levels of each first.
    pub fn search(roots: &[PathBuf], places: &Places, confinement: &Confinement) -> Self {
        let roots: HashSet<&PathBuf> = roots.iter().collect();
        let mut all = Self::default();
        for root in &roots {
            all.descend(root, &roots, places, confinement);
        }
        all
    }

    /// Each root is searched by itself, as the search of an outer one may never get to it.
    fn descend(
        &mut self,
        root: &Path,
        roots: &HashSet<&PathBuf>,
        places: &Places,
        confinement: &Confinement,
    ) {
        let (mut level, mut room) = (vec![root.to_owned()], limits::GUARDED_FOLDERS);
        while !level.is_empty() {
            self.cut_short |= level.len() > room;
            level.truncate(room);
            room -= level.len();
            let list = |folders: &[PathBuf]| {
                let mut found = Self::default();
                let inside = folders
                    .iter()
                    .flat_map(|it| found.list(it, places, confinement));
                (inside.collect::<Vec<_>>(), found)
            };
            // A small workspace is not worth waking the threads for.
            let parts = match level.len() > FOLDERS_AT_A_TIME {
                true => level.par_chunks(FOLDERS_AT_A_TIME).map(list).collect(),
                false => vec![list(&level)],
            };
            level.clear();
            for (inside, found) in parts {
                level.extend(inside.into_iter().filter(|it| !roots.contains(it)));
                self.credentials.extend(found.credentials);
                self.git_folders.extend(found.git_folders);
                self.git_controls.extend(found.git_controls);
                self.generated.extend(found.generated);
            }
        }
    }

    /// Returns the folders to go on with.
    fn list(&mut self, folder: &Path, places: &Places, confinement: &Confinement) -> Vec<PathBuf> {
        let (mut folders, mut is_tagged) = (Vec::new(), false);
        let reach = confinement.reach(folder);
        if reach == Reach::Hidden {
            return folders;
        }
        for (name, is_folder) in notable_entries(folder).iter() {
            let (path, is_folder) = (folder.join(name), *is_folder);
            is_tagged |= name == "CACHEDIR.TAG";
            if reach == Reach::Write && name == "node_modules" {
                self.generated.push(path.clone());
            } else if reach == Reach::Write && (name == "CACHEDIR.TAG" || name == "pyvenv.cfg") {
                self.generated.push(folder.into());
            }
            if name.eq_ignore_ascii_case(".git") {
                self.repository(&path);
            } else if name == "HEAD"
                && ["objects", "commondir"]
                    .iter()
                    .any(|part| folder.join(part).exists())
            {
                // git takes such a folder for a bare repository, whatever its name.
                self.repository(folder);
            } else if is_credential(name, is_folder, places) {
                self.credentials.push(path);
            } else if is_folder && !SKIPPED.iter().any(|skipped| name == skipped) {
                folders.push(path);
            }
        }
        // By name as well, or a command could plant the tag to hide a folder from this search.
        let is_usual = |name: &OsStr| name == "target" || name.as_encoded_bytes().starts_with(b".");
        if is_tagged && folder.file_name().is_some_and(is_usual) {
            folders.clear();
        }
        folders
    }

    fn repository(&mut self, dot_git: &Path) {
        let folders = git::folders_of(dot_git);
        let controls = git::controls(dot_git, &folders).into_iter();
        self.git_controls
            .extend(controls.map(|path| (path, dot_git.into())));
        self.git_folders.extend(folders);
    }
}

fn is_credential(name: &OsStr, is_folder: bool, places: &Places) -> bool {
    // A folder named `.env` is Python's.
    is_notable(name)
        && !(is_folder && name.as_encoded_bytes().starts_with(b".env"))
        && places.protection(Path::new(name)) == Some(Protection::Credentials)
}
