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
    // The submenu takes the place of its menu.
    bench.menu(&["More", "Copies"]).await;
    let seen = bench.snapshot().await;
    assert!(seen.contains("Twice") && !seen.contains("Share"), "{seen}");
    bench.keys("Escape").await;
    bench.menu(&["More", "Copies", "Twice"]).await;
    bench.await_log("four", "chose Twice");
    assert!(!bench.log("four").contains("Print"));
}

/// On Wayland, where it has no pixels to fall back on.
pub async fn works_in_chromium(bench: &Bench) {
    let page = r#"<!doctype html><title>Order</title><label>Name <input></label>
        <label>Size <select><option>Small<option>Large</select></label>
        <label><input type="checkbox"> Gift wrap</label>
        <button onclick="document.title = [...document.querySelectorAll('input, select')]
            .map((it) => it.type == 'checkbox' ? it.checked : it.value)">Order</button>"#;
    fs::write(bench.file("order.html"), page).unwrap();
    // It may reach no host, and as root it has no sandbox.
    let mut args = vec![
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
        "--disable-gpu",
        "--password-store=basic",
        "--ozone-platform=wayland",
        "order.html",
    ];
    args.extend(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    bench.launch("chromium", &args).await;
    bench.ok("wait", json!({ "text": "Gift wrap" })).await;
    let fields = json!([
        { "on": "Name", "value": "Ada" },
        { "on": "Size", "value": "Large" },
        { "on": "Gift wrap", "value": true },
    ]);
    bench.ok("desktop_fill", json!({ "fields": fields })).await;
    let order = json!({ "on": { "role": "button", "name": "Order" } });
    bench.ok("mouse_click", order).await;
    bench.ok("wait", json!({ "text": "Ada,Large,true" })).await;
}

/// It keeps its rows' old names when it sorts, and here no pixels could show that.
pub async fn sorts_in_thunar(bench: &Bench) {
    fs::create_dir(bench.file("sorted")).unwrap();
    for name in ["sorted/early.txt", "sorted/late.txt"] {
        fs::write(bench.file(name), "").unwrap();
    }
    bench.launch("thunar", &["sorted"]).await;
    bench.keys("ctrl+2").await;
    bench.click_on("Name").await;
    let seen = bench.snapshot().await;
    let place = |name| seen.find(name).expect(&seen);
    assert!(place("late.txt") < place("early.txt"), "{seen}");
}

#[tokio::test]
async fn gtk_4_shows_what_is_on_the_screen_and_is_worked_by_it() {
    works_in_gtk_4(&Bench::start()).await;
}
