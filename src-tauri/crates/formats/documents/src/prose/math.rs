//! Equations on one line: `2(3+4)`, `(a+b)/2`, `∑_(k=0)^n x^k`. Word's and MathML's share these rules.

use crate::notation::{Look, Place, Runs};

/// In brackets, unless it is one number, one name or in brackets already.
pub(crate) fn grouped(text: &str) -> String {
    let text = text.trim();
    let is_atom =
        text.chars().all(|it| it.is_ascii_digit() || it == '.') || text.chars().count() == 1;
    let mut depth = 0;
    let closes_at = text.char_indices().find(|(_, sign)| {
        depth += i32::from(*sign == '(') - i32::from(*sign == ')');
        depth == 0
    });
    let is_bracketed = text.starts_with('(') && closes_at.is_some_and(|it| it.0 + 1 == text.len());
    match is_atom || is_bracketed {
        true => text.into(),
        false => format!("({text})"),
    }
}

/// In brackets, or two and a half would read as 21/2.
pub(crate) fn fraction(above: &str, below: &str) -> String {
    format!("({}/{})", grouped(above), grouped(below))
}

/// What is raised to a power, which may be one itself.
pub(crate) fn base(text: &str) -> String {
    match text.contains('^') {
        true => grouped(text),
        false => text.into(),
    }
}

/// One above the other without a bar, as in a binomial coefficient.
pub(crate) fn stack(above: &str, below: &str) -> String {
    format!("{} over {}", grouped(above), grouped(below))
}

pub(crate) fn root(degree: &str, body: &str) -> String {
    match degree.trim() {
        "" | "2" => format!("√({body})"),
        degree => format!("root({degree}, {body})"),
    }
}

pub(crate) fn matrix(rows: Vec<Vec<String>>) -> String {
    let rows: Vec<String> = rows.iter().map(|row| row.join(", ")).collect();
    rows.join("; ")
}

pub(crate) fn scripts(line: &mut Runs, below: &str, above: &str) {
    for (text, place) in [(below, Place::Lowered), (above, Place::Raised)] {
        let look = Look {
            place,
            ..Look::default()
        };
        line.push(text.trim(), look);
    }
}
