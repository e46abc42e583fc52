//! The paths in a patch's headers.

/// From what follows `--- `, `rename from ` and the like. `None` is no file.
pub(super) fn name(field: &str) -> Option<String> {
    let (name, date) = match field.strip_prefix('"') {
        Some(quoted) => unquoted(quoted),
        None => {
            let (name, date) = field.split_once('\t').unwrap_or((field.trim_end(), ""));
            (name.to_owned(), date)
        }
    };
    // `diff -N` dates a missing file at the start of time, in the local zone.
    let is_missing = ["1970-01-01 ", "1969-12-31 "]
        .iter()
        .any(|day| date.trim_start().starts_with(day));
    (name != "/dev/null" && !is_missing).then_some(name)
}

/// From what follows `diff --git `. With spaces that is clear only if both name one file.
pub(super) fn pair(field: &str) -> Option<(String, String)> {
    if let Some(quoted) = field.strip_prefix('"') {
        let (old, rest) = unquoted(quoted);
        return Some((old, name(rest.trim_start())?));
    }
    let (old, new) = field.split_at_checked(field.len() / 2)?;
    Some((old.into(), new.strip_prefix(' ')?.into()))
}

/// Takes off git's `a/` and `b/`, unless only one side has them.
pub(super) fn without_prefixes(old: &mut Option<String>, new: &mut Option<String>) {
    let has =
        |name: &Option<String>, prefix| name.as_ref().is_none_or(|name| name.starts_with(prefix));
    // The last three are for `diff.mnemonicPrefix`, and need both sides.
    let pairs = [("a/", "b/"), ("i/", "w/"), ("c/", "w/"), ("c/", "i/")];
    let known = if old.is_some() && new.is_some() { 4 } else { 1 };
    if pairs[..known]
        .iter()
        .any(|(a, b)| has(old, *a) && has(new, *b))
    {
        for name in [old, new].into_iter().flatten() {
            name.drain(..2);
        }
    }
}

/// Up to the closing quote, and the rest. git writes bytes outside ASCII in octal.
fn unquoted(text: &str) -> (String, &str) {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, after) = match rest {
            [] | [b'"', ..] => break,
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                after @ ..,
            ] => ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), after),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', b'r', after @ ..] => (b'\r', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
    let after_quote = text.get(text.len() - rest.len() + 1..);
    (
        String::from_utf8_lossy(&bytes).into(),
        after_quote.unwrap_or_default(),
    )
}
