use deskhand_outline::keys::Modifier;

use super::{Held, prelude::*};
use crate::{
    backend::Button,
    target::{Spot, no_target},
};

/// Clicks a ref, or x and y of the latest screenshot. Gives what changed.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, on = Plain, x = Target, y = Target, count = Setting)]
#[kinds(button = Setting, modifiers = Setting)]
pub struct Args {
    r#ref: Option<Text>,
    /// By name instead, unseen too: {"name":"Save"}. Exactly one must fit. Works wherever `ref` does.
    on: Option<On>,
    x: Option<f64>,
    y: Option<f64>,
    #[serde(default)]
    button: Button,
    /// 1 to 3.
    count: Option<u8>,
    #[serde(default)]
    modifiers: Vec<Modifier>,
}

pub struct MouseClick {
    spot: Spot,
    button: Button,
    count: u8,
    verb: String,
    held: Held,
}

impl Step for MouseClick {
    const NAME: &'static str = "mouse_click";
    const ROLE: Role = Role::Operates(Gesture::Click);
    const ICON: Icon = Icon::Pointer;
    const TITLES: &[&str] = &["Click {on}", "Click"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let (button, count) = (args.button, args.count.unwrap_or(1));
        let verb = match (button, count) {
            (Button::Left, 1) => "Click".into(),
            (Button::Left, 2) => "Double-click".into(),
            (Button::Left, 3) => "Triple-click".into(),
            (other, 1) => format!("{other:?}-click"),
            (other, 2) => format!("{other:?}-double-click"),
            (other, 3) => format!("{other:?}-triple-click"),
            _ => return Err(ToolError::invalid("`count` is 1, 2 or 3.")),
        };
        let spot = stage
            .spot(
                target(args.r#ref.as_deref(), args.on.as_ref(), (args.x, args.y))?,
                Use::Click,
            )?
            .ok_or_else(no_target)?;
        let held = Held(args.modifiers);
        Ok((
            held.describe(stage.describe_press(&verb, &spot), &spot.window, stage),
            Self {
                spot,
                button,
                count,
                verb,
                held,
            },
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.spot.window, stop)?;
        action.aim_at(&self.spot);
        let keys = self.held.keys();
        if keys.is_empty() {
            action.click(&self.spot, self.button, self.count)?;
        } else {
            // With the pointer or not at all: a press through the tree knows of no keys.
            let point = action.point_at(&self.spot)?;
            action.drive.hold(&keys, &action.window)?;
            action
                .drive
                .click(self.button, self.count, point, &action.window)?;
            action.drive.let_go_of(&keys)?;
        }
        action.report(format!(
            "{}ed {}{}",
            self.verb,
            self.spot.label(),
            self.held
        ))
    }
}
