use std::fs;

use deskhand_protocol::Status;
use serde_json::{Value, json};

use crate::desk::{Desk, mode, set_mode};

fn patch(text: &str) -> Value {
    json!({ "patch": text })
}

const SEVERAL: &str = "--- a/one\n+++ b/one\n@@ -1,2 +1,2 @@\n a\n-b\n+B\n\
    --- /dev/null\n+++ b/new/deep/file\n@@ -0,0 +1 @@\n+fresh\n\
    --- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n\
    --- a/two\n+++ b/two\n@@ -1 +1 @@\n-x\n+y\n";

fn several() -> Desk {
    let desk = Desk::approving();
    set_mode(&desk.put("one", "a\nb\n"), 0o750);
    set_mode(&desk.put("gone", "bye\n"), 0o600);
    desk.put("two", "x\n");
    desk
}

#[tokio::test]
async fn a_patch_of_several_files_is_one_question_and_one_undo() {
    let desk = several();
    let before = desk.state();
    let trial = desk
        .ok("apply_patch", json!({ "patch": SEVERAL, "check": true }))
        .await;
    assert!(
        trial
            .text
            .starts_with("The patch applies to 4 files.\nWould delete gone")
    );
    assert_eq!((desk.state(), desk.questions().len()), (before.clone(), 0));

    assert_eq!(
        desk.ok("apply_patch", patch(SEVERAL)).await.summary,
        "Patched 4 files, +3 −3"
    );
    let dialog = desk.last_dialog();
    assert!(
        ["-b\n+B", "\nfresh", "-bye", "Delete: "]
            .iter()
            .all(|part| dialog.contains(part)),
        "{dialog}"
    );
    assert_eq!(
        ["one", "two", "new/deep/file"].map(|name| desk.text(name)),
        ["a\nB\n", "y\n", "fresh\n"]
    );
    assert_eq!(
        (mode(&desk.path("one")), desk.path("gone").exists()),
        (0o750, false)
    );
    assert_eq!(desk.questions().len(), 1);
    desk.undo_all();
    assert_eq!(desk.state(), before);
}

#[tokio::test]
async fn a_patch_changes_all_files_or_none() {
    let mut desk = several();
    desk.put("two", "w\n");
    desk.fails(
        "apply_patch",
        patch(SEVERAL),
        "In two, hunk 1 does not match",
    )
    .await;
    assert_eq!(desk.questions(), []);

    let two = desk.put("two", "x\n");
    let before = desk.state();
    desk.just_before_the_run(move || fs::write(two, "users\n").unwrap());
    let outcome = desk.call("apply_patch", patch(SEVERAL)).await;
    assert!(
        outcome.text.ends_with("No file was changed."),
        "{}",
        outcome.text
    );
    assert_eq!(desk.text("two"), "users\n");
    desk.put("two", "x\n");
    assert_eq!(desk.state(), before);
}

#[tokio::test]
async fn a_patch_as_a_model_writes_it_applies() {
    let desk = Desk::approving();
    let (old, new) = ("zero\none\n\ntwo\nthree\n", "zero\none\n\n2\nthree\n");
    let body = " one\n\n-two\n+2\n three\n";
    let written = [
        format!("--- a/f\n+++ b/f\n@@ -70,9 +70,2 @@ fn main\n{body}"),
        format!("--- a/f\n+++ b/f\n@@ -2,1 +2,1 @@\n{body}"),
        format!("Here:\n```diff\n--- f\n+++ f\n@@ ... @@\n{body}\n```\nDone."),
        format!(
            "--- f.orig\t2026-01-01 10:00:00\n+++ f\t2026-01-02 10:00:00\n@@\n{}",
            body.trim_end()
        ),
        format!("--- a/f\n+++ b/f\n@@ -2,4 +2,4 @@\n{body}").replace('\n', "\r\n"),
        "--- a/f\n+++ b/f\n@@ -4 +3,0 @@\n-two\n@@ -4,0 +4 @@\n+2\n".into(),
    ];
    for text in written {
        desk.put("f", old);
        desk.ok("apply_patch", patch(&text)).await;
        assert_eq!(desk.text("f"), new, "{text}");
    }
}

#[tokio::test]
async fn a_patch_changes_nothing_else_of_how_a_file_is_saved() {
    let desk = Desk::approving();
    let savings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| {
            format!("\u{FEFF}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    let text = "--- a/f\n+++ b/f\n@@ -1,2 +1,3 @@\n déjà très cher\n-le café\n+le thé\n+l'été\n";
    for save in savings {
        let path = desk.put("f", save("déjà très cher\nle café\n"));
        desk.ok("apply_patch", patch(text)).await;
        assert_eq!(
            fs::read(path).unwrap(),
            save("déjà très cher\nle thé\nl'été\n")
        );
    }
}

#[tokio::test]
async fn a_patch_that_cannot_apply_says_why() {
    let desk = Desk::approving();
    desk.put("f", "same\nlet total = 1;\nsame\n");
    let head = "--- a/f\n+++ b/f\n";
    let cases = [
        (
            format!("{head}@@ -2 +2 @@\n-let totl = 1;\n+x\n"),
            "closest text is:\n2\tlet total = 1;",
        ),
        (format!("{head}@@\n-same\n+x\n"), "several places"),
        (
            format!("{head}@@ -2 +2 @@\n-old\n+let total = 1;\n"),
            "applied before",
        ),
        (
            format!("{head}@@\n same\nlet total = 1;\n-same\n+x\n"),
            "Line 5 of the patch",
        ),
        (format!("{head}@@ -1 +1 @@\n same\n"), "changes nothing"),
        (
            "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n".into(),
            "a file already",
        ),
        (
            "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-same\n".into(),
            "not deleted",
        ),
        (
            "--- a/ff\n+++ b/ff\n@@ -1 +1 @@\n-a\n+b\n".into(),
            "does not exist",
        ),
        (
            "diff --git a/f b/f\nindex 1..2 100644\nGIT binary patch\n".into(),
            "binary",
        ),
        ("*** Begin Patch\n*** Update File: f\n".into(), "--- a/PATH"),
        ("hello".into(), "not a unified diff"),
    ];
    for (text, words) in cases {
        desk.fails("apply_patch", patch(&text), words).await;
    }
    desk.ok("file_read", json!({ "path": "f" })).await;
    desk.put("f", "same\nusers\n");
    desk.fails(
        "apply_patch",
        patch(&format!("{head}@@ -1 +1 @@\n-same\n+x\n")),
        "changed since",
    )
    .await;
}

#[tokio::test]
async fn a_patch_outside_the_workspace_asks_whether_or_not_it_fits() {
    let desk = Desk::denying();
    desk.put("../private/f", "hush\n");
    for (old, check) in [("hush", false), ("hash", false), ("hash", true)] {
        let text = format!("--- a/../private/f\n+++ b/../private/f\n@@ -1 +1 @@\n-{old}\n+x\n");
        let said = desk
            .refused(
                Status::Denied,
                "apply_patch",
                json!({ "patch": text, "check": check }),
            )
            .await;
        assert!(!said.contains("hush"));
    }
    assert_eq!(desk.questions().len(), 3);
}

#[tokio::test]
async fn changes_after_a_line_that_lost_its_space_are_not_dropped() {
    let desk = Desk::approving();
    let file = desk.put("a", "1\n2\n3\n");
    for counts in ["-1,1 +1,1", "-1,3 +1,3"] {
        let text = format!("--- a/a\n+++ b/a\n@@ {counts} @@\n-1\n+one\n2\n-3\n+three\n");
        let outcome = desk.call("apply_patch", patch(&text)).await;
        assert!(outcome.text.contains("inside a change"), "{}", outcome.text);
        assert_eq!(fs::read_to_string(&file).unwrap(), "1\n2\n3\n");
    }
}
