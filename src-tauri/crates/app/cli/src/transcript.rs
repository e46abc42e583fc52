//! Events in words.

use std::collections::HashMap;

use deskhand_protocol::{
    Authority, Compaction, Ending, Entry, Event, Keeps, Outcome, Role, Status, ToolInfo,
};
use deskhand_tool::{counted, shortened};

use crate::spending::dollars;

pub fn status(status: Option<Status>) -> &'static str {
    match status {
        None => "running",
        Some(Status::Ok) => "done",
        Some(Status::Failed) => "failed",
        Some(Status::Denied) => "denied",
        Some(Status::Stopped) => "stopped",
        Some(Status::Unknown) => "outcome unknown",
    }
}

pub fn allowed_by(authorities: &[Authority]) -> String {
    authorities
        .iter()
        .map(Authority::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn outcome(role: Role, outcome: &Outcome) -> String {
    match outcome.status {
        Status::Ok if role == Role::Bookkeeping(Keeps::Tasks) => {
            format!("✓ {}\n{}", outcome.summary, indented(&outcome.text, 1))
        }
        Status::Ok => format!("✓ {}", outcome.summary),
        other => format!(
            "✗ {} ({}): {}",
            outcome.summary,
            status(Some(other)),
            shortened(&outcome.text, 600)
        ),
    }
}

/// Nothing for a turn that ended well.
fn ending(ending: &Ending) -> Option<String> {
    Some(match ending {
        Ending::Done => return None,
        Ending::Stopped => "Stopped.".into(),
        Ending::StepLimit { steps } => format!("Paused at the step limit of {steps}."),
        Ending::SpendingCap { cap } => format!(
            "Paused at the spending cap of {}. Raise it with --spending-cap, or start a new chat.",
            dollars(*cap)
        ),
        Ending::Repeating { tool } => format!(
            "Paused, because the model kept making the same call to {tool}, {} times in a row.",
            deskhand_agent::limits::IDENTICAL_CALLS_IN_A_ROW
        ),
        Ending::Failed { message } => message.clone(),
        Ending::Interrupted => "Deskhand ended in the middle of this turn.".into(),
    })
}

fn compaction(compaction: &Compaction) -> String {
    let how = match compaction.opening {
        Some(_) => "Summarised the earlier steps".into(),
        None => format!("Shortened {}", counted(compaction.trimmed.len(), "result")),
    };
    let (before, after) = (compaction.tokens_before, compaction.after.tokens);
    format!("({how} to make room: from {before} tokens to {after}.)")
}

fn indented(text: &str, depth: usize) -> String {
    let lines = text.trim_end().lines();
    lines
        .map(|line| format!("{}{line}", "  ".repeat(depth)))
        .collect::<Vec<_>>()
        .join("\n")
}

type Roles = HashMap<String, Role>;

/// What a run tells as it goes, apart from the model's own words.
fn progress(event: &Event, roles: &Roles) -> Option<String> {
    Some(match event {
        Event::CallFinished {
            tool,
            outcome: result,
            ..
        } => outcome(roles.get(tool).copied().unwrap_or_default(), result),
        Event::Briefed { files, facts } => {
            let facts = (!facts.is_empty())
                .then(|| format!("{} from memory", counted(facts.len(), "fact")));
            let all: Vec<String> = files.iter().cloned().chain(facts).collect();
            format!("(Told of: {}.)", all.join(", "))
        }
        Event::Planned(plan) => format!("Plan:\n{}", indented(&plan.text, 1)),
        Event::Compacted(how) => compaction(how),
        Event::Rejected { reason } => format!("(The answer was not accepted. {reason})"),
        Event::TurnEnded { ending: how } => ending(how)?,
        _ => return None,
    })
}

/// Indents what happened inside a script or a sub-agent.
#[derive(Default)]
pub struct Nesting {
    depths: HashMap<String, usize>,
    roles: Roles,
}

impl Nesting {
    pub fn new(tools: Vec<ToolInfo>) -> Self {
        let roles = tools.into_iter().map(|it| (it.name, it.role)).collect();
        let depths = HashMap::new();
        Self { depths, roles }
    }

    fn depth(&mut self, entry: &Entry) -> usize {
        let depth = entry
            .parent
            .as_ref()
            .map_or(0, |call| self.depths.get(call).map_or(1, |depth| depth + 1));
        if let Event::CallStarted { call, .. } = &entry.event {
            self.depths.insert(call.clone(), depth);
        }
        depth
    }

    pub fn progress(&mut self, entry: &Entry) -> Option<String> {
        let depth = self.depth(entry);
        progress(&entry.event, &self.roles).map(|text| indented(&text, depth))
    }

    /// For the replay of a whole chat.
    pub fn replayed(&mut self, entry: &Entry) -> Option<String> {
        let depth = self.depth(entry);
        let speaker = if depth == 0 { "Deskhand" } else { "Sub-agent" };
        let text = match &entry.event {
            Event::UserMessage { text } => format!("\nYou: {text}"),
            Event::Steered { text } => format!("You, meanwhile: {text}"),
            Event::Attached { attachments } => {
                let names: Vec<&str> = attachments.iter().map(|one| one.name.as_str()).collect();
                format!("(attached {})", names.join(", "))
            }
            Event::Resumed => "\n(continued)".into(),
            Event::AssistantMessage(reply) if reply.text.trim().is_empty() => return None,
            Event::AssistantMessage(reply) => format!("{speaker}: {}", reply.text.trim()),
            Event::CallStarted {
                tool,
                arguments,
                allowed_by: by,
                ..
            } => match arguments["code"].as_str() {
                Some(code) if self.roles.get(tool) == Some(&Role::Scripts) => {
                    format!("  → {tool}\n{}", indented(code, 3))
                }
                _ => format!(
                    "  → {tool} {} ({})",
                    shortened(&arguments.to_string(), 200),
                    allowed_by(by)
                ),
            },
            Event::Note { text, .. } => format!("({text})"),
            event @ Event::CallFinished { .. } => indented(&progress(event, &self.roles)?, 1),
            event @ Event::TurnEnded { .. } => format!("({})", progress(event, &self.roles)?),
            event => progress(event, &self.roles)?,
        };
        Some(indented(&text, 2 * depth))
    }
}
