//! From a toolkit's coordinates to the desktop's.
//!
//! GTK reports sizes before scaling, Qt either before or after, and under Wayland neither knows
//! where its window is. Comparing the window as the toolkit reports it with the real one settles all three.

use crate::{backend::Window, geometry::Rect};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placing {
    scale: f64,
    shift: (i32, i32),
}

impl Placing {
    pub fn new(reported: Rect, window: &Window, knows_its_place: bool) -> Self {
        let ratio = f64::from(window.content.width) / f64::from(reported.width.max(1));
        let scale = if ratio < 1.12 {
            1.0
        } else {
            (ratio * 4.0).round() / 4.0
        };
        let scaled = Self {
            scale,
            shift: (0, 0),
        }
        .place(reported);
        let misfit =
            |real: &Rect| real.height.abs_diff(scaled.height) + real.width.abs_diff(scaled.width);
        let real = [window.content, window.frame]
            .into_iter()
            .min_by_key(misfit)
            .unwrap_or(window.content);
        let (from, to) = (scaled.centre(), real.centre());
        let shift = (to.x.saturating_sub(from.x), to.y.saturating_sub(from.y));
        let agrees = knows_its_place && shift.0.unsigned_abs().max(shift.1.unsigned_abs()) < 48;
        Self {
            scale,
            shift: if agrees { (0, 0) } else { shift },
        }
    }

    pub fn place(self, rect: Rect) -> Rect {
        let scaled = |units: i32| (f64::from(units) * self.scale).round() as i32;
        Rect::new(
            scaled(rect.x),
            scaled(rect.y),
            scaled(rect.width),
            scaled(rect.height),
        )
        .moved(self.shift.0, self.shift.1)
    }
}
