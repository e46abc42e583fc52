//! Small pieces of wording that every tool and front end shares.

use std::{fmt::Write, time::Duration};

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// "812 bytes", "1.5 MiB".
pub fn size(bytes: u64) -> String {
    let units = [("GiB", 1u64 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    match units.into_iter().find(|(_, unit)| bytes >= *unit) {
        Some((name, unit)) if bytes.is_multiple_of(unit) => format!("{} {name}", bytes / unit),
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => counted(bytes as usize, "byte"),
    }
}

/// The size of what is past `limit`, never rounded to the limit itself: "1 byte more than 10 MiB".
pub fn size_past(bytes: u64, limit: u64) -> String {
    match bytes.saturating_sub(limit) {
        excess if excess < limit / 10 => format!("{} more than {}", size(excess), size(limit)),
        _ => size(bytes),
    }
}

/// Libraries say only "deadline has elapsed".
pub fn no_connection_within(limit: Duration) -> String {
    format!(
        "no connection within the limit of {} s",
        limit.as_secs_f64()
    )
}

/// One line of at most `most` characters, for a summary. Previews are never shortened.
pub fn shortened(text: &str, most: usize) -> String {
    let mut line = String::new();
    for (count, character) in text
        .split_whitespace()
        .flat_map(|word| [' '].into_iter().chain(word.chars()))
        .skip(1)
        .enumerate()
    {
        if count == most {
            line.pop();
            line.push('…');
            break;
        }
        line.push(character);
    }
    line
}

/// One line in which nothing can hide: control, direction and zero-width characters are spelled out.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push('\t'),
            '\n' => shown.push_str("⟨LF⟩"),
            '\r' => shown.push_str("⟨CR⟩"),
            _ if hides(character) => {
                let _ = write!(shown, "⟨U+{:04X}⟩", u32::from(character));
            }
            _ => shown.push(character),
        }
    }
    shown
}

fn hides(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{3164}'
            | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}'
            | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}' | '\u{E0000}'..='\u{E0FFF}')
}

/// Without the Markdown fence that a model or a copy left around it. Its lines keep their numbers.
pub fn unfenced(text: &str) -> &str {
    let fenced = text.trim().strip_prefix("```");
    let inside = fenced.and_then(|rest| rest.strip_suffix("```"));
    inside
        .and_then(|inside| inside.find('\n').map(|at| &inside[at..]))
        .unwrap_or(text)
}
