//! `deskhand doctor`.

use std::{pin::pin, sync::Arc};

use deskhand_assistant::{Assistant, Error, asked_to_end};
use deskhand_protocol::{Check, Verdict};
use deskhand_tool::CancellationToken;

use crate::{Exit, output};

pub async fn doctor(assistant: &Arc<Assistant>, json: bool) -> Result<Exit, Error> {
    let stop = CancellationToken::new();
    let mut examining = pin!(assistant.doctor(&stop, |check| {
        if !json {
            print(check);
        }
    }));
    let checks = tokio::select! {
        checks = &mut examining => checks?,
        _ = asked_to_end() => {
            stop.cancel();
            examining.await?
        }
    };
    if json {
        output::json(&checks)?;
    }
    let failed = checks.iter().any(|check| check.verdict == Verdict::Failed);
    Ok(if failed || stop.is_cancelled() {
        Exit::Failed
    } else {
        Exit::Done
    })
}

fn print(check: &Check) {
    let verdict = match check.verdict {
        Verdict::Ok => "ok",
        Verdict::Failed => "FAILED",
        Verdict::Skipped => "skipped",
    };
    output::line(&format!("{verdict:<9}{:<15}{}", check.name, check.detail));
}
