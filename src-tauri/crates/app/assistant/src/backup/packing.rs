use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use deskhand_redact::Redactor;
use deskhand_store::copy_database;
use deskhand_tool::{Places, Protection, resolve_links};
use deskhand_undo::Undo;
use tempfile::NamedTempFile;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

/// SQLite keeps the rest of a database in files with these endings.
const COMPANIONS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Safe while Deskhand runs. Gives the number of files. The archive appears whole or not at all,
/// and only its owner can read it.
pub async fn back_up(folders: &Folders, file: &Path) -> Result<usize> {
    crate::move_server_keys(folders).await;
    let secrets = crate::secrets::of_all_chats(&folders.data).await;
    let (folders, file) = (folders.clone(), file.to_owned());
    tokio::task::spawn_blocking(move || pack(&folders, &file, &secrets)).await?
}

fn pack(folders: &Folders, file: &Path, secrets: &Redactor) -> Result<usize> {
    let failed = Error::unusable(file);
    let target = resolve_links(&std::path::absolute(file).map_err(failed)?).map_err(failed)?;
    if target.starts_with(&folders.config) || target.starts_with(&folders.data) {
        return Err(Error::Usage(format!(
            "{} lies among what is to be saved. Choose another folder.",
            file.display()
        )));
    }
    let archive = NamedTempFile::new_in(target.parent().unwrap_or(&target)).map_err(failed)?;
    let scratch = tempfile::Builder::new()
        .prefix(UNPACKED)
        .tempdir_in(&folders.data);
    let scratch = scratch.map_err(Error::unusable(&folders.data))?;
    let mut packer = Packer {
        zip: ZipWriter::new(archive.as_file().try_clone().map_err(failed)?),
        scratch: scratch.path(),
        places: Places::new(&folders.home, &folders.home, &[]).map_err(failed)?,
        above: Vec::new(),
        files: 0,
    };
    let manifest = serde_json::to_vec(&Manifest {
        version: VERSION,
        made_at: jiff::Timestamp::now().to_string(),
    })?;
    let started = packer
        .zip
        .start_file(MANIFEST, SimpleFileOptions::default());
    started.map_err(io::Error::from).map_err(failed)?;
    packer.zip.write_all(&manifest).map_err(failed)?;
    let parts: &[_] = match folders.config == folders.data {
        true => &[(HOME, &folders.data)],
        false => &[(SETTINGS, &folders.config), (DATA, &folders.data)],
    };
    for (part, root) in parts {
        packer.folder(part, root, Path::new(""))?;
    }
    let history = Undo::open(folders.data.join(HISTORY));
    let exported = history.export(&scratch.path().join(HISTORY), &folders.home, secrets);
    let inside = Path::new(parts[parts.len() - 1].0).join(HISTORY);
    for (name, path) in exported.iter().flatten() {
        unless_gone(packer.file(&inside.join(name), path), path)?;
    }
    let files = packer.files;
    let written = packer.zip.finish().map_err(io::Error::from);
    written.and_then(|file| file.sync_all()).map_err(failed)?;
    archive
        .persist(&target)
        .map_err(|error| failed(error.error))?;
    exported.map(|_| files).map_err(|error| {
        Error::failed(format!(
            "{} was made, with everything but the undo history. {error}",
            file.display()
        ))
    })
}

struct Packer<'a> {
    zip: ZipWriter<File>,
    scratch: &'a Path,
    places: Places,
    /// The folders being packed, as a link may lead back to one.
    above: Vec<PathBuf>,
    files: usize,
}

impl Packer<'_> {
    fn folder(&mut self, part: &str, root: &Path, inside: &Path) -> Result<()> {
        let folder = root.join(inside);
        let listing = fs::canonicalize(&folder).and_then(|real| Ok((real, fs::read_dir(&folder)?)));
        let Some((real, entries)) = unless_gone(listing, &folder)? else {
            return Ok(());
        };
        if self.above.iter().any(|above| above.starts_with(&real)) {
            return Ok(());
        }
        self.above.push(real);
        let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
        // Databases before folders, so that what a saved record names is there to be saved.
        names.sort_by_key(|name| (folder.join(name).is_dir(), name.clone()));
        let mut within_copies = Vec::new();
        for name in names {
            let (inside, path) = (inside.join(&name), folder.join(&name));
            let is_skipped = is_left_alone(&inside)
                || NOT_SAVED
                    .iter()
                    .chain(&[HISTORY])
                    .any(|it| inside == Path::new(it));
            if is_skipped || within_copies.contains(&name) || self.is_credential(&inside, &path) {
                continue;
            }
            if path.is_dir() {
                self.folder(part, root, &inside)?;
            } else if path.is_file()
                && unless_gone(self.file(&Path::new(part).join(inside), &path), &path)?
                    == Some(true)
            {
                within_copies.extend(COMPANIONS.map(|ending| {
                    let mut companion = name.clone();
                    companion.push(ending);
                    companion
                }));
            }
        }
        self.above.pop();
        Ok(())
    }

    /// As a skill's `.env` is, or a link to a key.
    fn is_credential(&self, inside: &Path, path: &Path) -> bool {
        let is_one = |path: &Path| self.places.protection(path) == Some(Protection::Credentials);
        is_one(inside) || path.is_symlink() && resolve_links(path).is_ok_and(|it| is_one(&it))
    }

    /// Says whether it was saved as a database, with all that its companions hold.
    fn file(&mut self, name: &Path, path: &Path) -> io::Result<bool> {
        let metadata = path.metadata()?;
        let copy = self.scratch.join(self.files.to_string());
        let is_copied = copy_database(path, &copy)?;
        let mut source = File::open(if is_copied { &copy } else { path })?;
        let options = SimpleFileOptions::default().large_file(metadata.len() > 1 << 31);
        #[cfg(unix)]
        let options = options.unix_permissions(std::os::unix::fs::MetadataExt::mode(&metadata));
        self.zip.start_file_from_path(name, options)?;
        if name.file_name().is_some_and(|it| it == "mcp.json") {
            let mut bytes = Vec::new();
            source.read_to_end(&mut bytes)?;
            let text = deskhand_mcp::without_keys(&encoding_rs::UTF_8.decode(&bytes).0);
            self.zip.write_all(text.as_bytes())?;
        } else {
            io::copy(&mut source, &mut self.zip)?;
        }
        self.files += 1;
        Ok(is_copied)
    }
}

/// Deskhand goes on working, and may remove a file between the listing and the reading.
fn unless_gone<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(|error| {
            Error::failed(format!(
                "No backup was made, because {} could not be copied: {error}. Check its permissions and the free space.",
                path.display()
            ))
        }),
    }
}
