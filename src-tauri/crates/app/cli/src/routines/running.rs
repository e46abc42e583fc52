//! `deskhand routine run`.

use std::{
    path::{Path, PathBuf},
    sync::atomic::Ordering,
};

use deskhand_assistant::{
    Again, Assistant, Result, for_a_shell,
    trusted::{
        GetRoutine, LocateBlob, PreviewRoutine, ReadBatch, StartBatch, StartRoutine, TakeOverRun,
    },
};
use deskhand_protocol::{
    Batch, Params, RunInfo, RunPreview, RunStatus,
    request::{ListDeclarations, ListRuns, Stop},
};
use serde_json::json;
use tokio::task::JoinHandle;

use super::pair;
use crate::{Exit, input, output, terminal::Terminal};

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
    /// Say what a run would change, as far as that can be known without acting, and change nothing
    #[arg(long, conflicts_with_all = ["take_over", "again"])]
    preview: bool,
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
    api: &Assistant,
    terminal: &Terminal,
    args: Run,
    here: &Path,
    json: bool,
) -> Result<Exit> {
    let (name, params) = (&args.name, Params::from_iter(args.params));
    super::tell_notes(api, name, here).await?;
    if args.preview {
        let request = PreviewRoutine::new(name, params, args.csv, here);
        let preview = api.call(request).await?;
        output::print(&preview, json, preview_lines)?;
        return Ok(if preview.stop.is_some() {
            Exit::Failed
        } else {
            Exit::Done
        });
    }
    let read_batch = async || match &args.csv {
        Some(file) => {
            let request = ReadBatch::new(name, file, params.clone());
            api.call(request).await.map(Some)
        }
        None => Ok(None),
    };
    read_batch().await?.inspect(|it| output::notes(&it.notes));
    let (shared, again) = (params.clone(), args.again.unwrap_or_default());
    let started = match &args.csv {
        None => Some(api.call(StartRoutine::new(name, shared, here)).await?),
        Some(file) => {
            let request = StartBatch::new(name, file, shared, again, here);
            api.call(request).await?
        }
    };
    let mut last = match started {
        Some(it) => until_done(api, &it.chat, it.runs).await?.pop(),
        None => None,
    };
    if let Some(run) = last
        .as_ref()
        .filter(|run| args.csv.is_none() && !run.did.is_empty() && !json)
    {
        output::note("What it did:");
        run.did
            .iter()
            .for_each(|it| output::note(&format!("  {it}")));
    }
    if let Some(run) = last.as_mut().filter(|run| run.status != RunStatus::Done) {
        tell_stop(run, picture(api, Some(run)).await);
        if run.status == RunStatus::Denied
            && terminal.went_unasked.load(Ordering::Relaxed)
            && let Ok(routine) = api.call(GetRoutine::new(name, here)).await
            && routine.rights.iter().any(|right| !right.granted)
        {
            output::note(&format!(
                "To give it all that its file asks for, once: deskhand routine grant {}",
                for_a_shell(name)
            ));
        }
        if args.take_over && run.status == RunStatus::Halted {
            terminal.follow(&run.chat, api.call(ListDeclarations {}).await?);
            let (chat, turn) = api.call(TakeOverRun { id: run.id }).await?;
            until_done(api, &chat, turn).await?;
            let mut runs = api.call(ListRuns::new(name)).await?.into_iter();
            *run = runs.find(|now| now.id == run.id).unwrap_or(run.clone());
        }
    }
    let batch = read_batch().await?;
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
            let picture = picture(api, last.as_ref()).await;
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

fn preview_lines(preview: &RunPreview) -> Vec<String> {
    let mut lines = Vec::new();
    for change in &preview.changes {
        let doubt = if change.is_certain {
            ""
        } else {
            " (as far as can be known before it runs)"
        };
        lines.push(format!("{}. {}{doubt}", change.step, change.words));
        lines.extend(change.details.iter().map(|line| format!("    {line}")));
    }
    lines.push(match &preview.stop {
        Some(why) => format!("It would stop. {why}"),
        None if lines.is_empty() => "A run would change nothing.".into(),
        None => "Nothing has been changed.".into(),
    });
    lines
}

async fn until_done<T>(api: &Assistant, chat: &str, work: JoinHandle<Result<T>>) -> Result<T> {
    input::interruptible(work, api.call(Stop::new(chat))).await?
}

async fn picture(api: &Assistant, run: Option<&RunInfo>) -> Option<PathBuf> {
    let blob = &run?.picture.as_ref()?.blob;
    api.call(LocateBlob::new(blob)).await.ok()?
}

fn tell_stop(run: &RunInfo, picture: Option<PathBuf>) {
    match &run.step {
        Some(step) => output::note(&format!(
            "Stopped at step {step}: {}\n{}",
            run.step_words, run.text
        )),
        None => output::note(&run.text),
    }
    picture.inspect(|file| output::note(&format!("Screenshot: {}", file.display())));
}

fn tell_rows(batch: &Batch) {
    let rows = || batch.rows.iter();
    let done = rows()
        .filter(|it| it.status == Some(RunStatus::Done))
        .count();
    output::line(&format!("{done} of {} rows are done.", batch.rows.len()));
    let [in_doubt, repeats] = [false, true].map(|is_repeat| {
        let own = rows().filter(|row| row.in_doubt && row.is_repeat == is_repeat);
        Vec::from_iter(own.map(|row| row.number.to_string()))
    });
    if !repeats.is_empty() {
        let rows = repeats.join(",");
        output::line(&format!(
            "Not run, because an earlier table had the very same values: row {rows}. If it is meant again, use --again {rows}. If not, remove it from this table."
        ));
    }
    if !in_doubt.is_empty() {
        let rows = in_doubt.join(",");
        output::line(&format!(
            "Outcome unknown, and so not run again: row {rows}. Check, then use --again {rows} for those that were not sent."
        ));
    }
    if done + in_doubt.len() + repeats.len() < batch.rows.len() {
        output::line("The same command goes on with the rest.");
    }
}
