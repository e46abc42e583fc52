//! Serves the tools over MCP.

use std::{convert::Infallible, sync::Arc, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_protocol::{Outcome, ToolInfo};
use deskhand_tool::{CancellationToken, Group};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
        ServerConfig, Tool, ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::Value;
use tokio::sync::watch;

/// Progress is sent no more often than the first, and no less often than the second, which keeps
/// clients from giving up while the user reads a dialog.
const PROGRESS_PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(10)];

/// The latest word on a running call.
pub type Progress = watch::Sender<String>;

/// The tools to serve.
pub trait Served: Send + Sync + 'static {
    fn tools(&self) -> impl Future<Output = Result<Vec<ToolInfo>, String>> + Send;
    /// `client` is what the client calls itself.
    fn call(
        &self,
        client: &str,
        tool: &str,
        arguments: &str,
        progress: Progress,
        cancel: CancellationToken,
    ) -> impl Future<Output = Result<Outcome, String>> + Send;
    /// Most tools' data only repeats their text, and many clients would show a model both.
    fn gives_data(&self, tool: &str) -> bool;
    fn blob(&self, blob: &str) -> Result<Vec<u8>, String>;
}

/// Returns when the client closes stdin.
pub async fn serve_stdio(served: impl Served) -> Result<(), String> {
    match Server(served).serve(rmcp::transport::stdio()).await {
        Ok(service) => service
            .waiting()
            .await
            .map(drop)
            .map_err(|error| error.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(format!("The client did not start an MCP session: {error}")),
    }
}

struct Server<S>(S);

impl<S: Served> ServerHandler for Server<S> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("deskhand", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.tools().await;
        let tools = tools.map_err(|why| ErrorData::internal_error(why, None))?;
        Ok(ListToolsResult::with_all_items(
            tools.into_iter().map(listed).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let internal = |message: String| ErrorData::internal_error(message, None);
        let arguments = Value::Object(request.arguments.unwrap_or_default()).to_string();
        let client = context
            .client_info()
            .map(|client| client.name)
            .unwrap_or_default();
        let (progress, news) = watch::channel("Working".to_owned());
        let outcome = tokio::select! {
            outcome = self.0.call(&client, &request.name, &arguments, progress, context.ct.clone()) => outcome.map_err(internal)?,
            never = report(&context, news) => match never {},
        };
        let mut content = vec![ContentBlock::text(&outcome.text)];
        for image in &outcome.images {
            let bytes = self.0.blob(&image.blob).map_err(internal)?;
            content.push(ContentBlock::image(
                STANDARD.encode(bytes),
                &image.media_type,
            ));
        }
        let mut result = match outcome.is_ok() {
            true => CallToolResult::success(content),
            false => CallToolResult::error(content),
        };
        if outcome.data.is_object() && self.0.gives_data(&request.name) {
            result.structured_content = Some(outcome.data);
        }
        Ok(result.into())
    }
}

async fn report(
    context: &RequestContext<RoleServer>,
    mut news: watch::Receiver<String>,
) -> Infallible {
    let [shortest, longest] = PROGRESS_PAUSES;
    if let Some(token) = context.meta.get_progress_token() {
        for count in 1u32.. {
            tokio::time::sleep(shortest).await;
            let _ = tokio::time::timeout(longest, news.changed()).await;
            let mut progress = ProgressNotificationParam::new(token.clone(), count.into());
            progress.message = Some(news.borrow_and_update().clone());
            let _ = context.peer.notify_progress(progress).await;
        }
    }
    std::future::pending().await
}

fn listed(tool: ToolInfo) -> Tool {
    let schema = tool.input_schema.as_object().cloned().unwrap_or_default();
    let description = match tool.unavailable {
        Some(why) => format!("{} Unavailable here: {why}", tool.description),
        None => tool.description,
    };
    let stays_here = [Group::Files, Group::System]
        .iter()
        .any(|group| group.name() == tool.group);
    let hints = ToolAnnotations::new()
        .read_only(tool.read_only)
        .destructive(!tool.read_only)
        .idempotent(tool.read_only)
        .open_world(!stays_here);
    Tool::new(tool.name, description, Arc::new(schema)).with_annotations(hints)
}
