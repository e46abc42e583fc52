//! Text with its place, read from a window's pixels by tesseract.

use std::{collections::HashMap, sync::Mutex};

use deskhand_ocr::Scan;
pub use deskhand_ocr::is_installed;
use deskhand_tool::{ToolError, lock};
use image::RgbaImage;

use crate::{
    Result,
    backend::{Control, Doing, Window},
    geometry::Rect,
    stage::Stage,
};

/// Below this, a "word" is more often an icon or a border.
const LEAST_CONFIDENCE: f32 = 45.0;

/// The latest picture and what it said: an action reads its window again before it acts.
static LATEST: Mutex<Option<(RgbaImage, Vec<Phrase>)>> = Mutex::new(None);

/// Words that stand close together on one line, in pixels of the picture.
#[derive(Debug, Clone, PartialEq)]
struct Phrase {
    text: String,
    bounds: Rect,
}

pub fn read(stage: &Stage, window: &Window, open: &[Window]) -> Result<Vec<Control>> {
    if !is_installed() {
        return Err(ToolError::unavailable(
            "Reading text from pixels needs tesseract (Debian: tesseract-ocr). Take a screenshot instead.",
        ));
    }
    let Some(area) = window.content.intersection(stage.whole()?) else {
        return Ok(Vec::new());
    };
    let pixels = stage.picture_of(area, open, Some(window))?.pixels;
    let picture = Rect::of(pixels.dimensions());
    let cached = lock(&LATEST)
        .as_ref()
        .filter(|(seen, _)| seen.as_raw() == pixels.as_raw() && seen.width() == pixels.width())
        .map(|(_, phrases)| phrases.clone());
    let phrases = cached.map_or_else(|| recognise(&pixels), Ok)?;
    *lock(&LATEST) = Some((pixels, phrases.clone()));

    let mut counts: HashMap<String, u32> = HashMap::new();
    let control = |Phrase { text, bounds }| {
        let count = counts
            .entry(text.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        let key = format!("pixels {} {count} {text}", window.id);
        Control {
            key,
            name: text,
            actionable: true,
            bounds: Some(bounds.projected(picture, area)),
            ..Control::default()
        }
    };
    // A dialog's words are its own, and not those of the window that it covers.
    let above = || open.iter().take_while(|other| other.id != window.id);
    let is_its_own = |phrase: &Phrase| {
        let middle = phrase.bounds.projected(picture, area).centre();
        !above().any(|other| other.visible && other.is_ordinary() && other.frame.contains(middle))
    };
    Ok(phrases
        .into_iter()
        .filter(is_its_own)
        .map(control)
        .collect())
}

fn recognise(pixels: &RgbaImage) -> Result<Vec<Phrase>> {
    let scan = Scan::of(&pixels.clone().into()).doing("store the picture")?;
    let table = tokio::runtime::Handle::current()
        .block_on(scan.words())
        .doing("run tesseract")?;
    let (large, real) = (Rect::of(scan.size), Rect::of(pixels.dimensions()));
    let phrases = phrases(&table).into_iter();
    Ok(phrases
        .map(|phrase| Phrase {
            bounds: phrase.bounds.projected(large, real),
            ..phrase
        })
        .collect())
}

/// From tesseract's table of words, in reading order.
fn phrases(table: &str) -> Vec<Phrase> {
    let mut phrases: Vec<Phrase> = Vec::new();
    for word in table.lines().filter_map(word) {
        let follows = |last: &&mut Phrase| {
            let (left, right) = (last.bounds, word.bounds);
            // The items of a menu bar stand further apart than words do.
            let near =
                (-2..=left.height.max(right.height) * 4 / 5).contains(&(right.x - left.right()));
            near && (left.y..left.bottom()).contains(&right.centre().y)
        };
        match phrases.last_mut().filter(follows) {
            Some(last) => {
                *last = Phrase {
                    text: format!("{} {}", last.text, word.text),
                    bounds: last.bounds.union(word.bounds),
                }
            }
            None => phrases.push(word),
        }
    }
    // Icons are read as marks, or as one letter.
    phrases.retain(|Phrase { text, .. }| {
        let letters = text.chars().filter(|it| it.is_alphanumeric());
        letters
            .map(|it| if it.is_ascii_alphabetic() { 1 } else { 2 })
            .sum::<usize>()
            > 1
    });
    phrases
}

fn word(line: &str) -> Option<Phrase> {
    let fields: Vec<&str> = line.split('\t').collect();
    let [.., x, y, width, height, confidence, text] = fields.as_slice() else {
        return None;
    };
    let number = |field: &str| field.parse::<u16>().ok();
    let bounds = Rect::new(number(x)?, number(y)?, number(width)?, number(height)?);
    let sure = confidence.parse::<f32>().ok()? >= LEAST_CONFIDENCE;
    (sure && !text.trim().is_empty() && text.trim() != "|").then(|| Phrase {
        text: text.trim().into(),
        bounds,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_join_into_phrases_and_menu_items_do_not() {
        let row = |x: i32, width: i32, confidence: &str, text: &str| {
            format!("5\t1\t1\t1\t1\t1\t{x}\t10\t{width}\t20\t{confidence}\t{text}\n")
        };
        let table = [
            "level\tleft\n".into(),
            row(0, 40, "96.1", "Save"),
            row(48, 20, "91", "As"),
            row(110, 40, "95", "Edit"),
            row(200, 9, "12", "~"),
            row(-5, 9, "x", ""),
        ]
        .concat();
        let read: Vec<_> = phrases(&table)
            .into_iter()
            .map(|phrase| (phrase.text, phrase.bounds))
            .collect();
        assert_eq!(
            read,
            [
                ("Save As".into(), Rect::new(0, 10, 68, 20)),
                ("Edit".into(), Rect::new(110, 10, 40, 20))
            ]
        );
    }
}
