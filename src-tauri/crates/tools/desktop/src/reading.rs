//! A window as an outline, with a ref on all that can be acted on.

use std::collections::HashSet;

use deskhand_outline::{Node, Outline, Tree};

use crate::{
    Result,
    backend::{Control, Kind, Window},
    memory::{Known, Memory},
    ocr,
    stage::{Stage, not_own},
};

#[derive(Default)]
pub struct Reading {
    pub outline: Outline,
    pub controls: Vec<Known>,
    /// Some of it was read from pixels.
    pub recognised: bool,
}

/// When to read a window's text from its pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pixels {
    /// Only if the model knows the window that way.
    AsBefore,
    IfNoTree,
    Always,
}

impl Reading {
    pub fn find(&self, reference: u32) -> Option<&Known> {
        self.controls
            .iter()
            .find(|known| known.reference == reference)
    }

    pub fn focused_field(&self) -> Option<&Control> {
        let mut controls = self.controls.iter().map(|known| &known.control);
        controls.find_map(Control::focused_field)
    }
}

impl Stage {
    /// The window, after any dialogs of its app, which stand in front of it.
    pub fn read(&self, window: &Window, open: &[Window], pixels: Pixels) -> Result<Reading> {
        not_own(window)?;
        let belongs = |other: &&Window| {
            other.id == window.id
                || (other.kind == Kind::Dialog && other.visible && other.app.is_same(&window.app))
        };
        let (mut reading, mut roots, mut seen) = (Reading::default(), Vec::new(), HashSet::new());
        for part in open.iter().filter(belongs) {
            let mut controls = self.backend.controls.read(part)?;
            let wanted = match pixels {
                Pixels::Always => part.id == window.id,
                Pixels::IfNoTree if !controls.iter().any(can_be_worked) => {
                    ocr::is_installed() && self.screen().knows_places()
                }
                _ => self.memory().recognised.contains(&part.id),
            };
            if wanted && part.visible {
                let text = ocr::read(self, part, open)?;
                match controls.first_mut() {
                    Some(root) => root.children.extend(text),
                    None => controls.push(Control {
                        role: "window",
                        name: part.title.clone(),
                        children: text,
                        ..Control::default()
                    }),
                }
                self.memory().recognised.insert(part.id);
                reading.recognised = true;
            }
            let mut builder = Builder {
                memory: &mut self.memory(),
                window: part.id,
                seen: &mut seen,
                found: &mut reading.controls,
            };
            roots.extend(
                controls
                    .into_iter()
                    .filter_map(|control| builder.tree(control)),
            );
        }
        reading.outline = Outline::new(roots);
        Ok(reading)
    }
}

fn can_be_worked(control: &Control) -> bool {
    control.actionable || control.children.iter().any(can_be_worked)
}

struct Builder<'a> {
    memory: &'a mut Memory,
    window: u64,
    seen: &'a mut HashSet<String>,
    found: &'a mut Vec<Known>,
}

impl Builder<'_> {
    fn tree(&mut self, mut control: Control) -> Option<Tree> {
        // Qt lists a dialog both by itself and inside the window that opened it.
        if !control.key.is_empty() && !self.seen.insert(control.key.clone()) {
            return None;
        }
        let children = std::mem::take(&mut control.children);
        let mut node = Node::new(control.role, control.name.clone());
        node.value.clone_from(&control.value);
        node.states = control
            .states
            .iter()
            .map(|state| (*state).to_owned())
            .collect();
        if control.actionable && !control.has("disabled") {
            let known = self.memory.remember(control, self.window);
            node.reference = Some(known.reference);
            self.found.push(known);
        }
        Some(
            node.with(
                children
                    .into_iter()
                    .filter_map(|child| self.tree(child))
                    .collect(),
            ),
        )
    }
}
