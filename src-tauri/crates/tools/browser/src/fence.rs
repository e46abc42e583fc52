//! Where one chat's browser may connect: the address guard's policy, from that chat's rules.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard},
};

use deskhand_net::{Destination, Failure, Policy, is_local_name};
use deskhand_tool::{Access, Decision, Effect, Host, Permissions, lock};

/// More would only repeat that a page is full of trackers.
const FAILURES_KEPT: usize = 64;

/// Firefox's own errand, which no preference of a release build turns off.
const ERRAND: &str = "firefox.settings.services.mozilla.com";

pub struct Fence {
    state: Mutex<State>,
}

struct State {
    permissions: Permissions,
    /// The hosts of approved calls, with whether they were approved as private ones.
    admitted: HashSet<(Host, bool)>,
    found_private: HashSet<Host>,
    /// The model's own script may be running, so a request may be of its making.
    scripted: bool,
    failures: Vec<(Host, Failure)>,
}

pub fn host_of(destination: &Destination) -> Host {
    Host {
        name: destination.name.clone(),
        port: Some(destination.port),
    }
}

pub fn looking_at(host: &Host, private: bool) -> Effect {
    Effect::Host {
        host: host.clone(),
        access: Access::Look,
        private,
    }
}

impl Fence {
    pub fn new(permissions: Permissions) -> Self {
        Self {
            state: Mutex::new(State {
                permissions,
                admitted: HashSet::new(),
                found_private: HashSet::new(),
                scripted: false,
                failures: Vec::new(),
            }),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// An approval lasts while a tab shows its host. Says whether any has lapsed.
    pub fn renew(&self, permissions: Permissions, showing: &[Host], approved: &[Effect]) -> bool {
        let mut state = self.state();
        state.permissions = permissions;
        let before = state.admitted.clone();
        state.admitted.retain(|(host, _)| showing.contains(host));
        for effect in approved {
            if let Effect::Host { host, private, .. } = effect {
                state.admitted.insert((host.clone(), *private));
            }
        }
        !before.is_subset(&state.admitted)
    }

    pub fn set_scripted(&self, scripted: bool) {
        self.state().scripted = scripted;
    }

    pub fn is_private(&self, host: &Host) -> bool {
        is_local_name(&host.name) || self.state().found_private.contains(host)
    }

    pub fn take_failures(&self) -> Vec<(Host, Failure)> {
        std::mem::take(&mut self.state().failures)
    }
}

impl Policy for Fence {
    fn permits(&self, destination: &Destination) -> Result<(), String> {
        if destination.name == ERRAND {
            return Err("The browser may contact nothing by itself.".into());
        }
        let (host, private) = (host_of(destination), destination.private);
        let mut state = self.state();
        if private {
            state.found_private.insert(host.clone());
        }
        let admitted = |private| state.admitted.contains(&(host.clone(), private));
        let admitted = admitted(true) || admitted(private);
        let (permissions, scripted) = (state.permissions.clone(), state.scripted);
        drop(state);
        match permissions.judge(&[looking_at(&host, private && !admitted)], false) {
            Decision::Allow(_) => Ok(()),
            Decision::Deny(why) => Err(why),
            Decision::Ask(_) if admitted => Ok(()),
            Decision::Ask(_) if private => Err(format!(
                "{host} is a local or private address. Call browser_visit on it to ask the user."
            )),
            Decision::Ask(_) if scripted => Err(format!(
                "After browser_eval, a chat that holds the user's data reaches only allowed hosts, and {host} is not one. Ask for it with request_access, or load the page afresh with browser_visit."
            )),
            // Approving a site covers whatever its pages load.
            Decision::Ask(_) => Ok(()),
        }
    }

    fn failed(&self, destination: &Destination, failure: &Failure) {
        let entry = (host_of(destination), failure.clone());
        let failures = &mut self.state().failures;
        if destination.name != ERRAND && !failures.contains(&entry) {
            failures.push(entry);
        }
        if failures.len() > FAILURES_KEPT {
            failures.remove(0);
        }
    }
}
