#![cfg(unix)]

use std::{fs, os::unix::fs::symlink};

use deskhand_protocol::Status;
use deskhand_tool::{Pattern, Places, Protection};
use serde_json::json;

use crate::probe::rig;

#[tokio::test]
async fn a_rule_does_not_reach_the_far_end_of_a_link() {
    let rig = rig();
    rig.allow("write(.)");
    let outside = rig.home().join("outside");
    fs::create_dir(&outside).unwrap();
    symlink(&outside, rig.workspace().join("folder")).unwrap();
    symlink("../outside/new", rig.workspace().join("dangling")).unwrap();

    for path in [
        "folder/a",
        "dangling",
        "../outside/a",
        "missing/../folder/a",
        "folder/../a",
    ] {
        assert_eq!(
            rig.call("append", json!({ "path": path })).await.status,
            Status::Denied,
            "{path}"
        );
    }
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
    rig.ok("append", json!({ "path": "folder/../work/a" }))
        .await;
}

#[test]
fn a_loop_of_links_is_an_error_unless_the_link_itself_is_meant() {
    let rig = rig();
    symlink("loop", rig.workspace().join("loop")).unwrap();
    assert!(
        rig.session
            .places
            .resolve("loop")
            .unwrap_err()
            .message
            .contains("form a loop")
    );
    assert_eq!(
        rig.session.places.resolve_entry("loop").unwrap(),
        rig.workspace().join("loop")
    );
}

#[test]
fn a_start_up_file_is_protected_where_it_really_is() {
    let rig = rig();
    let kept = rig.workspace().join("dotfiles/bashrc");
    symlink(&kept, rig.home().join(".bashrc")).unwrap();
    let places = Places::new(rig.workspace(), rig.home(), &[]).unwrap();
    assert_eq!(places.protection(&kept), Some(Protection::StartUp));
    assert_eq!(places.protection(&kept.with_file_name("notes")), None);
}

#[test]
fn a_rule_names_the_path_that_was_meant() {
    let rig = rig();
    let parse = |text| Pattern::parse_in(text, &rig.session.places);
    for text in [
        "read(~/My Docs)",
        "read( ~/My Docs )",
        "read(\"~/My Docs\")",
    ] {
        assert_eq!(parse(text), Ok(Pattern::Read(rig.home().join("My Docs"))));
    }
    assert!(
        parse("read(*.pem)")
            .unwrap_err()
            .to_string()
            .contains("no wildcards")
    );
    fs::write(rig.workspace().join("why?"), "").unwrap();
    assert_eq!(
        parse("read(why?)"),
        Ok(Pattern::Read(rig.workspace().join("why?")))
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn browser_profiles_and_histories_are_out_of_reach_of_a_rule_for_the_home() {
    let rig = rig();
    rig.allow("write(~)");
    for (file, expected) in [
        (
            "snap/firefox/common/.mozilla/firefox/a.default/logins.json",
            Status::Denied,
        ),
        (
            "snap/chromium/common/chromium/Default/Cookies",
            Status::Denied,
        ),
        (
            ".var/app/com.brave.Browser/config/Login Data",
            Status::Denied,
        ),
        (
            ".var/app/org.keepassxc.KeePassXC/config/a.ini",
            Status::Denied,
        ),
        (".config/mozilla/firefox/a.default/key4.db", Status::Denied),
        (".local/share/fish/fish_history", Status::Denied),
        (".bash_history", Status::Denied),
        ("project/.duckdb_history", Status::Denied),
        ("snap/libreoffice/common/letter.odt", Status::Ok),
        ("project/order_history", Status::Ok),
    ] {
        let file = rig.home().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let outcome = rig.call("append", json!({ "path": file })).await;
        assert_eq!(
            (outcome.status, file.exists()),
            (expected, expected == Status::Ok),
            "{file:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_is_protected_only_for_what_applies_inside_it() {
    let rig = rig();
    let (places, at) = (&rig.session.places, |path| rig.home().join(path));
    for folder in ["Documents/PowerShell", "Library", "snap/gimp", ".config"] {
        fs::create_dir_all(at(folder)).unwrap();
    }
    for folder in ["Documents", "Library", "snap"] {
        assert_eq!(places.protection_inside(&at(folder)), None, "{folder}");
    }
    assert_eq!(places.protection(&at("Documents/PowerShell/a.ps1")), None);
    assert_eq!(
        places.protection_inside(&at(".config")),
        Some(Protection::StartUp)
    );
    fs::create_dir(at("snap/firefox")).unwrap();
    assert_eq!(
        places.protection_inside(&at("snap")),
        Some(Protection::Credentials)
    );
}
