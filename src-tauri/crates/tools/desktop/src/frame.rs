//! How the pixels of the latest screenshot map to the desktop.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use deskhand_tool::{Sight, ToolError};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    backend::Window,
    geometry::{Point, Rect},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The part of the desktop that the picture shows.
    pub area: Rect,
    /// The picture, or before any screenshot the desktop itself.
    pub picture: Rect,
    /// The window that it is a picture of, and where that stood.
    pub anchor: Option<(u64, Rect)>,
    /// The windows that showed in it, topmost first.
    pub stack: Vec<(u64, Rect)>,
}

/// A frame outlives the process, because a chat that is continued still has its screenshots.
const FOLDER: &str = "frames-v1";

impl Frame {
    pub fn of_desktop(area: Rect) -> Self {
        Self {
            area,
            picture: area,
            anchor: None,
            stack: Vec::new(),
        }
    }

    pub fn read_by(self, sight: Sight) -> Self {
        match sight {
            Sight::Grid => Self {
                picture: Rect::of((1000, 1000)),
                ..self
            },
            Sight::Blind | Sight::Pixels => self,
        }
    }

    /// A picture of a window still holds after that window has moved.
    pub fn following(mut self, windows: &[Window]) -> Self {
        if let Some((id, was)) = self.anchor
            && let Some(now) = windows.iter().find(|window| window.id == id)
        {
            self.area = self.area.moved(now.frame.x - was.x, now.frame.y - was.y);
            self.anchor = Some((id, now.frame));
        }
        self
    }

    /// The place under the middle of this pixel.
    pub fn point(&self, x: f64, y: f64) -> Result<Point> {
        let Self { area, picture, .. } = self;
        if !picture.contains(Point {
            x: x.floor() as i32,
            y: y.floor() as i32,
        }) {
            return Err(self.outside(&format!("{x}, {y}")));
        }
        let along = |at: f64, start: i32, length: i32, onto: i32| {
            ((at.floor() - f64::from(start) + 0.5) * f64::from(onto) / f64::from(length)) as i32
        };
        Ok(Point {
            x: area.x + along(x, picture.x, picture.width, area.width),
            y: area.y + along(y, picture.y, picture.height, area.height),
        })
    }

    /// The part of the desktop that this part of the picture shows.
    pub fn region(&self, region: Rect) -> Result<Rect> {
        let inside = region
            .intersection(self.picture)
            .ok_or_else(|| self.outside("The region"))?;
        Ok(inside.projected(self.picture, self.area))
    }

    pub fn in_picture(&self, rect: Rect) -> Rect {
        rect.projected(self.area, self.picture)
    }

    fn outside(&self, what: &str) -> ToolError {
        let picture = self.picture;
        ToolError::invalid(format!(
            "{what} is out of range: x runs from {} to {}, and y from {} to {}. Coordinates are those of the latest screenshot; take one of the whole screen to reach all of it.",
            picture.x,
            picture.right() - 1,
            picture.y,
            picture.bottom() - 1
        ))
    }

    pub fn load(runtime: &Path, chat: &str) -> Option<Self> {
        let frame: Self = serde_json::from_slice(&fs::read(file(runtime, chat)).ok()?).ok()?;
        let sane = |rect: Rect| {
            rect.intersection(Rect::new(-1 << 20, -1 << 20, 1 << 21, 1 << 21)) == Some(rect)
        };
        (sane(frame.area) && sane(frame.picture)).then_some(frame)
    }

    /// If it fails, the frame still holds for as long as this process runs.
    pub fn save(&self, runtime: &Path, chat: &str) {
        let _ = fs::create_dir(runtime.join(FOLDER));
        let _ = serde_json::to_vec(self).map(|json| fs::write(file(runtime, chat), json));
    }
}

fn file(runtime: &Path, chat: &str) -> PathBuf {
    let mut name = DefaultHasher::new();
    chat.hash(&mut name);
    runtime
        .join(FOLDER)
        .join(format!("{:x}.json", name.finish()))
}

#[cfg(test)]
mod tests {
    use deskhand_tool::Picture;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn shot(area: Rect, scale: f64) -> Frame {
        let pixels = |units: i32| (f64::from(units) * scale).round() as u32;
        let picture = Rect::of(Picture::fitted(pixels(area.width), pixels(area.height)));
        Frame {
            picture,
            ..Frame::of_desktop(area)
        }
    }

    #[test]
    fn a_monitor_left_of_the_first_has_negative_coordinates() {
        let frame = shot(Rect::new(-1920, -200, 3840, 1280), 1.5);
        assert_eq!(frame.point(0.0, 0.0).unwrap(), Point { x: -1919, y: -199 });
        let before_any = Frame::of_desktop(frame.area);
        assert_eq!(
            before_any.point(-1900.0, -5.0).unwrap(),
            Point { x: -1900, y: -5 }
        );
        assert!(
            frame
                .point(1568.0, 3.0)
                .unwrap_err()
                .message
                .contains(&format!("0 to {}", frame.picture.width - 1))
        );
        assert!(frame.point(-0.5, 3.0).is_err() && frame.point(1e300, 3.0).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

        #[test]
        fn the_middle_of_a_ten_pixel_target_hits_it(
            (x, y) in (-5000..5000, -3000..3000),
            (width, height) in (200..5200, 200..2200),
            scale in prop::sample::select(vec![1.0, 1.25, 1.5, 2.0, 3.0]),
            (across, down) in (0..=100, 0..=100),
        ) {
            let frame = shot(Rect::new(x, y, width, height), scale);
            let target = Rect::new(x + (width - 10) * across / 100, y + (height - 10) * down / 100, 10, 10);
            let seen = frame.in_picture(target).centre();
            prop_assert!(target.contains(frame.point(seen.x.into(), seen.y.into()).unwrap()));
        }
    }
}
