//! Other servers' tools as ours.
//!
//! A server's tools are remembered on disk, so they can be offered while it is not running, and it
//! starts only when one is called. Starting all of them with Deskhand would be simpler, and would
//! make every chat as slow as the slowest.

mod connection;
mod content;
mod elicitation;
mod handler;
mod listing;
mod log;
mod managing;
mod moving_keys;
mod record;
mod request;
mod server;
mod sign_in;
mod tool;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_tool::{
    Boxed, Description, GroupInfo, Permissions, SERVER_MARK, Source, Term, ToolError, lock,
    shortened,
};
pub use moving_keys::WrittenKeys;
use record::Records;
use server::Server;

use crate::config::{Config, ServerFile};

/// The folder for what is remembered of each server.
const RECORDS: &str = "mcp";

/// What the servers need of Deskhand.
#[async_trait]
pub trait Host: Send + Sync {
    /// Asks the user in the dialog. The error says why the answer is not yes.
    async fn confirm(&self, description: Description, term: Term) -> Result<(), String>;
    /// The error says how to give it.
    async fn secret(&self, name: &str) -> Result<String, String>;
    /// Without a value, it is forgotten.
    async fn keep_secret(&self, name: &str, value: Option<String>) -> Result<(), String>;
    fn open_link(&self, url: &str) -> Result<(), String>;
    /// A server's state or tools have changed.
    fn changed(&self);
}

pub struct Servers {
    file: ServerFile,
    records: PathBuf,
    host: Arc<dyn Host>,
    /// The names of Deskhand's own tools and groups.
    taken: Vec<String>,
    known: Mutex<Vec<Arc<Server>>>,
}

impl Servers {
    /// Starts nothing. `given` are the values of `--mcp`.
    pub fn new(
        config: &Path,
        data: &Path,
        given: &[String],
        taken: Vec<String>,
        host: Arc<dyn Host>,
    ) -> Result<Self, String> {
        let servers = Self {
            file: ServerFile::in_folder(config),
            records: data.join(RECORDS),
            host,
            taken,
            known: Mutex::default(),
        };
        for text in given {
            // It must not come under the rules of a server that has, or had, its name.
            let (wanted, config) = Config::given(text)?;
            let others = servers.all();
            let is_free = |name: &String| {
                !servers.was_saved(name)
                    && others
                        .iter()
                        .all(|other| !other.name.eq_ignore_ascii_case(name))
            };
            let names = [wanted.clone()]
                .into_iter()
                .chain((2..).map(|number| format!("{wanted}{number}")));
            let name = names.into_iter().find(is_free).unwrap_or(wanted.clone());
            lock(&servers.known).push(servers.server(name, config, Records::in_memory()));
        }
        Ok(servers)
    }

    /// Also if its entry has a mistake, or was deleted by hand: its rules are still there.
    fn was_saved(&self, name: &str) -> bool {
        self.file.entry(name).is_some() || Records::in_folder(&self.records, name).exist()
    }

    fn server(&self, name: String, config: Config, records: Records) -> Arc<Server> {
        let group = match self.taken.contains(&name) {
            true => format!("{name}{SERVER_MARK}"),
            false => name.clone(),
        };
        Server::new(name, group, config, records, self.host.clone())
    }

    /// As the file has them now. While it has a mistake, they stay as they were.
    fn all(&self) -> Vec<Arc<Server>> {
        let mut known = lock(&self.known);
        let Ok((configs, _)) = self.file.read() else {
            return known.clone();
        };
        let mut before: Vec<_> = known.extract_if(.., |server| !server.is_given()).collect();
        for (name, config) in configs {
            let same = |old: &Arc<Server>| old.name == name && old.runs_as(&config);
            if let Some(at) = before.iter().position(same) {
                before[at].reconfigure(config);
                known.push(before.remove(at));
            } else if known.iter().all(|given| given.name != name) {
                let records = Records::in_folder(&self.records, &name);
                known.push(self.server(name, config, records));
            }
        }
        before.iter().for_each(|gone| drop(gone.stop()));
        known.clone()
    }

    fn named(&self, name: &str) -> Result<Arc<Server>, String> {
        let all = self.all();
        all.iter()
            .find(|server| server.name == name)
            .cloned()
            .ok_or_else(|| {
                format!(
                    "There is no server named {}. `deskhand servers` lists them.",
                    shortened(name, 64)
                )
            })
    }

    /// The groups of the servers from `--mcp`.
    pub fn given_groups(&self) -> Vec<String> {
        let known = lock(&self.known);
        known
            .iter()
            .filter(|server| server.is_given())
            .map(|server| server.group.clone())
            .collect()
    }

    /// Starts the servers from `--mcp`, and waits for their tools. Gives what went wrong.
    pub async fn start_given(&self) -> Vec<String> {
        let mut given = lock(&self.known).clone();
        given.retain(|server| server.is_given());
        given.iter().for_each(|server| server.start_once());
        let mut problems = Vec::new();
        for server in given {
            problems.extend(server.settled().await.err().map(|error| error.message));
        }
        problems
    }

    /// Finds out the tools of the servers that these groups or tools belong to.
    pub async fn list_named(&self, names: &[String]) -> Result<(), String> {
        for server in self.all() {
            if names.iter().any(|name| server.has(name)) && server.tools().is_empty() {
                server.ready().await.map_err(|error| error.message)?;
            }
        }
        Ok(())
    }

    pub async fn shut_down(&self) {
        let stopping: Vec<_> = lock(&self.known)
            .iter()
            .filter_map(|server| server.stop())
            .collect();
        for task in stopping {
            let _ = task.await;
        }
    }
}

#[async_trait]
impl Source for Servers {
    fn tools(&self) -> Vec<Boxed> {
        self.all()
            .iter()
            .flat_map(|server| server.tools())
            .collect()
    }

    fn groups(&self) -> Vec<GroupInfo> {
        let group = |server: Arc<Server>| {
            let config = server.config();
            (!config.disabled).then(|| GroupInfo {
                name: server.group.clone(),
                about: match config.description.trim() {
                    "" => "an MCP server".into(),
                    about => shortened(about, 80),
                },
            })
        };
        self.all().into_iter().filter_map(group).collect()
    }

    async fn wake(&self, name: &str, permissions: &Permissions) -> Result<(), ToolError> {
        match self.all().into_iter().find(|server| server.has(name)) {
            Some(server) => {
                permissions.heed_denials(&tool::effect(&server, "", false))?;
                server.ready().await.map(drop)
            }
            None => Ok(()),
        }
    }
}
