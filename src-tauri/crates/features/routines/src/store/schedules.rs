//! A schedule keeps how far it has been seen to, and not when it is next due. So sleep, a restart
//! and another time zone need no care of their own: whatever came due meanwhile is due once.

use std::path::{Path, PathBuf};

use deskhand_protocol::{Error, Schedule, ScheduleInfo};
use jiff::{Timestamp, tz::TimeZone};
use rusqlite::{Row, params};
use serde_json::json;

use super::{Result, RoutineStore, json_at, now};
use crate::Cron;

#[derive(Debug, Clone, PartialEq)]
pub struct Due {
    pub id: i64,
    pub schedule: Schedule,
    pub workspace: PathBuf,
}

impl RoutineStore {
    pub fn schedules(&self) -> Result<Vec<ScheduleInfo>> {
        let info = |(due, _): (Due, _)| {
            let times = Cron::parse(&due.schedule.cron).map(|cron| cron.times());
            Ok(ScheduleInfo {
                id: due.id,
                times: times.unwrap_or_default(),
                schedule: due.schedule,
                workspace: due.workspace.display().to_string(),
                last_run: self.latest_run_of(due.id)?,
            })
        };
        self.stored()?.into_iter().map(info).collect()
    }

    /// It counts from now, so a change or the end of a pause makes nothing overdue.
    pub fn save_schedule(
        &self,
        id: Option<i64>,
        schedule: &Schedule,
        workspace: &Path,
    ) -> Result<i64> {
        let Schedule {
            routine,
            params,
            prompt,
            cron,
            paused,
        } = schedule;
        let (params, workspace) = (json!(params).to_string(), workspace.to_string_lossy());
        let sql = "INSERT OR REPLACE INTO schedules VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id";
        let values = params![id, routine, params, prompt, cron, paused, workspace, now()];
        self.with(|db| db.query_row(sql, values, |row| row.get(0)))
    }

    pub fn delete_schedule(&self, id: i64) -> Result<()> {
        match self.change("DELETE FROM schedules WHERE id = ?", [id])? {
            0 => Err(Error::Failed(format!("There is no schedule {id}."))),
            _ => Ok(()),
        }
    }

    /// The schedules that have come due, each given to one caller only. Also when the next one will.
    pub fn take_due(
        &self,
        now: Timestamp,
        zone: &TimeZone,
    ) -> Result<(Vec<Due>, Option<Timestamp>)> {
        let (mut due, mut next) = (Vec::new(), Vec::new());
        for (one, seen_until) in self.stored()? {
            let (Ok(cron), false) = (Cron::parse(&one.schedule.cron), one.schedule.paused) else {
                continue;
            };
            let seen = Timestamp::from_millisecond(seen_until).unwrap_or(now);
            // A clock that is set back a little must not repeat a run. One that was far off is forgotten.
            let was_far_off = seen.as_second() - now.as_second() > 24 * 60 * 60;
            let is_due = cron
                .after(seen, zone)
                .next()
                .is_some_and(|time| time <= now);
            if is_due || was_far_off {
                let sql = "UPDATE schedules SET seen_until = ? WHERE id = ? AND seen_until = ?";
                let is_ours = self.change(sql, [now.as_millisecond(), one.id, seen_until])? == 1;
                due.extend((is_ours && is_due).then_some(one));
            }
            next.extend(cron.after(now, zone).next());
        }
        Ok((due, next.into_iter().min()))
    }

    fn stored(&self) -> Result<Vec<(Due, i64)>> {
        self.rows("SELECT * FROM schedules ORDER BY id", [], stored)
    }
}

fn stored(row: &Row) -> rusqlite::Result<(Due, i64)> {
    let due = Due {
        id: row.get("id")?,
        schedule: Schedule {
            routine: row.get("routine")?,
            params: json_at(row, "params")?,
            prompt: row.get("prompt")?,
            cron: row.get("cron")?,
            paused: row.get("paused")?,
        },
        workspace: row.get::<_, String>("workspace")?.into(),
    };
    Ok((due, row.get("seen_until")?))
}
