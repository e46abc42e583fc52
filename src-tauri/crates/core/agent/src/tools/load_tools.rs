use deskhand_protocol::ToolInfo;
use deskhand_tool::{counted, prelude::*, shortened};

use crate::signature::{HOW_TO_READ, signatures};

pub(crate) struct LoadTools;

/// Describe more tools. Call it along with your first other calls, and before you say that you cannot do something.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(group = Plain, search = Plain)]
pub(crate) struct Args {
    /// A group, or one tool.
    group: String,
    /// Only the tools that mention any of these words.
    search: Option<String>,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new(format!("Load the {} tools", shortened(&self.group, 64)))
    }
}

/// For the words around the tools.
const NOTE_BYTES: usize = 350;

impl Tool for LoadTools {
    const NAME: &'static str = "load_tools";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Tools);
    const ICON: Icon = Icon::Wrench;
    const READ_ONLY: bool = true;
    const ASKS: bool = false;
    const NESTS: bool = true;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let (registry, name) = (&cx.nested()?.registry, plan.group.trim());
        registry.wake(name, &cx.permissions()).await?;
        let mut tools = registry.only(&[name.to_owned()])?.list();
        tools.retain(|tool| (tool.name == name || tool.group == name) && tool.name != Self::NAME);
        let missing: Vec<ToolInfo> = tools
            .extract_if(.., |tool| tool.unavailable.is_some())
            .collect();
        if let Some(search) = &plan.search {
            tools = matching(tools, search);
        }

        let room = cx.result_bytes().saturating_sub(NOTE_BYTES);
        let (described, named) = tools.split_at(how_many_fit(&tools, room));
        let mut text = match described {
            [] => "There are no such tools.\n".to_owned(),
            _ => format!("{HOW_TO_READ}\n{}", signatures(described)),
        };
        // A signature cannot say what such a schema does.
        let is_intricate = |schema: &String| {
            ["$ref", "allOf", "\"if\""]
                .iter()
                .any(|key| schema.contains(key))
        };
        match tools
            .iter()
            .map(|tool| tool.input_schema.to_string())
            .find(is_intricate)
        {
            Some(schema) if tools.len() == 1 => text += &format!("Its JSON Schema: {schema}\n"),
            Some(_) => {
                text += "For a parameter of type any, load that one tool to see its schema.\n"
            }
            None => {}
        }
        if !named.is_empty() {
            let names = shortened(
                &names(named).join(", "),
                room.saturating_sub(text.len()).max(200),
            );
            text += &format!(
                "{} more; load one by its name, or give `search`: {names}\n",
                named.len()
            );
        }
        if let Some(why) = missing.first().and_then(|tool| tool.unavailable.as_ref()) {
            text += &format!("Unavailable: {}. {why}\n", names(&missing).join(", "));
        }
        let summary = format!("Loaded {} of {name}", counted(tools.len(), "tool"));
        Ok(Output::new(summary, text)
            .data(json!({ "tools": names(&tools[..tools.len().min(64)]) })))
    }
}

fn names(tools: &[ToolInfo]) -> Vec<&str> {
    tools.iter().map(|tool| tool.name.as_str()).collect()
}

/// At least one. The rest are only named, and their names get up to half of the room.
fn how_many_fit(tools: &[ToolInfo], room: usize) -> usize {
    let fits = |count: &usize| {
        let names: usize = tools[*count..].iter().map(|tool| tool.name.len() + 2).sum();
        signatures(&tools[..*count]).len() + names.min(room / 2) <= room
    };
    let counts: Vec<usize> = (1..=tools.len()).collect();
    counts.partition_point(fits).max(1).min(tools.len())
}

/// The best match first.
fn matching(mut tools: Vec<ToolInfo>, search: &str) -> Vec<ToolInfo> {
    let search = search.to_lowercase();
    let score = |tool: &ToolInfo| -> usize {
        let (name, about) = (tool.name.to_lowercase(), tool.description.to_lowercase());
        let of = |word| 2 * usize::from(name.contains(word)) + usize::from(about.contains(word));
        search.split_whitespace().map(of).sum()
    };
    tools.retain(|tool| search.trim().is_empty() || score(tool) > 0);
    tools.sort_by_cached_key(|tool| std::cmp::Reverse(score(tool)));
    tools
}
