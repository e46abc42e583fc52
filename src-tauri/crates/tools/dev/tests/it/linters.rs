use std::{fs, os::unix::fs::symlink};

use deskhand_kit::installed;
use deskhand_protocol::UndoScope;
use deskhand_tool::Answer;
use serde_json::json;

use crate::{Desk, assert_report, assert_says, suites::lend_node_modules};

#[tokio::test]
async fn rubocop_finds_and_corrects_and_undo_takes_it_back() {
    let settings = "AllCops:\n  DisabledByDefault: true\nStyle/StringLiterals:\n  Enabled: true\nNaming/MethodName:\n  Enabled: true\n";
    let code = "def badName\n  \"text\"\nend\n";
    let desk = Desk::with(&[
        (".rubocop.yml", settings),
        ("-lib/a b.rb", code),
        ("tool.py", ""),
    ]);
    let found = desk.ok("lint", json!({})).await;
    let naming = "-lib/a b.rb:1:5: Naming/MethodName: Use snake_case";
    assert_report(
        &found,
        "RuboCop: 2 problems in 1 file.",
        &[naming, "-lib/a b.rb:2:3: Style/StringLiterals: Prefer"],
    );
    assert_eq!(found.text.matches("snake_case").count(), 1);
    assert_eq!(desk.text("-lib/a b.rb"), code);

    let fixed = desk
        .ok("lint", json!({ "path": "-lib", "autocorrect": true }))
        .await;
    assert_report(
        &fixed,
        "RuboCop: 1 problem in 1 file, 1 corrected.",
        &[naming],
    );
    assert_says(&desk.text("-lib/a b.rb"), "'text'");
    desk.undo
        .undo("chat", &UndoScope::Since { turn: 0 })
        .unwrap();
    assert_eq!(desk.text("-lib/a b.rb"), code);

    desk.put(".standard.yml", "");
    let named = desk.ok("lint", json!({ "linter": "rubocop" })).await;
    assert_eq!(named.text, found.text);
    fs::remove_file(desk.workspace().join(".standard.yml")).unwrap();

    desk.put(".rubocop.yml", "Style/Nonsense:\n  Enabled: true\n");
    desk.fails("lint", json!({}), "RuboCop: did not finish (exit 2)")
        .await;
}

#[tokio::test]
async fn a_project_that_uses_standard_gets_standard() {
    let desk = Desk::with(&[("Gemfile", "gem 'standard'\n"), ("a.rb", "")]);
    desk.answer_with(|_| Answer::Deny(String::new()));
    desk.call("lint", json!({ "autocorrect": true })).await;
    assert_says(
        &desk.last_dialog(),
        "bundle exec standardrb --format emacs --fix .",
    );
}

#[tokio::test]
async fn ruff_from_the_projects_environment() {
    let desk = Desk::with(&[
        ("ruff.toml", "fix = true\nlint.select = ['F']\n"),
        ("app.py", "import os\nprint(nowhere)\n"),
        ("clean.py", ""),
    ]);
    let ruff = installed("ruff").canonicalize().expect("run scripts/ruff");
    fs::create_dir_all(desk.workspace().join(".venv/bin")).unwrap();
    symlink(
        ruff.join("bin/ruff"),
        desk.workspace().join(".venv/bin/ruff"),
    )
    .unwrap();
    let lint = async |path, autocorrect| {
        desk.ok(
            "lint",
            json!({ "path": path, "autocorrect": autocorrect, "read": [ruff] }),
        )
        .await
    };
    assert_report(
        &lint(".", false).await,
        "ruff: 2 problems in 1 file.",
        &["app.py:1:8: ", "app.py:2:7: "],
    );
    assert_report(&lint("clean.py", false).await, "ruff: no problems.", &[]);
    assert_report(
        &lint(".", true).await,
        "ruff: 1 problem in 1 file, 1 corrected.",
        &["app.py:1:7: "],
    );
    assert_eq!(desk.text("app.py"), "print(nowhere)\n");
}

#[tokio::test]
async fn clippy_says_each_thing_once() {
    let manifest = "[package]\nname = 'app'\nedition = '2021'\n[workspace]";
    let desk = Desk::with(&[
        ("Cargo.toml", manifest),
        (
            "src/lib.rs",
            "pub mod other;\npub fn one() -> u8 {\n    return 1;\n}\n",
        ),
        ("src/other.rs", ""),
    ]);
    let found = desk.ok("lint", json!({ "timeout": 600 })).await;
    assert_report(
        &found,
        "clippy: 1 problem in 1 file.",
        &["src/lib.rs:3:5: warning: unneeded `return`"],
    );
    assert_report(
        &desk.ok("lint", json!({ "path": "src/other.rs" })).await,
        "clippy: no problems.",
        &[],
    );
    let fixed = desk.ok("lint", json!({ "autocorrect": true })).await;
    assert_report(&fixed, "clippy: no problems, 1 corrected.", &[]);
}

#[tokio::test]
async fn eslint() {
    let settings = "export default [{ rules: { 'no-var': 'warn', 'no-undef': 'error' } }];\n";
    let desk = Desk::with(&[
        ("eslint.config.mjs", settings),
        ("src/a.js", "var a = 1;\nnowhere(a);\n"),
    ]);
    let read = lend_node_modules(&desk);
    let undefined = "src/a.js:2:1: no-undef: 'nowhere' is not defined";
    let found = desk.ok("lint", json!({ "read": read })).await;
    assert_report(
        &found,
        "ESLint: 2 problems in 1 file.",
        &["src/a.js:1:1: no-var: Unexpected var", undefined],
    );
    let fixed = desk
        .ok("lint", json!({ "read": read, "autocorrect": true }))
        .await;
    assert_report(
        &fixed,
        "ESLint: 1 problem in 1 file, 1 file corrected.",
        &[undefined],
    );
}
