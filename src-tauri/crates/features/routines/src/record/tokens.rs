//! Texts as their words and numbers, so that they can be looked up however they are spelled.

use std::collections::HashSet;

const MONTHS: &str =
    "january february march april may june july august september october november december";

/// In lower case. A number has no leading zeros, and a word no plural s.
pub fn tokens(text: &str) -> Vec<String> {
    let (mut all, mut token) = (Vec::new(), String::new());
    let mut end = |token: &mut String| {
        let mut done = std::mem::take(token);
        if is_number(&done) {
            done.drain(..done.len() - done.trim_start_matches('0').len().max(1));
        } else if done.len() > 3 && done.ends_with('s') {
            done.pop();
        }
        all.extend((!done.is_empty()).then_some(done));
    };
    for letter in text.chars().flat_map(char::to_lowercase) {
        // Chinese and Japanese have no spaces to go by.
        let stands_alone = |letter: char| letter >= '\u{2E80}';
        let goes_on = token.chars().next_back().is_some_and(|last| {
            last.is_ascii_digit() == letter.is_ascii_digit() && !stands_alone(last)
        });
        if !goes_on || !letter.is_alphanumeric() || stands_alone(letter) {
            end(&mut token);
        }
        token.extend(letter.is_alphanumeric().then_some(letter));
    }
    end(&mut token);
    all
}

pub fn is_number(token: &str) -> bool {
    token.starts_with(|it: char| it.is_ascii_digit())
}

/// The same for texts that differ only in case and punctuation.
pub fn key(text: &str) -> String {
    tokens(text).join(" ")
}

/// What the user said, in messages and as parameters.
#[derive(Debug, Default)]
pub struct Said {
    pub text: String,
    tokens: HashSet<String>,
}

impl Said {
    pub fn new(text: String) -> Self {
        let mut all: HashSet<String> = tokens(&text).into_iter().chain(["0".into()]).collect();
        for (month, number) in MONTHS.split(' ').zip(1..) {
            if all.contains(month) || all.contains(&month[..3]) {
                all.extend([number.to_string(), month.into(), month[..3].into()]);
            }
        }
        Self { text, tokens: all }
    }

    pub fn has(&self, token: &str) -> bool {
        self.tokens.contains(token)
    }

    /// The tokens of this text that the user did not say.
    pub fn lacks(&self, text: &str) -> Vec<String> {
        let mut all = tokens(text);
        all.retain(|token| !self.has(token));
        all
    }

    pub fn covers(&self, text: &str) -> bool {
        !tokens(text).is_empty() && self.lacks(text).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_and_an_amount_are_said_in_any_spelling() {
        assert_eq!(key("Invoices_007.PDF, 請求"), "invoice 7 pdf 請 求");
        let said = Said::new("Book 25 euros on 3 March 2031".into());
        assert!(said.covers("2031-03-03") && said.covers("25.00 Euro"));
        assert_eq!(said.lacks("2031-04-03"), ["4"]);
    }
}
