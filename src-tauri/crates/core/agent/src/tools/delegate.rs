use std::sync::Arc;

use derive_new::new;
use deskhand_protocol::{Ending, Profile, ToolInfo};
use deskhand_tool::{prelude::*, shortened};
use tokio::sync::Semaphore;

use super::branch::Branch;
use crate::{Agent, Budget, Control, Observer, Team, limits, prompt::SUB_AGENT};

#[derive(new)]
pub(crate) struct Delegate {
    team: Arc<dyn Team>,
    /// Absent for a call made with no model.
    #[new(default)]
    parent: Option<Parent>,
    #[new(value = "Semaphore::new(limits::SUB_AGENTS_AT_ONCE)")]
    seats: Semaphore,
}

struct Parent {
    model: String,
    budget: Arc<Budget>,
    control: Arc<Control>,
    observer: Option<Arc<dyn Observer>>,
}

/// Hand a task to a sub-agent with a fresh context, and get its answer. Several in one step work at the same time.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(agent = Plain, task = Content)]
pub(crate) struct Args {
    agent: String,
    /// All that it needs to know: it sees nothing of this chat.
    task: String,
}

pub(crate) struct Plan {
    profile: Profile,
    task: String,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        Description::new(format!(
            "Ask {}: {}",
            self.profile.name,
            shortened(&self.task, 80)
        ))
    }
}

impl Delegate {
    pub fn of(team: Arc<dyn Team>, parent: &Agent) -> Self {
        let parent = Some(Parent {
            model: parent.profile.model.clone(),
            budget: parent.budget.clone(),
            control: parent.control.clone(),
            observer: parent.observer.clone(),
        });
        Self {
            parent,
            ..Self::new(team)
        }
    }

    fn choices(&self) -> String {
        let about = |profile: Profile| match shortened(&profile.role, 80).as_str() {
            "" => profile.name,
            role => format!("{} ({role})", profile.name),
        };
        self.team
            .profiles()
            .into_iter()
            .map(about)
            .collect::<Vec<_>>()
            .join("; ")
    }
}

impl Tool for Delegate {
    const NAME: &'static str = "delegate";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Delegates;
    const ICON: Icon = Icon::Agent;
    const RANK: Option<u8> = Some(18);
    const ASKS: bool = false;
    const NESTS: bool = true;
    const PARALLEL: bool = true;
    type Args = Args;
    type Plan = Plan;

    fn adjust(&self, info: &mut ToolInfo) {
        info.input_schema["properties"]["agent"]["description"] =
            format!("One of: {}.", self.choices()).into();
    }

    async fn plan(&self, Args { agent, task }: Args, _: &PlanCx) -> Result<Plan, ToolError> {
        if task.trim().is_empty() {
            return Err(ToolError::invalid(
                "`task` is empty. Say what the sub-agent should do.",
            ));
        }
        let profile = self
            .team
            .profiles()
            .into_iter()
            .find(|profile| profile.name == agent.trim());
        let profile = profile.ok_or_else(|| {
            let agent = shortened(&agent, 64);
            ToolError::not_found(format!(
                "There is no agent `{agent}`. There are: {}.",
                self.choices()
            ))
        })?;
        Ok(Plan { profile, task })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (Plan { mut profile, task }, nested) = (plan.into_plan(), cx.nested()?);
        let _seat = cx.unless_stopped(self.seats.acquire()).await?;
        let (name, about) = (profile.name.clone(), shortened(&task, 80));
        if let Some(parent) = self.parent.as_ref().filter(|_| profile.model.is_empty()) {
            profile.model.clone_from(&parent.model);
        }
        let mut session = nested.session.clone();
        let mut agent = cx
            .unless_stopped(self.team.agent(profile, &session))
            .await??;
        agent.briefing.instructions.push(SUB_AGENT.into());
        if let Some(parent) = &self.parent {
            (agent.budget, agent.control) = (parent.budget.clone(), parent.control.clone());
            agent.observer.clone_from(&parent.observer);
        }
        let branch = Arc::new(Branch::new(session.ledger.clone(), &cx.origin().call, task));
        session.ledger = branch.clone();
        let mut run = agent.start(&nested.registry, session, branch).await;
        let ending = run
            .finish()
            .await
            .map_err(|error| ToolError::failed(error.to_string()))?;

        let why = match ending {
            Ending::Done => {
                let answer =
                    serde_json::from_str(run.answer()).unwrap_or(Value::from(run.answer()));
                let output = Output::new(format!("Asked {name}: {about}"), run.answer());
                return Ok(output.data(json!({ "answer": answer })));
            }
            Ending::Stopped | Ending::Interrupted => "the user stopped it.".into(),
            Ending::StepLimit { steps } => format!("it reached the limit of {steps} steps."),
            Ending::SpendingCap { .. } => "the chat reached its spending cap.".into(),
            Ending::Repeating { tool } => format!("it kept calling {tool}."),
            Ending::Failed { message } => message,
        };
        let done = run.digest(cx.result_bytes() / 2);
        Err(ToolError::failed(format!(
            "{name} did not finish: {why}\nWhat it did:\n{done}"
        )))
    }
}
