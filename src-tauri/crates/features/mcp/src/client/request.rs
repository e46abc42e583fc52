//! One request to a server: with progress, questions on the way, a time limit and cancellation.

use std::{pin::pin, time::Duration};

use deskhand_tool::{RunCx, ToolError, shortened};
use rmcp::{
    model::{CancelledNotificationParam, ClientRequest, ProgressNotificationParam},
    service::PeerRequestOptions,
};
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep_until};

use super::{connection::Fault, elicitation::Form, server::Connection};
use crate::limits;

/// How often a server may come back for more input in one call.
const ROUNDS: usize = 10;

pub enum Refusal {
    /// It did nothing, and wants the user to sign in.
    Challenge(String),
    Error(ToolError),
}

impl From<ToolError> for Refusal {
    fn from(error: ToolError) -> Self {
        Self::Error(error)
    }
}

pub struct Caller<'a> {
    pub server: &'a str,
    pub connection: &'a Connection,
    pub form: &'a Form<'a>,
    pub cx: &'a RunCx,
}

impl Caller<'_> {
    /// In the newer protocol, a server that needs input answers with its questions, and is asked again.
    pub async fn request(&self, method: &str, params: Value) -> Result<Value, Refusal> {
        let mut sent = params.clone();
        for _ in 0..ROUNDS {
            let result = self.once(method, sent).await?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            let mut answers = Map::new();
            for (key, asked) in result["inputRequests"].as_object().into_iter().flatten() {
                if asked["method"] != "elicitation/create" {
                    let (server, wanted) = (self.server, &asked["method"]);
                    return Err(ToolError::failed(format!(
                        "{server} needs {wanted}, which Deskhand does not offer."
                    ))
                    .into());
                }
                answers.insert(key.clone(), self.form.fill(&asked["params"]).await);
            }
            sent = params.clone();
            if let Some(state) = result.get("requestState") {
                sent["requestState"] = state.clone();
            }
            match answers.is_empty() {
                true => {
                    self.cx
                        .unless_stopped(tokio::time::sleep(Duration::from_millis(250)))
                        .await?
                }
                false => sent["inputResponses"] = answers.into(),
            }
        }
        Err(ToolError::over_limit(format!(
            "{} asked for more input {ROUNDS} times, and never finished.",
            self.server
        ))
        .into())
    }

    async fn once(&self, method: &str, params: Value) -> Result<Value, Refusal> {
        let (server, cx) = (self.server, self.cx);
        let Connection { peer, events, .. } = self.connection;
        if cx.cancel().is_cancelled() {
            return Err(ToolError::stopped().into());
        }
        let request =
            serde_json::from_value::<ClientRequest>(json!({ "method": method, "params": params }));
        let request = request
            .map_err(|error| ToolError::invalid(format!("The arguments do not fit: {error}.")))?;
        let (mut progress, mut questions) = (events.progress.subscribe(), events.take_questions());
        let sending = peer.send_request_with_option(request, PeerRequestOptions::no_options());
        let handle = cx
            .unless_stopped(sending)
            .await?
            .map_err(|error| self.refusal(error.into()))?;
        let (id, token) = (handle.id.clone(), handle.progress_token.clone());
        let mut response = pin!(handle.await_response());
        let mut deadline = Instant::now() + limits::MCP_CALL;
        let error = loop {
            tokio::select! {
                biased;
                () = cx.cancel().cancelled() => break ToolError::stopped(),
                result = &mut response => {
                    return result.map(|result| json!(result)).map_err(|error| self.refusal(error.into()));
                }
                Some((asked, answer)) = questions.recv() => drop(answer.send(self.form.fill(&asked).await)),
                () = sleep_until(deadline) => break ToolError::timed_out(format!(
                    "{server} gave no answer and no progress for {} s, so the call was cancelled. Check what it did before you repeat it.",
                    limits::MCP_CALL.as_secs()
                )),
                report = progress.recv() => match report {
                    Ok(report) if report.progress_token == token => cx.progress(in_words(&report)),
                    _ => continue,
                },
            }
            deadline = Instant::now() + limits::MCP_CALL;
        };
        let cancelling = peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None));
        // A server that has stopped reading must not hold up Stop.
        let _ = tokio::time::timeout(Duration::from_secs(1), cancelling).await;
        Err(error.into())
    }

    fn refusal(&self, fault: Fault) -> Refusal {
        let server = self.server;
        match fault {
            Fault::Challenge(challenge) => Refusal::Challenge(challenge),
            Fault::Final(why) => ToolError::failed(format!("{server} answered with an error: {why}")).into(),
            Fault::Other(why) => ToolError::failed(format!(
                "The call to {server} failed. {why} It may have taken effect, so check before you repeat it."
            ))
            .into(),
        }
    }
}

fn in_words(report: &ProgressNotificationParam) -> String {
    let message = shortened(report.message.as_deref().unwrap_or_default(), 200);
    match report.total.filter(|total| *total > 0.0) {
        Some(total) => format!("{:.0}% {message}", 100.0 * report.progress / total)
            .trim_end()
            .to_owned(),
        None if message.is_empty() => format!("Progress: {}", report.progress),
        None => message,
    }
}
