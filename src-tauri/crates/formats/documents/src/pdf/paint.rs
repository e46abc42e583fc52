//! Which letters a person cannot see: those under a box, in their ground's colour, or without ink.

use hayro::{hayro_syntax::object::Number, kurbo::Rect};

use super::glyphs::{Glyph, Kind, Marks, SLANTED};

/// A page is cut into so many strips, to find what lies at a letter.
const STRIPS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ink {
    Rgb([u8; 3]),
    /// Of one colour, which is not known.
    Solid,
    /// A pattern, a picture, or something that lets its ground through.
    Mixed,
    /// A scanner lays what it has recognised over its picture in such letters.
    Clear,
    /// Outside of the area that may be drawn on.
    Clipped,
}

const WHITE: Ink = Ink::Rgb([255; 3]);
pub(super) const BLACK: Ink = Ink::Rgb([0; 3]);

impl Ink {
    /// From grey, RGB or CMYK.
    pub fn of(colour: &[Number]) -> Self {
        let rgb = match colour {
            [grey] => [grey.as_f64(); 3],
            [r, g, b] => [r, g, b].map(Number::as_f64),
            [c, m, y, k] => [c, m, y].map(|it| (1.0 - it.as_f64()) * (1.0 - k.as_f64())),
            _ => return Self::Solid,
        };
        Self::Rgb(rgb.map(|it| (it * 255.0) as u8))
    }

    /// One number alone may be the strength of a named ink.
    pub fn in_any_space(colour: &[Number], is_pattern: bool) -> Self {
        match colour {
            _ if is_pattern => Self::Mixed,
            [_] => Self::Solid,
            _ => Self::of(colour),
        }
    }

    pub fn is_white(self) -> bool {
        self.looks_like(WHITE)
    }

    fn looks_like(self, other: Self) -> bool {
        matches!((self, other), (Self::Rgb(a), Self::Rgb(b)) if (0..3).all(|at| a[at].abs_diff(b[at]) < 9))
    }
}

/// Paint that letters may lie on or under.
#[derive(Debug, Clone, Copy)]
pub(super) struct Coat {
    pub area: Rect,
    pub ink: Ink,
    /// Nothing shows through anywhere in its area.
    pub is_opaque: bool,
    pub is_picture: bool,
    pub order: u32,
}

/// Takes the glyphs that cannot be seen out of `marks`.
pub(super) fn take_hidden(marks: &mut Marks) -> Vec<Glyph> {
    if marks.coats.is_empty() && !marks.has_faint_letters {
        return Vec::new();
    }
    let strip = |y: f64| ((y / marks.page.height() * STRIPS as f64) as usize).min(STRIPS - 1);
    let mut strips: Vec<Vec<&Coat>> = vec![Vec::new(); STRIPS];
    for coat in &marks.coats {
        for strip in &mut strips[strip(coat.area.y0)..=strip(coat.area.y1)] {
            strip.push(coat);
        }
    }
    // Under a page that is mostly real text, a large picture is its stationery and no scan.
    let is_typed = 2 * marks.invisible_letters() < marks.glyphs.len();
    let may_show_words =
        |coat: &&Coat| !(coat.is_opaque || is_typed && coat.area.area() > marks.page.area() / 2.0);
    let mut are_hidden = Vec::with_capacity(marks.glyphs.len());
    let mut near: Vec<&Coat> = Vec::new();
    let are_alike = |a: &Glyph, b: &Glyph| {
        a.baseline == b.baseline && a.order == b.order && a.ink == b.ink && a.turn == b.turn
    };
    for run in marks.glyphs.chunk_by(are_alike) {
        let first = &run[0];
        let area = first.core().union(run[run.len() - 1].core());
        near.clear();
        if first.turn == SLANTED {
            // Where it lies is not known, so any paint may be its ground.
            let is_bare = marks.coats.is_empty();
            let is_hidden = is_bare && (first.ink == Ink::Clear || first.ink.is_white());
            are_hidden.extend(run.iter().map(|_| is_hidden));
            continue;
        }
        for strip in &strips[strip(area.y0)..=strip(area.y1)] {
            near.extend(strip.iter().copied().filter(|it| it.area.overlaps(area)));
        }
        near.sort_by_key(|coat| coat.order);
        let is_unseen = match first.ink {
            Ink::Clear => !near.iter().any(may_show_words),
            ink => ink == Ink::Clipped,
        };
        let (under, over) = near.split_at(near.partition_point(|it| it.order <= first.order));
        let may_blend = first.ink.is_white() || under.iter().any(|it| it.ink.looks_like(first.ink));
        are_hidden.extend(run.iter().map(|glyph| {
            is_unseen
                || !over.is_empty() && is_covered(glyph, over)
                || may_blend && blends_in(glyph, under)
        }));
    }
    let mut are_hidden = are_hidden.into_iter();
    let hidden = (marks.glyphs).extract_if(.., |_| are_hidden.next() == Some(true));
    hidden.filter(|it| it.kind != Kind::Unknown).collect()
}

/// Some scanners put their text under the picture, so a picture on top is taken to show it.
fn is_covered(glyph: &Glyph, over: &[&Coat]) -> bool {
    let core = glyph.core();
    let mut over = over.iter().filter(|it| it.area.contains_rect(core));
    over.rfind(|it| it.is_opaque || it.is_picture)
        .is_some_and(|it| it.is_opaque)
}

fn blends_in(glyph: &Glyph, under: &[&Coat]) -> bool {
    let core = glyph.core();
    for coat in under.iter().rev().filter(|it| it.area.overlaps(core)) {
        if !coat.ink.looks_like(glyph.ink) {
            return false;
        } else if coat.is_opaque && coat.area.contains_rect(core) {
            return true;
        }
    }
    glyph.ink.is_white()
}
