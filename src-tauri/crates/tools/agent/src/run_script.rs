use deskhand_script::Scripts;
use deskhand_tool::{counted, prelude::*, unfenced};

pub struct RunScript(pub Scripts);

/// Run JavaScript, to compute or to make many calls. `await tools.NAME({…})` gives a tool's data, with its words in `.text`, or throws. Nothing else is in reach. Returns what was logged and the last value. Variables persist.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(code = Script)]
pub struct Args {
    code: String,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Run a script")
    }
}

impl Tool for RunScript {
    const NAME: &'static str = "run_script";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Scripts;
    const ICON: Icon = Icon::Code;
    const TITLES: &[&str] = &["Run a script"];
    const RANK: Option<u8> = Some(16);
    const ASKS: bool = false;
    const NESTS: bool = true;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        let code = unfenced(&args.code).to_owned();
        Ok(Args { code })
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let ran = self.0.run(&plan.code, cx).await?;
        let summary = match ran.calls {
            0 => "Ran a script".into(),
            calls => format!("Ran a script, {}", counted(calls, "call")),
        };
        Ok(ran.into_output(summary))
    }
}
