//! A chat's background processes, for the side panel.

use deskhand_protocol::ProcessInfo;
use deskhand_redact::Context;

use crate::{Assistant, Error, keys::KEYS};

const OUTPUT_BYTES: usize = 8 * 1024;

impl Assistant {
    pub(crate) fn processes(&self, chat: &str) -> Result<Vec<ProcessInfo>, Error> {
        self.store.chat(chat)?;
        let secrets = self.chat_secrets.of(chat).fork();
        secrets.add_all(&KEYS);
        let all = self.tools.commands.background(chat)?.into_iter();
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

    pub(crate) async fn end_process(&self, chat: &str, id: &str) -> Result<(), Error> {
        self.store.chat(chat)?;
        let all = self.tools.commands.background(chat)?;
        if let Some(process) = all.iter().find(|process| process.id == id) {
            process.end().await;
        }
        Ok(())
    }
}
