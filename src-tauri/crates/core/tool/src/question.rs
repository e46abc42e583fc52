//! What the user is asked, laid out once for the native dialog and the terminal alike.

use std::path::Path;

use async_trait::async_trait;
use deskhand_protocol::Lasting;

use serde::{Deserialize, Serialize};

use crate::{
    Asking, Description, Effect, Line, PasswordAnswer, PasswordQuestion, Pattern, Rule, Style,
    layout::Layout, policy::unique, visible,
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
    pub term: Term,
}

/// How long a yes holds that adds no rule of the gate's, so that its button can say so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    Once,
    Chat,
    /// In every run of one routine.
    Routine,
    /// Until the user changes it back, as a setting does.
    Kept,
}

impl Term {
    /// Completes "Allow …".
    pub fn words(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::Chat => "for this chat",
            Self::Routine => "for this routine",
            Self::Kept => "from now on",
        }
    }
}

impl Question {
    /// A question of Deskhand's own, such as whether to change a setting. It adds no rule.
    pub fn confirming(description: Description, term: Term) -> Self {
        let item = Item {
            description,
            reason: None,
            asking: Asking {
                beyond_rules: true,
                ..Asking::default()
            },
            term,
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
            [Item { description, .. }] => {
                let words = description.headline.as_ref();
                format!("{}?", visible(words.unwrap_or(&description.summary)))
            }
            items => format!("Take these {} actions?", items.len()),
        }
    }

    /// The rules that a lasting yes adds.
    pub fn offers(&self) -> Vec<Pattern> {
        unique(self.items.iter().flat_map(|it| it.asking.offers.clone()))
    }

    /// What a lasting yes allows besides, unless the question itself lists that.
    pub fn offer_lines(&self, home: Option<&Path>) -> Vec<String> {
        let line = |pattern| visible(&Rule::allowing(pattern).brief(home));
        match self.items.iter().any(Item::is_grant) {
            true => Vec::new(),
            false => self.offers().into_iter().map(line).collect(),
        }
    }

    pub fn term(&self) -> Term {
        self.items.first().map_or(Term::Once, |item| item.term)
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

    /// The whole preview. Paths in `home` are named from there.
    pub fn lines(&self, home: Option<&Path>) -> Vec<Line> {
        let mut layout = Layout::new(home);
        layout.items(&self.items);
        layout.lines
    }

    /// For those who want them: whole paths, limits, and the offered rules in their syntax.
    pub fn details(&self, home: Option<&Path>) -> Vec<Line> {
        let mut layout = Layout::new(home);
        (self.items.iter()).for_each(|item| layout.details(&item.description));
        for pattern in self.offers() {
            layout.push(Style::Verbatim, &format!("Rule: {pattern}"));
        }
        layout.lines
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
