//! The course of every action: look, act, let the app settle, look again.

use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_outline::Trace;
use deskhand_tool::{CancellationToken, Output, ToolError};
use image::RgbaImage;

use crate::{
    Result,
    backend::{self, Button, Kind, Window},
    broker::Drive,
    geometry::Point,
    keys::Key,
    memory::Known,
    pictures::difference,
    process,
    reading::{Pixels, Reading},
    report::{self, Scene},
    stage::Stage,
    target::{Aim, Spot},
};

/// How long an app gets to show any reaction, to keep still after one, and in all.
const REACTION: Duration = Duration::from_millis(600);
const STILL: Duration = Duration::from_millis(150);
const SETTLING: Duration = Duration::from_millis(2500);
/// For an app that is still computing, or has yet to show the dialog that a menu promised.
const WORKING: Duration = Duration::from_secs(8);
/// LibreOffice brings its toolbars up to date 300 ms after the last input.
const STILL_IN_LIBREOFFICE: Duration = Duration::from_millis(450);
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
        Self::with(stage, drive, window)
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
        self.before.pixels = pixels(self.stage, &self.window);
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

    /// Until another window of the app has opened, or something else in it has come to show.
    pub fn await_dialog(&mut self) {
        let started = Instant::now();
        let ordinary = |all: &[Window]| all.iter().filter(|it| it.is_ordinary()).count();
        while self.drive.catch_up() && started.elapsed() < WORKING {
            let now = self.stage.screen().windows().unwrap_or_default();
            let is_idle = started.elapsed() > REACTION && {
                thread::sleep(STILL / 3);
                !process::is_busy(self.window.app.pid)
            };
            if is_idle || ordinary(&now) != ordinary(&self.before.windows) {
                return;
            }
            thread::sleep(STILL / 3);
        }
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
        let (windows, pixels) = self.settle(match self.window.app.name.as_str() {
            "libreoffice" => STILL_IN_LIBREOFFICE,
            _ => STILL,
        });
        let Self {
            stage,
            drive,
            window,
            before,
            targets,
            is_on_canvas,
            ..
        } = self;
        drop(drive);
        stage.note_focus(&windows);
        let of_the_app = || {
            windows
                .iter()
                .filter(|other| other.app.is_same(&window.app) && other.is_ordinary())
        };
        let shown = of_the_app().min_by_key(|other| (!other.focused, other.id != window.id));
        // An app that did not answer a moment ago would only make us wait again.
        let reading = shown
            .filter(|_| before.reading.is_some())
            .and_then(|shown| read_app(stage, shown, &windows).ok());
        let shown = shown.cloned();
        let after = Scene {
            windows,
            pixels,
            reading,
        };
        let (mut output, needs_picture) = report::changes(stage, did, &window, &before, &after)?;
        if let Some(shown) = shown.filter(|_| needs_picture || is_on_canvas) {
            stage.show(&mut output, &shown, &after.windows);
        }
        if let Some(old) = &before.reading {
            let mut trace = Trace::aimed_at(targets, &old.outline);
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

    fn settle(&mut self, still: Duration) -> (Vec<Window>, Option<RgbaImage>) {
        let differ = |a: &Option<RgbaImage>, b: &Option<RgbaImage>| {
            a.as_ref()
                .zip(b.as_ref())
                .is_some_and(|(a, b)| difference(a, b).is_some())
        };
        let mut last = (self.before.windows.clone(), self.before.pixels.clone());
        let (mut started, mut changed) = (None, None);
        // Without pixels, the outline tells when the app has come to rest.
        let blind = !self.stage.screen().knows_places();
        let mut outline = self.reading().map(|reading| reading.outline.to_string());
        let mut worked = None;
        loop {
            // Before the ping, which wakes it.
            if started.is_some() && process::is_busy(self.window.app.pid) {
                worked = Some(Instant::now());
            }
            let may_wait = self.drive.catch_up();
            let (started, looked) = (*started.get_or_insert_with(Instant::now), Instant::now());
            let now = (
                self.stage.screen().windows().unwrap_or_default(),
                pixels(self.stage, &self.window),
            );
            let reworded = blind && {
                let reading = read_app(self.stage, &self.window, &now.0).ok();
                let text = reading.map(|reading| reading.outline.to_string());
                std::mem::replace(&mut outline, text) != outline
            };
            if now.0 != last.0 || reworded || differ(&now.1, &last.1) {
                changed = Some(Instant::now());
            }
            let since = |at| looked.saturating_duration_since(at);
            let settled = changed.map_or(looked - started > REACTION, |at| since(at) > still);
            // What long work ends in has yet to be drawn, and framed by the window manager.
            let rest = |at| {
                if at > started + REACTION {
                    REACTION
                } else {
                    STILL
                }
            };
            let is_working =
                worked.is_some_and(|at| since(at) < rest(at)) && since(started) < WORKING;
            // An animation keeps an app busy for good, and shows that it is not stuck.
            let is_animated = since(started) > SETTLING && !settled;
            if (settled && !is_working) || !may_wait || is_animated {
                return now;
            }
            last = now;
            thread::sleep(STILL / 3);
        }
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
    ToolError::not_found(format!(
        "The target, {}, is gone, disabled or out of view, so nothing was done to it. Call desktop_snapshot.",
        spot.label()
    ))
}
