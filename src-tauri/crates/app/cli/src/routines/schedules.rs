//! `deskhand routine schedule`.

use std::path::Path;

use deskhand_assistant::{
    Assistant, Result,
    trusted::{AddSchedule, GetRoutine},
};
use deskhand_protocol::{ScheduleInfo, request::ListSchedules};
use deskhand_tool::shortened;

use super::{pair, status};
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

pub async fn perform(api: &Assistant, args: Schedule, here: &Path, json: bool) -> Result<()> {
    let Some(cron) = args.when.or(args.cron) else {
        let mut all = api.call(ListSchedules {}).await?;
        if let Some(name) = &args.name {
            api.call(GetRoutine::new(name, here)).await?;
            all.retain(|one| one.schedule.routine == *name);
        }
        return output::list(&all, json, "", lines);
    };
    let schedule = deskhand_protocol::Schedule {
        routine: args.name.unwrap_or_default(),
        params: args.params.into_iter().collect(),
        prompt: args.prompt.unwrap_or_default(),
        cron,
        paused: false,
    };
    let request = AddSchedule::new(schedule.clone(), here);
    let id = api.call(request).await?;
    if schedule.prompt.is_empty() {
        super::tell_notes(api, &schedule.routine, here).await?;
    }
    let all = api.call(ListSchedules {}).await?;
    let added = all.into_iter().find(|one| one.id == id);
    output::print(&added, json, |added| added.iter().map(lines).collect())?;
    output::note(
        "It runs while Deskhand's window or tray is open. A time that is missed is made up once.",
    );
    Ok(())
}

fn lines(info: &ScheduleInfo) -> String {
    let (id, schedule, times) = (info.id, &info.schedule, &info.times);
    let next = Vec::from_iter(times.next.iter().copied().map(output::local_time));
    let next = match schedule.paused {
        true => "Paused".into(),
        false => format!("Next: {}", next.join(", ")),
    };
    let last = info.last_run.as_ref().map(|run| {
        let time = output::local_time(run.started_at);
        format!("\n     Last: {time}, {}", status(run.status))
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
