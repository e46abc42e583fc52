//! `deskhand rules` and `deskhand activity`.

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error};
use deskhand_protocol::RuleInfo;
use deskhand_tool::visible;

use crate::{Exit, output, transcript};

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

pub fn rules(assistant: &Assistant, command: Option<Rules>, json: bool) -> Result<Exit, Error> {
    match command.unwrap_or(Rules::List) {
        Rules::List => {}
        Rules::Allow { rule } => assistant.add_rule(assistant.parse_rule(true, &rule)?)?,
        Rules::Deny { rule } => assistant.add_rule(assistant.parse_rule(false, &rule)?)?,
        Rules::Revoke { rule } => revoke(assistant, &rule)?,
    }
    let rules = assistant.rules()?;
    if json {
        output::json(&rules)?;
    } else if rules.is_empty() {
        output::note("No rules are remembered. Add one with `deskhand rules allow RULE`.");
    } else {
        rules.iter().for_each(|rule| output::line(&in_words(rule)));
    }
    Ok(Exit::Done)
}

fn revoke(assistant: &Assistant, id_or_rule: &str) -> Result<(), Error> {
    if let Ok(id) = id_or_rule.parse() {
        return assistant.revoke_rule(id);
    }
    let text = assistant.parse_rule(true, id_or_rule)?.pattern.to_string();
    let mut named = assistant.rules()?;
    named.retain(|rule| rule.rule == text);
    if named.is_empty() {
        return Err(Error::failed(format!(
            "There is no rule {text}. `deskhand rules` lists them."
        )));
    }
    named
        .iter()
        .try_for_each(|rule| assistant.revoke_rule(rule.id))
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

pub fn activity(assistant: &Assistant, limit: u32, json: bool) -> Result<Exit, Error> {
    let calls = assistant.activity(None, limit)?;
    if json {
        output::json(&calls)?;
        return Ok(Exit::Done);
    }
    for call in calls {
        let why = match transcript::allowed_by(&call.allowed_by) {
            by if by.is_empty() => by,
            by => format!("  ({by})"),
        };
        let (time, status) = (output::local_time(call.at), transcript::status(call.status));
        output::line(&format!(
            "{time}  {status:<7}  {}{why}",
            visible(&call.summary)
        ));
    }
    Ok(Exit::Done)
}
