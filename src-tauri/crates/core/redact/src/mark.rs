//! What stands where a secret was. Marks are stored in chats, so their form must not change.

use std::ops::Range;

pub const KEY_MARK: &str = "[key hidden]";
/// A whole mark is `[hidden secret ID]`, or `[hidden secret ID-SPELLING]`.
pub const MARK_START: &str = "[hidden secret ";
const ID_LENGTH: usize = 6;
/// Starts the id of a secret that a tool declared, so that this is still known after a restart.
pub(crate) const DECLARED: char = 'D';
const STAND_IN: &str = "lost0secret0";

pub(crate) struct Mark<'a> {
    pub range: Range<usize>,
    pub id: &'a str,
    pub spelling: usize,
}

/// Random, so that a mark from another chat or from a page stands for nothing.
pub(crate) fn new_id() -> String {
    (0..ID_LENGTH).map(|_| fastrand::digit(36)).collect()
}

pub(crate) fn written(id: Option<&str>, spelling: usize) -> String {
    match (id, spelling) {
        (None, _) => KEY_MARK.into(),
        (Some(id), 0) => format!("{MARK_START}{id}]"),
        (Some(id), _) => format!("{MARK_START}{id}-{spelling}]"),
    }
}

pub(crate) fn marks(text: &str) -> impl Iterator<Item = Mark<'_>> {
    text.match_indices(MARK_START).filter_map(|(start, _)| {
        let rest = &text[start + MARK_START.len()..];
        let length = rest.bytes().take(ID_LENGTH + 4).position(|it| it == b']')?;
        let (id, spelling) = match rest[..length].split_once('-') {
            Some((id, spelling)) => (id, spelling.parse().ok()?),
            None => (&rest[..length], 0),
        };
        let is_id = id.len() == ID_LENGTH && id.bytes().all(|it| it.is_ascii_alphanumeric());
        is_id.then_some(Mark {
            range: start..start + MARK_START.len() + length + 1,
            id,
            spelling,
        })
    })
}

/// The ids of the chat's secrets whose marks stand in a text.
pub fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    marks(text).map(|mark| mark.id)
}

/// A plain word for a secret whose value is lost, which reads the same in every spelling.
pub(crate) fn stand_in(id: &str) -> String {
    format!("{STAND_IN}{id}")
}

/// Whether a value is, or holds, what [`crate::Redactor::with_stand_ins`] made up.
pub fn is_stand_in(value: &str) -> bool {
    value.contains(STAND_IN)
}
