//! Doing what a call of `routine` planned.

use std::sync::Arc;

use deskhand_protocol::{Params, RunInfo, RunStatus, View};
use deskhand_routines::NewRun;
use deskhand_tool::{Output, RunCx, counted, shortened};
use serde_json::{Value, json};

use super::Job;
use crate::{
    Assistant, Error,
    routines::taking_over::{HOW_TO_MEND, stop_in_words},
};

pub(super) async fn run(assistant: &Arc<Assistant>, job: Job, cx: &RunCx) -> Result<Output, Error> {
    Ok(match job {
        Job::List => list(assistant)?,
        Job::Show(name) => {
            let routine = assistant.routine(&name, None)?;
            let text = routine
                .problem
                .iter()
                .fold(routine.text.clone(), |text, problem| {
                    format!("{text}\n{problem}")
                });
            Output {
                private: true,
                ..Output::new(format!("Read the routine {name}"), text).data(json!(routine))
            }
        }
        Job::Write {
            name,
            text,
            diff,
            secrets,
            goes_on,
        } => {
            let mut notes = assistant
                .keep_routine(&name, cx.chat(), &text, secrets)
                .await?;
            if let Some((run, progress)) = goes_on {
                assistant.book(|book| book.set_progress(run, &progress))?;
                notes.push("Now call routine with the action `resume`.".into());
            }
            let steps = assistant.load_routine(&name)?.outline();
            notes.extend(
                steps.iter().filter_map(|step| {
                    Some(format!("Step {}: {}", step.number, step.note.as_ref()?))
                }),
            );
            let text = format!(
                "Saved {name}, with {}.\n{}",
                counted(steps.len(), "step"),
                notes.join("\n")
            );
            Output::new(format!("Saved the routine {name}"), text)
                .data(json!({ "name": name, "steps": steps }))
                .view(View::Diff { diff })
        }
        Job::Run(name, routine, params) => {
            let (nested, _alone) = (cx.nested()?, assistant.routines.alone(&name)?);
            let run = NewRun {
                routine: &name,
                chat: cx.chat(),
                turn: cx.origin().turn,
                params: routine.without_secrets(&params),
                ..NewRun::default()
            };
            let run = assistant.change_book(|book| book.run(book.begin_run(&run)?))?;
            report(
                assistant
                    .replay(
                        &routine,
                        &params,
                        run,
                        (&nested.registry, &nested.session),
                        None,
                    )
                    .await?,
            )
        }
        Job::Resume(routine, run, progress) => {
            let (nested, _alone) = (cx.nested()?, assistant.routines.alone(&run.routine)?);
            let mut session = nested.session.clone();
            if assistant.was_started_by_the_user(&run) {
                assistant.lend_grants(&run.routine, &mut session);
            }
            assistant.change_book(|book| book.reopen_run(run.id))?;
            report(
                assistant
                    .replay(
                        &routine,
                        &Params::new(),
                        *run,
                        (&nested.registry, &session),
                        Some(progress),
                    )
                    .await?,
            )
        }
        Job::Schedule(schedule) => {
            let id = assistant.save_schedule(None, &schedule, Some(&cx.places().workspace))?;
            let times = assistant.check_schedule(&schedule)?;
            let text = format!(
                "Scheduled as {id}. {} It runs only while Deskhand's window or tray is open.",
                times.words
            );
            Output::new("Added a schedule", text).data(json!({ "id": id }))
        }
        Job::Unschedule(id) => {
            assistant.delete_schedule(id)?;
            Output::new("Removed a schedule", format!("Removed the schedule {id}."))
        }
    })
}

fn report(run: RunInfo) -> Output {
    let (summary, text) = match run.status {
        RunStatus::Done => (
            format!("Ran the routine {}", run.routine),
            format!("Done. {}", run.text),
        ),
        RunStatus::Halted => (
            format!("The routine {} stopped", run.routine),
            format!("{}\n{HOW_TO_MEND}", stop_in_words(&run)),
        ),
        _ => (
            format!("The routine {} stopped", run.routine),
            stop_in_words(&run),
        ),
    };
    let (failed, images) = (
        run.status != RunStatus::Done,
        Vec::from_iter(run.picture.clone()),
    );
    Output {
        failed,
        images,
        ..Output::new(summary, text).data(json!(run))
    }
}

fn list(assistant: &Assistant) -> Result<Output, Error> {
    let (routines, schedules) = (assistant.routines()?, assistant.schedules()?);
    let names = |routine: &deskhand_protocol::RoutineInfo| {
        routine
            .params
            .iter()
            .map(|param| param.name.clone())
            .collect::<Vec<_>>()
    };
    let mut lines: Vec<String> = (routines.iter())
        .map(|it| {
            format!(
                "{}({}): {}",
                it.name,
                names(it).join(", "),
                it.problem.as_ref().unwrap_or(&it.about)
            )
        })
        .collect();
    lines.extend(schedules.iter().map(|it| {
        format!(
            "Schedule {}: {}{} ({})",
            it.id,
            it.schedule.routine,
            shortened(&it.schedule.prompt, 80),
            it.schedule.cron
        )
    }));
    let text = if lines.is_empty() {
        "There are no routines or schedules.".into()
    } else {
        lines.join("\n")
    };
    let brief: Vec<Value> = routines
        .iter()
        .map(|it| json!({ "name": it.name, "about": it.about, "params": it.params }))
        .collect();
    let output = Output::new(
        format!("Listed {}", counted(routines.len(), "routine")),
        text,
    );
    Ok(Output {
        private: !lines.is_empty(),
        ..output.data(json!({ "routines": brief, "schedules": schedules }))
    })
}
