//! The doctor's test window.

use x11rb::{
    COPY_DEPTH_FROM_PARENT, COPY_FROM_PARENT, CURRENT_TIME,
    connection::Connection,
    protocol::{
        Event,
        xproto::{ConnectionExt as _, CreateWindowAux, EventMask, InputFocus, WindowClass},
    },
    rust_connection::RustConnection,
};

use super::{X11, XResult, open};
use crate::{
    Result,
    backend::Doing,
    doctor::{self, Canvas, Heard},
    geometry::{Point, Rect},
};

pub struct Sheet {
    x: RustConnection,
    window: u32,
    had_focus: u32,
    heard: Heard,
}

impl Sheet {
    /// Over the first monitor, whatever the window manager would do with it.
    pub fn open(x11: &X11) -> XResult<Self> {
        let (x, screen) = open(&x11.address)?;
        let show = |parent: u32, area: Rect, [red, green, blue]: [u8; 3], events| -> XResult<u32> {
            let [red, green, blue] = [red, green, blue].map(|part| u16::from(part) * 257);
            let colour = x
                .alloc_color(screen.default_colormap, red, green, blue)?
                .reply()?;
            let look = CreateWindowAux::new()
                .override_redirect(1)
                .background_pixel(colour.pixel);
            let window = x.generate_id()?;
            x.create_window(
                COPY_DEPTH_FROM_PARENT,
                window,
                parent,
                area.x.try_into()?,
                area.y.try_into()?,
                area.width.try_into()?,
                area.height.try_into()?,
                0,
                WindowClass::INPUT_OUTPUT,
                COPY_FROM_PARENT,
                &look.event_mask(events),
            )?;
            x.map_window(window)?.check()?;
            Ok(window)
        };
        let monitor = x11
            .list_monitors()?
            .first()
            .ok_or("there is no monitor")?
            .area;
        let events = EventMask::POINTER_MOTION | EventMask::BUTTON_PRESS | EventMask::KEY_PRESS;
        let window = show(screen.root, monitor, doctor::BACKDROP, events)?;
        show(
            window,
            doctor::TARGET,
            doctor::TARGET_COLOUR,
            EventMask::NO_EVENT,
        )?;
        let had_focus = x.get_input_focus()?.reply()?.focus;
        x.set_input_focus(InputFocus::PARENT, window, CURRENT_TIME)?
            .check()?;
        Ok(Self {
            x,
            window,
            had_focus,
            heard: Heard::default(),
        })
    }

    fn keep_up(&mut self) -> XResult<()> {
        self.heard.focused = self.x.get_input_focus()?.reply()?.focus == self.window;
        let at = |x: i16, y: i16| {
            Some(Point {
                x: x.into(),
                y: y.into(),
            })
        };
        while let Some(event) = self.x.poll_for_event()? {
            match event {
                Event::MotionNotify(moved) => self.heard.pointer = at(moved.event_x, moved.event_y),
                Event::ButtonPress(press) => self.heard.clicked = at(press.event_x, press.event_y),
                Event::KeyPress(_) => self.heard.keys += 1,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Canvas for Sheet {
    fn heard(&mut self) -> Result<Heard> {
        self.keep_up().doing("keep the test window open")?;
        Ok(self.heard)
    }
}

impl Drop for Sheet {
    fn drop(&mut self) {
        let given = self
            .x
            .set_input_focus(InputFocus::POINTER_ROOT, self.had_focus, CURRENT_TIME);
        let _ = given.map(|cookie| cookie.check());
    }
}
