//! One `deskhand-engine` process.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use deskhand_process::{Child, Command, ExitStatus, Stdio};
use deskhand_tool::shortened;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{ChildStderr, ChildStdout},
    sync::mpsc,
    task::JoinHandle,
    time::timeout,
};

use crate::{
    Error, limits,
    wire::{Job, Load, Loaded, Order, Report},
};

/// Every method may be dropped half-way: the next call goes on from there. After an error the
/// worker is of no more use.
pub(crate) struct Worker {
    pub load: Load,
    pub last_used: Instant,
    loaded: Option<Loaded>,
    answering: bool,
    child: Child,
    orders: mpsc::UnboundedSender<Order>,
    reports: Lines<BufReader<ChildStdout>>,
    complaint: Option<JoinHandle<Option<String>>>,
}

/// Stops the answer when it is dropped.
pub(crate) struct Answering(mpsc::UnboundedSender<Order>);

impl Drop for Answering {
    fn drop(&mut self) {
        let _ = self.0.send(Order::Stop);
    }
}

impl Worker {
    pub async fn start(program: &Path, load: Load) -> Result<Self, Error> {
        let is_for_the_gpu = |name: &str| {
            ["GGML_", "CUDA_", "VK_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        let mut child = Command::new(program)
            .envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_for_the_gpu)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .await
            .map_err(|error| Error(error.to_string()))?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error("The engine did not start. Try again.".into()));
        };
        let (orders, mut queue) = mpsc::unbounded_channel();
        let _ = orders.send(Order::Load(load.clone()));
        tokio::spawn(async move {
            while let Some(order) = queue.recv().await
                && let Ok(line) = serde_json::to_string(&order)
                && stdin.write_all((line + "\n").as_bytes()).await.is_ok()
            {}
        });
        Ok(Self {
            load,
            last_used: Instant::now(),
            loaded: None,
            answering: false,
            child,
            orders,
            reports: BufReader::new(stdout).lines(),
            complaint: Some(tokio::spawn(first_complaint(stderr))),
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for the model to load, and for a stopped answer to end.
    pub async fn ready(&mut self) -> Result<Loaded, Error> {
        loop {
            match &self.loaded {
                Some(loaded) if !self.answering => return Ok(loaded.clone()),
                _ => self.next().await?,
            };
        }
    }

    pub fn ask(&mut self, job: Job) -> Answering {
        self.answering = true;
        let _ = self.orders.send(Order::Answer(job));
        Answering(self.orders.clone())
    }

    pub async fn next(&mut self) -> Result<Report, Error> {
        let report = loop {
            match timeout(limits::LOCAL_MODEL_SILENCE, self.reports.next_line()).await {
                Ok(Ok(Some(line))) => match serde_json::from_str(&line) {
                    Ok(report) => break report,
                    // A graphics driver may print here.
                    Err(_) => tracing::debug!("engine: {line}"),
                },
                Ok(_) => return Err(self.died().await),
                Err(_) => {
                    return Err(Error(format!(
                        "The built-in model did nothing for {} s, and was ended. It may be too large for this computer: choose a smaller one.",
                        limits::LOCAL_MODEL_SILENCE.as_secs()
                    )));
                }
            }
        };
        self.last_used = Instant::now();
        match &report {
            Report::Loaded(loaded) => self.loaded = Some(loaded.clone()),
            Report::Ended { .. } => self.answering = false,
            Report::Failed(why) => {
                let detail = self.last_words().await;
                return Err(Error(format!(
                    "The model {} cannot be run: {why}. Choose another model.{detail}",
                    self.load.file.display()
                )));
            }
            Report::Reading { .. } | Report::Text(_) => {}
        }
        Ok(report)
    }

    async fn died(&mut self) -> Error {
        let status = timeout(LAST_WORDS, self.child.wait()).await;
        let why = match status.ok().and_then(Result::ok).and_then(signal) {
            Some(SIGKILL) => {
                "was ended by the system, most likely for lack of memory. Close other programs or choose a smaller model, and try again"
            }
            Some(SIGILL) => {
                "was built for another kind of processor. Build or install Deskhand again on this computer"
            }
            _ => "crashed. Try again; if it happens again, choose another model",
        };
        Error(format!(
            "The built-in model's engine {why}.{}",
            self.last_words().await
        ))
    }

    async fn last_words(&mut self) -> String {
        let Some(complaint) = self.complaint.take() else {
            return String::new();
        };
        match timeout(LAST_WORDS, complaint).await {
            Ok(Ok(Some(line))) => format!(" It said: {}", shortened(&line, 300)),
            _ => String::new(),
        }
    }
}

const LAST_WORDS: Duration = Duration::from_secs(5);
const SIGILL: i32 = 4;
const SIGKILL: i32 = 9;

#[cfg(unix)]
fn signal(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(windows)]
fn signal(status: ExitStatus) -> Option<i32> {
    const ILLEGAL_INSTRUCTION: u32 = 0xC000_001D;
    (status.code()?.cast_unsigned() == ILLEGAL_INSTRUCTION).then_some(SIGILL)
}

/// Logs what llama.cpp says. Its first error is the cause, and later ones only follow from it.
async fn first_complaint(stderr: ChildStderr) -> Option<String> {
    let (mut lines, mut first) = (BufReader::new(stderr).split(b'\n'), None);
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        tracing::debug!("engine: {line}");
        if ["error", "failed", "what():"]
            .iter()
            .any(|word| line.contains(word))
        {
            first.get_or_insert_with(|| line.into_owned());
        }
    }
    first
}
