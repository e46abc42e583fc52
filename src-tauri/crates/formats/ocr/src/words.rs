//! From tesseract's table of words to where each would be on a page that lies straight.

use crate::ink::Area;

/// On tesseract's scale to 100.
pub(crate) const LEGIBLE: f64 = 55.0;
/// Below this, even a word without digits is doubted.
const GUESSED: f64 = 40.0;

/// Places are in pixels.
#[derive(Debug)]
pub struct Word {
    /// Empty for print that was not read.
    pub text: String,
    pub left: f64,
    pub right: f64,
    /// From the top.
    pub baseline: f64,
    /// Of its line's font.
    pub size: f64,
    /// It may well be another.
    pub is_doubtful: bool,
    pub is_struck: bool,
}

pub(crate) struct Reading {
    /// Block by block, and in each line by line.
    pub found: Vec<Found>,
    /// The mean over its letters.
    pub confidence: f64,
    /// Tesseract reads lines that run down the page too, but not those that run up it.
    pub is_sideways: bool,
}

/// A row of the table.
#[derive(Clone, Default)]
pub(crate) struct Found {
    /// Its line's number on the page.
    pub line: usize,
    pub area: Area,
    pub confidence: f64,
    pub text: String,
    /// Another reading has other digits.
    pub is_disputed: bool,
    pub is_struck: bool,
}

impl Found {
    fn of(row: &str, line: usize) -> Option<Self> {
        let cells: Vec<&str> = row.split('\t').collect();
        let ["5", _, _, _, _, _, left, top, width, height, sure, text] = cells[..] else {
            return None;
        };
        let number = |it: &str| it.parse().unwrap_or(0.0);
        // The rules of a table are read as bars.
        let text = text.trim().trim_matches('|');
        (!text.is_empty()).then(|| Self {
            line,
            area: [left, top, width, height].map(number),
            confidence: number(sure),
            text: text.into(),
            ..Self::default()
        })
    }

    pub fn unread(area: Area) -> Self {
        Self {
            area,
            ..Self::default()
        }
    }

    /// Tesseract reads one as a long word.
    pub fn is_dotted_rule(&self) -> bool {
        self.confidence < GUESSED && self.length() > 24.0 && !self.has_digit()
    }

    pub fn has_digit(&self) -> bool {
        self.text.contains(|it: char| it.is_ascii_digit())
    }

    fn length(&self) -> f64 {
        self.text.chars().count() as f64
    }

    /// Its letters tell how much of an em its box is high, and how much of that is below the line.
    fn word(&self, is_sideways: bool) -> Word {
        let [left, top, width, height] = match self.area {
            [left, top, width, height] if is_sideways => [top, -left - width, height, width],
            area => area,
        };
        let is_low = !self.text.is_empty()
            && self
                .text
                .chars()
                .all(|it| "acegmnopqrsuvwxyz.,:;-".contains(it));
        let below = match &*self.text {
            text if text.contains(|it| "gjpqy()[]@".contains(it)) => 0.21,
            text if text.contains([',', ';', '$', '/']) => 0.12,
            _ => 0.0,
        };
        let size = height.max(1.0) / (below + if is_low { 0.53 } else { 0.72 });
        Word {
            text: self.text.clone(),
            left,
            right: left + width,
            baseline: top + height - below * size,
            size,
            is_doubtful: match self.has_digit() {
                true => self.confidence < LEGIBLE || self.is_disputed,
                false => self.confidence < GUESSED && self.text.contains(char::is_alphabetic),
            },
            is_struck: self.is_struck,
        }
    }
}

impl Reading {
    pub fn of(table: &str) -> Self {
        // A row of level 4 starts a line.
        let lines = table.split("\n4\t").enumerate();
        let rows = lines.flat_map(|(line, rows)| rows.lines().map(move |row| (row, line)));
        let found: Vec<Found> = rows
            .filter_map(|(row, line)| Found::of(row, line))
            .collect();
        let long = || found.iter().filter(|it| it.length() > 2.0);
        let is_sideways = 2 * long().filter(|it| it.area[3] > it.area[2]).count() > long().count();
        Self {
            confidence: confidence(&found),
            found,
            is_sideways,
        }
    }

    pub fn words(&self) -> Vec<Word> {
        let lines = self.found.chunk_by(|a, b| a.line == b.line);
        let words = |line: &[Found]| line.iter().map(|it| it.word(self.is_sideways)).collect();
        straightened(lines.map(words).collect())
    }
}

/// The mean over their letters.
pub(crate) fn confidence(words: &[Found]) -> f64 {
    let letters: f64 = words.iter().map(Found::length).sum();
    let sum: f64 = words.iter().map(|it| it.confidence * it.length()).sum();
    sum / letters.max(1.0)
}

/// On a page that is askew by one degree, a row's last figure is level with the next row's label.
fn straightened(mut lines: Vec<Vec<Word>>) -> Vec<Word> {
    let middle = |word: &Word| (word.left + word.right) / 2.0;
    let slopes = lines.iter().flat_map(|line| {
        line.iter()
            .zip(&line[line.len().div_ceil(2)..])
            .map(|(a, b)| {
                let run = (middle(b) - middle(a)).max(1.0);
                ((b.baseline - a.baseline) / run, run)
            })
    });
    let slope = median(slopes);
    for line in &mut lines {
        let weight =
            |word: &Word| word.text.chars().filter(|it| it.is_alphanumeric()).count() as f64 + 0.1;
        let size = median(line.iter().map(|it| (it.size, weight(it))));
        let baseline = median(
            line.iter()
                .map(|it| (it.baseline - slope * middle(it), weight(it))),
        );
        for word in line {
            let by = slope * word.baseline;
            (word.left, word.right) = (word.left + by, word.right + by);
            (word.size, word.baseline) = (size, baseline);
        }
    }
    lines.into_iter().flatten().collect()
}

/// Of values with their weights.
fn median(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|it| it.1).sum::<f64>() / 2.0;
    let middle = values.into_iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    middle.map_or(0.0, |it| it.0)
}
