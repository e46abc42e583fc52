//! `deskhand servers`, and the wait for those of `--mcp`.

use std::path::Path;

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error, asked_to_end};
use deskhand_config::read_text;
use deskhand_protocol::{ServerInfo, ServerState};
use deskhand_tool::{counted, shortened};

use crate::{Exit, output, run::or_stdin};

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
pub async fn start_given(assistant: &Assistant) -> Result<(), Error> {
    if !assistant.servers().given_groups().is_empty() {
        let problems = unless_interrupted(assistant.servers().start_given()).await?;
        problems.iter().for_each(|problem| output::note(problem));
    }
    Ok(())
}

async fn unless_interrupted<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    tokio::select! {
        done = work => Ok(done),
        _ = asked_to_end() => Err(Error::failed("Stopped.")),
    }
}

pub async fn perform(
    assistant: &Assistant,
    command: Option<Servers>,
    json: bool,
) -> Result<Exit, Error> {
    let servers = assistant.servers();
    let starting = match command.unwrap_or(Servers::List) {
        Servers::List => return list(assistant, json),
        Servers::Presets => return presets(assistant, json),
        Servers::Add { what }
            if servers
                .list()
                .presets
                .iter()
                .any(|preset| preset.id == what) =>
        {
            servers.add_preset(&what, None).await
        }
        Servers::Add { what } if what == "-" || what.contains('{') => {
            servers.add_pasted(&or_stdin(&what)?).await
        }
        Servers::Add { what } if Path::new(&what).exists() => {
            servers
                .add_pasted(&read_text(what.as_ref()).map_err(Error::Failed)?)
                .await
        }
        Servers::Add { what } => servers.add_preset(&what, None).await,
        Servers::Import { app } => servers.import(&app).await,
        Servers::Restart { name } => servers.restart(&name).map(|()| vec![name]),
        Servers::On { name } => servers.switch(&name, true).map(|()| vec![name]),
        Servers::Off { name } => servers.switch(&name, false).map(|()| Vec::new()),
        Servers::Tools { name, tools } => {
            let tools = Some(tools).filter(|tools| !tools.is_empty());
            servers.choose_tools(&name, tools).map(|()| Vec::new())
        }
        Servers::Remove { name } => {
            return assistant.remove_server(&name).await.map(|()| Exit::Done);
        }
    };
    let (names, mut exit) = (starting.map_err(Error::Failed)?, Exit::Done);
    for name in &names {
        if let Err(why) = unless_interrupted(servers.settled(name)).await? {
            output::note(&why);
            exit = Exit::Failed;
        }
    }
    let mut started = servers.list().servers;
    started.retain(|server| names.contains(&server.name));
    if json {
        return output::json(&started).map(|()| exit);
    }
    for server in started
        .iter()
        .filter(|server| server.state == ServerState::Running)
    {
        let names: Vec<&str> = server.tools.iter().map(|tool| tool.name.as_str()).collect();
        output::line(&format!(
            "{} has {}: {}",
            server.name,
            counted(names.len(), "tool"),
            names.join(", ")
        ));
    }
    Ok(exit)
}

fn list(assistant: &Assistant, json: bool) -> Result<Exit, Error> {
    let list = assistant.servers().list();
    if json {
        output::json(&list.servers)?;
    } else if list.servers.is_empty() && list.problems.is_empty() {
        output::note("There are no MCP servers yet. Add one with `deskhand servers add`.");
    } else {
        list.servers
            .iter()
            .for_each(|server| output::line(&line(server)));
    }
    list.problems
        .iter()
        .for_each(|problem| output::note(problem));
    Ok(if list.problems.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    })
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

fn presets(assistant: &Assistant, json: bool) -> Result<Exit, Error> {
    let presets = assistant.servers().list().presets;
    if json {
        return output::json(&presets).map(|()| Exit::Done);
    }
    for preset in presets {
        let key = preset
            .key
            .map(|key| format!("; needs {key}"))
            .unwrap_or_default();
        output::line(&format!("{:<22}{}{key}", preset.id, preset.about));
    }
    Ok(Exit::Done)
}
