//! Small real projects, run by the real runners.

use std::{os::unix::fs::symlink, path::Path};

use serde_json::json;

use crate::{Desk, assert_report, assert_says};

const CALC_RB: (&str, &str) = (
    "lib/calc.rb",
    "module Calc\n  def self.add(a, b) = a - b\n  def self.boom = raise(\"no way\")\nend\n",
);
const CALC_PY: (&str, &str) = (
    "calc.py",
    "def add(a, b):\n    return a - b\n\ndef boom():\n    raise ValueError('no way')\n",
);

#[tokio::test]
async fn rspec_through_bundler() {
    let spec = "require 'calc'\nRSpec.describe Calc do\n  it('adds zero') { expect(Calc.add(1, 0)).to eq 1 }\n  it 'adds' do\n    expect(Calc.add(1, 2)).to eq 3\n  end\n  it('is calm') { Calc.boom }\n  it 'divides'\nend\n";
    let desk = Desk::with(&[
        CALC_RB,
        ("Gemfile", "gem 'rspec'\n"),
        ("spec/calc_spec.rb", spec),
    ]);
    let all = desk.ok("run_tests", json!({})).await;
    assert_report(
        &all,
        "RSpec: 2 failed, 1 passed, 1 skipped.",
        &[
            "spec/calc_spec.rb:5: Calc adds: expect(Calc.add(1, 2)).to eq 3 expected: 3 got: -1",
            "lib/calc.rb:3: Calc is calm: ",
        ],
    );
    assert_eq!(
        (&all.data["total"], &all.data["success"]),
        (&json!(4), &json!(false))
    );
    assert_says(&desk.last_dialog(), "bundle exec rspec");

    let one = desk
        .ok("run_tests", json!({ "path": "spec/calc_spec.rb:3" }))
        .await;
    assert_report(&one, "RSpec: 1 passed.", &[]);
    assert_eq!(one.data["success"], true);

    desk.put("spec/broken_spec.rb", "\nNowhere.go\n");
    let broken = desk.ok("run_tests", json!({ "path": "spec" })).await;
    assert_report(
        &broken,
        "RSpec: 1 error.",
        &["spec/broken_spec.rb:2: while loading"],
    );
}

#[tokio::test]
async fn minitest_in_a_folder_of_the_workspace() {
    let test = "require 'minitest/autorun'\nrequire 'calc'\nclass CalcTest < Minitest::Test\n  def test_zero = assert_equal(1, Calc.add(1, 0))\n  def test_add = assert_equal(3, Calc.add(1, 2))\n  def test_calm = Calc.boom\n  def test_later = skip\nend\n";
    let desk = Desk::with(&[
        ("my app/lib/calc.rb", CALC_RB.1),
        ("my app/test/calc_test.rb", test),
    ]);
    for path in ["my app", "my app/test/calc_test.rb"] {
        let outcome = desk.ok("run_tests", json!({ "path": path })).await;
        let findings = [
            "my app/test/calc_test.rb:5: CalcTest#test_add: Expected: 3 Actual: -1",
            "my app/lib/calc.rb:3: CalcTest#test_calm: RuntimeError: no way",
        ];
        assert_report(
            &outcome,
            "Minitest: 1 failed, 1 error, 1 passed, 1 skipped.",
            &findings,
        );
    }
    desk.put("my app/lib/calc.rb", "\nNowhere.go\n");
    let broken = desk
        .fails("run_tests", json!({ "path": "my app" }), "Nowhere")
        .await;
    assert_report(
        &broken,
        "Minitest: did not finish (exit 1).",
        &["my app/lib/calc.rb:2: uninitialized constant"],
    );
}

#[tokio::test]
async fn pytest_leaves_nothing_behind() {
    let test = "import pytest, calc\ndef test_zero(): assert calc.add(1, 0) == 1\ndef test_add():\n    assert calc.add(1, 2) == 3\ndef test_calm(): calc.boom()\n@pytest.mark.skip\ndef test_later(): pass\n";
    let desk = Desk::with(&[CALC_PY, ("tests/test_calc.py", test)]);
    let all = desk.ok("run_tests", json!({})).await;
    assert_report(
        &all,
        "pytest: 2 failed, 1 passed, 1 skipped.",
        &[
            "tests/test_calc.py:4: test_add: assert -1 == 3",
            "calc.py:5: test_calm: ValueError: no way",
        ],
    );
    assert_eq!(all.data["changed"], json!([]));
    let one = desk
        .ok(
            "run_tests",
            json!({ "path": "tests/test_calc.py::test_zero" }),
        )
        .await;
    assert_report(&one, "pytest: 1 passed.", &[]);

    let none = desk
        .ok(
            "run_tests",
            json!({ "path": "calc.py", "framework": "pytest" }),
        )
        .await;
    assert_report(&none, "pytest: no tests ran.", &[]);
    assert_eq!(none.data["success"], false);
    desk.put("calc.py", "\ndef add(:\n");
    assert_report(
        &desk.ok("run_tests", json!({})).await,
        "pytest: 1 error.",
        &["calc.py:2: ERROR collecting tests/test_calc.py"],
    );
}

#[tokio::test]
async fn unittest_runs_in_the_sandbox_and_within_its_time() {
    let test = "import os, unittest, calc\nclass T(unittest.TestCase):\n    def test_zero(self): self.assertEqual(calc.add(1, 0), 1)\n    def test_add(self): self.assertEqual(calc.add(1, 2), 3)\n    def test_escape(self): open(os.path.expanduser('~/escaped'), 'w')\n    @unittest.skip('later')\n    def test_later(self): pass\n";
    let desk = Desk::with(&[CALC_PY, ("tests/test_calc.py", test)]);
    let outcome = desk.ok("run_tests", json!({})).await;
    assert_report(
        &outcome,
        "unittest: 1 failed, 1 error, 1 passed, 1 skipped.",
        &[
            "tests/test_calc.py:4: test_add",
            "tests/test_calc.py:5: test_escape",
        ],
    );
    assert!(!desk.home().join("escaped").exists());
    assert_says(&outcome.text, "[Sandbox: ");

    desk.put("calc.py", "import time\ntime.sleep(600)\n");
    desk.fails(
        "run_tests",
        json!({ "timeout": 0.2 }),
        "unittest: did not finish (timed out",
    )
    .await;
}

#[tokio::test]
async fn cargo_test() {
    let code = "#[test]\nfn passes() {}\n#[test]\nfn adds() {\n    assert_eq!(1 + 1, 3);\n}\n#[test]\n#[ignore]\nfn later() {}\nfn main() {}\n";
    let desk = Desk::with(&[
        (
            "Cargo.toml",
            "[package]\nname = 'app'\nedition = '2021'\n[workspace]",
        ),
        ("src/main.rs", code),
    ]);
    let outcome = desk.ok("run_tests", json!({ "timeout": 600 })).await;
    assert_report(
        &outcome,
        "cargo test: 1 failed, 1 passed, 1 skipped.",
        &["src/main.rs:5: adds: assertion `left == right` failed left: 2 right: 3"],
    );
    desk.put("src/main.rs", "fn main() {\n    nowhere();\n}\n");
    let broken = desk.fails("run_tests", json!({}), "nowhere").await;
    assert_report(
        &broken,
        "cargo test: did not finish (exit 101).",
        &["src/main.rs:2: error[E0425]: cannot find function"],
    );
}

/// The page's own ESLint and Vitest.
pub fn lend_node_modules(desk: &Desk) -> Vec<std::path::PathBuf> {
    let modules = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../ui/node_modules");
    let modules = modules.canonicalize().expect("run `npm ci` in ui/");
    symlink(&modules, desk.workspace().join("node_modules")).unwrap();
    // The Node.js that `scripts/install` fetches may lie in a folder that the sandbox hides.
    let node = deskhand_process::find_program("node").unwrap();
    let fetched = node.ancestors().find(|it| it.ends_with("node_modules"));
    fetched
        .map(Path::to_owned)
        .into_iter()
        .chain([modules])
        .collect()
}

#[tokio::test]
async fn npm_test_with_nodes_runner_and_with_vitest() {
    let body = "import assert from 'node:assert';\ntest('passes', () => {});\ntest('adds', () => {\n  assert.strictEqual(1 + 1, 3);\n});\n";
    let desk = Desk::with(&[]);
    let read = lend_node_modules(&desk);
    for (script, from, finding) in [
        ("node --test", "node:test", "calc.test.mjs:5: adds: "),
        (
            "vitest --no-cache",
            "vitest",
            "calc.test.mjs:5: calc.test.mjs > adds: ",
        ),
    ] {
        desk.put(
            "package.json",
            json!({ "scripts": { "test": script } }).to_string(),
        );
        desk.put(
            "calc.test.mjs",
            format!("import {{ test }} from '{from}';\n{body}"),
        );
        let outcome = desk
            .ok(
                "run_tests",
                json!({ "read": read, "path": "calc.test.mjs" }),
            )
            .await;
        assert_report(&outcome, "npm test: 1 failed, 1 passed.", &[finding]);
    }
}

#[tokio::test]
async fn a_failure_without_a_stack_is_placed_where_its_test_starts() {
    let desk = Desk::with(&[
        (
            "package.json",
            r#"{ "scripts": { "test": "node --test --test-reporter tap" } }"#,
        ),
        (
            "calc.test.mjs",
            "import { test } from 'node:test';\ntest('throws', () => {\n  throw 'a word';\n});\n",
        ),
    ]);
    let outcome = desk.ok("run_tests", json!({})).await;
    assert_report(
        &outcome,
        "npm test: 1 failed.",
        &["calc.test.mjs:2: throws: 'a word'"],
    );
}

#[tokio::test]
async fn without_tests_nothing_is_run() {
    let desk = Desk::with(&[CALC_PY]);
    desk.fails("run_tests", json!({}), "No RSpec, Minitest")
        .await;
    desk.fails("run_tests", json!({ "path": "--help" }), "does not exist")
        .await;
    desk.fails(
        "run_tests",
        json!({ "path": "calc.py:3", "framework": "unittest" }),
        "Leave out “:3”",
    )
    .await;
    desk.fails("bundle", json!({ "action": "check" }), "no Gemfile")
        .await;
    assert_eq!(desk.questions(), []);
}
