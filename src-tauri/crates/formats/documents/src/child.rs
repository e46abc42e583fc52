//! Work on untrusted bytes, done by a second copy of this program within the limits for documents.

use std::{
    env,
    fmt::Display,
    io::{self, Read, Write},
    path::PathBuf,
    process,
    sync::OnceLock,
};

use deskhand_process::{Command, Stdio, own_program};
use deskhand_tool::{ToolError, shortened, size};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::limits;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Why the work was not done. The words follow the file's name: "is damaged. …".
#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    Invalid(String),
    OverLimit(String),
}

impl Failure {
    pub fn damaged(why: impl Display) -> Self {
        let why = shortened(&why.to_string(), 200);
        Self::Invalid(format!(
            "is damaged or incomplete ({why}). Get it again, or open it in its own program and save a new copy."
        ))
    }

    pub(crate) fn unpacks_too_large() -> Self {
        Self::OverLimit(format!(
            "unpacks to more than the limit of {}. Export the part that is needed, as CSV if it is a table.",
            size(limits::DOCUMENT_UNPACKED_BYTES)
        ))
    }

    pub(crate) fn too_deep() -> Self {
        Self::OverLimit(format!(
            "is nested deeper than the limit of {}. Save it as PDF.",
            limits::DATA_NESTING
        ))
    }

    pub fn password() -> Self {
        Self::Invalid(
            "is protected by a password. Ask the user to open it and save a copy without one."
                .into(),
        )
    }
}

/// For a test, which cannot be its own child: names a built `deskhand` to run instead.
pub fn use_program(program: PathBuf) {
    let _ = PROGRAM.set(program);
}

/// If this process was started for `job`, does the work and ends.
pub fn serve<Request: DeserializeOwned, Reply: Serialize>(
    job: &str,
    work: fn(Request, Vec<u8>) -> Result<Reply, Failure>,
) {
    if env::args_os().nth(1).is_none_or(|first| first != job) {
        return;
    }
    deskhand_process::limit_own_memory(limits::DOCUMENT_MEMORY);
    let answer = || {
        let mut input = Vec::new();
        io::stdin().read_to_end(&mut input).ok()?;
        let (request, rest) = postcard::take_from_bytes(&input).ok()?;
        input.drain(..input.len() - rest.len());
        let reply = postcard::to_allocvec(&work(request, input)).ok()?;
        let mut output = io::stdout().lock();
        output.write_all(&reply).and_then(|()| output.flush()).ok()
    };
    process::exit(i32::from(answer().is_none()));
}

/// Has a child do `job`. Dropping the future ends the child.
pub async fn ask<Reply: DeserializeOwned>(
    job: &str,
    name: &str,
    request: &impl Serialize,
    bytes: &[u8],
) -> Result<Reply, ToolError> {
    let unstarted = |why: &dyn Display| {
        ToolError::failed(format!("The reader for {name} did not start: {why}"))
    };
    let program = PROGRAM.get().cloned().unwrap_or_else(own_program);
    let request = postcard::to_allocvec(request).map_err(|error| unstarted(&error))?;
    let command = Command::new(program)
        .arg(job)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().await.map_err(|error| unstarted(&error))?;
    let input = child.stdin.take();
    let feeding = async {
        // If it has ended early, its last words say why.
        if let Some(mut input) = input {
            let _ = input.write_all(&request).await;
            let _ = input.write_all(bytes).await;
        }
    };
    let reply = drained(child.stdout.take(), limits::DOCUMENT_UNPACKED_BYTES);
    let last_words = drained(child.stderr.take(), 4096);
    let talk = async { tokio::join!(feeding, reply, last_words) };
    let Ok(((), reply, last_words)) = tokio::time::timeout(limits::DOCUMENT_TIME, talk).await
    else {
        return Err(too_slow(name));
    };
    match postcard::from_bytes(&reply) {
        Ok(Ok(reply)) => Ok(reply),
        Ok(Err(Failure::Invalid(why))) => Err(ToolError::invalid(format!("{name} {why}"))),
        Ok(Err(Failure::OverLimit(why))) => Err(ToolError::over_limit(format!("{name} {why}"))),
        Err(_) => Err(crashed(name, &String::from_utf8_lossy(&last_words))),
    }
}

pub(crate) fn too_slow(name: &str) -> ToolError {
    ToolError::timed_out(format!(
        "Reading {name} took longer than the limit of {} s. Ask for a smaller part of it.",
        limits::DOCUMENT_TIME.as_secs()
    ))
}

async fn drained(pipe: Option<impl AsyncRead + Unpin>, kept: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        let _ = (&mut pipe).take(kept).read_to_end(&mut bytes).await;
        let _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
    bytes
}

fn crashed(name: &str, last_words: &str) -> ToolError {
    if last_words.contains("memory allocation") {
        return ToolError::over_limit(format!(
            "Reading {name} took more memory than the limit of {}. Use a smaller part of it.",
            size(limits::DOCUMENT_MEMORY)
        ));
    }
    if last_words.contains("overflowed its stack") {
        return ToolError::over_limit(format!(
            "Reading {name} went too deep: something in it is nested without end."
        ));
    }
    ToolError::invalid(format!(
        "{name} is probably damaged: its reader broke off ({}). Open it in its own program and save a new copy.",
        shortened(last_words, 200)
    ))
}
