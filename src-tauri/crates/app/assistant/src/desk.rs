//! The assistant's own desk, as the window switches and takes it over.

use std::sync::Arc;

use deskhand_protocol::Update;
use deskhand_tool::Description;
use deskhand_tools_desktop::{Broker, DeskOptions};

use crate::{Assistant, Error, Folders, FrontEnd};

const INSTRUCTIONS: &str = "Your desktop tools work on a private display of your own, not on the user's desktop. Start the apps that you need with app_launch.";

pub(crate) fn configure(
    broker: &Broker,
    folders: &Folders,
    own: Option<bool>,
    front: Arc<dyn FrontEnd>,
) {
    broker.desks().configure(DeskOptions {
        choices: Some(folders.data.join("desks")),
        own,
        viewer: Some(Box::new(move |chat, status| {
            let chat = chat.to_owned();
            front.update(Update::Desk { chat, status });
        })),
    });
}

impl Assistant {
    /// What the system prompt says of this chat's desk.
    pub(crate) fn desk_instructions(&self, chat: &str) -> Option<String> {
        let is_own = self.tools.broker.desks().is_own(chat);
        is_own.then(|| INSTRUCTIONS.into())
    }

    /// Not in the middle of a turn, whose next click was aimed at the other desk.
    pub(crate) async fn switch_desk(&self, chat: &str, own: bool) -> Result<(), Error> {
        self.store.chat(chat)?;
        let (_lease, desks) = (self.lease(chat)?, self.tools.broker.desks());
        if own {
            return Ok(desks.open(chat).await?);
        }
        if desks.is_own(chat) {
            let mut description = Description::new("Move this chat back to your desktop")
                .fact("Chat", self.store.chat(chat)?.title)
                .fact(
                    "From now on",
                    "it uses your mouse, keyboard and windows, as its rules allow",
                );
            let windows = desks.windows(chat).await;
            if !windows.is_empty() {
                description = description.text("These close, without saving", windows.join("\n"));
            }
            if self.approver.confirm(description).await {
                desks.close(chat).await?;
            }
        }
        Ok(())
    }

    /// Input from the panel passes no gate, so the page alone may not start it.
    pub(crate) async fn confirm_taking_the_desk(&self, chat: &str) -> Result<(), Error> {
        let description = Description::new("Take over this chat's desk")
            .fact("Chat", self.store.chat(chat)?.title)
            .fact(
                "Until you hand it back",
                "your clicks and keys in the panel go to its apps, and the assistant waits",
            )
            .fact("Recorded", "nothing that you type");
        if self.approver.confirm(description).await {
            self.tools.broker.desks().take_over(chat).await?;
        }
        Ok(())
    }
}
