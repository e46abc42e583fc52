//! What a call of `routine` would do, and how the dialog shows it.

use deskhand_config::read_text;
use deskhand_fs::TextDiff;
use deskhand_protocol::{Params, Schedule};
use deskhand_routines::{Progress, Secret};
use deskhand_tool::{Description, Effect, PlanCx, shortened};
use serde_json::Value;

use super::{Action, Args, Job, Plan};
use crate::{
    Assistant, Error,
    routines::rights::{lacking, listing, wanted},
};

fn needed<T>(value: Option<T>, parameter: &str) -> Result<T, Error> {
    value.ok_or_else(|| Error::Usage(format!("This action needs `{parameter}`.")))
}

pub(super) async fn plan(assistant: &Assistant, args: Args, cx: &PlanCx) -> Result<Plan, Error> {
    let text = |(name, value): (String, Value)| {
        (
            name,
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        )
    };
    let (params, name): (Params, _) = (args.params.into_iter().map(text).collect(), || {
        needed(args.name.clone(), "name")
    });
    Ok(match args.action {
        Action::List => Plan(Description::new("List the routines"), Job::List),
        Action::Show => Plan(
            Description::new(format!("Read the routine {}", shortened(&name()?, 64))),
            Job::Show(name()?),
        ),
        Action::Save => {
            let recording = assistant.recording(&name()?, cx.chat(), &params).await?;
            writing(
                assistant,
                name()?,
                recording.routine.text(),
                recording.secrets,
                None,
            )?
        }
        Action::Update => {
            assistant.existing_routine(&name()?)?;
            let advice = "Use a secret parameter, which the user then gives.";
            cx.refuse_secrets(args.text.as_deref().unwrap_or_default(), advice)?;
            writing(
                assistant,
                name()?,
                needed(args.text, "text")?,
                Vec::new(),
                None,
            )?
        }
        Action::Mend => {
            let (run, progress) = assistant.stopped_run(cx.chat())?;
            let mended = assistant.mended(&run, &progress)?;
            writing(
                assistant,
                run.routine,
                mended.text,
                mended.secrets,
                Some((run.id, mended.progress)),
            )?
        }
        Action::Run => {
            let (name, routine) = (name()?, assistant.load_routine(&name()?)?);
            let params = routine.resolve(&params).map_err(Error::Usage)?;
            let rules = lacking(wanted(&routine, cx.places())?, &cx.permissions());
            let mut description = listing(
                Description::new(format!("Run the routine {name}")),
                &rules,
                cx.places(),
            );
            description.effects = rules.into_iter().map(Effect::Grant).collect();
            let description = routine
                .without_secrets(&params)
                .iter()
                .fold(description, |all, (name, value)| all.fact(name, value));
            let steps: Vec<String> = routine
                .outline()
                .iter()
                .map(|step| format!("{}. {}", step.number, step.words))
                .collect();
            Plan(
                description.text("Steps", steps.join("\n")),
                Job::Run(name, routine, params),
            )
        }
        Action::Resume => {
            let (run, progress) = assistant.stopped_run(cx.chat())?;
            let description = Description::new(format!("Go on with the routine {}", run.routine));
            Plan(
                description,
                Job::Resume(
                    assistant.load_routine(&run.routine)?,
                    Box::new(run),
                    progress,
                ),
            )
        }
        Action::Schedule => {
            let (routine, prompt) = (
                args.name.clone().unwrap_or_default(),
                args.prompt.unwrap_or_default(),
            );
            cx.refuse_secrets(&prompt, "Save the job as a routine, and schedule that.")?;
            let schedule = Schedule {
                routine,
                params,
                prompt,
                cron: needed(args.cron, "cron")?,
                paused: false,
            };
            let when = assistant.check_schedule(&schedule)?.words;
            let description = about(&schedule, "Schedule")
                .fact("When", when)
                .fact("Workspace", cx.places().workspace.display());
            Plan(description, Job::Schedule(schedule))
        }
        Action::Unschedule => {
            let id = needed(args.id, "id")?;
            let found = assistant
                .schedules()?
                .into_iter()
                .find(|known| known.id == id);
            let found = found.ok_or_else(|| {
                Error::Usage(format!("There is no schedule {id}. Use the action `list`."))
            })?;
            Plan(
                about(&found.schedule, "Stop scheduling").fact("When", found.times.words),
                Job::Unschedule(id),
            )
        }
    })
}

fn about(schedule: &Schedule, verb: &str) -> Description {
    let description = match schedule.routine.as_str() {
        "" => Description::new(format!("{verb} this prompt")).text("Prompt", &schedule.prompt),
        name => Description::new(format!("{verb} the routine {name}"))
            .fact("Rights", "those that you have granted to it"),
    };
    schedule
        .params
        .iter()
        .fold(description.effect(Effect::AddTool), |all, (name, value)| {
            all.fact(name, value)
        })
}

fn writing(
    assistant: &Assistant,
    name: String,
    text: String,
    secrets: Vec<Secret>,
    goes_on: Option<(i64, Progress)>,
) -> Result<Plan, Error> {
    let (file, label) = (
        assistant.checked_routine(&name, &text)?,
        format!("{name}.toml"),
    );
    let old = file
        .exists()
        .then(|| read_text(&file).unwrap_or_else(|why| why));
    let diff = TextDiff::new(
        old.as_deref().map(|old| (label.as_str(), old)),
        Some((&label, &text)),
    )
    .unified;
    let description = match old {
        None => Description::new(format!("Save this chat as the routine {name}"))
            .fact("Rights", "none until you grant them"),
        Some(_) => Description::new(format!("Change the routine {name}")).fact(
            "Rights",
            "it keeps those that you have granted, and gains none",
        ),
    };
    let description = description
        .effect(Effect::AddTool)
        .fact("File", file.display())
        .diff(&diff);
    Ok(Plan(
        description,
        Job::Write {
            name,
            text,
            diff,
            secrets,
            goes_on,
        },
    ))
}
