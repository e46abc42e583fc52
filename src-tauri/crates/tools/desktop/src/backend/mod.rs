//! What each system provides. Every call blocks, so none is made on an async worker.

#[cfg(target_os = "linux")]
mod atspi;
#[cfg(not(target_os = "linux"))]
mod native;
#[cfg(target_os = "linux")]
mod portal;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use deskhand_tool::ToolError;
use image::RgbaImage;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Address, Result,
    app::App,
    broker::{Consent, Locks, Person},
    doctor::Canvas,
    geometry::{Point, Rect},
    keys::Key,
};

pub struct Backend {
    pub screen: Arc<dyn Screen>,
    pub controls: Arc<dyn Controls>,
}

impl Backend {
    #[cfg(target_os = "linux")]
    pub fn connect(address: &Address, locks: &Locks, consent: &Arc<Consent>) -> Result<Self> {
        if let Some(why) = address.missing() {
            return Err(ToolError::unavailable(why));
        }
        let on_wayland = address.get("WAYLAND_DISPLAY").is_some();
        if on_wayland && address.get("SWAYSOCK").is_none() {
            let portal = Arc::new(portal::Portal::connect(address, locks, consent)?);
            return Ok(Self {
                screen: portal.clone(),
                controls: portal,
            });
        }
        let screen: Arc<dyn Screen> = match on_wayland {
            true => Arc::new(wayland::Wayland::connect(address)?),
            false => Arc::new(x11::X11::connect(address)?),
        };
        Ok(Self {
            screen,
            controls: Arc::new(atspi::Atspi::new(address, on_wayland)),
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn connect(_: &Address, _: &Locks, _: &Arc<Consent>) -> Result<Self> {
        let native = Arc::new(native::Native::default());
        Ok(Self {
            screen: native.clone(),
            controls: native,
        })
    }
}

pub trait Screen: Send + Sync {
    fn name(&self) -> &'static str;

    /// Where it does not, a window's frame is only its size, and no control has bounds.
    fn knows_places(&self) -> bool {
        true
    }

    fn monitors(&self) -> Result<Vec<Monitor>>;

    /// The smallest rectangle that holds all monitors.
    fn whole(&self) -> Result<Rect> {
        let areas = self.monitors()?.into_iter().map(|monitor| monitor.area);
        areas.reduce(Rect::union).ok_or_else(|| {
            ToolError::unavailable("No monitor is switched on. Ask the user to wake the screen.")
        })
    }

    /// Topmost first.
    fn windows(&self) -> Result<Vec<Window>>;

    /// The window that a click here would reach, if any.
    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        let mut windows = self.windows()?.into_iter();
        Ok(windows.find(|window| window.visible && window.frame.contains(point)))
    }

    /// Changes whenever the focus does. Asked before each character, so it is worth making cheap.
    fn focus_token(&self) -> Result<u64> {
        let mut windows = self.windows()?.into_iter();
        Ok(windows
            .find(|window| window.focused)
            .map_or(0, |window| window.id))
    }

    /// Asks for the window to be raised and focused, without waiting for it.
    fn activate(&self, window: &Window) -> Result<()>;

    /// At the monitors' full resolution, which may be more than one pixel a unit.
    fn capture(&self, area: Rect) -> Result<RgbaImage>;

    /// Where the system tells.
    fn pointer(&self) -> Option<Point>;

    /// Only the broker calls this. The user's own input is reported to `person`.
    fn input(self: Arc<Self>, person: Arc<Person>) -> Result<Box<dyn Input>>;

    /// Opens the doctor's test window, on the systems that have one.
    fn canvas(&self) -> Result<Option<Box<dyn Canvas>>> {
        Ok(None)
    }

    /// Shows or hides the sign that Deskhand is driving.
    fn indicate(&self, _on: bool) {}

    /// What a paste would insert: the clipboard's text, then the selection's.
    fn pasted(&self) -> Vec<String> {
        Vec::new()
    }
}

pub trait Input: Send {
    fn move_to(&mut self, point: Point) -> Result<()>;

    fn button(&mut self, button: Button, down: bool) -> Result<()>;

    /// One notch.
    fn wheel(&mut self, direction: Direction) -> Result<()>;

    fn key(&mut self, key: Key, down: bool) -> Result<()>;

    /// One printable character, whatever the layout.
    fn character(&mut self, character: char) -> Result<()> {
        self.key(Key::from_char(character), true)?;
        self.key(Key::from_char(character), false)
    }

    /// Whether [`Self::character`] is sure to arrive.
    fn has_key_for(&self, _character: char) -> bool {
        true
    }

    /// Waits until the focused app has read what was sent, so that no backlog outlasts a Stop.
    fn catch_up(&mut self) {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }

    /// Puts the keyboard back as the user had it.
    fn finish(&mut self) {}

    /// The system has taken the device away, and a new one must be asked for.
    fn is_lost(&self) -> bool {
        false
    }
}

/// The accessibility tree.
pub trait Controls: Send + Sync {
    /// What shows in the window, and in its open menus. Empty if the app offers no tree.
    fn read(&self, window: &Window) -> Result<Vec<Control>>;

    /// Only the broker calls this. False if the control is gone, renamed, or cannot do it.
    fn act(&self, control: &Control, action: Action) -> Result<bool>;

    /// All of its text, however long, where the system can also select in it.
    fn text(&self, _control: &Control) -> Result<Option<String>> {
        Ok(None)
    }

    /// Quicker than reading the window again.
    fn has_focus(&self, _control: &Control) -> bool {
        false
    }

    /// Fails, saying what to do, if no app can offer a tree.
    fn check(&self) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action<'a> {
    Press,
    /// With the caret after any text that it holds.
    Focus,
    SetNumber(f64),
    /// As typing would, where the keys are lacking.
    Insert(&'a str),
    /// In place of all that it holds, where it cannot be given the focus.
    SetText(&'a str),
    /// The second text, which follows the first at the control's start.
    Select(&'a str, &'a str),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Monitor {
    pub name: String,
    pub area: Rect,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    pub id: u64,
    pub title: String,
    pub app: App,
    pub kind: Kind,
    /// With its title bar and border.
    pub frame: Rect,
    pub content: Rect,
    pub focused: bool,
    /// Neither minimised nor on another workspace.
    pub visible: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Main,
    Dialog,
    /// A menu, a notification or a splash screen.
    Popup,
    Tooltip,
    /// A panel, or the desktop itself.
    Shell,
}

impl Window {
    /// Stands for whatever is behind all windows.
    pub fn desktop(area: Rect) -> Self {
        Self {
            id: 0,
            title: String::new(),
            app: App::desktop(),
            kind: Kind::Shell,
            frame: area,
            content: area,
            focused: false,
            visible: true,
        }
    }

    pub fn is_ordinary(&self) -> bool {
        matches!(self.kind, Kind::Main | Kind::Dialog)
    }

    /// Whether a click on `under` counts as a click in this window.
    pub fn takes_click_on(&self, under: &Self) -> bool {
        under.app.is_same(&self.app)
            && (under.id == self.id || matches!(under.kind, Kind::Popup | Kind::Tooltip))
    }

    pub fn runs_commands(&self) -> bool {
        self.kind == Kind::Shell || self.app.runs_commands()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Control {
    /// The same for as long as it is the same control.
    pub key: String,
    /// What the backend reaches it by now.
    pub handle: String,
    /// As ARIA names it. Empty for plain text.
    pub role: &'static str,
    pub name: String,
    pub value: Option<String>,
    pub states: Vec<&'static str>,
    pub formula: Option<String>,
    /// Where it has the caret, or a part of the selection.
    pub cursor: Option<Cursor>,
    /// It is in a window of its own, and only its size and what lies where in it are right.
    pub floats: bool,
    /// Its toolkit lets no other program give it the focus, and may take no press either.
    pub needs_keys: bool,
    /// If it had a tick, it would say so, whatever its role.
    pub tells_a_tick: bool,
    /// It is the table of a spreadsheet, or a cell of that, whose name is its address.
    pub in_sheet: bool,
    /// Where its name is drawn, if the toolkit keeps that name until the app says that it changed.
    pub drawn_at: Option<Rect>,
    /// It gets a ref.
    pub actionable: bool,
    /// The part of it that is in view.
    pub bounds: Option<Rect>,
    pub children: Vec<Control>,
}

/// The selection, which is empty at a caret, and a few words on each side.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cursor {
    pub before: String,
    pub selected: String,
    pub after: String,
}

impl Control {
    /// Typing changes it.
    pub fn takes_text(&self) -> bool {
        matches!(self.role, "textbox" | "paragraph") && !self.has("readonly")
    }

    pub fn has(&self, state: &str) -> bool {
        self.states.contains(&state)
    }

    pub fn focused_field(&self) -> Option<&Self> {
        match self.role == "textbox" && self.has("focused") {
            true => Some(self),
            false => self.children.iter().find_map(Self::focused_field),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
}

#[cfg(target_os = "linux")]
impl Direction {
    /// As Wayland counts: axis 0 is vertical, and up and left are negative.
    fn axis_and_notch(self) -> (u32, i32) {
        match self {
            Self::Up => (0, -1),
            Self::Down => (0, 1),
            Self::Left => (1, -1),
            Self::Right => (1, 1),
        }
    }
}

/// A window's id: short enough for a model to repeat, and never 0, which is the desktop.
fn identity(of: &impl Hash) -> u64 {
    let mut hash = DefaultHasher::new();
    of.hash(&mut hash);
    hash.finish() % 999_999_999 + 1
}

/// Turns a library's error into one that says what was being done.
pub trait Doing<T> {
    /// `what` completes "Could not …".
    fn doing(self, what: &str) -> Result<T>;
}

impl<T, E: std::fmt::Display> Doing<T> for std::result::Result<T, E> {
    fn doing(self, what: &str) -> Result<T> {
        self.map_err(|error| {
            ToolError::failed(format!(
                "Could not {what} ({error}). Try again, or tell the user."
            ))
        })
    }
}

fn press(down: bool) -> enigo::Direction {
    if down {
        enigo::Direction::Press
    } else {
        enigo::Direction::Release
    }
}
