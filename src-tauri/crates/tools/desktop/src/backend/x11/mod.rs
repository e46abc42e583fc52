//! X11, with any window manager or none.

mod canvas;
mod capture;
mod device;
mod indicator;
mod input;
mod keyboard;
mod listener;
mod selection;
mod windows;

use std::{
    os::unix::net::UnixStream,
    sync::{Arc, Mutex},
};

use deskhand_tool::{ToolError, lock};
use image::RgbaImage;
use x11rb::{
    connection::Connection,
    protocol::{
        randr::ConnectionExt as _,
        xproto::{self, ConnectionExt as _},
    },
    rust_connection::{DefaultStream, RustConnection},
};

use super::{Canvas, Doing, Input, Monitor, Screen, Window};
use crate::{
    Address, Result,
    address::COOKIE_KIND,
    broker::Person,
    geometry::{Point, Rect},
};

type XResult<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Behind the windows of the assistant's own desk, where black would look like a failure.
const BACKDROP: u32 = 0x2f_4846;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        CLIPBOARD, UTF8_STRING, WM_PROTOCOLS,
        _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_WM_NAME, _NET_WM_PID, _NET_WM_PING,
        _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DOCK, _NET_WM_WINDOW_TYPE_NOTIFICATION, _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

pub struct X11 {
    address: Address,
    connection: RustConnection,
    screen: xproto::Screen,
    atoms: Atoms,
    indicator: Mutex<Option<u32>>,
}

impl X11 {
    pub fn connect(address: &Address) -> Result<Self> {
        let connected = || -> XResult<Self> {
            let (connection, screen) = open(address)?;
            // Xwayland shows an X client only other X clients, and captures black.
            if connection.query_extension(b"XWAYLAND")?.reply()?.present {
                return Err(
                    "it is a part of a Wayland session, and WAYLAND_DISPLAY is not set".into(),
                );
            }
            if address.is_private() {
                let look = xproto::ChangeWindowAttributesAux::new().background_pixel(BACKDROP);
                connection.change_window_attributes(screen.root, &look)?;
                connection.clear_area(false, screen.root, 0, 0, 0, 0)?;
            }
            let atoms = Atoms::new(&connection)?.reply()?;
            Ok(Self {
                address: address.clone(),
                connection,
                screen,
                atoms,
                indicator: Mutex::default(),
            })
        };
        connected().map_err(|error| {
            let display = address.get("DISPLAY").unwrap_or_default();
            ToolError::unavailable(format!(
                "The display {display} cannot be used ({error}). Start Deskhand in a graphical session."
            ))
        })
    }

    fn area(&self) -> XResult<Rect> {
        let root = self.connection.get_geometry(self.screen.root)?.reply()?;
        Ok(Rect::new(0, 0, root.width, root.height))
    }

    fn list_monitors(&self) -> XResult<Vec<Monitor>> {
        let listed = self
            .connection
            .randr_get_monitors(self.screen.root, true)
            .ok();
        let listed = listed.and_then(|cookie| cookie.reply().ok());
        let (mut monitors, whole) = (Vec::new(), self.area()?);
        for monitor in listed.map(|reply| reply.monitors).unwrap_or_default() {
            let name = self.connection.get_atom_name(monitor.name)?.reply()?.name;
            let area =
                Rect::new(monitor.x, monitor.y, monitor.width, monitor.height).intersection(whole);
            monitors.extend(area.map(|area| Monitor {
                name: String::from_utf8_lossy(&name).into(),
                area,
            }));
        }
        if monitors.is_empty() {
            monitors.push(Monitor {
                name: "screen".into(),
                area: whole,
            });
        }
        Ok(monitors)
    }

    /// Empty if the window lacks it.
    fn property(&self, window: u32, name: impl Into<u32>) -> XResult<Vec<u8>> {
        let cookie =
            self.connection
                .get_property(false, window, name, xproto::AtomEnum::ANY, 0, 1 << 18)?;
        Ok(cookie.reply()?.value)
    }

    fn numbers(&self, window: u32, name: impl Into<u32>) -> XResult<Vec<u32>> {
        let bytes = self.property(window, name)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_ne_bytes(*word))
            .collect())
    }
}

fn open(address: &Address) -> XResult<(RustConnection, xproto::Screen)> {
    let display = address.get("DISPLAY").ok_or("DISPLAY is not set")?;
    let (connection, number) = match address.cookie {
        None => x11rb::connect(Some(display))?,
        // The library would look for a cookie only where this process's XAUTHORITY points.
        Some(cookie) => {
            let socket = format!("/tmp/.X11-unix/X{}", display.trim_start_matches(':'));
            let (stream, _) = DefaultStream::from_unix_stream(UnixStream::connect(socket)?)?;
            let (kind, cookie) = (COOKIE_KIND.to_vec(), cookie.to_vec());
            (
                RustConnection::connect_to_stream_with_auth_info(stream, 0, kind, cookie)?,
                0,
            )
        }
    };
    let screen = connection
        .setup()
        .roots
        .get(number)
        .ok_or("no such screen")?
        .clone();
    Ok((connection, screen))
}

impl Screen for X11 {
    fn name(&self) -> &'static str {
        "X11"
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        self.list_monitors().doing("list the monitors")
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let stack = self.stack().doing("list the windows")?;
        Ok(stack.into_iter().map(|(_, window)| window).collect())
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        self.hit(point).doing("find the window there")
    }

    fn focus_token(&self) -> Result<u64> {
        self.focused_top().map(u64::from).doing("find the focus")
    }

    fn activate(&self, window: &Window) -> Result<()> {
        self.raise(window.id as u32).doing("focus the window")
    }

    fn capture(&self, area: Rect) -> Result<RgbaImage> {
        self.pixels(area).doing("capture the screen")
    }

    fn pointer(&self) -> Option<Point> {
        let reply = self
            .connection
            .query_pointer(self.screen.root)
            .ok()?
            .reply()
            .ok()?;
        Some(Point {
            x: reply.root_x.into(),
            y: reply.root_y.into(),
        })
    }

    fn input(self: Arc<Self>, person: Arc<Person>) -> Result<Box<dyn Input>> {
        Ok(Box::new(
            input::XInput::new(self, person).doing("send input to the display")?,
        ))
    }

    fn canvas(&self) -> Result<Option<Box<dyn Canvas>>> {
        let sheet = canvas::Sheet::open(self).doing("open the test window")?;
        Ok(Some(Box::new(sheet)))
    }

    fn indicate(&self, on: bool) {
        let mut shown = lock(&self.indicator);
        match (*shown, on) {
            (None, true) => *shown = self.show_indicator().ok(),
            (Some(window), false) => {
                let _ = self
                    .connection
                    .destroy_window(window)
                    .map(|cookie| cookie.check());
                *shown = None;
            }
            _ => {}
        }
    }

    fn pasted(&self) -> Vec<String> {
        let selections = [self.atoms.CLIPBOARD, xproto::AtomEnum::PRIMARY.into()];
        selections
            .into_iter()
            .filter_map(|name| self.selection(name).ok())
            .collect()
    }
}
