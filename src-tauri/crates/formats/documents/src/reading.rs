//! This process's part of reading: the cache, other programs, and the files inside a file.

use std::{fs, time::Instant};

use deskhand_fs::{Cache, Entry};
use deskhand_tool::{Places, ToolError, blocking, counted, size, size_past};

use crate::{
    Attachment, Content, Document, Format, Page, Pages, Wanted, child, format, libreoffice, limits,
    notation::marker,
    parse::{self, Parsed},
};

type Result<T> = std::result::Result<T, ToolError>;

/// `name` is what messages call the file. It has the file's ending.
pub async fn read(
    places: &Places,
    name: &str,
    bytes: Vec<u8>,
    wanted: &Wanted,
) -> Result<Document> {
    within_limit(name, bytes.len() as u64)?;
    let can_draw = wanted.pictures && libreoffice::program().is_some();
    let how = postcard::to_allocvec(&(format::ending(name), wanted, can_draw)).unwrap_or_default();
    let cache = Cache::of(places);
    let (entry, kept, bytes) = blocking(move || {
        let entry = cache.entry(&blake3::hash(&bytes), &how);
        let kept = kept(&entry);
        Ok((entry, kept, bytes))
    })
    .await?;
    if let Some(document) = kept {
        return Ok(document);
    }
    let (mut reader, started) = (Reader::new(places), Instant::now());
    let document = reader.read(name, &bytes, wanted, 0).await?;
    if reader.may_go_better || started.elapsed() < limits::WORTH_KEEPING {
        return Ok(document);
    }
    blocking(move || {
        keep(&entry, &document);
        Ok(document)
    })
    .await
}

/// In reading order, each page under its number. Pages without text are read by OCR.
pub async fn pdf_text(name: &str, bytes: &[u8]) -> Result<String> {
    within_limit(name, bytes.len() as u64)?;
    match parsed(name, bytes, &Wanted::default()).await? {
        Parsed::Read(document, _) => Ok(document.content.text()),
        Parsed::Unread(_) => Err(ToolError::invalid(format!("{name} is not a PDF."))),
    }
}

pub fn within_limit(name: &str, bytes: u64) -> Result<()> {
    match bytes <= limits::DOCUMENT_BYTES {
        true => Ok(()),
        false => Err(ToolError::over_limit(format!(
            "{name} is {}, and the limit for a document is {}. Split it, or export the part that is needed.",
            size_past(bytes, limits::DOCUMENT_BYTES),
            size(limits::DOCUMENT_BYTES)
        ))),
    }
}

/// An entry starts with the hash of the rest, so that a damaged one gives no wrong figure.
fn kept(entry: &Entry) -> Option<Document> {
    let bytes = fs::read(entry.found()?).ok()?;
    let (hash, rest) = bytes.split_first_chunk::<32>()?;
    (blake3::hash(rest) == *hash).then(|| postcard::from_bytes(rest).ok())?
}

fn keep(entry: &Entry, document: &Document) -> Option<()> {
    let (draft, bytes) = (entry.draft().ok()?, postcard::to_allocvec(document).ok()?);
    fs::write(
        &draft,
        [blake3::hash(&bytes).as_bytes(), &bytes[..]].concat(),
    )
    .ok()?;
    entry.keep(draft);
    Some(())
}

async fn parsed(name: &str, bytes: &[u8], wanted: &Wanted) -> Result<Parsed> {
    let mut parsed = child::ask(parse::JOB, name, &(name, wanted), bytes).await?;
    if let Parsed::Read(
        Document {
            content: Content::Pdf(pdf),
            ..
        },
        _,
    ) = &mut parsed
    {
        pdf.recognise().await;
    }
    Ok(parsed)
}

#[derive(derive_new::new)]
struct Reader<'a> {
    places: &'a Places,
    #[new(default)]
    attachments: usize,
    /// A part failed, perhaps only this time.
    #[new(default)]
    may_go_better: bool,
}

impl Reader<'_> {
    async fn read(
        &mut self,
        name: &str,
        bytes: &[u8],
        wanted: &Wanted,
        depth: usize,
    ) -> Result<Document> {
        let (mut document, attachments) = match parsed(name, bytes, wanted).await? {
            Parsed::Read(document, attachments) => (document, attachments),
            Parsed::Unread(format) => {
                let target = match format {
                    Format::Ppt => Format::Pptx,
                    Format::Biff => Format::Xlsx,
                    _ => Format::Docx,
                };
                let converted =
                    libreoffice::convert(self.places, name, bytes, format, target).await?;
                match parsed(name, &converted, wanted).await? {
                    Parsed::Read(document, attachments) => {
                        (Document { format, ..document }, attachments)
                    }
                    Parsed::Unread(_) => {
                        return Err(ToolError::failed(format!(
                            "LibreOffice did not convert {name}."
                        )));
                    }
                }
            }
        };
        if let Content::Pdf(pdf) = &document.content {
            self.may_go_better |= pdf.pages.iter().any(|page| page.may_go_better);
        }
        // A mail's own tables mostly arrange it, so what is attached comes first.
        let own = match &mut document.content {
            Content::Sheets(sheets) if !attachments.is_empty() => std::mem::take(sheets),
            _ => Vec::new(),
        };
        let mut added = Vec::new();
        for attachment in attachments {
            let at = attachment.at;
            added.push((
                at,
                self.attach(&mut document, attachment, wanted, depth).await,
            ));
        }
        match &mut document.content {
            Content::Text(text) if !added.is_empty() => *text = with_attachments(text, added),
            Content::Sheets(sheets) => sheets.extend(own),
            _ => {}
        }
        if wanted.pictures && depth == 0 && document.format != Format::Pdf {
            self.show(&mut document, name, bytes, &wanted.pages).await?;
        }
        Ok(document)
    }

    /// Gives its text, under its name.
    async fn attach(
        &mut self,
        document: &mut Document,
        attachment: Attachment,
        wanted: &Wanted,
        depth: usize,
    ) -> String {
        let Attachment { name, bytes, .. } = attachment;
        let title = marker(
            "Attachment",
            &format!("{name}, {}", size(bytes.len() as u64)),
        );
        let is_document = crate::is_document(&bytes) || Format::of_text(&name, &bytes).is_some();
        self.attachments += usize::from(is_document);
        let text = if image::guess_format(&bytes).is_ok_and(|it| it.reading_enabled()) {
            document.pictures.extend(wanted.pictures.then_some(bytes));
            "[Picture]".into()
        } else if !is_document && wanted.tables {
            let is_table = ["csv", "tsv"].contains(&format::ending(&name).as_str());
            document
                .files
                .extend(is_table.then(|| Attachment::new(name, bytes)));
            String::new()
        } else if !is_document {
            let text = deskhand_fs::text::decoded(&bytes).map(|it| it.replace("\r\n", "\n"));
            text.unwrap_or_else(|| "[It is of a kind that cannot be read or shown.]".into())
        } else if depth >= limits::ATTACHMENT_NESTING || self.attachments > limits::ATTACHMENTS {
            "[It was not read, since there are more attachments than one call reads.]".into()
        } else {
            let wanted = Wanted {
                tables: wanted.tables,
                pictures: wanted.pictures,
                ..Wanted::default()
            };
            match Box::pin(self.read(&name, &bytes, &wanted, depth + 1)).await {
                Ok(inner) => merge(document, inner, &name),
                Err(error) => {
                    self.may_go_better = true;
                    let note = format!("It was not read: {}", error.message);
                    document.notes.extend(wanted.tables.then(|| note.clone()));
                    format!("[{note}]")
                }
            }
        };
        format!("\n\n{title}\n{}", text.trim_end())
    }

    /// Its pages as LibreOffice draws them, or else the pictures that it holds.
    async fn show(
        &mut self,
        document: &mut Document,
        name: &str,
        bytes: &[u8],
        pages: &Pages,
    ) -> Result<()> {
        let has_pages = !matches!(
            document.format,
            Format::Eml | Format::Msg | Format::Epub | Format::Html
        );
        if has_pages && libreoffice::program().is_some() {
            let drawn =
                libreoffice::convert(self.places, name, bytes, document.format, Format::Pdf)
                    .await?;
            let wanted = Wanted {
                pages: pages.clone(),
                pictures: true,
                ..Wanted::default()
            };
            if let Parsed::Read(
                Document {
                    content: Content::Pdf(pdf),
                    ..
                },
                _,
            ) = child::ask(parse::JOB, name, &(name, &wanted), &drawn).await?
            {
                let has_figure = |page: &&Page| {
                    ["[Picture", "[Chart", "[Drawing"]
                        .iter()
                        .any(|it| page.text.contains(it))
                };
                let further = pdf
                    .pages
                    .iter()
                    .filter(|it| it.picture.is_none())
                    .filter(has_figure);
                let further: Vec<String> = further.map(|it| it.number.to_string()).collect();
                document.notes.extend((!further.is_empty()).then(|| {
                    format!(
                        "Further pages with pictures or charts: {}.",
                        further.join(", ")
                    )
                }));
                let shown = pdf
                    .pages
                    .into_iter()
                    .filter_map(|it| Some((it.number.to_string(), it.picture?)));
                let numbers: Vec<String>;
                (numbers, document.pictures) = shown.unzip();
                document.notes.push(format!(
                    "LibreOffice draws it as {}. Shown: {}. `pages` picks others.",
                    counted(pdf.count, "page"),
                    numbers.join(", ")
                ));
            }
            return Ok(());
        }
        let count = document.pictures.len();
        // For slides, `pages` has picked slides.
        let is_slides = matches!(document.content, Content::Slides(_));
        let numbered = document.pictures.drain(..).zip(1..);
        let picked = numbered.filter(|(_, number)| is_slides || pages.holds(*number));
        let numbers: Vec<String>;
        (document.pictures, numbers) = picked
            .map(|(it, at)| (it, at.to_string()))
            .take(limits::SCANNED_PAGES)
            .unzip();
        let advice = if has_pages {
            " With LibreOffice installed, whole pages and charts would be shown."
        } else {
            ""
        };
        document.notes.push(match count {
            0 => format!("It holds no picture that can be shown.{advice}"),
            _ if is_slides => format!(
                "It holds {}. Shown: {}.{advice}",
                counted(count, "picture"),
                numbers.join(", ")
            ),
            _ => format!(
                "It holds {}. Shown: {}. `pages` picks others.{advice}",
                counted(count, "picture"),
                numbers.join(", ")
            ),
        });
        Ok(())
    }
}

fn with_attachments(text: &str, added: Vec<(Option<usize>, String)>) -> String {
    let (mut all, mut done) = (String::new(), 0);
    for (at, attachment) in added {
        let at = text.floor_char_boundary(at.unwrap_or(text.len()).max(done));
        all.extend([&text[done..at], &attachment]);
        done = at;
    }
    all + &text[done..]
}

/// Gives the attachment's text.
fn merge(document: &mut Document, inner: Document, name: &str) -> String {
    let text = inner.content.text();
    document.pictures.extend(inner.pictures);
    document.files.extend(inner.files);
    match (&mut document.content, inner.content) {
        (Content::Sheets(all), Content::Sheets(sheets)) => {
            all.extend(sheets.into_iter().map(|mut sheet| {
                sheet.name = format!("{name} {}", sheet.name);
                sheet
            }))
        }
        (_, Content::Pdf(pdf)) => document
            .pictures
            .extend(pdf.pages.into_iter().filter_map(|it| it.picture)),
        _ => {}
    }
    text
}
