use super::prelude::*;
use crate::{backend::Button, limits, target::Spot};

/// Lets go of the button that mouse_down holds, by default where the pointer is.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, on = Plain, x = Target, y = Target, button = Setting)]
pub struct Args {
    r#ref: Option<Text>,
    on: Option<On>,
    x: Option<f64>,
    y: Option<f64>,
    #[serde(default)]
    button: Button,
}

pub struct MouseUp(Spot, Button);

impl Step for MouseUp {
    const NAME: &'static str = "mouse_up";
    const ROLE: Role = Role::Operates(Gesture::Drag);
    const ICON: Icon = Icon::Pointer;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        if !stage.seat.holds_a_button() {
            return Err(not_down());
        }
        let spot = stage.spot_or_pointer(target(
            args.r#ref.as_deref(),
            args.on.as_ref(),
            (args.x, args.y),
        )?)?;
        Ok((
            stage.describe_press("Let go", &spot),
            Self(spot, args.button),
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let Self(spot, button) = self;
        let mut action = Action::start_in_place(stage, &spot.window, stop)?;
        action.aim_at(&spot);
        let point = action
            .locate(&spot)?
            .ok_or_else(|| action.unplaced(&spot))?;
        action.drive.verify_under(point, &action.window)?;
        action.drive.glide_to(point)?;
        action.drive.keep_buttons();
        if !action.drive.button_up(button)? {
            return Err(not_down());
        }
        action.report(format!("Let go {}", spot.pointed_at()))
    }
}

fn not_down() -> ToolError {
    ToolError::invalid(format!(
        "That button is not down. It comes up by itself at any question or other action, and after {} s. To drag, call mouse_drag.",
        limits::LONGEST_HOLD.as_secs()
    ))
}
