use deskhand_outline::Trace;
use deskhand_tool::{Access, Sight, counted};

use super::prelude::*;
use crate::{
    action::main_of,
    backend::Window,
    reading::Pixels,
    target::{in_window, titled},
};

/// What a window shows, as an outline with refs to act on. By default the focused one. Tables show
/// only their cells in view that are not empty.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(app = Plain, window = Plain, offset = Part)]
pub struct Args {
    app: Option<Text>,
    /// Its id or part of its title.
    window: Option<Text>,
    /// Also reads text from the pixels, where the outline lacks something.
    #[serde(default)]
    ocr: bool,
    /// The first line to give.
    #[serde(default)]
    offset: usize,
}

pub struct DesktopSnapshot {
    window: Window,
    pixels: Pixels,
    offset: usize,
}

impl Step for DesktopSnapshot {
    const NAME: &'static str = "desktop_snapshot";
    const ROLE: Role = Role::Looks;
    const ICON: Icon = Icon::Window;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let window = args
            .window
            .or(args.app)
            .map_or_else(|| stage.front_window(), |name| stage.window_named(&name))?;
        let description = in_window(
            Description::new(format!("Read what {} shows", window.app.name)),
            &window,
            Access::Look,
        );
        let pixels = if args.ocr {
            Pixels::Always
        } else {
            Pixels::IfNoTree
        };
        Ok((
            description,
            Self {
                window,
                pixels,
                offset: args.offset,
            },
        ))
    }

    fn run(self, stage: &Stage, _: &CancellationToken) -> Result<Output> {
        let (window, open) = (stage.window_now(&self.window)?, stage.screen().windows()?);
        stage.note_focus(&open);
        if self.pixels == Pixels::IfNoTree {
            stage.memory().recognised.remove(&window.id);
        }
        let can_see = stage.sight != Sight::Blind && self.pixels == Pixels::IfNoTree;
        let reading = stage.read(
            &window,
            &open,
            if can_see {
                Pixels::AsBefore
            } else {
                self.pixels
            },
        )?;
        let reading = stage.with_its_page(reading, &window, &open);
        if window.id != 0 {
            stage.note_told(&window.app, &open, &reading);
        }
        let is_treeless = reading.treeless.contains(&window.id);
        let note = match () {
            () if window.id == 0 => " No window has the focus. Call window_list or app_launch.",
            () if !window.visible => " It is minimised: call window_focus to see all of it.",
            () if reading.recognised => {
                " Lines marked `text` were read from pixels, and may be misspelt."
            }
            () if is_treeless && stage.shows_pictures() => " It offers no outline.",
            () if reading.controls.is_empty() => {
                " It offers no outline. Take a screenshot, or install tesseract to read its text."
            }
            () if !window.focused => {
                " It does not have the focus: give a ref, or call window_focus before sending keys."
            }
            () => "",
        };
        let page = reading
            .outline
            .page(self.offset, stage.room.saturating_sub(600));
        let text = format!(
            "Window {}, {}.{note}\n{}{}",
            window.id,
            titled(&window),
            page.with_note(Self::NAME),
            reading.cursor(window.id).unwrap_or_default()
        );
        let main = main_of(&window, &open);
        let has_focus = |other: &Window| other.focused && main_of(other, &open).id == main.id;
        let trace = Some(Box::new(Trace {
            window: Some((main.id, main.title.clone())),
            ..Trace::seen(&reading.outline)
        }));
        let data = json!({ "app": window.app.name, "window": window.id, "title": window.title, "focused": open.iter().any(has_focus), "nodes": reading.outline.nodes().collect::<Vec<_>>() });
        let mut output = Output::new(
            format!(
                "Read {}, {}",
                window.app.name,
                counted(reading.controls.len(), "control")
            ),
            text,
        )
        .data(data);
        if self.offset == 0 && reading.is_blind_in(window.id) {
            stage.show(&mut output, &window, &open);
        }
        Ok(Output { trace, ..output })
    }
}
