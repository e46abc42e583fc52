//! Two names for one file, on disks that ignore case and on those that do not.

use std::path::Path;

use deskhand_fs::disk::folded;
use deskhand_kit::{mount::Mount, tree};
use deskhand_protocol::UndoScope;
use serde_json::{Value, json};

use crate::desk::Desk;

/// The file system of memory cards, which ignores case.
fn exfat(desk: &Desk) -> Mount {
    let script = r#"truncate -s 8M "$2"; mkfs.exfat "$2"; mount -t exfat-fuse -o loop "$2" "$1""#;
    Mount::by(script, &desk.path("card"))
}

fn pair(from: &str, to: &str, overwrite: bool) -> Value {
    let [from, to] = [from, to].map(|name| format!("card/{name}"));
    json!({ "path": from, "destination": to, "overwrite": overwrite })
}

fn names(folder: &Path) -> Vec<String> {
    let paths = tree::state(folder).into_keys();
    paths.map(|path| path.display().to_string()).collect()
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_where_case_is_ignored_a_change_of_case_renames_and_is_undone() {
    let desk = Desk::approving();
    let card = exfat(&desk);
    desk.put("card/DCIM/IMG.JPG", "photo");
    let before = desk.state();
    for overwrite in [true, false] {
        for (from, to, after) in [
            ("DCIM/IMG.JPG", "DCIM/img.jpg", ["DCIM", "DCIM/img.jpg"]),
            ("dcim/Img.jpg", "Dcim/img.JPG", ["DCIM", "DCIM/img.JPG"]),
            ("DCIM", "dcim", ["dcim", "dcim/IMG.JPG"]),
        ] {
            desk.ok("file_move", pair(from, to, overwrite)).await;
            assert!(!desk.last_dialog().contains("replaced"));
            assert_eq!(names(&card.0), after);
            assert_eq!(desk.text("card/DCIM/IMG.JPG"), "photo");
            assert_eq!(desk.undo_all().kept, []);
            assert_eq!(desk.state(), before);
        }
    }
    let redone = desk.undo.redo("chat", &UndoScope::Since { turn: 0 });
    assert_eq!(redone.unwrap().kept, []);
    assert_eq!(names(&card.0), ["dcim", "dcim/img.JPG"]);
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_where_case_is_ignored_nothing_goes_onto_or_into_itself() {
    let desk = Desk::approving();
    let _card = exfat(&desk);
    for name in ["DCIM/É.JPG", "a", "b"] {
        desk.put(&format!("card/{name}"), name);
    }
    let onto_itself = pair("DCIM/É.JPG", "DCIM/é.jpg", true);
    desk.fails("file_copy", onto_itself, "itself").await;
    for tool in ["file_copy", "file_move"] {
        for (from, to) in [
            ("DCIM/É.JPG", "dcim/É.JPG"),
            ("DCIM/É.JPG", "dcim"),
            ("DCIM", "dcim/"),
            ("DCIM", "dcim/inner"),
        ] {
            desk.fails(tool, pair(from, to, true), "itself").await;
        }
    }
    let onto = |from: &str, to: &str| json!({ "path": from, "destination": to });
    let moves = [
        onto("card/a", "card/DCIM/É.JPG"),
        onto("card/b", "card/DCIM/é.jpg"),
    ];
    let both = json!({ "moves": moves, "overwrite": true });
    desk.fails("file_move", both, "another spelling").await;
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_a_file_does_not_replace_itself_through_a_second_mount() {
    let desk = Desk::approving();
    desk.put("real/only", "mine");
    let _card = Mount::by(r#"mount --bind "$1/../real" "$1""#, &desk.path("card"));
    for tool in ["file_copy", "file_move"] {
        desk.fails(tool, pair("only", "../real/only", true), "the same file")
            .await;
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn where_spelling_counts_two_spellings_are_two_files() {
    for (one, other) in [("IMG.JPG", "img.jpg"), ("\u{C9}", "e\u{301}")] {
        assert_eq!(folded(one.as_ref()), folded(other.as_ref()));
        let desk = Desk::approving();
        desk.put(&format!("card/{one}"), "moved");
        desk.ok("file_move", pair(one, other, false)).await;
        desk.put(&format!("card/{one}"), "newer");
        let both = desk.state();
        desk.fails("file_move", pair(one, other, false), "already exists")
            .await;
        assert!(desk.undo_all().kept[0].reason.contains("Something else"));
        assert_eq!(desk.state(), both);
        desk.ok("file_move", pair(one, other, true)).await;
        assert_eq!(names(&desk.path("card")), [other]);
        assert_eq!(desk.text(&format!("card/{other}")), "newer");
    }
}
