use deskhand_protocol::Status;
use serde_json::json;

use crate::desk::{Desk, Sleeper, assert_says, eventually, printed};

#[tokio::test]
async fn output_is_read_once_and_ends_with_the_status() {
    let desk = Desk::new().await;
    let script = "echo one; until [ -e go ]; do sleep 0.05; done; echo two; exit 3";
    let start = json!({ "command": "sh", "args": ["-c", script], "name": "job" });
    let mut last = desk.ok("process_start", start).await;
    assert_eq!(last.data["id"], "p1");
    assert_says(
        &desk.ok("process_list", json!({})).await.text,
        "p1 | job | running",
    );
    desk.write("go", "");
    let mut all = String::new();
    loop {
        all += last.data["output"].as_str().unwrap();
        if last.data["running"] == false {
            break;
        }
        last = desk
            .ok("process_output", json!({ "id": "job", "wait": 60 }))
            .await;
    }
    assert_eq!(
        (all.as_str(), &last.data["exit_code"]),
        ("one\ntwo\n", &json!(3))
    );
    assert_eq!(
        printed(&desk.ok("process_output", json!({ "id": 1 })).await),
        ""
    );
}

#[tokio::test]
async fn kill_asks_nothing_and_ends_the_whole_tree_of_this_chat_only() {
    let (mut desk, sleeper) = (Desk::new().await, Sleeper::new());
    desk.sh_with(&sleeper.family(), json!({ "run_in_background": true }))
        .await;
    eventually("all start", || sleeper.count() == 3).await;
    let own = std::mem::replace(&mut desk.rig.session.chat, "another".into());
    assert_eq!(
        desk.call("process_kill", json!({ "id": "p1" }))
            .await
            .status,
        Status::Failed
    );
    desk.rig.session.chat = own;
    assert_says(
        &desk.ok("process_kill", json!({ "id": "p1" })).await.text,
        "[killed]",
    );
    assert_eq!((sleeper.count(), desk.questions().len()), (0, 1));
}

#[tokio::test]
async fn eight_run_at_most_and_end_with_their_chat() {
    let (desk, sleeper) = (Desk::new().await, Sleeper::new());
    let start = json!({ "command": "sleep", "args": [sleeper.0] });
    for _ in 0..8 {
        desk.ok("process_start", start.clone()).await;
    }
    assert_says(
        &desk.call("process_start", start.clone()).await.text,
        "At most 8",
    );
    desk.ok("process_kill", json!({ "id": "p2" })).await;
    desk.ok("process_start", start).await;
    assert!(sleeper.count() >= 8);
    desk.commands.end_chat("chat").await;
    assert_eq!(sleeper.count(), 0);
}
