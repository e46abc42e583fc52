use deskhand_kit::desktop::eventually;
use serde_json::json;

use crate::bench::{Bench, ref_of};

/// With more characters outside any layout than a keyboard has spare keys.
pub const AWKWARD: &str = "Zoë said: \"ÄÖÜß @{[]}\\|~^`'€\"\n\tyz YZ 1234 !?\n\nПривет, съешь ещё этих булок 日本語の文章を入力します 🙂👍\nend";

#[tokio::test]
async fn typing_is_exact_under_any_layout_and_leaves_the_keyboard_as_it_was() {
    let bench = Bench::start();
    bench.editor("notes.txt").await;
    let keyboard = || {
        bench
            .desktop
            .run("sh", &["-c", "xmodmap -pke; xset q | grep 'LED mask'"])
    };
    for (layout, first) in [
        ("us", "Caps_Lock"),
        ("de", "Shift_L"),
        ("fr", "Shift_L"),
        ("us,ru", "Menu"),
    ] {
        bench.desktop.run(
            "setxkbmap",
            &["-layout", layout, "-option", "grp:menu_toggle"],
        );
        bench
            .desktop
            .keys(if first == "Menu" { "135" } else { first });
        let before = keyboard();
        let text = format!("{layout}\r\n{AWKWARD}");
        bench.keys("ctrl+a BackSpace").await;
        let report = bench.write(&text).await;
        assert!(!report.contains("does not hold"), "{layout}: {report}");
        bench.keys("Ctrl+S").await;
        bench.await_file("notes.txt", &text.replace("\r\n", "\n"));
        assert_eq!(keyboard(), before, "{layout}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn typing_ends_when_the_focus_moves_and_does_not_start_after_it_has() {
    let bench = Bench::start();
    bench.probe("form", "other");
    bench.probe("form", "probe");
    let other = bench.desktop.wait_for_window("other form");
    let steal = || {
        bench.await_log("probe", "down a");
        bench.desktop.activate(&other);
    };
    let typing = bench.refused(
        "type",
        json!({ "text": "a".repeat(20_000) }),
        "The focus moved",
    );
    crate::broker::meanwhile(typing, steal);
    // X has no way to check the focus and press a key in one step.
    assert!(bench.log("other").matches("down a").count() <= 1);

    bench.ok("window_focus", json!({ "window": "probe" })).await;
    bench.desktop.activate(&other);
    bench
        .refused(
            "type",
            json!({ "text": "b" }),
            "The focus has moved from probe to other",
        )
        .await;
    bench
        .ok("window_focus", json!({ "window": other.id }))
        .await;
    bench.write("c").await;
    bench.await_log("other", "down c");
    assert!(!bench.log("other").contains("down b"));
}

#[tokio::test]
async fn a_field_that_alters_the_text_is_reported_and_bad_input_sends_nothing() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    bench
        .refused("type", json!({ "text": "a\u{1b}" }), "U+001B")
        .await;
    bench
        .refused(
            "type",
            json!({ "text": "a".repeat(20_001) }),
            "At most 20000",
        )
        .await;
    bench
        .refused(
            "type",
            json!({ "text": "a", "ref": "e999" }),
            "Call desktop_snapshot",
        )
        .await;
    bench
        .refused(
            "key",
            json!({ "keys": "a ctrl+nope" }),
            "`nope` is not a key",
        )
        .await;
    bench
        .refused(
            "hold_key",
            json!({ "keys": "a", "duration": -1 }),
            "from 0 to 30",
        )
        .await;
    assert_eq!(bench.log("probe"), "");

    let code = ref_of(&bench.snapshot().await, "textbox", "Code");
    let report = bench
        .ok("type", json!({ "ref": code, "text": 123456 }))
        .await;
    assert!(
        report.contains("value=\"1234\"") && report.contains("does not hold the text"),
        "{report}"
    );

    let held = bench
        .ok("hold_key", json!({ "keys": "Left", "duration": 1.2 }))
        .await;
    eventually("the key to repeat", || {
        (bench.log("probe").matches("down Left").count() > 1).then_some(())
    });
    assert!(
        bench.log("probe").ends_with("up Left\n")
            && held.starts_with("Pressed Left for 1.2 s in probe.")
    );
}

#[tokio::test]
async fn no_key_follows_one_that_switches_windows() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    bench
        .refused(
            "key",
            json!({ "keys": "alt+Tab Return" }),
            "Use window_focus",
        )
        .await;
}

#[tokio::test]
async fn what_goes_into_a_password_field_becomes_one_of_the_chats_secrets() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let seen = bench.snapshot().await;
    let field = |name| ref_of(&seen, "textbox", name);
    let fields = json!([{ "ref": field("Guest"), "value": "Ada" }, { "ref": field("Secret"), "value": "filled" }]);
    bench.ok("desktop_fill", json!({ "fields": fields })).await;
    bench.write("focused").await;
    bench.keys("a b Home").await;
    bench
        .ok(
            "type",
            json!({ "ref": field("Code"), "text": "12\ttabbed" }),
        )
        .await;
    bench
        .ok("type", json!({ "ref": field("Guest"), "text": "Eve" }))
        .await;
    bench
        .rig
        .answer_with(|_| deskhand_tool::Answer::Deny(String::new()));
    let denied = json!({ "ref": field("Secret"), "text": "denied" });
    bench.refused("type", denied, "denied").await;
    assert_eq!(
        bench.rig.session.secrets.values(),
        ["filled", "focused", "a b Home", "ab", "tabbed", "denied"]
    );
}
