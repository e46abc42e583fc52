//! The words that are the same on every system.

use std::{
    env,
    path::{Path, PathBuf},
};

use deskhand_protocol::Lasting;
use deskhand_tool::{Question, Term, resolve_links};

pub const ALERT_TITLE: &str = "A message from the assistant";
pub const APPROVAL_TITLE: &str = "Deskhand needs your approval";
pub const WHY: &str = "If you deny, you can tell the model why:";
pub const WHY_KEY: char = 'W';
pub const DETAILS: &str = "Details";
pub const PASSWORD_TITLE: &str = "Deskhand needs a password";
// The first letter of each is its shortcut.
pub const USER: &str = "User name";
pub const PASSWORD: &str = "Password";
pub const KEEP: &str = "Keep it in the keychain";

/// What a shortcut's letter is pressed with. On a Mac, Option types letters, and ⌘C copies.
pub const CHORD: &str = match cfg!(target_os = "macos") {
    true => "⌃⌘",
    false => "Alt+",
};

/// From which paths are named.
pub fn home() -> Option<PathBuf> {
    resolve_links(&env::home_dir()?).ok()
}

pub fn label(question: &Question, lasting: Lasting) -> String {
    match lasting {
        Lasting::Once => format!("Allow {}", question.term().words()),
        Lasting::Chat => format!("Allow {}", Term::Chat.words()),
        Lasting::Always => "Always allow".into(),
    }
}

pub fn key(lasting: Lasting) -> char {
    match lasting {
        Lasting::Once => 'O',
        Lasting::Chat => 'C',
        Lasting::Always => 'A',
    }
}

pub fn shortcuts(question: &Question) -> String {
    let meaning = |lasting| match lasting {
        Lasting::Once => question.term().words(),
        Lasting::Chat => Term::Chat.words(),
        Lasting::Always => "always",
    };
    let why = question.chat.as_ref().map(|_| (WHY_KEY, "say why"));
    let allowing = question.choices().iter().map(|it| (key(*it), meaning(*it)));
    let listed: String = (why.into_iter().chain(allowing))
        .map(|(key, meaning)| format!(" · {CHORD}{key}: {meaning}"))
        .collect();
    format!("Enter or Esc: deny{listed}")
}

/// What introduces the rules that a lasting yes adds.
pub const OFFERS: &str =
    "“For this chat” and “Always” also let Deskhand do this without asking again:";

/// Without those that one of the first takes in, as a folder does the folders in it. There may be
/// thousands, so they are not all compared.
pub fn offers(question: &Question, home: Option<&Path>) -> Vec<String> {
    let patterns = question.offers();
    let is_news = |at: &usize| {
        !patterns[..(*at).min(16)]
            .iter()
            .any(|it| it.includes(&patterns[*at]))
    };
    let lines = question.offer_lines(home).into_iter().enumerate();
    lines.filter(|(at, _)| is_news(at)).map(|it| it.1).collect()
}

/// How a lasting yes of Deskhand's own asking ends.
pub fn ending(question: &Question) -> Option<&'static str> {
    match question.term() {
        Term::Once => None,
        Term::Chat => Some("This holds for this chat, until you change it back."),
        Term::Routine => {
            Some("This holds whenever the routine runs, until you revoke it on its page.")
        }
        Term::Kept => Some("This holds for every chat, until you change it back in Settings."),
    }
}
