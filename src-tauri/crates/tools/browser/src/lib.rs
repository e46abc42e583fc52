//! Tools that drive a browser.
//!
//! A script of our own reads each page and checks each target, and the browser's protocol only
//! carries it, trusted input and events. The alternative, the browser's accessibility tree, misses
//! whatever is clickable without saying so, must be fetched whole after every action, and would
//! make Firefox a second implementation.

mod browser;
mod engine;
mod fault;
mod fence;
mod launch;
mod limits;
mod live;
mod logins;
mod pool;
mod script;
mod settings;
mod tools;

use std::{path::Path, sync::Arc};

use deskhand_net::{Network, SystemNetwork};
use deskhand_tool::Registry;
use deskhand_undo::Undo;

pub use live::Viewer;
pub use logins::{Account, Passwords, origin_of};
pub use pool::Browsers;
pub use settings::BrowserSettings;

/// Adds the `browser` group. Nothing starts before the first visit. Profiles go under `data`.
pub fn register(
    registry: &mut Registry,
    settings: BrowserSettings,
    data: &Path,
    undo: Undo,
) -> Browsers {
    register_on(Arc::new(SystemNetwork), registry, settings, data, undo)
}

/// Like [`register`], with the browser's connections made on `network`.
pub fn register_on(
    network: Arc<dyn Network>,
    registry: &mut Registry,
    settings: BrowserSettings,
    data: &Path,
    undo: Undo,
) -> Browsers {
    let browsers = Browsers::new(settings, data.join("browser"), network, undo);
    tools::register(registry, &browsers);
    browsers
}
