//! Pictures in results, sized so that no provider shrinks them again.

use std::io::Cursor;

use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult,
    imageops::FilterType, metadata::Orientation,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{ToolError, limits};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    /// After any shrinking.
    pub width: u32,
    pub height: u32,
}

impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bytes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Picture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_file(Vec::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl Picture {
    pub fn from_pixels(pixels: DynamicImage) -> Result<Self, ToolError> {
        let (width, height) = Self::fitted(pixels.width(), pixels.height());
        let pixels = if (width, height) == (pixels.width(), pixels.height()) {
            pixels
        } else {
            pixels.resize_exact(width, height, FilterType::CatmullRom)
        };
        let encode = |pixels: &DynamicImage, format: ImageFormat| {
            let mut bytes = Cursor::new(Vec::new());
            pixels.write_to(&mut bytes, format).map_err(unreadable)?;
            let (bytes, media_type) = (bytes.into_inner(), format.to_mime_type());
            Ok(Self {
                bytes,
                media_type,
                width,
                height,
            })
        };
        match encode(&pixels, ImageFormat::Png)? {
            picture if picture.bytes.len() <= limits::PICTURE_BYTES => Ok(picture),
            _ => encode(&pixels.into_rgb8().into(), ImageFormat::Jpeg),
        }
    }

    /// From the bytes of a PNG, JPEG, GIF or WebP file, which stay as they are if they fit.
    pub fn from_file(bytes: Vec<u8>) -> Result<Self, ToolError> {
        let format = image::guess_format(&bytes).map_err(unreadable)?;
        // Decoded even if it fits: a damaged picture would make the provider refuse the whole chat.
        let (pixels, was_turned) = Self::upright(&bytes).map_err(unreadable)?;
        let (width, height) = (pixels.width(), pixels.height());
        let portable = matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
        if portable
            && !was_turned
            && Self::fitted(width, height) == (width, height)
            && bytes.len() <= limits::PICTURE_BYTES
        {
            return Ok(Self {
                bytes,
                media_type: format.to_mime_type(),
                width,
                height,
            });
        }
        Self::from_pixels(pixels)
    }

    /// A file's pixels as a viewer shows them, and whether they were turned for that. A phone stores
    /// a photograph on its side, with a tag that says so.
    pub fn upright(file: &[u8]) -> ImageResult<(DynamicImage, bool)> {
        let reader = ImageReader::with_format(Cursor::new(file), image::guess_format(file)?);
        let mut decoder = reader.into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut pixels = DynamicImage::from_decoder(decoder)?;
        pixels.apply_orientation(orientation);
        Ok((pixels, orientation != Orientation::NoTransforms))
    }

    /// The size that a picture of this size is given to the model in.
    pub fn fitted(width: u32, height: u32) -> (u32, u32) {
        let (wide, high) = (f64::from(width), f64::from(height));
        let scale = (f64::from(limits::PICTURE_SIDE) / wide.max(high))
            .min((f64::from(limits::PICTURE_PIXELS) / (wide * high)).sqrt())
            .min(1.0);
        (
            ((wide * scale) as u32).max(1),
            ((high * scale) as u32).max(1),
        )
    }
}

fn unreadable(error: ImageError) -> ToolError {
    ToolError::invalid(format!(
        "The picture is damaged, too large, or not a PNG, JPEG, GIF or WebP ({error}). Save it again in one of those formats."
    ))
}
