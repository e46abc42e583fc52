//! A web of one loopback server. Names under `.test` look public, and nothing else can be reached.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    response::Response,
};
use deskhand_net::Network;
use tokio::net::{TcpListener, TcpStream};

pub struct Web {
    /// The server's own address, which is a private one.
    pub local: SocketAddr,
    replies: Mutex<HashMap<String, Reply>>,
    requests: Mutex<Vec<Seen>>,
    names: Mutex<Vec<String>>,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    pub delay: Duration,
    /// Without this header, the answer is a challenge.
    pub authorization: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Seen {
    /// Host, path and query.
    pub address: String,
    pub cookie: String,
    pub authorization: String,
    pub body: String,
}

impl Reply {
    pub fn html(body: &str) -> Self {
        let page = Self {
            status: 200,
            body: format!("<!doctype html>{body}"),
            ..Self::default()
        };
        page.header("content-type", "text/html; charset=utf-8")
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

impl Web {
    pub async fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let web = Arc::new(Self {
            local: listener.local_addr().unwrap(),
            replies: Mutex::default(),
            requests: Mutex::default(),
            names: Mutex::default(),
        });
        let app = Router::new().fallback(answer).with_state(web.clone());
        tokio::spawn(axum::serve(listener, app).into_future());
        web
    }

    /// `address` is a host and a path.
    pub fn serve(&self, address: &str, reply: Reply) {
        self.replies.lock().unwrap().insert(address.into(), reply);
    }

    pub fn page(&self, address: &str, html: &str) {
        self.serve(address, Reply::html(html));
    }

    pub fn redirect(&self, address: &str, to: &str) {
        let reply = Reply {
            status: 302,
            ..Reply::default()
        };
        self.serve(address, reply.header("location", to));
    }

    /// The requests whose address starts like this.
    pub fn seen(&self, address: &str) -> Vec<Seen> {
        let mut requests = self.requests.lock().unwrap().clone();
        requests.retain(|seen| seen.address.starts_with(address));
        requests
    }

    pub async fn asked_for(&self, address: &str) {
        while self.seen(address).is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    pub fn looked_up(&self) -> Vec<String> {
        self.names.lock().unwrap().clone()
    }
}

async fn answer(State(web): State<Arc<Web>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let header = |name| {
        head.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    };
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    web.requests.lock().unwrap().push(Seen {
        address: format!("{}{}", header("host"), head.uri),
        cookie: header("cookie").into(),
        authorization: header("authorization").into(),
        body: String::from_utf8_lossy(&body).into(),
    });
    let address = format!("{}{}", header("host"), head.uri.path());
    let reply = web.replies.lock().unwrap().get(&address).cloned();
    let mut reply = reply.unwrap_or(Reply {
        status: 404,
        ..Reply::html("No such page")
    });
    if (reply.authorization.as_ref()).is_some_and(|it| it != header("authorization")) {
        reply = Reply::html("Staff only").header("www-authenticate", r#"Basic realm="Staff""#);
        reply.status = 401;
    }
    tokio::time::sleep(reply.delay).await;
    let mut response = Response::builder().status(reply.status);
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    response.body(Body::from(reply.body)).unwrap()
}

#[async_trait]
impl Network for Web {
    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        self.names.lock().unwrap().push(name.into());
        match name {
            "intranet.test" => Ok(vec![[10, 0, 0, 1].into()]),
            "missing.test" => Err(io::ErrorKind::NotFound.into()),
            _ if name.ends_with(".test") => Ok(vec![[11, 0, 0, 1].into()]),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    async fn connect(&self, address: SocketAddr) -> io::Result<TcpStream> {
        match address == self.local || address.port() == 80 {
            true => TcpStream::connect(self.local).await,
            false => Err(io::ErrorKind::ConnectionRefused.into()),
        }
    }
}
