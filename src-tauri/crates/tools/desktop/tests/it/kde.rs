//! On a real, headless KWin with KDE's own portal. `scripts/suites/kde-portal` runs it.

use std::{env::consts::ARCH, fs};

use deskhand_kit::desktop::{Desktop, eventually};
use serde_json::json;

use crate::{
    bench::Bench,
    portal::{await_focus, scrolls_by_notches, works_by_refs_keys_and_pixels},
    toolkits::{works_in_chromium, works_in_gtk_4},
};

fn start() -> Bench {
    let mut desktop = Desktop::without_display();
    desktop.start_buses();
    // It must not be given the real system bus.
    let bus = desktop.env()["DBUS_SESSION_BUS_ADDRESS"].clone();
    desktop.set_env("DBUS_SYSTEM_BUS_ADDRESS", bus);
    desktop.set_env("XDG_CURRENT_DESKTOP", "KDE");
    desktop.set_env("XDG_SESSION_TYPE", "wayland");
    // Its portal fails a screenshot that it cannot save there.
    fs::create_dir(desktop.home().join("Pictures")).unwrap();
    desktop.launch("pipewire", &[]);
    desktop.launch("/usr/libexec/xdg-permission-store", &[]);
    // KWin finds in this list which programs may send input, and KGlobalAccel takes Alt+Tab.
    desktop.run("kbuildsycoca5", &[]);
    // The installed file asks for a capability that containers lack and that it does not need.
    let kwin = desktop.runtime().join("kwin_wayland");
    fs::copy("/usr/bin/kwin_wayland", &kwin).unwrap();
    let args = "--virtual --width 1280 --height 800 --no-lockscreen --socket wayland-0";
    desktop.launch(kwin.to_str().unwrap(), &args.split(' ').collect::<Vec<_>>());
    desktop.await_service("org.kde.KWin");
    eventually("its socket", || {
        desktop.runtime().join("wayland-0").exists().then_some(())
    });
    desktop.set_env("WAYLAND_DISPLAY", "wayland-0");
    desktop.set_env("QT_QPA_PLATFORM", "wayland");
    desktop.launch(
        &format!("/usr/lib/{ARCH}-linux-gnu/libexec/xdg-desktop-portal-kde"),
        &[],
    );
    desktop.await_service("org.freedesktop.impl.portal.desktop.kde");
    desktop.launch("/usr/libexec/xdg-desktop-portal", &[]);
    desktop.await_service("org.freedesktop.portal.Desktop");
    Bench::on(desktop)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs KWin: run scripts/suites/kde-portal"]
async fn on_kde_apps_are_worked_by_refs_keys_and_pixels() {
    let bench = start();
    works_by_refs_keys_and_pixels(&bench).await;
    scrolls_by_notches(&bench).await;
    works_in_gtk_4(&bench).await;
    works_in_chromium(&bench).await;
    bench
        .ok("window_focus", json!({ "window": "mousepad" }))
        .await;
    await_focus(&bench, "notes.txt - Mousepad");
}
