//! Changing several files as one: all of them, or none.

use std::path::{Path, PathBuf};

use deskhand_documents::require_text_file;
use deskhand_fs::{Format, LineEnd, TextDiff, disk::Slot};
use deskhand_protocol::View;
use deskhand_tool::{Description, Effect, Output, ToolError, counted, size};
use deskhand_undo::Coverage;
use serde_json::{Value, json};

use crate::{
    limits,
    rewrite::{Original, last_seen, swap, within_limit},
    work::{Planning, Running, require_writable},
};

pub(crate) struct Change {
    path: PathBuf,
    name: String,
    old: Option<Original>,
    new: Option<Vec<u8>>,
    mode: Option<u32>,
    diff: TextDiff,
    /// Whether the model then knows all of the file.
    is_known: bool,
}

#[derive(Default)]
pub(crate) struct Batch {
    changes: Vec<Change>,
    bytes: u64,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// An absent `old` creates the file, and an absent `new` deletes it. What changes nothing is left out.
    pub fn add(
        &mut self,
        path: PathBuf,
        old: Option<Original>,
        new: Option<(&str, Format)>,
        mode: Option<u32>,
        cx: &Planning,
    ) -> Result<(), ToolError> {
        let bytes = new.map(|(text, format)| format.encode(text)).transpose();
        let bytes =
            bytes.map_err(|error| ToolError::invalid(format!("{}: {error}", path.display())))?;
        let mode = mode.filter(|mode| old.as_ref().is_none_or(|old| old.mode != *mode));
        if mode.is_none() && bytes.as_ref() == old.as_ref().map(|old| &old.bytes) {
            return Ok(());
        }
        if bytes.is_some() {
            require_text_file(&path, old.as_ref().map(|old| old.bytes.as_slice()))?;
        }
        let length = bytes.as_ref().map_or(0, Vec::len) as u64;
        within_limit(length, &path)?;
        cx.places.restrictions.writing(&path, length)?;
        (old.iter()).try_for_each(|old| require_writable(old.mode, &path))?;
        self.bytes += length.max(old.as_ref().map_or(0, |old| old.bytes.len() as u64));
        if self.changes.len() == limits::FILES_CHANGED_AT_ONCE
            || self.bytes > limits::BYTES_CHANGED_AT_ONCE
        {
            return Err(ToolError::over_limit(format!(
                "One call changes at most {} files and {}. Do it in parts.",
                limits::FILES_CHANGED_AT_ONCE,
                size(limits::BYTES_CHANGED_AT_ONCE)
            )));
        }
        let name = cx.places.short(&path);
        let line_end = old.as_ref().map_or(LineEnd::Lf, |old| old.line_end);
        let texts = [
            old.as_ref().map(|old| old.text.as_str()),
            new.map(|(text, _)| text),
        ];
        let [before, after] = texts.map(|text| text.map(|text| line_end.plain(text)));
        let named = Some(name.as_str());
        self.changes.push(Change {
            diff: TextDiff::new(named.zip(before.as_deref()), named.zip(after.as_deref())),
            is_known: last_seen(&path, cx) == old.as_ref().map(|old| old.hash),
            new: bytes,
            path,
            name,
            old,
            mode,
        });
        Ok(())
    }

    /// "notes.md", or "3 files".
    pub fn what(&self) -> String {
        match self.changes.as_slice() {
            [one] => one.name.clone(),
            all => counted(all.len(), "file"),
        }
    }

    pub fn diff(&self) -> String {
        self.changes
            .iter()
            .map(|change| change.diff.unified.as_str())
            .collect()
    }

    pub fn describe(&self, summary: String, cx: &Planning) -> (Description, Coverage) {
        let paths: Vec<PathBuf> = self.changes.iter().map(|it| it.path.clone()).collect();
        let coverage = cx.undo.coverage_of_entries(&paths, &cx.places);
        let mut description = Description::new(summary).undo(coverage.undoable.clone());
        for change in &self.changes {
            let (path, old) = (&change.path, change.old.as_ref());
            description = description
                .effect(Effect::Write(path.clone()))
                .path(change.verbs().0, path);
            if let Some(mode) = change.mode {
                description = description.fact("Mode", format!("{mode:o}"));
            }
            if old.is_some_and(|old| old.has_other_names) {
                description = description.warning(format!(
                    "The other hard links of {} will keep the old content.",
                    change.name
                ));
            }
            let hashes = (
                old.map(|old| old.hash),
                change.new.as_deref().map(blake3::hash),
            );
            description.witness += &format!("{hashes:?}");
        }
        (description.diff(self.diff()), coverage)
    }

    pub fn write(&self, coverage: &Coverage, cx: &Running) -> Result<(), ToolError> {
        let absent = |folder: &&Path| folder.symlink_metadata().is_err();
        let above = self
            .changes
            .iter()
            .map(|it| it.path.ancestors().skip(1).take_while(absent));
        let mut new_folders: Vec<&Path> = above.flatten().collect();
        new_folders.sort_unstable();
        let _alone = cx.undo.rewrite_alone();
        cx.recorded(coverage, || {
            for (at, change) in self.changes.iter().enumerate() {
                let expected = change.old.as_ref().map(|old| old.hash);
                let written = match cx.is_stopped() {
                    true => Err(ToolError::stopped()),
                    false => swap(&change.path, expected, change.new.as_deref(), change.mode),
                };
                written.map_err(|error| take_back(&self.changes[..at], &new_folders, error))?;
            }
            Ok(())
        })?;
        for change in self.changes.iter().filter(|change| change.is_known) {
            if let Some(bytes) = &change.new {
                let _ = cx
                    .undo
                    .note_seen(&cx.origin.chat, &change.path, blake3::hash(bytes));
            }
        }
        Ok(())
    }

    /// A line for each file under `headline`. `is_done` is false for a trial.
    pub fn output(&self, headline: String, is_done: bool) -> Output {
        let (mut added, mut removed, mut lines, mut files) =
            (0, 0, String::new(), Vec::<Value>::new());
        for change in &self.changes {
            let (counts, (verb, done)) = (change.diff.lines, change.verbs());
            (added, removed) = (added + counts.added, removed + counts.removed);
            let word = if is_done {
                done.into()
            } else {
                format!("Would {}", verb.to_lowercase())
            };
            lines += &format!(
                "\n{word} {}: +{} −{}",
                change.name, counts.added, counts.removed
            );
            files.push(json!({
                "path": change.path.to_string_lossy(),
                "change": done.to_lowercase(),
                "added": counts.added,
                "removed": counts.removed,
            }));
        }
        let mut output = Output::new(
            format!("{headline}, +{added} −{removed}"),
            format!("{headline}.{lines}"),
        )
        .data(json!({ "written": is_done, "files": files, "added": added, "removed": removed }));
        let diff = self.diff();
        output.view = (!diff.is_empty()).then_some(View::Diff { diff });
        output
    }
}

impl Change {
    fn verbs(&self) -> (&'static str, &'static str) {
        match (&self.old, &self.new) {
            (None, _) => ("Create", "Created"),
            (_, None) => ("Delete", "Deleted"),
            _ => ("Edit", "Edited"),
        }
    }
}

/// From memory and not from the history, which may be out of order, and which would also take
/// back what the user saved meanwhile.
fn take_back(written: &[Change], new_folders: &[&Path], mut error: ToolError) -> ToolError {
    let stuck = written.iter().rev().filter(|change| {
        let (old, expected) = (change.old.as_ref(), change.new.as_deref().map(blake3::hash));
        let (bytes, mode) = (old.map(|old| old.bytes.as_slice()), old.map(|old| old.mode));
        swap(&change.path, expected, bytes, mode).is_err()
    });
    let stuck: Vec<&str> = stuck.map(|change| change.name.as_str()).collect();
    for folder in new_folders.iter().rev() {
        let _ = Slot::open(folder).and_then(|slot| slot.folder().and_then(|_| slot.remove()));
    }
    error.message += &match stuck.is_empty() {
        true => " No file was changed.".into(),
        false => format!(
            " These were changed already, and could not be put back: {}. Undo restores them.",
            stuck.join(", ")
        ),
    };
    error
}
