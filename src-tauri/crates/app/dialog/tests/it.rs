//! The rules that the dialogs of macOS and Windows leave to this crate.

use std::time::{Duration, Instant};

use deskhand_dialog::{Ending, Field, Form, Guard, Key, Reaction};
use deskhand_protocol::Lasting;
use deskhand_tool::{Answer, Description, Login, PasswordQuestion, Pattern, Question, Term};

fn question(summary: &str, command: &str) -> Question {
    let mut question = Question::confirming(
        Description::new(summary).text("Command", command),
        Term::Once,
    );
    question.chat = Some("Taxes".into());
    question.items[0].asking.offers = vec![Pattern::Screen];
    question
}

/// A guard whose dialog came into sight at 0, and a clock in milliseconds.
fn shown(form: &Form) -> (Guard, impl Fn(u64) -> Instant + use<>) {
    let (mut guard, start) = (Guard::new(form), Instant::now());
    guard.set_visible(true, start);
    (guard, move |time| start + Duration::from_millis(time))
}

fn approval() -> Form {
    Form::approval(&question("Run ls", "ls"))
}

#[test]
fn only_a_button_that_says_allow_allows() {
    let form = approval();
    let labels: Vec<_> = form.buttons.iter().map(|it| it.label.as_str()).collect();
    assert_eq!(
        labels,
        ["Deny", "Allow once", "Allow for this chat", "Always allow"]
    );
    let answers = [0, 1, 2, 3, 4].map(|button| {
        let why = "no".into();
        Form::answer(&form.buttons, Ending::Pressed { button, why })
    });
    let [once, chat, always] = [Lasting::Once, Lasting::Chat, Lasting::Always].map(Answer::Allow);
    let no = Answer::Deny("no".into());
    assert_eq!(answers, [no.clone(), once, chat, always, no]);
    let closed = Form::answer(&form.buttons, Ending::Closed);
    assert_eq!(closed, Answer::Deny(String::new()));
}

#[test]
fn allow_waits_for_750_ms_in_sight_and_deny_does_not() {
    let (mut guard, at) = shown(&approval());
    assert!(!Guard::new(&approval()).is_enabled(1, at(60_000)));
    assert!(guard.is_enabled(0, at(0)));
    guard.set_visible(true, at(700));
    assert!(!guard.is_enabled(1, at(749)));
    assert!(guard.is_enabled(1, at(750)));
    guard.set_visible(false, at(800));
    guard.set_visible(true, at(900));
    assert!(!guard.is_enabled(1, at(1649)));
    assert!(guard.is_enabled(1, at(1650)));
}

#[test]
fn a_shortcut_needs_an_armed_dialog_and_a_pause() {
    let (mut guard, at) = shown(&approval());
    assert_eq!(guard.key(Key::Chord('O'), at(100)), Reaction::Swallow);
    for held in (130..2000).step_by(30) {
        assert_eq!(guard.key(Key::Chord('O'), at(held)), Reaction::Swallow);
    }
    assert_eq!(guard.key(Key::Other, at(3000)), Reaction::Pass);
    assert_eq!(guard.key(Key::Chord('A'), at(3749)), Reaction::Swallow);
    assert_eq!(guard.key(Key::Tab, at(5000)), Reaction::Swallow);
    assert_eq!(guard.key(Key::Chord('W'), at(5100)), Reaction::Swallow);
    assert_eq!(guard.key(Key::Chord('W'), at(6000)), Reaction::AskWhy);
    assert_eq!(guard.key(Key::Chord('C'), at(7000)), Reaction::Press(2));
    assert_eq!(guard.key(Key::Enter, at(8000)), Reaction::Press(0));
    assert_eq!(guard.key(Key::Escape, at(8001)), Reaction::Close);
}

#[test]
fn a_choice_that_is_not_offered_has_no_shortcut() {
    let form = Form::approval(&Question::confirming(
        Description::new("Change it"),
        Term::Once,
    ));
    let (mut guard, at) = shown(&form);
    assert_eq!(guard.key(Key::Chord('A'), at(1000)), Reaction::Swallow);
    assert_eq!(guard.key(Key::Chord('W'), at(2000)), Reaction::Swallow);
    assert_eq!(guard.key(Key::Chord('O'), at(3000)), Reaction::Press(1));
    assert_eq!(form.rules, None);
}

#[test]
fn a_yes_that_lasts_is_never_called_once() {
    let form = Form::approval(&Question::confirming(
        Description::new("Grant"),
        Term::Routine,
    ));
    assert_eq!(form.buttons[1].label, "Allow for this routine");
    assert!(form.shortcuts.ends_with("O: for this routine"));
    assert!(form.rules.unwrap().contains("whenever the routine runs"));
}

#[test]
fn all_of_a_long_question_is_in_the_text() {
    let command: Vec<_> = (0..5000).map(|line| format!("echo {line}")).collect();
    let summary = format!("Run {} to the end", "x".repeat(300));
    let form = Form::approval(&question(&summary, &(command.join("\n") + "\0\u{202e}")));
    let joined = form.text.replace("\n# → ", "").replace("│ ", "");
    assert!(joined.contains(&command.join("\n")));
    assert!(joined.contains(&summary));
    assert!(!joined.contains(['\0', '\u{202e}']));
    assert!(form.headline.len() < summary.len());
    assert!(form.rules.is_some_and(|rules| rules.ends_with(": screen")));
}

#[test]
fn enter_presses_nothing_in_an_alert() {
    let labels = ["Allow once".into(), "No".into()];
    let form = Form::alert("It grants nothing.", "Go on?", "One\nTwo", &labels);
    assert_eq!(form.text, "One\nTwo");
    assert!(form.buttons.iter().all(|button| button.grants.is_none()));
    let (mut guard, at) = shown(&form);
    assert_eq!(guard.key(Key::Enter, at(1000)), Reaction::Swallow);
    assert_eq!(guard.key(Key::Chord('2'), at(2000)), Reaction::Press(1));
}

#[test]
fn stray_typing_reaches_no_password_field_and_enter_sends_no_empty_one() {
    let form = Form::password(&PasswordQuestion {
        origin: "https://shop.test".into(),
        realm: Some("Staff\u{202e}".into()),
        ..PasswordQuestion::default()
    });
    assert_eq!(form.headline, "Sign in to https://shop.test");
    assert!(form.text.contains("Staff") && !form.text.contains('\u{202e}'));
    let (mut guard, at) = shown(&form);
    assert_eq!(guard.key(Key::Other, at(1000)), Reaction::Pass);
    assert_eq!(guard.key(Key::Chord('P'), at(1100)), Reaction::Swallow);
    let deliberate = guard.key(Key::Chord('P'), at(2000));
    assert_eq!(deliberate, Reaction::Focus(Field::Password));
    assert_eq!(guard.key(Key::Enter, at(2100)), Reaction::Press(1));
    let login = |password: &str| Login {
        name: "ada".into(),
        password: password.into(),
        keep: false,
    };
    let press = |button, password| form.ending(button, String::new(), login(password));
    assert_eq!(press(1, ""), None);
    assert_eq!(press(1, "tulip"), Some(Ending::SignedIn(login("tulip"))));
    assert!(matches!(press(0, "tulip"), Some(Ending::Pressed { .. })));
}
