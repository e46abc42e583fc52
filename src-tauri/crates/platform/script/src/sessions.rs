//! Variables that last through a chat: in a waiting worker, and on disk for when that is gone.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    time::Instant,
};

use derive_new::new;
use deskhand_config::write_text;
use deskhand_tool::{RunCx, ToolError, lock};
use serde::Deserialize;

use crate::{Ran, limits, running::Worker, wire::Job};

/// As `prelude/variables.js` writes it.
const VERSION: u64 = 1;

/// A chat, and the sub-agent in it, which has variables of its own.
type Owner = (String, Option<String>);
type Waiting = Mutex<HashMap<Owner, (Worker, Instant)>>;

#[derive(Clone, new)]
pub struct Scripts {
    /// A chat's variables are kept in the folder of its name inside this one.
    folder: PathBuf,
    #[new(default)]
    waiting: Arc<Waiting>,
}

impl Scripts {
    pub async fn run(&self, code: &str, cx: &RunCx) -> Result<Ran, ToolError> {
        let owner = (cx.chat().to_owned(), cx.parent().map(str::to_owned));
        let file = owner
            .1
            .is_none()
            .then(|| self.folder.join(cx.chat()).join("variables.json"));
        let mut ran = Ran::default();
        let (file, saved) = match file.as_deref().map(read_variables).transpose() {
            Ok(saved) => (file, saved.flatten()),
            Err(why) => {
                ran.log += &format!("[{why} Until then, variables do not outlast a restart.]\n");
                (None, None)
            }
        };
        let mut job = Job::new(code, cx)?;
        job.keep_bytes = file.as_ref().map_or(0, |_| limits::SCRIPT_TEXT_BYTES);
        let waiting = lock(&self.waiting).remove(&owner).map(|(worker, _)| worker);
        let mut worker = match waiting.and_then(|mut worker| worker.is_alive().then_some(worker)) {
            Some(worker) => worker,
            None => {
                job.variables = saved.map(|json| cx.secrets().restored_document(&json));
                Worker::start().await?
            }
        };
        match worker.run(&job, cx, &mut ran).await {
            Ok(variables) => {
                if let Some(Err(error)) = file
                    .zip(variables)
                    .map(|(file, json)| write_text(&file, &cx.secrets().redacted_document(&json)))
                {
                    ran.log += &format!("[The variables will not outlast a restart: {error}]\n");
                }
                self.keep_waiting(owner, worker);
                tokio::spawn(end_idle(Arc::downgrade(&self.waiting)));
            }
            Err(mut error) => {
                error.message += match file {
                    Some(_) => " The variables are as they were before it.",
                    None => " All variables are gone.",
                };
                ran.error = Some(error);
            }
        }
        Ok(ran)
    }

    /// A sub-agent's worker is never put out, as its variables are not on disk.
    fn keep_waiting(&self, owner: Owner, worker: Worker) {
        let mut waiting = lock(&self.waiting);
        waiting.insert(owner, (worker, Instant::now()));
        let chats = waiting.iter().filter(|((_, parent), _)| parent.is_none());
        if chats.clone().count() > limits::IDLE_SCRIPT_WORKERS {
            let oldest = chats.min_by_key(|(_, (_, since))| *since);
            if let Some(owner) = oldest.map(|(owner, _)| owner.clone()) {
                waiting.remove(&owner);
            }
        }
    }

    /// Ends the workers of the chat's sub-agents.
    pub fn end_turn(&self, chat: &str) {
        lock(&self.waiting).retain(|(its, parent), _| its != chat || parent.is_none());
    }

    pub fn end_chat(&self, chat: &str) {
        lock(&self.waiting).retain(|(its, _), _| its != chat);
    }
}

/// An error means that the file must be left as it is.
fn read_variables(file: &Path) -> Result<Option<String>, String> {
    #[derive(Deserialize)]
    struct Saved {
        version: u64,
    }
    let name = file.display();
    let unreadable = |why: &dyn std::fmt::Display| {
        format!(
            "The variables of earlier scripts could not be read from {name} ({why}), which was left as it is. Move it away."
        )
    };
    let json = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| unreadable(&error))?,
    };
    let Saved { version } = serde_json::from_str(&json).map_err(|error| unreadable(&error))?;
    match version <= VERSION {
        true => Ok(Some(json)),
        false => Err(format!(
            "{name} was written by a newer Deskhand (format {version}), and was left as it is. Update Deskhand."
        )),
    }
}

async fn end_idle(waiting: Weak<Waiting>) {
    tokio::time::sleep(limits::SCRIPT_IDLE).await;
    if let Some(waiting) = waiting.upgrade() {
        lock(&waiting).retain(|_, (_, since)| since.elapsed() < limits::SCRIPT_IDLE);
    }
}
