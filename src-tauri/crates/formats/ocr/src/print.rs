//! Printed pages, which may have been scanned any way round.

use std::io::{self, Cursor, Write};

use image::{DynamicImage, ImageFormat};

use crate::{
    ink::Ink,
    tesseract,
    words::{LEGIBLE, Reading, Word},
};

/// On tesseract's scale to 100. Print that is upside down comes to about 40.
const SURE: f64 = 80.0;

/// The words of a printed page, or none if it is not legible. `png` shows the page
/// at about 200 dots an inch, and is set upright.
pub async fn page(png: &mut Vec<u8>) -> io::Result<Vec<Word>> {
    let mut reading = set_upright(png).await?;
    if !(reading.found.is_empty() || reading.is_sideways) {
        let png = png.clone();
        let cleaning = tokio::task::spawn_blocking(move || {
            image::load_from_memory(&png).map(|page| Ink::of(&page.into_luma8()))
        });
        let ink = cleaning.await?.map_err(io::Error::other)?;
        // Mode 11 finds scattered text, which mode 3 may take for a picture or a part of another line.
        let second = Reading::of(&run(&ink.pgm(), "11", "tsv").await?);
        let checking = tokio::task::spawn_blocking(move || {
            reading.check(second, ink);
            reading
        });
        reading = checking.await?;
    }
    Ok(reading.words())
}

async fn set_upright(png: &mut Vec<u8>) -> io::Result<Reading> {
    // Mode 3 finds columns and paragraphs.
    let read = async |png: &[u8]| Ok::<_, io::Error>(Reading::of(&run(png, "3", "tsv").await?));
    let first = read(png).await?;
    if first.found.is_empty() || first.confidence >= SURE && !first.is_sideways {
        return Ok(first);
    }
    let turns: &[u16] = match first.is_sideways {
        true if first.confidence >= SURE => &[270],
        true => &[90, 270],
        false => &[180],
    };
    let (mut best, mut upright) = (first, None);
    for degrees in turns {
        let turned = turned(png.clone(), *degrees).await?;
        let reading = read(&turned).await?;
        // Figures look much the same upside down, so a small gain proves nothing.
        let margin = if best.is_sideways { -10.0 } else { 10.0 };
        if reading.confidence > best.confidence + margin {
            (best, upright) = (reading, Some(turned));
        }
        if best.confidence >= SURE {
            break;
        }
    }
    if best.confidence < LEGIBLE {
        best.found.clear();
        upright = match degrees_by_script(png).await {
            Some(degrees) => Some(turned(png.clone(), degrees).await?),
            None => None,
        };
    }
    if let Some(upright) = upright {
        *png = upright;
    }
    Ok(best)
}

/// The words of a picture on such a page, or none if it is not legible.
pub async fn block(file: &[u8]) -> io::Result<Vec<Word>> {
    let reading = Reading::of(&run(file, "6", "tsv").await?);
    Ok(match reading.confidence >= LEGIBLE {
        true => reading.words(),
        false => Vec::new(),
    })
}

/// Tesseract knows the look of scripts that it cannot read, if its `osd` data is installed.
async fn degrees_by_script(png: &[u8]) -> Option<u16> {
    let report = run(png, "0", "quiet").await.ok()?;
    let value = |name: &str| report.lines().find_map(|line| line.strip_prefix(name));
    let confidence: f64 = value("Orientation confidence: ")?.parse().ok()?;
    let degrees = value("Rotate: ")?.parse().ok()?;
    (confidence >= 2.0 && degrees != 0).then_some(degrees)
}

async fn run(picture: &[u8], mode: &str, format: &str) -> io::Result<String> {
    // Tesseract tells the format from the content, but finds no text in a file without an ending.
    let mut file = tempfile::Builder::new().suffix(".img").tempfile()?;
    file.write_all(picture)?;
    tesseract(file.path(), &["--psm", mode, "--dpi", "200", format]).await
}

/// Clockwise.
async fn turned(png: Vec<u8>, degrees: u16) -> io::Result<Vec<u8>> {
    let turn = match degrees {
        90 => DynamicImage::rotate90,
        180 => DynamicImage::rotate180,
        _ => DynamicImage::rotate270,
    };
    let turning = tokio::task::spawn_blocking(move || {
        let mut file = Cursor::new(Vec::new());
        turn(&image::load_from_memory(&png)?).write_to(&mut file, ImageFormat::Png)?;
        image::ImageResult::Ok(file.into_inner())
    });
    turning.await?.map_err(io::Error::other)
}
