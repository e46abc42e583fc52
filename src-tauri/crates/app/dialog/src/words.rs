//! The words that are the same on every system.

use deskhand_protocol::Lasting;
use deskhand_tool::Question;

pub const ALERT_TITLE: &str = "A message from the assistant";
pub const APPROVAL_TITLE: &str = "Deskhand needs your approval";
pub const WHY: &str = "If you deny, you can tell the model why:";
pub const WHY_KEY: char = 'W';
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

pub fn label(lasting: Lasting) -> &'static str {
    match lasting {
        Lasting::Once => "Allow once",
        Lasting::Chat => "Allow for this chat",
        Lasting::Always => "Always allow",
    }
}

/// The shortcut's letter, and what it stands for.
pub(crate) fn shortcut(lasting: Lasting) -> (char, &'static str) {
    match lasting {
        Lasting::Once => ('O', "once"),
        Lasting::Chat => ('C', "for this chat"),
        Lasting::Always => ('A', "always"),
    }
}

pub fn shortcuts(question: &Question) -> String {
    let why = question.chat.as_ref().map(|_| (WHY_KEY, "say why"));
    let allowing = question.choices().iter().copied().map(shortcut);
    let listed: String = (why.into_iter().chain(allowing))
        .map(|(key, meaning)| format!(" · {CHORD}{key}: {meaning}"))
        .collect();
    format!("Enter or Esc: deny{listed}")
}

/// What introduces the rules that a lasting yes adds.
pub fn rules_caption(question: &Question) -> String {
    let rules = if question.offers().len() == 1 {
        "this rule"
    } else {
        "these rules"
    };
    match question.choices() {
        [only] => format!("“{}” adds {rules}:", label(*only)),
        _ => format!(
            "“{}” and “{}” add {rules}:",
            label(Lasting::Chat),
            label(Lasting::Always)
        ),
    }
}
