//! The child process's part of reading: from bytes to content.

use deskhand_fs::text::{encoding_of, of_markup};
use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};

use crate::{
    Attachment, Content, Document, Format, Wanted, book, child::Failure, html, mail, odf,
    package::Package, pdf, prose::Prose, rtf, sheets, slides, word,
};

pub(crate) const JOB: &str = "--read-document";

#[derive(Serialize, Deserialize)]
pub(crate) enum Parsed {
    Read(Document, Vec<Attachment>),
    /// Only LibreOffice can read it.
    Unread(Format),
}

pub(crate) fn parse((name, wanted): (String, Wanted), bytes: Vec<u8>) -> Result<Parsed, Failure> {
    let (format, mut notes) = (Format::of(&name, &bytes)?, Vec::new());
    let (prose, pages) = (&mut Prose::new(wanted.tables), &wanted.pages);
    let pictures = match wanted.pictures {
        true => packed_pictures(&bytes),
        false => Vec::new(),
    };
    let mut markup = || decoded(&bytes, wanted.encoding.as_deref(), &mut notes);
    let content = match format {
        Format::Doc | Format::Ppt | Format::Biff => return Ok(Parsed::Unread(format)),
        Format::Pdf => Content::Pdf(pdf::read(bytes, &wanted)?),
        Format::Docx => Content::Text(word::read(&bytes, prose)?),
        Format::WordXml => Content::Text(word::read_xml(&markup()?, prose)?),
        Format::Rtf => Content::Text(rtf::read(&bytes, prose)?),
        Format::Pptx => Content::Slides(slides::read(&bytes, pages, prose)?),
        Format::Odt | Format::Odp => odf::read(&bytes, pages, prose)?,
        Format::SheetXml | Format::FlatOdf => match markup()? {
            text if format == Format::FlatOdf && !text.contains("<office:spreadsheet") => {
                odf::read_xml(&text, pages, prose)?
            }
            text => Content::Sheets(sheets::read_xml(&text)?),
        },
        Format::Epub => Content::Text(book::read(&bytes, prose)?),
        Format::Html => {
            let page = markup()?;
            let styles = wanted.styles.or_unread(&page);
            notes.extend(styles.note().map(String::from));
            Content::Text(html::read_page(&page, &styles, prose))
        }
        Format::Eml => Content::Text(mail::read(&bytes, prose)?),
        Format::Msg => Content::Text(mail::read_outlook(&bytes, prose)?),
        Format::Xlsx | Format::Xlsb | Format::Xls | Format::Ods => {
            Content::Sheets(sheets::read(&bytes, format, &wanted)?)
        }
    };
    let content = match content {
        Content::Text(_) | Content::Slides(_) if wanted.tables => {
            Content::Sheets(std::mem::take(&mut prose.tables))
        }
        content => content,
    };
    let document = Document {
        format,
        content,
        notes,
        pictures,
        files: Vec::new(),
    };
    Ok(Parsed::Read(
        document,
        std::mem::take(&mut prose.attachments),
    ))
}

fn decoded(bytes: &[u8], named: Option<&str>, notes: &mut Vec<String>) -> Result<String, Failure> {
    let unknown = |name| {
        Failure::Invalid(format!(
            "cannot be read as \"{name}\", which is no known encoding."
        ))
    };
    let named = named.map(|name| Encoding::for_label(name.as_bytes()).ok_or_else(|| unknown(name)));
    let encoding = named
        .transpose()?
        .or_else(|| of_markup(bytes))
        .or_else(|| encoding_of(bytes, true));
    let (text, encoding, _) = encoding.unwrap_or(UTF_8).decode(bytes);
    notes.extend(
        (encoding != UTF_8).then(|| format!("The encoding was taken to be {}.", encoding.name())),
    );
    Ok(text.into())
}

/// Those of an archive that a model can be shown, in the order of their numbers.
fn packed_pictures(bytes: &[u8]) -> Vec<Vec<u8>> {
    let Ok(mut package) = Package::open(bytes) else {
        return Vec::new();
    };
    let mut parts = package.parts();
    parts.retain(|it| image::ImageFormat::from_path(it).is_ok_and(|it| it.reading_enabled()));
    parts.retain(|it| !it.to_lowercase().contains("thumbnail"));
    parts.sort_by_key(|it| (it.len(), it.clone()));
    parts
        .iter()
        .filter_map(|it| package.bytes(it).ok()?)
        .collect()
}
