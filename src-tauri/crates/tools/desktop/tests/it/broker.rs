//! The assistant cannot operate itself, and the user comes first.

use std::{fs, thread, time::Duration};

use deskhand_kit::desktop::eventually;
use deskhand_tools_desktop::Broker;
use serde_json::json;
use tokio::runtime::Handle;

use crate::bench::{Bench, broker_for, ref_of};

const SIGN: &str = "The assistant is driving";

/// Runs a call while the user does something.
pub fn meanwhile<T>(call: impl Future<Output = T>, user: impl FnOnce() + Send) -> T {
    let runtime = Handle::current();
    tokio::task::block_in_place(|| {
        thread::scope(|scope| {
            scope.spawn(|| {
                let _inside = runtime.enter();
                user();
            });
            runtime.block_on(call)
        })
    })
}

/// By the server's own account, whatever the app has got round to.
fn shift_is_down(bench: &Bench) -> bool {
    let query = "from gi.repository import Gdk; print(int(Gdk.get_default_root_window().get_pointer().mask) & 1)";
    let query = format!("import gi; gi.require_version('Gdk', '3.0'); {query}");
    bench
        .desktop
        .run("/usr/bin/python3", &["-c", &query])
        .trim()
        == "1"
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dialog_of_any_deskhand_ends_input_lifts_the_keys_and_refuses_more() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let book = ref_of(&bench.snapshot().await, "button", "Book");
    // It shares only the lock files with the bench's broker, as another process does.
    let others: [Broker; 2] = [broker_for(&bench.desktop), bench.broker.clone()];
    for asker in others {
        let mut paused = None;
        let holding = bench.refused(
            "hold_key",
            json!({ "keys": "shift", "duration": 30 }),
            "asking the user",
        );
        meanwhile(holding, || {
            eventually("the key to go down", || shift_is_down(&bench).then_some(()));
            paused = Some(Handle::current().block_on(asker.pause()));
            assert!(!shift_is_down(&bench));
        });
        for (tool, arguments) in [
            ("type", json!({ "text": "x" })),
            ("key", json!({ "keys": "x" })),
            ("mouse_click", json!({ "ref": book })),
            ("mouse_move", json!({ "ref": book })),
            ("window_focus", json!({ "window": "probe" })),
            ("app_launch", json!({ "name": "mousepad" })),
        ] {
            bench.refused(tool, arguments, "asking the user").await;
        }
        paused.unwrap().resume().await;
    }
    bench.write("y").await;
    bench.await_log("probe", "down y");
    assert!(!bench.log("probe").contains("down x") && !bench.log("probe").contains("booked"));
}

#[tokio::test]
async fn a_dialog_lifts_a_held_button_and_gives_the_focus_back() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let (x, y) = bench
        .desktop
        .wait_for_widget("probe", "label", "Just words")
        .centre();
    bench.ok("mouse_down", json!({ "x": x, "y": y })).await;
    bench.await_log("probe", "button-press 1");
    assert!(!bench.log("probe").contains("button-release"));

    let paused = bench.broker.pause().await;
    bench.await_log("probe", "button-release 1");
    bench.probe("long", "deskhand-app");
    paused.resume().await;
    bench.desktop.wait_for_active("probe form");
    bench.refused("mouse_up", json!({}), "not down").await;
}

#[tokio::test]
async fn deskhands_own_windows_are_never_a_target_nor_in_a_picture() {
    let bench = Bench::start();
    bench.probe("form", "deskhand-app");
    let own = bench.desktop.wait_for_window("deskhand-app");
    let (x, y) = bench
        .desktop
        .wait_for_widget("deskhand-app", "push button", "Book")
        .centre();
    for (tool, arguments) in [
        ("mouse_click", json!({ "x": x, "y": y })),
        (
            "mouse_drag",
            json!({ "x": 1, "y": 1, "to_x": x, "to_y": y }),
        ),
        ("scroll", json!({})),
        ("type", json!({ "text": "x" })),
        ("key", json!({ "keys": "Return" })),
        ("desktop_snapshot", json!({ "window": own.id })),
        ("screenshot", json!({ "window": "deskhand-app" })),
        ("window_focus", json!({ "window": "form" })),
        ("wait", json!({ "text": "Book" })),
    ] {
        bench.refused(tool, arguments, "never a target").await;
    }
    assert!(bench.rig.questions().is_empty() && bench.log("deskhand-app").is_empty());
    assert!(
        bench
            .ok("window_list", json!({}))
            .await
            .starts_with("No window")
    );
    let shot = bench.rig.ok("screenshot", json!({})).await;
    assert_eq!(
        bench.picture(&shot).get_pixel(x as u32, y as u32).0,
        [128; 3]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn keys_never_follow_the_focus_into_deskhands_window() {
    let bench = Bench::start();
    bench.probe("long", "deskhand-app");
    bench.probe("form", "probe");
    bench
        .refused(
            "key",
            json!({ "keys": format!("alt+F4{}", " x".repeat(60)), "duration": 0.5 }),
            "The focus moved",
        )
        .await;
    bench.desktop.wait_for_active("deskhand-app");
    assert!(!bench.log("deskhand-app").contains("down x"));
}

#[tokio::test(flavor = "multi_thread")]
async fn stop_ends_typing_and_lifts_the_keys() {
    let mut bench = Bench::start();
    bench.probe("form", "probe");
    let typed = |bench: &Bench| bench.log("probe").matches("down a").count();
    let mut at_stop = 0;
    meanwhile(
        bench.refused(
            "type",
            json!({ "text": "a".repeat(20_000) }),
            "The user stopped",
        ),
        || {
            bench.await_log("probe", "down a");
            bench.rig.session.cancel.cancel();
            at_stop = typed(&bench);
        },
    );
    bench.desktop.keys("z");
    bench.await_log("probe", "down z");
    // No more than was already on its way.
    assert!(typed(&bench) <= at_stop + 17);

    bench.rig.session.cancel = Default::default();
    meanwhile(
        bench.refused(
            "hold_key",
            json!({ "keys": "shift", "duration": 30 }),
            "The user stopped",
        ),
        || {
            eventually("the key to go down", || shift_is_down(&bench).then_some(()));
            bench.rig.session.cancel.cancel();
        },
    );
    assert!(!shift_is_down(&bench));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sign_shows_while_it_drives_and_the_users_escape_stops_it() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    assert_eq!(bench.desktop.find_window(SIGN), None);
    bench.keys("Escape").await;
    assert!(!bench.rig.session.cancel.is_cancelled());
    meanwhile(
        bench.refused(
            "type",
            json!({ "text": "a".repeat(20_000) }),
            "The user stopped",
        ),
        || {
            bench.await_log("probe", "down a");
            bench.desktop.wait_for_window(SIGN);
            bench.desktop.keys("Escape");
        },
    );
    eventually("the sign to go", || {
        bench.desktop.find_window(SIGN).is_none().then_some(())
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn the_users_mouse_pauses_typing_and_their_keys_end_it() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let typed = || bench.log("probe").matches("down a").count();
    meanwhile(
        bench.refused(
            "type",
            json!({ "text": "a".repeat(20_000) }),
            "The user took over",
        ),
        || {
            bench.await_log("probe", "down a");
            // It keeps still for as long as the mouse does not.
            let paused_at = eventually("the typing to pause", || {
                let before = typed();
                for _ in 0..10 {
                    bench.desktop.xdotool(&[
                        "mousemove_relative",
                        "--",
                        "1",
                        "0",
                        "mousemove_relative",
                        "--",
                        "-1",
                        "0",
                    ]);
                    thread::sleep(Duration::from_millis(40));
                }
                (typed() == before).then_some(before)
            });
            eventually("the typing to go on", || {
                (typed() > paused_at + 20).then_some(())
            });
            bench.desktop.keys("z");
        },
    );
    fs::write(bench.file("probe.log"), "").unwrap();
    bench.write("b").await;
    bench.await_log("probe", "down b");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_click_that_the_window_manager_holds_back_is_waited_for() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let book = ref_of(&bench.snapshot().await, "button", "Book");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/slow_manager.py");
    bench.desktop.launch("/usr/bin/python3", &[script]);
    let holding = bench.desktop.home().join("holding");
    eventually("the grab", || holding.exists().then_some(()));
    let before = bench.log("probe");
    bench.ok("mouse_click", json!({ "ref": book })).await;
    assert_ne!(bench.log("probe"), before);
}
