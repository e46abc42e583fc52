//! A replacement with `\1` in it.

use deskhand_tool::ToolError;
use regex::{Captures, Regex};

pub(crate) struct Template(Vec<Piece>);

enum Piece {
    Text(String),
    Group(usize),
}

impl Template {
    pub fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    /// Knows `\0` to `\9`, `\g<name>`, `\k<name>`, `\n`, `\t` and `\\`. All else, `$1` too, is text.
    pub fn new(text: &str, regex: &Regex) -> Result<Self, ToolError> {
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once('\\') {
            pieces.push(Piece::Text(before.into()));
            let bracketed = after
                .strip_prefix(['g', 'k'])
                .and_then(|it| it.strip_prefix('<')?.split_once('>'));
            let (piece, after) = match (after.bytes().next(), bracketed) {
                (_, Some((name, after))) => (group(name, regex)?, after),
                (Some(b'0'..=b'9'), _) => (group(&after[..1], regex)?, &after[1..]),
                (Some(b'n'), _) => (Piece::Text("\n".into()), &after[1..]),
                (Some(b't'), _) => (Piece::Text("\t".into()), &after[1..]),
                _ => (
                    Piece::Text("\\".into()),
                    after.strip_prefix('\\').unwrap_or(after),
                ),
            };
            pieces.push(piece);
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self(pieces))
    }

    pub fn filled(&self, found: &Captures) -> String {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.as_str(),
            Piece::Group(number) => found.get(*number).map_or("", |group| group.as_str()),
        });
        pieces.collect()
    }
}

fn group(name: &str, regex: &Regex) -> Result<Piece, ToolError> {
    let number = name
        .parse()
        .ok()
        .filter(|number| *number < regex.captures_len());
    let number = number.or_else(|| regex.capture_names().position(|known| known == Some(name)));
    number.map(Piece::Group).ok_or_else(|| {
        ToolError::invalid(format!(
            "`replacement` uses the group {name}, which `pattern` lacks. Add brackets, or write \\\\ for a backslash."
        ))
    })
}
