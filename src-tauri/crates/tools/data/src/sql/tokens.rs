//! A SQLite statement as words and signs, each with where it stands.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Keyword,
    /// Of a column, a table or a function, with or without quotes.
    Name,
    Text,
    Number,
    Parameter,
    Sign,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Clause {
    Select,
    Order,
    Other,
}

pub(super) struct Token<'a> {
    /// The spaces and comments before it.
    pub gap: &'a str,
    pub text: &'a str,
    pub sort: Sort,
    pub clause: Clause,
    /// The bracket that it is in.
    pub within: Option<usize>,
    /// Of a bracket, the other one.
    pub partner: Option<usize>,
}

const KEYWORDS: &str = "all and as asc between by case collate cross desc distinct else end escape except exists filter from glob group having in inner intersect is isnull join like limit materialized not notnull null nulls offset on or order over partition recursive regexp select then union using values when where window with";

impl Token<'_> {
    /// `words` are in lower case, with spaces between them.
    pub fn is(&self, words: &str) -> bool {
        words
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case(self.text))
    }

    /// Without its quotes.
    pub fn content(&self) -> String {
        let inside = || self.text.get(1..self.text.len() - 1).unwrap_or_default();
        match self.text.get(..1) {
            Some(quote @ ("\"" | "'" | "`")) => inside().replace(&quote.repeat(2), quote),
            Some("[") => inside().into(),
            _ => self.text.into(),
        }
    }
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// What SQLite would refuse gets some tokens too.
pub(super) fn of(mut sql: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut open, mut clause) = (Vec::<Token>::new(), Vec::new(), Clause::Other);
    loop {
        let (gap, rest) = sql.split_at(sql.len() - past_gap(sql).len());
        let Some((sort, length)) = first(rest) else {
            return tokens;
        };
        let (text, at) = (&rest[..length], tokens.len());
        sql = &rest[length..];
        let partner =
            (text == ")")
                .then(|| open.pop())
                .flatten()
                .map(|(partner, outer): (usize, _)| {
                    (tokens[partner].partner, clause) = (Some(at), outer);
                    partner
                });
        let within = open.last().map(|it| it.0);
        let mut token = Token {
            gap,
            text,
            sort,
            clause,
            within,
            partner,
        };
        if sort == Sort::Name && token.is(KEYWORDS) {
            token.sort = Sort::Keyword;
        }
        match () {
            _ if text == "(" => open.push((at, clause)),
            _ if token.is("select") => clause = Clause::Select,
            _ if token.is("order") => clause = Clause::Order,
            _ if token.is("from where group having limit partition") => clause = Clause::Other,
            _ => {}
        }
        tokens.push(token);
    }
}

fn past_gap(mut sql: &str) -> &str {
    loop {
        sql = sql.trim_ascii_start();
        let end = match sql.get(..2) {
            Some("--") => "\n",
            Some("/*") => "*/",
            _ => return sql,
        };
        sql = sql[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

fn first(sql: &str) -> Option<(Sort, usize)> {
    let bytes = sql.as_bytes();
    let is_wordy = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let word = |from: usize| from + bytes[from..].iter().take_while(|it| is_wordy(it)).count();
    let closed = |from: usize, quote: u8| {
        let mut at = from;
        while at < bytes.len() {
            match (
                bytes[at] == quote,
                bytes.get(at + 1) == Some(&quote) && quote != b']',
            ) {
                (true, false) => return at + 1,
                (true, true) => at += 2,
                _ => at += 1,
            }
        }
        bytes.len()
    };
    Some(match *bytes {
        [] => return None,
        [b'\'', ..] => (Sort::Text, closed(1, b'\'')),
        [b'x' | b'X', b'\'', ..] => (Sort::Number, closed(2, b'\'')),
        [quote @ (b'"' | b'`'), ..] => (Sort::Name, closed(1, quote)),
        [b'[', ..] => (Sort::Name, closed(1, b']')),
        [b'?' | b':' | b'@' | b'$', ..] => (Sort::Parameter, word(1)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let mut end = word(0);
            while matches!(
                bytes[..(end + 1).min(bytes.len())],
                [.., b'.'] | [.., b'e' | b'E', b'+' | b'-']
            ) && end < bytes.len()
            {
                end = word(end + 1);
            }
            (Sort::Number, end)
        }
        [byte, ..] if is_wordy(&byte) => (Sort::Name, word(0)),
        _ => {
            let long = ["->>", "->", "<=", ">=", "<>", "!=", "==", "||", "<<", ">>"];
            (
                Sort::Sign,
                long.iter()
                    .find(|sign| sql.starts_with(**sign))
                    .map_or(1, |it| it.len()),
            )
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_text_is_split_without_loss() {
        let parts = [
            "'", "\"", "[", "]", "(", ")", "--", "/*", "*/", "\n", " ", "é", "1", ".", "e", "-",
            ">", "x", "?", "select",
        ];
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..3000 {
            let sql: String = (0..random.usize(..12))
                .map(|_| parts[random.usize(..parts.len())])
                .collect();
            let tokens = super::of(&sql);
            let joined: String = tokens.iter().flat_map(|it| [it.gap, it.text]).collect();
            assert_eq!(super::past_gap(sql.strip_prefix(&joined).unwrap()), "");
            tokens.iter().for_each(|token| drop(token.content()));
        }
    }
}
