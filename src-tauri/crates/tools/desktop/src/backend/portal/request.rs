//! Asking the desktop portal, whose answer comes later, as a signal, once the user has agreed.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use async_io::Timer;
use deskhand_tool::{ToolError, limits};
use futures::{
    StreamExt,
    future::{Either, select},
};
use serde::Serialize;
use zbus::{
    Message, MessageStream,
    blocking::Connection,
    zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Value},
};

use crate::{Address, Result, backend::atspi::session_bus};

const PORTAL: Option<&str> = Some("org.freedesktop.portal.Desktop");
const PATH: &str = "/org/freedesktop/portal/desktop";
const REQUEST: Option<&str> = Some("org.freedesktop.portal.Request");

pub type Options = HashMap<&'static str, Value<'static>>;
pub type Results = HashMap<String, OwnedValue>;

/// Whatever it was granted ends when it is dropped.
pub struct Client(Connection);

/// With a name for the request, which some portals need to be new each time.
pub fn options<const N: usize>(given: [(&'static str, Value<'static>); N]) -> Options {
    static REQUESTS: AtomicU64 = AtomicU64::new(0);
    let token = format!("deskhand{}", REQUESTS.fetch_add(1, Ordering::Relaxed));
    given
        .into_iter()
        .chain([("handle_token", token.into())])
        .collect()
}

pub fn field<T: TryFrom<OwnedValue>>(results: &mut Results, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}

impl Client {
    pub fn connect(address: &Address) -> Result<Self> {
        session_bus(address).map(Self).map_err(unusable)
    }

    /// `method` is such as `Screenshot.Screenshot`.
    pub fn call(
        &self,
        method: &str,
        args: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Message> {
        let (interface, method) = method.split_once('.').unwrap_or_default();
        let interface = format!("org.freedesktop.portal.{interface}");
        self.0
            .call_method(PORTAL, PATH, Some(interface.as_str()), method, args)
    }

    pub fn request(
        &self,
        method: &str,
        args: &(impl Serialize + DynamicType),
        stopped: &dyn Fn() -> bool,
    ) -> Result<Results> {
        let mut messages = MessageStream::from(self.0.inner());
        let reply = self.call(method, args).map_err(unusable)?;
        let request: OwnedObjectPath = reply.body().deserialize().map_err(unusable)?;
        let answers = |message: &Message| {
            let header = message.header();
            header.path() == Some(&request) && header.sender() == reply.header().sender()
        };
        let deadline = Instant::now() + limits::LONGEST_DESKTOP_WAIT;
        let mut ticks = Timer::interval(Duration::from_millis(20));
        let gave_up = loop {
            match async_io::block_on(select(messages.next(), ticks.next())) {
                Either::Left((Some(Ok(message)), _)) if answers(&message) => {
                    return outcome(&message);
                }
                Either::Left((None, _)) => return Err(unusable("its bus has closed")),
                _ if stopped() => break ToolError::stopped(),
                _ if Instant::now() > deadline => {
                    break ToolError::timed_out(format!(
                        "The desktop asked the user for permission, and nobody answered within {} s. Ask the user to allow it.",
                        limits::LONGEST_DESKTOP_WAIT.as_secs()
                    ));
                }
                _ => {}
            }
        };
        let _ = self.0.call_method(PORTAL, &request, REQUEST, "Close", &());
        Err(gave_up)
    }
}

fn outcome(response: &Message) -> Result<Results> {
    match response.body().deserialize().map_err(unusable)? {
        (0u32, results) => Ok(results),
        // GNOME gives a remembered refusal as a failure, so the two are not told apart.
        _ => Err(ToolError::unavailable(
            "The desktop did not allow it. Allow it when the desktop asks, or in its privacy settings; or use the assistant's own desk.",
        )),
    }
}

pub fn unusable(why: impl std::fmt::Display) -> ToolError {
    ToolError::unavailable(format!(
        "Deskhand cannot see or operate this Wayland desktop, as its portal failed ({why}). Install xdg-desktop-portal with your desktop's part of it, such as xdg-desktop-portal-gnome or -kde; or use the assistant's own desk."
    ))
}
