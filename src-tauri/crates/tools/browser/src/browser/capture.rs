//! Screenshots, in which a pixel is a CSS pixel unless that would be too large.

use deskhand_tool::{Picture, Sight, ToolError};
use image::imageops::FilterType;
use serde::Deserialize;
use serde_json::json;

use super::{Browser, Element, pointer::Purpose};
use crate::{
    engine::{Area, Point, Shot},
    fault::Step,
};

/// Shrunk to what a model takes, anything taller could not be read.
const TALLEST: f64 = 6000.0;

/// Some models point on a grid of this many steps each way, whatever size a picture has.
const GRID: f64 = 1000.0;

pub enum Framing<'a> {
    Viewport,
    Page,
    Element(&'a Element),
}

#[derive(Deserialize)]
pub(super) struct Measures {
    view: Area,
    page: Area,
    element: Area,
}

impl Measures {
    pub fn centre(&self) -> Point {
        Point {
            x: self.view.width / 2.0,
            y: self.view.height / 2.0,
        }
    }
}

impl Browser {
    pub(super) async fn measure(&mut self, frame: &str, reference: Option<u32>) -> Step<Measures> {
        self.call(frame, "measure", json!({ "ref": reference }))
            .await
    }

    /// From a point in the latest screenshot of the viewport.
    pub(super) async fn in_viewport(&mut self, Point { x, y }: Point, sight: Sight) -> Step<Point> {
        let (across, down) = match sight {
            Sight::Grid => {
                let view = self.measure(&self.tab(), None).await?.view;
                (view.width / GRID, view.height / GRID)
            }
            Sight::Blind | Sight::Pixels => (self.scale, self.scale),
        };
        let (x, y) = (x * across, y * down);
        Ok(Point { x, y })
    }

    /// The picture, and a sentence on how it maps to the page.
    pub async fn capture(
        &mut self,
        framing: Framing<'_>,
        marks: bool,
        sight: Sight,
    ) -> Step<(Picture, String)> {
        self.check_picture_may_be_taken().await?;
        let tab = self.tab();
        let whole = self.measure(&tab, None).await?;
        let (area, mut what) = match framing {
            Framing::Viewport if sight == Sight::Grid => (
                whole.view,
                "The viewport. Without a target, x and y run from 0 to 999 across it and down it."
                    .into(),
            ),
            Framing::Viewport => (
                whole.view,
                "The viewport. Its pixels are the x and y of other calls.".into(),
            ),
            Framing::Page => (
                whole.page,
                "The whole page. For x and y, take one of the viewport.".into(),
            ),
            Framing::Element(target) => (
                self.area_of(target).await?,
                format!("The {}.", target.label),
            ),
        };
        if area.height > TALLEST {
            what += &format!(
                " Only the top {TALLEST} of {} px are shown; scroll for the rest.",
                area.height
            );
        }
        let area = Area {
            width: area.width.clamp(1.0, TALLEST),
            height: area.height.clamp(1.0, TALLEST),
            ..area
        };
        let shot = match framing {
            Framing::Viewport => Shot::View,
            _ => Shot::Area(area),
        };
        if marks {
            self.read(true).await?;
            self.draw_marks(true).await;
        }
        let bytes = self.guarded(self.engine().capture(&tab, shot)).await;
        if marks {
            self.draw_marks(false).await;
        }
        let bytes = bytes?;
        let picture = deskhand_tool::blocking(move || Ok(fit(bytes, area))).await??;
        let scale = area.width.round() / f64::from(picture.width);
        match framing {
            Framing::Viewport => self.scale = scale,
            // A point in a target is always in pixels, so that a routine can repeat it.
            Framing::Element(_) if sight == Sight::Grid => {
                what += " For x and y, take one of the viewport.";
            }
            Framing::Element(_) => {
                what += &format!(
                    " With its ref, x and y count from its corner, {scale:.2} to a pixel here."
                );
            }
            Framing::Page => {}
        }
        if sight != Sight::Grid {
            what += &format!(" {} by {} pixels.", picture.width, picture.height);
        }
        Ok((picture, what))
    }

    /// In the coordinates of the tab's document.
    async fn area_of(&mut self, target: &Element) -> Step<Area> {
        let (own, outer) = self.reach(target, Purpose::Look).await?;
        let element = self
            .measure(&target.frame, Some(target.reference))
            .await?
            .element;
        let view = self.measure(&self.tab(), None).await?.view;
        Ok(Area {
            x: element.x + outer.point.x - own.x + view.x,
            y: element.y + outer.point.y - own.y + view.y,
            ..element
        })
    }

    async fn draw_marks(&mut self, on: bool) {
        for frame in self.frames() {
            // A frame that has gone has no marks to draw or to clear.
            let _ = self.call::<()>(&frame, "marks", json!({ "on": on })).await;
        }
    }
}

/// A dense screen gives more pixels than the page has.
fn fit(png: Vec<u8>, area: Area) -> Result<Picture, ToolError> {
    let pixels = image::load_from_memory(&png).map_err(|error| {
        ToolError::failed(format!("The browser sent a damaged picture: {error}"))
    })?;
    let (width, height) = Picture::fitted(area.width.round() as u32, area.height.round() as u32);
    match pixels.width().abs_diff(width) <= 1 {
        true => Picture::from_file(png),
        false => Picture::from_pixels(pixels.resize_exact(width, height, FilterType::CatmullRom)),
    }
}
