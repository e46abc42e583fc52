//! The tools without a model: `deskhand tools`, `call` and `mcp`.

use deskhand_assistant::{
    Assistant, Result, asked_to_end,
    trusted::{CallTool, LocateBlob, ServeMcp},
};
use deskhand_protocol::{Status, ToolInfo, request::ListTools};
use deskhand_tool::{CancellationToken, shortened};
use serde_json::{Map, Value, json};

use crate::{Exit, input, output};

pub async fn list(api: &Assistant, json: bool) -> Result<()> {
    output::print(&api.call(ListTools {}).await?, json, |all| lines(all))
}

fn lines(tools: &[ToolInfo]) -> Vec<String> {
    let mut lines = Vec::new();
    for group in tools.chunk_by(|a, b| a.group == b.group) {
        lines.push(group[0].group.clone());
        for tool in group {
            let first_sentence = tool.description.split_inclusive(". ").next();
            let about = shortened(first_sentence.unwrap_or_default(), 100);
            lines.push(format!("  {:<19} {about}", tool.name));
            if let Some(why) = &tool.unavailable {
                lines.push(format!("  {:<20}Unavailable: {why}", ""));
            }
        }
    }
    lines
}

pub async fn call(api: &Assistant, tool: &str, arguments: &str, json: bool) -> Result<Exit> {
    let (arguments, stop) = (input::or_stdin(arguments)?, CancellationToken::new());
    let well_formed = serde_json::from_str::<Map<String, Value>>(&arguments).is_ok();
    let running = api.call(CallTool::new(tool, arguments, stop.clone()));
    let outcome = input::interruptible(running, async { stop.cancel() }).await?;
    let (mut images, mut notes) = (Vec::new(), Vec::new());
    for image in &outcome.images {
        let path = api.call(LocateBlob::new(&image.blob)).await?;
        notes.extend(path.iter().map(|it| format!("Picture: {}", it.display())));
        images.push(json!({ "path": path, "media_type": image.media_type, "width": image.width, "height": image.height }));
    }
    if json {
        output::json(
            &json!({ "ok": outcome.is_ok(), "text": outcome.text, "data": outcome.data, "images": images }),
        )?;
    } else {
        output::line(&outcome.text);
        output::notes(&notes);
    }
    let is_among = |tools: Vec<ToolInfo>| tools.iter().any(|known| known.name == tool);
    Ok(match outcome.status {
        Status::Ok => Exit::Done,
        Status::Denied => Exit::Denied,
        _ if well_formed && is_among(api.call(ListTools {}).await?) => Exit::Failed,
        _ => Exit::Usage,
    })
}

pub async fn serve(api: &Assistant) -> Result<()> {
    tokio::select! {
        served = api.call(ServeMcp {}) => served,
        _ = asked_to_end() => Ok(()),
    }
}
