//! What a call of `routine` would do, and how the dialog shows it.

use deskhand_config::read_text;
use deskhand_fs::TextDiff;
use deskhand_protocol::{Error, Params, Schedule};
use deskhand_tool::{Description, Effect, PlanCx, shortened};
use serde_json::Value;

use super::{Action, Args, Edit, Job, Plan};
use crate::{
    Progress, Result, Routines, Secret,
    service::{
        replaying::numbered_steps,
        rights::{lacking, listing},
        saving::Author,
    },
};

pub(super) fn how_to_write() -> String {
    let guide = crate::writer::GUIDE.split("\n\n").skip(2);
    format!(
        "To have it do what the user meant, write the routine yourself, and call `save` again with the whole file as `text`.\n{}",
        Vec::from_iter(guide).join("\n\n")
    )
}

fn needed<T>(value: Option<T>, parameter: &str) -> Result<T> {
    value.ok_or_else(|| Error::Usage(format!("This action needs `{parameter}`.")))
}

pub(super) async fn plan(routines: &Routines, args: Args, cx: &PlanCx) -> Result<Plan> {
    let text = |(name, value)| match value {
        Value::String(text) => (name, text),
        other => (name, other.to_string()),
    };
    let params: Params = args.params.into_iter().map(text).collect();
    let name = || needed(args.name.clone(), "name");
    Ok(match args.action {
        Action::List => Plan(Description::new("List the routines"), Job::List),
        Action::Show => {
            let summary = format!("Read the routine {}", shortened(&name()?, 64));
            Plan(Description::new(summary), Job::Show(name()?))
        }
        Action::Save => {
            let new = routines.recording(&name()?, cx.chat(), &params).await?;
            let author = args
                .text
                .as_deref()
                .map_or(Author::Recorder, Author::Caller);
            let proved = routines.proved(cx.chat(), &new, author).await;
            let (routine, _) = proved.map_err(|error| match args.text {
                Some(_) => error,
                None => Error::Failed(format!("{error}\n\n{}", how_to_write())),
            })?;
            writing(routines, name()?, routine.text(), new.secrets, None)?
        }
        Action::Update => {
            routines.existing(&name()?)?;
            if routines
                .load(&name()?)
                .is_ok_and(|it| !it.unsettled().is_empty())
            {
                let why = "It has values without a source, which only the user can settle. Do the job in this chat, and save that under its name with `text`.";
                return Err(Error::failed(why));
            }
            let text = needed(args.text, "text")?;
            cx.refuse_secrets(&text, "Use a secret parameter, which the user then gives.")?;
            writing(routines, name()?, text, Vec::new(), None)?
        }
        Action::Mend => {
            let (run, progress) = routines.stopped_run(cx.chat())?;
            let new = routines.repaired(&run, &progress)?;
            let goes_on = Some((run.id, new.progress));
            writing(routines, run.routine, new.text, new.secrets, goes_on)?
        }
        Action::Run => {
            let (name, routine) = (name()?, routines.settled(&name()?)?);
            let params = routine.resolve(&params).map_err(Error::Usage)?;
            let rules = lacking(&routine, cx.places(), &cx.permissions())?;
            let mut description = listing(format!("Run the routine {name}"), &rules, cx.places());
            description.effects = rules.into_iter().map(Effect::Grant).collect();
            let description = with_params(description, &routine.without_secrets(&params))
                .text("Steps", numbered_steps(&routine));
            Plan(description, Job::Run(name, routine, params))
        }
        Action::Resume => {
            let (run, progress) = routines.stopped_run(cx.chat())?;
            let description = Description::new(format!("Go on with the routine {}", run.routine));
            let routine = routines.settled(&run.routine)?;
            Plan(description, Job::Resume(routine, Box::new(run), progress))
        }
        Action::Schedule => {
            let prompt = args.prompt.unwrap_or_default();
            cx.refuse_secrets(&prompt, "Save the job as a routine, and schedule that.")?;
            let schedule = Schedule {
                routine: args.name.unwrap_or_default(),
                params,
                prompt,
                cron: needed(args.cron, "cron")?,
                paused: false,
            };
            let description = about(&schedule, "Schedule")
                .fact("When", routines.check_schedule(&schedule)?.words)
                .fact("Workspace", cx.places().workspace.display());
            Plan(description, Job::Schedule(schedule))
        }
        Action::Unschedule => {
            let id = needed(args.id, "id")?;
            let found = routines.schedules()?.into_iter().find(|it| it.id == id);
            let found = found.ok_or_else(|| {
                Error::Usage(format!("There is no schedule {id}. Use the action `list`."))
            })?;
            let description = about(&found.schedule, "Stop scheduling");
            Plan(
                description.fact("When", found.times.words),
                Job::Unschedule(id),
            )
        }
    })
}

fn with_params(description: Description, params: &Params) -> Description {
    (params.iter()).fold(description, |all, (name, value)| all.fact(name, value))
}

fn about(schedule: &Schedule, verb: &str) -> Description {
    let description = match schedule.routine.as_str() {
        "" => Description::new(format!("{verb} this prompt")).text("Prompt", &schedule.prompt),
        name => Description::new(format!("{verb} the routine {name}"))
            .fact("Rights", "those that you have granted to it"),
    };
    with_params(description.effect(Effect::AddTool), &schedule.params)
}

fn writing(
    routines: &Routines,
    name: String,
    text: String,
    secrets: Vec<Secret>,
    goes_on: Option<(i64, Progress)>,
) -> Result<Plan> {
    let (file, label) = (routines.checked(&name, &text)?, format!("{name}.toml"));
    let old = (file.exists()).then(|| read_text(&file).unwrap_or_else(|why| why));
    let before = old.as_deref().map(|old| (label.as_str(), old));
    let diff = TextDiff::new(before, Some((&label, &text))).unified;
    let (verb, rights) = match old {
        None => ("Save this chat as", "none until you grant them"),
        Some(_) => (
            "Change",
            "it keeps those that you have granted, and gains none",
        ),
    };
    let description = Description::new(format!("{verb} the routine {name}"))
        .fact("Rights", rights)
        .effect(Effect::AddTool)
        .fact("File", file.display())
        .diff(&diff);
    let edit = Edit {
        name,
        text,
        diff,
        secrets,
        goes_on,
    };
    Ok(Plan(description, Job::Write(Box::new(edit))))
}
