//! The one worker that a Deskhand has at a time: started when needed, ended when idle.

use std::{
    env,
    num::NonZeroUsize,
    path::PathBuf,
    sync::{Arc, Weak},
    thread,
    time::Duration,
};

use derive_new::new;
use deskhand_agent::Model;
use sysinfo::System;
use tokio::sync::Mutex;

use crate::{Error, Memory, limits, model::BuiltIn, wire::Load, worker::Worker};

#[derive(Clone, new)]
pub struct Engine {
    program: PathBuf,
    /// Whoever holds the lock is being answered. Other chats wait for it.
    #[new(default)]
    pub(crate) worker: Arc<Mutex<Option<Worker>>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    pub context_tokens: u32,
    pub threads: u16,
    pub temperature: f32,
    /// After this long without use, the model gives its memory back.
    pub idle: Duration,
}

impl Default for Tuning {
    /// What suits this computer.
    fn default() -> Self {
        // A core's second thread shares its vector unit, and only slows the first.
        let allowed = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let cores = System::physical_core_count().map_or(allowed, |cores| cores.clamp(1, allowed));
        Self {
            context_tokens: Memory::now().context_tokens(),
            threads: u16::try_from(cores).unwrap_or(u16::MAX),
            temperature: 0.7,
            idle: limits::MODEL_IDLE,
        }
    }
}

impl Engine {
    /// The program beside this one, or in a package's private folder.
    pub fn installed() -> Self {
        let name = format!("deskhand-engine{}", env::consts::EXE_SUFFIX);
        let this = deskhand_process::program_of(std::process::id()).unwrap_or_default();
        let private = this.with_file_name("../lib/deskhand").join(&name);
        let beside = this.with_file_name(name);
        Self::new(if !beside.is_file() && private.is_file() {
            private
        } else {
            beside
        })
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.program.is_file() {
            return Ok(());
        }
        Err(Error(format!(
            "The engine for built-in models is missing: there is no {}. Install Deskhand again; in a checkout, build the package deskhand-engine too.",
            self.program.display()
        )))
    }

    /// `name` is what its replies are signed with. Nothing is loaded until it is asked something.
    pub fn model(
        &self,
        name: String,
        file: PathBuf,
        tuning: Tuning,
    ) -> Result<Arc<dyn Model>, Error> {
        self.check()?;
        Ok(Arc::new(BuiltIn {
            engine: self.clone(),
            name,
            load: Load {
                file,
                context_tokens: tuning.context_tokens,
                threads: tuning.threads,
            },
            tuning,
        }))
    }

    /// The worker's process, while a model is loaded. Waits for the answer under way.
    pub async fn process_id(&self) -> Option<u32> {
        self.worker.lock().await.as_ref().map(Worker::id)
    }

    /// Ends the worker, unless it is answering.
    pub fn unload(&self) {
        if let Ok(mut worker) = self.worker.try_lock() {
            *worker = None;
        }
    }

    /// The worker in `slot` if it has this model, and otherwise a new one.
    pub(crate) async fn worker_for<'a>(
        &self,
        slot: &'a mut Option<Worker>,
        load: &Load,
        idle: Duration,
    ) -> Result<&'a mut Worker, Error> {
        slot.take_if(|worker| worker.load != *load || !worker.is_alive());
        match slot {
            Some(worker) => Ok(worker),
            None => {
                let worker = Worker::start(&self.program, load.clone()).await?;
                tokio::spawn(end_when_idle(
                    Arc::downgrade(&self.worker),
                    worker.id(),
                    idle,
                ));
                Ok(slot.insert(worker))
            }
        }
    }
}

async fn end_when_idle(slot: Weak<Mutex<Option<Worker>>>, id: u32, idle: Duration) {
    let mut left = idle;
    loop {
        tokio::time::sleep(left).await;
        let Some(slot) = slot.upgrade() else { return };
        let mut slot = slot.lock().await;
        let Some(worker) = slot.as_ref().filter(|worker| worker.id() == id) else {
            return;
        };
        left = idle.saturating_sub(worker.last_used.elapsed());
        if left.is_zero() {
            *slot = None;
            return;
        }
    }
}
