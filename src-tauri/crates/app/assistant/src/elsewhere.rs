//! Keeping the window in step with the other processes that share its store.

use std::{sync::Arc, time::Duration};

use deskhand_protocol::Update;
use deskhand_tool::limits;

use crate::{Assistant, Error};

/// A look costs some microseconds.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

impl Assistant {
    pub(crate) async fn watch_the_store(self: Arc<Self>) {
        let mut seen = self.store.outside_writes().ok();
        loop {
            tokio::time::sleep(BETWEEN_LOOKS).await;
            // Whatever is wrong with the store is reported where it is used.
            let _ = self.tidy().await;
            let now = self.store.outside_writes().ok();
            if std::mem::replace(&mut seen, now) != now {
                self.front.update(Update::Elsewhere);
            }
        }
    }

    async fn tidy(&self) -> Result<(), Error> {
        // A command line that was killed writes nothing more.
        for chat in self.store.chats_in_turn()? {
            if self.running.state(&chat).is_none() && self.close_if_abandoned(&chat)? {
                self.front.update(Update::Elsewhere);
            }
        }
        for chat in self.store.trashed_chats(limits::TRASH_AGE)? {
            self.delete_chat(&chat).await?;
        }
        Ok(())
    }
}
