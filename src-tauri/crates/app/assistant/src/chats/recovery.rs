//! Clearing up after crashes, and keeping in step with the other processes that share the store.

use std::{sync::Arc, time::Duration};

use deskhand_agent::end_turn;
use deskhand_protocol::{Ending, Update};

use super::Chats;
use crate::{Result, limits};

/// A look costs some microseconds.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

impl Chats {
    /// Closes the turns whose process is gone.
    pub fn recover(&self) -> Result<()> {
        for chat in self.store.chats_in_turn()? {
            self.close_if_abandoned(&chat)?;
        }
        Ok(())
    }

    /// Those whose turn is running, here or in another process.
    pub fn in_turn(&self) -> Result<Vec<String>> {
        self.recover()?;
        Ok(self.store.chats_in_turn()?)
    }

    /// Those that no list shows are kept for as long as they can be undone.
    pub fn delete_old_calls(&self) -> Result<()> {
        for chat in self.store.unlisted_chats(limits::UNDO_AGE)? {
            self.toolbox.broker.desks().forget(&chat);
            // Another process may be at it too.
            let _ = self.store.delete_chat(&chat);
        }
        Ok(())
    }

    pub async fn watch(self: Arc<Self>) {
        let mut seen = self.store.outside_writes().ok();
        loop {
            tokio::time::sleep(BETWEEN_LOOKS).await;
            // Whatever is wrong with the store is reported where it is used.
            let _ = self.tidy().await;
            let now = self.store.outside_writes().ok();
            if std::mem::replace(&mut seen, now) != now {
                self.ui.update(Update::Elsewhere);
            }
        }
    }

    async fn tidy(&self) -> Result<()> {
        // A command line that was killed writes nothing more.
        for chat in self.store.chats_in_turn()? {
            if self.running.state(&chat).is_none() && self.close_if_abandoned(&chat)? {
                self.ui.update(Update::Elsewhere);
            }
        }
        for chat in self.store.trashed_chats(limits::TRASH_AGE)? {
            self.delete(chat).await?;
        }
        Ok(())
    }

    fn close_if_abandoned(&self, chat: &str) -> Result<bool> {
        let Ok(Some(lease)) = self.store.lease(chat) else {
            return Ok(false);
        };
        // It may have ended by itself since the list was read.
        if !self.store.chats_in_turn()?.iter().any(|open| open == chat) {
            return Ok(false);
        }
        // One damaged chat must not keep the others from opening. It reports itself when read.
        let closed = end_turn(&self.journal(chat, lease, Vec::new()), Ending::Interrupted);
        if let Err(error) = &closed {
            tracing::debug!(chat, %error, "could not close an interrupted turn");
        }
        Ok(closed.is_ok())
    }
}
