//! A chat's current version as a document to read.

use deskhand_protocol::{Ending, Event, Status};

use super::Chats;
use crate::Result;

impl Chats {
    pub fn as_markdown(&self, chat: &str) -> Result<String> {
        let mut document = Document::default();
        document.block(None, &format!("# {}", plain(&self.store.chat(chat)?.title)));
        let entries = self.store.entries(chat, 0)?.into_iter();
        for entry in entries.filter(|entry| entry.parent.is_none()) {
            match entry.event {
                Event::UserMessage { text } | Event::Steered { text } => document.block(YOU, &text),
                Event::Attached { attachments } => {
                    for one in attachments {
                        document.item(YOU, &format!("Attached {}", one.name));
                    }
                }
                Event::AssistantMessage(reply) => document.block(DESKHAND, &reply.text),
                Event::CallFinished { outcome, .. } => {
                    let status = match outcome.status {
                        Status::Ok => "",
                        Status::Failed => " (failed)",
                        Status::Denied => " (denied)",
                        Status::Stopped => " (stopped)",
                        Status::Unknown => " (outcome unknown)",
                    };
                    document.item(DESKHAND, &(outcome.summary + status));
                }
                Event::Note { text, .. } => document.aside(&text),
                Event::TurnEnded { ending } => match ending {
                    Ending::Done => {}
                    Ending::Failed { message } => document.aside(&message),
                    _ => document.aside("The turn ended before the work was done."),
                },
                _ => {}
            }
        }
        Ok(document.text)
    }
}

type Speaker = Option<&'static str>;
const YOU: Speaker = Some("You");
const DESKHAND: Speaker = Some("Deskhand");

#[derive(Default)]
struct Document {
    text: String,
    speaker: Speaker,
    in_list: bool,
}

impl Document {
    fn block(&mut self, speaker: Speaker, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        if let Some(name) = speaker.filter(|_| speaker != self.speaker) {
            self.speaker = speaker;
            self.block(None, &format!("## {name}"));
        }
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text += text.trim_end().trim_start_matches('\n');
        self.text.push('\n');
        // A reply that was cut off inside code would swallow all that follows.
        let fences = text.lines().filter(|line| line.starts_with("```"));
        if fences.count() % 2 == 1 {
            self.text += "```\n";
        }
        self.in_list = false;
    }

    fn item(&mut self, speaker: Speaker, text: &str) {
        let line = format!("- *{}*", plain(text.trim()));
        match self.in_list && speaker == self.speaker {
            true => self.text += &(line + "\n"),
            false => self.block(speaker, &line),
        }
        self.in_list = true;
    }

    fn aside(&mut self, text: &str) {
        self.block(None, &format!("> {}", plain(text)));
    }
}

/// One line that no reader takes for markup.
fn plain(text: &str) -> String {
    let escaped = |it: char| {
        "\\`*_[]<>"
            .contains(it)
            .then_some('\\')
            .into_iter()
            .chain([it])
    };
    let line = text.replace(char::is_control, " ");
    line.chars().flat_map(escaped).collect()
}
