//! A picture in one of the two formats that every reader shows.

use std::io::Cursor;

use deskhand_tool::{Picture, ToolError};
use image::{ImageFormat, ImageResult};
use serde::{Deserialize, Serialize};

use super::Paper;

#[derive(Serialize, Deserialize)]
pub struct Figure {
    pub bytes: Vec<u8>,
    pub is_jpeg: bool,
    pub pixels: (u32, u32),
}

impl Figure {
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self, ToolError> {
        Self::decoded(bytes).map_err(|error| {
            ToolError::invalid(format!(
                "{name} is damaged, or not a PNG, JPEG, GIF or WebP ({error}). Save it in one of those formats."
            ))
        })
    }

    fn decoded(mut bytes: Vec<u8>) -> ImageResult<Self> {
        let format = image::guess_format(&bytes)?;
        let (picture, was_turned) = Picture::upright(&bytes)?;
        let is_jpeg = format == ImageFormat::Jpeg;
        if was_turned || !(is_jpeg || format == ImageFormat::Png) {
            bytes.clear();
            picture.write_to(
                Cursor::new(&mut bytes),
                if is_jpeg { format } else { ImageFormat::Png },
            )?;
        }
        Ok(Self {
            bytes,
            is_jpeg,
            pixels: (picture.width(), picture.height()),
        })
    }

    /// In points: as on a screen, or smaller to fit.
    pub(super) fn size(&self, paper: Paper) -> (f32, f32) {
        let (width, height) = (self.pixels.0 as f32, self.pixels.1 as f32);
        let scale = (paper.text_width() / width)
            .min(paper.text_height() * 0.85 / height)
            .min(0.75);
        (width * scale, height * scale)
    }
}
