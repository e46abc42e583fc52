//! A history as one text, for a request that asks about it: for a summary, or a plan.

use crate::{Message, history::History};

/// Below this a result says nothing, and leaving out whole steps is better.
const LEAST_BYTES: usize = 160;

/// Within `room` bytes. The long parts are shortened first, and then the oldest steps go.
pub(crate) fn retell(messages: &[Message], room: usize) -> String {
    let mut parts: Vec<(String, &str)> = Vec::new();
    for message in messages {
        match message {
            Message::User(text) => parts.push(("User".into(), text)),
            Message::Assistant(reply) => {
                parts.push(("Assistant".into(), &reply.text));
                let calls = reply.calls.iter();
                parts.extend(
                    calls.map(|call| (format!("Call {}", call.tool), call.arguments.as_str())),
                );
            }
            Message::Results(all) => parts.extend(all.iter().map(|result| {
                let label = if result.is_error { "Error" } else { "Result" };
                (label.into(), result.text.as_str())
            })),
        }
    }
    parts.retain(|(_, text)| !text.trim().is_empty());
    let Some(((label, first), rest)) = parts.split_first() else {
        return String::new();
    };
    // It holds the task, and the summary of all before.
    let first = format!("{label}: {}\n", ends(first, room / 2));
    let room = room.saturating_sub(first.len());
    let size = |(label, text): &(String, &str), most: usize| label.len() + text.len().min(most) + 3;
    let mut most = room;
    while most > LEAST_BYTES && rest.iter().map(|part| size(part, most)).sum::<usize>() > room {
        most = most / 4 * 3;
    }
    let lines = rest
        .iter()
        .map(|(label, text)| format!("{label}: {}\n", ends(text, most)));
    first + &latest(lines.collect(), room)
}

/// What was done, a line for each call, where no model can say it better.
pub(crate) fn digest(history: &History, messages: &[Message], room: usize) -> String {
    let line = |result: &crate::ToolResult| {
        let (_, summary) = history.calls.get(&result.call)?;
        let failed = if result.is_error { " (failed)" } else { "" };
        Some(format!("- {summary}{failed}\n"))
    };
    let earlier = ends(&history.summary, room / 2);
    let lines = messages.iter().flat_map(Message::results).filter_map(line);
    let lines = latest(lines.collect(), room.saturating_sub(earlier.len()));
    format!("{earlier}\n{lines}").trim().to_owned()
}

fn latest(lines: Vec<String>, room: usize) -> String {
    let mut used = 0;
    let last_left_out = lines.iter().rposition(|line| {
        used += line.len();
        used > room
    });
    match last_left_out {
        Some(at) => format!(
            "[Earlier steps are left out.]\n{}",
            lines[at + 1..].concat()
        ),
        None => lines.concat(),
    }
}

/// The start and the end of a text, together within `room` bytes.
pub(crate) fn ends(text: &str, room: usize) -> String {
    const GAP: &str = " […] ";
    if text.len() <= room {
        return text.to_owned();
    }
    let room = room.saturating_sub(GAP.len());
    let head = text.floor_char_boundary(room / 4 * 3);
    let tail = text.ceil_char_boundary(text.len() - room / 4);
    format!("{}{GAP}{}", &text[..head], &text[tail..])
}
