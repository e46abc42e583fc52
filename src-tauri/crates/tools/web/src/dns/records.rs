use std::net::{IpAddr, SocketAddr};

use deskhand_tool::{Output, ToolError, counted, visible};
use futures::future::join_all;
use hickory_resolver::{
    Resolver, TokioResolver,
    config::{NameServerConfig, ResolveHosts, ResolverConfig},
    net::runtime::TokioRuntimeProvider,
    proto::rr::{Name, RData, RecordType},
};
use serde::Serialize;
use serde_json::json;

use super::Subject;
use crate::Web;

#[derive(Serialize)]
pub(super) struct Record {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    pub value: String,
    ttl: u32,
}

#[derive(Default)]
pub(super) struct Found {
    pub records: Vec<Record>,
    /// The kinds of which there are none, and those for which there was no answer.
    absent: Vec<String>,
    unanswered: Vec<String>,
}

fn resolver(web: &Web) -> Result<TokioResolver, ToolError> {
    let unusable = |error| {
        ToolError::unavailable(format!(
            "No DNS server is known ({error}). The computer may be offline."
        ))
    };
    let mut builder = match &web.settings().dns_server {
        None => Resolver::builder_tokio().map_err(unusable)?,
        Some(server) => {
            let address = server
                .parse()
                .or_else(|_| server.parse::<IpAddr>().map(|ip| SocketAddr::new(ip, 53)));
            let address = address.map_err(|_| ToolError::unavailable(format!("web.dns_server in the settings, “{server}”, is not an IP address. Ask the user to correct it.")))?;
            let mut server = NameServerConfig::udp_and_tcp(address.ip());
            (server.connections.iter_mut()).for_each(|connection| connection.port = address.port());
            Resolver::builder_with_config(
                ResolverConfig::from_name_servers(vec![server]),
                TokioRuntimeProvider::default(),
            )
        }
    };
    let options = builder.options_mut();
    (options.use_hosts_file, options.timeout, options.attempts) =
        (ResolveHosts::Never, web.http.limits().connect / 2, 1);
    builder.build().map_err(unusable)
}

pub(super) async fn look_up(
    web: &Web,
    subject: &Subject,
    kinds: &[RecordType],
) -> Result<Found, ToolError> {
    let name = match subject {
        Subject::Address(address) => Name::from(*address),
        // With the last dot, no search domain is tried.
        Subject::Name(name) => Name::from_ascii(format!("{name}.")).map_err(|error| {
            ToolError::invalid(format!("That is not a name that DNS allows: {error}."))
        })?,
    };
    let resolver = resolver(web)?;
    let answers = join_all(
        kinds
            .iter()
            .map(|kind| resolver.lookup(name.clone(), *kind)),
    )
    .await;
    let (mut found, mut is_unknown) = (Found::default(), false);
    for (kind, answer) in kinds.iter().zip(answers) {
        match answer {
            Ok(answer) => found.add(answer.answers()),
            Err(error) if error.is_no_records_found() => {
                is_unknown |= error.is_nx_domain();
                found.absent.push(kind.to_string());
            }
            Err(error) => found.unanswered.push(format!("{kind} ({error})")),
        }
    }
    match found.unanswered.first() {
        Some(why) if found.unanswered.len() == kinds.len() => Err(ToolError::retryable(format!(
            "The DNS server gave no answer for {why}, so whether there are records is unknown. Check the network connection, and try again."
        ))),
        _ if is_unknown && found.records.is_empty() && matches!(subject, Subject::Name(_)) => {
            Err(ToolError::not_found(format!(
                "The name {subject} does not exist (NXDOMAIN). Check its spelling."
            )))
        }
        _ => Ok(found),
    }
}

impl Found {
    fn add(&mut self, answers: &[hickory_resolver::proto::rr::Record]) {
        let first = self.records.len();
        for answer in answers {
            let value = match &answer.data {
                // A long text is split into pieces that mean nothing apart.
                RData::TXT(text) => String::from_utf8_lossy(&text.txt_data.concat()).into(),
                other => other.to_string(),
            };
            let (name, kind) = (
                answer.name.to_ascii().trim_end_matches('.').to_owned(),
                answer.record_type().to_string(),
            );
            // Every kind of question about an alias is answered with that alias first.
            if !self
                .records
                .iter()
                .any(|known| (&known.name, &known.kind, &known.value) == (&name, &kind, &value))
            {
                self.records.push(Record {
                    name,
                    kind,
                    value,
                    ttl: answer.ttl,
                });
            }
        }
        let preference = |record: &Record| {
            (record.kind == "MX").then(|| record.value.split(' ').next()?.parse::<u16>().ok())
        };
        self.records[first..].sort_by_key(preference);
    }

    pub fn output(self, subject: &Subject) -> Output {
        let records = self.records.iter().map(|it| {
            format!(
                "{} {} {} (TTL {} s)",
                it.name,
                it.kind,
                visible(&it.value),
                it.ttl
            )
        });
        let mut lines: Vec<String> = records.collect();
        if !self.absent.is_empty() {
            lines.push(format!(
                "{subject} has no {} record.",
                self.absent.join(", ")
            ));
        }
        if !self.unanswered.is_empty() {
            lines.push(format!(
                "[Unknown, since the server gave no answer: {}]",
                self.unanswered.join(", ")
            ));
        }
        Output::new(
            format!(
                "Looked up {subject}: {}",
                counted(self.records.len(), "record")
            ),
            lines.join("\n"),
        )
        .data(json!({ "host": subject.to_string(), "records": self.records }))
    }
}
