//! What a script in the page can do by itself.

use deskhand_kit::{app::App, desktop::Desktop, model::ScriptedModel};
use serde_json::json;

#[test]
fn the_page_cannot_widen_a_right_without_the_dialog() {
    let desktop = Desktop::start();
    desktop.deskhand(&["rules", "deny", "screen"]).exits(0);
    let rules = desktop.deskhand(&["rules", "--json"]).json();
    let (model, elsewhere) = (ScriptedModel::start([]), ScriptedModel::start([]));
    let app = App::open(&desktop, &model.options());
    let chat = app.dispatch(json!({ "command": "NewChat" }))["value"]["id"].clone();

    for (command, shown) in [
        (
            json!({ "command": "AddRule", "allow": true, "rule": "write(/)" }),
            "Read and change anything in /",
        ),
        (
            json!({ "command": "RevokeRule", "id": rules[0]["id"] }),
            "Never capture the screen",
        ),
        (
            json!({ "command": "SetPreset", "chat": chat, "preset": "trust_workspace" }),
            "Trust this workspace",
        ),
        (
            json!({ "command": "SaveProvider", "provider": "compatible", "base_url": elsewhere.url(), "key": null }),
            &elsewhere.url(),
        ),
    ] {
        app.invoke("dispatch", json!({ "command": command }));
        app.answer(shown, "Deny");
        app.reply();
    }
    assert_eq!(desktop.deskhand(&["rules", "--json"]).json(), rules);
    let read = json!({ "command": "ReadChat", "chat": chat, "place": { "at": "end" } });
    assert_eq!(app.dispatch(read)["value"]["info"]["preset"], "ask");
    let settings = app.dispatch(json!({ "command": "GetSettings" }));
    let mut providers = settings["value"]["providers"].as_array().unwrap().iter();
    let compatible = providers.find(|provider| provider["id"] == "compatible");
    assert_eq!(compatible.unwrap()["base_url"], model.url());

    for command in [
        json!({ "command": "OpenLink", "url": "file:///etc/passwd" }),
        json!({ "command": "ReadImage", "blob": "..-journal.db" }),
        json!({ "command": "SetAgent", "chat": chat, "agent": "./agent.toml" }),
        // Only the command line has these requests.
        json!({ "command": "SetWorkspace", "chat": chat, "folder": desktop.home() }),
        json!({ "command": "StartGivenServers" }),
    ] {
        assert!(app.dispatch(command)["error"].is_string());
    }
    app.invoke("plugin:dialog|message", json!({ "message": "Allow?" }));
    assert!(
        app.reply()["error"]
            .as_str()
            .unwrap()
            .contains("not allowed")
    );

    app.script("window.reply = null; fetch(arguments[0], { mode: 'no-cors' }).then(() => 'sent', () => 'refused').then((how) => { window.reply = how; })", &[elsewhere.url().into()]);
    assert_eq!(app.reply(), "refused");
    app.script("location.href = arguments[0]", &[elsewhere.url().into()]);
    assert!(
        app.dispatch(json!({ "command": "ListRecentChats", "limit": 1000 }))["value"].is_array()
    );
    assert_eq!(app.script("return location.protocol", &[]), "tauri:");
}
