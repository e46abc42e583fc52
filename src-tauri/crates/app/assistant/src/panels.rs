//! The window's side panels: a chat's browser, its own desk and its background processes.

use std::sync::Arc;

use derive_new::new;
use deskhand_protocol::ProcessInfo;
use deskhand_redact::Context;
use deskhand_tool::{Description, Term};

use crate::{
    Error, Result,
    chats::Chats,
    secrets::{ChatSecrets, KEYS},
    tools::Toolbox,
    ui::Ui,
};

const OUTPUT_BYTES: usize = 8 * 1024;

#[derive(new)]
pub(crate) struct Panels {
    chats: Arc<Chats>,
    secrets: Arc<ChatSecrets>,
    toolbox: Arc<Toolbox>,
    ui: Arc<Ui>,
}

impl Panels {
    pub async fn take_over_browser(&self, chat: &str) -> Result<()> {
        match self.confirm_taking(chat, "browser", "the page").await? {
            true => (self.toolbox.browsers.take_over(chat).await).map_err(Error::failed),
            false => Ok(()),
        }
    }

    pub async fn take_over_desk(&self, chat: &str) -> Result<()> {
        match self.confirm_taking(chat, "desk", "its apps").await? {
            true => Ok(self.toolbox.broker.desks().take_over(chat).await?),
            false => Ok(()),
        }
    }

    /// Input from a panel passes no gate, so the page alone may not start it.
    async fn confirm_taking(&self, chat: &str, what: &str, receiver: &str) -> Result<bool> {
        let input =
            format!("your clicks and keys in the panel go to {receiver}, and the assistant waits");
        let description = Description::new(format!("Take over this chat's {what}"))
            .fact("Chat", self.chats.info(chat)?.title)
            .fact("Until you hand it back", input)
            .fact("Recorded", "nothing that you type");
        Ok(self.ui.confirm(description, Term::Once).await)
    }

    /// Not in the middle of a turn, whose next click was aimed at the other desk.
    pub async fn switch_desk(&self, chat: &str, own: bool) -> Result<()> {
        let title = self.chats.info(chat)?.title;
        let (_lease, desks) = (self.chats.lease(chat)?, self.toolbox.broker.desks());
        if own {
            return Ok(desks.open(chat).await?);
        }
        if desks.is_own(chat) {
            let input = "it uses your mouse, keyboard and windows, as its rules allow";
            let mut description = Description::new("Move this chat back to your desktop")
                .fact("Chat", title)
                .fact("From now on", input);
            let windows = desks.windows(chat).await;
            if !windows.is_empty() {
                description = description.text("These close, without saving", windows.join("\n"));
            }
            if self.ui.confirm(description, Term::Chat).await {
                desks.close(chat).await?;
            }
        }
        Ok(())
    }

    pub fn processes(&self, chat: &str) -> Result<Vec<ProcessInfo>> {
        self.chats.info(chat)?;
        let secrets = self.secrets.of(chat).fork();
        secrets.add_all(&KEYS);
        let all = self.toolbox.commands.background(chat)?.into_iter();
        let infos = all.map(|process| {
            let output = process.latest_output(OUTPUT_BYTES);
            ProcessInfo {
                id: process.id.clone(),
                name: process.name.clone(),
                command: secrets.redacted(process.command(), Context::Anywhere),
                running: process.is_running(),
                status: process.status(),
                output: secrets.redacted(&output, Context::Anywhere),
            }
        });
        Ok(infos.collect())
    }

    pub async fn end_process(&self, chat: &str, id: &str) -> Result<()> {
        self.chats.info(chat)?;
        let all = self.toolbox.commands.background(chat)?;
        if let Some(process) = all.iter().find(|process| process.id == id) {
            process.end().await;
        }
        Ok(())
    }
}
