//! A saved mail: who wrote to whom, its text, and its attachments, which the caller reads in turn.

mod outlook;

use mail_parser::{
    Address, Message, MessageParser, MessagePart, MimeHeaders, PartType,
    decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode},
};
pub(crate) use outlook::read as read_outlook;

use crate::{
    Attachment,
    child::Failure,
    html,
    prose::{Blocks, Prose},
};

pub(crate) fn read(bytes: &[u8], prose: &mut Prose) -> Result<String, Failure> {
    let bytes = bytes
        .strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(bytes)
        .trim_ascii_start();
    let (mut blocks, is_box) = (Blocks::default(), bytes.starts_with(b"From "));
    for raw in if is_box { mails(bytes) } else { vec![bytes] } {
        let message = MessageParser::default().parse(raw);
        let message = message.ok_or_else(|| Failure::damaged("it has no headers"))?;
        let earlier = prose.attachments.len();
        if is_cut_off(&message) {
            if prose.is_bare {
                return Err(Failure::damaged("a mail is cut off at its end"));
            }
            blocks.push("[This mail is cut off at its end, so text may be missing.]");
        }
        match text(&message, prose) {
            text if is_box => blocks.push(&text.replace("\n>From ", "\nFrom ")),
            text => blocks.push(&text),
        }
        for attachment in &mut prose.attachments[earlier..] {
            attachment.at = Some(blocks.text.len());
        }
    }
    Ok(blocks.text)
}

/// Those of a mailbox. The library's reader starts one at any sentence that opens with "From".
fn mails(mailbox: &[u8]) -> Vec<&[u8]> {
    let is_start = |at: &usize| {
        let next = mailbox[*at..].split(|it| *it == b'\n').nth(1);
        let name = next.and_then(|line| Some(&line[..memchr::memchr(b':', line)?]));
        let first = mailbox[*at..].iter().take_while(|it| **it != b'\n');
        first.filter(|it| it.is_ascii_digit()).count() >= 8
            && name.is_some_and(|it| it.iter().all(u8::is_ascii_graphic))
    };
    let later = memchr::memmem::find_iter(mailbox, b"\nFrom ").map(|at| at + 1);
    let edges: Vec<usize> = [0]
        .into_iter()
        .chain(later.filter(is_start))
        .chain([mailbox.len()])
        .collect();
    let mail = |edges: &[usize]| {
        mailbox[edges[0]..edges[1]]
            .splitn(2, |it| *it == b'\n')
            .nth(1)
    };
    edges.windows(2).filter_map(mail).collect()
}

fn is_cut_off(message: &Message) -> bool {
    let boundary = message
        .content_type()
        .and_then(|it| it.attribute("boundary"));
    boundary.is_some_and(|it| {
        memchr::memmem::rfind(&message.raw_message, format!("--{it}--").as_bytes()).is_none()
    })
}

fn text(message: &Message, prose: &mut Prose) -> String {
    let people = |address: Option<&Address>| {
        let all = address.into_iter().flat_map(Address::iter);
        let named = all.map(|it| {
            person(
                it.name().unwrap_or_default(),
                it.address().unwrap_or_default(),
            )
        });
        named.collect::<Vec<_>>().join(", ")
    };
    let attached: Vec<Attachment> = message
        .attachments()
        .map(|part| attachment(message, part))
        .collect();
    let names: Vec<&str> = attached.iter().map(|it| it.name.as_str()).collect();
    let mut blocks = Blocks::default();
    blocks.push(&headers(&[
        ("From", people(message.from())),
        ("Reply-To", people(message.reply_to())),
        ("To", people(message.to())),
        ("Cc", people(message.cc())),
        ("Bcc", people(message.bcc())),
        (
            "Date",
            message.date().map(|it| it.to_rfc3339()).unwrap_or_default(),
        ),
        ("Subject", message.subject().unwrap_or_default().into()),
        ("Attachments", names.join(", ")),
    ]));
    // Where it has both, the HTML is what a person sees.
    let mut body = |parts: Vec<&MessagePart>| {
        let mut blocks = Blocks::default();
        for part in parts {
            let own = own_bytes(message, part).and_then(|it| deskhand_fs::text::decoded(&it));
            match (&part.body, own.as_deref().or(part.text_contents())) {
                (PartType::Html(_), Some(page)) => blocks.push(&html::read(page, prose)),
                (PartType::Text(_), Some(text)) => blocks.push(text.replace("\r\n", "\n").trim()),
                _ => {}
            }
        }
        blocks.text
    };
    match body(message.html_bodies().collect()) {
        text if text.is_empty() => blocks.push(&body(message.text_bodies().collect())),
        text => blocks.push(&text),
    }
    prose.attachments.extend(attached);
    blocks.text
}

fn attachment(message: &Message, part: &MessagePart) -> Attachment {
    let kind = part.content_type().and_then(|it| it.subtype());
    let name = match (part.attachment_name(), &part.body) {
        (name, PartType::Message(inner)) => {
            format!(
                "{}.eml",
                name.or(inner.subject())
                    .unwrap_or("mail")
                    .trim_end_matches(".eml")
            )
        }
        (Some(name), _) => name.into(),
        (None, _) => format!("unnamed.{}", kind.unwrap_or("txt")),
    };
    let own = own_bytes(message, part);
    Attachment::new(name, own.unwrap_or_else(|| part.contents().into()))
}

/// The library takes text that names no encoding for UTF-8, and leaves a part that is cut off encoded.
fn own_bytes(message: &Message, part: &MessagePart) -> Option<Vec<u8>> {
    let is_unnamed = part.is_text()
        && part
            .content_type()
            .is_none_or(|it| !it.has_attribute("charset"));
    let raw = message
        .raw_message
        .get(part.offset_body as usize..part.offset_end as usize);
    raw.filter(|_| is_unnamed || part.is_encoding_problem)
        .and_then(|raw| {
            match part
                .content_transfer_encoding()
                .map(str::to_lowercase)
                .as_deref()
            {
                Some("base64") => base64_decode(raw.split(|it| *it == b'-').next()?),
                Some("quoted-printable") => quoted_printable_decode(raw),
                _ => Some(raw.into()),
            }
        })
}

fn person(name: &str, address: &str) -> String {
    match (name.trim(), address.trim()) {
        (only, "") | ("", only) => only.into(),
        (name, address) if name.contains(address) => name.trim_matches('\'').into(),
        (name, address) => format!("{name} <{address}>"),
    }
}

fn headers(all: &[(&str, String)]) -> String {
    let given = all.iter().filter(|(_, value)| !value.is_empty());
    let lines: Vec<String> = given
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    lines.join("\n")
}
