//! A page's print, apart from its rules and shading. Places are in pixels, at 200 an inch.

use std::ops::Range;

use image::GrayImage;

/// Left, top, width and height.
pub(crate) type Area = [f64; 4];

/// What runs on for two to this power is no letter.
const DOUBLINGS: u32 = 6;
const DARK: u8 = 128;
/// Ink in squares of this width and height that touch is one blot.
const SQUARE: (usize, usize) = (12, 3);
/// Of a line of print.
const HEIGHTS: Range<f64> = 12.0..60.0;

pub(crate) struct Ink {
    print: Vec<u8>,
    ground: Vec<u8>,
    width: usize,
}

/// Without the dark runs that are short, along pixels that lie `step` apart.
fn long_runs(pixels: &[u8], step: usize) -> Vec<u8> {
    let (mut now, mut next) = (pixels.to_vec(), pixels.to_vec());
    for is_growing in [true, false] {
        for by in (0..DOUBLINGS).map(|it| (step << it).min(pixels.len())) {
            next.copy_from_slice(&now);
            match is_growing {
                true => (next.iter_mut().zip(&now[by..])).for_each(|(a, b)| *a = (*a).max(*b)),
                false => (next[by..].iter_mut().zip(&now)).for_each(|(a, b)| *a = (*a).min(*b)),
            }
            std::mem::swap(&mut now, &mut next);
        }
    }
    now
}

impl Ink {
    pub fn of(page: &GrayImage) -> Self {
        let width = page.width().max(1) as usize;
        let ground = long_runs(page, 1).into_iter().zip(long_runs(page, width));
        let ground: Vec<u8> = ground.map(|(a, b)| a.min(b)).collect();
        // Squared, so that pale letters count as ink too.
        let shade = |(grey, ground): (&u8, &u8)| {
            let share = (f32::from(*grey) + 1.0) / (f32::from(*ground) + 1.0);
            (255.0 * share * share) as u8
        };
        Self {
            print: page.iter().zip(&ground).map(shade).collect(),
            ground,
            width,
        }
    }

    fn height(&self) -> usize {
        self.print.len() / self.width
    }

    pub fn pgm(&self) -> Vec<u8> {
        let head = format!("P5 {} {} 255\n", self.width, self.height());
        [head.as_bytes(), &self.print].concat()
    }

    /// The places of its pixels, row by row.
    fn rows(&self, [left, top, width, height]: Area) -> Vec<Range<usize>> {
        let [left, right] = [left, left + width].map(|it| (it as usize).min(self.width));
        let down = top as usize..((top + height) as usize).min(self.height());
        down.map(|y| y * self.width + left..y * self.width + right)
            .collect()
    }

    /// Whether a thin rule runs through the middle of a word.
    pub fn strikes(&self, word: Area) -> bool {
        let is_rule = |row: Range<usize>| {
            let dark = self.ground[row.clone()].iter().filter(|it| **it < DARK);
            4 * dark.count() > 3 * row.len()
        };
        let rules: Vec<bool> = self.rows(word).into_iter().map(is_rule).collect();
        let third = rules.len() / 3;
        rules[third..rules.len() - third].contains(&true)
            && rules.iter().filter(|it| **it).count() < third
    }

    /// The blots outside of these `words` that are the size of print, and no part of a picture.
    pub fn unread(mut self, words: impl Iterator<Item = Area>) -> Vec<Area> {
        for [left, top, width, height] in words {
            for row in self.rows([left - 6.0, top - 6.0, width + 12.0, height + 12.0]) {
                self.print[row].fill(u8::MAX);
            }
        }
        let blots = self.blots();
        let cover = |([.., width, height], ink): &(Area, f64)| ink / (width * height);
        let is_picture = |blot: &&(Area, f64)| blot.0[3] >= HEIGHTS.end && cover(blot) > 0.05;
        let pictures: Vec<_> = blots.iter().filter(is_picture).collect();
        let is_print = |blot: &&(Area, f64)| {
            HEIGHTS.contains(&blot.0[3])
                && blot.1 >= 50.0
                && cover(blot) > 0.1
                && !pictures.iter().any(|it| shared(it.0, blot.0) > 0.0)
        };
        blots.iter().filter(is_print).map(|it| it.0).collect()
    }

    /// Each with how many dark pixels it has.
    fn blots(&self) -> Vec<(Area, f64)> {
        // With an empty border, so that each square has eight neighbours.
        let across = self.width / SQUARE.0 + 3;
        let mut squares = vec![0u8; across * (self.height() / SQUARE.1 + 3)];
        for (y, row) in self.print.chunks(self.width).enumerate() {
            for (x, _) in row.iter().enumerate().filter(|it| *it.1 < DARK) {
                squares[(y / SQUARE.1 + 1) * across + x / SQUARE.0 + 1] += 1;
            }
        }
        let mut blots = Vec::new();
        for start in 0..squares.len() {
            if squares[start] == 0 {
                continue;
            }
            let (mut open, mut ink) = (vec![start], 0.0);
            let (mut left, mut right, mut bottom) = (across, 0, 0);
            while let Some(at) = open.pop() {
                if squares[at] > 0 {
                    ink += f64::from(std::mem::take(&mut squares[at]));
                    (left, right) = (left.min(at % across), right.max(at % across));
                    bottom = bottom.max(at / across);
                    let rows = [at - across, at, at + across].into_iter();
                    open.extend(rows.flat_map(|it| it - 1..=it + 1));
                }
            }
            let top = start / across;
            let area = [
                (left - 1) * SQUARE.0,
                (top - 1) * SQUARE.1,
                (right + 1 - left) * SQUARE.0,
                (bottom + 1 - top) * SQUARE.1,
            ];
            blots.push((area.map(|it| it as f64), ink));
        }
        blots
    }
}

/// How much of the smaller area lies in the other, from 0 to 1.
pub(crate) fn shared(a: Area, b: Area) -> f64 {
    let along = |at: usize| {
        let length = (a[at] + a[at + 2]).min(b[at] + b[at + 2]) - a[at].max(b[at]);
        length.max(0.0) / a[at + 2].min(b[at + 2]).max(1.0)
    };
    along(0) * along(1)
}
