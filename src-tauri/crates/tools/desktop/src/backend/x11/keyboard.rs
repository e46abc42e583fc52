//! The keyboard, borrowed for one action so that typing is exact under any layout.
//!
//! Caps Lock and a second layout are set aside, and a character that the layout lacks is put on a
//! spare key. An app reads the map only when it gets to the key, so a spare key must keep its
//! meaning until the app has caught up.

use x11rb::{
    connection::Connection,
    protocol::{
        xkb::{self, ConnectionExt as _},
        xproto::{ConnectionExt as _, ModMask},
    },
    rust_connection::RustConnection,
};

use super::XResult;
use crate::keys::Key;

#[derive(Clone, Copy)]
pub struct Stroke {
    pub keycode: u8,
    pub shifted: bool,
}

pub struct Keyboard {
    /// Each key's plain and shifted symbol.
    layout: Vec<(u8, [Key; 2])>,
    spare: Vec<u8>,
    lent: Vec<(u8, Key)>,
    caps_lock: bool,
    group: xkb::Group,
}

impl Keyboard {
    pub fn borrow(x: &RustConnection) -> XResult<Self> {
        x.xkb_use_extension(1, 0)?.reply()?;
        let state = x.xkb_get_state(xkb::ID::USE_CORE_KBD.into())?.reply()?;
        if u16::from(state.base_mods) != 0 {
            return Err(
                "a key such as Shift or Ctrl is being held down; try again when it is released"
                    .into(),
            );
        }
        let (first, last) = (x.setup().min_keycode, x.setup().max_keycode);
        let map = x.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let (mut layout, mut spare) = (Vec::new(), Vec::new());
        for (keycode, symbols) in
            (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()))
        {
            let symbol = |level: usize| Key::new(symbols.get(level).copied().unwrap_or(0));
            // Toolkits take keycode 8 for no key at all.
            if keycode > 8 && symbols.iter().all(|symbol| *symbol == 0) {
                spare.push(keycode);
            } else {
                layout.push((keycode, [symbol(0), symbol(1)]));
            }
        }
        let caps_lock = state.locked_mods.contains(ModMask::LOCK);
        set_locks(x, false, xkb::Group::M1)?;
        Ok(Self {
            layout,
            spare,
            lent: Vec::new(),
            caps_lock,
            group: state.locked_group,
        })
    }

    pub fn find(&self, key: Key) -> Option<Stroke> {
        let on_level = |level: usize| {
            let (keycode, _) = self
                .layout
                .iter()
                .find(|(_, symbols)| symbols[level] == key)?;
            Some(Stroke {
                keycode: *keycode,
                shifted: level == 1,
            })
        };
        // On the keypad, Num Lock decides what a key means.
        let in_layout = || {
            on_level(0)
                .or_else(|| on_level(1))
                .filter(|_| !key.is_keypad_key())
        };
        let lent = self.lent.iter().find(|(_, lent)| *lent == key);
        lent.map(|(keycode, _)| Stroke {
            keycode: *keycode,
            shifted: false,
        })
        .or_else(in_layout)
    }

    pub fn is_full(&self) -> bool {
        self.spare.is_empty()
    }

    pub fn lend(&mut self, x: &RustConnection, key: Key) -> XResult<Stroke> {
        let keycode = self
            .spare
            .pop()
            .ok_or("the keyboard layout has no spare key")?;
        self.lent.push((keycode, key));
        x.change_keyboard_mapping(1, keycode, 2, &[key.raw(); 2])?
            .check()?;
        Ok(Stroke {
            keycode,
            shifted: false,
        })
    }

    /// Only after the app has caught up.
    pub fn take_back(&mut self, x: &RustConnection) -> XResult<()> {
        for (keycode, _) in self.lent.drain(..) {
            self.spare.push(keycode);
            x.change_keyboard_mapping(1, keycode, 2, &[0; 2])?.check()?;
        }
        Ok(())
    }

    pub fn has_lent(&self) -> bool {
        !self.lent.is_empty()
    }

    pub fn give_back(mut self, x: &RustConnection) -> XResult<()> {
        self.take_back(x)?;
        let now = x.xkb_get_state(xkb::ID::USE_CORE_KBD.into())?.reply()?;
        // Pressing Caps Lock was perhaps the whole point of the action.
        set_locks(
            x,
            self.caps_lock != now.locked_mods.contains(ModMask::LOCK),
            self.group,
        )
    }
}

fn set_locks(x: &RustConnection, caps_lock: bool, group: xkb::Group) -> XResult<()> {
    let none = ModMask::from(0u16);
    let locked = if caps_lock { ModMask::LOCK } else { none };
    let keyboard = xkb::ID::USE_CORE_KBD.into();
    Ok(
        x.xkb_latch_lock_state(keyboard, ModMask::LOCK, locked, true, group, none, false, 0)?
            .check()?,
    )
}
