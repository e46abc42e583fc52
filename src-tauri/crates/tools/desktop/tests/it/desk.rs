//! A desk of the assistant's own, beside the user's desktop.

use deskhand_protocol::BrowserInput;
use serde_json::json;
use tokio::runtime::Handle;

use crate::{
    bench::{Bench, ref_of},
    broker::meanwhile,
};

#[tokio::test(flavor = "multi_thread")]
async fn nothing_done_there_reaches_the_users_desktop_even_while_a_dialog_is_open() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let book = ref_of(&bench.snapshot().await, "button", "Book");
    let (x, y) = bench
        .desktop
        .wait_for_widget("probe", "push button", "Book")
        .centre();
    let pointer = bench.desktop.xdotool(&["getmouselocation"]);

    bench.ok("own_desk", json!({})).await;
    let _dialog = bench.broker.pause().await;
    let seen = bench.editor("notes.txt").await;
    assert!(
        bench
            .rig
            .last_dialog()
            .contains("on the assistant's own desk")
    );
    bench
        .refused("mouse_click", json!({ "ref": book }), "There is no ref")
        .await;
    bench
        .refused(
            "window_focus",
            json!({ "window": "probe" }),
            "No window matches",
        )
        .await;
    bench.ok("mouse_click", json!({ "x": x, "y": y })).await;
    bench.ok("scroll", json!({})).await;
    bench.write("Zoë 日本語\n").await;
    let menu = bench.click(&seen, "menu", "File").await;
    bench.click(&menu, "menuitem", "Save").await;
    bench.await_file("notes.txt", "Zoë 日本語\n");

    let replace =
        bench.keys("ctrl+r").await + &bench.ok("wait", json!({ "text": "Match case" })).await;
    let setting = json!([{ "ref": ref_of(&replace, "checkbox", "Match case"), "value": true }]);
    bench.ok("desktop_fill", json!({ "fields": setting })).await;

    assert_eq!(bench.log("probe"), "");
    assert_eq!(bench.desktop.xdotool(&["getmouselocation"]), pointer);
    assert_eq!(bench.desktop.windows().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn taking_over_ends_the_assistants_typing_and_only_then_is_the_users_input_taken() {
    let bench = Bench::start();
    bench.ok("own_desk", json!({})).await;
    bench.editor("notes.txt").await;
    let (desks, runtime) = (bench.broker.desks(), Handle::current());
    let keys = |keys: &str| BrowserInput::Keys { keys: keys.into() };
    assert!(desks.send_input("chat", keys("x")).await.is_err());

    let long = json!({ "text": "a".repeat(20_000) });
    meanwhile(bench.refused("type", long, "The user took over"), || {
        deskhand_kit::desktop::eventually("the first key", || {
            let titles = runtime.block_on(desks.windows("chat"));
            titles[0].starts_with('*').then_some(())
        });
        runtime.block_on(desks.take_over("chat")).unwrap();
    });
    let (x, y) = (f64::MAX, -1.0);
    for input in [
        keys("ctrl+a"),
        BrowserInput::Text {
            text: "Grüße\n".into(),
        },
        keys("Unidentified"),
        keys("Escape"),
        BrowserInput::Wheel {
            x,
            y,
            across: -1e300,
            down: 1e300,
        },
    ] {
        desks.send_input("chat", input).await.unwrap();
    }
    let picture = desks.watch("chat", None).await.unwrap().picture.unwrap();
    assert_eq!((picture.width, picture.height), (1280.0, 800.0));

    desks.hand_back("chat").await.unwrap();
    assert!(bench.keys("ctrl+s").await.contains("has handed it back"));
    bench.await_file("notes.txt", "Grüße\n");
    desks.close("chat").await.unwrap();
    assert_eq!(desks.watch("chat", None).await, None);
}
