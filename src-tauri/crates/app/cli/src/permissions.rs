//! `deskhand rules` and `deskhand activity`.

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Result,
    trusted::{AddRule, RevokeRule},
};
use deskhand_protocol::{
    ActivityKind, RuleInfo,
    request::{ListActivity, ListRules},
};
use deskhand_tool::visible;

use crate::{output, transcript};

#[derive(Subcommand)]
pub enum Rules {
    /// List the rules in plain words (the default)
    List,
    /// Always allow what this rule covers
    Allow { rule: String },
    /// Always deny what this rule covers
    Deny { rule: String },
    /// Remove a rule, by its id or its text. Running chats lose it at once
    Revoke { rule: String },
}

pub async fn rules(api: &Assistant, command: Option<Rules>, json: bool) -> Result<()> {
    match command.unwrap_or(Rules::List) {
        Rules::List => {}
        Rules::Allow { rule } => api.call(AddRule::new(true, rule)).await?,
        Rules::Deny { rule } => api.call(AddRule::new(false, rule)).await?,
        Rules::Revoke { rule } => api.call(RevokeRule::new(rule)).await?,
    }
    let none = "No rules are remembered. Add one with `deskhand rules allow RULE`.";
    output::list(&api.call(ListRules {}).await?, json, none, in_words)
}

fn in_words(rule: &RuleInfo) -> String {
    let verdict = if rule.allow { "allow" } else { "deny" };
    let lasts = rule
        .chat_title
        .as_ref()
        .map_or("always".into(), |title| format!("in the chat “{title}”"));
    format!(
        "{:>4}  {}\n      {verdict} {}, {lasts}",
        rule.id,
        visible(&rule.words),
        visible(&rule.rule)
    )
}

pub async fn activity(api: &Assistant, limit: u32, json: bool) -> Result<()> {
    let calls = api
        .call(ListActivity::new(
            ActivityKind::CALLS.to_vec(),
            String::new(),
            None,
            limit,
        ))
        .await?;
    output::list(&calls, json, "", |call| {
        let why = match transcript::allowed_by(&call.allowed_by) {
            by if by.is_empty() => by,
            by => format!("  ({by})"),
        };
        let (time, status) = (output::local_time(call.at), transcript::status(call.status));
        format!("{time}  {status:<7}  {}{why}", visible(&call.summary))
    })
}
