//! From tesseract's table of words to where each would be on a page that lies straight.

/// On tesseract's scale to 100.
pub(crate) const LEGIBLE: f64 = 55.0;

/// Places are in pixels.
#[derive(Debug)]
pub struct Word {
    pub text: String,
    pub left: f64,
    pub right: f64,
    /// From the top.
    pub baseline: f64,
    /// Of its line's font.
    pub size: f64,
    /// It is a figure that may well be another.
    pub is_doubtful: bool,
}

pub(crate) struct Reading {
    /// Block by block, and in each line by line.
    pub words: Vec<Word>,
    /// The mean over its letters.
    pub confidence: f64,
    /// Tesseract reads lines that run down the page too, but not those that run up it.
    pub is_sideways: bool,
}

/// A row of the table.
struct Found<'t> {
    line: [&'t str; 3],
    /// Left, top, width and height.
    area: [f64; 4],
    confidence: f64,
    text: &'t str,
}

impl<'t> Found<'t> {
    fn of(row: &'t str) -> Option<Self> {
        let cells: Vec<&str> = row.split('\t').collect();
        let [
            "5",
            _,
            block,
            paragraph,
            line,
            _,
            left,
            top,
            width,
            height,
            sure,
            text,
        ] = cells[..]
        else {
            return None;
        };
        let number = |it: &str| it.parse().unwrap_or(0.0);
        // The rules of a table are read as bars.
        let text = text.trim().trim_matches('|');
        (!text.is_empty()).then(|| Self {
            line: [block, paragraph, line],
            area: [left, top, width, height].map(number),
            confidence: number(sure),
            text,
        })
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
        let is_low = self
            .text
            .chars()
            .all(|it| "acegmnopqrsuvwxyz.,:;-".contains(it));
        let below = match self.text {
            text if text.contains(|it| "gjpqy()[]@".contains(it)) => 0.21,
            text if text.contains([',', ';', '$', '/']) => 0.12,
            _ => 0.0,
        };
        let size = height.max(1.0) / (below + if is_low { 0.53 } else { 0.72 });
        Word {
            text: self.text.into(),
            left,
            right: left + width,
            baseline: top + height - below * size,
            size,
            is_doubtful: self.confidence < LEGIBLE
                && self.text.contains(|it: char| it.is_ascii_digit()),
        }
    }
}

impl Reading {
    pub fn of(table: &str) -> Self {
        let found: Vec<Found> = table.lines().filter_map(Found::of).collect();
        let long = || found.iter().filter(|it| it.length() > 2.0);
        let is_sideways = 2 * long().filter(|it| it.area[3] > it.area[2]).count() > long().count();
        let letters: f64 = found.iter().map(Found::length).sum();
        let confidence: f64 = found.iter().map(|it| it.confidence * it.length()).sum();
        let lines = found.chunk_by(|a, b| a.line == b.line);
        let words = |line: &[Found]| line.iter().map(|it| it.word(is_sideways)).collect();
        Self {
            words: straightened(lines.map(words).collect()),
            confidence: confidence / letters.max(1.0),
            is_sideways,
        }
    }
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
