use std::process::Stdio;

use deskhand_kit::{desktop::eventually, mcp_client::McpClient};
use serde_json::{Value, json};

use crate::{home, read, writing};

#[test]
fn a_client_lists_and_calls_the_tools_through_the_gate() {
    let home = home();
    let mut client = McpClient::start(&home, &["--allow", "write(allowed)"]);
    let tools = client.request("tools/list", json!({}))["tools"].clone();
    let ours = home.deskhand(&["tools", "--json"]).json();
    assert_eq!(
        tools.as_array().unwrap().len(),
        ours.as_array().unwrap().len()
    );
    for (listed, own) in tools
        .as_array()
        .unwrap()
        .iter()
        .zip(ours.as_array().unwrap())
    {
        assert_eq!(
            (
                &listed["inputSchema"],
                &listed["annotations"]["readOnlyHint"]
            ),
            (&own["input_schema"], &own["read_only"])
        );
    }

    assert_eq!(
        client.call("file_write", writing("allowed", "x"))["isError"],
        false
    );
    let denied = client.call("file_write", writing("other", "x"));
    assert!(
        denied["isError"] == true
            && denied["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains("--allow"),
        "{denied}"
    );
    assert_eq!(
        (
            read(&home, "allowed").is_some(),
            read(&home, "other").is_some()
        ),
        (true, false)
    );

    home.run("convert", &["-size", "4x4", "xc:red", "Deskhand/red.png"]);
    assert_eq!(
        client.call("file_read", json!({ "path": "red.png" }))["content"][1]["mimeType"],
        "image/png"
    );
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "allowed"), None);
    home.deskhand(&["activity", "--json"])
        .saying("MCP client Tester");
    assert!(client.close().success());
}

#[test]
fn groups_are_chosen_progress_is_told_and_a_cancelled_command_ends() {
    let home = home();
    let mut client = McpClient::start(&home, &["-t", "shell", "--allow", "sandboxed"]);
    let tools = client.request("tools/list", json!({}))["tools"].to_string();
    assert!(tools.contains("\"exec\"") && !tools.contains("\"file_read\""));

    let command = json!({ "command": "echo Halfway; exec sleep 600" });
    let id = client.send(
        "tools/call",
        json!({ "name": "shell", "arguments": command, "_meta": { "progressToken": "p" } }),
    );
    let told = |message: &Value| {
        message["params"]["message"] == "Halfway" && message["params"]["progressToken"] == "p"
    };
    client.wait_for(told);
    client.notify("notifications/cancelled", json!({ "requestId": id }));
    eventually("the call to be stopped", || {
        (home.deskhand(&["activity", "--json"]).json()[0]["status"] == "stopped").then_some(())
    });
}

#[test]
fn only_the_window_can_answer_at_the_windows_socket() {
    let home = home();
    let mut client = McpClient::start(&home, &[]);
    let socket = home.home().join(".local/share/deskhand/window.sock");
    let impostor = "import socket, sys\ns = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen(); open('bound', 'w')\nc = s.accept()[0]; c.sendall(b'{\"Allow\":\"once\"}\\n'); c.recv(9)";
    let mut command = home.command("python3");
    home.spawn(
        command
            .args(["-c", impostor])
            .arg(&socket)
            .current_dir(home.workspace())
            .stderr(Stdio::null()),
    );
    eventually("the socket", || read(&home, "bound"));
    assert_eq!(
        client.call("file_write", writing("a", "x"))["isError"],
        true
    );
    assert_eq!(read(&home, "a"), None);
}
