//! Typing into LibreOffice's documents, which complete and correct what they are given.
//!
//! A completion is deleted before it can be accepted. A correction cannot be prevented, so typing
//! goes a few lines at a time, while they are in view, and ends at the first that was changed.

use std::{ops::Range, time::Duration};

use deskhand_tool::{ToolError, shortened};

use crate::{
    Result,
    action::Action,
    keys::Key,
    memory::Known,
    reading::Reading,
    sheet::{Address, holds},
};

const LINES_AT_A_TIME: usize = 10;
const BYTES_AT_A_TIME: usize = 1000;
const ENDS: [char; 2] = ['\n', '\t'];
pub const REMEDY: &str = "To keep text as it is, paste it from the clipboard, or switch that correction off under Tools › AutoCorrect. In a cell, a ' before a number keeps it as text.";

/// Whether the keys would go to a paragraph or a cell.
pub fn is_in_a_document(reading: &Reading, window: u64) -> bool {
    reading.paragraph(window).is_some() || reading.current_cell(window).is_some()
}

/// What is typed there could be neither kept from completion nor checked.
pub fn refuse_an_unseen_cell(reading: &Reading, window: u64) -> Result<()> {
    let takes_keys =
        |it: &Known| it.control.has("focused") || it.control.role.starts_with("menuitem");
    match reading.sheets.contains_key(&window) && !reading.controls.iter().any(takes_keys) {
        true => Err(ToolError::not_found(
            "The current cell is not in view, so nothing was typed. Name it in `on`, as in {\"name\": \"C2\"}.",
        )),
        false => Ok(()),
    }
}

/// Gives what the app changed, if it did.
pub fn type_text(action: &mut Action, text: &str) -> Result<Option<String>> {
    let window = action.window.id;
    for part in parts(text) {
        let before = action.reading().cloned().unwrap_or_default();
        let start = before.current_cell(window).map(|(at, _)| at);
        let is_editing_a_cell = start.is_none() && edits_a_cell(&before, window);
        let mut at = part.start;
        for piece in text[part.clone()].split_inclusive(ENDS) {
            let words = at..at + piece.trim_end_matches(ENDS).len();
            // In a cell that was already open, text of its own may follow the caret.
            let is_whole_cell = start.is_some() || (is_editing_a_cell && at > part.start);
            let end = words.end..at + piece.len();
            action
                .drive
                .type_part(text, words.clone(), Duration::ZERO, &action.window)?;
            if is_whole_cell && !words.is_empty() {
                action.press(&[Key::Delete])?;
            }
            action
                .drive
                .type_part(text, end, Duration::ZERO, &action.window)?;
            at += piece.len();
        }
        action.look_again()?;
        let (after, typed) = (
            action.reading().cloned().unwrap_or_default(),
            &text[part.clone()],
        );
        let changed = match start {
            Some(start) => changed_cell(typed, start, &after, window),
            None if is_editing_a_cell => None,
            None => changed_prose(typed, &before, &after, window),
        };
        if let Some(changed) = changed {
            let rest = text[part.end..].chars().count();
            let rest = (rest > 0).then(|| format!(" The last {rest} characters were not typed."));
            return Ok(Some(format!(
                "{changed}{} {REMEDY}",
                rest.unwrap_or_default()
            )));
        }
    }
    Ok(None)
}

fn parts(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut part, mut lines) = (Vec::new(), 0..0, 0);
    for line in text.split_inclusive('\n') {
        (part.end, lines) = (part.end + line.len(), lines + 1);
        if lines == LINES_AT_A_TIME || part.len() > BYTES_AT_A_TIME || part.end == text.len() {
            parts.push(part.clone());
            (part.start, lines) = (part.end, 0);
        }
    }
    parts
}

/// Its paragraph is then in a group that is named for the cell.
fn edits_a_cell(reading: &Reading, window: u64) -> bool {
    let at = (reading.paragraph(window)).and_then(|it| reading.outline.position(it.reference));
    let holder = at.and_then(|at| reading.outline.ancestors(at).pop());
    let last_word = holder.and_then(|it| it.node.name.split_whitespace().last());
    reading.sheets.contains_key(&window) && last_word.and_then(Address::parse).is_some()
}

fn changed_cell(typed: &str, start: Address, after: &Reading, window: u64) -> Option<String> {
    let lines: Vec<&str> = typed.split('\n').collect();
    let last = lines.last()?.matches('\t').count() as u32;
    // Return goes back to where the Tabs began, which may have been before this call.
    let home = match after.current_cell(window) {
        Some((end, _)) if end.row + 1 == start.row + lines.len() as u32 => {
            end.column.checked_sub(last)
        }
        Some(_) => None,
        None => Some(start.column),
    };
    for (down, line) in (0..).zip(&lines) {
        let first = if down == 0 { start.column } else { home? };
        let is_last = down as usize + 1 == lines.len();
        // The very last has not been entered.
        let pieces = (0..)
            .zip(line.split('\t'))
            .filter(|(right, _)| !is_last || *right < last);
        for (right, piece) in pieces.filter(|(_, piece)| !piece.is_empty()) {
            let at = Address {
                column: first + right,
                row: start.row + down,
            };
            let cell = after.cells(window).find(|(own, _)| *own == at);
            if let Some((_, cell)) = cell.filter(|(_, it)| !holds(&it.control, piece)) {
                let value = cell.control.value.as_deref().unwrap_or_default();
                return Some(format!(
                    "{at} holds {:?}, NOT {:?} as typed.",
                    shortened(value, 200),
                    shortened(piece, 200)
                ));
            }
        }
    }
    None
}

/// Without what is only typography: spaces, the shapes of quotes and dashes, and a list's marks.
fn wording(text: &str) -> String {
    let marks = "\"'‘’‚“”„«»‹›-–—.…*_•";
    text.chars()
        .filter(|it| !it.is_whitespace() && !marks.contains(*it))
        .collect()
}

fn changed_prose(typed: &str, before: &Reading, after: &Reading, window: u64) -> Option<String> {
    let controls = after.controls.iter().filter(|it| it.window == window);
    let paragraphs = controls.filter(|it| it.control.role == "paragraph");
    let shown: String = paragraphs.map(|it| it.control.name.as_str()).collect();
    if shown.contains(" characters …]") {
        return None;
    }
    let shown = wording(&shown);
    let pieces: Vec<&str> = typed.split(ENDS).collect();
    let shows = |piece: &str| shown.contains(&wording(piece));
    // What has scrolled out of view is no sign of a change.
    let first_in_view = match before
        .paragraph(window)
        .and_then(|it| after.find(it.reference))
    {
        Some(_) => 0,
        None => {
            (pieces.iter().position(|it| !it.is_empty() && shows(it))).unwrap_or(pieces.len() - 1)
        }
    };
    let changed = pieces[first_in_view..].iter().find(|it| !shows(it))?;
    Some(format!(
        "The document does NOT hold {:?} as typed: the app corrected it.",
        shortened(changed, 200)
    ))
}
