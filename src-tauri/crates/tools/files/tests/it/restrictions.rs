use std::sync::Arc;

use deskhand_protocol::Status;
use serde_json::json;

use crate::desk::Desk;

#[tokio::test]
async fn settings_restrict_every_file_tool_by_extension_and_size() {
    let mut desk = Desk::approving();
    let restrictions = json!({
        "read": { "never": [".PEM"], "max_bytes": 20 },
        "write": { "only": ["md", "pem"], "max_bytes": 10 },
    });
    Arc::make_mut(&mut desk.rig.session.places).restrictions =
        serde_json::from_value(restrictions).unwrap();
    desk.put("d/key.pem", "text");
    desk.put("large.md", "text".repeat(6));
    desk.put("code.rs", "text\n");
    desk.put("notes.md", "text");
    let refused = [
        ("file_read", json!({ "path": "d/key.pem" })),
        ("file_read", json!({ "path": "large.md" })),
        ("grep", json!({ "pattern": "t", "path": "d/key.pem" })),
        ("file_write", json!({ "path": "new.sh", "content": "" })),
        ("file_write", json!({ "path": "Makefile", "content": "" })),
        (
            "file_write",
            json!({ "path": "notes.md", "content": "1234567", "mode": "append" }),
        ),
        (
            "file_move",
            json!({ "path": "d/key.pem", "destination": "key.md" }),
        ),
        ("file_copy", json!({ "path": "d", "destination": "e" })),
        (
            "file_copy",
            json!({ "path": "notes.md", "destination": "notes" }),
        ),
        ("file_delete", json!({ "path": "code.rs" })),
        ("file_delete", json!({ "path": "d", "recursive": true })),
        (
            "apply_patch",
            json!({ "patch": "--- code.rs\n+++ code.rs\n@@\n-text\n+x\n" }),
        ),
    ];
    for (tool, arguments) in refused {
        let said = desk.refused(Status::Denied, tool, arguments).await;
        assert!(said.contains("The user's settings"), "{said}");
    }
    desk.fails(
        "replace_in_files",
        json!({ "pattern": "text", "replacement": "x" }),
        "code.rs",
    )
    .await;
    assert_eq!(desk.questions(), []);

    let found = desk.ok("grep", json!({ "pattern": "text" })).await.text;
    assert_eq!(
        found,
        "code.rs:1:text\nnotes.md:1:text\n[2 paths left out: restricted by the user's settings.]"
    );
    desk.ok(
        "file_write",
        json!({ "path": "docs/new.md", "content": "1234567890" }),
    )
    .await;
    desk.ok("dir_create", json!({ "path": "folder" })).await;
}
