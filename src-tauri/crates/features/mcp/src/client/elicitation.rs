//! A server's form, put to the user a field at a time through `ask_user`.

use std::sync::atomic::{AtomicUsize, Ordering};

use derive_new::new;
use deskhand_tool::{Call, RunCx, shortened};
use serde_json::{Map, Value, json};

use super::content::items;

const ASK: &str = "ask_user";
const DECLINE: &str = "Decline";
const DEFAULTS: &str = "Use the defaults";
const SKIP: &str = "Leave it out";
const ATTEMPTS: usize = 3;
/// More choices than this are named in the question instead.
const BUTTONS: usize = 9;

#[derive(new)]
pub struct Form<'a> {
    server: &'a str,
    cx: &'a RunCx,
    #[new(default)]
    asked: AtomicUsize,
}

/// Why there is no answer, as the protocol names it.
type Refusal = &'static str;

impl Form<'_> {
    /// The result for the server.
    pub async fn fill(&self, request: &Value) -> Value {
        match self.content(request).await {
            Ok(content) => json!({ "action": "accept", "content": content }),
            Err(action) => json!({ "action": action }),
        }
    }

    async fn content(&self, request: &Value) -> Result<Map<String, Value>, Refusal> {
        let schema = &request["requestedSchema"];
        if request["mode"] == "url" || !schema.is_object() {
            return Err("decline");
        }
        let message = shortened(request["message"].as_str().unwrap_or_default(), 1500);
        let is_required = |name: &str| items(&schema["required"]).iter().any(|one| one == name);
        let fields: Vec<(&String, &Value)> = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .collect();
        let defaults = fields
            .iter()
            .filter_map(|(name, field)| Some(((*name).clone(), field.get("default")?.clone())));
        let defaults: Map<String, Value> = defaults.collect();
        if fields.len() != 1 {
            let complete = fields
                .iter()
                .all(|(name, _)| defaults.contains_key(*name) || !is_required(name));
            let mut options = vec![
                if fields.is_empty() {
                    "Accept"
                } else {
                    "Fill it in"
                }
                .to_owned(),
            ];
            options.extend((complete && !defaults.is_empty()).then(|| DEFAULTS.to_owned()));
            options.push(DECLINE.into());
            let answer = self.ask(&message, options.clone()).await?;
            if answer == DEFAULTS && options.contains(&answer) {
                return Ok(defaults);
            }
            if !answer.eq_ignore_ascii_case(&options[0]) && truth(&answer) != Some(true) {
                return Err("decline");
            }
        }
        let lead = if fields.len() == 1 {
            format!("{message}\n")
        } else {
            String::new()
        };
        let mut content = Map::new();
        for (name, field) in fields {
            content.extend(
                self.field(&lead, name, field, is_required(name))
                    .await?
                    .map(|value| (name.clone(), value)),
            );
        }
        Ok(content)
    }

    async fn field(
        &self,
        lead: &str,
        name: &str,
        field: &Value,
        required: bool,
    ) -> Result<Option<Value>, Refusal> {
        let choices = choices(field);
        let labels: Vec<String> = choices.iter().map(|(label, _)| label.clone()).collect();
        let about = [
            field["title"].as_str().or(Some(name)),
            field["description"].as_str(),
        ];
        let mut question = shortened(
            &about.into_iter().flatten().collect::<Vec<_>>().join(": "),
            600,
        );
        let mut options = labels.clone();
        if field["type"] == "array" || labels.len() > BUTTONS {
            let how_many = if field["type"] == "array" {
                "Any of, with commas"
            } else {
                "One of"
            };
            question += &format!("\n{how_many}: {}", shortened(&labels.join(", "), 1200));
            options.clear();
        }
        let usual = field.get("default").map(|value| {
            let label = choices
                .iter()
                .find(|(_, choice)| choice == value)
                .map(|(label, _)| label.clone());
            (
                format!(
                    "The default, {}",
                    shortened(&label.unwrap_or_else(|| words(value)), 60)
                ),
                value,
            )
        });
        options.extend(usual.iter().map(|(label, _)| label.clone()));
        options.extend((!required).then(|| SKIP.to_owned()));
        options.push(DECLINE.into());
        // At a terminal, a number would choose among the options.
        if labels.is_empty() && matches!(field["type"].as_str(), Some("number" | "integer")) {
            question += &format!(
                "\nA number, or write: {}",
                std::mem::take(&mut options).join(" / ")
            );
        }

        let mut complaint = String::new();
        for _ in 0..ATTEMPTS {
            let answer = self
                .ask(&format!("{lead}{complaint}{question}"), options.clone())
                .await?;
            match &usual {
                Some((label, value)) if label.eq_ignore_ascii_case(&answer) => {
                    return Ok(Some((*value).clone()));
                }
                _ if answer.eq_ignore_ascii_case(SKIP) && !required => return Ok(None),
                _ => {}
            }
            let value = typed(&answer, field, &choices);
            let checking = jsonschema::options()
                .should_validate_formats(true)
                .build(field);
            match checking
                .ok()
                .and_then(|check| check.validate(&value).err().map(|fault| fault.to_string()))
            {
                Some(fault) => {
                    complaint = format!("That will not do: {}.\n", shortened(&fault, 200))
                }
                None => return Ok(Some(value)),
            }
        }
        Err("cancel")
    }

    async fn ask(&self, question: &str, options: Vec<String>) -> Result<String, Refusal> {
        let nested = self.cx.nested().map_err(|_| "cancel")?;
        let question = format!(
            "The MCP server {} asks, and will get your answer:\n{question}",
            self.server
        );
        let id = format!(
            "{}-{}",
            self.cx.origin().call,
            self.asked.fetch_add(1, Ordering::Relaxed) + 1
        );
        let call = Call::new(id, ASK, json!({ "question": question, "options": options }));
        let outcome = nested
            .registry
            .clone()
            .also(ASK)
            .call(&nested.session, &call)
            .await;
        match outcome
            .as_ref()
            .ok()
            .and_then(|outcome| outcome.data["answer"].as_str())
            .map(str::trim)
        {
            Some(answer) if answer.eq_ignore_ascii_case(DECLINE) => Err("decline"),
            Some(answer) => Ok(answer.to_owned()),
            None => Err("cancel"),
        }
    }
}

fn words(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

fn truth(answer: &str) -> Option<bool> {
    match answer.to_lowercase().as_str() {
        "yes" | "y" | "true" => Some(true),
        "no" | "n" | "false" => Some(false),
        _ => None,
    }
}

/// Each with its label, in any of the three ways in which the protocol has written them.
fn choices(field: &Value) -> Vec<(String, Value)> {
    if field["type"] == "boolean" {
        return vec![("Yes".into(), true.into()), ("No".into(), false.into())];
    }
    let field = field.get("items").unwrap_or(field);
    let list = |key: &str| items(&field[key]).iter();
    let labelled = |label: &Value, value: &Value| {
        let label = shortened(label.as_str().unwrap_or(&words(value)), 80);
        (
            if label.is_empty() {
                "(empty)".into()
            } else {
                label
            },
            value.clone(),
        )
    };
    let titled = list("oneOf")
        .chain(list("anyOf"))
        .map(|choice| labelled(&choice["title"], &choice["const"]));
    titled
        .chain(
            list("enum")
                .enumerate()
                .map(|(at, value)| labelled(&field["enumNames"][at], value)),
        )
        .collect()
}

/// An answer that is not of the field's type stays text, for the check to refuse.
fn typed(answer: &str, field: &Value, choices: &[(String, Value)]) -> Value {
    let chosen = |text: &str| {
        let choice = choices
            .iter()
            .find(|(label, _)| label.eq_ignore_ascii_case(text.trim()));
        choice.map_or_else(|| text.trim().into(), |(_, value)| value.clone())
    };
    match field["type"].as_str() {
        Some("array") => answer.split(',').map(chosen).collect(),
        Some("boolean") => truth(answer).map_or_else(|| answer.into(), Value::Bool),
        Some("number" | "integer") => {
            serde_json::from_str(answer).unwrap_or_else(|_| answer.into())
        }
        _ => chosen(answer),
    }
}
