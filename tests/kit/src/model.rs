//! A scripted model on loopback. It speaks every wire format, and refuses a malformed history as a
//! provider would.

mod history;
mod proxy;
mod streams;

use std::{
    collections::{HashMap, VecDeque},
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use futures::{FutureExt, StreamExt, stream};
use serde_json::{Value, json};

pub use history::Seen;
pub use proxy::Proxy;
pub use streams::{Format, SIGNATURE};

use crate::server::Server;

/// What the model does with one request.
pub enum Step {
    Reply {
        text: String,
        calls: Vec<(String, String)>,
    },
    /// A reply with this reasoning before it.
    Thinking(String, Box<Step>),
    /// Streams this text, then says nothing more.
    Stall(String),
    /// Streams this text, and ends the answer only after this long.
    Hesitate(String, Duration),
    /// Sends each of these chunks after this pause, and then the last one for ever.
    Drip(Vec<String>, Duration),
    /// Exactly this response, a chunk at a time.
    Raw {
        status: u16,
        headers: Vec<(&'static str, String)>,
        chunks: Vec<Vec<u8>>,
    },
    Decide(Box<dyn FnOnce(&Seen) -> Step + Send>),
}

pub fn say(text: &str) -> Step {
    Step::Reply {
        text: text.into(),
        calls: Vec::new(),
    }
}

pub fn call(tool: &str, arguments: Value) -> Step {
    calls([(tool, arguments)])
}

pub fn calls<'a>(all: impl IntoIterator<Item = (&'a str, Value)>) -> Step {
    let calls = all
        .into_iter()
        .map(|(tool, arguments)| (tool.to_owned(), arguments.to_string()));
    Step::Reply {
        text: String::new(),
        calls: calls.collect(),
    }
}

/// A step that depends on the results so far.
pub fn decide(step: impl FnOnce(&Seen) -> Step + Send + 'static) -> Step {
    Step::Decide(Box::new(step))
}

pub fn refuse(status: u16, body: Value) -> Step {
    let headers = vec![("content-type", "application/json".to_owned())];
    Step::Raw {
        status,
        headers,
        chunks: vec![body.to_string().into_bytes()],
    }
}

pub fn raw_stream(chunks: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Step {
    let headers = vec![("content-type", "text/event-stream".to_owned())];
    Step::Raw {
        status: 200,
        headers,
        chunks: chunks.into_iter().map(Into::into).collect(),
    }
}

impl Step {
    pub fn saying(mut self, words: &str) -> Self {
        if let Self::Reply { text, .. } = &mut self {
            *text = words.into();
        }
        self
    }

    pub fn thinking(self, reasoning: &str) -> Self {
        Self::Thinking(reasoning.into(), Box::new(self))
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        if let Self::Raw { headers, .. } = &mut self {
            headers.push((name, value.into()));
        }
        self
    }
}

pub struct ScriptedModel {
    server: Server,
    script: Arc<Script>,
}

type Rule = Box<dyn FnMut(&Seen) -> Step + Send>;

#[derive(Default)]
struct Script {
    /// Answers once the steps have run out.
    rule: Mutex<Option<Rule>>,
    steps: Mutex<VecDeque<Step>>,
    seen: Mutex<Vec<Seen>>,
    /// For the window's request for a title, which takes no step and is not among `seen`.
    title: Mutex<Option<String>>,
    /// What it says of itself and its models, by path.
    pages: Mutex<HashMap<String, Value>>,
}

impl ScriptedModel {
    pub fn start(steps: impl IntoIterator<Item = Step>) -> Self {
        let script = Arc::new(Script::default());
        let routes = Router::new()
            .fallback(serve)
            .layer(DefaultBodyLimit::disable())
            .with_state(script.clone());
        let model = Self {
            server: Server::start(routes),
            script,
        };
        model.then(steps);
        model.describing("/v1/models", json!({ "data": [{ "id": "scripted" }] }))
    }

    /// For requests whose number or order the test cannot know: summaries, or sub-agents'.
    pub fn by_rule(rule: impl FnMut(&Seen) -> Step + Send + 'static) -> Self {
        let model = Self::start([]);
        *model.script.rule.lock().unwrap() = Some(Box::new(rule));
        model
    }

    /// Without this it refuses, and a chat keeps the start of its first message for a title.
    pub fn titling(self, title: &str) -> Self {
        *self.script.title.lock().unwrap() = Some(title.into());
        self
    }

    pub fn describing(self, path: &str, page: Value) -> Self {
        self.script.pages.lock().unwrap().insert(path.into(), page);
        self
    }

    /// As an Ollama whose one model has a context of at most 8,192 tokens.
    pub fn as_ollama(self, capabilities: &[&str]) -> Self {
        let info = json!({ "general.architecture": "llama", "llama.context_length": 8192 });
        self.describing("/api/version", json!({ "version": "0.24.0" }))
            .describing("/api/tags", json!({ "models": [{ "name": "scripted" }] }))
            .describing(
                "/api/show",
                json!({ "capabilities": capabilities, "model_info": info }),
            )
    }

    pub fn then(&self, steps: impl IntoIterator<Item = Step>) {
        self.script.steps.lock().unwrap().extend(steps);
    }

    /// With its `/v1`.
    pub fn url(&self) -> String {
        self.server.url("/v1")
    }

    /// The options that make either program use this model.
    pub fn options(&self) -> [String; 4] {
        [
            "-m".into(),
            "compatible/scripted".into(),
            "--base-url".into(),
            self.url(),
        ]
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.script.seen.lock().unwrap().clone()
    }

    pub fn last_request(&self) -> Seen {
        self.requests().pop().expect("the model was never asked")
    }
}

async fn serve(
    State(script): State<Arc<Script>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let streams = |path: &str| {
        path.starts_with("/v1beta/models/") && path.ends_with(":streamGenerateContent?alt=sse")
    };
    let format = match uri.path() {
        "/v1/chat/completions" => Format::ChatCompletions,
        "/v1/messages" => Format::Anthropic,
        "/v1/responses" => Format::Responses,
        "/api/chat" => Format::Ollama,
        _ if streams(&uri.to_string()) => Format::Gemini,
        path => {
            let page = script.pages.lock().unwrap().get(path).cloned();
            return page.map(Json).ok_or(StatusCode::NOT_FOUND).into_response();
        }
    };
    let seen = Seen {
        format,
        headers,
        body: serde_json::from_slice(&body).unwrap(),
    };
    answer(&script, seen)
}

fn answer(script: &Script, seen: Seen) -> Response {
    let format = seen.format;
    let bad_request = |why: String| refuse(400, json!({ "error": { "message": why } }));
    let for_title = seen.tool_names().is_empty()
        && seen.body.to_string().contains("Write a title for the chat");
    let mut step = match seen.fault() {
        None if for_title => match script.title.lock().unwrap().as_deref() {
            Some(title) => say(title),
            None => bad_request("The script has no title.".into()),
        },
        Some(fault) => bad_request(format!("Malformed history: {fault}")),
        None => script
            .steps
            .lock()
            .unwrap()
            .pop_front()
            .or_else(|| Some(script.rule.lock().unwrap().as_mut()?(&seen)))
            .unwrap_or_else(|| bad_request("The script has ended.".into())),
    };
    let number = {
        let mut all = script.seen.lock().unwrap();
        all.extend((!for_title).then(|| seen.clone()));
        all.len()
    };
    let mut reasoning = String::new();
    loop {
        step = match step {
            Step::Decide(decide) => decide(&seen),
            Step::Thinking(thought, step) => {
                reasoning = thought;
                *step
            }
            Step::Reply { text, calls } => {
                raw_stream(format.events(number, &reasoning, &text, &calls))
            }
            Step::Stall(text) => {
                let mut events = format.events(number, &reasoning, &text, &[]);
                events.pop();
                let chunks = stream::iter(events)
                    .chain(stream::pending())
                    .map(Ok::<_, Infallible>);
                return Response::new(Body::from_stream(chunks));
            }
            Step::Hesitate(text, silence) => {
                let mut events = format.events(number, &reasoning, &text, &[]);
                let last = events.pop().unwrap();
                let end = stream::once(tokio::time::sleep(silence).map(|()| last));
                let chunks = stream::iter(events).chain(end).map(Ok::<_, Infallible>);
                return Response::new(Body::from_stream(chunks));
            }
            Step::Drip(chunks, pause) => {
                let last = stream::repeat(chunks.last().unwrap().clone());
                let chunks = stream::iter(chunks).chain(last);
                let slowly = move |it| tokio::time::sleep(pause).map(|()| Ok::<_, Infallible>(it));
                return Response::new(Body::from_stream(chunks.then(slowly)));
            }
            Step::Raw {
                status,
                headers,
                chunks,
            } => {
                let response = headers.into_iter().fold(
                    Response::builder().status(status),
                    |response, (name, value)| response.header(name, value),
                );
                let chunks = stream::iter(chunks).then(async |chunk| {
                    // Lets each chunk leave on its own.
                    tokio::task::yield_now().await;
                    Ok::<_, Infallible>(Bytes::from(chunk))
                });
                return response.body(Body::from_stream(chunks)).unwrap();
            }
        };
    }
}
