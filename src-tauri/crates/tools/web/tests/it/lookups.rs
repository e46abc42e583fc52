//! DNS and WHOIS servers on loopback, which speak the real protocols.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, UdpSocket},
    thread,
    time::Duration,
};

use axum::response::Response;
use deskhand_net::HttpLimits;
use serde_json::{Value, json};

use crate::world::{Asked, World, assert_says, data, html, reply};

fn on_wire(name: &str) -> Vec<u8> {
    let labels = name
        .split('.')
        .flat_map(|label| [&[label.len() as u8], label.as_bytes()].concat());
    labels.chain([0]).collect()
}

/// The response code, and the data of each record.
fn zone(name: &[u8], kind: u8) -> Option<(u8, Vec<Vec<u8>>)> {
    let is = |other: &str| name.eq_ignore_ascii_case(&on_wire(other));
    let mail = |preference: u8, host: &str| [vec![0, preference], on_wire(host)].concat();
    Some(match kind {
        _ if is("silent.example") => return None,
        _ if is("failing.example") => (2, vec![]),
        1 if is("site.example") || is("xn--bcher-kva.example") => (0, vec![vec![11, 22, 33, 44]]),
        28 if is("site.example") => (
            0,
            vec![[vec![0x20, 1, 0x0d, 0xb8], vec![0; 11], vec![1]].concat()],
        ),
        15 if is("site.example") => (0, vec![mail(20, "spare.example"), mail(5, "mail.example")]),
        2 if is("site.example") => (0, vec![on_wire("ns.example")]),
        16 if is("_dmarc.site.example") => (0, vec![b"\x04v=DM\x04ARC1".to_vec()]),
        5 if is("alias.example") => (0, vec![on_wire("site.example")]),
        12 if is("44.33.22.11.in-addr.arpa") => (0, vec![on_wire("site.example")]),
        _ if is("site.example") => (0, vec![]),
        _ => (3, vec![]),
    })
}

fn dns_server() -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap().to_string();
    thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((_, client)) = socket.recv_from(&mut query) {
            let end = 13 + query[12..].iter().position(|byte| *byte == 0).unwrap();
            let kind = query[end + 1];
            let Some((code, records)) = zone(&query[12..end], kind) else {
                continue;
            };
            let header = [
                query[0],
                query[1],
                0x85,
                0x80 | code,
                0,
                1,
                0,
                records.len() as u8,
                0,
                0,
                0,
                0,
            ];
            let mut answer = [&header, &query[12..end + 4]].concat();
            for record in records {
                answer.extend([0xC0, 12, 0, kind, 0, 1, 0, 0, 0, 60, 0, record.len() as u8]);
                answer.extend(record);
            }
            socket.send_to(&answer, client).unwrap();
        }
    });
    address
}

/// Returns its port.
fn whois_server(answer: impl Fn(&str) -> String + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut line = String::new();
            BufReader::new(&client).read_line(&mut line).unwrap();
            client
                .write_all(answer(line.strip_suffix("\r\n").unwrap()).as_bytes())
                .unwrap();
        }
    });
    port
}

fn services(asked: &Asked) -> Response {
    match (asked.url.host_str().unwrap(), asked.url.path()) {
        ("rdap.example", "/domain/site.example") => {
            reply(302, &[("location", "http://registry.example/v1/site")], "")
        }
        ("registry.example", _) => data(json!({
            "objectClassName": "domain", "ldhName": "SITE.EXAMPLE", "status": ["active"], "nameservers": [{ "ldhName": "ns.example" }],
            "events": [{ "eventAction": "expiration", "eventDate": "2030-01-02T00:00:00Z" }],
            "entities": [{ "roles": ["registrar"], "vcardArray": ["vcard", [["version", {}, "text", "4.0"], ["fn", {}, "text", "A Registrar"]]] }],
        })),
        ("rdap.example", "/ip/11.22.33.44") => data(
            json!({ "objectClassName": "ip network", "name": "A-NET", "startAddress": "11.0.0.0" }),
        ),
        ("portal.example", _) => html("Sign in"),
        ("ip.example", _) => reply(200, &[], "11.22.33.44\n"),
        ("where.example", "/" | "/11.22.33.44") => data(
            json!({ "success": true, "ip": "11.22.33.44", "city": "Oslo", "latitude": 59.9, "timezone": { "id": "Europe/Oslo" }, "connection": { "isp": "A Net" } }),
        ),
        ("where.example", _) => {
            data(json!({ "success": false, "message": "You've hit the monthly limit" }))
        }
        _ => reply(404, &[], ""),
    }
}

fn asking(action: &str, host: &str) -> Value {
    json!({ "action": action, "host": host })
}

#[tokio::test]
async fn each_kind_of_record_and_each_kind_of_failure_is_told_apart() {
    let settings = json!({ "dns_server": dns_server() });
    let mut world = World::new(services).with(settings.clone(), &[]);
    for (action, host, expected) in [
        (
            "a",
            "https://Site.example/page",
            "site.example A 11.22.33.44 (TTL 60 s)",
        ),
        (
            "a",
            "bücher.example",
            "xn--bcher-kva.example A 11.22.33.44 (TTL 60 s)",
        ),
        (
            "aaaa",
            "site.example.",
            "site.example AAAA 2001:db8::1 (TTL 60 s)",
        ),
        (
            "mx",
            "me@site.example",
            "site.example MX 5 mail.example. (TTL 60 s)\nsite.example MX 20 spare.example. (TTL 60 s)",
        ),
        (
            "ns",
            "site.example",
            "site.example NS ns.example. (TTL 60 s)",
        ),
        (
            "txt",
            "_dmarc.site.example",
            "_dmarc.site.example TXT v=DMARC1 (TTL 60 s)",
        ),
        ("txt", "site.example", "site.example has no TXT record."),
        (
            "cname",
            "alias.example",
            "alias.example CNAME site.example. (TTL 60 s)",
        ),
        (
            "reverse",
            "11.22.33.44",
            "44.33.22.11.in-addr.arpa PTR site.example. (TTL 60 s)",
        ),
        ("reverse", "2001:db8::2", "2001:db8::2 has no PTR record."),
    ] {
        assert_eq!(world.ok("dns", asking(action, host)).await.text, expected);
    }
    let all = world.ok("dns", asking("all", "site.example")).await;
    assert!(
        all.data["records"].as_array().unwrap().len() == 5
            && all.text.ends_with("has no CNAME, TXT record."),
        "{}",
        all.text
    );
    for (action, host, words) in [
        ("a", "absent.example", "does not exist"),
        ("all", "failing.example", "is unknown"),
        ("a", "", "needs `host`"),
        ("mx", "11.22.33.44", "needs a name"),
        ("a", "a b", "not a host"),
    ] {
        world.fails("dns", asking(action, host), words).await;
    }
    assert_says(
        &world
            .ok("dns", asking("ip_location", "site.example"))
            .await
            .text,
        "city: Oslo\nlatitude: 59.9\ntimezone: Europe/Oslo\nprovider: A Net",
    );
    world.set_up(
        settings,
        &[],
        HttpLimits {
            connect: Duration::from_millis(200),
            ..HttpLimits::default()
        },
    );
    world
        .fails("dns", asking("a", "silent.example"), "gave no answer")
        .await;
}

#[tokio::test]
async fn whois_uses_rdap_and_else_follows_referrals_to_public_servers_only() {
    let registrar =
        whois_server(|name| format!("Domain Name: {name}\r\nRegistrant: The Owner\r\n"));
    let registry = whois_server(move |name| match name {
        "old.example" => {
            format!("Created: 1999\r\n   Registrar WHOIS Server: registrar.example:{registrar}\r\n")
        }
        "sly.example" => {
            format!("Created: 2001\r\nReferralServer: whois://127.0.0.1:{registrar}\r\n")
        }
        _ => String::new(),
    });
    let root =
        whois_server(move |_| format!("refer:  registry.example:{registry}\ncreated: 1985\n"));
    let world =
        World::new(services).with(json!({ "whois_server": format!("127.0.0.1:{root}") }), &[]);
    let whois = async |host| world.ok("dns", asking("whois", host)).await.text;
    assert_eq!(
        whois("www.site.example").await,
        "name: SITE.EXAMPLE\nregistrar: A Registrar\nexpires: 2030-01-02T00:00:00Z\nstatus: active\nname_servers: ns.example"
    );
    assert_eq!(
        whois("11.22.33.44").await,
        "name: A-NET\nfirst_address: 11.0.0.0"
    );
    let old = whois("old.example").await;
    assert!(
        old.contains("1999") && old.contains("The Owner") && !old.contains("1985"),
        "{old}"
    );
    let sly = whois("sly.example").await;
    assert!(
        sly.contains("private address") && !sly.contains("The Owner"),
        "{sly}"
    );
    world
        .fails(
            "dns",
            asking("whois", "mute.example"),
            "is registered is unknown",
        )
        .await;
}

#[tokio::test]
async fn the_own_address_comes_from_the_first_service_that_gives_one() {
    let world = World::new(services);
    assert_eq!(
        world
            .ok("dns", json!({ "action": "external_ip" }))
            .await
            .text,
        "11.22.33.44"
    );
    assert!(
        world
            .ok("dns", json!({ "action": "ip_location" }))
            .await
            .private
    );
    world.approve_all();
    world
        .fails("dns", asking("ip_location", "11.0.0.1"), "monthly limit")
        .await;
    world
        .fails("dns", asking("ip_location", "127.0.0.1"), "no location")
        .await;
    let world = world.with(
        json!({ "external_ip_urls": ["http://portal.example"] }),
        &[],
    );
    world
        .fails(
            "dns",
            json!({ "action": "external_ip" }),
            "may have been blocked",
        )
        .await;
}
