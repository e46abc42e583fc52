//! Saving and checking schedules.

use std::path::Path;

use deskhand_protocol::{Error, Schedule, ScheduleInfo, Times};

use super::Routines;
use crate::{Cron, Result};

pub fn next_times(cron: &str) -> Result<Times> {
    let times = Cron::parse(cron).map_err(Error::Usage)?.times();
    match times.next.is_empty() {
        true => Err(Error::Usage(format!(
            "`{cron}` names a day that never comes. Check its day and month."
        ))),
        false => Ok(times),
    }
}

impl Routines {
    pub fn schedules(&self) -> Result<Vec<ScheduleInfo>> {
        self.settle_runs()?;
        self.store.schedules()
    }

    /// Without `workspace` a new one runs in its routine's, or in that of new chats.
    pub fn save_schedule(
        &self,
        id: Option<i64>,
        schedule: &Schedule,
        workspace: Option<&Path>,
    ) -> Result<i64> {
        self.check_schedule(schedule)?;
        let workspace = match id {
            Some(id) => {
                let found = self.schedules()?.into_iter().find(|known| known.id == id);
                let unknown = || Error::Usage(format!("There is no schedule {id}."));
                found.ok_or_else(unknown)?.workspace.into()
            }
            None => self.workspace(&schedule.routine, workspace)?,
        };
        let id = self.changed(self.store.save_schedule(id, schedule, &workspace))?;
        self.rescheduled.notify_one();
        Ok(id)
    }

    pub fn delete_schedule(&self, id: i64) -> Result<()> {
        self.changed(self.store.delete_schedule(id))
    }

    pub(super) fn check_schedule(&self, schedule: &Schedule) -> Result<Times> {
        if schedule.routine.is_empty() == schedule.prompt.trim().is_empty() {
            return Err(Error::Usage(
                "Give a schedule either a routine or a prompt.".into(),
            ));
        }
        // Pausing must work even when its routine no longer does.
        if !schedule.routine.is_empty() && !schedule.paused {
            let routine = self.settled(&schedule.routine)?;
            routine.resolve(&schedule.params).map_err(Error::Usage)?;
            if let Some(name) = schedule.params.keys().find(|name| routine.is_secret(name)) {
                return Err(Error::Usage(format!(
                    "A schedule cannot hold the secret `{name}`. Leave it out, so that it comes from the keychain."
                )));
            }
        }
        next_times(&schedule.cron)
    }
}
