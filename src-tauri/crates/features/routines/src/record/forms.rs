//! Fields that calls set, and which of those calls a later one made needless.

use deskhand_outline::{Node, Outline};
use deskhand_protocol::Done;
use deskhand_tool::{Declaration, Gesture, Kind, Role};
use serde_json::{Map, Value};

use super::calls::Call;
use crate::template::words;

const BOXES: &[&str] = &["checkbox", "switch"];

pub fn is_a_box(role: &str) -> bool {
    BOXES.contains(&role)
}

/// What the control holds, as a step would give it.
pub fn shown(node: &Node) -> Value {
    match is_a_box(&node.role) {
        true => node.has("checked").into(),
        false => node.value.clone().unwrap_or_default().into(),
    }
}

/// The same for all that would leave a field the same.
pub fn spelling(value: &Value) -> String {
    match value {
        Value::Array(items) => Vec::from_iter(items.iter().map(words)).join(", "),
        other => words(other),
    }
}

/// What a call with one target puts into it. Nothing if it does more than that, or less.
pub fn set_by<'a>(tool: &Declaration, given: &'a Map<String, Value>) -> Option<&'a Value> {
    let options = || given.values().find(|value| value.is_array());
    let value = tool.given(Kind::Content, given).next().or_else(options);
    value.filter(|_| tool.role(given) == Role::Operates(Gesture::Fill))
}

impl Call {
    /// What it put into each of its targets. Empty if it did something else.
    pub fn settings(&self) -> Vec<Value> {
        if let Some(Value::Array(fields)) = self.arguments.get("fields") {
            let value = |field: &Value| field.get("value").unwrap_or(&field["text"]).clone();
            return fields.iter().map(value).collect();
        }
        let is_box = |at: usize| is_a_box(&self.before.lines[at].node.role);
        match (self.gesture(), &self.trace.states) {
            (Some(Gesture::Click), Some(states)) if self.target(0).is_some_and(is_box) => {
                vec![states.iter().any(|it| it == "checked").into()]
            }
            _ => Vec::from_iter(set_by(&self.declared, &self.arguments).cloned()),
        }
    }

    /// What tells its `nth` target from others, also once the page has been loaded again.
    fn control(&self, nth: usize) -> Option<String> {
        let at = self.target(nth)?;
        let (node, around) = (&self.before.lines[at].node, self.before.surroundings(at));
        let is_twin = |other: &&Node| (&other.role, &other.name) == (&node.role, &node.name);
        let earlier = self.before.nodes().take(at).filter(is_twin).count();
        let row = around.cells.first().filter(|_| !around.headers.is_empty());
        Some(format!("{} {} {earlier} {row:?}", node.role, node.name))
    }

    /// The site would not take it, so it changed nothing there.
    fn was_refused(&self) -> bool {
        self.outcome.done == Some(Done::Refused) && self.settings().is_empty()
    }

    fn keep_fields(&mut self, is_kept: &[bool]) {
        let mut kept = is_kept.iter();
        self.trace.refs.retain(|_| kept.next() != Some(&false));
        let mut kept = is_kept.iter();
        if let Some(Value::Array(fields)) = self.arguments.get_mut("fields") {
            fields.retain(|_| kept.next() != Some(&false));
        }
        self.is_void = !is_kept.contains(&true);
    }
}

/// Marks what was written over, typed over or refused, and keeps of a failed fill what it did set.
pub fn mark_the_void(calls: &mut [Call]) {
    // From the end: the controls that the same form sets later, and the next call that acts.
    let (mut set_later, mut next) = (Vec::<String>::new(), None::<usize>);
    let mut sent_by = None;
    for at in (0..calls.len()).rev() {
        let (call, later) = (&calls[at], next.map(|next| &calls[next]));
        let count = call.settings().len();
        if call.role().is_read_only() || call.gesture() == Some(Gesture::Wait) {
            // A read may have been of what was just written.
            next = next.filter(|_| call.is_in_browser() || call.app().is_some());
            continue;
        }
        if count > 0 {
            let took = |nth: usize| call.outcome.is_ok() || has_changed(call, nth, later);
            let is_kept =
                |nth| took(nth) && !call.control(nth).is_some_and(|it| set_later.contains(&it));
            let is_kept: Vec<bool> = (0..count).map(is_kept).collect();
            set_later.extend(
                (0..count)
                    .filter(|nth| is_kept[*nth])
                    .filter_map(|nth| call.control(nth)),
            );
            calls[at].keep_fields(&is_kept);
        } else if call.was_refused() && call.gesture() == Some(Gesture::Submit) {
            let is_redone = call.control(0).is_some_and(|it| set_later.contains(&it));
            calls[at].is_void =
                is_redone || later.is_some_and(|it| it.control(0) == calls[at].control(0));
            (calls[at].arguments).retain(|_, value| *value != true);
        } else if call.was_refused()
            && (!call.trace.complaints.is_empty()
                || call.control(0).is_some() && sent_by == call.control(0)
                || !call.is_in_browser() && later.is_some_and(|it| it.tool == call.tool)
                || call.gesture() == Some(Gesture::Visit) && later.is_some())
        {
            calls[at].is_void = true;
        } else {
            let writes_again = |it: &Call| it.role() == Role::Writes && it.path() == call.path();
            let is_void = call.role() == Role::Writes && later.is_some_and(writes_again);
            sent_by = call.control(0);
            set_later.clear();
            calls[at].is_void = is_void;
        }
        next = Some(at);
    }
}

/// Going by what the next action met.
fn has_changed(call: &Call, nth: usize, later: Option<&Call>) -> bool {
    let value = |outline: &Outline| {
        let at = outline.position((*call.trace.refs.get(nth)?)?)?;
        Some(shown(&outline.lines[at].node))
    };
    let now = later.and_then(|later| value(&later.before));
    now.is_none() || now != value(&call.before)
}
