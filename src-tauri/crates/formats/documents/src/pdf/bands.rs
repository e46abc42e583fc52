//! The rows of a table that is ruled both ways. Its lines show which text is one cell's.

use hayro::kurbo::Rect;

use super::{overlay::Overlay, shapes::Shape};

/// Lines that are closer than this, in points, are one.
const NEAR: f64 = 3.0;
/// With more, it is a drawing.
const RULES: usize = 10_000;

/// Numbers each row's glyphs, from the top.
pub(super) fn mark(shapes: &[Shape], overlay: &mut Overlay) {
    let rules = shapes.iter().flat_map(Shape::rules).take(RULES);
    let (level, mut upright): (Vec<Rect>, Vec<Rect>) =
        rules.partition(|it| it.width() > it.height());
    upright.sort_by(|a, b| a.x0.total_cmp(&b.x0));
    let mut heights = Vec::from_iter(level.iter().map(|it| it.center().y));
    heights.sort_by(f64::total_cmp);
    heights.dedup_by(|next, last| *next - *last < NEAR);
    let band = |pair: &[f64]| {
        let sides = upright
            .iter()
            .filter(|it| it.y0 < pair[0] + NEAR && it.y1 > pair[1] - NEAR);
        let mut sides = Vec::from_iter(sides.map(|it| it.x0));
        sides.dedup_by(|next, last| *next - *last < NEAR);
        let [left, _, .., right] = sides[..] else {
            return None;
        };
        Some(Rect::new(left, pair[0], right, pair[1]))
    };
    let bands = Vec::from_iter(heights.windows(2).filter_map(band));
    // A frame around the header, the body and the total does not part the body's rows.
    for (number, area) in (1..).zip(&bands).filter(|_| bands.len() > 3) {
        for at in overlay.within(*area) {
            let glyph = &mut overlay.glyphs[at];
            glyph.band = if glyph.turn == 0 { number } else { 0 };
        }
    }
}
