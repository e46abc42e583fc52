//! An answer's body as something to read, whatever its type and encoding.

use deskhand_fs::text::{declared, encoding_of};
use deskhand_net::Reply;
use deskhand_tool::{Picture, ToolError, size};
use encoding_rs::{Encoding, UTF_8};

use crate::{
    html::{self, Readable},
    styles::Site,
};

#[derive(Default)]
pub(crate) struct Page {
    pub content: Readable,
    pub picture: Option<Picture>,
    /// Where the redirects led.
    pub url: String,
    pub was_redirected: bool,
    pub is_personal: bool,
}

impl Page {
    pub async fn read(mut reply: Reply, site: Site<'_>) -> Result<Self, ToolError> {
        let (bytes, kind) = (reply.bytes().await?, reply.media_type());
        let mut page = Self {
            url: reply.url.to_string(),
            was_redirected: reply.was_redirected,
            is_personal: reply.is_personal,
            ..Self::default()
        };
        if deskhand_documents::is_pdf(&bytes) {
            page.content.whole = deskhand_documents::pdf_text("The PDF", &bytes).await?;
        } else if matches!(
            kind.as_str(),
            "image/png" | "image/jpeg" | "image/gif" | "image/webp"
        ) {
            page.picture = Some(Picture::from_file(bytes)?);
            page.content.whole = "It is a picture.".into();
        } else {
            let text = decoded(&bytes, reply.encoding()).ok_or_else(|| {
                ToolError::invalid(format!(
                    "That is not a page, but {}. Save it with `download`, and read the file.",
                    binary(&reply, &bytes)
                ))
            })?;
            match kind.contains("html") || kind.is_empty() && text.trim_start().starts_with('<') {
                true => {
                    let styles = site.styles(&text, &reply.url).await;
                    page.content = html::readable(&text, &reply.url, &styles).await?;
                }
                false => page.content.whole = text,
            }
        }
        Ok(page)
    }

    pub fn bytes(&self) -> usize {
        let main = self.content.main.as_ref().map_or(0, String::len);
        self.content.whole.len() + main + self.picture.as_ref().map_or(0, |it| it.bytes.len())
    }
}

/// "12 KiB of application/zip".
pub(crate) fn binary(reply: &Reply, bytes: &[u8]) -> String {
    let kind = Some(reply.media_type()).filter(|kind| !kind.is_empty());
    format!(
        "{} of {}",
        size(bytes.len() as u64),
        kind.unwrap_or("binary data".into())
    )
}

/// By its byte-order mark, the header, its own declaration, or a guess. `None` if it is not text.
pub(crate) fn decoded(bytes: &[u8], in_header: Option<&'static Encoding>) -> Option<String> {
    let guessed = encoding_of(bytes, true)?;
    // Servers claim UTF-8 or Latin-1 for whatever they serve, so another claim that fits counts more.
    let mut claims = [in_header, declared(bytes)];
    if in_header == Some(encoding_rs::WINDOWS_1252) {
        claims.reverse();
    }
    let fitting = claims
        .into_iter()
        .flatten()
        .find_map(|encoding| match encoding.decode(bytes) {
            (text, _, false) => Some(text),
            _ => None,
        });
    // One bad byte does not make a stated legacy encoding less likely than a guess.
    let stated = claims
        .into_iter()
        .flatten()
        .find(|encoding| *encoding != UTF_8 && guessed != UTF_8);
    Some(
        fitting
            .unwrap_or_else(|| stated.unwrap_or(guessed).decode(bytes).0)
            .into_owned(),
    )
}
