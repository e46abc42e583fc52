//! A call reaches what was shown and allowed, and nothing else.

use std::{fs, os::unix::fs::symlink};

use deskhand_kit::tree;
use deskhand_protocol::{Lasting, Preset, Status};
use deskhand_tool::Answer;
use serde_json::{Value, json};

use crate::desk::Desk;

/// Every way to touch `folder/file`, with `mine` as the other end of a move or a copy.
fn calls_on(folder: &str) -> Vec<(&'static str, Value)> {
    let (file, new) = (format!("{folder}/file"), format!("{folder}/new"));
    let edits = json!([{ "old_string": "content", "new_string": "edited" }]);
    vec![
        ("file_read", json!({ "path": file })),
        ("dir_list", json!({ "path": folder })),
        ("file_write", json!({ "path": file, "content": "written" })),
        ("file_write", json!({ "path": new, "content": "written" })),
        ("file_edit", json!({ "path": file, "edits": edits })),
        ("file_delete", json!({ "path": file })),
        ("dir_create", json!({ "path": new })),
        ("file_move", json!({ "path": file, "destination": "taken" })),
        ("file_copy", json!({ "path": file, "destination": "taken" })),
        ("file_move", json!({ "path": "mine", "destination": new })),
        ("file_copy", json!({ "path": "mine", "destination": new })),
    ]
}

fn furnished() -> Desk {
    let desk = Desk::denying();
    for folder in [
        "inside",
        "../work-old",
        "..",
        "../.deskhand",
        "../.ssh",
        ".git/hooks",
    ] {
        desk.put(&format!("{folder}/file"), "content");
    }
    desk.put("mine", "mine");
    symlink("../work-old", desk.path("link")).unwrap();
    desk
}

#[tokio::test]
async fn a_folder_rule_covers_that_folder_and_no_sibling_parent_or_far_end_of_a_link() {
    for (tool, arguments) in calls_on("inside") {
        let desk = furnished();
        desk.allow("write(.)");
        desk.ok(tool, arguments).await;
    }
    let desk = furnished();
    desk.allow("write(.)");
    for folder in ["../work-old", "..", "link", "inside/../../work-old"] {
        for (tool, arguments) in calls_on(folder) {
            desk.refused(Status::Denied, tool, arguments).await;
        }
    }
    assert!(
        desk.last_dialog()
            .contains(&format!("{}/work-old/new", desk.home().display()))
    );
}

#[tokio::test]
async fn deskhands_own_folder_is_out_of_reach_whatever_the_user_answers() {
    let desk = furnished();
    desk.approve_all();
    symlink(desk.own(), desk.path("own")).unwrap();
    let mut calls = [calls_on("~/.deskhand"), calls_on("own")].concat();
    calls.push((
        "file_copy",
        json!({ "path": "~", "destination": desk.root.join("copy") }),
    ));
    // Not even whether it exists is told.
    calls.push(("file_read", json!({ "path": "~/.deskhand/missing" })));
    for (tool, arguments) in calls {
        assert!(
            desk.refused(Status::Denied, tool, arguments)
                .await
                .contains("protected")
        );
    }
    assert_eq!(
        fs::read_to_string(desk.own().join("file")).unwrap(),
        "content"
    );
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn credentials_start_up_files_and_hooks_ask_whatever_the_rules_say() {
    let desk = furnished();
    desk.allow("write(~)");
    desk.standing().preset = Preset::TrustWorkspace;
    let mut calls = [calls_on("~/.ssh"), calls_on(".git/hooks")].concat();
    for path in ["~/.bashrc", ".git/config", ".env"] {
        calls.push(("file_write", json!({ "path": path, "content": "" })));
    }
    for (asked, (tool, arguments)) in calls.into_iter().enumerate() {
        desk.refused(Status::Denied, tool, arguments).await;
        assert_eq!(desk.questions()[asked].choices(), [Lasting::Once]);
    }
}

#[tokio::test]
async fn a_folder_asks_for_what_is_protected_inside_it_or_would_be() {
    let desk = furnished();
    desk.allow("write(.)");
    desk.put("app/deep/.env", "KEY=1");
    desk.put("repository/.git/config", "");
    desk.put("template/config", "");
    fs::create_dir(desk.path("other")).unwrap();
    for (tool, arguments, named) in [
        (
            "file_delete",
            json!({ "path": "app", "recursive": true }),
            "app/deep/.env may hold",
        ),
        (
            "file_move",
            json!({ "path": "app", "destination": "x" }),
            "app/deep/.env may hold",
        ),
        (
            "file_copy",
            json!({ "path": "app", "destination": "x" }),
            "app/deep/.env may hold",
        ),
        (
            "file_delete",
            json!({ "path": "repository", "recursive": true }),
            ".git controls",
        ),
        (
            "file_copy",
            json!({ "path": "template", "destination": ".git/x" }),
            "x/config controls",
        ),
    ] {
        desk.refused(Status::Denied, tool, arguments).await;
        assert!(desk.last_dialog().contains(named), "{}", desk.last_dialog());
    }
    desk.ok(
        "file_copy",
        json!({ "path": "template", "destination": "other" }),
    )
    .await;
}

#[tokio::test]
async fn a_link_swapped_in_after_the_approval_is_not_followed() {
    for swapped in ["inside", "inside/file"] {
        for (tool, arguments) in calls_on("inside") {
            let mut desk = furnished();
            desk.approve_all();
            let outside = desk.home().join("work-old");
            desk.put("../work-old/private", "");
            let (link, aside) = (desk.path(swapped), desk.path("aside"));
            let target = if swapped == "inside" {
                outside.clone()
            } else {
                outside.join("file")
            };
            let before = tree::state(&outside);
            desk.just_before_the_run(move || {
                fs::rename(&link, aside).unwrap();
                symlink(target, link).unwrap();
            });
            let outcome = desk.call(tool, arguments.clone()).await;
            assert_eq!(tree::state(&outside), before, "{tool} {arguments}");
            // A move takes the link itself, and the rest do not concern the swapped file.
            let is_harmless = tool == "file_move" || !arguments.to_string().contains("inside/file");
            let expected = if swapped != "inside" && is_harmless {
                Status::Ok
            } else {
                Status::Failed
            };
            assert_eq!(
                outcome.status, expected,
                "{tool} {arguments}: {}",
                outcome.text
            );
        }
    }
}

#[tokio::test]
async fn a_target_that_changes_while_the_dialog_is_open_is_asked_about_again() {
    let edits = json!([{ "old_string": "content", "new_string": "edited" }]);
    for (tool, arguments) in [
        ("file_edit", json!({ "path": "d/file", "edits": edits })),
        (
            "file_write",
            json!({ "path": "d/file", "content": "x", "mode": "append" }),
        ),
        ("file_delete", json!({ "path": "d/file" })),
        ("file_delete", json!({ "path": "d", "recursive": true })),
        ("file_move", json!({ "path": "d", "destination": "e" })),
        (
            "file_copy",
            json!({ "path": "mine", "destination": "d/file", "overwrite": true }),
        ),
    ] {
        let desk = furnished();
        // Of the same size, and too far from the edit to show in its diff.
        let content = |first: &str| format!("{first}{}content\n", "\n".repeat(9));
        let (path, draft) = (
            desk.put("d/file", content("old")),
            desk.put("draft", content("new")),
        );
        desk.answer_with(move |_| match fs::rename(&draft, &path) {
            Ok(()) => Answer::Allow(Lasting::Once),
            Err(_) => Answer::Deny(String::new()),
        });
        assert_eq!(
            desk.call(tool, arguments).await.status,
            Status::Denied,
            "{tool}"
        );
        assert!(
            desk.last_dialog()
                .contains("changed since you were last asked")
        );
        assert_eq!(desk.text("d/file"), content("new"));
    }
}

#[tokio::test]
async fn a_failed_edit_reveals_nothing_of_a_file_that_may_not_be_read() {
    let desk = furnished();
    desk.put("../diary", "my password is hunter2\n");
    let edits = json!([{ "old_string": "my password is hunter", "new_string": "" }, { "old_string": "22", "new_string": "" }]);
    let guess = json!([{ "old_string": "my password is what", "new_string": "" }]);
    for edits in [edits, guess.clone()] {
        let text = desk
            .refused(
                Status::Denied,
                "file_edit",
                json!({ "path": "~/diary", "edits": edits }),
            )
            .await;
        assert!(!text.contains("hunter"));
    }
    desk.approve_all();
    let told = desk
        .call("file_edit", json!({ "path": "~/diary", "edits": guess }))
        .await;
    assert!(told.text.contains("hunter2") && told.private);
}
