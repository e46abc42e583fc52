use std::{fs, io, sync::Arc, time::Duration};

use axum::{body::Body, response::Response};
use deskhand_kit::tree;
use deskhand_net::HttpLimits;
use deskhand_protocol::{Live, Status, UndoScope};
use serde_json::{Value, json};

use crate::world::{Asked, World, assert_says, gzipped, html, reply, stalling};

fn site(asked: &Asked) -> Response {
    let pieces = |last| Body::from_stream(futures::stream::iter([Ok(vec![7; 600]), last]));
    match asked.url.path() {
        "/broken" => reply(200, &[], pieces(Err(io::Error::other("cut")))),
        "/endless" => reply(200, &[], pieces(Ok(vec![7; 600]))),
        "/large" => reply(200, &[], vec![7; 2000]),
        "/stalled" => reply(200, &[], stalling("start")),
        "/absent" => reply(404, &[], ""),
        "/login" => html("\n<!doctype html><h1>Sign in</h1>"),
        "/unlabelled" => reply(200, &[], "<html>Sign in"),
        "/mislabelled" => html("%PDF-1.4"),
        "/a.gz" => reply(200, &[("content-encoding", "gzip")], gzipped("echo packed")),
        _ => reply(
            200,
            &[("content-disposition", "attachment; filename=other")],
            "abc",
        ),
    }
}

fn saving(from: &str, path: &str) -> Value {
    json!({ "url": format!("http://site.example/{from}"), "path": path })
}

#[tokio::test]
async fn a_download_asks_is_exact_and_can_be_undone() {
    let world = World::new(site);
    fs::write(world.workspace().join("mine"), "mine").unwrap();
    let before = tree::state(world.workspace());
    world
        .ends(Status::Denied, "download", saving("f", "f"), "denied")
        .await;
    assert!(world.asked().is_empty());

    world.approve_all();
    let saved = world
        .ok("download", saving("caf%C3%A9%20menu.txt", "new/folder/"))
        .await;
    assert_eq!(
        saved.summary,
        "Downloaded new/folder/café menu.txt, 3 bytes"
    );
    assert_says(
        &saved.text,
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    );
    assert!(
        world.shown().iter().any(
            |live| matches!(live, Live::Progress { text, .. } if text.ends_with("of 3 bytes"))
        )
    );
    world.ok("download", saving("a.gz", ".")).await;
    assert_eq!(
        fs::read(world.workspace().join("a.gz")).unwrap(),
        gzipped("echo packed")
    );
    assert_says(
        &world.ok("download", saving("login", "report")).await.text,
        "sent a web page",
    );

    world
        .fails("download", saving("f", "mine"), "already exists")
        .await;
    world
        .fails(
            "download",
            saving("..%2Fescaped", "."),
            "no usable file name",
        )
        .await;
    world
        .ok(
            "download",
            json!({ "url": "http://site.example/f", "path": "mine", "overwrite": true }),
        )
        .await;
    assert_says(&world.last_dialog(), "will be replaced");
    assert_eq!(fs::read(world.workspace().join("mine")).unwrap(), b"abc");
    world
        .undo
        .undo("chat", &UndoScope::Since { turn: 0 })
        .unwrap();
    assert_eq!(tree::state(world.workspace()), before);
}

#[tokio::test]
async fn a_download_that_fails_leaves_nothing() {
    let mut world = World::new(site);
    world.approve_all();
    let limits = HttpLimits {
        download_bytes: 1000,
        ..HttpLimits::default()
    };
    world.set_up(json!({}), &[], limits);
    for (from, words) in [
        ("broken", "site.example"),
        ("endless", "limit of 1000 bytes"),
        ("large", "limit of 1000 bytes"),
        ("absent", "404"),
    ] {
        world
            .fails("download", saving(from, "new/file"), words)
            .await;
    }
    Arc::make_mut(&mut world.rig.session.places).restrictions =
        serde_json::from_value(json!({ "write": { "max_bytes": 2 } })).unwrap();
    world
        .ends(
            Status::Denied,
            "download",
            saving("f", "new/file"),
            "at most 2 bytes",
        )
        .await;
    world.set_up(
        json!({}),
        &[],
        HttpLimits {
            time: Duration::from_millis(300),
            ..limits
        },
    );
    Arc::make_mut(&mut world.rig.session.places).restrictions = Default::default();
    world
        .fails("download", saving("stalled", "new/file"), "did not answer")
        .await;
    assert_eq!(tree::state(world.workspace()), tree::State::new());
}

#[tokio::test]
async fn stop_ends_a_download_halfway() {
    let world = World::new(site);
    world.approve_all();
    let stop = async {
        while !world
            .shown()
            .iter()
            .any(|live| matches!(live, Live::Progress { text, .. } if text == "5 bytes"))
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        world.session.cancel.cancel();
    };
    tokio::join!(
        world.ends(
            Status::Stopped,
            "download",
            saving("stalled", "file"),
            "Nothing was saved"
        ),
        stop
    );
    assert_eq!(tree::state(world.workspace()), tree::State::new());
}

#[tokio::test]
async fn a_web_page_does_not_pass_for_the_file() {
    let world = World::new(site);
    world.approve_all();
    fs::write(world.workspace().join("a.pdf"), "mine").unwrap();
    let before = tree::state(world.workspace());
    for (from, path) in [
        ("login", "a.pdf"),
        ("unlabelled", "a.pdf"),
        ("login", "new/a.csv"),
    ] {
        let mut replacing = saving(from, path);
        replacing["overwrite"] = true.into();
        world
            .fails("download", replacing, "a web page instead")
            .await;
    }
    assert_eq!(tree::state(world.workspace()), before);
    world.ok("download", saving("login", "a.HTML")).await;
    world.ok("download", saving("mislabelled", "b.pdf")).await;
}
