//! A field's text, its caret and its selection.

use std::pin::pin;

use futures::future;

use super::{
    about,
    calls::{Calls, Object, TEXT},
    root_of,
    walk::Walk,
};
use crate::backend::Cursor;

pub const EDITABLE: &str = "org.a11y.atspi.EditableText";
/// Characters on each side of a cursor, and at most in it.
const AROUND: i32 = 24;
const MOST_SELECTED: i32 = 2000;
/// Of a longer text, the part around the caret is shown.
const TEXT_SHOWN: i32 = 2000;

impl Walk<'_> {
    pub async fn short_text(&self, object: &Object) -> Option<String> {
        let text: String = self.calls.call(object, TEXT, "GetText", &(0, -1)).await?;
        (!text.is_empty()).then(|| text.chars().take(TEXT_SHOWN as usize).collect())
    }

    pub async fn text(&self, object: &Object) -> Option<String> {
        let length: i32 = self.calls.property(object, TEXT, "CharacterCount").await?;
        let start = match length {
            ..=0 => return None,
            1..=TEXT_SHOWN => 0,
            _ => {
                let caret: i32 = self
                    .calls
                    .property(object, TEXT, "CaretOffset")
                    .await
                    .unwrap_or(0);
                caret
                    .saturating_sub(TEXT_SHOWN / 2)
                    .clamp(0, length - TEXT_SHOWN)
            }
        };
        let end = length.min(start + TEXT_SHOWN);
        let text: String = self
            .calls
            .call(object, TEXT, "GetText", &(start, end))
            .await?;
        let left_out = |count: i32| {
            if count > 0 {
                format!("[… {count} characters …]")
            } else {
                String::new()
            }
        };
        Some(format!(
            "{}{text}{}",
            left_out(start),
            left_out(length - end)
        ))
    }
}

pub async fn part(calls: &Calls<'_>, field: &Object, start: i32, end: i32) -> Option<String> {
    calls.call(field, TEXT, "GetText", &(start, end)).await
}

async fn selection(calls: &Calls<'_>, field: &Object) -> Option<(i32, i32)> {
    let count: i32 = calls.call(field, TEXT, "GetNSelections", &()).await?;
    (count > 0).then_some(())?;
    let (start, end): (i32, i32) = calls.call(field, TEXT, "GetSelection", &0).await?;
    (start != end && start.min(end) >= 0).then_some((start.min(end), start.max(end)))
}

pub async fn cursor(calls: &Calls<'_>, field: &Object, has_caret: bool) -> Option<Cursor> {
    let (start, end) = match selection(calls, field).await {
        Some(selection) => selection,
        None if has_caret => {
            let caret = calls.property::<i32>(field, TEXT, "CaretOffset").await;
            caret.filter(|at| *at >= 0).map(|at| (at, at))?
        }
        None => return None,
    };
    let length: i32 = calls.property(field, TEXT, "CharacterCount").await?;
    let words = async |from: i32, to: i32| match from < to {
        true => part(calls, field, from, to).await.unwrap_or_default(),
        false => String::new(),
    };
    let mut selected = words(start, end.min(start.saturating_add(MOST_SELECTED))).await;
    if end - start > MOST_SELECTED {
        selected += &format!("…{}", words(end - AROUND, end).await);
    }
    Some(Cursor {
        before: words((start - AROUND).max(0), start).await,
        selected,
        after: words(end, end.saturating_add(AROUND).min(length)).await,
    })
}

/// Some toolkits count characters and some UTF-16 units, so it asks which of them gives the words.
pub async fn select(calls: &Calls<'_>, field: &Object, before: &str, words: &str) -> Option<bool> {
    let ways: [fn(&str) -> usize; 2] = [|it| it.chars().count(), |it| it.encode_utf16().count()];
    for count in ways {
        let (start, end) = (count(before) as i32, (count(before) + count(words)) as i32);
        if part(calls, field, 0, end).await != Some(format!("{before}{words}")) {
            continue;
        }
        calls
            .call::<bool>(field, TEXT, "SetCaretOffset", &start)
            .await;
        // GTK 4 does it and never answers, so any answer to a later question will do.
        let range = (start, end);
        let adding = pin!(calls.call::<bool>(field, TEXT, "AddSelection", &range));
        future::select(adding, pin!(calls.states(field))).await;
        if selection(calls, field).await != Some((start, end)) {
            calls
                .call::<bool>(field, TEXT, "SetSelection", &(0, start, end))
                .await;
        }
        return Some(true);
    }
    None
}

/// In place of the selection, or else at the caret.
pub async fn insert(calls: &Calls<'_>, field: &Object, text: &str) -> Option<bool> {
    let mut at: i32 = calls.property(field, TEXT, "CaretOffset").await?;
    if let Some((start, end)) = selection(calls, field).await {
        at = start;
        calls
            .call::<bool>(field, EDITABLE, "DeleteText", &(start, end))
            .await?;
    }
    // Qt counts UTF-16 units, and GTK bytes in the one place and characters in the other.
    let (length, advance) = match about(calls, &root_of(&field.0), "ToolkitName")
        .await
        .as_str()
    {
        "Qt" => (text.encode_utf16().count(), text.encode_utf16().count()),
        _ => (text.len(), text.chars().count()),
    };
    let inserted = calls
        .call(field, EDITABLE, "InsertText", &(at, text, length as i32))
        .await;
    calls
        .call::<bool>(field, TEXT, "SetCaretOffset", &(at + advance as i32))
        .await;
    inserted
}
