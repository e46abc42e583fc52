//! Thunar goes on giving its rows' old names after it has sorted them, until it reloads the folder.
//! Nothing in its tree tells when that has happened, so it is reloaded around every action.

use std::collections::HashMap;

use deskhand_tool::ToolError;

use super::Action;
use crate::{
    Result,
    backend::{Kind, Window},
    keys::Key,
    reading::Reading,
};

impl Action<'_> {
    /// Fails if the action was chosen by names that turn out to be wrong.
    pub(super) fn begin_with_true_names(&mut self) -> Result<()> {
        let (window, open) = (self.window.clone(), self.before.windows.clone());
        let Some(old) = self.before.reading.clone() else {
            return Ok(());
        };
        if !self.reload(&window, &open, &old)? {
            return Ok(());
        }
        self.look_again()?;
        self.before.reading = self.latest.take();
        let now = self.reading().map(row_names).unwrap_or_default();
        let was_wrong = |(row, name)| now.get(&row).is_some_and(|it| *it != name);
        match row_names(&old).into_iter().any(was_wrong) {
            true => Err(ToolError::not_found(
                "The list's rows had moved, and the app still gave their old names, so nothing was done. They are right now: try again.",
            )),
            false => Ok(()),
        }
    }

    /// False unless the window shows Thunar's list, and nothing is under way that a key would end.
    pub(super) fn reload(
        &mut self,
        window: &Window,
        open: &[Window],
        now: &Reading,
    ) -> Result<bool> {
        let has = |role: &str| {
            let mut controls = now.controls.iter();
            controls.any(|it| it.window == window.id && it.control.role == role)
        };
        let is_due = window.app.name == "thunar"
            && window.kind == Kind::Main
            && window.focused
            && has("columnheader")
            && !has("menuitem")
            && now.focused_field().is_none()
            && !(open.iter()).any(|it| it.kind == Kind::Popup && it.app.is_same(&window.app))
            && !self.drive.holds_a_button();
        if is_due {
            self.drive.chord(&[Key::F5], Default::default(), window)?;
            self.stage.memory().rows.remove(&window.id);
        }
        Ok(is_due)
    }
}

/// By the ref of each row's first cell. The other cells change as a file grows.
fn row_names(reading: &Reading) -> HashMap<u32, String> {
    let pairs = reading.outline.lines.windows(2);
    let firsts = pairs
        .filter(|it| it[0].node.role == "row")
        .map(|it| &it[1].node);
    firsts
        .filter_map(|it| Some((it.reference?, it.name.clone())))
        .collect()
}
