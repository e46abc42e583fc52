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

use deskhand_assistant::{Assistant, Error};

use args::{Args, Command};
use terminal::Terminal;

/// The exit status.
#[derive(Debug, Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Denied = 3,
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

async fn perform(args: Args) -> Result<Exit, Error> {
    match &args.command {
        Command::Backup { file } => return backup::back_up(file).await,
        Command::Restore { file } => return backup::restore(file),
        Command::Completions { shell } => return manual::print_completions(*shell),
        Command::Manual { folder } => return manual::write(folder),
        _ => {}
    }
    let terminal = Arc::new(Terminal::new(&args.command));
    let (run_options, mut options) = (args.run_options(), args.options);
    let given_workspace = options.workspace.clone();
    let here = options.workspace.get_or_insert_with(|| ".".into()).clone();
    deskhand_assistant::move_server_keys(&deskhand_assistant::Folders::find()?).await;
    let assistant = Assistant::open(options, run_options, terminal.clone())?;
    let uses_tools = matches!(
        args.command,
        Command::Run(_)
            | Command::Tools { .. }
            | Command::Call { .. }
            | Command::Mcp { .. }
            | Command::Routine {
                command: Some(routines::Routine::Run(_)),
                ..
            }
    );
    if uses_tools {
        servers::start_given(&assistant).await?;
    }
    let result = match args.command {
        Command::Run(run) => run::run(&assistant, &terminal, *run, given_workspace).await,
        Command::Tools { json } => call::list(&assistant, json),
        Command::Call {
            tool,
            arguments,
            json,
        } => call::call(&assistant, &tool, &arguments, json).await,
        Command::Mcp { .. } => call::serve(&assistant).await,
        Command::Routine { command, json } => {
            routines::perform(&assistant, &terminal, command, &here, json).await
        }
        Command::Chats(command) => chats::perform(&assistant, command).await,
        Command::Backup { .. }
        | Command::Restore { .. }
        | Command::Completions { .. }
        | Command::Manual { .. } => Ok(Exit::Done),
        Command::Servers { command, json } => servers::perform(&assistant, command, json).await,
        Command::Agents { command, json } => agents::perform(&assistant, command, json),
        Command::Memory { command, json } => memory::perform(&assistant, command, json),
        Command::Secrets(command) => secrets::perform(command).await,
        Command::Rules { command, json } => permissions::rules(&assistant, command, json),
        Command::Databases { command, json } => databases::perform(&assistant, command, json).await,
        Command::Models { command, json } => models::perform(&assistant, command, json).await,
        Command::Doctor { json } => doctor::doctor(&assistant, json).await,
        Command::Activity { limit, json } => permissions::activity(&assistant, limit, json),
        Command::Undo {
            path,
            keep,
            redo,
            json,
        } => undo::undo(&assistant, &here, path.as_deref(), &keep, redo, json).await,
    };
    assistant.shut_down().await;
    output::all_written().and(result)
}
