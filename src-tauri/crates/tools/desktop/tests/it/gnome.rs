//! On a real, headless GNOME Shell with its own portal. `scripts/suites/gnome-portal` runs it.

use std::{thread, time::Duration};

use deskhand_kit::desktop::{Desktop, eventually};
use serde_json::json;
use zbus::{blocking::Connection, zvariant::OwnedObjectPath};

use crate::{
    bench::Bench,
    broker::meanwhile,
    portal::{await_focus, works_by_refs_keys_and_pixels},
};

const MUTTER: &str = "org.gnome.Mutter.RemoteDesktop";

/// The user's keyboard, through GNOME's own interface and not the portal.
struct Keyboard(Connection, OwnedObjectPath);

impl Keyboard {
    fn plug_in(desktop: &Desktop) -> Self {
        let (bus, path) = (desktop.session_bus(), "/org/gnome/Mutter/RemoteDesktop");
        let session = bus.call_method(Some(MUTTER), path, Some(MUTTER), "CreateSession", &());
        let keyboard = Self(bus, session.unwrap().body().deserialize().unwrap());
        keyboard.call("Start", &());
        keyboard
    }

    fn call(&self, method: &str, args: &(impl serde::Serialize + zbus::zvariant::DynamicType)) {
        let interface = format!("{MUTTER}.Session");
        self.0
            .call_method(
                Some(MUTTER),
                &self.1,
                Some(interface.as_str()),
                method,
                args,
            )
            .unwrap();
    }

    fn tap(&self, key: xkeysym::Keysym) {
        for down in [true, false] {
            self.call("NotifyKeyboardKeysym", &(key.raw(), down));
        }
        thread::sleep(Duration::from_millis(300));
    }
}

fn start() -> (Bench, Keyboard) {
    let mut desktop = Desktop::without_display();
    desktop.start_buses();
    // It will not start without a system bus, and must not be given the real one.
    desktop.set_env(
        "DBUS_SYSTEM_BUS_ADDRESS",
        desktop.env()["DBUS_SESSION_BUS_ADDRESS"].clone(),
    );
    desktop.set_env("XDG_CURRENT_DESKTOP", "GNOME");
    desktop.set_env("XDG_SESSION_TYPE", "wayland");
    desktop.launch("pipewire", &[]);
    desktop.launch("/usr/libexec/xdg-permission-store", &[]);
    let args = [
        "--headless",
        "--wayland",
        "--no-x11",
        "--sm-disable",
        "--virtual-monitor",
        "1280x800",
    ];
    desktop.launch("gnome-shell", &args);
    desktop.await_service("org.gnome.Shell.Screenshot");
    desktop.set_env("WAYLAND_DISPLAY", "wayland-0");
    desktop.launch("/usr/libexec/xdg-desktop-portal-gnome", &[]);
    desktop.await_service("org.freedesktop.impl.portal.desktop.gnome");
    desktop.launch("/usr/libexec/xdg-desktop-portal", &[]);
    desktop.await_service("org.freedesktop.portal.Desktop");
    let keyboard = Keyboard::plug_in(&desktop);
    desktop.wait_for_widget("gnome-shell", "panel", "Overview");
    eventually("the overview to close", || {
        keyboard.tap(xkeysym::Keysym::Escape);
        desktop
            .find_widget("gnome-shell", "panel", "Overview")
            .is_none()
            .then_some(())
    });
    (Bench::on(desktop), keyboard)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs GNOME Shell: run scripts/suites/gnome-portal"]
async fn on_gnome_apps_are_worked_once_the_user_has_agreed() {
    use xkeysym::Keysym as Key;
    let (bench, keyboard) = start();
    let desktop = &bench.desktop;
    meanwhile(bench.ok("screenshot", json!({})), || {
        desktop.wait_for_widget("gnome-shell", "push button", "Allow");
        eventually("Allow to have the focus", || {
            keyboard.tap(Key::Tab);
            desktop
                .find_widget("gnome-shell", "push button", "Allow")
                .filter(|button| button.focused)
        });
        keyboard.tap(Key::Return);
    });
    let first_input = bench.ok("mouse_move", json!({ "x": 600, "y": 400 }));
    meanwhile(first_input, || {
        desktop.wait_for_widget("portal-gnome", "window", "Remote desktop");
        thread::sleep(Duration::from_secs(2));
        // The monitor, the switch for remote interaction, and Share.
        for key in [Key::space, Key::Tab, Key::Tab, Key::space] {
            keyboard.tap(key);
        }
        keyboard.call("NotifyKeyboardKeysym", &(Key::Alt_L.raw(), true));
        keyboard.tap(Key::s);
        keyboard.call("NotifyKeyboardKeysym", &(Key::Alt_L.raw(), false));
    });

    works_by_refs_keys_and_pixels(&bench).await;
    crate::portal::scrolls_by_notches(&bench).await;
    crate::toolkits::works_in_gtk_4(&bench).await;
    crate::toolkits::works_in_chromium(&bench).await;
    crate::toolkits::sorts_in_thunar(&bench).await;

    bench
        .ok("window_focus", json!({ "window": "mousepad" }))
        .await;
    bench.keys("ctrl+a").await;
    bench.write("back").await;
    bench.keys("ctrl+s").await;
    bench.await_file("notes.txt", "back");
    await_focus(&bench, "notes.txt - Mousepad");

    // The overview starts whatever is typed into it.
    meanwhile(
        bench.refused(
            "type",
            json!({ "text": "a".repeat(20_000) }),
            "The focus moved",
        ),
        || {
            eventually("the first key", || {
                let text = desktop.find_widget("mousepad", "text", "")?.text;
                text.starts_with("backa").then_some(())
            });
            let (shell, path) = (Some("org.gnome.Shell"), "/org/gnome/Shell");
            let open = (
                "org.gnome.Shell",
                "OverviewActive",
                zbus::zvariant::Value::from(true),
            );
            keyboard
                .0
                .call_method(
                    shell,
                    path,
                    Some("org.freedesktop.DBus.Properties"),
                    "Set",
                    &open,
                )
                .unwrap();
        },
    );
}
