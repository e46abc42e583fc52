//! A database server that the user has set up.

use std::{fmt, net::IpAddr, path::PathBuf};

use async_trait::async_trait;
use deskhand_tool::ToolError;
use url::{Url, form_urlencoded};

use crate::Result;

/// The user's connections. They are asked for at each call, so that a new one works at once.
#[async_trait]
pub trait Databases: Send + Sync {
    fn names(&self) -> Result<Vec<String>>;

    fn server(&self, name: &str) -> Result<Server>;

    async fn password(&self, name: &str) -> Result<Option<String>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Postgres,
    Mysql,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tls {
    Off,
    /// Encrypted, but with whoever answers.
    Unverified,
    Verified,
}

#[derive(Debug, Clone)]
pub struct Server {
    pub(super) engine: Engine,
    pub(super) host: String,
    pub(super) port: u16,
    /// For PostgreSQL, the socket's folder.
    pub(super) socket: Option<String>,
    pub(super) user: String,
    pub(super) database: String,
    pub(super) tls: Tls,
    pub(super) authority: Option<PathBuf>,
}

impl Server {
    /// From `postgres://USER@HOST:PORT/DATABASE` or `mysql://…`. The error never repeats the address.
    pub fn parse(address: &str) -> std::result::Result<Self, String> {
        let form =
            "Write it as postgres://USER@HOST:PORT/DATABASE or mysql://USER@HOST:PORT/DATABASE.";
        let url = Url::parse(address.trim()).map_err(|_| form)?;
        let (engine, usual_port) = match url.scheme() {
            "postgres" | "postgresql" => (Engine::Postgres, 5432),
            "mysql" | "mariadb" => (Engine::Mysql, 3306),
            _ => return Err(form.into()),
        };
        if url.password().is_some() || url.query_pairs().any(|(key, _)| key == "password") {
            return Err("It holds a password, which belongs in the keychain. Leave it out, and use `deskhand databases add NAME URL --password`.".into());
        }
        let decoded = |text: &str| -> String {
            let safe = text
                .replace('+', "%2B")
                .replace('&', "%26")
                .replace('=', "%3D");
            form_urlencoded::parse(safe.as_bytes())
                .map(|(text, _)| text)
                .collect()
        };
        let host = url
            .host_str()
            .filter(|_| !url.username().is_empty())
            .ok_or(form)?
            .trim_matches(['[', ']']);
        let is_here = host == "localhost"
            || host
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback());
        let mut server = Self {
            engine,
            host: host.into(),
            port: url.port().unwrap_or(usual_port),
            socket: None,
            user: decoded(url.username()),
            database: decoded(url.path().trim_start_matches('/')),
            tls: if is_here { Tls::Off } else { Tls::Verified },
            authority: None,
        };
        for (key, value) in url.query_pairs() {
            match (&*key, &*value) {
                ("sslmode", "disable") => server.tls = Tls::Off,
                ("sslmode", "require") => server.tls = Tls::Unverified,
                ("sslmode", "verify-full") => server.tls = Tls::Verified,
                ("sslrootcert", file) => server.authority = Some(file.into()),
                ("socket", path) if path.starts_with('/') => server.socket = Some(path.into()),
                _ => {
                    return Err(format!(
                        "Its `{key}` is not understood. It may have sslmode (disable, require or verify-full), sslrootcert and socket."
                    ));
                }
            }
        }
        Ok(server)
    }

    pub(super) fn unreachable(&self, why: impl fmt::Display) -> ToolError {
        ToolError::unavailable(format!(
            "Could not connect to {self}: {why}. Ask the user to check that it runs, and its entry in `deskhand databases`."
        ))
    }

    pub(super) async fn reach<T, E: fmt::Display>(
        &self,
        connecting: impl Future<Output = std::result::Result<T, E>>,
    ) -> Result<T> {
        let patience = crate::limits::CONNECT_TIMEOUT;
        match tokio::time::timeout(patience, connecting).await {
            Ok(connected) => connected.map_err(|why| self.unreachable(why)),
            Err(_) => Err(self.unreachable(format!(
                "there was no answer within {} s",
                patience.as_secs()
            ))),
        }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            host,
            port,
            user,
            database,
            ..
        } = self;
        let engine = if self.engine == Engine::Postgres {
            "PostgreSQL"
        } else {
            "MySQL"
        };
        let place = self
            .socket
            .clone()
            .unwrap_or_else(|| format!("{host}:{port}"));
        write!(f, "{engine} at {place}, database {database}, as {user}")
    }
}
