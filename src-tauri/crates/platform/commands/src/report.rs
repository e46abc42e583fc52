//! Running a plan for a call: live output to its card, and then the result.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    time::Duration,
};

use deskhand_protocol::View;
use deskhand_tool::{Output, RunCx, ToolError, blocking, counted, shortened, size};
use serde_json::json;
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::{
    job::{Ending, How, Job, status_in_words},
    limits,
    plan::Plan,
    request::Mode,
    text::{readable, settled},
    transcript::{END, Transcript},
};

pub(crate) const TICK: Duration = Duration::from_millis(100);
/// The most that one tick shows, and what it shows once a card's worth has gone by.
const LIVE_BYTES: usize = 16 * 1024;
const FLOOD_BYTES: usize = 512;
/// Long enough to report a program that fails at once.
const FIRST_LOOK: Duration = Duration::from_millis(400);
const FILES_NAMED: usize = 10;

impl Plan {
    pub async fn run(self, cx: &RunCx) -> Result<Output, ToolError> {
        let Mode::Background { name } = &self.mode else {
            return Ok(self.run_to_its_end(cx).await?.0);
        };
        let (chat, name) = (self.chat.clone(), name.clone());
        let process = chat.background.add(name, Job::start(self, cx).await?);
        let _ = tokio::time::timeout(FIRST_LOOK, process.finished()).await;
        let mut output = process.read("Started", cx).await?;
        output.failed = output.data["running"] == false && output.data["exit_code"] != 0;
        let id = &process.id;
        output.text = format!(
            "Started with id {id}; read on with process_output.\n{}",
            output.text
        );
        Ok(output)
    }

    /// For a tool that reads what was printed: all that is kept of it, of which the result may hold
    /// only the ends.
    pub async fn run_and_read(self, cx: &RunCx) -> Result<(Output, String), ToolError> {
        let (output, job) = self.run_to_its_end(cx).await?;
        let transcript = job.transcript.clone();
        let read = move || {
            let mut bytes = Vec::new();
            transcript.copy(0, &mut bytes).map_err(lost)?;
            Ok(readable(&bytes))
        };
        Ok((output, blocking(read).await?))
    }

    async fn run_to_its_end(self, cx: &RunCx) -> Result<(Output, Job), ToolError> {
        let title = self.title.clone();
        let job = Job::start(self, cx).await?;
        let mut live = Live::default();
        while tokio::time::timeout(TICK, job.finished()).await.is_err() {
            live.show(&job.transcript, cx, false);
        }
        live.show(&job.transcript, cx, true);
        let mut output = output(&job, &mut 0, cx).await?;
        output.summary = match output.failed {
            true => format!("Ran {title}: {}", status_in_words(job.ending().as_deref())),
            false => format!("Ran {title}"),
        };
        Ok((output, job))
    }
}

fn lost(error: io::Error) -> ToolError {
    ToolError::failed(format!(
        "The command ran, but its output was lost: {error}."
    ))
}

#[derive(Default)]
struct Live {
    up_to: u64,
    shown: usize,
    /// An unfinished line was held back a tick, so that a key in it can be struck whole.
    held: bool,
}

impl Live {
    fn show(&mut self, transcript: &Transcript, cx: &RunCx, last: bool) {
        let flood = self.shown > limits::VIEW_BYTES;
        let (at, bytes) =
            transcript.latest(self.up_to, if flood { FLOOD_BYTES } else { LIVE_BYTES });
        let after_line = |at: usize| at + 1;
        let start = match at > self.up_to {
            true => bytes
                .iter()
                .position(|byte| *byte == b'\n')
                .map_or(0, after_line),
            false => 0,
        };
        let lines = bytes
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map(after_line);
        let end = match lines {
            _ if last => bytes.len(),
            Some(end) => end,
            None if self.held => settled(&bytes),
            None => 0,
        };
        self.held = end < bytes.len();
        if end == 0 {
            return;
        }
        let mut chunk = readable(&bytes[start..end]);
        if at > self.up_to {
            let skipped = size(at + start as u64 - self.up_to);
            chunk = format!("[{skipped} went by]\n{chunk}");
        }
        self.up_to = at + end as u64;
        self.shown += chunk.len();
        cx.terminal(chunk);
    }
}

/// The job's status, with what it printed after `from`, which moves on.
pub(crate) async fn output(job: &Job, from: &mut u64, cx: &RunCx) -> Result<Output, ToolError> {
    // A background process may be read in a later turn.
    job.keys.iter().for_each(|key| cx.hide(key));
    let (ending, is_first) = (job.ending(), *from == 0);
    let (at, mut bytes) = job.transcript.latest(*from, END);
    let (printed, spool, gap) = if at == *from {
        if ending.is_none() {
            bytes.truncate(settled(&bytes));
        }
        *from += bytes.len() as u64;
        (readable(&bytes), None, None)
    } else {
        let (transcript, start) = (job.transcript.clone(), *from);
        let long = blocking(move || spooled(&transcript, start).map_err(lost)).await?;
        *from = long.reached;
        (long.ends, Some(long.whole), long.gap)
    };
    let lacked = match job.blocked.clone() {
        Some(blocked) => {
            let (printed, mut command) = (printed.clone(), String::new());
            if is_first {
                command.clone_from(&job.shown);
            }
            blocking(move || Ok(blocked.explain(&command, &printed))).await?
        }
        None => Vec::new(),
    };

    let ending = ending.as_deref();
    let status = status_in_words(ending);
    let succeeded = ending.is_none_or(|ending| ending.exit_code() == Some(0) && !ending.overruled);
    let mut text = match printed.trim_end() {
        "" => "(no output)".to_owned(),
        printed => printed.to_owned(),
    };
    let notes = ending.into_iter().flat_map(|ending| ending.notes.clone());
    let remarks: Vec<String> = notes.chain(gap).chain(lacked).collect();
    let all_remarks = [status.clone()].into_iter().chain(remarks.clone());
    for remark in all_remarks.chain(ending.and_then(changed_files)) {
        text += &format!("\n[{remark}]");
    }
    let data = json!({
        "status": status,
        "running": ending.is_none(),
        "exit_code": ending.and_then(Ending::exit_code),
        "timed_out": ending.is_some_and(|ending| matches!(ending.how, How::TimedOut(_))),
        "seconds": ending.map(|ending| ending.took.as_secs_f64()),
        "sandboxed": job.sandboxed,
        "changed": ending.map(|ending| &ending.changed),
        "output": printed,
    });
    let on_card = remarks.iter().map(|remark| format!("\n[{remark}]"));
    let view = View::Terminal {
        command: job.shown.clone(),
        output: printed + &on_card.collect::<String>(),
        status,
        succeeded,
        sandboxed: job.sandboxed,
    };
    Ok(Output {
        failed: !succeeded,
        whole: spool.and_then(|mut spool| in_place(|| cx.store(&mut spool)).ok()),
        ..Output::new("", text).data(data).view(view)
    })
}

/// A long output.
struct Spooled {
    ends: String,
    /// All that is kept of it.
    whole: File,
    /// The offset after it.
    reached: u64,
    /// Says what is not kept.
    gap: Option<String>,
}

fn spooled(transcript: &Transcript, from: u64) -> io::Result<Spooled> {
    const PART: usize = limits::VIEW_BYTES / 4;
    let mut spool = tempfile::tempfile()?;
    let (reached, gap) = transcript.copy(from, &mut spool)?;
    spool.flush()?;
    let (mut head, mut tail) = (Vec::new(), Vec::new());
    spool.seek(io::SeekFrom::End(-(PART as i64)))?;
    spool.read_to_end(&mut tail)?;
    spool.rewind()?;
    (&spool).take(PART as u64).read_to_end(&mut head)?;
    spool.rewind()?;
    let left_out = size(reached - from - 2 * PART as u64);
    let (head, tail) = (readable(&head), readable(&tail));
    Ok(Spooled {
        ends: format!("{head}\n[{left_out} left out]\n{tail}"),
        whole: spool,
        reached,
        gap,
    })
}

/// For blocking work that borrows, and so cannot go to another thread.
fn in_place<T>(work: impl FnOnce() -> T) -> T {
    match Handle::current().runtime_flavor() {
        RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        _ => work(),
    }
}

fn changed_files(ending: &Ending) -> Option<String> {
    let named = ending.changed.iter().take(FILES_NAMED);
    let named: Vec<String> = named.map(|change| shortened(change, 100)).collect();
    let more = if ending.changed.len() > FILES_NAMED {
        ", …"
    } else {
        ""
    };
    let count = counted(ending.changed.len(), "change");
    (!named.is_empty()).then(|| format!("{count}: {}{more}", named.join(", ")))
}
