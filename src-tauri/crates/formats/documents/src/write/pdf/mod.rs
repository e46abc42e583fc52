//! A PDF with embedded fonts, live links and bookmarks, whose text can be copied.

mod boxes;
mod fonts;
mod layout;
mod text;

pub use boxes::{Flow, TextBox, Typesetter};
use deskhand_tool::ToolError;
use krilla::{
    Document,
    action::{Action, LinkAction},
    annotation::{Annotation, LinkAnnotation, Target},
    color::rgb,
    destination::XyzDestination,
    geom::{PathBuilder, Point, Rect, Size, Transform},
    image::Image,
    metadata::Metadata,
    outline::{Outline, OutlineNode},
    page::PageSettings,
    paint::Fill,
    surface::Surface,
};
use layout::{Area, Layout, Mark};
use text::Line;

use super::{Draft, Figure, LINK_INK, Paper};

pub struct Written {
    pub bytes: Vec<u8>,
    pub pages: usize,
}

pub fn pdf(draft: &Draft, figures: &[Figure], paper: Paper) -> Result<Written, ToolError> {
    let layout = Layout::of(draft, figures, paper)?;
    if !layout.fonts.missing.is_empty() {
        let missing: String = layout.fonts.missing.iter().take(20).cloned().collect();
        return Err(ToolError::unavailable(format!(
            "No installed font has these characters: {missing}. Leave them out, install a font that has them, or write a DOCX file."
        )));
    }
    let (mut document, mut bookmarks) = (Document::new(), Vec::new());
    let settings = PageSettings::from_wh(paper.width, paper.height).unwrap_or_default();
    for (number, marks) in layout.pages.iter().enumerate() {
        let mut page = document.start_page_with(settings.clone());
        let (mut surface, mut links) = (page.surface(), Vec::new());
        for mark in marks {
            match mark {
                Mark::Line(line, left, baseline, ink) => {
                    write(&mut surface, line, (*left, *baseline), *ink, &mut links)
                }
                Mark::Fill(area, ink) => fill(&mut surface, *area, *ink),
                Mark::Picture(at, area) => show(&mut surface, &figures[*at], *area)?,
                Mark::Bookmark(level, words, top) => {
                    let place = XyzDestination::new(number, Point::from_xy(0.0, *top));
                    bookmarks.push((*level, OutlineNode::new(words.clone(), place)));
                }
            }
        }
        surface.finish();
        links.into_iter().for_each(|link| page.add_annotation(link));
        page.finish();
    }
    document.set_outline(outline(bookmarks));
    if let Some(title) = draft.title() {
        document.set_metadata(Metadata::new().title(title));
    }
    let bytes = document
        .finish()
        .map_err(|error| failed(&format!("{error:?}")))?;
    Ok(Written {
        bytes,
        pages: layout.pages.len(),
    })
}

fn failed(why: &str) -> ToolError {
    ToolError::failed(format!(
        "The PDF could not be made: {why}. Try a DOCX file."
    ))
}

fn ink(surface: &mut Surface, colour: u32) {
    let [_, red, green, blue] = colour.to_be_bytes();
    surface.set_fill(Some(Fill {
        paint: rgb::Color::new(red, green, blue).into(),
        ..Fill::default()
    }));
}

fn fill(surface: &mut Surface, [left, top, width, height]: Area, colour: u32) {
    let mut path = PathBuilder::new();
    Rect::from_xywh(left, top, width, height)
        .into_iter()
        .for_each(|area| path.push_rect(area));
    ink(surface, colour);
    path.finish()
        .into_iter()
        .for_each(|path| surface.draw_path(&path));
}

fn write(
    surface: &mut Surface,
    line: &Line,
    (mut left, baseline): (f32, f32),
    colour: u32,
    links: &mut Vec<Annotation>,
) {
    for run in line.runs.iter() {
        let (size, baseline) = (run.size, baseline - run.rise);
        let colour = if run.link.is_some() { LINK_INK } else { colour };
        ink(surface, colour);
        surface.draw_glyphs(
            Point::from_xy(left, baseline),
            &run.glyphs,
            run.font.clone(),
            &run.text,
            size,
            false,
        );
        if run.is_struck {
            fill(
                surface,
                [left, baseline - size * 0.3, run.width, 0.6],
                colour,
            );
        }
        if run.is_underlined {
            fill(surface, [left, baseline + 1.2, run.width, 0.4], colour);
        }
        let area = Rect::from_xywh(left, baseline - size, run.width, size * 1.25);
        if let Some((address, area)) = run.link.clone().zip(area) {
            let target = Target::Action(Action::Link(LinkAction::new(address)));
            links.push(Annotation::new_link(
                LinkAnnotation::new(area, target),
                None,
            ));
        }
        left += run.width;
    }
}

fn show(
    surface: &mut Surface,
    figure: &Figure,
    [left, top, width, height]: Area,
) -> Result<(), ToolError> {
    let decode = if figure.is_jpeg {
        Image::from_jpeg
    } else {
        Image::from_png
    };
    let image = decode(figure.bytes.clone().into(), true).map_err(|why| failed(&why))?;
    let size = Size::from_wh(width, height).ok_or_else(|| failed("a picture is empty"))?;
    surface.push_transform(&Transform::from_translate(left, top));
    surface.draw_image(image, size);
    surface.pop();
    Ok(())
}

/// Each heading goes under the nearest higher one before it.
fn outline(bookmarks: Vec<(usize, OutlineNode)>) -> Outline {
    let mut later: Vec<(usize, OutlineNode)> = Vec::new();
    for (level, mut node) in bookmarks.into_iter().rev() {
        while let Some((_, child)) = later.pop_if(|(its_level, _)| *its_level > level) {
            node.push_child(child);
        }
        later.push((level, node));
    }
    let mut outline = Outline::new();
    later
        .into_iter()
        .rev()
        .for_each(|(_, node)| outline.push_child(node));
    outline
}
