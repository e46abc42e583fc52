//! Asking at the terminal.

use deskhand_assistant::Alert;
use deskhand_protocol::Lasting;
use deskhand_tool::{Answer, Effect, Login, PasswordQuestion, Pattern, Question, Style, visible};

use crate::{input, output};

const KEYS: [&str; 3] = ["y", "c", "a"];

fn show(question: &Question) {
    output::note(&format!("\n{}", question.headline()));
    for line in question.lines(None) {
        let indent = match line.style {
            Style::Heading => "",
            Style::Warning => "  ! ",
            Style::Safe | Style::Final | Style::Fact | Style::Label => "  ",
            _ => "  | ",
        };
        output::note(&format!("{indent}{}", line.text));
    }
    for rule in question.offer_lines(None) {
        output::note(&format!("  A lasting yes adds: {rule}"));
    }
    for line in question.details(None) {
        output::note(&format!("  {}", line.text));
    }
    let offered = KEYS
        .into_iter()
        .zip(question.choices())
        .map(|(key, lasting)| match lasting {
            Lasting::Once => format!("[{key}]es, {}; ", question.term().words()),
            Lasting::Chat => format!("[{key}] for this chat; "),
            Lasting::Always => format!("[{key}]lways; "),
        });
    output::aside(&format!(
        "Allow? {}[N]o, or say why not: ",
        offered.collect::<String>()
    ));
}

pub async fn ask(question: &Question) -> Answer {
    let Some(typed) = input::answer(|| show(question)).await else {
        return Answer::Unanswered("The input ended before the user answered.".into());
    };
    let key = match typed.trim().to_lowercase().as_str() {
        "" | "n" | "no" => return Answer::Deny(String::new()),
        "yes" => "y".to_owned(),
        "always" => "a".to_owned(),
        other => other.to_owned(),
    };
    KEYS.into_iter()
        .zip(question.choices())
        .find(|(offered, _)| *offered == key)
        .map_or(Answer::Deny(typed), |(_, lasting)| Answer::Allow(*lasting))
}

/// `None` if the user gives no password.
pub async fn login(question: &PasswordQuestion) -> Option<Login> {
    output::note(&format!("\n{}", question.headline()));
    for fact in question.facts() {
        output::note(&format!("  {fact}"));
    }
    let name = match question.realm {
        Some(_) => input::answer(|| output::aside("User name: ")).await?,
        None => question.name.clone(),
    };
    let password = input::unseen_answer(|| output::aside("Password, or Enter to cancel: ")).await;
    let password = password.filter(|it| !it.is_empty())?;
    let usual = if question.keep { "Y/n" } else { "y/N" };
    let ask = || output::aside(&format!("Keep it in the keychain? [{usual}] "));
    let keep = match input::answer(ask).await?.trim().to_lowercase().as_str() {
        "" => question.keep,
        typed => matches!(typed, "y" | "yes"),
    };
    Some(Login {
        name,
        password,
        keep,
    })
}

fn show_choices(caption: &str, text: &str, choices: &[String], how: &str) {
    output::note(&format!("\n{caption}"));
    for line in text.lines() {
        output::note(&format!("  | {line}"));
    }
    for (number, label) in (1..).zip(choices) {
        output::note(&format!("  {number}. {}", visible(label)));
    }
    output::aside(how);
}

fn chosen(typed: &str) -> Option<usize> {
    typed.trim().parse::<usize>().ok()?.checked_sub(1)
}

pub async fn alert(alert: &Alert) -> Option<usize> {
    let text = format!("{}\n{}", alert.title, alert.message);
    let how = "A number, or Enter to dismiss: ";
    chosen(&input::answer(|| show_choices(Alert::CAPTION, &text, &alert.buttons, how)).await?)
}

/// The model's question. From a pipe, the answer is the next message.
pub async fn in_words(question: &str, options: &[String], at_terminal: bool) -> Option<String> {
    let how = if options.is_empty() {
        "Your answer: "
    } else {
        "A number, or your own answer: "
    };
    let show = || show_choices("The assistant asks:", question, options, how);
    let typed = match at_terminal {
        true => input::answer(show).await?,
        false => {
            show();
            input::message().await?
        }
    };
    // Where the options are numbers themselves, "2" means 2.
    let option = options.iter().find(|option| *option == typed.trim());
    let option = option.or_else(|| options.get(chosen(&typed)?));
    Some(option.cloned().unwrap_or(typed)).filter(|answer| !answer.trim().is_empty())
}

/// The denial where there is no terminal. It names the flags that would permit the call.
pub fn nobody_to_ask(question: &Question) -> Answer {
    // A plan is made from the files that it reads. Until those may be read, its warnings and paths are only for the user.
    let effects = question
        .items
        .iter()
        .flat_map(|item| &item.description.effects);
    let read = Vec::from_iter(effects.filter_map(|effect| match effect {
        Effect::Read(path) => Some(path),
        _ => None,
    }));
    let lets_read = |offer: &Pattern| matches!(offer, Pattern::Read(folder) | Pattern::Write(folder) if read.iter().any(|it| it.starts_with(folder)));
    let (offers, lines) = (question.offers(), question.lines(None));
    let warnings = lines
        .into_iter()
        .filter(|line| line.style == Style::Warning);
    let whole = denial(question, &offers, warnings.map(|line| line.text));
    let is_beyond = !read.is_empty() && question.items.iter().any(|item| item.asking.beyond_rules);
    if !is_beyond && !offers.iter().any(lets_read) {
        return Answer::Unanswered(whole);
    }
    let is_told = |offer: &Pattern| lets_read(offer) || !matches!(offer, Pattern::Write(_));
    let own = question.items.iter().flat_map(|item| &item.asking.warnings);
    let told = denial(
        question,
        &Vec::from_iter(offers.into_iter().filter(is_told)),
        own.map(|it| visible(it)),
    );
    if told != whole {
        eprintln!("{whole}");
    }
    Answer::Unanswered(told)
}

fn denial(
    question: &Question,
    offers: &[Pattern],
    warnings: impl Iterator<Item = String>,
) -> String {
    let asks = || question.items.iter().map(|item| &item.asking);
    let quoted = |rule: String| format!("--allow '{}'", visible(&rule).replace('\'', r"'\''"));
    let flags: Vec<String> = offers.iter().map(|rule| quoted(rule.to_string())).collect();
    let remedy = match (
        asks().any(|ask| ask.beyond_rules),
        asks().any(|ask| ask.needs_person),
    ) {
        (false, _) => format!("Run again with {} to permit it.", flags.join(" ")),
        (true, false) => "No --allow rule covers it: run it at a terminal, or with --auto.".into(),
        (true, true) => {
            "It is protected, so no --allow rule covers it: run it at a terminal or in the window."
                .into()
        }
    };
    let warnings: String = warnings.map(|text| text + " ").collect();
    format!(
        "{warnings}This needs the user's approval, and there is no terminal to ask at. {remedy}"
    )
}
