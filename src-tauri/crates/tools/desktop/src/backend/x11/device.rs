//! What turns a key, a button or a move into an event.

use std::sync::Arc;

use enigo::{Coordinate, Enigo, Keyboard as _, Mouse as _, Settings};
use x11rb::{
    CURRENT_TIME,
    protocol::{xproto, xtest::ConnectionExt as _},
};

use super::{X11, XResult};
use crate::{backend::press, geometry::Point};

pub enum Device {
    Enigo(Box<Enigo>),
    /// enigo cannot be given a cookie, so the assistant's own desk is sent the events directly.
    Direct(Arc<X11>),
}

impl Device {
    pub fn new(x11: &Arc<X11>) -> XResult<Self> {
        if x11.address.is_private() {
            return Ok(Self::Direct(x11.clone()));
        }
        let settings = Settings {
            x11_display: x11.address.get("DISPLAY").map(Into::into),
            linux_delay: 0,
            ..Settings::default()
        };
        Ok(Self::Enigo(Enigo::new(&settings)?.into()))
    }

    pub fn key(&mut self, keycode: u8, down: bool) -> XResult<()> {
        match self {
            Self::Enigo(enigo) => Ok(enigo.raw(keycode.into(), press(down))?),
            Self::Direct(x11) if down => fake(x11, xproto::KEY_PRESS_EVENT, keycode, None),
            Self::Direct(x11) => fake(x11, xproto::KEY_RELEASE_EVENT, keycode, None),
        }
    }

    /// By X's numbers: 1 to 3 are the buttons, and 4 to 7 the wheel.
    pub fn button(&mut self, number: u8, down: bool) -> XResult<()> {
        use enigo::Button::{Left, Middle, Right, ScrollDown, ScrollLeft, ScrollRight, ScrollUp};
        let all = [
            Left,
            Middle,
            Right,
            ScrollUp,
            ScrollDown,
            ScrollLeft,
            ScrollRight,
        ];
        match self {
            Self::Enigo(enigo) => Ok(enigo.button(all[usize::from(number) - 1], press(down))?),
            Self::Direct(x11) if down => fake(x11, xproto::BUTTON_PRESS_EVENT, number, None),
            Self::Direct(x11) => fake(x11, xproto::BUTTON_RELEASE_EVENT, number, None),
        }
    }

    pub fn move_to(&mut self, to: Point) -> XResult<()> {
        match self {
            Self::Enigo(enigo) => Ok(enigo.move_mouse(to.x, to.y, Coordinate::Abs)?),
            Self::Direct(x11) => fake(x11, xproto::MOTION_NOTIFY_EVENT, 0, Some(to)),
        }
    }
}

fn fake(x11: &X11, kind: u8, detail: u8, at: Option<Point>) -> XResult<()> {
    let (Point { x, y }, root) = (at.unwrap_or_default(), x11.screen.root);
    let (x, y) = (x.try_into()?, y.try_into()?);
    let sent = x11
        .connection
        .xtest_fake_input(kind, detail, CURRENT_TIME, root, x, y, 0)?;
    Ok(sent.check()?)
}
