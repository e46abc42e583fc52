//! A dialog's content, and what its ending means.

use deskhand_protocol::Lasting;
use deskhand_tool::{Answer, Line, Picture, Question, Style, shortened};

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
    /// What a lasting yes adds, for a second box.
    pub rules: Option<String>,
    pub asks_why: bool,
    pub shortcuts: String,
    pub buttons: Vec<Button>,
    /// The button that Enter presses.
    pub default: Option<usize>,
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
            label: words::label(*lasting).into(),
            key: Some(words::shortcut(*lasting).0),
            grants: Some(*lasting),
        });
        let (headline, text) = headed(question.headline(), question.lines());
        let rules = (!question.offers().is_empty()).then(|| {
            let caption = line(Style::Label, words::rules_caption(question));
            let rules = question.offer_lines().into_iter();
            let rules = rules.map(|rule| line(Style::Verbatim, rule));
            plain::text(&[caption].into_iter().chain(rules).collect::<Vec<_>>())
        });
        let items = question.items.iter();
        Self {
            title: words::APPROVAL_TITLE,
            caption: shortened(&question.asker().unwrap_or_default(), CAPTION_CHARACTERS),
            headline,
            pictures: (items.filter_map(|item| item.description.illustration.0.clone())).collect(),
            text,
            rules,
            asks_why: question.chat.is_some(),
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
            shortcuts: format!("Esc: close{shortcuts}"),
            buttons: buttons.collect(),
            default: None,
        }
    }

    /// Anything but a button that grants denies.
    pub fn answer(buttons: &[Button], ending: Ending) -> Answer {
        match ending {
            Ending::Pressed { button, why } => {
                let grants = buttons.get(button).and_then(|button| button.grants);
                grants.map_or(Answer::Deny(why), Answer::Allow)
            }
            Ending::Closed => Answer::Deny(String::new()),
        }
    }
}

fn line(style: Style, text: String) -> Line {
    Line { style, text }
}

/// A headline that might not fit stands in the text as well, whole.
fn headed(headline: String, mut lines: Vec<Line>) -> (String, String) {
    let short = shortened(&headline, HEADLINE_CHARACTERS);
    if headline.len() > plain::COLUMNS {
        lines.push(line(Style::Heading, headline));
    }
    (short, plain::text(&lines))
}
