//! Noticing that a model goes round in circles.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hash, Hasher},
};

use deskhand_protocol::{Outcome, ToolCall};
use deskhand_tool::limits::{CALLS_IN_A_ROUND, IDENTICAL_CALLS_IN_A_ROW};
use serde_json::Value;

/// The latest calls, newest first.
#[derive(Default)]
pub(crate) struct Repeats(VecDeque<Made>);

#[derive(PartialEq)]
struct Made {
    call: (String, Value),
    result: u64,
}

impl Repeats {
    pub fn note(&mut self, call: &ToolCall, outcome: &Outcome) {
        let mut result = DefaultHasher::new();
        outcome.text.hash(&mut result);
        outcome
            .images
            .iter()
            .for_each(|image| image.blob.hash(&mut result));
        self.0.push_front(Made {
            call: identity(call),
            result: result.finish(),
        });
        self.0.truncate(CALLS_IN_A_ROUND * IDENTICAL_CALLS_IN_A_ROW);
    }

    /// How many of these calls may be made before the same one has come too often in a row. That
    /// takes no result to tell, so it holds for calls that would start together too.
    pub fn room_for(&self, calls: &[ToolCall]) -> usize {
        let mut last = self.0.front().map(|made| made.call.clone());
        let is_last = |made: &&Made| Some(&made.call) == last.as_ref();
        let mut in_a_row = self.0.iter().take_while(is_last).count();
        let too_often = calls.iter().position(|call| {
            let before = last.replace(identity(call));
            in_a_row = if before == last { in_a_row + 1 } else { 1 };
            in_a_row >= IDENTICAL_CALLS_IN_A_ROW
        });
        too_often.map_or(calls.len(), |at| at + 1)
    }

    /// The tool last called, if it ends a loop. A round of several calls is one only if the results
    /// repeat too: clicking "Next" and reading the page is how a long list is read.
    pub fn looping(&self) -> Option<String> {
        let repeats = |round: usize| {
            let length = round * IDENTICAL_CALLS_IN_A_ROW;
            let mut pairs = self.0.iter().take(length).skip(round).zip(&self.0);
            self.0.len() >= length
                && pairs.all(|(a, b)| a.call == b.call && (round == 1 || a.result == b.result))
        };
        let latest = self.0.front()?;
        (1..=CALLS_IN_A_ROUND)
            .any(repeats)
            .then(|| latest.call.0.clone())
    }
}

/// However its arguments are spaced.
fn identity(call: &ToolCall) -> (String, Value) {
    let arguments = serde_json::from_str(&call.arguments);
    let arguments = arguments.unwrap_or_else(|_| call.arguments.as_str().into());
    (call.tool.clone(), arguments)
}
