//! Text from pixels, through tesseract.
//!
//! It runs the program, if that is installed. Linking the library would make every install need it,
//! and its crashes ours.

mod compare;
mod ink;
mod print;
mod words;

use std::{
    io::{self, Write},
    path::Path,
};

use deskhand_process::{Command, limits};
use deskhand_tool::Picture;
use image::{DynamicImage, imageops::FilterType};
use tempfile::NamedTempFile;

pub use print::{block, page};
pub use words::Word;

pub fn is_installed() -> bool {
    deskhand_process::find_program("tesseract").is_ok()
}

/// The lines of text in a picture file of any common format.
pub async fn text(file: Vec<u8>) -> io::Result<String> {
    deskhand_process::find_program("tesseract").map_err(io::Error::other)?;
    let preparing = tokio::task::spawn_blocking(move || {
        Scan::of(&Picture::upright(&file).map_err(io::Error::other)?.0)
    });
    let text = preparing.await??.read("txt").await?;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

/// A picture, made ready to be read.
pub struct Scan {
    file: NamedTempFile,
    /// What the places of words are measured in.
    pub size: (u32, u32),
}

impl Scan {
    /// Blocks.
    pub fn of(picture: &DynamicImage) -> io::Result<Self> {
        let (width, height) = (picture.width(), picture.height());
        // Tesseract is trained on print, whose letters are two or three times the size of a screen's.
        let zoom = match width.saturating_mul(height) {
            ..700_000 => 3,
            _ if height < 1600 => 2,
            _ => 1,
        };
        let size = (width * zoom, height * zoom);
        let grey = picture.grayscale();
        let grey = grey.resize_exact(size.0, size.1, FilterType::CatmullRom);
        let mut file = tempfile::Builder::new().suffix(".pgm").tempfile()?;
        writeln!(file, "P5 {} {} 255", size.0, size.1)?;
        file.write_all(grey.into_luma8().as_raw())?;
        Ok(Self { file, size })
    }

    /// Tesseract's table of words, with their places and how sure it is of each.
    pub async fn words(&self) -> io::Result<String> {
        self.read("tsv").await
    }

    async fn read(&self, format: &str) -> io::Result<String> {
        // Mode 11 finds scattered text.
        tesseract(self.file.path(), &["--psm", "11", "--dpi", "240", format]).await
    }
}

async fn tesseract(picture: &Path, options: &[&str]) -> io::Result<String> {
    // Its threads only get in each other's way on so small a picture.
    let tesseract = Command::new("tesseract")
        .arg(picture)
        .arg("stdout")
        .args(options)
        .env("OMP_THREAD_LIMIT", "1");
    let output = tokio::time::timeout(limits::APP_START, tesseract.output())
        .await?
        .map_err(io::Error::other)?;
    if !output.status.success() {
        let why = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(why.trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
