use deskhand_commands::Commands;
use deskhand_protocol::View;
use deskhand_tool::{counted, prelude::*, shortened};

pub(crate) struct ProcessList(pub Commands);

/// List this chat's background processes.
#[derive(Deserialize, JsonSchema, Arguments)]
pub(crate) struct Args {}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("List the background processes")
    }
}

impl Tool for ProcessList {
    const NAME: &'static str = "process_list";
    const GROUP: Group = Group::Shell;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Terminal;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        Ok(args)
    }

    async fn run(&self, _: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let (mut rows, mut data) = (Vec::new(), Vec::new());
        for process in self.0.background(cx.chat())? {
            let (status, command) = (process.status(), process.command());
            data.push(json!({
                "id": process.id, "name": process.name, "command": command,
                "status": status, "running": process.is_running(),
            }));
            let name = process.name.clone().unwrap_or_default();
            rows.push(vec![
                process.id.clone(),
                name,
                status,
                shortened(command, 200),
            ]);
        }
        let lines: Vec<String> = rows.iter().map(|row| row.join(" | ")).collect();
        let text = match lines.is_empty() {
            true => "There are no background processes.".to_owned(),
            false => lines.join("\n"),
        };
        let summary = format!("Listed {}", counted(rows.len(), "background command"));
        let headers = ["Id", "Name", "Status", "Command"].map(String::from).into();
        Ok(Output::new(summary, text)
            .data(json!({ "processes": data }))
            .view(View::Table { headers, rows }))
    }
}
