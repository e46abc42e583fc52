use std::sync::Arc;

use deskhand_protocol::Fact;
use deskhand_tool::{counted, prelude::*, shortened};

use crate::limits;

/// What is remembered across chats.
pub trait Memories: Send + Sync {
    /// The best match first. For an empty query all, newest first.
    fn search(&self, query: &str) -> Result<Vec<Fact>, ToolError>;
    /// Replaces the fact `id`, or adds one. Gives its id.
    fn save(&self, id: Option<i64>, text: &str) -> Result<i64, ToolError>;
    fn forget(&self, id: i64) -> Result<(), ToolError>;
}

/// On one line, so that no fact can pass for anything else in a prompt.
pub fn checked_fact(text: &str) -> Result<String, ToolError> {
    let text = shortened(text, usize::MAX);
    match text.chars().count() {
        0 => Err(ToolError::invalid(
            "There is nothing to remember. Give the fact as `text`.",
        )),
        1..=limits::FACT_CHARACTERS => Ok(text),
        _ => Err(ToolError::over_limit(format!(
            "A memory has at most {} characters. Keep to one fact, or write a file.",
            limits::FACT_CHARACTERS
        ))),
    }
}

pub(crate) struct Memory(pub Arc<dyn Memories>);

const FOUND: usize = 30;

/// Keep lasting facts about the user for later chats. Never keep passwords.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Content, action = Setting)]
pub(crate) struct Args {
    action: Action,
    /// One fact to remember, or words to search for.
    #[serde(default, alias = "query", alias = "fact", alias = "content")]
    text: String,
    /// The fact to forget or replace.
    id: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    #[serde(alias = "save", alias = "add")]
    Remember,
    #[serde(alias = "list")]
    Search,
    #[serde(alias = "delete")]
    Forget,
}

pub(crate) enum Plan {
    Remember {
        text: String,
        replacing: Option<Fact>,
    },
    Search(String),
    Forget(Fact),
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        match self {
            Self::Search(_) => Description::new("Search the memory"),
            Self::Forget(fact) => Description::new("Forget this")
                .effect(Effect::Remember)
                .text("Memory", &fact.text),
            Self::Remember { text, replacing } => {
                let description =
                    Description::new("Remember this in later chats").effect(Effect::Remember);
                let description = description.text("Memory", text);
                replacing
                    .iter()
                    .fold(description, |it, old| it.text("In place of", &old.text))
            }
        }
    }
}

impl Memory {
    fn fact(&self, id: i64) -> Result<Fact, ToolError> {
        let fact = self.0.search("")?.into_iter().find(|fact| fact.id == id);
        fact.ok_or_else(|| {
            ToolError::not_found(format!(
                "No memory has the id {id}. Search to find the ids."
            ))
        })
    }
}

impl Tool for Memory {
    const NAME: &'static str = "memory";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Memories);
    const ICON: Icon = Icon::Book;
    const RANK: Option<u8> = Some(14);
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, Args { action, text, id }: Args, _: &PlanCx) -> Result<Plan, ToolError> {
        let named = id.map(|id| self.fact(id));
        Ok(match action {
            Action::Search => Plan::Search(text),
            Action::Remember => Plan::Remember {
                text: checked_fact(&text)?,
                replacing: named.transpose()?,
            },
            Action::Forget => Plan::Forget(named.ok_or_else(|| {
                ToolError::invalid("Give the `id` of the memory to forget. Search to find it.")
            })??),
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        match plan.into_plan() {
            Plan::Remember {
                mut text,
                replacing,
            } => {
                cx.redact(&mut text);
                let id = self.0.save(replacing.map(|fact| fact.id), &text)?;
                let output = Output::new(
                    format!("Remembered: {text}"),
                    format!("Remembered, with id {id}."),
                );
                Ok(output.data(json!({ "id": id, "text": text })))
            }
            Plan::Forget(Fact { id, text, .. }) => {
                self.0.forget(id)?;
                Ok(Output::new(format!("Forgot: {text}"), "Forgotten.").data(json!({ "id": id })))
            }
            Plan::Search(query) => {
                let mut facts = self.0.search(&query)?;
                let more = facts.drain(facts.len().min(FOUND)..).count();
                let mut text: String = facts
                    .iter()
                    .map(|fact| format!("id {}: {}\n", fact.id, fact.text))
                    .collect();
                match (facts.len(), more) {
                    (0, _) => text += "No memory matches.",
                    (_, 1..) => text += &format!("{more} more. Search for other words."),
                    _ => {}
                }
                let summary = format!("Searched the memory, {}", counted(facts.len(), "fact"));
                Ok(Output {
                    private: !facts.is_empty(),
                    ..Output::new(summary, text).data(json!({ "facts": facts }))
                })
            }
        }
    }
}
