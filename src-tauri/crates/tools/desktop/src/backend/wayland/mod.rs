//! Wayland on sway: the wlroots protocols for pixels and input, and sway itself for the windows.
//!
//! No protocol tells a client which window is where. Sway's socket does, which the portals cannot.

mod canvas;
mod capture;
mod indicator;
mod input;
mod keymap;
mod session;
mod sway;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

pub use canvas::canvas;
use deskhand_tool::{ToolError, lock};
use image::RgbaImage;
use indicator::Indicator;
use session::Session;
use sway::Sway;

use super::{Canvas, Doing, Input, Monitor, Screen, Window};
use crate::{
    Address, Result,
    broker::Person,
    geometry::{Point, Rect},
};

type WResult<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Wayland {
    address: Address,
    sway: Sway,
    indicator: Mutex<Option<Indicator>>,
    hears_stop_key: AtomicBool,
}

impl Wayland {
    pub fn connect(address: &Address) -> Result<Self> {
        let sway = Sway::new(address.get("SWAYSOCK").unwrap_or_default());
        sway.windows().map_err(refused)?;
        Session::open(address).map_err(refused)?;
        Ok(Self {
            address: address.clone(),
            sway,
            indicator: Mutex::default(),
            hears_stop_key: AtomicBool::default(),
        })
    }
}

pub fn refused(why: impl std::fmt::Display) -> ToolError {
    ToolError::unavailable(format!(
        "Deskhand cannot see or operate this Wayland desktop ({why}). Start it from within the session, or use the assistant's own desk."
    ))
}

pub fn monitors(address: &Address) -> WResult<Vec<Monitor>> {
    let outputs = Session::open(address)?.state.outputs.into_iter();
    let monitor = |output: session::Output| Monitor {
        name: output.name,
        area: output.area,
    };
    Ok(outputs.map(monitor).collect())
}

/// A compositor that cannot or will not show the screen often gives black, and no error.
pub fn refuse_blank(picture: &RgbaImage) -> WResult<()> {
    match picture
        .as_chunks::<4>()
        .0
        .iter()
        .all(|pixel| matches!(pixel, [0, 0, 0, _]))
    {
        true => Err("the picture is empty; the screen may be locked or asleep".into()),
        false => Ok(()),
    }
}

impl Screen for Wayland {
    fn name(&self) -> &'static str {
        "Wayland, on sway"
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        monitors(&self.address).doing("list the monitors")
    }

    fn canvas(&self) -> Result<Option<Box<dyn Canvas>>> {
        canvas(&self.address).map(Some)
    }

    fn windows(&self) -> Result<Vec<Window>> {
        self.sway.windows().doing("list the windows")
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        let windows = self.windows()?;
        // Launchers and lockers are in no list. They show only in that no window has the focus.
        let unobstructed = windows.iter().any(|window| window.focused);
        Ok(windows
            .into_iter()
            .find(|window| unobstructed && window.visible && window.frame.contains(point)))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        self.sway.focus(window.id).doing("focus the window")
    }

    fn capture(&self, area: Rect) -> Result<RgbaImage> {
        let captured = Session::open(&self.address).and_then(|mut session| session.capture(area));
        let picture = captured.doing("capture the screen")?;
        // A part of the screen may well be black.
        if area == self.whole()? {
            refuse_blank(&picture).doing("capture the screen")?;
        }
        Ok(picture)
    }

    fn pointer(&self) -> Option<Point> {
        None
    }

    fn indicate(&self, on: bool) {
        let mut indicator = lock(&self.indicator);
        if !on {
            *indicator = None;
        } else if indicator.is_none() && self.sway.bind_stop_key().is_ok() {
            *indicator = Indicator::show(&self.address).ok();
        }
    }

    fn input(self: Arc<Self>, person: Arc<Person>) -> Result<Box<dyn Input>> {
        if !self.hears_stop_key.load(Ordering::Relaxed) {
            let stop = move || person.pressed(true);
            self.sway
                .on_stop_key(stop)
                .doing("listen for the stop key")?;
            self.hears_stop_key.store(true, Ordering::Relaxed);
        }
        Ok(Box::new(
            input::Devices::new(self).doing("send input to the compositor")?,
        ))
    }
}
