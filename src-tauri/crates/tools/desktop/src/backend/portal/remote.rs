//! Input through the RemoteDesktop portal.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use ashpd::desktop::{
    PersistMode, Session,
    remote_desktop::{Axis, DeviceType, KeyState, RemoteDesktop, SelectDevicesOptions},
    screencast::{Screencast, SelectSourcesOptions, SourceType},
};
use deskhand_tool::ToolError;

use super::request::Client;
use crate::{
    Address, Result,
    backend::{Button, Direction, Input},
    geometry::{Point, Rect},
    keys::Key,
};

/// KDE passes a count of notches on as a distance, and apps take this far for one.
const NOTCH_ON_KDE: i32 = 10;

pub struct Remote {
    portal: RemoteDesktop,
    session: Session<RemoteDesktop>,
    /// The pointer is placed within a shared monitor, though its pictures are never read.
    shared: Vec<(u32, Rect)>,
    notch: i32,
    token_file: Option<PathBuf>,
    lost: bool,
    _client: Client,
}

impl Remote {
    /// Returns once the user has answered the desktop's own question, or at once if they had it
    /// remember their yes.
    pub fn start(
        address: &Address,
        token_file: Option<PathBuf>,
        stopped: &dyn Fn() -> bool,
    ) -> Result<Self> {
        let client = Client::connect(address)?;
        let token = token_file.as_deref().and_then(take_token);
        let persist = token_file.as_ref().map(|_| PersistMode::ExplicitlyRevoked);
        let wanted = DeviceType::Keyboard | DeviceType::Pointer;
        let (portal, session, granted) = client.request(stopped, async |bus| {
            let portal = RemoteDesktop::with_connection(bus.clone()).await?;
            let session = portal.create_session(default()).await?;
            let devices = SelectDevicesOptions::default()
                .set_devices(wanted)
                .set_persist_mode(persist)
                .set_restore_token(token.as_deref());
            portal.select_devices(&session, devices).await?.response()?;
            let monitors = SelectSourcesOptions::default()
                .set_sources(Some(SourceType::Monitor.into()))
                .set_multiple(true);
            let cast = Screencast::with_connection(bus).await?;
            cast.select_sources(&session, monitors).await?.response()?;
            let granted = portal.start(&session, None, default()).await?.response()?;
            Ok((portal, session, granted))
        })?;
        if !granted.devices().contains(wanted) {
            return Err(ToolError::unavailable(
                "The desktop shared no mouse and keyboard. When it asks again, switch on “Allow remote interaction”.",
            ));
        }
        if let Some((file, token)) = token_file.as_deref().zip(granted.restore_token()) {
            keep_token(file, token);
        }
        let shared = granted.streams().iter().filter_map(|stream| {
            let ((x, y), (width, height)) = (stream.position().unwrap_or_default(), stream.size()?);
            Some((stream.pipe_wire_node_id(), Rect::new(x, y, width, height)))
        });
        Ok(Self {
            portal,
            session,
            shared: shared.collect(),
            notch: if client.is_served("org.kde.KWin") {
                NOTCH_ON_KDE
            } else {
                1
            },
            token_file,
            lost: false,
            _client: client,
        })
    }

    fn notify(
        &mut self,
        send: impl AsyncFnOnce(&RemoteDesktop, &Session<RemoteDesktop>) -> ashpd::Result<()>,
    ) -> Result<()> {
        async_io::block_on(send(&self.portal, &self.session)).map_err(|error| {
            self.lost = true;
            // Whoever has stopped the sharing is asked again.
            self.token_file.as_deref().and_then(take_token);
            ToolError::failed(format!(
                "The desktop takes no more input ({error}). The user may have stopped the sharing: ask before you try again."
            ))
        })
    }
}

/// A token is good for one session.
fn take_token(file: &Path) -> Option<String> {
    let token = fs::read_to_string(file).ok()?;
    fs::remove_file(file).ok().map(|()| token)
}

/// For the user's eyes only. If it cannot be kept, the desktop asks again.
fn keep_token(file: &Path, token: &str) -> Option<()> {
    let mut kept = tempfile::NamedTempFile::new_in(file.parent()?).ok()?;
    kept.write_all(token.as_bytes()).ok()?;
    kept.persist(file).ok().map(drop)
}

fn default<Options: Default>() -> Options {
    Options::default()
}

fn state(down: bool) -> KeyState {
    [KeyState::Released, KeyState::Pressed][usize::from(down)]
}

impl Input for Remote {
    fn move_to(&mut self, point: Point) -> Result<()> {
        let monitor = self.shared.iter().find(|(_, area)| area.contains(point));
        let &(stream, area) = monitor.ok_or_else(|| {
            ToolError::unavailable(
                "That is on a monitor that the user did not share. Ask them to stop the sharing, and to share all monitors when the desktop asks again.",
            )
        })?;
        let [x, y] = [point.x - area.x, point.y - area.y].map(f64::from);
        self.notify(async |portal, session| {
            (portal.notify_pointer_motion_absolute(session, stream, x, y, default())).await
        })
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let code = 0x110 + button as i32;
        self.notify(async |portal, session| {
            (portal.notify_pointer_button(session, code, state(down), default())).await
        })
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let (axis, notch) = direction.axis_and_notch();
        let axis = [Axis::Vertical, Axis::Horizontal][axis as usize];
        let notch = notch * self.notch;
        self.notify(async |portal, session| {
            (portal.notify_pointer_axis_discrete(session, axis, notch, default())).await
        })
    }

    fn key(&mut self, key: Key, down: bool) -> Result<()> {
        self.notify(async |portal, session| {
            (portal.notify_keyboard_keysym(session, key.raw() as i32, state(down), default())).await
        })
    }

    /// GNOME drops, without a word, whatever the user's layout lacks.
    fn has_key_for(&self, character: char) -> bool {
        character.is_ascii()
    }

    fn is_lost(&self) -> bool {
        self.lost
    }
}
