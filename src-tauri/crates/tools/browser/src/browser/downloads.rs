//! A download lands in the browser's own folder, and leaves it only under the folder rules.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use deskhand_protocol::{self as protocol, DownloadState};
use deskhand_tool::{Effect, Places, RunCx, ToolError, blocking, size};
use deskhand_undo::{Destination, Undo};

use super::Browser;
use crate::{
    engine::{Download, Progress, State},
    fault::{Step, unless_interrupted},
    limits,
};

const LONGEST_NAME: usize = 200;

#[derive(Debug, Clone)]
pub struct Fetched {
    pub name: String,
    pub file: PathBuf,
    pub bytes: u64,
}

impl Fetched {
    /// A free name in `folder`, by default the workspace's Downloads.
    pub fn place(&self, folder: Option<&Path>, places: &Places) -> Result<PathBuf, ToolError> {
        let folder =
            folder.map_or_else(|| places.resolve("Downloads"), |given| Ok(given.into()))?;
        let (stem, ending) = self
            .name
            .split_at(self.name.rfind('.').unwrap_or(self.name.len()));
        let mut path = folder.join(&self.name);
        for number in 2.. {
            if path.symlink_metadata().is_err() {
                break;
            }
            path = folder.join(format!("{stem} ({number}){ending}"));
        }
        Ok(path)
    }
}

/// The site chooses the name, so it may not lead elsewhere, hide, or be refused by some system.
fn harmless(name: &str) -> String {
    let name = name.replace(
        |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter),
        "_",
    );
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
    match name.trim_matches(['.', ' ']) {
        "" => "download".into(),
        name => name.into(),
    }
}

/// Never replaces a file, and leaves no partial one.
pub async fn save(fetched: &Fetched, path: &Path, undo: Undo, cx: &RunCx) -> Result<(), ToolError> {
    let (from, path, places) = (fetched.file.clone(), path.to_owned(), cx.places().clone());
    let (origin, stop) = (cx.origin(), cx.cancel().clone());
    blocking(move || {
        let to = Destination::at(path, undo, places)?;
        let copy = |file: &mut File| match to.exists() {
            true => Err(io::ErrorKind::AlreadyExists.into()),
            false => io::copy(&mut File::open(&from)?, file),
        };
        to.write(&origin, &stop, |file| copy(file).map_err(to.unwritable()))?;
        std::fs::remove_file(&from).map_err(to.unwritable())
    })
    .await
}

impl Browser {
    pub fn fetched(&mut self) -> &mut Vec<Fetched> {
        &mut self.fetched
    }

    /// Waits for running downloads, saves what the rules allow, and notes all of it.
    pub(super) async fn collect_downloads(&mut self, cx: &RunCx) -> Step<Vec<protocol::Download>> {
        let is_running = |download: &Download| download.progress == Progress::Running;
        if self.state(|state| state.downloads.is_empty()) {
            return Ok(Vec::new());
        }
        cx.progress("Downloading");
        let all_ended = |state: &State| !state.downloads.iter().any(is_running);
        unless_interrupted(self.until(limits::PAGE_REACTION, all_ended).await)?;
        let mut downloads = Vec::new();
        self.board.send_modify(|state| {
            downloads = state.downloads.clone();
            state.downloads.retain(is_running);
        });
        let mut all = Vec::new();
        for Download { name, progress, .. } in downloads {
            let name = harmless(&name);
            let mut add = |state| {
                all.push(protocol::Download {
                    name: name.clone(),
                    state,
                })
            };
            let note = match progress {
                Progress::Running => {
                    add(DownloadState::Running);
                    format!("{name} is still downloading. browser_wait waits for it.")
                }
                Progress::Failed => format!("The download of {name} failed. Try it again."),
                Progress::Done(_) if self.is_remote() => {
                    format!("{name} was downloaded on the remote machine, and stays there.")
                }
                Progress::Done(file) if length(&file) <= limits::DOWNLOAD_BYTES => {
                    let (name, bytes) = (name.clone(), length(&file));
                    let (state, note) = self.keep(cx, Fetched { name, file, bytes }).await;
                    add(state);
                    note
                }
                _ => format!(
                    "{name} is over the limit of {} for a download.",
                    size(limits::DOWNLOAD_BYTES)
                ),
            };
            self.note(note);
        }
        Ok(all)
    }

    async fn keep(&mut self, cx: &RunCx, fetched: Fetched) -> (DownloadState, String) {
        let what = format!("Downloaded {} ({})", fetched.name, size(fetched.bytes));
        let allowed = |path: &PathBuf| cx.permissions().allows(&[Effect::Write(path.clone())]);
        let mut problem = String::new();
        if let Some(path) = fetched.place(None, cx.places()).ok().filter(allowed) {
            match save(&fetched, &path, self.undo.clone(), cx).await {
                Ok(()) => {
                    let path = path.display().to_string();
                    return (
                        DownloadState::Saved(path.clone()),
                        format!("{what} to {path}"),
                    );
                }
                Err(error) => problem = format!(" {error}"),
            }
        }
        self.fetched.push(fetched);
        let note =
            format!("{what}, but it is not saved yet.{problem} Call browser_download to save it.");
        (DownloadState::Waiting, note)
    }
}

fn length(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}
