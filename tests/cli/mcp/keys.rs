use std::fs;

use deskhand_kit::desktop::Desktop;
use serde_json::{Value, json};

use super::{FILE, add, entry};
use crate::{assert_nowhere, files_with, home, put, read, with_keychain};

/// The test server, behind a shell that notes the arguments that it was given.
fn noting(arguments: &[&str]) -> Value {
    let script = entry(&[])["args"][0].clone();
    let line = format!("echo $0 $@ > Deskhand/given; exec /usr/bin/python3 {script}");
    let arguments = [&["-c", &line], arguments].concat();
    json!({ "command": "/bin/sh", "args": arguments })
}

fn text(home: &Desktop) -> String {
    fs::read_to_string(home.home().join(FILE)).unwrap()
}

#[test]
fn keys_in_arguments_and_addresses_go_to_the_keychain_and_comments_stay() {
    let home = with_keychain();
    let comments = "// Mine\n{\n  /* None yet */\n  \"mcpServers\": {},\n}\n";
    put(&home, FILE, comments);
    let arguments = [
        "--api-key",
        "one-wombat",
        "postgres://me:two%40wombat@db/shop",
        "wombat4f9a77c2e1b05d38",
    ];
    add(&home, "shop", noting(&arguments)).exits(0);
    assert_eq!(read(&home, "given").unwrap().trim(), arguments.join(" "));
    let remote = json!({ "url": "https://a.example/s/wombat4f9a77c2e1b05d39/mcp?key=three-wombat", "disabled": true });
    add(&home, "far", remote).exits(0);
    home.deskhand(&["servers", "off", "shop"]).exits(0);

    assert!(
        text(&home).starts_with("// Mine\n{\n  /* None yet */\n"),
        "{}",
        text(&home)
    );
    assert!(text(&home).contains("postgres://me:{secret:mcp.shop.arg2}@db/shop"));
    assert_nowhere(&home, "wombat");
    let kept = || home.run("secret-tool", &["search", "--all", "service", "deskhand"]);
    assert_eq!(kept().matches("wombat").count(), 5);
    for name in ["shop", "far"] {
        home.deskhand(&["servers", "remove", name]).exits(0);
    }
    assert!(!kept().contains("wombat"));
}

#[test]
fn a_key_that_is_in_the_file_already_moves_and_its_server_stays_approved() {
    let mut home = with_keychain();
    let bus = home.env()["DBUS_SESSION_BUS_ADDRESS"].clone();
    let server = noting(&["--token=old-wombat"]);
    let by_hand = format!("{{ \"mcpServers\": {{\n  // The shop\n  \"shop\": {server}\n}} }}");
    put(&home, FILE, &by_hand);
    // With no keychain to move it to, it is approved as it stands.
    home.set_env(
        "DBUS_SESSION_BUS_ADDRESS",
        format!("unix:path={}/none", home.runtime().display()),
    );
    home.deskhand(&["call", "shop__echo", "--auto"]).exits(0);
    assert_eq!(text(&home), by_hand);
    assert!(!home.deskhand(&["servers"]).stdout.contains("wombat"));

    home.set_env("DBUS_SESSION_BUS_ADDRESS", bus);
    fs::remove_file(home.workspace().join("given")).unwrap();
    home.deskhand(&["call", "shop__echo", "--allow", "mcp(shop)"])
        .exits(0);
    assert_eq!(read(&home, "given").unwrap(), "--token=old-wombat\n");
    assert!(text(&home).contains("// The shop"));
    assert_nowhere(&home, "wombat");

    // Putting another key there by hand is a change like any other.
    put(&home, FILE, by_hand.replace("old-", "new-"));
    home.deskhand(&["servers"]).saying("needs approval");
}

#[test]
fn without_a_keychain_a_backup_still_has_no_key_of_the_file() {
    let home = home();
    let whole = r#"{ "mcpServers": {
        // "old": { "args": ["--token", "commented-wombat"] },
        "far": { "serverUrl": "https://a.example/mcp?api_key=far-wombat", "env": { "KEY": "env-wombat" } }
    } }"#;
    for text in [
        whole,
        &whole.replace(", \"env\": { \"KEY\": \"env-wombat\" } }", ""),
    ] {
        put(&home, FILE, text);
        assert_eq!(files_with(&home, "wombat"), [FILE]);
        assert_eq!(files_with(&home, "a.example/mcp").len(), 2);
    }
}

#[test]
fn ids_names_and_paths_stay_in_the_file_and_in_results() {
    let home = with_keychain();
    let (project, sheet) = (
        "3f2b8c1e-9a4d-4e7b-b1c2-5d6e7f8a9b0c",
        "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms",
    );
    let mut server = noting(&["--project", project, "--sheet", sheet]);
    server["env"] = json!({
        "SORT_KEY": "name", "JIRA_PROJECT_KEY": "MARKETING", "TEAM_KEY": "ENGINEERING",
        "SSH_KEY": "/home/me/id", "SSH_PRIVATE_KEY": "/home/me/id",
        "STRIPE_KEY": "wombat4f9a77c2e1b05d38", "DB_PASS": "wombat",
    });
    add(&home, "shop", server).exits(0);
    assert_eq!(
        text(&home).matches("{secret:").count(),
        2,
        "{}",
        text(&home)
    );
    assert_nowhere(&home, "wombat");

    let plain = format!("{project} {sheet} MARKETING ENGINEERING /home/me/id");
    let echo = json!({ "text": plain }).to_string();
    let echoed = home
        .deskhand(&["call", "shop__echo", &echo, "--auto"])
        .exits(0);
    assert!(echoed.stdout.contains(&plain), "{echoed:?}");
}
