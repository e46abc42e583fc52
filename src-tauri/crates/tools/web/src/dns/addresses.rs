//! This computer's public address, and where an address is.

use std::net::IpAddr;

use deskhand_net::{Request, is_private};
use deskhand_tool::{Output, RunCx, ToolError, shortened};
use hickory_resolver::proto::rr::RecordType;
use serde_json::{Map, Value, json};

use super::{Subject, facts, records};
use crate::Web;

pub(super) async fn external(web: &Web, cx: &RunCx) -> Result<Output, ToolError> {
    let mut last = ToolError::unavailable(
        "web.external_ip_urls in the settings is empty. Ask the user to name a service.",
    );
    for url in &web.settings().external_ip_urls {
        let ask = async {
            let mut reply = web
                .http
                .follow_up(Request::get(url)?.for_service(), cx)
                .await?
                .success()
                .await?;
            let address = reply.text().await?.trim().parse::<IpAddr>();
            address.map_err(|_| {
                ToolError::failed(format!(
                    "{} did not answer with an address. The request may have been blocked.",
                    reply.site()
                ))
            })
        };
        match ask.await {
            Ok(address) => {
                return Ok(Output::new(
                    "Looked up this computer's public address",
                    address.to_string(),
                )
                .data(json!({ "ip": address })));
            }
            Err(error) => last = error,
        }
    }
    Err(last)
}

pub(super) async fn location(
    web: &Web,
    subject: Option<&Subject>,
    cx: &RunCx,
) -> Result<Output, ToolError> {
    let address = match subject {
        None => None,
        Some(Subject::Address(address)) => Some(*address),
        Some(name) => {
            let found = records::look_up(web, name, &[RecordType::A, RecordType::AAAA]).await?;
            let first = found
                .records
                .iter()
                .find_map(|record| record.value.parse().ok());
            Some(first.ok_or_else(|| ToolError::not_found(format!("{name} has no address.")))?)
        }
    };
    let mut request = Request::get(&web.settings().ip_location_url)?.for_service();
    if let Some(address) = address {
        if is_private(address) {
            return Err(ToolError::invalid(format!(
                "{address} is a private or reserved address, which has no location."
            )));
        }
        request = request.segment(&address.to_string());
    }
    let found: Value = web
        .http
        .follow_up(request, cx)
        .await?
        .success()
        .await?
        .json()
        .await?;
    if found["success"] != true {
        let said = shortened(found["message"].as_str().unwrap_or("no reason given"), 200);
        return Err(ToolError::failed(format!(
            "The location service refused: {said}. Try again later."
        )));
    }
    let own = ["ip", "city", "region", "country", "latitude", "longitude"]
        .map(|name| (name, &found[name]));
    let all = [
        &own[..],
        &[
            ("timezone", &found["timezone"]["id"]),
            ("provider", &found["connection"]["isp"]),
        ],
    ]
    .concat();
    let data: Map<String, Value> = all
        .iter()
        .map(|(name, value)| (String::from(*name), (*value).clone()))
        .collect();
    let summary = format!(
        "Looked up where {} is",
        found["ip"].as_str().unwrap_or("the address")
    );
    Ok(Output {
        // Where the user is, is the user's data.
        private: subject.is_none(),
        ..Output::new(summary, facts(all) + "\n[Such a location is an estimate.]").data(data.into())
    })
}
