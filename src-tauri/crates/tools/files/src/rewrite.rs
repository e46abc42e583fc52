//! Giving a file new content: what the tools that write text share.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use deskhand_documents::require_text_file;
use deskhand_fs::{
    Format, LineEnd, TextDiff,
    disk::{self, Slot},
};
use deskhand_protocol::View;
use deskhand_tool::{Description, Effect, Output, ToolError, size, size_past};
use deskhand_undo::Coverage;
use serde_json::json;

use crate::{
    limits,
    work::{Plan, Planning, Running, confirm, failure, require_file, require_writable},
};

/// A file as it was when the plan was made.
pub(crate) struct Original {
    pub bytes: Vec<u8>,
    /// Absent if it is binary.
    pub format: Option<Format>,
    pub text: String,
    pub line_end: LineEnd,
    pub hash: blake3::Hash,
    pub mode: u32,
    pub has_other_names: bool,
}

pub(crate) struct Rewrite {
    path: PathBuf,
    bytes: Vec<u8>,
    replaces: Option<blake3::Hash>,
    /// Whether the model then knows all of the file, so that a later change must be read first.
    is_known: bool,
    diff: TextDiff,
    done: &'static str,
    coverage: Coverage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum How {
    Overwrite,
    Append,
    Edit,
}

impl Original {
    /// `None` if there is no such file yet.
    pub fn read(
        path: &Path,
        named: Option<Format>,
        cx: &Planning,
    ) -> Result<Option<Self>, ToolError> {
        let original = Self::look_at(path, named, Effect::Write, cx)?;
        require_text_file(path, original.as_ref().map(|it| it.bytes.as_slice()))?;
        (original.iter()).try_for_each(|original| require_writable(original.mode, path))?;
        Ok(original)
    }

    pub fn look_at(
        path: &Path,
        named: Option<Format>,
        effect: fn(PathBuf) -> Effect,
        cx: &Planning,
    ) -> Result<Option<Self>, ToolError> {
        let Some(metadata) = cx.look(path, effect)? else {
            return Ok(None);
        };
        require_file(&metadata, path)?;
        within_limit(metadata.len(), path)?;
        let bytes =
            (Slot::open(path).and_then(|slot| content(&slot))).map_err(failure("read", path))?;
        let format = Format::of(&bytes, true, named);
        let text = format
            .map(|format| format.decode(&bytes))
            .unwrap_or_default();
        Ok(Some(Self {
            hash: blake3::hash(&bytes),
            line_end: LineEnd::of(&text),
            mode: disk::mode(&metadata),
            has_other_names: disk::has_other_names(&metadata),
            bytes,
            format,
            text,
        }))
    }

    pub fn text_format(&self, path: &Path) -> Result<Format, ToolError> {
        self.format.ok_or_else(|| {
            ToolError::invalid(format!(
                "{} is a binary file. If it is text after all, give its `encoding`.",
                path.display()
            ))
        })
    }

    /// Its format, if decoding and encoding again gives the same bytes.
    pub fn faithful_format(&self, path: &Path) -> Result<Format, ToolError> {
        let format = self.text_format(path)?;
        match format.encode(&self.text) {
            Ok(bytes) if bytes == self.bytes => Ok(format),
            _ => Err(ToolError::invalid(format!(
                "{} has bytes that are not {}, which an edit would destroy. Give file_edit its `encoding`; \"latin1\" keeps any bytes.",
                path.display(),
                format.encoding.name()
            ))),
        }
    }

    pub fn require_unchanged(&self, path: &Path, cx: &Planning) -> Result<(), ToolError> {
        match last_seen(path, cx) {
            Some(seen) if seen != self.hash => Err(changed(path)),
            _ => Ok(()),
        }
    }
}

/// Without a history to ask, the dialog warns that undo is out, and still shows the true diff.
pub(crate) fn last_seen(path: &Path, cx: &Planning) -> Option<blake3::Hash> {
    cx.undo.last_seen(&cx.chat, path).ok().flatten()
}

fn changed(path: &Path) -> ToolError {
    ToolError::failed(format!(
        "{} has changed since you read it, so nothing was written. Read it again, and keep what is new.",
        path.display()
    ))
}

pub(crate) fn within_limit(bytes: u64, path: &Path) -> Result<(), ToolError> {
    match bytes <= limits::WRITE_BYTES {
        true => Ok(()),
        false => Err(ToolError::over_limit(format!(
            "{} comes to {}, and the limit for a write or an edit is {}. Use a command instead.",
            path.display(),
            size_past(bytes, limits::WRITE_BYTES),
            size(limits::WRITE_BYTES)
        ))),
    }
}

fn content(slot: &Slot) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (slot.file()?.take(limits::WRITE_BYTES + 1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Puts `bytes` at `path`, or removes the file, provided that its content is still `expected`.
pub(crate) fn swap(
    path: &Path,
    expected: Option<blake3::Hash>,
    bytes: Option<&[u8]>,
    mode: Option<u32>,
) -> Result<(), ToolError> {
    let unwritable = failure("write", path);
    let slot = Slot::create(path).map_err(&unwritable)?;
    let staged = bytes.map(|_| slot.stage(mode)).transpose();
    let staged = staged.map_err(&unwritable)?;
    let found = match content(&slot) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(blake3::hash(&other.map_err(&unwritable)?)),
    };
    if found != expected {
        return Err(changed(path));
    }
    let Some((mut staged, bytes)) = staged.zip(bytes) else {
        return slot.remove().map_err(failure("delete", path));
    };
    staged.file.write_all(bytes).map_err(&unwritable)?;
    staged.commit().map_err(&unwritable)?;
    confirm(content(&slot).map(|written| written == bytes), path)
}

impl Rewrite {
    /// The diff is made from `bytes`, so that what is shown is what is written.
    pub fn plan(
        path: PathBuf,
        original: Option<&Original>,
        (bytes, format): (Vec<u8>, Format),
        how: How,
        cx: &Planning,
    ) -> Result<Plan<Self>, ToolError> {
        within_limit(bytes.len() as u64, &path)?;
        cx.places.restrictions.writing(&path, bytes.len() as u64)?;
        let (verb, done) = match (original, how) {
            (None, _) => ("Create", "Created"),
            (_, How::Overwrite) => ("Overwrite", "Wrote"),
            (_, How::Append) => ("Add to", "Added to"),
            (_, How::Edit) => ("Edit", "Edited"),
        };
        let name = cx.places.short(&path);
        let line_end = original.map_or(LineEnd::Lf, |original| original.line_end);
        let old = original.map(|original| line_end.plain(&original.text));
        let new = line_end.plain(&format.decode(&bytes));
        let diff = TextDiff::new(Some(name.as_str()).zip(old.as_deref()), Some((&name, &new)));
        let (replaces, coverage) = (original.map(|original| original.hash), cx.coverage(&path));

        let mut description = Description::new(format!("{verb} {name}"))
            .effect(Effect::Write(path.clone()))
            .path("File", &path)
            .undo(coverage.undoable.clone())
            .witness(format!("{replaces:?} {}", blake3::hash(&bytes)));
        match original.map(|original| original.format) {
            Some(None) => description = description.warning("It replaces a binary file."),
            Some(Some(old)) if old != format => {
                let words = format!(
                    "The encoding changes from {} to {}.",
                    old.words(),
                    format.words()
                );
                description = description.warning(words);
            }
            _ if format != Format::PLAIN => {
                description = description.fact("Encoding", format.words())
            }
            _ => {}
        }
        if original.is_some_and(|original| original.has_other_names) {
            description = description.warning("Its other hard links will keep the old content.");
        }
        description = match diff.unified.is_empty() {
            true if new.is_empty() => description.fact("Content", "empty"),
            true => description.fact("Content", "the same as now"),
            false => description.diff(&diff.unified),
        };
        let work = Self {
            is_known: how == How::Overwrite || last_seen(&path, cx) == replaces,
            path,
            bytes,
            replaces,
            diff,
            done,
            coverage,
        };
        Ok(Plan { description, work })
    }

    pub fn run(self, cx: &Running) -> Result<Output, ToolError> {
        let path = &self.path;
        let _alone = cx.undo.rewrite_alone();
        cx.recorded(&self.coverage, || {
            swap(path, self.replaces, Some(&self.bytes), None)
        })?;
        if self.is_known {
            let _ = (cx.undo).note_seen(&cx.origin.chat, path, blake3::hash(&self.bytes));
        }
        let (done, name, lines) = (self.done, cx.places.short(path), self.diff.lines);
        let (added, removed, bytes) = (lines.added, lines.removed, self.bytes.len());
        let summary = format!("{done} {name}, +{added} −{removed}");
        let text = format!(
            "{done} {}: +{added} −{removed} lines, now {}.",
            path.display(),
            size(bytes as u64)
        );
        let mut output = Output::new(summary, text).data(json!({
            "path": path.to_string_lossy(),
            "bytes": bytes,
            "added": added,
            "removed": removed,
            "created": self.replaces.is_none(),
        }));
        let diff = self.diff.unified;
        output.view = (!diff.is_empty()).then_some(View::Diff { diff });
        Ok(output)
    }
}
