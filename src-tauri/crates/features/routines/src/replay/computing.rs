//! Steps that work something out: a condition, a script, or the model.

use deskhand_protocol::{Done, ToolInfo};
use deskhand_tool::{Kind, Role};
use serde_json::{Value, json};

use super::{Replay, Stop, Went};
use crate::{
    Step, answers, limits, new_reading, positions,
    record::has,
    row_options,
    template::{Values, fill, fill_text},
};

/// A text such as "no" would count as true, so only true and false will do.
pub fn holds(condition: &str, values: &Values) -> Result<bool, String> {
    let value = fill(&condition.into(), values)?;
    (value.as_bool()).ok_or(format!(
        "Its condition gives {value}, and not true or false. It is `{condition}`."
    ))
}

impl<'a> Replay<'a> {
    /// With what stops it where an expression would stop.
    pub(super) fn guarded(&self, code: &str) -> String {
        let code = row_options::guarded_script(&positions::guarded_script(code));
        let limit = |tool: ToolInfo| {
            let limit = tool
                .kinds
                .into_iter()
                .find(|(_, kind)| *kind == Kind::RowLimit)?;
            Some((tool.name, json!({ limit.0: limits::ROWS_IN_A_RESULT })))
        };
        let tools = self
            .caller
            .registry
            .names()
            .into_iter()
            .filter(|name| has(&code, name));
        let tools = tools.map(|name| self.caller.registry.declaration(&name).info.clone());
        let code = format!(
            "$unwatched({}); {code}",
            Value::from_iter(tools.filter_map(limit))
        );
        match self.routine.new_reading {
            true => code,
            false => new_reading::guarded_script(&code),
        }
    }

    /// The values reach it as variables, so none can be taken for code.
    pub(super) async fn script(&mut self, step: &'a Step, script: &str) -> Went<Value> {
        let used = self
            .progress
            .values
            .iter()
            .filter(|(name, _)| has(script, name));
        let used: Values = used.map(|(name, it)| (name.clone(), it.clone())).collect();
        let code = format!("$given({}); {}", Value::from(used), self.guarded(script));
        self.announce(step, has(script, "tools")).await?;
        let tool = self
            .caller
            .registry
            .with_role(Role::Scripts)
            .unwrap_or_default();
        let outcome = self.caller.whole(tool, json!({ "code": code })).await?;
        let mut outcome = Stop::unless_ok(outcome).map_err(|Stop(status, why)| {
            match why.lines().last().filter(|it| it.starts_with("TypeError")) {
                Some(error) => Stop(status, format!("Its script missed something in the data, as when a column has another name. The error is `{error}`.")),
                None => Stop(status, why),
            }
        })?;
        if outcome.done == Some(Done::Refused) {
            return Err(outcome.text.into());
        }
        self.said = outcome.text;
        Ok(outcome.data["value"].take())
    }

    pub(super) async fn by_model(&mut self, step: &'a Step, task: &str) -> Went<Value> {
        let task = fill_text(task, &self.progress.values, str::to_owned)?;
        if let Some(kind) = &step.answer {
            let asking = answers::ask(self.watcher, &task, kind);
            let answer = self.caller.unless_stopped(asking).await??;
            self.said = crate::template::words(&answer);
            return Ok(answer);
        }
        self.announce(step, true).await?;
        let tool = self
            .caller
            .registry
            .with_role(Role::Delegates)
            .unwrap_or_default();
        let task = json!({ "agent": "tool_calling", "task": task });
        self.progress.did.extend(self.caller.take_changes());
        let outcome = self.caller.make(tool, task).await?;
        let changes = self.caller.take_changes();
        if step.expect.change && changes.is_empty() {
            return Err(format!("The assistant changed nothing. It said: {}", outcome.text).into());
        }
        self.progress.did.extend(changes);
        self.said.clone_from(&outcome.text);
        Ok(outcome.data["answer"].clone())
    }
}
