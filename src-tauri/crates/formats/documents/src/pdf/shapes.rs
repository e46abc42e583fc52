//! What a page's lines and shapes mean: struck text, tick boxes and charts. Sizes are in points.

use std::collections::BTreeMap;

use hayro::kurbo::{Point, Rect};

use super::{bands, colours, overlay::Overlay, paint::Ink, strokes, timelines};
use crate::notation;

/// No thicker than this, a shape is a line.
const THIN: f64 = 2.5;
/// A stroke as wide as this can have text on it.
pub(super) const BROAD: f64 = 5.0;
/// A tick box and its tick are smaller than this, and a chart is not.
const SMALL: f64 = 30.0;
/// Past so many groups on a page, the rest count as one.
const GROUPS: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Paint {
    Nothing,
    White,
    Ink,
}

impl Paint {
    pub fn of(ink: Ink) -> Self {
        match ink {
            Ink::Clear => Self::Nothing,
            _ if ink.is_white() => Self::White,
            _ => Self::Ink,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub area: Rect,
    /// It is more than a line or a box, whose corners may be round.
    is_free: bool,
    /// It is one straight line at a slant.
    pub is_diagonal: bool,
    fill: Paint,
    stroke: Paint,
    /// That of its fill, also where it is blended with its ground.
    colour: Ink,
    /// Its place among what is painted, from 1.
    pub order: u32,
}

/// A path that is being built, as the little that is needed of each part.
#[derive(Default)]
pub(super) struct Path {
    parts: Vec<Part>,
    pen: Point,
}

struct Part {
    area: Rect,
    has_slant: bool,
    longest_curve: f64,
    lines: u32,
    start: Point,
    /// By its straight lines, in square points, with the sign of their direction.
    enclosed: f64,
}

impl Part {
    /// Browsers draw a turned line as a thin box.
    fn is_diagonal(&self) -> bool {
        let length = self.area.size().to_vec2().length();
        let is_sliver = self.lines <= 4 && self.enclosed.abs() / length < THIN.min(length / 7.0);
        self.has_slant && self.longest_curve == 0.0 && is_sliver
    }

    fn is_free(&self) -> bool {
        self.has_slant || self.longest_curve > 0.35 * self.area.size().min_side()
    }
}

impl Path {
    pub fn move_to(&mut self, point: Point) {
        self.rectangle(Rect::from_points(point, point));
    }

    pub fn rectangle(&mut self, area: Rect) {
        self.pen = area.origin();
        self.parts.push(Part {
            area,
            has_slant: false,
            longest_curve: 0.0,
            lines: 0,
            start: area.origin(),
            enclosed: 0.0,
        });
    }

    pub fn line_to(&mut self, point: Point) {
        let by = point - self.pen;
        if let Some(part) = self.reach(point) {
            part.lines += 1;
            part.enclosed += (point - part.start).cross(by) / 2.0;
            part.has_slant |= by.x.abs().min(by.y.abs()) > 1.0;
        }
    }

    pub fn curve_to(&mut self, point: Point) {
        let by = point - self.pen;
        if let Some(part) = self.reach(point) {
            part.longest_curve = part.longest_curve.max(by.x.abs()).max(by.y.abs());
        }
    }

    fn reach(&mut self, point: Point) -> Option<&mut Part> {
        self.pen = point;
        let part = self.parts.last_mut()?;
        part.area = part.area.union_pt(point);
        Some(part)
    }

    pub fn area(&self) -> Option<Rect> {
        self.parts
            .iter()
            .map(|part| part.area)
            .reduce(|all, it| all.union(it))
    }

    /// Whether it fills all of its area, as a frame or a wedge does not.
    pub fn is_box(&self) -> bool {
        matches!(&self.parts[..], [only] if !only.is_free() && only.lines <= 4)
    }

    /// `width` is that of its stroke.
    pub fn shapes(
        &self,
        fill: Paint,
        stroke: Paint,
        colour: Ink,
        width: f64,
        order: u32,
    ) -> impl Iterator<Item = Shape> {
        let drawn = self
            .parts
            .iter()
            .filter(|part| part.area.size().max_side() > 0.0);
        drawn.map(move |part| Shape {
            // A broad line is a band.
            area: match part.area.size() {
                size if width < BROAD || size.min_side() > THIN => part.area,
                size if size.width > size.height => part.area.inflate(0.0, width / 2.0),
                _ => part.area.inflate(width / 2.0, 0.0),
            },
            is_free: part.is_free(),
            // One of several parts may be the hole in the outline of a 4.
            is_diagonal: part.is_diagonal() && (part.lines == 1 || self.parts.len() == 1),
            fill,
            stroke,
            colour,
            order,
        })
    }

    pub fn clear(&mut self) {
        self.parts.clear();
    }
}

impl Shape {
    /// A level or upright line.
    pub fn is_rule(&self) -> bool {
        self.is_thin() && !self.is_free && self.area.size().max_side() > THIN
    }

    /// Itself if it is one, or the sides of an outlined box.
    pub fn rules(&self) -> Vec<Rect> {
        let Rect { x0, y0, x1, y1 } = self.area;
        match self.is_rule() {
            true if self.is_inked() => vec![self.area],
            false if self.stroke == Paint::Ink && !self.is_free && !self.is_small() => vec![
                Rect::new(x0, y0, x1, y0),
                Rect::new(x0, y1, x1, y1),
                Rect::new(x0, y0, x0, y1),
                Rect::new(x1, y0, x1, y1),
            ],
            _ => Vec::new(),
        }
    }

    pub fn is_inked(&self) -> bool {
        self.fill == Paint::Ink || self.stroke == Paint::Ink
    }

    /// The colour of a filled box.
    pub fn tint(&self) -> Option<[u8; 3]> {
        match self.colour {
            Ink::Rgb(rgb) if self.fill == Paint::Ink && !self.is_free && !self.is_thin() => {
                Some(rgb)
            }
            _ => None,
        }
    }

    fn is_thin(&self) -> bool {
        self.area.size().min_side() <= THIN
    }

    fn is_small(&self) -> bool {
        self.area.size().max_side() < SMALL
    }

    fn is_box(&self) -> bool {
        let size = self.area.size();
        !self.is_free && (6.0..18.0).contains(&size.width) && (size.width - size.height).abs() < 1.5
    }
}

/// `taken` has the areas of fields, comments and pictures, which say themselves what is there.
pub(super) fn mark(shapes: &[Shape], taken: &[Rect], overlay: &mut Overlay) {
    strokes::mark(shapes, overlay);
    bands::mark(shapes, overlay);
    timelines::mark(shapes, overlay);
    let free = || {
        shapes
            .iter()
            .filter(|it| it.is_free && it.is_inked() && !it.is_thin())
    };
    let mut parts = bars(shapes);
    parts.extend(free().filter(|it| !it.is_small()).map(|it| it.area));
    let charts = grouped(parts.iter().copied(), 0.0).into_iter();
    let taken: Vec<Rect> = charts
        .map(|(area, _)| area)
        .chain(taken.iter().copied())
        .collect();
    colours::mark_boxes(shapes, &taken, overlay);
    let ticked = mark_boxes(shapes, &taken, overlay);
    let small = free().filter(|it| it.is_small()).map(|it| it.area);
    parts.extend(small.filter(|it| !ticked.iter().any(|area| area.overlaps(*it))));
    for (area, count) in grouped(parts.into_iter(), 20.0) {
        // Words that were turned into outlines are low, but have many parts.
        if area.size().min_side() >= SMALL {
            overlay.put_above(area, &notation::marker("Chart or drawing", ""));
        } else if count >= 8 && area.width() >= SMALL && area.width() < 15.0 * count as f64 {
            overlay.put(area, &notation::marker("Drawing", ""));
        }
    }
}

/// Areas that are within `gap` of each other as one, with how many they were.
pub(super) fn grouped(areas: impl Iterator<Item = Rect>, gap: f64) -> Vec<(Rect, usize)> {
    let mut groups: Vec<(Rect, usize)> = Vec::new();
    for area in areas {
        let mut new = (area, 1);
        loop {
            let (reach, is_full) = (new.0.inflate(gap, gap), groups.len() >= GROUPS);
            let Some(at) = groups
                .iter()
                .rposition(|it| is_full || it.0.overlaps(reach))
            else {
                break;
            };
            let (area, count) = groups.swap_remove(at);
            new = (new.0.union(area), new.1 + count);
        }
        groups.push(new);
    }
    groups
}

/// The areas of sets of boxes that are equally thick, stand apart on one line, and differ in length.
fn bars(shapes: &[Shape]) -> Vec<Rect> {
    let mut sets: BTreeMap<_, Vec<Rect>> = BTreeMap::new();
    for shape in shapes
        .iter()
        .filter(|it| it.fill == Paint::Ink && !it.is_free && !it.is_thin())
    {
        let area = shape.area;
        for key in [
            (true, area.y1, area.width()),
            (false, area.x0, area.height()),
        ] {
            let key = (key.0, (key.1 + 0.5) as i32, (key.2 + 0.5) as i32);
            sets.entry(key).or_default().push(area);
        }
    }
    let chart = |((stands, _, thickness), bars): ((bool, i32, i32), Vec<Rect>)| {
        let length = |it: &Rect| (if stands { it.height() } else { it.width() }) as i32;
        let mut lengths: Vec<i32> = bars.iter().map(length).collect();
        lengths.sort_unstable();
        lengths.dedup();
        let area = bars.iter().copied().reduce(|all, it| all.union(it))?;
        // Lying bars that touch are the shading of lines of text.
        let are_apart = stands || area.height() > 1.2 * f64::from(thickness) * bars.len() as f64;
        (lengths.len() >= 3 && 2 * lengths.len() > bars.len() && are_apart).then_some(area)
    };
    sets.into_iter().filter_map(chart).collect()
}

/// Marks the tick boxes that are only drawn, as in a printed form. Returns the ticked ones.
fn mark_boxes(shapes: &[Shape], taken: &[Rect], overlay: &mut Overlay) -> Vec<Rect> {
    let mut small: Vec<&Shape> = shapes.iter().filter(|it| it.is_small()).collect();
    small.sort_by(|a, b| a.area.y0.total_cmp(&b.area.y0));
    let mut ticked = Vec::new();
    for (at, shape) in small
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_box() && it.is_inked())
    {
        let area = shape.area;
        if taken.iter().any(|it| it.overlaps(area)) {
            continue;
        }
        let first = small.partition_point(|it| it.area.y0 < area.y0 - SMALL);
        let near = (first..small.len()).take_while(|other| small[*other].area.y0 <= area.y1);
        let (mut has_tick, mut is_filled, mut is_other) = (false, false, false);
        for other in near.filter(|other| small[*other].area.overlaps(area.inflate(1.0, 1.0))) {
            let (it, is_inside) = (small[other], area.contains(small[other].area.center()));
            if is_inside && it.is_box() && it.area.width() > 0.8 * area.width() {
                // A box is often drawn once for its inside and once for its edge.
                is_other |= other < at && it.is_inked();
                is_filled |= it.fill == Paint::Ink;
            } else if is_inside {
                has_tick |= it.is_free || it.fill == Paint::Ink && !it.is_thin();
            } else {
                // Boxes that touch are for the letters of a word.
                is_other |= it.is_box();
            }
        }
        match overlay.letters_within(area)[..] {
            _ if is_other => {}
            [only] if "✓✔✗✘✕✖×Xx".contains(&*overlay.glyphs[only].text) => {
                overlay.glyphs[only].text = notation::tick(true).into();
            }
            // A filled one without a tick is the key to a colour.
            [] if (has_tick || !is_filled) && overlay.neighbour(area).is_some() => {
                overlay.put(area, notation::tick(has_tick));
                ticked.extend(has_tick.then_some(area));
            }
            _ => {}
        }
    }
    ticked
}
