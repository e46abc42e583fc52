//! Editing a message and asking again, each as a new version of the chat.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use deskhand_protocol::Event;

use crate::{Assistant, Error, changes::listed, turns::Opening};

impl Assistant {
    pub(crate) async fn resend(
        self: &Arc<Self>,
        chat: &str,
        turn: u32,
        edited: Option<String>,
    ) -> Result<(), Error> {
        let mut opening = Opening {
            follows: Some(self.store.turn_before(chat, turn)?),
            note: self.changes_left_by(chat, turn).await?,
            ..Opening::default()
        };
        for entry in self.store.entries_of_turn(chat, turn)? {
            match entry.event {
                Event::UserMessage { text } => opening.message = edited.clone().or(Some(text)),
                Event::Attached { attachments } => opening.attachments = attachments,
                _ => {}
            }
        }
        if opening.message.is_none() {
            return Err(Error::Usage(
                "This turn has no message to send again.".into(),
            ));
        }
        self.open_turn(chat, opening).await.map(drop)
    }

    pub(crate) fn show_version(&self, chat: &str, turn: u32) -> Result<(), Error> {
        self.recover()?;
        let _lease = self.lease(chat)?;
        Ok(self.store.show_version(chat, turn)?)
    }

    /// A new version forgets the old one's words, but the files stay as that left them.
    async fn changes_left_by(&self, chat: &str, turn: u32) -> Result<Option<String>, Error> {
        let since = self.store.turn_before(chat, turn)?;
        let workspace = self.store.chat(chat)?.workspace;
        let places = self.folders.places(Path::new(&workspace))?;
        let turns = self.changes(chat.to_owned()).await?.into_iter();
        let files = turns
            .filter(|one| one.turn > since)
            .flat_map(|one| one.files);
        let names: BTreeSet<String> = files
            .filter(|file| !file.undone)
            .map(|file| places.short(Path::new(&file.path)))
            .collect();
        Ok((!names.is_empty()).then(|| {
            let names = listed(&Vec::from_iter(names));
            format!("Another version of this chat changed {names}. That has not been undone.")
        }))
    }
}
