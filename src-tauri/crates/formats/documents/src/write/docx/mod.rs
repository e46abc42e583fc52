//! A Word file with real styles and lists, so that it can be edited on. The XML is written here
//! because docx-rs can neither repeat a table's header nor describe a picture.

mod body;
mod parts;

use std::io::{Cursor, Write};

use deskhand_tool::ToolError;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{Draft, Figure, Paper};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub fn docx(draft: &Draft, figures: &[Figure], paper: Paper) -> Result<Vec<u8>, ToolError> {
    let body = body::Body::of(draft, figures, paper);
    let own = ["styles", "numbering", "footer", "settings"];
    let own = own.map(|kind| office_relation(kind, kind, &format!("{kind}.xml")));
    let media = |at: usize| {
        format!(
            "media/{at}.{}",
            if figures[at].is_jpeg { "jpeg" } else { "png" }
        )
    };
    let picture = |at| office_relation(&format!("picture{at}"), "image", &media(at));
    let pictures = (0..figures.len()).map(picture);
    let links = body.links.iter().enumerate().map(|(at, address)| {
        relation(
            &format!("link{at}"),
            &format!("{RELATIONS}/hyperlink"),
            &address.replace(' ', "%20"),
            r#" TargetMode="External""#,
        )
    });
    let top = [
        office_relation("document", "officeDocument", "word/document.xml"),
        relation(
            "core",
            "http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties",
            "docProps/core.xml",
            "",
        ),
    ];
    let texts = [
        ("[Content_Types].xml", parts::content_types()),
        ("_rels/.rels", relations(top)),
        (
            "docProps/core.xml",
            parts::properties(&draft.title().unwrap_or_default()),
        ),
        (
            "word/_rels/document.xml.rels",
            relations(own.into_iter().chain(pictures).chain(links)),
        ),
        ("word/document.xml", parts::document(&body.xml, paper)),
        ("word/styles.xml", parts::styles()),
        ("word/numbering.xml", parts::numbering(&body.numbered)),
        ("word/footer.xml", parts::footer()),
        ("word/settings.xml", parts::settings()),
    ];
    let pack = || -> ZipResult<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in texts {
            archive.start_file(name, SimpleFileOptions::default())?;
            write!(
                archive,
                r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#
            )?;
        }
        for (at, figure) in figures.iter().enumerate() {
            archive.start_file(format!("word/{}", media(at)), SimpleFileOptions::default())?;
            archive.write_all(&figure.bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    pack().map_err(|error| ToolError::failed(format!("The Word file could not be made: {error}.")))
}

/// To a part of the package, of a kind that Office defines.
fn office_relation(id: &str, kind: &str, part: &str) -> String {
    relation(id, &format!("{RELATIONS}/{kind}"), part, "")
}

fn relation(id: &str, kind: &str, target: &str, mode: &str) -> String {
    format!(
        r#"<Relationship Id="{id}" Type="{kind}" Target="{}"{mode}/>"#,
        escaped(target)
    )
}

fn relations(all: impl IntoIterator<Item = String>) -> String {
    let all: String = all.into_iter().collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{all}</Relationships>"#
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Word's unit of length, from points.
fn twips(points: f32) -> u32 {
    (points * 20.0).round() as u32
}
