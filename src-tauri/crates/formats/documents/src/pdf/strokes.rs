//! What a line among letters means: it strikes them, or is a figure's minus sign.

use hayro::kurbo::Rect;

use super::{
    glyphs::{Glyph, turning},
    overlay::Overlay,
    shapes::Shape,
};

pub(super) fn mark(shapes: &[Shape], overlay: &mut Overlay) {
    for line in shapes.iter().filter(|it| it.is_inked()) {
        if line.is_diagonal {
            strike_across(line.area, overlay);
        } else if line.is_rule() {
            strike_along(line, shapes, overlay);
            sign(line, shapes, overlay);
        }
    }
}

/// On the page as it is turned for this glyph.
fn beside(glyph: &Glyph, area: Rect) -> Rect {
    turning(glyph.turn).transform_rect_bbox(area)
}

/// Whether a line lies as high as the middle of a small letter or a digit.
fn is_halfway_up(glyph: &Glyph, line: Rect) -> bool {
    (0.14..0.52).contains(&((glyph.baseline - line.center().y) / glyph.size))
}

fn is_level_with(glyph: &Glyph, line: Rect) -> bool {
    line.width() > line.height() && line.height() < 0.2 * glyph.size && is_halfway_up(glyph, line)
}

/// Whether a line ends near the letters that it crosses.
fn fits(line: Rect, crossed: &[usize], overlay: &Overlay) -> bool {
    let glyphs = || crossed.iter().map(|at| &overlay.glyphs[*at]);
    glyphs().any(|it| it.left - beside(it, line).x0 < 2.0 * it.size)
        && glyphs().any(|it| beside(it, line).x1 - it.right < 2.0 * it.size)
}

/// A line that goes on far past its letters strikes a row, unless it lies behind them and is one of
/// a grid, or has a box over it.
fn strike_along(line: &Shape, shapes: &[Shape], overlay: &mut Overlay) {
    let area = line.area;
    let mut crossed = overlay.letters_within(match area.width() > area.height() {
        true => area.inflate(0.0, 6.0),
        false => area.inflate(6.0, 0.0),
    });
    crossed.retain(|at| {
        let glyph = &overlay.glyphs[*at];
        let line = beside(glyph, area);
        let covered = line.x1.min(glyph.right) - line.x0.max(glyph.left);
        is_level_with(glyph, line) && covered > 0.7 * (glyph.right - glyph.left)
    });
    let is_on_top = || (crossed.iter()).all(|at| overlay.glyphs[*at].order < line.order);
    let is_alone = || {
        let is_alike = |it: &&Shape| (it.area.size() - area.size()).to_vec2().length() < 1.0;
        let first = &overlay.glyphs[crossed[0]];
        let is_between = |it: &Shape| {
            (line.order + 1..=first.order).contains(&it.order) && it.area.overlaps(first.core())
        };
        shapes.iter().filter(is_alike).nth(1).is_none() && !shapes.iter().any(is_between)
    };
    if fits(area, &crossed, overlay) || crossed.len() > 1 && (is_on_top() || is_alone()) {
        overlay.strike(&crossed);
    }
}

/// From one corner of some words to the opposite one.
fn strike_across(line: Rect, overlay: &mut Overlay) {
    let mut crossed = overlay.letters_within(line.inflate(1.0, 1.0));
    crossed.retain(|at| {
        let glyph = &overlay.glyphs[*at];
        let line = beside(glyph, line);
        let height = (glyph.baseline - line.center().y) / glyph.size;
        line.height() < 2.0 * glyph.size && (0.05..0.65).contains(&height)
    });
    let is_word = |at: &usize| overlay.glyphs[*at].text.starts_with(char::is_alphanumeric);
    if crossed.iter().any(is_word) && fits(line, &crossed, overlay) {
        overlay.strike(&crossed);
    }
}

/// A dash that touches another shape is the tick of an axis, and one in a row of dashes is a leader.
fn sign(line: &Shape, shapes: &[Shape], overlay: &mut Overlay) {
    let area = line.area;
    let length = area.size().max_side();
    if length > 20.0 {
        return;
    }
    let mut near = overlay.letters_within(area.inflate(3.0 * length, 3.0 * length));
    near.retain(|at| is_level_with(&overlay.glyphs[*at], beside(&overlay.glyphs[*at], area)));
    // In ems, before the glyph and after it.
    let gaps = |at: usize| {
        let (glyph, line) = (&overlay.glyphs[at], beside(&overlay.glyphs[at], area));
        [glyph.left - line.x1, line.x0 - glyph.right].map(|gap| gap / glyph.size)
    };
    let figure = |side: usize, reach: f64| {
        near.iter().copied().find(|at| {
            let glyph = &overlay.glyphs[*at];
            (-0.1..reach).contains(&gaps(*at)[side])
                && (0.2..0.8).contains(&(length / glyph.size))
                && (glyph.text).starts_with(|it: char| it.is_ascii_digit() || "$€£¥".contains(it))
        })
    };
    let (after, before) = (figure(0, 0.33), figure(1, 0.22));
    let Some(at) = after.or(before) else {
        return;
    };
    let reach = area.inflate(1.0, 1.0);
    let is_joined = |other: &Shape| {
        let is_dash = other.is_rule() && other.area.size().max_side() < 2.0 * length;
        other.area != area
            && match is_dash {
                true => other.area.overlaps(area.inflate(length, length)),
                false => other.area.overlaps(reach) && !other.area.contains_rect(reach),
            }
    };
    let crosses = |at: &usize| gaps(*at).iter().all(|gap| *gap < -0.1);
    if near.iter().any(crosses) || shapes.iter().any(is_joined) {
        return;
    }
    let glyph = &mut overlay.glyphs[at];
    let line = beside(glyph, area);
    match after {
        Some(_) => (glyph.text, glyph.left) = (format!("-{}", glyph.text).into(), line.x0),
        None => (glyph.text, glyph.right) = (format!("{}-", glyph.text).into(), line.x1),
    }
}
