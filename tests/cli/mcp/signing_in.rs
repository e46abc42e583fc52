//! The conformance suite covers OAuth's forms. This covers what lasts from one run to the next.

use std::{
    collections::HashMap,
    fs,
    os::unix::fs::PermissionsExt,
    sync::{Arc, Mutex},
};

use axum::{
    Form, Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use deskhand_kit::{
    desktop::{Desktop, Options},
    server::Server,
};
use serde_json::{Value, json};

use super::add;
use crate::put;

type Fields = HashMap<String, String>;

#[derive(Default)]
struct Service {
    /// The grant by which each token was given. Only the last is good, unless it is revoked.
    grants: Vec<String>,
    revoked: bool,
}

type Shared = State<Arc<Mutex<Service>>>;

fn origin(headers: &HeaderMap) -> String {
    format!("http://{}", headers["host"].to_str().unwrap())
}

async fn metadata(headers: HeaderMap) -> Json<Value> {
    let at = |path: &str| format!("{}{path}", origin(&headers));
    Json(json!({
        "resource": at("/mcp"), "authorization_servers": [at("")], "issuer": at(""),
        "authorization_endpoint": at("/authorize"), "token_endpoint": at("/token"), "registration_endpoint": at("/register"),
        "response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"],
    }))
}

async fn token(State(service): Shared, Form(form): Form<Fields>) -> Json<Value> {
    let mut service = service.lock().unwrap();
    service.grants.push(form["grant_type"].clone());
    service.revoked = false;
    Json(
        json!({ "access_token": format!("pass-{}", service.grants.len()), "token_type": "Bearer", "refresh_token": "again", "expires_in": 3600 }),
    )
}

async fn mcp(State(service): Shared, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let service = service.lock().unwrap();
    let good = format!("Bearer pass-{}", service.grants.len());
    if service.revoked
        || headers
            .get("authorization")
            .is_none_or(|given| *given != good)
    {
        let challenge = format!("Bearer resource_metadata=\"{}/about\"", origin(&headers));
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]).into_response();
    }
    let (key, value) = match request["method"].as_str().unwrap() {
        "initialize" => (
            "result",
            json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": { "name": "a", "version": "1" } }),
        ),
        "tools/list" => (
            "result",
            json!({ "tools": [{ "name": "who", "inputSchema": { "type": "object" } }] }),
        ),
        "tools/call" => (
            "result",
            json!({ "content": [{ "type": "text", "text": "It is you." }] }),
        ),
        _ if request["id"].is_null() => return StatusCode::ACCEPTED.into_response(),
        _ => (
            "error",
            json!({ "code": -32601, "message": "Method not found" }),
        ),
    };
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], key: value })).into_response()
}

#[test]
fn a_sign_in_is_asked_about_kept_in_the_keychain_and_renewed_without_the_user() {
    let service = Arc::new(Mutex::new(Service::default()));
    let authorize = async |Query(asked): Query<Fields>| {
        Redirect::to(&format!(
            "{}?code=1&state={}",
            asked["redirect_uri"], asked["state"]
        ))
    };
    let register = async |Json(asked): Json<Value>| {
        Json(json!({ "client_id": "desk", "redirect_uris": asked["redirect_uris"] }))
    };
    let routes = Router::new()
        .route("/about", get(metadata))
        .route("/.well-known/{*any}", get(metadata))
        .route("/authorize", get(authorize))
        .route("/register", post(register))
        .route("/token", post(token))
        .route("/mcp", post(mcp));
    let server = Server::start(routes.with_state(service.clone()));
    let mut desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let browser = "#!/usr/bin/python3\nimport sys, urllib.request as web\nweb.build_opener(web.ProxyHandler({})).open(sys.argv[1])";
    put(&desktop, "bin/xdg-open", browser);
    fs::set_permissions(
        desktop.home().join("bin/xdg-open"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    desktop.set_env(
        "PATH",
        format!("{}/bin:/usr/bin:/bin", desktop.home().display()),
    );
    let grants = || service.lock().unwrap().grants.clone();

    desktop
        .deskhand(&["tools", "--mcp", &server.url("/mcp")])
        .exits(0)
        .saying("It needs you to sign in");
    assert_eq!(grants().len(), 0);
    add(
        &desktop,
        "bank",
        json!({ "type": "http", "url": server.url("/mcp") }),
    )
    .exits(0);
    let who = || desktop.deskhand(&["call", "bank__who", "--allow", "mcp(bank)"]);
    who().exits(0).saying("It is you.");
    service.lock().unwrap().revoked = true;
    who().exits(0);
    who().exits(0);
    assert_eq!(grants(), ["authorization_code", "refresh_token"]);
    assert_eq!(
        desktop
            .run(
                "sh",
                &[
                    "-c",
                    "grep -rl pass- .config/deskhand .local/share/deskhand; true"
                ]
            )
            .trim(),
        ""
    );
}
