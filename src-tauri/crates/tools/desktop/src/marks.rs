//! Drawing boxes and refs on a picture.

use image::{Rgba, RgbaImage};

use crate::geometry::Rect;

pub const TARGET: Rgba<u8> = Rgba([230, 30, 90, 255]);
const COLOURS: [Rgba<u8>; 4] = [
    Rgba([200, 20, 70, 255]),
    Rgba([0, 90, 200, 255]),
    Rgba([0, 120, 60, 255]),
    Rgba([130, 40, 180, 255]),
];
const WHITE: Rgba<u8> = Rgba([255; 4]);

/// The digits, then `e`: seven rows of five dots each. Eleven glyphs are not worth a font library.
const GLYPHS: [[u8; 7]; 11] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
    [0, 0, 14, 17, 31, 16, 14],
];

pub fn fill(picture: &mut RgbaImage, rect: Rect, colour: Rgba<u8>) {
    let Some(rect) = rect.intersection(Rect::of(picture.dimensions())) else {
        return;
    };
    let (line, width) = (
        colour.0.repeat(rect.width as usize),
        picture.width() as usize,
    );
    for y in rect.y..rect.bottom() {
        let start = 4 * (y as usize * width + rect.x as usize);
        picture.as_mut()[start..start + line.len()].copy_from_slice(&line);
    }
}

pub fn outline(picture: &mut RgbaImage, rect: Rect, thickness: i32, colour: Rgba<u8>) {
    let inner = Rect::new(
        rect.x + thickness,
        rect.y + thickness,
        rect.width - 2 * thickness,
        rect.height - 2 * thickness,
    );
    for side in rect.without(inner) {
        fill(picture, side, colour);
    }
}

/// Boxes each control and tags it with its ref, where the tag hides least.
pub fn draw(picture: &mut RgbaImage, controls: &[(u32, Rect)]) {
    let colour = |reference: u32| COLOURS[reference as usize % COLOURS.len()];
    for (reference, bounds) in controls {
        outline(picture, *bounds, 1, colour(*reference));
    }
    let (whole, mut taken) = (Rect::of(picture.dimensions()), Vec::new());
    for (reference, bounds) in controls {
        let digits = reference
            .to_string()
            .into_bytes()
            .into_iter()
            .map(|digit| usize::from(digit - b'0'));
        let glyphs: Vec<usize> = [10].into_iter().chain(digits).collect();
        let (width, height) = (7 * glyphs.len() as i32 + 2, 11);
        let (left, right) = (bounds.x, bounds.right() - width);
        let (above, below) = (bounds.y - height / 2, bounds.bottom() - height / 2);
        let places =
            [(left, above), (right, above), (left, below), (right, below)].map(|(x, y)| {
                Rect::new(
                    x.min(whole.width - width).max(0),
                    y.min(whole.height - height).max(0),
                    width,
                    height,
                )
            });
        let free = places.iter().find(|place| {
            taken
                .iter()
                .all(|other: &Rect| other.intersection(**place).is_none())
        });
        let tag = *free.unwrap_or(&places[0]);
        taken.push(tag);
        fill(picture, tag, colour(*reference));
        for (index, glyph) in (0..).zip(glyphs) {
            for (y, row) in (0..).zip(GLYPHS[glyph]) {
                for x in (0..5).filter(|x| row >> (4 - x) & 1 == 1) {
                    fill(
                        picture,
                        Rect::new(tag.x + 2 + 7 * index + x, tag.y + 2 + y, 1, 1),
                        WHITE,
                    );
                }
            }
        }
    }
}
