//! Commands and events as JSON over a WebSocket, which is how both protocols talk.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use deskhand_tool::lock;
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::{
    connect_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use super::Board;
use crate::{
    fault::{Fault, Step},
    limits,
};

/// How the protocols say that a document or a tab is no more.
const GONE: &[&str] = &[
    "context was destroyed",
    "cannot find context",
    "uniquecontextid not found",
    "navigated or closed",
    "session with given id not found",
    "no target with given id",
    "not attached to an active page",
    "no such frame",
    "no such window",
    "discarded",
    "destroyed before query",
    "realm destroyed",
    "inactive",
];

#[derive(Clone)]
pub struct Socket {
    outgoing: mpsc::UnboundedSender<String>,
    waiting: Arc<Mutex<Waiting>>,
}

#[derive(Default)]
struct Waiting {
    last_id: u64,
    replies: HashMap<u64, (Option<String>, oneshot::Sender<Step<Value>>)>,
}

impl Socket {
    /// `on_event` has seen each event before any later reply is handed over.
    pub async fn connect(
        url: &str,
        board: Board,
        mut on_event: impl FnMut(&Self, &Value) + Send + 'static,
    ) -> Step<Self> {
        let most = Some(limits::BROWSER_MESSAGE_BYTES);
        let config = WebSocketConfig::default()
            .max_message_size(most)
            .max_frame_size(most);
        let (mut stream, _) = connect_async_with_config(url, Some(config), true)
            .await
            .map_err(|error| {
                Fault::failed(format!("The browser's socket refused: {error}. Try again."))
            })?;
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let socket = Self {
            outgoing,
            waiting: Arc::default(),
        };
        let own = socket.clone();
        tokio::spawn(async move {
            let mut changes = board.subscribe();
            loop {
                tokio::select! {
                    Some(text) = queue.recv() => if stream.send(Message::text(text)).await.is_err() {
                        break;
                    },
                    message = stream.next() => match message {
                        Some(Ok(Message::Text(text))) => own.receive(&text, &mut on_event),
                        Some(Ok(_)) => {}
                        _ => break,
                    },
                    _ = changes.changed() => if changes.borrow().closed {
                        break;
                    },
                }
            }
            queue.close();
            board.send_modify(|state| state.closed = true);
            lock(&own.waiting).replies.clear();
        });
        Ok(socket)
    }

    fn receive(&self, text: &str, on_event: &mut impl FnMut(&Self, &Value)) {
        // Page text can hold half of a surrogate pair, which JSON allows and Rust does not.
        let mended = || serde_json::from_str(&text.replace("\\ud", "\\u2"));
        let Ok(mut message): Result<Value, _> = serde_json::from_str(text).or_else(|_| mended())
        else {
            return;
        };
        let Some(id) = message["id"].as_u64() else {
            // The rest can hold what was typed into a form, and cookies.
            tracing::trace!(method = message["method"].as_str(), "browser event");
            return on_event(self, &message);
        };
        let reply = match &message["error"] {
            Value::Null => Ok(message["result"].take()),
            Value::String(code) => Err(fault(&format!("{code}: {}", message["message"]))),
            error => Err(fault(error["message"].as_str().unwrap_or_default())),
        };
        if let Some((_, waiter)) = lock(&self.waiting).replies.remove(&id) {
            let _ = waiter.send(reply);
        }
    }

    /// Sends at once and in order, whether or not the reply is awaited.
    pub fn send(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Step<Value>> + use<> {
        let (waiter, reply) = oneshot::channel();
        let mut waiting = lock(&self.waiting);
        waiting.last_id += 1;
        let id = waiting.last_id;
        let mut command = json!({ "id": id, "method": method });
        command["params"] = params;
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        if self.outgoing.send(command.to_string()).is_ok() {
            let session = session.map(str::to_owned);
            waiting.replies.insert(id, (session, waiter));
        }
        async { reply.await.unwrap_or_else(|_| Err(Fault::closed())) }
    }

    pub fn tell(&self, session: Option<&str>, method: &str, params: Value) {
        drop(self.send(session, method, params));
    }

    /// A session that has ended answers nothing more.
    pub fn abandon(&self, session: &str) {
        let mut waiting = lock(&self.waiting);
        let of_session = waiting
            .replies
            .extract_if(|_, (own, _)| own.as_deref() == Some(session));
        for (_, (_, waiter)) in of_session {
            let _ = waiter.send(Err(Fault::Gone));
        }
    }
}

pub fn fault(message: &str) -> Fault {
    let lower = message.to_lowercase();
    match GONE.iter().any(|sign| lower.contains(sign)) {
        true => Fault::Gone,
        false => Fault::failed(format!("The browser refused: {message}")),
    }
}
