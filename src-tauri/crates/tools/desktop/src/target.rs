//! What an action is aimed at, and how a dialog puts that.

use deskhand_outline::{Target, Use};
use deskhand_tool::{Access, CommandLine, Description, Effect, Rights, ToolError, shortened};

use crate::{
    Result,
    backend::Window,
    geometry::{Point, Rect},
    memory::Known,
    stage::{Stage, not_own, window_closed},
};

#[derive(Debug, Clone)]
pub struct Spot {
    pub window: Window,
    pub aim: Aim,
}

#[derive(Debug, Clone)]
pub enum Aim {
    /// From the window's corner, with the model's own coordinates for it.
    Place(Point, String),
    Control(Box<Known>),
}

impl Spot {
    pub fn of(known: &Known, window: &Window) -> Self {
        Self {
            window: window.clone(),
            aim: Aim::Control(Box::new(known.clone())),
        }
    }

    pub fn known(&self) -> Option<&Known> {
        match &self.aim {
            Aim::Control(known) => Some(known),
            Aim::Place(..) => None,
        }
    }

    pub fn at(point: Point, window: Window, written: String) -> Self {
        let inside = Point {
            x: point.x - window.frame.x,
            y: point.y - window.frame.y,
        };
        Self {
            window,
            aim: Aim::Place(inside, written),
        }
    }

    /// `button “Save” in mousepad`, `at 10, 20 in mousepad`.
    pub fn label(&self) -> String {
        match &self.aim {
            Aim::Place(_, written) => format!("{written} in {}", self.window.app.name),
            Aim::Control(known) => format!("{} in {}", known.label(), self.window.app.name),
        }
    }

    /// Always with its "at".
    pub fn pointed_at(&self) -> String {
        match self.aim {
            Aim::Place(..) => self.label(),
            Aim::Control(_) => format!("at {}", self.label()),
        }
    }

    pub fn bounds(&self) -> Option<Rect> {
        match &self.aim {
            Aim::Place(inside, _) => Some(
                Rect::new(inside.x - 12, inside.y - 12, 25, 25)
                    .moved(self.window.frame.x, self.window.frame.y),
            ),
            Aim::Control(known) => known.control.bounds,
        }
    }
}

impl Stage {
    /// Nothing if no ref, name or coordinates are given.
    pub fn spot(&self, target: Target, purpose: Use) -> Result<Option<Spot>> {
        match (target.reference, &target.on, target.point) {
            (None, None, None) => Ok(None),
            (Some(reference), None, None) => self.spot_of(reference).map(Some),
            (None, Some(on), None) => self.spot_named(on, purpose).map(Some),
            (None, None, Some((x, y))) => self.spot_at(x, y).map(Some),
            _ => Err(no_target()),
        }
    }

    /// The spot's window or else the one with the keyboard, and what a dialog calls the place.
    pub fn place_for_keys(&self, spot: Option<&Spot>) -> Result<(Window, String)> {
        let window = spot.map_or_else(|| self.keyboard_window(), |it| Ok(it.window.clone()))?;
        let label = spot.map_or(window.app.name.clone(), Spot::label);
        Ok((window, label))
    }

    pub fn spot_of(&self, reference: u32) -> Result<Spot> {
        let known = self.memory().recall(reference)?;
        let mut windows = self.screen().windows()?.into_iter();
        let window = windows
            .find(|window| window.id == known.window)
            .ok_or_else(window_closed)?;
        not_own(&window)?;
        Ok(Spot {
            window,
            aim: Aim::Control(Box::new(known)),
        })
    }

    fn spot_at(&self, x: f64, y: f64) -> Result<Spot> {
        self.refuse_after_an_end()?;
        let frame = self.frame()?;
        let point = frame.point(x, y)?;
        if !self
            .screen()
            .monitors()?
            .iter()
            .any(|monitor| monitor.area.contains(point))
        {
            return Err(ToolError::invalid(format!(
                "{x}, {y} is on no monitor. Take a new screenshot."
            )));
        }
        let (under, open) = (self.window_under(point)?, self.screen().windows()?);
        self.refuse_unplaced_secrets(&open)?;
        let still = |id: u64| {
            open.iter()
                .find(|window| window.id == id && window.visible && window.frame.contains(point))
        };
        // The model means what its picture showed, even if a dialog has since raised the chat over that.
        let pictured = match frame.anchor {
            Some((id, _)) => still(id).filter(|window| !window.app.is_same(&under.app)),
            None if under.app.own => {
                let (id, was) = frame
                    .stack
                    .iter()
                    .find(|(_, was)| was.contains(point))
                    .copied()
                    .unwrap_or_default();
                still(id).filter(|window| window.frame == was)
            }
            None => None,
        };
        let window = pictured.cloned().unwrap_or(under);
        not_own(&window)?;
        Ok(Spot::at(point, window, format!("at {x}, {y}")))
    }

    pub fn spot_or_pointer(&self, target: Target) -> Result<Spot> {
        if let Some(spot) = self.spot(target, Use::Click)? {
            return Ok(spot);
        }
        let point = self.screen().pointer().ok_or_else(no_target)?;
        let window = self.window_under(point)?;
        not_own(&window)?;
        Ok(Spot::at(point, window, "where the pointer is".into()))
    }

    fn window_under(&self, point: Point) -> Result<Window> {
        self.screen()
            .window_at(point)?
            .map_or_else(|| Ok(Window::desktop(self.whole()?)), Ok)
    }

    /// An action in a window, with a picture of its target.
    pub fn describe(&self, summary: String, window: &Window, target: Option<Rect>) -> Description {
        let mut description = in_window(Description::new(summary), window, Access::Act);
        description.illustration = self.illustrate(window, target);
        description
    }

    /// A press of a button, which in a terminal can paste, and in a launcher starts something.
    pub fn describe_press(&self, verb: &str, spot: &Spot) -> Description {
        let description = self.describe(
            format!("{verb} {}", spot.label()),
            &spot.window,
            spot.bounds(),
        );
        match spot.window.runs_commands() {
            true => self.as_command(
                description,
                &spot.window,
                &verb.to_lowercase(),
                spot.window.id != 0,
            ),
            false => description,
        }
    }

    /// No rule for an app covers a command, so each of these asks.
    pub fn as_command(
        &self,
        mut description: Description,
        window: &Window,
        input: &str,
        may_paste: bool,
    ) -> Description {
        let mut script = input.to_owned();
        let pasted = if may_paste {
            self.screen().pasted()
        } else {
            Vec::new()
        };
        for text in pasted.into_iter().filter(|text| !text.is_empty()) {
            script += &format!("\n{text}");
            description = description.text("It may paste this", text);
        }
        let why = match window.runs_commands() {
            true if window.id == 0 && !self.screen().knows_places() => {
                "This desktop does not tell which window it would reach, so this counts as running a command.".into()
            }
            true => format!(
                "{} can run commands, so this counts as running one.",
                window.app.name
            ),
            false => {
                "These keys can open a terminal or a launcher, so this counts as running a command."
                    .into()
            }
        };
        description.warning(why).effect(Effect::Run {
            line: CommandLine::Script(script),
            rights: Rights::Full,
        })
    }
}

/// The answer holds for this very window of this very process.
pub fn in_window(description: Description, window: &Window, access: Access) -> Description {
    let witness = format!("{}{} {};", description.witness, window.id, window.app.pid);
    let description = description.effect(Effect::App {
        name: window.app.name.clone(),
        access,
    });
    let description = description.fact("App", &window.app.name).witness(witness);
    if window.title.is_empty() {
        description
    } else {
        description.fact("Window", &window.title)
    }
}

/// `mousepad “notes.txt”`.
pub fn titled(window: &Window) -> String {
    match window.title.as_str() {
        "" => window.app.name.clone(),
        title => format!("{} “{}”", window.app.name, shortened(title, 120)),
    }
}

pub fn no_target() -> ToolError {
    ToolError::invalid(
        "Give either a ref from desktop_snapshot, `on` with a name, or both x and y from a screenshot.",
    )
}
