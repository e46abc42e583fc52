//! One secret, and where it stands in a text.

use std::{cell::LazyCell, ops::Range};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{find, is_secret_name, mark::DECLARED};

/// What a text is. That decides where a secret that is also an ordinary word or number is taken
/// for the secret. Any other is replaced wherever it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// A leak would be worse than any garbling: wherever it is a whole word.
    Anywhere,
    /// What the user or the model wrote: as a whole word, but not as part of a name or an address.
    Message,
    /// As in a result, and also in quotes or in a text that speaks of signing in.
    Arguments,
    /// What a page, a file or a program gave: only as a whole value, or after a label.
    Result,
}

/// The spelling of a secret that JSON held as a number.
pub(crate) const AS_NUMBER: usize = 99;
/// So much of a secret's start is worth hiding where the rest was cut off.
const SHORTEST_START: usize = 3;
const SIGNING_IN: [&str; 5] = ["log in", "login", "sign in", "credentials", "pin"];

const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const IN_A_FORM: &AsciiSet = &UNRESERVED.add(b'~').remove(b'*');
const IN_A_COMPONENT: &AsciiSet = &UNRESERVED
    .remove(b'!')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// How addresses, JSON, code and pages repeat a text. Marks hold the index, so only ever append.
const SPELLINGS: [fn(&str) -> String; 11] = [
    str::to_owned,
    |text| utf8_percent_encode(text, UNRESERVED).to_string(),
    |text| {
        utf8_percent_encode(text, IN_A_FORM)
            .to_string()
            .replace("%20", "+")
    },
    |text| utf8_percent_encode(text, IN_A_COMPONENT).to_string(),
    in_json,
    |text| in_json(text).replace('/', "\\/"),
    |text| in_json(&in_json(text)),
    |text| {
        let escaped = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ ..0x80) => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        in_json(text).encode_utf16().map(escaped).collect()
    },
    |text| text.replace('\\', "\\\\").replace('\'', "\\'"),
    |text| text.replace('\'', r"'\''"),
    |text| {
        let text = text.replace('&', "&amp;").replace('"', "&quot;");
        text.replace('<', "&lt;").replace('>', "&gt;")
    },
];

/// As it stands between the quotes of a JSON string.
pub fn in_json(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

pub(crate) fn is_spelling_of(written: &str, value: &str) -> bool {
    SPELLINGS.iter().any(|spell| spell(value) == written)
}

/// Whether a value is unlikely to stand in a text by chance.
pub fn is_distinctive(value: &str) -> bool {
    let shortest = if value.chars().all(char::is_alphabetic) {
        16
    } else if value.chars().all(|it| it.is_ascii_digit()) {
        10
    } else {
        6
    };
    value.len() >= shortest
}

#[derive(Clone)]
pub(crate) struct Secret {
    pub value: String,
    /// A key has none, and so is never restored.
    pub id: Option<String>,
    /// It is known to stand in texts by chance too.
    pub is_word: bool,
    /// Those that differ, each with its index.
    spellings: Vec<(usize, String)>,
}

impl Secret {
    pub fn new(value: &str, id: Option<String>) -> Self {
        let mut spellings: Vec<(usize, String)> = Vec::new();
        for (index, spelling) in SPELLINGS.iter().map(|spell| spell(value)).enumerate() {
            if spellings.iter().all(|(_, known)| *known != spelling) {
                spellings.push((index, spelling));
            }
        }
        let value = value.to_owned();
        Self {
            value,
            id,
            is_word: false,
            spellings,
        }
    }

    pub fn spelled(&self, spelling: usize) -> String {
        SPELLINGS
            .get(spelling)
            .map_or_else(|| self.value.clone(), |spell| spell(&self.value))
    }

    pub fn is_declared(&self) -> bool {
        self.id.as_ref().is_some_and(|id| id.starts_with(DECLARED))
    }

    /// Where it stands, and in which spelling.
    pub fn places(&self, text: &str, context: Context) -> Vec<(Range<usize>, usize)> {
        let context = if self.is_declared() {
            Context::Anywhere
        } else if self.is_word {
            Context::Result
        } else {
            context
        };
        let is_distinctive = is_distinctive(&self.value);
        let always = is_distinctive || context == Context::Anywhere && self.value.len() >= 8;
        let found = LazyCell::new(|| find(text));
        let is_found = |range: &Range<usize>| {
            (found.binary_search_by_key(&range.start, |it| it.range.start))
                .is_ok_and(|at| found[at].range == *range)
        };
        let mut places = Vec::new();
        for (index, spelling) in &self.spellings {
            let all = text.match_indices(spelling.as_str());
            let all = all.map(|(start, _)| start..start + spelling.len());
            let meant =
                all.filter(|range| always || is_meant(text, range, context) || is_found(range));
            places.extend(meant.map(|range| (range, *index)));
        }
        if is_distinctive || context == Context::Message {
            places.extend(self.cut_short(text).map(|range| (range, 0)));
        }
        places
    }

    /// Titles and summaries are shortened, and may end in the middle of it.
    fn cut_short<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        text.match_indices('…').filter_map(|(end, _)| {
            let mut lengths = (SHORTEST_START..self.value.len().min(end + 1)).rev();
            let start = end
                - lengths.find(|length| {
                    let start = self.value.get(..*length);
                    start.is_some_and(|start| text[..end].ends_with(start))
                })?;
            (!text[..start].ends_with(is_in_word)).then_some(start..end)
        })
    }
}

/// Chinese and Japanese have no spaces to go by.
fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() && letter < '\u{2E80}'
}

/// Whether an ordinary word is the secret at this place.
fn is_meant(text: &str, range: &Range<usize>, context: Context) -> bool {
    // What is further away says nothing, and a long text must not be read again for each place.
    let from = text.ceil_char_boundary(range.start.saturating_sub(200));
    let to = text.floor_char_boundary(range.end + 200);
    let (before, after) = (&text[from..range.start], &text[range.end..to]);
    let follows_an_escape = ["\\n", "\\t"].iter().any(|it| before.ends_with(it));
    if before.ends_with(is_in_word) && !follows_an_escape || after.starts_with(is_in_word) {
        return false;
    }
    let word_so_far = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let is_given = || {
        let is_in_a_query = word_so_far.contains('?') && before.ends_with('=');
        let is_in_a_login = before.ends_with(':') && after.starts_with('@');
        before.is_empty() && after.is_empty()
            || is_in_a_query
            || is_in_a_login
            || is_labelled(before)
    };
    let stands_alone = || {
        const JOINS: [char; 4] = ['-', '_', '.', '@'];
        !word_so_far.contains("://")
            && !before
                .strip_suffix(JOINS)
                .is_some_and(|it| it.ends_with(is_in_word))
            && !after
                .strip_prefix(JOINS)
                .is_some_and(|it| it.starts_with(is_in_word))
    };
    match context {
        Context::Anywhere => true,
        Context::Message => is_given() || stands_alone(),
        Context::Arguments => {
            let quote = before.chars().next_back().filter(|it| "\"'`".contains(*it));
            let is_quoted = quote.is_some_and(|quote| after.starts_with(quote));
            is_given() || is_quoted || stands_alone() && speaks_of_signing_in(before, after)
        }
        Context::Result => is_given(),
    }
}

fn is_labelled(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '"', '\'', '\\']);
    let name = before
        .strip_suffix([':', '='])
        .or(before.strip_suffix(" is"));
    name.is_some_and(is_secret_name)
}

fn speaks_of_signing_in(before: &str, after: &str) -> bool {
    let around = format!(" {before} {after} ").to_lowercase();
    let words = around.replace(|it: char| !it.is_alphanumeric(), " ");
    words.split(' ').any(is_secret_name)
        || SIGNING_IN
            .iter()
            .any(|it| words.contains(&format!(" {it} ")))
}
