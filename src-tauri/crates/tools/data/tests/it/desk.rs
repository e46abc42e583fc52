//! The data tools over a temporary workspace, with a user who says yes.

use std::{
    fs,
    ops::Deref,
    path::PathBuf,
    process::Command,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_kit::{programs::program, rig::Rig};
use deskhand_protocol::Outcome;
use deskhand_tool::ToolError;
use deskhand_tools_data::{Databases, Server};
use deskhand_undo::Undo;
use serde_json::{Value, json};

pub struct Desk {
    rig: Rig,
    pub undo: Undo,
    connection: Arc<Connection>,
}

/// The address and the password of the connection `shop`.
#[derive(Default)]
struct Connection(Mutex<Option<(String, String)>>);

#[async_trait]
impl Databases for Connection {
    fn names(&self) -> Result<Vec<String>, ToolError> {
        Ok(self
            .0
            .lock()
            .unwrap()
            .iter()
            .map(|_| "shop".into())
            .collect())
    }

    fn server(&self, _: &str) -> Result<Server, ToolError> {
        Ok(Server::parse(&self.0.lock().unwrap().as_ref().unwrap().0).unwrap())
    }

    async fn password(&self, _: &str) -> Result<Option<String>, ToolError> {
        Ok(self.0.lock().unwrap().clone().map(|(_, password)| password))
    }
}

impl Deref for Desk {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Desk {
    pub fn new() -> Self {
        deskhand_documents::child::use_program(program("deskhand"));
        let (mut rig, connection) = (Rig::default(), Arc::<Connection>::default());
        let undo = Undo::open(rig.own().join("undo"));
        deskhand_tools_data::register(&mut rig.registry, undo.clone(), connection.clone());
        rig.approve_all();
        Self {
            rig,
            undo,
            connection,
        }
    }

    pub fn connect(&self, url: &str, password: &str) {
        *self.connection.0.lock().unwrap() = Some((url.into(), password.into()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.workspace().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub async fn read(&self, path: &str) -> Outcome {
        self.ok("doc_read", json!({ "path": path })).await
    }

    pub async fn rows(&self, database: &str, query: &str) -> Value {
        let arguments = json!({ "database": database, "statements": [query] });
        self.ok("sql", arguments).await.data["rows"].take()
    }

    pub async fn change(&self, database: &str, statements: &[&str]) -> Outcome {
        self.call(
            "sql",
            json!({ "database": database, "statements": statements, "read_only": false }),
        )
        .await
    }

    pub async fn fails(&self, tool: &str, arguments: Value, words: &str) {
        let outcome = self.call(tool, arguments.clone()).await;
        assert!(
            !outcome.is_ok(),
            "{tool} {arguments} worked: {}",
            outcome.text
        );
        says(&outcome.text, &[words]);
    }

    /// What a program prints, run in the workspace.
    pub fn run(&self, program: &str, args: &[&str]) -> String {
        let mut command = Command::new(program);
        let output = command
            .args(args)
            .current_dir(self.workspace())
            .env("HOME", self.home())
            .output();
        let output = output.unwrap_or_else(|error| panic!("{program}: {error}. Run scripts/test."));
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }
}

#[track_caller]
pub fn says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
