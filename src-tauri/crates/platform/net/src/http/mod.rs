//! The HTTP client of every tool.
//!
//! A tool builds a [`Request`], plans it in `plan`, lets the [`Planned`] request add its effect and
//! its preview to the description, and sends it in `run`:
//!
//! ```text
//! let request = Request::new(Method::POST, url)?.secret_header("authorization", key)?.json(&body);
//! let planned = http.plan(request, cx).await?;
//! let description = planned.describe(Description::new("File a ticket"));
//! …
//! let ticket: Ticket = planned.send().await?.success().await?.json().await?;
//! ```
//!
//! Each hop gets a client of its own that knows only the addresses that the guard checked.
//! A shared client would be quicker, but its pool would hand one chat's connection to another.

mod pass;
mod reply;
mod request;

use std::{
    error::Error,
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use derive_new::new;
use deskhand_tool::{
    Access, Decision, Description, Host, Permissions, PlanCx, ToolError, no_connection_within,
};
use native_tls::TlsConnector;
use pass::{Pass, effect, host_of};

use crate::limits;
pub use reply::Reply;
pub use request::Request;
pub use reqwest::{Method, StatusCode};
use reqwest::{dns, header::LOCATION, redirect};
use tokio::{
    net::TcpStream,
    time::{Instant, timeout_at},
};
use url::Url;

use crate::{
    Destination, Failure, Guard, Network, SystemNetwork, is_local_name, is_private, parse_url,
};

const USER_AGENT: &str = concat!(
    "Deskhand/",
    env!("CARGO_PKG_VERSION"),
    " (desktop assistant)"
);

#[derive(Clone)]
pub struct Http {
    network: Arc<dyn Network>,
    limits: HttpLimits,
    /// Reading the system's certificates takes longer than most requests.
    tls: Arc<OnceLock<Result<TlsConnector, String>>>,
}

#[derive(Debug, Clone, Copy)]
pub struct HttpLimits {
    pub connect: Duration,
    pub time: Duration,
    pub body_bytes: u64,
    pub download_bytes: u64,
}

/// A request whose host is known, ready to be shown and then sent.
#[derive(new)]
#[new(visibility = "")]
pub struct Planned {
    http: Http,
    request: Request,
    pass: Pass,
}

impl Default for HttpLimits {
    fn default() -> Self {
        Self {
            connect: limits::CONNECT_TIMEOUT,
            time: limits::HTTP_TIME,
            body_bytes: limits::HTTP_BODY_BYTES,
            download_bytes: limits::DOWNLOAD_BYTES,
        }
    }
}

impl Default for Http {
    fn default() -> Self {
        Self::on(Arc::new(SystemNetwork), HttpLimits::default())
    }
}

impl Http {
    pub fn on(network: Arc<dyn Network>, limits: HttpLimits) -> Self {
        let tls = Arc::default();
        Self {
            network,
            limits,
            tls,
        }
    }

    pub fn limits(&self) -> HttpLimits {
        self.limits
    }

    fn guard(&self) -> Guard {
        Guard::new(self.network.clone(), self.limits.connect)
    }

    /// Sends nothing.
    pub async fn plan(&self, request: Request, cx: &PlanCx) -> Result<Planned, ToolError> {
        let (host, permissions) = (host_of(&request.url)?, cx.permissions());
        // A look-up tells the name's owner something, so a name that needs a yes waits for it. Should
        // that one turn out to be private, the guard refuses it then.
        let looking = permissions.judge(&[effect(&host, Access::Look, false)], false);
        let private = !request.is_service
            && (is_local_name(&host.name)
                || matches!(looking, Decision::Allow(_))
                    && (self.guard().resolve(&host.name).await)
                        .is_ok_and(|found| found.into_iter().any(is_private)));
        let pass = Pass::new(permissions, host, private, &request);
        Ok(Planned::new(self.clone(), request, pass))
    }

    /// For a further request of a call that was approved, which takes nothing to a new host that
    /// the model wrote. Denying rules and the guard hold.
    pub async fn follow_up(&self, request: Request, cx: &PlanCx) -> Result<Reply, ToolError> {
        let request = request.unasked();
        let pass = Pass::new(cx.permissions(), host_of(&request.url)?, false, &request);
        Planned::new(self.clone(), request, pass).send().await
    }

    /// A plain connection on the same terms. Only a host from the settings may be private.
    pub async fn connect(
        &self,
        host: &Host,
        is_from_settings: bool,
        permissions: Permissions,
    ) -> Result<TcpStream, ToolError> {
        let pass = Pass::for_connection(permissions, host.clone(), is_from_settings);
        let mut destination = Destination::new(&host.name, host.port.unwrap_or(443));
        Ok(self.guard().connect(&mut destination, &pass).await?)
    }

    /// One request and its answer's head. Also says whether the host is private.
    async fn hop(
        &self,
        request: &Request,
        pass: &Pass,
    ) -> Result<(reqwest::Response, bool), ToolError> {
        let host = host_of(&request.url)?;
        let mut destination = Destination::new(&host.name, host.port.unwrap_or(443));
        let addresses = self.guard().check(&mut destination, pass).await?;
        let route = |address| {
            self.network
                .route(SocketAddr::new(address, destination.port))
        };
        let addresses: Vec<SocketAddr> = addresses.into_iter().map(route).collect();
        let tls = self.tls.clone();
        let load = move || {
            tls.get_or_init(|| TlsConnector::new().map_err(|error| error.to_string()))
                .clone()
        };
        let tls = (tokio::task::spawn_blocking(load).await)
            .unwrap_or_else(|error| Err(error.to_string()))
            .map_err(|why| {
                ToolError::unavailable(format!(
                    "The system's certificates could not be read: {why}."
                ))
            })?;
        let client = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            // A proxy would look the name up again, out of the guard's sight.
            .no_proxy()
            .redirect(redirect::Policy::none())
            .retry(reqwest::retry::never())
            .dns_resolver(Pinned(addresses))
            .connect_timeout(self.limits.connect)
            .user_agent(USER_AGENT)
            .gzip(!request.is_download)
            .deflate(!request.is_download)
            .build();
        let failed = |error| unreachable(&destination, error, self.limits.connect);
        let response = request
            .on(&client.map_err(failed)?)
            .send()
            .await
            .map_err(failed)?;
        Ok((response, destination.private))
    }
}

impl Planned {
    pub fn url(&self) -> &Url {
        &self.request.url
    }

    /// The host, as people name it.
    pub fn site(&self) -> String {
        site(self.url())
    }

    /// Gets something that its answer names, as far as a redirect there would be followed.
    pub fn beside(&self, url: &Url) -> Result<Self, ToolError> {
        let request = Request::get(url.as_str())?;
        Ok(Self::new(self.http.clone(), request, self.pass.clone()))
    }

    /// Adds the request's effect, and all of it that is no secret.
    pub fn describe(&self, mut description: Description) -> Description {
        description.effects.extend(self.pass.effect());
        self.request.describe(description)
    }

    /// Follows redirects, each as far as the rules let it. A status that is an error is a reply too.
    pub async fn send(&self) -> Result<Reply, ToolError> {
        let (limits, mut request) = (self.http.limits, self.request.clone());
        let deadline = Instant::now() + limits.time;
        let (mut pass, mut is_private) = (self.pass.clone(), false);
        for redirects in 0..=limits::HTTP_REDIRECTS {
            let hop = timeout_at(deadline, self.http.hop(&request, &pass)).await;
            let hop = hop.unwrap_or_else(|_| Err(too_slow(&request.url, limits.time)));
            let (response, private) = hop.map_err(|mut error| {
                if redirects > 0 {
                    error.message =
                        format!("{} redirects to {}. {error}", self.site(), request.url);
                }
                self.request.redact_keys(&mut error.message);
                error
            })?;
            is_private |= private;
            let Some(next) = redirection(&request.url, &response)? else {
                return Ok(Reply::new(
                    response,
                    &self.request,
                    request.url,
                    is_private,
                    deadline,
                    limits,
                ));
            };
            request = request.redirected(response.status(), next);
            pass.access = request.access();
        }
        Err(ToolError::over_limit(format!(
            "{} redirects more than {} times. It may need cookies: try the browser.",
            self.site(),
            limits::HTTP_REDIRECTS
        )))
    }
}

/// Answers any name with the addresses that were checked.
struct Pinned(Vec<SocketAddr>);

impl dns::Resolve for Pinned {
    fn resolve(&self, _: dns::Name) -> dns::Resolving {
        let addresses: dns::Addrs = Box::new(self.0.clone().into_iter());
        Box::pin(std::future::ready(Ok(addresses)))
    }
}

fn redirection(from: &Url, response: &reqwest::Response) -> Result<Option<Url>, ToolError> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let Some(location) = response.headers().get(LOCATION).filter(|_| is_redirect) else {
        return Ok(None);
    };
    let next = from.join(&String::from_utf8_lossy(location.as_bytes()));
    let next = next
        .map_err(crate::UrlError::Malformed)
        .and_then(|next| parse_url(next.as_str()));
    next.map(Some).map_err(|error| {
        ToolError::failed(format!(
            "{} redirects to an address that is not followed. {error}",
            site(from)
        ))
    })
}

fn site(url: &Url) -> String {
    let name = url.host_str().unwrap_or_default();
    url.port()
        .map_or(name.into(), |port| format!("{name}:{port}"))
}

fn too_slow(url: &Url, limit: Duration) -> ToolError {
    ToolError::timed_out(format!(
        "{} did not answer within the limit of {} s. Try again later.",
        site(url),
        limit.as_secs_f64()
    ))
}

/// The innermost cause, which never holds the address and so no key.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

fn unreachable(destination: &Destination, error: reqwest::Error, patience: Duration) -> ToolError {
    let cause = match error.is_connect() && error.is_timeout() {
        true => no_connection_within(patience),
        false => cause(error),
    };
    match cause {
        cause if cause.to_lowercase().contains("certificate") => ToolError::failed(format!(
            "{destination} has a certificate that cannot be trusted, so nothing was sent: {cause}."
        )),
        cause => Failure::Unreachable(destination.to_string(), cause).into(),
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(why) => Self::denied(why),
            other => Self::retryable(other.to_string()),
        }
    }
}
