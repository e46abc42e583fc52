//! OAuth: the user's browser, a loopback address for its answer, and tokens in the keychain.

use std::{
    net::Ipv4Addr,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use async_trait::async_trait;
use derive_new::new;
use deskhand_tool::{Description, Term, lock};
use rmcp::transport::auth::{
    AuthClient, AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession,
    CredentialStore, OAuthClientConfig, StoredCredentials, WWWAuthenticateParams,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use url::Url;

use super::{
    connection::{http_client, innermost},
    server::Server,
};
use crate::{config::Launch, limits};

pub type Auth = AuthClient<reqwest::Client>;

const CALLBACK: &str = "/callback";
const PAGE: &str = "You can close this page, and go back to Deskhand.";

/// In memory too, so that a sign-in holds for this run where there is no keychain.
#[derive(Clone, new)]
pub struct Tokens {
    server: Weak<Server>,
    #[new(default)]
    kept: Arc<Mutex<Option<StoredCredentials>>>,
}

pub fn secret_of(server: &str) -> String {
    format!("mcp.{server}.oauth")
}

impl Tokens {
    async fn store(&self, credentials: Option<StoredCredentials>) {
        lock(&self.kept).clone_from(&credentials);
        let Some(server) = self.server.upgrade().filter(|server| !server.is_given()) else {
            return;
        };
        // With the address, so that they never go to another that takes this server's name.
        let text =
            credentials.map(|own| serde_json::json!([server.config().launch.url, own]).to_string());
        let signed_in = text.is_some();
        let keeping = server
            .host
            .keep_secret(&secret_of(&server.name), text)
            .await;
        let noting = server
            .records
            .update(|record| record.signed_in = signed_in && keeping.is_ok());
        if let Err(why) = keeping.and(noting) {
            tracing::warn!(
                server = server.name,
                why,
                "the sign-in holds only for this run"
            );
        }
    }
}

#[async_trait]
impl CredentialStore for Tokens {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let known = lock(&self.kept).clone();
        let server = self
            .server
            .upgrade()
            .filter(|server| known.is_none() && server.records.get().signed_in);
        let Some(server) = server else {
            return Ok(known);
        };
        let text = server
            .host
            .secret(&secret_of(&server.name))
            .await
            .unwrap_or_default();
        let stored = serde_json::from_str::<(String, StoredCredentials)>(&text).ok();
        let stored = stored
            .filter(|(url, _)| *url == server.config().launch.url)
            .map(|(_, own)| own);
        lock(&self.kept).clone_from(&stored);
        Ok(stored)
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.store(Some(credentials)).await;
        Ok(())
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.store(None).await;
        Ok(())
    }
}

fn failed(error: AuthError) -> String {
    format!("Signing in failed: {}", innermost(&error))
}

async fn manager(launch: &Launch, tokens: &Tokens) -> Result<AuthorizationManager, String> {
    let mut manager = AuthorizationManager::new(&launch.url)
        .await
        .map_err(failed)?;
    manager.set_credential_store(tokens.clone());
    Ok(manager)
}

/// An earlier sign-in, if there is one.
pub async fn resume(launch: &Launch, tokens: &Tokens) -> Result<Option<Auth>, String> {
    if launch.url.is_empty() || tokens.load().await.map_err(failed)?.is_none() {
        return Ok(None);
    }
    let mut manager = manager(launch, tokens).await?;
    if !manager.initialize_from_store().await.map_err(failed)? {
        return Ok(None);
    }
    if let Some((id, secret)) = launch
        .oauth
        .clone()
        .and_then(|own| own.client_id.zip(own.client_secret))
    {
        let client = OAuthClientConfig::new(id, &launch.url).with_client_secret(secret);
        manager.configure_client(client).map_err(failed)?;
    }
    Ok(Some(AuthClient::new(http_client(&launch.url)?, manager)))
}

pub async fn sign_in(server: &Server, launch: &Launch, challenge: &str) -> Result<Auth, String> {
    if launch
        .headers
        .keys()
        .any(|name| name.eq_ignore_ascii_case("authorization"))
    {
        return Err("It did not accept its key. Give it a new one.".into());
    }
    let own = launch.oauth.clone().unwrap_or_default();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, own.callback_port.unwrap_or(0))).await;
    let (address, listener) = listener
        .and_then(|listener| Ok((listener.local_addr()?, listener)))
        .map_err(|error| format!("There is no port for the browser's answer: {error}."))?;
    let mut request = AuthorizationRequest::new(format!("http://{address}{CALLBACK}"))
        .with_client_name("Deskhand")
        .with_initial_scope_selection()
        .with_scopes(wider_scopes(&server.tokens, launch, challenge)?);
    (request.client_id, request.client_secret) = (own.client_id, own.client_secret);
    request.client_metadata_url = own.client_metadata_url;

    let beginning = async {
        let mut manager = manager(launch, &server.tokens).await?;
        let found = manager
            .resolve_metadata_from_challenge(Some(challenge).filter(|it| !it.is_empty()))
            .await;
        manager.set_metadata(found.map_err(failed)?.metadata);
        AuthorizationSession::new(manager, request)
            .await
            .map_err(|(_, error)| failed(error))
    };
    let session = timeout(limits::MCP_START, beginning)
        .await
        .map_err(|_| "Its sign-in service did not answer.")??;

    let page = session.get_authorization_url();
    let site = Url::parse(page)
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default();
    let description = Description::new(format!("Open your browser to sign in to {}", server.name))
        .fact("Server", server.config().launch.url)
        .fact("Sign in at", site)
        .text("Address", page);
    server
        .host
        .confirm(description, Term::Once)
        .await
        .map_err(|why| format!("It needs you to sign in. {why}"))?;
    server.host.open_link(page)?;
    let minutes = limits::MCP_SIGN_IN.as_secs() / 60;
    let answer = timeout(limits::MCP_SIGN_IN, callback(listener, page)).await;
    let answer = answer.map_err(|_| format!("Nobody signed in within {minutes} minutes."))?;
    let exchanging = timeout(
        limits::MCP_START,
        session.handle_callback_url(answer.as_str()),
    )
    .await;
    exchanging
        .map_err(|_| "Its sign-in service did not answer.")?
        .map_err(failed)?;
    Ok(AuthClient::new(
        http_client(&launch.url)?,
        session.auth_manager,
    ))
}

/// Where the server wants more than was granted: both, so that nothing stops working. Else none.
fn wider_scopes(tokens: &Tokens, launch: &Launch, challenge: &str) -> Result<Vec<String>, String> {
    let url = Url::parse(&launch.url).map_err(|error| error.to_string())?;
    let asked = WWWAuthenticateParams::parse(challenge, &url);
    let Some(granted) = lock(&tokens.kept)
        .clone()
        .filter(|_| asked.is_insufficient_scope())
    else {
        return Ok(Vec::new());
    };
    let (mut scopes, wanted) = (granted.granted_scopes, asked.scope.unwrap_or_default());
    let missing: Vec<String> = wanted
        .split_whitespace()
        .map(String::from)
        .filter(|scope| !scopes.contains(scope))
        .collect();
    if missing.is_empty() {
        return Err("It refuses, although you have granted all that it asks for. Your account may lack the right.".into());
    }
    scopes.extend(missing);
    Ok(scopes)
}

/// The address to which the browser comes back. Any page can reach this port, so only the right
/// `state` counts, and a connection that says nothing holds up no other.
async fn callback(listener: TcpListener, page: &str) -> Url {
    let state = |url: &Url| {
        url.query_pairs()
            .find(|(name, _)| name == "state")
            .map(|(_, value)| value.into_owned())
    };
    let expected = Url::parse(page).ok().and_then(|url| state(&url));
    let mut requests = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(requests.spawn(requested(stream))),
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
            Some(done) = requests.join_next() => {
                if let Ok(Some(url)) = done && url.path() == CALLBACK && state(&url) == expected {
                    return url;
                }
            }
        }
    }
}

async fn requested(mut stream: TcpStream) -> Option<Url> {
    let (reading, mut writing) = stream.split();
    let mut lines = BufReader::new(reading.take(64 * 1024)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\nconnection: close";
    let reply = format!("{head}\r\ncontent-length: {}\r\n\r\n{PAGE}", PAGE.len());
    writing.write_all(reply.as_bytes()).await.ok()?;
    Url::parse(&format!("http://localhost{}", first.split(' ').nth(1)?)).ok()
}
