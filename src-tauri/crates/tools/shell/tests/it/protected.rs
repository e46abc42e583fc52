//! What stays out of reach inside the sandbox, even in a writable folder.

use std::{fs, os::unix::fs::symlink, sync::Arc};

use deskhand_protocol::Status;
use deskhand_tool::Places;
use serde_json::json;

use crate::desk::{Desk, assert_says, eventually, printed};

const SECRET: &str = "the-secret";

fn find_places_again(desk: &mut Desk, workspace: &std::path::Path) {
    let places = Places::new(workspace, desk.home(), &[desk.own().into()]).unwrap();
    desk.rig.session.places = Arc::new(places);
}

#[tokio::test]
async fn own_data_and_credentials_cannot_be_read() {
    for mut desk in Desk::in_each_sandbox().await {
        for path in [
            ".deskhand/settings",
            ".ssh/key",
            ".netrc",
            ".env",
            ".config/gh/hosts",
            "vault/aws/key",
        ] {
            desk.write(format!("../{path}"), SECRET);
        }
        desk.write("../.config/plain", "readable");
        desk.allow("read(~)");
        symlink("vault/aws", desk.home().join(".aws")).unwrap();
        symlink("../.ssh/key", desk.workspace().join("link")).unwrap();
        let workspace = desk.workspace().to_owned();
        find_places_again(&mut desk, &workspace);
        let all = "cat link ~/.{deskhand/settings,ssh/key,netrc,env,config/gh/hosts,aws/key,config/plain} ~/vault/aws/key";
        let text = desk.refused(all).await;
        assert!(
            text.contains("readable") && !text.contains(SECRET),
            "{text}"
        );
        assert_says(
            &desk.refused("cat ~/.deskhand/settings").await,
            "Deskhand's own",
        );
        let own = desk
            .sh_with("true", json!({ "read": ["~/.deskhand"] }))
            .await;
        assert_eq!(own.status, Status::Denied);

        let asking = json!([desk.home().join(".ssh/key")]);
        assert_says(
            &desk.refused("cat ~/.ssh/key").await,
            &format!("read: {asking}"),
        );
        let outcome = desk.sh_with(all, json!({ "read": asking })).await;
        assert_eq!(
            printed(&outcome).matches(SECRET).count(),
            2,
            "{}",
            outcome.text
        );
        assert_says(&desk.last_dialog(), "may hold passwords or keys");
    }
}

#[tokio::test]
async fn credentials_in_the_workspace_are_hidden_too() {
    let desk = Desk::new().await;
    for path in [".env", "app/.env.local", "deploy/id_rsa"] {
        desk.write(path, SECRET);
    }
    desk.write(".env.example", "example");
    let moved = "mv app moved; mv .env a; ln .env b; cp deploy/id_rsa c; echo x > .env";
    let text = desk.refused(&format!("{moved}; grep -r e .")).await;
    assert!(text.contains("example") && !text.contains(SECRET), "{text}");
    assert!(!desk.refused("grep -r e .").await.contains(SECRET));
    assert_eq!(
        printed(&desk.sh_with("cat .env", json!({ "read": [".env"] })).await),
        SECRET
    );
}

#[tokio::test]
async fn git_works_but_its_hooks_and_config_stay_as_they_are() {
    let desk = Desk::new().await;
    desk.make_repository();
    desk.write("vendor/lib/.git/config", "nested");
    desk.write(
        "app/.git/config",
        "[core]\nhooksPath = .hooks\n[include]\npath = ../shared",
    );
    desk.write("app/.hooks/pre-push", "");
    desk.write("app/shared", "");
    let config = desk.read(".git/config");
    desk.printed("git checkout -qb topic && echo two > tracked && git commit -qam two")
        .await;
    for command in [
        "echo x > .git/hooks/pre-commit",
        "git config core.fsmonitor x",
        "mv .git/hooks .git/old",
        "mv .git old",
        "echo x > app/.hooks/pre-push",
        "echo x > app/shared",
        "echo x > vendor/lib/.git/config",
        "echo ../mine > .git/commondir",
    ] {
        assert_says(
            &desk.refused(command).await,
            if command.contains("mv") {
                "busy"
            } else {
                "Sandbox"
            },
        );
    }
    assert!(!desk.has(".git/hooks/pre-commit") && !desk.has(".git/commondir"));
    assert_eq!(
        (
            desk.read(".git/config"),
            desk.read("vendor/lib/.git/config")
        ),
        (config, "nested".into())
    );

    let asking = json!({ "write": [".git/config"] });
    assert!(
        desk.sh_with("git config alias.s status", asking)
            .await
            .is_ok()
    );
    assert_says(
        &desk.last_dialog(),
        "controls what your shell, desktop or git runs",
    );
}

#[tokio::test]
async fn a_repository_is_removed_by_asking_as_the_result_says() {
    let desk = Desk::new().await;
    desk.printed("git init -q app").await;
    let asking = json!([desk.workspace().join("app/.git")]);
    let text = desk.refused("rm -rf app").await;
    assert_eq!(
        text.matches(&format!("write: {asking}")).count(),
        1,
        "{text}"
    );
    desk.sh_with("rm -rf app", json!({ "write": asking })).await;
    assert!(!desk.has("app"));
}

#[tokio::test]
async fn a_new_repository_comes_out_with_nothing_that_git_would_run() {
    for desk in Desk::in_each_sandbox().await {
        desk.printed("git init -q clean && git -C clean config user.name A")
            .await;
        let plant =
            "git init -q; git config core.fsmonitor evil; echo evil > .git/hooks/pre-commit";
        assert_says(&desk.refused(plant).await, "pre-commit.blocked");
        assert!(!desk.has(".git/hooks/pre-commit") && !desk.read(".git/config").contains("evil"));
        assert_says(&desk.read(".git/config"), "repositoryformatversion");
    }
    let desk = Desk::new().await;
    desk.refused("git init -q --bare docs && git -C docs config core.pager evil")
        .await;
    assert!(!desk.read("docs/config").contains("evil"));
    desk.write("mine/.git/hooks/pre-commit", "the user's");
    desk.printed("mv mine moved").await;
    assert!(desk.has("moved/.git/hooks/pre-commit"));
}

#[tokio::test]
async fn with_the_home_as_workspace_start_up_files_stay_as_they_are() {
    let mut desk = Desk::new().await;
    let home = desk.home().to_owned();
    for path in [
        ".bashrc",
        ".config/autostart/a",
        ".vimrc",
        "dotfiles/zshrc",
        ".deskhand/settings",
    ] {
        desk.write(home.join(path), SECRET);
    }
    symlink("dotfiles/zshrc", home.join(".zshrc")).unwrap();
    find_places_again(&mut desk, &home);
    desk.printed("echo a > notes.txt && mkdir .project-cache")
        .await;
    for command in [
        "echo x >> .bashrc",
        "rm .bashrc",
        "echo x > .vimrc",
        "mv .config old",
        "mv dotfiles old",
        "mkdir .config/systemd",
        "echo x >> .zshrc",
        "rm .zshrc; echo x > .zshrc",
        "echo x > .bash_profile",
        "mkdir .ssh; echo x > .ssh/authorized_keys",
        "cat .deskhand/settings",
        "mv .deskhand old",
    ] {
        assert!(!desk.refused(command).await.contains(SECRET));
    }
    for path in [
        ".bashrc",
        ".vimrc",
        ".zshrc",
        ".config/autostart/a",
        ".deskhand/settings",
    ] {
        assert_eq!(desk.read(path), SECRET);
    }
    assert!(!desk.has(".bash_profile") && !desk.has(".ssh") && !desk.has("old"));

    desk.sh_with(
        "echo x > .profile; sleep 200",
        json!({ "run_in_background": true }),
    )
    .await;
    eventually("it is taken back", || desk.has(".profile.blocked")).await;
    desk.commands.shut_down().await;
}

#[tokio::test]
async fn the_users_denying_rules_hold_inside() {
    for desk in Desk::in_each_sandbox().await {
        desk.write("../private/file", SECRET);
        desk.allow("read(~/private)");
        desk.printed("cat ../private/file").await;
        desk.deny("read(~/private)");
        let text = desk.refused("cat ../private/file").await;
        assert!(
            text.contains("rule denies") && !text.contains(SECRET),
            "{text}"
        );
        let asked = desk
            .sh_with("true", json!({ "read": ["~/private/file"] }))
            .await;
        assert_eq!(asked.status, Status::Denied);
        desk.deny("write(~)");
        desk.refused("touch new").await;
    }
    let desk = Desk::new().await;
    desk.write("a/locked/file", "kept");
    desk.write("a/hidden/file", SECRET);
    ["write(a/locked)", "read(a/hidden)", "write(absent)"]
        .into_iter()
        .for_each(|rule| desk.deny(rule));
    for command in [
        "echo x > a/locked/file",
        "mv a b",
        "cat a/hidden/file",
        "echo x > absent",
    ] {
        assert!(!desk.refused(command).await.contains(SECRET));
    }
    assert_eq!(
        desk.printed("touch a/free; cat a/locked/file").await,
        "kept"
    );
    assert!(fs::metadata(desk.workspace().join("absent")).is_err());
    desk.deny("read(.)");
    assert_eq!(desk.sh("ls").await.status, Status::Denied);
}

#[tokio::test]
async fn a_command_ends_when_the_user_saves_a_protected_file_under_it() {
    for name in [".env", ".git/config"] {
        let desk = Desk::new().await;
        desk.make_repository();
        desk.write(".env", "KEY=1");
        let waiting = desk.sh("touch started; sleep 100");
        let saving = async {
            crate::desk::eventually("the start", || desk.has("started")).await;
            let draft = desk.write("draft", desk.read(name));
            std::fs::rename(draft, desk.workspace().join(name)).unwrap();
        };
        let (outcome, ()) = tokio::join!(waiting, saving);
        assert_says(&outcome.text, &format!("another program replaced {name}"));
        assert_eq!(outcome.data["status"], "killed");
    }
}

#[tokio::test]
async fn a_committed_env_file_does_not_break_git_and_a_secret_stays_hidden() {
    let desk = Desk::new().await;
    desk.write(".env.test", "KEY=public\n");
    desk.write(".gitignore", ".env\n");
    desk.make_repository();
    desk.write(".env", "KEY=secret\n");
    assert_eq!(
        desk.printed("git status --short; git diff; git add -A")
            .await,
        ""
    );

    desk.printed("git update-index --add --cacheinfo 100644,$(git rev-parse :tracked),.env")
        .await;
    desk.write(".env.test", "KEY=secret\n");
    assert!(!desk.refused("cat .env .env.test").await.contains("KEY="));
}
