//! The part of a text that shows why a search found it.

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use crate::search::is_unspaced;

/// In characters.
const BEFORE: usize = 20;
const LENGTH: usize = 110;

/// On one line. Every second piece is a match.
pub(crate) fn excerpt(text: &str, query: &[&str]) -> Vec<String> {
    let words = query.iter().flat_map(|word| {
        word.split(|character: char| !character.is_alphanumeric() && !is_combining_mark(character))
    });
    let words: Vec<Vec<char>> = words
        .filter(|word| !word.is_empty())
        .map(|word| word.chars().map(folded).collect())
        .collect();
    // Markdown's marks say nothing in a plain line.
    let is_mark = |word: &&str| word.chars().all(|it| "|-:#>".contains(it));
    let line = text.split_whitespace().filter(|word| !is_mark(word));
    let line = line.flat_map(|word| " ".chars().chain(word.chars()));
    let line: Vec<char> = line.skip(1).filter(|it| !matches!(it, '*' | '`')).collect();
    let match_at = |at: usize| {
        let joined = |it: char| it.is_alphanumeric() && !is_unspaced(it);
        if at > 0 && joined(line[at - 1]) && joined(line[at]) {
            return None;
        }
        let stands_here = |word: &&Vec<char>| {
            let here = line[at..].iter().take(word.len()).copied().map(folded);
            here.eq(word.iter().copied())
        };
        words.iter().filter(stands_here).map(Vec::len).max()
    };

    let first = (0..line.len()).find(|at| match_at(*at).is_some());
    let first = first.unwrap_or(0);
    let near = first.saturating_sub(BEFORE);
    let word_start = (near..=first).find(|at| *at == 0 || line[at - 1] == ' ');
    let mut at = word_start.unwrap_or(near);
    let end = line.len().min(at + LENGTH);
    let (mut pieces, mut plain) = (Vec::new(), String::from(if at > 0 { "…" } else { "" }));
    while at < end {
        match match_at(at) {
            Some(length) => {
                pieces.push(std::mem::take(&mut plain));
                pieces.push(line[at..at + length].iter().collect());
                at += length;
            }
            None => {
                plain.push(line[at]);
                at += 1;
            }
        }
    }
    plain.extend((at < line.len()).then_some('…'));
    pieces.push(plain);
    pieces
}

/// Without case or accent, as the index has it.
fn folded(character: char) -> char {
    if character.is_ascii() || is_unspaced(character) {
        return character.to_ascii_lowercase();
    }
    let mut base = None;
    decompose_canonical(character, |part| base = base.or(Some(part)));
    let base = base.unwrap_or(character);
    base.to_lowercase().next().unwrap_or(base)
}
