//! Saving a table or a document, without dropping what the file that is there holds.

use deskhand_documents::{Holdings, holdings};
use deskhand_tool::{
    Decision, Description, Effect, Output, PlanCx, Restrictions, RunCx, ToolError, Undoable,
    blocking, counted, shortened, size, size_past,
};
use deskhand_undo::Undo;
use serde_json::{Value, json};

use crate::{Result, limits, work::UserFile};

#[derive(Clone)]
pub(crate) struct Destination {
    pub file: UserFile,
    target: deskhand_undo::Destination,
    /// What the file that is there holds and the new one will not, in words, if the call said `overwrite`.
    drops: Option<String>,
    restrictions: Restrictions,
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
        let target = deskhand_undo::Destination::plan(file.path.clone(), undo, cx).await?;
        let (undo, chat) = (undo.clone(), cx.chat().to_owned());
        let restrictions = cx.places().restrictions.clone();
        blocking(move || {
            require_closed(&file)?;
            let seen = undo.last_seen(&chat, &file.path).ok().flatten();
            if seen.zip(file.hash()).is_some_and(|(seen, now)| seen != now) {
                return Err(changed(&file));
            }
            Ok(Self {
                file,
                target,
                drops: None,
                restrictions,
            })
        })
        .await
    }

    pub fn exists(&self) -> bool {
        self.target.exists()
    }

    pub fn require_new(&self) -> Result<()> {
        match self.exists() {
            false => Ok(()),
            true => Err(ToolError::invalid(format!(
                "{} exists already, so nothing was written. Choose another name, or set `overwrite` if the user wants it replaced.",
                self.file.name
            ))),
        }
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
                "Nothing was written, because replacing {} would drop: {all}. Change it with sheet_edit or doc_edit, write to another name, or set `overwrite` if the user wants that gone.",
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
        let summary = format!("{verb} {}", self.file.name);
        let mut description = self.target.describe(Description::new(summary));
        (description.warnings.iter_mut()).for_each(|replaces| *replaces += &self.loss());
        description
    }

    pub fn describe_all(files: &[&Self]) -> Description {
        match files {
            [only] => only.description(),
            files => {
                let mut all = Description::new(format!("Create {}", counted(files.len(), "file")))
                    .undo(Undoable::Yes);
                for destination in files {
                    let one = destination.description();
                    all.effects.extend(one.effects);
                    all.witness += &one.witness;
                    all.undo = if all.undo == Undoable::Yes {
                        one.undo
                    } else {
                        all.undo
                    };
                }
                let replaced = files.iter().filter(|it| it.exists());
                match Vec::from_iter(replaced.map(|it| &*it.file.name)).join(", ") {
                    names if names.is_empty() => all,
                    names => all.warning(format!("It replaces these files: {names}.")),
                }
            }
        }
    }

    pub fn within_limit(&self, bytes: usize) -> Result<()> {
        self.restrictions.writing(&self.file.path, bytes as u64)?;
        // A few scanned pages are larger than any text that a model writes.
        let most = match &*self.file.extension() {
            "pdf" => deskhand_documents::limits::DOCUMENT_BYTES,
            _ => limits::WRITE_BYTES,
        };
        match bytes as u64 <= most {
            true => Ok(()),
            false => Err(ToolError::over_limit(format!(
                "{} comes to {}, and the limit for a write is {}. Split it, or use smaller pictures.",
                self.file.name,
                size_past(bytes as u64, most),
                size(most)
            ))),
        }
    }

    /// All of them, or none.
    pub async fn save_all(files: Vec<(Self, Vec<u8>)>, cx: &RunCx) -> Result<()> {
        files.iter().try_for_each(|it| require_closed(&it.0.file))?;
        let files = files.into_iter().map(|(it, bytes)| (it.target, bytes));
        deskhand_undo::Destination::save_all(files.collect(), cx).await
    }

    /// `extent` is what the file holds: "3 pages".
    pub async fn save(&self, bytes: Vec<u8>, extent: &str, cx: &RunCx) -> Result<Output> {
        self.within_limit(bytes.len())?;
        let length = bytes.len();
        require_closed(&self.file)?;
        self.target.save(bytes, cx).await?;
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
}

fn changed(file: &UserFile) -> ToolError {
    ToolError::failed(format!(
        "{} has changed since you read it, so nothing was written. Read it again, and keep what is new.",
        file.name
    ))
}

/// An office program would save its own version over the change. Each marks an open file with another beside it.
fn require_closed(file: &UserFile) -> Result<()> {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    // Word drops up to two letters of a longer name.
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let dropped = stem.chars().count().saturating_sub(6).min(2);
    let shortened: String = name.chars().skip(dropped).collect();
    let mut marks = vec![format!(".~lock.{name}#"), format!("~${name}")];
    marks.extend(
        file.extension()
            .starts_with("do")
            .then(|| format!("~${shortened}")),
    );
    let is_there = |mark: &&String| file.path.with_file_name(mark).symlink_metadata().is_ok();
    match marks.iter().find(is_there).filter(|_| file.path.exists()) {
        None => Ok(()),
        Some(mark) => Err(ToolError::failed(format!(
            "{} is open in an office program, so nothing was written. Ask the user to save and close it, or write a copy. If it is not open, a crash has left {mark} beside it, which can be deleted.",
            file.name
        ))),
    }
}
