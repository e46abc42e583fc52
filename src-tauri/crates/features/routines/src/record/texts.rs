//! Putting an expression where a step has a value, in whatever language that stands.

use deskhand_tool::{Declaration, Kind};
use serde_json::{Value, json};

use crate::{
    Step,
    pattern::exactly,
    tables::number,
    template::{Piece, expression, in_an_address, pieces, words},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// What a tool is given.
    Plain,
    Path,
    Address,
    Shell,
    Sql,
    Code,
    /// A text that is JSON.
    Json,
    /// How a tool is to work, which no result decides.
    Setting,
    /// What a page is matched against.
    Pattern,
    /// Not a template.
    Fixed,
}

/// The kind of the value at this path in a step, if that is an argument.
pub fn kind(tool: &Declaration, path: &[String]) -> Option<Kind> {
    match path {
        [with, argument @ ..] if with == "with" => Some(tool.kind(argument)),
        [fields, part, ..] if fields == "fields" && part == "value" => Some(Kind::Content),
        _ => None,
    }
}

/// The context of the value at this path in a step of this tool.
pub fn context(tool: &Declaration, path: &[String]) -> Context {
    let keys: Vec<&str> = path.iter().map(String::as_str).collect();
    match (kind(tool, path), keys.as_slice()) {
        (Some(Kind::Target), _) => Context::Fixed,
        (Some(Kind::Path | Kind::Destination), _) => Context::Path,
        (Some(Kind::Url), _) => Context::Address,
        (Some(Kind::Shell), _) => Context::Shell,
        (Some(Kind::Sql), _) => Context::Sql,
        (Some(Kind::Code | Kind::Script), _) => Context::Code,
        (Some(Kind::Setting | Kind::Part | Kind::RowLimit | Kind::Keys), _) => Context::Setting,
        (Some(_), _) | (_, ["model" | "for_each_of" | "key"]) => Context::Plain,
        (_, ["read", "table"]) => Context::Setting,
        (
            _,
            [
                ..,
                "name" | "dialog" | "under" | "beside" | "column" | "shows" | "window" | "text"
                | "after" | "row",
            ],
        ) => Context::Pattern,
        _ => Context::Fixed,
    }
}

/// Visits each text and number of a step, but not of its inner steps.
pub fn each_value(step: &mut Step, mut visit: impl FnMut(&mut Value, Context, &[String])) {
    let (tool, inner) = (step.declared.clone(), std::mem::take(&mut step.steps));
    let mut value = json!(step);
    walk(
        &mut value,
        &mut Vec::new(),
        &mut |value, path| match context(&tool, path) {
            Context::Fixed => {}
            context => visit(value, context, path),
        },
    );
    if let Some(changed) = step.rebuilt(value) {
        *step = changed;
    }
    step.steps = inner;
}

pub fn walk(
    value: &mut Value,
    path: &mut Vec<String>,
    visit: &mut impl FnMut(&mut Value, &[String]),
) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, path, visit)),
        Value::Object(map) => {
            for (key, item) in map {
                path.push(key.clone());
                walk(item, path, visit);
                path.pop();
            }
        }
        Value::String(_) | Value::Number(_) => visit(value, path),
        _ => {}
    }
}

pub fn each_expression(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    walk(value, &mut Vec::new(), &mut |value, _| {
        if let Value::String(text) = value {
            *text = rewritten(
                text,
                |text, _| text.to_owned(),
                |inside| {
                    let mut inside = inside.to_owned();
                    visit(&mut inside);
                    inside
                },
            );
        }
    });
}

/// Those of its inner steps too.
pub fn rewrite_expressions(step: &mut Step, rewrite: impl Fn(&str) -> String) {
    let mut value = json!(step);
    each_expression(&mut value, &mut |inside| *inside = rewrite(inside));
    if let Some(changed) = step.rebuilt(value) {
        *step = changed;
    }
}

/// With each piece of plain text changed, which is also told the plain text before it.
pub fn with_text(template: &str, change: impl FnMut(&str, &str) -> String) -> String {
    rewritten(template, change, str::to_owned)
}

fn rewritten(
    template: &str,
    mut text: impl FnMut(&str, &str) -> String,
    mut inside: impl FnMut(&str) -> String,
) -> String {
    let mut before = String::new();
    let piece = |piece| match piece {
        Piece::Expression(old) => expression(&inside(old)),
        Piece::Text(old) => {
            let new = text(old, &before);
            before += old;
            new
        }
    };
    pieces(template).into_iter().map(piece).collect()
}

/// The text that stands outside expressions.
pub fn plain_text(template: &str) -> String {
    let texts = pieces(template).into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Expression(_) => " ",
    });
    texts.collect()
}

/// Where `part` stands in `text` as a whole: not inside a word, nor inside a number.
pub fn places<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = usize> + 'a {
    fn runs_on(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
        // Chinese and Japanese have no spaces to go by.
        let is_word = |letter: char| letter.is_alphanumeric() && letter < '\u{2E80}';
        match (edge, beyond.next()) {
            (Some(edge), Some('.')) if edge.is_ascii_digit() => {
                beyond.next().is_some_and(|it| it.is_ascii_digit())
            }
            (Some(edge), Some(next)) => is_word(edge) && is_word(next),
            _ => false,
        }
    }
    let found = text.match_indices(part).map(|(at, _)| at);
    found.filter(move |at| {
        !part.is_empty()
            && !runs_on(part.chars().next(), text[..*at].chars().rev())
            && !runs_on(part.chars().next_back(), text[at + part.len()..].chars())
    })
}

pub fn has(text: &str, part: &str) -> bool {
    places(text, part).next().is_some()
}

/// Replaces each whole `part` for which `new`, given what comes before it, has something.
pub fn replaced(text: &str, part: &str, new: impl Fn(&str) -> Option<String>) -> String {
    let (mut all, mut done) = (String::new(), 0);
    for at in places(text, part) {
        if let Some(new) = new(&text[..at]) {
            all += &text[done..at];
            all += &new;
            done = at + part.len();
        }
    }
    all + &text[done..]
}

/// A value as a step has it, and the expression that gives it.
#[derive(Debug, Clone)]
pub struct Needle {
    pub text: String,
    pub expression: String,
    /// The expression gives a number, and not text.
    pub is_number: bool,
}

impl Needle {
    pub fn new(text: &str, expression: &str) -> Self {
        Self {
            text: text.into(),
            expression: expression.into(),
            is_number: false,
        }
    }

    /// Says whether it was there.
    pub fn put_into(&self, value: &mut Value, context: Context) -> bool {
        let new = match &*value {
            Value::String(text) => match self.in_text(text, context) {
                new if self.is_number && new == expression(&self.expression) => {
                    self.through("text")
                }
                new => new,
            },
            given if words(given) != words(&number(&self.text).unwrap_or_default()) => {
                return false;
            }
            _ if self.is_number => expression(&self.expression),
            _ => self.through("number"),
        };
        value.as_str() != Some(&new) && {
            *value = new.into();
            true
        }
    }

    fn through(&self, filter: &str) -> String {
        expression(&format!("{} | {filter}", self.expression))
    }

    fn in_text(&self, template: &str, context: Context) -> String {
        let encoded = in_an_address(&self.text);
        let is_json = |text: &str| {
            let text = plain_text(text);
            text.trim_start().starts_with(['{', '['])
                && text.trim_end().ends_with(['}', ']'])
                && text.contains('"')
        };
        let context = match context {
            Context::Plain if is_json(template) => Context::Json,
            other => other,
        };
        let mut spellings = match context {
            Context::Pattern => vec![exactly(&self.text)],
            Context::Address => vec![encoded.replace("%20", "+"), encoded, self.text.clone()],
            Context::Sql => vec![self.text.replace('\'', "''")],
            Context::Json => vec![deskhand_redact::in_json(&self.text)],
            _ => vec![self.text.clone()],
        };
        spellings.dedup();
        spellings
            .iter()
            .fold(template.to_owned(), |template, spelling| {
                with_text(&template, |text, earlier| {
                    replaced(text, spelling, |before| {
                        self.standing(context, &format!("{earlier}{before}"), spelling)
                    })
                })
            })
    }

    /// What stands for it after `before`. Nothing where another value could change the text's meaning.
    fn standing(&self, context: Context, before: &str, spelling: &str) -> Option<String> {
        let bare = || number(&self.text).map(|_| self.through("number"));
        let address = match context {
            Context::Address => before,
            // What `url` gives has nothing left that a command or code would take for its own.
            Context::Shell | Context::Code => (before.rsplit([' ', '\n', '\'', '"', '`']).next())
                .filter(|word| word.starts_with("http://") || word.starts_with("https://"))
                .unwrap_or_default(),
            _ => "",
        };
        let cell = self.expression.strip_prefix(crate::format::ROW);
        let is_a_cell = cell.is_some_and(|it| it.starts_with(['.', '[']) && it != ".name");
        let is_in_a_string = before
            .replace("\\\\", "")
            .replace("\\\"", "")
            .matches('"')
            .count()
            % 2
            == 1;
        match (context, open_quote(before)) {
            (Context::Json, _) if is_in_a_string => Some(self.through("json")),
            _ if address.matches('/').count() >= 3 && !spelling.contains('/') => {
                Some(self.through("url"))
            }
            // A cell with a slash must not lead to another folder.
            (Context::Path, _) if is_a_cell && !self.text.contains(['/', '\\']) => {
                Some(self.through("filename"))
            }
            (Context::Shell, None) => Some(self.through("shell")),
            (Context::Shell, Some(quote)) => {
                Some(format!("{quote}{}{quote}", self.through("shell")))
            }
            (Context::Sql, Some('\'')) => Some(self.through("sql")),
            (Context::Code, Some(_)) => Some(self.through("code")),
            (Context::Sql | Context::Code | Context::Json, _) => bare(),
            _ => Some(expression(&self.expression)),
        }
    }
}

fn open_quote(before: &str) -> Option<char> {
    let (mut quote, mut letters) = (None, before.chars());
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (_, '\\') => drop(letters.next()),
            (Some(open), _) if open == letter => quote = None,
            (None, '\'' | '"' | '`') => quote = Some(letter),
            _ => {}
        }
    }
    quote
}
