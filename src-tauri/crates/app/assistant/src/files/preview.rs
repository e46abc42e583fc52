//! The start of a file, in the form that suits its kind.
//!
//! It uses the tools' readers, but not the tools: those note that the model has seen the file, and
//! would then let it overwrite changes that only the user has seen.

use std::{fs, io::Read, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_documents::{
    Content, Document, Format, Pages, Sheet, Wanted, limits::SCANNED_PAGES, read,
};
use deskhand_protocol::{FileContent, SheetContent};
use deskhand_redact::Context;
use deskhand_tool::{Picture, Session, Sieve};
use tokio::task::spawn_blocking;

use crate::{
    Error, Result,
    limits::{PREVIEW_BYTES, PREVIEW_COLUMNS, PREVIEW_ROWS},
};

/// And whether that is only a part of it.
type Shown = (FileContent, bool);

pub(super) async fn of(path: &Path, session: &Session) -> Result<Shown> {
    let (mut content, is_part) = match path.is_dir() {
        true => folder(path, session)?,
        false => file(path, session).await?,
    };
    let redact = |text: &mut String| session.keys.redact(text, Context::Anywhere);
    match &mut content {
        FileContent::Text { text } | FileContent::Prose { markdown: text } => redact(text),
        FileContent::Sheets { sheets } => (sheets.iter_mut())
            .flat_map(|sheet| sheet.rows.iter_mut().flatten().chain(&mut sheet.headers))
            .for_each(redact),
        _ => {}
    }
    Ok((content, is_part))
}

fn folder(path: &Path, session: &Session) -> Result<Shown> {
    let sieve = Sieve::new(path, &session.places, &session.permissions())?;
    let entries = fs::read_dir(path).map_err(Error::unusable(path))?.flatten();
    let mut names: Vec<_> = (entries.filter(|it| !sieve.hides_entry(&it.path())))
        .map(|it| (it.path().is_dir(), it.file_name().display().to_string()))
        .filter(|(_, name)| !name.starts_with('.'))
        .collect();
    names.sort_by_cached_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
    let is_part = names.len() > PREVIEW_ROWS;
    let marked = |(is_folder, name): (bool, String)| name + if is_folder { "/" } else { "" };
    let names = names.into_iter().take(PREVIEW_ROWS).map(marked).collect();
    Ok((FileContent::Folder { names }, is_part))
}

async fn file(path: &Path, session: &Session) -> Result<Shown> {
    let name = path.file_name().unwrap_or_default().display().to_string();
    let ending = path
        .extension()
        .unwrap_or_default()
        .display()
        .to_string()
        .to_lowercase();
    let is_picture = ["png", "jpg", "jpeg", "gif", "webp"].contains(&ending.as_str());
    let (format, length) = (
        Format::named(&name),
        path.metadata().map_or(0, |it| it.len()),
    );
    let most = match is_picture || format.is_some() {
        true => deskhand_documents::within_limit(&name, length).map(|()| length)?,
        false => PREVIEW_BYTES as u64,
    };
    let file = fs::File::open(path).map_err(Error::unusable(path))?;
    let reading = spawn_blocking(move || {
        let mut bytes = Vec::new();
        file.take(most).read_to_end(&mut bytes).map(|_| bytes)
    });
    let mut bytes = reading.await?.map_err(Error::unusable(path))?;
    if is_picture {
        return pictures(vec![bytes], false).await;
    }
    if let Some(format) = format {
        return document(&name, format, bytes, session).await;
    }
    let is_part = length > most;
    // So that no letter is cut in two, in UTF-16 either.
    if let Some(end) = bytes
        .iter()
        .rposition(|it| *it == b'\n')
        .filter(|_| is_part)
    {
        bytes.truncate(if bytes.starts_with(b"\xFF\xFE") {
            end & !1
        } else {
            end + 1
        });
    }
    if ending == "csv" || ending == "tsv" {
        // A file with a stray quote still shows, as text.
        if let Ok(mut rows) = deskhand_table::first_rows(&name, &bytes, PREVIEW_ROWS + 2)
            && !rows.is_empty()
        {
            let headers = rows.remove(0);
            let (sheet, is_cut) = sheet(name, headers, rows.into_iter());
            return Ok((
                FileContent::Sheets {
                    sheets: vec![sheet],
                },
                is_part || is_cut,
            ));
        }
    }
    match deskhand_fs::text::decoded(&bytes) {
        Some(markdown) if ending == "md" => Ok((FileContent::Prose { markdown }, is_part)),
        Some(text) => Ok((FileContent::Text { text }, is_part)),
        None => Err(Error::failed("A file of this kind cannot be shown here.")),
    }
}

/// Pages and slides are drawn if that can be done, and otherwise read.
async fn document(name: &str, format: Format, bytes: Vec<u8>, session: &Session) -> Result<Shown> {
    use Format::*;
    let places = &session.places;
    let has_pages = matches!(format, Docx | Doc | Odt | Rtf | Pptx | Ppt | Odp);
    if format == Pdf || has_pages && deskhand_documents::libreoffice_program().is_some() {
        let wanted = Wanted {
            pages: Pages::parse(&format!("1-{SCANNED_PAGES}"))?,
            pictures: true,
            ..Wanted::default()
        };
        let (pages, is_part) = match read(places, name, bytes.clone(), &wanted).await {
            Ok(Document {
                content: Content::Pdf(pdf),
                ..
            }) => {
                let pages = Vec::from_iter(pdf.pages.into_iter().map_while(|it| it.picture));
                let is_part = pdf.count > pages.len();
                (pages, is_part)
            }
            Ok(Document { pictures, .. }) => {
                let may_go_on = pictures.len() == SCANNED_PAGES;
                (pictures, may_go_on)
            }
            Err(_) => Default::default(),
        };
        if !pages.is_empty() {
            return pictures(pages, is_part).await;
        }
    }
    let document = read(places, name, bytes, &Wanted::default()).await?;
    Ok(match document.content {
        Content::Sheets(all) => {
            let cells = |it: &Sheet| {
                let (headers, rows) = it.shown();
                sheet(it.name.clone(), headers, rows.map(|row| row.1))
            };
            let visible = all.iter().filter(|it| !it.is_hidden && !it.is_chart);
            let (sheets, cut): (_, Vec<bool>) = visible.map(cells).unzip();
            (FileContent::Sheets { sheets }, cut.contains(&true))
        }
        content => {
            let mut markdown = content.text();
            let is_part = markdown.len() > PREVIEW_BYTES;
            markdown.truncate(markdown.floor_char_boundary(PREVIEW_BYTES));
            (FileContent::Prose { markdown }, is_part)
        }
    })
}

fn sheet(
    name: String,
    mut headers: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> (SheetContent, bool) {
    let mut rows = Vec::from_iter(rows.take(PREVIEW_ROWS + 1));
    let width = rows.iter().map(Vec::len).fold(headers.len(), usize::max);
    let is_part = rows.len() > PREVIEW_ROWS || width > PREVIEW_COLUMNS;
    rows.truncate(PREVIEW_ROWS);
    for row in rows.iter_mut().chain([&mut headers]) {
        row.resize(width.min(PREVIEW_COLUMNS), String::new());
    }
    (
        SheetContent {
            name,
            headers,
            rows,
        },
        is_part,
    )
}

async fn pictures(files: Vec<Vec<u8>>, is_part: bool) -> Result<Shown> {
    let url = |file| -> Result<String> {
        let Picture {
            bytes, media_type, ..
        } = Picture::from_file(file)?;
        Ok(format!(
            "data:{media_type};base64,{}",
            STANDARD.encode(bytes)
        ))
    };
    let urls = spawn_blocking(move || files.into_iter().map(url).collect::<Result<_>>()).await??;
    Ok((FileContent::Pictures { urls }, is_part))
}
