//! The system prompt and the tools that are declared from the start.

use std::collections::BTreeSet;

use deskhand_protocol::{AgentStyle, ToolInfo};
use deskhand_tool::{Group, Places, ReadOutput, Registry, Role, Tool};
use serde_json::json;

use crate::{
    Agent, prompt,
    signature::{HOW_TO_READ, signatures},
    tools::LOAD_TOOLS,
};

/// Stands for any tool that is not declared. The loop makes the call that it names.
pub(crate) const USE_TOOL: &str = "use_tool";

const SMALL_WINDOW: usize = 8192;
/// Leaves room, within 8,000 characters, for the question and the request's own fields.
const SMALL_OFFER_BYTES: usize = 7200;
const OFFER_BYTES: usize = 16_000;
/// For tools that the user chose by name.
const CHOSEN_OFFER_BYTES: usize = 60_000;
/// What a wire format puts around a tool.
const FRAME_BYTES: usize = 80;
/// OpenAI refuses more.
const MOST_TOOLS: usize = 128;

/// A window of this many tokens has room for the signatures of the groups that most jobs need.
const ROOMY_WINDOW: usize = 32_000;
const DOCUMENTS: &[&str] = &[
    "csv", "docx", "ods", "odt", "pdf", "pptx", "xls", "xlsm", "xlsx",
];
const USUAL_TOOLS: &str = "These tools are loaded already: call them with use_tool.";

const CODE_STYLE: &str = "You act only by calling run_script. Do as much as you can in one script, with loops and conditions, and log what you need to see. Each of these is `await tools.NAME({…})`.";

#[derive(Default)]
pub(crate) struct Offer {
    pub system: String,
    pub tools: Vec<ToolInfo>,
    pub bytes: usize,
}

impl Offer {
    pub fn new(
        agent: &Agent,
        registry: &Registry,
        places: &Places,
        window: Option<usize>,
        task: &str,
    ) -> Self {
        let room = |most: usize| match window {
            Some(tokens @ ..=SMALL_WINDOW) => SMALL_OFFER_BYTES.min(tokens / 3 * 4),
            tokens => most.min(tokens.unwrap_or(most).max(SMALL_OFFER_BYTES)),
        };
        let background = match window {
            Some(..=SMALL_WINDOW) => room(0) / 4,
            _ => room(CHOSEN_OFFER_BYTES) / 2,
        };
        let mut system = prompt::system(&agent.profile, &agent.briefing, places, background);
        let is_small = window.is_some_and(|tokens| tokens <= SMALL_WINDOW);
        let taken = if is_small { system.len() } else { 0 };
        let mut all = registry.list();
        all.retain(|tool| tool.unavailable.is_none());
        let is_chosen = !agent.profile.tools.is_empty() || !agent.featured.is_empty();
        let room = room(if is_chosen {
            CHOSEN_OFFER_BYTES
        } else {
            OFFER_BYTES
        });
        let room = room.saturating_sub(taken);

        let (mut usual, groups) = (all.clone(), likely_groups(task));
        usual.retain(|tool| {
            window.is_none_or(|tokens| tokens >= ROOMY_WINDOW)
                && groups.iter().any(|group| group.name() == tool.group)
        });
        let tools = match agent.profile.style {
            AgentStyle::ToolCalling => {
                let mut declared = choose(agent, registry, all, room, declared_size, true);
                usual.retain(|tool| declared.iter().all(|it| it.name != tool.name));
                // A job on the web seldom needs the general tools, and a signature is half a schema.
                if groups == [Group::Browser] && !usual.is_empty() && !is_chosen {
                    let is_general =
                        |tool: &mut ToolInfo| tool.rank.is_some() || tool.name == ReadOutput::NAME;
                    usual.extend(declared.extract_if(.., is_general));
                }
                if !usual.is_empty() {
                    system += &format!("\n\n{USUAL_TOOLS} {HOW_TO_READ}\n{}", signatures(&usual));
                }
                declared
            }
            AgentStyle::Code => {
                let script: Vec<_> = all
                    .extract_if(.., |tool| tool.role == Role::Scripts)
                    .collect();
                let used = script.iter().map(declared_size).sum::<usize>()
                    + CODE_STYLE.len()
                    + HOW_TO_READ.len();
                let size = |tool: &ToolInfo| signatures(std::slice::from_ref(tool)).len();
                let mut shown =
                    choose(agent, registry, all, room.saturating_sub(used), size, false);
                usual.retain(|tool| shown.iter().all(|it| it.name != tool.name));
                shown.append(&mut usual);
                system += &format!("\n\n{CODE_STYLE} {HOW_TO_READ}\n{}", signatures(&shown));
                script
            }
        };
        Self {
            bytes: system.len() + tools.iter().map(declared_size).sum::<usize>(),
            system,
            tools,
        }
    }
}

/// Only a chat's first message decides, so that the prompt stays the same and providers keep it
/// cached. Without a clear sign, all that an office job may need are described.
fn likely_groups(task: &str) -> &'static [Group] {
    let task = task.to_lowercase();
    let is_document = |word: &str| {
        let ending = word
            .trim_end_matches(|it: char| !it.is_alphanumeric())
            .rsplit_once('.');
        ending.is_some_and(|(_, ending)| DOCUMENTS.contains(&ending))
    };
    let (addresses, words): (Vec<&str>, Vec<&str>) = (task.split_whitespace()).partition(|word| {
        ["http://", "https://", "www."]
            .iter()
            .any(|it| word.contains(it))
    });
    if !addresses.is_empty() && !addresses.into_iter().any(is_document) {
        &[Group::Browser]
    } else if words.into_iter().any(is_document) {
        &[Group::Files, Group::Data]
    } else {
        &[Group::Files, Group::Data, Group::Browser, Group::Desktop]
    }
}

fn declared_size(tool: &ToolInfo) -> usize {
    tool.name.len() + tool.description.len() + tool.input_schema.to_string().len() + FRAME_BYTES
}

/// Some providers refuse the whole request for one tool whose schema begins with a choice.
fn is_portable(tool: &ToolInfo) -> bool {
    ["anyOf", "oneOf", "allOf"]
        .iter()
        .all(|key| tool.input_schema.get(key).is_none())
}

/// All of the tools if they fit, or else the most needed and the way to the rest.
fn choose(
    agent: &Agent,
    registry: &Registry,
    mut all: Vec<ToolInfo>,
    room: usize,
    size: impl Fn(&ToolInfo) -> usize,
    needs_use_tool: bool,
) -> Vec<ToolInfo> {
    let mut chosen: Vec<ToolInfo> = all.extract_if(.., |tool| tool.name == LOAD_TOOLS).collect();
    let groups = registry.groups();
    // A group without tools is a server that has not started, or may gain one by `create_tool`.
    let complete = groups
        .iter()
        .all(|group| all.iter().any(|tool| tool.group == group.name) || group.name == "agent");
    if complete
        && all.iter().all(is_portable)
        && all.len() <= MOST_TOOLS
        && all.iter().map(&size).sum::<usize>() <= room
    {
        return all;
    }
    for loader in &mut chosen {
        let groups = groups
            .iter()
            .map(|group| format!("{} ({})", group.name, group.about));
        loader.description += &format!(" Groups: {}.", groups.collect::<Vec<_>>().join("; "));
    }
    chosen.extend(needs_use_tool.then(use_tool));
    chosen.extend(all.extract_if(.., |tool| tool.name == ReadOutput::NAME));
    let mut left = room.saturating_sub(chosen.iter().map(&size).sum());

    let ranked = all
        .iter()
        .filter_map(|it| Some((it.rank?, it.name.clone())));
    let ranked: BTreeSet<(u8, String)> = ranked.collect();
    let named = agent.featured.iter().chain(&agent.profile.tools);
    let named = named.map(|name| (name.as_str(), true));
    for (name, may_be_group) in named.chain(ranked.iter().map(|(_, name)| (name.as_str(), false))) {
        let is_meant = |tool: &ToolInfo| {
            (tool.name == name || may_be_group && tool.group == name) && is_portable(tool)
        };
        let meant = || all.iter().filter(|tool| is_meant(tool));
        // A group is shown whole or not at all, so that no model takes half of one for all of it.
        let needed: usize = meant().map(&size).sum();
        if needed <= left && chosen.len() + meant().count() <= MOST_TOOLS {
            left -= needed;
            chosen.extend(all.extract_if(.., |tool| is_meant(tool)));
        }
    }
    chosen
}

fn use_tool() -> ToolInfo {
    let arguments = json!({ "type": "object", "additionalProperties": true });
    ToolInfo {
        name: USE_TOOL.into(),
        group: "agent".into(),
        description: "Call a tool that was described in words.".into(),
        input_schema: json!({
            "type": "object",
            "properties": { "name": { "type": "string" }, "arguments": arguments },
            "required": ["name", "arguments"],
        }),
        ..ToolInfo::default()
    }
}
