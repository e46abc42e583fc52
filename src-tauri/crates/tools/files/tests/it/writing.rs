//! Writes and edits lose nothing, and change nothing else.

use std::{fs, io::Read};

use deskhand_protocol::View;
use deskhand_undo::Limits;
use serde_json::{Value, json};

use crate::desk::{Desk, mode, set_mode};

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "path": path, "edits": [{ "old_string": old, "new_string": new }] })
}

#[tokio::test]
async fn a_write_makes_its_folders_shows_its_diff_and_is_undone_after_a_restart() {
    let mut desk = Desk::approving();
    set_mode(&desk.put("old.md", "one\ntwo\n"), 0o640);
    let before = desk.state();
    let new = json!({ "path": "a/b/-né w.md", "content": "hi\n" });
    assert_eq!(
        desk.ok("file_write", new).await.summary,
        "Created a/b/-né w.md, +1 −0"
    );
    assert_eq!(desk.text("a/b/-né w.md"), "hi\n");

    let outcome = desk
        .ok(
            "file_write",
            json!({ "path": "old.md", "content": "one\n2\n" }),
        )
        .await;
    let diff = "--- old.md\n+++ old.md\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n";
    assert_eq!(outcome.view, Some(View::Diff { diff: diff.into() }));
    let dialog = desk.last_dialog();
    assert!(
        dialog.contains("Changes\n one\n-two\n+2\n") && dialog.contains("You can undo this."),
        "{dialog}"
    );
    assert!(dialog.contains(&format!("File: {}", desk.path("old.md").display())));

    desk.restart(Limits::default());
    assert_eq!(desk.undo_all().kept, []);
    assert_eq!(desk.state(), before);
}

#[tokio::test]
async fn every_way_of_writing_keeps_mode_encoding_mark_and_line_ends() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [Save; 7] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| {
            let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        },
    ];
    let desk = Desk::approving();
    for (number, save) in ways.into_iter().enumerate() {
        let name = format!("{number}.txt");
        let path = desk.put(&name, save("Le café est très bon.\nÀ bientôt\n"));
        set_mode(&path, 0o750);
        let whole = "Un été à la forêt.\nVoilà\n";
        let calls = [
            (
                "file_write",
                json!({ "path": name, "content": whole }),
                whole,
            ),
            (
                "file_write",
                json!({ "path": name, "content": "déjà\nfin", "mode": "append" }),
                "Un été à la forêt.\nVoilà\ndéjà\nfin",
            ),
            (
                "file_edit",
                edit(&name, "Voilà\ndéjà", "où\nça\nlà"),
                "Un été à la forêt.\noù\nça\nlà\nfin",
            ),
        ];
        for (tool, arguments, expected) in calls {
            desk.ok(tool, arguments).await;
            assert_eq!(fs::read(&path).unwrap(), save(expected), "{name} {tool}");
            assert_eq!(mode(&path), 0o750);
        }
    }
}

#[tokio::test]
async fn a_named_encoding_is_written_and_a_character_that_it_lacks_is_refused() {
    let desk = Desk::approving();
    let encodings: [(&str, &[u8]); 3] = [
        ("latin-1", b"\xE9"),
        ("UTF_16", b"\xFF\xFE\xE9\0"),
        ("utf-8-sig", b"\xEF\xBB\xBF\xC3\xA9"),
    ];
    for (name, bytes) in encodings {
        desk.ok(
            "file_write",
            json!({ "path": name, "content": "é", "encoding": name }),
        )
        .await;
        assert_eq!(fs::read(desk.path(name)).unwrap(), bytes);
    }
    desk.put("old", b"Le caf\xE9 est tr\xE8s bon");
    desk.fails(
        "file_write",
        json!({ "path": "old", "content": "a → b" }),
        "has no \"→\"",
    )
    .await;
    desk.ok(
        "file_write",
        json!({ "path": "old", "content": "a → b", "encoding": "utf8" }),
    )
    .await;
    assert!(
        desk.last_dialog()
            .contains("changes from windows-1252 to UTF-8")
    );
    assert_eq!(desk.text("old"), "a → b");
}

#[tokio::test]
async fn a_write_replaces_the_file_in_one_step() {
    let desk = Desk::approving();
    let mut reader = fs::File::open(desk.put("a", "old")).unwrap();
    desk.ok("file_write", json!({ "path": "a", "content": "new" }))
        .await;
    let mut seen = String::new();
    reader.read_to_string(&mut seen).unwrap();
    assert_eq!((seen.as_str(), desk.text("a").as_str()), ("old", "new"));
    assert_eq!(fs::read_dir(desk.workspace()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_file_that_changed_since_the_model_read_it_is_not_overwritten() {
    let mut desk = Desk::approving();
    let (read, write) = (
        json!({ "path": "a" }),
        json!({ "path": "a", "content": "model\n" }),
    );
    desk.put("a", "first\n");
    desk.ok("file_read", read.clone()).await;
    desk.put("a", "users\n");
    desk.restart(Limits::default());
    let stale = "changed since you read it";
    desk.fails("file_write", write.clone(), stale).await;
    desk.fails("file_edit", edit("a", "users", "x"), stale)
        .await;
    // Adding loses nothing, but is no way to have seen the rest.
    desk.ok(
        "file_write",
        json!({ "path": "a", "content": "more\n", "mode": "append" }),
    )
    .await;
    desk.fails("file_write", write.clone(), stale).await;

    desk.ok("file_read", read).await;
    desk.ok("file_write", write.clone()).await;
    desk.ok("file_edit", edit("a", "model", "again")).await;
    desk.put("a", "users again\n");
    desk.fails("file_write", write.clone(), stale).await;
    desk.rig.session.chat = "another".into();
    desk.ok("file_write", write).await;
}

#[tokio::test]
async fn a_save_at_the_last_moment_is_not_overwritten() {
    for existed in [true, false] {
        let mut desk = Desk::approving();
        let path = if existed {
            desk.put("a", "old")
        } else {
            desk.path("a")
        };
        desk.just_before_the_run(|| fs::write(path, "users").unwrap());
        let outcome = desk
            .call("file_write", json!({ "path": "a", "content": "model" }))
            .await;
        assert!(
            outcome.text.contains("nothing was written"),
            "{}",
            outcome.text
        );
        assert_eq!(desk.text("a"), "users");
        assert_eq!(fs::read_dir(desk.workspace()).unwrap().count(), 1);
    }
}

#[tokio::test]
async fn a_write_that_cannot_be_made_says_why_and_asks_nothing() {
    let desk = Desk::approving();
    desk.put("folder/file", "x");
    desk.put("binary", [0, 1, 2, 3]);
    set_mode(&desk.put("locked", "x"), 0o444);
    let huge = "x".repeat((10 << 20) + 1);
    for (arguments, words) in [
        (json!({ "path": "folder", "content": "" }), "is a folder"),
        (json!({ "path": "new/", "content": "" }), "ends in a slash"),
        (
            json!({ "path": "folder/file/x", "content": "" }),
            "part of the path is a file",
        ),
        (
            json!({ "path": "folder/file", "content": "", "mode": "create" }),
            "already exists",
        ),
        (
            json!({ "path": "binary", "content": "", "mode": "append" }),
            "binary",
        ),
        (json!({ "path": "locked", "content": "" }), "read-only"),
        (
            json!({ "path": "a", "content": "", "encoding": "klingon" }),
            "not an encoding",
        ),
        (
            json!({ "path": "a", "content": huge }),
            "limit for a write or an edit is 10 MiB",
        ),
    ] {
        desk.fails("file_write", arguments, words).await;
    }
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn an_edit_leaves_mixed_line_ends_elsewhere_as_they_are() {
    let desk = Desk::approving();
    desk.put("a", "a\r\nb\nc\r\nd\nb\n");
    let edits = json!([
        { "old_string": "c\nd", "new_string": "C\nC\nD" },
        { "old_string": "b", "new_string": "B", "replace_all": true },
    ]);
    desk.ok("file_edit", json!({ "path": "a", "edits": edits }))
        .await;
    assert_eq!(desk.text("a"), "a\r\nB\nC\r\nC\r\nD\nB\n");
}

#[tokio::test]
async fn an_edit_that_does_not_match_once_writes_nothing_and_says_where_to_look() {
    let desk = Desk::approving();
    desk.put("a", "fn main() {\n\tlet total = 1;\n}\n// aaa\n}\n");
    let edits = json!([
        { "old_string": "main", "new_string": "start" },
        { "old_string": "    let total = 1;\n}", "new_string": "" },
    ]);
    let closest = "Edit 2: old_string is not in the file. Copy it exactly, spaces included. The closest text is:\n2\t\tlet total = 1;\n3\t}";
    desk.fails("file_edit", json!({ "path": "a", "edits": edits }), closest)
        .await;
    desk.fails("file_edit", edit("a", "}", ""), "2 times, at lines 3, 5")
        .await;
    desk.fails("file_edit", edit("a", "aa", ""), "2 times")
        .await;
    desk.fails("file_edit", edit("a", "", "x"), "each with an old_string")
        .await;
    desk.put("damaged", ["é é é é é ".as_bytes(), b"\xFF x"].concat());
    desk.fails("file_edit", edit("damaged", "x", "y"), "would destroy")
        .await;
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn text_makes_no_document_and_ruins_none() {
    let desk = Desk::approving();
    let writing = |path: &str, mode: &str| json!({ "path": path, "content": "a", "mode": mode, "encoding": "latin1" });
    desk.put("notes.txt", "a\n");
    for (path, tool) in [
        ("a.docx", "doc_write"),
        ("a.PDF", "doc_write"),
        ("a.xlsx", "sheet_write"),
        ("a.xls", "sheet_write"),
        ("a.sqlite", "sql"),
    ] {
        for mode in ["overwrite", "append", "create"] {
            desk.fails("file_write", writing(path, mode), tool).await;
        }
        let new = format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+a\n");
        let renamed =
            format!("diff --git a/notes.txt b/{path}\nrename from notes.txt\nrename to {path}\n");
        for patch in [new, renamed] {
            desk.fails("apply_patch", json!({ "patch": patch }), tool)
                .await;
        }
    }
    for (path, content) in [
        ("scan", &b"%PDF-1.4\nold\n"[..]),
        ("book.txt", b"PK\x03\x04\0\0\0\0old"),
        ("old.xls", b"\xD0\xCF\x11\xE0\0\0\0\0old"),
    ] {
        desk.put(path, content);
        for mode in ["overwrite", "append"] {
            desk.fails("file_write", writing(path, mode), "_write")
                .await;
        }
        let edits = json!([{ "old_string": "old", "new_string": "new" }]);
        let editing = json!({ "path": path, "edits": edits, "encoding": "latin1" });
        desk.fails("file_edit", editing, "_write").await;
    }
    desk.put("bank.xls", "<table>");
    for path in ["bank.xls", "graph.dot", "a.pdf.txt", "pdf"] {
        desk.ok("file_write", writing(path, "append")).await;
    }
}
