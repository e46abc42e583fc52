//! A model that sees gets pictures where the outline is blind.

use deskhand_kit::desktop::Desktop;
use deskhand_tool::Sight;
use serde_json::json;

use crate::bench::{Bench, middle_of};

fn treeless(sight: Sight) -> Bench {
    let mut desktop = Desktop::start();
    desktop.set_env("NO_AT_BRIDGE", "1");
    let mut bench = Bench::on(desktop);
    bench.rig.session.sight = sight;
    bench
}

#[tokio::test]
async fn a_window_without_a_tree_comes_as_a_picture_and_a_grid_is_pointed_on() {
    let bench = treeless(Sight::Grid);
    bench.start_probe("targets", "probe");
    bench.desktop.wait_for_active("probe targets");
    bench.ok("wait", json!({ "duration": 1 })).await;
    let seen = bench.rig.ok("desktop_snapshot", json!({})).await;
    assert!(
        seen.text.contains("from 0 to 999") && !seen.text.contains("Middle"),
        "{}",
        seen.text
    );
    assert!(middle_of(&bench.picture(&seen), [255, 0, 255]).is_some());

    let zoom = json!({ "zoom": { "x": 900, "y": 900, "width": 100, "height": 100 } });
    let near = bench.picture(&bench.rig.ok("screenshot", zoom).await);
    let magenta = near.pixels().filter(|it| it.0 == [255, 0, 255]).count();
    assert!(magenta > 1000, "a hundred pixels became {magenta}");
    let report = bench
        .rig
        .ok("mouse_click", json!({ "x": 997, "y": 996 }))
        .await;
    bench.await_log("probe", "hit magenta");
    assert_eq!(report.images.len(), 1);
    bench.ok("mouse_click", json!({ "x": 500, "y": 500 })).await;
    bench.await_log("probe", "clicked Middle");
}

#[tokio::test]
async fn a_model_that_cannot_see_gets_each_windows_own_words() {
    let bench = treeless(Sight::Blind);
    bench.start_probe("odd", "probe");
    bench.desktop.wait_for_active("probe odd");
    let report = bench
        .rig
        .ok("mouse_click", json!({ "on": "Compute" }))
        .await;
    assert!(
        report.images.is_empty() && report.text.contains("Worked out"),
        "{}",
        report.text
    );
    let seen = bench
        .ok("desktop_snapshot", json!({ "window": "probe odd" }))
        .await;
    let (dialog, behind) = seen.rsplit_once("window \"probe odd\"").unwrap();
    assert!(
        dialog.contains("Worked out") && !behind.contains("Worked"),
        "{seen}"
    );
}

#[tokio::test]
async fn an_outline_says_where_it_is_blind() {
    let mut bench = Bench::start();
    bench.rig.session.sight = Sight::Pixels;
    bench.probe("odd", "probe");
    let seen = bench.rig.ok("desktop_snapshot", json!({})).await;
    assert!(
        seen.text.contains("pixels-only") && seen.images.len() == 1,
        "{}",
        seen.text
    );
    assert!(
        bench
            .rig
            .ok("mouse_click", json!({ "on": "Pear" }))
            .await
            .images
            .is_empty()
    );
}

#[tokio::test]
async fn a_step_that_worked_on_a_canvas_ends_with_a_picture() {
    let mut bench = Bench::start();
    bench.rig.session.sight = Sight::Pixels;
    bench.probe("odd", "probe");
    let calls = [json!({ "role": "canvas" }), json!("Pear")]
        .map(|on| bench.rig.new_call("mouse_click", json!({ "on": on })));
    let (registry, session) = (&bench.rig.registry, &bench.rig.session);
    let done = registry.call_all(session, &calls).await.unwrap();
    assert_eq!([done[0].images.len(), done[1].images.len()], [0, 1]);
}
