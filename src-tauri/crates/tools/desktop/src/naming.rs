//! Finding a target by its name, in a window that the model may not have seen.

use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_outline::{On, Outline, Use};
use deskhand_tool::{ToolError, lock};

use crate::{
    Result,
    action::main_of,
    backend::Window,
    limits,
    reading::{Pixels, Reading},
    stage::Stage,
    target::Spot,
};

const GLANCE: Duration = Duration::from_millis(150);

impl Stage {
    /// In the app that has the keyboard. It waits a while for a window that is still opening.
    pub fn spot_named(&self, on: &On, purpose: Use) -> Result<Spot> {
        let deadline = Instant::now() + limits::CONTROL_WAIT;
        loop {
            let is_last = self.is_ahead || Instant::now() > deadline;
            let front = match self.keyboard_window() {
                // While a dialog opens, its frame passes for a window of the window manager's.
                Err(_) if !is_last => {
                    thread::sleep(GLANCE);
                    continue;
                }
                front => front?,
            };
            let open = self.screen().windows()?;
            // Any error from here on tells what the window holds, which needs the right to look.
            *lock(&self.revealed) = Some(front.clone());
            if self.is_hidden(&front) {
                return Err(ToolError::denied("The user's rules deny this app."));
            }
            let reading = self.read(main_of(&front, &open), &open, Pixels::IfNoTree)?;
            let (outline, found) = nearest(on, purpose, &reading, front.id);
            let why = match found[..] {
                [only] => match reference(&outline, only) {
                    Some(reference) => return self.spot_of(reference),
                    None => format!(
                        "{} is disabled, or cannot be acted on.",
                        outline.lines[only.line].node
                    ),
                },
                _ => on.explain(&outline, &found),
            };
            if is_last || found.len() > 1 {
                return Err(self.miss(why, &front, &reading));
            }
            thread::sleep(GLANCE);
        }
    }

    /// With what the calls before it left out.
    fn miss(&self, mut why: String, window: &Window, now: &Reading) -> ToolError {
        if let Some(told) = self.memory().told.as_ref().filter(|it| it.is_owed) {
            let outline = now.outline_of(|id, _| id == window.id);
            let unseen = !told.reading.windows.contains(&window.id);
            why += &match unseen {
                true => format!(
                    "\nIt shows:\n{}",
                    outline.page(0, self.room / 3).with_note("desktop_snapshot")
                ),
                false => "\nCall desktop_snapshot to see what the calls before changed.".into(),
            };
        }
        ToolError::not_found(why)
    }
}

/// An open menu goes before its window, and that before the app's others. A modal dialog is all
/// that can be reached.
fn nearest(
    on: &On,
    purpose: Use,
    reading: &Reading,
    front: u64,
) -> (Outline, Vec<deskhand_outline::Spot>) {
    let own = reading.outline_of(|window, _| window == front);
    let is_modal = own.nodes().next().is_some_and(|root| root.has("modal"));
    let widest = if is_modal {
        own.clone()
    } else {
        reading.outline.clone()
    };
    let floating = reading.outline_of(|window, floats| window == front && floats);
    for outline in [floating, own] {
        let found = on.find(&outline, purpose);
        if !found.is_empty() {
            return (outline, found);
        }
    }
    let found = on.find(&widest, purpose);
    (widest, found)
}

/// A row stands for its first cell.
fn reference(outline: &Outline, spot: deskhand_outline::Spot) -> Option<u32> {
    let line = &outline.lines[spot.line];
    let inside = outline.lines[outline.span(spot.line)].iter();
    let mut cells = inside.filter(|it| it.depth == line.depth + 1);
    match (spot.cell, line.node.role.as_str()) {
        (None, "row") => cells.find_map(|it| it.node.reference),
        (None, _) => line.node.reference,
        (Some(cell), _) => cells.nth(cell)?.node.reference,
    }
}
