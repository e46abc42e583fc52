//! Names for the controls that toolkits leave without one, and no name twice.

use std::collections::HashSet;

use super::{calls::Object, object, roles::Shape, walk::Walk};
use crate::{backend::Control, geometry::Rect};

pub const LABELLED_BY: u32 = 2;
/// A toggle without a name that is wider than this is a drop-down.
const WIDEST_ICON: i32 = 60;

impl Walk<'_> {
    /// LibreOffice keeps making its bars anew. A button stays the same one while its name does.
    pub fn key_by_name(&self, bar: &mut Control) {
        if bar.role == "menubar" || (bar.role == "toolbar" && !bar.name.is_empty()) {
            for button in bar.children.iter_mut().filter(|it| it.actionable) {
                let key = format!("{} {:?} {:?}", self.window, bar.name, button.name);
                if self.keys.borrow_mut().insert(key.clone()) {
                    button.key = key;
                }
            }
        }
    }

    /// The mark before a name's key letter, and the shortcut after it, are no part of it.
    pub async fn drop_key_marks(&self, object: &Object, control: &mut Control) {
        if self.qt && control.role == "toolbar" {
            control.name = control.name.replacen('&', "", 1);
        } else if self.gtk4 && control.role.ends_with("button") {
            control.name = as_shown(&control.name).into();
        }
        let is_a_choice = matches!(control.role, "checkbox" | "radio" | "togglebutton");
        if self.gtk4 && is_a_choice && control.name.contains('_') {
            let plain = control.name.replacen('_', "", 1);
            for part in self.calls.children(object).await {
                if self.calls.name(&part).await == plain {
                    control.name = plain;
                    return;
                }
            }
        }
    }

    /// LibreOffice draws a drop-down as a bare toggle, which only its place ties to a label.
    pub async fn name_drop_downs(&self, holder: &mut Control) {
        let is_bare = |it: &Control| {
            matches!(it.role, "togglebutton" | "combobox")
                && it.name.is_empty()
                && it.bounds.is_some_and(|bounds| bounds.width > WIDEST_ICON)
        };
        if !holder.children.iter().any(is_bare) {
            return;
        }
        let extents = async |it: &Control| self.extents(&object(&it.handle)?).await;
        let mut labels = Vec::new();
        for label in holder.children.iter().filter(|it| it.role.is_empty()) {
            labels.extend(extents(label).await.map(|at| (at, label.name.clone())));
        }
        for field in holder.children.iter_mut().filter(|it| is_bare(it)) {
            // What it holds is told only while it is open.
            field.role = "combobox";
            field
                .states
                .extend((!field.has("pixels-only")).then_some("pixels-only"));
            let Some(own) = extents(field).await else {
                continue;
            };
            let left = labels
                .iter()
                .filter(|(at, _)| at.x < own.x && (own.y..own.bottom()).contains(&at.centre().y));
            let above = labels.iter().find(|(at, _)| {
                at.x.abs_diff(own.x) < 16 && (0..16).contains(&(own.y - at.bottom()))
            });
            if let Some((_, name)) = left.max_by_key(|(at, _)| at.x).or(above) {
                field.name.clone_from(name);
            }
        }
    }
}

/// GTK 4 names a widget that has no name by its type, such as `GtkImage` or `EditorSourceView`.
pub fn is_a_type_name(name: &str, role: &str) -> bool {
    let is_one_word = name.chars().all(|letter| letter.is_ascii_alphanumeric());
    let humps = name.as_bytes().windows(2);
    let mut humps = humps.filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let shows_no_name = matches!(role, "group" | "textbox" | "menu" | "list");
    is_one_word
        && humps.next().is_some()
        && (shows_no_name || name.starts_with("Gtk") || name.starts_with("Adw"))
}

/// `Search (Ctrl+F)` is `Search`.
pub fn as_shown(name: &str) -> &str {
    let keys = |it: &str| {
        ["Ctrl+", "Shift+", "Alt+"]
            .iter()
            .any(|key| it.starts_with(key))
    };
    let split = name.rsplit_once(" (").filter(|(_, rest)| keys(rest));
    split.map_or(name, |(name, _)| name)
}

fn area(control: &Control) -> Option<Rect> {
    let parts = control.children.iter().filter_map(area);
    control.bounds.or_else(|| parts.reduce(Rect::union))
}

/// A grid gives its parts in the order in which they were added, or the reverse of that.
fn in_reading_order(parts: &mut Vec<Control>) {
    let has_a_label = parts
        .iter()
        .any(|it| it.role.is_empty() && it.bounds.is_some());
    if !has_a_label && parts.iter().any(|it| it.bounds.is_none()) {
        return;
    }
    let mut latest = Rect::default();
    let placed = parts.drain(..).map(|part| {
        latest = area(&part).unwrap_or(latest);
        (latest, part)
    });
    let mut placed: Vec<(Rect, Control)> = placed.collect();
    placed.sort_by_key(|(at, _)| at.y);
    // A row is all that starts above the middle of its first part.
    let mut rest = &mut placed[..];
    while let Some(middle) = rest.first().map(|(at, _)| at.centre().y) {
        let (row, below) = rest.split_at_mut(rest.partition_point(|(at, _)| at.y <= middle).max(1));
        row.sort_by_key(|(at, _)| at.x);
        rest = below;
    }
    parts.extend(placed.into_iter().map(|(_, part)| part));
}

/// In GTK 4 a button holds its label, and a menu's button holds the real one and the menu.
fn unwrap_button(control: &mut Control) {
    if control.children.iter().any(|child| child.role == "button") {
        let outer = std::mem::take(control);
        (control.role, control.children) = ("group", outer.children);
        let inner = control.children.iter_mut().filter(|it| it.name.is_empty());
        inner
            .filter(|it| it.role == "button")
            .for_each(|it| it.name.clone_from(&outer.name));
        return;
    }
    // Its own name may be its label twice, once with the mark of its key.
    if control.name.is_empty() || control.name.contains('_') {
        control.name = first_name(&control.children).unwrap_or(control.name.clone());
    }
    control.children.retain(|child| child.role == "menu");
}

/// Qt's tooltips are HTML.
pub fn without_tags(tip: &str) -> String {
    match tip.starts_with('<') {
        true => tip
            .split('<')
            .filter_map(|part| Some(part.split_once('>')?.1))
            .collect(),
        false => tip.to_owned(),
    }
}

pub fn first_name(controls: &[Control]) -> Option<String> {
    controls.iter().find_map(
        |control| match control.name.is_empty() || control.role == "image" {
            true => first_name(&control.children),
            false => Some(control.name.clone()),
        },
    )
}

/// Drops what would be said twice.
pub fn tidy(mut control: Control, shape: Shape) -> Option<Control> {
    if control.value.as_ref() == Some(&control.name) && shape == Shape::Cell {
        control.value = None;
    }
    if shape == Shape::Cell {
        // GTK draws a cell's icon and text as cells of their own.
        control.children.retain(|part| part.role != "cell");
    }
    if control.role == "button" {
        unwrap_button(&mut control);
    }
    if control.role.starts_with("menuitem") {
        control.children.retain(|part| !part.role.is_empty());
    }
    if let ("toolbar", [only]) = (control.role, &mut control.children[..])
        && only.name.is_empty()
    {
        only.name.clone_from(&control.name);
    }
    if control.role == "group" {
        // Before any label goes, as labels are what tells that the order matters.
        in_reading_order(&mut control.children);
    }
    let names: HashSet<String> = control
        .children
        .iter()
        .filter(|child| child.actionable)
        .map(|child| child.name.clone())
        .collect();
    control.children.retain(|child| {
        !child.role.is_empty() || !child.children.is_empty() || !names.contains(&child.name)
    });
    if control.role == "password" {
        control.role = "textbox";
        control.states.push("password");
    }
    // What holds nothing else is taken for its child, so that a label and its field are siblings.
    if control.role == "group" && control.name.is_empty() && control.children.len() == 1 {
        return control.children.pop();
    }
    let empty = control.name.is_empty() && control.children.is_empty();
    let says_nothing =
        empty && (!control.actionable || matches!(control.role, "cell" | "menu" | "icon"));
    (!says_nothing || control.has("focused") || control.in_sheet).then_some(control)
}
