use std::{env, fs, os::unix::fs::PermissionsExt, path::Path};

use deskhand_process::{Command, find_program};

use crate::{PLAYING, copy_running};

fn write_program(path: &Path, script: &str) {
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn assert_passes(mut copy: std::process::Command) {
    let output = copy.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
}

#[tokio::test]
async fn a_child_gets_no_keys_and_the_display_only_on_request() {
    if env::var_os(PLAYING).is_none() {
        let test = "environment::a_child_gets_no_keys_and_the_display_only_on_request";
        let mut copy = copy_running(test, Path::new("/"));
        copy.env("OPENAI_API_KEY", "secret").env("DISPLAY", ":77");
        return assert_passes(copy);
    }
    let printed =
        async |command: Command| String::from_utf8(command.output().await.unwrap().stdout).unwrap();
    let plain = printed(Command::new("env").env("EXTRA", "1")).await;
    assert!(plain.contains("EXTRA=1") && plain.contains("PATH="));
    assert!(!plain.contains("secret") && !plain.contains("DISPLAY"));
    let desktop = printed(Command::new("env").with_desktop()).await;
    assert!(desktop.contains("DISPLAY=:77") && !desktop.contains("secret"));
}

#[test]
fn with_a_bare_path_the_login_shell_finds_the_program() {
    if let Some(home) = env::var_os(PLAYING) {
        let tools = Path::new(&home).join("tools");
        assert_eq!(find_program("my-npx").unwrap(), tools.join("my-npx"));
        let error = find_program("absent").unwrap_err().to_string();
        return assert!(error.contains(tools.to_str().unwrap()), "{error}");
    }
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("tools")).unwrap();
    write_program(&home.path().join("tools/my-npx"), "");
    let profile = "printf 'Welcome'; PATH=$HOME/tools:$PATH";
    fs::write(home.path().join(".profile"), profile).unwrap();
    let test = "environment::with_a_bare_path_the_login_shell_finds_the_program";
    let mut copy = copy_running(test, home.path());
    copy.envs([("PATH", "/usr/bin:/bin"), ("SHELL", "/bin/bash")]);
    copy.env("HOME", home.path());
    assert_passes(copy);
}

#[test]
fn a_login_shell_that_hangs_is_given_up() {
    if env::var_os(PLAYING).is_some() {
        return assert_eq!(deskhand_process::search_path(), "/usr/bin:/bin");
    }
    let home = tempfile::tempdir().unwrap();
    write_program(&home.path().join("shell"), "sleep 1000");
    let test = "environment::a_login_shell_that_hangs_is_given_up";
    let mut copy = copy_running(test, home.path());
    copy.env("PATH", "/usr/bin:/bin");
    copy.env("SHELL", home.path().join("shell"));
    assert_passes(copy);
}

#[tokio::test]
async fn a_child_of_this_very_program_starts_without_the_login_shell() {
    if env::var_os(PLAYING).is_some() {
        let listing = Command::new(deskhand_process::own_program()).arg("--list");
        return assert!(listing.output().await.unwrap().status.success());
    }
    let home = tempfile::tempdir().unwrap();
    write_program(&home.path().join("shell"), "touch \"$0.asked\"");
    let test = "environment::a_child_of_this_very_program_starts_without_the_login_shell";
    let mut copy = copy_running(test, home.path());
    copy.env("SHELL", home.path().join("shell"));
    assert_passes(copy);
    assert!(!home.path().join("shell.asked").exists());
}
