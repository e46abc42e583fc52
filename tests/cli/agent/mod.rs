//! The agent around the tools: context, scripts, sub-agents, control, memory and skills.

mod answers;
mod context;
mod control;
mod custom;
mod delegating;
mod knowledge;
mod records;
mod scripts;
mod steps;

use deskhand_kit::{
    desktop::Desktop,
    model::{Step, call},
    programs::Ran,
};
use serde_json::{Value, json};

use crate::events;

fn script(code: &str) -> Step {
    call("run_script", json!({ "code": code }))
}

fn run_script(home: &Desktop, code: &str, flags: &[&str]) -> Ran {
    let arguments = json!({ "code": code }).to_string();
    home.deskhand(&[&["call", "run_script", &arguments], flags].concat())
}

fn of_type(home: &Desktop, kind: &str) -> Vec<Value> {
    let mut all = events(home);
    all.retain(|event| event["type"] == kind);
    all
}
