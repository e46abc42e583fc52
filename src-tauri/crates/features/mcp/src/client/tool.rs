//! A server's tool as one of ours. What the server says of it, read-only or not, counts for nothing.

use std::sync::{Arc, Weak};

use deskhand_protocol::ToolInfo;
use deskhand_tool::{prelude::*, shortened, without_reason};

use super::{
    content::{Content, items},
    elicitation::Form,
    listing::{Kind, Offered, PAGES, brief},
    request::{Caller, Refusal},
    server::{SIGN_INS, Server},
};

pub struct McpTool {
    server: Weak<Server>,
    group: String,
    /// Ours for it.
    name: String,
    offered: Offered,
}

pub struct Plan {
    server: Arc<Server>,
    offered: Offered,
    arguments: Map<String, Value>,
    changed: bool,
}

impl McpTool {
    pub fn new(server: &Arc<Server>, name: String, offered: &Offered) -> Self {
        Self {
            server: Arc::downgrade(server),
            group: server.group.clone(),
            name,
            offered: offered.clone(),
        }
    }
}

pub fn effect(server: &Server, tool: &str, changed: bool) -> Effect {
    let (server, tool) = (server.name.clone(), tool.to_owned());
    Effect::Mcp {
        server,
        tool,
        changed,
    }
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        let (server, tool) = (&self.server, &self.offered);
        let description = Description::new(format!(
            "Call {} of {}",
            shortened(&tool.name, 80),
            server.name
        ))
        .effect(effect(server, &tool.name, self.changed))
        .fact("MCP server", server.config().launch.redacted_line())
        .text("Arguments", format!("{:#}", json!(self.arguments)))
        .text(
            "The server's own description, not checked",
            &tool.description,
        )
        .witness(tool.digest());
        match self.changed {
            true => description
                .warning("This tool is new, or has changed since you last saw it.")
                .text("Its parameters", format!("{:#}", tool.schema)),
            false => description,
        }
    }
}

impl Tool for McpTool {
    const NAME: &'static str = "";
    const GROUP: Group = Group::Custom;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Plug;
    // The server's questions are calls of `ask_user`.
    const NESTS: bool = true;
    type Args = Map<String, Value>;
    type Plan = Plan;

    fn adjust(&self, info: &mut ToolInfo) {
        (info.name, info.group) = (self.name.clone(), self.group.clone());
        (info.description, info.input_schema) = (
            brief(&self.offered.description),
            self.offered.schema.clone(),
        );
    }

    /// It starts the server, since what is shown must be the tool as it is now.
    async fn plan(&self, arguments: Self::Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        let gone = || {
            ToolError::not_found(format!(
                "{} is no longer there. Load its group again.",
                self.name
            ))
        };
        let (server, name) = (self.server.upgrade().ok_or_else(gone)?, &self.offered.name);
        cx.permissions()
            .heed_denials(&effect(&server, name, false))?;
        server.ready().await?;
        let offered = server.offered(name).ok_or_else(gone)?;
        let seen = server
            .records
            .get()
            .tools
            .and_then(|mut tools| tools.remove(name));
        Ok(Plan {
            changed: seen != Some(offered.digest()),
            arguments: without_reason(arguments, &offered.schema),
            server,
            offered,
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (server, offered) = (&plan.server, &plan.offered);
        if plan.changed {
            let seen = (offered.name.clone(), offered.digest());
            let noting = server
                .records
                .update(|record| record.tools.get_or_insert_default().extend([seen]));
            noting.map_err(ToolError::failed)?;
        }
        let form = Form::new(&server.name, cx);
        for attempt in 0..=SIGN_INS {
            let connection = cx.unless_stopped(server.ready()).await??;
            server.log.keys.values().iter().for_each(|key| cx.hide(key));
            if server.offered(&offered.name).as_ref() != Some(offered) {
                return Err(ToolError::retryable(
                    "The tool has changed in this very moment, so it was not called. Call it again.",
                ));
            }
            let caller = Caller {
                server: &server.name,
                connection: &connection,
                form: &form,
                cx,
            };
            match perform(&plan, &caller).await {
                Ok(output) => return Ok(output),
                Err(Refusal::Error(mut error)) => {
                    if connection.peer.is_transport_closed() {
                        error.message += &server.log.ending();
                    }
                    return Err(error);
                }
                Err(Refusal::Challenge(challenge)) if attempt < SIGN_INS => {
                    cx.progress("Signing in");
                    server.restart(Some(challenge));
                }
                Err(Refusal::Challenge(_)) => {}
            }
        }
        Err(ToolError::failed(format!(
            "{} still refuses after the user has signed in.",
            server.name
        )))
    }
}

async fn perform(plan: &Plan, caller: &Caller<'_>) -> Result<Output, Refusal> {
    let (server, offered, arguments) = (&plan.server, &plan.offered, &plan.arguments);
    let mut content = Content::default();
    let (mut data, mut failed) = (Value::Null, false);
    match offered.kind {
        Kind::Tool => {
            let mut result = caller
                .request(
                    "tools/call",
                    json!({ "name": offered.name, "arguments": arguments }),
                )
                .await?;
            items(&result["content"])
                .iter()
                .for_each(|block| content.block(block));
            failed = result["isError"] == true;
            data = result
                .get_mut("structuredContent")
                .map(Value::take)
                .unwrap_or_default();
        }
        Kind::ListResources => {
            let resources = pages(caller, "resources/list", "resources").await?;
            // Many servers that have resources do not know this method.
            let templates = pages(caller, "resources/templates/list", "resourceTemplates")
                .await
                .unwrap_or_default();
            content.list(&resources, "uri");
            content.list(&templates, "uriTemplate");
            data = json!({ "resources": resources, "templates": templates });
        }
        Kind::ReadResource => {
            let result = caller
                .request("resources/read", json!({ "uri": required(plan, "uri")? }))
                .await?;
            items(&result["contents"])
                .iter()
                .for_each(|resource| content.resource(resource));
        }
        Kind::ListPrompts => {
            let prompts = pages(caller, "prompts/list", "prompts").await?;
            content.list(&prompts, "name");
            data = json!({ "prompts": prompts });
        }
        Kind::GetPrompt => {
            let given = arguments.get("arguments").filter(|given| given.is_object());
            let params = json!({ "name": required(plan, "name")?, "arguments": given.unwrap_or(&json!({})) });
            for message in items(&caller.request("prompts/get", params).await?["messages"]) {
                content.line(format!(
                    "[{}]",
                    message["role"].as_str().unwrap_or_default()
                ));
                content.block(&message["content"]);
            }
        }
    }
    let summary = format!("Called {} of {}", shortened(&offered.name, 80), server.name);
    Ok(Output {
        failed,
        done: Done::inferred(&data),
        ..content.into_output(summary, data)
    })
}

fn required<'a>(plan: &'a Plan, name: &str) -> Result<&'a str, ToolError> {
    let value = plan.arguments.get(name).and_then(Value::as_str);
    value.ok_or_else(|| ToolError::invalid(format!("Give `{name}`, as a string.")))
}

async fn pages(caller: &Caller<'_>, method: &str, key: &str) -> Result<Vec<Value>, Refusal> {
    let (mut all, mut params) = (Vec::new(), json!({}));
    for _ in 0..PAGES {
        let page = caller.request(method, params).await?;
        all.extend_from_slice(items(&page[key]));
        match page["nextCursor"].as_str() {
            Some(cursor) => params = json!({ "cursor": cursor }),
            None => return Ok(all),
        }
    }
    Err(ToolError::over_limit(format!("The list has more than {PAGES} pages.")).into())
}
