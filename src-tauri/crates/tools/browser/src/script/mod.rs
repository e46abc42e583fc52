//! The scripts that run inside pages.

use std::sync::LazyLock;

/// Names the events between the two worlds. A page cannot know it beforehand.
static KEY: LazyLock<String> = LazyLock::new(|| format!("k{:x}", fastrand::u64(..)));

/// A function that runs in the page's own world, before the page's scripts.
pub fn hooks() -> String {
    function(include_str!("hooks.js"))
}

/// A function that installs the reader, in a world of its own.
pub fn reader() -> String {
    function(concat!(
        include_str!("bridge.js"),
        include_str!("names.js"),
        include_str!("symbols.js"),
        include_str!("notation.js"),
        include_str!("tables.js"),
        include_str!("styles.js"),
        include_str!("walk.js"),
        include_str!("outline.js"),
        include_str!("target.js"),
        include_str!("settle.js"),
        include_str!("fields.js"),
        include_str!("passwords.js"),
        include_str!("choices.js"),
        include_str!("calendars.js"),
        include_str!("editors.js"),
        include_str!("objections.js"),
        include_str!("records.js"),
        include_str!("pagers.js"),
        include_str!("reader.js"),
    ))
}

fn function(body: &str) -> String {
    format!("() => {{ 'use strict'; const KEY = '{}';\n{body}}}", *KEY)
}
