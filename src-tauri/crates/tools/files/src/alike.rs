//! Searching for text as it looks, and replacing it without changing what only looks the same.

use std::{collections::HashMap, convert::Infallible};

use deskhand_tool::alike::{self, INVISIBLE};
use regex_syntax::ast::{self, Ast, LiteralKind};
use similar::{Algorithm, DiffOp};

/// Comparing two texts takes time by the product of their lengths.
const MOST_WORDS: usize = 5000;

/// A search for nothing but spaces or quotes is about just those signs.
pub(crate) fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// A regular expression whose plain text also matches what looks the same. What it gives by its
/// code, or in a class, stays exact. Passing over invisible marks makes a search slower.
pub(crate) fn widened(pattern: &str, passes_marks: bool) -> String {
    let parsed = ast::parse::Parser::new().parse(pattern).ok();
    let literals = parsed.and_then(|it| ast::visit(&it, Literals::default()).ok());
    let literals = literals.unwrap_or_default();
    if !literals
        .keys()
        .any(|at| pattern[*at..].starts_with(char::is_alphanumeric))
    {
        return pattern.into();
    }
    let (mut wide, mut done) = (String::new(), 0);
    for (range, letter) in alike::letters(pattern) {
        let Some(&start) = literals.get(&range.start) else {
            continue;
        };
        let spellings = alike::spellings(letter);
        let spellings: Vec<String> = spellings.iter().map(|it| regex::escape(it)).collect();
        wide += &pattern[done..start];
        wide += &match (
            passes_marks && done > 0 && done == start,
            spellings.as_slice(),
        ) {
            (true, _) => format!("(?-x:[{INVISIBLE}]*(?:{}))", spellings.join("|")),
            (false, [_]) => pattern[start..range.end].into(),
            (false, _) => format!("(?-x:{})", spellings.join("|")),
        };
        done = range.end;
    }
    wide + &pattern[done..]
}

/// Where each character of plain text is, and where it starts with its backslash.
#[derive(Default)]
struct Literals(HashMap<usize, usize>);

impl ast::Visitor for Literals {
    type Output = HashMap<usize, usize>;
    type Err = Infallible;

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(it) = node
            && matches!(
                it.kind,
                LiteralKind::Verbatim | LiteralKind::Meta | LiteralKind::Superfluous
            )
        {
            self.0
                .insert(it.span.end.offset - it.c.len_utf8(), it.span.start.offset);
        }
        Ok(())
    }
}

/// `new`, with what it keeps of `old` spelled as in `found`, which looks like `old`.
pub(crate) fn respelled(found: &str, old: &str, new: &str) -> String {
    if found == old {
        return new.into();
    }
    let [found, old, new] = [found, old, new].map(words);
    if found.len() != old.len() || old.len().max(new.len()) > MOST_WORDS {
        return new.concat();
    }
    let kept = |change: DiffOp| {
        let (before, after) = (change.old_range(), change.new_range());
        // A lone space that both have is chance, unless every word kept its place.
        let is_kept = matches!(change, DiffOp::Equal { .. })
            && (old[before.clone()].iter().any(|it| has_words(it))
                || before == after && old.len() == new.len());
        if is_kept {
            found[before].concat()
        } else {
            new[after].concat()
        }
    };
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    changes.into_iter().map(kept).collect()
}

/// Words, and each sign between them. An invisible mark belongs to what it stands in or after.
fn words(text: &str) -> Vec<&str> {
    let (mut starts, mut is_in_word) = (Vec::new(), false);
    for (range, letter) in alike::letters(text).filter(|it| !INVISIBLE.contains(it.1)) {
        let is_word = alike::plain(letter).starts_with(char::is_alphanumeric);
        if !(is_word && is_in_word) {
            starts.push(range.start);
        }
        is_in_word = is_word;
    }
    let ends = starts.into_iter().skip(1).chain([text.len()]);
    ends.scan(0, |start, end| {
        Some(&text[std::mem::replace(start, end)..end])
    })
    .collect()
}
