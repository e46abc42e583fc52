//! Taking out of a quote what `doc_read` adds to the words: its notation, tables' bars and labels.

use super::lines::Line;

/// Stands where a mark of the notation was.
pub(super) const MARK: char = '\u{FFFC}';

const THINGS: [&str; 13] = [
    "Picture",
    "Chart",
    "Diagram",
    "Drawing",
    "Comment",
    "Hidden text",
    "Embedded object",
    "Embedded control",
    "Video",
    "Sound",
    "Handwriting",
    "3D model",
    "Equation",
];

/// How much of a quote is taken as notation. A file may well hold these signs as text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Reading {
    pub has_brackets: bool,
    /// `^2` and `_2`.
    pub has_places: bool,
    pub has_cells: bool,
}

#[derive(Default)]
pub(super) struct Quote {
    /// By cell of a table's rows, or else one. Each has a [`MARK`] for each of its marks.
    pub cells: Vec<String>,
    pub marks: Vec<String>,
}

impl Reading {
    /// The more literal ones first.
    pub fn all() -> impl Iterator<Item = Self> {
        let marks = [(false, false), (true, false), (true, true)];
        [false, true].into_iter().flat_map(move |has_cells| {
            marks.map(|(has_brackets, has_places)| Self {
                has_brackets,
                has_places,
                has_cells,
            })
        })
    }

    pub fn read(self, text: &str) -> Quote {
        let (mut quote, mut bare) = (Quote::default(), String::new());
        self.unmark(&cleaned(text), &mut bare, &mut quote.marks);
        if !self.has_cells {
            quote.cells.push(bare);
            return quote;
        }
        let is_rule = |row: &&str| row.contains("---") && row.chars().all(|it| "|-: ".contains(it));
        for row in bare
            .lines()
            .filter(|it| !is_rule(it) && !it.trim().is_empty())
        {
            let row = row.trim().replace("\\|", "\0");
            let row = row.strip_prefix('|').unwrap_or(&row);
            let cells = row.strip_suffix('|').unwrap_or(row).split('|');
            let cell = |it: &str| it.trim().replace('\0', "|").replace("<br>", "\n");
            quote.cells.extend(cells.map(cell));
        }
        quote
    }

    fn unmark(self, mut rest: &str, bare: &mut String, marks: &mut Vec<String>) {
        while let Some(sign) = rest.chars().next() {
            let Some([open, inner, close]) = self.marked(rest, bare) else {
                bare.push(sign);
                rest = &rest[sign.len_utf8()..];
                continue;
            };
            rest = &rest[open.len() + inner.len() + close.len()..];
            marks.push(open.into());
            bare.push(MARK);
            if close.is_empty() && inner.is_empty() {
                continue;
            }
            match open {
                _ if open.starts_with("[Page ") => {
                    self.unmark(&inner.replace(" / ", "\n\n"), bare, marks)
                }
                _ if open.starts_with("[Field") => {
                    self.unmark(
                        inner.strip_prefix("(empty)").unwrap_or(inner).trim_start(),
                        bare,
                        marks,
                    );
                }
                _ => self.unmark(inner, bare, marks),
            }
            marks.push(close.into());
            bare.push(MARK);
        }
    }

    /// If `text` starts with notation: its first mark, the words in it, and its second mark.
    fn marked<'t>(self, text: &'t str, before: &str) -> Option<[&'t str; 3]> {
        let parts = |inner: usize, close: usize, end: usize| {
            Some([&text[..inner], &text[inner..close], &text[close..end]])
        };
        let alone = |end| parts(end, end, end);
        if self.has_places && text.starts_with(['^', '_']) {
            let rest = &text[1..];
            let kind = if rest.starts_with(char::is_numeric) {
                char::is_numeric
            } else {
                char::is_alphabetic
            };
            let end = text.len() - rest.trim_start_matches(kind).len();
            return match closing(rest, '(', ')') {
                Some(close) => parts(2, close + 1, close + 2),
                None => parts(1, end, end).filter(|_| end > 1),
            };
        }
        if !self.has_brackets {
            return None;
        }
        if let Some(rest) = text.strip_prefix("~~") {
            let close = 2 + rest.find("~~")?;
            return parts(2, close, close + 2);
        }
        let close = closing(text, '[', ']')?;
        let (inner, after) = (&text[1..close], &text[close + 1..]);
        let is_kind = |kind: &str| {
            let rest = inner.strip_prefix(kind);
            rest.is_some_and(|it| it.is_empty() || it.starts_with(": ") || it.starts_with(" by "))
        };
        let is_note = inner
            .strip_prefix('^')
            .is_some_and(|it| it.trim_start_matches("endnote").parse::<u32>().is_ok());
        match closing(after, '(', ')') {
            _ if is_note
                && after.starts_with(": ")
                && (before.is_empty() || before.ends_with('\n')) =>
            {
                alone(close + 3)
            }
            _ if is_note || ["x", " "].contains(&inner) => alone(close + 1),
            _ if inner.starts_with("Field \"") => parts(inner.find("\": ")? + 4, close, close + 1),
            _ if ["Field", "Page header", "Page footer", "Underlined", "In red"]
                .into_iter()
                .any(is_kind) || inner.starts_with("Highlighted ") =>
            {
                parts(inner.find(": ")? + 3, close, close + 1)
            }
            Some(end) if after[..end].contains([':', '/', '.']) && !after[..end].contains(' ') => {
                parts(1, close, close + end + 2)
            }
            _ if THINGS.into_iter().any(is_kind) || inner.starts_with("Filled ") => alone(close + 1),
            _ => None,
        }
    }
}

/// Where the bracket that `text` starts with is closed.
fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    text.starts_with(open).then_some(())?;
    text.find(|sign| {
        depth += i32::from(sign == open) - i32::from(sign == close);
        depth == 0
    })
}

/// With one kind of line end, and without what a Word file cannot hold.
pub(super) fn cleaned(text: &str) -> String {
    let text = text
        .replace("\r\n", "\n")
        .replace(['\r', '\u{B}', '\u{2028}'], "\n");
    let is_unfit = |it: char| {
        it < ' ' && !matches!(it, '\t' | '\n') || matches!(it, MARK | '\u{FFFE}' | '\u{FFFF}')
    };
    text.replace('\u{2029}', "\n\n").replace(is_unfit, "")
}

/// The address, if the mark ends a link.
pub(super) fn address(mark: &str) -> Option<&str> {
    mark.strip_prefix("](")?.strip_suffix(')')
}

/// The level, from 0, and the rest.
pub(super) fn heading(text: &str) -> Option<(usize, &str)> {
    let (marks, rest) = text.trim_start().split_once(' ')?;
    let is_heading = (1..=6).contains(&marks.len()) && marks.chars().all(|it| it == '#');
    is_heading.then(|| (marks.len() - 1, rest.trim_start()))
}

/// If `text` starts with a label of the same kind as this line's: that label, and the rest.
/// The number may differ, since an earlier edit may have changed it.
pub(super) fn label<'t>(line: &Line, text: &'t str) -> Option<(&'t str, &'t str)> {
    let (own, text) = (line.label.as_ref()?.1.trim(), text.trim_start());
    let mut ends = text
        .match_indices([' ', '\t'])
        .map(|it| it.0)
        .chain([text.len()]);
    let (given, rest) = text.split_at(ends.nth(own.matches(' ').count())?);
    (shape(given) == shape(own)).then(|| (given, rest.trim_start()))
}

/// "1.1" for 4.2, and "(a)" for (iv).
fn shape(label: &str) -> String {
    let signs = Vec::from_iter(label.chars());
    let words = signs.chunk_by(|a, b| {
        a.is_numeric() && b.is_numeric() || a.is_alphabetic() && b.is_alphabetic()
    });
    let word = |word: &[char]| {
        let is_count =
            word.iter().all(|it| *it == word[0]) || word.iter().all(|it| "ivxIVX".contains(*it));
        match word[0] {
            '*' | '•' => "-".into(),
            first if first.is_numeric() && word.len() <= 3 => "1".into(),
            first if first.is_lowercase() && is_count => "a".into(),
            first if first.is_uppercase() && is_count => "A".into(),
            _ => String::from_iter(word),
        }
    };
    words.map(word).collect()
}

/// `text` without the marks of a heading and the label that this line is shown with.
pub(super) fn unlabelled<'t>(line: &Line, text: &'t str) -> &'t str {
    let text = heading(text)
        .filter(|_| line.heading.is_some())
        .map_or(text, |it| it.1);
    label(line, text).map_or(text, |it| it.1)
}

/// For new text, which cannot make what the notation stands for.
pub(super) fn first_thing(text: &str) -> Option<String> {
    let reading = Reading {
        has_brackets: true,
        ..Reading::default()
    };
    let is_thing = |it: &String| {
        address(it).is_some() || it.starts_with("[^") || it.starts_with("[Comment by")
    };
    reading.read(text).marks.into_iter().find(is_thing)
}
