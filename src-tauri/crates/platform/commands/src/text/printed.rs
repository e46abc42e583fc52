//! From what a program printed for a terminal to plain text.

const ESCAPE: char = '\x1b';

/// Drops escape sequences, and keeps the last state of a line that redraws itself.
pub(crate) fn readable(bytes: &[u8]) -> String {
    let printed = String::from_utf8_lossy(bytes);
    let mut text = String::with_capacity(printed.len());
    let (mut line_start, mut returned) = (0, false);
    let mut characters = printed.chars();
    while let Some(character) = characters.next() {
        match character {
            ESCAPE => {
                skip_sequence(&mut characters);
            }
            '\r' => returned = true,
            '\n' => {
                text.push('\n');
                (line_start, returned) = (text.len(), false);
            }
            '\x07' => {}
            _ => {
                if std::mem::take(&mut returned) {
                    text.truncate(line_start);
                }
                text.push(match character {
                    '\0' => '␀',
                    '\t' => '\t',
                    _ if character.is_control() => char::REPLACEMENT_CHARACTER,
                    _ => character,
                });
            }
        }
    }
    text
}

/// Returns nothing if the text ends within the sequence.
fn skip_sequence(rest: &mut std::str::Chars) -> Option<()> {
    let ends: fn(char) -> bool = match rest.next()? {
        '[' => |character| !(' '..='?').contains(&character),
        ']' => |character| matches!(character, '\x07' | ESCAPE | '\n'),
        '(' | ')' => |_| true,
        _ => return Some(()),
    };
    if rest.find(|character| ends(*character))? == ESCAPE {
        rest.next()?;
    }
    Some(())
}

/// The length without a character or an escape sequence that is still arriving.
pub(crate) fn settled(bytes: &[u8]) -> usize {
    let last_invalid = bytes
        .utf8_chunks()
        .last()
        .map_or(0, |chunk| chunk.invalid().len());
    let bytes = &bytes[..bytes.len() - last_invalid];
    let open_sequence = bytes.iter().rposition(|byte| *byte == 0x1b).filter(|at| {
        let rest = String::from_utf8_lossy(&bytes[at + 1..]);
        skip_sequence(&mut rest.chars()).is_none()
    });
    open_sequence.unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_links_and_progress_bars_become_text() {
        let printed = b"\x1b[1;31mred\x1b[0m\r\n10%\r55%\r100%\n\x1b]8;;file:///x\x1b\\link\x1b]8;;\x07 a\0\xff";
        assert_eq!(readable(printed), "red\n100%\nlink a␀\u{FFFD}");
    }

    #[test]
    fn cutting_where_it_has_settled_changes_nothing() {
        let printed = "日本\x1b[32m語\x1b[0m é".as_bytes();
        for length in 0..=printed.len() {
            let (first, second) = printed.split_at(settled(&printed[..length]));
            assert_eq!(readable(first) + &readable(second), "日本語 é");
        }
    }
}
