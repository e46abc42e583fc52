//! On Linux the clipboard is only a promise by whoever copied. A second process keeps ours, so that
//! it outlives Deskhand, and ends when anything else is copied.

use std::{
    env,
    io::{self, Read, Write},
    process, thread,
};

use arboard::SetExtLinux;
use deskhand_process::{Command, Detached, Stdio, own_program};
use deskhand_tool::ToolError;
use image::RgbaImage;
use x11rb::connection::Connection;

use super::{Content, open, put};
use crate::{Result, is_set};

const FLAG: &str = "--hold-clipboard";

pub fn start(content: &Content) -> Result<Detached> {
    let (width, bytes) = match content {
        Content::Nothing => (0, [].as_slice()),
        Content::Text(text) => (0, text.as_bytes()),
        Content::Image(image) => (image.width(), image.as_raw().as_slice()),
    };
    let command = Command::new(own_program())
        .args([FLAG, &width.to_string(), &bytes.len().to_string()])
        .current_dir("/");
    let failed = |error: &dyn std::fmt::Display| {
        ToolError::failed(format!(
            "The process that keeps the clipboard did not start: {error}"
        ))
    };
    let mut holder = command
        .stdin(Stdio::piped())
        .detach()
        .map_err(|error| failed(&error))?;
    holder
        .stdin
        .take()
        .map(|mut input| input.write_all(bytes))
        .transpose()
        .map_err(|error| failed(&error))?;
    Ok(holder)
}

pub fn intercept() {
    let args: Vec<String> = env::args_os()
        .skip(1)
        .map(|arg| arg.to_string_lossy().into())
        .collect();
    if let [flag, width, length] = args.as_slice()
        && flag == FLAG
    {
        process::exit(i32::from(hold(width, length).is_none()));
    }
}

fn hold(width: &str, length: &str) -> Option<()> {
    let mut bytes = Vec::new();
    // Half of a text is worse than none.
    io::stdin()
        .read_to_end(&mut bytes)
        .ok()
        .filter(|read| length.parse() == Ok(*read))?;
    let content = match width.parse::<u32>().ok()? {
        0 => Content::Text(String::from_utf8(bytes).ok()?),
        width => Content::Image(RgbaImage::from_raw(
            width,
            (bytes.len() / 4) as u32 / width,
            bytes,
        )?),
    };
    // arboard would wait for ever on a display that has gone.
    if is_set("DISPLAY")
        && let Ok((display, _)) = x11rb::connect(None)
    {
        thread::spawn(move || {
            while display.wait_for_event().is_ok() {}
            process::exit(0);
        });
    }
    put(open().ok()?.set().wait(), &content).ok()
}
