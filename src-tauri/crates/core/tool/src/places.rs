//! The workspace and the home, and what a path that a tool is given means among them.

use std::{
    io,
    path::{Component, Path, PathBuf, Prefix},
};

use crate::{
    Protection, Restrictions, ToolError, links,
    look_alikes::LookAlikes,
    protection::{in_home, is_process_state, protection_by_name, protection_in_home},
    resolve_links,
    spelling::{DATA_VOLUME, HERE},
};

/// All absolute, with links resolved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Places {
    pub workspace: PathBuf,
    pub home: PathBuf,
    /// Deskhand's own settings and data.
    pub own: Vec<PathBuf>,
    /// Among its own: where tools keep what they worked out from files.
    pub cache: Option<PathBuf>,
    pub restrictions: Restrictions,
    /// Where the home's credentials and start-up files really are, if they are links.
    linked: Vec<(PathBuf, Protection)>,
    listed: Option<LookAlikes>,
}

impl Places {
    pub fn new(workspace: &Path, home: &Path, own: &[PathBuf]) -> io::Result<Self> {
        let mut places = Self {
            workspace: resolve_links(workspace)?,
            home: resolve_links(home)?,
            own: own
                .iter()
                .map(|path| resolve_links(path))
                .collect::<io::Result<_>>()?,
            cache: None,
            restrictions: Restrictions::default(),
            linked: Vec::new(),
            listed: None,
        };
        places.linked = in_home()
            .filter(|(place, _)| leads_through_a_link(&places.home, place))
            .filter_map(|(place, protection)| {
                Some((resolve_links(&places.home.join(place)).ok()?, protection))
            })
            .collect();
        Ok(places)
    }

    /// A copy that lists each folder only once, for one plan of many paths.
    pub fn for_one_plan(&self) -> Self {
        Self {
            listed: Some(LookAlikes::default()),
            ..self.clone()
        }
    }

    /// Where `path` really leads: from the workspace or `~`, through every link. It need not exist.
    /// A name that is not there means the one that looks the same, if there is one.
    pub fn resolve(&self, path: &str) -> Result<PathBuf, ToolError> {
        let path = self.absolute(path)?;
        let twins = self.listed.clone().unwrap_or_default();
        links::resolve(&path, Some(&twins)).map_err(|error| ToolError::io("follow", &path, &error))
    }

    /// Like [`Self::resolve`], but a link at the end is the thing meant, as in a move or a delete.
    pub fn resolve_entry(&self, path: &str) -> Result<PathBuf, ToolError> {
        let path = self.absolute(path)?;
        let twins = self.listed.clone().unwrap_or_default();
        let resolve = |path| links::resolve(path, Some(&twins));
        match (path.parent(), path.file_name()) {
            // A short name, such as `SSH~1`, is no link, and must not hide what it stands for.
            (_, Some(name))
                if cfg!(windows)
                    && name.as_encoded_bytes().contains(&b'~')
                    && !path.is_symlink() =>
            {
                resolve(&path)
            }
            (Some(parent), Some(name)) => {
                resolve(parent).and_then(|parent| Ok(parent.join(twins.meant(&parent, name)?)))
            }
            _ => resolve(&path),
        }
        .map_err(|error| ToolError::io("follow", &path, &error))
    }

    fn absolute(&self, path: &str) -> Result<PathBuf, ToolError> {
        if path.is_empty() || path.contains('\0') {
            return Err(ToolError::invalid(
                "The path is empty or holds a NUL character. Name a file or a folder.",
            ));
        }
        let path = match Path::new(path).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => self.workspace.join(path),
        };
        let plain = HERE.plain(path.clone());
        let path = plain.map_err(|why| {
            ToolError::invalid(format!("{} cannot be used: {why}.", path.display()))
        })?;
        // Merely to look at a share is to contact its host, and to sign in there.
        if let Some(share) = share_of(&path)
            && ![&self.workspace, &self.home]
                .iter()
                .any(|known| within(known, share))
        {
            return Err(ToolError::denied(format!(
                "Denied. {} is a network share. Ask the user to choose a folder on it as the workspace.",
                share.display()
            )));
        }
        Ok(path)
    }

    /// For a summary: relative inside the workspace, `~/…` inside the home.
    pub fn short(&self, path: &Path) -> String {
        match (
            path.strip_prefix(&self.workspace),
            path.strip_prefix(&self.home),
        ) {
            (Ok(rest), _) if !rest.as_os_str().is_empty() => rest.display().to_string(),
            (_, Ok(rest)) if !rest.as_os_str().is_empty() => {
                Path::new("~").join(rest).display().to_string()
            }
            _ => path.display().to_string(),
        }
    }

    pub fn protection(&self, path: &Path) -> Option<Protection> {
        if self.own.iter().any(|own| within(path, own)) || is_process_state(path) {
            return Some(Protection::Own);
        }
        let linked = || self.linked.iter().find(|(place, _)| within(path, place));
        below(path, &self.home)
            .and_then(protection_in_home)
            .or_else(|| linked().map(|(_, protection)| *protection))
            .or_else(|| protection_by_name(path))
    }

    /// The protection of a known place inside `folder`. Names such as `.env` need a walk instead.
    pub fn protection_inside(&self, folder: &Path) -> Option<Protection> {
        let holds_all = cfg!(target_os = "macos") && within(DATA_VOLUME.as_ref(), folder);
        if holds_all || self.own.iter().any(|own| within(own, folder)) {
            return Some(Protection::Own);
        }
        let is_git = folder
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case(".git"));
        // A start-up place that is not there yet still counts among the settings, where to make it
        // is to plant it. Among the user's documents it would cast doubt on every ordinary write.
        let is_among_settings = |place: &Path| {
            let first = below(place, &self.home).and_then(|it| it.iter().next());
            !first.is_some_and(|it| it == "Documents" || it == "OneDrive")
        };
        let counts = |place: &Path, protection| {
            protection == Protection::StartUp && is_among_settings(place)
                || !place
                    .symlink_metadata()
                    .is_err_and(|it| it.kind() == io::ErrorKind::NotFound)
                || !folder.is_dir()
        };
        self.protected()
            .find(|(place, protection)| within(place, folder) && counts(place, *protection))
            .map(|(_, protection)| protection)
            .or(is_git.then_some(Protection::StartUp))
    }

    /// The credentials and start-up files at fixed places, whether or not they exist.
    pub fn protected(&self) -> impl Iterator<Item = (PathBuf, Protection)> {
        let in_home = in_home().map(|(place, protection)| (self.home.join(place), protection));
        in_home.chain(self.linked.iter().cloned())
    }
}

/// The `\\host\share` that a Windows path starts with.
fn share_of(path: &Path) -> Option<&Path> {
    match path.components().next()? {
        Component::Prefix(start) if !matches!(start.kind(), Prefix::Disk(_)) => {
            Some(start.as_os_str().as_ref())
        }
        _ => None,
    }
}

/// Most places do not exist, and are ruled out at their first part.
fn leads_through_a_link(home: &Path, place: &Path) -> bool {
    let mut path = home.to_owned();
    let mut on_the_way = place.iter().map_while(|part| {
        path.push(part);
        path.symlink_metadata().ok()
    });
    on_the_way.any(|it| it.is_symlink())
}

/// Ignores case, as the usual file systems of macOS and Windows do. Only for refusing.
pub(crate) fn within(path: &Path, folder: &Path) -> bool {
    below(path, folder).is_some()
}

/// The rest of a path that is [`within`] the folder.
fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let mut parts = path.iter();
    let is_next = |part| {
        parts
            .next()
            .is_some_and(|other| HERE.may_be_same(other, part))
    };
    folder.iter().all(is_next).then_some(parts.as_path())
}
