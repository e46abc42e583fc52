use deskhand_tool::Access;

use super::prelude::*;
use crate::{
    backend::Window,
    geometry::Rect,
    shot::{Shot, with_its_menus},
    target::{in_window, titled},
};

/// A picture of the desktop, or of one window, region or monitor. Mouse coordinates then refer to
/// it. Prefer desktop_snapshot where an app has an outline.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(window = Plain)]
pub struct Args {
    /// Its id, app or part of its title.
    window: Option<Text>,
    /// A part of the latest screenshot.
    region: Option<Region>,
    /// Such a part, enlarged to read. Coordinates stay as they were.
    zoom: Option<Region>,
    /// From 1.
    monitor: Option<usize>,
    /// Draws the refs of the window, or of the focused one.
    #[serde(default)]
    marks: bool,
}

#[derive(Deserialize, JsonSchema, Arguments)]
struct Region {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

pub struct Screenshot {
    what: String,
    /// No more than this is shown.
    area: Rect,
    window: Option<Window>,
    marked: Option<Window>,
    is_zoom: bool,
    order: u64,
}

impl Step for Screenshot {
    const NAME: &'static str = "screenshot";
    const ROLE: Role = Role::Looks;
    const ICON: Icon = Icon::Camera;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        if args.region.is_some() && args.zoom.is_some() {
            return Err(ToolError::invalid("Give `region` or `zoom`, not both."));
        }
        let is_zoom = args.zoom.is_some();
        let (mut area, mut what) = (stage.whole()?, "the screen".to_owned());
        if let Some(number) = args.monitor {
            let monitors = stage.screen().monitors()?;
            let monitor = number.checked_sub(1).and_then(|index| monitors.get(index));
            area = monitor
                .ok_or_else(|| {
                    ToolError::invalid(format!("`monitor` runs from 1 to {}.", monitors.len()))
                })?
                .area;
            what = format!("monitor {number}");
        }
        if let Some(Region {
            x,
            y,
            width,
            height,
        }) = args.region.or(args.zoom)
        {
            area = stage
                .frame()?
                .region(Rect {
                    x,
                    y,
                    width,
                    height,
                })?
                .intersection(area)
                .ok_or_else(not_in_view)?;
            what = "a part of the screen".into();
        }
        let window = args
            .window
            .map(|name| stage.window_named(&name))
            .transpose()?;
        // A zoom into a window's picture needs no more rights than that did.
        let pictured = stage.frame()?.anchor.filter(|_| is_zoom);
        let window = window.or_else(|| {
            let (id, _) = pictured?;
            stage
                .screen()
                .windows()
                .ok()?
                .into_iter()
                .find(|it| it.id == id)
        });
        let marked = args
            .marks
            .then(|| window.clone().map_or_else(|| stage.front_window(), Ok))
            .transpose()?;
        let what = window
            .as_ref()
            .map_or(what, |window| window.app.name.clone());
        let mut description = Description::new(format!("Take a screenshot of {what}"));
        if window.is_none() {
            description = description.effect(Effect::Screen);
            if !stage.screen().knows_places() {
                description = description
                    .warning("On this desktop, Deskhand's own window cannot be greyed out.");
            }
        }
        if let Some(window) = window.as_ref().or(marked.as_ref()) {
            description = in_window(description, window, Access::Look);
        }
        Ok((
            description,
            Self {
                what,
                area,
                window,
                marked,
                is_zoom,
                order: stage.order,
            },
        ))
    }

    fn run(self, stage: &Stage, _: &CancellationToken) -> Result<Output> {
        let open = stage.screen().windows()?;
        let window = self
            .window
            .map(|window| stage.window_now(&window))
            .transpose()?;
        let area = match &window {
            Some(window) => with_its_menus(window, &open)
                .intersection(self.area)
                .filter(|_| window.visible)
                .ok_or_else(not_in_view)?,
            None => self.area,
        };
        let shot = Shot {
            area,
            what: window.as_ref().map_or(self.what.clone(), titled),
            of: window.as_ref(),
            marked: self.marked.as_ref(),
            is_zoom: self.is_zoom,
            order: self.order,
        };
        Ok(Output {
            summary: format!("Took a screenshot of {}", self.what),
            ..stage.shoot(shot, &open)?
        })
    }
}

fn not_in_view() -> ToolError {
    ToolError::not_found(
        "That is minimised or off the screen. Call window_focus first, or take a screenshot of the whole screen.",
    )
}
