//! Calls made with no model: `deskhand call`, MCP clients and the doctor.

mod doctor;
mod mcp;

use std::sync::Arc;

use derive_new::new;
use deskhand_agent::end_turn;
use deskhand_protocol::{Ending, Event, Outcome};
use deskhand_store::Store;
use deskhand_tool::{Call, CancellationToken, Session};

pub(crate) use doctor::Doctor;
pub(crate) use mcp::{CLIENT, McpClient};

use crate::{
    Result,
    chats::ChatJournal,
    tools::{Catalog, Toolbox},
    turns::Sessions,
    workspaces::Workspaces,
};

#[derive(new)]
pub(crate) struct Calls {
    store: Arc<Store>,
    sessions: Arc<Sessions>,
    workspaces: Arc<Workspaces>,
    catalog: Arc<Catalog>,
    toolbox: Arc<Toolbox>,
}

/// Its calls are journalled as a chat that only the activity view lists.
pub(crate) struct Caller {
    calls: Arc<Calls>,
    session: Session,
    journal: Arc<ChatJournal>,
}

impl Calls {
    pub fn caller(self: &Arc<Self>, name: &str) -> Result<Caller> {
        let workspace = self.workspaces.default()?;
        let (session, journal) = self.sessions.open_unlisted(name, &workspace)?;
        Ok(Caller {
            calls: self.clone(),
            session,
            journal,
        })
    }
}

impl Caller {
    /// Each call is a turn of its own, so that it can be undone alone.
    pub async fn call(
        &self,
        tool: &str,
        arguments: &str,
        cancel: &CancellationToken,
    ) -> Result<Outcome> {
        let session = self.session.clone();
        self.call_in(session, tool, arguments, cancel).await
    }

    async fn call_in(
        &self,
        mut session: Session,
        tool: &str,
        arguments: &str,
        cancel: &CancellationToken,
    ) -> Result<Outcome> {
        let (calls, chat) = (&self.calls, &self.session.chat);
        // An MCP request's token also fires once it is answered, which must not end a background process.
        let stop = CancellationToken::new();
        session.cancel = stop.clone();
        let mut running = std::pin::pin!(async {
            calls.sessions.learn_keys(&session).await;
            let begin = || Ok(calls.store.append(chat, Event::Resumed)?);
            session.turn = session.patiently(begin).await?.turn;
            let call = Call::from_text(format!("call_{}", session.turn), tool, arguments);
            calls.catalog.offered.call(&session, &call).await
        });
        let outcome = match cancel.run_until_cancelled(&mut running).await {
            Some(outcome) => outcome,
            None => {
                stop.cancel();
                running.await
            }
        };
        if calls.toolbox.commands.is_busy(chat) {
            calls.toolbox.end_turn_in_history(chat).await;
        }
        Ok(outcome?)
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.calls.toolbox.end_turn(&self.session.chat);
        // If this fails, the next start closes the turn.
        let _ = end_turn(self.journal.as_ref(), Ending::Done);
    }
}
