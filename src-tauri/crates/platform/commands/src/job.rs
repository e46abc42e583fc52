//! One command from its start to its end, which comes whether or not a call still waits for it.

use std::{
    io,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use deskhand_process::{Child, ExitStatus};
use deskhand_tool::{CancellationToken, RunCx, ToolError, blocking, lock};
use tokio::sync::{oneshot, watch};

use crate::{
    changes::Changes,
    guard::{Blocked, Sentry},
    plan::Plan,
    request::Mode,
    transcript::Transcript,
};

/// How long the pipe may stay open after the program, for a `tee` to finish.
const LINGER: Duration = Duration::from_millis(500);
const SENTRY_ROUND: Duration = Duration::from_millis(100);

pub(crate) struct Job {
    pub shown: String,
    pub sandboxed: bool,
    pub blocked: Option<Blocked>,
    pub transcript: Arc<Transcript>,
    /// What it can read, and the model must not.
    pub keys: Vec<String>,
    kill: CancellationToken,
    ending: watch::Receiver<Option<Arc<Ending>>>,
}

pub(crate) struct Ending {
    pub how: How,
    pub took: Duration,
    pub changed: Vec<String>,
    /// What else the model must know, a sentence each.
    pub notes: Vec<String>,
    /// The sandbox took back or refused something that the command did.
    pub overruled: bool,
}

pub(crate) enum How {
    Exited(ExitStatus),
    TimedOut(Duration),
    Stopped,
    Killed,
    Lost(String),
}

impl Job {
    pub async fn start(plan: Plan, cx: &RunCx) -> Result<Self, ToolError> {
        let busy = plan.chat.busy.clone().read_owned().await;
        let plan = Arc::new(plan);
        let planned = plan.clone();
        let prepare = move || Ok((planned.prepare()?, planned.guard.keys_in_settings()));
        let ((mut command, input, mut sentry), keys) = blocking(prepare).await?;
        keys.iter().for_each(|key| cx.hide(key));
        let (pipe, stdout) = io::pipe().map_err(cannot_start)?;
        let stderr = stdout.try_clone().map_err(cannot_start)?;
        let transcript = Arc::<Transcript>::default();
        let (recording, (closed, pipe_closed)) = (transcript.clone(), oneshot::channel());
        let record = move || {
            recording.record(pipe);
            let _ = closed.send(());
        };
        thread::Builder::new().spawn(record).map_err(cannot_start)?;

        let changes = Changes::begin(&plan, cx).await?;
        if let Some((witness, sentry)) = changes.witness.as_ref().zip(sentry.as_mut()) {
            command = command.watched(witness.clone());
            sentry.witness = Some(witness.clone());
        }
        let spawned = match cx.cancel().is_cancelled() {
            true => Err(ToolError::stopped()),
            false => (command.stdout(stdout).stderr(stderr).spawn().await)
                .map_err(|error| ToolError::failed(error.to_string())),
        };
        let child = match spawned {
            Ok(child) => child,
            Err(error) => {
                let _ = changes.finish().await;
                return Err(error);
            }
        };
        let (ended, ending) = watch::channel(None);
        let job = Self {
            shown: plan.shown.clone(),
            sandboxed: plan.is_sandboxed(),
            blocked: plan.blocked(),
            transcript,
            keys,
            kill: plan.chat.ended.child_token(),
            ending,
        };
        let running = Running {
            child,
            pipe_closed,
            sentry,
            stop: cx.cancel().clone(),
            kill: job.kill.clone(),
        };
        tokio::spawn(async move {
            let mut ending = running.until_end(&plan.mode).await;
            if let (Some(input), Mode::Wait(_), How::Exited(_)) = (input, &plan.mode, &ending.how) {
                let chat = plan.chat.clone();
                let saved = blocking(move || Ok(lock(&chat.shell).update(input))).await;
                ending.notes.extend(saved.ok().flatten());
            }
            let refusals = changes.refusals();
            ending.overruled |= !refusals.is_empty();
            ending.notes.extend(refusals);
            match changes.finish().await {
                Ok(recorded) => {
                    ending.changed = recorded.changed;
                    ending.notes.extend(recorded.lost);
                }
                Err(error) => ending.notes.push(error.message),
            }
            ended.send_replace(Some(Arc::new(ending)));
            drop((plan, busy));
        });
        Ok(job)
    }

    pub fn ending(&self) -> Option<Arc<Ending>> {
        self.ending.borrow().clone()
    }

    pub async fn finished(&self) {
        let _ = self.ending.clone().wait_for(Option::is_some).await;
    }

    pub fn kill(&self) {
        self.kill.cancel();
    }
}

/// A call that is given up takes its command along.
impl Drop for Job {
    fn drop(&mut self) {
        self.kill();
    }
}

fn cannot_start(error: io::Error) -> ToolError {
    ToolError::failed(format!("The command could not be started: {error}."))
}

struct Running {
    child: Child,
    pipe_closed: oneshot::Receiver<()>,
    sentry: Option<Sentry>,
    stop: CancellationToken,
    kill: CancellationToken,
}

impl Running {
    async fn until_end(mut self, mode: &Mode) -> Ending {
        let start = Instant::now();
        let limit = match mode {
            Mode::Wait(limit) => *limit,
            Mode::Background { .. } => Duration::MAX,
        };
        let sentry = self.sentry.map(Arc::new);
        let how = tokio::select! {
            biased;
            status = self.child.wait() => {
                status.map_or_else(|error| How::Lost(error.to_string()), How::Exited)
            }
            () = self.stop.cancelled() => How::Stopped,
            () = self.kill.cancelled() => How::Killed,
            () = tokio::time::sleep(limit) => How::TimedOut(limit),
            () = patrol(sentry.clone()) => How::Killed,
        };
        let took = start.elapsed();
        let mut notes = Vec::new();
        let exited = matches!(how, How::Exited(_));
        let closed = exited
            && tokio::time::timeout(LINGER, &mut self.pipe_closed)
                .await
                .is_ok();
        self.child.kill().await;
        if !closed {
            let _ = tokio::time::timeout(LINGER, self.pipe_closed).await;
        }
        match how {
            How::Exited(_) if !closed => notes.push(
                "Whatever it left running was ended. To keep a program running, start it in the background, without `&`.".into(),
            ),
            How::TimedOut(_) => notes.push(
                "It was ended. Give a longer `timeout`, or run it in the background.".into(),
            ),
            _ => {}
        }
        let last_round = blocking(move || Ok(sentry.map(|sentry| sentry.last_round())));
        let taken_back = last_round.await.ok().flatten().unwrap_or_default();
        Ending {
            how,
            took,
            changed: Vec::new(),
            overruled: !taken_back.is_empty(),
            notes: [notes, taken_back].concat(),
        }
    }
}

/// Returns only if the sandbox no longer holds.
async fn patrol(sentry: Option<Arc<Sentry>>) {
    if let Some(sentry) = sentry.filter(|sentry| sentry.has_posts()) {
        loop {
            tokio::time::sleep(SENTRY_ROUND).await;
            let sentry = sentry.clone();
            let round = move || {
                sentry.round();
                sentry.finds_a_breach()
            };
            if tokio::task::spawn_blocking(round).await.unwrap_or(true) {
                return;
            }
        }
    }
    std::future::pending().await
}

impl Ending {
    pub fn exit_code(&self) -> Option<i32> {
        match self.how {
            How::Exited(status) => status.code(),
            _ => None,
        }
    }
}

pub(crate) fn status_in_words(ending: Option<&Ending>) -> String {
    match ending.map(|ending| &ending.how) {
        None => "running".into(),
        Some(How::Exited(status)) => match status.code() {
            Some(code) => format!("exit {code}"),
            None => format!("ended by {status}"),
        },
        Some(How::TimedOut(limit)) => format!("timed out after {} s", limit.as_secs_f64()),
        Some(How::Stopped) => "stopped by the user".into(),
        Some(How::Killed) => "killed".into(),
        Some(How::Lost(why)) => format!("status unknown: {why}"),
    }
}
