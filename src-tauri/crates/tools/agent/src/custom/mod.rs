//! The user's own tools: one small file each, read afresh whenever they are needed.

mod command;
mod create_tool;
mod definition;
mod http;
mod script;
mod template;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use definition::{Action, Broken, Definition};
use deskhand_commands::Commands;
use deskhand_config::toml_files;
use deskhand_net::Http;
use deskhand_tool::{Boxed, Group, GroupInfo, Registry, Source, ToolError};

#[async_trait]
pub trait Secrets: Send + Sync {
    async fn get(&self, name: &str) -> Result<String, ToolError>;
}

#[derive(Clone)]
pub struct CustomTools {
    pub folder: PathBuf,
    pub commands: Commands,
    pub http: Http,
    pub secrets: Arc<dyn Secrets>,
}

impl CustomTools {
    pub(crate) fn register(self, registry: &mut Registry) {
        let mut taken = registry.names();
        taken.extend(registry.groups().into_iter().map(|group| group.name));
        registry.register(create_tool::CreateTool {
            folder: self.folder.clone(),
            taken,
        });
        registry.add_source(Arc::new(self));
    }
}

impl Source for CustomTools {
    fn tools(&self) -> Vec<Boxed> {
        let tool = |(name, file): (String, PathBuf)| match Definition::read(&name, &file) {
            Ok((face, Action::Script(code))) => Boxed::new(script::ScriptTool { face, code }),
            Ok((face, Action::Command(command))) => Boxed::new(command::CommandTool {
                face,
                command,
                tools: self.clone(),
            }),
            Ok((face, Action::Http(http))) => Boxed::new(http::HttpTool {
                face,
                http,
                tools: self.clone(),
            }),
            Err(why) => Boxed::new(Broken { name, why }),
        };
        toml_files(&self.folder).into_iter().map(tool).collect()
    }

    fn groups(&self) -> Vec<GroupInfo> {
        vec![Group::Custom.into()]
    }
}
