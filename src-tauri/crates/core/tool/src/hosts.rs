//! Host names in one spelling, and finding those that the user typed.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Host {
    /// Lower case, in ASCII, without a trailing dot. An IPv6 address keeps its brackets.
    pub name: String,
    /// In a rule, no port means every port.
    pub port: Option<u16>,
}

impl Host {
    /// The host and the port that a request for `url` goes to.
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self {
            name: url.host_str()?.trim_end_matches('.').to_owned(),
            port: url.port_or_known_default(),
        })
    }

    /// Reads `NAME[:PORT]`.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) if !port.contains(']') => (name, Some(port.parse().ok()?)),
            _ => (text, None),
        };
        let name = url::Host::parse(name.trim_end_matches('.'))
            .ok()?
            .to_string();
        let name = name.trim_end_matches('.').to_owned();
        let plain = |c: char| c.is_ascii_alphanumeric() || "-._[]:".contains(c);
        (!name.is_empty() && name.chars().all(plain)).then_some(Self { name, port })
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.name == other.name && self.covers_port(other)
    }

    pub(crate) fn covers_port(&self, other: &Self) -> bool {
        self.port.is_none() || self.port == other.port
    }

    pub(crate) fn on_web_port(&self) -> bool {
        matches!(self.port, None | Some(80 | 443))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// Top-level domains that are more often the ending of a file's name. Anyone can own `notes.md`.
const FILE_ENDINGS: &[&str] = &[
    "md", "py", "rs", "sh", "pl", "pm", "so", "cc", "ml", "ps", "tf", "mk", "am", "ac", "zip",
    "mov", "java",
];

/// The hosts that a message names, as a URL or bare.
pub fn hosts_in(message: &str) -> Vec<Host> {
    message
        .split(|c: char| c.is_whitespace() || "<>()\"'`,;“”‘’".contains(c))
        .filter_map(|word| host_of_word(word.trim_end_matches(['.', '!', '?', ':'])))
        .collect()
}

fn host_of_word(word: &str) -> Option<Host> {
    if word.contains("://") {
        let url = Url::parse(word).ok()?;
        let port = url.port();
        return Host::of(&url).map(|host| Host { port, ..host });
    }
    let text = word.split('/').next()?;
    let host = Host::parse(text)?;
    let is_host = match host.name.rsplit_once('.') {
        // "1.5" parses as an address too, but is a number.
        Some((_, end)) if end.starts_with(|c: char| c.is_ascii_digit()) => {
            text.starts_with(&host.name)
        }
        Some((_, end)) => host.name.starts_with("www.") || !FILE_ENDINGS.contains(&end),
        None => host.name == "localhost" || host.name.starts_with('['),
    };
    is_host.then_some(host)
}
