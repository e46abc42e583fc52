//! The `deskhand` command line. It needs no display and links no webview.

mod agents;
mod args;
mod backup;
mod call;
mod chats;
mod console;
mod databases;
mod doctor;
mod input;
mod manual;
mod memory;
mod models;
mod output;
mod permissions;
mod prompt;
mod routines;
mod run;
mod secrets;
mod servers;
mod spending;
mod terminal;
mod transcript;
mod undo;

use std::{process::ExitCode, sync::Arc};

use deskhand_assistant::{Assistant, Error, Result};

use args::{Args, Command, Group};
use terminal::Terminal;

/// The exit status.
#[derive(Debug, Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Denied = 3,
}

impl Exit {
    fn done_if(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::Failed }
    }
}

fn main() -> ExitCode {
    deskhand_assistant::intercept();
    let args = Args::read();
    deskhand_assistant::start_logging();
    let result = tokio::runtime::Runtime::new()
        .map_err(Error::failed)
        .and_then(|runtime| {
            let result = runtime.block_on(perform(args));
            // A read of stdin that nobody will answer must not keep the program alive.
            runtime.shutdown_background();
            result
        });
    let exit = result.unwrap_or_else(|error| {
        output::note(&format!("deskhand: {error}"));
        match error {
            Error::Usage(_) => Exit::Usage,
            Error::Failed(_) => Exit::Failed,
        }
    });
    ExitCode::from(exit as u8)
}

async fn perform(args: Args) -> Result<Exit> {
    let done = |result: Result<()>| result.map(|()| Exit::Done);
    match &args.command {
        Command::Backup { file } => return done(backup::back_up(file).await),
        Command::Restore { file } => return done(backup::restore(file)),
        Command::Completions { shell } => return done(manual::print_completions(*shell)),
        Command::Manual { folder } => return done(manual::write(folder)),
        _ => {}
    }
    let terminal = Arc::new(Terminal::new(&args.command));
    let (run_options, mut options) = (args.run_options(), args.options);
    let given_workspace = options.workspace.clone();
    let here = options.workspace.get_or_insert_with(|| ".".into()).clone();
    deskhand_assistant::move_server_keys(&deskhand_assistant::Folders::find()?).await;
    let has_servers = !options.mcp.is_empty();
    let api = &Assistant::open(options, run_options, terminal.clone())?;
    let uses_tools = matches!(
        args.command,
        Command::Run(_)
            | Command::Tools { .. }
            | Command::Call { .. }
            | Command::Mcp { .. }
            | Command::Routine(Group {
                command: Some(routines::Routine::Run(_)),
                ..
            })
    );
    if uses_tools && has_servers {
        servers::start_given(api).await?;
    }
    let result = match args.command {
        Command::Run(run) => run::run(api, &terminal, *run, given_workspace).await,
        Command::Tools { json } => done(call::list(api, json).await),
        Command::Call {
            tool,
            arguments,
            json,
        } => call::call(api, &tool, &arguments, json).await,
        Command::Mcp { .. } => done(call::serve(api).await),
        Command::Routine(it) => routines::perform(api, &terminal, it.command, &here, it.json).await,
        Command::Chats(command) => done(chats::perform(api, command).await),
        Command::Backup { .. }
        | Command::Restore { .. }
        | Command::Completions { .. }
        | Command::Manual { .. } => Ok(Exit::Done),
        Command::Servers(it) => servers::perform(api, it.command, it.json).await,
        Command::Agents(it) => done(agents::perform(api, it.command, it.json).await),
        Command::Memory(it) => done(memory::perform(api, it.command, it.json).await),
        Command::Secrets(command) => done(secrets::perform(api, command).await),
        Command::Rules(it) => done(permissions::rules(api, it.command, it.json).await),
        Command::Databases(it) => done(databases::perform(api, it.command, it.json).await),
        Command::Models(it) => done(models::perform(api, it.command, it.json).await),
        Command::Doctor { json } => doctor::doctor(api, json).await,
        Command::Activity { limit, json } => done(permissions::activity(api, limit, json).await),
        Command::Undo {
            path,
            keep,
            redo,
            json,
        } => undo::undo(api, &here, path, keep, redo, json).await,
    };
    api.shut_down().await;
    output::all_written().and(result)
}
