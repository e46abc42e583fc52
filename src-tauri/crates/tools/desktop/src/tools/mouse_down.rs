use super::prelude::*;
use crate::{backend::Button, target::Spot};

/// Holds a button down until mouse_up, by default where the pointer is.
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

pub struct MouseDown(Spot, Button);

impl Step for MouseDown {
    const NAME: &'static str = "mouse_down";
    const ROLE: Role = Role::Operates(Gesture::Drag);
    const ICON: Icon = Icon::Pointer;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let spot = stage.spot_or_pointer(target(
            args.r#ref.as_deref(),
            args.on.as_ref(),
            (args.x, args.y),
        )?)?;
        let description = stage
            .describe_press("Press and hold", &spot)
            .fact("Button", format!("{:?}", args.button));
        Ok((description, Self(spot, args.button)))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let Self(spot, button) = self;
        let mut action = Action::start(stage, &spot.window, stop)?;
        action.aim_at(&spot);
        let point = action.point_at(&spot)?;
        action.drive.button_down(button, point, &action.window)?;
        action.drive.keep_buttons();
        action.report(format!("Pressed and held {}", spot.label()))
    }
}
