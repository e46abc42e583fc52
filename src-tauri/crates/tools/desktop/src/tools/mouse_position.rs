use super::prelude::*;
use crate::geometry::Rect;

/// Where the pointer is, in the coordinates of the latest screenshot.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {}

pub struct MousePosition;

impl Step for MousePosition {
    const NAME: &'static str = "mouse_position";
    const ROLE: Role = Role::Looks;
    const ICON: Icon = Icon::Pointer;
    const ASKS: bool = false;
    type Args = Args;

    fn plan(_: Args, _: &Stage) -> Result<(Description, Self)> {
        Ok((Description::new("Find the pointer"), Self))
    }

    fn run(self, stage: &Stage, _: &CancellationToken) -> Result<Output> {
        let point = stage.screen().pointer().ok_or_else(|| {
            ToolError::unavailable(
                "This desktop does not tell where the pointer is. Give x and y with each action.",
            )
        })?;
        let frame = stage.frame()?;
        let Rect { x, y, .. } = frame.in_picture(Rect::new(point.x, point.y, 1, 1));
        let outside = if frame.area.contains(point) {
            ""
        } else {
            ", outside the latest screenshot"
        };
        Ok(Output::new(
            format!("Found the pointer at {x}, {y}"),
            format!("The pointer is at {x}, {y}{outside}."),
        )
        .data(json!({ "x": x, "y": y })))
    }
}
