//! On a headless sway.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use deskhand_kit::desktop::{Desktop, eventually};
use serde_json::json;

use crate::{bench::Bench, broker::meanwhile, typing::AWKWARD};

fn sway(outputs: &str) -> Bench {
    let mut desktop = Desktop::without_display();
    desktop.start_buses();
    let socket = start_sway(&mut desktop, "headless", outputs);
    desktop.set_env("SWAYSOCK", socket);
    Bench::on(desktop)
}

/// Gives its socket.
pub fn start_sway(desktop: &mut Desktop, backend: &str, outputs: &str) -> String {
    let (config, runtime) = (
        desktop.runtime().join("config"),
        desktop.runtime().join("sway"),
    );
    fs::write(
        &config,
        format!("xwayland disable\nswaybg_command -\n{outputs}\n"),
    )
    .unwrap();
    fs::create_dir(&runtime).unwrap();
    let mut sway = desktop.command("setpriv");
    // Sway refuses to run as root.
    if desktop.run("id", &["-u"]).trim() == "0" {
        sway.args(["--reuid", "65534", "--regid", "65534", "--clear-groups"]);
        for folder in runtime.ancestors().take(3) {
            fs::set_permissions(folder, fs::Permissions::from_mode(0o777)).unwrap();
        }
    }
    let (socket, display) = (runtime.join("ipc"), runtime.join("wayland-1"));
    sway.args(["sway", "--config"])
        .arg(config)
        .stdin(Stdio::null())
        .env("XDG_RUNTIME_DIR", &runtime)
        .env("SWAYSOCK", &socket);
    sway.env("WLR_HEADLESS_OUTPUTS", outputs.lines().count().to_string());
    desktop.spawn(sway.envs([
        ("WLR_BACKENDS", backend),
        ("WLR_RENDERER", "pixman"),
        ("WLR_LIBINPUT_NO_DEVICES", "1"),
    ]));
    eventually("sway", || {
        (socket.exists() && display.exists()).then_some(())
    });
    desktop.set_env("WAYLAND_DISPLAY", display.to_str().unwrap());
    socket.to_str().unwrap().into()
}

#[tokio::test]
async fn text_is_typed_exactly_and_saved_through_a_menu() {
    let bench = sway("output HEADLESS-1 resolution 1000x700");
    let seen = bench.editor("notes.txt").await;
    bench.write(AWKWARD).await;
    let menu = bench.click(&seen, "menu", "File").await;
    bench.click(&menu, "menuitem", "Save").await;
    bench.await_file("notes.txt", AWKWARD);
    bench.keys("ctrl+a").await;
    bench.write("replaced").await;
    bench.keys("ctrl+s").await;
    bench.await_file("notes.txt", "replaced");
    assert_eq!(bench.failed_checks().await, [""; 0]);
}

#[tokio::test]
async fn corners_are_hit_on_a_turned_monitor_at_150_percent_left_of_the_first() {
    let bench = sway(
        "output HEADLESS-1 resolution 900x1500 transform 90 scale 1.5 position -1000 -40\noutput HEADLESS-2 resolution 600x400 position 0 0",
    );
    bench
        .desktop
        .run("swaymsg", &["focus", "output", "HEADLESS-1"]);
    bench.start_probe("targets", "probe");
    eventually("the probe", || {
        bench.desktop.find_widget("probe", "push button", "Middle")
    });
    eventually("its window", || {
        bench
            .desktop
            .run("swaymsg", &["-t", "get_tree"])
            .contains("probe targets")
            .then_some(())
    });
    bench.click_corners(json!({})).await;
    bench
        .click(&bench.snapshot().await, "button", "Middle")
        .await;
    bench.await_log("probe", "clicked Middle");
}

#[tokio::test]
async fn a_wayland_desktop_that_cannot_be_driven_fails_visibly_and_x11_does_not_stand_in() {
    let mut desktop = Desktop::start();
    desktop.set_env("WAYLAND_DISPLAY", "wayland-0");
    let bench = Bench::on(desktop);
    for (tool, arguments) in [
        ("screenshot", json!({})),
        ("type", json!({ "text": "a" })),
        ("mouse_click", json!({ "x": 1, "y": 1 })),
    ] {
        bench
            .refused(
                tool,
                arguments,
                "cannot see or operate this Wayland desktop",
            )
            .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sign_shows_while_it_drives_and_the_stop_key_stops_it() {
    let bench = sway("output HEADLESS-1 resolution 1000x700");
    // Its amber dot.
    let has_sign = || {
        let pixel = bench
            .desktop
            .run("sh", &["-c", "grim -g '325,18 1x1' - | convert - txt:"]);
        pixel.contains("#FFB020")
    };
    assert!(!has_sign());
    bench.editor("notes.txt").await;
    meanwhile(
        bench.refused(
            "type",
            json!({ "text": "a".repeat(20_000) }),
            "The user stopped",
        ),
        || {
            eventually("the typing", || {
                let editor = bench.desktop.find_widget("mousepad", "text", "");
                editor.filter(|editor| editor.text.contains("aaa"))
            });
            eventually("the sign", || has_sign().then_some(()));
            bench
                .desktop
                .run("wtype", &["-M", "ctrl", "-M", "alt", "-k", "Escape"]);
        },
    );
    eventually("the sign to go", || (!has_sign()).then_some(()));
}
