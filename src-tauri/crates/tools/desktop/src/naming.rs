//! Finding a target by its name, in a window that the model may not have seen.

use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_outline::{Line, On, Outline, Use, pattern::matches};
use deskhand_tool::{ToolError, lock};

use crate::{
    Result,
    action::main_of,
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
            self.refuse_after_an_end()?;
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
            if let Some(cell) = self.cell_named(on, &reading, front.id) {
                return cell;
            }
            let (outline, found) = nearest(on, purpose, &reading, front.id);
            let why = match found[..] {
                [only] => match reference(&outline, only, purpose) {
                    Some(reference) => return self.spot_of(reference),
                    None => format!(
                        "{} is disabled, or cannot be acted on.",
                        outline.lines[only.line].node
                    ),
                },
                [] => {
                    on.explain(&outline, &found)
                        + "\nOnly what is in view can be named, so scroll to anything else."
                }
                _ => on.explain(&outline, &found),
            };
            if is_last || found.len() > 1 {
                return Err(ToolError::not_found(why));
            }
            thread::sleep(GLANCE);
        }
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
    for outline in [floating, own.clone(), widest.clone()] {
        let found = on.find(&outline, purpose);
        if !found.is_empty() {
            return (outline, found);
        }
    }
    match after_its_label(on, &own) {
        found if found.is_empty() => (widest, found),
        found => (own, found),
    }
}

fn is_a_field(line: &Line) -> bool {
    const ROLES: [&str; 7] = [
        "textbox",
        "spinbutton",
        "slider",
        "combobox",
        "checkbox",
        "switch",
        "radio",
    ];
    line.node.reference.is_some() && ROLES.contains(&line.node.role.as_str())
}

/// Many apps tie a field to its label only by putting it next, or name it after its box.
fn after_its_label(on: &On, outline: &Outline) -> Vec<deskhand_outline::Spot> {
    let only_a_name = On {
        name: on.name.clone(),
        role: on.role.clone(),
        ..On::default()
    };
    let Some(name) = on.name.as_ref().filter(|_| *on == only_a_name) else {
        return Vec::new();
    };
    let fits = |at: &usize| {
        let (label, field) = (&outline.lines[at - 1].node, &outline.lines[*at]);
        let holder = outline.ancestors(*at).pop().map(|it| &it.node.name);
        let has_no_name = field.node.name.is_empty() || Some(&field.node.name) == holder;
        label.is_text()
            && matches(name, &label.name)
            && is_a_field(field)
            && (has_no_name || field.node.role == "combobox")
            && on.role.as_ref().is_none_or(|role| *role == field.node.role)
    };
    let lines = (1..outline.lines.len()).filter(fits);
    lines
        .map(|line| deskhand_outline::Spot { line, cell: None })
        .collect()
}

/// A row stands for its first cell, and what holds a single field for that.
fn reference(outline: &Outline, spot: deskhand_outline::Spot, purpose: Use) -> Option<u32> {
    let (line, inside) = (
        &outline.lines[spot.line],
        &outline.lines[outline.span(spot.line)],
    );
    let mut cells = inside.iter().filter(|it| it.depth == line.depth + 1);
    let fields: Vec<&Line> = inside.iter().filter(|it| is_a_field(it)).collect();
    match (spot.cell, line.node.role.as_str(), &fields[..]) {
        (None, "group" | "listitem", [only]) if purpose == Use::Fill => only.node.reference,
        (None, "row", _) => cells.find_map(|it| it.node.reference),
        (None, ..) => line.node.reference,
        (Some(cell), ..) => cells.nth(cell)?.node.reference,
    }
}
