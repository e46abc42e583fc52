//! The MCP servers' ties to the dialog and the keychain.

use std::sync::Arc;

use async_trait::async_trait;
use derive_new::new;
use deskhand_mcp::{Host, WrittenKeys};
use deskhand_protocol::Update;
use deskhand_tool::{Answer, Approver, Description, Question, Term};

use crate::{
    Folders,
    secrets::{self, keychain},
    ui::{Ui, open_link},
};

#[derive(new)]
pub(crate) struct ServerHost {
    ui: Arc<Ui>,
    auto: bool,
}

#[async_trait]
impl Host for ServerHost {
    async fn confirm(&self, description: Description, term: Term) -> Result<(), String> {
        if self.auto {
            return Ok(());
        }
        match self.ui.ask(&Question::confirming(description, term)).await {
            Answer::Allow(_) => Ok(()),
            Answer::Deny(_) => Err("It was denied in the dialog.".into()),
            Answer::Unanswered(why) => Err(why),
        }
    }

    async fn secret(&self, name: &str) -> Result<String, String> {
        Ok(secrets::named(name).await?)
    }

    async fn keep_secret(&self, name: &str, value: Option<String>) -> Result<(), String> {
        match value {
            Some(value) => secrets::save_secret(name, value).await,
            None => secrets::forget_secret(name).await,
        }
        .map_err(String::from)
    }

    fn open_link(&self, url: &str) -> Result<(), String> {
        open_link(url).map_err(String::from)
    }

    fn changed(&self) {
        self.ui.update(Update::Servers);
    }
}

/// Moves the keys that are written out in `mcp.json` to the keychain. Without one they stay, as the
/// servers would not run otherwise.
pub async fn move_server_keys(folders: &Folders) {
    let moving = async {
        for written in WrittenKeys::in_folder(&folders.config) {
            for (name, key) in written.keys.clone() {
                let entry = secrets::entry_of(&name)?;
                keychain::briefly(keychain::with(entry, move |it| it.set_password(&key))).await?;
            }
            written.remove(&folders.config, &folders.data)?;
        }
        Ok::<_, String>(())
    };
    if let Err(why) = moving.await {
        tracing::warn!(why, "mcp.json keeps its keys");
    }
}
