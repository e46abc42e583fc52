//! `deskhand doctor`.

use deskhand_assistant::{Assistant, Result, trusted::RunDoctor};
use deskhand_protocol::{Check, Verdict};
use deskhand_tool::CancellationToken;

use crate::{Exit, input, output};

pub async fn doctor(api: &Assistant, json: bool) -> Result<Exit> {
    let stop = CancellationToken::new();
    let show = if json { |_: &Check| () } else { print };
    let examining = api.call(RunDoctor::new(stop.clone(), show));
    let checks = input::interruptible(examining, async { stop.cancel() }).await?;
    if json {
        output::json(&checks)?;
    }
    let failed = checks.iter().any(|check| check.verdict == Verdict::Failed);
    Ok(Exit::done_if(!failed && !stop.is_cancelled()))
}

fn print(check: &Check) {
    let verdict = match check.verdict {
        Verdict::Ok => "ok",
        Verdict::Failed => "FAILED",
        Verdict::Skipped => "skipped",
    };
    output::line(&format!("{verdict:<9}{:<15}{}", check.name, check.detail));
}
