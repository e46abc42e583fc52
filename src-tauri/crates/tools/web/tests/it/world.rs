//! The web tools behind the real gate, in a web that is one server on loopback.

use std::{
    collections::HashSet,
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    ops::Deref,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, Method, Uri, header::HeaderName},
    response::{IntoResponse, Response},
};
use deskhand_kit::{programs::program, rig::Rig, server::Server};
use deskhand_net::{Http, HttpLimits, Network, Url};
use deskhand_protocol::{Outcome, Status};
use deskhand_tool::{RunCx, ToolError};
use deskhand_tools_web::{Extractor, KeyedService, Keys, Web};
use deskhand_undo::Undo;
use serde_json::{Value, json};

pub const KEY: &str = "key-0123456789abcdef";

/// A request that the server got.
#[derive(Debug, Clone)]
pub struct Asked {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: String,
}

impl Asked {
    /// From the query or the form.
    pub fn field(&self, name: &str) -> String {
        let form = Url::parse(&format!("http://form.invalid/?{}", self.body)).unwrap();
        let mut all = self.url.query_pairs().chain(form.query_pairs());
        all.find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
            .unwrap_or_default()
    }
}

pub struct World {
    pub rig: Rig,
    pub server: Server,
    pub undo: Undo,
    asked: Arc<Mutex<Vec<Asked>>>,
    names: Arc<Names>,
}

/// Every name is public, and every connection to one is led to the server. But `inside.example` is
/// on loopback, `fickle.example` is from its second look-up on, and `offline.example` is not found.
struct Names {
    server: SocketAddr,
    looked_up: Mutex<HashSet<String>>,
}

#[async_trait]
impl Network for Names {
    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        let is_first = self.looked_up.lock().unwrap().insert(name.into());
        match name {
            "offline.example" => Err(io::ErrorKind::NetworkUnreachable.into()),
            _ if name == "inside.example" || name == "fickle.example" && !is_first => {
                Ok(vec![Ipv4Addr::LOCALHOST.into()])
            }
            _ => Ok(vec![Ipv4Addr::new(11, 22, 33, 44).into()]),
        }
    }

    fn route(&self, address: SocketAddr) -> SocketAddr {
        let port = if address.port() == 80 || address.port() == 443 {
            self.server.port()
        } else {
            address.port()
        };
        SocketAddr::new(self.server.ip(), port)
    }
}

/// Has the keys of these services, and a model that quotes what it was given.
struct Outside(Vec<String>);

#[async_trait]
impl Keys for Outside {
    async fn key(&self, service: KeyedService, _: bool) -> Result<Option<String>, ToolError> {
        Ok(self.0.iter().any(|id| id == service.id).then(|| KEY.into()))
    }
}

#[async_trait]
impl Extractor for Outside {
    async fn extract(&self, prompt: &str, page: &str, _: &RunCx) -> Result<String, ToolError> {
        let line = page.lines().find(|line| line.contains(prompt));
        line.map(String::from)
            .ok_or_else(|| ToolError::unavailable("No model is set up."))
    }
}

impl Deref for World {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl World {
    /// Its user denies everything.
    pub fn new(answer: impl Fn(&Asked) -> Response + Clone + Send + Sync + 'static) -> Self {
        let asked = Arc::<Mutex<Vec<Asked>>>::default();
        let log = asked.clone();
        let server = Server::start(Router::new().fallback(
            async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
                let url = Url::parse(&format!(
                    "http://{}{uri}",
                    headers["host"].to_str().unwrap()
                ))
                .unwrap();
                let request = Asked {
                    method,
                    url,
                    headers,
                    body: String::from_utf8_lossy(&body).into(),
                };
                log.lock().unwrap().push(request.clone());
                answer(&request)
            },
        ));
        let names = Arc::new(Names {
            server: SocketAddr::new(Ipv4Addr::LOCALHOST.into(), server.port),
            looked_up: Mutex::default(),
        });
        deskhand_documents::child::use_program(program("deskhand"));
        let rig = Rig::default();
        let undo = Undo::open(rig.own().join("undo"));
        let mut world = Self {
            rig,
            server,
            undo,
            asked,
            names,
        };
        world.set_up(json!({}), &[], HttpLimits::default());
        world
    }

    pub fn with(mut self, settings: Value, keys: &[&str]) -> Self {
        self.set_up(settings, keys, HttpLimits::default());
        self
    }

    pub fn set_up(&mut self, changed: Value, keys: &[&str], limits: HttpLimits) {
        let mut settings = json!({
            "duckduckgo_url": "http://duck.example/html/",
            "brave_url": "http://brave.example/search",
            "tavily_url": "http://tavily.example/search",
            "wikipedia_url": "http://{language}.wiki.example",
            "open_meteo_url": "http://meteo.example/forecast",
            "open_meteo_geocoding_url": "http://places.example/search",
            "openweathermap_url": "http://owm.example",
            "rdap_url": "http://rdap.example",
            "external_ip_urls": ["http://portal.example", "http://ip.example"],
            "ip_location_url": "http://where.example",
            "dns_server": "none",
            "whois_server": "offline.example",
        });
        settings
            .as_object_mut()
            .unwrap()
            .extend(changed.as_object().unwrap().clone());
        let outside = Arc::new(Outside(keys.iter().map(|id| String::from(*id)).collect()));
        let web = Web {
            http: Http::on(self.names.clone(), limits),
            settings: Box::new(move || serde_json::from_value(settings.clone()).unwrap()),
            keys: outside.clone(),
            extractor: outside,
            undo: self.undo.clone(),
        };
        deskhand_tools_web::register(&mut self.rig.registry, web);
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn was_looked_up(&self, name: &str) -> bool {
        self.names.looked_up.lock().unwrap().contains(name)
    }

    pub async fn ends(&self, status: Status, tool: &str, arguments: Value, words: &str) -> Outcome {
        let outcome = self.call(tool, arguments.clone()).await;
        assert_eq!(
            outcome.status, status,
            "{tool} {arguments}: {}",
            outcome.text
        );
        assert_says(&outcome.text, words);
        outcome
    }

    pub async fn fails(&self, tool: &str, arguments: Value, words: &str) -> Outcome {
        self.ends(Status::Failed, tool, arguments, words).await
    }
}

pub fn url(url: &str) -> Value {
    json!({ "url": url })
}

pub fn reply(
    status: u16,
    headers: &[(&'static str, &str)],
    body: impl Into<axum::body::Body>,
) -> Response {
    let mut response = (
        axum::http::StatusCode::from_u16(status).unwrap(),
        body.into(),
    )
        .into_response();
    for (name, value) in headers {
        response
            .headers_mut()
            .append(HeaderName::from_static(name), value.parse().unwrap());
    }
    response
}

pub fn html(body: impl Into<axum::body::Body>) -> Response {
    reply(200, &[("content-type", "text/html")], body)
}

pub fn data(body: Value) -> Response {
    reply(
        200,
        &[("content-type", "application/json")],
        body.to_string(),
    )
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "“{part}” is not in:\n{text}");
}

pub fn gzipped(shell_text: &str) -> Vec<u8> {
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &format!("{shell_text} | gzip -n")])
        .output()
        .unwrap()
        .stdout
}

/// Sends this much, and then nothing more.
pub fn stalling(start: &'static str) -> axum::body::Body {
    use futures::{StreamExt, stream};
    axum::body::Body::from_stream(stream::iter([io::Result::Ok(start)]).chain(stream::pending()))
}
