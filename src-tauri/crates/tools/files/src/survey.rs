//! What a file or a whole folder holds, for the plan of a move, a copy or a delete.

use std::path::{Path, PathBuf};

use deskhand_fs::disk::{self, Folder, Metadata};
use deskhand_tool::{Effect, Places, ToolError, counted, size};

use crate::work::failure;

#[derive(Default)]
pub(crate) struct Survey {
    pub is_folder: bool,
    pub extent: Extent,
    /// Relative paths, each folder before its content.
    pub inside: Vec<PathBuf>,
    /// A named pipe, a socket or a device, if there is one.
    pub special: Option<PathBuf>,
    /// Changes if anything in it does.
    pub witness: String,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extent {
    pub files: usize,
    pub folders: usize,
    pub bytes: u64,
}

impl Survey {
    pub fn of(root: &Path, metadata: &Metadata) -> Result<Self, ToolError> {
        let (mut survey, mut witness) = (Self::default(), blake3::Hasher::new());
        let mut visit = |path: &Path, metadata: &Metadata| {
            witness.update(path.as_os_str().as_encoded_bytes());
            witness.update(disk::witness(metadata).as_bytes());
            if let Some(inside) = path.strip_prefix(root).ok().filter(|_| path != root) {
                survey.inside.push(inside.into());
                survey.extent.folders += usize::from(metadata.is_dir());
            }
            survey.extent.files += usize::from(!metadata.is_dir());
            if metadata.is_file() {
                survey.extent.bytes = survey.extent.bytes.saturating_add(metadata.len());
            } else if !metadata.is_dir() && !metadata.is_symlink() {
                survey.special = Some(path.into());
            }
            Ok(())
        };
        visit(root, metadata)
            .and_then(|()| match metadata.is_dir() {
                true => Folder::open(root)?.walk(root, &mut visit),
                false => Ok(()),
            })
            .map_err(failure("look through", root))?;
        survey.is_folder = metadata.is_dir();
        survey.witness = witness.finalize().to_string();
        Ok(survey)
    }

    /// The outermost entries that are, or would be, protected with the folder at `root`.
    ///
    /// Policy judges paths and walks no folder, so each of these needs an effect of its own.
    pub fn protected(&self, root: &Path, places: &Places) -> Vec<PathBuf> {
        let mut protected: Vec<PathBuf> = Vec::new();
        for path in self.inside.iter().map(|inside| root.join(inside)) {
            let is_covered = protected.last().is_some_and(|last| path.starts_with(last));
            if !is_covered && places.protection(&path).is_some() {
                protected.push(path);
            }
        }
        protected
    }

    /// "1.5 KiB", or "3 files and 1 folder, 1.5 KiB".
    pub fn words(&self) -> String {
        let (files, bytes) = (counted(self.extent.files, "file"), size(self.extent.bytes));
        match self.extent.folders {
            _ if !self.is_folder => bytes,
            _ if self.inside.is_empty() => "an empty folder".into(),
            0 => format!("{files}, {bytes}"),
            folders => format!("{files} and {}, {bytes}", counted(folders, "folder")),
        }
    }
}

/// Refuses to take away the folder that everything else stands in.
pub(crate) fn require_removable(path: &Path, places: &Places) -> Result<(), ToolError> {
    match places.workspace.starts_with(path) || places.home.starts_with(path) {
        false => Ok(()),
        true => Err(ToolError::invalid(format!(
            "{} is or holds the workspace or the home folder. Name what is inside it instead.",
            path.display()
        ))),
    }
}

impl Survey {
    /// The gate sees a folder, and not the files that go with it. They are deleted without a `to`.
    pub fn check_restrictions(
        &self,
        from: &Path,
        to: Option<&Path>,
        places: &Places,
    ) -> Result<(), ToolError> {
        let restrictions = &places.restrictions;
        if restrictions.is_empty() {
            return Ok(());
        }
        let joined = |root: &Path, inner: &Path| -> PathBuf { root.iter().chain(inner).collect() };
        for inner in [Path::new("")]
            .into_iter()
            .chain(self.inside.iter().map(PathBuf::as_path))
        {
            let file = joined(from, inner);
            match (file.symlink_metadata(), to) {
                (Ok(found), Some(to)) if found.is_file() => {
                    restrictions.reading(&file, 0)?;
                    restrictions.writing(&joined(to, inner), found.len())?;
                }
                (Ok(_), None) => restrictions.check(&Effect::Write(file))?,
                _ => {}
            }
        }
        Ok(())
    }
}
