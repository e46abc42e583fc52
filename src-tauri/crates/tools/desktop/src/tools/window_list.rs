use deskhand_protocol::View;
use deskhand_tool::counted;

use super::prelude::*;
use crate::{backend::Window, target::titled};

/// The open windows, topmost first.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {}

pub struct WindowList;

impl Step for WindowList {
    const NAME: &'static str = "window_list";
    const ROLE: Role = Role::Looks;
    const ICON: Icon = Icon::Window;
    type Args = Args;

    fn plan(_: Args, _: &Stage) -> Result<(Description, Self)> {
        Ok((
            Description::new("List the open windows and their titles").effect(Effect::Screen),
            Self,
        ))
    }

    fn run(self, stage: &Stage, _: &CancellationToken) -> Result<Output> {
        let mut windows = stage.screen().windows()?;
        stage.note_focus(&windows);
        windows.retain(|window| window.is_ordinary() && !stage.is_hidden(window));
        let state = |window: &Window| match (window.focused, window.visible) {
            (true, _) => "focused",
            (_, false) => "minimised",
            _ => "",
        };
        let lines = windows.iter().map(|window| {
            format!("{} {} {}", window.id, titled(window), state(window))
                .trim_end()
                .to_owned()
        });
        let text = if windows.is_empty() {
            "No window is open. Call app_launch.".into()
        } else {
            lines.collect::<Vec<_>>().join("\n")
        };
        let data = windows.iter().map(|window| {
            json!({ "id": window.id, "app": window.app.name, "title": window.title, "focused": window.focused, "visible": window.visible, "bounds": window.frame })
        });
        let view = View::Table {
            headers: ["App", "Title", "State"].map(Into::into).into(),
            rows: windows
                .iter()
                .map(|window| {
                    vec![
                        window.app.name.clone(),
                        window.title.clone(),
                        state(window).into(),
                    ]
                })
                .collect(),
        };
        Ok(
            Output::new(format!("Listed {}", counted(windows.len(), "window")), text)
                .data(json!({ "windows": data.collect::<Vec<_>>() }))
                .view(view),
        )
    }
}
