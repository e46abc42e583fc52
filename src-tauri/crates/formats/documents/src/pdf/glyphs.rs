//! What a page draws: each letter with its place, and what else there is.

use std::{ops::Range, rc::Rc};

use hayro::kurbo::{Affine, Point, Rect, Vec2};

use super::{
    fonts::Sign,
    paint::{BLACK, Coat, Ink},
    shapes::Shape,
};
use crate::notation::Mark;

/// Slanted text, such as a watermark, counts as turned, which keeps it out of the lines it crosses.
pub(super) const SLANTED: u8 = 4;

/// Places are in points, on a page that is turned so that the glyph's line runs to the right.
#[derive(Debug, Clone)]
pub(super) struct Glyph {
    pub text: Rc<str>,
    pub left: f64,
    pub right: f64,
    /// From the top.
    pub baseline: f64,
    pub size: f64,
    /// By how many quarters the page was turned.
    pub turn: u8,
    pub kind: Kind,
    pub is_struck: bool,
    pub mark: Option<Mark>,
    pub ink: Ink,
    /// How many shapes and pictures were painted before it.
    pub order: u32,
    /// The row of a ruled table that it is in, from 1, or else 0.
    pub band: u16,
}

impl Glyph {
    /// One that the page does not draw itself.
    pub fn new(text: &str, kind: Kind, across: Range<f64>, baseline: f64, size: f64) -> Self {
        Self {
            text: text.into(),
            left: across.start,
            right: across.end,
            baseline,
            size,
            turn: 0,
            kind,
            is_struck: false,
            mark: None,
            ink: BLACK,
            order: 0,
            band: 0,
        }
    }

    /// The part without which it cannot be read, on the page as it is shown.
    pub fn core(&self) -> Rect {
        let margin = 0.3 * (self.right - self.left);
        let (top, bottom) = (
            self.baseline - 0.55 * self.size,
            self.baseline - 0.1 * self.size,
        );
        unturned(
            self.turn,
            Rect::new(self.left + margin, top, self.right - margin, bottom),
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Letter,
    /// From a symbol font.
    Symbol,
    Space,
    /// The file gives no letter for it.
    Unknown,
    /// Deskhand's own words, for a field, a comment or a picture.
    Marker,
}

impl Kind {
    pub fn of(text: &str) -> Self {
        let is_blank = |it: char| it.is_whitespace() || it.is_control();
        match !text.is_empty() && text.chars().all(is_blank) {
            true => Self::Space,
            false => Self::Letter,
        }
    }
}

/// From the page as it is shown to the page turned by this many quarters.
pub(super) fn turning(turn: u8) -> Affine {
    Affine::new(match turn {
        1 => [0.0, -1.0, 1.0, 0.0, 0.0, 0.0],
        2 => [-1.0, 0.0, 0.0, -1.0, 0.0, 0.0],
        3 => [0.0, 1.0, -1.0, 0.0, 0.0, 0.0],
        _ => return Affine::IDENTITY,
    })
}

pub(super) fn unturned(turn: u8, area: Rect) -> Rect {
    match turn {
        0 => area,
        _ => turning(turn).inverse().transform_rect_bbox(area),
    }
}

#[derive(Default)]
pub(super) struct Marks {
    pub glyphs: Vec<Glyph>,
    pub shapes: Vec<Shape>,
    /// Each with what tells it from the file's other pictures, if other pages can use it too.
    pub pictures: Vec<(Rect, Option<usize>)>,
    pub page: Rect,
    /// A part of the page could not be unpacked.
    pub is_incomplete: bool,
    pub coats: Vec<Coat>,
    /// How many shapes and pictures there are so far.
    pub painted: u32,
    /// Some would not show on bare paper.
    pub has_faint_letters: bool,
}

impl Marks {
    /// `bytes` is the length of what draws them.
    pub fn new(page: Rect, bytes: usize) -> Self {
        Self {
            page,
            glyphs: Vec::with_capacity(bytes.min(5000)),
            ..Self::default()
        }
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.glyphs.iter().filter(|it| it.kind == kind).count()
    }

    pub fn invisible_letters(&self) -> usize {
        self.glyphs.iter().filter(|it| it.ink == Ink::Clear).count()
    }

    /// Lays paint over all that there is so far.
    pub fn coat(&mut self, area: Rect, ink: Ink, is_opaque: bool, is_picture: bool) {
        self.painted += 1;
        // A rule is no ground, but a scan may come in thin strips.
        if is_picture || area.size().min_side() > 2.0 {
            let order = self.painted;
            self.coats.push(Coat {
                area: area.abs(),
                ink,
                is_opaque,
                is_picture,
                order,
            });
        }
    }

    pub fn needs_picture(&self) -> bool {
        let unknown = self.count(Kind::Unknown);
        let pictured: f64 = self.pictures.iter().map(|(area, _)| area.area()).sum();
        match self.count(Kind::Letter) + unknown {
            0 => pictured > 0.0 || self.shapes.len() > 2,
            // A scanner's stamp or a page number is not the page's text.
            letters => {
                (pictured > self.page.area() / 2.0 && letters < 100) || unknown * 2 > letters
            }
        }
    }

    /// Makes one glyph of the last ones.
    pub fn replace_from(&mut self, first: usize, text: &str) {
        let first = first.min(self.glyphs.len());
        // For a symbol, programs give the key that types it, which says less than its font did.
        let has_symbol = self.glyphs[first..]
            .iter()
            .any(|it| it.kind == Kind::Symbol);
        if has_symbol && text.trim().chars().count() <= 2 {
            return;
        }
        let whole = self.glyphs.drain(first..).reduce(|all, glyph| Glyph {
            left: all.left.min(glyph.left),
            right: all.right.max(glyph.right),
            ..all
        });
        let (kind, text) = (Kind::of(text), text.into());
        (self.glyphs).extend(whole.map(|all| Glyph { text, kind, ..all }));
    }
}

/// Draws the signs of one string.
pub(super) struct Pen<'m> {
    marks: &'m mut Marks,
    first: usize,
    origin: Point,
    em: Vec2,
    em_length: f64,
    turn: u8,
    /// The origin on the turned page, and one em along the line there.
    turned: (Point, Vec2),
    size: f64,
    has_cluster: bool,
    ink: Ink,
    clip: Rect,
    /// All signs so far lie outside of `clip`.
    is_clipped: bool,
}

impl<'m> Pen<'m> {
    pub fn new(
        marks: &'m mut Marks,
        origin: Point,
        em: Vec2,
        size: f64,
        ink: Ink,
        clip: Rect,
    ) -> Self {
        let em_length = em.length();
        let unit = em / em_length;
        let turn = match (unit.x, unit.y) {
            (0.99.., _) => 0,
            (_, 0.99..) => 1,
            (..-0.99, _) => 2,
            (_, ..-0.99) => 3,
            _ => SLANTED,
        };
        let turning = match turn {
            SLANTED => Affine::new([unit.x, -unit.y, unit.y, unit.x, 0.0, 0.0]),
            _ => turning(turn),
        };
        Self {
            first: marks.glyphs.len(),
            marks,
            origin,
            em,
            em_length,
            turn,
            turned: (turning * origin, (turning * em.to_point()).to_vec2()),
            size,
            has_cluster: false,
            ink,
            clip,
            is_clipped: true,
        }
    }

    /// `ems` along the line.
    pub fn draw(&mut self, sign: &Sign, ems: f64) {
        let advance = sign.advance * self.em_length;
        // Some bitmap fonts have no true size.
        let size = if self.size < advance / 4.0 {
            advance * 2.0
        } else {
            self.size
        };
        let place = self.origin + self.em * ems;
        if !self.marks.page.inflate(size, size).contains(place) || self.em_length == 0.0 {
            return;
        }
        self.is_clipped = self.is_clipped && !self.clip.inflate(size, size).contains(place);
        self.has_cluster |= sign.is_cluster;
        let Point { x, y } = self.turned.0 + self.turned.1 * ems;
        self.marks.glyphs.push(Glyph {
            text: sign.text.clone(),
            left: x,
            right: x + advance,
            baseline: y,
            size,
            turn: self.turn,
            kind: sign.kind,
            ink: self.ink,
            order: self.marks.painted,
            band: 0,
            is_struck: false,
            mark: None,
        });
    }

    pub fn finish(self) {
        let drawn = &mut self.marks.glyphs[self.first..];
        if self.is_clipped {
            drawn.iter_mut().for_each(|glyph| glyph.ink = Ink::Clipped);
        }
        self.marks.has_faint_letters |=
            self.is_clipped || self.ink == Ink::Clear || self.ink.is_white();
        if self.has_cluster {
            for glyph in drawn.iter_mut().filter(|it| it.kind == Kind::Unknown) {
                (glyph.text, glyph.kind) = ("".into(), Kind::Letter);
            }
        }
    }
}
