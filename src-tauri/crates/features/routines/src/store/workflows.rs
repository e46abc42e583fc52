use jiff::Timestamp;
use rusqlite::{Row, params};
use serde_json::{Value, json};

use super::{Result, RoutineStore, json_at, now};

impl RoutineStore {
    /// Gives its id, or nothing if the one that was asked for is taken.
    pub(crate) fn start_workflow(&self, id: Option<&str>, data: &Value) -> Result<Option<String>> {
        let sql = "INSERT OR IGNORE INTO workflows (id, data, started_at) VALUES (ifnull(?, 'w' || lower(hex(randomblob(4)))), ?, ?) RETURNING id";
        Ok(self
            .rows(sql, params![id, data.to_string(), now()], |row| row.get(0))?
            .pop())
    }

    /// Says whether there is such a workflow, and it is not complete.
    pub(crate) fn add_workflow_step(&self, id: &str, data: &Value) -> Result<bool> {
        let sql = "INSERT INTO workflow_steps SELECT id, ?, ? FROM workflows WHERE id = ? AND completed_at IS NULL";
        Ok(self.change(sql, params![now(), data.to_string(), id])? == 1)
    }

    /// As [`Self::add_workflow_step`].
    pub(crate) fn complete_workflow(&self, id: &str, result: &Value) -> Result<bool> {
        let sql = "UPDATE workflows SET completed_at = ?, result = ? WHERE id = ? AND completed_at IS NULL";
        Ok(self.change(sql, params![now(), result.to_string(), id])? == 1)
    }

    /// The one with this id, or all, newest first.
    pub(crate) fn workflows(&self, id: Option<&str>) -> Result<Vec<Value>> {
        let sql = "SELECT *, (SELECT count(*) FROM workflow_steps WHERE workflow = id) AS steps
            FROM workflows WHERE ifnull(id = ?, 1) ORDER BY rowid DESC";
        self.rows(sql, [id], |row| {
            let completed_at = time_at(row, "completed_at")?;
            Ok(json!({
                "workflow_id": row.get::<_, String>("id")?,
                "status": if completed_at.is_some() { "completed" } else { "active" },
                "started_at": time_at(row, "started_at")?,
                "completed_at": completed_at,
                "step_count": row.get::<_, u32>("steps")?,
                "data": json_at::<Value>(row, "data")?,
                "result": json_at::<Value>(row, "result")?,
            }))
        })
    }

    pub(crate) fn workflow_steps(&self, id: &str) -> Result<Vec<Value>> {
        self.rows(
            "SELECT * FROM workflow_steps WHERE workflow = ? ORDER BY rowid",
            [id],
            |row| Ok(json!({ "at": time_at(row, "at")?, "data": json_at::<Value>(row, "data")? })),
        )
    }
}

fn time_at(row: &Row, column: &str) -> rusqlite::Result<Option<String>> {
    let time = row
        .get::<_, Option<i64>>(column)?
        .and_then(|at| Timestamp::from_second(at / 1000).ok());
    Ok(time.map(|time| time.to_string()))
}
