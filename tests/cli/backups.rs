use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use deskhand_kit::{
    desktop::{Desktop, eventually},
    model::{ScriptedModel, Step, call, say},
};

use crate::{home, put, read, writing};

const SETTINGS: &str = ".config/deskhand";
const DATA: &str = ".local/share/deskhand";

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn titles(home: &Desktop) -> Vec<String> {
    let chats = home.deskhand(&["chats", "list", "--json"]).json();
    let chats = chats.as_array().unwrap().iter();
    chats
        .map(|chat| chat["title"].as_str().unwrap().into())
        .collect()
}

fn chat(home: &Desktop, message: &str) {
    home.deskhand_run(&ScriptedModel::start([say("Yes.")]), &[message])
        .exits(0);
}

#[test]
fn a_backup_brings_back_chats_undo_and_files_that_it_has_never_heard_of() {
    let home = home();
    let (settings, data) = (home.home().join(SETTINGS), home.home().join(DATA));
    let model = ScriptedModel::start([call("file_write", writing("a.txt", "new")), say("Done.")]);
    home.deskhand_run(&model, &["Saved", "--auto"]).exits(0);
    put(&home, "dotfiles/settings.toml", "spending_cap = 0.0\n");
    symlink(
        home.home().join("dotfiles/settings.toml"),
        settings.join("settings.toml"),
    )
    .unwrap();
    symlink(&settings, settings.join("loop")).unwrap();
    put(&home, &format!("{SETTINGS}/later/ü.sh"), "of settings");
    fs::set_permissions(
        settings.join("later/ü.sh"),
        fs::Permissions::from_mode(0o750),
    )
    .unwrap();
    put(&home, &format!("{DATA}/later/state"), "of data");
    put(&home, &format!("{DATA}/models/large.gguf"), "first");

    home.deskhand(&["backup", "all.zip"]).exits(0);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&home.workspace().join("all.zip")), 0o600);
    home.deskhand(&["backup", data.join("in.zip").to_str().unwrap()])
        .exits(2);
    fs::remove_dir_all(&settings).unwrap();
    fs::remove_dir_all(&data).unwrap();
    put(&home, &format!("{DATA}/journal.db"), "damaged");
    put(&home, &format!("{DATA}/models/large.gguf"), "second");

    let told = home.deskhand(&["restore", "all.zip"]).exits(0).stderr;
    let kept = told
        .split("is in ")
        .nth(1)
        .unwrap()
        .trim_end()
        .trim_end_matches('.');
    assert_eq!(text(Path::new(kept).join("journal.db")), "damaged");
    assert_eq!(titles(&home), ["Saved"]);
    home.deskhand(&["chats", "search", "done"]).saying("Saved");
    assert_eq!(text(settings.join("settings.toml")), "spending_cap = 0.0\n");
    assert_eq!(text(settings.join("later/ü.sh")), "of settings");
    assert_eq!(mode(&settings.join("later/ü.sh")), 0o750);
    assert_eq!(text(data.join("later/state")), "of data");
    assert_eq!(text(data.join("models/large.gguf")), "second");
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "a.txt"), None);
}

#[test]
fn a_backup_is_made_during_a_turn_and_moves_between_the_two_layouts() {
    let mut one = home();
    let folder = one.home().join("portable");
    one.set_env("DESKHAND_HOME", folder.to_str().unwrap());
    put(&one, "portable/settings.toml", "spending_cap = 0.0\n");
    put(&one, "portable/later/state", "unknown");
    let model = ScriptedModel::start([Step::Stall("Thinking".into())]);
    one.spawn(
        one.deskhand_command(&["run", "Running"])
            .args(model.options()),
    );
    eventually("the request", || model.requests().pop());
    assert_eq!(
        one.deskhand(&["chats", "list", "--json"]).json()[0]["state"],
        "elsewhere"
    );
    one.deskhand(&["backup", "all.zip"]).exits(0);
    one.deskhand(&["restore", "all.zip"])
        .exits(1)
        .saying("Quit the window");

    let two = home();
    two.deskhand(&["restore", one.workspace().join("all.zip").to_str().unwrap()])
        .exits(0);
    assert_eq!(titles(&two), ["Running"]);
    assert!(two.home().join(SETTINGS).join("settings.toml").exists());
    assert!(!two.home().join(SETTINGS).join("journal.db").exists());
    for root in [SETTINGS, DATA] {
        assert_eq!(text(two.home().join(root).join("later/state")), "unknown");
    }
}

#[test]
fn a_bad_backup_changes_nothing() {
    let home = home();
    chat(&home, "Old");
    home.deskhand(&["backup", "all.zip"]).exits(0);
    chat(&home, "New");
    home.deskhand(&["backup", "all.zip"])
        .exits(2)
        .saying("is there already");
    let whole = fs::read(home.workspace().join("all.zip")).unwrap();
    let mut flipped = whole.clone();
    let store = whole
        .windows(10)
        .position(|part| part == b"journal.db")
        .unwrap();
    flipped[store + 300] ^= 0xFF;
    put(&home, "Deskhand/flipped.zip", flipped);
    put(&home, "Deskhand/cut.zip", &whole[..whole.len() / 2]);
    let make = "import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w') as z:
    for name, text in zip(sys.argv[2::2], sys.argv[3::2]): z.writestr(name, text)";
    let (manifest, first) = ("deskhand-backup.json", r#"{"version": 1}"#);
    for (name, files) in [
        ("other.zip", vec!["a.txt", "x"]),
        ("newer.zip", vec![manifest, r#"{"version": 2}"#]),
        ("outside.zip", vec![manifest, first, "data/../../out", "x"]),
        (
            "store.zip",
            vec![
                manifest,
                first,
                "data/journal.db",
                "Not a database, whatever its name says.",
            ],
        ),
    ] {
        let file = home.workspace().join(name);
        home.run(
            "python3",
            &[vec!["-c", make, file.to_str().unwrap()], files].concat(),
        );
    }
    for (file, why) in [
        ("flipped.zip", "nothing was changed"),
        ("cut.zip", "not a whole ZIP"),
        ("other.zip", "not a backup"),
        ("newer.zip", "newer Deskhand"),
        ("outside.zip", "outside its folders"),
        ("store.zip", "is damaged"),
        ("absent.zip", "Check the path"),
    ] {
        home.deskhand(&["restore", file]).exits(1).saying(why);
    }
    assert_eq!(titles(&home), ["New", "Old"]);
}

#[test]
fn logins_are_in_no_backup_and_a_restore_leaves_the_browsers_alone() {
    let home = home();
    let cookies = format!("{DATA}/browser/profiles/chromium/Default/Cookies");
    put(&home, &cookies, "a-login");
    put(&home, &format!("{SETTINGS}/skills/shop/.env"), "a-login");
    put(
        &home,
        &format!("{SETTINGS}/skills/shop/SKILL.md"),
        "a-skill",
    );
    put(&home, ".aws/credentials", "a-login");
    symlink(
        home.home().join(".aws"),
        home.home().join(SETTINGS).join("cloud"),
    )
    .unwrap();
    let in_backup = |text| {
        crate::files_with(&home, text)
            .iter()
            .any(|it| it.starts_with("backup:"))
    };
    assert!(in_backup("a-skill") && !in_backup("a-login"));
    home.deskhand(&["restore", "searched.zip"]).exits(0);
    assert_eq!(text(home.home().join(cookies)), "a-login");
}
