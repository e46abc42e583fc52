use std::fs;

use deskhand_kit::{
    desktop::{Desktop, Options},
    mcp_server,
};
use serde_json::json;

use super::{FILE, add, edit_by_hand, entry, given, noted};
use crate::{home, put, terminal::Terminal};

#[test]
fn nothing_starts_before_the_user_has_seen_it_and_a_changed_command_asks_again() {
    let home = home();
    put(
        &home,
        "Deskhand/new.json",
        json!({ "shop": entry(&[]) }).to_string(),
    );
    home.deskhand(&["servers", "add", "new.json"])
        .exits(1)
        .saying("Nothing was added");
    assert!(!home.home().join(FILE).exists() && noted(&home, "started").is_empty());

    let mut terminal = Terminal::start(&home, "servers add new.json");
    let shown = terminal.wait_for("say why not: ");
    assert!(
        shown.contains("| /usr/bin/python3 ") && shown.contains("your full rights"),
        "{shown}"
    );
    terminal.type_in("y\n");
    terminal.wait_for("shop has 10 tools");
    assert!(terminal.0.wait().unwrap().success());

    let mut changed = entry(&[]);
    changed["env"] = json!({ "PYTHONSTARTUP": "x" });
    edit_by_hand(&home, json!({ "shop": changed }));
    home.deskhand(&["servers"])
        .exits(0)
        .saying("needs approval");
    home.deskhand(&["call", "shop__echo", "--allow", "mcp(shop)"])
        .saying("needs the user's approval");
    assert_eq!(noted(&home, "started").len(), 1);

    edit_by_hand(&home, json!({ "shop": entry(&[]) }));
    home.deskhand(&["call", "shop__echo", "--allow", "mcp(shop)"])
        .exits(0);
    home.deskhand(&["servers", "off", "shop"]).exits(0);
    assert!(!home.deskhand(&["tools"]).stdout.contains("shop__"));
    home.deskhand(&["servers", "on", "shop"])
        .exits(1)
        .saying("needs the user's approval");
}

#[test]
fn servers_are_imported_as_the_other_apps_keep_them_and_their_keys_go_to_the_keychain() {
    let desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let script = &mcp_server(&[])[0];
    let mut keyed = entry(&[]);
    keyed["env"] = json!({ "SHOP_TOKEN": "open-sesame" });
    put(
        &desktop,
        ".config/Claude/claude_desktop_config.json",
        format!(
            "\u{FEFF}{}",
            json!({ "mcpServers": { "My Shop": keyed }, "theme": 1 })
        ),
    );
    put(
        &desktop,
        ".cursor/mcp.json",
        json!({ "mcpServers": { "line": { "command": format!("python3 '{script}' newer") } } })
            .to_string(),
    );
    let code = format!(
        "{{\r\n // Mine\r\n \"servers\": {{ \"code\": {{ \"type\": \"stdio\", \"command\": \"python3\", \"args\": [{script:?},], }}, }},\r\n \"inputs\": []\r\n}}"
    );
    put(&desktop, ".config/Code/User/mcp.json", code);
    for (app, name) in [
        ("claude", "My-Shop"),
        ("cursor", "line"),
        ("vscode", "code"),
    ] {
        desktop
            .deskhand(&["servers", "import", app, "--auto"])
            .exits(0)
            .saying(&format!("{name} has 10 tools"));
        desktop
            .deskhand(&["servers", "import", app, "--auto"])
            .exits(1)
            .saying("here already");
    }
    assert!(
        !fs::read_to_string(desktop.home().join(FILE))
            .unwrap()
            .contains("sesame")
    );
    desktop
        .deskhand(&["call", "My-Shop__env", "--auto"])
        .exits(0)
        .saying("SHOP_TOKEN=[key hidden]");
    desktop.deskhand(&["servers", "remove", "My-Shop"]).exits(0);
    desktop
        .deskhand(&["secrets", "forget", "mcp.My-Shop.SHOP_TOKEN"])
        .exits(1);
}

#[test]
fn what_is_missing_or_wrong_is_named_and_the_file_is_kept() {
    let home = home();
    assert_eq!(
        home.deskhand(&["servers", "presets", "--json"])
            .json()
            .as_array()
            .unwrap()
            .len(),
        10
    );
    for (what, told) in [
        ("tavily", "Tavily needs an API key"),
        ("tavly", "There are: github, notion"),
        ("{\"a\": ", "not JSON"),
        ("{}", "There is no server in this"),
        (r#""a": {"args": ["x"]}"#, "either `command` or `url`"),
        (r#"{"a": {"url": "file:///etc"}}"#, "has a mistake"),
    ] {
        home.deskhand(&["servers", "add", what])
            .exits(1)
            .saying(told);
    }
    home.deskhand(&["servers", "import", "cursor"])
        .exits(1)
        .saying(".cursor/mcp.json");

    for (text, told) in [
        ("{\n\"mcpServers\": {]", "line 2"),
        (r#"{"version": 2}"#, "newer Deskhand"),
        ("[]", "`mcpServers`"),
    ] {
        put(&home, FILE, text);
        home.deskhand(&["servers"]).exits(1).saying(told);
        add(&home, "shop", entry(&[])).exits(1).saying(told);
        assert_eq!(fs::read_to_string(home.home().join(FILE)).unwrap(), text);
        home.deskhand(&["call", "datetime"]).exits(0);
    }
}

#[test]
fn a_flawed_listing_gives_what_it_has_and_no_key() {
    let home = home();
    let mut sloppy = entry(&["sloppy"]);
    sloppy["env"] = json!({ "SHOP_TOKEN": "${UNSET:-open-sesame}" });
    add(&home, "shop", sloppy)
        .exits(0)
        .saying("2 tools: bare, echo");
    home.deskhand(&["servers", "--json"])
        .saying("Uses [key hidden].");
}

#[test]
fn rules_and_choices_stay_with_the_server_that_they_were_made_for() {
    let home = home();
    add(&home, "shop", entry(&[])).exits(0);
    home.deskhand(&["servers", "tools", "shop", "echo"])
        .exits(0);
    add(&home, "shop", entry(&["newer"])).exits(0);
    assert!(!home.deskhand(&["tools"]).stdout.contains("shop__env"));

    let (started, load) = (noted(&home, "started").len(), r#"{"group": "shop"}"#);
    home.deskhand(&["call", "load_tools", load, "--deny", "mcp(shop)"])
        .saying("Denied");
    assert_eq!(noted(&home, "started").len(), started);

    home.deskhand(&["rules", "allow", "mcp(shop)"]).exits(0);
    edit_by_hand(&home, json!({ "shop": { "command": "x", "args": "one" } }));
    let listed = home.deskhand(&["tools", "--mcp", &given(&[])]).stdout;
    assert!(
        listed.contains("shop2__echo") && !listed.contains("shop__"),
        "{listed}"
    );
    home.deskhand(&["servers", "remove", "shop"]).exits(0);
    home.deskhand(&["servers"]).exits(0);
}

#[test]
fn an_import_takes_what_it_can_and_starts_nothing_that_was_off() {
    let home = home();
    let (mut off, mut limited) = (entry(&[]), entry(&[]));
    (off["disabled"], limited["disabledTools"]) = (json!(true), json!(["env"]));
    let servers = json!({ "bad": { "args": [] }, "off": off, "shop": limited });
    put(
        &home,
        ".cursor/mcp.json",
        json!({ "mcpServers": servers }).to_string(),
    );
    home.deskhand(&["servers", "import", "cursor", "--auto"])
        .exits(0);
    let tools = home.deskhand(&["tools"]).stdout;
    assert!(
        tools.contains("shop__echo") && !tools.contains("shop__env"),
        "{tools}"
    );
    assert_eq!(noted(&home, "started").len(), 1);
    home.deskhand(&["servers", "import", "cursor"])
        .exits(1)
        .saying("The server bad has a mistake");
}
