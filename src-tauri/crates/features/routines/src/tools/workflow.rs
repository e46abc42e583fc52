use deskhand_tool::{counted, prelude::*, shortened, size};

use crate::{RoutineStore, limits, template::words};

pub struct Workflow(pub RoutineStore);

/// Keep the state of a long job, step by step, so that it can go on in a later chat or after a restart.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(workflow_id = Plain, step_data = Plain, action = Setting)]
pub struct Args {
    action: Action,
    workflow_id: Option<String>,
    /// What to keep about the job, the step or the result.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    step_data: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Start,
    Step,
    Status,
    Complete,
    List,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Keep track of a workflow")
    }
}

impl Tool for Workflow {
    const NAME: &'static str = "workflow";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Nothing);
    const ICON: Icon = Icon::Wrench;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, mut args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        args.workflow_id = args
            .workflow_id
            .map(|id| shortened(&id, 100))
            .filter(|id| !id.is_empty());
        if args.workflow_id.is_none() && !matches!(args.action, Action::Start | Action::List) {
            return Err(ToolError::invalid(
                "Give the `workflow_id`, which `start` and `list` tell.",
            ));
        }
        if args.step_data.to_string().len() > limits::WORKFLOW_STEP_BYTES {
            let most = size(limits::WORKFLOW_STEP_BYTES as u64);
            return Err(ToolError::over_limit(format!(
                "`step_data` holds at most {most}. Put the rest in a file."
            )));
        }
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let Args {
            action,
            workflow_id,
            step_data: mut data,
        } = plan.into_plan();
        cx.redact_json(&mut data);
        let (book, mut id) = (&self.0, workflow_id.clone().unwrap_or_default());
        let (did, is_open) = match action {
            Action::List => return list(book).map_err(ToolError::failed),
            Action::Start => {
                let started = book
                    .start_workflow(workflow_id.as_deref(), &data)
                    .map_err(ToolError::failed)?;
                id = started.ok_or_else(|| ToolError::invalid(format!("There is a workflow {id} already. Ask for its status, or choose another id.")))?;
                ("Started", Ok(true))
            }
            Action::Step => ("Added a step to", book.add_workflow_step(&id, &data)),
            Action::Complete => ("Completed", book.complete_workflow(&id, &data)),
            Action::Status => ("Read", Ok(true)),
        };
        let is_open = is_open.map_err(ToolError::failed)?;
        let found = book.workflows(Some(&id)).map_err(ToolError::failed)?.pop();
        let mut workflow = found.ok_or_else(|| {
            ToolError::not_found(format!("There is no workflow {id}. Use the action `list`."))
        })?;
        if !is_open {
            return Err(ToolError::invalid(format!(
                "The workflow {id} is complete. Start another."
            )));
        }
        let summary = format!("{did} the workflow {id}");
        if action != Action::Status {
            let text = format!("{summary}. Steps so far: {}.", workflow["step_count"]);
            return Ok(Output::new(summary, text).data(workflow));
        }
        let steps = book.workflow_steps(&id).map_err(ToolError::failed)?;
        let mut lines = vec![line(&workflow, usize::MAX)];
        lines.extend((1..).zip(&steps).map(|(number, step)| {
            format!("{number}. {} {}", words(&step["at"]), words(&step["data"]))
        }));
        lines.extend(
            (!workflow["result"].is_null())
                .then(|| format!("Result: {}", words(&workflow["result"]))),
        );
        workflow["steps"] = steps.into();
        // Another chat wrote it, from whatever that one had read.
        Ok(Output {
            private: true,
            ..Output::new(summary, lines.join("\n")).data(workflow)
        })
    }
}

fn line(workflow: &Value, most: usize) -> String {
    let [id, status, since, data] =
        ["workflow_id", "status", "started_at", "data"].map(|key| words(&workflow[key]));
    format!(
        "{id}: {status}, started {since}, steps: {}. {}",
        workflow["step_count"],
        shortened(&data, most)
    )
}

fn list(book: &RoutineStore) -> Result<Output, String> {
    let all = book.workflows(None)?;
    let text = match all.is_empty() {
        true => "There are no workflows.".into(),
        false => all
            .iter()
            .map(|one| line(one, 100))
            .collect::<Vec<_>>()
            .join("\n"),
    };
    let output = Output::new(format!("Listed {}", counted(all.len(), "workflow")), text);
    Ok(Output {
        private: !all.is_empty(),
        ..output.data(json!({ "workflows": all }))
    })
}
