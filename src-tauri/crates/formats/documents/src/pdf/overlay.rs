//! Finds a page's letters by their place, and puts markers among them.

use std::ops::Range;

use hayro::kurbo::{Point, Rect};

use super::{
    glyphs::{Glyph, Kind, SLANTED, turning, unturned},
    order,
};
use crate::notation::Mark;

/// How far to its sides a marker looks for a line to join.
const REACH: f64 = 250.0;
const USUAL_SIZE: f64 = 10.0;

/// Areas are on the page as it is shown.
pub(super) struct Overlay {
    pub glyphs: Vec<Glyph>,
    /// Glyphs on one line, with the area that holds their middles. The highest comes first.
    runs: Vec<(Rect, Range<usize>)>,
    tallest: f64,
    /// That of most glyphs.
    turn: u8,
    /// Each with the glyph that it follows, or else `usize::MAX`.
    markers: Vec<(usize, Glyph)>,
}

fn middle(glyph: &Glyph) -> Point {
    Point::new(
        (glyph.left + glyph.right) / 2.0,
        glyph.baseline - 0.3 * glyph.size,
    )
}

impl Overlay {
    pub fn new(glyphs: Vec<Glyph>) -> Self {
        let (mut runs, mut start, mut turns) = (Vec::new(), 0, [0; SLANTED as usize]);
        for run in glyphs.chunk_by(|a, b| a.baseline == b.baseline && a.turn == b.turn) {
            if let Some(count) = turns.get_mut(usize::from(run[0].turn)) {
                let first = Rect::from_points(middle(&run[0]), middle(&run[0]));
                let area = run
                    .iter()
                    .map(middle)
                    .fold(first, |all, it| all.union_pt(it));
                runs.push((unturned(run[0].turn, area), start..start + run.len()));
                *count += run.len();
            }
            start += run.len();
        }
        runs.sort_by(|a, b| a.0.y0.total_cmp(&b.0.y0));
        Self {
            tallest: runs.iter().map(|run| run.0.height()).fold(0.0, f64::max),
            turn: (0..SLANTED)
                .rev()
                .max_by_key(|turn| turns[usize::from(*turn)])
                .unwrap_or(0),
            glyphs,
            runs,
            markers: Vec::new(),
        }
    }

    /// The glyphs whose middles are in it, in the order of drawing.
    pub fn within(&self, area: Rect) -> Vec<usize> {
        let first = (self.runs).partition_point(|run| run.0.y0 < area.y0 - self.tallest);
        let near = self.runs[first..]
            .iter()
            .take_while(|run| run.0.y0 <= area.y1);
        let mut found = Vec::new();
        for (_, run) in near.filter(|run| run.0.overlaps(area)) {
            let area = turning(self.glyphs[run.start].turn).transform_rect_bbox(area);
            found.extend(
                run.clone()
                    .filter(|at| area.contains(middle(&self.glyphs[*at]))),
            );
        }
        found.sort_unstable();
        found
    }

    pub fn letters_within(&self, area: Rect) -> Vec<usize> {
        let mut found = self.within(area);
        found.retain(|at| self.glyphs[*at].kind != Kind::Space);
        found
    }

    pub fn words(&self, found: &[usize]) -> String {
        order::text(found.iter().map(|at| self.glyphs[*at].clone()).collect())
    }

    /// The area that a glyph's ink may take.
    pub fn area_of(&self, at: usize) -> Rect {
        let Glyph {
            left,
            right,
            baseline,
            size,
            turn,
            ..
        } = self.glyphs[at];
        unturned(
            turn,
            Rect::new(left, baseline - size, right, baseline + 0.3 * size),
        )
    }

    pub fn strike(&mut self, found: &[usize]) {
        for at in found {
            self.glyphs[*at].is_struck = true;
        }
    }

    pub fn highlight(&mut self, found: &[usize], colour: &'static str) {
        for at in found {
            self.glyphs[*at].mark = Some(Mark::Highlighted(colour));
        }
    }

    /// After the word that this glyph is a part of.
    pub fn put_after(&mut self, mut at: usize, text: &str) {
        let runs_on = |pair: &[Glyph]| {
            let gap =
                (pair[1].left - pair[0].right).abs() + (pair[1].baseline - pair[0].baseline).abs();
            gap < 0.14 * pair[0].size
                && pair
                    .iter()
                    .all(|it| it.kind != Kind::Space && &*it.text != "_")
        };
        at += self.glyphs[at..]
            .windows(2)
            .take_while(|pair| runs_on(pair))
            .count();
        let before = &self.glyphs[at];
        let marker = self.marker(text, before.right..before.right, before.baseline);
        self.markers.push((
            at,
            Glyph {
                size: before.size,
                turn: before.turn,
                ..marker
            },
        ));
    }

    /// The letter beside an area's first line that is nearest to its start.
    pub fn neighbour(&self, area: Rect) -> Option<usize> {
        let area = turning(self.turn).transform_rect_bbox(area);
        let height = area.height().min(24.0);
        let start = Point::new(area.x0, area.y0 + height / 2.0);
        let band = Rect::from_center_size(start, (2.0 * REACH, height.max(USUAL_SIZE)));
        let distance = |at: &usize| {
            let offset = middle(&self.glyphs[*at]) - start;
            offset.x.abs() + 10.0 * offset.y.abs()
        };
        let near = self.letters_within(unturned(self.turn, band)).into_iter();
        near.filter(|at| self.glyphs[*at].turn == self.turn)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// On the line of the text beside it.
    pub fn put(&mut self, area: Rect, text: &str) {
        let Rect { x0, y0, x1, y1 } = turning(self.turn).transform_rect_bbox(area);
        let Some(at) = self.neighbour(area) else {
            let baseline = y0 + (y1 - y0).min(24.0) / 2.0 + 0.3 * USUAL_SIZE;
            return (self.markers).push((usize::MAX, self.marker(text, x0..x1, baseline)));
        };
        let Glyph {
            left,
            right,
            baseline,
            size,
            ..
        } = self.glyphs[at];
        let follows = |before: &Glyph| {
            before.baseline == baseline && (0.0..size).contains(&(left - before.left))
        };
        let is_inside = at > 0 && follows(&self.glyphs[at - 1]);
        if (left - size / 2.0..right + size / 2.0).contains(&x0)
            && (is_inside || x0 > (left + right) / 2.0)
        {
            return self.put_after(
                if x0 < (left + right) / 2.0 {
                    at - 1
                } else {
                    at
                },
                text,
            );
        }
        // An area may reach under the words that follow it, and still come before them.
        let marker = self.marker(
            text,
            x0.min(if x0 < right { left - 0.1 } else { x0 })..x1,
            baseline,
        );
        self.markers.push((usize::MAX, Glyph { size, ..marker }));
    }

    /// At the top of something large. If text lies over it, the marker must not join its columns.
    pub fn put_above(&mut self, area: Rect, text: &str) {
        let Rect { x0, y0, x1, .. } = turning(self.turn).transform_rect_bbox(area);
        let right = if self.within(area).is_empty() { x1 } else { x0 };
        (self.markers).push((
            usize::MAX,
            self.marker(text, x0..right, y0 + 0.3 * USUAL_SIZE),
        ));
    }

    fn marker(&self, text: &str, across: Range<f64>, baseline: f64) -> Glyph {
        Glyph {
            turn: self.turn,
            ..Glyph::new(text, Kind::Marker, across, baseline, USUAL_SIZE)
        }
    }

    /// The markers without the page's own text.
    pub fn markers(&self) -> String {
        order::text(self.markers.iter().map(|(_, it)| it.clone()).collect())
    }

    pub fn finish(mut self) -> Vec<Glyph> {
        if self.markers.is_empty() {
            return self.glyphs;
        }
        self.markers.sort_by_key(|(at, _)| *at);
        let mut all = Vec::with_capacity(self.glyphs.len() + self.markers.len());
        let mut markers = self.markers.into_iter().peekable();
        for (at, glyph) in self.glyphs.into_iter().enumerate() {
            all.push(glyph);
            while let Some((_, marker)) = markers.next_if(|(after, _)| *after == at) {
                all.push(marker);
            }
        }
        all.extend(markers.map(|(_, marker)| marker));
        all
    }
}
