//! The user's hand on a running turn: messages, pause and single steps.

use tokio::sync::watch;

#[derive(Default)]
pub struct Control(watch::Sender<State>);

#[derive(Default)]
struct State {
    paused: bool,
    /// Counts the single steps asked for. Each lets every held agent, sub-agents too, take one.
    grants: u64,
    messages: Vec<String>,
    /// The turn will read no more messages.
    closed: bool,
}

impl Control {
    /// The turn holds before its next request or action.
    pub fn pause(&self) {
        self.0.send_modify(|state| state.paused = true);
    }

    pub fn resume(&self) {
        self.0.send_modify(|state| state.paused = false);
    }

    /// A paused turn takes one step, and holds again.
    pub fn step(&self) {
        self.0.send_modify(|state| state.grants += 1);
    }

    /// The next step reads the message. Gives all that are waiting, or `None` if the turn is over.
    pub fn steer(&self, text: String) -> Option<Vec<String>> {
        let mut waiting = None;
        self.0.send_modify(|state| {
            if !state.closed {
                state.messages.push(text);
                waiting = Some(state.messages.clone());
            }
        });
        waiting
    }

    pub(crate) fn has_messages(&self) -> bool {
        !self.0.borrow().messages.is_empty()
    }

    pub(crate) fn take_messages(&self) -> Vec<String> {
        let mut taken = Vec::new();
        self.0
            .send_modify(|state| taken = std::mem::take(&mut state.messages));
        taken
    }

    /// Takes no more messages, unless `only_if_none` and one is waiting. Says whether it closed.
    pub(crate) fn close(&self, only_if_none: bool) -> bool {
        self.0
            .send_modify(|state| state.closed |= !only_if_none || state.messages.is_empty());
        self.0.borrow().closed
    }

    pub(crate) fn grants(&self) -> u64 {
        self.0.borrow().grants
    }

    /// Whether an agent that has used `grants` must wait.
    pub(crate) fn holds(&self, grants: u64) -> bool {
        self.0.borrow().holds(grants)
    }

    pub(crate) async fn released(&self, grants: u64) {
        let mut changes = self.0.subscribe();
        // The sender is `self`, so it cannot go away.
        let _ = changes.wait_for(|state| !state.holds(grants)).await;
    }
}

impl State {
    fn holds(&self, grants: u64) -> bool {
        self.paused && self.grants == grants
    }
}
