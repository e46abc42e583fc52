//! Targets, menus and text by their names.

use serde_json::json;

use crate::bench::Bench;

#[tokio::test]
async fn a_name_must_fit_exactly_one_control() {
    let bench = Bench::start();
    bench.probe("odd", "probe");
    let twice = bench.rig.call("mouse_click", json!({ "on": "Bolt" })).await;
    assert!(
        !twice.is_ok() && twice.text.matches("button \"Bolt\" [e").count() == 2,
        "{}",
        twice.text
    );
    assert!(!bench.log("probe").contains("bolt"));

    bench.click_on("Apple").await;
    bench
        .ok(
            "mouse_click",
            json!({ "on": "Plum", "modifiers": ["ctrl"] }),
        )
        .await;
    bench.await_log("probe", "picked 0 2");
    bench.await_log("probe", "up Control_L");

    bench.rig.deny("app(probe)");
    let denied = bench.rig.call("mouse_click", json!({ "on": "Bolt" })).await;
    assert!(
        denied.text.contains("Denied") && !denied.text.contains("[e"),
        "{}",
        denied.text
    );
}

#[tokio::test]
async fn a_modal_dialog_is_all_that_a_name_can_reach() {
    let bench = Bench::start();
    bench.probe("odd", "probe");
    bench.click_on("Compute").await;
    bench
        .refused("mouse_click", json!({ "on": "Crash" }), "Nothing fits")
        .await;
    let closed = bench.click_on("OK").await;
    assert!(
        closed.contains("Closed: window") && !closed.contains("Worked out"),
        "{closed}"
    );
}

#[tokio::test]
async fn a_menu_is_chosen_from_by_its_path() {
    let bench = Bench::start();
    bench.editor("notes.txt").await;
    let missing = json!({ "path": ["Document", "Wrap Words"] });
    bench.refused("menu", missing, "Word Wrap").await;
    bench
        .refused("menu", json!({ "path": ["Edit", "Undo"] }), "is disabled")
        .await;
    bench
        .refused(
            "menu",
            json!({ "path": ["File", "Quit", "Now"] }),
            "has no submenu",
        )
        .await;
    let untold = json!({ "path": ["document", "word wrap"], "checked": false });
    bench.refused("menu", untold, "does not tell whether").await;
    bench.write("one\n").await;
    bench
        .menu(&["Document", "Line Ending", "DOS / Windows (CR LF)"])
        .await;
    bench.menu(&["File", "Save"]).await;
    bench.await_file("notes.txt", "one\r\n");
    let dialog = bench.menu(&["Search", "Go to"]).await;
    assert!(dialog.contains("Opened: window"), "{dialog}");
}

#[tokio::test]
async fn a_tick_is_set_whatever_it_was() {
    let bench = Bench::start();
    bench.probe("odd", "probe");
    for checked in [false, true, true, false] {
        bench
            .ok(
                "menu",
                json!({ "path": ["View", "Grid"], "checked": checked }),
            )
            .await;
    }
    let log = bench.log("probe");
    let flips: Vec<&str> = log.lines().filter(|it| it.starts_with("grid")).collect();
    assert_eq!(flips, ["grid True", "grid False"]);
    let flipped = bench
        .rig
        .ok("menu", json!({ "path": ["View", "Grid"] }))
        .await;
    assert_eq!(flipped.data["checked"], true);
}

#[tokio::test]
async fn words_are_selected_and_reports_tell_the_selection_and_the_caret() {
    let bench = Bench::start();
    bench.editor("notes.txt").await;
    bench.write("🙂 a cat, a cat").await;
    bench
        .refused("select_text", json!({ "text": "cat" }), "comes 2 times")
        .await;
    bench
        .refused(
            "select_text",
            json!({ "text": "dog" }),
            "is not in the field",
        )
        .await;
    let report = bench
        .ok("select_text", json!({ "text": "cat", "occurrence": 1 }))
        .await;
    assert!(
        report.contains("Selected: \"cat\", after \"🙂 a \"."),
        "{report}"
    );
    bench.write("dog").await;
    let report = bench.keys("Right").await;
    assert!(
        report.contains("between \"🙂 a dog,\" and \" a cat\""),
        "{report}"
    );
    let report = bench.keys("shift+End").await;
    assert!(report.contains("Selected: \" a cat\""), "{report}");
    bench.keys("ctrl+s").await;
    bench.await_file("notes.txt", "🙂 a dog, a cat");
}

#[tokio::test]
async fn a_field_goes_by_the_label_beside_it_and_an_expander_shows_what_it_holds() {
    let bench = Bench::start();
    bench.probe("grid", "probe");
    let seen = bench.snapshot().await;
    assert!(seen.find("Owner:") < seen.find("Others:"), "{seen}");
    bench.click_on("More").await;
    let fields = json!([{ "on": "Others", "value": "none" }, { "on": "Hidden", "value": true }]);
    bench.ok("desktop_fill", json!({ "fields": fields })).await;
    bench.await_log("probe", "Others none");
    bench.await_log("probe", "hidden True");
    assert!(!bench.log("probe").contains("Owner"));
}

#[tokio::test]
async fn a_list_that_tells_of_its_sorting_keeps_its_names() {
    let bench = Bench::start();
    bench.probe("odd", "probe");
    for name in ["Pear", "Fruit", "Fruit", "Plum"] {
        bench.click_on(name).await;
    }
    bench.await_log("probe", "picked 0");
}
