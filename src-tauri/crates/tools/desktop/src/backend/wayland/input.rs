//! A virtual pointer and keyboard.
//!
//! enigo's would also send each event to Xwayland, and reaches only the first monitor.

use std::{
    io::Write,
    os::fd::AsFd,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use wayland_client::{
    delegate_noop,
    protocol::{
        wl_pointer::{Axis, AxisSource, ButtonState},
        wl_seat::WlSeat,
    },
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
};

use super::{
    WResult, Wayland,
    keymap::{Keymap, modifier},
    session::{Session, State, shared_file},
};
use crate::{
    Result,
    backend::{Button, Direction, Doing, Input, Screen},
    geometry::Point,
    keys::Key,
};

pub struct Devices {
    wayland: Arc<Wayland>,
    session: Session,
    pointer: ZwlrVirtualPointerV1,
    keyboard: ZwpVirtualKeyboardV1,
    keymap: Keymap,
    modifiers: u32,
    started: Instant,
    lost: bool,
}

impl Devices {
    pub fn new(wayland: Arc<Wayland>) -> WResult<Self> {
        let session = Session::open(&wayland.address)?;
        let (seat, handle): (WlSeat, _) = (session.bind(1)?, session.queue.handle());
        let pointer = session
            .bind::<ZwlrVirtualPointerManagerV1>(1)?
            .create_virtual_pointer(Some(&seat), &handle, ());
        let keyboard = session
            .bind::<ZwpVirtualKeyboardManagerV1>(1)?
            .create_virtual_keyboard(&seat, &handle, ());
        let mut devices = Self {
            wayland,
            session,
            pointer,
            keyboard,
            keymap: Keymap::new(),
            modifiers: 0,
            started: Instant::now(),
            lost: false,
        };
        devices.send_keymap()?;
        // On a seat that had no devices, apps must first hear of these and ask for their events.
        thread::sleep(Duration::from_millis(400));
        Ok(devices)
    }

    fn send_keymap(&mut self) -> WResult<()> {
        let (mut file, text) = (shared_file()?, self.keymap.text());
        file.write_all(text.as_bytes())?;
        self.keyboard.keymap(1, file.as_fd(), text.len() as u32);
        // A new layout makes apps forget the modifiers, and sway tells them only of a change.
        self.keyboard.modifiers(0, 0, 0, 0);
        self.keyboard.modifiers(self.modifiers, 0, 0, 0);
        self.session.sync()
    }

    fn now(&self) -> u32 {
        self.started.elapsed().as_millis() as u32
    }

    fn flush(&mut self) -> Result<()> {
        let sent = self.session.sync();
        self.lost |= sent.is_err();
        sent.doing("send input to the compositor")
    }
}

impl Input for Devices {
    fn move_to(&mut self, point: Point) -> Result<()> {
        let whole = self.wayland.whole()?;
        // In halves, to reach the middle of a unit and not its edge.
        let (x, y) = (2 * (point.x - whole.x) + 1, 2 * (point.y - whole.y) + 1);
        self.pointer.motion_absolute(
            self.now(),
            x as u32,
            y as u32,
            2 * whole.width as u32,
            2 * whole.height as u32,
        );
        self.pointer.frame();
        self.flush()
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let state = if down {
            ButtonState::Pressed
        } else {
            ButtonState::Released
        };
        self.pointer
            .button(self.now(), 0x110 + button as u32, state);
        self.pointer.frame();
        self.flush()
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let (axis, notch) = direction.axis_and_notch();
        let axis = [Axis::VerticalScroll, Axis::HorizontalScroll][axis as usize];
        self.pointer
            .axis_discrete(self.now(), axis, f64::from(15 * notch), notch);
        self.pointer.axis_source(AxisSource::Wheel);
        self.pointer.frame();
        self.flush()
    }

    fn key(&mut self, key: Key, down: bool) -> Result<()> {
        let code = match self.keymap.find(key) {
            Some(code) => code,
            None => {
                let code = self.keymap.add(key);
                self.send_keymap().doing("send the keyboard's layout")?;
                code
            }
        };
        self.keyboard.key(self.now(), code, down.into());
        if modifier(key) != 0 {
            self.modifiers = if down {
                self.modifiers | modifier(key)
            } else {
                self.modifiers & !modifier(key)
            };
            self.keyboard.modifiers(self.modifiers, 0, 0, 0);
        }
        self.flush()
    }

    fn is_lost(&self) -> bool {
        self.lost
    }
}

delegate_noop!(State: ZwlrVirtualPointerManagerV1);
delegate_noop!(State: ZwlrVirtualPointerV1);
delegate_noop!(State: ZwpVirtualKeyboardManagerV1);
delegate_noop!(State: ZwpVirtualKeyboardV1);
