//! Writing a whole file: atomically, inside a checkpoint, and only over what the user was shown.

use std::io::Write;

use deskhand_documents::{Holdings, holdings};
use deskhand_tool::{
    Decision, Description, Effect, Output, PlanCx, Restrictions, RunCx, ToolError, blocking,
    limits, shortened, size, size_past,
};
use deskhand_undo::{
    Coverage, Undo,
    disk::{self, Slot},
};
use serde_json::{Value, json};

use crate::{
    Result,
    work::{UserFile, look},
};

#[derive(Clone)]
pub(crate) struct Destination {
    pub file: UserFile,
    /// The size and the state of the file that is there now.
    replaces: Option<(u64, String)>,
    /// What that file holds and the new one will not, in words, if the call said `overwrite`.
    drops: Option<String>,
    coverage: Coverage,
    restrictions: Restrictions,
    undo: Undo,
}

impl Destination {
    pub async fn plan(path: &str, extensions: &[&str], undo: &Undo, cx: &PlanCx) -> Result<Self> {
        let file = UserFile::named(path, cx)?;
        if !extensions.contains(&file.extension().as_str()) {
            return Err(ToolError::invalid(format!(
                "`path` must end in .{}.",
                extensions.join(" or .")
            )));
        }
        let found = look(&file.path, Effect::Write(file.path.clone()), cx)?;
        if found
            .as_ref()
            .is_some_and(|found| disk::mode(found) & 0o222 == 0)
        {
            return Err(ToolError::failed(format!(
                "{} is read-only. Use another path, or ask the user to make it writable.",
                file.name
            )));
        }
        let (undo, chat, places) = (undo.clone(), cx.chat().to_owned(), cx.places().clone());
        blocking(move || {
            let seen = undo.last_seen(&chat, &file.path).ok().flatten();
            if seen.zip(file.hash()).is_some_and(|(seen, now)| seen != now) {
                return Err(changed(&file));
            }
            let coverage = undo.coverage_of_entries(std::slice::from_ref(&file.path), &places);
            let replaces = found.map(|found| (found.len(), disk::witness(&found)));
            Ok(Self {
                file,
                replaces,
                drops: None,
                coverage,
                restrictions: places.restrictions,
                undo,
            })
        })
        .await
    }

    pub fn exists(&self) -> bool {
        self.replaces.is_some()
    }

    /// What the file that is there holds. One that cannot be read may hold anything.
    pub async fn holdings(&self) -> Holdings {
        let (file, mut found) = (&self.file, Holdings::default());
        if self.exists() {
            let reading =
                async { holdings(&file.name, &file.extension(), &file.bytes().await?).await };
            match reading.await {
                Ok(read) => found = read,
                Err(_) => drop(found.extras.insert("content that cannot be read".into())),
            }
        }
        found
    }

    /// Refuses to drop any of `lost`, unless told to.
    pub fn dropping(mut self, lost: Holdings, overwrite: bool, cx: &PlanCx) -> Result<Self> {
        const NAMED: usize = 10;
        if lost.sheets.is_empty() && lost.extras.is_empty() {
            return Ok(self);
        }
        // A refusal reaches the model unasked, so it quotes only a file that may be read so.
        let reading = [Effect::Read(self.file.path.clone())];
        let may_quote =
            overwrite || matches!(cx.permissions().judge(&reading, true), Decision::Allow(_));
        let named = lost.sheets.iter().take(if may_quote { NAMED } else { 0 });
        let mut all: Vec<String> = named
            .map(|it| format!("the sheet “{}”", shortened(it, 40)))
            .collect();
        if all.len() < lost.sheets.len() {
            all.push("other sheets".into());
        }
        all.extend(lost.extras);
        let all = all.join(", ");
        if !overwrite {
            return Err(ToolError::invalid(format!(
                "Nothing was written, because replacing {} would drop: {all}. Write to another name, or set `overwrite` if the user wants that gone.",
                self.file.name
            )));
        }
        self.drops = Some(all);
        Ok(self)
    }

    /// What the dialog and the card call it. Only a text has a diff that shows it as an edit.
    fn verbs(&self) -> (&'static str, &'static str) {
        match self.file.extension().as_str() {
            _ if !self.exists() => ("Create", "Created"),
            "csv" | "tsv" | "txt" => ("Overwrite", "Wrote"),
            _ => ("Replace", "Replaced"),
        }
    }

    fn loss(&self) -> String {
        let words = |all| format!(" That drops: {all}.");
        self.drops.as_ref().map(words).unwrap_or_default()
    }

    pub fn description(&self) -> Description {
        let verb = self.verbs().0;
        let description = Description::new(format!("{verb} {}", self.file.name))
            .effect(Effect::Write(self.file.path.clone()))
            .fact("File", self.file.path.display())
            .undo(self.coverage.undoable.clone());
        match &self.replaces {
            None => description,
            Some((bytes, state)) => description.witness(state).warning(format!(
                "It replaces all of the file that is there ({}).{}",
                size(*bytes),
                self.loss()
            )),
        }
    }

    pub fn within_limit(&self, bytes: usize) -> Result<()> {
        self.restrictions.writing(&self.file.path, bytes as u64)?;
        match bytes as u64 <= limits::WRITE_BYTES {
            true => Ok(()),
            false => Err(ToolError::over_limit(format!(
                "{} comes to {}, and the limit for a write is {}. Split it, or use smaller pictures.",
                self.file.name,
                size_past(bytes as u64, limits::WRITE_BYTES),
                size(limits::WRITE_BYTES)
            ))),
        }
    }

    /// `extent` is what the file holds: "3 pages".
    pub async fn save(&self, bytes: Vec<u8>, extent: &str, cx: &RunCx) -> Result<Output> {
        self.within_limit(bytes.len())?;
        cx.places().require_workspace(&self.file.path)?;
        let (this, origin, stop, length) =
            (self.clone(), cx.origin(), cx.cancel().clone(), bytes.len());
        blocking(move || {
            let checkpoint = this.undo.checkpoint(&origin, &this.coverage, &stop)?;
            let written = this.write(&bytes);
            // The change stands either way, and an unfinished checkpoint is finished at the next use.
            let _ = checkpoint.finish();
            let _ = this.undo.note_seen(&origin.chat, &this.file.path, written?);
            Ok(())
        })
        .await?;
        let (done, path) = (self.verbs().1, &self.file.path);
        let text = format!(
            "{done} {}: {extent}, {}.{}",
            path.display(),
            size(length as u64),
            self.loss()
        );
        let data: Value =
            json!({ "path": path.to_string_lossy(), "bytes": length, "created": !self.exists() });
        Ok(Output::new(format!("{done} {}, {extent}", self.file.name), text).data(data))
    }

    fn write(&self, bytes: &[u8]) -> Result<blake3::Hash> {
        let unwritable = self.file.failure("write");
        let slot = Slot::create(&self.file.path).map_err(&unwritable)?;
        let mut staged = slot.stage(None).map_err(&unwritable)?;
        let found = slot.metadata().map_err(&unwritable)?;
        if found.map(|found| (found.len(), disk::witness(&found))) != self.replaces {
            return Err(changed(&self.file));
        }
        staged.file.write_all(bytes).map_err(&unwritable)?;
        staged.commit().map_err(&unwritable)?;
        self.file.hash().filter(|hash| *hash == blake3::hash(bytes)).ok_or_else(|| {
            ToolError::failed(format!(
                "{} is not as this call left it. Another program may be changing it; look at it again.",
                self.file.name
            ))
        })
    }
}

fn changed(file: &UserFile) -> ToolError {
    ToolError::failed(format!(
        "{} has changed since you read it, so nothing was written. Read it again, and keep what is new.",
        file.name
    ))
}
