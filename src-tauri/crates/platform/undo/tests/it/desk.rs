//! A workspace with a history, on which a closure plays the part of a command.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use deskhand_protocol::{ChangeKind, UndoReport, UndoScope};
use deskhand_tool::{CancellationToken, Origin, Places};
use deskhand_undo::{Changed, Checkpoint, Coverage, Limits, Undo};
use tempfile::TempDir;

pub struct Desk {
    pub undo: Undo,
    pub places: Places,
    pub store: PathBuf,
    _folder: TempDir,
}

impl Desk {
    pub fn new() -> Self {
        Self::limited(Limits::default())
    }

    pub fn limited(limits: Limits) -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap();
        fs::create_dir(home.join("work")).unwrap();
        let store = home.join("own/undo");
        Self {
            undo: Undo::open(&store).with_limits(limits),
            places: Places::new(&home.join("work"), &home, &[home.join("own")]).unwrap(),
            store,
            _folder: folder,
        }
    }

    pub fn restart(&mut self) {
        self.undo = Undo::open(&self.store);
    }

    pub fn root(&self) -> &Path {
        &self.places.workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn name(&self, name: &str) -> String {
        self.path(name).to_str().unwrap().to_owned()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn mode(&self, name: &str) -> u32 {
        self.path(name).metadata().unwrap().permissions().mode() & 0o7777
    }

    /// As the user, outside any checkpoint.
    pub fn sh(&self, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(self.root())
            .env("HOME", &self.places.home)
            .envs(["AUTHOR", "COMMITTER"].iter().flat_map(|role| {
                [("NAME", "T"), ("EMAIL", "t@example.com")]
                    .map(|(part, value)| (format!("GIT_{role}_{part}"), value))
            }))
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}: {errors}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn origin(&self, turn: u32) -> Origin {
        Origin {
            chat: "chat".into(),
            turn,
            call: format!("call_{turn}"),
            workspace: self.root().into(),
        }
    }

    pub fn coverage(&self) -> Coverage {
        self.undo.coverage(&[self.root().into()], &self.places, &[])
    }

    pub fn begin(&self, turn: u32) -> Checkpoint {
        let cancel = CancellationToken::new();
        (self
            .undo
            .checkpoint(&self.origin(turn), &self.coverage(), &cancel))
        .unwrap()
    }

    /// As the assistant, inside a checkpoint.
    pub fn command(&self, turn: u32, script: &str) -> Changed {
        let checkpoint = self.begin(turn);
        self.sh(script);
        checkpoint.finish().unwrap()
    }

    pub fn undo_turn(&self, turn: u32) -> UndoReport {
        self.undo.undo("chat", &UndoScope::Turn { turn }).unwrap()
    }

    pub fn redo_turn(&self, turn: u32) -> UndoReport {
        self.undo.redo("chat", &UndoScope::Turn { turn }).unwrap()
    }

    pub fn state(&self) -> crate::tree::State {
        crate::tree::state(self.root())
    }

    /// "Created a.txt", with paths relative to the workspace.
    pub fn words(&self, files: &[deskhand_protocol::FileChange]) -> Vec<String> {
        let short = |path: &str| path.replace(&format!("{}/", self.root().display()), "");
        let words = files.iter().map(|file| match &file.change {
            ChangeKind::Moved { from } => format!("Moved {} to {}", short(from), short(&file.path)),
            other => format!("{other:?} {}", short(&file.path)),
        });
        words.collect()
    }

    /// The bytes in the store's content files.
    pub fn large_content(&self) -> u64 {
        let files = fs::read_dir(self.store.join("content")).unwrap();
        files
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum()
    }
}
