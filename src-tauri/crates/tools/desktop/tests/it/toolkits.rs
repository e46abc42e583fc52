//! The toolkits that tell their trees in ways of their own.

use std::fs;

use serde_json::json;

use crate::bench::Bench;

pub async fn works_in_gtk_4(bench: &Bench) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/gtk4.py");
    let log = bench.file("four.log");
    fs::write(&log, "").unwrap();
    let args = [
        "GSK_RENDERER=cairo",
        "/usr/bin/python3",
        script,
        log.to_str().unwrap(),
    ];
    bench.launch("env", &args).await;
    let seen = bench.snapshot().await;
    assert!(seen.contains("button \"Add a guest\""), "{seen}");
    assert!(
        !seen.contains("Gtk") && !seen.contains("Could not book"),
        "{seen}"
    );
    let fields = json!([
        { "on": "Town", "value": "Bern" },
        { "on": "Guest", "value": "Ada" },
        { "on": "Breakfast", "value": true },
    ]);
    bench.ok("desktop_fill", json!({ "fields": fields })).await;
    bench.click_on("Book").await;
    bench.await_log("four", "booked Ada Bern True");
    bench.menu(&["More", "Share"]).await;
    bench.await_log("four", "chose Share");
    assert!(!bench.log("four").contains("Print"));
}

#[tokio::test]
async fn gtk_4_shows_what_is_on_the_screen_and_is_worked_by_it() {
    works_in_gtk_4(&Bench::start()).await;
}
