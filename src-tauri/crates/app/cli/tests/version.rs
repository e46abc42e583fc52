//! Cargo builds a program only for its own package's tests, and those in `tests/` need this one.

use std::process::Command;

#[test]
fn it_tells_its_version() {
    let mut deskhand = Command::new(env!("CARGO_BIN_EXE_deskhand"));
    let output = deskhand.arg("--version").output().unwrap();
    let expected = format!("deskhand {}", env!("CARGO_PKG_VERSION"));
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), expected);
}
