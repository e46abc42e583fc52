use deskhand_tool::{prelude::*, shortened};
use jiff::{Timestamp, tz::TimeZone};

use crate::{Cron, limits};

pub struct CronTool;

/// Explain or check a cron expression, or give its next times. To schedule something, use routine.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(expression = Plain, count = Setting, timezone = Plain)]
#[kinds(action = Setting)]
pub struct Args {
    action: Action,
    expression: String,
    /// How many times (5).
    count: Option<usize>,
    /// As in Europe/Berlin (the user's).
    timezone: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Parse,
    Validate,
    NextTimes,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new(format!(
            "Read the schedule {}",
            shortened(&self.expression, 60)
        ))
    }
}

impl Tool for CronTool {
    const NAME: &'static str = "cron";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Wrench;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        match args.count {
            Some(count) if !(1..=limits::CRON_TIMES).contains(&count) => Err(
                ToolError::over_limit(format!("`count` is from 1 to {}.", limits::CRON_TIMES)),
            ),
            _ => Ok(args),
        }
    }

    async fn run(&self, args: Approved<Args>, _: &RunCx) -> Result<Output, ToolError> {
        let summary = args.describe().summary;
        let cron = match Cron::parse(&args.expression) {
            Err(why) if args.action == Action::Validate => {
                return Ok(Output::new(summary, format!("Not valid. {why}"))
                    .data(json!({ "valid": false, "problem": why })));
            }
            parsed => parsed.map_err(ToolError::invalid)?,
        };
        let zone = match &args.timezone {
            None => TimeZone::system(),
            Some(name) => TimeZone::get(name.trim()).map_err(|_| {
                ToolError::invalid(format!(
                    "“{}” is no time zone. Give a name such as America/New_York.",
                    shortened(name, 60)
                ))
            })?,
        };
        let count = if args.action == Action::NextTimes {
            args.count.unwrap_or(5)
        } else {
            1
        };
        let times: Vec<_> = cron
            .after(Timestamp::now(), &zone)
            .take(count)
            .map(|time| time.to_zoned_datetime(zone.clone()))
            .collect();
        let written = |form: &str| {
            times
                .iter()
                .map(|time| time.strftime(form).to_string())
                .collect::<Vec<_>>()
        };
        let next = match times.is_empty() {
            true => "That day never comes.".into(),
            false => format!("Next:\n{}", written("%Y-%m-%dT%H:%M:%S%:z, %A").join("\n")),
        };
        let verdict = if args.action == Action::Validate {
            "Valid. "
        } else {
            ""
        };
        let mut data = json!({ "valid": true, "description": cron.words(), "times": written("%Y-%m-%dT%H:%M:%S%:z") });
        let given: Vec<&str> = args.expression.split_whitespace().collect();
        if args.action == Action::Parse && given.len() >= 5 {
            let names = [
                "second",
                "minute",
                "hour",
                "day_of_month",
                "month",
                "day_of_week",
                "year",
            ];
            let names = names.into_iter().skip(usize::from(given.len() == 5));
            data["fields"] = names.zip(given).collect();
        }
        Ok(Output::new(summary, format!("{verdict}{} {next}", cron.words())).data(data))
    }
}
