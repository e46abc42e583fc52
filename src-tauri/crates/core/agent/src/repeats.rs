//! Noticing that a model goes round in circles.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hash, Hasher},
};

use deskhand_outline::keys::Chord;
use deskhand_protocol::{Outcome, ToolCall};
use deskhand_tool::{Gesture, Kind, Registry, Role};
use serde_json::Value;

use crate::limits::{CALLS_IN_A_ROUND, IDENTICAL_CALLS_IN_A_ROW};

/// The latest calls, newest first.
#[derive(Default)]
pub(crate) struct Repeats(VecDeque<Made>);

#[derive(PartialEq)]
struct Made {
    call: Identity,
    result: u64,
}

/// A call, however its arguments are spaced and whatever reason it gives.
#[derive(Clone, PartialEq)]
pub(crate) struct Identity {
    tool: String,
    arguments: Value,
    /// Such a call is repeated to get somewhere. Any other may order or send again each time, so a
    /// new result is no excuse for it.
    only_moves: bool,
}

impl Identity {
    pub fn of(call: &ToolCall, registry: &Registry) -> Self {
        let declared = registry.declaration(&call.tool);
        let arguments: Value = match serde_json::from_str(&call.arguments) {
            Ok(arguments) => declared.without_reason(arguments).into(),
            Err(_) => call.arguments.as_str().into(),
        };
        let keys = (arguments.as_object()).and_then(|all| declared.given(Kind::Keys, all).next());
        let chords = Chord::parse_all(keys.and_then(Value::as_str).unwrap_or_default());
        Self {
            tool: call.tool.clone(),
            only_moves: declared.info.role == Role::Operates(Gesture::Scroll)
                || matches!(&chords[..], [only] if only.only_moves()),
            arguments,
        }
    }
}

impl Repeats {
    pub fn note(&mut self, call: &Identity, outcome: &Outcome) {
        let mut result = DefaultHasher::new();
        outcome.text.hash(&mut result);
        outcome
            .images
            .iter()
            .for_each(|image| image.blob.hash(&mut result));
        self.0.push_front(Made {
            call: call.clone(),
            result: result.finish(),
        });
        self.0.truncate(CALLS_IN_A_ROUND * IDENTICAL_CALLS_IN_A_ROW);
    }

    /// How many of these calls may be made before the same one has come too often in a row. That
    /// takes no result to tell, so it holds for calls that would start together too.
    pub fn room_for(&self, calls: &[Identity]) -> usize {
        let mut last = self.0.front().map(|made| made.call.clone());
        let is_last = |made: &&Made| Some(&made.call) == last.as_ref();
        let mut in_a_row = self.0.iter().take_while(is_last).count();
        let too_often = calls.iter().position(|call| {
            let before = last.replace(call.clone());
            in_a_row = if before == last { in_a_row + 1 } else { 1 };
            in_a_row >= IDENTICAL_CALLS_IN_A_ROW && !call.only_moves
        });
        too_often.map_or(calls.len(), |at| at + 1)
    }

    /// The tool last called, if it ends a loop. A round of several calls is one only if the results
    /// repeat too: clicking "Next" and reading the page is how a long list is read.
    pub fn looping(&self) -> Option<String> {
        let latest = self.0.front()?;
        let repeats = |round: usize| {
            let any_result = round == 1 && !latest.call.only_moves;
            let length = round * IDENTICAL_CALLS_IN_A_ROW;
            let mut pairs = self.0.iter().take(length).skip(round).zip(&self.0);
            self.0.len() >= length
                && pairs.all(|(a, b)| a.call == b.call && (any_result || a.result == b.result))
        };
        (1..=CALLS_IN_A_ROUND)
            .any(repeats)
            .then(|| latest.call.tool.clone())
    }
}
