//! The comments that explain the settings file to someone who edits it by hand.

use std::{fmt::Write, fs, io};

use super::{catalogue, kind::Kind};
use crate::{Error, Result, settings::SettingsFile};

const HEADING: &str = "# Deskhand's settings";

/// Adds them once. A file that is not UTF-8 is left as it is.
pub(super) fn explain(file: &SettingsFile) -> Result<()> {
    let text = match fs::read_to_string(file.path()) {
        Ok(text) if text.contains(HEADING) => return Ok(()),
        Ok(text) => text,
        Err(error) if error.kind() == io::ErrorKind::NotFound => "version = 1\n".into(),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => return Ok(()),
        Err(error) => return Err(Error::unusable(file.path())(error)),
    };
    // One that cannot be written can still be read.
    let _ = file.write(&format!("{text}\n{}", comments()));
    Ok(())
}

pub(super) fn comments() -> String {
    let mut text = format!(
        "{HEADING}\n#\n\
         # Write a setting above, under its [table]; those without one go before the first table.\n\
         # Deskhand keeps your comments, follows the file as it changes, and names the line of a\n\
         # mistake. Providers, databases and the browser are explained in docs/settings.md.\n"
    );
    let mut settings = catalogue::all(None);
    settings.sort_by(|a, b| a.tables.cmp(&b.tables));
    for group in settings.chunk_by(|a, b| a.tables == b.tables) {
        for setting in group.iter().take(1).filter(|it| !it.tables.is_empty()) {
            let _ = writeln!(text, "#\n# [{}]", setting.tables.join("."));
        }
        for setting in group {
            let (name, usual) = (setting.name, &setting.usual);
            let form = match setting.kind {
                Kind::Addresses | Kind::Arguments | Kind::Extensions => "[\"…\"]".into(),
                Kind::Count | Kind::Amount => "NUMBER".into(),
                Kind::Megabytes => "BYTES".into(),
                Kind::Choice(options) => {
                    let values = options.iter().map(|(value, _)| format!("{value:?}"));
                    values.collect::<Vec<_>>().join(" or ")
                }
                _ => "\"…\"".into(),
            };
            let _ = match (setting.kind, setting.kind.parse(usual).ok()) {
                (Kind::Choice(_) | Kind::Arguments | Kind::Extensions | Kind::Text, _)
                | (_, None) => writeln!(
                    text,
                    "# {name} = {form}  # {}. Usually: {usual}",
                    setting.title
                ),
                (_, Some(value)) => writeln!(text, "# {name} = {value}  # {}", setting.title),
            };
        }
    }
    text
}
