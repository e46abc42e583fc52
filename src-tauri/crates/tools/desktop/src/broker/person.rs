//! The user's own hands, which always come first.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use deskhand_tool::{CancellationToken, lock};

/// How long the user must have kept still before input starts or goes on.
const QUIET: Duration = Duration::from_millis(1500);
/// How long after an action a chat still counts as driving, while its model thinks of the next.
const LINGER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Person(Mutex<State>);

#[derive(Default)]
struct State {
    active: Option<Instant>,
    answered: Option<Instant>,
    presses: u64,
    /// By chat: what stops it, and when it last acted.
    driving: HashMap<String, (CancellationToken, Instant)>,
}

impl Person {
    #[cfg(target_os = "linux")]
    pub fn pressed(&self, stop_key: bool) {
        let mut state = lock(&self.0);
        if stop_key {
            state.driving.values().for_each(|(stop, _)| stop.cancel());
        }
        state.active = Some(Instant::now());
        state.presses += 1;
    }

    pub fn moved(&self) {
        let mut state = lock(&self.0);
        // A hand drifts on after its click on Allow.
        if state.answered.is_none_or(|at| at.elapsed() > QUIET) {
            state.active = Some(Instant::now());
        }
    }

    pub(super) fn answered(&self) {
        let mut state = lock(&self.0);
        (state.active, state.answered) = (None, Some(Instant::now()));
    }

    pub(super) fn is_busy(&self) -> bool {
        lock(&self.0).active.is_some_and(|at| at.elapsed() < QUIET)
    }

    pub(super) fn presses(&self) -> u64 {
        lock(&self.0).presses
    }

    pub(super) fn note_driving(&self, chat: &str, stop: &CancellationToken) {
        lock(&self.0)
            .driving
            .insert(chat.to_owned(), (stop.clone(), Instant::now()));
    }

    pub(super) fn rest(&self, chat: &str) {
        lock(&self.0).driving.remove(chat);
    }

    /// In a dialog, Escape means Deny and nothing more.
    pub(super) fn rest_all(&self) {
        lock(&self.0).driving.clear();
    }

    /// Every chat that wants to drive has been stopped.
    #[cfg(target_os = "linux")]
    pub fn stopped_all(&self) -> bool {
        let driving = &lock(&self.0).driving;
        driving.values().all(|(stop, _)| stop.is_cancelled())
    }

    pub(super) fn is_driven_by(&self, chat: &str) -> bool {
        lock(&self.0).driving.contains_key(chat)
    }

    pub(super) fn is_driven(&self) -> bool {
        let driving = &mut lock(&self.0).driving;
        driving.retain(|_, (stop, acted)| !stop.is_cancelled() && acted.elapsed() < LINGER);
        !driving.is_empty()
    }
}
