//! Whether pixels and input really get through, by the word of a test window that receives them.
//!
//! Asking each service whether it is there would be simpler, but a Wayland desktop can accept every
//! request, deliver nothing, and return black.

use std::{sync::Arc, thread, time::Duration};

use deskhand_protocol::{Check, Verdict};
use deskhand_tool::{CancellationToken, ErrorKind, ToolError, counted};
use image::RgbaImage;

use crate::{
    Broker, Result,
    backend::{Backend, Button, Screen},
    blocking,
    broker::{Drive, Seat},
    geometry::{Point, Rect},
    limits, poll,
};

#[cfg(target_os = "linux")]
pub const TITLE: &str = "Deskhand is testing the desktop";
pub const BACKDROP: [u8; 3] = [11, 122, 114];
pub const TARGET_COLOUR: [u8; 3] = [250, 190, 40];
/// From the corner of the window, which fills a monitor.
pub const TARGET: Rect = Rect {
    x: 160,
    y: 200,
    width: 20,
    height: 20,
};
const TEXT: &str = "test";
const CHAT: &str = "doctor";
const OTHERWISE: &str = "Try again with the screen unlocked and your hands off the mouse and keyboard. If it still fails, use the assistant's own desk, or log in to an X11 session.";

pub trait Canvas {
    fn heard(&mut self) -> Result<Heard>;
}

/// What has reached the test window, in its own coordinates.
#[derive(Clone, Copy, Default)]
pub struct Heard {
    pub pointer: Option<Point>,
    pub clicked: Option<Point>,
    pub focused: bool,
    pub keys: usize,
}

impl Broker {
    /// Tests the user's desktop. A window fills a monitor for a moment.
    pub async fn examine(&self, stop: &CancellationToken) -> Vec<Check> {
        examine(self.users_seat(), stop.clone()).await
    }

    /// Starts a desk of the assistant's own, and tests that.
    pub async fn examine_own_desk(&self, stop: &CancellationToken) -> Check {
        let name = "Own desk";
        if !cfg!(target_os = "linux") {
            return Check::skipped(name, "It is offered only on Linux.");
        }
        let desk = match self.desks().start_apart().await {
            Ok(desk) => desk,
            Err(error) => return Check::of(name, Err(error)),
        };
        let checks = examine(desk.seat.clone(), stop.clone()).await;
        desk.close().await;
        let failed = checks
            .into_iter()
            .find(|check| check.verdict == Verdict::Failed);
        let passed = "A private display started, and took a click, keys and a screenshot.";
        Check::of(
            name,
            failed.map_or(Ok(passed.into()), |check| Err(check.detail)),
        )
    }
}

async fn examine(seat: Arc<Seat>, stop: CancellationToken) -> Vec<Check> {
    let examined = blocking(move || {
        let backend = seat.backend()?;
        let monitors = counted(backend.screen.monitors()?.len(), "monitor");
        let outlines = backend.controls.check();
        let mut checks = vec![
            Check::of::<ToolError>(
                "Desktop",
                Ok(format!("{}, with {monitors}.", backend.screen.name())),
            ),
            Check::of(
                "Outlines",
                outlines.map(|()| "The accessibility service answers.".into()),
            ),
        ];
        checks.extend(in_a_window(&seat, &backend, &stop));
        seat.rest(CHAT);
        Ok(checks)
    });
    examined
        .await
        .unwrap_or_else(|error| vec![Check::of("Desktop", Err(error))])
}

fn in_a_window(seat: &Arc<Seat>, backend: &Backend, stop: &CancellationToken) -> [Check; 3] {
    const NAMES: [&str; 3] = ["Screenshots", "Clicking", "Typing"];
    let screen = &*backend.screen;
    // Both first, so that the desktop's questions to the user do not come behind the window.
    let captured = screen.whole().and_then(|whole| screen.capture(whole));
    let mut drive = Drive::on(seat, backend, CHAT, stop);
    // Its window must not cover a question.
    if let Err(error) = &drive
        && matches!(error.kind, ErrorKind::Denied | ErrorKind::Stopped)
    {
        return NAMES.map(|name| Check::of(name, Err(error)));
    }
    let mut canvas = match screen.canvas() {
        Ok(Some(canvas)) => canvas,
        Err(error) => return NAMES.map(|name| Check::of(name, Err(&error))),
        Ok(None) => {
            let untested = |name| match &drive {
                Ok(_) => Check::skipped(
                    name,
                    "It is permitted, but there is no test window on this system.",
                ),
                Err(error) => Check::of(name, Err(error)),
            };
            let captured = captured.map(|_| "The system gave a picture.".into());
            return [
                Check::of(NAMES[0], captured),
                untested(NAMES[1]),
                untested(NAMES[2]),
            ];
        }
    };
    let canvas = &mut *canvas;
    let seen = captured.and_then(|_| see(screen, drive.as_mut().ok(), canvas));
    let (clicked, typed) = match &mut drive {
        Ok(drive) => (click(screen, drive, canvas), write(drive, canvas)),
        Err(error) => (Err(error.clone()), Err(error.clone())),
    };
    [
        Check::of(NAMES[0], seen),
        Check::of(NAMES[1], clicked),
        Check::of(NAMES[2], typed),
    ]
}

/// Where the target would be on each monitor, as the desktop chooses which one the window fills.
fn places(screen: &dyn Screen) -> Result<Vec<Rect>> {
    let monitors = screen.monitors()?.into_iter();
    Ok(monitors
        .map(|monitor| TARGET.moved(monitor.area.x, monitor.area.y))
        .collect())
}

fn see(
    screen: &dyn Screen,
    mut drive: Option<&mut Drive>,
    canvas: &mut dyn Canvas,
) -> Result<String> {
    let (whole, places) = (screen.whole()?, places(screen)?);
    let shows = |picture: &RgbaImage, place: Rect, colour: [u8; 3]| {
        let Point { x, y } = place
            .projected(whole, Rect::of(picture.dimensions()))
            .centre();
        // A monitor's colour profile shifts them a little.
        let near =
            |pixel: &image::Rgba<u8>| (0..3).all(|part| pixel[part].abs_diff(colour[part]) < 48);
        picture
            .get_pixel_checked(x as u32, y as u32)
            .is_some_and(near)
    };
    // Few tries, as some desktops flash at each.
    for pause in [300, 600, 1200, 2400, 4800] {
        canvas.heard()?;
        match (&mut drive, Duration::from_millis(pause)) {
            (Some(drive), pause) => drive.wait(pause)?,
            (None, pause) => thread::sleep(pause),
        }
        canvas.heard()?;
        let picture = screen.capture(whole)?;
        let found = |place: &Rect| {
            shows(&picture, *place, TARGET_COLOUR)
                && shows(&picture, place.moved(TARGET.width, 0), BACKDROP)
        };
        if places.iter().any(found) {
            return Ok("A screenshot showed the test window where it was.".into());
        }
    }
    Err(ToolError::failed(format!(
        "Screenshots do not show the test window. {OTHERWISE}"
    )))
}

fn click(screen: &dyn Screen, drive: &mut Drive, canvas: &mut dyn Canvas) -> Result<String> {
    let on_target = |at: Option<Point>| at.is_some_and(|at| TARGET.contains(at));
    let (places, mut tries) = (places(screen)?, 0);
    // The button goes down only once the window says that the pointer is in it.
    wait_for("The pointer did not reach the test window", || {
        tries += 1;
        if let Some(place) = places.get(tries / 2 % places.len().max(1)) {
            drive.move_to(place.moved((tries % 2) as i32, 0).centre())?;
        }
        drive.wait(Duration::from_millis(100))?;
        Ok(on_target(canvas.heard()?.pointer))
    })?;
    drive.in_test_window(|input| {
        input.button(Button::Left, true)?;
        input.button(Button::Left, false)
    })?;
    wait_for("The click did not arrive", || {
        Ok(on_target(canvas.heard()?.clicked))
    })?;
    Ok(format!("A click hit a target of {} pixels.", TARGET.width))
}

fn write(drive: &mut Drive, canvas: &mut dyn Canvas) -> Result<String> {
    let before = canvas.heard()?.keys;
    for (sent, character) in TEXT.chars().enumerate() {
        wait_for("The test window did not get the keyboard", || {
            Ok(canvas.heard()?.focused)
        })?;
        drive.in_test_window(|input| input.character(character))?;
        wait_for("The keys did not arrive", || {
            Ok(canvas.heard()?.keys > before + sent)
        })?;
    }
    Ok(format!("All {} keys arrived.", TEXT.len()))
}

fn wait_for(otherwise: &str, mut happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let ended = poll(limits::APP_SILENCE, || {
        happened().map(|yes| yes.then_some(())).transpose()
    });
    ended.unwrap_or_else(|| Err(ToolError::failed(format!("{otherwise}. {OTHERWISE}"))))
}

/// The window's pixels, as blue, green, red and a spare byte.
#[cfg(target_os = "linux")]
pub fn paint(width: i32, height: i32) -> Vec<u8> {
    let mut picture = RgbaImage::new(width as u32, height as u32);
    for (area, [red, green, blue]) in [
        (Rect::new(0, 0, width, height), BACKDROP),
        (TARGET, TARGET_COLOUR),
    ] {
        crate::marks::fill(&mut picture, area, image::Rgba([blue, green, red, 255]));
    }
    picture.into_raw()
}
