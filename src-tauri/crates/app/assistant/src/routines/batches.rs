//! One run for each row of a table.

use std::{path::Path, sync::Arc};

use deskhand_protocol::{Batch, BatchRow, Params, RunInfo, RunStatus};
use deskhand_routines::{Routine, Row, read_rows};
use deskhand_tool::resolve_links;

use super::running::{Job, Started};
use crate::{Assistant, Error, folders::unusable};

/// Which rows run, whatever became of them before.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Again {
    /// Only those that are still to do.
    #[default]
    None,
    Rows(Vec<u32>),
    All,
}

/// It may have sent something, and did not finish.
fn is_in_doubt(run: &RunInfo) -> bool {
    run.status == RunStatus::Unknown
        || run.acted && run.status != RunStatus::Done && run.ended_at.is_some()
}

impl Assistant {
    /// `shared` holds for every row that has no column for it.
    pub fn batch(&self, name: &str, file: &Path, shared: &Params) -> Result<Batch, Error> {
        Ok(self
            .read_batch(name, &self.load_routine(name)?, file, shared)?
            .0)
    }

    /// Nothing if no row is to run.
    pub async fn start_batch(
        self: &Arc<Self>,
        name: &str,
        (file, shared): (&Path, &Params),
        again: &Again,
        workspace: Option<&Path>,
    ) -> Result<Option<Started>, Error> {
        // First, or another process could finish a row that is then taken for one still to do.
        let (routine, alone) = (self.load_routine(name)?, self.routines.alone(name)?);
        let (batch, rows) = self.read_batch(name, &routine, file, shared)?;
        if let Again::Rows(numbers) = again
            && let Some(number) = numbers
                .iter()
                .find(|number| !(1..=rows.len()).contains(&(**number as usize)))
        {
            return Err(Error::Usage(format!(
                "There is no row {number}. The table has {}.",
                rows.len()
            )));
        }
        let is_wanted = |row: &BatchRow| match again {
            Again::None => row.status != Some(RunStatus::Done) && !row.in_doubt,
            Again::Rows(numbers) => numbers.contains(&row.number),
            Again::All => true,
        };
        let round = |(row, _): (Row, _)| match routine.resolve(&row.params) {
            Ok(params) => Ok((params, Some(row))),
            Err(why) => Err(Error::Usage(format!(
                "Nothing was run, because of row {}. {why}",
                row.number
            ))),
        };
        let rounds = rows
            .into_iter()
            .zip(&batch.rows)
            .filter(|(_, state)| is_wanted(state))
            .map(round)
            .collect::<Result<Vec<_>, _>>()?;
        self.change_book(|book| book.set_table(name, batch.file.as_ref()))?;
        if rounds.is_empty() {
            return Ok(None);
        }
        let workspace = self.routine_workspace(name, workspace)?;
        let job = Job {
            name: name.into(),
            routine,
            workspace,
            rounds,
            table: Some(batch.file.into()),
            schedule: None,
        };
        self.start_job(job, alone).await.map(Some)
    }

    /// The page cannot name a file: it is the one that the user picked.
    pub(crate) async fn open_batch(&self, name: &str, pick: bool) -> Result<Option<Batch>, Error> {
        let picked = match pick {
            true => self.approver.showing(self.front.pick_file(None)).await,
            false => None,
        };
        if let Some(file) = picked {
            let batch = self.batch(name, &file, &Params::new())?;
            self.change_book(|book| book.set_table(name, batch.file.as_ref()))?;
        }
        let file = self
            .book(|book| book.table(name))?
            .filter(|file| file.exists());
        file.map(|file| self.batch(name, &file, &Params::new()))
            .transpose()
    }

    pub(crate) async fn run_latest_batch(
        self: &Arc<Self>,
        name: &str,
        again: Vec<u32>,
    ) -> Result<(), Error> {
        let file = self
            .book(|book| book.table(name))?
            .ok_or_else(|| Error::failed("Choose a table first."))?;
        let again = if again.is_empty() {
            Again::None
        } else {
            Again::Rows(again)
        };
        self.start_batch(name, (&file, &Params::new()), &again, None)
            .await
            .map(drop)
    }

    fn read_batch(
        &self,
        name: &str,
        routine: &Routine,
        file: &Path,
        shared: &Params,
    ) -> Result<(Batch, Vec<Row>), Error> {
        let file = std::path::absolute(file)
            .and_then(|file| resolve_links(&file))
            .map_err(|error| unusable(file, &error))?;
        let (rows, notes) = read_rows(&file, routine, shared).map_err(Error::Usage)?;
        self.settle_runs()?;
        let runs = self.book(|book| book.runs_of_rows(name))?;
        let state = |row: &Row| {
            let run = runs.get(&row.key);
            BatchRow {
                number: row.number,
                params: routine.without_secrets(&row.params),
                status: run.map(|run| run.status),
                in_doubt: run.is_some_and(is_in_doubt),
                text: run
                    .filter(|run| run.status != RunStatus::Done)
                    .map(|run| run.text.clone())
                    .unwrap_or_default(),
            }
        };
        Ok((
            Batch {
                file: file.display().to_string(),
                rows: rows.iter().map(state).collect(),
                notes,
            },
            rows,
        ))
    }
}
