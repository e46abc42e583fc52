//! Keeps stray input from approving.

use std::time::Instant;

use crate::{Button, Form, limits::DIALOG_ARMING, words::WHY_KEY};

/// Tells a deliberate shortcut from one in the middle of typing.
#[derive(Debug, Default)]
pub struct Typing {
    last_key: Option<Instant>,
}

impl Typing {
    /// Notes a key other than a modifier. A held one repeats, so it never follows a pause either.
    pub fn follows_a_pause(&mut self, now: Instant) -> bool {
        let before = self.last_key.replace(now);
        before.is_none_or(|then| now.duration_since(then) >= DIALOG_ARMING)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Enter,
    Escape,
    Tab,
    /// A capital letter or a digit, with `words::CHORD`.
    Chord(char),
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    Press(usize),
    Close,
    /// The focus goes to the field for a reason.
    AskWhy,
    Focus(Field),
    /// From the user name, and from nowhere else, the focus goes on to the password.
    Next,
    ToggleKeep,
    Swallow,
    /// On to the text box that has the focus. A button never gets a key.
    Pass,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    User,
    Password,
}

#[derive(Debug)]
pub struct Guard {
    buttons: Vec<Button>,
    default: Option<usize>,
    asks_why: bool,
    signs_in: bool,
    visible_since: Option<Instant>,
    typing: Typing,
}

impl Guard {
    pub fn new(form: &Form) -> Self {
        Self {
            buttons: form.buttons.clone(),
            default: form.default,
            asks_why: form.asks_why,
            signs_in: form.sign_in.is_some(),
            visible_since: None,
            typing: Typing::default(),
        }
    }

    /// The wait starts anew each time that the dialog comes into sight.
    pub fn set_visible(&mut self, visible: bool, now: Instant) {
        self.visible_since = visible.then(|| self.visible_since.unwrap_or(now));
    }

    pub fn is_enabled(&self, button: usize, now: Instant) -> bool {
        let is_armed =
            (self.visible_since).is_some_and(|since| now.duration_since(since) >= DIALOG_ARMING);
        (self.buttons.get(button)).is_some_and(|button| button.grants.is_none() || is_armed)
    }

    /// For every key but the modifiers.
    pub fn key(&mut self, key: Key, now: Instant) -> Reaction {
        let is_deliberate = self.typing.follows_a_pause(now);
        match key {
            Key::Enter => self.default.map_or(Reaction::Swallow, Reaction::Press),
            Key::Escape => Reaction::Close,
            Key::Chord(WHY_KEY) if is_deliberate && self.asks_why => Reaction::AskWhy,
            Key::Chord('U') if is_deliberate && self.signs_in => Reaction::Focus(Field::User),
            Key::Chord('P') if is_deliberate && self.signs_in => Reaction::Focus(Field::Password),
            Key::Chord('K') if is_deliberate && self.signs_in => Reaction::ToggleKeep,
            Key::Tab if self.signs_in => Reaction::Next,
            Key::Chord(letter) if is_deliberate => (self.buttons.iter())
                .position(|button| button.key == Some(letter))
                .filter(|button| self.is_enabled(*button, now))
                .map_or(Reaction::Swallow, Reaction::Press),
            // A reason goes to the model's provider, so the Tab between a name and a password that
            // were meant for another window must not lead there.
            Key::Chord(_) | Key::Tab => Reaction::Swallow,
            Key::Other => Reaction::Pass,
        }
    }
}
