//! The parts of a chat's events in which a secret can stand. Ids, names and figures are not among them.

use deskhand_protocol::{
    Authority, Download, DownloadState, Ending, Event, Live, Outcome, Reply, View,
};
use serde_json::Value;

use crate::{Context, Redactor, find};

enum Part<'a> {
    Text(&'a mut String),
    Json(&'a mut Value),
}

type Visit<'a> = &'a mut dyn FnMut(Part<'_>, Context);

impl Redactor {
    /// Adds whatever looks like a secret in what the user or the model wrote.
    pub fn learn_from(&self, event: &Event) {
        let in_text = |text: &str| find(text).iter().for_each(|it| self.add_secret(&it.value));
        match event {
            Event::UserMessage { text } | Event::Steered { text } => in_text(text),
            Event::AssistantMessage(reply) => {
                for call in &reply.calls {
                    match serde_json::from_str(&call.arguments) {
                        Ok(arguments) => self.learn(&arguments),
                        Err(_) => in_text(&call.arguments),
                    }
                }
            }
            _ => {}
        }
    }

    pub fn redact_event(&self, event: &mut Event) {
        if !self.is_empty() {
            in_event(event, &mut |part, context| self.redact_part(part, context));
        }
    }

    /// Wherever they stand, as it is for keys.
    pub fn redact_outcome(&self, outcome: &mut Outcome) {
        if !self.is_empty() {
            in_outcome(outcome, &mut |part, _| {
                self.redact_part(part, Context::Anywhere)
            });
        }
    }

    fn redact_part(&self, part: Part<'_>, context: Context) {
        match part {
            Part::Text(text) => self.redact(text, context),
            Part::Json(json) => self.redact_json(json, context),
        }
    }

    pub fn restore_event(&self, event: &mut Event) {
        if !self.is_empty() {
            in_event(event, &mut |part, _| match part {
                Part::Text(text) => self.restore(text),
                Part::Json(json) => self.restore_json(json),
            });
        }
    }

    /// A secret that is split over two pieces of a stream shows until the stored event replaces them.
    pub fn redact_live(&self, live: &mut Live) {
        let (texts, context) = match live {
            Live::Text { delta } | Live::Reasoning { delta } => (vec![delta], Context::Message),
            Live::Queued { messages } => (messages.iter_mut().collect(), Context::Message),
            Live::Asking { calls } => {
                let summaries = calls.iter_mut().map(|it| &mut it.summary);
                (summaries.collect(), Context::Arguments)
            }
            Live::Preparing { text }
            | Live::Retrying { reason: text, .. }
            | Live::DiskFull { text }
            | Live::Caution { text, .. }
            | Live::Progress { text, .. }
            | Live::Terminal { chunk: text, .. } => (vec![text], Context::Result),
            Live::Answered { .. } | Live::Paused { .. } | Live::DiskFreed => return,
        };
        texts
            .into_iter()
            .for_each(|text| self.redact(text, context));
    }
}

fn texts<'a>(all: impl IntoIterator<Item = &'a mut String>, context: Context, visit: Visit) {
    all.into_iter()
        .for_each(|text| visit(Part::Text(text), context));
}

fn in_event(event: &mut Event, visit: Visit) {
    match event {
        Event::UserMessage { text }
        | Event::Steered { text }
        | Event::Rejected { reason: text }
        | Event::TurnEnded {
            ending: Ending::Failed { message: text },
        } => texts([text], Context::Message, visit),
        Event::Note { text, shown } => {
            texts(shown.iter_mut().chain([text]), Context::Message, visit)
        }
        Event::Attached { attachments } => texts(
            attachments.iter_mut().map(|it| &mut it.text),
            Context::Message,
            visit,
        ),
        Event::AssistantMessage(reply) | Event::Planned(reply) | Event::Consulted(reply) => {
            in_reply(reply, visit)
        }
        Event::CallStarted {
            arguments,
            summary,
            allowed_by,
            ..
        } => {
            visit(Part::Json(arguments), Context::Arguments);
            texts([summary], Context::Arguments, visit);
            for authority in allowed_by {
                if let Authority::Rule { rule } = authority {
                    texts([rule], Context::Result, visit);
                }
            }
        }
        Event::CallFinished { outcome, .. } => in_outcome(outcome, visit),
        Event::Briefed { files, facts } => {
            texts(files.iter_mut().chain(facts), Context::Result, visit)
        }
        Event::Compacted(compaction) => {
            let trimmed = compaction.trimmed.iter_mut().map(|it| &mut it.text);
            texts(trimmed, Context::Result, visit);
            let opening = compaction.opening.iter_mut().map(|it| &mut it.text);
            texts(opening, Context::Message, visit);
            compaction
                .summary
                .iter_mut()
                .for_each(|reply| in_reply(reply, visit));
        }
        Event::Resumed | Event::TurnEnded { .. } => {}
    }
}

fn in_reply(reply: &mut Reply, visit: Visit) {
    texts(
        [&mut reply.text, &mut reply.reasoning],
        Context::Message,
        visit,
    );
    for call in &mut reply.calls {
        // As JSON where it is that, so that it stays so.
        let Ok(before) = serde_json::from_str::<Value>(&call.arguments) else {
            texts([&mut call.arguments], Context::Anywhere, visit);
            continue;
        };
        let mut after = before.clone();
        visit(Part::Json(&mut after), Context::Arguments);
        if after != before {
            call.arguments = after.to_string();
        }
    }
    if let Some(raw) = &mut reply.raw {
        visit(Part::Json(&mut raw.json), Context::Anywhere);
    }
}

fn in_outcome(outcome: &mut Outcome, visit: Visit) {
    // What comes from no page, file or program is words, such as the user's answer to a question.
    let context = match outcome.outside || outcome.private || outcome.trace.is_some() {
        true => Context::Result,
        false => Context::Message,
    };
    texts([&mut outcome.summary, &mut outcome.text], context, visit);
    texts(&mut outcome.rights, Context::Result, visit);
    let sources = outcome.sources.iter_mut();
    texts(
        sources.flat_map(|it| [&mut it.title, &mut it.url]),
        Context::Result,
        visit,
    );
    match &mut outcome.view {
        Some(View::Text { text } | View::Edits { text } | View::Diff { diff: text }) => {
            texts([text], context, visit)
        }
        Some(View::Terminal {
            command, output, ..
        }) => {
            texts([command], Context::Arguments, visit);
            texts([output], context, visit);
        }
        Some(View::Table { headers, rows }) => {
            texts(rows.iter_mut().flatten().chain(headers), context, visit)
        }
        None => {}
    }
    visit(Part::Json(&mut outcome.data), context);
    let seen = outcome.trace.iter_mut().flat_map(|it| it.texts_mut());
    texts(seen, Context::Result, visit);
    for Download { name, state } in &mut outcome.downloads {
        texts([name], context, visit);
        if let DownloadState::Saved(path) = state {
            texts([path], context, visit);
        }
    }
}
