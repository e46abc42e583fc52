//! Pictures of the desktop that show no more than the model may see.

use deskhand_tool::{Illustration, Picture, ToolError};
use image::{DynamicImage, Rgba, RgbaImage};

use crate::{Broker, Result, backend::Window, blocking, geometry::Rect, marks, stage::Stage};

const GREY: Rgba<u8> = Rgba([128, 128, 128, 255]);
/// The part of the screen around a target that a dialog shows.
const ILLUSTRATION: (i32, i32) = (480, 150);

pub struct Capture {
    pub pixels: RgbaImage,
    /// The apps whose windows were greyed out.
    pub greyed: Vec<String>,
}

impl Broker {
    /// All of the user's screen as a PNG file, for the user's own eyes.
    pub async fn screen_for_the_user(&self) -> Result<Vec<u8>> {
        let seat = self.users_seat();
        blocking(move || {
            let screen = seat.backend()?.screen.clone();
            let pixels = DynamicImage::from(screen.capture(screen.whole()?)?).into_rgb8();
            let mut file = std::io::Cursor::new(Vec::new());
            let written = pixels.write_to(&mut file, image::ImageFormat::Png);
            written.map_err(|error| ToolError::failed(error.to_string()))?;
            Ok(file.into_inner())
        })
        .await
    }
}

impl Stage {
    /// With `of`, the windows of other apps that cover it are greyed out: its rule does not cover them.
    pub fn picture_of(&self, area: Rect, open: &[Window], of: Option<&Window>) -> Result<Capture> {
        let placed = self.screen().knows_places();
        if !placed && of.is_some() {
            return Err(ToolError::unavailable(
                "This desktop does not tell where a window is. Call desktop_snapshot, or take a screenshot of the whole screen.",
            ));
        }
        self.refuse_unplaced_secrets(open)?;
        let mut pixels = self
            .seat
            .without_sign(&self.backend, || self.screen().capture(area))?;
        let (picture, mut greyed) = (Rect::of(pixels.dimensions()), Vec::new());
        let (mut uncovered, mut hidden) = (vec![area], Vec::new());
        for window in open.iter().filter(|window| placed && window.visible) {
            let parts: Vec<Rect> = uncovered
                .iter()
                .filter_map(|part| part.intersection(window.frame))
                .collect();
            uncovered = uncovered
                .into_iter()
                .flat_map(|part| part.without(window.frame))
                .collect();
            if !parts.is_empty()
                && (of.is_some_and(|of| !of.app.is_same(&window.app)) || self.is_hidden(window))
            {
                hidden.extend(parts);
                greyed.push(if window.app.own {
                    "Deskhand".into()
                } else {
                    window.app.name.clone()
                });
            }
        }
        for part in hidden {
            marks::fill(&mut pixels, part.projected(area, picture), GREY);
        }
        greyed.sort();
        greyed.dedup();
        Ok(Capture { pixels, greyed })
    }

    /// For the user's eyes only: the target in a box, with what is around it.
    pub fn illustrate(&self, window: &Window, target: Option<Rect>) -> Illustration {
        let drawn = || {
            (self.screen().knows_places() || target.is_some()).then_some(())?;
            let within = window
                .frame
                .union(target.unwrap_or(window.frame))
                .intersection(self.whole().ok()?)?;
            let area = target.map_or(within, |target| around(target, within));
            // A picture of whatever covers the target would mislead.
            let under = self
                .screen()
                .window_at(target.unwrap_or(area).centre())
                .ok()?;
            window
                .takes_click_on(&under.unwrap_or(Window::desktop(area)))
                .then_some(())?;
            let mut pixels = self.screen().capture(area).ok()?;
            if let Some(target) = target {
                let target = target.projected(area, Rect::of(pixels.dimensions()));
                marks::outline(&mut pixels, target, 3, marks::TARGET);
            }
            let (width, height) = (ILLUSTRATION.0 as u32, ILLUSTRATION.1 as u32);
            let pixels = DynamicImage::from(pixels);
            let fits = pixels.width() <= width && pixels.height() <= height;
            Picture::from_pixels(if fits {
                pixels
            } else {
                pixels.thumbnail(width, height)
            })
            .ok()
        };
        Illustration(drawn())
    }
}

fn around(target: Rect, within: Rect) -> Rect {
    let width = ILLUSTRATION.0.max(target.width + 40).min(within.width);
    let height = ILLUSTRATION.1.max(target.height + 40).min(within.height);
    let x = (target.centre().x - width / 2).clamp(within.x, within.right() - width);
    let y = (target.centre().y - height / 2).clamp(within.y, within.bottom() - height);
    Rect {
        x,
        y,
        width,
        height,
    }
}

/// Where two pictures of one area differ. A blinking caret is no difference.
pub fn difference(before: &RgbaImage, after: &RgbaImage) -> Option<Rect> {
    if before.dimensions() != after.dimensions() {
        return Some(Rect::of(after.dimensions()));
    }
    let row = 4 * before.width().max(1) as usize;
    let rows = before
        .as_raw()
        .chunks_exact(row)
        .zip(after.as_raw().chunks_exact(row));
    let changed = rows
        .enumerate()
        .filter(|(_, (old, new))| old != new)
        .filter_map(|(y, (old, new))| {
            let first = old.iter().zip(new).position(|(a, b)| a != b)? / 4;
            let last = old.iter().zip(new).rposition(|(a, b)| a != b)? / 4;
            Some(Rect::new(
                first as i32,
                y as i32,
                (last - first + 1) as i32,
                1,
            ))
        });
    changed
        .reduce(Rect::union)
        .filter(|changed| changed.width > 4)
}

/// Out of a picture of `area`, if all of the part is in that.
pub fn cut(all: &RgbaImage, area: Rect, part: Rect) -> Option<RgbaImage> {
    (part.intersection(area) == Some(part)).then_some(())?;
    let part = part.projected(area, Rect::of(all.dimensions()));
    let [x, y, wide, high] = [part.x, part.y, part.width, part.height].map(i32::unsigned_abs);
    Some(image::imageops::crop_imm(all, x, y, wide, high).to_image())
}
