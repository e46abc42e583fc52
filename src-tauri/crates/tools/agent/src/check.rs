//! A script that judges a final answer.

use deskhand_script::run_once;
use deskhand_tool::{Boxed, prelude::*};

/// The script sees `answer`, and `json` if that is JSON. It refuses by throwing, or by ending with
/// `false` or with the reason as a string.
pub fn answer_check(code: String) -> Boxed {
    Boxed::new(Check(code))
}

struct Check(String);

#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(answer = Plain)]
struct Args {
    answer: String,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Check the answer")
    }
}

impl Tool for Check {
    const NAME: &'static str = "check_answer";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Nothing);
    const ICON: Icon = Icon::Code;
    const ASKS: bool = false;
    const NESTS: bool = true;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let json = serde_json::from_str(&plan.answer).unwrap_or(Value::Null);
        let globals = Map::from_iter([
            ("answer".into(), plan.answer.as_str().into()),
            ("json".into(), json),
        ]);
        let ran = run_once(&self.0, globals, cx).await?;
        match (ran.error, ran.value) {
            (Some(error), _) => Err(error),
            (None, Value::String(reason)) if !reason.trim().is_empty() => {
                Err(ToolError::failed(reason))
            }
            (None, Value::Bool(false)) => Err(ToolError::failed(
                format!("A check failed. {}", ran.log).trim_end(),
            )),
            (None, _) => Ok(Output::new(
                "Checked the answer",
                format!("{}It passed.", ran.log),
            )),
        }
    }
}
