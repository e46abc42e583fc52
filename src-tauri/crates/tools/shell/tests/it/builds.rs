//! Ordinary builds work inside the sandbox.

use serde_json::json;

use crate::desk::{Desk, assert_says};

#[tokio::test]
async fn cargo_test_passes() {
    for desk in Desk::in_each_sandbox().await {
        // A dependency of this very test, so it is in the machine's cache.
        let manifest =
            "[package]\nname = 'app'\nedition = '2021'\n[dependencies]\nshlex = '2'\n[workspace]";
        desk.write("Cargo.toml", manifest);
        desk.write(
            "src/lib.rs",
            "#[test] fn splits() { assert_eq!(shlex::split(\"a b\").unwrap().len(), 2) }",
        );
        let call = json!({ "command": "cargo", "args": ["test", "--offline"], "timeout": 600 });
        let outcome = desk.ok("exec", call).await;
        assert_says(&outcome.text, "1 passed");
        assert_eq!(outcome.data["sandboxed"], true);
    }
}

#[tokio::test]
async fn npm_install_and_npm_test_pass() {
    for desk in Desk::in_each_sandbox().await {
        desk.write("../.npmrc", "//registry.example/:_authToken=secret");
        desk.write("../.npm/_logs/debug-0.log", "hidden from the command");
        desk.write(
            "lib/package.json",
            r#"{ "name": "lib", "version": "1.0.0" }"#,
        );
        desk.write("lib/index.js", "module.exports = 42");
        desk.write(
            "package.json",
            r#"{ "scripts": { "test": "node --test" } }"#,
        );
        let test =
            "require('node:test')('answer', () => require('assert').equal(require('lib'), 42))";
        desk.write("app.test.js", test);
        let command =
            "npm pack ./lib && npm install --offline --no-audit lib-1.0.0.tgz && npm test";
        let outcome = desk
            .ok("shell", json!({ "command": command, "timeout": 600 }))
            .await;
        assert_says(&outcome.text, "pass 1");
        assert_eq!(outcome.data["sandboxed"], true);
    }
}
