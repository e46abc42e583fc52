//! Writing SVG, and turning it into pixels.

use std::sync::{Arc, OnceLock};

use deskhand_tool::ToolError;
use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{self, fontdb::Database},
};

use crate::Result;

pub(super) const WIDTH: f64 = 800.0;
pub(super) const INK: &str = "#1f2328";
pub(super) const QUIET_INK: &str = "#59636e";
const TEXT_SIZE: f64 = 12.0;
const FONTS: &str = "Liberation Sans, Arial, Helvetica Neue, Noto Sans, Segoe UI, Nimbus Sans, DejaVu Sans, sans-serif";
/// Sharp in print, and on a dense screen.
const DENSITY: f32 = 2.0;

/// About how wide a label is, and rather too wide.
pub(super) fn width(text: &str) -> f64 {
    let ems = |letter: char| match letter {
        '\u{2E80}'.. | 'M' | 'W' | 'm' | 'w' => 1.0,
        'A'..='Z' => 0.72,
        ' ' | '.' | ',' | ':' | '-' | 'i' | 'l' | 't' | 'f' | 'r' | 'j' => 0.38,
        _ => 0.61,
    };
    text.chars().map(ems).sum::<f64>() * TEXT_SIZE
}

#[derive(Default)]
pub(super) struct Svg(String);

impl Svg {
    pub fn add(&mut self, element: String) {
        self.0 += &element;
        self.0.push('\n');
    }

    /// `anchor` is start, middle or end. `more` holds further attributes.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, more: &str, text: &str) {
        self.add(format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" {more}>{}</text>"#,
            escaped(text)
        ));
    }

    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), ink: &str) {
        self.add(format!(
            r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{ink}"/>"#
        ));
    }

    /// Between two corners.
    pub fn rectangle(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), ink: &str) {
        let (x, y, width, height) = (x1.min(x2), y1.min(y2), (x2 - x1).abs(), (y2 - y1).abs());
        self.add(format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{ink}"/>"#
        ));
    }

    pub fn finish(self, title: &str, height: f64) -> String {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="{FONTS}" font-size="{TEXT_SIZE}" fill="{QUIET_INK}" role="img">
<title>{}</title>
<rect width="100%" height="100%" fill="white"/>
{}</svg>
"#,
            escaped(title),
            self.0
        )
    }
}

fn escaped(text: &str) -> String {
    let text = text.replace(
        |it: char| it.is_control() || matches!(it, '\u{FFFE}' | '\u{FFFF}'),
        " ",
    );
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

pub(super) fn png(svg: &str) -> Result<Vec<u8>> {
    static INSTALLED: OnceLock<Arc<Database>> = OnceLock::new();
    let fonts = INSTALLED.get_or_init(|| {
        let mut fonts = Database::new();
        fonts.load_system_fonts();
        // Otherwise the labels vanish where none of ours is installed.
        let any = fonts
            .faces()
            .find_map(|face| Some(face.families.first()?.0.clone()));
        any.into_iter()
            .for_each(|family| fonts.set_sans_serif_family(family));
        Arc::new(fonts)
    });
    if fonts.is_empty() {
        return Err(ToolError::unavailable(
            "No font is installed for a chart's labels. Install one, such as fonts-liberation.",
        ));
    }
    let failed = |why: &dyn std::fmt::Display| {
        ToolError::failed(format!("The chart could not be drawn: {why}."))
    };
    let options = usvg::Options {
        fontdb: fonts.clone(),
        ..usvg::Options::default()
    };
    let tree = usvg::Tree::from_str(svg, &options).map_err(|error| failed(&error))?;
    let pixels = |length: f32| (length * DENSITY) as u32;
    let mut picture = Pixmap::new(pixels(tree.size().width()), pixels(tree.size().height()))
        .ok_or_else(|| failed(&"it has no size"))?;
    resvg::render(
        &tree,
        Transform::from_scale(DENSITY, DENSITY),
        &mut picture.as_mut(),
    );
    picture.encode_png().map_err(|error| failed(&error))
}
