use deskhand_kit::{
    app::{App, DIALOG},
    desktop::{Desktop, eventually},
    mcp_client::McpClient,
    mcp_server,
    model::{ScriptedModel, call, say},
};
use serde_json::json;

use crate::{read, show};

#[test]
fn a_server_is_added_in_settings_used_in_a_chat_and_restarted_after_a_crash() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([
        call("shop__crash", json!({ "word": "boom" })),
        say("It broke."),
    ]);
    let app = App::open(&desktop, &model.options());
    let open_settings = || ["Settings", "MCP"].map(|name| app.click(name));
    open_settings();
    app.click("Tavily");
    app.wait_for_text("Tavily needs an API key");
    app.fill(
        "textarea.code",
        &json!({ "shop": { "command": "python3", "args": mcp_server(&[]) } }).to_string(),
    );
    app.click("Add from JSON");
    app.answer("server.py", "Deny");
    app.wait_for_text("Nothing was added");
    assert!(!desktop.home().join("mcp.log").exists());
    show(&desktop, "servers-empty");
    app.click("Add from JSON");
    app.wait_for_dialog("your full rights");
    show(&desktop, "servers-dialog");
    app.answer("server.py", "Allow from now on");
    app.wait_for_text("Running");

    app.click("New chat");
    app.send("Break it");
    app.answer("boom", "Allow once");
    app.wait_for_text("It broke.");
    open_settings();
    app.wait_for_text("Out of cheese.");
    show(&desktop, "servers-failed");
    app.click("Restart: shop");
    app.wait_for_text("Running");
}

#[test]
fn a_clients_question_is_answered_in_the_native_dialog_which_names_it() {
    let desktop = Desktop::start();
    let app = App::open(&desktop, &[]);
    let socket = desktop.home().join(".local/share/deskhand/window.sock");
    eventually("the window to listen", || socket.exists().then_some(()));
    let mut client = McpClient::start(&desktop, &[]);
    let write = |client: &mut McpClient, path: &str| {
        client.send(
            "tools/call",
            json!({ "name": "file_write", "arguments": { "path": path, "content": "Hello" } }),
        )
    };

    let withdrawn = write(&mut client, "withdrawn");
    app.wait_for_dialog("Deskhand/withdrawn");
    client.notify("notifications/cancelled", json!({ "requestId": withdrawn }));
    eventually("the dialog to close", || {
        desktop.find_window(DIALOG).is_none().then_some(())
    });

    for (path, button, is_error) in [
        ("denied", "Deny", true),
        ("allowed", "Allow for this chat", false),
    ] {
        let id = write(&mut client, path);
        let shown = app.answer(&format!("Deskhand/{path}"), button);
        assert!(
            shown.contains("From “MCP client Tester”") && shown.contains("Content\nHello"),
            "{shown}"
        );
        assert_eq!(client.result(id)["isError"], is_error);
    }
    let id = write(&mut client, "unasked");
    assert_eq!(client.result(id)["isError"], false);
    let written =
        || ["withdrawn", "denied", "allowed", "unasked"].map(|path| read(&desktop, path).is_some());
    assert_eq!(written(), [false, false, true, true]);
    desktop.deskhand(&["undo"]).exits(0);
    assert_eq!(written(), [false, false, true, false]);
}
