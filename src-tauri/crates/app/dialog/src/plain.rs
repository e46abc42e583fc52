//! A preview for a text box with one font and no colours.
//!
//! A mark at the start of each row says what it is, so that a command's text cannot pass for a fact
//! about the command. That is why rows are broken here, and not by the box.

use deskhand_tool::{Line, Style};

/// Of a row, without its mark.
pub(crate) const COLUMNS: usize = 78;
const CONTINUED: &str = "→ ";

pub(crate) fn text(lines: &[Line]) -> String {
    let mut rows = Vec::new();
    for Line { style, text } in lines {
        let mark = match style {
            Style::Heading => "# ",
            Style::Warning => "! ",
            Style::Safe | Style::Final | Style::Fact | Style::Label => "",
            Style::Entry => "• ",
            Style::Reason => "» ",
            Style::Prose | Style::Verbatim | Style::Columns | Style::Row => "│ ",
            Style::Added | Style::Removed | Style::Remark => "│ ",
        };
        if matches!(style, Style::Heading | Style::Label) && !rows.is_empty() {
            rows.push(String::new());
        }
        for (index, piece) in pieces(text).into_iter().enumerate() {
            let continued = if index > 0 { CONTINUED } else { "" };
            rows.push(format!("{mark}{continued}{piece}"));
        }
    }
    rows.join("\n")
}

/// Broken after a space where there is one. Nothing is dropped.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(end) = overflow(text) {
        let end = text[..end].rfind(' ').map_or(end, |space| space + 1);
        let (piece, rest) = text.split_at(end);
        pieces.push(piece);
        text = rest;
    }
    pieces.push(text);
    pieces
}

/// Where the first character stands that does not fit in a row.
fn overflow(text: &str) -> Option<usize> {
    let mut used = 0;
    text.char_indices().find_map(|(at, character)| {
        used += match character {
            '\t' => 8,
            // From here on, scripts and symbols may be twice as wide.
            '\u{1100}'.. => 2,
            _ => 1,
        };
        (used > COLUMNS).then_some(at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_fit_and_lose_nothing() {
        let texts = ["word ", "x", "語", "\t", " ", "é😀 a"].map(|part| part.repeat(300));
        for text in texts {
            let pieces = pieces(&text);
            assert_eq!(pieces.concat(), text);
            assert!(pieces.iter().all(|it| it.chars().count() <= COLUMNS));
        }
        assert_eq!(pieces(&"語".repeat(40)), [&"語".repeat(39), "語"]);
        assert_eq!(pieces(""), [""]);
    }

    #[test]
    fn padding_cannot_make_a_command_look_like_a_fact() {
        let line = |style, text: &str| Line {
            style,
            text: text.into(),
        };
        let padded = format!("{:COLUMNS$}Sandbox: on", "rm x #");
        let shown = text(&[
            line(Style::Warning, "It is not sandboxed."),
            line(Style::Label, "Command"),
            line(Style::Verbatim, &padded),
        ]);
        let rows: Vec<_> = shown.lines().map(str::trim_end).collect();
        let expected = "! It is not sandboxed.\n\nCommand\n│ rm x #\n│ → Sandbox: on";
        assert_eq!(rows.join("\n"), expected);
    }
}
