//! The right to send input, checked again before every event.

mod keyboard;

use std::{
    sync::{Arc, MutexGuard, TryLockError},
    thread,
    time::{Duration, Instant},
};

use deskhand_tool::{CancellationToken, ToolError, lock};

use super::{Seat, locks::Locked};
use crate::{
    Result,
    backend::{Action, Backend, Button, Control, Direction, Doing, Input, Kind, Window},
    geometry::Point,
    keys::Key,
    limits, poll,
    stage::{Stage, keyboard_owner, not_own},
};

/// How often a wait looks for a reason to end. Stop must be felt within 100 ms.
const TICK: Duration = Duration::from_millis(10);

pub(super) struct Hands {
    input: Box<dyn Input>,
    keys: Vec<Key>,
    pub(super) buttons: Vec<Button>,
    turn: Option<Locked>,
    /// Where the pointer was last put.
    placed: Option<Point>,
    /// Counts drives, so that a watch over a held button knows when it has been relieved.
    drives: u64,
}

impl Hands {
    fn let_go(&mut self) {
        for key in std::mem::take(&mut self.keys).into_iter().rev() {
            let _ = self.input.key(key, false);
        }
        for button in std::mem::take(&mut self.buttons) {
            let _ = self.input.button(button, false);
        }
        self.turn = None;
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        self.let_go();
    }
}

/// When it is dropped, whatever it pressed comes up.
pub struct Drive<'a> {
    seat: &'a Arc<Seat>,
    backend: &'a Backend,
    chat: &'a str,
    stop: &'a CancellationToken,
    hands: MutexGuard<'a, Option<Hands>>,
    presses: u64,
    pointer: Option<Point>,
    /// Where it has sent the pointer, which a window manager can hold back for a while.
    sent_to: Vec<Point>,
    keep_buttons: bool,
}

impl<'a> Drive<'a> {
    /// Waits for the user to keep still, and for any other chat to finish its action.
    pub fn start(stage: &'a Stage, stop: &'a CancellationToken) -> Result<Self> {
        Self::on(&stage.seat, &stage.backend, &stage.chat, stop)
    }

    /// Waits as [`Self::start`] does, for what sends no input. Where the user's own input cannot
    /// be noticed, taking the devices would only make the desktop ask for them.
    pub fn await_turn(stage: &'a Stage, stop: &'a CancellationToken) -> Result<()> {
        let seat = &stage.seat;
        if stage.screen().knows_places() {
            return Self::start(stage, stop).map(drop);
        }
        match seat.has_dialog()
            || seat
                .locks
                .dialog_is_open()
                .doing("check for open dialogs")?
        {
            true => Err(held_back(seat)),
            false => Ok(()),
        }
    }

    pub fn on(
        seat: &'a Arc<Seat>,
        backend: &'a Backend,
        chat: &'a str,
        stop: &'a CancellationToken,
    ) -> Result<Self> {
        let deadline = Instant::now() + limits::LONGEST_DESKTOP_WAIT;
        let hands = loop {
            if stop.is_cancelled() {
                return Err(ToolError::stopped());
            }
            if seat.has_dialog() {
                return Err(held_back(seat));
            }
            seat.person.note_driving(chat, stop);
            if !seat.person.is_busy()
                && let Some(hands) = take_hands(seat, backend)?
            {
                break hands;
            }
            if Instant::now() > deadline {
                return Err(ToolError::retryable(
                    "The user, or another chat, kept using the mouse and keyboard, so nothing was done. Ask the user when to go on.",
                ));
            }
            thread::sleep(TICK);
        };
        let (presses, pointer) = (seat.person.presses(), backend.screen.pointer());
        let mut drive = Self {
            seat,
            backend,
            chat,
            stop,
            hands,
            presses,
            pointer,
            sent_to: Vec::new(),
            keep_buttons: false,
        };
        drive.check()?;
        seat.show_sign(backend);
        Ok(drive)
    }

    /// Fails if input must end now, and waits while the user moves the pointer.
    pub fn check(&mut self) -> Result<()> {
        loop {
            if self.stop.is_cancelled() {
                return Err(ToolError::stopped());
            }
            if self.seat.has_dialog()
                || self
                    .seat
                    .locks
                    .dialog_is_open()
                    .doing("check for open dialogs")?
            {
                return Err(held_back(self.seat));
            }
            let (person, pointer) = (&self.seat.person, self.backend.screen.pointer());
            let ours = pointer.is_some_and(|at| self.sent_to.contains(&at));
            if std::mem::replace(&mut self.pointer, pointer) != pointer && !ours {
                person.moved();
            }
            person.note_driving(self.chat, self.stop);
            let (busy, pressed) = (person.is_busy(), person.presses() != self.presses);
            // The key may have been the one that stops, pressed since the look above.
            if self.stop.is_cancelled() {
                return Err(ToolError::stopped());
            }
            let hands = self.hands()?;
            // After a key or a click of the user's, the caret may be anywhere.
            if pressed || (busy && !(hands.keys.is_empty() && hands.buttons.is_empty())) {
                return Err(took_over());
            }
            if !busy {
                return Ok(());
            }
            thread::sleep(TICK);
        }
    }

    pub fn wait(&mut self, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        while Instant::now() < end {
            thread::sleep(TICK);
            self.check()?;
        }
        Ok(())
    }

    /// Raises the window and waits until it, or a dialog of its app, has the focus.
    pub fn focus(&mut self, window: &Window) -> Result<Window> {
        not_own(window)?;
        self.check()?;
        let screen = &self.backend.screen;
        match screen.knows_places() {
            true => screen.activate(window)?,
            false => self.switch_to(window)?,
        }
        let focused = |accept: &dyn Fn(&Window) -> bool| {
            screen
                .windows()
                .ok()?
                .into_iter()
                .find(|now| now.focused && accept(now))
        };
        let its_dialog = |now: &Window| now.kind == Kind::Dialog && now.app.is_same(&window.app);
        let patience = Duration::from_secs(3);
        let exact = || poll(patience / 6, || focused(&|now| now.id == window.id));
        exact().or_else(|| poll(patience, || focused(&|now| now.id == window.id || its_dialog(now)))).ok_or_else(|| {
            ToolError::retryable(format!("{} did not take the focus. Call window_list, or ask the user to bring it forward.", window.app.name))
        })
    }

    fn press(&mut self, keys: &[Key]) -> Result<()> {
        let hands = self.hands()?;
        for key in keys {
            hands.keys.push(*key);
            hands.input.key(*key, true)?;
        }
        Ok(())
    }

    /// The keys that went down last.
    fn release(&mut self, count: usize) -> Result<()> {
        let hands = self.hands()?;
        for _ in 0..count {
            if let Some(key) = hands.keys.pop() {
                hands.input.key(key, false)?;
            }
        }
        Ok(())
    }

    /// For the doctor alone, whose window says itself that it has the pointer or the keys.
    pub fn in_test_window(
        &mut self,
        send: impl FnOnce(&mut dyn Input) -> Result<()>,
    ) -> Result<()> {
        self.check()?;
        send(&mut *self.hands()?.input)
    }

    pub fn move_to(&mut self, point: Point) -> Result<()> {
        self.check()?;
        let hands = self.hands()?;
        hands.input.move_to(point)?;
        hands.placed = Some(point);
        self.sent_to.push(point);
        self.pointer = self.backend.screen.pointer();
        Ok(())
    }

    /// With a button down it goes in steps: apps start a drag only after several.
    pub fn glide_to(&mut self, end: Point) -> Result<()> {
        const STEPS: i32 = 12;
        let dragging = !self.hands()?.buttons.is_empty();
        if let Some(start) = self.hands()?.placed.filter(|_| dragging) {
            for step in 1..=STEPS {
                let along = |from: i32, to: i32| from + (to - from) * step / STEPS;
                self.move_to(Point {
                    x: along(start.x, end.x),
                    y: along(start.y, end.y),
                })?;
                self.wait(TICK)?;
                self.catch_up();
            }
            // For the window there to say that it accepts the drop.
            self.wait(10 * TICK)?;
        }
        self.move_to(end)
    }

    /// Fails unless a click at `point` would reach `window` or one of its menus.
    pub fn verify_under(&self, point: Point, window: &Window) -> Result<()> {
        let under = self
            .backend
            .screen
            .window_at(point)?
            .unwrap_or_else(|| Window::desktop(window.frame));
        not_own(&under)?;
        if window.takes_click_on(&under) {
            return Ok(());
        }
        Err(ToolError::retryable(format!(
            "Another window, of {}, is in front of that place, so nothing was clicked. Take a new screenshot or snapshot.",
            under.app.name
        )))
    }

    pub fn button_down(&mut self, button: Button, point: Point, window: &Window) -> Result<()> {
        self.aim(point, window)?;
        let hands = self.hands()?;
        if !hands.buttons.contains(&button) {
            hands.buttons.push(button);
            hands.input.button(button, true)?;
        }
        Ok(())
    }

    pub fn holds_a_button(&self) -> bool {
        self.hands.as_ref().is_some_and(|it| !it.buttons.is_empty())
    }

    /// False if it was not down.
    pub fn button_up(&mut self, button: Button) -> Result<bool> {
        let hands = self.hands()?;
        let was_down = hands.buttons.contains(&button);
        if was_down {
            hands.buttons.retain(|down| *down != button);
            hands.input.button(button, false)?;
        }
        Ok(was_down)
    }

    pub fn click(
        &mut self,
        button: Button,
        count: u8,
        point: Point,
        window: &Window,
    ) -> Result<()> {
        for _ in 0..count {
            self.button_down(button, point, window)?;
            self.button_up(button)?;
        }
        Ok(())
    }

    pub fn wheel(&mut self, direction: Direction, point: Point, window: &Window) -> Result<()> {
        self.aim(point, window)?;
        self.hands()?.input.wheel(direction)
    }

    pub fn act(&mut self, control: &Control, action: Action, window: &Window) -> Result<bool> {
        not_own(window)?;
        self.check()?;
        self.backend.controls.act(control, action)
    }

    /// Waits for the app to read what was sent. False if the devices are wanted back.
    pub fn catch_up(&mut self) -> bool {
        let asking = self.seat.has_dialog() || self.seat.locks.dialog_is_open().unwrap_or(true);
        !asking
            && !self.stop.is_cancelled()
            && self.hands().map(|hands| hands.input.catch_up()).is_ok()
    }

    /// Buttons that are down stay down after this action, until the next or until anything intervenes.
    pub fn keep_buttons(&mut self) {
        self.keep_buttons = true;
    }

    fn aim(&mut self, point: Point, window: &Window) -> Result<()> {
        self.check()?;
        self.verify_under(point, window)?;
        // Always, as the user may have nudged the pointer since it was put there.
        self.move_to(point)
    }

    fn verify_focus(&self, window: &Window) -> Result<u64> {
        let screen = &self.backend.screen;
        let token = screen.focus_token()?;
        let owner =
            keyboard_owner(screen.windows()?).unwrap_or_else(|| Window::desktop(window.frame));
        match owner.id == window.id && owner.app == window.app && !owner.app.own {
            true => Ok(token),
            false => Err(focus_moved()),
        }
    }

    fn hands(&mut self) -> Result<&mut Hands> {
        self.hands.as_mut().ok_or("no device").doing("send input")
    }
}

impl Drop for Drive<'_> {
    fn drop(&mut self) {
        let Some(hands) = self.hands.as_mut() else {
            return;
        };
        let (seat, chat, stop, drives) = (
            self.seat.clone(),
            self.chat.to_owned(),
            self.stop.clone(),
            hands.drives,
        );
        let watch = move || watch_held_buttons(&seat, &chat, &stop, drives);
        if !self.keep_buttons
            || hands.buttons.is_empty()
            || thread::Builder::new().spawn(watch).is_err()
        {
            hands.let_go();
        }
        hands.input.finish();
    }
}

fn take_hands<'a>(
    seat: &'a Seat,
    backend: &Backend,
) -> Result<Option<MutexGuard<'a, Option<Hands>>>> {
    let mut guard = match seat.hands.try_lock() {
        Ok(guard) => guard,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return Ok(None),
    };
    let hands = match guard.take().filter(|hands| !hands.input.is_lost()) {
        Some(hands) => hands,
        None => {
            let input = backend.screen.clone().input(seat.person.clone())?;
            Hands {
                input,
                keys: Vec::new(),
                buttons: Vec::new(),
                turn: None,
                placed: None,
                drives: 0,
            }
        }
    };
    let hands = guard.insert(hands);
    if hands.turn.is_none() {
        hands.turn = seat
            .locks
            .take_turn()
            .doing("take the turn to send input")?;
    }
    hands.drives += 1;
    Ok(hands.turn.is_some().then_some(guard))
}

fn watch_held_buttons(seat: &Seat, chat: &str, stop: &CancellationToken, drives: u64) {
    let end = Instant::now() + limits::LONGEST_HOLD;
    loop {
        thread::sleep(TICK);
        let mut guard = lock(&seat.hands);
        let Some(hands) = guard.as_mut().filter(|hands| hands.drives == drives) else {
            return;
        };
        let asking = seat.has_dialog() || seat.locks.dialog_is_open().unwrap_or(true);
        if asking
            || stop.is_cancelled()
            || seat.person.is_busy()
            || !seat.person.is_driven_by(chat)
            || Instant::now() > end
        {
            return hands.let_go();
        }
        seat.person.note_driving(chat, stop);
    }
}

fn held_back(seat: &Seat) -> ToolError {
    if seat.address.is_private() {
        return took_over();
    }
    ToolError::denied(
        "Deskhand is asking the user a question, and sends no input until they have answered. Try again then.",
    )
}

fn took_over() -> ToolError {
    ToolError::retryable(
        "The user took over the mouse or keyboard, so input ended. Look at the window again before you go on.",
    )
}

fn focus_moved() -> ToolError {
    ToolError::retryable(
        "The focus moved to another window, so input ended. Look at the desktop again before you go on.",
    )
}
