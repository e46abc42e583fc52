//! Sending input through the test extension.

use std::{collections::HashMap, sync::Arc, thread, time::Duration};

use x11rb::{
    connection::Connection,
    protocol::xproto::{ClientMessageEvent, ConnectionExt as _, EventMask, KeyButMask},
};

use super::{
    X11, XResult,
    device::Device,
    keyboard::{Keyboard, Stroke},
    listener::{Listener, Sent},
};
use crate::{
    Result,
    backend::{Button, Direction, Doing, Input},
    broker::Person,
    geometry::Point,
    keys::Key,
    limits,
};

/// For an app that answers no pings, before a spare key changes its meaning.
const BLIND_WAIT: Duration = Duration::from_millis(150);

pub struct XInput {
    x11: Arc<X11>,
    device: Device,
    listener: Arc<Listener>,
    keyboard: Option<Keyboard>,
    /// The keycodes that went down for each key that is down.
    down: HashMap<Key, Vec<u8>>,
    pings: u32,
    /// The window that let the latest ping go unanswered.
    silent: Option<u32>,
    /// The buttons, as X's mask, whose release the app may not have been sent yet.
    released: u16,
}

impl XInput {
    pub fn new(x11: Arc<X11>, person: Arc<Person>) -> XResult<Self> {
        let device = Device::new(&x11)?;
        let listener = Listener::start(&x11, person)?;
        Ok(Self {
            x11,
            device,
            listener,
            keyboard: None,
            down: HashMap::new(),
            pings: 0,
            silent: None,
            released: 0,
        })
    }

    fn keyboard(&mut self) -> XResult<&mut Keyboard> {
        let keyboard = match self.keyboard.take() {
            Some(keyboard) => keyboard,
            None => {
                // The server shows the layout of the device that was used last, so use ours.
                self.device
                    .key(self.x11.connection.setup().min_keycode, false)?;
                Keyboard::borrow(&self.x11.connection)?
            }
        };
        Ok(self.keyboard.insert(keyboard))
    }

    fn stroke(&mut self, key: Key) -> XResult<Stroke> {
        if let Some(stroke) = self.keyboard()?.find(key) {
            return Ok(stroke);
        }
        let x11 = self.x11.clone();
        if self.keyboard()?.is_full() {
            self.await_app(BLIND_WAIT);
            self.keyboard()?.take_back(&x11.connection)?;
        }
        self.keyboard()?.lend(&x11.connection, key)
    }

    fn press(&mut self, key: Key) -> XResult<()> {
        let stroke = self.stroke(key)?;
        let shift = if stroke.shifted {
            Some(self.stroke(Key::Shift_L)?.keycode)
        } else {
            None
        };
        for keycode in shift.into_iter().chain([stroke.keycode]) {
            if !self.down.values().flatten().any(|down| *down == keycode) {
                self.listener.expect(Sent::Key(keycode.into()));
                self.down.entry(key).or_default().push(keycode);
                self.device.key(keycode, true)?;
            }
        }
        Ok(())
    }

    fn release(&mut self, key: Key) -> XResult<()> {
        for keycode in self.down.remove(&key).unwrap_or_default().into_iter().rev() {
            self.device.key(keycode, false)?;
        }
        Ok(())
    }

    /// An app answers a ping once it has read all that came before.
    fn ping(&mut self) -> XResult<()> {
        let x11 = &self.x11;
        // Nothing reads this connection's events, which would pile up.
        while x11.connection.poll_for_event()?.is_some() {}
        let top = x11.focused_top()?;
        let client = x11.clients()?.get(&top).copied().unwrap_or(top);
        let (protocols, ping) = (x11.atoms.WM_PROTOCOLS, x11.atoms._NET_WM_PING);
        let still_silent =
            self.silent == Some(client) && !self.listener.await_pong(self.pings, Duration::ZERO);
        if still_silent || !x11.numbers(client, protocols)?.contains(&ping) {
            return Err("it answers no pings".into());
        }
        self.pings += 1;
        let message =
            ClientMessageEvent::new(32, client, protocols, [ping, self.pings, client, 0, 0]);
        x11.connection
            .send_event(false, client, EventMask::NO_EVENT, message)?
            .check()?;
        let step = Duration::from_millis(50);
        for _ in 0..limits::APP_SILENCE.as_millis() / step.as_millis() {
            // A window that the keys have closed will never answer.
            if self.listener.await_pong(self.pings, step) || x11.focused_top()? != top {
                self.silent = None;
                return Ok(());
            }
        }
        self.silent = Some(client);
        Ok(())
    }

    /// A window manager holds a click back until it has looked at it, which takes seconds while it
    /// reads a changed layout. Keys and pings would overtake the click. Until then the button is down.
    fn await_click(&mut self) {
        let (x11, released) = (&self.x11, std::mem::take(&mut self.released));
        let buttons = || {
            Some(
                x11.connection
                    .query_pointer(x11.screen.root)
                    .ok()?
                    .reply()
                    .ok()?
                    .mask,
            )
        };
        let is_held = || buttons().is_some_and(|down| u16::from(down) & released != 0);
        crate::poll(limits::APP_SILENCE, || {
            (released == 0 || !is_held()).then_some(())
        });
    }

    fn await_app(&mut self, otherwise: Duration) {
        if self.ping().is_err() {
            thread::sleep(otherwise);
        }
    }
}

impl Input for XInput {
    fn move_to(&mut self, point: Point) -> Result<()> {
        self.listener.expect(Sent::Motion);
        self.device.move_to(point).doing("move the pointer")
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let number = match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        let mask = u16::from(KeyButMask::BUTTON1) << (number - 1);
        if down {
            self.listener.expect(Sent::Button(number.into()));
            self.released &= !mask;
        } else {
            self.released |= mask;
        }
        self.device.button(number, down).doing("click")
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let number = 4 + direction as u8;
        self.listener.expect(Sent::Button(number.into()));
        self.device.button(number, true).doing("scroll")?;
        self.device.button(number, false).doing("scroll")
    }

    fn key(&mut self, key: Key, down: bool) -> Result<()> {
        if down {
            self.press(key)
        } else {
            self.release(key)
        }
        .doing("press the key")
    }

    fn catch_up(&mut self) {
        self.await_click();
        self.await_app(Duration::from_millis(20));
    }

    fn finish(&mut self) {
        if let Some(keyboard) = self.keyboard.take() {
            if keyboard.has_lent() {
                self.await_app(BLIND_WAIT);
            }
            let _ = keyboard.give_back(&self.x11.connection);
        }
    }
}
