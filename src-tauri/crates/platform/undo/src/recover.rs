//! Finishing the checkpoints of a Deskhand that crashed or was killed.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, SystemTime},
};

use deskhand_fs::disk::{Folder, nanoseconds};
use tempfile::NamedTempFile;

use crate::{
    Undo,
    checkpoint::{Pending, Snapshot},
    close::Earlier,
    coverage::Root,
    error::Result,
    store::Db,
    watch::Notes,
};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long after the last heartbeat a command may still have been writing.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// A file that is locked while a checkpoint is open. Its time says when that was last so.
pub(crate) struct Running {
    path: PathBuf,
    file: Arc<File>,
    _stop_heartbeat: mpsc::Sender<()>,
}

impl Running {
    pub fn start(path: PathBuf) -> io::Result<Self> {
        let file = Arc::new(File::create(&path)?);
        file.lock()?;
        let (stop, stopped) = mpsc::channel();
        let beating = file.clone();
        thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(HEARTBEAT) == Err(mpsc::RecvTimeoutError::Timeout) {
                let _ = beating.set_modified(SystemTime::now());
            }
        })?;
        Ok(Self {
            path,
            file,
            _stop_heartbeat: stop,
        })
    }

    pub fn finish(self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

/// Names the folders in which work outside a checkpoint makes drafts, should it be cut off.
pub(crate) struct Drafts {
    _note: Option<NamedTempFile>,
}

impl Drafts {
    const NAME: &str = "drafts-";

    /// The work goes on without it if it cannot be written.
    pub fn beside<'a>(history: &Path, paths: impl IntoIterator<Item = &'a Path>) -> Self {
        let folders: BTreeSet<&Path> = paths.into_iter().filter_map(Path::parent).collect();
        let folders: Vec<Root> = folders.into_iter().map(|it| Root(it.into())).collect();
        let write = || -> Result<NamedTempFile> {
            let mut note = NamedTempFile::with_prefix_in(Self::NAME, history.join("running"))?;
            note.as_file().lock()?;
            note.write_all(&postcard::to_allocvec(&folders)?)?;
            Ok(note)
        };
        Self {
            _note: write().ok(),
        }
    }

    /// Each note that nobody holds any more, with its folders.
    fn abandoned(history: &Path) -> Vec<(PathBuf, Vec<Root>)> {
        let read = |note: fs::DirEntry| {
            note.file_name().to_str()?.strip_prefix(Self::NAME)?;
            File::open(note.path()).ok()?.try_lock_shared().ok()?;
            Some((
                note.path(),
                postcard::from_bytes(&fs::read(note.path()).ok()?).ok()?,
            ))
        };
        let notes = fs::read_dir(history.join("running")).into_iter().flatten();
        notes.flatten().filter_map(read).collect()
    }
}

impl Undo {
    /// For readers, who take the writer's lock only if there is something to finish.
    pub(crate) fn recover_if_needed(&self) -> Result<()> {
        let is_needed = |db: &Db| Ok(db.is_newly_migrated()? || !abandoned(db)?.is_empty());
        match self.store.read(is_needed)? || !Drafts::abandoned(&self.store.folder).is_empty() {
            true => self.store.write(|db| self.recover(db)),
            false => Ok(()),
        }
    }

    pub(crate) fn recover(&self, db: &Db) -> Result<()> {
        for (note, folders) in Drafts::abandoned(db.folder()) {
            folders.iter().for_each(|folder| remove_drafts(&folder.0));
            let _ = fs::remove_file(note);
        }
        for id in abandoned(db)? {
            let mut pending = db.pending(id)?;
            draft_folders(&pending.snapshot)
                .iter()
                .for_each(|folder| remove_drafts(folder));
            let mut trees = pending.snapshot.trees.iter_mut().flatten();
            trees.try_for_each(|tree| tree.load(db))?;
            let file = db.running_file(id);
            let last_beat = file.metadata().and_then(|metadata| metadata.modified());
            let ended = last_beat.ok().map(|time| nanoseconds(time + LAST_WRITES));
            let scope = &pending.snapshot.scope;
            let earlier = match scope.is_watched {
                true => Earlier::Watched(&mut Notes::new(scope.clone(), db.log(id)?)),
                false => Earlier::Snapshot(&Default::default()),
            };
            db.atomically(|| self.close(db, &pending, earlier, ended))?;
            let _ = fs::remove_file(file);
        }
        if db.is_newly_migrated()? {
            self.prune_if_due(db)?;
        }
        Ok(())
    }
}

impl Db<'_> {
    fn is_newly_migrated(&self) -> Result<bool> {
        Ok(self
            .prepare_cached("SELECT 1 FROM usage WHERE pruned_at = 0")?
            .exists([])?)
    }

    pub fn pending_ids(&self) -> Result<Vec<i64>> {
        self.column("SELECT id FROM pending ORDER BY id", [])
    }

    /// Its trees are not loaded.
    pub fn pending(&self, id: i64) -> Result<Pending> {
        let query = "SELECT turn, call, at, snapshot, manner FROM pending WHERE id = ?";
        self.query_row_and_then(query, [id], |row| {
            let mut snapshot: Snapshot = postcard::from_bytes(&row.get::<_, Vec<u8>>(3)?)?;
            if let Some(manner) = row.get::<_, Option<Vec<u8>>>(4)? {
                snapshot.scope.set_manner(&manner)?;
            }
            Ok(Pending {
                id,
                turn: row.get(0)?,
                call: row.get(1)?,
                at: row.get(2)?,
                snapshot,
            })
        })
    }
}

/// A file tool that was cut off has left its draft beside the file, or in a folder that it made.
fn draft_folders(Snapshot { scope, trees }: &Snapshot) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    for (Root(root), earlier) in scope.roots.iter().zip(trees).filter(|_| !scope.is_command) {
        folders.extend(root.parent().map(Into::into));
        if let (None, Ok(made)) = (earlier, Folder::open(root)) {
            let _ = made.walk(root, &mut |inside, _| {
                folders.extend(inside.parent().map(Into::into));
                Ok(())
            });
        }
    }
    folders
}

fn remove_drafts(folder: &Path) {
    let _ = Folder::open(folder).and_then(|folder| folder.remove_abandoned_drafts());
}

fn abandoned(db: &Db) -> Result<Vec<i64>> {
    let mut ids = db.pending_ids()?;
    ids.retain(|id| match File::open(db.running_file(*id)) {
        Ok(file) => file.try_lock_shared().is_ok(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    });
    Ok(ids)
}
