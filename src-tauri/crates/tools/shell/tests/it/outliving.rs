//! No command goes on after Stop, or after Deskhand.

use std::{env, process::Command};

use deskhand_protocol::Status;
use deskhand_tool::CancellationToken;
use serde_json::json;

use crate::desk::{Desk, Sleeper, assert_says, eventually};

async fn each_way() -> [Desk; 3] {
    [
        Desk::new().await,
        Desk::with_landlock().await,
        Desk::without_sandbox(),
    ]
}

#[tokio::test]
async fn stop_ends_what_the_turn_started_and_keeps_what_was_printed() {
    for mut desk in each_way().await {
        let (earlier, sleeper) = (Sleeper::new(), Sleeper::new());
        let background = json!({ "run_in_background": true });
        desk.sh_with(&earlier.family(), background.clone()).await;
        desk.rig.session.cancel = CancellationToken::new();
        desk.sh_with(&sleeper.family(), background).await;
        let command = format!("echo begun; {}", sleeper.family());
        let stop = async {
            eventually("all start", || sleeper.count() == 6).await;
            desk.session.cancel.cancel();
        };
        let (outcome, ()) = tokio::join!(desk.sh(&command), stop);
        assert_eq!(outcome.status, Status::Stopped);
        assert_says(&outcome.text, "begun\n[stopped by the user]");
        eventually("all end", || sleeper.count() == 0).await;
        assert_eq!(earlier.count(), 3);
        desk.commands.shut_down().await;
        assert_eq!(earlier.count(), 0);
    }
}

#[tokio::test]
async fn nothing_survives_kill_9() {
    const SLEEPER: &str = "PLAYING_DESKHAND_WITH";
    if let Ok(duration) = env::var(SLEEPER) {
        let (family, [a, b, c]) = (Sleeper(duration).family(), each_way().await);
        tokio::join!(a.sh(&family), b.sh(&family), c.sh(&family));
        return;
    }
    let (sleeper, litter) = (Sleeper::new(), tempfile::tempdir().unwrap());
    let mut deskhand = Command::new(env::current_exe().unwrap());
    deskhand.args(["--exact", "outliving::nothing_survives_kill_9"]);
    deskhand
        .env(SLEEPER, &sleeper.0)
        .env("TMPDIR", litter.path());
    let mut deskhand = deskhand.spawn().unwrap();
    eventually("all start", || sleeper.count() == 9).await;
    deskhand.kill().unwrap();
    deskhand.wait().unwrap();
    eventually("all end", || sleeper.count() == 0).await;
    // Its scratch folders hold mount points that `TempDir` may not list.
    Command::new("rm")
        .arg("-rf")
        .arg(litter.path())
        .status()
        .unwrap();
}
