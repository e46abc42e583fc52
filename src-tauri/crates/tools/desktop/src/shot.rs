//! A picture for the model, whose coordinates its later calls use.

use deskhand_tool::{Output, Picture, Sight};
use image::{DynamicImage, RgbaImage, imageops::FilterType};
use serde_json::json;

use crate::{
    Result,
    backend::{Kind, Window},
    frame::Frame,
    geometry::Rect,
    marks,
    reading::Pixels,
    stage::{Next, Stage},
};

const MOST_ENLARGED: f64 = 4.0;
const ZOOMED: (u32, u32) = (1280, 800);

pub struct Shot<'a> {
    pub area: Rect,
    /// What it is called in the result.
    pub what: String,
    /// Other apps are then greyed out.
    pub of: Option<&'a Window>,
    pub marked: Option<&'a Window>,
    /// It is enlarged, and the coordinates stay those of the picture before.
    pub is_zoom: bool,
    pub order: u64,
}

impl Stage {
    /// A later call of the step has its coordinates from the picture before, so that one must stay.
    pub fn shows_pictures(&self) -> bool {
        self.sight != Sight::Blind && self.next == Next::Nothing && self.screen().knows_places()
    }

    /// As [`Self::show`], if this call needs a picture or an earlier one of its step did.
    pub fn show_if(&self, is_needed: bool, output: &mut Output, window: &Window) {
        let is_needed = std::mem::take(&mut self.memory().owes_a_picture) || is_needed;
        if is_needed && self.next != Next::Nothing {
            self.memory().owes_a_picture = true;
        } else if is_needed {
            self.show(output, window, &self.screen().windows().unwrap_or_default());
        }
    }

    /// Adds a picture of the app, where its outline cannot tell. False if the model gets none.
    pub fn show(&self, output: &mut Output, window: &Window, open: &[Window]) -> bool {
        let shot = || {
            let main = crate::action::main_of(window, open);
            let own = open
                .iter()
                .filter(|it| it.visible && it.is_ordinary() && it.app.is_same(&main.app));
            let area = own
                .map(|it| with_its_menus(it, open))
                .fold(window.frame, Rect::union);
            let shot = Shot {
                area: area.intersection(self.whole().ok()?)?,
                what: main.app.name.clone(),
                of: Some(main),
                marked: None,
                is_zoom: false,
                order: self.order,
            };
            self.shoot(shot, open).ok()
        };
        let shot = (self.shows_pictures() && window.visible && window.id != 0).then(shot);
        let Some(shot) = shot.flatten() else {
            return false;
        };
        output.text = format!("{}\n{}", output.text.trim_end(), shot.text);
        output.pictures.extend(shot.pictures);
        true
    }

    pub fn shoot(&self, shot: Shot, open: &[Window]) -> Result<Output> {
        let Shot { area, what, of, .. } = shot;
        let capture = self.picture_of(area, open, of)?;
        let size = size_of(&capture.pixels, shot.is_zoom);
        let showing = open.iter().filter(|window| window.visible);
        let frame = Frame {
            area,
            picture: Rect::of(size),
            anchor: of.map(|window| (window.id, window.frame)),
            stack: showing.map(|window| (window.id, window.frame)).collect(),
        };
        let mut text = match (shot.is_zoom, self.sight) {
            (true, _) => {
                "That region, enlarged. Mouse coordinates stay those of the screenshot before.\n"
                    .into()
            }
            (_, Sight::Grid) => format!(
                "A screenshot of {what}. Mouse coordinates now refer to this picture, from 0 to 999 across it and down it.\n"
            ),
            _ => format!(
                "A screenshot of {what}, {}×{}. Mouse coordinates now refer to this picture.\n",
                size.0, size.1
            ),
        };
        if !capture.greyed.is_empty() {
            text += &format!(
                "Greyed out, as not yours to see: {}.\n",
                capture.greyed.join(", ")
            );
        }
        let (monitors, read) = (self.screen().monitors()?, frame.clone().read_by(self.sight));
        let tells_monitors = of.is_none() && !shot.is_zoom && monitors.len() > 1;
        for (number, monitor) in (1..).zip(&monitors).filter(|_| tells_monitors) {
            if let Some(at) = read.in_picture(monitor.area).intersection(read.picture) {
                text += &format!(
                    "Monitor {number} is {}×{} at {}, {}.\n",
                    at.width, at.height, at.x, at.y
                );
            }
        }
        // Resized before the marks are drawn, so that they stay legible.
        let mut pixels = match size == capture.pixels.dimensions() {
            true => capture.pixels,
            false => DynamicImage::from(capture.pixels)
                .resize_exact(size.0, size.1, FilterType::CatmullRom)
                .into_rgba8(),
        };
        if let Some(marked) = shot.marked {
            let reading = self.read(&self.window_now(marked)?, open, Pixels::IfNoTree)?;
            let places = reading.controls.iter().filter_map(|known| {
                let bounds = known.control.bounds?.intersection(area)?;
                Some((known.reference, frame.in_picture(bounds)))
            });
            marks::draw(&mut pixels, &places.collect::<Vec<_>>());
            text += &reading.outline.to_string();
        }
        let picture = Picture::from_pixels(DynamicImage::from(pixels).into_rgb8().into())?;
        self.note_focus(open);
        let mut memory = self.memory();
        memory.owes_a_picture = false;
        let is_latest = (memory.frame.as_ref()).is_none_or(|(latest, _)| *latest < shot.order);
        if is_latest && !shot.is_zoom {
            self.seat
                .runtime()
                .inspect(|runtime| frame.save(runtime, &self.chat));
            memory.frame = Some((shot.order, frame));
        }
        let data = json!({ "width": size.0, "height": size.1, "area": area });
        Ok(Output::new("", text.trim_end()).picture(picture).data(data))
    }
}

fn size_of(pixels: &RgbaImage, is_zoom: bool) -> (u32, u32) {
    let (width, height) = (f64::from(pixels.width()), f64::from(pixels.height()));
    let room = (f64::from(ZOOMED.0) / width).min(f64::from(ZOOMED.1) / height);
    let scale = if is_zoom {
        room.clamp(1.0, MOST_ENLARGED)
    } else {
        1.0
    };
    Picture::fitted((width * scale) as u32, (height * scale) as u32)
}

/// Menus and dialogs reach beyond the window that they belong to.
pub fn with_its_menus(window: &Window, open: &[Window]) -> Rect {
    let above = open.iter().take_while(|other| other.id != window.id);
    let own = above.filter(|other| {
        other.visible && other.app.is_same(&window.app) && other.kind != Kind::Main
    });
    own.map(|other| other.frame)
        .filter(|frame| frame.intersection(window.frame).is_some())
        .fold(window.frame, Rect::union)
}
