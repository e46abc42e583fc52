//! All of Deskhand's settings and data as one ZIP file, and back.
//!
//! It takes whatever lies in the two folders, less a short list. A list of what to take would miss
//! each new kind of file, and nobody would know until they needed it.

mod packing;
mod unpacking;

use std::path::Path;

pub use packing::back_up;
use serde::{Deserialize, Serialize};
pub use unpacking::restore;

use crate::{Error, Folders, Result, ui::Ui};

const MANIFEST: &str = "deskhand-backup.json";
const VERSION: u64 = 1;

/// The archive's folders. The last is for a `DESKHAND_HOME`, which is both in one.
const SETTINGS: &str = "settings";
const DATA: &str = "data";
const HOME: &str = "home";

/// Neither saved nor replaced: they can be fetched or made again, mean something only while they run or,
/// as the browser's profiles do, hold logins.
const LEFT_ALONE: &[&str] = &[
    "app.lock",
    "browser",
    "cache",
    "desktop-consent",
    "locks",
    "models",
    "packages",
];
const NOT_SAVED: &[&str] = &["window/CacheStorage", "window/WebKitCache"];
/// Undo says itself what a backup may hold of its history.
const HISTORY: &str = "undo";
/// These begin the names of what a restore works in, and of what it replaced.
const UNPACKED: &str = ".restoring-";
const REPLACED: &str = "before-restore-";

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u64,
    #[serde(default)]
    made_at: String,
}

/// For a path inside one of the two folders.
fn is_left_alone(inside: &Path) -> bool {
    let first = inside.iter().next().unwrap_or_default().to_string_lossy();
    LEFT_ALONE.contains(&&*first) || first.starts_with(UNPACKED) || first.starts_with(REPLACED)
}

fn now(pattern: &str) -> String {
    let here = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system());
    here.strftime(pattern).to_string()
}

pub(crate) async fn pick_and_back_up(ui: &Ui, folders: &Folders) -> Result<Option<String>> {
    let name = format!("deskhand-backup-{}.zip", now("%Y-%m-%d"));
    let Some(file) = ui.pick_file(Some(&name)).await else {
        return Ok(None);
    };
    back_up(folders, &file).await?;
    Ok(Some(file.display().to_string()))
}
