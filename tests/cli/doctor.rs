//! `deskhand doctor`.

use deskhand_kit::{
    desktop::{Desktop, Options},
    model::{ScriptedModel, say},
    programs::Ran,
};

use crate::home;

#[test]
fn on_a_sound_desktop_every_check_passes_and_no_key_strays() {
    let desktop = Desktop::with(Options {
        keyring: true,
        speech: true,
        ..Options::default()
    });
    desktop.launch("mousepad", &[]);
    desktop.wait_for_active("Mousepad");
    let model = ScriptedModel::start([say("Yes.")]);
    let ran = Ran::of(
        desktop
            .deskhand_command(&["doctor", "--json"])
            .args(model.options()),
    );
    let checks = ran.exits(0).json();
    let checks = checks.as_array().unwrap();
    assert!(
        checks.len() == 12 && checks.iter().all(|check| check["verdict"] == "ok"),
        "{checks:#?}"
    );

    desktop.wait_for_notification("Deskhand is testing");
    assert!(desktop.speech_log().contains("Deskhand is testing"));
    assert_eq!(model.requests().len(), 1);
    desktop.type_text("mine");
    deskhand_kit::desktop::eventually("the focus to be back", || {
        desktop
            .find_widget("mousepad", "text", "")
            .filter(|field| field.text == "mine")
    });
    assert_eq!(
        desktop.deskhand(&["chats", "list", "--json"]).json(),
        serde_json::json!([])
    );
}

#[test]
fn each_failure_says_how_to_mend_it() {
    let mut home = home();
    home.set_env("WAYLAND_DISPLAY", "wayland-0");
    home.set_env("DESKHAND_BROWSER", "/no/such/browser");
    home.set_env(
        "SPEECHD_ADDRESS",
        format!("unix_socket:{}/none", home.runtime().display()),
    );
    home.set_env("SPEECHD_CMD", "/bin/false");
    let ran = home.deskhand(&["doctor"]).exits(1);
    for (verdict, name, words) in [
        ("FAILED", "Desktop", "use the assistant's own desk"),
        ("ok", "Own desk", "took a click"),
        ("FAILED", "Browser", "/no/such/browser"),
        ("FAILED", "Notifications", "graphical session"),
        ("FAILED", "Speech", "Install speech-dispatcher"),
        ("FAILED", "Keychain", "GNOME Keyring"),
        ("FAILED", "Model", "-m PROVIDER/MODEL"),
    ] {
        let start = format!("{verdict:<9}{name}");
        let line = ran.stdout.lines().find(|line| line.starts_with(&start));
        assert!(
            line.is_some_and(|line| line.contains(words)),
            "{name}: {}",
            ran.stdout
        );
    }
}
