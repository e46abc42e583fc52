use std::{collections::HashMap, path::Path};

use deskhand_protocol::{Error, Params, RunInfo, RunStatus};
use rusqlite::params;
use serde_json::json;

use super::{Result, RoutineStore, json_at, now};
use crate::{Halt, Progress, Row, limits};

const CHANGES_KEPT: usize = 200;

#[derive(Default)]
pub struct NewRun<'a> {
    pub routine: &'a str,
    pub chat: &'a str,
    pub turn: u32,
    /// Without secrets.
    pub params: Params,
    pub schedule: Option<i64>,
    pub row: Option<(&'a Path, &'a Row)>,
}

impl RoutineStore {
    pub fn begin_run(&self, run: &NewRun) -> Result<i64> {
        let NewRun {
            routine,
            chat,
            turn,
            params,
            schedule,
            row,
        } = run;
        let (file, row) = row.map(|(file, row)| (file.to_string_lossy(), row)).unzip();
        self.with(|db| {
            db.execute(
                "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE routine = ? AND row_key IS NULL
                 AND ended_at IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?)",
                params![routine, limits::RUNS_KEPT - 1],
            )?;
            db.query_row(
                "INSERT INTO runs (routine, chat, turn, status, params, schedule, table_file, row_number, row_key, started_at)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                params![routine, chat, turn, text(RunStatus::Running), json!(params).to_string(), schedule, file, row.map(|it| it.number), row.map(|it| &it.key), now()],
                |row| row.get(0),
            )
        })
    }

    /// Before the step has any effect.
    pub fn note_step(&self, run: i64, step: &str, words: &str, acts: bool) -> Result<()> {
        let sql = "UPDATE runs SET step = ?, step_words = ?, acted = acted OR ? WHERE id = ?";
        self.change(sql, params![step, words, acts, run]).map(drop)
    }

    /// With `why` the chat's run is waiting, and without it running.
    pub fn note_waiting(&self, chat: &str, why: Option<&str>) -> Result<()> {
        let status = why.map_or(RunStatus::Running, |_| RunStatus::Waiting);
        let sql = "UPDATE runs SET status = ?, text = ? WHERE chat = ? AND ended_at IS NULL";
        self.change(sql, params![text(status), why.unwrap_or_default(), chat])
            .map(drop)
    }

    /// A run that stopped goes on.
    pub fn reopen_run(&self, run: i64) -> Result<()> {
        let sql =
            "UPDATE runs SET status = ?, ended_at = NULL, text = '', picture = 'null' WHERE id = ?";
        self.change(sql, params![text(RunStatus::Running), run])
            .map(drop)
    }

    pub fn end_run(&self, run: i64, status: RunStatus, words: &str) -> Result<()> {
        let sql =
            "UPDATE runs SET status = ?, text = ?, ended_at = ?, progress = 'null' WHERE id = ?";
        self.change(sql, params![text(status), words, now(), run])
            .map(drop)
    }

    /// Only the first of many, with a count of the rest.
    pub fn note_changes(&self, run: i64, did: &[String]) -> Result<()> {
        let (first, rest) = did.split_at(did.len().min(CHANGES_KEPT));
        let rest = (!rest.is_empty()).then(|| format!("And {} more", rest.len()));
        let did = json!(Vec::from_iter(first.iter().cloned().chain(rest))).to_string();
        (self.change("UPDATE runs SET did = ? WHERE id = ?", params![did, run])).map(drop)
    }

    pub fn note_batch(&self, routine: &str, chat: &str, keys: &[String]) -> Result<()> {
        let values = params![chat, routine, json!(keys).to_string()];
        self.change("INSERT INTO batches VALUES (?, ?, ?)", values)
            .map(drop)
    }

    /// The keys of each table's rows, by the chat that went over it.
    pub fn batches(&self, routine: &str) -> Result<HashMap<String, Vec<String>>> {
        let sql = "SELECT * FROM batches WHERE routine = ?";
        let batch = |row: &rusqlite::Row| Ok((row.get("chat")?, json_at(row, "row_keys")?));
        Ok(self.rows(sql, [routine], batch)?.into_iter().collect())
    }

    /// For a run whose process is gone, unless it has ended meanwhile.
    pub fn abandon_run(&self, run: i64) -> Result<()> {
        let sql =
            "UPDATE runs SET status = ?, text = ?, ended_at = ? WHERE id = ? AND ended_at IS NULL";
        let words =
            "Deskhand ended in the middle of this run. Check what it did before you repeat it.";
        self.change(sql, params![text(RunStatus::Unknown), words, now(), run])
            .map(drop)
    }

    pub fn halt_run(&self, run: i64, halt: &Halt) -> Result<()> {
        let sql = "UPDATE runs SET status = ?, text = ?, ended_at = ?, picture = ?, progress = ?, acted = ?, step = ?, step_words = ? WHERE id = ?";
        let (picture, progress) = (
            json!(halt.picture).to_string(),
            json!(halt.progress).to_string(),
        );
        let values = params![
            text(halt.status),
            halt.reason,
            now(),
            picture,
            progress,
            halt.progress.acted,
            halt.step,
            halt.words,
            run
        ];
        self.change(sql, values).map(drop)
    }

    pub fn progress(&self, run: i64) -> Result<Option<Progress>> {
        let found = self.rows("SELECT progress FROM runs WHERE id = ?", [run], |row| {
            json_at(row, "progress")
        });
        Ok(found?.pop().flatten())
    }

    pub fn set_progress(&self, run: i64, progress: &Progress) -> Result<()> {
        self.change(
            "UPDATE runs SET progress = ? WHERE id = ?",
            params![json!(progress).to_string(), run],
        )
        .map(drop)
    }

    pub fn run(&self, id: i64) -> Result<RunInfo> {
        let found = self
            .rows("SELECT * FROM runs WHERE id = ?", [id], info)?
            .pop();
        found.ok_or_else(|| Error::Failed(format!("There is no run {id}.")))
    }

    /// Newest first.
    pub fn runs(&self, routine: &str, most: u32) -> Result<Vec<RunInfo>> {
        // One that is under way comes before those that were skipped for it.
        let sql =
            "SELECT * FROM runs WHERE routine = ? ORDER BY ended_at IS NULL DESC, id DESC LIMIT ?";
        self.rows(sql, params![routine, most], info)
    }

    pub fn latest_run_in(&self, chat: &str) -> Result<Option<RunInfo>> {
        let sql = "SELECT * FROM runs WHERE chat = ? AND routine != '' ORDER BY id DESC LIMIT 1";
        Ok(self.rows(sql, [chat], info)?.pop())
    }

    pub(super) fn latest_run_of(&self, schedule: i64) -> Result<Option<RunInfo>> {
        let sql =
            "SELECT * FROM runs WHERE schedule = ? ORDER BY ended_at IS NULL DESC, id DESC LIMIT 1";
        Ok(self.rows(sql, [schedule], info)?.pop())
    }

    /// Those that are under way, or were when their process ended.
    pub fn open_runs(&self) -> Result<Vec<RunInfo>> {
        self.rows("SELECT * FROM runs WHERE ended_at IS NULL", [], info)
    }

    /// The latest run of each row, by its key. A copy of a file has the same rows.
    pub fn runs_of_rows(&self, routine: &str) -> Result<HashMap<String, RunInfo>> {
        let sql = "SELECT * FROM runs WHERE routine = ? AND table_file IS NOT NULL ORDER BY id";
        let rows = self.rows(sql, [routine], |row| Ok((row.get("row_key")?, info(row)?)));
        Ok(rows?.into_iter().collect())
    }
}

fn text(status: RunStatus) -> String {
    json!(status).to_string()
}

fn info(row: &rusqlite::Row) -> rusqlite::Result<RunInfo> {
    Ok(RunInfo {
        id: row.get("id")?,
        routine: row.get("routine")?,
        chat: row.get("chat")?,
        turn: row.get("turn")?,
        status: json_at(row, "status")?,
        params: json_at(row, "params")?,
        schedule: row.get("schedule")?,
        row: row.get("row_number")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
        step: row.get("step")?,
        step_words: row.get("step_words")?,
        text: row.get("text")?,
        picture: json_at(row, "picture")?,
        acted: row.get("acted")?,
        did: json_at(row, "did")?,
    })
}
