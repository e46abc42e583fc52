//! A desk of the assistant's own: a private display, so that the user keeps their mouse and keyboard.
//!
//! It is a second X server and not a second workspace, because only another server has its own
//! pointer and focus, and holds none of Deskhand's windows for any input to reach.

mod desks;
mod display;
mod guest;
mod view;

use std::{
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use deskhand_process::Child;
use deskhand_tool::lock;
pub use desks::{DeskOptions, Desks};
pub use display::missing;
use display::{Display, Folder};
use guest::Guest;
use tokio::sync::watch;

use crate::{Address, Result, broker::Seat};

pub struct Desk {
    pub seat: Arc<Seat>,
    services: Mutex<Vec<Child>>,
    apps: Mutex<Vec<Child>>,
    /// The user's pointer and keyboard, while they have taken over.
    guest: Mutex<Option<Guest>>,
    taken_over: watch::Sender<bool>,
    /// The model has yet to hear that the user was here.
    visited: AtomicBool,
    shown: Mutex<Option<view::Shown>>,
    folder: Mutex<Option<Folder>>,
}

impl Desk {
    pub async fn start(parent: &Path, user: &Address) -> Result<Arc<Self>> {
        let Display {
            address,
            services,
            folder,
        } = Display::start(parent, user).await?;
        Ok(Arc::new(Self {
            // Where a Deskhand that was started on this desk would look for the locks.
            seat: Seat::new(folder.path().join("deskhand-run"), address),
            services: Mutex::new(services),
            apps: Mutex::default(),
            guest: Mutex::default(),
            taken_over: watch::Sender::new(false),
            visited: AtomicBool::new(false),
            shown: Mutex::default(),
            folder: Mutex::new(Some(folder)),
        }))
    }

    /// The app ends with the desk.
    pub fn keep(&self, app: Child) {
        lock(&self.apps).push(app);
    }

    pub async fn await_hand_back(&self) {
        let mut taken_over = self.taken_over.subscribe();
        let _ = taken_over.wait_for(|taken| !taken).await;
    }

    /// True once after each time that the user took over.
    pub fn was_visited(&self) -> bool {
        self.visited.swap(false, Ordering::Relaxed)
    }

    fn is_alive(&self) -> bool {
        let runs = |service: &mut Child| service.try_wait().is_ok_and(|status| status.is_none());
        let mut services = lock(&self.services);
        !services.is_empty() && services.iter_mut().all(runs)
    }

    pub async fn close(&self) {
        let mut children = std::mem::take(&mut *lock(&self.services));
        children.append(&mut lock(&self.apps));
        for mut child in children.into_iter().rev() {
            child.kill().await;
        }
        self.taken_over.send_replace(false);
        lock(&self.folder).take();
    }
}
