//! One file, from the hub to the disk. It gets its real name only once its checksum is right.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    time::Duration,
};

use deskhand_tool::size;
use reqwest::StatusCode;
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use crate::{
    Error, Hub,
    hub::{RemoteFile, accepted, cause},
    limits,
};

/// A disk with less than this left makes trouble for everything else.
const SPARE_BYTES: u64 = 256 << 20;

pub(crate) struct Download<'a> {
    pub hub: &'a Hub,
    pub repository: &'a str,
    pub file: &'a RemoteFile,
    pub target: PathBuf,
}

/// `NAME.gguf.CHECKSUM.part`: with the checksum in its name, a part is never continued with the
/// bytes of a newer upload.
pub(crate) fn part_of(file: &str) -> Option<&str> {
    Some(file.strip_suffix(".part")?.rsplit_once('.')?.0)
}

pub(crate) fn check_room(folder: &Path, bytes: u64) -> Result<(), Error> {
    let free = fs::create_dir_all(folder)
        .and_then(|()| fs4::available_space(folder))
        .map_err(|error| Error::disk(folder, &error))?;
    if bytes.saturating_add(SPARE_BYTES) > free {
        return Err(Error(format!(
            "The download needs {}, and the disk of {} has {} free. Make room, or choose a smaller model.",
            size(bytes.saturating_add(SPARE_BYTES)),
            folder.display(),
            size(free)
        )));
    }
    Ok(())
}

impl Download<'_> {
    fn part(&self) -> Result<PathBuf, Error> {
        let checksum = &self.file.sha256()?[..16];
        Ok(self.target.with_added_extension(format!("{checksum}.part")))
    }

    pub fn bytes_missing(&self) -> Result<u64, Error> {
        let held = fs::metadata(&self.target).or(fs::metadata(self.part()?));
        Ok(self
            .file
            .size
            .saturating_sub(held.map_or(0, |held| held.len())))
    }

    /// `progress` hears how many bytes are on the disk. Dropping the future keeps them.
    pub async fn run(&self, progress: &(dyn Fn(u64) + Sync)) -> Result<(), Error> {
        if self.target.is_file() {
            return Ok(());
        }
        let part = self.part()?;
        let disk = |error| Error::disk(&part, &error);
        let mut output = tokio::fs::File::from_std(open_alone(&part)?);
        let mut failures = 0;
        loop {
            let held = output.metadata().await.map_err(disk)?.len();
            progress(held);
            if held >= self.file.size {
                break;
            }
            let Err(why) = self.receive(&mut output, held, progress).await? else {
                continue;
            };
            if output.metadata().await.map_err(disk)?.len() > held {
                failures = 0;
            } else if failures == limits::MODEL_RETRIES {
                return Err(Error(format!(
                    "The download broke off: {why}. What arrived is kept; download again to go on."
                )));
            }
            tokio::time::sleep(Duration::from_millis(250 << failures)).await;
            failures += 1;
        }
        let mut output = output.into_std().await;
        let checking = tokio::task::spawn_blocking(move || Ok((sha256(&mut output)?, output)));
        let (checksum, _locked) = checking
            .await
            .map_err(io::Error::from)
            .flatten()
            .map_err(disk)?;
        if !checksum.eq_ignore_ascii_case(self.file.sha256()?) {
            fs::remove_file(&part).map_err(disk)?;
            return Err(Error(format!(
                "{} arrived damaged: its checksum is not the one that the hub gives. It was deleted; download it again.",
                self.file.path
            )));
        }
        fs::rename(&part, &self.target).map_err(disk)?;
        self.remove_older_parts();
        Ok(())
    }

    fn remove_older_parts(&self) {
        let folder = self.target.parent().unwrap_or(&self.target);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.to_str().and_then(part_of).map(Path::new) == Some(&self.target) {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// One request. The inner error is one that another request may get past.
    async fn receive(
        &self,
        output: &mut tokio::fs::File,
        mut held: u64,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Result<(), String>, Error> {
        let response = match self.hub.fetch(self.repository, &self.file.path, held).await {
            Ok(response) => response,
            Err(error) => return Ok(Err(cause(&error))),
        };
        let status = response.status();
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            return Ok(Err(format!("the hub answered {status}")));
        }
        let mut response = accepted(response, self.repository)?;
        // A mirror that knows no ranges sends the file from its start.
        let mut repeated = if status == StatusCode::PARTIAL_CONTENT {
            0
        } else {
            held
        };
        while held < self.file.size {
            let chunk = match response.chunk().await {
                Ok(Some(chunk)) => chunk,
                Ok(None) => return Ok(Err("the hub sent too little".into())),
                Err(error) => return Ok(Err(cause(&error))),
            };
            let skipped = repeated.min(chunk.len() as u64);
            repeated -= skipped;
            let new = &chunk[skipped as usize..];
            let written = output.write_all(new).await;
            // Progress must not run ahead of the disk.
            written
                .and(output.flush().await)
                .map_err(|error| Error::disk(&self.target, &error))?;
            held += new.len() as u64;
            progress(held);
        }
        Ok(Ok(()))
    }
}

/// The window and the command line share the folder.
pub(crate) fn open_alone(part: &Path) -> Result<File, Error> {
    let file = fs::create_dir_all(part.parent().unwrap_or(part))
        .and_then(|()| {
            // Not `append`: on Windows such a file cannot be locked or flushed.
            let mut options = File::options();
            let mut file = options
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(part)?;
            file.seek(io::SeekFrom::End(0))?;
            Ok(file)
        })
        .map_err(|error| Error::disk(part, &error))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(already_running()),
        // Some network disks have no locks, and the checksum still guards the result.
        _ => Ok(file),
    }
}

pub(crate) fn already_running() -> Error {
    Error("This model is being downloaded already. Wait for that to end, or stop it.".into())
}

/// Of what is really on the disk.
fn sha256(file: &mut File) -> io::Result<String> {
    file.sync_all()?;
    file.rewind()?;
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    while let read @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
    }
    Ok(hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}
