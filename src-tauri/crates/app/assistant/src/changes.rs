//! Changed files, and undo.

use std::path::{Path, PathBuf};

use deskhand_protocol::{Event, FileChange, TurnChanges, UndoReport, UndoScope, Update};
use deskhand_tool::{counted, limits, resolve_links, size};
use deskhand_undo::{Undo, UndoError};

use crate::{Assistant, Error, folders::unusable};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

impl Assistant {
    pub(crate) async fn changes(&self, chat: String) -> Result<Vec<TurnChanges>, Error> {
        self.history(move |undo| undo.changes(&chat)).await
    }

    pub(crate) async fn diff(
        &self,
        chat: String,
        turn: u32,
        path: String,
    ) -> Result<String, Error> {
        self.history(move |undo| undo.diff(&chat, turn, &path))
            .await
    }

    /// The model is told, or it would go on as if its changes were still there.
    pub(crate) async fn revert(
        &self,
        direction: Direction,
        chat: String,
        scope: UndoScope,
        keep: Vec<String>,
    ) -> Result<UndoReport, Error> {
        let conversation = self
            .store
            .is_conversation(&chat)?
            .then(|| self.lease(&chat))
            .transpose()?;
        let id = chat.clone();
        let report = self
            .history(move |undo| match direction {
                Direction::Undo => undo.undo_but(&id, &scope, &keep),
                Direction::Redo => undo.redo(&id, &scope),
            })
            .await?;
        if conversation.is_some() && !report.restored.is_empty() {
            let places = self
                .folders
                .places(Path::new(&self.store.chat(&chat)?.workspace))?;
            let names: Vec<String> = report
                .restored
                .iter()
                .map(|path| places.short(Path::new(path)))
                .collect();
            let entry = self.store.append(
                &chat,
                Event::Note {
                    text: note(direction, &names),
                },
            )?;
            self.front.update(Update::Entry {
                chat,
                entry: Box::new(entry),
            });
        }
        Ok(report)
    }

    /// The latest turn or call made from this workspace, or only its latest change to `file`.
    ///
    /// `keep` names what is to stay as it is. If it is empty, `choose` is shown the files that may be
    /// the user's own, and names some of those. Also gives what undo does not cover in that turn.
    pub async fn revert_latest(
        &self,
        direction: Direction,
        workspace: &Path,
        file: Option<&Path>,
        keep: &[PathBuf],
        choose: impl AsyncFnOnce(&[FileChange]) -> Result<Vec<String>, Error>,
    ) -> Result<(UndoReport, Vec<String>), Error> {
        let workspace = self.folders.workspace(workspace)?;
        let file = file.map(|file| named(&workspace, file)).transpose()?;
        let keep = keep.iter().map(|kept| named(&workspace, kept));
        let keep = keep.collect::<Result<Vec<_>, _>>()?;
        let place = file.as_ref().unwrap_or(&workspace).display();
        let nothing = Error::failed(match direction {
            Direction::Undo => format!(
                "There is nothing to undo in {place}. Undo keeps the latest {} days, within {}.",
                limits::UNDO_AGE.as_secs() / (24 * 60 * 60),
                size(limits::UNDO_BYTES)
            ),
            Direction::Redo => format!("Nothing was undone in {place}."),
        });
        let path = file.as_ref().map(|file| file.display().to_string());
        let latest = self.history(move |undo| match (direction, file) {
            (Direction::Undo, None) => undo.latest(&workspace),
            (Direction::Undo, Some(file)) => undo.latest_of(&workspace, &file),
            (Direction::Redo, None) => undo.latest_undone(&workspace),
            (Direction::Redo, Some(file)) => undo.latest_undone_of(&workspace, &file),
        });
        let (chat, turn) = latest.await?.ok_or(nothing)?;
        let (mut files, mut left_out) = (Vec::new(), Vec::new());
        if path.is_none() {
            let mut turns = self.changes(chat.clone()).await?.into_iter();
            if let Some(changes) = turns.find(|changes| changes.turn == turn) {
                (files, left_out) = (changes.files, changes.left_out);
            }
        }
        let is_listed =
            |kept: &&PathBuf| files.iter().any(|it| Path::new(&it.path).starts_with(kept));
        if let Some(kept) = keep.iter().find(|kept| !is_listed(kept)) {
            return Err(Error::Usage(format!(
                "Nothing was undone, because {} is not among the changes of the latest turn.",
                kept.display()
            )));
        }
        files.retain(|file| file.may_be_yours && !file.undone);
        let keep = match keep.is_empty() && !files.is_empty() && direction == Direction::Undo {
            true => choose(&files).await?,
            false => keep.iter().map(|kept| kept.display().to_string()).collect(),
        };
        let scope = path.map_or(UndoScope::Turn { turn }, |path| UndoScope::File {
            turn,
            path,
        });
        let keeps_nothing = keep.is_empty();
        let report = self.revert(direction, chat, scope, keep).await?;
        if report == UndoReport::default() && keeps_nothing {
            return Err(Error::failed(
                "This changed nothing, because another window or command line has just done the same.",
            ));
        }
        Ok((report, left_out))
    }

    /// From here on the user may be working beside whatever the chat left running.
    pub(crate) async fn end_turn_in_history(&self, chat: &str) {
        let chat = chat.to_owned();
        if let Err(error) = self.history(move |undo| undo.end_turn(&chat)).await {
            tracing::warn!("{error}");
        }
    }

    /// Off the async workers, as it reads and writes files of any size.
    pub(crate) async fn history<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Undo) -> Result<T, UndoError> + Send + 'static,
    ) -> Result<T, Error> {
        let undo = self.tools.undo.clone();
        tokio::task::spawn_blocking(move || work(&undo))
            .await
            .map_err(Error::failed)?
            .map_err(Error::failed)
    }
}

/// A link is meant itself, not what it leads to.
fn named(workspace: &Path, file: &Path) -> Result<PathBuf, Error> {
    let path = workspace.join(file);
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolve_links(folder).map(|folder| folder.join(name)),
        _ => resolve_links(&path),
    };
    resolved.map_err(|error| unusable(&path, &error))
}

fn note(direction: Direction, names: &[String]) -> String {
    let verb = match direction {
        Direction::Undo => "undid",
        Direction::Redo => "brought back",
    };
    format!("The user {verb} the changes to {}.", listed(names))
}

pub(crate) fn listed(names: &[String]) -> String {
    const NAMED: usize = 10;
    let (named, rest) = names.split_at(names.len().min(NAMED));
    let rest = if rest.is_empty() {
        String::new()
    } else {
        format!(" and {}", counted(rest.len(), "other"))
    };
    named.join(", ") + &rest
}
