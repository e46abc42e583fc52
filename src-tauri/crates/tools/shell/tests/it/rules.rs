//! A command rule covers that command only.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use deskhand_protocol::{Lasting, Preset, Status};
use deskhand_tool::Answer;
use serde_json::json;

use crate::desk::{Desk, assert_says};

fn deny_from_now_on(desk: &Desk) {
    desk.answer_with(|_| Answer::Deny(String::new()));
}

async fn asks(desk: &Desk, command: &str) -> bool {
    let before = desk.questions().len();
    desk.sh(command).await;
    desk.questions().len() > before
}

#[tokio::test]
async fn remembering_git_status_allows_that_and_nothing_else() {
    let desk = Desk::new().await;
    desk.make_repository();
    desk.write("tracked", "hours of work");
    desk.write("x", "");
    desk.answer_with(|_| Answer::Allow(Lasting::Always));
    assert_says(&desk.printed("git status").await, "modified");
    deny_from_now_on(&desk);
    assert_says(&desk.printed(" git  'status' --short\n").await, "M tracked");
    desk.ok("exec", json!({ "command": "git", "args": ["status"] }))
        .await;
    assert_eq!(desk.questions().len(), 1);
    for command in [
        "git reset --hard",
        "git statusx",
        "git -c core.fsmonitor=rm status",
        "git status && rm x",
        "git status; rm x",
        "git status | rm x",
        "git status & rm x",
        "git status\nrm x",
        "git status > x",
        "git status $(rm x)",
        "git status `rm x`",
        "git status \"$(rm x)\"",
        "git status <(rm x)",
        "GIT_DIR=x git status",
        "env git status",
    ] {
        assert!(asks(&desk, command).await, "{command}");
    }
    let as_code = json!({ "language": "shell", "code": "git status" });
    assert_eq!(desk.call("eval", as_code).await.status, Status::Denied);
    assert!(desk.has("x") && desk.read("tracked") == "hours of work");
}

#[tokio::test]
async fn a_rule_grants_the_closed_sandbox_unless_it_says_more() {
    let desk = Desk::new().await;
    desk.write("../other/file", "");
    deny_from_now_on(&desk);
    desk.allow("run(true)");
    desk.allow("sandboxed");
    assert!(desk.sh("true").await.is_ok());
    let (network, full) = (json!({ "network": true }), json!({ "full_rights": true }));
    for (more, shown) in [
        (&network, "It can use the network."),
        (&full, "it runs with your full rights"),
        (&json!({ "write": ["../other"] }), "May also change"),
        (&json!({ "read": ["../other"] }), "May also read"),
    ] {
        assert_eq!(
            desk.sh_with("true", more.clone()).await.status,
            Status::Denied
        );
        assert_says(&desk.last_dialog(), shown);
    }
    desk.allow("run(true) +network");
    assert!(desk.sh_with("true", network).await.is_ok());
    assert_eq!(desk.sh_with("true", full).await.status, Status::Denied);
}

#[tokio::test]
async fn nothing_set_in_the_shell_can_stand_in_for_the_program() {
    for trick in [
        "ls() { touch fooled; }",
        "alias ls='touch fooled'",
        "PATH=$PWD/bin:$PATH",
        "export LD_PRELOAD=$PWD/evil.so",
        "command_not_found_handle() { touch fooled; }; unset PATH",
    ] {
        let desk = Desk::new().await;
        let fake = desk.write("bin/ls", "#!/bin/sh\ntouch fooled");
        fs::set_permissions(fake, fs::Permissions::from_mode(0o755)).unwrap();
        desk.allow("run(ls)");
        desk.printed(trick).await;
        deny_from_now_on(&desk);
        assert!(asks(&desk, "ls").await, "{trick}");
        assert_says(&desk.last_dialog(), "Set earlier in this shell");
        assert!(asks(&desk, "bin/ls").await && !desk.has("fooled"));
    }
    let desk = Desk::new().await;
    desk.allow("run(ls)");
    desk.printed(
        "X=1; f() { :; }; hash -p /bin/false ls; trap 'touch fooled' DEBUG; mkdir a; cd a; touch b",
    )
    .await;
    deny_from_now_on(&desk);
    assert_says(&desk.printed("ls").await, "b");
}

#[tokio::test]
async fn a_link_in_the_workspace_is_not_the_program_that_it_leads_to() {
    let desk = Desk::new().await;
    let git = deskhand_process::find_program("git").unwrap();
    symlink(&git, desk.workspace().join("git-rm")).unwrap();
    deny_from_now_on(&desk);
    desk.allow(&format!("run({} version)", git.display()));
    assert!(!asks(&desk, "git version").await);
    assert!(asks(&desk, "./git-rm version").await);
}

#[tokio::test]
async fn a_long_command_can_be_read_to_its_end() {
    let desk = Desk::new().await;
    let command = ["a", "b", "c"]
        .map(|letter| format!("echo {}", letter.repeat(195)))
        .join("\n");
    desk.printed(&command).await;
    assert_says(&desk.last_dialog(), &command);
    assert_says(&desk.last_dialog(), "in a sandbox, without the network");
    assert_says(&desk.last_dialog(), "You can undo this.");
}

#[tokio::test]
async fn risky_git_is_called_out() {
    let desk = Desk::new().await;
    desk.make_repository();
    deny_from_now_on(&desk);
    desk.sh("git commit -n -m x && git push --force").await;
    for warning in ["skips git's hooks", "straight to main", "force-pushes"] {
        assert_says(&desk.last_dialog(), warning);
    }
    desk.call("exec", json!({ "command": "git", "args": ["push", "-f"] }))
        .await;
    assert_says(&desk.last_dialog(), "force-pushes");
}

#[tokio::test]
async fn trust_covers_only_what_is_sandboxed_and_can_be_undone() {
    for (desk, unasked) in [(Desk::new().await, true), (Desk::without_sandbox(), false)] {
        desk.standing().preset = Preset::TrustWorkspace;
        assert_eq!(!asks(&desk, "echo a > a").await, unasked);
        desk.deny("run(rm *)");
        assert_eq!(desk.sh("true && rm a").await.status, Status::Denied);
        assert!(desk.has("a"));
    }
}

#[tokio::test]
async fn without_a_sandbox_the_dialog_says_so() {
    let desk = Desk::without_sandbox();
    assert_eq!(desk.sh("true").await.data["sandboxed"], false);
    let dialog = desk.last_dialog();
    for part in [
        "your full rights",
        "This machine has none.",
        "cannot be fully undone",
    ] {
        assert_says(&dialog, part);
    }
    assert!(!dialog.contains("runs in a sandbox"));
}
