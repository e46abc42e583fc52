use deskhand_protocol::{Preset, UndoScope};
use serde_json::{Value, json};

use crate::{Desk, assert_says};

async fn git(desk: &Desk, arguments: Value) -> String {
    desk.ok("git", arguments).await.text
}

#[tokio::test]
async fn every_read_works_without_a_question_even_in_a_read_only_chat() {
    let desk = Desk::repository();
    desk.standing().preset = Preset::ReadOnly;
    assert_eq!(
        git(&desk, json!({ "action": "status" })).await,
        "## main\nNothing has changed."
    );
    desk.sh("git branch side HEAD~; git mv lib/code.rb lib/moved.rb; echo three >> 'notes é.txt'; touch ./-new");
    let status = git(&desk, json!({ "action": "status" })).await;
    assert_eq!(
        status,
        "## main\nR  lib/code.rb -> lib/moved.rb\n M notes é.txt\n?? -new"
    );

    let cases = [
        (json!({ "action": "diff" }), " two\n+three", "rename"),
        (
            json!({ "action": "diff", "staged": true }),
            "rename to lib/moved.rb",
            "three",
        ),
        (
            json!({ "action": "diff", "ref": "side..main", "paths": ["*.txt"] }),
            "+++ b/notes é.txt",
            "three",
        ),
        (
            json!({ "action": "status", "path": "lib" }),
            "moved.rb",
            "notes",
        ),
        (
            json!({ "action": "log", "count": 1 }),
            "Tester (HEAD -> main): docs: add two",
            "start",
        ),
        (
            json!({ "action": "log", "path": "lib/code.rb" }),
            "feat: start",
            "add two",
        ),
        (
            json!({ "action": "log", "pattern": "^FEAT" }),
            "feat: start",
            "add two",
        ),
        (
            json!({ "action": "show" }),
            "docs: add two\n\ndiff --git",
            "start",
        ),
        (
            json!({ "action": "show", "ref": "side:notes é.txt" }),
            "one\n",
            "two",
        ),
        (
            json!({ "action": "blame", "path": "notes é.txt", "start_line": 2, "end_line": 2 }),
            "2) two",
            "one",
        ),
        (
            json!({ "action": "blame", "paths": ["notes é.txt"], "ref": "side" }),
            "1) one",
            "two",
        ),
        (json!({ "action": "branch" }), "* main", "* side"),
        (
            json!({ "action": "grep", "pattern": "t(wo|hree)", "count": 1 }),
            "notes é.txt:2:two\n[The first 1 of 2",
            ":three",
        ),
        (
            json!({ "action": "grep", "pattern": "first", "ref": "side" }),
            "lib/code.rb:1:def first",
            "side",
        ),
        (
            json!({ "action": "grep", "pattern": "--absent" }),
            "No match.",
            "usage",
        ),
    ];
    for (arguments, there, absent) in cases {
        let text = git(&desk, arguments.clone()).await;
        assert!(
            text.contains(there) && !text.contains(absent),
            "{arguments}: {text}"
        );
    }
    desk.fails(
        "git",
        json!({ "action": "show", "ref": "nowhere" }),
        "bad revision",
    )
    .await;
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn add_commit_and_checkout_ask_and_show_what_they_touch() {
    let desk = Desk::repository();
    desk.put("-new file", "fresh\n");
    desk.put(".env", "TOKEN=1\n");
    git(&desk, json!({ "action": "add", "all": true })).await;
    assert_says(&desk.last_dialog(), "?? -new file");
    assert_eq!(desk.sh("git diff --cached --name-only"), "-new file");

    git(
        &desk,
        json!({ "action": "commit", "message": "--amend\n\nA body." }),
    )
    .await;
    let dialog = desk.last_dialog();
    assert!(
        dialog.contains("\nfresh") && dialog.contains("It commits straight to main."),
        "{dialog}"
    );
    assert_eq!(
        desk.sh("git log --format=%s"),
        "--amend\ndocs: add two\nfeat: start"
    );

    git(
        &desk,
        json!({ "action": "checkout", "ref": "topic", "create": true }),
    )
    .await;
    desk.put("lib/code.rb", "changed\n");
    git(
        &desk,
        json!({ "action": "commit", "message": "fix: change", "all": true }),
    )
    .await;
    assert!(desk.last_dialog().contains("+changed") && !desk.last_dialog().contains("straight"));
    git(&desk, json!({ "action": "checkout", "ref": "main" })).await;
    assert_eq!(desk.text("lib/code.rb"), "def first\nend\n");
    desk.fails(
        "git",
        json!({ "action": "commit", "message": "empty" }),
        "nothing added to commit",
    )
    .await;
    assert_eq!(desk.questions().len(), 6);
}

#[tokio::test]
async fn discarding_changes_is_called_out_and_can_be_undone() {
    let desk = Desk::repository();
    desk.put("lib/code.rb", "an hour of work\n");
    desk.fails(
        "git",
        json!({ "action": "checkout", "ref": "lib" }),
        "invalid reference",
    )
    .await;
    git(
        &desk,
        json!({ "action": "checkout", "paths": ["lib/code.rb"] }),
    )
    .await;
    let dialog = desk.last_dialog();
    assert!(
        dialog.contains("discards") && dialog.contains("-an hour of work"),
        "{dialog}"
    );
    assert_eq!(desk.text("lib/code.rb"), "def first\nend\n");
    desk.undo
        .undo("chat", &UndoScope::Since { turn: 0 })
        .unwrap();
    assert_eq!(desk.text("lib/code.rb"), "an hour of work\n");
}

#[tokio::test]
async fn a_repository_may_lie_inside_the_workspace_or_around_it() {
    let desk = Desk::repository();
    desk.sh("rm -rf .git; git init -qb main lib");
    desk.fails(
        "git",
        json!({ "action": "status" }),
        "not in a git repository",
    )
    .await;
    assert_eq!(
        git(&desk, json!({ "action": "log", "path": "lib" })).await,
        "No commits."
    );
    git(
        &desk,
        json!({ "action": "add", "path": "lib", "paths": ["code.rb"] }),
    )
    .await;
    assert_says(
        &git(&desk, json!({ "action": "status", "path": "lib" })).await,
        "\nA  lib/code.rb",
    );

    desk.sh("rm -rf lib/.git; cd ..; echo hush > outside; git init -qb main; git add outside work; git commit -qm all; echo more | tee -a outside >> work/lib/code.rb");
    let asked = desk.questions().len();
    for action in ["status", "diff", "show", "grep"] {
        let text = git(&desk, json!({ "action": action, "pattern": "more" })).await;
        assert!(
            text.contains("lib/code.rb") && !text.contains("work/") && !text.contains("outside"),
            "{text}"
        );
    }
    assert_eq!(desk.questions().len(), asked);
    git(&desk, json!({ "action": "show", "ref": "HEAD:outside" })).await;
    assert_eq!(desk.questions().len(), asked + 1);
}

#[tokio::test]
async fn a_commit_of_all_keeps_to_its_folder() {
    let desk = Desk::repository();
    desk.sh("echo 1 > top; git add top; git commit -qm top; echo 2 | tee -a top lib/code.rb");
    git(
        &desk,
        json!({ "action": "commit", "path": "lib", "all": true, "message": "fix: lib" }),
    )
    .await;
    assert_eq!(desk.sh("git show --name-only --format="), "lib/code.rb");
}
