//! The one owner of synthetic input and accessibility actions, so that the assistant cannot
//! answer its own questions.

mod consent;
mod drive;
mod locks;
mod person;
mod seat;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

pub use consent::Consent;
use deskhand_tool::{PlanCx, lock};
pub use drive::Drive;
use locks::Locked;
pub use locks::Locks;
pub use person::Person;
pub use seat::{Hold, Seat};

use crate::{
    Address, Desks, Result, blocking,
    desk::Desk,
    memory::Memory,
    stage::{Next, Stage},
};

#[derive(Clone)]
pub struct Broker(Arc<Shared>);

struct Shared {
    user: Arc<Seat>,
    desks: Desks,
    chats: Mutex<HashMap<String, Chat>>,
    calls: AtomicU64,
    window: Mutex<Option<Locked>>,
}

struct Chat {
    seat: Arc<Seat>,
    memory: Arc<Mutex<Memory>>,
}

impl Broker {
    /// For the desktop that this process runs on. It touches nothing until it is used.
    ///
    /// Brokers that share `runtime` hold back for each other's dialogs: pass [`crate::runtime_folder`].
    pub fn new(runtime: impl Into<PathBuf>) -> Self {
        Self::at(runtime, Address::here())
    }

    pub fn at(runtime: impl Into<PathBuf>, address: Address) -> Self {
        let user = Seat::new(runtime.into(), address);
        Self(Arc::new(Shared {
            desks: Desks::new(user.clone()),
            user,
            chats: Mutex::default(),
            calls: AtomicU64::new(0),
            window: Mutex::default(),
        }))
    }

    pub fn desks(&self) -> &Desks {
        &self.0.desks
    }

    /// Tells every Deskhand process that this one has a window, for desktops that do not.
    ///
    /// `come_forward` asks for the focus for it, and blocks until it can say whether that has come.
    pub fn announce_window(&self, come_forward: impl Fn() -> bool + Send + Sync + 'static) {
        let _ = self.0.user.consent.come_forward.set(Box::new(come_forward));
        // Where this fails, looking for the window fails too, and so does all input.
        *lock(&self.0.window) = self.0.user.locks.open_window().ok();
    }

    /// Where a desktop's own permission is kept, if the user has it remembered.
    pub fn keep_consent_in(&self, file: PathBuf) {
        let _ = self.0.user.consent.file.set(file);
    }

    /// Take this before any question shows. It returns once input has ended and all keys and
    /// buttons are up, and no Deskhand process sends more to the user's desktop while it is kept.
    pub async fn pause(&self) -> Paused {
        let seat = self.0.user.clone();
        Paused(blocking(move || Ok(seat.hold())).await.ok())
    }

    /// The chat's turn is over: its buttons come up, and the sign that it is driving goes.
    pub fn rest(&self, chat: &str) {
        if let Some(state) = lock(&self.0.chats).get(chat) {
            state.seat.rest(chat);
        }
    }

    pub(crate) fn users_seat(&self) -> Arc<Seat> {
        self.0.user.clone()
    }

    pub(crate) fn unavailable(&self) -> Option<String> {
        match self.0.desks.for_all() {
            Some(true) => crate::desk::missing(),
            _ => self.0.user.address.missing(),
        }
    }

    /// The chat's own desk once the user has handed it back, or nothing for the user's desktop.
    pub(crate) async fn place(&self, chat: &str) -> Result<Option<Arc<Desk>>> {
        if let Some(desk) = self.0.desks.running(chat) {
            desk.await_hand_back().await;
        }
        self.0.desks.of(chat).await
    }

    /// Runs `work` off the async workers, in the chat's [`Self::place`].
    pub(crate) async fn with<T: Send + 'static>(
        &self,
        desk: Option<Arc<Desk>>,
        cx: &PlanCx,
        next: Next,
        work: impl FnOnce(&Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let seat = desk
            .as_ref()
            .map_or(&self.0.user, |desk| &desk.seat)
            .clone();
        let memory = self.memory(cx.chat(), &seat);
        let (chat, permissions, room) = (cx.chat().to_owned(), cx.permissions(), cx.result_bytes());
        let (secrets, sight, is_ahead) = (cx.secrets().clone(), cx.sight(), cx.is_ahead());
        let (places, order) = (
            cx.places().clone(),
            self.0.calls.fetch_add(1, Ordering::Relaxed),
        );
        blocking(move || {
            let backend = seat.backend()?;
            work(&Stage {
                seat,
                desk,
                backend,
                memory,
                chat,
                permissions,
                secrets,
                places,
                room,
                order,
                sight,
                is_ahead,
                next,
                revealed: Mutex::default(),
            })
        })
        .await
    }

    fn memory(&self, chat: &str, seat: &Arc<Seat>) -> Arc<Mutex<Memory>> {
        let mut chats = lock(&self.0.chats);
        let state = chats.entry(chat.to_owned()).or_insert_with(|| Chat {
            seat: seat.clone(),
            memory: Arc::default(),
        });
        if !Arc::ptr_eq(&state.seat, seat) {
            state.seat.rest(chat);
            state.seat = seat.clone();
            lock(&state.memory).forget_all();
        }
        state.memory.clone()
    }
}

/// While this is kept, all input is refused.
pub struct Paused(Option<Hold>);

impl Paused {
    /// Call it once the dialog is told to close. It returns when the window that had the focus has
    /// it again, so that the call is planned anew on the desktop that the user was asked about.
    pub async fn resume(mut self) {
        if let Some(hold) = self.0.take() {
            let _ = tokio::task::spawn_blocking(move || hold.end()).await;
        }
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        if let Some(hold) = self.0.take() {
            let _ = std::thread::Builder::new().spawn(move || hold.end());
        }
    }
}
