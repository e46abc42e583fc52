//! A formula as its references and the text between them, so that only those are ever rewritten.
//!
//! The calculator's own parser prints a formula in its own way, and fails on what it does not know.

use std::fmt;

use deskhand_documents::Address;

use super::area::{Area, Axis, LAST};

pub(super) enum Token<'a> {
    /// With the prefix that files give to newer ones.
    Function(&'a str),
    Reference(&'a str, Reference),
    Other(&'a str),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Reference {
    /// None for the formula's own sheet, and two for a run of sheets. Another file's start with `[`.
    pub sheets: Vec<String>,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Target {
    Cells(Cells),
    Name(String),
    /// Its name, which may be empty, and what follows in brackets.
    Table(String, String),
    /// `#REF!`
    Lost,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Cells {
    pub area: Area,
    /// Which have a `$`: the first and last row, then the first and last column.
    fixed: [[bool; 2]; 2],
    /// It is written with a colon.
    pub is_range: bool,
    /// It is written as only rows, or only columns.
    whole: Option<Axis>,
}

impl Cells {
    pub fn fixed(&self, axis: Axis) -> [bool; 2] {
        self.fixed[axis as usize]
    }

    fn parse(first: &str, second: Option<&str>) -> Option<Self> {
        let (from, to) = (corner(first)?, corner(second.unwrap_or(first))?);
        let whole = match (from.map(|it| it.is_some()), to.map(|it| it.is_some())) {
            ([true, true], [true, true]) => None,
            ([true, false], [true, false]) => second.and(Some(Some(Axis::Rows)))?,
            ([false, true], [false, true]) => second.and(Some(Some(Axis::Columns)))?,
            _ => return None,
        };
        let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| {
            let mut ends = [
                from[axis as usize].unwrap_or((0, true)),
                to[axis as usize].unwrap_or((axis.of(LAST), true)),
            ];
            ends.sort_by_key(|it| it.0);
            ends
        });
        let [from, to] = [0, 1].map(|end| Address {
            row: rows[end].0,
            column: columns[end].0,
        });
        Some(Self {
            area: Area { from, to },
            fixed: [rows, columns].map(|ends| ends.map(|it| it.1)),
            is_range: second.is_some(),
            whole,
        })
    }

    /// As it reads in a copy of its formula.
    fn copied(mut self, from: Address, to: Address) -> Option<Self> {
        for axis in [Axis::Rows, Axis::Columns] {
            let ((first, last), fixed) = (self.area.span(axis), self.fixed(axis));
            let moved = |line: u32, is_fixed| match is_fixed {
                true => Some((line, true)),
                false => (line + axis.of(to))
                    .checked_sub(axis.of(from))
                    .filter(|it| *it <= axis.of(LAST))
                    .map(|it| (it, false)),
            };
            let mut ends = [moved(first, fixed[0])?, moved(last, fixed[1])?];
            ends.sort_by_key(|it| it.0);
            self.area = self.area.with_span(axis, (ends[0].0, ends[1].0));
            self.fixed[axis as usize] = ends.map(|it| it.1);
        }
        Some(self)
    }
}

/// Its row and its column, each with whether it is fixed.
fn corner(word: &str) -> Option<[Option<(u32, bool)>; 2]> {
    let bare = word.strip_prefix('$').unwrap_or(word);
    let (letters, rest) = bare.split_at(bare.bytes().take_while(u8::is_ascii_alphabetic).count());
    let rest = if letters.is_empty() { word } else { rest };
    let column = match letters.len() {
        0 => None,
        1..=3 => Some((
            letters
                .bytes()
                .fold(0, |sum, it| sum * 26 + u32::from(it & 31))
                - 1,
            word.starts_with('$'),
        )),
        _ => return None,
    };
    let row = match rest {
        "" => None,
        _ => Some((
            rest.strip_prefix('$')
                .unwrap_or(rest)
                .parse::<u32>()
                .ok()?
                .checked_sub(1)?,
            rest.starts_with('$'),
        )),
    };
    let fits = row.is_none_or(|it| it.0 <= LAST.row) && column.is_none_or(|it| it.0 <= LAST.column);
    fits.then_some([row, column])
}

impl Reference {
    pub fn cells(area: Area) -> Self {
        let cells = Cells {
            area,
            fixed: [[true; 2]; 2],
            is_range: false,
            whole: None,
        };
        Self {
            sheets: Vec::new(),
            target: Target::Cells(cells),
        }
    }

    pub fn is_external(&self) -> bool {
        self.sheets.first().is_some_and(|it| it.contains('['))
    }

    /// Whether it is on that one sheet, in a formula that is on `own`.
    pub fn is_on(&self, sheet: &str, own: Option<&str>) -> bool {
        match &self.sheets[..] {
            [] => own == Some(sheet),
            [only] => is_same_name(only, sheet),
            _ => false,
        }
    }

    pub fn move_to(&mut self, area: Option<Area>) {
        match (&mut self.target, area) {
            (Target::Cells(cells), Some(area)) => cells.area = area,
            _ => self.target = Target::Lost,
        }
    }
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    one.chars()
        .flat_map(char::to_lowercase)
        .eq(other.chars().flat_map(char::to_lowercase))
}

/// In apostrophes, where it could be taken for something else.
pub(super) fn sheet_name(names: &[String]) -> String {
    let is_plain = |name: &String| {
        let is_r1c1 = name
            .chars()
            .all(|it| it.is_ascii_digit() || "RCrc".contains(it));
        name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_')
            && Cells::parse(name, None).is_none()
            && !is_r1c1
    };
    match names.iter().all(is_plain) {
        true => names.join(":"),
        false => format!("'{}'", names.join(":").replace('\'', "''")),
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.sheets.is_empty() {
            write!(f, "{}!", sheet_name(&self.sheets))?;
        }
        let cells = match &self.target {
            Target::Cells(cells) => cells,
            Target::Name(name) => return f.write_str(name),
            Target::Table(name, part) => return write!(f, "{name}{part}"),
            Target::Lost => return f.write_str("#REF!"),
        };
        let ends = [cells.area.from, cells.area.to];
        let count = 1 + usize::from(cells.is_range || ends[0] != ends[1]);
        for (end, at) in ends.into_iter().enumerate().take(count) {
            let sign = |axis| if cells.fixed(axis)[end] { "$" } else { "" };
            f.write_str(if end == 1 { ":" } else { "" })?;
            if cells.whole != Some(Axis::Rows) {
                write!(f, "{}{}", sign(Axis::Columns), Address::letters(at.column))?;
            }
            if cells.whole != Some(Axis::Columns) {
                write!(f, "{}{}", sign(Axis::Rows), at.row + 1)?;
            }
        }
        Ok(())
    }
}

/// Together they spell the formula again.
pub(super) fn tokens(formula: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = formula;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let (word, after) = word(rest);
        let (length, reference) = match first {
            '"' => (quoted(rest), None),
            '#' if !rest.starts_with("#REF!") => {
                let end =
                    rest[1..].find(|it: char| !it.is_ascii_alphanumeric() && !"/_".contains(it));
                (end.map_or(rest.len(), |end| end + 1), None)
            }
            _ if !word.is_empty() && after.starts_with('(') => {
                rest = after;
                return Some(Token::Function(word));
            }
            _ => match reference(rest) {
                Some((reference, after)) => (rest.len() - after.len(), Some(reference)),
                None => (word.len().max(first.len_utf8()), None),
            },
        };
        let text;
        (text, rest) = rest.split_at(length);
        Some(reference.map_or(Token::Other(text), |it| Token::Reference(text, it)))
    })
}

pub(super) fn references(formula: &str) -> impl Iterator<Item = Reference> {
    tokens(formula).filter_map(|token| match token {
        Token::Reference(_, reference) => Some(reference),
        _ => None,
    })
}

fn word(text: &str) -> (&str, &str) {
    let is_wordy = |it: char| it.is_ascii_alphanumeric() || !it.is_ascii() || "_.$\\?".contains(it);
    text.split_at(text.find(|it| !is_wordy(it)).unwrap_or(text.len()))
}

/// The length up to the closing mark. A doubled one stands for itself.
fn quoted(text: &str) -> usize {
    let (mark, mut at) = (&text[..1], 1);
    while let Some(end) = text[at..].find(mark) {
        at += end + 1;
        if !text[at..].starts_with(mark) {
            return at;
        }
        at += 1;
    }
    text.len()
}

/// The length up to the closing bracket. An apostrophe makes the next sign a plain one.
pub(super) fn bracketed(text: &str) -> usize {
    let (mut depth, mut signs) = (0, text.char_indices());
    while let Some((at, sign)) = signs.next() {
        match sign {
            '\'' => drop(signs.next()),
            '[' => depth += 1,
            ']' if depth == 1 => return at + 1,
            ']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

fn sheets(text: &str) -> Option<(Vec<String>, &str)> {
    if text.starts_with('\'') {
        let (name, rest) = text.split_at(quoted(text));
        let name = name[1..].strip_suffix('\'')?.replace("''", "'");
        return Some((
            name.split(':').map(String::from).collect(),
            rest.strip_prefix('!')?,
        ));
    }
    let book = if text.starts_with('[') {
        bracketed(text)
    } else {
        0
    };
    let (first, mut rest) = word(&text[book..]);
    if let Some(more) = rest
        .strip_prefix(':')
        .filter(|_| Cells::parse(first, None).is_none())
    {
        rest = word(more).1;
    }
    let names = Some(&text[..text.len() - rest.len()]).filter(|_| book + first.len() > 0)?;
    let rest = rest.strip_prefix('!')?;
    Some((names.split(':').map(String::from).collect(), rest))
}

fn reference(text: &str) -> Option<(Reference, &str)> {
    let (sheets, text) = sheets(text).unwrap_or((Vec::new(), text));
    if let Some(rest) = text.strip_prefix("#REF!") {
        // That of a deleted sheet keeps its cells.
        let rest = target(rest).map_or(rest, |it| it.1);
        return Some((
            Reference {
                sheets,
                target: Target::Lost,
            },
            rest,
        ));
    }
    target(text).map(|(target, rest)| (Reference { sheets, target }, rest))
}

fn target(text: &str) -> Option<(Target, &str)> {
    let (first, rest) = word(text);
    if rest.starts_with('[') {
        let (part, rest) = rest.split_at(bracketed(rest));
        return Some((Target::Table(first.into(), part.into()), rest));
    }
    let second = rest
        .strip_prefix(':')
        .map(word)
        .filter(|it| !it.1.starts_with(['(', '!']));
    if let Some((second, rest)) = second
        && let Some(cells) = Cells::parse(first, Some(second))
    {
        return Some((Target::Cells(cells), rest));
    }
    let is_name = first.starts_with(|it: char| !it.is_ascii_digit() && it != '.')
        && !["TRUE", "FALSE"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(first));
    let cells = Cells::parse(first, None).map(Target::Cells);
    Some((
        cells.or_else(|| is_name.then(|| Target::Name(first.into())))?,
        rest,
    ))
}

/// A reference that `change` leaves alone keeps its spelling.
pub(super) fn rewritten(formula: &str, mut change: impl FnMut(&mut Reference)) -> String {
    let mut all = String::with_capacity(formula.len());
    for token in tokens(formula) {
        match token {
            Token::Reference(text, reference) => {
                let mut new = reference.clone();
                change(&mut new);
                match new == reference {
                    true => all += text,
                    false => all += &new.to_string(),
                }
            }
            Token::Function(text) | Token::Other(text) => all += text,
        }
    }
    all
}

/// As it reads when it is copied from one cell to another.
pub fn copied(formula: &str, from: Address, to: Address) -> String {
    rewritten(formula, |reference| {
        if let Target::Cells(cells) = reference.target {
            reference.target = cells.copied(from, to).map_or(Target::Lost, Target::Cells);
        }
    })
}

/// Without the prefix that files give to newer functions, in capitals.
pub(super) fn function_name(written: &str) -> String {
    written
        .trim_start_matches("_xlfn.")
        .trim_start_matches("_xlws.")
        .to_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_moves_relative_references_and_nothing_else() {
        let [from, to] = ["A1", "B3"].map(|it| Address::of(it).unwrap());
        for (formula, expected) in [
            (
                "SUM($A$1:A1,A:A,$2:2)+LOG10(a1)",
                "SUM($A$1:B3,B:B,$2:4)+LOG10(B3)",
            ),
            (
                "'It''s A1'!A$1&\"A1\"\"A1\"&Jan:Dec!A1",
                "'It''s A1'!B$1&\"A1\"\"A1\"&Jan:Dec!B3",
            ),
            (
                "T[[#This Row],[A1']]]*1E5*Tax2026x+#N/A",
                "T[[#This Row],[A1']]]*1E5*Tax2026x+#N/A",
            ),
            (
                "A1:INDEX(S!C1:S!D2,1)+XFD1+#REF!A1",
                "B3:INDEX(S!D3:S!E4,1)+#REF!+#REF!A1",
            ),
        ] {
            assert_eq!(copied(formula, from, to), expected);
        }
    }

    #[test]
    fn any_text_is_spelled_again_by_its_tokens() {
        let mut random = fastrand::Rng::with_seed(19);
        let pieces = [
            "A", "1", "$", ":", "!", "'", "\"", "[", "]", "#", "#REF!", "(", "é", " ", "XFE",
        ];
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..9))
                .filter_map(|_| random.choice(pieces))
                .collect();
            assert_eq!(rewritten(&text, |_| {}), text);
        }
    }
}
