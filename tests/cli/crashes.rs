use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use deskhand_kit::{
    desktop::eventually,
    model::{ScriptedModel, Step, call, calls, say},
};
use serde_json::{Value, json};

use crate::{events, home, read, writing};

#[test]
fn a_call_cut_off_by_a_crash_reads_outcome_unknown_and_is_not_run_again() {
    let home = home();
    let step = calls([
        ("shell", json!({ "command": "echo ran >> log; sleep 600" })),
        ("file_write", writing("later", "x")),
    ]);
    let model = ScriptedModel::start([step, say("I will check.")]);
    let mut run = home
        .deskhand_command(&["run", "Go", "--auto"])
        .args(model.options())
        .spawn()
        .unwrap();
    eventually("the command to start", || {
        read(&home, "log").filter(|log| !log.is_empty())
    });
    run.kill().unwrap();
    run.wait().unwrap();

    let chat = home.latest_chat();
    home.deskhand(&["chats", "show", &chat])
        .saying("(--auto)")
        .saying("outcome unknown");
    home.deskhand_run(&model, &["--chat", &chat, "--auto"])
        .exits(0);
    let results = model.last_request().results();
    assert!(
        results[0].contains("outcome unknown") && results[1].contains("It did nothing"),
        "{results:?}"
    );
    assert_eq!(
        (read(&home, "log").unwrap().as_str(), read(&home, "later")),
        ("ran\n", None)
    );

    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "log"), None);
}

#[test]
fn twenty_kills_lose_nothing_that_was_shown_and_the_chat_goes_on() {
    let home = home();
    home.deskhand_run(&ScriptedModel::start([say("Hello.")]), &["Hi"])
        .exits(0);
    let chat = home.latest_chat();
    let mut shown = Vec::new();
    for lines in 1..=20 {
        let append = |mark| {
            call(
                "file_write",
                json!({ "path": "log", "mode": "append", "content": format!("{lines}{mark}\n") }),
            )
        };
        let script = [
            append('a').saying("First a long word"),
            append('b').saying("Then another one"),
            Step::Stall("words ".repeat(50)),
        ];
        let model = ScriptedModel::start(script);
        let mut command =
            home.deskhand_command(&["run", "Go", "--auto", "--json", "--chat", &chat]);
        let mut run = command
            .args(model.options())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let updates: Vec<Value> = BufReader::new(run.stdout.as_mut().unwrap())
            .lines()
            .take(lines)
            .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
            .collect();
        run.kill().unwrap();
        run.wait().unwrap();
        assert_eq!(
            updates.len(),
            lines,
            "the run ended by itself: {updates:#?}"
        );
        shown.extend(
            updates
                .into_iter()
                .filter_map(|update| update.get("entry").cloned()),
        );
    }

    // The scripted model refuses a history in which a call has no result.
    home.deskhand_run(
        &ScriptedModel::start([say("Still here.")]),
        &["And?", "--chat", &chat],
    )
    .exits(0);
    let events = events(&home);
    for entry in shown {
        assert_eq!(
            events[entry["seq"].as_u64().unwrap() as usize - 1],
            entry["event"]
        );
    }
    for line in read(&home, "log").unwrap().lines() {
        let intents = events
            .iter()
            .filter(|event| event["arguments"]["content"] == format!("{line}\n"));
        assert_eq!(
            (
                intents.count(),
                read(&home, "log")
                    .unwrap()
                    .lines()
                    .filter(|other| *other == line)
                    .count()
            ),
            (1, 1)
        );
    }
}
