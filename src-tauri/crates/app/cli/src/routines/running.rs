//! `deskhand routine run`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_assistant::{Again, Assistant, Error, asked_to_end};
use deskhand_protocol::{Batch, Params, RunInfo, RunStatus};
use serde_json::json;
use tokio::task::JoinHandle;

use super::pair;
use crate::{Exit, output, terminal::Terminal};

#[derive(clap::Args)]
pub struct Run {
    name: String,
    /// A parameter's value; a date may be in words, as in "last month"; repeatable
    #[arg(long = "param", value_name = "KEY=VALUE", value_parser = pair)]
    params: Vec<(String, String)>,
    /// Run once for each row of this CSV file that is still to do. Its columns name the parameters
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Run only these rows, or all, whatever became of them before
    #[arg(long, value_name = "ROW,…|all", value_parser = again, requires = "csv")]
    again: Option<Again>,
    /// If it stops, have the model go on from that step and propose the mended routine
    #[arg(long)]
    take_over: bool,
}

fn again(text: &str) -> Result<Again, String> {
    let rows = text
        .split(',')
        .map(|row| row.trim().parse())
        .collect::<Result<_, _>>();
    match (text, rows) {
        ("all", _) => Ok(Again::All),
        (_, Ok(rows)) => Ok(Again::Rows(rows)),
        _ => Err("give rows' numbers, as in 3,7, or all".into()),
    }
}

pub async fn run(
    assistant: &Arc<Assistant>,
    terminal: &Terminal,
    args: Run,
    here: &Path,
    json: bool,
) -> Result<Exit, Error> {
    let (name, params) = (&args.name, Params::from_iter(args.params));
    super::tell_notes(&assistant.routine(name, Some(here))?);
    let started = match &args.csv {
        None => Some(assistant.start_routine(name, &params, Some(here)).await?),
        Some(file) => {
            assistant
                .batch(name, file, &params)?
                .notes
                .iter()
                .for_each(|note| output::note(note));
            assistant
                .start_batch(
                    name,
                    (file, &params),
                    &args.again.unwrap_or_default(),
                    Some(here),
                )
                .await?
        }
    };
    let mut last = match started {
        Some(started) => until_done(assistant, &started.chat, started.runs)
            .await?
            .pop(),
        None => None,
    };
    last.iter().for_each(|run| tell_stop(assistant, run));
    if let Some(run) = last
        .as_mut()
        .filter(|run| args.take_over && run.status == RunStatus::Halted)
    {
        terminal.follow(&run.chat);
        let (chat, turn) = assistant.take_over(run.id).await?;
        until_done(assistant, &chat, turn).await?;
        *run = assistant
            .runs(name)?
            .into_iter()
            .find(|now| now.id == run.id)
            .unwrap_or(run.clone());
    }
    let batch = args
        .csv
        .map(|file| assistant.batch(name, &file, &params))
        .transpose()?;
    let is_complete = batch
        .iter()
        .flat_map(|batch| &batch.rows)
        .all(|row| row.status == Some(RunStatus::Done));
    let exit = match last.as_ref().map(|run| run.status) {
        None | Some(RunStatus::Done) if is_complete => Exit::Done,
        Some(RunStatus::Denied) => Exit::Denied,
        _ => Exit::Failed,
    };
    match (json, &batch, &last) {
        (true, ..) => {
            let picture = last.as_ref().and_then(|run| picture(assistant, run));
            output::json(
                &json!({ "ok": matches!(exit, Exit::Done), "run": last, "screenshot": picture, "table": batch }),
            )?;
        }
        (false, Some(_), None) if is_complete => output::line(
            "Every row was run before, so none was run now. To run them again, add --again all.",
        ),
        (false, Some(batch), _) => tell_rows(batch),
        (false, None, Some(run)) if run.status == RunStatus::Done => output::line(&run.text),
        _ => {}
    }
    Ok(exit)
}

async fn until_done<T>(
    assistant: &Assistant,
    chat: &str,
    mut work: JoinHandle<Result<T, Error>>,
) -> Result<T, Error> {
    let ended = tokio::select! {
        ended = &mut work => ended,
        _ = asked_to_end() => {
            assistant.stop(chat);
            work.await
        }
    };
    ended.map_err(Error::failed)?
}

fn picture(assistant: &Assistant, run: &RunInfo) -> Option<PathBuf> {
    assistant.blob_file(&run.picture.as_ref()?.blob)
}

fn tell_stop(assistant: &Assistant, run: &RunInfo) {
    match &run.step {
        _ if run.status == RunStatus::Done => return,
        Some(step) => output::note(&format!(
            "Stopped at step {step}: {}\n{}",
            run.step_words, run.text
        )),
        None => output::note(&run.text),
    }
    picture(assistant, run)
        .inspect(|file| output::note(&format!("Screenshot: {}", file.display())));
    if run.status == RunStatus::Denied && run.text.contains("--allow") {
        output::note(&format!(
            "To give it all that its file asks for, once: deskhand routine grant {}",
            run.routine
        ));
    }
}

fn tell_rows(batch: &Batch) {
    let done = batch
        .rows
        .iter()
        .filter(|row| row.status == Some(RunStatus::Done))
        .count();
    output::line(&format!("{done} of {} rows are done.", batch.rows.len()));
    let in_doubt: Vec<String> = batch
        .rows
        .iter()
        .filter(|row| row.in_doubt)
        .map(|row| row.number.to_string())
        .collect();
    if !in_doubt.is_empty() {
        let rows = in_doubt.join(",");
        output::line(&format!(
            "Outcome unknown, and so not run again: row {rows}. Check, then use --again {rows} for those that were not sent."
        ));
    }
    if done + in_doubt.len() < batch.rows.len() {
        output::line("The same command goes on with the rest.");
    }
}
