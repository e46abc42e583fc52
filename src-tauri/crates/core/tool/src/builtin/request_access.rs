use crate::{Decision, Pattern, Preview, counted, prelude::*};

pub(crate) struct RequestAccess;

/// Ask once for all that a job needs, instead of call by call. It lasts for this chat.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(rules = Plain)]
pub(crate) struct Args {
    /// Any of: read(PATH), write(PATH), run(PROGRAM ARG *), sandboxed, host(NAME), app(NAME),
    /// screen, clipboard, mcp(SERVER).
    rules: Vec<String>,
}

pub(crate) struct Plan {
    /// The gate adds these when the user says yes.
    wanted: Vec<Pattern>,
    warnings: Vec<String>,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        let mut description = Description::new(format!(
            "Give this chat {}",
            counted(self.wanted.len(), "permission")
        ));
        description.warnings.clone_from(&self.warnings);
        description.effects = self.wanted.iter().cloned().map(Effect::Grant).collect();
        description.showing(Preview::Rights(self.wanted.clone()))
    }
}

impl Tool for RequestAccess {
    const NAME: &'static str = "request_access";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Nothing);
    const ICON: Icon = Icon::Key;
    const RANK: Option<u8> = Some(9);
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        if args.rules.is_empty() {
            return Err(ToolError::invalid(
                "Name at least one rule, such as write(~/Downloads).",
            ));
        }
        let wanted: Vec<Pattern> = args
            .rules
            .iter()
            .map(|rule| Pattern::parse_in(rule, cx.places()))
            .collect::<Result<_, _>>()
            .map_err(|error| ToolError::invalid(error.to_string()))?;
        Ok(Plan {
            warnings: wanted
                .iter()
                .filter_map(|pattern| pattern.caution(cx.places()))
                .collect(),
            wanted,
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        if !matches!(
            cx.permissions().judge(&plan.describe().effects, false),
            Decision::Allow(_)
        ) {
            let text = "No rule was added, because this run answers its questions by itself. Go on with the task. Protected paths and private addresses stay denied.";
            return Ok(Output::new("Needed no permission", text).data(json!({ "rules": [] })));
        }
        let rules: Vec<String> = plan.wanted.iter().map(Pattern::to_string).collect();
        let summary = format!("Got {} for this chat", counted(rules.len(), "permission"));
        let text = format!("Allowed for this chat: {}.", rules.join(", "));
        Ok(Output::new(summary, text).data(json!({ "rules": rules })))
    }
}
