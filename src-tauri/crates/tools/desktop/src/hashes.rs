//! Noticing a figure that Calc draws as `###`, which only the pixels tell.

use image::RgbaImage;

use crate::{backend::Control, geometry::Rect};

pub const STATE: &str = "shown-as-###";
/// The grid, borders and the cursor's frame take up to this much of a cell's edges.
const EDGE: i32 = 3;

/// The cells that may be too narrow for what they hold.
pub fn figures(controls: &mut [Control]) -> Vec<&mut Control> {
    let is_a_figure = |it: &str| it.contains(|it: char| it.is_ascii_digit()) && !it.contains('#');
    let each = controls.iter_mut().flat_map(|control| {
        match control.in_sheet && control.value.as_deref().is_some_and(is_a_figure) {
            true => vec![control],
            false => figures(&mut control.children),
        }
    });
    each.collect()
}

/// Whether its ink is three signs of one height, all crossed by the same two bars.
pub fn are_in(cell: &RgbaImage) -> bool {
    let shade = |x: u32, y: u32| {
        cell[(x, y)].0[..3]
            .iter()
            .map(|it| i32::from(*it))
            .sum::<i32>()
    };
    let places = || (0..cell.height()).flat_map(|y| (0..cell.width()).map(move |x| (x, y)));
    let mut shades: Vec<i32> = places().map(|(x, y)| shade(x, y)).collect();
    shades.sort_unstable();
    let Some(&ground) = shades.get(shades.len() / 2) else {
        return false;
    };
    let contrast = (ground - shades[0]).max(shades[shades.len() - 1] - ground);
    let is_ink = |x: i32, y: i32| (shade(x as u32, y as u32) - ground).abs() * 4 > contrast;
    let dots = places().map(|(x, y)| Rect::new(x as i32, y as i32, 1, 1));
    let Some(ink) = dots.filter(|it| is_ink(it.x, it.y)).reduce(Rect::union) else {
        return false;
    };
    // In each row, the ink of the sign that has least.
    let least = |y: i32| {
        let edge = |nth: i32| ink.x + ink.width * nth / 3;
        let count = |nth| (edge(nth)..edge(nth + 1)).filter(|x| is_ink(*x, y)).count();
        (0..3).map(count).min().unwrap_or(0) as i32
    };
    let rows: Vec<i32> = (ink.y..ink.bottom()).map(least).collect();
    let is_a_bar = |count: &i32| count * 4 >= ink.width;
    let bands = rows.chunk_by(|a, b| is_a_bar(a) == is_a_bar(b));
    let bands: Vec<i32> = bands.map(|it| it.len() as i32).collect();
    let sticks_out = |length: i32| length * 6 >= ink.height;
    matches!(bands[..], [above, _, _, _, below] if sticks_out(above) && sticks_out(below))
        && !is_a_bar(&rows[0])
        && !rows.contains(&0)
        && ink.width < 4 * ink.height
}

pub fn inside(cell: Rect) -> Rect {
    Rect::new(
        cell.x + EDGE,
        cell.y + EDGE,
        cell.width - 2 * EDGE,
        cell.height - 2 * EDGE,
    )
}
