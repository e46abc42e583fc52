//! What these tools do around their own work: find a file, and leave the async workers.

use std::{
    ffi::OsStr,
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::limits;
use deskhand_fs::disk::{self, Metadata, Slot};
pub(crate) use deskhand_tool::Plan;
use deskhand_tool::{Decision, Description, Effect, PlanCx, ToolError, alike, blocking};
use deskhand_undo::Undo;

use crate::{Result, input::Styles};

/// The regular file at `path`, if there is one. Errors reach the model before the gate has judged,
/// so a path that the gate would deny is not even looked at.
pub(crate) fn look(path: &Path, effect: Effect, cx: &PlanCx) -> Result<Option<Metadata>> {
    if let Decision::Deny(why) = cx.permissions().judge(&[effect], true) {
        return Err(ToolError::denied(format!("Denied. {why}")));
    }
    match disk::metadata(path).map_err(|error| ToolError::io("reach", path, &error))? {
        Some(found) if !found.is_file() => Err(ToolError::invalid(format!(
            "{} is a folder, a pipe or a device. Name a file.",
            path.display()
        ))),
        found => Ok(found),
    }
}

#[derive(Clone)]
pub(crate) struct UserFile {
    pub path: PathBuf,
    /// For messages.
    pub name: String,
    /// Of a web page.
    pub styles: Arc<Styles>,
}

impl UserFile {
    /// It need not exist.
    pub fn named(path: &str, cx: &PlanCx) -> Result<Self> {
        let path = cx.places().resolve(path)?;
        Ok(Self {
            name: cx.places().short(&path),
            path,
            styles: Arc::default(),
        })
    }

    pub fn existing(path: &str, cx: &PlanCx) -> Result<Self> {
        let file = Self::named(path, cx)?;
        match look(&file.path, Effect::Read(file.path.clone()), cx)? {
            Some(_) => Ok(file.with_styles(cx)),
            None => {
                let usual = "Check the path, or list its folder with dir_list.".into();
                let advice = file
                    .namesake(cx)
                    .map_or(usual, |it| format!("Did you mean {it}?"));
                Err(ToolError::not_found(format!(
                    "{} does not exist. {advice}",
                    file.path.display()
                )))
            }
        }
    }

    /// Only once [`look`] has found it.
    pub fn with_styles(self, cx: &PlanCx) -> Self {
        let is_page = ["html", "htm", "xhtml", "shtml"].contains(&&*self.extension());
        let styles = is_page.then(|| Styles::of(&self.path, cx)).flatten();
        Self {
            styles: styles.unwrap_or_default().into(),
            ..self
        }
    }

    /// A file beside it whose name differs only in case, spaces and signs, if that may be read unasked.
    fn namesake(&self, cx: &PlanCx) -> Option<String> {
        let letters = |name: &OsStr| {
            String::from_iter(
                alike::plain(&name.to_string_lossy())
                    .to_lowercase()
                    .chars()
                    .filter(|it| it.is_alphanumeric()),
            )
        };
        let (folder, wanted) = (self.path.parent()?, letters(self.path.file_name()?));
        let names = disk::Folder::open(folder).ok()?.names().ok()?;
        let path = folder.join(names.into_iter().find(|it| letters(it) == wanted)?);
        let may_read = cx.permissions().judge(&[Effect::Read(path.clone())], true);
        matches!(may_read, Decision::Allow(_)).then(|| cx.places().short(&path))
    }

    /// `verb` starts the summary.
    pub fn reading(&self, verb: &str) -> Description {
        let page = Description::new(format!("{verb} {}", self.name))
            .effect(Effect::Read(self.path.clone()))
            .path("File", &self.path);
        let styles = self.styles.paths.iter().cloned().map(Effect::Read);
        styles.fold(page, Description::effect)
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    }

    pub fn failure(&self, doing: &str) -> impl Fn(io::Error) -> ToolError {
        move |error| ToolError::io(doing, &self.path, &error)
    }

    /// Follows no link, so that it is the file that was approved.
    pub fn open(&self) -> Result<File> {
        Slot::open(&self.path)
            .and_then(|slot| slot.file())
            .map_err(self.failure("read"))
    }

    /// Enough to tell what it is.
    pub fn start(&self) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.open()?
            .take(1024)
            .read_to_end(&mut start)
            .map_err(self.failure("read"))?;
        Ok(start)
    }

    pub async fn bytes(&self) -> Result<Vec<u8>> {
        let this = self.clone();
        blocking(move || {
            let (mut file, mut bytes) = (this.open()?, Vec::new());
            let length = file
                .seek(io::SeekFrom::End(0))
                .map_err(this.failure("read"))?;
            deskhand_documents::within_limit(&this.name, length)?;
            (file
                .rewind()
                .and_then(|()| file.take(length).read_to_end(&mut bytes)))
            .map_err(this.failure("read"))?;
            Ok(bytes)
        })
        .await
    }

    /// Of a file that is small enough to be written, and as the file tools make it.
    pub fn hash(&self) -> Option<blake3::Hash> {
        let file = self.open().ok()?;
        (file.metadata().ok()?.len() <= limits::WRITE_BYTES).then_some(())?;
        Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
    }

    /// Lets a later write tell whether the file has changed since the model saw it.
    pub async fn note_seen(&self, undo: &Undo, cx: &PlanCx) {
        let (this, undo, chat) = (self.clone(), undo.clone(), cx.chat().to_owned());
        // A history that cannot be written must not keep a file from being read.
        let _ = blocking(move || {
            Ok(this
                .hash()
                .map(|hash| undo.note_seen(&chat, &this.path, hash)))
        })
        .await;
    }
}
