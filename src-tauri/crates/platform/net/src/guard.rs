use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use derive_new::new;
use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    net::TcpStream,
    time::{sleep, timeout},
};

use crate::{
    Network,
    address::{is_local_name, is_private, is_under, literal},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    /// Lower case, without a trailing dot. An IPv6 address has its brackets.
    pub name: String,
    pub port: u16,
    /// It is, or resolves to, a private address.
    pub private: bool,
}

impl Destination {
    pub fn new(name: &str, port: u16) -> Self {
        let name = match literal(name) {
            Some(IpAddr::V6(address)) => url::Host::<String>::Ipv6(address).to_string(),
            Some(address) => address.to_string(),
            None => name.trim_end_matches('.').to_ascii_lowercase(),
        };
        Self {
            private: is_local_name(&name),
            name,
            port,
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.port)
    }
}

/// Whose connections these are decides where they may go.
pub trait Policy: Send + Sync {
    /// Asked before the name is looked up, since that alone tells its owner something, and again if
    /// it turns out to be private. An error says why not.
    fn permits(&self, destination: &Destination) -> Result<(), String>;

    /// A proxy's client learns only that it failed. This is told why.
    fn failed(&self, _destination: &Destination, _failure: &Failure) {}
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Refused(String),
    #[error("The name {0} was not found. Check its spelling, and the network connection.")]
    UnknownName(String),
    #[error("{0} could not be reached: {1}. Check the address, or try again later.")]
    Unreachable(String, String),
}

/// How long one address has to itself before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);

#[derive(Clone, new)]
pub struct Guard {
    network: Arc<dyn Network>,
    /// Bounds a look-up, and a connection.
    patience: Duration,
}

impl Guard {
    /// Looks the name up, and marks the destination if any of its addresses is private.
    pub async fn check(
        &self,
        destination: &mut Destination,
        policy: &dyn Policy,
    ) -> Result<Vec<IpAddr>, Failure> {
        policy.permits(destination).map_err(Failure::Refused)?;
        let addresses = self.resolve(&destination.name).await?;
        if !destination.private && addresses.iter().copied().any(is_private) {
            destination.private = true;
            policy.permits(destination).map_err(Failure::Refused)?;
        }
        Ok(addresses)
    }

    pub async fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, Failure> {
        let found = match literal(name) {
            Some(address) => vec![address],
            None if is_under(name, "localhost") => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            None if is_under(name, "invalid") => Vec::new(),
            None => match timeout(self.patience, self.network.resolve(name)).await {
                Ok(Ok(found)) => found,
                _ => Vec::new(),
            },
        };
        match found.is_empty() {
            true => Err(Failure::UnknownName(name.to_owned())),
            false => Ok(found),
        }
    }

    /// Connects to one of the addresses that were checked, and to no other.
    pub async fn connect(
        &self,
        destination: &mut Destination,
        policy: &dyn Policy,
    ) -> Result<TcpStream, Failure> {
        let addresses = self.check(destination, policy).await?;
        let port = destination.port;
        let attempt = |(turn, address)| async move {
            if turn > 0 {
                sleep(HEAD_START * turn).await;
            }
            self.network.connect(SocketAddr::new(address, port)).await
        };
        let mut attempts: FuturesUnordered<_> = (0u32..).zip(addresses).map(attempt).collect();
        let mut cause = None;
        let first = async {
            while let Some(attempt) = attempts.next().await {
                match attempt {
                    Ok(stream) => return Some(stream),
                    Err(error) => drop(cause.get_or_insert(error.kind().to_string())),
                }
            }
            None
        };
        let stream = timeout(self.patience, first).await.ok().flatten();
        stream.ok_or_else(|| {
            let silent = || deskhand_tool::no_connection_within(self.patience);
            Failure::Unreachable(destination.to_string(), cause.unwrap_or_else(silent))
        })
    }
}
