//! Waiting for the desktop portal, which answers once the user has agreed.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use ashpd::Error;
use async_io::Timer;
use deskhand_tool::ToolError;
use futures::future::{Either, select};

use crate::{Address, Result, backend::atspi::session_bus, limits};

/// When it is dropped, the portal withdraws its open questions and ends what it was granted.
pub struct Client(zbus::Connection);

impl Client {
    pub fn connect(address: &Address) -> Result<Self> {
        Ok(Self(session_bus(address).map_err(unusable)?.into_inner()))
    }

    pub fn is_served(&self, name: &str) -> bool {
        let (bus, path) = (Some("org.freedesktop.DBus"), "/org/freedesktop/DBus");
        let owner = self.0.call_method(bus, path, bus, "GetNameOwner", &name);
        async_io::block_on(owner).is_ok()
    }

    pub fn request<T>(
        &self,
        stopped: &dyn Fn() -> bool,
        ask: impl AsyncFnOnce(zbus::Connection) -> ashpd::Result<T>,
    ) -> Result<T> {
        let mut answer = pin!(ask(self.0.clone()));
        let deadline = Instant::now() + limits::LONGEST_DESKTOP_WAIT;
        while Instant::now() < deadline {
            let tick = Timer::after(Duration::from_millis(20));
            match async_io::block_on(select(&mut answer, tick)) {
                // GNOME gives a remembered refusal as a failure, so the two are not told apart.
                Either::Left((Err(Error::Response(_)), _)) => {
                    return Err(ToolError::unavailable(
                        "The desktop did not allow it. Allow it when the desktop asks, or in its privacy settings. GNOME asks about screenshots only while Deskhand's own window has the focus, so if no question came, have the user click that window, and try again. Or use the assistant's own desk.",
                    ));
                }
                Either::Left((answer, _)) => return answer.map_err(unusable),
                _ if stopped() => return Err(ToolError::stopped()),
                _ => {}
            }
        }
        Err(ToolError::timed_out(format!(
            "The desktop asked the user for permission, and nobody answered within {} s. Ask the user to allow it.",
            limits::LONGEST_DESKTOP_WAIT.as_secs()
        )))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = async_io::block_on(self.0.clone().close());
    }
}

pub fn unusable(why: impl std::fmt::Display) -> ToolError {
    ToolError::unavailable(format!(
        "Deskhand cannot see or operate this Wayland desktop, as its portal failed ({why}). Install xdg-desktop-portal with your desktop's part of it, such as xdg-desktop-portal-gnome or -kde; or use the assistant's own desk."
    ))
}
