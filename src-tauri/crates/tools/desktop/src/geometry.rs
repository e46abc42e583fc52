//! Points and rectangles in the desktop's own units. A monitor left of the first has negative x.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn new(
        x: impl Into<i32>,
        y: impl Into<i32>,
        width: impl Into<i32>,
        height: impl Into<i32>,
    ) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            width: width.into(),
            height: height.into(),
        }
    }

    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub fn centre(self) -> Point {
        Point {
            x: self.x.saturating_add(self.width / 2),
            y: self.y.saturating_add(self.height / 2),
        }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.right().min(other.right()).saturating_sub(x);
        let height = self.bottom().min(other.bottom()).saturating_sub(y);
        (width > 0 && height > 0).then_some(Self {
            x,
            y,
            width,
            height,
        })
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        );
        Self::new(x, y, right.saturating_sub(x), bottom.saturating_sub(y))
    }

    pub fn moved(self, by_x: i32, by_y: i32) -> Self {
        Self {
            x: self.x.saturating_add(by_x),
            y: self.y.saturating_add(by_y),
            ..self
        }
    }

    /// The same part of `to` as this is of `from`, rounded outwards.
    pub fn projected(self, from: Self, to: Self) -> Self {
        let across = |x: i32| {
            (f64::from(x) - f64::from(from.x)) * f64::from(to.width) / f64::from(from.width)
        };
        let down = |y: i32| {
            (f64::from(y) - f64::from(from.y)) * f64::from(to.height) / f64::from(from.height)
        };
        let (left, top) = (across(self.x).floor(), down(self.y).floor());
        let (width, height) = (
            across(self.right()).ceil() - left,
            down(self.bottom()).ceil() - top,
        );
        Self::new(left as i32, top as i32, width as i32, height as i32).moved(to.x, to.y)
    }

    /// The whole of a picture of this size.
    pub fn of((width, height): (u32, u32)) -> Self {
        Self::new(0, 0, width as i32, height as i32)
    }

    /// What is left of this when `other` is cut out.
    pub fn without(self, other: Self) -> Vec<Self> {
        let Some(hole) = self.intersection(other) else {
            return vec![self];
        };
        let around = [
            Self::new(self.x, self.y, self.width, hole.y - self.y),
            Self::new(
                self.x,
                hole.bottom(),
                self.width,
                self.bottom() - hole.bottom(),
            ),
            Self::new(self.x, hole.y, hole.x - self.x, hole.height),
            Self::new(
                hole.right(),
                hole.y,
                self.right() - hole.right(),
                hole.height,
            ),
        ];
        around
            .into_iter()
            .filter(|part| part.width > 0 && part.height > 0)
            .collect()
    }
}
