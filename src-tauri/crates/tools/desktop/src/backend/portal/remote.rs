//! Input through the RemoteDesktop portal.

use deskhand_tool::ToolError;
use serde::Serialize;
use zbus::zvariant::{DynamicType, OwnedObjectPath};

use super::request::{Client, Options, Results, field, options, unusable};
use crate::{
    Address, Result,
    backend::{Button, Direction, Input},
    geometry::{Point, Rect},
    keys::Key,
};

const KEYBOARD_AND_POINTER: u32 = 1 | 2;
const MONITORS: u32 = 1;

pub struct Remote {
    client: Client,
    session: OwnedObjectPath,
    /// The pointer is placed within a shared monitor, though its pictures are never read.
    shared: Vec<(u32, Rect)>,
    lost: bool,
}

impl Remote {
    /// Returns once the user has answered the desktop's own question.
    pub fn start(address: &Address, stopped: &dyn Fn() -> bool) -> Result<Self> {
        let client = Client::connect(address)?;
        let named = options([("session_handle_token", "deskhand".into())]);
        let mut created = client.request("RemoteDesktop.CreateSession", &named, stopped)?;
        let session: String = field(&mut created, "session_handle").unwrap_or_default();
        let session = OwnedObjectPath::try_from(session).map_err(unusable)?;
        let devices = options([("types", KEYBOARD_AND_POINTER.into())]);
        client.request("RemoteDesktop.SelectDevices", &(&session, devices), stopped)?;
        let sources = options([("types", MONITORS.into()), ("multiple", true.into())]);
        client.request("ScreenCast.SelectSources", &(&session, sources), stopped)?;
        let mut granted =
            client.request("RemoteDesktop.Start", &(&session, "", options([])), stopped)?;
        if field(&mut granted, "devices").unwrap_or(0) & KEYBOARD_AND_POINTER
            != KEYBOARD_AND_POINTER
        {
            return Err(ToolError::unavailable(
                "The desktop shared no mouse and keyboard. When it asks again, switch on “Allow remote interaction”.",
            ));
        }
        let streams: Vec<(u32, Results)> = field(&mut granted, "streams").unwrap_or_default();
        let shared = streams.into_iter().filter_map(|(stream, mut about)| {
            let (x, y): (i32, i32) = field(&mut about, "position").unwrap_or_default();
            let (width, height): (i32, i32) = field(&mut about, "size")?;
            Some((stream, Rect::new(x, y, width, height)))
        });
        Ok(Self {
            shared: shared.collect(),
            client,
            session,
            lost: false,
        })
    }

    fn notify(&mut self, event: &str, args: &(impl Serialize + DynamicType)) -> Result<()> {
        let sent = self
            .client
            .call(&format!("RemoteDesktop.Notify{event}"), args);
        self.lost |= sent.is_err();
        sent.map(drop).map_err(|error| {
            ToolError::failed(format!(
                "The desktop takes no more input ({error}). The user may have stopped the sharing: ask before you try again."
            ))
        })
    }

    /// Every event starts with these.
    fn head(&self) -> (OwnedObjectPath, Options) {
        (self.session.clone(), Options::new())
    }
}

impl Input for Remote {
    fn move_to(&mut self, point: Point) -> Result<()> {
        let monitor = self.shared.iter().find(|(_, area)| area.contains(point));
        let &(stream, area) = monitor.ok_or_else(|| {
            ToolError::unavailable(
                "That is on a monitor that the user did not share. Ask them to stop the sharing, and to share all monitors when the desktop asks again.",
            )
        })?;
        let ((session, none), x, y) = (self.head(), point.x - area.x, point.y - area.y);
        self.notify(
            "PointerMotionAbsolute",
            &(session, none, stream, f64::from(x), f64::from(y)),
        )
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let (session, none) = self.head();
        self.notify(
            "PointerButton",
            &(session, none, 0x110 + button as i32, u32::from(down)),
        )
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let (session, none) = self.head();
        let (axis, notch) = direction.axis_and_notch();
        self.notify("PointerAxisDiscrete", &(session, none, axis, notch))
    }

    fn key(&mut self, key: Key, down: bool) -> Result<()> {
        let (session, none) = self.head();
        self.notify(
            "KeyboardKeysym",
            &(session, none, key.raw() as i32, u32::from(down)),
        )
    }

    /// GNOME drops, without a word, whatever the user's layout lacks.
    fn has_key_for(&self, character: char) -> bool {
        character.is_ascii()
    }

    fn is_lost(&self) -> bool {
        self.lost
    }
}
