use std::sync::Arc;

use async_trait::async_trait;
use deskhand_tool::{Origin, prelude::*, shortened};

use crate::limits;

/// Questions in words. An answer is information, and allows nothing.
#[async_trait]
pub trait Questions: Send + Sync {
    /// Dropping the future withdraws the question.
    async fn ask(
        &self,
        origin: &Origin,
        question: &str,
        options: &[String],
    ) -> Result<String, ToolError>;
}

pub(crate) struct AskUser(pub Arc<dyn Questions>);

const OPTIONS: usize = 12;

/// Ask the user something that only they know, and wait for the answer. Not for permission.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(question = Plain, options = Plain)]
pub(crate) struct Args {
    question: String,
    /// Answers to choose from.
    #[serde(default)]
    options: Vec<String>,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new(format!("Ask: {}", shortened(&self.question, 100)))
    }
}

impl Tool for AskUser {
    const NAME: &'static str = "ask_user";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Asks;
    const ICON: Icon = Icon::Question;
    const TITLES: &[&str] = &["Ask you: {question}"];
    const RANK: Option<u8> = Some(13);
    const ASKS: bool = false;
    // Sub-agents go on working while the user thinks.
    const NESTS: bool = true;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        if args.question.trim().is_empty() || args.options.iter().any(|one| one.trim().is_empty()) {
            return Err(ToolError::invalid(
                "The question or an option is empty. Write it out.",
            ));
        }
        if args.question.chars().count() > limits::MESSAGE_CHARACTERS
            || args.options.len() > OPTIONS
        {
            return Err(ToolError::over_limit(format!(
                "A question has at most {} characters and {OPTIONS} options. Shorten it.",
                limits::MESSAGE_CHARACTERS
            )));
        }
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let origin = cx.origin();
        let asking = self.0.ask(&origin, &plan.question, &plan.options);
        let answer = cx
            .waiting_for_user(&plan.describe().summary, asking)
            .await?;
        let summary = format!(
            "Asked: {} → {}",
            shortened(&plan.question, 80),
            shortened(&answer, 60)
        );
        let text = format!("The user answered: {answer}");
        Ok(Output::new(summary, text).data(json!({ "answer": answer })))
    }
}
