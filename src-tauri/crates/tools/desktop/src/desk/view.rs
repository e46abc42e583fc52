//! The desk as the panel beside the chat shows it.

use std::sync::atomic::{AtomicU64, Ordering};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use deskhand_protocol::{BrowserPicture, BrowserView};
use deskhand_tool::{Picture, lock};
use image::{Rgba, RgbaImage};

use super::Desk;
use crate::{
    Result,
    geometry::{Point, Rect},
    marks,
};

/// Counted across desks, so that a new desk's picture is never taken for one already seen.
static PICTURES: AtomicU64 = AtomicU64::new(0);

/// The latest picture. Comparing with it costs far less than encoding another.
pub struct Shown(RgbaImage, BrowserPicture);

impl Desk {
    pub(super) fn view(&self, seen: Option<&str>) -> Result<BrowserView> {
        let screen = &self.seat.backend()?.screen;
        let mut pixels = screen.capture(screen.whole()?)?;
        // The user has a pointer of their own.
        if let Some(pointer) = screen.pointer().filter(|_| !*self.taken_over.borrow()) {
            draw_pointer(&mut pixels, pointer);
        }
        let mut shown = lock(&self.shown);
        let picture = match shown.as_ref() {
            Some(Shown(old, picture)) if old.as_raw() == pixels.as_raw() => picture,
            _ => {
                let Picture {
                    bytes, media_type, ..
                } = Picture::from_pixels(pixels.clone().into())?;
                let picture = BrowserPicture {
                    id: PICTURES.fetch_add(1, Ordering::Relaxed).to_string(),
                    source: format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)),
                    width: pixels.width().into(),
                    height: pixels.height().into(),
                };
                &shown.insert(Shown(pixels, picture)).1
            }
        };
        let focused = screen.windows()?.into_iter().find(|window| window.focused);
        Ok(BrowserView {
            url: focused.map(|window| window.title).unwrap_or_default(),
            dialog: None,
            picture: (Some(picture.id.as_str()) != seen).then(|| picture.clone()),
        })
    }
}

/// A capture leaves the pointer out.
fn draw_pointer(pixels: &mut RgbaImage, Point { x, y }: Point) {
    for row in 0..24 {
        let width = (row + 1).min((24 - row) * 5 / 2);
        marks::fill(
            pixels,
            Rect::new(x - 1, y + row, width + 3, 2),
            Rgba([255; 4]),
        );
        marks::fill(pixels, Rect::new(x, y + row, width, 1), marks::TARGET);
    }
}
