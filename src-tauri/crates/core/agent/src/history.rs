//! The one place where the journal becomes a model's messages.

use std::{
    collections::{HashMap, HashSet},
    io::Read,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_protocol::{Attachment, Compaction, Entry, Event, Fill, ImageRef, Outcome, Reply};
use deskhand_tool::{Blobs, Keeps, LedgerError, Registry, Role, shortened};
use serde_json::Value;

use crate::{Image, Journal, Message, ToolResult, limits};

#[derive(Default)]
pub(crate) struct History {
    pub messages: Vec<Message>,
    /// For each message, the entry that began it.
    pub starts: Vec<u32>,
    /// All that the user has written, each with its entry.
    pub said: Vec<(u32, String)>,
    /// The model has not replied to the last of them.
    pub unanswered: bool,
    pub skills: Vec<String>,
    /// What it has asked the user, by call, until that is answered.
    pub questions: HashMap<String, String>,
    /// The agent's own scripts, whose calls are as much its own as any.
    pub scripts: HashSet<String>,
    /// The tool and the summary of each call that is still shown.
    pub calls: HashMap<String, (String, String)>,
    /// The latest summary, and the latest task list.
    pub summary: String,
    pub todos: String,
    /// The tools that `load_tools` has described.
    pub loaded: Vec<String>,
    /// The model that last answered, and the context as it then was.
    pub latest: Option<(String, Fill)>,
    /// In US dollars, as far as is known.
    pub spent: f64,
    /// What its own tools spent. It is not in `spent`, and is taken once it has been charged.
    pub owed: f64,
    pub seq: u32,
    pub call_ids: HashSet<String>,
}

impl History {
    pub fn catch_up(
        &mut self,
        journal: &dyn Journal,
        blobs: &dyn Blobs,
        registry: &Registry,
    ) -> Result<(), LedgerError> {
        for entry in journal.entries_after(self.seq)? {
            self.add(entry, blobs, registry);
        }
        Ok(())
    }

    /// For an event of another version: it was paid for, and its call's id is taken.
    pub fn count_in(&mut self, event: Event) {
        self.spent += event.reply().and_then(|reply| reply.cost).unwrap_or(0.0);
        if let Event::CallFinished { call, .. } = event {
            self.call_ids.insert(call);
        }
    }

    fn add(&mut self, entry: Entry, blobs: &dyn Blobs, registry: &Registry) {
        self.seq = entry.seq;
        let cost = entry.event.reply().and_then(|reply| reply.cost);
        let is_own = entry
            .parent
            .as_ref()
            .is_none_or(|call| self.scripts.contains(call));
        match entry.event {
            Event::Consulted(_) if is_own => self.owed += cost.unwrap_or_default(),
            _ => self.spent += cost.unwrap_or_default(),
        }
        match &entry.event {
            Event::CallStarted {
                call,
                tool,
                arguments,
                ..
            } if is_own => match (registry.role(tool), arguments["question"].as_str()) {
                (Role::Scripts, _) => drop(self.scripts.insert(call.clone())),
                (Role::Asks, Some(question)) => {
                    self.questions.insert(call.clone(), shortened(question, 80));
                }
                _ => {}
            },
            Event::CallFinished {
                call,
                tool,
                outcome,
            } => {
                self.call_ids.insert(call.clone());
                if is_own && outcome.is_ok() {
                    self.note_what_must_last(call, registry.role(tool), outcome);
                }
            }
            _ => {}
        }
        if entry.parent.is_some() {
            return;
        }
        match entry.event {
            Event::UserMessage { text } | Event::Steered { text } => {
                self.said.push((entry.seq, text.clone()));
                self.unanswered = true;
                self.user(text);
            }
            Event::Attached { attachments } => self.attach(attachments, blobs),
            Event::Note { text, .. } => self.user(format!("[Deskhand: {text}]")),
            Event::Rejected { reason } => self.user(format!(
                "[Deskhand: That answer was not accepted. {reason} Mend this, and answer again.]"
            )),
            Event::Planned(plan) => self.user(format!(
                "[Deskhand: This is your own plan, not the user's words. Go on with it.\n{}]",
                plan.text.trim()
            )),
            // Providers refuse a history that ends with the model's own words.
            Event::Resumed if matches!(self.messages.last(), Some(Message::Assistant(_))) => {
                self.user("Continue.".into())
            }
            Event::AssistantMessage(reply) => self.assistant(reply),
            Event::CallFinished {
                call,
                tool,
                outcome,
            } => {
                if registry.role(&tool) == Role::Bookkeeping(Keeps::Tools) {
                    let names = outcome.data["tools"].as_array().into_iter().flatten();
                    self.loaded
                        .extend(names.filter_map(Value::as_str).map(str::to_owned));
                }
                self.result(call, tool, outcome, blobs)
            }
            Event::Compacted(compaction) => self.compact(compaction),
            Event::Resumed
            | Event::Briefed { .. }
            | Event::Consulted(_)
            | Event::CallStarted { .. }
            | Event::TurnEnded { .. } => {}
        }
    }

    /// What a summary might leave out, and the model cannot do without.
    fn note_what_must_last(&mut self, call: &str, role: Role, outcome: &Outcome) {
        let text = |key: &str| outcome.data[key].as_str().map(str::to_owned);
        match role {
            Role::Bookkeeping(Keeps::Tasks) => self.todos.clone_from(&outcome.text),
            Role::Bookkeeping(Keeps::Skill) => {
                let name = text("name").filter(|name| !self.skills.contains(name));
                self.skills.extend(name);
            }
            Role::Asks => {
                let asked = self.questions.remove(call).zip(text("answer"));
                let said = asked.map(|(asked, answer)| format!("[Asked: {asked}] {answer}"));
                self.said.extend(said.map(|said| (self.seq, said)));
            }
            _ => {}
        }
    }

    /// Some servers give no ids, or start again at `call_0` in every answer. A sub-agent's calls are
    /// named after `parent`, as it cannot know which ids the others of its chat have.
    pub fn make_ids_unique(&mut self, reply: &mut Reply, parent: Option<&str>) {
        for call in &mut reply.calls {
            let mut number = self.call_ids.len();
            if parent.is_some() {
                call.id.clear();
            }
            while call.id.is_empty() || !self.call_ids.insert(call.id.clone()) {
                number += 1;
                call.id = parent.map_or(format!("call_{number}"), |id| format!("{id}-{number}"));
            }
        }
    }

    fn push(&mut self, message: Message) {
        self.messages.push(message);
        self.starts.push(self.seq);
    }

    fn user(&mut self, text: String) {
        // Many chat templates demand that the roles take turns. Attachments stay last, or they
        // could be summarised before the model has seen them.
        match self.messages.as_mut_slice() {
            [.., Message::User(before)] | [.., Message::User(before), Message::Results(_)] => {
                *before += &format!("\n\n{text}")
            }
            _ => self.push(Message::User(text)),
        }
    }

    fn attach(&mut self, attachments: Vec<Attachment>, blobs: &dyn Blobs) {
        let result = |(index, attachment): (usize, Attachment)| {
            let place = attachment.path.as_ref().unwrap_or(&attachment.name);
            let call = format!("attachment {} {index}", self.seq);
            let text = format!("The user attached {place}\n{}", attachment.text);
            let mut result = ToolResult::new(call, text);
            add_pictures(&mut result, &attachment.images, blobs);
            result
        };
        let results: Vec<_> = attachments.into_iter().enumerate().map(result).collect();
        match self.messages.as_mut_slice() {
            [.., Message::User(_)] => self.push(Message::Results(results)),
            [.., Message::User(_), Message::Results(unanswered)] => unanswered.extend(results),
            // Only an imported chat can have them anywhere else.
            _ => {}
        }
        self.drop_old_pictures();
    }

    fn assistant(&mut self, reply: Reply) {
        self.unanswered = false;
        if let Some(fill) = reply.context {
            self.latest = Some((reply.model.clone(), fill));
        }
        self.call_ids
            .extend(reply.calls.iter().map(|call| call.id.clone()));
        // Results are filled in as they come, so that they stand in the order of the calls.
        let results: Vec<ToolResult> = reply
            .calls
            .iter()
            .map(|call| ToolResult {
                is_error: true,
                ..ToolResult::new(call.id.clone(), "No result was recorded.".into())
            })
            .collect();
        if !results.is_empty() {
            self.push(Message::Assistant(reply));
            self.push(Message::Results(results));
        } else if !reply.text.trim().is_empty() {
            self.push(Message::Assistant(reply));
        }
    }

    fn result(&mut self, call: String, tool: String, outcome: Outcome, blobs: &dyn Blobs) {
        let is_step = |message: &&mut Message| matches!(message, Message::Results(_));
        let step = self.messages.iter_mut().rfind(is_step);
        let results = step.map(Message::results_mut).unwrap_or_default();
        let Some(result) = results.iter_mut().find(|it| it.call == call) else {
            return;
        };
        result.is_error = !outcome.is_ok();
        result.text = outcome.text;
        add_pictures(result, &outcome.images, blobs);
        self.calls.insert(call, (tool, outcome.summary));
        if !outcome.images.is_empty() {
            self.drop_old_pictures();
        }
    }

    pub fn compact(&mut self, compaction: Compaction) {
        let trimmed = compaction.trimmed.into_iter();
        let mut trimmed: HashMap<_, _> = trimmed.map(|one| (one.call, one.text)).collect();
        for result in self.messages.iter_mut().flat_map(Message::results_mut) {
            if let Some(text) = trimmed.remove(&result.call) {
                (result.text, result.images) = (text, Vec::new());
            }
        }
        if let Some(summary) = compaction.summary {
            self.summary = summary.text;
        }
        let Some(opening) = compaction.opening else {
            return;
        };
        let gone = self
            .starts
            .partition_point(|start| *start < opening.kept_from);
        self.starts.drain(..gone);
        for message in self.messages.drain(..gone) {
            for result in message.results() {
                self.calls.remove(&result.call);
            }
        }
        match self.messages.first_mut() {
            Some(Message::User(first)) => *first = format!("{}\n\n{first}", opening.text),
            _ => {
                self.messages.insert(0, Message::User(opening.text));
                self.starts.insert(0, 0);
            }
        }
    }

    /// Half of them go at once, because each change to the past spoils the provider's cache.
    fn drop_old_pictures(&mut self) {
        let latest = self.messages.last().map_or(&[][..], Message::results);
        let unseen = latest.iter().filter(|it| !it.images.is_empty()).count();
        let results = self.messages.iter_mut().flat_map(Message::results_mut);
        let mut pictured: Vec<_> = results.filter(|it| !it.images.is_empty()).collect();
        let fit = |results: &[&mut ToolResult], share: usize| {
            let images = || results.iter().flat_map(|result| &result.images);
            let bytes: usize = images().map(|image| image.base64.len()).sum();
            images().count() * share <= limits::PICTURES_IN_A_REQUEST
                && bytes * share <= limits::PICTURE_BYTES_IN_A_REQUEST
        };
        if fit(&pictured, 1) {
            return;
        }
        // What came last has not been seen yet, so it goes only if it must.
        while pictured.len() > 1 && !fit(&pictured, if pictured.len() > unseen { 2 } else { 1 }) {
            let oldest = pictured.remove(0);
            oldest.images.clear();
            oldest.text += "\n[Its picture was dropped to make room for newer ones.]";
        }
    }
}

fn add_pictures(result: &mut ToolResult, images: &[ImageRef], blobs: &dyn Blobs) {
    for image in images {
        let mut bytes = Vec::new();
        match blobs
            .open(&image.blob)
            .and_then(|mut file| file.read_to_end(&mut bytes))
        {
            Ok(_) => result.images.push(Image {
                media_type: image.media_type.clone(),
                base64: STANDARD.encode(bytes),
            }),
            Err(_) => result.text += "\n[A picture of this result is no longer available.]",
        }
    }
}
