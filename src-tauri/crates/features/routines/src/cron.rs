//! When a schedule is due.

use croner::parser::{CronParser, FixedTimeRule};
use deskhand_protocol::Times;
use deskhand_tool::shortened;
use jiff::{Timestamp, tz::TimeZone};

#[derive(Debug, Clone)]
pub struct Cron(croner::Cron);

const FORM: &str = "Give minute, hour, day, month and weekday, as in `0 9 * * MON-FRI`.";
const LONGEST: usize = 500;
/// How many times a schedule shows.
const SHOWN: usize = 3;

impl Cron {
    pub fn parse(expression: &str) -> Result<Self, String> {
        let mistake = |why: &dyn std::fmt::Display| {
            let why = why.to_string();
            format!(
                "`{}` is no cron expression: {}. {FORM}",
                shortened(expression, 60),
                why.trim_end_matches('.')
            )
        };
        if expression.len() > LONGEST || !expression.is_ascii() {
            return Err(mistake(&"it is too long, or holds an unusual character"));
        }
        // As in Vixie cron, a time of day that the clocks skip or repeat still comes exactly once.
        let parser = CronParser::builder()
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .sloppy_ranges(true);
        parser
            .build()
            .parse(expression.trim())
            .map(Self)
            .map_err(|error| mistake(&error))
    }

    pub fn words(&self) -> String {
        self.0.describe()
    }

    /// None for a day that never comes, such as 30 February.
    pub fn after(&self, time: Timestamp, zone: &TimeZone) -> impl Iterator<Item = Timestamp> {
        let time = Timestamp::from_second(time.as_second()).unwrap_or(time);
        self.0
            .iter_after(time.to_zoned_datetime(zone.clone()))
            .map(|time| time.timestamp())
    }

    pub fn times(&self) -> Times {
        let zone = TimeZone::system();
        let next = self.after(Timestamp::now(), &zone).take(SHOWN);
        Times {
            words: self.words(),
            next: next.map(|time| time.as_millisecond()).collect(),
        }
    }
}
