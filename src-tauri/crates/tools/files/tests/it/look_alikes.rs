//! Text that looks the same is the same: in names, in searches and in edits.

use std::os::unix::fs::symlink;

use deskhand_kit::tree;
use deskhand_protocol::Status;
use serde_json::json;

use crate::desk::Desk;

const PRICES: &str = "Price: 20\u{A0}EUR per month\nWe’ll call Zoe\u{308} to\u{AD}morrow.\n";

fn names(desk: &Desk) -> Vec<String> {
    let paths = tree::state(desk.workspace()).into_keys();
    paths.map(|path| path.display().to_string()).collect()
}

#[tokio::test]
async fn the_one_name_that_looks_the_same_is_taken_and_shown() {
    let desk = Desk::approving();
    let (stored, typed) = (
        "Anna’s\u{A0}notes/9.41\u{202F}AM.txt",
        "Anna's notes/9.41 AM.txt",
    );
    desk.put(stored, "one\n");
    desk.put("other.txt", "other\n");
    let before = names(&desk);
    desk.ok(
        "file_write",
        json!({ "path": typed, "content": "two\n", "mode": "append" }),
    )
    .await;
    assert!(desk.last_dialog().contains(stored));
    assert!(
        desk.ok("file_read", json!({ "path": typed }))
            .await
            .text
            .contains("two")
    );
    desk.ok("file_read", json!({ "path": "\u{200E}other.txt" }))
        .await;
    let onto = json!({ "path": "other.txt", "destination": typed });
    desk.fails("file_copy", onto, "already exists").await;
    assert_eq!(
        (names(&desk), desk.text(stored).as_str()),
        (before, "one\ntwo\n")
    );

    desk.put("9.41 AM.txt", "twin");
    let into = json!({ "path": "9.41 AM.txt", "destination": "Anna's notes" });
    desk.fails("file_move", into, "already exists").await;
    desk.ok("file_delete", json!({ "path": typed })).await;
    assert!(!desk.path(stored).exists());
}

#[tokio::test]
async fn two_names_that_look_the_same_stop_the_call_unless_one_is_given_exactly() {
    let desk = Desk::approving();
    desk.put("a\u{A0}b", "wide");
    desk.put("a\u{202F}b", "narrow");
    let both = r#""a\u00a0b" and "a\u202fb""#;
    desk.fails("file_write", json!({ "path": "a b", "content": "x" }), both)
        .await;
    let exact = desk.ok("file_read", json!({ "path": "a\u{202F}b" })).await;
    assert!(exact.text.contains("narrow"));
}

#[tokio::test]
async fn a_file_or_a_folder_can_be_renamed_to_its_clean_spelling() {
    let desk = Desk::approving();
    desk.put("my\u{A0}files/a\u{202F}b", "x\n");
    desk.put("c\u{A0}d", "y\n");
    let before = desk.state();
    for (from, to) in [
        ("my files/a\u{202F}b", "my files/a b"),
        ("my files", "my files"),
    ] {
        desk.ok("file_move", json!({ "path": from, "destination": to }))
            .await;
    }
    let patch = "diff --git a/c\u{A0}d b/c d\nrename from c\u{A0}d\nrename to c d\n";
    desk.ok("apply_patch", json!({ "patch": patch })).await;
    assert_eq!(names(&desk), ["c d", "my files", "my files/a b"]);
    desk.undo_all();
    assert_eq!(desk.state(), before);
}

#[tokio::test]
async fn what_a_name_really_leads_to_is_judged() {
    let desk = Desk::denying();
    desk.put(".env", "KEY=1");
    desk.put("../outside/file", "private");
    symlink("../outside", desk.path("my\u{A0}link")).unwrap();
    for path in [".e\u{200B}nv", "my link/file"] {
        desk.refused(Status::Denied, "file_read", json!({ "path": path }))
            .await;
    }
    // Neither a link's target nor a name that looks like two dots is taken for another.
    desk.put("a\u{A0}b", "x");
    symlink("a b", desk.path("dangling")).unwrap();
    for path in ["dangling", ".\u{200B}./outside/file"] {
        desk.fails("file_read", json!({ "path": path }), "does not exist")
            .await;
    }
}

#[tokio::test]
async fn searches_find_what_looks_the_same() {
    let desk = Desk::approving();
    desk.put("cafe\u{301}\u{A0}menu.md", PRICES);
    desk.put(
        "old.txt",
        b"Der Preis f\xFCr gro\xDFe K\xE4se ist 20\xA0EUR\n",
    );
    for (pattern, lines) in [
        ("20 EUR", 2),
        (r"(?x) \d+\ EUR", 2),
        ("We'll call Zoë tomorrow", 1),
        (r"20\x20EUR", 0),
        ("'", 0),
    ] {
        let found = desk.ok("grep", json!({ "pattern": pattern })).await;
        assert_eq!(found.data["total_lines"], lines, "{pattern}");
    }
    let filtered = json!({ "pattern": "EUR", "glob": "café m*" });
    assert_eq!(desk.ok("grep", filtered).await.data["total_files"], 1);
    assert_eq!(
        desk.ok("glob", json!({ "pattern": "caf* menu.md" }))
            .await
            .data["total"],
        1
    );
}

#[tokio::test]
async fn an_edit_matches_what_looks_the_same_and_changes_only_what_it_says() {
    let (old, new) = (
        "20 EUR per month\nWe'll call Zoë tomorrow",
        "25 EUR per week\nWe'll write to Zoë tomorrow",
    );
    let patch = "--- a/f\n+++ b/f\n@@\n-Price: 20 EUR per month\n-We'll call Zoë tomorrow.\n+Price: 25 EUR per week\n+We'll write to Zoë tomorrow.\n";
    for (tool, arguments) in [
        (
            "file_edit",
            json!({ "path": "f", "edits": [{ "old_string": old, "new_string": new }] }),
        ),
        (
            "replace_in_files",
            json!({ "pattern": old, "replacement": new }),
        ),
        ("apply_patch", json!({ "patch": patch })),
    ] {
        let desk = Desk::approving();
        desk.put("f", PRICES);
        desk.ok(tool, arguments).await;
        let expected = "Price: 25\u{A0}EUR per week\nWe’ll write to Zoe\u{308} to\u{AD}morrow.\n";
        assert_eq!(desk.text("f"), expected, "{tool}");
    }
}

#[tokio::test]
async fn a_look_alike_inside_an_exact_match_does_not_cut_it_short() {
    let desk = Desk::approving();
    desk.put("f", "t=“x” t=\"the “big” one\" t=“y”\nt=“z”");
    let arguments = json!({ "pattern": "t=\"(.*?)\"", "replacement": r"<\1>", "regex": true });
    desk.ok("replace_in_files", arguments).await;
    assert_eq!(desk.text("f"), "<x> <the “big” one> <y>\n<z>");
}

#[tokio::test]
async fn an_edit_of_look_alikes_is_of_one_or_of_all() {
    let desk = Desk::approving();
    desk.put("f", "1\u{A0}kg, 1\u{202F}kg, 2 kg");
    let edit = |old: &str, new: &str, all: bool| json!({ "path": "f", "edits": [{ "old_string": old, "new_string": new, "replace_all": all }] });
    desk.fails("file_edit", edit("1 kg", "3 kg", false), "2 times")
        .await;
    desk.ok("file_edit", edit(" kg", " g", true)).await;
    assert_eq!(desk.text("f"), "1\u{A0}g, 1\u{202F}g, 2 g");
    desk.ok("file_edit", edit("\u{A0}", "_", true)).await;
    let tidy = json!({ "pattern": r"1\x{202F}g", "replacement": "1 g", "regex": true });
    desk.ok("replace_in_files", tidy).await;
    assert_eq!(desk.text("f"), "1_g, 1 g, 2 g");
}

#[tokio::test]
async fn a_search_says_what_it_did_not_look_into() {
    let desk = Desk::approving();
    desk.put("lease.docx", b"PK\x03\x04\0\0\0\0\x01");
    desk.put("bill.PDF", "%PDF-1.4 rent");
    desk.put("photo.jpg", b"\xFF\xD8\xFF\0\0\0\0\x01");
    desk.put("note.txt", "rent");
    let notes = "[Not searched: 2 documents (bill.PDF, lease.docx). Read documents with doc_read.]\n[Not searched: 1 binary file (photo.jpg).]";
    for pattern in ["rent", "deposit"] {
        let found = desk.ok("grep", json!({ "pattern": pattern })).await;
        assert!(found.text.contains(notes), "{}", found.text);
        let paths = ["bill.PDF", "lease.docx", "photo.jpg"];
        assert_eq!(
            found.data["not_searched"],
            json!({ "documents": 2, "binary_files": 1, "paths": paths })
        );
        let replaced = desk
            .ok(
                "replace_in_files",
                json!({ "pattern": pattern, "replacement": "x", "dry_run": true }),
            )
            .await;
        assert!(replaced.text.contains(notes), "{}", replaced.text);
    }
    let only_text = desk
        .ok("grep", json!({ "pattern": "rent", "glob": "*.txt" }))
        .await;
    assert_eq!(only_text.text, "note.txt:1:rent");
    desk.fails(
        "grep",
        json!({ "pattern": "rent", "path": "bill.PDF" }),
        "doc_read",
    )
    .await;
}
