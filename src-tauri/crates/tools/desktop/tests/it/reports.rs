//! What comes late, and what ends.

use deskhand_kit::desktop::eventually;
use serde_json::json;

use crate::bench::Bench;

#[tokio::test]
async fn a_report_waits_for_work_and_tells_of_a_window_that_came_later() {
    let bench = Bench::start();
    bench.probe("odd", "probe");
    let report = bench.click_on("Compute").await;
    assert!(report.contains("Worked out"), "{report}");
    bench.click_on("OK").await;

    let early = bench.click_on("Later").await;
    bench.desktop.wait_for_widget("probe", "label", "Came late");
    let report = bench.keys("Return").await;
    let (before, _) = report.split_once("Then: Pressed").unwrap_or_default();
    // On a machine that is slow enough, the first report has it.
    let is_told = before.contains("Opened: window") && before.contains("Came late");
    assert!(is_told != early.contains("Came late"), "{early}\n{report}");
}

#[tokio::test]
async fn an_app_that_crashed_is_told_from_one_that_quit() {
    let bench = Bench::start();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/probe.py");
    let args = [script, "probe.log", "odd"];
    bench.launch("/usr/bin/python3", &args).await;
    bench
        .refused("mouse_click", json!({ "on": "Crash" }), "probe has crashed")
        .await;
    assert!(!bench.ok("window_list", json!({})).await.contains("crashed"));

    bench.launch("/usr/bin/python3", &args).await;
    let report = bench.keys("alt+F4").await + &bench.ok("wait", json!({ "duration": 1 })).await;
    assert!(report.contains("probe has quit."), "{report}");
}

#[tokio::test]
async fn what_a_step_leaves_out_comes_with_its_last_call() {
    let bench = Bench::start();
    bench.editor("notes.txt").await;
    let calls = [
        bench
            .rig
            .new_call("menu", json!({ "path": ["File", "Save As"] })),
        bench.rig.new_call("key", json!({ "keys": "ctrl+a" })),
    ];
    let done = (bench
        .rig
        .registry
        .call_all(&bench.rig.session, &calls)
        .await)
        .unwrap();
    let [first, last] = [&done[0].text, &done[1].text];
    assert!(
        first.contains("Opened: window") && !first.contains("Cancel"),
        "{first}"
    );
    assert!(last.contains("button \"Cancel\""), "{last}");
}

#[tokio::test]
async fn a_call_that_fails_tells_of_the_dialog_that_came_late() {
    let bench = Bench::start();
    bench.probe("odd", "probe");
    let early = bench.click_on("Later").await;
    bench.desktop.wait_for_widget("probe", "label", "Came late");
    let failed = bench.rig.call("select_text", json!({ "text": "x" })).await;
    assert!(
        !failed.is_ok() && failed.text.contains("Came late") != early.contains("Came late"),
        "{early}\n{}",
        failed.text
    );
}

#[tokio::test]
async fn keys_for_an_app_that_has_crashed_do_not_go_to_the_one_behind() {
    let bench = Bench::start();
    bench.probe("form", "behind");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/probe.py");
    bench
        .launch("/usr/bin/python3", &[script, "probe.log", "odd"])
        .await;
    let early = bench
        .rig
        .call("mouse_click", json!({ "on": "Crash later" }))
        .await;
    eventually("the crash", || {
        bench.desktop.widgets("probe").is_empty().then_some(())
    });
    bench.desktop.wait_for_active("behind form");
    // On a machine that is slow enough, the first report has it.
    if early.is_ok() {
        bench
            .refused("key", json!({ "keys": "x" }), "probe has crashed")
            .await;
    }
    assert!(!bench.log("behind").contains("down x"));
}

#[tokio::test]
async fn a_tooltip_is_no_change_and_no_menu() {
    let bench = Bench::start();
    bench.probe("grid", "probe");
    let pointed = bench.ok("mouse_move", json!({ "on": "Help" })).await;
    eventually("the tooltip", || {
        let shown = bench
            .desktop
            .xdotool(&["search", "--onlyvisible", "--class", "probe"]);
        (shown.lines().count() == 2).then_some(())
    });
    let report = bench.keys("F9").await;
    let both = format!("{pointed}\n{report}");
    assert!(
        report.contains("Nothing changed.") && !both.contains("pop-up") && !both.contains("+ "),
        "{both}"
    );
}

#[tokio::test]
async fn a_file_dialog_that_closes_tells_its_folder() {
    let bench = Bench::start();
    std::fs::create_dir(bench.file("letters")).unwrap();
    bench.editor("letters/notes.txt").await;
    bench.menu(&["File", "Save As"]).await;
    let report = bench.write("copy\n").await;
    assert!(
        report.contains("Closed: window") && report.contains("› letters."),
        "{report}"
    );
    // The editor, which has the focus now, is not what was typed into.
    assert!(!report.contains("does not hold"), "{report}");
}
