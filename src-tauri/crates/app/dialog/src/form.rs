//! A dialog's content, and what its ending means.

use deskhand_protocol::Lasting;
use deskhand_tool::{Answer, Line, Login, PasswordQuestion, Picture, Question, Style, shortened};

use crate::{plain, words};

/// What fits above the text.
const HEADLINE_CHARACTERS: usize = 120;
const CAPTION_CHARACTERS: usize = 80;

#[derive(Debug, Clone)]
pub struct Form {
    pub title: &'static str,
    /// Who speaks. It may be empty.
    pub caption: String,
    pub headline: String,
    pub pictures: Vec<Picture>,
    /// All that there is to read, for a box that scrolls, in a font of fixed width.
    pub text: String,
    /// For a second box: how far a lasting yes goes, and then the details.
    pub rules: Option<String>,
    pub asks_why: bool,
    pub sign_in: Option<SignIn>,
    pub shortcuts: String,
    pub buttons: Vec<Button>,
    /// The button that Enter presses.
    pub default: Option<usize>,
}

/// The fields of a dialog that asks for a password, as they begin.
#[derive(Debug, Clone)]
pub struct SignIn {
    /// `None` if it has no field for a user name.
    pub user: Option<String>,
    pub keep: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Button {
    pub label: String,
    /// With `words::CHORD`.
    pub key: Option<char>,
    pub grants: Option<Lasting>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    SignedIn(Login),
    Pressed { button: usize, why: String },
    Closed,
}

impl Form {
    pub fn approval(question: &Question) -> Self {
        let deny = Button {
            label: "Deny".into(),
            key: None,
            grants: None,
        };
        let allowing = question.choices().iter().map(|lasting| Button {
            label: words::label(question, *lasting),
            key: Some(words::key(*lasting)),
            grants: Some(*lasting),
        });
        let home = words::home();
        let (headline, text) = headed(question.headline(), question.lines(home.as_deref()));
        let offers = words::offers(question, home.as_deref()).into_iter();
        let offers = offers.map(|rule| line(Style::Entry, rule)).collect();
        let ending = words::ending(question).map(|words| line(Style::Fact, words.into()));
        let rest = [
            Vec::from_iter(ending),
            labelled(words::OFFERS, offers),
            labelled(words::DETAILS, question.details(home.as_deref())),
        ];
        let rules = Some(plain::text(&rest.concat())).filter(|text| !text.is_empty());
        let items = question.items.iter();
        Self {
            title: words::APPROVAL_TITLE,
            caption: shortened(&question.asker().unwrap_or_default(), CAPTION_CHARACTERS),
            headline,
            pictures: (items.filter_map(|item| item.description.illustration.0.clone())).collect(),
            text,
            rules,
            asks_why: question.chat.is_some(),
            sign_in: None,
            shortcuts: words::shortcuts(question),
            buttons: [deny].into_iter().chain(allowing).collect(),
            default: Some(0),
        }
    }

    /// It has no default button, which stray typing would press.
    pub fn alert(caption: &str, title: &str, message: &str, labels: &[String]) -> Self {
        let lines = message.lines().map(|text| line(Style::Fact, text.into()));
        let (headline, text) = headed(title.into(), lines.collect());
        let numbered = || labels.iter().zip('1'..='9');
        let shortcuts: String = numbered()
            .map(|(label, key)| format!(" · {}{key}: {}", words::CHORD, shortened(label, 12)))
            .collect();
        let buttons = numbered().map(|(label, key)| Button {
            label: label.clone(),
            key: Some(key),
            grants: None,
        });
        Self {
            title: words::ALERT_TITLE,
            caption: caption.into(),
            headline,
            pictures: Vec::new(),
            text,
            rules: None,
            asks_why: false,
            sign_in: None,
            shortcuts: format!("Esc: close{shortcuts}"),
            buttons: buttons.collect(),
            default: None,
        }
    }

    pub fn password(question: &PasswordQuestion) -> Self {
        let facts = question.facts().into_iter();
        let facts = facts.map(|text| line(Style::Fact, text));
        let (headline, text) = headed(question.headline(), facts.collect());
        let user = question.realm.as_ref().map(|_| question.name.clone());
        let fields = user.iter().map(|_| words::USER);
        let shortcuts: String = (fields.chain([words::PASSWORD, words::KEEP]))
            .map(|it| format!(" · {}{}: {}", words::CHORD, &it[..1], it.to_lowercase()))
            .collect();
        let button = |label: &str, grants| Button {
            label: label.into(),
            key: None,
            grants,
        };
        Self {
            title: words::PASSWORD_TITLE,
            caption: shortened(&question.asker(), CAPTION_CHARACTERS),
            headline,
            pictures: Vec::new(),
            text,
            rules: None,
            asks_why: false,
            sign_in: Some(SignIn {
                user,
                keep: question.keep,
            }),
            shortcuts: format!("Esc: cancel{shortcuts}"),
            buttons: vec![
                button("Cancel", None),
                button("Sign in", Some(Lasting::Once)),
            ],
            default: Some(1),
        }
    }

    /// What a press leads to, given what the fields hold. Without a password, “Sign in” does nothing.
    pub fn ending(&self, button: usize, why: String, login: Login) -> Option<Ending> {
        match self.sign_in.is_some() && self.default == Some(button) {
            true => (!login.password.is_empty()).then_some(Ending::SignedIn(login)),
            false => Some(Ending::Pressed { button, why }),
        }
    }

    /// Anything but a button that grants denies.
    pub fn answer(buttons: &[Button], ending: Ending) -> Answer {
        match ending {
            Ending::Pressed { button, why } => {
                let grants = buttons.get(button).and_then(|button| button.grants);
                grants.map_or(Answer::Deny(why), Answer::Allow)
            }
            Ending::SignedIn(_) | Ending::Closed => Answer::Deny(String::new()),
        }
    }
}

fn line(style: Style, text: String) -> Line {
    Line { style, text }
}

/// Nothing, if there are no lines.
pub(crate) fn labelled(label: &str, mut lines: Vec<Line>) -> Vec<Line> {
    if !lines.is_empty() {
        lines.insert(0, line(Style::Label, label.into()));
    }
    lines
}

/// A headline that might not fit stands in the text as well, whole.
fn headed(headline: String, mut lines: Vec<Line>) -> (String, String) {
    let short = shortened(&headline, HEADLINE_CHARACTERS);
    if headline.len() > plain::COLUMNS {
        lines.push(line(Style::Heading, headline));
    }
    (short, plain::text(&lines))
}
