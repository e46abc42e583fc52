//! The course of every action: look, act, let the app settle, look again.

mod reloading;
mod settling;

use std::time::Duration;

use deskhand_outline::{Line, Node, Trace};
use deskhand_tool::{CancellationToken, Output, ToolError};
use image::RgbaImage;
use settling::{REACTION, STILL};

use crate::{
    Result,
    backend::{self, Button, Kind, Window},
    broker::Drive,
    geometry::Point,
    keys::Key,
    memory::Known,
    process,
    reading::{Pixels, Reading},
    report::{self, Scene},
    stage::Stage,
    target::{Aim, Spot},
};

/// More presses of Tab than any window has controls to stop at.
const MOST_TABS: usize = 80;

pub struct Action<'a> {
    pub stage: &'a Stage,
    pub drive: Drive<'a>,
    pub window: Window,
    before: Scene,
    /// A later reading than the one before the action.
    latest: Option<Reading>,
    /// What it acts on, for a routine to find it by.
    targets: Vec<Option<u32>>,
    /// It acts where the outline is blind.
    is_on_canvas: bool,
    has_pointed: bool,
    /// The app's helpers that were running, or have been waited for.
    helpers: Vec<u32>,
    /// The tool has seen a change that no longer shows.
    pub has_changed: bool,
}

impl<'a> Action<'a> {
    /// Brings the window to the front first.
    pub fn start(stage: &'a Stage, window: &Window, stop: &'a CancellationToken) -> Result<Self> {
        let mut drive = Drive::start(stage, stop)?;
        let now = stage.window_now(window)?;
        if now.is_ordinary() && !now.focused {
            // Some windows take clicks and never the focus. Keys check for themselves.
            let _ = drive.focus(&now);
            drive.catch_up();
        }
        let mut action = Self::with(stage, drive, window)?;
        action.begin_with_true_names()?;
        Ok(action)
    }

    /// Leaves the windows as they are, as a drag that is under way needs.
    pub fn start_in_place(
        stage: &'a Stage,
        window: &Window,
        stop: &'a CancellationToken,
    ) -> Result<Self> {
        Self::with(stage, Drive::start(stage, stop)?, window)
    }

    fn with(stage: &'a Stage, drive: Drive<'a>, window: &Window) -> Result<Self> {
        let (window, windows) = (stage.window_now(window)?, stage.screen().windows()?);
        if window.id != 0 {
            stage.note_work_in(&window.app);
        }
        let before = Scene {
            reading: read_app(stage, &window, &windows).ok(),
            pixels: pixels(stage, &window),
            windows,
        };
        Ok(Self {
            stage,
            drive,
            has_pointed: false,
            helpers: process::helpers(window.app.pid),
            has_changed: false,
            window,
            before,
            latest: None,
            targets: Vec::new(),
            is_on_canvas: false,
        })
    }

    /// Notes a target. A point stands for the smallest control that it is in.
    pub fn aim_at(&mut self, spot: &Spot) {
        let reference = match &spot.aim {
            Aim::Control(known) => Some(known.reference),
            Aim::Place(..) => spot.bounds().and_then(|it| self.control_at(it.centre())),
        };
        self.targets.push(reference);
        let controls = self.reading().map_or(&[][..], |it| &it.controls);
        let canvases = controls
            .iter()
            .filter(|it| it.control.role == "canvas" && it.window == spot.window.id);
        let mut canvases = canvases.filter_map(|it| it.control.bounds.zip(spot.bounds()));
        self.is_on_canvas |= canvases.any(|(canvas, own)| canvas.contains(own.centre()));
    }

    pub fn aim_at_ref(&mut self, reference: Option<u32>) {
        self.targets.push(reference);
    }

    fn control_at(&self, point: Point) -> Option<u32> {
        let sized = self.reading()?.controls.iter().filter_map(|known| {
            let bounds = known.control.bounds.filter(|it| it.contains(point))?;
            let (wide, high) = (bounds.right() - bounds.x, bounds.bottom() - bounds.y);
            Some((i64::from(wide) * i64::from(high), known))
        });
        let (_, known) = sized.min_by_key(|(area, _)| *area)?;
        // In anything else, where the point lies is part of what was meant.
        let is_whole = !known.control.name.is_empty()
            && !known.control.has("multiline")
            && !matches!(known.control.role, "canvas" | "paragraph" | "shape");
        is_whole.then_some(known.reference)
    }

    /// The control as it was at the latest look, unless it no longer showed.
    pub fn control(&self, planned: &Known) -> Result<Option<Known>> {
        self.reading()
            .map_or(Ok(None), |reading| same_control(reading, planned))
    }

    pub fn reading(&self) -> Option<&Reading> {
        self.latest.as_ref().or(self.before.reading.as_ref())
    }

    /// Between the steps of an action. Gives the controls that have come since the last look.
    pub fn look_again(&mut self) -> Result<Vec<Known>> {
        let (windows, _) = self.settle(STILL);
        let now = read_app(self.stage, &self.window, &windows)?;
        let is_new = |known: &&Known| {
            self.reading()
                .is_none_or(|old| old.find(known.reference).is_none())
        };
        let new = now.controls.iter().filter(is_new).cloned().collect();
        self.latest = Some(now);
        Ok(new)
    }

    /// Where the spot is now, if it is in view.
    pub fn locate(&self, spot: &Spot) -> Result<Option<Point>> {
        let window = self.stage.window_now(&spot.window)?;
        let planned = match &spot.aim {
            Aim::Place(inside, _) => {
                return Ok(Some(Point {
                    x: window.frame.x + inside.x,
                    y: window.frame.y + inside.y,
                }));
            }
            Aim::Control(planned) => planned,
        };
        let now = match self.control(planned)? {
            None if window.id != self.window.id => same_control(
                &read_app(self.stage, &window, &self.before.windows)?,
                planned,
            )?,
            found => found,
        };
        let bounds = now.and_then(|known| known.control.bounds);
        let whole = self.stage.whole()?;
        Ok(bounds
            .and_then(|bounds| bounds.intersection(whole))
            .map(|bounds| bounds.centre()))
    }

    /// Puts the pointer on the spot. What the mere hovering changes does not count as a reaction.
    pub fn point_at(&mut self, spot: &Spot) -> Result<Point> {
        let point = self.locate(spot)?.ok_or_else(|| self.unplaced(spot))?;
        self.uncover(point)?;
        self.drive.move_to(point)?;
        self.drive.catch_up();
        if !std::mem::replace(&mut self.has_pointed, true) {
            self.before.pixels = pixels(self.stage, &self.window);
        }
        Ok(point)
    }

    /// Why [`Self::locate`] found nothing.
    pub fn unplaced(&self, spot: &Spot) -> ToolError {
        match self.stage.screen().knows_places() {
            true => out_of_view(spot),
            false => ToolError::unavailable(
                "This desktop does not tell where controls are, so a ref can only be clicked once, with the left button. Use keys, or call own_desk.",
            ),
        }
    }

    /// A window can have the focus and still lie under another.
    pub fn uncover(&mut self, point: Point) -> Result<()> {
        if self.drive.verify_under(point, &self.window).is_err() && self.window.is_ordinary() {
            self.drive.focus(&self.window)?;
            crate::poll(REACTION, || {
                self.drive.verify_under(point, &self.window).ok()
            });
        }
        self.drive.verify_under(point, &self.window)
    }

    /// With the pointer wherever the control is in view, since apps treat that most faithfully.
    pub fn click(&mut self, spot: &Spot, button: Button, count: u8) -> Result<()> {
        if let Some(cell) = spot.known().filter(|it| it.control.in_sheet)
            && self.locate(spot)?.is_none()
        {
            let now = self.go_to(cell)?;
            if (button, count) == (Button::Left, 1) {
                return Ok(());
            }
            let point = self.point_at(&Spot::of(&now, &self.window))?;
            return self.drive.click(button, count, point, &self.window);
        }
        if let (Aim::Control(planned), None, Button::Left, 1) =
            (&spot.aim, self.locate(spot)?, button, count)
        {
            // Answering a dialog closes the menu that the item was seen in.
            let in_menu = planned.control.role.starts_with("menu");
            let known = self
                .control(planned)?
                .or_else(|| in_menu.then(|| (**planned).clone()));
            // Pressing a field would be like Return in it.
            let action = match planned.control.role {
                "textbox" | "spinbutton" => backend::Action::Focus,
                _ => backend::Action::Press,
            };
            let known = known.ok_or_else(|| out_of_view(spot))?;
            if self.drive.act(&known.control, action, &self.window)? {
                return Ok(());
            }
            // Lists go by the arrow keys, and their rows have no keyboard stop of their own.
            let is_row = matches!(known.control.role, "cell" | "listitem" | "treeitem");
            if is_row || !known.control.needs_keys || self.control(planned)?.is_none() {
                return Err(out_of_view(spot));
            }
            self.tab_to(spot, &known)?;
            return match (action, in_menu) {
                (backend::Action::Focus, _) => Ok(()),
                (_, true) => self.press(&[Key::Return]),
                _ => self.press(&[Key::space]),
            };
        }
        let point = self.point_at(spot)?;
        self.drive.click(button, count, point, &self.window)
    }

    pub fn press(&mut self, keys: &[Key]) -> Result<()> {
        self.drive.chord(keys, Duration::ZERO, &self.window)
    }

    /// For GTK 4, which lets no other program move its focus.
    fn tab_to(&mut self, spot: &Spot, wanted: &Known) -> Result<()> {
        let controls = &self.stage.backend.controls;
        let all = self.reading().map_or(&[][..], |it| &it.controls).iter();
        // In these, Tab would be typed.
        let editors = all.map(|it| it.control.clone()).filter(|it| {
            it.takes_text() && (it.has("multiline") || it.role == "paragraph")
                || it.role == "terminal"
        });
        let editors: Vec<_> = editors.collect();
        let in_menu = wanted.control.role.starts_with("menuitem");
        for _ in 0..MOST_TABS {
            if controls.has_focus(&wanted.control) {
                return Ok(());
            }
            if editors.iter().any(|it| controls.has_focus(it)) {
                break;
            }
            self.press(&[if in_menu { Key::Down } else { Key::Tab }])?;
        }
        Err(ToolError::failed(format!(
            "The target, {}, is out of the pointer's reach, takes no press from another program, and Tab does not lead to it. Scroll to it, or use the app's own keys.",
            spot.label()
        )))
    }

    /// Scrolls to a control as a keyboard's user does: apps show what Tab lands on.
    pub fn bring_into_view(&mut self, spot: &Spot, now: &Known) -> Result<()> {
        if self.stage.screen().knows_places()
            && self.locate(spot)?.is_none()
            && self
                .drive
                .act(&now.control, backend::Action::Focus, &self.window)?
        {
            self.press(&[Key::Shift_L, Key::Tab])?;
            self.tab_to(spot, now)?;
            self.look_again()?;
        }
        Ok(())
    }

    /// Gives the control the keyboard. If it has that already, its caret stays where it is.
    pub fn focus_on(&mut self, spot: &Spot, now: &Known) -> Result<()> {
        let is_field = matches!(now.control.role, "textbox" | "spinbutton" | "terminal");
        if now.control.has("focused")
            || (is_field
                && self
                    .drive
                    .act(&now.control, backend::Action::Focus, &self.window)?)
        {
            return Ok(());
        }
        self.click(spot, Button::Left, 1)?;
        self.drive.catch_up();
        Ok(())
    }

    /// `did` is the card's line. Also gives the window as it reads afterwards.
    pub fn finish(mut self, did: String) -> Result<(Output, Option<Reading>)> {
        let (mut after, mut shown) = self.outcome();
        if let Some((front, reading)) = shown.as_ref().zip(after.reading.as_ref())
            // The action is done, whatever keeps the key from being sent.
            && self.reload(front, &after.windows, reading).unwrap_or(false)
        {
            (after, shown) = self.outcome();
        }
        let Self {
            stage,
            drive,
            window,
            before,
            targets,
            is_on_canvas,
            has_changed,
            ..
        } = self;
        drop(drive);
        stage.note_focus(&after.windows);
        let (mut output, needs_picture) =
            report::changes(stage, did, &window, &before, &after, has_changed)?;
        if let Some(shown) = shown {
            // As when a list has just been left to its pixels.
            let is_blind = |scene: &Scene| {
                scene
                    .reading
                    .as_ref()
                    .is_some_and(|it| it.is_blind_in(shown.id))
            };
            let went_blind = is_blind(&after) && !is_blind(&before);
            stage.show_if(
                needs_picture || is_on_canvas || went_blind,
                &mut output,
                &shown,
            );
        }
        if let Some(old) = &before.reading {
            let mut aimed_in = old.outline.clone();
            // An empty cell has no line of its own.
            let known = targets
                .iter()
                .flatten()
                .filter_map(|it| stage.memory().recall(*it).ok());
            for cell in known.filter(|it| it.control.in_sheet && old.find(it.reference).is_none()) {
                let node = Node::new("cell", cell.control.name).reference(cell.reference);
                aimed_in.lines.push(Line { depth: 1, node });
            }
            let mut trace = Trace::aimed_at(targets, &aimed_in);
            let main = main_of(&window, &before.windows);
            trace.window = Some((main.id, main.title.clone()));
            if let Some(new) = &after.reading {
                trace.note_outcome(&old.outline, &new.outline, false);
            }
            output.trace = Some(trace.into());
        }
        Ok((output, after.reading))
    }

    pub fn report(self, did: String) -> Result<Output> {
        self.finish(did).map(|(output, _)| output)
    }
}

/// With a dialog's main window too, so that closing the dialog does not make all of that look new.
fn read_app(stage: &Stage, window: &Window, open: &[Window]) -> Result<Reading> {
    stage.read(main_of(window, open), open, Pixels::AsBefore)
}

pub fn main_of<'a>(window: &'a Window, open: &'a [Window]) -> &'a Window {
    let mut family = open
        .iter()
        .filter(|other| other.visible && other.app.is_same(&window.app));
    let main = family.find(|other| window.kind != Kind::Main && other.kind == Kind::Main);
    main.unwrap_or(window)
}

fn pixels(stage: &Stage, window: &Window) -> Option<RgbaImage> {
    // The portal's screenshots flash, and could not be cut down to the window anyway.
    let screen = Some(stage.screen()).filter(|screen| screen.knows_places())?;
    let area = window.content.intersection(stage.whole().ok()?)?;
    screen.capture(area).ok()
}

/// Lists reuse their rows, so a control that has another name is another control.
fn same_control(reading: &Reading, planned: &Known) -> Result<Option<Known>> {
    match reading.find(planned.reference) {
        Some(now) if now.label() != planned.label() => Err(ToolError::retryable(format!(
            "e{} was {} and is now {}, so nothing was done. Call desktop_snapshot.",
            planned.reference,
            planned.label(),
            now.label()
        ))),
        now => Ok(now.cloned()),
    }
}

pub fn out_of_view(spot: &Spot) -> ToolError {
    if spot.known().is_some_and(|it| it.control.in_sheet) {
        return ToolError::not_found(format!(
            "The target, {}, is empty, out of view or on another sheet, so the pointer cannot reach it. To select several cells, click a range, as in {{\"name\": \"B2:C9\"}}.",
            spot.label()
        ));
    }
    ToolError::not_found(format!(
        "The target, {}, is gone, disabled or out of view, so nothing was done to it. Call desktop_snapshot.",
        spot.label()
    ))
}
