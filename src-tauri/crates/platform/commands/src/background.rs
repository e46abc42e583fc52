//! A chat's background processes.

use std::{
    borrow::Cow,
    sync::{Arc, Mutex},
    time::Duration,
};

use deskhand_tool::{Describe, Description, Output, PlanCx, RunCx, ToolError, lock, shortened};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::{
    Commands,
    job::{Job, status_in_words},
    limits,
    report::{self, TICK},
};

/// How many that have ended stay readable.
const REMEMBERED: usize = 16;

#[derive(Default)]
pub(crate) struct Background(Mutex<(u32, Vec<Arc<Process>>)>);

pub struct Process {
    pub id: String,
    pub name: Option<String>,
    job: Job,
    read_up_to: tokio::sync::Mutex<u64>,
}

impl Background {
    pub fn all(&self) -> Vec<Arc<Process>> {
        lock(&self.0).1.clone()
    }

    pub fn check_room(&self) -> Result<(), ToolError> {
        let all = self.all();
        let running = all.iter().filter(|process| process.is_running());
        if running.count() < limits::BACKGROUND_PROCESSES {
            return Ok(());
        }
        Err(ToolError::over_limit(format!(
            "At most {} processes run in the background. End one with process_kill first.",
            limits::BACKGROUND_PROCESSES
        )))
    }

    pub fn add(&self, name: Option<String>, job: Job) -> Arc<Process> {
        let (count, all) = &mut *lock(&self.0);
        *count += 1;
        let process = Arc::new(Process {
            id: format!("p{count}"),
            name,
            job,
            read_up_to: 0.into(),
        });
        if all.len() >= limits::BACKGROUND_PROCESSES + REMEMBERED
            && let Some(oldest) = all.iter().position(|old| old.job.ending().is_some())
        {
            all.remove(oldest);
        }
        all.push(process.clone());
        process
    }
}

impl Process {
    pub fn command(&self) -> &str {
        &self.job.shown
    }

    pub fn is_running(&self) -> bool {
        self.job.ending().is_none()
    }

    pub fn status(&self) -> String {
        status_in_words(self.job.ending().as_deref())
    }

    /// The end of what it printed. The model can still read all of it.
    pub fn latest_output(&self, most: usize) -> String {
        String::from_utf8_lossy(&self.job.transcript.latest(0, most).1).into_owned()
    }

    pub(crate) async fn finished(&self) {
        self.job.finished().await;
    }

    /// Returns once it is gone, and its changes are recorded.
    pub async fn end(&self) {
        self.job.kill();
        self.finished().await;
    }

    /// Returns once there is something to read.
    pub async fn news(&self) {
        let read = *self.read_up_to.lock().await;
        while self.job.transcript.length() == read && self.job.ending().is_none() {
            tokio::time::sleep(TICK).await;
        }
    }

    pub async fn read(&self, verb: &str, cx: &RunCx) -> Result<Output, ToolError> {
        let mut read_up_to = self.read_up_to.lock().await;
        let mut output = report::output(&self.job, &mut read_up_to, cx).await?;
        output.summary = format!("{verb} {}", self.label());
        output.data["id"] = self.id.as_str().into();
        // The call worked, whatever became of the process.
        output.failed = false;
        output.private = true;
        Ok(output)
    }

    fn label(&self) -> String {
        let name = self.name.as_ref().unwrap_or(&self.job.shown);
        format!("{} ({})", shortened(name, 60), self.id)
    }
}

/// A process's id, or its name. Models also send the number alone.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an id such as \"p1\"")]
pub enum Id {
    Text(String),
    Number(u32),
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// The plan of a tool that acts on one process.
pub struct Chosen {
    pub process: Arc<Process>,
    pub wait: Duration,
    verb: &'static str,
}

impl Chosen {
    pub fn new(
        commands: &Commands,
        id: &Id,
        verb: &'static str,
        cx: &PlanCx,
    ) -> Result<Self, ToolError> {
        let id = match id {
            Id::Text(text) => text.clone(),
            Id::Number(number) => format!("p{number}"),
        };
        let all = commands.background(cx.chat())?;
        let by_id = all.iter().find(|process| process.id == id);
        let by_name = all
            .iter()
            .rfind(|process| process.name.as_ref() == Some(&id));
        let process = by_id.or(by_name).cloned().ok_or_else(|| {
            ToolError::not_found(format!(
                "This chat has no background process “{}”; none outlives Deskhand. Call process_list.",
                shortened(&id, 60)
            ))
        })?;
        let wait = Duration::ZERO;
        Ok(Self {
            process,
            wait,
            verb,
        })
    }
}

impl Describe for Chosen {
    fn describe(&self) -> Description {
        Description::new(format!("{} {}", self.verb, self.process.label()))
    }
}
