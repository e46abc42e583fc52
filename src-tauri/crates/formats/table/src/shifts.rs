//! Lines in which a separator inside a value has pushed the later cells to the right.

use std::collections::BTreeMap;

use crate::{
    Record,
    questions::Asked,
    tally::{Seen, Tally},
};

#[derive(Default)]
pub(crate) struct Shifts {
    rows: usize,
    /// Of the rows that are at least as wide as the header. Some programs end each with a separator.
    narrowest: Option<usize>,
    wider: BTreeMap<Shape, Asked>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    width: usize,
    /// The places of its words.
    texts: Vec<usize>,
    /// Two cells look like the halves of one number, or a figure stands past the header.
    is_split: bool,
    ends_split: bool,
}

impl Shifts {
    #[inline]
    pub fn meet(&mut self, record: &Record, seen: &[Seen], header: usize) {
        let width = record.width();
        if width < header {
            return;
        }
        let narrowest = self.narrowest.map_or(width, |it| it.min(width));
        (self.narrowest, self.rows) = (Some(narrowest), self.rows + 1);
        if width == header || (width == narrowest && self.rows > 100) {
            return;
        }
        let cells: Vec<&str> = record.texts().collect();
        let are_halves = |at: usize, lengths: &[usize]| {
            let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
            matches!(seen[at - 1], Seen::Figure(_))
                && !cells[at - 1].contains('.')
                && lengths.contains(&digits(cells[at]))
                && seen[at] != Seen::Date
        };
        let shape = Shape {
            width,
            texts: (0..header)
                .filter(|at| matches!(seen[*at], Seen::Text(_) | Seen::Date))
                .collect(),
            is_split: (1..width).any(|at| are_halves(at, &[3]))
                || seen[header..width]
                    .iter()
                    .any(|it| matches!(it, Seen::Figure(_)))
                || (matches!(seen[header - 1], Seen::Figure(_)) && seen[header] != Seen::Nothing),
            ends_split: are_halves(width - 1, &[2, 3]),
        };
        self.wider
            .entry(shape)
            .or_default()
            .add(record.line, [], || record.words());
    }

    /// A comma in a remark at the end of the line moves no figure.
    pub fn finish(self, tallies: &[Tally]) -> Asked {
        let are_all_split = self.wider.keys().all(|it| it.ends_split);
        let mut all = Asked::default();
        for (shape, asked) in self.wider {
            let is_shifted = match Some(shape.width) > self.narrowest {
                true => {
                    shape.is_split
                        || shape
                            .texts
                            .iter()
                            .any(|at| tallies[*at].numbers * 2 >= tallies[*at].filled)
                }
                false => are_all_split,
            };
            if is_shifted {
                all.lines.extend(asked.lines);
                all.words.extend(asked.words);
            }
        }
        all.lines.sort_unstable();
        all.words.sort_unstable();
        all.places.extend(0..tallies.len());
        all
    }
}
