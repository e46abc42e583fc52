use deskhand_tool::Access;

use super::prelude::*;
use crate::{
    backend::Button,
    target::{Spot, in_window},
};

/// Drags from a ref or x and y (by default the pointer) to to_ref, or to_x and to_y.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, x = Target, y = Target, to_ref = Target, to_x = Target)]
#[kinds(to_y = Target, button = Setting)]
pub struct Args {
    r#ref: Option<Text>,
    x: Option<f64>,
    y: Option<f64>,
    to_ref: Option<Text>,
    to_x: Option<f64>,
    to_y: Option<f64>,
    #[serde(default)]
    button: Button,
}

pub struct MouseDrag {
    from: Spot,
    to: Spot,
    button: Button,
}

impl Step for MouseDrag {
    const NAME: &'static str = "mouse_drag";
    const ROLE: Role = Role::Operates(Gesture::Drag);
    const ICON: Icon = Icon::Pointer;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let to = stage.spot(target(args.to_ref.as_deref(), (args.to_x, args.to_y))?)?;
        let to =
            to.ok_or_else(|| ToolError::invalid("Say where to drop: to_ref, or to_x and to_y."))?;
        let from = stage.spot_or_pointer(target(args.r#ref.as_deref(), (args.x, args.y))?)?;
        let mut description = stage
            .describe_press("Drag", &from)
            .fact("Drop", to.pointed_at());
        if to.window.id != from.window.id {
            description = in_window(description, &to.window, Access::Act);
            if to.window.runs_commands() {
                description = stage.as_command(description, &to.window, "drop", false);
            }
        }
        Ok((
            description,
            Self {
                from,
                to,
                button: args.button,
            },
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let Self { from, to, button } = self;
        let mut action = Action::start(stage, &from.window, stop)?;
        action.aim_at(&from);
        action.aim_at(&to);
        let end = action.locate(&to)?.ok_or_else(|| action.unplaced(&to))?;
        // Before the button goes down, as there is no letting go of it without dropping.
        action.drive.verify_under(end, &to.window)?;
        let start = action.point_at(&from)?;
        action.drive.button_down(button, start, &action.window)?;
        action.drive.glide_to(end)?;
        action.drive.button_up(button)?;
        action.report(format!(
            "Dragged {} and dropped {}",
            from.label(),
            to.pointed_at()
        ))
    }
}
