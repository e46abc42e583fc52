//! `routine`, `workflow` and `cron`, and schedules from the command line.

use deskhand_kit::{desktop::Desktop, player::Player};
use serde_json::{Value, json};

use super::{grant, text};
use crate::{home, read, writing};

fn call(home: &Desktop, tool: &str, arguments: Value, status: i32) -> Value {
    home.deskhand(&["call", tool, &arguments.to_string(), "--json"])
        .exits(status)
        .json()
}

#[test]
fn a_model_saves_runs_tidies_and_schedules_a_routine_and_never_borrows_its_rights() {
    let home = home();
    let player = Player::default()
        .call("file_write", writing("hello", "Hello, Ada"))
        .call(
            "routine",
            json!({ "action": "save", "name": "job", "params": { "name": "Ada" } }),
        )
        .call(
            "routine",
            json!({ "action": "run", "name": "job", "params": { "name": "Grace" } }),
        )
        .call(
            "routine",
            json!({ "action": "schedule", "name": "job", "cron": "0 9 * * MON" }),
        )
        .call("routine", json!({ "action": "list" }));
    let model = player.model();
    home.deskhand_run(&model, &["Greet Ada, and keep that", "--auto"])
        .exits(0);
    assert_eq!(read(&home, "hello").unwrap(), "Hello, Grace");
    assert!(
        model
            .last_request()
            .last_result()
            .contains("Schedule 1: job (0 9 * * MON)")
    );

    grant(&home);
    call(
        &home,
        "routine",
        json!({ "action": "run", "name": "job" }),
        3,
    );
    assert_eq!(read(&home, "hello").unwrap(), "Hello, Grace");
    let update =
        json!({ "action": "update", "name": "job", "text": text(&home).replace("Hello,", "Hi,") });
    call(&home, "routine", update.clone(), 3);
    home.deskhand(&["call", "routine", &update.to_string(), "--auto"])
        .exits(0);
    let shown = call(
        &home,
        "routine",
        json!({ "action": "show", "name": "job" }),
        0,
    );
    assert!(shown["text"].as_str().unwrap().contains("Hi, {{ name }}"));
    call(
        &home,
        "routine",
        json!({ "action": "update", "name": "job", "text": "steps = 1" }),
        1,
    );

    let schedule = |more: &[&str]| home.deskhand(&[&["routine", "schedule"], more].concat());
    schedule(&["job", "0 0 30 2 *"])
        .exits(2)
        .saying("never comes");
    schedule(&["job", "often"])
        .exits(2)
        .saying("no cron expression");
    schedule(&["job", "@daily", "--param", "x=1"]).exits(2);
    schedule(&["--prompt", "Any news?", "--cron", "30 7 * * *"])
        .exits(0)
        .saying("07:30");
    home.deskhand(&["routine", "unschedule", "1"]).exits(0);
    let all = schedule(&["--json"]).json();
    assert_eq!(
        (all.as_array().unwrap().len(), &all[0]["prompt"]),
        (1, &json!("Any news?"))
    );
}

#[test]
fn a_workflow_outlasts_each_process() {
    let home = home();
    let workflow = |arguments, status| call(&home, "workflow", arguments, status);
    let id = workflow(
        json!({ "action": "start", "step_data": { "goal": "move house" } }),
        0,
    )["data"]["workflow_id"]
        .clone();
    for room in ["kitchen", "attic"] {
        workflow(
            json!({ "action": "step", "workflow_id": id, "step_data": { "packed": room } }),
            0,
        );
    }
    let status = workflow(json!({ "action": "status", "workflow_id": id }), 0)["data"].clone();
    assert_eq!(
        (&status["status"], &status["steps"][1]["data"]["packed"]),
        (&json!("active"), &json!("attic"))
    );
    workflow(json!({ "action": "complete", "workflow_id": id }), 0);
    assert_eq!(
        workflow(json!({ "action": "list" }), 0)["data"]["workflows"][0]["status"],
        "completed"
    );
    assert!(
        workflow(json!({ "action": "step", "workflow_id": id }), 1)["text"]
            .as_str()
            .unwrap()
            .contains("is complete")
    );
    assert_eq!(
        workflow(json!({ "action": "status", "workflow_id": "none" }), 1)["data"]["error"],
        "not_found"
    );
}

#[test]
fn cron_explains_checks_and_looks_ahead() {
    let home = home();
    let cron = |action: &str, expression: &str, status| {
        call(&home, "cron", json!({ "action": action, "expression": expression, "count": 3, "timezone": "Asia/Tokyo" }), status)["data"].clone()
    };
    assert_eq!(
        cron("parse", "15 9 * * MON-FRI", 0)["fields"]["day_of_week"],
        "MON-FRI"
    );
    assert_eq!(cron("validate", "61 * * * *", 0)["valid"], false);
    cron("next_times", "61 * * * *", 1);
    let times = cron("next_times", "0 12 29 2 *", 0)["times"].clone();
    assert!(
        (0..3).all(|at| times[at]
            .as_str()
            .unwrap()
            .ends_with("-02-29T12:00:00+09:00")),
        "{times}"
    );
}
