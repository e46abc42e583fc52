//! Finding the rows, cells and texts of a large part without parsing those that no edit touches.
//!
//! None of these elements lies inside another of its name, so each ends at the first such end tag.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    /// With its prefix.
    pub tag: &'a str,
    attributes: &'a str,
    pub content: &'a str,
    pub whole: &'a str,
    /// Where it starts in the text.
    pub start: usize,
}

impl<'a> Element<'a> {
    pub fn name(&self) -> &'a str {
        &self.tag[memchr(b':', self.tag.as_bytes()).map_or(0, |at| at + 1)..]
    }

    /// Their values are still escaped.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let mut rest = self.attributes;
        std::iter::from_fn(move || {
            let equals = rest.bytes().position(|it| it == b'=')?;
            let (name, after) = (
                rest[..equals].trim_ascii(),
                rest[equals + 1..].trim_ascii_start(),
            );
            let mark = *after.as_bytes().first().filter(|it| b"\"'".contains(it))?;
            let end = 1 + after.bytes().skip(1).position(|it| it == mark)?;
            rest = &after[end + 1..];
            Some((name, &after[1..end]))
        })
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes().find(|it| it.0 == name).map(|it| it.1)
    }

    /// As they go into a tag again.
    pub fn attributes_except(&self, names: &[&str]) -> String {
        let others = self.attributes().filter(|it| !names.contains(&it.0));
        others
            .map(|(name, value)| format!(" {name}=\"{}\"", value.replace('"', "&quot;")))
            .collect()
    }

    pub fn text(&self) -> Cow<'a, str> {
        match self.content.strip_prefix("<![CDATA[") {
            Some(text) => text.trim_end_matches("]]>").into(),
            // XML counts each kind of line end as one.
            None if self.content.contains('\r') => {
                let plain = self.content.replace("\r\n", "\n").replace('\r', "\n");
                Element {
                    content: &plain,
                    ..*self
                }
                .text()
                .into_owned()
                .into()
            }
            None => quick_xml::escape::unescape(self.content).unwrap_or(self.content.into()),
        }
    }
}

/// The outermost ones, up to the end or to one that is not closed.
pub(super) fn elements(xml: &str) -> impl Iterator<Item = Element<'_>> {
    let (bytes, mut done) = (xml.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = done + memchr(b'<', &bytes[done..])?;
            let open = start + 1 + memchr(b'>', &bytes[start..])?;
            let head = &xml[start + 1..open - 1];
            if head.starts_with(['?', '!']) {
                done = if head.starts_with("!--") {
                    start + xml[start..].find("-->")?
                } else {
                    open
                };
                continue;
            }
            let named = head.trim_end_matches('/');
            let (tag, attributes) = named.split_at(
                named
                    .bytes()
                    .position(|it| it <= b' ')
                    .unwrap_or(named.len()),
            );
            let is_end = |at: &usize| {
                let rest = xml[*at + 1..].strip_prefix(tag);
                bytes[*at - 1] == b'<'
                    && rest.is_some_and(|it| it.trim_ascii_start().starts_with('>'))
            };
            let content = match head.ends_with('/') {
                true => {
                    done = open;
                    ""
                }
                false => {
                    let slash = memchr_iter(b'/', &bytes[open..])
                        .map(|at| open + at)
                        .find(is_end)?;
                    done = slash + 1 + memchr(b'>', &bytes[slash..])?;
                    &xml[open..slash - 1]
                }
            };
            return Some(Element {
                tag,
                attributes,
                content,
                whole: &xml[start..done],
                start,
            });
        }
    })
}

/// The text of a shared or an inline string, without its reading aids.
pub(super) fn rich_text(xml: &str) -> String {
    let part = |element: Element| match element.name() {
        "t" => with_codes(&element.text()),
        "r" => elements(element.content)
            .filter(|it| it.name() == "t")
            .map(|it| with_codes(&it.text()))
            .collect(),
        _ => String::new(),
    };
    elements(xml).map(part).collect()
}

pub(super) fn with_codes(text: &str) -> String {
    deskhand_documents::unescaped(text.into())
}
