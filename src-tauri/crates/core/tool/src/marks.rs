//! How a sentence shows a change, in a form that also reads well as plain text:
//! "Pay within [removed: 30] [added: 45] days."

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Kept,
    Removed,
    Added,
    /// A bracket with its word, which strike-through and colour can stand for.
    Notation,
}

const REMOVED: &str = "[removed: ";
const ADDED: &str = "[added: ";

pub fn removed(words: &str) -> String {
    format!("{REMOVED}{}]", inert(words))
}

pub fn added(words: &str) -> String {
    format!("{ADDED}{}]", inert(words))
}

/// Words that hold no mark, whatever they say. Otherwise new ones could pass for removed ones.
pub fn inert(words: &str) -> String {
    let unbreak = |words: String, mark: &str| words.replace(mark, &mark.replace(' ', "\u{A0}"));
    [REMOVED, ADDED].into_iter().fold(words.into(), unbreak)
}

/// The pieces of one line. If its own brackets leave any doubt, it is one piece, to be shown as it is.
pub fn pieces(line: &str) -> Vec<(Mark, &str)> {
    let split = || {
        let (mut pieces, mut rest) = (Vec::new(), line);
        while let Some(at) = rest.find(['[', ']']) {
            let marks = [(Mark::Removed, REMOVED), (Mark::Added, ADDED)].into_iter();
            let mut found = marks.filter_map(|(mark, opening)| {
                let (words, after) = rest[at..].strip_prefix(opening)?.split_once(']')?;
                (!words.contains('[')).then_some((mark, opening, words, after))
            });
            let (mark, opening, words, after) = found.next()?;
            pieces.extend([(Mark::Kept, &rest[..at]), (Mark::Notation, opening)]);
            pieces.extend([(mark, words), (Mark::Notation, "]")]);
            rest = after;
        }
        pieces.push((Mark::Kept, rest));
        Some(pieces)
    };
    split().unwrap_or_else(|| vec![(Mark::Kept, line)])
}
