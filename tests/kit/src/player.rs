//! A scripted model that looks before it acts, and takes its refs from what it sees.

use serde_json::{Value, json};

use crate::model::{ScriptedModel, Step, call, decide, say};

#[derive(Default)]
pub struct Player(Vec<Step>);

impl Player {
    pub fn call(mut self, tool: &str, arguments: Value) -> Self {
        self.0.push(call(tool, arguments));
        self
    }

    pub fn visit(self, url: &str) -> Self {
        self.call("browser_visit", json!({ "url": url }))
    }

    /// Acts on the `nth` line of the outline that has `label`, such as `button "Pay"`.
    pub fn on(self, tool: &'static str, (label, nth): (&str, usize), mut arguments: Value) -> Self {
        let look = if tool.starts_with("browser_") {
            "browser_snapshot"
        } else {
            "desktop_snapshot"
        };
        let (mut player, label) = (self.call(look, json!({})), label.to_owned());
        player.0.push(decide(move |seen| {
            let outline = seen.last_result();
            let line = outline
                .lines()
                .filter(|line| line.contains(&label) && line.contains(" [e"))
                .nth(nth);
            let Some((_, rest)) = line.and_then(|line| line[line.find(&label)?..].split_once(" ["))
            else {
                return say(&format!("There is no {label} in {outline}"));
            };
            arguments["ref"] = rest.split_once(']').unwrap().0.into();
            call(tool, arguments)
        }));
        player
    }

    pub fn click(self, label: &str) -> Self {
        self.on("browser_click", (label, 0), json!({}))
    }

    pub fn write(self, label: &str, text: &str) -> Self {
        self.on("browser_type", (label, 0), json!({ "text": text }))
    }

    pub fn steps(mut self) -> Vec<Step> {
        self.0.push(say("Done."));
        self.0
    }

    pub fn model(self) -> ScriptedModel {
        ScriptedModel::start(self.steps())
    }
}
