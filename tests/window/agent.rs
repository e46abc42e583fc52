use std::fs;

use deskhand_kit::{
    app::{App, COMPOSER},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, calls, say},
};
use serde_json::json;

use crate::{read, show, write};

#[test]
fn a_long_task_is_followed_asked_about_paused_and_steered() {
    let desktop = Desktop::start();
    fs::write(desktop.workspace().join("AGENTS.md"), "Be brief.").unwrap();
    fs::write(desktop.workspace().join("notes.txt"), "Tea: 3").unwrap();
    let todos = json!({ "todos": [
        { "content": "Read the notes", "status": "completed" },
        { "content": "Find out the colour", "status": "in_progress" },
        { "content": "Write the label", "status": "pending" },
    ] });
    let code = "const notes = await tools.file_read({path: 'notes.txt'});\n(await tools.calculator({expression: '3 * 4'})).text";
    let model = ScriptedModel::start([
        calls([
            ("todo_write", todos),
            (
                "delegate",
                json!({ "agent": "code", "task": "Total the notes" }),
            ),
        ]),
        call("run_script", json!({ "code": code })),
        say("The total is **12**."),
        call(
            "ask_user",
            json!({ "question": "Which colour should the label be?", "options": ["Red", "Green"] }),
        ),
        write("label.txt", "green"),
        write("label.txt", "blue"),
        say("The label is blue."),
    ])
    .describing(
        "/v1/models",
        json!({ "data": [{ "id": "scripted", "context_length": 32000 }] }),
    );
    let app = App::open(&desktop, &model.options());
    app.send("Make the label");
    app.wait_for(
        "[data-tool=delegate] [data-tool=run_script] [data-tool=calculator][data-status=ok]",
    );
    for text in [
        "Which colour",
        "1 of 3 tasks done",
        "% of context",
        "Going by AGENTS.md",
    ] {
        app.wait_for_text(text);
    }
    app.click("Ran a script");
    show(&desktop, "question");

    let chat =
        app.dispatch(json!({ "command": "ListRecentChats", "limit": 1000 }))["value"][0]["id"]
            .clone();
    app.dispatch(json!({ "command": "Pause", "chat": chat }));
    app.click("Green");
    app.wait_for("[data-state=paused]");
    assert_eq!(model.requests().len(), 4);
    app.click("One step");
    app.answer("green", "Allow for this chat");
    app.wait_for("[data-state=paused]");
    assert_eq!(
        model.last_request().last_result(),
        "The user answered: Green"
    );

    app.fill(COMPOSER, "Blue, after all\u{E007}");
    app.wait_for_text("Waits for the next step");
    show(&desktop, "paused");
    assert_eq!(read(&desktop, "label.txt").unwrap(), "green");
    app.click("Go on");
    app.wait_for_text("The label is blue.");
    assert_eq!(
        model.last_request().user_texts(),
        ["Make the label", "Blue, after all"]
    );
    assert_eq!(read(&desktop, "label.txt").unwrap(), "blue");
}

#[test]
fn an_agent_and_a_memory_made_in_settings_reach_the_model() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([say("Found it.")]);
    let app = App::open(&desktop, &model.options());
    app.click("Settings");
    app.click("Agents");
    app.click("New agent");
    app.fill("[name=name]", "scout");
    app.fill("[name=role]", "Finds things");
    app.fill("[name=tools]", "fils");
    show(&desktop, "agent-form");
    app.click("Save agent");
    app.wait_for_text("no tool named `fils`");
    app.fill("[name=tools]", "file_read, memory");
    app.click("Save agent");
    app.wait_for("[aria-label='Export: scout']");
    show(&desktop, "agents");

    app.click("Memory");
    for fact in ["I take tea at four.", "My badge is 7."] {
        app.click("Add a fact");
        app.fill("[aria-label=Fact]", fact);
        app.click("Save");
        app.wait_for(&format!("[aria-label='Edit: {fact}']"));
    }
    app.click("Forget: My badge");
    show(&desktop, "memory");
    app.click("Forget for good");
    eventually("it to go", || (!app.text().contains("badge")).then_some(()));

    app.click("New chat");
    app.click("Agent: Standard");
    show(&desktop, "agent-menu");
    app.click("scout");
    app.wait_for("[aria-label='Agent: scout']");
    app.send("Look");
    app.wait_for_text("Found it.");
    let seen = model.last_request();
    let system = seen.system();
    assert!(
        system.contains("Finds things")
            && system.contains("tea at four")
            && !system.contains("badge"),
        "{system}"
    );
    assert_eq!(seen.tool_names(), ["read_output", "file_read", "memory"]);

    // A new first message recalls afresh.
    desktop
        .deskhand(&["memory", "add", "My desk is by the door."])
        .exits(0);
    model.then([say("By the door.")]);
    app.click("Edit message");
    app.fill("[aria-label='Edited message']", "Find my desk\u{E007}");
    app.wait_for_text("By the door.");
    assert!(model.last_request().system().contains("by the door"));
}
