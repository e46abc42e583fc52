//! Deskhand's side of one worker: the limits, and the calls that a script makes.

use std::{io, time::Instant};

use deskhand_process::{Child, Command, Stdio, own_program};
use deskhand_protocol::{Outcome, Status};
use deskhand_tool::{ErrorKind, RunCx, ToolError, size};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
};

use crate::{
    Ran, limits,
    wire::{Done, FLAG, Job, Report},
};

const PICTURES: usize = 3;
const LINE_BYTES: u64 = 64 << 20;

/// Runs a script that shares nothing with any other.
pub async fn run_once(
    code: &str,
    globals: Map<String, Value>,
    cx: &RunCx,
) -> Result<Ran, ToolError> {
    let job = Job {
        globals,
        ..Job::new(code, cx)?
    };
    let mut ran = Ran::default();
    if let Err(error) = Worker::start().await?.run(&job, cx, &mut ran).await {
        ran.error = Some(error);
    }
    Ok(ran)
}

impl Job {
    pub(crate) fn new(code: &str, cx: &RunCx) -> Result<Self, ToolError> {
        Ok(Self {
            code: code.to_owned(),
            tools: cx.nested()?.registry.names(),
            globals: Map::new(),
            variables: None,
            keep_bytes: 0,
        })
    }
}

/// It ends when this is dropped.
pub(crate) struct Worker {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    child: Child,
}

impl Worker {
    pub async fn start() -> Result<Self, ToolError> {
        let failed = |why: &dyn std::fmt::Display| {
            ToolError::unavailable(format!(
                "The process that runs scripts did not start: {why}"
            ))
        };
        let command = Command::new(own_program()).arg(FLAG);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.spawn().await.map_err(|error| failed(&error))?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| failed(&"it has no pipes"))?;
        Ok(Self {
            input,
            output: BufReader::new(output),
            child,
        })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Gives the variables. After an error the worker is of no further use.
    pub async fn run(
        &mut self,
        job: &Job,
        cx: &RunCx,
        ran: &mut Ran,
    ) -> Result<Option<String>, ToolError> {
        let nested = cx.nested()?;
        let mut time_left = limits::SCRIPT_TIME;
        self.send(job).await?;
        loop {
            let waiting = Instant::now();
            let report = cx
                .unless_stopped(tokio::time::timeout(time_left, self.receive()))
                .await?;
            time_left = time_left.saturating_sub(waiting.elapsed());
            match report
                .ok()
                .filter(|_| !time_left.is_zero())
                .ok_or_else(too_slow)??
            {
                Report::Log(line) if ran.log.len() + line.len() > limits::SCRIPT_TEXT_BYTES => {
                    return Err(ToolError::over_limit(format!(
                        "The script was ended, because it logged more than {}. Look for an endless loop, or log less.",
                        size(limits::SCRIPT_TEXT_BYTES as u64)
                    )));
                }
                Report::Log(line) => ran.log += &format!("{line}\n"),
                Report::Calls(calls) => {
                    let outcomes = nested.call_all(calls).await?;
                    ran.calls += outcomes.len();
                    ran.fell_short = nested.fell_short();
                    let results: Vec<Value> =
                        outcomes.into_iter().map(|it| result(it, ran)).collect();
                    cx.unless_stopped(self.send(&results)).await??;
                }
                Report::Done(Done {
                    shown,
                    value,
                    error,
                    variables,
                }) => {
                    let kind = if nested.was_declined() {
                        ErrorKind::Declined
                    } else {
                        ErrorKind::Failed
                    };
                    ran.error = error.map(|message| ToolError { kind, message });
                    (ran.shown, ran.value) = (shown, value);
                    return Ok(variables);
                }
                Report::OutOfMemory | Report::Sleep(_) => return Err(too_large()),
            }
        }
    }

    async fn send(&mut self, message: &impl Serialize) -> Result<(), ToolError> {
        let mut line = serde_json::to_vec(message).map_err(|error| broke_off(error.into()))?;
        line.push(b'\n');
        self.input.write_all(&line).await.map_err(broke_off)
    }

    async fn receive(&mut self) -> Result<Report, ToolError> {
        let (mut output, mut line) = ((&mut self.output).take(LINE_BYTES), Vec::new());
        match output
            .read_until(b'\n', &mut line)
            .await
            .map_err(broke_off)? as u64
        {
            0 => Err(broke_off(io::ErrorKind::UnexpectedEof.into())),
            LINE_BYTES => Err(ToolError::over_limit(format!(
                "The script was ended, because it gave out more than {} at once. Give out less.",
                size(LINE_BYTES)
            ))),
            _ => serde_json::from_slice(&line).map_err(|error| broke_off(error.into())),
        }
    }
}

fn result(outcome: Outcome, ran: &mut Ran) -> Value {
    let result = json!({ "ok": outcome.is_ok(), "text": outcome.text, "data": outcome.data });
    ran.denied += usize::from(outcome.status == Status::Denied);
    ran.images.extend(outcome.images);
    ran.images
        .drain(..ran.images.len().saturating_sub(PICTURES));
    result
}

fn too_slow() -> ToolError {
    ToolError::timed_out(format!(
        "The script was ended at its time limit of {} s, which does not count its tool calls. Look for an endless loop, or do the work in parts.",
        limits::SCRIPT_TIME.as_secs()
    ))
}

fn too_large() -> ToolError {
    ToolError::over_limit(format!(
        "The script was ended at its memory limit of {}. Keep less data at a time.",
        size(limits::SCRIPT_MEMORY as u64)
    ))
}

fn broke_off(error: io::Error) -> ToolError {
    ToolError::failed(format!(
        "The script's process broke off ({error}), perhaps for lack of memory. Try a simpler script."
    ))
}
