use deskhand_tool::{prelude::*, shortened};
use jiff::{
    Timestamp, ZonedDateTime,
    tz::{self, TimeZone},
};

use crate::Result;

pub struct Datetime;

/// The date and time now, with the weekday.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(timezone = Plain, format = Setting)]
pub struct Args {
    #[serde(default)]
    format: Format,
    /// `Europe/Paris`, `UTC` or `+05:30`; by default the user's.
    timezone: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Full,
    Date,
    Time,
    Iso8601,
}

pub struct Plan(Format, TimeZone);

impl Describe for Plan {
    fn describe(&self) -> Description {
        Description::new("Look at the clock")
    }
}

impl Tool for Datetime {
    const NAME: &'static str = "datetime";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Computes;
    const ICON: Icon = Icon::Wrench;
    const TITLES: &[&str] = &["Get the date and time"];
    const RANK: Option<u8> = Some(17);
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Plan> {
        Ok(Plan(
            args.format,
            zone(args.timezone.as_deref().unwrap_or_default())?,
        ))
    }

    async fn run(&self, plan: Approved<Plan>, _: &RunCx) -> Result<Output> {
        Ok(tell(
            &Timestamp::now().to_zoned_datetime(plan.1.clone()),
            plan.0,
        ))
    }
}

fn tell(now: &ZonedDateTime, format: Format) -> Output {
    let written = |pattern: &str| now.strftime(pattern).to_string();
    let (iso, zone) = (written("%Y-%m-%dT%H:%M:%S%:z"), written("%:Q"));
    let text = match format {
        Format::Full => written("%A, %Y-%m-%d %H:%M:%S %:z (%:Q)"),
        Format::Date => written("%A, %Y-%m-%d"),
        Format::Time => written("%H:%M:%S %:z (%:Q), %A"),
        Format::Iso8601 => iso.clone(),
    };
    let data = json!({
        "iso8601": iso, "date": written("%Y-%m-%d"), "time": written("%H:%M:%S"), "weekday": written("%A"),
        "timezone": zone, "offset_seconds": now.offset().seconds(), "unix": now.timestamp().as_second(),
    });
    Output::new(
        format!("Looked at the clock: {}", written("%a %H:%M")),
        text,
    )
    .data(data)
}

fn zone(name: &str) -> Result<TimeZone> {
    let name = name.trim().replace(' ', "_");
    if name.is_empty() || name.eq_ignore_ascii_case("local") {
        return Ok(TimeZone::system());
    }
    let by_city = || {
        let ending = format!("/{}", name.to_lowercase());
        let full = tz::db()
            .available()
            .find(|known| known.as_str().to_lowercase().ends_with(&ending))?;
        TimeZone::get(full.as_str()).ok()
    };
    // An offset comes first, since in the names of the database `GMT+2` means two hours behind.
    offset(&name).or_else(|| TimeZone::get(&name).ok()).or_else(by_city).ok_or_else(|| {
        ToolError::invalid(format!("“{}” is no time zone. Give a name such as America/New_York, or an offset such as +05:30.", shortened(&name, 60)))
    })
}

fn offset(name: &str) -> Option<TimeZone> {
    let name = name.to_uppercase();
    let (sign, digits) = name
        .trim_start_matches("UTC")
        .trim_start_matches("GMT")
        .split_at_checked(1)?;
    let sign = [("+", 1), ("-", -1)]
        .into_iter()
        .find(|(written, _)| *written == sign)?
        .1;
    let (hours, minutes) = digits
        .split_once(':')
        .or(digits.split_at_checked(2).filter(|_| digits.len() == 4))
        .unwrap_or((digits, "0"));
    let (hours, minutes) = (
        hours.parse::<u8>().ok().filter(|hours| *hours < 24)?,
        minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?,
    );
    Some(TimeZone::fixed(
        tz::Offset::from_seconds(sign * 60 * (60 * i32::from(hours) + i32::from(minutes))).ok()?,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(name: &str, format: Format) -> String {
        let moment: Timestamp = "2024-07-01T23:30:05Z".parse().unwrap();
        tell(&moment.to_zoned_datetime(zone(name).unwrap()), format).text
    }

    #[test]
    fn one_moment_is_told_in_any_zone_and_format() {
        assert_eq!(
            at("Europe/Paris", Format::Full),
            "Tuesday, 2024-07-02 01:30:05 +02:00 (Europe/Paris)"
        );
        assert_eq!(at("new york", Format::Date), "Monday, 2024-07-01");
        assert_eq!(at("utc", Format::Time), "23:30:05 +00:00 (UTC), Monday");
        for name in ["+05:30", "UTC+5:30", "gmt+0530", "asia/kolkata"] {
            assert_eq!(
                at(name, Format::Iso8601),
                "2024-07-02T05:00:05+05:30",
                "{name}"
            );
        }
        for bad in ["Mars/Olympus", "+25", "../etc/passwd", "é", "+é12"] {
            assert!(zone(bad).is_err(), "{bad}");
        }
    }
}
