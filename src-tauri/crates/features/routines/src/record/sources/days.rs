//! What follows from the day of the chat or from a parameter, and would stay behind.

use deskhand_tool::shortened;

use super::{Doubt, Sources, longest_piece, written, written_since};
use crate::{
    dates,
    record::{
        texts::{self, has},
        tokens::key,
    },
};

impl Sources<'_> {
    /// It follows from one, though it is not written as that is.
    pub(super) fn of_a_parameter(&self, text: &str) -> Option<Doubt> {
        let plain = texts::plain_text(text);
        let words = plain.split(|it: char| !it.is_alphanumeric());
        for (name, value) in &self.chat.params {
            let date = dates::form_of(value).and_then(|form| dates::read_as(value, form));
            let month = date.map(|it| it.strftime("%B").to_string());
            let part = words.clone().find(|word| {
                month
                    .as_ref()
                    .is_some_and(|it| it.eq_ignore_ascii_case(word))
                    || date.is_some_and(|it| it.year().to_string() == *word)
            });
            let last_day = ["-28", "-29", "-30"]
                .into_iter()
                .find(|it| date.is_some() && text.contains(&format!("}}}}{it}")));
            let own = key(value);
            let is_respelled =
                own.contains(char::is_alphabetic) && own.len() > 2 && has(&key(&plain), &own);
            if let Some(part) = part
                .or(last_day)
                .or(is_respelled.then(|| longest_piece(text)))
            {
                let why = format!(
                    "“{}” fits only the value “{value}” of `{name}`, and would stay the same with another.",
                    shortened(part, 80)
                );
                return Some(written_since(part, why));
            }
        }
        None
    }

    /// `own` is its plain text, without an address's host.
    pub(super) fn of_the_day(&self, text: &str, own: &str) -> Vec<Doubt> {
        let (today, said) = (self.chat.today, &self.chat.said);
        let year = today.year();
        let is_near = |it: &String| {
            it.parse()
                .is_ok_and(|it| (year - 1..=year + 1).contains(&it))
        };
        let has_a_date = said.lacks(own).iter().any(is_near);
        let last_month = today.first_of_month().yesterday().unwrap_or(today);
        let mut months = [today, last_month]
            .into_iter()
            .map(|it| it.strftime("%B").to_string());
        if let Some(month) = months.find(|it| it != "May" && has(own, it) && !said.covers(it)) {
            let why = format!(
                "The assistant took “{month}” from the day of the chat. It would be the same in every run."
            );
            let date = date_in(text, year).filter(|_| has_a_date);
            let date = date.map(|it| (written(it), None));
            return [written_since(&month, why)]
                .into_iter()
                .chain(date)
                .collect();
        }
        let piece = date_in(text, year).unwrap_or(longest_piece(text));
        let why = format!(
            "The assistant worked out the date in “{}” on the day of the chat. It would be the same in every run.",
            shortened(piece, 80)
        );
        Vec::from_iter(has_a_date.then(|| written_since(piece, why)))
    }
}

/// The digits and marks around a year.
fn date_in(text: &str, year: i16) -> Option<&str> {
    let is_of_a_date = |it: char| it.is_ascii_digit() || "-./".contains(it);
    let mut runs = text
        .split(|it| !is_of_a_date(it))
        .map(|it| it.trim_matches(['-', '.', '/']));
    runs.find(|run| (year - 1..=year + 1).any(|it| has(run, &it.to_string())))
}
