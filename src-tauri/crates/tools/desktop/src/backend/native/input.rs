//! Input through enigo.

use deskhand_tool::ToolError;
use enigo::{Axis, Coordinate, Enigo, Key as Named, Keyboard, Mouse, Settings};

use super::not_permitted;
use crate::{
    Result,
    backend::{Button, Direction, Doing, Input, press},
    geometry::Point,
    keys::Key,
};

const FUNCTION_KEYS: [Named; 12] = [
    Named::F1,
    Named::F2,
    Named::F3,
    Named::F4,
    Named::F5,
    Named::F6,
    Named::F7,
    Named::F8,
    Named::F9,
    Named::F10,
    Named::F11,
    Named::F12,
];

pub struct Devices(Enigo);

impl Devices {
    /// On macOS this brings up the system's request for permission.
    pub fn new() -> Result<Self> {
        Enigo::new(&Settings::default())
            .map(Self)
            .map_err(not_permitted)
    }
}

pub fn pointer() -> Option<Point> {
    let quietly = Settings {
        open_prompt_to_get_permissions: false,
        ..Settings::default()
    };
    let (x, y) = Enigo::new(&quietly).ok()?.location().ok()?;
    Some(Point { x, y })
}

impl Input for Devices {
    fn move_to(&mut self, point: Point) -> Result<()> {
        self.0
            .move_mouse(point.x, point.y, Coordinate::Abs)
            .doing("move the pointer")?;
        // The move is posted, and must have happened before anyone asks where the pointer is.
        self.catch_up();
        Ok(())
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let button = match button {
            Button::Left => enigo::Button::Left,
            Button::Right => enigo::Button::Right,
            Button::Middle => enigo::Button::Middle,
        };
        self.0.button(button, press(down)).doing("click")
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let (notches, axis) = match direction {
            Direction::Up => (-1, Axis::Vertical),
            Direction::Down => (1, Axis::Vertical),
            Direction::Left => (-1, Axis::Horizontal),
            Direction::Right => (1, Axis::Horizontal),
        };
        self.0.scroll(notches, axis).doing("scroll")
    }

    fn key(&mut self, key: Key, down: bool) -> Result<()> {
        let named = named(key).ok_or_else(|| {
            ToolError::invalid(format!("This system has no key {key:?}. Use another."))
        })?;
        self.0.key(named, press(down)).doing("press the key")
    }

    fn character(&mut self, character: char) -> Result<()> {
        self.0.text(&character.to_string()).doing("type")
    }
}

fn named(key: Key) -> Option<Named> {
    Some(match key {
        Key::Control_L | Key::Control_R => Named::Control,
        Key::Shift_L | Key::Shift_R => Named::Shift,
        Key::Alt_L | Key::Alt_R => Named::Alt,
        Key::Super_L | Key::Super_R => Named::Meta,
        Key::Return | Key::KP_Enter => Named::Return,
        Key::Tab => Named::Tab,
        Key::space => Named::Space,
        Key::Escape => Named::Escape,
        Key::BackSpace => Named::Backspace,
        Key::Delete => Named::Delete,
        Key::Home => Named::Home,
        Key::End => Named::End,
        Key::Page_Up => Named::PageUp,
        Key::Page_Down => Named::PageDown,
        Key::Up => Named::UpArrow,
        Key::Down => Named::DownArrow,
        Key::Left => Named::LeftArrow,
        Key::Right => Named::RightArrow,
        Key::Caps_Lock => Named::CapsLock,
        #[cfg(not(target_os = "macos"))]
        Key::Insert => Named::Insert,
        _ if key.is_function_key() => *FUNCTION_KEYS.get((key.raw() - Key::F1.raw()) as usize)?,
        _ => Named::Unicode(key.key_char()?),
    })
}
