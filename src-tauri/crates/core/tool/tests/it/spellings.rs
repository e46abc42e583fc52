//! One file under the other names that macOS and Windows have for it, on the real disk.

#![cfg(not(target_os = "linux"))]

use std::fs;

use deskhand_tool::Protection;

use crate::probe::rig;

#[test]
fn a_path_resolves_to_the_name_that_the_disk_has() {
    let rig = rig();
    let (places, real) = (&rig.session.places, rig.home().join(".aws"));
    fs::create_dir(&real).unwrap();
    let other = match cfg!(windows) {
        true => format!(r"\\?\{}\new", real.display()),
        false => format!("/System/Volumes/Data{}/new", real.display()),
    };
    for path in ["~/.AWS/new", "../.Aws/./new", &other] {
        let resolved = places.resolve(path).unwrap();
        assert_eq!(resolved, real.join("new"), "{path}");
        assert_eq!(places.protection(&resolved), Some(Protection::Credentials));
    }
}

#[cfg(windows)]
#[test]
fn streams_and_devices_are_refused() {
    let rig = rig();
    for path in [".env::$DATA", ".env.", "NUL", r"\\.\NUL"] {
        assert!(rig.session.places.resolve(path).is_err(), "{path}");
        assert!(rig.session.places.resolve_entry(path).is_err(), "{path}");
    }
}
