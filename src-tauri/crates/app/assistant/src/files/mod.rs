//! The files that a chat made, changed or found, for the user to look at and to open.
//!
//! The page is not trusted. It gets the content of a file only if the chat may read it unasked or
//! has changed it, or after a yes in the native dialog. It never gets a protected or denied one.

mod preview;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use derive_new::new;
use deskhand_protocol::{FileContent, FileInfo, FilePreview};
use deskhand_tool::{Decision, Description, Effect, Protection, Session, Term, lock};
use deskhand_tools_system::{open_file, opens};

use crate::{Error, Result, changes::Changes, turns::Sessions, ui::Ui};

#[derive(new)]
pub(crate) struct Files {
    sessions: Arc<Sessions>,
    changes: Arc<Changes>,
    ui: Arc<Ui>,
    /// What the user has let the page see, until Deskhand ends.
    #[new(default)]
    confirmed: Mutex<HashSet<PathBuf>>,
}

impl Files {
    /// Those of `paths` that are there, each once.
    pub fn locate(&self, chat: &str, paths: &[String]) -> Result<Vec<FileInfo>> {
        let session = self.sessions.unrecorded(chat, None)?;
        let found = paths.iter().filter_map(|path| find(&session, path).ok());
        let found = std::collections::BTreeSet::from_iter(found);
        Ok(found.iter().map(|path| info(path)).collect())
    }

    pub async fn open(&self, chat: &str, path: &str, reveal: bool) -> Result<()> {
        let path = find(&self.sessions.unrecorded(chat, None)?, path)?;
        Ok(open_file(&path, reveal).await?)
    }

    pub async fn preview(&self, chat: &str, path: &str) -> Result<FilePreview> {
        let session = self.sessions.unrecorded(chat, None)?;
        let path = find(&session, path)?;
        let shown = match self.objection(chat, &session, &path).await? {
            Some(why) => Err(Error::failed(why)),
            None => {
                self.sessions.learn_keys(&session).await;
                preview::of(&path, &session).await
            }
        };
        let unshown = |error: Error| FileContent::Unshown {
            why: error.to_string(),
        };
        let (content, is_part) = shown.unwrap_or_else(|error| (unshown(error), false));
        let file = info(&path);
        Ok(FilePreview {
            file,
            content,
            is_part,
        })
    }

    async fn objection(&self, chat: &str, session: &Session, path: &Path) -> Result<Option<&str>> {
        if session.places.protection(path).is_some() {
            return Ok(Some(
                "It may hold passwords, keys or settings of your system, so it is not shown here.",
            ));
        }
        let read = [Effect::Read(path.into())];
        session.places.restrictions.check(&read[0])?;
        if session.permissions().allows(&read) || lock(&self.confirmed).contains(path) {
            return Ok(None);
        }
        let changed = self.changes.list(chat).await?;
        if (changed.iter().flat_map(|turn| &turn.files)).any(|it| Path::new(&it.path) == path) {
            return Ok(None);
        }
        let name = session.places.short(path);
        let description = Description::new(format!("Show {name} in the side panel"))
            .path(if path.is_dir() { "Folder" } else { "File" }, path)
            .fact("Who sees it", "only you, and not the model");
        if !self.ui.confirm(description, Term::Once).await {
            return Ok(Some("You chose not to show it here."));
        }
        lock(&self.confirmed).insert(path.into());
        Ok(None)
    }
}

/// Whether a denied file or one of Deskhand's own is there, the page does not learn.
fn find(session: &Session, written: &str) -> Result<PathBuf> {
    let (places, path) = (&session.places, session.places.resolve(written)?);
    let decision = session
        .permissions()
        .judge(&[Effect::Read(path.clone())], false);
    let name = places.short(&path);
    if matches!(decision, Decision::Deny(_)) || places.protection(&path) == Some(Protection::Own) {
        return Err(Error::failed(format!("{name} is off limits to Deskhand.")));
    }
    match path.is_file() || path.is_dir() {
        true => Ok(path),
        false => Err(Error::failed(format!("{name} is no longer there."))),
    }
}

fn info(path: &Path) -> FileInfo {
    FileInfo {
        path: path.display().to_string(),
        is_folder: path.is_dir(),
        opens: opens(path),
    }
}
