//! Changed files, and undo.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use derive_new::new;
use deskhand_protocol::{Event, FileChange, TurnChanges, UndoReport, UndoScope};
use deskhand_store::Store;
use deskhand_tool::{counted, resolve_links, size};

use crate::{Error, Result, chats::Chats, limits, tools::Toolbox, workspaces::Workspaces};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// What to undo or redo.
pub struct LatestChange {
    pub chat: String,
    pub scope: UndoScope,
    /// What is to stay as it is, by its full path.
    pub keep: Vec<String>,
    /// The files that the user may have changed themselves.
    pub uncertain: Vec<FileChange>,
    /// What undo does not cover in that turn.
    pub left_out: Vec<String>,
}

#[derive(new)]
pub(crate) struct Changes {
    store: Arc<Store>,
    chats: Arc<Chats>,
    workspaces: Arc<Workspaces>,
    toolbox: Arc<Toolbox>,
}

impl Changes {
    pub async fn list(&self, chat: &str) -> Result<Vec<TurnChanges>> {
        let chat = chat.to_owned();
        self.toolbox.history(move |undo| undo.changes(&chat)).await
    }

    /// The model is told, or it would go on as if its changes were still there.
    pub async fn revert(
        &self,
        direction: Direction,
        chat: &str,
        scope: UndoScope,
        keep: Vec<String>,
    ) -> Result<UndoReport> {
        let (id, is_conversation) = (chat.to_owned(), self.store.is_conversation(chat)?);
        let _lease = (is_conversation.then(|| self.chats.lease(chat))).transpose()?;
        let reverting = self.toolbox.history(move |undo| match direction {
            Direction::Undo => undo.undo_but(&id, &scope, &keep),
            Direction::Redo => undo.redo(&id, &scope),
        });
        let report = reverting.await?;
        if is_conversation && !report.restored.is_empty() {
            let verb = match direction {
                Direction::Undo => "undid",
                Direction::Redo => "brought back",
            };
            let names = listed(&self.short_names(chat, report.restored.clone())?);
            let text = format!("The user {verb} the changes to {names}.");
            let shown = Some(format!("You {verb} the changes to {names}."));
            self.chats.append(chat, Event::Note { text, shown })?;
        }
        Ok(report)
    }

    /// A new version of a chat forgets the old one's words, but the files stay as that left them.
    pub async fn note_on_turns_after(&self, chat: &str, turn: u32) -> Result<Option<String>> {
        let turns = self.list(chat).await?.into_iter();
        let files = turns.filter(|it| it.turn > turn).flat_map(|it| it.files);
        let paths = files.filter(|it| !it.undone).map(|it| it.path).collect();
        let names = BTreeSet::from_iter(self.short_names(chat, paths)?);
        Ok((!names.is_empty()).then(|| {
            let names = listed(&Vec::from_iter(names));
            format!("Another version of this chat changed {names}. That has not been undone.")
        }))
    }

    fn short_names(&self, chat: &str, paths: Vec<String>) -> Result<Vec<String>> {
        let places = self.workspaces.places(self.store.chat(chat)?.workspace)?;
        Ok(paths.iter().map(|it| places.short(it.as_ref())).collect())
    }

    /// The latest turn or call made from this workspace, or only its latest change to `file`.
    pub async fn latest(
        &self,
        direction: Direction,
        workspace: &Path,
        file: Option<&Path>,
        keep: &[PathBuf],
    ) -> Result<LatestChange> {
        let workspace = self.workspaces.checked(workspace)?;
        let file = file.map(|file| named(&workspace, file)).transpose()?;
        let keep = keep.iter().map(|kept| named(&workspace, kept));
        let keep = keep.collect::<Result<Vec<_>>>()?;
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
        let latest = self.toolbox.history(move |undo| match (direction, file) {
            (Direction::Undo, None) => undo.latest(&workspace),
            (Direction::Undo, Some(file)) => undo.latest_of(&workspace, &file),
            (Direction::Redo, None) => undo.latest_undone(&workspace),
            (Direction::Redo, Some(file)) => undo.latest_undone_of(&workspace, &file),
        });
        let (chat, turn) = latest.await?.ok_or(nothing)?;
        let (mut files, mut left_out) = (Vec::new(), Vec::new());
        if path.is_none() {
            let mut turns = self.list(&chat).await?.into_iter();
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
        Ok(LatestChange {
            chat,
            scope: match path {
                None => UndoScope::Turn { turn },
                Some(path) => UndoScope::File { turn, path },
            },
            keep: keep.iter().map(|kept| kept.display().to_string()).collect(),
            uncertain: files,
            left_out,
        })
    }
}

/// A link is meant itself, not what it leads to.
fn named(workspace: &Path, file: &Path) -> Result<PathBuf> {
    let path = workspace.join(file);
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolve_links(folder).map(|folder| folder.join(name)),
        _ => resolve_links(&path),
    };
    resolved.map_err(Error::unusable(&path))
}

fn listed(names: &[String]) -> String {
    const NAMED: usize = 10;
    match names.split_at(names.len().min(NAMED)) {
        (named, []) => named.join(", "),
        (named, rest) => format!("{} and {}", named.join(", "), counted(rest.len(), "other")),
    }
}
