//! The text form: `role "name" [e12] value="…" checked`, indented by one space a level.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Line, Node, Outline};

impl Display for Outline {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:1$}{2}", "", self.depth.min(DEEPEST), self.node)
    }
}

/// Deeper lines are indented no further.
pub(crate) const DEEPEST: usize = 64;

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_text() && self.reference.is_none() {
            return match is_plain(&self.name) {
                true => f.write_str(&self.name),
                false => quote(f, &self.name),
            };
        }
        f.write_str(if self.is_text() { "text" } else { &self.role })?;
        // A bare role takes a colon, which tells it from the same word as text.
        if self.says_nothing() {
            return f.write_char(':');
        }
        if !self.name.is_empty() || self.reference.is_none() {
            f.write_char(' ')?;
            quote(f, &self.name)?;
        }
        if let Some(reference) = self.reference {
            write!(f, " [e{reference}]")?;
        }
        if let Some(value) = &self.value {
            f.write_str(" value=")?;
            quote(f, value)?;
        }
        for state in &self.states {
            match state.split_once('=') {
                Some((key, value)) if value.is_empty() || value.contains(needs_quotes) => {
                    write!(f, " {key}=")?;
                    quote(f, value)?;
                }
                _ => write!(f, " {state}")?,
            }
        }
        Ok(())
    }
}

fn needs_quotes(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || matches!(letter, '"' | '[')
}

pub(crate) fn breaks_line(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

/// Text that could pass for a control, or for more than one line, is quoted.
fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(['"', ' '])
        && !text.starts_with("row: ")
        && !text.contains(breaks_line)
        && role_of(text).is_none()
}

/// The role that a line starts with, and the rest, unless the line is text.
fn role_of(line: &str) -> Option<(&str, &str)> {
    let in_role = |letter: char| letter.is_ascii_lowercase() || matches!(letter, '-' | '_');
    let rest = line.trim_start_matches(in_role);
    let role = &line[..line.len() - rest.len()];
    let is_node = rest == ":" || rest.starts_with(" \"") || rest.starts_with(" [e");
    (is_node && !role.is_empty()).then_some((role, rest))
}

pub(crate) fn quoted(text: &str) -> String {
    let mut all = String::new();
    let _ = quote(&mut all, text);
    all
}

fn quote(f: &mut impl Write, text: &str) -> fmt::Result {
    f.write_char('"')?;
    let mut rest = text;
    while let Some((at, letter)) = rest
        .char_indices()
        .find(|(_, letter)| matches!(letter, '"' | '\\') || breaks_line(*letter))
    {
        f.write_str(&rest[..at])?;
        match letter {
            '"' | '\\' => write!(f, "\\{letter}")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            _ => write!(f, "\\u{:04x}", u32::from(letter))?,
        }
        rest = &rest[at + letter.len_utf8()..];
    }
    f.write_str(rest)?;
    f.write_char('"')
}

/// Takes a quoted string off the start of `rest`.
fn unquote(rest: &mut &str) -> Option<String> {
    let mut letters = rest.strip_prefix('"')?.chars();
    let mut text = String::new();
    loop {
        text.push(match letters.next()? {
            '"' => break,
            '\\' => match letters.next()? {
                'n' => '\n',
                't' => '\t',
                'u' => {
                    let digits: String = letters.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            },
            other => other,
        });
    }
    *rest = letters.as_str();
    Some(text)
}

fn take_until<'a>(rest: &mut &'a str, ends: &[char]) -> &'a str {
    let (taken, left) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    *rest = left;
    taken
}

impl Outline {
    /// Reads the text form back. A line that is no node is text.
    pub fn parse(text: &str) -> Self {
        let line = |line: &str| {
            let content = line.trim_start_matches(' ');
            Line {
                depth: line.len() - content.len(),
                node: parse_node(content).unwrap_or_else(|| Node::text(content)),
            }
        };
        let lines = text.lines().filter(|line| !line.is_empty()).map(line);
        Self {
            lines: lines.collect(),
        }
    }
}

fn parse_node(mut line: &str) -> Option<Node> {
    let Some((role, rest)) = role_of(line) else {
        return unquote(&mut line)
            .filter(|_| line.is_empty())
            .map(Node::text);
    };
    let mut rest = rest.trim_start_matches([':', ' ']);
    let mut node = Node::new(role, unquote(&mut rest).unwrap_or_default());
    loop {
        rest = rest.trim_start_matches(' ');
        if rest.is_empty() {
            return Some(node);
        }
        let word = take_until(&mut rest, &[' ', '=']);
        if let Some(after) = rest.strip_prefix('=') {
            rest = after;
            let value = unquote(&mut rest).unwrap_or_else(|| take_until(&mut rest, &[' ']).into());
            match word {
                "value" => node.value = Some(value),
                key => node.states.push(format!("{key}={value}")),
            }
        } else if word.starts_with("[e") {
            node.reference = Node::parse_ref(word);
        } else {
            node.states.push(word.into());
        }
    }
}
