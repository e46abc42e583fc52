//! The finished registry.

use std::sync::{Arc, OnceLock, Weak};

use deskhand_mcp::Servers;
use deskhand_protocol::ToolInfo;
use deskhand_tool::{Registry, Source, ToolError};

use super::ServerHost;
use crate::{Error, Folders, Result};

pub(crate) struct Catalog {
    /// Every tool that there is, and those of this run.
    pub all: Registry,
    pub offered: Registry,
    pub servers: Arc<Servers>,
    only: Vec<String>,
}

/// For `delegate` and `routine`, which must know the catalog that they are in.
#[derive(Clone, Default)]
pub(crate) struct CatalogRef(Arc<OnceLock<Weak<Catalog>>>);

impl CatalogRef {
    pub fn set(&self, catalog: &Arc<Catalog>) {
        self.0.get_or_init(|| Arc::downgrade(catalog));
    }

    pub fn get(&self) -> Result<Arc<Catalog>, ToolError> {
        (self.0.get().and_then(Weak::upgrade)).ok_or_else(ToolError::stopped)
    }
}

impl Catalog {
    /// Adds the MCP servers, with those `given` by `--mcp`. `only` names tools and groups, and is
    /// empty for all.
    pub fn new(
        mut all: Registry,
        folders: &Folders,
        given: &[String],
        host: ServerHost,
        only: Vec<String>,
    ) -> Result<Self> {
        let mut taken = all.names();
        taken.extend(all.groups().into_iter().map(|group| group.name));
        let servers = Servers::new(&folders.config, &folders.data, given, taken, Arc::new(host));
        let servers = Arc::new(servers.map_err(Error::Usage)?);
        all.add_source(servers.clone());
        let offered = match only.is_empty() {
            true => all.clone(),
            false => all.only(&only).map_err(Error::usage)?,
        };
        Ok(Self {
            all,
            offered,
            servers,
            only,
        })
    }

    /// Other servers' tools only if they were asked for: a client may well be serving us our own.
    pub async fn served(&self) -> Result<Vec<ToolInfo>, String> {
        let (servers, named) = (&self.servers, &self.only);
        servers.list_named(named).await?;
        let (mut tools, given) = (self.offered.list(), servers.given_groups());
        let saved: Vec<String> = servers.groups().into_iter().map(|it| it.name).collect();
        tools.retain(|tool| {
            !named.is_empty() || given.contains(&tool.group) || !saved.contains(&tool.group)
        });
        Ok(tools)
    }
}
