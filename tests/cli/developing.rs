use std::{fs, os::unix::fs::PermissionsExt};

use deskhand_kit::{
    model::{ScriptedModel, Step, call, decide, say},
    programs::Ran,
};
use serde_json::{Value, json};

use crate::{home, read};

const BROKEN: &str = "def total(prices):\r\n    return sum(prices[1:])\r\n";

/// Goes on only if the last result says `expected`.
fn after(expected: &'static str, tool: &'static str, arguments: Value) -> Step {
    decide(move |seen| match seen.results().last() {
        Some(result) if result.contains(expected) => call(tool, arguments),
        other => say(&format!("Expected {expected}, got {other:?}")),
    })
}

#[test]
fn a_chat_fixes_a_failing_test_and_commits_and_undo_takes_the_edit_back() {
    let home = home();
    let work = home.workspace();
    fs::write(work.join("cart.py"), BROKEN).unwrap();
    fs::write(
        work.join("test_cart.py"),
        "from cart import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n",
    )
    .unwrap();
    fs::write(
        home.home().join(".gitconfig"),
        "[user]\nname = Tester\nemail = tester@example.com\n",
    )
    .unwrap();
    let git = |script: &str| home.run("sh", &["-ec", &format!("cd Deskhand; {script}")]);
    git("git init -qb work; git add .; git commit -qm start");

    let edits = json!([{ "old_string": "):\n    return sum(prices[1:])", "new_string": "):\n    return sum(prices)" }]);
    let model = ScriptedModel::start([
        call("run_tests", json!({})),
        after(
            "pytest: 1 failed.\ntest_cart.py:4: test_total: assert 2 == 3",
            "grep",
            json!({ "pattern": "def total" }),
        ),
        after(
            "cart.py:1:def total(prices):",
            "file_read",
            json!({ "path": "cart.py" }),
        ),
        after(
            "2\t    return sum(prices[1:])",
            "file_edit",
            json!({ "path": "cart.py", "edits": edits }),
        ),
        after("+1 −1", "run_tests", json!({})),
        after(
            "pytest: 1 passed.",
            "git",
            json!({ "action": "commit", "all": true, "message": "fix: count the first price" }),
        ),
        after("1 file changed", "git", json!({ "action": "status" })),
        decide(|seen| say(seen.results().last().unwrap())),
    ]);
    home.deskhand_run(
        &model,
        &[
            "Fix the test",
            "--allow",
            "sandboxed",
            "--allow",
            "write(.)",
        ],
    )
    .exits(0)
    .saying("## work\nNothing has changed.");
    assert_eq!(read(&home, "cart.py").unwrap(), BROKEN.replace("[1:]", ""));
    assert_eq!(
        git("git log -1 --format=%s").trim(),
        "fix: count the first price"
    );

    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "cart.py").unwrap(), BROKEN);
    assert_eq!(git("git status --short").trim(), "M cart.py");
}

#[test]
fn docker_gets_exactly_these_arguments_and_only_with_full_rights() {
    let home = home();
    let programs = home.home().join("programs");
    fs::create_dir(&programs).unwrap();
    let compose = |arguments: &Value, option: &[&str]| {
        let mut command =
            home.deskhand_command(&["call", "docker_compose_run", &arguments.to_string()]);
        Ran::of(
            command
                .args(option)
                .env("PATH", &programs)
                .env("SHELL", "/bin/false"),
        )
    };
    let arguments =
        json!({ "service": "web", "command": "bundle exec 'a b'", "args": ["--fail-fast", "; x"] });
    compose(&arguments, &["--auto"])
        .exits(1)
        .saying("Docker is not installed");

    let docker = programs.join("docker");
    fs::write(&docker, "#!/bin/sh\nprintf '<%s>' \"$@\"\n").unwrap();
    fs::set_permissions(&docker, fs::Permissions::from_mode(0o755)).unwrap();
    compose(
        &arguments,
        &["--allow", "sandboxed", "--allow", "run(docker *)"],
    )
    .exits(3)
    .saying("+full");
    compose(&arguments, &["--auto"])
        .exits(0)
        .saying("<compose><run><--rm><-T><web><bundle><exec><a b><--fail-fast><; x>\n");
    compose(&json!({ "service": "--volume=/:/host" }), &["--auto"])
        .exits(1)
        .saying("not a service's name");
}

#[test]
fn the_settings_restrict_files() {
    let home = home();
    let settings = home.home().join(".config/deskhand");
    fs::create_dir_all(&settings).unwrap();
    fs::write(
        settings.join("settings.toml"),
        "[files]\nwrite = { never = ['sh'] }\n",
    )
    .unwrap();
    let write = |path| {
        home.deskhand(&[
            "call",
            "file_write",
            &crate::writing(path, "x").to_string(),
            "--auto",
        ])
    };
    write("run.sh")
        .exits(3)
        .saying("forbid writing files with the extension \"sh\"");
    write("run.txt").exits(0);
}
