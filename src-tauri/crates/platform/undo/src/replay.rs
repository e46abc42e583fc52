//! Making one change on the disk, if and only if that destroys nothing that the store lacks.

use std::{
    fs, io,
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use deskhand_fs::disk::{self, Folder, Slot};
use deskhand_process::has_a_writer;

use crate::{
    UndoError,
    change::{Change, Node, same, spelled},
    content::pour,
    store::Db,
};

/// Why a file is left as it is, in words for the user.
pub(crate) struct Refusal(pub String);

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self(format!("It could not be changed: {error}."))
    }
}

impl From<UndoError> for Refusal {
    fn from(error: UndoError) -> Self {
        Self(error.to_string())
    }
}

fn refuse(reason: impl Into<String>) -> Result<(), Refusal> {
    Err(Refusal(reason.into()))
}

pub(crate) fn make(db: &Db, change: &Change) -> Result<(), Refusal> {
    match change {
        Change::Set {
            path,
            before,
            after,
        } => set(db, path, before.as_ref(), after.as_ref()),
        Change::Move {
            from,
            to,
            is_folder,
        } => {
            let Some(source) = disk::metadata(from)?.filter(|it| it.is_dir() == *is_folder) else {
                return refuse("It has been moved or deleted since.");
            };
            let taken = || Refusal(format!("Something else is now at {}.", spelled(to)));
            // Where case is ignored, what is there may be the entry itself. The move finds out.
            if disk::metadata(to)?.is_some() && disk::folded(from) != disk::folded(to) {
                return Err(taken());
            }
            let _folders = [from, to].map(|path| path.parent().and_then(Opened::to_write));
            // Moving a folder rewrites its own entry for its parent.
            let own_mode = source.is_dir().then(|| Opened::to_write(from)).flatten();
            let target = Slot::create(to)?;
            match Slot::open(from)?.move_to(&target, &|| false) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Err(taken()),
                moved => moved?,
            }
            Ok(own_mode.map_or(Ok(()), |old| target.set_mode(old.mode))?)
        }
    }
}

/// Whether the disk is already as this change would leave it.
pub(crate) fn is_made(change: &Change) -> bool {
    match change {
        Change::Set { path, after, .. } => {
            look(path, after.as_ref()).is_ok_and(|now| same(now.as_ref(), after.as_ref()))
        }
        Change::Move { from, to, .. } => {
            matches!(
                (disk::metadata(from), disk::metadata(to)),
                (Ok(None), Ok(Some(_)))
            )
        }
    }
}

fn set(
    db: &Db,
    path: &Path,
    expected: Option<&Node>,
    wanted: Option<&Node>,
) -> Result<(), Refusal> {
    let found = look(path, expected)?;
    let found = found.as_ref();
    // The user was asked to clear away a file that was too large to keep, and has.
    let cleared = found.is_none() && expected.is_some_and(Node::is_unkept);
    if !same(found, expected) && !cleared {
        return refuse(match (found, expected) {
            (None, _) => "It has been moved or deleted since.",
            (_, None) => "Something else is there now.",
            _ => "It has been changed since.",
        });
    }
    if let Some((found, wanted)) = found.zip(wanted)
        && found.holds_the_same(wanted)
    {
        let set_mode = |mode| Slot::open(path)?.set_mode(mode);
        return Ok(wanted.mode().map_or(Ok(()), set_mode)?);
    }
    if wanted.is_some_and(Node::is_unkept) {
        return refuse("It was too large to keep, or could not be read.");
    }
    if found.is_some() && expected.is_some_and(Node::is_unkept) {
        return refuse("It is too large to keep for a redo. Delete it yourself, and undo again.");
    }
    if found.is_none() && wanted.is_none() {
        return Ok(());
    }
    if let Some(content) = wanted.and_then(Node::content)
        && db.size_of(&content)?.is_none()
    {
        return refuse(
            "Its copy made way for others, or held a key and so was left out of a backup.",
        );
    }
    if matches!(found, Some(Node::File { .. })) && is_in_use(path) {
        return refuse(
            "A program has it open, and would lose its work. Close that, and undo this file again.",
        );
    }
    // Until now the file itself was the only copy that was needed.
    let mut taken_over = None;
    if let Some(content) = found.and_then(Node::content)
        && db.size_of(&content)?.is_none()
    {
        let file = Slot::open(path)?.file()?;
        taken_over = db.link_to(path, &file).map(|link| (link, content));
        if taken_over.is_none() && db.put_file(&file, true, &|| false)? != Some(content) {
            return refuse("It has been changed since.");
        }
    }

    let _folder = path.parent().and_then(Opened::to_write);
    let slot = Slot::create(path)?;
    let replaces_in_one_step =
        matches!(wanted, Some(Node::File { .. })) && !found.is_some_and(Node::is_folder);
    if found.is_some() && !replaces_in_one_step {
        slot.remove().map_err(|error| match error.kind() {
            io::ErrorKind::DirectoryNotEmpty => still_holding(path),
            _ => error.into(),
        })?;
    }
    match wanted {
        None => {}
        Some(Node::Link(target)) => slot.make_link(target.as_ref())?,
        Some(Node::Folder { mode }) => slot.make_folder().and_then(|()| slot.set_mode(*mode))?,
        Some(Node::File {
            mode,
            modified,
            content,
            ..
        }) => {
            let mut staged = slot.stage(Some(*mode))?;
            content.map_or(Ok(()), |content| db.copy(&content, &mut staged.file))?;
            // A reverted edit gets a new time, or a build would not notice it.
            if let (None, Ok(since)) = (found, u64::try_from(*modified)) {
                (staged.file).set_modified(UNIX_EPOCH + Duration::from_nanos(since))?;
            }
            staged.commit()?;
        }
    }
    // Without it only the redo is lost, and the change is made.
    let _ = taken_over.map(|(link, content)| db.adopt(link, &content));
    Ok(())
}

/// A database or a log would go on being written where nobody could find it.
fn is_in_use(path: &Path) -> bool {
    let file = Slot::open(path).and_then(|slot| slot.file());
    let is_open = || {
        file.as_ref()
            .is_ok_and(|file| has_a_writer(file) == Some(true))
    };
    // A program that is just starting has its parent's files for a moment.
    is_open() && {
        std::thread::sleep(Duration::from_millis(100));
        is_open()
    }
}

fn still_holding(folder: &Path) -> Refusal {
    const NAMED: usize = 3;
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|it| spelled(it.file_name().as_ref())).collect();
    names.sort();
    let more = if names.len() > NAMED { " and more" } else { "" };
    names.truncate(NAMED);
    Refusal(format!("It still holds {}{more}.", names.join(", ")))
}

/// What is at `path`. A file is read only if it might be the same as `like`.
fn look(path: &Path, like: Option<&Node>) -> Result<Option<Node>, Refusal> {
    let metadata = match disk::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => None,
        other => other?,
    };
    let Some(metadata) = metadata else {
        return Ok(None);
    };
    let (slot, mode, stamp) = (
        Slot::open(path)?,
        disk::mode(&metadata),
        disk::stamp(&metadata),
    );
    if metadata.is_symlink() {
        return Ok(Some(Node::Link(slot.link_target()?.into())));
    }
    if metadata.is_dir() {
        return Ok(Some(Node::Folder { mode }));
    }
    let content = match like {
        Some(Node::File {
            size,
            content: Some(_),
            ..
        }) if *size == stamp.size => Some(pour(slot.file()?, &mut io::sink(), &|| false)?),
        _ => None,
    };
    Ok(Some(Node::File {
        mode,
        size: stamp.size,
        modified: stamp.modified,
        content,
    }))
}

pub(crate) fn written_since(folder: &Path, time: i64) -> bool {
    let mut written = false;
    let walked = Folder::open(folder).and_then(|open| {
        open.walk(folder, &mut |_, metadata| {
            written |= metadata.is_file() && disk::stamp(metadata).modified > time;
            Ok(())
        })
    });
    written || walked.is_err_and(|error| error.kind() != io::ErrorKind::NotFound)
}

/// Gives the owner of a folder more rights for as long as it lives.
pub(crate) struct Opened {
    slot: Slot,
    mode: u32,
}

impl Opened {
    fn to_write(folder: &Path) -> Option<Self> {
        Self::with(folder, 0o300)
    }

    pub fn with(folder: &Path, rights: u32) -> Option<Self> {
        let slot = Slot::open(folder).ok()?;
        let metadata = slot.metadata().ok()?.filter(|it| it.is_dir())?;
        let mode = Some(disk::mode(&metadata)).filter(|mode| mode & rights != rights)?;
        slot.set_mode(mode | rights).ok()?;
        Some(Self { slot, mode })
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        let _ = self.slot.set_mode(self.mode);
    }
}
