//! Callbacks, for a program that embeds the agent.

use std::time::Duration;

use deskhand_protocol::{Ending, Outcome, Reply, ToolCall};

/// Called on the agent's own task, so each should return quickly.
pub trait Observer: Send + Sync {
    fn run_started(&self, _run: &str) {}

    fn run_ended(&self, _run: &str, _ending: &Ending) {}

    /// After the step's calls.
    fn step(&self, _report: &StepReport<'_>) {}

    fn call(&self, _call: &ToolCall, _outcome: &Outcome) {}

    /// A call, a request or a check failed. The run may well go on.
    fn error(&self, _message: &str) {}
}

pub struct StepReport<'a> {
    /// Counts from 1.
    pub step: u32,
    pub reply: &'a Reply,
    pub elapsed: Duration,
}
