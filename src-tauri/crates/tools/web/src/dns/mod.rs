mod addresses;
mod records;
mod whois;

use std::{fmt, net::IpAddr, sync::Arc};

use deskhand_net::parse_url;
use deskhand_tool::{Access, Host, prelude::*, shortened};
use hickory_resolver::proto::rr::RecordType;

use crate::{Plan, Web};

pub(crate) struct Dns(pub Arc<Web>);

/// Look up DNS records, who has registered a domain or an address, or where an address is.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(host = Plain, action = Setting)]
pub(crate) struct Args {
    action: Action,
    /// A name or an IP address. For ip_location, default: this computer's.
    host: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    A,
    Aaaa,
    Mx,
    Ns,
    Txt,
    Cname,
    Reverse,
    All,
    Whois,
    ExternalIp,
    IpLocation,
}

pub(crate) enum Subject {
    Name(String),
    Address(IpAddr),
}

impl Tool for Dns {
    const NAME: &'static str = "dns";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Globe;
    type Args = Args;
    type Plan = Plan<(Action, Option<Subject>)>;

    async fn plan(&self, Args { action, host }: Args, _: &PlanCx) -> Result<Self::Plan, ToolError> {
        let host = host.filter(|host| !host.trim().is_empty() && action != Action::ExternalIp);
        let subject = host.as_deref().map(Subject::parse).transpose()?;
        let description = match (action, &subject) {
            (Action::ExternalIp, _) => Description::new("Look up this computer's public address"),
            (Action::IpLocation, None) => {
                Description::new("Look up where this computer's public address is")
            }
            (_, None) => return Err(ToolError::invalid("That action needs `host`.")),
            (Action::Reverse, Some(Subject::Name(_))) => {
                return Err(ToolError::invalid(
                    "`reverse` needs an IP address. Find it with `a` first.",
                ));
            }
            (Action::Reverse | Action::Whois | Action::IpLocation, Some(subject))
            | (_, Some(subject @ Subject::Name(_))) => {
                // A name reaches its owner's server, and so can carry data away as an address can.
                // Nothing connects to the host, so it does not matter whether it is private.
                let effect = Effect::Host {
                    host: subject.host(),
                    access: Access::Look,
                    private: false,
                };
                Description::new(format!("Look up {}", shortened(&subject.to_string(), 80)))
                    .effect(effect)
                    .fact("Host", subject)
            }
            _ => {
                return Err(ToolError::invalid(
                    "That action needs a name. For an IP address use `reverse`.",
                ));
            }
        };
        Ok(Plan {
            description,
            work: (action, subject),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        use RecordType::{A, AAAA, CNAME, MX, NS, PTR, TXT};
        let (web, (action, subject)) = (&*self.0, &plan.work);
        let (kinds, subject): (&[RecordType], _) = match (action, subject) {
            (Action::IpLocation, subject) => {
                return addresses::location(web, subject.as_ref(), cx).await;
            }
            (Action::ExternalIp, _) | (_, None) => return addresses::external(web, cx).await,
            (Action::Whois, Some(subject)) => return whois::look_up(web, subject, cx).await,
            (Action::A, Some(subject)) => (&[A], subject),
            (Action::Aaaa, Some(subject)) => (&[AAAA], subject),
            (Action::Mx, Some(subject)) => (&[MX], subject),
            (Action::Ns, Some(subject)) => (&[NS], subject),
            (Action::Txt, Some(subject)) => (&[TXT], subject),
            (Action::Cname, Some(subject)) => (&[CNAME], subject),
            (Action::Reverse, Some(subject)) => (&[PTR], subject),
            (Action::All, Some(subject)) => (&[CNAME, A, AAAA, MX, NS, TXT], subject),
        };
        Ok(records::look_up(web, subject, kinds).await?.output(subject))
    }
}

impl Subject {
    /// Also from a web or a mail address.
    fn parse(text: &str) -> Result<Self, ToolError> {
        let text = text.trim();
        let text = if text.contains('/') {
            text
        } else {
            text.rsplit('@').next().unwrap_or(text)
        };
        let host = || Host::parse(parse_url(text).ok()?.host_str()?);
        let name = text
            .parse::<IpAddr>()
            .map(|address| address.to_string())
            .ok()
            .or_else(|| host().map(|host| host.name));
        let name = name.ok_or_else(|| {
            ToolError::invalid(format!(
                "“{}” is not a host. Write it as in example.com.",
                shortened(text, 60)
            ))
        })?;
        Ok(name
            .trim_matches(['[', ']'])
            .parse()
            .map_or(Self::Name(name.clone()), Self::Address))
    }

    fn host(&self) -> Host {
        let name = match self {
            Self::Address(IpAddr::V6(address)) => format!("[{address}]"),
            other => other.to_string(),
        };
        Host { name, port: None }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// A line for each fact that is known.
fn facts<'a>(all: impl IntoIterator<Item = (&'a str, &'a serde_json::Value)>) -> String {
    let text = |value: &serde_json::Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    let lines = all
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(label, value)| match value.as_array() {
            Some(items) => (label, items.iter().map(text).collect::<Vec<_>>().join(", ")),
            None => (label, text(value)),
        });
    let lines = lines
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("{label}: {value}"));
    lines.collect::<Vec<_>>().join("\n")
}
