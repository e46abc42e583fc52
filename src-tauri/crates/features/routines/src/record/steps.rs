//! One call as one step, with all of its values still as they were.

use std::path::Path;

use deskhand_protocol::{Done, DownloadState};
use deskhand_tool::{Gesture, Kind, Places, Role};
use serde_json::Value;

use super::{
    calls::Call,
    draft::{Draft, Line, Origin},
    outcomes, targets,
    texts::{self, Context},
};
use crate::{
    Step,
    format::{Field, Lacks, Unsettled},
    pattern::exactly,
    reading::open_dialog,
    template::{expression, literal},
};

pub fn add_all(draft: &mut Draft) {
    for (at, call) in draft.calls.iter().enumerate() {
        if call.role() == Role::Looks || call.is_void {
            continue;
        }
        let mut step = raw(call, draft.source.places);
        if !aim(&mut step, call, draft) {
            step = by_model(call);
        }
        let earlier = &draft.calls[..at];
        match call.gesture() {
            Some(Gesture::AnswerDialog) => {
                let asked = earlier
                    .iter()
                    .rev()
                    .find_map(|call| call.outcome.data["dialog"]["message"].as_str());
                step.dialog = asked.map(exactly);
            }
            // An id lasts only as long as its window.
            Some(Gesture::Wait) if !call.is_in_browser() && step.with.contains_key("text") => {
                step.with.extend(
                    earlier
                        .iter()
                        .rev()
                        .find_map(Call::app)
                        .map(|app| ("window".into(), app.into())),
                );
            }
            // A file chooser is a dialog inside another, and a target names only the inner one.
            _ if call.app().is_some() => {
                // The step names its window by itself, and sets a tick that the chat flipped.
                step.with.shift_remove("window");
                if let Some(ticked) = call.outcome.data.get("checked") {
                    step.with.insert("checked".into(), ticked.clone());
                }
                let open = open_dialog(&call.before).as_deref().map(exactly);
                let named = step.locators().next().and_then(|on| on.dialog.clone());
                step.dialog = open.filter(|open| Some(open) != named.as_ref());
            }
            _ => {}
        }
        if step.model.is_none() {
            step.expect = outcomes::expected(draft.calls, at, step.on.as_ref());
        }
        escape(&mut step);
        if step.model.is_none() {
            place(draft, at, &mut step);
        }
        add(draft, Line::new(step, at));
    }
}

/// A call that has no target.
pub fn plain(call: &Call, places: &Places) -> Step {
    let mut step = raw(call, places);
    escape(&mut step);
    step
}

/// Paths in the workspace become relative, so that the routine can run in another.
fn raw(call: &Call, places: &Places) -> Step {
    let mut step = Step {
        tool: Some(call.tool.clone()),
        declared: call.declared.clone(),
        with: call.arguments.clone(),
        ..Step::default()
    };
    // A limit that was not reached was the model's guess at "all".
    let limit = call.declared.parameter(Kind::RowLimit);
    if let Some(limit) = limit.filter(|_| call.outcome.done != Some(Done::Part)) {
        step.with.shift_remove(limit);
    }
    texts::each_value(&mut step, |value, _, path| {
        let kind = texts::kind(&call.declared, path);
        let is_path = matches!(kind, Some(Kind::Path | Kind::Destination));
        let inside = value
            .as_str()
            .and_then(|text| Path::new(text).strip_prefix(&places.workspace).ok());
        if let Some(inside) = inside.filter(|_| is_path) {
            *value = Some(inside.to_string_lossy())
                .filter(|it| !it.is_empty())
                .unwrap_or(".".into())
                .into();
        }
    });
    step
}

fn escape(step: &mut Step) {
    texts::each_value(step, |value, _: Context, _| {
        if let Value::String(text) = value {
            *text = literal(text);
        }
    });
}

/// Names the targets. Says whether it can be repeated without a model.
fn aim(step: &mut Step, call: &Call, draft: &Draft) -> bool {
    let locator = |nth: usize| {
        Some(targets::describe(
            &call.before,
            call.target(nth)?,
            draft.chat,
        ))
    };
    if call.arguments.contains_key("fields") && !call.trace.refs.is_empty() {
        let given = call
            .arguments
            .get("fields")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let field = |(nth, field): (usize, &Value)| {
            let value = field.get("value").or(field.get("text"))?.clone();
            Some(Field {
                on: locator(nth)?,
                value,
            })
        };
        let Some(fields) = given.enumerate().map(field).collect() else {
            return call.arguments["fields"]
                .as_array()
                .into_iter()
                .flatten()
                .all(|field| field.get("ref").is_none());
        };
        step.fields = fields;
        step.with.shift_remove("fields");
        return true;
    }
    if call.gesture() == Some(Gesture::Type) && call.trace.refs.is_empty() {
        let is_field = |line: &deskhand_outline::Line| {
            line.node.has("focused") && line.node.role == "textbox" && !line.node.has("readonly")
        };
        let focused = call.before.lines.iter().position(is_field);
        step.on = focused.map(|at| targets::describe(&call.before, at, draft.chat));
    }
    for (nth, prefix) in ["", "to_"]
        .into_iter()
        .enumerate()
        .take(call.trace.refs.len())
    {
        let [reference, selector, x, y] =
            ["ref", "selector", "x", "y"].map(|key| format!("{prefix}{key}"));
        let given = |key: &String| call.arguments.contains_key(key);
        let by_name = ["on", "to"][nth].to_owned();
        let is_named = given(&reference) || given(&selector) || given(&by_name);
        // A point on a drawing, or in something without a name, means that very point.
        let is_whole = |it: &crate::Locator| {
            is_named || !given(&x) || !it.name.is_empty() && it.role != "canvas"
        };
        // A name says what was meant, and a position does not.
        let is_as_good = |it: &crate::Locator| it.nth.is_none() || !given(&by_name);
        // Words that were read from pixels may be misread, or be another's next time.
        let is_legible = |it: &crate::Locator| {
            let is_plain = it
                .name
                .chars()
                .all(|it| it.is_alphabetic() || " .".contains(it));
            call.app().is_none()
                || it.role != "text"
                || is_plain
                || draft.chat.said.covers(&it.name)
        };
        let Some(found) = locator(nth)
            .filter(is_whole)
            .filter(is_legible)
            .filter(is_as_good)
        else {
            match given(&reference) || given(&x) && !is_named {
                true => return false,
                false => continue,
            }
        };
        let offset = [x, y].into_iter().filter(|_| !is_named);
        for key in [reference, selector, by_name].into_iter().chain(offset) {
            step.with.shift_remove(&key);
        }
        *(if nth == 0 { &mut step.on } else { &mut step.to }) = Some(found);
    }
    let points = matches!(
        call.gesture(),
        Some(Gesture::Click | Gesture::Hover | Gesture::Drag | Gesture::Fill)
    );
    let is_untraced = points && call.trace.refs.is_empty() && !call.is_in_browser();
    let keeps_a_ref =
        call.declared.kind(&["ref".into()]) == Kind::Target && step.with.contains_key("ref");
    !is_untraced && !keeps_a_ref
}

fn by_model(call: &Call) -> Step {
    let reason = (call.declared.parameter(Kind::Content))
        .and_then(|name| call.arguments.get(name))
        .and_then(Value::as_str)
        .map(|text| format!(" The text was: {text}"));
    Step {
        model: Some(format!(
            "Look at what shows, then do this again: {}.{}",
            call.outcome.summary,
            reason.unwrap_or_default()
        )),
        unsettled: vec![Unsettled::about_the_step(
            Lacks::Target,
            format!(
                "The target of “{}” has no name to find it by, so only the assistant can take this step.",
                call.outcome.summary
            ),
        )],
        ..Step::default()
    }
}

/// Says which window a desktop step is in: the one that the routine opened, or else by its title.
pub fn place(draft: &mut Draft, at: usize, step: &mut Step) {
    let call = &draft.calls[at];
    let (Some(app), Some((id, title))) = (call.app(), &call.trace.window) else {
        return;
    };
    let opened =
        |call: &Call| call.gesture() == Some(Gesture::Launch) && call.outcome.data["window"] == *id;
    step.app = Some(app.into());
    step.window = Some(match draft.calls[..at].iter().rposition(opened) {
        Some(launch) => expression(&format!(
            "{}.window",
            draft.name_of(&Origin::new(launch, None))
        )),
        None if title.contains("Untitled") => {
            deskhand_outline::shape(&literal(title.trim_matches('*')))
        }
        None => literal(&exactly(title.trim_matches('*'))),
    });
}

/// A download is saved right after the step that set it off, however long the chat left it.
fn add(draft: &mut Draft, mut line: Line) {
    let mut at = draft.lines.len();
    let own = draft.calls[line.call].outcome.downloads.first();
    if let Some(name) = own
        .map(|it| &it.name)
        .filter(|_| line.step.does(Gesture::SaveDownload))
    {
        let is_its = |(at, cause): (usize, &Line)| {
            let mut sent = draft.calls[cause.call].outcome.downloads.iter();
            let waits = sent.any(|it| it.name == *name && it.state == DownloadState::Waiting);
            let is_saved =
                (draft.lines.get(at + 1)).is_some_and(|next| next.step.does(Gesture::SaveDownload));
            (waits && !is_saved).then_some(at + 1)
        };
        if let Some(after) = draft.lines.iter().enumerate().find_map(is_its) {
            at = after;
            line.step.with.shift_remove("name");
            if let Some(Value::String(path)) = line.step.with.get_mut("path") {
                *path = match path.strip_suffix(name) {
                    Some("") => "./".into(),
                    folder => folder
                        .filter(|folder| folder.ends_with('/'))
                        .unwrap_or(path)
                        .to_owned(),
                };
            }
        }
    }
    draft.lines.insert(at, line);
}
