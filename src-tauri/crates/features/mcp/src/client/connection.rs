//! Reaching a server, over stdio or HTTP, in whichever generation of the protocol it speaks.

use std::{collections::HashMap, env, error::Error, sync::Arc, time::Duration};

use deskhand_process::{Child, Command, Stdio};
use deskhand_tool::{no_connection_within, size};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::{
    RoleClient, ServiceError,
    model::{ProtocolVersion, SubscriptionFilter},
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport,
        async_rw::AsyncRwTransport,
        auth::AuthClient,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};

use super::{
    handler::{Events, Handler},
    log::Log,
};
use crate::{config::Launch, limits};

/// How long a server may take to end by itself once its stdin is closed.
const LAST_WORDS: Duration = Duration::from_millis(500);

pub enum Fault {
    /// It wants the user to sign in, with this `WWW-Authenticate`.
    Challenge(String),
    /// Trying again in another way is of no use.
    Final(String),
    Other(String),
}

/// The server, and all that it started, end when this is dropped.
pub struct Opened {
    pub service: RunningService<RoleClient, Handler>,
    pub child: Option<Child>,
}

pub struct Opener<'a> {
    pub launch: &'a Launch,
    pub auth: Option<&'a AuthClient<reqwest::Client>>,
    pub events: &'a Arc<Events>,
    pub log: &'a Arc<Log>,
}

impl Opener<'_> {
    /// Some older servers end at a method that they do not know, so each way gets a fresh start.
    pub async fn open(&self, older_first: bool) -> Result<Opened, Fault> {
        let probing = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: None,
        };
        let mut modes = [probing, ClientLifecycleMode::Initialize];
        modes.rotate_left(usize::from(older_first));
        let [first, second] = modes;
        match self.open_as(first).await {
            Err(Fault::Other(_)) => self.open_as(second).await,
            opened => opened,
        }
    }

    async fn open_as(&self, mode: ClientLifecycleMode) -> Result<Opened, Fault> {
        let handler = Handler(self.events.clone());
        if self.launch.url.is_empty() {
            return self.start(handler, mode).await;
        }
        let config = self.http_config().map_err(Fault::Final)?;
        let service = match self.auth {
            Some(auth) => {
                let transport = StreamableHttpClientTransport::with_client(auth.clone(), config);
                handler.serve_with_lifecycle(transport, mode).await
            }
            None => {
                let client = http_client(&self.launch.url).map_err(Fault::Final)?;
                let transport = StreamableHttpClientTransport::with_client(client, config);
                handler.serve_with_lifecycle(transport, mode).await
            }
        };
        Ok(Opened {
            service: service?,
            child: None,
        })
    }

    async fn start(&self, handler: Handler, mode: ClientLifecycleMode) -> Result<Opened, Fault> {
        let (launch, cwd) = (self.launch, &self.launch.cwd);
        // Not the workspace, whose `node_modules` could stand in for the approved package.
        let folder = if cwd.is_empty() {
            env::home_dir().unwrap_or_default()
        } else {
            cwd.into()
        };
        let folder = std::path::absolute(folder).unwrap_or_default();
        let command = Command::new(&launch.command)
            .args(&launch.args)
            .bare()
            .envs(&launch.env)
            .current_dir(folder);
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped
            .spawn()
            .await
            .map_err(|error| Fault::Final(error.to_string()))?;
        let (Some(stdout), Some(stdin), Some(stderr)) =
            (child.stdout.take(), child.stdin.take(), child.stderr.take())
        else {
            return Err(Fault::Final("It has no pipes.".into()));
        };
        self.log.clear();
        let log = self.log.clone();
        let logging = tokio::spawn(async move { log.follow(stderr).await });
        let transport = AsyncRwTransport::new_client(stdout, stdin)
            .with_max_line_length(limits::MCP_MESSAGE_BYTES + "\n".len());
        match handler.serve_with_lifecycle(transport, mode).await {
            Ok(service) => Ok(Opened {
                service,
                child: Some(child),
            }),
            Err(error) => {
                let status = tokio::time::timeout(LAST_WORDS, child.wait()).await;
                child.kill().await;
                let _ = tokio::time::timeout(LAST_WORDS, logging).await;
                Err(match (status, error) {
                    (Ok(Ok(status)), error) if !status.success() || is_closed(&error) => {
                        Fault::Other(format!("It ended at once ({status})."))
                    }
                    (_, error) => error.into(),
                })
            }
        }
    }

    fn http_config(&self) -> Result<StreamableHttpClientTransportConfig, String> {
        let url = deskhand_net::parse_url(&self.launch.url).map_err(|error| error.to_string())?;
        let header = |(name, value): (&String, &String)| {
            let parsed = HeaderName::try_from(name)
                .ok()
                .zip(HeaderValue::from_str(value.trim()).ok());
            parsed.ok_or_else(|| {
                format!("Its header {name} has a character that no header may have.")
            })
        };
        let headers: Result<HashMap<_, _>, _> = self.launch.headers.iter().map(header).collect();
        Ok(StreamableHttpClientTransportConfig::with_uri(url.as_str())
            .custom_headers(headers?)
            .max_sse_event_size(limits::MCP_MESSAGE_BYTES)
            .max_json_response_size(limits::MCP_MESSAGE_BYTES))
    }
}

fn is_closed(error: &ClientInitializeError) -> bool {
    matches!(
        error,
        ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. }
    )
}

pub fn http_client(url: &str) -> Result<reqwest::Client, String> {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("Deskhand/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(limits::CONNECT_TIMEOUT)
        // A key header would follow a redirect to any host.
        .redirect(reqwest::redirect::Policy::none());
    let host = url::Url::parse(url)
        .ok()
        .and_then(|url| deskhand_tool::Host::of(&url));
    let is_local = host.is_some_and(|host| deskhand_net::is_local_name(&host.name));
    let builder = if is_local {
        builder.no_proxy()
    } else {
        builder
    };
    builder.build().map_err(|error| innermost(&error))
}

impl Opened {
    pub fn is_older(&self) -> bool {
        let info = self.service.peer_info();
        info.is_some_and(|info| info.protocol_version < ProtocolVersion::V_2026_07_28)
    }

    /// The newer protocol tells of changes only to those who listen. It never returns.
    pub fn listen(&self, events: Arc<Events>) -> impl Future<Output = ()> + use<> {
        let peer = self.service.peer().clone();
        let tools = peer
            .peer_info()
            .and_then(|info| info.capabilities.tools.clone());
        let tells = !self.is_older() && tools.is_some_and(|tools| tools.list_changed == Some(true));
        async move {
            let mut filter = SubscriptionFilter::default();
            filter.tools_list_changed = Some(true);
            if tells && let Ok(mut changes) = peer.listen(filter).await {
                while let Ok(Some(_)) = changes.next().await {
                    events.tools_changed();
                }
            }
            std::future::pending().await
        }
    }
}

/// Gives how it ended.
pub async fn end(child: Option<Child>) -> String {
    let Some(mut child) = child else {
        return "The connection was closed.".into();
    };
    let status = tokio::time::timeout(LAST_WORDS, child.wait()).await;
    child.kill().await;
    match status {
        Ok(Ok(status)) => format!("It ended ({status})."),
        _ => "It closed its output.".into(),
    }
}

/// rmcp's own messages name its types, and the outer ones repeat the address with any key in it.
pub fn innermost(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |error| (*error).source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    format!(
        "{}.",
        deskhand_tool::shortened(&cause, 400).trim_end_matches('.')
    )
}

/// rmcp does not give the HTTP client's error as a source.
fn of_transport(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) if error.is_connect() && error.is_timeout() => {
            format!(
                "There was {}.",
                no_connection_within(limits::CONNECT_TIMEOUT)
            )
        }
        Some(StreamableHttpError::Client(error)) => innermost(error),
        _ => innermost(error),
    }
}

fn too_large() -> String {
    format!(
        "It sent a message larger than the limit of {}.",
        size(limits::MCP_MESSAGE_BYTES as u64)
    )
}

impl From<ClientInitializeError> for Fault {
    fn from(error: ClientInitializeError) -> Self {
        if error.auth_challenge().is_some() || error.is_authorization_required() {
            return Self::Challenge(error.auth_challenge().unwrap_or_default().to_owned());
        }
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
                match Self::from(*fallback) {
                    Self::Other(why) => Self::Final(why),
                    fault => fault,
                }
            }
            ClientInitializeError::TransportError { error, .. } => {
                Self::Other(of_transport(error.error.as_ref()))
            }
            ClientInitializeError::ResponseTooLarge { .. } => Self::Final(too_large()),
            error => Self::Other(innermost(&error)),
        }
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        if error.auth_challenge().is_some() || error.is_authorization_required() {
            return Self::Challenge(error.auth_challenge().unwrap_or_default().to_owned());
        }
        match error {
            ServiceError::McpError(error) => Self::Final(error.message.into()),
            ServiceError::ResponseTooLarge { .. } => Self::Other(too_large()),
            ServiceError::TransportClosed => Self::Other("The connection broke off.".into()),
            ServiceError::TransportSend(error) => Self::Other(of_transport(error.error.as_ref())),
            error => Self::Other(innermost(&error)),
        }
    }
}
