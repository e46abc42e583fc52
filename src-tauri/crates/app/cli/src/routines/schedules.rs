//! `deskhand routine schedule`.

use std::path::Path;

use deskhand_assistant::{Assistant, Error};
use deskhand_protocol::ScheduleInfo;
use deskhand_tool::shortened;

use super::{pair, print, status};
use crate::output;

#[derive(clap::Args)]
pub struct Schedule {
    /// The routine
    name: Option<String>,
    /// When, as in "0 9 * * MON-FRI", in this computer's time zone
    #[arg(value_name = "CRON", conflicts_with = "cron")]
    when: Option<String>,
    /// The same, as an option
    #[arg(long, value_name = "CRON")]
    cron: Option<String>,
    /// Instead of a routine, start a chat with this message
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["name", "params"], requires = "cron")]
    prompt: Option<String>,
    /// A parameter's value; a date in words is worked out at each run; repeatable
    #[arg(long = "param", value_name = "KEY=VALUE", value_parser = pair)]
    params: Vec<(String, String)>,
}

pub fn perform(
    assistant: &Assistant,
    args: Schedule,
    here: &Path,
    json: bool,
) -> Result<(), Error> {
    let Some(cron) = args.when.or(args.cron) else {
        let mut all = assistant.schedules()?;
        if let Some(name) = &args.name {
            assistant.routine(name, Some(here))?;
            all.retain(|one| one.schedule.routine == *name);
        }
        return print(&all, json, |all| all.iter().map(lines).collect());
    };
    let schedule = deskhand_protocol::Schedule {
        routine: args.name.unwrap_or_default(),
        params: args.params.into_iter().collect(),
        prompt: args.prompt.unwrap_or_default(),
        cron,
        paused: false,
    };
    let id = assistant.save_schedule(None, &schedule, Some(here))?;
    if schedule.prompt.is_empty() {
        super::tell_notes(&assistant.routine(&schedule.routine, Some(here))?);
    }
    let added = assistant.schedules()?.into_iter().find(|one| one.id == id);
    print(&added, json, |added| added.iter().map(lines).collect())?;
    output::note(
        "It runs while Deskhand's window or tray is open. A time that is missed is made up once.",
    );
    Ok(())
}

fn lines(info: &ScheduleInfo) -> String {
    let ScheduleInfo {
        id,
        schedule,
        times,
        last_run,
        ..
    } = info;
    let next: Vec<String> = times
        .next
        .iter()
        .map(|time| output::local_time(*time))
        .collect();
    let next = if schedule.paused {
        "Paused".into()
    } else {
        format!("Next: {}", next.join(", "))
    };
    let last = last_run.as_ref().map(|run| {
        format!(
            "\n     Last: {}, {}",
            output::local_time(run.started_at),
            status(run.status)
        )
    });
    format!(
        "{id:<5}{}{}\n     {} ({})\n     {next}{}",
        schedule.routine,
        shortened(&schedule.prompt, 80),
        times.words,
        schedule.cron,
        last.unwrap_or_default()
    )
}
