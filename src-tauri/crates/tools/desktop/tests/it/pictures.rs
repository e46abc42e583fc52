//! Screenshots, and the coordinates that come from them.

use deskhand_kit::desktop::{Desktop, Options};
use serde_json::json;

use crate::bench::{Bench, broker_for, middle_of};

#[tokio::test]
async fn ten_pixel_corners_are_hit_from_a_shrunk_screenshot_at_scale_one_and_two() {
    for scale in ["1", "2"] {
        let mut desktop = Desktop::with(Options {
            size: (2560, 1000),
            ..Options::default()
        });
        desktop.set_env("GDK_SCALE", scale);
        let bench = Bench::on(desktop);
        bench.probe("targets", "probe");
        assert_eq!(
            bench.click_corners(json!({})).await.dimensions(),
            (1568, 612)
        );
        bench
            .click(&bench.snapshot().await, "button", "Middle")
            .await;
        bench.await_log("probe", "clicked Middle");
    }
}

#[tokio::test]
async fn coordinates_follow_the_latest_monitor_or_region_even_after_a_restart() {
    let mut bench = Bench::sized(1600, 600);
    bench.probe("targets", "probe");
    bench.desktop.run(
        "xrandr",
        &["--setmonitor", "main", "1000/200x600/100+600+0", "screen"],
    );
    bench.desktop.run(
        "xrandr",
        &["--setmonitor", "left", "600/200x600/100+0+0", "none"],
    );
    let position = async |bench: &Bench| bench.rig.ok("mouse_position", json!({})).await.data;
    bench.desktop.xdotool(&["mousemove", "1595", "595"]);
    assert_eq!(position(&bench).await, json!({ "x": 1595, "y": 595 }));
    assert!(
        bench
            .ok("screenshot", json!({}))
            .await
            .contains("Monitor 2 is 588×588 at 0, 0.")
    );
    bench
        .refused("screenshot", json!({ "monitor": 3 }), "from 1 to 2")
        .await;

    bench.ok("screenshot", json!({ "monitor": 1 })).await;
    assert_eq!(position(&bench).await, json!({ "x": 995, "y": 595 }));
    bench
        .refused(
            "mouse_click",
            json!({ "x": 1000, "y": 5 }),
            "x runs from 0 to 999",
        )
        .await;
    bench
        .ok(
            "screenshot",
            json!({ "region": { "x": 900, "y": 500, "width": 500, "height": 500 } }),
        )
        .await;

    deskhand_tools_desktop::register(&mut bench.rig.registry, broker_for(&bench.desktop));
    bench.ok("mouse_move", json!({ "x": 20, "y": 30 })).await;
    assert!(
        bench
            .desktop
            .xdotool(&["getmouselocation"])
            .starts_with("x:1520 y:530")
    );
}

#[tokio::test]
async fn a_windows_picture_hides_other_apps_and_holds_after_the_window_moves() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    bench.probe("long", "other");
    let place = |title: &str, x: &str, y: &str| {
        let window = bench.desktop.wait_for_window(title).id.to_string();
        bench
            .desktop
            .xdotool(&["windowmove", "--sync", &window, x, y]);
    };
    place("probe form", "100", "100");
    place("other long", "120", "300");
    let (x, y) = bench
        .desktop
        .wait_for_widget("probe", "label", "Just words")
        .centre();
    let shot = bench
        .rig
        .ok("screenshot", json!({ "window": "probe", "marks": true }))
        .await;
    let picture = bench.picture(&shot);
    assert!(
        shot.text.contains("not yours to see: other") && shot.text.contains("button \"Book\" [e"),
        "{}",
        shot.text
    );
    assert_eq!(picture.get_pixel(100, 260).0, [128; 3]);
    assert!(middle_of(&picture, [0, 120, 60]).is_some());

    place("probe form", "110", "200");
    let area = &shot.data["area"];
    let (x, y) = (
        i64::from(x) - area["x"].as_i64().unwrap(),
        i64::from(y) - area["y"].as_i64().unwrap(),
    );
    bench.ok("mouse_click", json!({ "x": x, "y": y })).await;
    bench.await_log("probe", "button-press 1");

    bench.rig.deny("app(probe)");
    let whole = bench.rig.ok("screenshot", json!({})).await;
    assert_eq!(bench.picture(&whole).get_pixel(300, 300).0, [128; 3]);
    let list = bench.ok("window_list", json!({})).await;
    assert!(
        list.contains("other long") && !list.contains("probe"),
        "{list}"
    );
}
