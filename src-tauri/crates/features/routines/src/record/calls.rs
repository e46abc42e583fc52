//! The calls of a chat that worked.

use std::{collections::HashMap, sync::Arc};

use deskhand_outline::{Outline, Trace};
use deskhand_protocol::{Done, Entry, Event, Outcome};
use deskhand_tool::{Declaration, Gesture, Group, Kind, Registry, Role};
use serde_json::{Map, Value};

use crate::row_options;

#[derive(Debug, Clone)]
pub struct Call {
    pub tool: String,
    pub declared: Arc<Declaration>,
    pub arguments: Map<String, Value>,
    pub outcome: Outcome,
    pub trace: Trace,
    pub before: Outline,
    /// Where it showed something new.
    pub after: Option<Outline>,
    /// The address of the page as the call began.
    pub page: String,
    /// The calls of a script that is itself a step.
    pub inner: Vec<Call>,
    /// It was refused, or a later call did it over, so a routine need not make it.
    pub is_void: bool,
}

impl Call {
    pub fn role(&self) -> Role {
        self.declared.role(&self.arguments)
    }

    pub fn gesture(&self) -> Option<Gesture> {
        match self.role() {
            Role::Operates(gesture) => Some(gesture),
            _ => None,
        }
    }

    pub fn is_in_browser(&self) -> bool {
        self.declared.is_in(Group::Browser)
    }

    /// Its argument of this kind.
    pub fn argument(&self, kind: Kind) -> Option<&Value> {
        self.declared.given(kind, &self.arguments).next()
    }

    pub fn path(&self) -> Option<String> {
        self.argument(Kind::Path).map(crate::template::words)
    }

    /// The line of its `nth` target in `before`.
    pub fn target(&self, nth: usize) -> Option<usize> {
        self.before.position((*self.trace.refs.get(nth)?)?)
    }

    pub fn app(&self) -> Option<&str> {
        self.outcome.data["app"]
            .as_str()
            .filter(|_| self.trace.window.is_some())
    }

    /// It left the page that it began on.
    pub fn moved(&self) -> bool {
        let url = self.outcome.data["url"].as_str();
        url.is_some_and(|url| page_of(url) != page_of(&self.page))
    }

    /// As later steps see it.
    pub fn result(&self) -> Value {
        crate::replay::result_of(&self.outcome)
    }
}

/// An address without its place in the page.
pub fn page_of(url: &str) -> &str {
    url.split('#').next().unwrap_or_default()
}

struct Made<'a> {
    id: &'a str,
    tool: &'a str,
    arguments: &'a Value,
    outcome: Option<&'a Outcome>,
}

/// In order. Also says how many calls the chat made in all.
pub fn of(entries: &[Entry], registry: &Registry) -> (Vec<Call>, usize) {
    let mut inside: HashMap<Option<&str>, Vec<Made>> = HashMap::new();
    let mut made = 0;
    for entry in entries {
        let siblings = inside.entry(entry.parent.as_deref()).or_default();
        match &entry.event {
            Event::CallStarted {
                call,
                tool,
                arguments,
                ..
            } => siblings.push(Made {
                id: call,
                tool,
                arguments,
                outcome: None,
            }),
            Event::CallFinished { call, outcome, .. } => {
                made += usize::from(entry.parent.is_none());
                if let Some(started) = siblings.iter_mut().rfind(|made| made.id == call) {
                    started.outcome = Some(outcome);
                }
            }
            _ => {}
        }
    }
    let mut calls = Vec::new();
    add(None, &mut inside, registry, &mut calls);
    let mut page = String::new();
    for call in calls.iter_mut().filter(|call| call.is_in_browser()) {
        let now = call.outcome.data["url"]
            .as_str()
            .unwrap_or(&page)
            .to_owned();
        call.page = std::mem::replace(&mut page, now);
    }
    let mut calls = super::pages::join(calls);
    super::forms::mark_the_void(&mut calls);
    (calls, made)
}

/// Each list is taken out as it is read, so a journal that nests a call in itself cannot loop.
fn add<'a>(
    parent: Option<&'a str>,
    inside: &mut HashMap<Option<&'a str>, Vec<Made<'a>>>,
    registry: &Registry,
    calls: &mut Vec<Call>,
) {
    for Made {
        id,
        tool,
        arguments,
        outcome,
    } in inside.remove(&parent).unwrap_or_default()
    {
        let named = inside
            .get(&Some(id))
            .into_iter()
            .flatten()
            .filter_map(|it| {
                let named = it.outcome?.data.get(deskhand_table::NAMED_ROWS)?;
                Some((&it.arguments["options"], named))
            });
        let (named, mut inner) = (Vec::from_iter(named), Vec::new());
        add(Some(id), inside, registry, &mut inner);
        let role = registry.role(tool);
        // With the calls inside it: another routine's have no trace, and lack its secrets.
        if matches!(role, Role::Bookkeeping(_)) {
            continue;
        }
        // A form that was filled in only in part has kept that part.
        let has_filled = |it: &Outcome| {
            role == Role::Operates(Gesture::Fill)
                && it.trace.as_ref().is_some_and(|it| it.refs.len() > 1)
        };
        let is_whole = |it: &Outcome| role != Role::Scripts || it.done != Some(Done::Refused);
        let Some(outcome) = outcome.filter(|it| it.is_ok() && is_whole(it) || has_filled(it))
        else {
            // What a script did before it failed is done, and the chat went on from there.
            calls.extend(inner);
            continue;
        };
        // A script's refs will not be the same again, so its calls stand in for it.
        let names_refs = inner.iter().any(|call| {
            let text = Value::from(call.arguments.clone()).to_string();
            let refs = call
                .trace
                .refs
                .iter()
                .flatten()
                .map(|reference| format!("e{reference}"));
            refs.into_iter().any(|reference| {
                text.contains(&reference) && super::texts::has(&arguments.to_string(), &reference)
            })
        });
        // Nor can a password be taken out of code.
        let types_password = inner.iter().any(|call| {
            (0..call.trace.refs.len())
                .filter_map(|nth| call.target(nth))
                .any(|at| call.before.lines[at].node.has("password"))
        });
        if role == Role::Delegates || names_refs || types_password {
            calls.extend(inner);
        } else {
            let mut outcome = outcome.clone();
            outcome
                .rights
                .extend(inner.iter().flat_map(|call| call.outcome.rights.clone()));
            let mut call = call(tool, arguments, outcome, registry);
            if role == Role::Scripts {
                call.inner = inner;
            }
            let script = call.declared.parameter(Kind::Script);
            if let Some(Value::String(code)) = script.and_then(|it| call.arguments.get_mut(it))
                && let Some(named) = row_options::with_rows_named(code, &named)
            {
                *code = named;
            }
            calls.push(call);
        }
    }
}

fn call(tool: &str, arguments: &Value, mut outcome: Outcome, registry: &Registry) -> Call {
    super::upgrade::upgrade(&mut outcome);
    let (trace, mut declared) = (
        *outcome.trace.take().unwrap_or_default(),
        registry.declaration(tool),
    );
    // Its server need not be at hand when the chat is saved.
    if declared.info.kinds.is_empty() {
        Arc::make_mut(&mut declared).info.kinds = std::mem::take(&mut outcome.kinds);
    }
    let mut arguments = arguments.as_object().cloned().unwrap_or_default();
    arguments.retain(|_, value| !value.is_null());
    let named = outcome
        .data
        .as_object_mut()
        .and_then(|data| data.remove(deskhand_table::NAMED_ROWS));
    if let (Some(Value::Object(named)), Some(Value::Object(options))) =
        (named, arguments.get_mut("options"))
    {
        row_options::name_rows(options, named);
    }
    Call {
        tool: tool.into(),
        arguments: declared.without_reason(arguments),
        declared,
        outcome,
        before: Outline::parse(&trace.before),
        after: Some(Outline::parse(&trace.after)).filter(|after| !after.lines.is_empty()),
        trace,
        page: String::new(),
        inner: Vec::new(),
        is_void: false,
    }
}
