//! Reading the screen's pixels.

use image::RgbaImage;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder},
};

use super::{X11, XResult};
use crate::geometry::Rect;

impl X11 {
    pub(super) fn pixels(&self, area: Rect) -> XResult<RgbaImage> {
        let (width, height) = (area.width.try_into()?, area.height.try_into()?);
        let (x, y) = (area.x.try_into()?, area.y.try_into()?);
        let image = self.connection.get_image(
            ImageFormat::Z_PIXMAP,
            self.screen.root,
            x,
            y,
            width,
            height,
            !0,
        )?;
        let mut bytes = image.reply()?.data;
        if self.is_bgrx() {
            for pixel in bytes.as_chunks_mut().0 {
                let [blue, green, red, _] = *pixel;
                *pixel = [red, green, blue, 255];
            }
        } else {
            bytes = self.unpack(&bytes, width.into(), height.into())?;
        }
        Ok(RgbaImage::from_raw(width.into(), height.into(), bytes)
            .ok_or("the picture is incomplete")?)
    }

    /// Whether pixels are laid out as on nearly every display.
    pub(super) fn is_bgrx(&self) -> bool {
        self.layout() == Some((4, [0xff_0000, 0xff00, 0xff]))
            && self.connection.setup().image_byte_order == ImageOrder::LSB_FIRST
    }

    /// The bytes of a pixel, and which of its bits are red, green and blue.
    fn layout(&self) -> Option<(usize, [u32; 3])> {
        let mut formats = self.connection.setup().pixmap_formats.iter();
        let format = formats.find(|format| format.depth == self.screen.root_depth)?;
        let mut visuals = self
            .screen
            .allowed_depths
            .iter()
            .flat_map(|depth| &depth.visuals);
        let visual = visuals.find(|visual| visual.visual_id == self.screen.root_visual)?;
        let masks = [visual.red_mask, visual.green_mask, visual.blue_mask];
        (format.bits_per_pixel >= 16 && !masks.contains(&0))
            .then_some((usize::from(format.bits_per_pixel / 8), masks))
    }

    /// For 16-bit remote sessions and 30-bit monitors.
    fn unpack(&self, bytes: &[u8], width: usize, height: usize) -> XResult<Vec<u8>> {
        let (size, masks) = self
            .layout()
            .ok_or("the display has fewer than 16 bits a pixel")?;
        let little = self.connection.setup().image_byte_order == ImageOrder::LSB_FIRST;
        let rows = bytes.chunks_exact((bytes.len() / height.max(1)).max(1));
        let pixels = rows.flat_map(|row| row.chunks_exact(size).take(width));
        let unpacked = pixels.flat_map(|pixel| {
            let join = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
            let value = if little {
                pixel.iter().rev().fold(0, join)
            } else {
                pixel.iter().fold(0, join)
            };
            let [red, green, blue] =
                masks.map(|mask| ((value & u64::from(mask)) * 255 / u64::from(mask)) as u8);
            [red, green, blue, 255]
        });
        Ok(unpacked.collect())
    }
}
