use deskhand_outline::Trace;

use super::prelude::*;
use crate::{backend::Window, broker::Drive, target::titled};

/// Brings a window to the front and gives it the keyboard.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(window = Plain)]
pub struct Args {
    /// Its id, app or part of its title.
    window: Text,
}

pub struct WindowFocus(Window);

impl Step for WindowFocus {
    const NAME: &'static str = "window_focus";
    const ROLE: Role = Role::Looks;
    const ICON: Icon = Icon::Window;
    const READ_ONLY: bool = false;
    const RETARGETS: bool = true;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let window = stage.window_named(&args.window)?;
        Ok((
            stage.describe(
                format!("Bring {} to the front", window.app.name),
                &window,
                None,
            ),
            Self(window),
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut drive = Drive::start(stage, stop)?;
        let before = stage.window_now(&self.0)?;
        let now = drive.focus(&before)?;
        drive.catch_up();
        stage.note_focus(&stage.screen().windows()?);
        let is = if before.focused {
            "was already"
        } else {
            "is now"
        };
        let text = format!("The focus {is} in window {}, {}.", now.id, titled(&now));
        let data = json!({ "app": now.app.name, "window": now.id, "changed": !before.focused });
        let output = Output::new(format!("Brought {} to the front", now.app.name), text).data(data);
        let trace = Some(Box::new(Trace {
            window: Some((now.id, now.title.clone())),
            ..Trace::default()
        }));
        Ok(Output { trace, ..output })
    }
}
