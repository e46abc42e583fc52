//! Writing a whole file for a tool: atomically, undoably, and only over what the user was shown.

use std::{
    collections::BTreeSet,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use deskhand_fs::disk::{self, Slot};
use deskhand_tool::{
    CancellationToken, Description, Effect, Origin, Places, PlanCx, RunCx, ToolError, blocking,
    size,
};

use crate::{Coverage, Undo};

#[derive(Clone)]
pub struct Destination {
    pub path: PathBuf,
    /// The size and the state of the file that is there now.
    replaces: Option<(u64, String)>,
    coverage: Coverage,
    places: Places,
    undo: Undo,
}

impl Destination {
    /// `path` is resolved. Errors reach the model before the gate has judged, so a path that the
    /// gate would deny is not even looked at.
    pub async fn plan(path: PathBuf, undo: &Undo, cx: &PlanCx) -> Result<Self, ToolError> {
        cx.permissions()
            .heed_denials(&Effect::Write(path.clone()))?;
        cx.places().restrictions.writing(&path, 0)?;
        let (undo, places) = (undo.clone(), cx.places().clone());
        blocking(move || Self::at(path, undo, places)).await
    }

    /// As [`Self::plan`], for a path that may be written. It blocks.
    pub fn at(path: PathBuf, undo: Undo, places: Places) -> Result<Self, ToolError> {
        let found = disk::metadata(&path).map_err(|error| ToolError::io("reach", &path, &error))?;
        let objection = match &found {
            Some(found) if !found.is_file() => "a folder, a pipe or a device. Name a file",
            Some(found) if disk::mode(found) & 0o222 == 0 => {
                "read-only. Use another path, or ask the user to make it writable"
            }
            _ => "",
        };
        if !objection.is_empty() {
            let path = places.short(&path);
            return Err(ToolError::invalid(format!("{path} is {objection}.")));
        }
        Ok(Self {
            replaces: found.map(|found| (found.len(), disk::witness(&found))),
            coverage: undo.coverage_of_entries(std::slice::from_ref(&path), &places),
            path,
            places,
            undo,
        })
    }

    pub fn exists(&self) -> bool {
        self.replaces.is_some()
    }

    /// Adds the write, and a warning if it replaces a file.
    pub fn describe(&self, description: Description) -> Description {
        let description = description
            .effect(Effect::Write(self.path.clone()))
            .path("File", &self.path)
            .undo(self.coverage.undoable.clone());
        match &self.replaces {
            None => description,
            Some((bytes, state)) => description.witness(state).warning(format!(
                "It replaces all of the file that is there ({}).",
                size(*bytes)
            )),
        }
    }

    pub async fn save(&self, bytes: Vec<u8>, cx: &RunCx) -> Result<(), ToolError> {
        (self.places.restrictions).writing(&self.path, bytes.len() as u64)?;
        let (this, origin, stop) = (self.clone(), cx.origin(), cx.cancel().clone());
        blocking(move || {
            let fill = |file: &mut File| file.write_all(&bytes).map_err(this.unwritable());
            this.write(&origin, &stop, fill)?;
            let _ = (this.undo).note_seen(&origin.chat, &this.path, blake3::hash(&bytes));
            Ok(())
        })
        .await
    }

    /// As one step of the history. If one of them fails, those before it are put back.
    pub async fn save_all(files: Vec<(Self, Vec<u8>)>, cx: &RunCx) -> Result<(), ToolError> {
        let (origin, stop) = (cx.origin(), cx.cancel().clone());
        blocking(move || {
            let Some((Self { undo, places, .. }, _)) = files.first() else {
                return Ok(());
            };
            let mut new_folders = BTreeSet::new();
            for (file, bytes) in &files {
                places.require_workspace(&file.path)?;
                places
                    .restrictions
                    .writing(&file.path, bytes.len() as u64)?;
                new_folders.extend(file.new_folders());
            }
            let paths = Vec::from_iter(files.iter().map(|it| it.0.path.clone()));
            let checkpoint =
                undo.checkpoint(&origin, &undo.coverage_of_entries(&paths, places), &stop)?;
            let mut done = Vec::new();
            let written = files.iter().try_for_each(|(file, bytes)| {
                let old = file.exists().then(|| std::fs::read(&file.path));
                let old = old.transpose().map_err(file.unwritable())?;
                file.replace(|it| it.write_all(bytes).map_err(file.unwritable()))?;
                done.push((file, old));
                Ok(())
            });
            for (file, old) in done.into_iter().filter(|_| written.is_err()) {
                let _ = match old {
                    None => Slot::open(&file.path)
                        .and_then(|it| it.remove())
                        .map_err(file.unwritable()),
                    Some(old) => Self::at(file.path.clone(), undo.clone(), places.clone())
                        .and_then(|now| {
                            now.replace(|it| it.write_all(&old).map_err(file.unwritable()))
                        }),
                };
            }
            if written.is_err() {
                remove_folders(new_folders.into_iter().rev());
            }
            let _ = checkpoint.finish();
            for (file, bytes) in files.iter().filter(|_| written.is_ok()) {
                let _ = undo.note_seen(&origin.chat, &file.path, blake3::hash(bytes));
            }
            written
        })
        .await
    }

    /// Those that writing it will make, the innermost first.
    fn new_folders(&self) -> Vec<&Path> {
        let is_missing = |folder: &&Path| folder.symlink_metadata().is_err();
        self.path
            .ancestors()
            .skip(1)
            .take_while(is_missing)
            .collect()
    }

    /// Also gives a sentence on each loss that undo cannot make good. If it fails, neither a part
    /// of the file nor its new folders are left. It blocks.
    pub fn write<T>(
        &self,
        origin: &Origin,
        stop: &CancellationToken,
        fill: impl FnOnce(&mut File) -> Result<T, ToolError>,
    ) -> Result<(T, Vec<String>), ToolError> {
        self.places.require_workspace(&self.path)?;
        let checkpoint = self.undo.checkpoint(origin, &self.coverage, stop)?;
        let new_folders = self.new_folders();
        let written = self
            .replace(fill)
            .inspect_err(|_| remove_folders(new_folders));
        // The file stands either way, and an unfinished checkpoint is finished at the next use.
        let lost = checkpoint.finish().map(|changed| changed.lost);
        Ok((written?, lost.unwrap_or_default()))
    }

    fn replace<T>(
        &self,
        fill: impl FnOnce(&mut File) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let (unwritable, name) = (self.unwritable(), self.places.short(&self.path));
        let slot = Slot::create(&self.path).map_err(&unwritable)?;
        let mut staged = slot.stage(None).map_err(&unwritable)?;
        let found = slot.metadata().map_err(&unwritable)?;
        if found.map(|found| (found.len(), disk::witness(&found))) != self.replaces {
            return Err(ToolError::retryable(format!(
                "{name} changed just now, so nothing was written. Look at it first."
            )));
        }
        let filled = fill(&mut staged.file)?;
        let written = staged.file.metadata().map_err(&unwritable)?;
        staged.commit().map_err(&unwritable)?;
        let now = slot.file().and_then(|file| file.metadata());
        let state = |file: std::fs::Metadata| (file.len(), file.modified().ok());
        match state(now.map_err(&unwritable)?) == state(written) {
            true => Ok(filled),
            false => Err(ToolError::failed(format!(
                "{name} is not as this call left it. Another program may be changing it; look at it again."
            ))),
        }
    }

    pub fn unwritable(&self) -> impl Fn(std::io::Error) -> ToolError {
        |error| ToolError::io("write", &self.path, &error)
    }
}

fn remove_folders<'p>(folders: impl IntoIterator<Item = &'p Path>) {
    for folder in folders {
        let _ = Slot::open(folder).and_then(|it| it.folder().and_then(|_| it.remove()));
    }
}
