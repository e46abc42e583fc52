#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bundler;
mod git;
mod git_guards;
mod linters;
mod outlines;
mod packages;
mod suites;

use std::{fs, ops::Deref, path::PathBuf, process::Command};

use deskhand_commands::Commands;
use deskhand_kit::rig::Rig;
use deskhand_net::Http;
use deskhand_protocol::{Outcome, Status};
use deskhand_tools_dev::DevSettings;
use deskhand_undo::Undo;
use serde_json::Value;

/// The dev tools behind the real gate, with a user who approves everything.
struct Desk {
    rig: Rig,
    commands: Commands,
    undo: Undo,
}

impl Deref for Desk {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        Self::asking("http://rubygems.invalid", files)
    }

    fn asking(rubygems: &str, files: &[(&str, &str)]) -> Self {
        let mut rig = Rig::default();
        rig.approve_all();
        let undo = Undo::open(rig.own().join("undo"));
        let commands = Commands::new(undo.clone(), rig.own().join("packages"));
        let settings = DevSettings {
            rubygems_url: rubygems.into(),
        };
        deskhand_tools_dev::register(&mut rig.registry, &commands, &Http::default(), &settings);
        let desk = Self {
            rig,
            commands,
            undo,
        };
        files
            .iter()
            .for_each(|(name, text)| drop(desk.put(name, text)));
        desk
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.workspace().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.workspace().join(name)).unwrap()
    }

    /// As the user would, in a terminal.
    fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(self.workspace())
            .env("HOME", self.home());
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// Two commits on main.
    fn repository() -> Self {
        let desk = Self::with(&[
            (
                "../.gitconfig",
                "[user]\nname = Tester\nemail = tester@example.com\n",
            ),
            ("notes é.txt", "one\n"),
            ("lib/code.rb", "def first\nend\n"),
        ]);
        desk.sh("git init -qb main; git add .; git commit -qm 'feat: start'; echo two >> 'notes é.txt'; git commit -qam 'docs: add two'");
        desk
    }

    async fn fails(&self, tool: &str, arguments: Value, words: &str) -> Outcome {
        let outcome = self.call(tool, arguments.clone()).await;
        assert_eq!(
            outcome.status,
            Status::Failed,
            "{arguments}: {}",
            outcome.text
        );
        assert_says(&outcome.text, words);
        outcome
    }
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "“{part}” is not in:\n{text}");
}

/// The verdict comes first, then a line that starts so for each finding, then the output.
#[track_caller]
fn assert_report(outcome: &Outcome, verdict: &str, findings: &[&str]) {
    let (report, _) = outcome
        .text
        .split_once("\n\nOutput:\n")
        .unwrap_or_else(|| panic!("{}", outcome.text));
    let lines: Vec<&str> = report.lines().collect();
    let is_listed = |start: &&str| lines.iter().any(|line| line.starts_with(start));
    assert!(
        lines[0] == verdict && lines.len() == findings.len() + 1 && findings.iter().all(is_listed),
        "{}",
        outcome.text
    );
    assert_eq!(outcome.data["sandboxed"], true);
}
