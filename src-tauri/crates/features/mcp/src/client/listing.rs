//! What a server offers, with its resources and prompts as four more tools.

use std::collections::HashSet;

use deskhand_tool::{SERVER_MARK, shortened};
use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{ListToolsRequest, PaginatedRequestParams},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::content::items;

/// A server that pages for ever must not hold its start for the whole time limit.
pub const PAGES: usize = 1000;
const NAME_CHARACTERS: usize = 64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The digest of the launch that listed them.
    pub launch: String,
    pub tools: Vec<Offered>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Offered {
    /// As the server and the rules have it.
    pub name: String,
    pub description: String,
    pub schema: Value,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Tool,
    ListResources,
    ReadResource,
    ListPrompts,
    GetPrompt,
}

impl Offered {
    pub fn digest(&self) -> String {
        let mut definition = json!([self.description, self.schema, self.kind]);
        definition.sort_all_objects();
        blake3::hash(definition.to_string().as_bytes()).to_hex()[..32].to_owned()
    }
}

/// Read loosely, so that one flawed tool or cursor does not cost all the others.
async fn listed(peer: &Peer<RoleClient>) -> Result<Vec<Offered>, ServiceError> {
    let offered = |tool: &Value| {
        let description = tool["description"].as_str().or(tool["title"].as_str());
        let schema = tool["inputSchema"].as_object().cloned();
        Some(Offered {
            name: tool["name"].as_str()?.to_owned(),
            description: description.unwrap_or_default().to_owned(),
            schema: schema.map_or_else(|| json!({ "type": "object" }), Value::Object),
            kind: Kind::Tool,
        })
    };
    let (mut tools, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), None);
    while cursors.len() < PAGES && cursors.insert(cursor.clone()) {
        let params = PaginatedRequestParams::default().with_cursor(cursor);
        let request = ListToolsRequest::with_param(params);
        let page = json!(peer.send_request(request.into()).await?);
        tools.extend(items(&page["tools"]).iter().filter_map(offered));
        cursor = page["nextCursor"].as_str().map(String::from);
    }
    Ok(tools)
}

impl Listing {
    pub async fn fetch(peer: &Peer<RoleClient>, launch: String) -> Result<Self, ServiceError> {
        let can = peer
            .peer_info()
            .map(|info| info.capabilities.clone())
            .unwrap_or_default();
        let mut tools = match listed(peer).await {
            // Asked all the same, as some servers that have tools do not say so.
            Err(ServiceError::McpError(_)) if can.tools.is_none() => Vec::new(),
            listed => listed?,
        };
        let mut names = HashSet::new();
        tools.retain(|tool| names.insert(tool.name.clone()));

        let text = json!({ "type": "string" });
        let uri = json!({ "properties": { "uri": text }, "required": ["uri"] });
        let arguments = json!({ "type": "object", "additionalProperties": text });
        let prompt =
            json!({ "properties": { "name": text, "arguments": arguments }, "required": ["name"] });
        let mut add = |kind, name: &str, description: &str, schema| {
            let mut name = name.to_owned();
            while !names.insert(name.clone()) {
                name.push('_');
            }
            tools.push(Offered {
                name,
                description: description.into(),
                schema,
                kind,
            });
        };
        if can.resources.is_some() {
            let list = "List this server's resources.";
            add(Kind::ListResources, "list_resources", list, json!({}));
            let read = "Read one of this server's resources.";
            add(Kind::ReadResource, "read_resource", read, uri);
        }
        if can.prompts.is_some() {
            let list = "List this server's prompts.";
            add(Kind::ListPrompts, "list_prompts", list, json!({}));
            let get = "Get one of this server's prompts.";
            add(Kind::GetPrompt, "get_prompt", get, prompt);
        }
        Ok(Self { launch, tools })
    }

    /// For each tool `SERVER__TOOL`, in a form that every provider takes and that no other has.
    pub fn names(&self, server: &str) -> Vec<String> {
        let is_plain = |one: char| one.is_ascii_alphanumeric() || one == '-';
        let plain = |name: &str| name.replace(|one| !is_plain(one), "_");
        let plain_names: Vec<String> = self.tools.iter().map(|tool| plain(&tool.name)).collect();
        let name = |(tool, own): (&Offered, &String)| {
            let whole = format!("{server}{SERVER_MARK}{own}");
            let is_clear =
                *own == tool.name || plain_names.iter().filter(|other| *other == own).count() == 1;
            if is_clear && whole.len() <= NAME_CHARACTERS {
                return whole;
            }
            let mark = &blake3::hash(tool.name.as_bytes()).to_hex()[..8];
            format!("{}_{mark}", &whole[..whole.len().min(NAME_CHARACTERS - 9)])
        };
        self.tools.iter().zip(&plain_names).map(name).collect()
    }
}

/// Some servers put a whole manual there.
pub fn brief(description: &str) -> String {
    shortened(description, 2000)
}
