//! Where a desktop is: the variables that lead to its display and its buses.

use std::{collections::BTreeMap, env, path::PathBuf};

const VARIABLES: &str = "DISPLAY WAYLAND_DISPLAY SWAYSOCK DBUS_SESSION_BUS_ADDRESS AT_SPI_BUS_ADDRESS \
    XDG_RUNTIME_DIR XDG_SESSION_TYPE XDG_DATA_HOME XDG_DATA_DIRS HOME";

pub(crate) const COOKIE_KIND: &[u8] = b"MIT-MAGIC-COOKIE-1";
pub(crate) type Cookie = [u8; 16];

#[derive(Clone, Default)]
pub struct Address {
    pub(crate) variables: BTreeMap<String, String>,
    /// What the display of the assistant's own desk asks of each client.
    pub(crate) cookie: Option<Cookie>,
}

impl Address {
    /// The desktop that this process was started on.
    pub fn here() -> Self {
        let known = VARIABLES.split_whitespace();
        Self::new(known.filter_map(|name| Some((name.to_owned(), env::var(name).ok()?))))
    }

    /// Apps that are launched there get all of these variables.
    pub fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self {
            variables: variables.into_iter().collect(),
            cookie: None,
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let value = self.variables.get(name);
        value.map(String::as_str).filter(|value| !value.is_empty())
    }

    /// It is the assistant's own desk, where the user has no mouse or keyboard.
    pub(crate) fn is_private(&self) -> bool {
        self.cookie.is_some()
    }

    pub(crate) fn missing(&self) -> Option<String> {
        let none = self
            .get("DISPLAY")
            .or(self.get("WAYLAND_DISPLAY"))
            .is_none();
        (cfg!(target_os = "linux") && none)
            .then(|| "There is no display. Start Deskhand in a graphical session.".into())
    }
}

/// Where all of this user's Deskhand processes meet, whatever their `DESKHAND_HOME`.
pub fn runtime_folder() -> PathBuf {
    let named = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
    // A job that cron starts has no XDG_RUNTIME_DIR, and must still find the others.
    #[cfg(target_os = "linux")]
    let (usual, last) = {
        let user = rustix::process::getuid().as_raw();
        (
            Some(PathBuf::from(format!("/run/user/{user}"))),
            PathBuf::from(format!("/tmp/deskhand-{user}")),
        )
    };
    #[cfg(not(target_os = "linux"))]
    let (usual, last) = (None, env::temp_dir().join("deskhand"));
    let found = [named, usual]
        .into_iter()
        .flatten()
        .find(|folder| folder.is_dir());
    // Not plain `deskhand`: where this is the home, that would pass for the workspace `Deskhand`.
    found.map_or(last, |folder| folder.join("deskhand-run"))
}
