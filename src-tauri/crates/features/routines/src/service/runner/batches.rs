//! One run for each row of a table.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use deskhand_protocol::{Batch, BatchRow, Error, Params, RunInfo, RunStatus};
use deskhand_tool::resolve_links;

use super::{Job, Runner, Started};
use crate::{Result, Routine, Row, read_rows, template::fill_text};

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

/// A row must not write over the file of another.
fn require_own_files(routine: &Routine, rounds: &[(Params, Option<Row>)]) -> Result<()> {
    for (_, path) in routine
        .steps
        .iter()
        .filter_map(|it| routine.lasting_file(it))
    {
        let mut taken = HashSet::new();
        for (params, _) in rounds {
            let values = params
                .iter()
                .map(|(name, it)| (name.clone(), it.as_str().into()));
            // A name that comes from a result is not known yet.
            let path = fill_text(path, &values.collect(), str::to_owned).ok();
            if let Some(path) = path.filter(|it| !taken.insert(it.to_lowercase())) {
                let why = format!(
                    "Nothing was run, because two rows would both be written to {path}. Put a parameter in its name that tells them apart."
                );
                return Err(Error::Usage(why));
            }
        }
    }
    Ok(())
}

impl Runner {
    /// `shared` holds for every row that has no column for it.
    pub fn batch(&self, name: &str, file: &Path, shared: &Params) -> Result<Batch> {
        let routine = self.routines.load(name)?;
        Ok(self.read_batch(name, &routine, file, shared)?.0)
    }

    /// Nothing if no row is to run.
    pub async fn start_batch(
        self: &Arc<Self>,
        name: &str,
        (file, shared): (&Path, &Params),
        again: &Again,
        workspace: Option<&Path>,
    ) -> Result<Option<Started>> {
        let routines = &self.routines;
        // First, or another process could finish a row that is then taken for one still to do.
        let (routine, lock) = (routines.settled(name)?, routines.locks.take(name)?);
        let (batch, rows) = self.read_batch(name, &routine, file, shared)?;
        let count = rows.len();
        if let Again::Rows(numbers) = again
            && let Some(number) =
                (numbers.iter()).find(|it| !(1..=count).contains(&(**it as usize)))
        {
            let why = format!("There is no row {number}. The table has {count}.");
            return Err(Error::Usage(why));
        }
        let is_wanted = |(_, row): &(Row, &BatchRow)| match again {
            Again::None => row.status != Some(RunStatus::Done) && !row.in_doubt,
            Again::Rows(numbers) => numbers.contains(&row.number),
            Again::All => true,
        };
        let (mut rounds, row_keys) = (Vec::new(), rows.iter().map(|it| it.key.clone()).collect());
        for (row, _) in rows.into_iter().zip(&batch.rows).filter(is_wanted) {
            let refusal = |why| format!("Nothing was run, because of row {}. {why}", row.number);
            let params = routine.resolve(&row.params).map_err(refusal);
            rounds.push((params.map_err(Error::Usage)?, Some(row)));
        }
        require_own_files(&routine, &rounds)?;
        routines.changed(routines.store.set_table(name, batch.file.as_ref()))?;
        if rounds.is_empty() {
            return Ok(None);
        }
        let job = Job {
            name: name.into(),
            routine,
            workspace: routines.workspace(name, workspace)?,
            rounds,
            table: Some(batch.file.into()),
            row_keys,
            schedule: None,
        };
        self.start_job(job, lock).await.map(Some)
    }

    /// The table that it last ran over, unless the user has `picked` another.
    pub fn open_batch(&self, name: &str, picked: Option<&Path>) -> Result<Option<Batch>> {
        let (routines, read) = (&self.routines, |file: &Path| {
            self.batch(name, file, &Params::new())
        });
        if let Some(file) = picked {
            routines.changed(routines.store.set_table(name, read(file)?.file.as_ref()))?;
        }
        let file = routines.store.table(name)?.filter(|file| file.exists());
        file.as_deref().map(read).transpose()
    }

    pub async fn start_latest_batch(self: &Arc<Self>, name: &str, again: Vec<u32>) -> Result<()> {
        let file = self.routines.store.table(name)?;
        let file = file.ok_or_else(|| Error::failed("Choose a table first."))?;
        let again = match again.is_empty() {
            true => Again::None,
            false => Again::Rows(again),
        };
        let table = (file.as_path(), &Params::new());
        self.start_batch(name, table, &again, None).await.map(drop)
    }

    fn read_batch(
        &self,
        name: &str,
        routine: &Routine,
        file: &Path,
        shared: &Params,
    ) -> Result<(Batch, Vec<Row>)> {
        let resolved = std::path::absolute(file).and_then(|file| resolve_links(&file));
        let file = resolved.map_err(Error::unusable(file))?;
        let (read, notes) = read_rows(&file, routine, shared).map_err(Error::Usage)?;
        self.routines.settle_runs()?;
        let runs = self.routines.store.runs_of_rows(name)?;
        let file = file.display().to_string();
        let (batches, own) = (
            self.routines.store.batches(name)?,
            HashSet::<&String>::from_iter(read.iter().map(|it| &it.key)),
        );
        let mut done_in: HashMap<&String, Vec<&String>> = HashMap::new();
        let done = runs.iter().filter(|(_, run)| run.status == RunStatus::Done);
        done.for_each(|(key, run)| done_in.entry(&run.chat).or_default().push(key));
        // A table is the same one while it keeps all the rows that were done. Otherwise a row that
        // it shares with the earlier one may be meant again, as a monthly fee is.
        let is_another = |(chat, done): (&&String, &Vec<&String>)| {
            let all = batches
                .get(*chat)
                .into_iter()
                .flatten()
                .chain(done.iter().copied());
            let is_done = |key: &&String| {
                runs.get(*key)
                    .is_some_and(|it| it.status == RunStatus::Done)
            };
            all.filter(is_done)
                .any(|key| !own.contains(key))
                .then(|| (*chat).clone())
        };
        let others: HashSet<String> = done_in.iter().filter_map(is_another).collect();
        let state = |row: &Row| {
            let run = runs.get(&row.key);
            let is_repeat =
                run.is_some_and(|it| it.status == RunStatus::Done && others.contains(&it.chat));
            let run = run.filter(|_| !is_repeat);
            let unfinished = run.filter(|run| run.status != RunStatus::Done);
            BatchRow {
                number: row.number,
                params: routine.without_secrets(&row.params),
                status: run.map(|run| run.status),
                in_doubt: is_repeat || run.is_some_and(is_in_doubt),
                is_repeat,
                text: unfinished.map(|run| run.text.clone()).unwrap_or_default(),
            }
        };
        let rows = read.iter().map(state).collect();
        Ok((Batch { file, rows, notes }, read))
    }
}
