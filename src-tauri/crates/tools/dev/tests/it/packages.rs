use axum::{Json, Router, extract::RawQuery, http::StatusCode, routing::get};
use deskhand_kit::server::Server;
use deskhand_protocol::Status;
use deskhand_tool::Answer;
use serde_json::json;

use crate::{Desk, assert_says};

#[tokio::test]
async fn gem_gives_each_answer_and_tells_an_unknown_gem_from_a_refusal() {
    let rack = json!({
        "name": "rack", "version": "3.1.0", "info": "A web server\n interface.", "licenses": null, "downloads": 12,
        "project_uri": "https://gems.example/gems/rack", "homepage_uri": "", "unknown_field": 1,
        "dependencies": { "runtime": [], "development": [{ "name": "minitest", "requirements": "~> 5.0" }] },
    });
    let found = rack.clone();
    let search = async move |RawQuery(query): RawQuery| {
        Json(if query.unwrap() == "query=web+server" {
            json!([found])
        } else {
            json!([])
        })
    };
    let server = Server::start(
        Router::new()
            .route("/api/v1/gems/rack.json", get(Json(rack)))
            .route("/api/v1/gems/busy.json", get(StatusCode::TOO_MANY_REQUESTS))
            .route(
                "/api/v1/versions/rack/latest.json",
                get(Json(json!({ "version": "3.1.0" }))),
            )
            .route(
                "/api/v1/versions/nope/latest.json",
                get(Json(json!({ "version": "unknown" }))),
            )
            .route("/api/v1/search.json", get(search))
            .fallback((StatusCode::NOT_FOUND, "This rubygem could not be found.")),
    );
    let desk = Desk::asking(&server.url("/api/v1/"), &[]);
    let gem = async |name, action| {
        desk.ok("gem", json!({ "name": name, "action": action }))
            .await
    };
    let info = gem("rack", "info").await;
    assert_eq!(
        info.text,
        "rack 3.1.0: A web server interface.\nDownloads: 12"
    );
    assert_eq!(info.sources[0].url, "https://gems.example/gems/rack");
    assert_eq!(gem("rack", "version").await.text, "rack 3.1.0");
    assert_says(
        &gem("rack", "dependencies").await.text,
        "Runtime: none\nDevelopment: minitest (~> 5.0)",
    );
    assert_says(&gem("web server", "search").await.text, "rack 3.1.0");
    assert_eq!(
        gem("nothing", "search").await.text,
        "No gem matches nothing."
    );
    for (name, action, words) in [
        ("nope", "info", "no gem named"),
        ("nope", "version", "no gem named"),
        ("busy", "info", "blocked for now"),
        ("../x", "info", "not a gem's name"),
    ] {
        desk.fails("gem", json!({ "name": name, "action": action }), words)
            .await;
    }
    assert_eq!(desk.questions(), []);

    desk.standing().holds_user_data = true;
    desk.answer_with(|_| Answer::Deny(String::new()));
    assert_eq!(
        desk.call("gem", json!({ "name": "rack" })).await.status,
        Status::Denied
    );
}

#[tokio::test]
async fn the_packages_listed_are_those_of_evals_interpreter() {
    let desk = Desk::with(&[]);
    let site = desk.sh("python3 -m venv --without-pip .venv; echo .venv/lib/*/site-packages");
    desk.put(
        &format!("{site}/PyThing-1.2.dist-info/METADATA"),
        "Name: PyThing\nVersion: 1.2\n",
    );
    desk.put(
        &format!("{site}/PyThing-1.2.dist-info/top_level.txt"),
        "thing\n",
    );
    let list = async |language| {
        desk.ok("list_packages", json!({ "language": language }))
            .await
            .text
    };
    assert_eq!(
        list("python").await,
        "1 Python package: PyThing 1.2 (import thing)"
    );
    assert_says(&list("ruby").await, ", minitest 5.");
    assert_says(&list("shell").await, ", git, ");
}
