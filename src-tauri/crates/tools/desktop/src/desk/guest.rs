//! The user at the assistant's desk: their input from the panel, which passes no gate.

use std::sync::{Arc, atomic::Ordering};

use deskhand_protocol::BrowserInput;
use deskhand_tool::{ToolError, lock};

use super::Desk;
use crate::{
    Result,
    backend::{Button, Direction, Input},
    broker::Hold,
    geometry::Point,
    keys::{Chord, Key, typable},
};

/// The pixels that a page reports for one notch of a wheel.
const NOTCH: f64 = 50.0;
const MOST_NOTCHES: f64 = 30.0;

pub struct Guest {
    input: Box<dyn Input>,
    buttons: Vec<Button>,
    /// What a touchpad has scrolled, across and down, that is not yet a notch.
    scrolled: [f64; 2],
    _assistant_waits: Hold,
}

impl Desk {
    pub(super) fn take_over(&self) -> Result<()> {
        let mut guest = lock(&self.guest);
        if guest.is_none() {
            let input = self.seat.backend()?.screen.clone().input(Arc::default())?;
            self.taken_over.send_replace(true);
            *guest = Some(Guest {
                input,
                buttons: Vec::new(),
                scrolled: [0.0; 2],
                _assistant_waits: self.seat.clone().hold(),
            });
        }
        Ok(())
    }

    pub(super) fn hand_back(&self) -> Result<()> {
        if let Some(mut guest) = lock(&self.guest).take() {
            for button in guest.buttons.drain(..) {
                let _ = guest.input.button(button, false);
            }
            self.visited.store(true, Ordering::Relaxed);
        }
        self.taken_over.send_replace(false);
        Ok(())
    }

    pub(super) fn send_input(&self, input: BrowserInput) -> Result<()> {
        let mut guest = lock(&self.guest);
        let guest = guest
            .as_mut()
            .ok_or_else(|| ToolError::denied("Take over the desk first."))?;
        let sent = guest.send(input);
        guest.input.finish();
        sent
    }
}

impl Guest {
    fn send(&mut self, input: BrowserInput) -> Result<()> {
        match input {
            BrowserInput::Move { x, y } => self.move_to(x, y),
            BrowserInput::Button {
                x, y, button, down, ..
            } => {
                let button = match button {
                    1 => Button::Middle,
                    2 => Button::Right,
                    _ => Button::Left,
                };
                self.move_to(x, y)?;
                self.buttons.retain(|held| *held != button);
                self.buttons.extend(down.then_some(button));
                self.input.button(button, down)
            }
            BrowserInput::Wheel { x, y, across, down } => {
                self.move_to(x, y)?;
                self.scroll(0, across, [Direction::Left, Direction::Right])?;
                self.scroll(1, down, [Direction::Up, Direction::Down])
            }
            // A key that has no name here has no effect to pass on.
            BrowserInput::Keys { keys } => Chord::parse_all(&keys)
                .unwrap_or_default()
                .iter()
                .try_for_each(|chord| self.press(&chord.keys)),
            BrowserInput::Text { text } => typable(&text)?.chars().try_for_each(|character| {
                self.press(&[match character {
                    '\n' => Key::Return,
                    '\t' => Key::Tab,
                    other => Key::from_char(other),
                }])
            }),
            BrowserInput::Answer { .. } => Err(ToolError::invalid("Only a page takes answers.")),
        }
    }

    fn move_to(&mut self, x: f64, y: f64) -> Result<()> {
        let within = |at: f64| at.clamp(0.0, i16::MAX.into()) as i32;
        self.input.move_to(Point {
            x: within(x),
            y: within(y),
        })
    }

    fn scroll(&mut self, axis: usize, pixels: f64, ways: [Direction; 2]) -> Result<()> {
        let notches = (self.scrolled[axis] + pixels / NOTCH).clamp(-MOST_NOTCHES, MOST_NOTCHES);
        self.scrolled[axis] = notches.fract();
        (0..notches.abs() as u32)
            .try_for_each(|_| self.input.wheel(ways[usize::from(notches > 0.0)]))
    }

    fn press(&mut self, keys: &[Key]) -> Result<()> {
        let pressed = keys.iter().try_for_each(|key| self.input.key(*key, true));
        for key in keys.iter().rev() {
            self.input.key(*key, false)?;
        }
        pressed
    }
}
