//! The tools without a model: `deskhand tools`, `call` and `mcp`.

use std::{pin::pin, sync::Arc};

use deskhand_assistant::{Assistant, Caller, Error, asked_to_end};
use deskhand_mcp::{Progress, Served};
use deskhand_protocol::{Outcome, Status, ToolInfo};
use deskhand_tool::{CancellationToken, shortened};
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use crate::{Exit, output, run};

pub fn list(assistant: &Assistant, json: bool) -> Result<Exit, Error> {
    let tools = assistant.tools();
    if json {
        output::json(&tools)?;
        return Ok(Exit::Done);
    }
    for group in tools.chunk_by(|a, b| a.group == b.group) {
        output::line(&group[0].group);
        for tool in group {
            let first_sentence = tool
                .description
                .split_inclusive(". ")
                .next()
                .unwrap_or_default();
            output::line(&format!(
                "  {:<19} {}",
                tool.name,
                shortened(first_sentence, 100)
            ));
            if let Some(why) = &tool.unavailable {
                output::line(&format!("  {:<20}Unavailable: {why}", ""));
            }
        }
    }
    Ok(Exit::Done)
}

pub async fn call(
    assistant: &Arc<Assistant>,
    tool: &str,
    arguments: &str,
    json: bool,
) -> Result<Exit, Error> {
    let arguments = run::or_stdin(arguments)?;
    let well_formed = serde_json::from_str::<Map<String, Value>>(&arguments).is_ok();
    let (caller, cancel) = (assistant.caller("deskhand call")?, CancellationToken::new());
    let mut running = pin!(caller.call(tool, &arguments, cancel.clone()));
    let outcome = tokio::select! {
        outcome = &mut running => outcome?,
        _ = asked_to_end() => {
            cancel.cancel();
            running.await?
        }
    };
    if json {
        let images = outcome.images.iter().map(|image| {
            json!({ "path": assistant.blob_file(&image.blob), "media_type": image.media_type, "width": image.width, "height": image.height })
        });
        let images: Value = images.collect();
        output::json(
            &json!({ "ok": outcome.is_ok(), "text": outcome.text, "data": outcome.data, "images": images }),
        )?;
    } else {
        output::line(&outcome.text);
        for file in outcome
            .images
            .iter()
            .filter_map(|image| assistant.blob_file(&image.blob))
        {
            output::note(&format!("Picture: {}", file.display()));
        }
    }
    Ok(match outcome.status {
        Status::Ok => Exit::Done,
        Status::Denied => Exit::Denied,
        _ if !well_formed || assistant.tools().iter().all(|known| known.name != tool) => {
            Exit::Usage
        }
        _ => Exit::Failed,
    })
}

pub async fn serve(assistant: &Arc<Assistant>) -> Result<Exit, Error> {
    let served = McpCalls {
        caller: OnceCell::new(),
        assistant: assistant.clone(),
    };
    tokio::select! {
        served = deskhand_mcp::serve_stdio(served) => served.map_err(Error::Failed)?,
        _ = asked_to_end() => {}
    }
    Ok(Exit::Done)
}

struct McpCalls {
    assistant: Arc<Assistant>,
    /// Made at the first call, when the client has said its name.
    caller: OnceCell<Caller>,
}

impl Served for McpCalls {
    async fn tools(&self) -> Result<Vec<ToolInfo>, String> {
        let tools = self.assistant.served_tools().await;
        tools.map_err(|error| error.to_string())
    }

    async fn call(
        &self,
        client: &str,
        tool: &str,
        arguments: &str,
        progress: Progress,
        cancel: CancellationToken,
    ) -> Result<Outcome, String> {
        let calling = async {
            let caller = self
                .caller
                .get_or_try_init(async || self.assistant.client_caller(client))
                .await?;
            caller.call_telling(tool, arguments, progress, cancel).await
        };
        calling.await.map_err(|error| error.to_string())
    }

    fn blob(&self, blob: &str) -> Result<Vec<u8>, String> {
        self.assistant.blob(blob).map_err(|error| error.to_string())
    }
}
