//! What a server sends unasked.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use deskhand_tool::lock;
use rmcp::{
    ClientHandler, ErrorData, RoleClient,
    model::{
        ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction, Implementation,
        ProgressNotificationParam,
    },
    service::{NotificationContext, RequestContext},
};
use serde_json::{Value, json};
use tokio::sync::{Notify, broadcast, mpsc, oneshot};

/// A request for input, and the way to answer it.
pub type Elicited = (Value, oneshot::Sender<Value>);

pub struct Events {
    pub progress: broadcast::Sender<ProgressNotificationParam>,
    /// The running calls. The older protocol does not say which one a question belongs to.
    callers: Mutex<Vec<mpsc::Sender<Elicited>>>,
    /// The tools have changed since they were listed.
    pub stale: AtomicBool,
    pub changed: Notify,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            progress: broadcast::Sender::new(64),
            callers: Mutex::default(),
            stale: AtomicBool::new(false),
            changed: Notify::new(),
        }
    }
}

impl Events {
    /// Questions come here until it is dropped, or a later call takes them.
    pub fn take_questions(&self) -> mpsc::Receiver<Elicited> {
        let (sender, receiver) = mpsc::channel(1);
        let mut callers = lock(&self.callers);
        callers.retain(|caller| !caller.is_closed());
        callers.push(sender);
        receiver
    }

    pub fn tools_changed(&self) {
        self.stale.store(true, Ordering::Relaxed);
        self.changed.notify_one();
    }
}

pub struct Handler(pub Arc<Events>);

impl ClientHandler for Handler {
    /// It offers neither sampling nor roots: a server gets no use of the model, and learns no paths.
    fn get_info(&self) -> ClientConfig {
        let can = serde_json::from_value(json!({ "elicitation": { "form": {} } }));
        let mut info = ClientConfig::new(
            can.unwrap_or_default(),
            Implementation::new("deskhand", env!("CARGO_PKG_VERSION")),
        );
        info.protocol_version = rmcp::model::ProtocolVersion::LATEST_WITH_INITIALIZE;
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let caller = lock(&self.0.callers)
            .iter()
            .rfind(|caller| !caller.is_closed())
            .cloned();
        let asking = async {
            let (answer, answered) = oneshot::channel();
            caller?.send((json!(request), answer)).await.ok()?;
            serde_json::from_value(answered.await.ok()?).ok()
        };
        Ok(asking
            .await
            .unwrap_or(ElicitResult::new(ElicitationAction::Cancel)))
    }

    async fn on_progress(
        &self,
        progress: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let _ = self.0.progress.send(progress);
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.tools_changed();
    }
}
