use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use deskhand_kit::{
    model::{ScriptedModel, Step, call, calls, raw_stream, refuse, say},
    programs::Ran,
};
use serde_json::{Value, json};

use crate::{events, home, read, writing};

#[test]
fn a_task_runs_and_its_chat_goes_on_later_in_either_wire_format() {
    let home = home();
    let model = ScriptedModel::start([
        call("file_write", writing("a.txt", "é\n")).saying("Writing."),
        say("Done."),
    ]);
    let ran = home
        .deskhand_run(&model, &["Write a note", "--allow", "write(.)"])
        .exits(0);
    assert_eq!(ran.stdout, "Done.\n");
    assert!(
        ran.stderr.contains("Writing.") && ran.stderr.contains("a.txt"),
        "{ran:?}"
    );
    assert_eq!(read(&home, "a.txt").unwrap(), "é\n");

    model.then([
        call("file_read", json!({ "path": "a.txt" })),
        say("It says é."),
    ]);
    let (chat, url) = (home.latest_chat(), model.url());
    home.deskhand(&[
        "run",
        "Read it",
        "--chat",
        &chat,
        "-m",
        "anthropic/scripted",
        "--base-url",
        &url,
    ])
    .exits(0);
    assert_eq!(
        model.last_request().user_texts(),
        ["Write a note", "Read it"]
    );
    assert!(model.last_request().last_result().contains('é'));

    let chats = home.deskhand(&["chats", "list", "--json"]).json();
    assert_eq!(
        (chats.as_array().unwrap().len(), &chats[0]["title"]),
        (1, &json!("Write a note"))
    );
    home.deskhand(&["chats", "show", &chat])
        .saying("You: Read it")
        .saying("(rule write(")
        .saying("Deskhand: It says é.");
    home.deskhand(&["chats", "delete", &chat]).exits(0);
    home.deskhand(&["chats", "show", &chat])
        .exits(1)
        .saying("no chat");
}

#[test]
fn mistakes_and_denials_go_back_to_the_model() {
    let home = home();
    let attempts = [
        ("file_wrte", json!({})),
        ("file_write", json!({})),
        ("file_write", json!({ "path": "a" })),
        ("file_write", writing("a", "x")),
    ];
    let mut steps = attempts.map(|attempt| calls([attempt]));
    if let Step::Reply { calls, .. } = &mut steps[1] {
        calls[0].1 = "{\"path\": \"a".into();
    }
    let model = ScriptedModel::start(steps.into_iter().chain([say("I could not.")]));
    home.deskhand_run(&model, &["Go"]).exits(0);

    let told = [
        "There is no tool named",
        "not valid JSON",
        "missing field `content`",
        "--allow 'write(",
    ];
    let results = model.last_request().results();
    assert!(
        results.len() == 4
            && results
                .iter()
                .zip(told)
                .all(|(result, told)| result.contains(told)),
        "{results:#?}"
    );
    assert_eq!(read(&home, "a"), None);
}

#[test]
fn calls_without_ids_or_with_repeated_ones_stay_paired() {
    let home = home();
    let numbered = |id: Value| {
        let call =
            json!({ "index": 0, "id": id, "function": { "name": "datetime", "arguments": "" } });
        raw_stream([format!(
            "data: {}\n\ndata: [DONE]\n\n",
            json!({ "choices": [{ "delta": { "tool_calls": [call] }, "finish_reason": "stop" }] })
        )])
    };
    let model = ScriptedModel::start([
        numbered(json!("call_2")),
        numbered(json!("call_2")),
        numbered(Value::Null),
        say("Done."),
    ]);
    home.deskhand_run(&model, &["Go"]).exits(0);
    assert_eq!(model.last_request().results().len(), 3);
}

#[test]
fn the_step_limit_pauses_and_the_chat_continues() {
    let home = home();
    let model = ScriptedModel::start(
        (0..50).map(|step| call("file_read", json!({ "path": format!("{step}") }))),
    );
    home.deskhand_run(&model, &["Go"])
        .exits(1)
        .saying("step limit of 50")
        .saying("again with --chat");
    assert_eq!(model.requests().len(), 50);

    model.then([call("datetime", json!({})), say("Done.")]);
    let chat = home.latest_chat();
    home.deskhand_run(&model, &["--chat", &chat, "--max-steps", "1"])
        .exits(1)
        .saying("step limit of 1");
    assert_eq!(
        home.deskhand_run(&model, &["--chat", &chat])
            .exits(0)
            .stdout,
        "Done.\n"
    );
}

#[test]
fn five_identical_calls_in_a_row_pause_the_turn() {
    let home = home();
    let reads = |path: &'static str, times| {
        (0..times).map(move |_| call("file_read", json!({ "path": path })))
    };
    let model = ScriptedModel::start(reads("a", 4).chain(reads("b", 9)));
    home.deskhand_run(&model, &["Go"])
        .exits(1)
        .saying("the same call to file_read");
    assert_eq!(model.requests().len(), 9);
}

#[test]
fn ctrl_c_stops_a_stream_and_keeps_what_was_shown() {
    let home = home();
    let model = ScriptedModel::start([Step::Stall("Once".into()), say("upon a time")]);
    let mut run = home
        .deskhand_command(&["run", "Tell", "--json"])
        .args(model.options())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(
        lines.next().unwrap()["entry"]["event"],
        json!({ "type": "user_message", "text": "Tell" })
    );
    assert_eq!(
        lines.next().unwrap()["live"],
        json!({ "type": "text", "delta": "Once" })
    );

    let chat = home.latest_chat();
    home.deskhand_run(&model, &["Meanwhile", "--chat", &chat])
        .exits(1)
        .saying("still running");
    Ran::of(Command::new("kill").args(["-INT", &run.id().to_string()])).exits(0);
    assert_eq!(
        lines.last().unwrap()["entry"]["event"]["ending"]["reason"],
        "stopped"
    );
    assert_eq!(run.wait().unwrap().code(), Some(1));
    assert_eq!(events(&home)[1]["text"], "Once");

    home.deskhand_run(&model, &["--chat", &chat]).exits(0);
    assert_eq!(model.last_request().user_texts(), ["Tell", "Continue."]);
}

#[test]
fn a_providers_failure_is_explained_and_can_be_retried() {
    let home = home();
    let model = ScriptedModel::start([
        refuse(401, json!({ "error": { "message": "Who?" } })),
        say("Hello."),
    ]);
    assert_eq!(
        home.deskhand_run(&model, &["Hi"])
            .exits(1)
            .saying("did not accept the key")
            .stdout,
        ""
    );
    home.deskhand_run(&model, &["--chat", &home.latest_chat()])
        .exits(0);
    assert_eq!(model.last_request().user_texts(), ["Hi"]);
}

#[test]
fn options_narrow_the_tools_and_the_size_of_results() {
    let home = home();
    fs::write(home.workspace().join("long"), "line\n".repeat(1500)).unwrap();
    let model = ScriptedModel::start([
        calls([
            ("file_read", json!({ "path": "long" })),
            ("datetime", json!({})),
        ]),
        say("Done."),
    ]);
    home.deskhand_run(
        &model,
        &[
            "Go",
            "-t",
            "file_read",
            "--context-window",
            "4000",
            "--instructions",
            "Speak Welsh.",
        ],
    )
    .exits(0);
    let seen = model.last_request();
    let mut tools = seen.tool_names();
    tools.sort();
    assert_eq!(tools, ["file_read", "read_output"]);
    assert!((800..=1600).contains(&seen.results()[0].len()));
    assert!(seen.results()[1].contains("no tool named"));
    assert!(
        seen.body["messages"][0]["content"]
            .as_str()
            .unwrap()
            .ends_with("Speak Welsh.")
    );
}

#[test]
fn wrong_usage_exits_with_2_and_leaves_no_chat() {
    let home = home();
    for (args, told) in [
        (&["run"][..], "PROMPT"),
        (&["run", "Hi"], "No model is set up"),
        (&["run", "Hi", "-m", "gpt"], "PROVIDER/MODEL"),
        (&["run", "Hi", "-m", "nobody/x"], "The providers are"),
        (
            &[
                "run",
                "Hi",
                "-m",
                "compatible/x",
                "--base-url",
                "localhost:1",
            ],
            "not an http or https address",
        ),
        (&["run", " ", "-m", "compatible/x"], "empty"),
        (&["run", "Hi", "--allow", "all"], "is not a rule"),
        (&["run", "Hi", "-t", "fils"], "no tool named"),
        (&["run", "Hi", "--workspace", "missing"], "not a folder"),
    ] {
        home.deskhand(args).exits(2).saying(told);
    }
    assert_eq!(
        home.deskhand(&["chats", "list", "--json"]).json(),
        json!([])
    );
}
