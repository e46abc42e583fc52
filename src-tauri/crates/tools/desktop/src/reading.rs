//! A window as an outline, with a ref on all that can be acted on.

use std::collections::{HashMap, HashSet};

use deskhand_outline::{Node, Outline, Tree};
use deskhand_tool::{Sight, shortened};

use crate::{
    Result,
    backend::{Control, Cursor, Kind, Window},
    hashes,
    memory::{Known, Memory},
    ocr,
    pictures::cut,
    stage::{Stage, not_own},
    stale::{self, Sighting},
};

#[derive(Clone, Default)]
pub struct Reading {
    pub outline: Outline,
    /// The window of each line, and whether it is in a menu or a list that floats over that.
    pub owners: Vec<(u64, bool)>,
    /// The windows that it was read from, and those of them that have no tree.
    pub windows: Vec<u64>,
    pub treeless: Vec<u64>,
    pub controls: Vec<Known>,
    /// The windows that show a spreadsheet, with what the keys of its cells start with.
    pub sheets: HashMap<u64, String>,
    /// It comes and goes by itself, so it is kept out of the outline.
    pub tooltip: Option<String>,
    /// Some of it was read from pixels.
    pub recognised: bool,
}

/// When to read a window's text from its pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pixels {
    /// Only if the model knows the window that way.
    AsBefore,
    /// And keeps doing so, unless the model can look at a picture.
    IfNoTree,
    Always,
}

impl Reading {
    pub fn find(&self, reference: u32) -> Option<&Known> {
        self.controls
            .iter()
            .find(|known| known.reference == reference)
    }

    pub fn outline_of(&self, keep: impl Fn(u64, bool) -> bool) -> Outline {
        let lines = self.outline.lines.iter().zip(&self.owners);
        let lines = lines.filter(|(_, (window, floats))| keep(*window, *floats));
        Outline {
            lines: lines.map(|(line, _)| line.clone()).collect(),
        }
    }

    /// All of the window, or a part of it, is not in the outline.
    pub fn is_blind_in(&self, window: u64) -> bool {
        let is_canvas = |it: &Known| it.window == window && it.control.role == "canvas";
        self.treeless.contains(&window) || self.controls.iter().any(is_canvas)
    }

    fn cursors(&self, window: u64) -> impl Iterator<Item = &Cursor> {
        let controls = self.controls.iter().filter(move |it| it.window == window);
        controls.filter_map(|known| known.control.cursor.as_ref())
    }

    /// It may run over several paragraphs.
    pub fn selected(&self, window: u64) -> String {
        let parts = self.cursors(window).map(|it| it.selected.as_str());
        parts
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The selection or the caret in this window, as a sentence.
    pub fn cursor(&self, window: u64) -> Option<String> {
        let (first, selected) = (self.cursors(window).next()?, self.selected(window));
        let (before, after) = (&first.before, &first.after);
        let count = selected.chars().count();
        Some(match (before.is_empty(), after.is_empty()) {
            _ if count > 200 => {
                let end: String = selected.chars().skip(count - 60).collect();
                format!("Selected: {:?} to {end:?}.", shortened(&selected, 60))
            }
            (true, _) if count > 0 => format!("Selected: {selected:?}."),
            _ if count > 0 => format!("Selected: {selected:?}, after {before:?}."),
            (true, true) => return None,
            (true, false) => format!("The caret is before {after:?}."),
            (false, true) => format!("The caret is at the end, after {before:?}."),
            (false, false) => format!("The caret is between {before:?} and {after:?}."),
        })
    }

    /// The folder that GTK's file dialog shows, by the last parts of its path.
    pub fn folder(&self, window: u64) -> Option<String> {
        let own = self.outline_of(|id, _| id == window);
        let bar = own.nodes().position(|it| it.name == "PathBar Layer")?;
        let bar = own.part(own.span(bar));
        let steps: Vec<&Node> = bar.nodes().filter(|it| it.role == "togglebutton").collect();
        let path = &steps[..=steps.iter().position(|it| it.has("checked"))?];
        Some(
            path.iter()
                .map(|it| it.name.as_str())
                .collect::<Vec<_>>()
                .join(" › "),
        )
    }

    pub fn focused_field(&self) -> Option<&Control> {
        let mut controls = self.controls.iter().map(|known| &known.control);
        controls.find_map(Control::focused_field)
    }
}

impl Stage {
    /// Chromium and Electron start on a page's tree when they are first read.
    pub fn with_its_page(&self, first: Reading, window: &Window, open: &[Window]) -> Reading {
        let is_first = self.memory().woken.insert(window.app.process);
        if !is_first || !crate::process::is_chromium(window.app.process) {
            return first;
        }
        let has_page = |it: &Reading| {
            let mut pages = (0..it.outline.lines.len())
                .filter(|at| it.outline.lines[*at].node.role == "document");
            pages.any(|at| it.outline.span(at).len() > 1)
        };
        let read = || {
            self.read(window, open, Pixels::AsBefore)
                .ok()
                .filter(has_page)
        };
        crate::poll(crate::limits::CONTROL_WAIT, read).unwrap_or(first)
    }

    /// The window, after any dialogs of its app, which stand in front of it.
    pub fn read(&self, window: &Window, open: &[Window], pixels: Pixels) -> Result<Reading> {
        not_own(window)?;
        let belongs = |other: &&Window| {
            other.id == window.id
                || (other.kind == Kind::Dialog && other.visible && other.app.is_same(&window.app))
        };
        let (mut reading, mut seen) = (Reading::default(), HashSet::new());
        let mut family = open.iter().filter(|other| other.app.is_same(&window.app));
        let is_read_by_pixels = family.any(|it| self.memory().recognised.contains(&it.id));
        for part in open.iter().filter(belongs) {
            let mut controls = self.controls_of(part, open)?;
            let tooltips = controls.extract_if(.., |it| it.role == "tooltip");
            reading.tooltip = tooltips.last().map(|it| it.name).or(reading.tooltip);
            controls
                .iter_mut()
                .for_each(|it| place_menus(it, part, open));
            let treeless = !controls.iter().any(can_be_worked);
            reading.windows.push(part.id);
            reading.treeless.extend(treeless.then_some(part.id));
            let is_blind = self.sight == Sight::Blind;
            let wanted = match pixels {
                Pixels::Always => part.id == window.id,
                Pixels::IfNoTree if treeless => ocr::is_installed() && self.screen().knows_places(),
                _ if treeless => is_read_by_pixels && is_blind,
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
                if is_blind || !treeless {
                    self.memory().recognised.insert(part.id);
                }
                reading.recognised = true;
            }
            let mut builder = Builder {
                memory: &mut self.memory(),
                window: part.id,
                seen: &mut seen,
                found: &mut reading.controls,
                sheets: &mut reading.sheets,
            };
            let roots: Vec<_> = controls.into_iter().map(|it| builder.tree(it)).collect();
            for (nth, root) in roots.into_iter().enumerate() {
                let lines = Outline::new(root.into_iter().collect()).lines;
                reading
                    .owners
                    .extend(lines.iter().map(|_| (part.id, nth > 0)));
                reading.outline.lines.extend(lines);
            }
        }
        Ok(reading)
    }

    /// Without the rows that the app names wrongly, and with what only a sheet's pixels tell.
    fn controls_of(&self, window: &Window, open: &[Window]) -> Result<Vec<Control>> {
        let mut above = open.iter().take_while(|it| it.id != window.id);
        let is_covered =
            above.any(|it| it.visible && it.frame.intersection(window.content).is_some());
        let has_none = self
            .memory()
            .rows
            .get(&window.id)
            .is_some_and(|it| it.has_none);
        let can_be_seen = window.visible && !is_covered && self.screen().knows_places();
        let area = (can_be_seen && cfg!(target_os = "linux"))
            .then(|| window.content.intersection(self.whole().ok()?))
            .flatten();
        let capture = || self.screen().capture(area?).ok();
        let before = (!has_none).then(capture).flatten();
        let mut controls = self.backend.controls.read(window)?;
        let seen = (controls.iter().any(stale::has_rows)).then(|| {
            // A list that has only just come is read again, to be seen from before that too.
            let before = before.or_else(|| {
                let before = capture().filter(|_| has_none)?;
                controls = self.backend.controls.read(window).ok()?;
                Some(before)
            })?;
            Some(Sighting {
                window,
                area: area?,
                pixels: [before, capture()?],
            })
        });
        let figures = hashes::figures(&mut controls);
        let pixels = area.zip((!figures.is_empty()).then(capture).flatten());
        let mut memory = self.memory();
        for cell in figures {
            let is_hidden = match (&pixels, cell.bounds) {
                (Some((area, all)), Some(at)) => {
                    cut(all, *area, hashes::inside(at)).is_some_and(|it| hashes::are_in(&it))
                }
                // Behind a menu or a dialog it is as it was.
                _ => memory
                    .controls_in(window.id)
                    .any(|it| it.control.key == cell.key && it.control.has(hashes::STATE)),
            };
            cell.states.extend(is_hidden.then_some(hashes::STATE));
        }
        let rows = memory.rows.entry(window.id).or_default();
        rows.check(&mut controls, seen.flatten().as_ref());
        Ok(controls)
    }
}

/// A menu that does not know where it is lies in the pop-up window of its size.
fn place_menus(control: &mut Control, window: &Window, open: &[Window]) {
    fn shift(control: &mut Control, by: Option<(i32, i32)>) {
        control.bounds = (control.bounds.zip(by)).map(|(own, (x, y))| own.moved(x, y));
        control.children.iter_mut().for_each(|it| shift(it, by));
    }
    if let Some(said) = control.bounds.filter(|_| control.floats) {
        let real = open.iter().find(|it| {
            let misfit =
                it.frame.width.abs_diff(said.width) + it.frame.height.abs_diff(said.height);
            it.kind == Kind::Popup && it.app.is_same(&window.app) && misfit < 8
        });
        shift(
            control,
            real.map(|it| (it.frame.x - said.x, it.frame.y - said.y)),
        );
    }
    control
        .children
        .iter_mut()
        .for_each(|it| place_menus(it, window, open));
}

fn can_be_worked(control: &Control) -> bool {
    (control.actionable && control.role != "canvas") || control.children.iter().any(can_be_worked)
}

struct Builder<'a> {
    memory: &'a mut Memory,
    window: u64,
    seen: &'a mut HashSet<String>,
    found: &'a mut Vec<Known>,
    sheets: &'a mut HashMap<u64, String>,
}

impl Builder<'_> {
    fn tree(&mut self, mut control: Control) -> Option<Tree> {
        // Qt lists a dialog both by itself and inside the window that opened it.
        if !control.key.is_empty() && !self.seen.insert(control.key.clone()) {
            return None;
        }
        if control.in_sheet && control.role == "table" {
            self.sheets.insert(self.window, control.key.clone());
        }
        let children = std::mem::take(&mut control.children);
        let mut node = Node::new(control.role, control.name.clone());
        node.value.clone_from(&control.value);
        node.states = control
            .states
            .iter()
            .map(|state| (*state).to_owned())
            .chain(control.formula.iter().map(|it| format!("formula={it}")))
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
