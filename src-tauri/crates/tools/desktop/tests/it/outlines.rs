use serde_json::json;

use crate::bench::{Bench, nodes, ref_of};

#[tokio::test]
async fn a_form_is_read_filled_and_read_back() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let seen = bench.snapshot().await;
    for line in [
        "window \"probe form\"",
        "textbox \"Guest\" [e1] value=\"Nobody\"",
        "button \"Cancel\" disabled",
        "Just words",
    ] {
        assert!(seen.contains(line), "{seen}");
    }
    assert!(
        !seen.contains("hunter2") && !seen.contains("Suite"),
        "{seen}"
    );
    assert_eq!(seen, bench.snapshot().await);
    for target in [json!({ "app": "probe" }), json!({ "window": "probe form" })] {
        assert_eq!(bench.ok("desktop_snapshot", target).await, seen);
    }

    let field =
        |role: &str, name: &str, value| json!({ "ref": ref_of(&seen, role, name), "value": value });
    let fields = [
        field("textbox", "Guest", json!("Zoë")),
        field("textbox", "Code", json!(42)),
        field("textbox", "Secret", json!("s3cret")),
        field("spinbutton", "Nights", json!(7)),
        field("combobox", "Single", json!("suite")),
        field("checkbox", "Breakfast", json!(true)),
    ];
    bench.ok("desktop_fill", json!({ "fields": fields })).await;
    bench.click(&seen, "button", "Book").await;
    bench.await_log("probe", "booked Zoë 42 s3cret 7 Suite True");

    let too_much = [
        field("textbox", "Code", json!("123456")),
        field("spinbutton", "Nights", json!(99)),
    ];
    let outcome = bench
        .rig
        .call("desktop_fill", json!({ "fields": too_much }))
        .await;
    assert!(
        !outcome.is_ok()
            && outcome.text.contains("\"1234\", NOT")
            && outcome.text.contains(": 30, NOT"),
        "{}",
        outcome.text
    );
    bench
        .refused(
            "desktop_fill",
            json!({ "fields": [field("combobox", "Single", json!("Tent"))] }),
            "Single, Double, Suite",
        )
        .await;
    bench
        .refused(
            "desktop_fill",
            json!({ "fields": [field("button", "Book", json!("x"))] }),
            "no field",
        )
        .await;
}

#[tokio::test]
async fn an_action_says_what_changed_or_that_nothing_did() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let seen = bench.snapshot().await;
    let report = bench.click(&seen, "checkbox", "Breakfast").await;
    assert!(
        nodes(&report)
            .iter()
            .any(|node| node.name == "Breakfast" && node.has("checked")),
        "{report}"
    );
    assert!(!report.contains("Book"), "{report}");

    let (x, y) = bench
        .desktop
        .wait_for_widget("probe", "label", "Just words")
        .centre();
    bench.ok("mouse_move", json!({ "x": x, "y": y })).await;
    bench.ok("wait", json!({ "duration": 0.5 })).await;
    let outcome = bench.rig.ok("mouse_click", json!({ "x": x, "y": y })).await;
    assert!(
        outcome.text.ends_with("Nothing changed.") && outcome.data["changed"] == false,
        "{}",
        outcome.text
    );

    assert!(bench.keys("alt+F4").await.contains("Closed: window"));
    bench
        .refused(
            "mouse_click",
            json!({ "ref": ref_of(&seen, "button", "Book") }),
            "has closed",
        )
        .await;
}

#[tokio::test]
async fn a_long_table_gives_only_its_rows_in_view() {
    let bench = Bench::start();
    bench.probe("long", "probe");
    let seen = bench.snapshot().await;
    assert!(
        seen.contains("columnheader \"Double\"")
            && seen.contains("row: \"Item 0\" [e3]")
            && nodes(&seen).len() < 60,
        "{seen}"
    );
    let scrolled = bench.ok("scroll", json!({ "amount": 5 })).await;
    assert!(scrolled.contains("row: Item 15 [e"), "{scrolled}");
    bench.keys("End").await;
    let end = bench.ok("wait", json!({ "text": "Item 19999" })).await;
    bench
        .ok(
            "mouse_click",
            json!({ "ref": ref_of(&end, "cell", "Item 19999"), "count": 2 }),
        )
        .await;
    bench.await_log("probe", "opened 19999");
    bench
        .refused("mouse_click", json!({ "ref": "e3" }), "out of view")
        .await;
    bench
        .refused(
            "wait",
            json!({ "text": "Item 5000", "duration": 0.2 }),
            "did not show",
        )
        .await;
}

#[tokio::test]
async fn a_menu_item_works_after_the_users_answer_has_closed_its_menu() {
    let bench = Bench::start();
    let seen = bench.editor("notes.txt").await;
    let menu = bench.click(&seen, "menu", "Search").await;
    let paused = bench.broker.pause().await;
    bench.desktop.keys("Escape");
    paused.resume().await;
    bench.click(&menu, "menuitem", "Find and Replace...").await;
    bench.desktop.wait_for_window("Replace");
}

#[tokio::test]
async fn an_app_without_a_tree_is_read_from_its_pixels() {
    let mut desktop = deskhand_kit::desktop::Desktop::start();
    desktop.set_env("NO_AT_BRIDGE", "1");
    let bench = Bench::on(desktop);
    bench.start_probe("form", "probe");
    bench.desktop.wait_for_active("probe form");
    bench.ok("wait", json!({ "text": "Just words" })).await;
    let seen = bench.snapshot().await;
    assert!(seen.contains("read from pixels"), "{seen}");
    bench.click(&seen, "text", "Just words").await;
    bench.await_log("probe", "button-press 1");
}
