//! The desktop as one chat finds it: which window is meant, and what may be shown of it.

use std::sync::{Arc, Mutex, MutexGuard};

use deskhand_redact::Redactor;
use deskhand_tool::{
    Access, Decision, Effect, Permissions, Places, Sight, ToolError, lock, shortened,
};

use crate::{
    Result,
    backend::{Backend, Kind, Screen, Window},
    broker::Seat,
    desk::Desk,
    frame::Frame,
    geometry::Rect,
    memory::Memory,
};

pub struct Stage {
    pub seat: Arc<Seat>,
    /// Nothing on the user's desktop.
    pub desk: Option<Arc<Desk>>,
    pub backend: Arc<Backend>,
    pub memory: Arc<Mutex<Memory>>,
    pub chat: String,
    pub permissions: Permissions,
    pub secrets: Redactor,
    /// How many bytes a result may have.
    pub room: usize,
    pub places: Places,
    /// Later calls have higher numbers, even among those that run side by side.
    pub order: u64,
    pub sight: Sight,
    /// Its plan will not run, so it waits for nothing.
    pub is_ahead: bool,
    pub next: Next,
    /// The window whose contents the plan's error tells of.
    pub revealed: Mutex<Option<Window>>,
}

/// What follows a call in its step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Nothing,
    /// An action that ends by saying what changed.
    Report,
    Other,
}

impl Stage {
    pub fn screen(&self) -> &dyn Screen {
        &*self.backend.screen
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }

    pub fn whole(&self) -> Result<Rect> {
        self.screen().whole()
    }

    /// What the model's coordinates refer to.
    pub fn frame(&self) -> Result<Frame> {
        let latest = self.memory().frame.clone().map(|(_, frame)| frame);
        let frame = match latest.or_else(|| Frame::load(self.seat.runtime()?, &self.chat)) {
            Some(frame) if frame.anchor.is_some() => frame.following(&self.screen().windows()?),
            Some(frame) => frame,
            None => Frame::of_desktop(self.whole()?),
        };
        Ok(frame.read_by(self.sight))
    }

    /// Whether the user's rules keep this window out of the model's sight.
    pub fn is_hidden(&self, window: &Window) -> bool {
        window.app.own
            || matches!(
                self.permissions.judge(&[looking_at(window)], false),
                Decision::Deny(_)
            )
    }

    /// Where windows have no place, a denied app can be neither greyed out nor steered clear of.
    pub fn refuse_unplaced_secrets(&self, open: &[Window]) -> Result<()> {
        let denied = |window: &Window| !window.app.own && self.is_hidden(window);
        match !self.screen().knows_places() && open.iter().any(denied) {
            true => Err(ToolError::denied(
                "An app that the user's rules deny is open, and this desktop does not tell where. Use desktop_snapshot and refs, or call own_desk.",
            )),
            false => Ok(()),
        }
    }

    /// By its id, its app's name, or a part of its title.
    pub fn window_named(&self, name: &str) -> Result<Window> {
        let windows: Vec<Window> = self
            .screen()
            .windows()?
            .into_iter()
            .filter(Window::is_ordinary)
            .collect();
        let (wanted, app) = (name.trim().to_lowercase(), crate::app::plain_name(name));
        let ways: [&dyn Fn(&Window) -> bool; 4] = [
            &|window| window.id.to_string() == wanted,
            &|window| window.title.to_lowercase() == wanted,
            &|window| window.app.name == app || window.app.class == app,
            &|window| window.title.to_lowercase().contains(&wanted),
        ];
        for (way, is_meant) in ways.into_iter().enumerate().filter(|_| !wanted.is_empty()) {
            let (own, mut found): (Vec<&Window>, Vec<&Window>) = windows
                .iter()
                .filter(|window| is_meant(window))
                .partition(|window| window.app.own);
            found.sort_by_key(|window| (!window.focused, !window.visible));
            match (found.as_slice(), own.first()) {
                ([], None) => {}
                ([], Some(own)) => not_own(own)?,
                ([only], _) => return Ok((*only).clone()),
                ([first, ..], _) if way == 2 => return Ok((*first).clone()),
                (several, _) => {
                    let each: Vec<String> = several
                        .iter()
                        .map(|window| format!("{} ({})", window.id, window.app.name))
                        .collect();
                    return Err(ToolError::invalid(format!(
                        "Several windows match: {}. Give one's id.",
                        each.join(", ")
                    )));
                }
            }
        }
        Err(ToolError::not_found(format!(
            "No window matches “{}”. Call window_list to see what is open, or app_launch to start the app.",
            shortened(name, 60)
        )))
    }

    /// The window as it is now, if it is still the one that was approved.
    pub fn window_now(&self, planned: &Window) -> Result<Window> {
        if planned.id == 0 {
            return Ok(planned.clone());
        }
        let mut windows = self.screen().windows()?.into_iter();
        windows
            .find(|now| now.id == planned.id && now.app == planned.app)
            .ok_or_else(window_closed)
    }

    /// The window that is meant when none is named: the focused one, or while the user is in the
    /// chat's own window, the one that the chat was working in.
    pub fn front_window(&self) -> Result<Window> {
        let windows = self.screen().windows()?;
        let current = self.memory().current;
        let remembered = windows
            .iter()
            .find(|window| Some(window.id) == current)
            .cloned();
        match (keyboard_owner(windows), remembered) {
            (Some(owner), _) if !owner.app.own => Ok(owner),
            (_, Some(remembered)) => Ok(remembered),
            (Some(own), None) => not_own(&own).map(|()| own),
            (None, None) => Ok(Window::desktop(self.whole()?)),
        }
    }

    /// The window that keys are meant for. If the focus has gone elsewhere behind the model's back,
    /// they are meant for neither.
    pub fn keyboard_window(&self) -> Result<Window> {
        self.refuse_after_an_end()?;
        let (front, current) = (self.front_window()?, self.memory().current);
        let mut windows = self.screen().windows()?.into_iter();
        match windows.find(|window| Some(window.id) == current) {
            Some(expected) if !expected.app.is_same(&front.app) => {
                Err(ToolError::retryable(format!(
                    "The focus has moved from {} to {} since you last looked, so no keys were sent. Call window_focus on the window that you mean.",
                    expected.app.name, front.app.name
                )))
            }
            _ => Ok(front),
        }
    }

    /// The model has just been shown where the focus is.
    pub fn note_focus(&self, windows: &[Window]) {
        let mut memory = self.memory();
        memory.forget_closed(windows);
        if let Some(owner) = keyboard_owner(windows.to_vec()).filter(|owner| !owner.app.own) {
            memory.current = Some(owner.id);
        }
    }
}

/// Launchers and screen lockers take the keyboard without taking the focus.
pub fn keyboard_owner(windows: Vec<Window>) -> Option<Window> {
    let focused = windows.iter().find(|window| window.focused);
    let grabs = |popup: &&Window| {
        let covers = |under: &Window| popup.frame.intersection(under.frame) == Some(under.frame);
        let foreign = focused.is_none_or(|focused| !focused.app.is_same(&popup.app));
        popup.kind == Kind::Popup
            && popup.visible
            && foreign
            && (popup.app.own
                || popup.app.is_known_to_run_commands()
                || focused.is_some_and(covers))
    };
    windows.iter().find(grabs).or(focused).cloned()
}

pub fn not_own(window: &Window) -> Result<()> {
    match window.app.own {
        true => Err(ToolError::denied(
            "That is Deskhand's own window, which is never a target. Name another app's window with window_focus or desktop_snapshot.",
        )),
        false => Ok(()),
    }
}

pub fn looking_at(window: &Window) -> Effect {
    Effect::App {
        name: window.app.name.clone(),
        access: Access::Look,
    }
}

pub fn window_closed() -> ToolError {
    ToolError::not_found("That window has closed. Call window_list to see what is open.")
}
