//! Telling that the app which a chat works in has ended, and whether it crashed.

use std::{io, sync::Arc, thread, time::Duration};

use deskhand_process::ExitStatus;
use deskhand_tool::{ToolError, lock};

use crate::{Result, app::App, poll, process, stage::Stage};

const GLANCE: Duration = Duration::from_millis(250);

pub struct Fate {
    pub words: String,
    pub crashed: bool,
}

impl Stage {
    /// Only who started a program learns how it ended.
    pub fn watch_for_the_end(
        &self,
        pid: u32,
        mut status: impl FnMut() -> io::Result<Option<ExitStatus>> + Send + 'static,
    ) {
        self.memory().launched.insert(pid, None);
        let memory = Arc::downgrade(&self.memory);
        let _ = thread::Builder::new().spawn(move || {
            while let (Ok(status), Some(memory)) = (status(), memory.upgrade()) {
                if status.is_some() {
                    lock(&memory).launched.insert(pid, status);
                    return;
                }
                drop(memory);
                thread::sleep(GLANCE);
            }
        });
    }

    /// An app that always blocks those signals, or has crashed already, has nothing to tell.
    pub fn note_work_in(&self, app: &App) {
        if !process::handles_a_crash(app.pid) {
            self.memory().worked_in = Some(app.clone());
        }
    }

    /// Until the model has heard of it, what it aims by the focus or by a picture is meant for
    /// the app that has ended, and not for whatever was behind that.
    pub fn refuse_after_an_end(&self) -> Result<()> {
        let app = self.memory().worked_in.clone();
        match app.is_some_and(|app| process::has_ended(app.pid)) {
            true => Err(ToolError::not_found("Nothing was done.")),
            false => Ok(()),
        }
    }

    /// Said once, in the result of whichever call comes first.
    pub fn fate(&self) -> Option<Fate> {
        let app = self.memory().worked_in.clone()?;
        let crashed = if process::has_ended(app.pid) {
            let status = || match self.memory().launched.get(&app.pid) {
                Some(None) => None,
                known => Some(known.copied().flatten()),
            };
            poll(GLANCE * 3, status).flatten().map(|it| !it.success())
        } else if process::handles_a_crash(app.pid) && {
            // Starting a thread blocks every signal too, for a moment.
            thread::sleep(GLANCE);
            process::handles_a_crash(app.pid)
        } {
            Some(true)
        } else {
            return None;
        };
        self.memory().worked_in = None;
        let how = match crashed {
            Some(true) => "has crashed, and what was not saved may be lost. Tell the user",
            Some(false) => "has quit",
            None => {
                "has ended. Unless it was told to quit, it crashed, and what was not saved may be lost"
            }
        };
        Some(Fate {
            words: format!("{} {how}.", app.name),
            crashed: crashed == Some(true),
        })
    }
}
