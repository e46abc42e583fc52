use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Child, Stdio},
};

use deskhand_kit::{
    desktop::{Desktop, eventually},
    mcp_server,
    model::{ScriptedModel, call, calls, say},
};
use serde_json::json;

use super::{add, edit_by_hand, entry, given, noted};
use crate::{events, home, put};

/// A run that has printed `text` by now.
fn running(home: &Desktop, model: &ScriptedModel, flags: &[&str], text: &str) -> Child {
    let mut command = home.deskhand_command(&["run", "Go", "--json", "--auto"]);
    let mut run = command
        .args(flags)
        .args(model.options())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(run.stdout.as_mut().unwrap()).lines();
    assert!(
        lines.any(|line| line.unwrap().contains(text)),
        "it never said {text}"
    );
    run
}

fn signal(home: &Desktop, run: &mut Child, name: &str) {
    home.run("kill", &[name, &run.id().to_string()]);
    run.wait().unwrap();
}

#[test]
fn a_program_is_found_on_the_login_shells_path_or_the_error_says_where_it_was_sought() {
    let mut home = home();
    home.set_env("PATH", "/usr/bin:/bin");
    let launcher = json!({ "command": "my-npx" });
    add(&home, "shop", launcher)
        .exits(1)
        .saying("“my-npx” was not found. Looked in")
        .saying("/usr/bin");

    put(
        &home,
        "node/bin/my-npx",
        format!("#!/bin/sh\nexec python3 {}", mcp_server(&[])[0]),
    );
    fs::set_permissions(
        home.home().join("node/bin/my-npx"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    put(&home, ".profile", "PATH=$HOME/node/bin:$PATH");
    home.deskhand(&["call", "shop__echo", "--auto"]).exits(0);
}

#[test]
fn nothing_that_a_server_started_outlives_deskhand() {
    let home = home();
    let all_gone = || {
        let is_gone = |child: &String| !Path::new(&child.replace("child ", "/proc/")).exists();
        eventually("the children to end", || {
            noted(&home, "child").iter().all(is_gone).then_some(())
        });
    };
    home.deskhand(&["tools", "--mcp", &given(&["parent"])])
        .exits(0);
    all_gone();
    let model = ScriptedModel::start([call("shop__slow", json!({}))]);
    let mut run = running(&home, &model, &["--mcp", &given(&["parent"])], "Begun");
    signal(&home, &mut run, "-KILL");
    all_gone();
    assert_eq!(noted(&home, "child").len(), 2);
}

#[test]
fn a_silent_server_blocks_no_chat_is_flagged_and_can_be_stopped() {
    let home = home();
    edit_by_hand(&home, json!({ "shop": entry(&["silent"]) }));
    let model = ScriptedModel::start([say("Hello."), call("shop__echo", json!({}))]);
    assert_eq!(
        home.deskhand_run(&model, &["Hi", "--auto"]).exits(0).stdout,
        "Hello.\n"
    );
    assert_eq!(noted(&home, "started").len(), 0);

    let mut run = running(&home, &model, &[], "shop__echo");
    eventually("the server", || noted(&home, "started").pop());
    signal(&home, &mut run, "-INT");
    assert_eq!(events(&home).pop().unwrap()["ending"]["reason"], "stopped");

    model.then([
        calls([
            ("load_tools", json!({ "group": "shop" })),
            ("shop__echo", json!({})),
        ]),
        say("It is down."),
    ]);
    assert_eq!(
        home.deskhand_run(&model, &["Hi"]).exits(0).stdout,
        "It is down.\n"
    );
    for result in model.last_request().results() {
        assert!(
            result.contains("did not answer within 30 s") && result.contains("Listening"),
            "{result}"
        );
    }
    assert_eq!(noted(&home, "started").len(), 2);
}

#[test]
fn stop_cancels_a_call_at_the_server() {
    let home = home();
    let model = ScriptedModel::start([call("shop__slow", json!({}))]);
    let mut run = running(&home, &model, &["--mcp", &given(&[])], "25% Begun");
    signal(&home, &mut run, "-INT");
    assert_eq!(noted(&home, "cancelled").len(), 1);
}

#[test]
fn a_crash_and_a_huge_message_fail_one_call_and_the_next_starts_the_server_again() {
    let home = home();
    let steps =
        ["shop__crash", "shop__echo", "shop__huge", "shop__echo"].map(|tool| call(tool, json!({})));
    let model = ScriptedModel::start(steps.into_iter().chain([say("Done.")]));
    home.deskhand_run(&model, &["Go", "--auto", "--mcp", &given(&[])])
        .exits(0);
    let told = [
        "check before you repeat it",
        "echo got",
        "larger than the limit of 16 MiB",
        "echo got",
    ];
    for (result, told) in model.last_request().results().iter().zip(told) {
        assert!(result.contains(told), "no {told} in {result}");
    }

    model.then([say("Without it.")]);
    let broken = "sh -c 'echo No licence >&2; exit 3'";
    let ran = home.deskhand_run(&model, &["Go", "--mcp", broken]).exits(0);
    assert_eq!(
        ran.saying("exit status: 3").saying("No licence").stdout,
        "Without it.\n"
    );
}
