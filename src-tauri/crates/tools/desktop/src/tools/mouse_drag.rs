use deskhand_outline::keys::Modifier;
use deskhand_tool::Access;

use super::{Held, prelude::*};
use crate::{
    backend::Button,
    geometry::Rect,
    target::{Spot, in_window},
};

/// Drags from a ref or x and y (by default the pointer) to to_ref, or to_x and to_y.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, on = Plain, x = Target, y = Target, to_ref = Target, to_x = Target)]
#[kinds(to_y = Target, to = Plain, button = Setting, modifiers = Setting)]
pub struct Args {
    r#ref: Option<Text>,
    on: Option<On>,
    x: Option<f64>,
    y: Option<f64>,
    to_ref: Option<Text>,
    #[serde(alias = "to_on")]
    to: Option<On>,
    to_x: Option<f64>,
    to_y: Option<f64>,
    #[serde(default)]
    button: Button,
    #[serde(default)]
    modifiers: Vec<Modifier>,
}

pub struct MouseDrag {
    from: Spot,
    to: Spot,
    held: Held,
    button: Button,
}

impl Step for MouseDrag {
    const NAME: &'static str = "mouse_drag";
    const ROLE: Role = Role::Operates(Gesture::Drag);
    const TITLES: &[&str] = &["Drag {on} to {to}", "Drag"];
    const ICON: Icon = Icon::Pointer;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let to = stage.spot(
            target(
                args.to_ref.as_deref(),
                args.to.as_ref(),
                (args.to_x, args.to_y),
            )?,
            Use::Click,
        )?;
        let to = to.ok_or_else(|| {
            ToolError::invalid("Say where to drop: to_ref, `to` with a name, or to_x and to_y.")
        })?;
        let from = stage.spot_or_pointer(target(
            args.r#ref.as_deref(),
            args.on.as_ref(),
            (args.x, args.y),
        )?)?;
        let mut description = stage
            .describe_press("Drag", &from)
            .fact("Drop", to.pointed_at());
        if to.window.id != from.window.id {
            description = in_window(description, &to.window, Access::Act);
            if to.window.runs_commands() {
                description = stage.as_command(description, &to.window, "drop", false);
            }
        }
        let held = Held(args.modifiers);
        Ok((
            held.describe(description, &from.window, stage),
            Self {
                from,
                to,
                held,
                button: args.button,
            },
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let Self {
            from,
            to,
            held,
            button,
        } = self;
        let mut action = Action::start(stage, &from.window, stop)?;
        action.aim_at(&from);
        action.aim_at(&to);
        let end = action.locate(&to)?.ok_or_else(|| action.unplaced(&to))?;
        // Before the button goes down, as there is no letting go of it without dropping.
        action.drive.verify_under(end, &to.window)?;
        let start = action.point_at(&from)?;
        // Held before a row is picked up, they would change the selection instead.
        let is_a_row = from.known().is_some_and(|it| {
            matches!(it.control.role, "cell" | "listitem" | "treeitem" | "icon")
                && !it.control.in_sheet
        });
        let (keys, halfway) = (
            held.keys(),
            Rect::new(start.x, start.y, end.x - start.x, end.y - start.y).centre(),
        );
        let is_late = is_a_row && !keys.is_empty();
        if !is_late {
            action.drive.hold(&keys, &action.window)?;
        }
        action.drive.button_down(button, start, &action.window)?;
        if is_late {
            action.drive.glide_to(halfway)?;
            action.drive.hold(&keys, &action.window)?;
        }
        action.drive.glide_to(end)?;
        action.drive.button_up(button)?;
        action.drive.let_go_of(&keys)?;
        action.report(format!(
            "Dragged {} and dropped {}{held}",
            from.label(),
            to.pointed_at()
        ))
    }
}
