//! The rig with the shell tools and a real undo history.

use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use deskhand_commands::Commands;
use deskhand_kit::rig::Rig;
use deskhand_process::Sandbox;
use deskhand_protocol::Outcome;
use deskhand_tool::Places;
use deskhand_undo::{Limits, Undo};
use serde_json::{Value, json};

pub struct Desk {
    pub rig: Rig,
    pub commands: Commands,
    pub undo: Undo,
}

impl Deref for Desk {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Desk {
    /// Its user approves everything, and its sandbox is still to be chosen.
    pub fn with_limits(limits: Limits) -> Self {
        Self::of(Rig::default(), limits)
    }

    /// In a home that is there already, with a folder `work`.
    pub fn in_home(home: &Path) -> Self {
        let mut rig = Rig::default();
        let places = Places::new(&home.join("work"), home, &[home.join(".deskhand")]);
        rig.session.places = places.unwrap().into();
        Self::of(rig, Limits::default())
    }

    fn of(mut rig: Rig, limits: Limits) -> Self {
        rig.approve_all();
        let undo = Undo::open(rig.own().join("undo")).with_limits(limits);
        let layers = rig.own().join("packages");
        let commands = Commands::new(undo.clone(), layers);
        deskhand_tools_shell::register(&mut rig.registry, &commands);
        Self {
            rig,
            commands,
            undo,
        }
    }

    /// With bubblewrap, as detected.
    pub async fn new() -> Self {
        let desk = Self::with_limits(Limits::default());
        let found = desk.commands.sandbox().await.as_ref().map(Sandbox::name);
        assert_eq!(
            found,
            Ok("bubblewrap"),
            "install bubblewrap, and allow user namespaces"
        );
        desk
    }

    pub async fn with_landlock() -> Self {
        let desk = Self::with_limits(Limits::default());
        desk.commands
            .use_sandbox(Ok(Sandbox::landlock().await.unwrap()));
        desk
    }

    /// With a sandbox that cannot see writes.
    pub async fn blind() -> Self {
        let desk = Self::with_limits(Limits::default());
        let sandbox = Sandbox::bubblewrap(&desk.own().join("packages")).await;
        desk.commands.use_sandbox(Ok(sandbox.unwrap().blind()));
        desk
    }

    pub fn without_sandbox() -> Self {
        let desk = Self::with_limits(Limits::default());
        desk.commands
            .use_sandbox(Err("This machine has none.".into()));
        desk
    }

    pub async fn in_each_sandbox() -> [Self; 2] {
        [Self::new().await, Self::with_landlock().await]
    }

    pub async fn sh(&self, command: &str) -> Outcome {
        self.sh_with(command, json!({})).await
    }

    pub async fn sh_with(&self, command: &str, mut more: Value) -> Outcome {
        more["command"] = command.into();
        self.call("shell", more).await
    }

    /// What a command that must succeed printed.
    pub async fn printed(&self, command: &str) -> String {
        printed(&self.ok("shell", json!({ "command": command })).await).into()
    }

    /// What the model reads of a command that must run, and fail.
    pub async fn refused(&self, command: &str) -> String {
        let outcome = self.sh(command).await;
        assert!(!outcome.is_ok(), "{command}: {}", outcome.text);
        assert!(
            outcome.data["exit_code"].is_number(),
            "{command}: {}",
            outcome.text
        );
        outcome.text
    }

    /// Relative to the workspace.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.workspace().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.canonicalize().unwrap()
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.workspace().join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.workspace().join(path).symlink_metadata().is_ok()
    }

    /// A repository with one commit on main, made by the user.
    pub fn make_repository(&self) {
        self.write("../.gitconfig", "[user]\nname = A\nemail = a@example.com\n");
        self.write("tracked", "one\n");
        self.as_user("git init -qb main && git add . && git commit -qm one");
    }

    /// What a script printed that the user ran in the workspace.
    pub fn as_user(&self, script: &str) -> String {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.workspace());
        let output = shell.env("HOME", self.home()).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// How many large files the undo history holds.
    pub fn stored_files(&self) -> usize {
        fs::read_dir(self.own().join("undo/content"))
            .unwrap()
            .count()
    }
}

pub fn printed(outcome: &Outcome) -> &str {
    let output = outcome.data["output"].as_str();
    output
        .unwrap_or_else(|| panic!("{}", outcome.text))
        .trim_end()
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "“{part}” is not in:\n{text}");
}

pub async fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// A `sleep` that can be found from outside the sandbox, by its duration.
pub struct Sleeper(pub String);

impl Sleeper {
    pub fn new() -> Self {
        Self(format!("200.{}", fastrand::u64(1 << 40..)))
    }

    /// Three of them, one orphaned in a session of its own, all deaf to a polite request.
    pub fn family(&self) -> String {
        let sleep = format!("sleep {}", self.0);
        format!("trap '' TERM; (setsid {sleep} &); {sleep} & {sleep}")
    }

    pub fn count(&self) -> usize {
        let wanted = format!("sleep\0{}\0", self.0);
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let lines = processes.filter_map(|process| fs::read(process.path().join("cmdline")).ok());
        lines
            .filter(|line| line.ends_with(wanted.as_bytes()))
            .count()
    }
}
