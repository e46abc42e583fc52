//! Hears the user's own input, and apps' answers to pings.
//!
//! Input is told apart by counting what we send, not by its device: a user who comes in over VNC
//! uses the same test device as we do.

use std::{
    collections::HashMap,
    sync::{Arc, Condvar, Mutex, PoisonError},
    thread,
    time::Duration,
};

use deskhand_tool::lock;
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xinput::{self, ConnectionExt as _, XIEventMask},
        xproto::{ChangeWindowAttributesAux, ConnectionExt as _, EventMask},
    },
    rust_connection::RustConnection,
};

use super::{X11, XResult, open};
use crate::{broker::Person, keys::Key};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sent {
    Key(u32),
    Button(u32),
    Motion,
}

#[derive(Default)]
pub struct Listener {
    unheard: Mutex<HashMap<Sent, u32>>,
    pong: Mutex<u32>,
    ponged: Condvar,
}

impl Listener {
    /// Its thread ends with the display, or at the first event after the listener is dropped.
    pub fn start(x11: &X11, person: Arc<Person>) -> XResult<Arc<Self>> {
        let (x, screen) = open(&x11.address)?;
        x.xinput_xi_query_version(2, 2)?.reply()?;
        let raw =
            XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_BUTTON_PRESS | XIEventMask::RAW_MOTION;
        let masks = [xinput::EventMask {
            deviceid: xinput::Device::ALL_MASTER.into(),
            mask: vec![raw],
        }];
        x.xinput_xi_select_events(screen.root, &masks)?.check()?;
        // GTK sends its answers to the one, and Qt to the other.
        let pongs = ChangeWindowAttributesAux::new()
            .event_mask(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY);
        x.change_window_attributes(screen.root, &pongs)?.check()?;

        let (listener, ping) = (Arc::<Self>::default(), x11.atoms._NET_WM_PING);
        let weak = Arc::downgrade(&listener);
        thread::Builder::new()
            .name("x11 listener".into())
            .spawn(move || {
                while let (Ok(event), Some(listener)) = (x.wait_for_event(), weak.upgrade()) {
                    match event {
                        Event::XinputRawKeyPress(key)
                            if !listener.was_ours(Sent::Key(key.detail)) =>
                        {
                            person.pressed(is_escape(&x, key.detail as u8));
                        }
                        Event::XinputRawButtonPress(button)
                            if !listener.was_ours(Sent::Button(button.detail)) =>
                        {
                            person.pressed(false);
                        }
                        Event::XinputRawMotion(_) if !listener.was_ours(Sent::Motion) => {
                            person.moved()
                        }
                        Event::ClientMessage(message) if message.data.as_data32()[0] == ping => {
                            *lock(&listener.pong) = message.data.as_data32()[1];
                            listener.ponged.notify_all();
                        }
                        _ => {}
                    }
                }
            })?;
        Ok(listener)
    }

    pub fn expect(&self, sent: Sent) {
        *lock(&self.unheard).entry(sent).or_default() += 1;
    }

    pub fn await_pong(&self, ping: u32, patience: Duration) -> bool {
        let waited = self
            .ponged
            .wait_timeout_while(lock(&self.pong), patience, |pong| *pong != ping);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    fn was_ours(&self, heard: Sent) -> bool {
        let mut unheard = lock(&self.unheard);
        let count = unheard.get_mut(&heard).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    }
}

/// Asked each time, as the user may have put Escape on another key.
fn is_escape(x: &RustConnection, keycode: u8) -> bool {
    let mapping = x
        .get_keyboard_mapping(keycode, 1)
        .ok()
        .and_then(|cookie| cookie.reply().ok());
    mapping.is_some_and(|mapping| mapping.keysyms.first() == Some(&Key::Escape.raw()))
}
