//! What the user is asked, laid out once for the native dialog and the terminal alike.

use async_trait::async_trait;
use deskhand_protocol::Lasting;

use serde::{Deserialize, Serialize};

use crate::{
    Asking, Description, Effect, PasswordAnswer, PasswordQuestion, Pattern, Preview, Rights, Rule,
    Undoable, policy::unique, visible,
};

#[async_trait]
pub trait Approver: Send + Sync {
    /// Dropping the future withdraws the question.
    async fn ask(&self, question: &Question) -> Answer;

    async fn ask_password(&self, question: &PasswordQuestion) -> PasswordAnswer {
        PasswordAnswer::nobody_to_ask(question)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Allow(Lasting),
    /// With the user's reason, which may be empty.
    Deny(String),
    /// Nobody answered, for this reason. It denies.
    Unanswered(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    /// The title of the chat that asks. Deskhand's own questions have none.
    pub chat: Option<String>,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub description: Description,
    /// The model's own words, which nothing has checked.
    pub reason: Option<String>,
    pub asking: Asking,
}

/// Text that is safe to show as it is: one line, with nothing hidden in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub style: Style,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Heading,
    Warning,
    Fact,
    Label,
    Reason,
    Verbatim,
    Added,
    Removed,
    Hunk,
}

/// Text widgets take minutes to lay out one line of megabytes.
const LINE_CHARACTERS: usize = 2000;

impl Question {
    /// A question of Deskhand's own, such as whether to change a setting. It adds no rule.
    pub fn confirming(description: Description) -> Self {
        let item = Item {
            description,
            reason: None,
            asking: Asking {
                beyond_rules: true,
                ..Asking::default()
            },
        };
        Self {
            chat: None,
            items: vec![item],
        }
    }

    /// Several chats can run at once, and a yes "for this chat" must go to the right one.
    pub fn asker(&self) -> Option<String> {
        self.chat
            .as_ref()
            .map(|title| format!("From “{}”", visible(title)))
    }

    pub fn headline(&self) -> String {
        match self.items.as_slice() {
            [item] => format!("{}?", visible(&item.description.summary)),
            items => format!("Take these {} actions?", items.len()),
        }
    }

    /// The rules that a lasting yes adds.
    pub fn offers(&self) -> Vec<Pattern> {
        unique(self.items.iter().flat_map(|it| it.asking.offers.clone()))
    }

    /// Each offered rule in plain words, then in the rule syntax.
    pub fn offer_lines(&self) -> Vec<String> {
        let line = |pattern: Pattern| {
            visible(&format!(
                "{}: {pattern}",
                Rule::allowing(pattern.clone()).words()
            ))
        };
        self.offers().into_iter().map(line).collect()
    }

    /// The ways to say yes.
    pub fn choices(&self) -> &'static [Lasting] {
        if self.items.iter().any(Item::is_grant) {
            &[Lasting::Chat]
        } else if self.items.iter().all(|item| item.asking.offers.is_empty()) {
            &[Lasting::Once]
        } else {
            &[Lasting::Once, Lasting::Chat, Lasting::Always]
        }
    }

    /// The whole preview.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Lines::default();
        for (index, item) in self.items.iter().enumerate() {
            if self.items.len() > 1 {
                lines.push(
                    Style::Heading,
                    &format!("{}. {}", index + 1, item.description.summary),
                );
            }
            lines.item(item);
        }
        lines.0
    }
}

impl Item {
    pub(crate) fn is_grant(&self) -> bool {
        self.description
            .effects
            .iter()
            .any(|effect| matches!(effect, Effect::Grant(_)))
    }
}

#[derive(Default)]
struct Lines(Vec<Line>);

impl Lines {
    fn push(&mut self, style: Style, text: &str) {
        let mut rest = text;
        loop {
            let end = rest
                .char_indices()
                .nth(LINE_CHARACTERS)
                .map_or(rest.len(), |(at, _)| at);
            let (piece, after) = rest.split_at(end);
            // Marked, so that the rest of a line cannot pass for a line of its own.
            let mark = if rest.len() < text.len() {
                "⟨continued⟩"
            } else {
                ""
            };
            let text = format!("{mark}{}", visible(piece));
            self.0.push(Line { style, text });
            rest = after;
            if rest.is_empty() {
                return;
            }
        }
    }

    fn item(&mut self, item: &Item) {
        let description = &item.description;
        for warning in item.asking.warnings.iter().chain(&description.warnings) {
            self.push(Style::Warning, warning);
        }
        self.rights(description);
        self.undo(description);
        let (facts, blocks): (Vec<_>, Vec<_>) = description
            .preview
            .iter()
            .partition(|part| matches!(part, Preview::Fact { .. }));
        facts.into_iter().for_each(|fact| self.preview(fact));
        blocks.into_iter().for_each(|block| self.preview(block));
        // Last, so that a long explanation cannot push the facts out of sight.
        if let Some(reason) = &item.reason {
            self.push(Style::Label, "The model's explanation, not checked");
            self.push(Style::Reason, reason);
        }
    }

    fn preview(&mut self, part: &Preview) {
        match part {
            Preview::Fact { label, value } => self.push(Style::Fact, &format!("{label}: {value}")),
            Preview::Text { label, text } => {
                self.push(Style::Label, label);
                text.split('\n')
                    .for_each(|line| self.push(Style::Verbatim, line));
            }
            Preview::Diff(diff) => {
                self.push(Style::Label, "Changes");
                for line in diff.split_terminator('\n') {
                    let style = match line.chars().next() {
                        Some('+') => Style::Added,
                        Some('-') => Style::Removed,
                        Some('@' | '\\') => Style::Hunk,
                        _ => Style::Verbatim,
                    };
                    self.push(style, line);
                }
            }
        }
    }

    /// Taken from the effect that policy judged, so that a tool cannot claim another.
    fn rights(&mut self, description: &Description) {
        for effect in &description.effects {
            let Effect::Run { rights, .. } = effect else {
                continue;
            };
            match rights {
                Rights::Sandboxed => self.push(Style::Fact, "Sandbox: on, without the network"),
                Rights::Network => {
                    self.push(Style::Warning, "It can use the network.");
                    self.push(Style::Fact, "Sandbox: on, with the network");
                }
                Rights::Full | Rights::NoSandbox => {
                    self.push(
                        Style::Warning,
                        "It is not sandboxed: it runs with your full rights.",
                    );
                }
            }
        }
    }

    fn undo(&mut self, description: &Description) {
        match &description.undo {
            Undoable::Yes => self.push(Style::Fact, "Undo: this can be undone"),
            Undoable::Incomplete(why) => {
                self.push(
                    Style::Warning,
                    &format!("This cannot be fully undone: {why}"),
                );
            }
            Undoable::NotOffered if description.effects.iter().any(Effect::changes_something) => {
                self.push(Style::Fact, "Undo: Deskhand cannot undo this");
            }
            Undoable::NotOffered => {}
        }
    }
}
