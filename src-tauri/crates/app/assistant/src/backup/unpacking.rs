use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use deskhand_store::Store;
use tempfile::TempDir;
use zip::ZipArchive;

use super::*;

/// For sorting a `DESKHAND_HOME` into two folders. What is in neither list goes into both.
const OF_SETTINGS: &[&str] = &["settings.toml", "agents", "mcp.json", "skills", "tools"];
const OF_DATA: &[&str] = &["journal.db", "blobs", "desks", "mcp", "undo", "window"];

/// Nothing is touched until all of the backup has been unpacked and its store has opened. What it
/// replaces is kept, in the folders that this gives.
pub fn restore(folders: &Folders, file: &Path) -> Result<Vec<PathBuf>> {
    let _alone = Store::shut_out(&folders.data)?.ok_or_else(|| {
        Error::failed("Deskhand is running. Quit the window and any command line, then restore.")
    })?;
    let bad = |why: &dyn std::fmt::Display| {
        Error::failed(format!(
            "{} cannot be restored, and nothing was changed: {why}",
            file.display()
        ))
    };
    let opened = File::open(file).map_err(Error::unusable(file))?;
    let mut zip = ZipArchive::new(opened).map_err(|_| bad(&"it is not a whole ZIP file."))?;
    let manifest = zip
        .by_name(MANIFEST)
        .ok()
        .and_then(|it| serde_json::from_reader(it).ok());
    match manifest {
        Some(Manifest {
            version: ..=VERSION,
            ..
        }) => {}
        Some(_) => return Err(bad(&"a newer Deskhand made it. Update Deskhand.")),
        None => return Err(bad(&"it is not a backup from Deskhand.")),
    }

    let mut roots = vec![&folders.data, &folders.config];
    roots.dedup();
    let stage = |root: &&PathBuf| {
        let made = tempfile::Builder::new().prefix(UNPACKED).tempdir_in(root);
        made.map_err(Error::unusable(root))
    };
    let stages: Vec<TempDir> = roots.iter().map(stage).collect::<Result<_, _>>()?;
    let (data, settings) = (stages[0].path(), stages[stages.len() - 1].path());
    for index in 0..zip.len() {
        unpack(&mut zip, index, data, settings).map_err(|error| bad(&format!("{error}.")))?;
    }
    Store::open(data).map_err(|error| bad(&error))?;

    let stamp = now("%Y-%m-%d-%H%M%S-%3f");
    let kept: Vec<PathBuf> = roots
        .iter()
        .map(|root| root.join(format!("{REPLACED}{stamp}")))
        .collect();
    let mut moved = Vec::new();
    let swapped = (0..roots.len()).try_for_each(|at| {
        fs::create_dir(&kept[at])?;
        move_all(roots[at], &kept[at], &mut moved)?;
        move_all(stages[at].path(), roots[at], &mut moved)
    });
    if let Err(error) = swapped {
        for (from, to) in moved.into_iter().rev() {
            fs::rename(&to, &from).map_err(|error| {
                Error::failed(format!(
                    "The restore broke off, and {} could not be moved back to {}: {error}. Move it by hand.",
                    to.display(),
                    from.display()
                ))
            })?;
        }
        return Err(bad(&format!("{error}.")));
    }
    // Only an empty one can be removed so.
    Ok(kept
        .into_iter()
        .filter(|folder| fs::remove_dir(folder).is_err())
        .collect())
}

fn unpack(
    zip: &mut ZipArchive<File>,
    index: usize,
    data: &Path,
    settings: &Path,
) -> io::Result<()> {
    let name = zip.by_index(index)?.enclosed_name();
    let name = name.filter(|name| name.iter().all(|part| part != ".."));
    let name = name.ok_or_else(|| io::Error::other("it names a file outside its folders"))?;
    let mut parts = name.iter();
    let (part, inside) = (parts.next().and_then(|it| it.to_str()), parts.as_path());
    let among = |names: &[&str]| names.iter().any(|known| inside.starts_with(known));
    let mut roots = match part {
        _ if is_left_alone(inside) => Vec::new(),
        Some(SETTINGS) => vec![settings],
        Some(DATA) => vec![data],
        Some(HOME) if among(OF_SETTINGS) => vec![settings],
        Some(HOME) if among(OF_DATA) => vec![data],
        Some(HOME) => vec![settings, data],
        _ => Vec::new(),
    };
    roots.dedup();
    for root in roots {
        let (mut entry, path) = (zip.by_index(index)?, root.join(inside));
        if !entry.is_file() {
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        let mut file = File::create(path)?;
        // Reading to the end checks the entry's checksum.
        io::copy(&mut entry, &mut file)?;
        #[cfg(unix)]
        if let Some(mode) = entry.unix_mode() {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777))?;
        }
        file.sync_data()?;
    }
    Ok(())
}

fn move_all(from: &Path, to: &Path, moved: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let name = entry.file_name();
        if !is_left_alone(name.as_ref()) {
            fs::rename(entry.path(), to.join(&name))?;
            moved.push((entry.path(), to.join(name)));
        }
    }
    Ok(())
}
