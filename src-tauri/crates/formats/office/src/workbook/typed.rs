//! Figures and times that are given as text, which would look right and be missing from every sum.

use deskhand_documents::{NumberFormat, write::Entry};

/// Whether a format for dates and times shows only a time.
pub(super) fn is_time(code: &str) -> bool {
    let mut code = code.to_lowercase();
    // Its language, its colour and its own words.
    for (open, close) in [("[$", ']'), ("[red", ']'), ("\"", '"')] {
        while let Some((head, rest)) = code.split_once(open) {
            code = format!("{head}{}", rest.split_once(close).unwrap_or_default().1);
        }
    }
    code.contains(['h', 's']) && !code.contains(['d', 'y'])
}

/// "7:30" in days, as a cell of this format means it.
pub(super) fn time(text: &str, code: &str) -> Option<f64> {
    let is_minutes = !code.contains(['h', 'H']) && text.matches(':').count() == 1;
    let hours = deskhand_table::hours(text.trim()).filter(|_| is_time(code))?;
    Some(hours / if is_minutes { 24.0 * 60.0 } else { 24.0 })
}

/// What a text means in the format that it is given with.
pub fn in_format(text: String, code: &str) -> Result<Entry, String> {
    let digits = text.matches(|it: char| it.is_ascii_digit()).count();
    let is_date = NumberFormat::of(code).is_date();
    let is_general = code.is_empty() || code.eq_ignore_ascii_case("general");
    let is_figure = deskhand_table::is_figure(&text);
    if code.starts_with('@') || digits == 0 || is_general && !is_figure {
        return Ok(Entry::Text(text));
    }
    let is_plain = !is_date && digits <= 15 && !text.contains(char::is_alphabetic);
    let number = text.trim().parse().ok().filter(|_| is_plain);
    match number.or(time(&text, code).filter(|_| is_date)) {
        Some(number) => Ok(Entry::Number(number)),
        None if is_figure
            || deskhand_table::hours(&text).is_some()
            || is_date && digits >= 3 && text.len() <= 20 =>
        {
            Err(format!(
                "\"{text}\" is text, which the format \"{code}\" cannot show. Give a number, a date like 2026-03-25, a time like 7:30 with the format \"[h]:mm\", or the format \"@\" for text."
            ))
        }
        None => Ok(Entry::Text(text)),
    }
}
