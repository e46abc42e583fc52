//! The app around the chat: tray, notifications, one instance, menus, and the window's place.

use std::{fs, path::Path};

use deskhand_kit::{
    app::{APP, App},
    caps::family,
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, say},
    programs::{Ran, program},
};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::{held, settings_file, show};

fn is_shown(desktop: &Desktop) -> bool {
    desktop.windows().iter().any(|it| it.title == "Deskhand")
}

/// A child that has ended stays a zombie until the test's desktop is dropped.
fn wait_for_end(process: &str) {
    eventually("the app to end", || {
        (!Path::new(&format!("/proc/{process}/exe")).exists()).then_some(())
    });
}

fn process_of(desktop: &Desktop) -> String {
    let window = desktop.wait_for_window("Deskhand").id.to_string();
    desktop.xdotool(&["getwindowpid", &window])
}

fn wait_for_tray(app: &App<'_>, there: bool) {
    eventually("the app to notice the tray", || {
        app.invoke("shell", json!({ "request": { "request": "refresh" } }));
        (app.reply()["value"]["has_tray"] == there).then_some(())
    });
}

#[test]
fn closed_into_the_tray_a_chat_goes_on_and_notifies() {
    let desktop = Desktop::start();
    let (go, question) = held(call(
        "ask_user",
        json!({ "question": "Which <b>year</b>?" }),
    ));
    let (finish, answer) = held(say("It was **1969**."));
    let model = ScriptedModel::start([question, answer]);
    let app = App::open(&desktop, &model.options());
    let process = process_of(&desktop);
    // A panel may start after the app.
    let tray = desktop.start_tray();
    wait_for_tray(&app, true);
    app.send("Moon");
    app.close();
    desktop.wait_for_notification("Deskhand is still running");
    assert_eq!(tray.status(), "Active");

    go.send(()).unwrap();
    let asked = desktop.wait_for_notification("waiting for your answer");
    assert_eq!(asked.body, "Which &lt;b&gt;year&lt;/b&gt;?");
    eventually("the icon to call", || {
        (tray.status() == "NeedsAttention").then_some(())
    });
    tray.choose("Waiting for you: Moon");
    desktop.wait_for_active("Deskhand");
    app.fill("textarea[aria-label=Message]", "The first\u{E007}");

    // The window is in front, but shows another chat.
    desktop.keys("ctrl+n");
    app.wait_for("[aria-label=Examples]");
    finish.send(()).unwrap();
    assert_eq!(
        desktop.wait_for_notification("Finished: ").body,
        "It was 1969."
    );

    app.close();
    tray.click();
    app.window();
    drop(tray);
    wait_for_tray(&app, false);
    app.quit();
    wait_for_end(&process);
}

#[test]
fn quitting_takes_the_window_away_before_what_runs_has_ended() {
    let desktop = Desktop::start();
    desktop.deskhand(&["rules", "allow", "sandboxed"]).exits(0);
    let job = json!({ "command": "sleep 600", "run_in_background": true });
    let model = ScriptedModel::start([call("shell", job), say("It runs.")]);
    let app = App::open(&desktop, &model.options());
    let process = process_of(&desktop);
    app.send("Start it");
    app.wait_for_text("It runs.");

    // Deskhand waits for the job's keeper, which cannot end while it is stopped.
    let mut keepers = family(process.parse().unwrap());
    keepers.retain(|id| fs::read(format!("/proc/{id}/comm")).is_ok_and(|name| name == b"keeper\n"));
    let signal = |signal| {
        for id in &keepers {
            kill_process(Pid::from_raw(*id as i32).unwrap(), signal).unwrap();
        }
    };
    signal(Signal::STOP);
    app.close();
    let was_running = Path::new(&format!("/proc/{process}/exe")).exists();
    signal(Signal::CONT);
    assert!(was_running);
    wait_for_end(&process);
}

#[test]
fn a_click_on_a_notification_opens_its_chat() {
    let desktop = Desktop::start();
    let (finish, answer) = held(say("All sorted."));
    let model = ScriptedModel::start([answer]);
    let app = App::open(&desktop, &model.options());
    app.send("Sort");
    app.wait_for("[data-state=thinking]");
    app.click("New chat");
    app.wait_for("[aria-label=Examples]");
    finish.send(()).unwrap();
    eventually("the chat to open", || {
        desktop.act_on_notification();
        (app.count("[aria-label=Conversation]") == 1).then_some(())
    });
    app.wait_for_text("All sorted.");
}

#[test]
fn it_starts_at_login_in_the_tray_and_a_second_start_shows_the_first() {
    let mut desktop = Desktop::start();
    let own = desktop.home().join("my $own 100%");
    desktop.set_env("DESKHAND_HOME", own.to_str().unwrap());
    let app = App::open(&desktop, &[]);
    let process = process_of(&desktop);
    app.click("Settings");
    app.click("General");
    app.wait_for_text("This desktop shows no tray");
    app.click_on("[data-key='app.start_at_login'] [role=switch]");
    app.answer("Start at login", "Allow from now on");
    let folder = desktop.home().join(".config/autostart");
    let entries = || fs::read_dir(&folder).into_iter().flatten().flatten();
    let entry = eventually("the entry", || {
        entries().find(|it| it.path().extension() == Some("desktop".as_ref()))
    });
    app.quit();
    wait_for_end(&process);

    // As a desktop reads the entry, and without the variable, which the entry must bring.
    let tray = desktop.start_tray();
    let launch = "import sys; from gi.repository import Gio; Gio.DesktopAppInfo.new_from_filename(sys.argv[1]).launch()";
    let mut login = desktop.command("/usr/bin/python3");
    desktop.spawn(
        login
            .args(["-c", launch])
            .arg(entry.path())
            .env_remove("DESKHAND_HOME"),
    );
    assert_eq!(
        (tray.status().as_str(), is_shown(&desktop)),
        ("Active", false)
    );
    Ran::of(&mut desktop.command(program(APP))).exits(0);
    let process = process_of(&desktop);

    // Switched off by hand, and read when the window next gets the focus.
    fs::write(own.join("settings.toml"), "").unwrap();
    let window = desktop.wait_for_window("Deskhand").id.to_string();
    eventually("the entry to go", || {
        desktop.xdotool(&["windowminimize", "--sync", &window]);
        // Until then, the window manager may still take the focus away.
        eventually("the focus to go", || {
            desktop.active_window().is_none().then_some(())
        });
        tray.click();
        std::thread::sleep(std::time::Duration::from_millis(500));
        (entries().count() == 0).then_some(())
    });
    tray.choose("Quit Deskhand");
    wait_for_end(&process);
}

#[test]
fn menus_keys_and_the_palette_reach_the_same_actions_and_the_window_is_remembered() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([say("Two.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Zählen");
    app.wait_for_text("Two.");
    desktop.activate(&app.window());

    desktop.click_widget(APP, "menu", "View");
    show(&desktop, "menu");
    desktop.click_widget(APP, "menu item", "Activity");
    app.wait_for("[aria-label='Back to chat']");
    desktop.keys("ctrl+n");
    app.wait_for("[aria-label=Examples]");
    app.wait_for_focus_in_composer();
    desktop.set_clipboard("pasted");
    desktop.click_widget(APP, "menu", "Edit");
    desktop.click_widget(APP, "menu item", "Paste");
    eventually("the paste", || (app.draft() == "pasted").then_some(()));

    desktop.keys("ctrl+k");
    app.wait_for("[role=combobox]:focus");
    desktop.type_text("zahl");
    desktop.keys("Return");
    app.wait_for_text("Two.");
    app.wait_for_focus_in_composer();
    // Once, though both the page and the menu know the key.
    desktop.keys("ctrl+equal");
    let width = || app.script("return innerWidth", &[]).as_i64().unwrap();
    eventually("the zoom", || (width() < 1080).then_some(()));

    let window = app.window().id.to_string();
    desktop.xdotool(&["windowsize", "--sync", &window, "880", "560"]);
    desktop.xdotool(&["windowmove", "--sync", &window, "150", "90"]);
    eventually("the new size", || (width() == 800).then_some(()));
    let place = |app: &App<'_>| {
        let told = desktop.xdotool(&["getwindowgeometry", &app.window().id.to_string()]);
        told.split_once('\n').unwrap().1.to_owned()
    };
    let (before, process) = (place(&app), process_of(&desktop));
    desktop.keys("ctrl+q");
    wait_for_end(&process);
    assert!(
        fs::read_to_string(settings_file(&desktop))
            .unwrap()
            .contains("zoom = 110")
    );

    let app = App::open(&desktop, &model.options());
    eventually(&before, || (place(&app) == before).then_some(()));
    assert_eq!(app.script("return innerWidth", &[]), 800);
    app.set_preference("app.menu_bar", "false");
    eventually("the menu bar to go", || {
        desktop
            .find_widget(APP, "menu", "File")
            .is_none()
            .then_some(())
    });
}

#[test]
fn the_first_releases_window_opens_in_its_place_with_its_chats() {
    let mut desktop = Desktop::start();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/0.1.0/deskhand");
    desktop.run("cp", &["-r", stored, "stored"]);
    let home = desktop.home().join("stored");
    desktop.set_env("DESKHAND_HOME", home.to_str().unwrap());
    let workspace = desktop.workspace().display().to_string();
    let app = App::open(&desktop, &["--workspace".into(), workspace]);
    eventually("its size", || {
        (app.script("return innerWidth", &[]) == 880).then_some(())
    });
    app.click("Every kind of event");
    app.wait_for_text("Rather this");
    show(&desktop, "every-event");
}
