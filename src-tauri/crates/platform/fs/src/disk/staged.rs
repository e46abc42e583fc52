use std::{
    ffi::OsStr,
    fs::{File, TryLockError},
    io,
};

use cap_std::fs::Metadata;

use super::{COPY, DRAFT, Folder, Slot, mode, platform};

const ENDING: &str = ".new";

/// A file's next content, written beside it. Dropped without a commit, it leaves nothing behind.
pub struct Staged<'a> {
    pub file: File,
    draft: Slot,
    target: &'a Slot,
    replaced: Option<Metadata>,
    mode: Option<u32>,
}

/// A hidden folder in which to make things that are then moved into place. It goes when dropped.
pub struct Workshop {
    pub slot: Slot,
    _held: Option<File>,
}

impl Drop for Workshop {
    fn drop(&mut self) {
        let _ = self.slot.discard();
    }
}

impl Slot {
    /// Without a `mode`, it keeps that of the file that it replaces, or gets the usual one.
    pub fn stage(&self, mode_wanted: Option<u32>) -> io::Result<Staged<'_>> {
        let replaced = self.metadata()?;
        let replaced_file = replaced.as_ref().filter(|metadata| metadata.is_file());
        let mode = mode_wanted.or(replaced_file.map(mode));
        let draft = self.draft(ENDING)?;
        let file = draft.new_file(mode.is_some())?;
        // Tells it from one that a crash has left.
        let _ = file.try_lock();
        Ok(Staged {
            file,
            draft,
            target: self,
            replaced,
            mode,
        })
    }
}

impl Folder {
    pub fn workshop(&self) -> io::Result<Workshop> {
        let (_held, slot) = (self.hold_for_a_copy(), self.slot("")?.draft(COPY)?);
        slot.make_folder()?;
        Ok(Workshop { slot, _held })
    }

    /// Held while a copy here is under way. It may be a folder, which has no lock of its own.
    pub(super) fn hold_for_a_copy(&self) -> Option<File> {
        let folder = self.0.open(".").ok()?.into_std();
        folder.lock_shared().ok().map(|()| folder)
    }

    /// Removes what a Deskhand that was killed had staged or half copied here.
    pub fn remove_abandoned_drafts(&self) -> io::Result<()> {
        let is_draft = |name: &OsStr, ending: &str| {
            let number = name
                .to_str()
                .and_then(|name| name.strip_prefix(DRAFT)?.strip_suffix(ending));
            number
                .is_some_and(|number| number.len() == 16 && u64::from_str_radix(number, 16).is_ok())
        };
        let folder = self.0.open(".").map(cap_std::fs::File::into_std);
        let is_copying = (folder.as_ref())
            .is_ok_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)));
        for name in self.names()? {
            let is_free = || {
                self.file(&name)
                    .is_ok_and(|file| file.try_lock_shared().is_ok())
            };
            if (is_draft(&name, ENDING) && is_free()) || (is_draft(&name, COPY) && !is_copying) {
                self.slot(name)?.discard()?;
            }
        }
        Ok(())
    }
}

impl Staged<'_> {
    /// Puts it in place in one step, unless the target was written since it was staged.
    pub fn commit(self) -> io::Result<()> {
        if let Ok(old) = self.target.file() {
            platform::copy_owner(&old, &self.file);
            platform::copy_attributes(&old, &self.file);
        }
        if let Some(mode) = self.mode {
            // Some file systems, such as those of memory cards, have no modes to set.
            let _ = self.draft.set_mode(mode);
        }
        self.file.sync_all()?;
        let folder = &self.target.folder.0;
        match (&self.replaced, self.target.metadata()?) {
            (None, _) => self.draft.rename_to(self.target)?,
            (Some(then), Some(now)) if platform::stamp(then) == platform::stamp(&now) => {
                folder.rename(&self.draft.name, folder, &self.target.name)?;
            }
            _ => return Err(io::Error::other("something else changed it just now")),
        }
        // Makes the new name durable, where the system can.
        let _ = folder.open(".").and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = self.draft.remove();
    }
}
