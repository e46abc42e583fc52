//! The bars of a roadmap, which say by their places and lengths what no text does. Sizes are in points.

use std::collections::{BTreeMap, BTreeSet};

use hayro::kurbo::Rect;

use super::{colours::cells, overlay::Overlay, shapes::Shape};
use crate::notation;

/// How far above the first bar the headings may stand.
const REACH: f64 = 120.0;
/// More boxes of one height are a table or a chart.
const MOST: usize = 100;

pub(super) fn mark(shapes: &[Shape], overlay: &mut Overlay) {
    let mut sets: BTreeMap<i32, Vec<Rect>> = BTreeMap::new();
    for area in shapes.iter().filter(|it| it.is_inked()).map(|it| it.area) {
        if (6.0..70.0).contains(&area.height()) && area.width() > 1.5 * area.height() {
            let set = sets.entry(area.height().round() as i32).or_default();
            // A bar is often drawn once for its inside and once for its edge.
            let is_it = |it: &Rect| it.inflate(1.0, 1.0).contains_rect(area);
            if set.len() <= MOST && !set.iter().any(is_it) {
                set.push(area);
            }
        }
    }
    for bars in sets.into_values().filter(|it| it.len() <= MOST) {
        mark_set(bars, overlay);
    }
}

fn mark_set(mut bars: Vec<Rect>, overlay: &mut Overlay) -> Option<()> {
    bars.sort_by(|a, b| a.y0.total_cmp(&b.y0));
    let lanes = bars.chunk_by(|a, b| b.y0 - a.y0 < 2.0);
    let lanes = Vec::from_iter(lanes.filter_map(|it| union(it.iter().copied())));
    // The shaded rows of a table share their ends.
    let differ = |edge: fn(&Rect) -> f64| {
        let places = BTreeSet::from_iter(lanes.iter().map(|it| (edge(it) / 6.0) as i32));
        places.len() > 1 && places.len() * 3 > lanes.len().min(8)
    };
    let are_apart = lanes.windows(2).all(|it| it[1].y0 - it[0].y1 > 1.5);
    (are_apart && differ(|it| it.x0) && differ(|it| it.x1)).then_some(())?;
    let whole = union(lanes.iter().copied())?;
    let wide = whole.inflate(whole.width(), 0.0);
    // A cell or a highlight is as high as its row, so the next row's words lie just that far off.
    let is_cell = |lane: &&Rect| {
        let (middle, height) = (lane.center().y, lane.height());
        let is_taken = |y: f64| {
            let strip = Rect::new(wide.x0, y - 0.15 * height, wide.x1, y + 0.15 * height);
            !overlay.letters_within(strip).is_empty()
        };
        is_taken(middle - height) || is_taken(middle + height)
    };
    let is_less_than_a_row_apart = |it: &[Rect]| it[1].y0 - it[0].y1 < it[0].height() / 2.0;
    let are_cells = lanes.iter().filter(is_cell).count() * 2 > lanes.len();
    (!are_cells || lanes.windows(2).any(is_less_than_a_row_apart)).then_some(())?;
    // The headings may have boxes like the bars.
    let above = Rect::new(wide.x0, whole.y0 - REACH, wide.x1, lanes[0].y1);
    let headings = headings(above, overlay)?;
    let line = union(headings.iter().map(|it| it.0))?;
    bars.retain(|bar| bar.y0 > line.center().y);
    let under = |bar: &Rect| {
        let is_over = |it: &&(Rect, String)| (bar.x0..bar.x1).contains(&it.0.center().x);
        Vec::from_iter(headings.iter().filter(is_over).map(|it| it.1.as_str()))
    };
    let placed = bars.iter().filter(|bar| !under(bar).is_empty()).count();
    (placed > 1 && placed * 2 > bars.len()).then_some(())?;
    for bar in &bars {
        let about = match under(bar)[..] {
            [] => String::new(),
            [only] => format!("under {only}"),
            [first, .., last] => format!("under {first} to {last}"),
        };
        let marker = notation::marker("Bar", &about);
        match overlay.letters_within(*bar).last() {
            Some(last) => overlay.put_after(*last, &marker),
            None => overlay.put(*bar, &marker),
        }
    }
    let about = "only its picture shows exactly where the bars start and end";
    let top = line.y0 - 2.0 * line.height();
    let place = Rect::new(line.x0, top, line.x0, top);
    overlay.put_above(place, &notation::marker("Timeline", about));
    Some(())
}

fn union(areas: impl Iterator<Item = Rect>) -> Option<Rect> {
    areas.reduce(|all, it| all.union(it))
}

/// The highest line that has words such as Q1, Jan or Week 9 at even steps.
fn headings(area: Rect, overlay: &Overlay) -> Option<Vec<(Rect, String)>> {
    let mut all = Vec::from_iter(cells(area, overlay).into_iter().map(|it| it.1));
    all.sort_by(|a, b| a.y1.total_cmp(&b.y1));
    all.chunk_by_mut(|a, b| b.y1 - a.y1 < 3.0).find_map(|line| {
        line.sort_by(|a, b| a.x0.total_cmp(&b.x0));
        let is_short = |(_, text): &(Rect, String)| {
            text.len() < 12 && (text.contains(char::is_numeric) || !text.contains(' '))
        };
        let worded = line
            .iter()
            .map(|it| (*it, overlay.words(&overlay.within(*it))));
        let line = Vec::from_iter(worded.filter(is_short));
        let is_even = |three: &[(Rect, String)]| {
            let [a, b, c] = [0, 1, 2].map(|at| three[at].0.center().x);
            ((c - b) - (b - a)).abs() < 0.15 * (b - a)
                && are_periods([0, 1, 2].map(|at| &*three[at].1))
        };
        (line.windows(3).filter(|it| is_even(it)).count() * 2 >= line.len().max(3) - 1)
            .then_some(line)
    })
}

/// Unlike a table's figures and units, they differ, and bare numbers such as years rise evenly.
fn are_periods(texts: [&str; 3]) -> bool {
    let is_named = |text: &&str| text.contains(|it: char| it.is_alphabetic() || it == '/');
    match texts.map(|it| it.parse::<u16>().ok()) {
        [Some(a), Some(b), Some(c)] => a < b && c.checked_sub(b) == Some(b - a),
        _ => texts.iter().all(is_named) && texts[0] != texts[1] && texts[1] != texts[2],
    }
}
