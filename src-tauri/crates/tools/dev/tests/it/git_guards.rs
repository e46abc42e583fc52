use std::fs;

use deskhand_kit::tree;
use deskhand_protocol::Status;
use deskhand_tool::Answer;
use serde_json::{Value, json};

use crate::{Desk, assert_says};

fn reads() -> Vec<Value> {
    vec![
        json!({ "action": "status" }),
        json!({ "action": "diff" }),
        json!({ "action": "diff", "staged": true }),
        json!({ "action": "diff", "ref": "HEAD~" }),
        json!({ "action": "log" }),
        json!({ "action": "show" }),
        json!({ "action": "show", "ref": "HEAD:notes é.txt" }),
        json!({ "action": "blame", "path": "notes é.txt" }),
        json!({ "action": "branch" }),
        json!({ "action": "grep", "pattern": "o" }),
    ]
}

/// Each setting that makes git start a program gets one that leaves a mark with its name.
const CONFIGURE: &str = r#"
mkdir ../marks
printf '#!/bin/sh\ntouch "$HOME/marks/$1"\n' > ../mark; chmod +x ../mark
git init -qb main inner; (cd inner; echo a > f; git add f; git commit -qm a)
git add inner 2> /dev/null; git commit -qm inner
signed=$(git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----' | git hash-object -wt commit --stdin)
git update-ref HEAD $signed
printf '#!/bin/sh\n~/mark gpg\n' > ../gpg; printf '#!/bin/sh\n~/mark hook\n' > .git/hooks/post-index-change
chmod +x ../gpg .git/hooks/post-index-change
git config gpg.program ~/gpg; git config log.showSignature true
git config core.fsmonitor '~/mark monitor'; git config core.pager '~/mark pager'
git config diff.external '~/mark external'; git config diff.x.textconv '~/mark textconv'
printf '[filter "X y"]\nclean = ~/mark filter && cat\nrequired = true\n[filter "z"]\nprocess = ~/mark process\n[filter "c"]\nclean = ~/mark clean && cat\n' > ../included
git config include.path ~/included
printf '*.txt diff=x filter=c\n*.rb filter=z\n' > .gitattributes
git -C inner config filter.i.clean '~/mark inner && cat'; echo '* filter=i' > inner/.gitattributes
printf 'one\nTWO\n' > 'notes é.txt'; touch -d 2001-01-01 lib/code.rb inner/f
"#;

#[tokio::test]
async fn reading_runs_nothing_that_the_repository_configures_even_without_a_sandbox() {
    let desk = Desk::repository();
    desk.commands
        .use_sandbox(Err("This machine has none.".into()));
    desk.sh(CONFIGURE);
    let before = tree::state(desk.workspace());
    for arguments in reads() {
        desk.ok("git", arguments.clone()).await;
        assert_eq!(desk.sh("ls ../marks"), "", "{arguments}");
    }
    assert_says(
        &desk.ok("git", json!({ "action": "diff" })).await.text,
        "+TWO",
    );
    assert_eq!(tree::state(desk.workspace()), before);

    // Plain git does run them.
    desk.sh("set +e; git status; git config filter.z.process ''; git diff; git diff --no-ext-diff; git log; git status");
    assert_eq!(
        desk.sh("echo $(ls ../marks)"),
        "clean external gpg hook inner monitor process textconv"
    );
}

#[tokio::test]
async fn a_ref_that_looks_like_an_option_is_refused() {
    let desk = Desk::repository();
    for action in ["diff", "log", "show", "blame", "grep", "checkout"] {
        for name in ["--output=planted", "-p", " --help"] {
            let arguments =
                json!({ "action": action, "ref": name, "pattern": "x", "path": "notes é.txt" });
            desk.fails("git", arguments, "looks like an option").await;
        }
    }
    desk.ok(
        "git",
        json!({ "action": "diff", "paths": ["--output=planted"] }),
    )
    .await;
    assert!(!desk.workspace().join("planted").exists());
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn history_does_not_reveal_what_may_not_be_read() {
    let desk = Desk::repository();
    desk.put(".env", "hush one\n");
    desk.put("private/plan", "hush one\n");
    desk.sh("git add .; git commit -qm more; echo hush two | tee -a .env >> private/plan");
    desk.deny("read(private)");
    desk.answer_with(|_| Answer::Deny(String::new()));
    let blob = desk.sh("git rev-parse HEAD:.env");
    let other = desk.sh("git rev-parse HEAD:lib/code.rb");
    let more = [
        json!({ "action": "diff", "paths": [".env", "priv*"] }),
        json!({ "action": "diff", "path": "*" }),
        json!({ "action": "show", "ref": blob }),
        json!({ "action": "diff", "ref": format!("{other}..{blob}") }),
        json!({ "action": "grep", "pattern": "h", "ref": blob }),
        json!({ "action": "diff", "ref": "HEAD:.env" }),
    ];
    for arguments in reads().into_iter().chain(more) {
        let outcome = desk.call("git", arguments.clone()).await;
        assert!(
            !format!("{outcome:?}").contains("hush"),
            "{arguments}: {}",
            outcome.text
        );
    }
    assert_says(
        &desk.ok("git", json!({ "action": "show" })).await.text,
        "restricted: .env, private/plan]",
    );
    for arguments in [
        json!({ "action": "show", "ref": "HEAD:.env" }),
        json!({ "action": "show", "ref": "@{0}:private/plan" }),
        json!({ "action": "blame", "paths": [".env"] }),
    ] {
        assert_eq!(desk.call("git", arguments).await.status, Status::Denied);
    }
    desk.deny("run(git log)");
    assert_eq!(
        desk.call("git", json!({ "action": "log" })).await.status,
        Status::Denied
    );
}

#[tokio::test]
async fn a_commits_hook_runs_inside_the_sandbox() {
    let desk = Desk::repository();
    desk.put(
        ".git/hooks/pre-commit",
        "#!/bin/sh\ntouch ran ~/escaped\nexit 0\n",
    );
    desk.sh("chmod +x .git/hooks/pre-commit; echo more >> lib/code.rb");
    desk.ok(
        "git",
        json!({ "action": "commit", "message": "fix: more", "paths": ["lib"] }),
    )
    .await;
    assert!(
        fs::exists(desk.workspace().join("ran")).unwrap() && !desk.home().join("escaped").exists()
    );
}
