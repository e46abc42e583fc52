use super::prelude::*;
use crate::{backend::Direction, target::Spot};

/// Turns the wheel over a ref, or x and y; by default in the middle of the focused window.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, on = Plain, x = Target, y = Target, amount = Setting)]
#[kinds(direction = Setting)]
pub struct Args {
    r#ref: Option<Text>,
    on: Option<On>,
    x: Option<f64>,
    y: Option<f64>,
    #[serde(default)]
    direction: Direction,
    /// Notches, 3 by default.
    amount: Option<u32>,
}

pub struct Scroll {
    spot: Spot,
    direction: Direction,
    amount: u32,
}

impl Scroll {
    fn how(&self) -> String {
        let direction = format!("{:?}", self.direction).to_lowercase();
        format!("{direction} by {} {}", self.amount, self.spot.pointed_at())
    }
}

impl Step for Scroll {
    const NAME: &'static str = "scroll";
    const ROLE: Role = Role::Operates(Gesture::Scroll);
    const TITLES: &[&str] = &["Scroll {direction}", "Scroll"];
    const ICON: Icon = Icon::Pointer;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let amount = args.amount.unwrap_or(3);
        if !(1..=200).contains(&amount) {
            return Err(ToolError::invalid(
                "`amount` is in notches of the wheel, from 1 to 200.",
            ));
        }
        let middle = || {
            if !stage.screen().knows_places() {
                return Err(ToolError::unavailable(
                    "This desktop does not tell where a window is. Scroll with keys such as Page_Down, or give x and y.",
                ));
            }
            stage
                .front_window()
                .map(|window| Spot::at(window.content.centre(), window, "at the middle".into()))
        };
        let spot = stage
            .spot(
                target(args.r#ref.as_deref(), args.on.as_ref(), (args.x, args.y))?,
                Use::Click,
            )?
            .map_or_else(middle, Ok)?;
        let scroll = Self {
            spot,
            direction: args.direction,
            amount,
        };
        let (summary, spot) = (format!("Scroll {}", scroll.how()), &scroll.spot);
        Ok((stage.describe(summary, &spot.window, spot.bounds()), scroll))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.spot.window, stop)?;
        action.aim_at(&self.spot);
        let point = action.point_at(&self.spot)?;
        for _ in 0..self.amount {
            action.drive.wheel(self.direction, point, &action.window)?;
        }
        action.report(format!("Scrolled {}", self.how()))
    }
}
