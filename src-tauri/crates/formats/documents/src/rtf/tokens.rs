//! RTF's groups, control words and bytes, as a tree.

use crate::{child::Failure, limits};

#[derive(Debug)]
pub(super) enum Token<'a> {
    Group(Vec<Token<'a>>),
    /// A control sign, such as `\~`, is a word of that one sign.
    Word(&'a str, Option<i32>),
    /// In the encoding of the font that is set.
    Bytes(&'a [u8]),
    Byte(u8),
}

/// The tokens of its outermost group, and whether that was closed.
pub(super) fn parse(bytes: &[u8]) -> Result<(Vec<Token<'_>>, bool), Failure> {
    let (mut outer, mut tokens) = (Vec::<Vec<Token>>::new(), Vec::new());
    let mut rest = &bytes[memchr::memchr(b'{', bytes).map_or(0, |at| at + 1)..];
    while let [first, after @ ..] = rest {
        let whole = std::mem::replace(&mut rest, after);
        match first {
            b'{' if outer.len() >= limits::DATA_NESTING => return Err(Failure::too_deep()),
            b'{' => outer.push(std::mem::take(&mut tokens)),
            b'}' => match outer.pop() {
                Some(around) => {
                    let group = std::mem::replace(&mut tokens, around);
                    tokens.push(Token::Group(group));
                }
                // Some writers close it too early.
                None if rest.contains(&b'}') => {}
                None => return Ok((tokens, true)),
            },
            b'\\' => tokens.extend(control(&mut rest)),
            b'\r' | b'\n' => {}
            _ => {
                let end = whole.iter().position(|it| b"{}\\\r\n".contains(it));
                let text;
                (text, rest) = whole.split_at(end.unwrap_or(whole.len()));
                tokens.push(Token::Bytes(text));
            }
        }
    }
    while let Some(around) = outer.pop() {
        let group = std::mem::replace(&mut tokens, around);
        tokens.push(Token::Group(group));
    }
    Ok((tokens, false))
}

/// What follows a backslash.
fn control<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    let mut take = |count: usize| {
        let taken;
        (taken, *rest) = rest.split_at(count.min(rest.len()));
        (str::from_utf8(taken).unwrap_or_default(), *rest)
    };
    let (_, all) = take(0);
    let letters = all.iter().take_while(|it| it.is_ascii_alphabetic()).count();
    if letters == 0 {
        return Some(match take(1).0 {
            "'" => Token::Byte(u8::from_str_radix(take(2).0, 16).ok()?),
            "\\" | "{" | "}" => Token::Byte(all[0]),
            "\r" | "\n" => Token::Word("par", None),
            sign => Token::Word(sign, None),
        });
    }
    let (word, after) = take(letters);
    let sign = usize::from(matches!(after, [b'-', b'0'..=b'9', ..]));
    let (digits, after) = take(
        sign + after[sign..]
            .iter()
            .take_while(|it| it.is_ascii_digit())
            .count(),
    );
    take(usize::from(after.starts_with(b" ")));
    let number = digits.parse().ok();
    if word == "bin" {
        take(number.and_then(|it| usize::try_from(it).ok()).unwrap_or(0));
    }
    Some(Token::Word(word, number))
}

/// The word that a group starts with, and whether a reader that does not know it must skip the group.
pub(super) fn destination<'a>(group: &[Token<'a>]) -> (&'a str, bool) {
    match group {
        [Token::Word("*", _), Token::Word(word, _), ..] => (word, true),
        [Token::Word(word, _), ..] => (word, false),
        _ => ("", false),
    }
}

/// The number of this word, in the group itself. A word without one has 1.
pub(super) fn number(group: &[Token], wanted: &str) -> Option<i32> {
    group.iter().find_map(|token| match token {
        Token::Word(word, number) if *word == wanted => Some(number.unwrap_or(1)),
        _ => None,
    })
}

/// The outermost groups with this destination, at any depth.
pub(super) fn groups<'t, 'a>(tokens: &'t [Token<'a>], wanted: &str) -> Vec<&'t [Token<'a>]> {
    let found = |token: &'t Token<'a>| match token {
        Token::Group(group) if destination(group).0 == wanted => vec![&group[..]],
        Token::Group(group) => groups(group, wanted),
        _ => Vec::new(),
    };
    tokens.iter().flat_map(found).collect()
}
