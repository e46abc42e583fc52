use std::sync::Arc;

use deskhand_protocol::{Attachment, ChatInfo};
use deskhand_tool::{limits, size};

use crate::{Assistant, Error};

impl Assistant {
    /// Never in the main window's empty chat, which keeps its draft and its preset.
    pub(crate) async fn quick_ask(
        self: &Arc<Self>,
        text: String,
        clipboard: Option<String>,
    ) -> Result<ChatInfo, Error> {
        if let Some(copied) = clipboard
            .as_ref()
            .filter(|it| it.len() > limits::RESULT_BYTES)
        {
            return Err(Error::Usage(format!(
                "The clipboard holds {}, over the limit of {}. Save it as a file, and attach that.",
                size(copied.len() as u64),
                size(limits::RESULT_BYTES as u64)
            )));
        }
        let chat = self.create_chat()?.id;
        // As an attachment it counts as the user's data, and a site named in it as not typed by them.
        if let Some(text) = clipboard {
            let name = "Clipboard".into();
            self.store.stage(
                &chat,
                &Attachment {
                    name,
                    text,
                    ..Attachment::default()
                },
            )?;
        }
        if let Err(error) = self.send_attached(&chat, text).await {
            self.store.delete_chat(&chat)?;
            return Err(error);
        }
        self.chat_info(&chat)
    }
}
