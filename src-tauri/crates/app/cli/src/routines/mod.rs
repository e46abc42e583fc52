//! `deskhand routine`.

mod running;
mod schedules;
mod settling;

use std::path::Path;

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Error, Result, Saving, for_a_shell,
    trusted::{GetRoutine, GrantRoutine, SaveRoutine},
};
use deskhand_protocol::{
    Params, RoutineInfo, RunInfo, RunStatus,
    request::{DeleteRoutine, DeleteSchedule, ListRoutines, ListRuns, RevokeRoutine},
};
use deskhand_tool::shortened;

use crate::{Exit, output, terminal::Terminal};

#[derive(Subcommand)]
pub enum Routine {
    /// Turn a chat into a routine. The model writes it if one is set up, but none is needed
    Save {
        name: String,
        /// The chat, as `chats list` names it
        #[arg(long, value_name = "ID")]
        chat: String,
        /// Wherever the chat used VALUE, the routine takes the parameter KEY; repeatable
        #[arg(long = "param", value_name = "KEY=VALUE", value_parser = pair)]
        params: Vec<(String, String)>,
        /// Replace a routine of this name, which keeps its rights and schedules
        #[arg(long)]
        replace: bool,
        /// Save the chat's own steps, and ask no model
        #[arg(long)]
        no_model: bool,
    },
    /// List the values and choices that have no source, and settle them. At a terminal it asks about each
    Settle(settling::Settle),
    /// Run a routine, once or for each row of a table
    Run(running::Run),
    /// List the routines (the default)
    List,
    /// Print a routine's file, and its rights
    Show { name: String },
    /// List a routine's runs, newest first
    History { name: String },
    /// Let a routine do unasked what its file asks for, or else what these rules cover
    Grant {
        name: String,
        #[arg(value_name = "RULE")]
        rules: Vec<String>,
    },
    /// Take back all of a routine's rights
    Revoke { name: String },
    /// Delete a routine, with its rights, schedules and history
    Delete { name: String },
    /// Schedule a routine or a prompt, or list the schedules. They run while the window's program does
    Schedule(schedules::Schedule),
    /// Remove a schedule
    Unschedule { id: i64 },
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}

pub async fn perform(
    api: &Assistant,
    terminal: &Terminal,
    command: Option<Routine>,
    here: &Path,
    json: bool,
) -> Result<Exit> {
    match command.unwrap_or(Routine::List) {
        Routine::Save {
            name,
            chat,
            params,
            replace,
            no_model,
        } => {
            let (params, by_model) = (Params::from_iter(params), !no_model);
            let saving = Saving {
                name,
                chat,
                params,
                replace,
                by_model,
            };
            let saved = api.call(SaveRoutine { saving }).await?;
            output::print(&saved, json, |saved| steps(&saved.routine))?;
            output::notes(&saved.notes);
            output::note(&format!("Saved in {}", saved.routine.file));
            tell_rights(&saved.routine);
            settling::tell(&saved.routine);
        }
        Routine::Settle(settle) => return settling::perform(api, settle, here, json).await,
        Routine::Run(run) => return running::run(api, terminal, run, here, json).await,
        Routine::List => output::list(&api.call(ListRoutines {}).await?, json, "", line)?,
        Routine::Show { name } => {
            let routine = api.call(GetRoutine::new(name, here)).await?;
            output::print(&routine, json, |routine| vec![routine.text.clone()])?;
            tell_rights(&routine);
            settling::tell(&routine);
            if let Some(problem) = routine.problem {
                return Err(Error::Failed(problem));
            }
        }
        Routine::History { name } => {
            let runs = api.call(ListRuns { name }).await?;
            output::list(&runs, json, "", run_line)?;
        }
        Routine::Grant { name, rules } => {
            let request = GrantRoutine::new(&name, rules, here);
            api.call(request).await?;
            let mut rights = api.call(GetRoutine::new(name, here)).await?.rights;
            rights.retain(|right| json || right.granted);
            output::list(&rights, json, "", |it| format!("{}: {}", it.words, it.rule))?;
        }
        Routine::Revoke { name } => api.call(RevokeRoutine { name }).await?,
        Routine::Delete { name } => api.call(DeleteRoutine { name }).await?,
        Routine::Schedule(schedule) => schedules::perform(api, schedule, here, json).await?,
        Routine::Unschedule { id } => api.call(DeleteSchedule { id }).await?,
    }
    Ok(Exit::Done)
}

fn line(routine: &RoutineInfo) -> String {
    let params: Vec<&str> = routine.params.iter().map(|it| it.name.as_str()).collect();
    let call = match params.is_empty() {
        true => routine.name.clone(),
        false => format!("{} ({})", routine.name, params.join(", ")),
    };
    let about = routine.problem.as_ref().unwrap_or(&routine.about);
    format!("{call:<31} {}", shortened(about, 100))
}

async fn tell_notes(api: &Assistant, name: &str, here: &Path) -> Result<()> {
    for step in api.call(GetRoutine::new(name, here)).await?.steps {
        if let Some(note) = step.note {
            output::note(&format!("Note on step {}: {note}", step.number));
        }
    }
    Ok(())
}

fn steps(routine: &RoutineInfo) -> Vec<String> {
    let lines = routine.steps.iter().map(|step| {
        let indent = "  ".repeat(step.number.matches('.').count());
        let note = step
            .note
            .as_ref()
            .map(|note| format!("\n{indent}   Note: {note}"));
        format!(
            "{indent}{}. {}{}",
            step.number,
            step.words,
            note.unwrap_or_default()
        )
    });
    lines.collect()
}

fn tell_rights(routine: &RoutineInfo) {
    for right in &routine.rights {
        let state = if right.granted { "Granted:" } else { "Needs:" };
        output::note(&format!("{state:<8} {}: {}", right.words, right.rule));
    }
    if routine.rights.iter().any(|right| !right.granted) {
        output::note(&format!(
            "Its first run asks for these. Or grant them now: deskhand routine grant {}",
            for_a_shell(&routine.name)
        ));
    }
}

fn status(status: RunStatus) -> &'static str {
    match status {
        RunStatus::Running => "running",
        RunStatus::Waiting => "waiting",
        RunStatus::Done => "done",
        RunStatus::Halted => "stopped",
        RunStatus::Denied => "denied",
        RunStatus::Stopped => "stopped by you",
        RunStatus::Unknown => "outcome unknown",
        RunStatus::Skipped => "skipped",
    }
}

fn run_line(run: &RunInfo) -> String {
    let params = run
        .params
        .iter()
        .map(|(name, value)| format!(" {name}={value}"));
    let why = match (run.status, &run.step) {
        (RunStatus::Done, _) => String::new(),
        (_, Some(step)) => format!("  Step {step}: {}", shortened(&run.text, 120)),
        (_, None) => format!("  {}", shortened(&run.text, 120)),
    };
    format!(
        "{}  {:<15}{}{why}",
        output::local_time(run.started_at),
        status(run.status),
        params.collect::<String>()
    )
}
