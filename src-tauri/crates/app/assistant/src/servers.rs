//! The MCP servers' ties to the dialog, the keychain and the rules.

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_mcp::{Host, Servers, WrittenKeys};
use deskhand_protocol::{ToolInfo, Update};
use deskhand_tool::{Answer, Approver, Description, Question, Source};

use crate::{
    Assistant, Error, Folders, FrontEnd, approver::OneAtATime, dispatch::open_link, secrets,
};

pub(crate) struct ServerHost {
    pub front: Arc<dyn FrontEnd>,
    pub approver: Arc<OneAtATime>,
    pub auto: bool,
}

#[async_trait]
impl Host for ServerHost {
    async fn confirm(&self, description: Description) -> Result<(), String> {
        if self.auto {
            return Ok(());
        }
        match self.approver.ask(&Question::confirming(description)).await {
            Answer::Allow(_) => Ok(()),
            Answer::Deny(_) => Err("It was denied in the dialog.".into()),
            Answer::Unanswered(why) => Err(why),
        }
    }

    async fn secret(&self, name: &str) -> Result<String, String> {
        secrets::named(name)
            .await
            .map_err(|error| error.to_string())
    }

    async fn keep_secret(&self, name: &str, value: Option<String>) -> Result<(), String> {
        match value {
            Some(value) => secrets::save_secret(name, value).await,
            None => secrets::forget_secret(name).await,
        }
        .map_err(|error| error.to_string())
    }

    fn open_link(&self, url: &str) -> Result<(), String> {
        open_link(url).map_err(|error| error.to_string())
    }

    fn changed(&self) {
        self.front.update(Update::Servers);
    }
}

/// Moves the keys that are written out in `mcp.json` to the keychain. Without one they stay, as the
/// servers would not run otherwise.
pub async fn move_server_keys(folders: &Folders) {
    let moving = async {
        for written in WrittenKeys::in_folder(&folders.config) {
            for (name, key) in written.keys.clone() {
                let entry = secrets::entry_of(&name).map_err(|error| error.to_string())?;
                secrets::keychain_briefly(entry, move |it| it.set_password(&key)).await?;
            }
            written.remove(&folders.config, &folders.data)?;
        }
        Ok::<_, String>(())
    };
    if let Err(why) = moving.await {
        tracing::warn!(why, "mcp.json keeps its keys");
    }
}

impl Assistant {
    pub fn servers(&self) -> &Servers {
        &self.tools.servers
    }

    /// Other servers' tools only if they were asked for: a client may well be serving us our own.
    pub async fn served_tools(&self) -> Result<Vec<ToolInfo>, Error> {
        let (servers, named) = (self.servers(), &self.run.tools);
        servers.list_named(named).await.map_err(Error::Failed)?;
        let (mut tools, given) = (self.tools(), servers.given_groups());
        let saved: Vec<String> = servers.groups().into_iter().map(|it| it.name).collect();
        tools.retain(|tool| {
            !named.is_empty() || given.contains(&tool.group) || !saved.contains(&tool.group)
        });
        Ok(tools)
    }

    /// What was allowed to it goes too, or another of that name would inherit it.
    pub async fn remove_server(&self, name: &str) -> Result<(), Error> {
        self.servers().remove(name).await.map_err(Error::Failed)?;
        let its = [format!("mcp({name})"), format!("mcp({name}/")];
        for rule in self.rules()? {
            if rule.allow && its.iter().any(|start| rule.rule.starts_with(start)) {
                self.revoke_rule(rule.id)?;
            }
        }
        Ok(())
    }
}
