use deskhand_tool::{Access, Picture};
use image::{DynamicImage, imageops::FilterType};

use super::prelude::*;
use crate::{
    backend::Window,
    frame::Frame,
    geometry::Rect,
    marks,
    reading::Pixels,
    target::{in_window, titled},
};

/// A picture of the desktop, or of one window, region or monitor. Mouse coordinates then refer to
/// it. Prefer desktop_snapshot where an app has an outline.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(window = Plain)]
pub struct Args {
    /// Its id, app or part of its title.
    window: Option<Text>,
    /// Zooms in on a part of the latest screenshot.
    region: Option<Region>,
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
    order: u64,
}

impl Step for Screenshot {
    const NAME: &'static str = "screenshot";
    const ROLE: Role = Role::Looks;
    const ICON: Icon = Icon::Camera;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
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
        }) = args.region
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
        let capture = stage.picture_of(area, &open, window.as_ref())?;
        let size = Picture::fitted(capture.pixels.width(), capture.pixels.height());
        let frame = Frame {
            area,
            picture: Rect::of(size),
            anchor: window.as_ref().map(|window| (window.id, window.frame)),
            stack: open
                .iter()
                .filter(|window| window.visible)
                .map(|window| (window.id, window.frame))
                .collect(),
        };
        let shown = window.as_ref().map_or(self.what.clone(), titled);
        let mut text = format!(
            "A screenshot of {shown}, {}×{}. Mouse coordinates now refer to this picture.\n",
            size.0, size.1
        );
        if !capture.greyed.is_empty() {
            text += &format!(
                "Greyed out, as not yours to see: {}.\n",
                capture.greyed.join(", ")
            );
        }
        let monitors = stage.screen().monitors()?;
        for (number, monitor) in (1..)
            .zip(&monitors)
            .filter(|_| window.is_none() && monitors.len() > 1)
        {
            if let Some(Rect {
                x,
                y,
                width,
                height,
            }) = frame.in_picture(monitor.area).intersection(frame.picture)
            {
                text += &format!("Monitor {number} is {width}×{height} at {x}, {y}.\n");
            }
        }
        // Shrunk before the marks are drawn, so that they stay legible.
        let mut pixels = match size == capture.pixels.dimensions() {
            true => capture.pixels,
            false => DynamicImage::from(capture.pixels)
                .resize_exact(size.0, size.1, FilterType::CatmullRom)
                .into_rgba8(),
        };
        if let Some(marked) = &self.marked {
            let reading = stage.read(&stage.window_now(marked)?, &open, Pixels::IfNoTree)?;
            let places = reading.controls.iter().filter_map(|known| {
                Some((
                    known.reference,
                    frame.in_picture(known.control.bounds?.intersection(area)?),
                ))
            });
            marks::draw(&mut pixels, &places.collect::<Vec<_>>());
            text += &reading.outline.to_string();
        }
        let picture = Picture::from_pixels(DynamicImage::from(pixels).into_rgb8().into())?;
        stage.note_focus(&open);
        let mut memory = stage.memory();
        if memory
            .frame
            .as_ref()
            .is_none_or(|(latest, _)| *latest < self.order)
        {
            stage
                .seat
                .runtime()
                .inspect(|runtime| frame.save(runtime, &stage.chat));
            memory.frame = Some((self.order, frame));
        }
        let data = json!({ "width": size.0, "height": size.1, "area": area });
        Ok(Output::new(
            format!("Took a screenshot of {}", self.what),
            text.trim_end(),
        )
        .picture(picture)
        .data(data))
    }
}

/// Menus and dialogs reach beyond the window that they belong to.
fn with_its_menus(window: &Window, open: &[Window]) -> Rect {
    let above = open.iter().take_while(|other| other.id != window.id);
    let own = above.filter(|other| {
        other.visible && other.app.is_same(&window.app) && other.kind != crate::backend::Kind::Main
    });
    own.map(|other| other.frame)
        .filter(|frame| frame.intersection(window.frame).is_some())
        .fold(window.frame, Rect::union)
}

fn not_in_view() -> ToolError {
    ToolError::not_found(
        "That is minimised or off the screen. Call window_focus first, or take a screenshot of the whole screen.",
    )
}
