//! The small text files in which users describe tools, agents, skills and servers.
//!
//! They are read afresh when needed, whichever editor saved them. Watching them would save a read,
//! and miss the change that another Deskhand made a moment before.

pub mod limits;

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use deskhand_tool::{resolve_links, size};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// Of the formats of tools, profiles and routines.
pub const VERSION: i64 = 1;

/// With LF line ends, whichever editor saved it. The error names the file.
pub fn read_text(path: &Path) -> Result<String, String> {
    let problem =
        |why: &dyn std::fmt::Display| format!("{} cannot be read: {why}.", path.display());
    // Opening a named pipe would wait for ever.
    let about = fs::metadata(path).map_err(|error| problem(&error))?;
    if !about.is_file() {
        return Err(problem(&"it is not a file"));
    }
    if about.len() > limits::INSTRUCTION_FILE_BYTES {
        let most = size(limits::INSTRUCTION_FILE_BYTES);
        return Err(problem(&format!("it is larger than the limit of {most}")));
    }
    let mut bytes = Vec::new();
    let reading = File::open(path).and_then(|mut file| file.read_to_end(&mut bytes));
    reading.map_err(|error| problem(&error))?;
    // These files are too short to guess from, and a guess would change what a routine types.
    let text = match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => text,
        _ => encoding_rs::WINDOWS_1252.decode(&bytes).0,
    };
    match text.contains('\0') {
        true => Err(problem(&"it is not text. Save it as UTF-8")),
        false => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// A versioned TOML file. The error names the file and, for a mistake, its line.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    parse_toml(&read_text(path)?, path)
}

/// As [`read_toml`], for text that is or will be in `path`.
pub fn parse_toml<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, String> {
    let mistake = |why: &dyn std::fmt::Display| format!("{} has a mistake: {why}", path.display());
    let mut table = toml::de::DeTable::parse(text).map_err(|error| mistake(&error))?;
    if let Some(version) = table.get_mut().remove("version") {
        match version
            .get_ref()
            .as_integer()
            .and_then(|number| number.as_str().parse::<i64>().ok())
        {
            Some(..=VERSION) => {}
            Some(newer) => {
                let path = path.display();
                return Err(format!(
                    "{path} was written by a newer Deskhand (format {newer}). Update Deskhand."
                ));
            }
            None => {
                return Err(mistake(&format!(
                    "`version` must be a number, such as {VERSION}."
                )));
            }
        }
    }
    T::deserialize(toml::de::Deserializer::from(table)).map_err(|mut error| {
        error.set_input(Some(text));
        mistake(&error)
    })
}

/// The `.toml` files of a folder with their names, in order.
pub fn toml_files(folder: &Path) -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| {
        let is_toml = path.extension()?.eq_ignore_ascii_case("toml");
        let name = path.file_stem()?.to_str()?.to_owned();
        (is_toml && !name.starts_with('.')).then_some((name, path))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.filter_map(|entry| named(entry.path())).collect();
    files.sort();
    files
}

/// Whole or not at all.
pub fn write_text(path: &Path, text: &str) -> io::Result<()> {
    // People keep such files as links into a repository of their own.
    let path = resolve_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

/// Whether every provider takes it as a tool's name, and every system as a file's.
pub fn is_plain_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|one| one.is_ascii_alphanumeric() || one == '_' || one == '-')
}

pub const PLAIN_NAME: &str = "Start it with a letter, and use at most 64 letters, digits, _ and -.";
