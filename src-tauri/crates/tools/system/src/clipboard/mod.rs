//! The clipboard.

#[cfg(target_os = "linux")]
mod holder;
mod read;
mod write;

use arboard::{Clipboard, ImageData};
use deskhand_tool::ToolError;
use image::RgbaImage;
pub use read::ClipboardRead;
pub use write::ClipboardWrite;

use crate::{Result, is_set};

const SERVICE: &str = "the app that holds the clipboard";

#[derive(Clone, PartialEq)]
enum Content {
    Nothing,
    Text(String),
    Image(RgbaImage),
}

/// Call it first in `main`. It does not return in the process that holds the clipboard's content.
pub fn intercept() {
    #[cfg(target_os = "linux")]
    holder::intercept();
}

fn unavailable() -> Option<String> {
    (cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")).then(|| {
        "There is no display, and so no clipboard. Start Deskhand in a graphical session.".into()
    })
}

fn open() -> Result<Clipboard> {
    Clipboard::new().map_err(|error| {
        ToolError::unavailable(format!(
            "The clipboard cannot be reached ({error}). Start Deskhand in a graphical session."
        ))
    })
}

fn failure(error: arboard::Error) -> ToolError {
    ToolError::retryable(format!(
        "The clipboard could not be used ({error}). Try again."
    ))
}

fn content(clipboard: &mut Clipboard) -> Result<Content> {
    use arboard::Error::ContentNotAvailable;
    match clipboard.get_text() {
        Ok(text) if !text.is_empty() => return Ok(Content::Text(text)),
        Ok(_) | Err(ContentNotAvailable) => {}
        // Some apps answer a request for text with their picture.
        Err(error) if clipboard.get_image().is_err() => return Err(failure(error)),
        Err(_) => {}
    }
    let image = clipboard.get_image().ok();
    let image = image.and_then(|image| {
        RgbaImage::from_raw(
            image.width as u32,
            image.height as u32,
            image.bytes.into_owned(),
        )
    });
    Ok(image.map_or(Content::Nothing, Content::Image))
}

fn put(setter: arboard::Set<'_>, content: &Content) -> Result<()> {
    match content {
        Content::Nothing => setter.text(""),
        Content::Text(text) => setter.text(text),
        Content::Image(image) => setter.image(ImageData {
            width: image.width() as usize,
            height: image.height() as usize,
            bytes: image.as_raw().into(),
        }),
    }
    .map_err(failure)
}
