//! Who has registered a domain or an address: by RDAP, or by WHOIS where a registry has no RDAP.

use deskhand_net::Request;
use deskhand_tool::{ErrorKind, Host, Output, RunCx, ToolError};
use serde_json::{Map, Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Subject, facts};
use crate::Web;

const REFERRALS: usize = 3;
const ANSWER_BYTES: u64 = 256 << 10;
const REFERRING: [&str; 4] = ["refer", "whois", "registrar whois server", "referralserver"];

pub(super) async fn look_up(web: &Web, subject: &Subject, cx: &RunCx) -> Result<Output, ToolError> {
    let (kind, query) = match subject {
        Subject::Name(name) => (
            "domain",
            name.strip_prefix("www.")
                .filter(|rest| rest.contains('.'))
                .unwrap_or(name)
                .to_owned(),
        ),
        Subject::Address(address) => ("ip", address.to_string()),
    };
    let (text, data) = match rdap(web, kind, &query, cx).await {
        Ok(found) => found,
        Err(denial) if denial.kind == ErrorKind::Denied => return Err(denial),
        Err(first) => whois(web, &query, cx).await.map_err(|second| {
            ToolError::retryable(format!(
                "Whether {query} is registered is unknown. RDAP: {first} WHOIS: {second}"
            ))
        })?,
    };
    Ok(Output::new(format!("Looked up the registration of {query}"), text).data(data))
}

async fn rdap(
    web: &Web,
    kind: &str,
    query: &str,
    cx: &RunCx,
) -> Result<(String, Value), ToolError> {
    let request = Request::get(&web.settings().rdap_url)?
        .for_service()
        .segment(kind)
        .segment(query);
    let reply = web
        .http
        .follow_up(request.header("accept", "application/rdap+json")?, cx)
        .await?;
    let found: Value = reply.success().await?.json().await?;
    if found["objectClassName"].is_null() {
        return Err(ToolError::failed("The answer was not a registration."));
    }
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let event = |action: &str| {
        items(&found["events"])
            .iter()
            .find(|it| it["eventAction"] == action)
            .map(|it| it["eventDate"].clone())
    };
    let party = |role: &str| {
        let entity = items(&found["entities"])
            .into_iter()
            .find(|it| items(&it["roles"]).contains(&role.into()))?;
        items(&entity["vcardArray"][1])
            .iter()
            .find(|field| field[0] == "fn")
            .map(|field| field[3].clone())
    };
    let servers: Vec<Value> = items(&found["nameservers"])
        .iter()
        .map(|it| it["ldhName"].clone())
        .collect();
    let known = [
        ("name", found.get("ldhName").or(found.get("name")).cloned()),
        ("first_address", found.get("startAddress").cloned()),
        ("last_address", found.get("endAddress").cloned()),
        ("country", found.get("country").cloned()),
        ("registrant", party("registrant")),
        ("registrar", party("registrar")),
        ("registered", event("registration")),
        ("changed", event("last changed")),
        ("expires", event("expiration")),
        ("status", found.get("status").cloned()),
        (
            "name_servers",
            (!servers.is_empty()).then(|| servers.into()),
        ),
    ];
    let data: Map<String, Value> = known
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), value?)))
        .collect();
    Ok((
        facts(data.iter().map(|(name, value)| (name.as_str(), value))),
        data.into(),
    ))
}

async fn whois(web: &Web, query: &str, cx: &RunCx) -> Result<(String, Value), ToolError> {
    let first = server(&web.settings().whois_server)
        .ok_or_else(|| ToolError::unavailable("web.whois_server in the settings is not a host."))?;
    let mut answers = vec![(ask(web, &first, true, query, cx).await?, first)];
    let mut note = String::new();
    while let Some(next) = answers.last().and_then(|(text, _)| referral(text)) {
        if answers.len() > REFERRALS || answers.iter().any(|(_, asked)| *asked == next) {
            break;
        }
        match ask(web, &next, false, query, cx).await {
            Ok(text) => answers.push((text, next)),
            // The first server knows only the top-level domain, whose dates would mislead.
            Err(error) if answers.len() == 1 => return Err(error),
            Err(error) => {
                note = format!("\n[{next} knows more. {error}]");
                break;
            }
        }
    }
    // A registrar's answer may be a refusal, so the registry's is kept beside it.
    let shown = answers.iter().skip(usize::from(answers.len() > 1));
    let parts: Vec<String> = shown
        .map(|(text, server)| format!("From {}:\n{}", server.name, text.trim().replace('\r', "")))
        .collect();
    let text = parts.join("\n\n") + &note;
    Ok((text.clone(), json!({ "whois": text })))
}

fn server(text: &str) -> Option<Host> {
    let host = Host::parse(
        text.trim()
            .trim_start_matches("whois://")
            .trim_end_matches('/'),
    )?;
    Some(Host {
        port: host.port.or(Some(43)),
        ..host
    })
}

fn referral(answer: &str) -> Option<Host> {
    let mut fields = answer.lines().filter_map(|line| line.split_once(':'));
    fields.find_map(|(key, value)| {
        REFERRING
            .contains(&key.trim().to_lowercase().as_str())
            .then(|| server(value))
            .flatten()
    })
}

async fn ask(
    web: &Web,
    server: &Host,
    is_from_settings: bool,
    query: &str,
    cx: &RunCx,
) -> Result<String, ToolError> {
    let mut stream = web
        .http
        .connect(server, is_from_settings, cx.permissions())
        .await?;
    let mut answer = Vec::new();
    let exchange = async {
        stream.write_all(format!("{query}\r\n").as_bytes()).await?;
        stream.take(ANSWER_BYTES).read_to_end(&mut answer).await
    };
    match tokio::time::timeout(web.http.limits().time, exchange).await {
        Ok(Ok(1..)) => Ok(crate::page::decoded(&answer, None)
            .unwrap_or_else(|| String::from_utf8_lossy(&answer).into())),
        _ => Err(ToolError::retryable(format!(
            "{server} did not answer. Try again later."
        ))),
    }
}
