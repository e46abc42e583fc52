//! Asking the user for a site's password, which the model never sees.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{shortened, visible};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PasswordQuestion {
    /// The title of the chat that asks.
    pub chat: String,
    /// Scheme, host and port, as the browser gives them.
    pub origin: String,
    /// The origin of the page around a frame, if that is another.
    pub page: Option<String>,
    /// The assistant's name for the account, or the user name to begin with.
    pub name: String,
    /// What the server calls the area that it protects. It then wants a user name too.
    pub realm: Option<String>,
    pub was_refused: bool,
    /// Whether the box for the keychain begins ticked.
    pub keep: bool,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub name: String,
    pub password: String,
    /// It is, or is to be, in the keychain.
    pub keep: bool,
}

/// Without the password, which must get into no log.
impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Login of {:?}", self.name)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PasswordAnswer {
    Given(Login),
    Cancelled,
    /// Why, and what to do.
    Unanswered(String),
}

impl PasswordAnswer {
    pub fn nobody_to_ask(question: &PasswordQuestion) -> Self {
        let (name, basic) = match question.realm {
            Some(_) => ("USER", " --basic"),
            None => (question.name.as_str(), ""),
        };
        Self::Unanswered(format!(
            "There is no window or terminal to ask at. The user can save it with `deskhand secrets set '{}' --site {}{basic}`.",
            name.replace('\'', r"'\''"),
            question.origin
        ))
    }
}

impl PasswordQuestion {
    pub fn asker(&self) -> String {
        match self.chat.as_str() {
            "" => String::new(),
            title => format!("From “{}”", visible(title)),
        }
    }

    pub fn headline(&self) -> String {
        format!("Sign in to {}", visible(&self.origin))
    }

    /// What to read before typing.
    pub fn facts(&self) -> Vec<String> {
        let quoted = |text: &str| format!("“{}”", visible(&shortened(text, 100)));
        let mut facts = Vec::new();
        if self.was_refused {
            facts.push("The last password was not accepted.".into());
        }
        match self.realm.as_deref() {
            None => facts.push(format!(
                "The assistant asks for the password of {}.",
                quoted(&self.name)
            )),
            Some("") => {}
            Some(realm) => facts.push(format!("The site calls this area {}.", quoted(realm))),
        }
        let origin = visible(&self.origin);
        facts.push(format!(
            "The password goes only to {origin}. The assistant does not see it."
        ));
        if let Some(page) = &self.page {
            facts.push(format!(
                "This form is shown inside a page of another site, {}.",
                visible(page)
            ));
        }
        if self.origin.starts_with("http:") {
            facts.push("The connection to this site is not encrypted.".into());
        }
        facts
    }
}
