use std::sync::Arc;

use async_trait::async_trait;
use deskhand_tool::{Answer, Approver, Description, Question, ToolError, limits};
use deskhand_tools_desktop::Broker;
use deskhand_tools_system::{Alert, Alerts};
use tokio::sync::Mutex;

use crate::FrontEnd;

/// Puts questions to the front end in turn, with all synthetic input held off meanwhile.
pub(crate) struct OneAtATime {
    front: Arc<dyn FrontEnd>,
    broker: Broker,
    turn: Mutex<()>,
}

impl OneAtATime {
    pub fn new(front: Arc<dyn FrontEnd>, broker: Broker) -> Self {
        Self {
            front,
            broker,
            turn: Mutex::new(()),
        }
    }

    /// For what the page asks that only the user may grant.
    pub async fn confirm(&self, description: Description) -> bool {
        matches!(
            self.ask(&Question::confirming(description)).await,
            Answer::Allow(_)
        )
    }

    /// Every native dialog is shown through this.
    pub async fn showing<T>(&self, dialog: impl Future<Output = T>) -> T {
        let _turn = self.turn.lock().await;
        let paused = self.broker.pause().await;
        let answer = dialog.await;
        paused.resume().await;
        answer
    }
}

#[async_trait]
impl Approver for OneAtATime {
    async fn ask(&self, question: &Question) -> Answer {
        let dialog =
            async { tokio::time::timeout(limits::DIALOG_TIMEOUT, self.front.ask(question)).await };
        self.showing(dialog).await.unwrap_or_else(|_| {
            let minutes = limits::DIALOG_TIMEOUT.as_secs() / 60;
            Answer::Unanswered(format!(
                "Nobody answered within {minutes} minutes. Tell the user what you need."
            ))
        })
    }
}

#[async_trait]
impl Alerts for OneAtATime {
    async fn show(&self, alert: &Alert) -> Result<Option<usize>, ToolError> {
        self.showing(self.front.show(alert)).await
    }
}
