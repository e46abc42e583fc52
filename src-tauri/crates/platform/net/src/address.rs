//! Which URLs and addresses are the public web. Pure functions.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("That is not a web address ({0}). Write it as in https://example.com/page.")]
    Malformed(url::ParseError),
    #[error("Only http and https addresses are allowed, not {0}:.")]
    Scheme(String),
    #[error("An address may not hold a user name or a password. Leave them out.")]
    Credentials,
}

/// Reads an address as people write it: without a scheme it is https, or http on a local host.
pub fn parse_url(text: &str) -> Result<Url, UrlError> {
    let text = text.trim();
    let has_scheme = text.split_once(':').is_some_and(|(scheme, rest)| {
        let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
        !is_port && !scheme.contains(['/', '[', '?', '#'])
    });
    let parse = |text: &str| Url::parse(text).map_err(UrlError::Malformed);
    let url = if has_scheme {
        parse(text)?
    } else {
        let plain = parse(&format!("http://{text}"))?;
        match plain.host_str().is_some_and(is_local_name) {
            true => plain,
            false => parse(&format!("https://{text}"))?,
        }
    };
    if !matches!(url.scheme(), "http" | "https") {
        return Err(UrlError::Scheme(url.scheme().to_owned()));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(UrlError::Credentials);
    }
    Ok(url)
}

/// The address that a host name spells, in any notation that a browser accepts.
pub(crate) fn literal(name: &str) -> Option<IpAddr> {
    match Host::parse(name) {
        Ok(Host::Ipv4(address)) => Some(address.into()),
        Ok(Host::Ipv6(address)) => Some(address.into()),
        _ => name.parse().ok(),
    }
}

pub(crate) fn is_under(name: &str, domain: &str) -> bool {
    let last = name.trim_end_matches('.').rsplit('.').next();
    last.is_some_and(|last| last.eq_ignore_ascii_case(domain))
}

/// Whether a host is known to be private without looking it up.
pub fn is_local_name(name: &str) -> bool {
    literal(name).map_or_else(|| is_under(name, "localhost"), is_private)
}

/// Loopback, private, link-local, multicast or otherwise reserved.
pub fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_private_v4(address),
        IpAddr::V6(address) => is_private_v6(address),
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation()
        || matches!(
            address.octets(),
            [0 | 224.., ..]
                | [100, 64..=127, ..]
                | [192, 0, 0, _]
                | [192, 88, 99, _]
                | [198, 18..=19, ..]
        )
}

fn is_private_v6(address: Ipv6Addr) -> bool {
    let carried =
        |high: u16, low: u16| is_private_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address that they carry.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => carried(high, low),
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => true,
        [first, ..] => !(0x2000..0x4000).contains(&first),
    }
}
