//! The tools that talk to the desktop's services.

use std::{fs, os::unix::fs::PermissionsExt};

use deskhand_kit::{
    desktop::{Desktop, Options, eventually},
    programs::Ran,
};
use serde_json::{Value, json};

use crate::home;

fn call(desktop: &Desktop, tool: &str, arguments: Value) -> Ran {
    desktop.deskhand(&["call", tool, &arguments.to_string(), "--json", "--auto"])
}

/// How many processes keep this desktop's clipboard.
fn holders(desktop: &Desktop) -> usize {
    let ours = format!("XDG_RUNTIME_DIR={}\0", desktop.runtime().display());
    let has = |process: &std::fs::DirEntry, file: &str, text: &str| {
        let content = std::fs::read(process.path().join(file)).unwrap_or_default();
        String::from_utf8_lossy(&content).contains(text)
    };
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter(|process| {
            has(process, "cmdline", "--hold-clipboard") && has(process, "environ", &ours)
        })
        .count()
}

#[test]
fn the_clipboard_outlives_deskhand_until_something_else_is_copied() {
    let desktop = Desktop::start();
    let text = "Zoë\n\t日本語 🙂 ".repeat(3000);
    desktop
        .deskhand(&["call", "clipboard_write", r#"{"text": "x"}"#])
        .exits(3);
    assert_eq!(desktop.clipboard(), None);
    call(&desktop, "clipboard_write", json!({ "text": "first" })).exits(0);
    call(&desktop, "clipboard_write", json!({ "text": text })).exits(0);
    assert_eq!(desktop.clipboard(), Some(text));
    eventually("one holder", || (holders(&desktop) == 1).then_some(()));

    desktop.set_clipboard("the user's é");
    assert_eq!(
        call(&desktop, "clipboard_read", json!({})).json()["data"]["text"],
        "the user's é"
    );
    eventually("the holder to end", || {
        (holders(&desktop) == 0).then_some(())
    });

    call(&desktop, "clipboard_write", json!({ "text": "" })).exits(0);
    assert_eq!(desktop.clipboard().unwrap_or_default(), "");
    call(&desktop, "clipboard_read", json!({})).saying("no text or picture");
}

#[test]
fn the_rules_clipboard_and_screen_each_allow_their_own_tools() {
    let desktop = Desktop::start();
    desktop.set_clipboard("copied");
    let under = |rule, tool| desktop.deskhand(&["call", tool, "--allow", rule]);
    under("clipboard", "clipboard_read")
        .exits(0)
        .saying("copied");
    under("screen", "screenshot").exits(0).saying("Picture: ");
    under("screen", "clipboard_read").exits(3);
    under("clipboard", "screenshot").exits(3);
}

#[test]
fn a_picture_goes_on_the_clipboard_and_comes_back() {
    let desktop = Desktop::start();
    let picture = desktop.workspace().join("red.png");
    desktop.run(
        "convert",
        &["-size", "30x20", "xc:red", picture.to_str().unwrap()],
    );
    call(&desktop, "clipboard_write", json!({ "image": "red.png" })).exits(0);
    let pasted = "xclip -selection clipboard -t image/png -o | convert - -format '%w %h %[hex:p{3,3}]' info:";
    assert!(
        desktop
            .run("sh", &["-c", pasted])
            .starts_with("30 20 FF0000")
    );
    assert_eq!(
        call(&desktop, "clipboard_read", json!({})).json()["data"],
        json!({ "width": 30, "height": 20 })
    );

    std::fs::write(&picture, "no picture").unwrap();
    call(&desktop, "clipboard_write", json!({ "image": "red.png" }))
        .exits(1)
        .saying("damaged");
    assert!(desktop.run("sh", &["-c", pasted]).starts_with("30 20"));
}

#[test]
fn a_notification_is_never_markup() {
    let desktop = Desktop::start();
    let arguments = json!({ "title": "Done", "subtitle": "R&D", "message": "<a href=\"x\">1 < 2</a>\0", "sound": true });
    desktop
        .deskhand(&["call", "notify", &arguments.to_string()])
        .exits(0);
    let shown = desktop.wait_for_notification("Done");
    assert_eq!(
        (shown.app.as_str(), shown.body.as_str()),
        (
            "Deskhand",
            "R&amp;D\n&lt;a href=\"x\"&gt;1 &lt; 2&lt;/a&gt;"
        )
    );
}

#[test]
fn speech_reaches_the_service_in_the_voice_and_at_the_rate_asked() {
    let desktop = Desktop::with(Options {
        speech: true,
        ..Options::default()
    });
    let said = call(
        &desktop,
        "speak",
        json!({ "message": "bonjour à tous", "voice": "fr", "rate": 450 }),
    )
    .exits(0);
    assert!(
        said.json()["data"]["voice"]
            .as_str()
            .unwrap()
            .starts_with("French")
    );
    let log = desktop.speech_log().to_lowercase();
    assert!(
        log.contains("bonjour à tous") && log.contains("rate 100"),
        "{log}"
    );
    call(
        &desktop,
        "speak",
        json!({ "message": "a", "voice": "Nobody At All" }),
    )
    .exits(1)
    .saying("There is no voice");
}

#[test]
fn what_is_missing_disables_only_its_own_tools() {
    let mut home = home();
    home.set_env("PATH", home.home().to_str().unwrap());
    call(&home, "speak", json!({ "message": "a" }))
        .exits(1)
        .saying("Install speech-dispatcher");
    call(&home, "clipboard_read", json!({}))
        .exits(1)
        .saying("no display");
    call(&home, "screenshot", json!({}))
        .exits(1)
        .saying("no display");
    call(&home, "notify", json!({ "message": "a" }))
        .exits(1)
        .saying("no desktop bus");
    call(&home, "datetime", json!({})).exits(0);

    let mut bare = Desktop::without_display();
    bare.start_buses();
    call(&bare, "notify", json!({ "message": "a" }))
        .exits(1)
        .saying("such as dunst");
}

#[test]
fn a_document_is_opened_and_what_could_run_is_only_shown() {
    let mut desktop = Desktop::start();
    let (bin, work) = (desktop.home().join("bin"), desktop.workspace());
    fs::create_dir(&bin).unwrap();
    let noting = "#!/bin/sh\necho \"$1\" >> ~/opened\ncase $1 in *.odg) exit 3; esac\n";
    fs::write(bin.join("xdg-open"), noting).unwrap();
    fs::set_permissions(bin.join("xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    desktop.set_env(
        "PATH",
        format!("{}:{}", bin.display(), desktop.env()["PATH"]),
    );
    // With no bus there is no file manager to ask, and the folder goes to the opener.
    desktop.set_env(
        "DBUS_SESSION_BUS_ADDRESS",
        format!("unix:path={}/no-bus", bin.display()),
    );
    let files = [
        ("Notes.TXT", "MZ is a code", true),
        ("run.sh", "echo", false),
        ("setup.exe", "", false),
        ("page.html", "<script></script>", false),
        ("start.desktop", "[Desktop Entry]", false),
        ("script.txt", "#!/bin/sh", false),
        ("launcher.pdf", "# A note\n[Desktop Entry]", false),
    ];
    for (name, content, _) in files {
        fs::write(work.join(name), content).unwrap();
    }
    std::os::unix::fs::symlink("run.sh", work.join("link.pdf")).unwrap();
    let mut expected = String::new();
    for (name, _, opens) in files.into_iter().chain([("link.pdf", "", false)]) {
        let outcome = call(&desktop, "open", json!({ "path": name }))
            .exits(0)
            .json();
        assert_eq!(outcome["data"]["opened"], opens, "{name}");
        let given = if opens { work.join(name) } else { work.clone() };
        expected += &format!("{}\n", given.display());
    }
    assert_eq!(
        fs::read_to_string(desktop.home().join("opened")).unwrap(),
        expected
    );

    fs::write(work.join("plan.odg"), "").unwrap();
    call(&desktop, "open", json!({ "path": "plan.odg" }))
        .exits(1)
        .saying("no app that could open");
    let notes = ["call", "open", r#"{"path": "Notes.TXT"}"#];
    desktop.deskhand(&notes).exits(3).saying("app(open)");
}
