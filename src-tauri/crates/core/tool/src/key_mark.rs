//! Keeping `[key hidden]` from taking a key's place in what a call writes or sends.

use std::{fs, path::Path};

use deskhand_redact::{Context, KEY_MARK, Redactor};
use serde_json::Value;

use crate::{Effect, ToolError, schema};

/// A larger file is not searched for the mark.
const MOST_BYTES: u64 = 32 << 20;

/// A call without effects, such as a script, passes: the calls that it makes come here too.
pub(crate) fn refuse(
    arguments: &Value,
    effects: &[Effect],
    keys: &Redactor,
) -> Result<(), ToolError> {
    let mut fields = arguments.as_object().into_iter().flatten();
    let has_mark = |(name, value): (&String, &Value)| {
        name != schema::REASON && value.to_string().contains(KEY_MARK)
    };
    if effects.is_empty() || !fields.any(has_mark) || is_the_files_own(effects, keys) {
        return Ok(());
    }
    Err(ToolError::invalid(format!(
        "Not run: “{KEY_MARK}” only marks where a key was left out of a result, and the key itself would be lost. Change the other lines with file_edit, or copy the file with file_copy."
    )))
}

/// Whether the files to be changed hold the mark as text, and no key that it could stand for.
fn is_the_files_own(effects: &[Effect], keys: &Redactor) -> bool {
    let written = effects.iter().filter_map(|effect| match effect {
        Effect::Write(path) => text_of(path),
        _ => None,
    });
    let mut has_mark = false;
    for text in written {
        if keys.is_in(&text, Context::Anywhere) {
            return false;
        }
        has_mark |= text.contains(KEY_MARK);
    }
    has_mark
}

fn text_of(path: &Path) -> Option<String> {
    let about = fs::metadata(path).ok();
    about.filter(|it| it.is_file() && it.len() <= MOST_BYTES)?;
    // Without its zeros, UTF-16 reads as ASCII does.
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).replace('\0', ""))
}
