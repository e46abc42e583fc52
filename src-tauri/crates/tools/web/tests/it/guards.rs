use std::time::Duration;

use axum::response::Response;
use deskhand_net::HttpLimits;
use deskhand_protocol::{Preset, Status};
use deskhand_tool::hosts_in;
use serde_json::json;

use crate::world::{Asked, World, assert_says, gzipped, reply, stalling, url};

/// `/307?to=URL` redirects so, and `/hops?left=3` three times.
fn site(asked: &Asked) -> Response {
    match (asked.url.path(), asked.field("left").parse::<u8>()) {
        ("/hops", Ok(left @ 1..)) => {
            reply(302, &[("location", &format!("?left={}", left - 1))], "")
        }
        ("/bomb", _) => reply(
            200,
            &[("content-encoding", "gzip")],
            gzipped("head -c 11000000 /dev/zero"),
        ),
        ("/slow", _) => reply(200, &[], stalling("start")),
        (path, _) => match path[1..].parse() {
            Ok(status) => reply(status, &[("location", &asked.field("to"))], ""),
            Err(_) => reply(200, &[], "arrived"),
        },
    }
}

#[tokio::test]
async fn a_local_service_is_off_limits_in_every_spelling_until_it_is_named() {
    let world = World::new(site);
    world.approve_all();
    let port = world.server.port;
    for host in [
        "127.0.0.1",
        "localhost",
        "LOCALHOST.",
        "app.localhost",
        "127.1",
        "0x7f000001",
        "2130706433",
        "[::ffff:127.0.0.1]",
        "inside.example",
    ] {
        let address = format!("http://{host}:{port}/");
        for tool in ["web_fetch", "http_request"] {
            world
                .ends(Status::Denied, tool, url(&address), "private address")
                .await;
        }
        world
            .ends(
                Status::Denied,
                "download",
                json!({ "url": address, "path": "f" }),
                "private address",
            )
            .await;
    }
    world
        .ends(
            Status::Denied,
            "web_fetch",
            url("http://fickle.example/"),
            "private address",
        )
        .await;
    world
        .fails(
            "web_fetch",
            url("file:///etc/hostname"),
            "Only http and https",
        )
        .await;
    world
        .fails("web_fetch", url("http://me:word@site.example/"), "password")
        .await;
    assert_eq!((world.asked().len(), world.questions().len()), (0, 0));

    world.standing().typed_hosts = hosts_in(&world.server.url("/"));
    let typed = world.ok("web_fetch", url(&world.server.url("/"))).await;
    assert!(typed.private && world.last_dialog().contains("your own computer"));
    world.allow(&format!("host(inside.example:{port})"));
    world
        .ok("web_fetch", url(&format!("http://inside.example:{port}/")))
        .await;
    assert_eq!(world.questions().len(), 1);
}

#[tokio::test]
async fn each_redirect_is_checked() {
    let world = World::new(site);
    world.deny("host(banned.example)");
    let via = |to: &str| url(&format!("http://site.example/302?to={to}"));
    for (to, status, words) in [
        (
            world.server.url("/inner").as_str(),
            Status::Denied,
            "private address",
        ),
        (
            "http://inside.example/inner",
            Status::Denied,
            "private address",
        ),
        (
            "http://www.banned.example/inner",
            Status::Denied,
            "rule denies",
        ),
        ("file:///inner", Status::Failed, "Only http"),
        (
            "http://me:word@site.example/inner",
            Status::Failed,
            "password",
        ),
    ] {
        world.ends(status, "web_fetch", via(to), words).await;
    }
    assert!(world.asked().iter().all(|asked| asked.url.path() == "/302"));
    assert_says(
        &world
            .ok("web_fetch", via("http://other.example/end"))
            .await
            .text,
        "Redirected to: http://other.example/end",
    );
    world
        .ok("web_fetch", url("http://site.example/hops?left=5"))
        .await;
    world
        .fails(
            "web_fetch",
            url("http://site.example/hops?left=6"),
            "more than 5 times",
        )
        .await;
}

#[tokio::test]
async fn credentials_stay_with_their_host_and_a_body_needs_a_yes_for_each() {
    let world = World::new(site);
    world.allow("host(site.example)");
    let headers = json!({ "Authorization": "Bearer hush", "Cookie": "a=hush", "X-Api-Key": "hush", "Accept": "text/plain" });
    let post = |status, to| json!({ "url": format!("http://site.example/{status}?to={to}"), "method": "post", "headers": headers, "body": "text" });
    let last = || world.asked().pop().unwrap();

    world.ok("http_request", post(307, "/same")).await;
    assert_eq!(
        (last().headers["x-api-key"].as_bytes(), last().body.as_str()),
        (&b"hush"[..], "text")
    );
    world
        .ends(
            Status::Denied,
            "http_request",
            post(307, "http://other.example/"),
            "not followed",
        )
        .await;
    assert_eq!(last().url.host_str(), Some("site.example"));

    world.allow("host(other.example)");
    world
        .ok("http_request", post(303, "http://other.example/"))
        .await;
    assert_eq!((last().method.as_str(), last().body.as_str()), ("GET", ""));
    assert!(
        !format!("{:?}", last().headers).contains("hush")
            && last().headers["accept"] == "text/plain"
    );
}

#[tokio::test]
async fn once_a_chat_holds_data_a_new_host_asks_and_is_not_even_looked_up() {
    let world = World::new(site);
    world.ok("web_fetch", url("http://early.example/")).await;
    world.standing().holds_user_data = true;
    let carrying = "http://hush.new.example/?data=hush";
    for (tool, arguments) in [
        ("web_fetch", url(carrying)),
        ("http_request", url(carrying)),
        ("web_search", json!({ "query": "hush" })),
        ("wikipedia", json!({ "query": "hush" })),
        ("weather", json!({ "city": "hush" })),
        ("dns", json!({ "action": "a", "host": "hush.new.example" })),
        ("dns", json!({ "action": "whois", "host": "hush.example" })),
    ] {
        world.ends(Status::Denied, tool, arguments, "denied").await;
        assert_says(&world.last_dialog(), "hush");
    }
    assert!(world.asked().len() == 1 && !world.was_looked_up("hush.new.example"));

    // Nor does a site that is allowed pass the data on.
    world.standing().typed_hosts = hosts_in("see site.example");
    world
        .ends(
            Status::Denied,
            "web_fetch",
            url(&format!("http://site.example/302?to={carrying}")),
            "not followed",
        )
        .await;
    assert!(!world.was_looked_up("hush.new.example"));
    world
        .ok(
            "web_fetch",
            url("http://site.example/301?to=http://www.site.example/"),
        )
        .await;
}

#[tokio::test]
async fn only_a_plain_get_or_head_is_sent_unasked() {
    let world = World::new(site);
    let request = |more: serde_json::Value| {
        let mut arguments = url("http://site.example/");
        arguments
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        arguments
    };
    world
        .ok("http_request", request(json!({ "method": "HEAD" })))
        .await;
    for more in [
        json!({ "method": "DELETE" }),
        json!({ "body": "x" }),
        json!({ "headers": { "X-HTTP-Method-Override": "PUT" } }),
    ] {
        world
            .ends(Status::Denied, "http_request", request(more), "denied")
            .await;
    }
    for (more, words) in [
        (
            json!({ "headers": { "Host": "inside.example" } }),
            "set by Deskhand",
        ),
        (json!({ "headers": { "A": "b\r\nC: d" } }), "line break"),
        (json!({ "method": "CONNECT" }), "tunnel"),
        (json!({ "method": "GE T" }), "not one"),
    ] {
        world.fails("http_request", request(more), words).await;
    }
    world.approve_all();
    world.standing().preset = Preset::ReadOnly;
    world
        .ends(
            Status::Denied,
            "http_request",
            request(json!({ "method": "PUT" })),
            "Read only",
        )
        .await;
    assert_eq!(world.asked().len(), 1);

    world.standing().preset = Preset::Ask;
    let sent = world
        .ok(
            "http_request",
            json!({ "url": "http://site.example/404", "method": "PUT", "body": { "a": 1 } }),
        )
        .await;
    assert!(sent.text.starts_with("404 Not Found\n") && sent.data["status"] == 404);
    assert_says(&world.last_dialog(), "{\"a\":1}");
    assert_eq!(world.asked()[1].headers["content-type"], "application/json");
}

#[tokio::test]
async fn an_answer_is_bounded_in_size_once_unpacked_and_in_time() {
    let mut world = World::new(site);
    world
        .fails(
            "web_fetch",
            url("http://site.example/bomb"),
            "limit of 10 MiB",
        )
        .await;
    world.set_up(
        json!({}),
        &[],
        HttpLimits {
            time: Duration::from_millis(300),
            ..HttpLimits::default()
        },
    );
    world
        .fails(
            "http_request",
            url("http://site.example/slow"),
            "limit of 0.3 s",
        )
        .await;
}
