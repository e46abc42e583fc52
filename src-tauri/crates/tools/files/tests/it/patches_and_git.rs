//! Our diffs and patches against each other, and against git's.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::desk::{Desk, set_mode};

fn git(folder: &Path, args: &str, input: &str) -> Option<String> {
    let mut git = Command::new("git")
        .args(args.split(' '))
        .current_dir(folder)
        .envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("install git");
    git.stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = git.wait_with_output().unwrap();
    output
        .status
        .success()
        .then(|| String::from_utf8(output.stdout).unwrap())
}

/// Few lines, so that they repeat, and some that look like a patch's own.
fn line() -> impl Strategy<Value = &'static str> {
    select(
        &[
            "a\n",
            "a\n",
            "b\n",
            "é\n",
            "\n",
            " \n",
            "c\r\n",
            "x\ry\n",
            "-- a/f\n",
            "++ b/f\n",
            "@@ -1 +1 @@\n",
            "- \n",
            "\\ No\n",
        ][..],
    )
}

/// A text, and that text with a few lines changed.
fn versions() -> impl Strategy<Value = (String, String)> {
    let end = || select(&["", "", "end", "end\r"][..]);
    (vec((line(), 0..14, line()), 0..40), end(), end()).prop_map(|(lines, old_end, new_end)| {
        let old: String = lines.iter().map(|(line, ..)| *line).collect();
        let new = lines.iter().map(|(line, fate, other)| match fate {
            0 => String::new(),
            1 => format!("{other}{line}"),
            _ => line.to_string(),
        });
        (old + old_end, new.collect::<String>() + new_end)
    })
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn applying_a_diff_gives_the_new_text_as_it_does_for_git((old, new) in versions(), above in vec(line(), 0..3)) {
        prop_assume!(old != new);
        let (desk, runtime) = (Desk::approving(), tokio::runtime::Runtime::new().unwrap());
        let ours = runtime.block_on(desk.ok("diff", json!({ "old": old, "new": new, "path": "f" })));
        let ours = ours.data["diff"].as_str().unwrap();
        let by_us = |start: &str, patch: &str| {
            desk.put("f", start);
            runtime.block_on(desk.ok("apply_patch", json!({ "patch": patch })));
            desk.text("f")
        };
        let by_git = |start: &str, patch: &str| {
            desk.put("f", start);
            git(desk.workspace(), "apply -", patch).map(|_| desk.text("f"))
        };
        prop_assert_eq!(&by_us(&old, ours), &new);
        prop_assert_eq!(by_git(&old, ours), Some(new.clone()));

        desk.put("f", &old);
        git(desk.workspace(), "init -q", "").and(git(desk.workspace(), "add f", "")).unwrap();
        for context in ["diff", "diff -U1"] {
            desk.put("f", &new);
            let theirs = git(desk.workspace(), context, "").unwrap();
            prop_assert_eq!(&by_us(&old, &theirs), &new);
        }
        // The file has grown since the patch was made.
        let moved = above.concat() + &old;
        if let Some(expected) = by_git(&moved, ours) {
            prop_assert_eq!(by_us(&moved, ours), expected);
        }
    }

    #[test]
    fn no_text_makes_the_parser_panic(pieces in vec(select(&[
        "diff --git ", "\"a/é\\303", "a/f", " b/f", "--- ", "+++ ", "\n", "\n", "@@ -1,99999999999 +0 @@", "@@ -0,0 +1 @@", "@@", "\\",
        "rename to ", "new file mode 100", "/dev/null", "+", "-", " ", "é", "\r", "--- f\n+++ f\n@@\n",
    ][..]), 0..20)) {
        let (desk, runtime) = (Desk::denying(), tokio::runtime::Runtime::new().unwrap());
        desk.put("f", "é\n");
        let outcome = runtime.block_on(desk.call("apply_patch", json!({ "patch": pieces.concat(), "check": true })));
        prop_assert!(!outcome.text.contains("unexpectedly"), "{}", outcome.text);
    }
}

#[tokio::test]
async fn gits_renames_modes_empty_files_and_quoted_names_apply() {
    let desk = Desk::approving();
    let (work, long) = (desk.workspace(), "line\n".repeat(20));
    for (name, text) in [
        ("old name", long.as_str()),
        ("été.txt", "a\n"),
        ("run", "x\n"),
        ("empty", ""),
        ("same", "kept as it is\n"),
    ] {
        desk.put(name, text);
    }
    let files = || {
        let mut state = desk.state();
        state.retain(|path, _| !path.starts_with("work/.git"));
        state
    };
    let commit = "-c user.name=A -c user.email=a@example.com commit -qm change";
    let run = |all: &[&str]| {
        all.iter()
            .for_each(|args| drop(git(work, args, "").unwrap()))
    };
    run(&["init -q", "add -A", commit]);
    fs::remove_file(desk.path("old name")).unwrap();
    fs::rename(desk.path("same"), desk.path("-moved é")).unwrap();
    fs::remove_file(desk.path("empty")).unwrap();
    desk.put("new name", format!("{long}more\n"));
    desk.put("été.txt", "b\n");
    set_mode(&desk.path("run"), 0o755);
    set_mode(&desk.put("new script", "#!/bin/sh\n"), 0o755);
    let after = files();
    run(&["add -A", commit]);
    let mail = git(work, "format-patch -1 -M --stdout", "").unwrap();
    git(work, "reset -q --hard HEAD~", "").unwrap();
    desk.ok("apply_patch", json!({ "patch": mail })).await;
    assert_eq!(files(), after, "{mail}");
}
