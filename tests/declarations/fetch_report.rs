use deskhand_net::{Http, Planned, Request};
use deskhand_tool::{Plan, prelude::*};
use deskhand_undo::{Destination, Undo};

pub struct FetchReport(pub Http, pub Undo);

/// Save a report from a service that wants a pass phrase.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(address = Url, phrase = Secret, file = Path)]
pub struct Args {
    /// Doc comments become what the model reads.
    address: String,
    phrase: String,
    file: String,
}

impl Tool for FetchReport {
    const NAME: &'static str = "fetch_report";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Globe;
    const TITLES: &[&str] = &["Save the report at {address} as {file}"];
    type Args = Args;
    type Plan = Plan<(Planned, Destination)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let file = Destination::plan(cx.places().resolve(&args.file)?, &self.1, cx).await?;
        let request = Request::get(&args.address)?.secret_header("X-Phrase", &args.phrase)?;
        let request = self.0.plan(request, cx).await?;
        let summary = Description::new(format!("Save a report from {}", request.site()));
        let description = file.describe(request.describe(summary));
        let work = (request, file);
        Ok(Plan { description, work })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (request, file) = &plan.work;
        let report = async { request.send().await?.success().await?.bytes().await };
        file.save(cx.unless_stopped(report).await??, cx).await?;
        let saved = format!("Saved {}", cx.places().short(&file.path));
        Ok(Output::new(&saved, &saved))
    }
}
