//! What every file tool does around its own work: leave the async workers, and record changes.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_fs::disk::{self, Metadata};
pub(crate) use deskhand_tool::Plan;
use deskhand_tool::{
    CancellationToken, Decision, Effect, Origin, Permissions, Places, PlanCx, RunCx, Sieve,
    ToolError, alike, blocking,
};
use deskhand_undo::{Coverage, Undo};

use crate::missing;

pub(crate) struct Planning {
    pub cancel: CancellationToken,
    pub undo: Arc<Undo>,
    pub places: Places,
    pub chat: String,
    permissions: Permissions,
}

pub(crate) struct Running {
    pub undo: Arc<Undo>,
    pub places: Places,
    pub origin: Origin,
    pub cancel: CancellationToken,
    pub result_bytes: usize,
    pub scale: usize,
}

pub(crate) async fn planning<T: Send + 'static>(
    undo: &Arc<Undo>,
    cx: &PlanCx,
    work: impl FnOnce(&Planning) -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    // A plan that is given up, as on Stop, must not search on.
    let cancel = CancellationToken::new();
    let _given_up = cancel.clone().drop_guard();
    let planning = Planning {
        cancel,
        undo: undo.clone(),
        places: cx.places().for_one_plan(),
        chat: cx.chat().into(),
        permissions: cx.permissions(),
    };
    blocking(move || work(&planning)).await
}

pub(crate) async fn running<T: Send + 'static>(
    undo: &Arc<Undo>,
    cx: &RunCx,
    work: impl FnOnce(&Running) -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let running = Running {
        undo: undo.clone(),
        places: cx.places().clone(),
        origin: cx.origin(),
        cancel: cx.cancel().clone(),
        result_bytes: cx.result_bytes(),
        scale: cx.scale(),
    };
    blocking(move || work(&running)).await
}

impl Planning {
    pub fn judge(&self, effect: Effect) -> Decision {
        self.permissions.judge(&[effect], true)
    }

    /// What is at `path`. Errors reach the model before the gate has judged, so a path that the
    /// gate would deny is not even looked at.
    pub fn look(
        &self,
        path: &Path,
        effect: fn(PathBuf) -> Effect,
    ) -> Result<Option<Metadata>, ToolError> {
        if let Decision::Deny(why) = self.judge(effect(path.into())) {
            return Err(ToolError::denied(format!("Denied. {why}")));
        }
        self.places.restrictions.check(&effect(path.into()))?;
        disk::metadata(path).map_err(failure("reach", path))
    }

    pub fn existing(
        &self,
        path: &Path,
        effect: fn(PathBuf) -> Effect,
    ) -> Result<Metadata, ToolError> {
        (self.look(path, effect)?).ok_or_else(|| missing::error(path, self))
    }

    pub fn sieve(&self, root: &Path) -> Result<Sieve, ToolError> {
        Sieve::new(root, &self.places, &self.permissions)
    }

    /// The effect of saying why a change does not fit a file, which reveals the file's text. Where
    /// that has to ask, the question must not tell the model whether its guess matched.
    pub fn revealing(&self, path: &Path) -> Effect {
        match self.judge(Effect::Read(path.into())) {
            Decision::Allow(_) => Effect::Read(path.into()),
            _ => Effect::Write(path.into()),
        }
    }

    pub fn coverage(&self, path: &Path) -> Coverage {
        self.undo.coverage_of_entries(&[path.into()], &self.places)
    }
}

impl Running {
    /// Makes a change inside a checkpoint. Whatever part of it happens can be undone.
    pub fn recorded<T>(
        &self,
        coverage: &Coverage,
        change: impl FnOnce() -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let checkpoint = (self.undo).checkpoint(&self.origin, coverage, &self.cancel)?;
        let result = change();
        // The change stands either way, and an unfinished checkpoint is finished at the next use.
        let _ = checkpoint.finish();
        result
    }

    pub fn is_stopped(&self) -> bool {
        self.cancel.is_cancelled()
    }
}

/// Where `written` only looks like the name of `entry`, the path that it would be with that name.
pub(crate) fn respelling(entry: &Path, written: &str) -> Option<PathBuf> {
    let (stored, written) = (
        entry.file_name()?.to_str()?,
        Path::new(written).file_name()?.to_str()?,
    );
    (stored != written && alike::plain(stored) == alike::plain(written))
        .then(|| entry.with_file_name(written))
}

/// `doing` completes "Could not …".
pub(crate) fn failure(doing: &str, path: &Path) -> impl Fn(io::Error) -> ToolError {
    move |error| match error.kind() {
        io::ErrorKind::Interrupted => ToolError::stopped(),
        _ => ToolError::io(doing, path, &error),
    }
}

/// For each tool's last look at its own work.
pub(crate) fn confirm(is_so: io::Result<bool>, path: &Path) -> Result<(), ToolError> {
    match is_so.map_err(failure("check", path))? {
        true => Ok(()),
        false => Err(ToolError::failed(format!(
            "{} is not as this call left it. Another program may be changing it; look at it again.",
            path.display()
        ))),
    }
}

/// Refuses a folder, and what would hang or never end if it were opened.
pub(crate) fn require_file(metadata: &Metadata, path: &Path) -> Result<(), ToolError> {
    let what = match metadata {
        _ if metadata.is_file() => return Ok(()),
        _ if metadata.is_dir() => "a folder. Name a file, or list it with dir_list",
        _ => "a named pipe, a socket or a device, not a regular file. Use a command for it",
    };
    Err(ToolError::invalid(format!("{} is {what}.", path.display())))
}

/// Replacing it by a rename would work, but its owner has said that it is not to change.
pub(crate) fn require_writable(mode: u32, path: &Path) -> Result<(), ToolError> {
    match mode & 0o222 {
        0 => Err(ToolError::failed(format!(
            "{} is read-only. Use another path, or ask the user to make it writable.",
            path.display()
        ))),
        _ => Ok(()),
    }
}
