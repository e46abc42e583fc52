//! Rich text, which is turned into Word's XML: the two describe the same things, so one reader serves.
//!
//! The libraries for RTF drop raised text, comments or tables.

mod story;
mod text;
mod tokens;
mod translate;

use crate::{child::Failure, html, prose::Prose, word};
use text::{Decoder, Spelling};
use tokens::{Token, destination, number};

pub(crate) fn read(bytes: &[u8], prose: &mut Prose) -> Result<String, Failure> {
    let (tokens, is_whole) = tokens::parse(bytes)?;
    let mut decoder = Decoder::new(&tokens);
    let spelling = Spelling {
        font: number(&tokens, "deff").unwrap_or(0),
        stand_ins: 1,
    };
    let text = if number(&tokens, "fromhtml").is_some() {
        let mut page = String::new();
        wrapped_page(&tokens, &mut decoder, spelling, false, &mut page);
        html::read(&page, prose)
    } else {
        word::read_xml(&translate::document(&tokens, decoder, spelling), prose)?
    };
    Ok(match is_whole {
        true => text,
        false => format!("[The file is cut off at its end, so text may be missing.]\n\n{text}"),
    })
}

/// Outlook keeps a mail's HTML inside RTF, between parts that are only for readers of RTF.
fn wrapped_page(
    tokens: &[Token],
    decoder: &mut Decoder,
    mut spelling: Spelling,
    mut is_skipped: bool,
    page: &mut String,
) {
    for token in tokens {
        if !is_skipped && decoder.take(token, &mut spelling) {
            continue;
        }
        *page += &decoder.text(spelling.font);
        match token {
            Token::Word("htmlrtf", number) => is_skipped = *number != Some(0),
            Token::Word("f", Some(font)) => spelling.font = *font,
            Token::Word("par", _) if !is_skipped => page.push('\n'),
            Token::Group(group) => match destination(group) {
                ("htmltag", _) => wrapped_page(group, decoder, spelling, false, page),
                ("fonttbl" | "colortbl" | "pntext", _) | (_, true) => {}
                _ => wrapped_page(group, decoder, spelling, is_skipped, page),
            },
            _ => {}
        }
    }
    *page += &decoder.text(spelling.font);
}
