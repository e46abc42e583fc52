//! Through the real desktop portal, with `portal.py` as the desktop's half of it.

use std::fs;

use deskhand_kit::desktop::{Desktop, eventually};
use serde_json::json;

use crate::{
    bench::{Bench, broker_for, ref_of},
    broker::meanwhile,
    typing::AWKWARD,
    wayland::start_sway,
};

const BACKEND: &str = "org.freedesktop.impl.portal.desktop.test";

fn without_a_portal() -> Desktop {
    let mut desktop = Desktop::without_display();
    desktop.start_display((1024, 768));
    desktop.start_buses();
    desktop.xdotool(&["mousemove", "500", "400"]);
    start_sway(&mut desktop, "x11", "output X11-1 resolution 1024x768");
    desktop
}

fn start(mode: &str) -> Bench {
    let desktop = without_a_portal();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/portal.py");
    desktop.launch("/usr/bin/python3", &[script, mode]);
    desktop.await_service(BACKEND);
    let interfaces = ["Access", "Screenshot", "ScreenCast", "RemoteDesktop"]
        .map(|name| format!("org.freedesktop.impl.portal.{name};"))
        .concat();
    let about = format!("[portal]\nDBusName={BACKEND}\nInterfaces={interfaces}\nUseIn=test\n");
    fs::write(desktop.runtime().join("test.portal"), about).unwrap();
    desktop.launch("/usr/libexec/xdg-permission-store", &[]);
    let mut portal = desktop.command("/usr/libexec/xdg-desktop-portal");
    portal.env("XDG_DESKTOP_PORTAL_DIR", desktop.runtime());
    desktop.spawn(portal.env("XDG_CURRENT_DESKTOP", "test"));
    desktop.await_service("org.freedesktop.portal.Desktop");
    Bench::on(desktop)
}

/// Starts the probe, and gives its outline once it has the focus.
pub async fn probe(bench: &Bench, kind: &str, name: &str) -> String {
    bench.start_probe(kind, name);
    await_focus(bench, &format!("{name} {kind}"));
    bench.snapshot().await
}

pub fn await_focus(bench: &Bench, title: &str) {
    let list = || tokio::runtime::Handle::current().block_on(bench.ok("window_list", json!({})));
    tokio::task::block_in_place(|| {
        eventually(title, || {
            list().contains(&format!("{title}” focused")).then_some(())
        });
    });
}

/// What must hold on every desktop that is reached through the portal.
pub async fn works_by_refs_keys_and_pixels(bench: &Bench) {
    bench.editor("notes.txt").await;
    await_focus(bench, "notes.txt - Mousepad");
    let ascii = "Plain {text}, with\n\tCAPITALS & 123!\n";
    bench.write(ascii).await;
    bench.ok("wait", json!({ "text": "123!" })).await;
    bench.write(AWKWARD).await;
    bench.keys("ctrl+s").await;
    bench.await_file("notes.txt", &format!("{ascii}{AWKWARD}"));

    let seen = probe(bench, "form", "form").await;
    let fields = json!([
        { "ref": ref_of(&seen, "textbox", "Guest"), "value": "Zoë" },
        { "ref": ref_of(&seen, "checkbox", "Breakfast"), "value": true },
    ]);
    bench.ok("desktop_fill", json!({ "fields": fields })).await;
    bench.click(&seen, "button", "Book").await;
    bench.await_log("form", "booked Zoë  hunter2 1 Single True");
    let right_click = json!({ "ref": ref_of(&seen, "button", "Book"), "button": "right" });
    bench
        .refused("mouse_click", right_click, "does not tell where")
        .await;
    bench
        .refused(
            "screenshot",
            json!({ "window": "form" }),
            "does not tell where",
        )
        .await;

    probe(bench, "targets", "probe").await;
    bench.rig.allow("app(desktop)");
    bench.click_corners(json!({})).await;
    assert!(
        bench
            .rig
            .last_dialog()
            .contains("counts as running a command")
    );
    assert_eq!(
        bench.desktop.run("find", &[".", "-name", "Screen*.png"]),
        ""
    );
    assert_eq!(bench.failed_checks().await, [""; 0]);
}

/// Over the `targets` probe, which [`works_by_refs_keys_and_pixels`] leaves on the screen.
pub async fn scrolls_by_notches(bench: &Bench) {
    let down = json!({ "x": 300, "y": 300, "amount": 3 });
    bench.ok("scroll", down).await;
    let log = bench.log("probe");
    let steps = log
        .lines()
        .filter_map(|it| it.strip_prefix("scrolled ")?.parse::<f64>().ok());
    assert_eq!(steps.sum::<f64>(), 3.0, "{log}");
}

#[tokio::test(flavor = "multi_thread")]
async fn apps_are_worked_by_refs_keys_and_pixels() {
    works_by_refs_keys_and_pixels(&start("works")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn gtk_4_is_worked_without_places() {
    crate::toolkits::works_in_gtk_4(&start("works")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_can_reach_deskhands_window_or_a_denied_app() {
    let bench = start("works");
    let seen = probe(&bench, "form", "probe").await;
    let point = json!({ "x": 700, "y": 400 });
    bench.rig.deny("app(probe)");
    for (tool, arguments) in [("screenshot", json!({})), ("mouse_click", point.clone())] {
        bench.refused(tool, arguments, "rules deny is open").await;
    }
    bench.rig.standing().rules.clear();

    // As another process, of which only the lock is known.
    let window = broker_for(&bench.desktop);
    window.announce_window(|| false);
    bench.start_probe("long", "deskhand-app");
    eventually("it to take the focus", || {
        let guest = bench.desktop.find_widget("probe", "text", "")?;
        (!guest.focused).then_some(())
    });
    for tool in ["mouse_click", "mouse_down", "scroll"] {
        bench.refused(tool, point.clone(), "never a target").await;
    }
    let own = json!({ "window": "deskhand-app" });
    bench
        .refused("desktop_snapshot", own, "never a target")
        .await;
    bench
        .refused("key", json!({ "keys": "x" }), "The focus moved")
        .await;
    assert!(!bench.log("deskhand-app").contains("down x"));

    let paused = window.pause().await;
    let book = json!({ "ref": ref_of(&seen, "button", "Book") });
    bench
        .refused("mouse_click", book.clone(), "asking the user")
        .await;
    assert!(!bench.log("probe").contains("booked"));
    paused.resume().await;
    bench.ok("mouse_click", book).await;
    bench.await_log("probe", "booked Nobody  hunter2 1 Single False");
}

#[tokio::test(flavor = "multi_thread")]
async fn where_input_is_dropped_and_captures_are_black_the_tools_and_the_doctor_fail() {
    let bench = start("broken");
    probe(&bench, "form", "probe").await;
    bench
        .refused("screenshot", json!({}), "the picture is empty")
        .await;
    bench
        .refused("type", json!({ "text": "lost" }), "None of it arrived")
        .await;
    let click = bench.rig.ok("mouse_click", json!({ "x": 5, "y": 5 })).await;
    assert!(
        click.summary.ends_with("nothing changed"),
        "{}",
        click.summary
    );
    let failed = bench.failed_checks().await.join("\n");
    for words in [
        "the picture is empty",
        "Clicking: The pointer did not reach the test window",
        "Typing: The keys did not arrive",
    ] {
        assert!(failed.contains(words), "{failed}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_users_no_to_the_desktops_question_is_reported() {
    let bench = start("refuses");
    probe(&bench, "form", "probe").await;
    bench
        .refused("screenshot", json!({}), "did not allow it")
        .await;
    bench
        .refused("type", json!({ "text": "x" }), "did not allow it")
        .await;
    assert_eq!(bench.failed_checks().await.len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn stop_withdraws_the_desktops_question() {
    let bench = start("waits");
    probe(&bench, "form", "probe").await;
    let is_asking = || bench.desktop.home().join("asking").exists();
    meanwhile(
        bench.refused("type", json!({ "text": "x" }), "stopped"),
        || {
            eventually("the question", || is_asking().then_some(()));
            bench.rig.session.cancel.cancel();
        },
    );
    eventually("the question to go", || (!is_asking()).then_some(()));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_window_comes_forward_for_a_question_that_needs_its_focus() {
    let bench = start("shy");
    let sign = bench.desktop.home().join("in-front");
    let in_front = sign.clone();
    bench
        .broker
        .announce_window(move || fs::File::create_new(&in_front).is_ok());
    bench.ok("screenshot", json!({})).await;

    // A no that the desktop remembers must not bring the window forward each time.
    fs::remove_file(&sign).unwrap();
    bench
        .refused("screenshot", json!({}), "did not allow it")
        .await;
    assert!(!sign.exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_yes_is_remembered_across_starts_until_the_user_stops_the_sharing() {
    let desktop = without_a_portal();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/remembering.py");
    desktop.launch("/usr/bin/python3", &[script]);
    desktop.await_service("org.freedesktop.portal.Desktop");
    let (home, point) = (desktop.home(), json!({ "x": 5, "y": 5 }));
    let mut bench = Bench::on(desktop);
    for _ in 0..3 {
        bench = Bench::on(bench.desktop);
        bench.broker.keep_consent_in(home.join("consent"));
        bench.ok("mouse_move", point.clone()).await;
    }
    fs::write(home.join("stopped"), "").unwrap();
    bench
        .refused("mouse_move", point.clone(), "stopped the sharing")
        .await;
    fs::remove_file(home.join("stopped")).unwrap();
    bench.ok("mouse_move", point).await;
    let starts = fs::read_to_string(home.join("starts")).unwrap();
    assert_eq!(starts, "asked\nrestored\nrestored\nasked\n");
}
