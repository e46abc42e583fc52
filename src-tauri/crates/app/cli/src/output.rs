//! Writing to stdout and stderr. A closed pipe is no error, and no text can steer a terminal.

use std::{
    borrow::Cow,
    io::{self, IsTerminal, Write},
    sync::OnceLock,
};

use deskhand_assistant::{Error, Result};
use deskhand_tool::visible;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// A pipe gets the text exactly.
pub fn put(text: &str) {
    let mut stdout = io::stdout().lock();
    let text = match stdout.is_terminal() {
        true => inert(text),
        false => text.into(),
    };
    let written = stdout.write_all(text.as_bytes());
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(FAILURE.set(error)),
        _ => {}
    }
}

pub fn all_written() -> Result<()> {
    FAILURE.get().map_or(Ok(()), |error| {
        Err(Error::failed(format!(
            "The output could not be written: {error}"
        )))
    })
}

pub fn line(text: &str) {
    put(&format!("{}\n", text.strip_suffix('\n').unwrap_or(text)));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    line(&serde_json::to_string(value)?);
    Ok(())
}

/// As JSON, or else each of its `lines`.
pub fn print<T: Serialize>(
    value: &T,
    as_json: bool,
    lines: impl Fn(&T) -> Vec<String>,
) -> Result<()> {
    if as_json {
        return json(value);
    }
    lines(value).iter().for_each(|text| line(text));
    Ok(())
}

/// As JSON, or else in words: each item, or the note `if_none` unless that is empty.
pub fn list<T: Serialize>(
    items: &[T],
    json: bool,
    if_none: &str,
    words: impl Fn(&T) -> String,
) -> Result<()> {
    if items.is_empty() && !json && !if_none.is_empty() {
        note(if_none);
    }
    print(&items, json, |items| items.iter().map(&words).collect())
}

/// To stderr, with no line end.
pub fn aside(text: &str) {
    let _ = io::stderr().write_all(inert(text).as_bytes());
}

pub fn note(text: &str) {
    aside(&format!("{text}\n"));
}

pub fn notes(texts: &[String]) {
    texts.iter().for_each(|text| note(text));
}

pub fn local_time(milliseconds: i64) -> String {
    let time = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}

/// An escape sequence from a model or a file could redraw a question, or set the clipboard.
fn inert(text: &str) -> Cow<'_, str> {
    let steers = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |character: char| {
        if steers(character) {
            visible(&character.to_string())
        } else {
            character.into()
        }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}
