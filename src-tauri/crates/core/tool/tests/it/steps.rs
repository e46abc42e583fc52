//! Several calls in one step.

use std::{fs, time::Duration};

use deskhand_kit::rig::Rig;
use deskhand_protocol::{Lasting, Status};
use deskhand_tool::Answer;
use serde_json::{Value, json};

use crate::probe::rig;

async fn step(rig: &Rig, calls: &[(&str, Value)]) -> Vec<Status> {
    let calls: Vec<_> = calls
        .iter()
        .map(|(tool, arguments)| rig.new_call(tool, arguments.clone()))
        .collect();
    let running = tokio::time::timeout(
        Duration::from_secs(30),
        rig.registry.call_all(&rig.session, &calls),
    );
    running
        .await
        .expect("the step hung")
        .unwrap()
        .iter()
        .map(|outcome| outcome.status)
        .collect()
}

fn append(path: &str, text: &str) -> (&'static str, Value) {
    ("append", json!({ "path": path, "text": text }))
}

#[tokio::test]
async fn read_only_calls_run_side_by_side() {
    let waiting = ("echo", json!({ "text": "wait for another" }));
    assert_eq!(
        step(&rig(), &[waiting.clone(), waiting]).await,
        [Status::Ok; 2]
    );
}

#[tokio::test]
async fn other_calls_run_in_order() {
    let rig = rig();
    rig.allow("write(.)");
    step(
        &rig,
        &[append("a", "1"), append("a", "2"), append("a", "3")],
    )
    .await;
    assert_eq!(
        fs::read_to_string(rig.workspace().join("a")).unwrap(),
        "123"
    );
}

#[tokio::test]
async fn one_dialog_lists_every_call_and_answers_for_all() {
    let rig = rig();
    let calls = [
        append("a", "first"),
        ("echo", json!({ "text": "hi" })),
        append("b", "second"),
    ];
    assert_eq!(
        step(&rig, &calls).await,
        [Status::Denied, Status::Ok, Status::Denied]
    );
    assert_eq!(fs::read_dir(rig.workspace()).unwrap().count(), 0);

    rig.approve_all();
    assert_eq!(step(&rig, &calls).await, [Status::Ok; 3]);
    assert_eq!(rig.questions().len(), 2);
    let dialog = rig.last_dialog();
    for shown in [
        "Take these 2 actions?",
        "1. Append to",
        "first",
        "2. Append to",
        "second",
    ] {
        assert!(dialog.contains(shown), "{dialog}");
    }
}

#[tokio::test]
async fn a_call_that_an_earlier_one_changed_asks_again() {
    let rig = rig();
    rig.approve_all();
    step(&rig, &[append("a", "1"), append("a", "2")]).await;
    assert_eq!(
        rig.questions()
            .iter()
            .map(|question| question.items.len())
            .collect::<Vec<_>>(),
        [2, 1]
    );
}

#[tokio::test]
async fn access_that_is_requested_first_covers_the_rest_of_its_step() {
    let rig = rig();
    rig.approve_all();
    let calls = [
        ("request_access", json!({ "rules": ["write(.)"] })),
        append("a", "1"),
        append("b", "2"),
    ];
    assert_eq!(step(&rig, &calls).await, [Status::Ok; 3]);
    assert_eq!(rig.questions().len(), 1);
}

#[tokio::test]
async fn after_stop_nothing_new_starts() {
    let rig = rig();
    rig.allow("write(.)");
    let cancel = rig.session.cancel.clone();
    tokio::spawn(async move { cancel.cancel() });
    let calls = [
        ("echo", json!({ "text": "wait for another" })),
        append("a", "1"),
    ];
    assert_eq!(step(&rig, &calls).await, [Status::Stopped; 2]);
    assert!(!rig.workspace().join("a").exists());
}

#[tokio::test]
async fn a_target_that_changes_during_a_shared_question_is_asked_about_again() {
    let rig = rig();
    let file = rig.workspace().join("b");
    let mut answers = vec![Answer::Deny(String::new()), Answer::Allow(Lasting::Chat)];
    rig.answer_with(move |_| {
        fs::write(&file, "mine").unwrap();
        answers.pop().unwrap()
    });
    let calls = [append("a", "1"), append("a", "2"), append("b", "3")];
    assert_eq!(
        step(&rig, &calls).await,
        [Status::Ok, Status::Ok, Status::Denied]
    );
}

#[tokio::test]
async fn after_a_no_the_rest_of_the_step_changes_nothing() {
    let rig = rig();
    rig.allow("write(.)");
    let calls = [
        append("~/backup", "1"),
        append("a", "2"),
        ("echo", json!({ "text": "hi" })),
    ];
    assert_eq!(
        step(&rig, &calls).await,
        [Status::Denied, Status::Denied, Status::Ok]
    );
    assert!(!rig.workspace().join("a").exists());
}

#[tokio::test]
async fn a_yes_that_comes_together_with_stop_starts_nothing() {
    let rig = rig();
    let cancel = rig.session.cancel.clone();
    rig.answer_with(move |_| {
        cancel.cancel();
        Answer::Allow(Lasting::Once)
    });
    assert_eq!(step(&rig, &[append("a", "1")]).await, [Status::Stopped]);
    assert!(!rig.workspace().join("a").exists());
}

#[tokio::test]
async fn after_an_action_fails_or_is_refused_the_rest_of_the_step_only_reads() {
    let rig = rig();
    rig.allow("write(.)");
    rig.deny("write(closed)");
    for (first, status) in [
        (append("missing/backup", "1"), Status::Failed),
        (("append", json!({ "path": 7 })), Status::Failed),
        (("append", json!("no object")), Status::Failed),
        (("apend", json!({ "path": "backup" })), Status::Failed),
        (append("closed", "1"), Status::Denied),
    ] {
        let calls = [first, ("echo", json!({ "text": "hi" })), append("a", "2")];
        assert_eq!(step(&rig, &calls).await, [status, Status::Ok, status]);
        assert!(!rig.workspace().join("a").exists());
    }
}

#[tokio::test]
async fn a_read_that_fails_holds_nothing_up() {
    let rig = rig();
    rig.allow("write(.)");
    let calls = [("echo", json!({ "text": 7 })), append("a", "2")];
    assert_eq!(step(&rig, &calls).await, [Status::Failed, Status::Ok]);
}

#[tokio::test]
async fn a_shared_yes_does_not_outlast_a_failure() {
    let rig = rig();
    rig.approve_all();
    let calls = [append("missing/backup", "1"), append("a", "2")];
    assert_eq!(step(&rig, &calls).await, [Status::Failed; 2]);
    assert_eq!(rig.questions()[0].items.len(), 2);
    assert!(!rig.workspace().join("a").exists());
}

#[tokio::test]
async fn nobody_is_asked_about_actions_that_cannot_follow() {
    let rig = rig();
    rig.approve_all();
    let calls = [append("", "1"), append("a", "2"), append("b", "3")];
    assert_eq!(step(&rig, &calls).await, [Status::Failed; 3]);
    assert!(rig.questions().is_empty());
}
