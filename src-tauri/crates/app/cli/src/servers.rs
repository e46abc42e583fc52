//! `deskhand servers`, and the wait for those of `--mcp`.

use std::path::Path;

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Error, Result, asked_to_end,
    trusted::{AwaitServer, ListServers, StartGivenServers},
};
use deskhand_config::read_text;
use deskhand_protocol::{
    ServerInfo, ServerPreset, ServerState,
    request::{
        AddPreset, AddServers, ChooseServerTools, ImportServers, RemoveServer, RestartServer,
        SwitchServer,
    },
};
use deskhand_tool::{counted, shortened};

use crate::{Exit, input::or_stdin, output};

#[derive(Subcommand)]
pub enum Servers {
    /// List the servers (the default)
    List,
    /// List the well-known servers that can be added by name
    Presets,
    /// Add servers, once you have seen their commands
    Add {
        /// A preset, the usual mcpServers JSON, or a file with it; - reads it from stdin
        what: String,
    },
    /// Add the servers of another app
    Import {
        #[arg(value_parser = ["claude", "cursor", "vscode"])]
        app: String,
    },
    /// Start a server to see that it works, signing in if need be, and list its tools
    Restart { name: String },
    /// Offer only these of a server's tools, or with none named all of them
    Tools { name: String, tools: Vec<String> },
    /// Turn a server on
    On { name: String },
    /// Turn a server off, and keep it
    Off { name: String },
    /// Remove a server, with its keys and what was allowed to it
    Remove { name: String },
}

/// One that fails is reported, and the run goes on without it.
pub async fn start_given(api: &Assistant) -> Result<()> {
    output::notes(&unless_interrupted(api.call(StartGivenServers {})).await??);
    Ok(())
}

async fn unless_interrupted<T>(work: impl Future<Output = T>) -> Result<T> {
    tokio::select! {
        done = work => Ok(done),
        _ = asked_to_end() => Err(Error::failed("Stopped.")),
    }
}

pub async fn perform(api: &Assistant, command: Option<Servers>, json: bool) -> Result<Exit> {
    let starting = match command.unwrap_or(Servers::List) {
        Servers::List => return list(api, json).await,
        Servers::Presets => {
            let presets = api.call(ListServers {}).await?.presets;
            return output::list(&presets, json, "", preset_line).map(|()| Exit::Done);
        }
        Servers::Add { what } => add(api, what).await?,
        Servers::Import { app } => api.call(ImportServers::new(app)).await?,
        Servers::Restart { name } => {
            api.call(RestartServer::new(&name)).await?;
            vec![name]
        }
        Servers::On { name } => {
            api.call(SwitchServer::new(&name, true)).await?;
            vec![name]
        }
        Servers::Off { name } => {
            api.call(SwitchServer::new(name, false)).await?;
            Vec::new()
        }
        Servers::Tools { name, tools } => {
            let tools = Some(tools).filter(|tools| !tools.is_empty());
            api.call(ChooseServerTools { name, tools }).await?;
            Vec::new()
        }
        Servers::Remove { name } => {
            api.call(RemoveServer { name }).await?;
            return Ok(Exit::Done);
        }
    };
    let mut exit = Exit::Done;
    for name in &starting {
        if let Err(why) = unless_interrupted(api.call(AwaitServer::new(name))).await? {
            output::note(&why.to_string());
            exit = Exit::Failed;
        }
    }
    let mut started = api.call(ListServers {}).await?.servers;
    started.retain(|it| starting.contains(&it.name) && (json || it.state == ServerState::Running));
    output::list(&started, json, "", |server| {
        let names: Vec<&str> = server.tools.iter().map(|tool| tool.name.as_str()).collect();
        let count = counted(names.len(), "tool");
        format!("{} has {count}: {}", server.name, names.join(", "))
    })?;
    Ok(exit)
}

/// Gives the names of the servers.
async fn add(api: &Assistant, what: String) -> Result<Vec<String>> {
    let presets = api.call(ListServers {}).await?.presets;
    let json = if what == "-" || what.contains('{') {
        or_stdin(&what)?
    } else if presets.iter().all(|preset| preset.id != what) && Path::new(&what).exists() {
        read_text(what.as_ref()).map_err(Error::Failed)?
    } else {
        return api.call(AddPreset::new(what, None)).await;
    };
    api.call(AddServers { json }).await
}

async fn list(api: &Assistant, json: bool) -> Result<Exit> {
    let list = api.call(ListServers {}).await?;
    let none = match list.problems.is_empty() {
        true => "There are no MCP servers yet. Add one with `deskhand servers add`.",
        false => "",
    };
    output::list(&list.servers, json, none, line)?;
    output::notes(&list.problems);
    Ok(Exit::done_if(list.problems.is_empty()))
}

fn line(server: &ServerInfo) -> String {
    let offered = server.tools.iter().filter(|tool| tool.enabled).count();
    let state = match server.state {
        ServerState::Off => "off".into(),
        ServerState::NeedsApproval => "needs approval".into(),
        _ if server.tools.is_empty() => "not listed yet".into(),
        _ => counted(offered, "tool"),
    };
    format!(
        "{:<22}{state:<16}{}",
        server.name,
        shortened(&server.launch, 100)
    )
}

fn preset_line(preset: &ServerPreset) -> String {
    let key = preset.key.as_ref().map(|key| format!("; needs {key}"));
    format!("{:<22}{}", preset.id, preset.about) + &key.unwrap_or_default()
}
