use serde_json::json;

use crate::bench::{Bench, nodes};

#[tokio::test]
async fn every_button_count_and_drag_arrives() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    let (x, y) = bench
        .desktop
        .wait_for_widget("probe", "label", "Just words")
        .centre();
    for (button, count, line) in [
        ("right", 1, "button-press 3"),
        ("middle", 2, "2button-press 2"),
        ("left", 3, "3button-press 1"),
    ] {
        bench
            .ok(
                "mouse_click",
                json!({ "x": x, "y": y, "button": button, "count": count }),
            )
            .await;
        bench.await_log("probe", line);
    }
    bench
        .refused(
            "mouse_click",
            json!({ "x": x, "y": y, "count": 4 }),
            "1, 2 or 3",
        )
        .await;
    bench
        .refused("mouse_click", json!({ "x": x }), "both x and y")
        .await;

    let slider = bench.desktop.wait_for_widget("probe", "slider", "");
    let (left, right, y) = (
        slider.x + 12,
        slider.x + slider.width - 2,
        slider.y + slider.height - 16,
    );
    let floor = |report: &str| {
        nodes(report)
            .into_iter()
            .find(|node| node.role == "slider")
            .and_then(|node| node.value)
    };
    let dragged = bench
        .ok(
            "mouse_drag",
            json!({ "x": left, "y": y, "to_x": right, "to_y": y }),
        )
        .await;
    assert_eq!(floor(&dragged).as_deref(), Some("100"), "{dragged}");

    bench
        .ok("mouse_down", json!({ "x": right - 10, "y": y }))
        .await;
    let moved = bench
        .ok("mouse_move", json!({ "x": left - 12, "y": y }))
        .await;
    bench.ok("mouse_up", json!({})).await;
    // A slider that has been held for a while moves in finer steps.
    assert!(
        floor(&moved).unwrap().parse::<u8>().unwrap() < 90,
        "{moved}"
    );
    assert_eq!(
        floor(&bench.ok("mouse_move", json!({ "x": right, "y": y })).await),
        None
    );
}
