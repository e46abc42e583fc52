use super::prelude::*;
use crate::target::{Spot, no_target};

/// Moves the pointer to a ref, or to x and y.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, on = Plain, x = Target, y = Target)]
pub struct Args {
    r#ref: Option<Text>,
    on: Option<On>,
    x: Option<f64>,
    y: Option<f64>,
}

pub struct MouseMove(Spot);

impl Step for MouseMove {
    const NAME: &'static str = "mouse_move";
    const ROLE: Role = Role::Operates(Gesture::Hover);
    const ICON: Icon = Icon::Pointer;
    const TITLES: &[&str] = &["Point at {on}", "Point"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let spot = stage
            .spot(
                target(args.r#ref.as_deref(), args.on.as_ref(), (args.x, args.y))?,
                Use::Click,
            )?
            .ok_or_else(no_target)?;
        // With a button down this is a drag, and letting go, as any dialog makes it, drops.
        let description = match stage.seat.holds_a_button() {
            true => stage.describe_press("Drag and hold", &spot),
            false => stage.describe(
                format!("Point {}", spot.pointed_at()),
                &spot.window,
                spot.bounds(),
            ),
        };
        Ok((description, Self(spot)))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start_in_place(stage, &self.0.window, stop)?;
        action.aim_at(&self.0);
        let point = action
            .locate(&self.0)?
            .ok_or_else(|| action.unplaced(&self.0))?;
        action.uncover(point)?;
        action.drive.glide_to(point)?;
        action.drive.keep_buttons();
        action.report(format!("Pointed {}", self.0.pointed_at()))
    }
}
