use std::fs;

use deskhand_protocol::{Preset, Status};
use serde_json::json;

use crate::desk::{Desk, set_mode};

#[tokio::test]
async fn a_replacement_is_shown_whole_skips_what_it_must_and_is_one_undo() {
    let desk = Desk::approving();
    desk.put("a.txt", "old.name\r\nnext old.name\r\n");
    desk.put("b/c.txt", b"d\xe9j\xe0 tr\xe8s old.name");
    for untouched in [".env", ".gitignore", "ignored", "other.md"] {
        desk.put(untouched, "ignored\nold.name\n");
    }
    desk.put("oldxname.txt", "oldxname\n");
    desk.put("binary.txt", b"old.name\0\0\0\0\x01");
    let before = desk.state();
    let mut arguments = json!({ "pattern": "old.name", "replacement": "$1\\1", "glob": "!{*.md,.gitignore}", "dry_run": true });

    desk.standing().preset = Preset::ReadOnly;
    let trial = desk.ok("replace_in_files", arguments.clone()).await;
    assert!(
        trial
            .text
            .starts_with("Would make 3 replacements in 2 files.")
            && trial.text.contains("+next $1\\1"),
        "{}",
        trial.text
    );
    assert_eq!((desk.state(), desk.questions().len()), (before.clone(), 0));

    desk.standing().preset = Preset::Ask;
    arguments["dry_run"] = false.into();
    let done = desk.ok("replace_in_files", arguments).await;
    assert_eq!(done.summary, "Made 3 replacements in 2 files, +3 −3");
    assert!(desk.last_dialog().contains("+déjà très $1\\1"));
    assert_eq!(desk.text("a.txt"), "$1\\1\r\nnext $1\\1\r\n");
    assert_eq!(
        fs::read(desk.path("b/c.txt")).unwrap(),
        b"d\xe9j\xe0 tr\xe8s $1\\1"
    );
    assert_eq!(
        desk.state()
            .iter()
            .filter(|(path, now)| before[*path] != **now)
            .count(),
        2
    );
    desk.undo_all();
    assert_eq!(desk.state(), before);
}

#[tokio::test]
async fn groups_case_and_line_breaks_work_in_any_line_ends() {
    let desk = Desk::approving();
    let cases = [
        (
            json!({ "pattern": "(\\w+)=(?<value>\\d+)$", "replacement": "\\g<value>0:\\1\\\\$", "regex": true }),
            "10:a\\$\n220:B\\$\n",
        ),
        (
            json!({ "pattern": "^", "replacement": "# ", "regex": true }),
            "# a=1\n# B=22\n",
        ),
        (
            json!({ "pattern": "1\nb", "replacement": "1\n\nb", "ignore_case": true }),
            "a=1\n\nb=22\n",
        ),
        (
            json!({ "pattern": "absent", "replacement": "x" }),
            "a=1\nB=22\n",
        ),
    ];
    for (arguments, expected) in cases {
        for end in ["\n", "\r\n", "\r"] {
            desk.put("f", "a=1\nB=22\n".replace('\n', end));
            desk.ok("replace_in_files", arguments.clone()).await;
            assert_eq!(desk.text("f"), expected.replace('\n', end), "{arguments}");
        }
    }
    desk.fails(
        "replace_in_files",
        json!({ "pattern": "a", "replacement": "\\1", "regex": true }),
        "group 1",
    )
    .await;
    desk.fails(
        "replace_in_files",
        json!({ "pattern": "(", "replacement": "", "regex": true }),
        "unclosed",
    )
    .await;
}

#[tokio::test]
async fn one_file_that_cannot_change_stops_them_all() {
    let desk = Desk::approving();
    desk.put("a", "old");
    let last = desk.put("z", b"d\xe9j\xe0 tr\xe8s old");
    desk.fails(
        "replace_in_files",
        json!({ "pattern": "old", "replacement": "新" }),
        "has no \"新\"",
    )
    .await;
    let plain = json!({ "pattern": "old", "replacement": "new" });
    set_mode(&last, 0o444);
    desk.fails("replace_in_files", plain.clone(), "read-only")
        .await;
    set_mode(&last, 0o644);
    desk.deny("write(z)");
    assert!(
        desk.refused(Status::Failed, "replace_in_files", plain)
            .await
            .contains("denies write")
    );
}
