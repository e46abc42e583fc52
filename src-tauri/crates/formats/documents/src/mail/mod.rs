//! A saved mail: who wrote to whom, its text, and its attachments, which the caller reads in turn.

mod outlook;

use mail_parser::{
    Address, Message, MessageParser, MessagePart, MimeHeaders, PartType,
    decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode},
    mailbox::mbox,
};
pub(crate) use outlook::read as read_outlook;

use crate::{
    Attachment,
    child::Failure,
    html,
    prose::{Blocks, Prose},
};

pub(crate) fn read(bytes: &[u8], prose: &mut Prose) -> Result<String, Failure> {
    let mut blocks = Blocks::default();
    let mut add = |raw: &[u8]| {
        let message = MessageParser::default().parse(raw);
        let message = message.ok_or_else(|| Failure::damaged("it has no headers"))?;
        blocks.push(&text(&message, prose));
        Ok(())
    };
    let bytes = bytes
        .strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(bytes)
        .trim_ascii_start();
    if bytes.starts_with(b"From ") {
        for message in mbox::MessageIterator::new(bytes) {
            add(message.map_err(Failure::damaged)?.contents())?;
        }
    } else {
        add(bytes)?;
    }
    Ok(blocks.text)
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
    for part in message.html_bodies() {
        match &part.body {
            PartType::Html(page) => blocks.push(&html::read(page, prose)),
            PartType::Text(text) => blocks.push(text.replace("\r\n", "\n").trim()),
            _ => {}
        }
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
    // The library takes text that names no encoding for UTF-8, and leaves a part that is cut off encoded.
    let is_unnamed = part.is_text()
        && part
            .content_type()
            .is_none_or(|it| !it.has_attribute("charset"));
    let raw = message
        .raw_message
        .get(part.offset_body as usize..part.offset_end as usize);
    let own = raw
        .filter(|_| is_unnamed || part.is_encoding_problem)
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
        });
    Attachment::new(name, own.unwrap_or_else(|| part.contents().into()))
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
