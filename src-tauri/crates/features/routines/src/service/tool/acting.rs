//! Doing what a call of `routine` planned.

use deskhand_protocol::{Params, RunInfo, RunStatus, View};
use deskhand_tool::{Output, RunCx, counted, shortened};
use serde_json::json;

use super::{Edit, Job};
use crate::{
    NewRun, Result, Routines,
    service::replaying::{HOW_TO_REPAIR, stop_in_words},
};

pub(super) async fn run(routines: &Routines, job: Job, cx: &RunCx) -> Result<Output> {
    Ok(match job {
        Job::List => list(routines)?,
        Job::Show(name) => {
            let routine = routines.info(&name, None)?;
            let mut text = routine.text.clone();
            text.extend(routine.problem.iter().map(|problem| format!("\n{problem}")));
            Output {
                private: true,
                ..Output::new(format!("Read the routine {name}"), text).data(json!(routine))
            }
        }
        Job::Write(edit) => write(routines, *edit, cx.chat()).await?,
        Job::Run(name, routine, params) => {
            let (nested, _lock) = (cx.nested()?, routines.locks.take(&name)?);
            let run = routines.changed(routines.store.begin_run(&NewRun {
                routine: &name,
                chat: cx.chat(),
                turn: cx.origin().turn,
                params: routine.without_secrets(&params),
                ..NewRun::default()
            }))?;
            let within = (&nested.registry, &nested.session);
            let replay = routines.replay(&routine, &params, run, within, None);
            report(replay.await?)
        }
        Job::Resume(routine, run, progress) => {
            let (nested, _lock) = (cx.nested()?, routines.locks.take(&run.routine)?);
            let mut session = nested.session.clone();
            if routines.was_started_by_the_user(&run) {
                routines.lend_grants(&run.routine, &mut session);
            }
            routines.changed(routines.store.reopen_run(run.id))?;
            let (within, params) = ((&nested.registry, &session), Params::new());
            let replay = routines.replay(&routine, &params, run.id, within, Some(progress));
            report(replay.await?)
        }
        Job::Schedule(schedule) => {
            let id = routines.save_schedule(None, &schedule, Some(&cx.places().workspace))?;
            let text = format!(
                "Scheduled as {id}. {} It runs only while Deskhand's window or tray is open.",
                routines.check_schedule(&schedule)?.words
            );
            Output::new("Added a schedule", text).data(json!({ "id": id }))
        }
        Job::Unschedule(id) => {
            routines.delete_schedule(id)?;
            Output::new("Removed a schedule", format!("Removed the schedule {id}."))
        }
    })
}

async fn write(routines: &Routines, edit: Edit, chat: &str) -> Result<Output> {
    let name = &edit.name;
    let mut notes = routines.keep(name, chat, &edit.text, edit.secrets).await?;
    if let Some((run, progress)) = edit.goes_on {
        routines.store.set_progress(run, &progress)?;
        notes.push("Now call routine with the action `resume`.".into());
    }
    let routine = routines.load(name)?;
    let steps = routine.outline();
    if !routine.unsettled().is_empty() {
        notes.push(format!("It will not run until the user has settled what is `unsettled` in it, on the Routines page.\nIts file:\n{}\n{}", edit.text, super::planning::how_to_write()));
    }
    for step in &steps {
        notes.extend((step.note.iter()).map(|note| format!("Step {}: {note}", step.number)));
    }
    let count = counted(steps.len(), "step");
    let text = format!("Saved {name}, with {count}.\n{}", notes.join("\n"));
    Ok(Output::new(format!("Saved the routine {name}"), text)
        .data(json!({ "name": name, "steps": steps }))
        .view(View::Diff { diff: edit.diff }))
}

fn report(run: RunInfo) -> Output {
    let (name, stop) = (&run.routine, stop_in_words(&run));
    let stopped = format!("The routine {name} stopped");
    let (summary, text) = match run.status {
        RunStatus::Done => (
            format!("Ran the routine {name}"),
            format!("Done. {}\n{}", run.text, run.did.join("\n"))
                .trim_end()
                .into(),
        ),
        RunStatus::Halted => (stopped, format!("{stop}\n{HOW_TO_REPAIR}")),
        _ => (stopped, stop),
    };
    Output {
        failed: run.status != RunStatus::Done,
        images: Vec::from_iter(run.picture.clone()),
        ..Output::new(summary, text).data(json!(run))
    }
}

fn list(routines: &Routines) -> Result<Output> {
    let (all, schedules) = (routines.list()?, routines.schedules()?);
    let (mut lines, mut brief) = (Vec::new(), Vec::new());
    for it in &all {
        let params = Vec::from_iter(it.params.iter().map(|param| param.name.as_str()));
        let about = it.problem.as_ref().unwrap_or(&it.about);
        lines.push(format!("{}({}): {about}", it.name, params.join(", ")));
        brief.push(json!({ "name": it.name, "about": it.about, "params": it.params }));
    }
    for it in &schedules {
        let what = it.schedule.routine.clone() + &shortened(&it.schedule.prompt, 80);
        lines.push(format!("Schedule {}: {what} ({})", it.id, it.schedule.cron));
    }
    let text = match lines.is_empty() {
        true => "There are no routines or schedules.".into(),
        false => lines.join("\n"),
    };
    let output = Output::new(format!("Listed {}", counted(all.len(), "routine")), text);
    Ok(Output {
        private: !lines.is_empty(),
        ..output.data(json!({ "routines": brief, "schedules": schedules }))
    })
}
