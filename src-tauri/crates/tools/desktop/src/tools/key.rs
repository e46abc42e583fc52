use std::time::Duration;

use deskhand_tool::shortened;

use super::prelude::*;
use crate::{backend::Window, keys::Chord, limits, memory::Known};

/// Presses keys in the focused window. Gives what changed.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(keys = Keys, duration = Setting)]
pub struct Args {
    /// `ctrl+s`, `Return`, or several in turn: `ctrl+a Delete`.
    keys: Text,
    /// Seconds to hold each.
    duration: Option<f64>,
}

pub struct PressKeys {
    chords: Vec<Chord>,
    duration: Duration,
    window: Window,
    what: String,
}

impl PressKeys {
    pub fn held(keys: &str, duration: f64, stage: &Stage) -> Result<(Description, Self)> {
        let (chords, duration) = (
            Chord::parse_all(keys)?,
            seconds(duration, limits::LONGEST_HOLD)?,
        );
        // The next key could overtake the news that another window has the focus.
        if chords.iter().rev().skip(1).any(Chord::switches_windows) {
            return Err(ToolError::invalid(
                "No key may follow one that switches windows. Use window_focus, then send the rest.",
            ));
        }
        let written = chords
            .iter()
            .map(Chord::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        let window = stage.keyboard_window()?;
        let is_password =
            |known: &Known| known.control.has("password") && known.control.has("focused");
        if stage.memory().controls_in(window.id).any(is_password) {
            stage.secrets.add_keystrokes(keys);
            stage.secrets.add_keystrokes(&written);
        }
        let long = if duration.is_zero() {
            String::new()
        } else {
            format!(" for {} s", duration.as_secs_f64())
        };
        let what = format!("{}{long} in {}", shortened(&written, 60), window.app.name);
        let mut description = stage
            .describe(format!("Press {what}"), &window, None)
            .fact("Keys", &written);
        let in_terminal = window.runs_commands();
        if in_terminal || chords.iter().any(Chord::belongs_to_the_desktop) {
            description = stage.as_command(
                description,
                &window,
                &written,
                in_terminal && chords.iter().any(Chord::pastes),
            );
        }
        Ok((
            description,
            Self {
                chords,
                duration,
                window,
                what,
            },
        ))
    }
}

impl Step for PressKeys {
    const NAME: &'static str = "key";
    const ROLE: Role = Role::Operates(Gesture::Press);
    const ICON: Icon = Icon::Keyboard;
    const TITLES: &[&str] = &["Press {keys}"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        Self::held(&args.keys, args.duration.unwrap_or(0.0), stage)
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.window, stop)?;
        for (pressed, chord) in self.chords.iter().enumerate() {
            action
                .drive
                .chord(&chord.keys, self.duration, &action.window)
                .map_err(|mut error| {
                    if self.chords.len() > 1 {
                        error.message +=
                            &format!(" {pressed} of {} keys had been pressed.", self.chords.len());
                    }
                    error
                })?;
        }
        action.report(format!("Pressed {}", self.what))
    }
}
