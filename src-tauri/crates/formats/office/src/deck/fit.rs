//! Whether a text that was changed still fits. One that overflowed before counts only if it has grown.

use deskhand_documents::{
    nodes::{all, at, attribute, child, children, elements, name, number, shallow, words},
    write::draft::Span,
};
use deskhand_tool::shortened;
use roxmltree::Node;

use super::{
    frame::{Area, Fit, Fonts, Frame, Level, length},
    layouts::Layout,
    presentation::Presentation,
    replace::pieces,
    ruler::Ruler,
    shapes::{emu, shrinking},
};
use crate::{
    Result,
    patch::{Patch, prefix, source},
};

/// In points. Less than this is lost in the space around the letters.
const SLACK: f32 = 2.0;
const LEAST_SIZE: f32 = 10.0;

struct Judge<'a> {
    layout: &'a Layout,
    slide: Area,
    ruler: &'a mut Ruler,
    /// The boxes that the slide's shapes had.
    others: Vec<Area>,
}

/// Shrinks a text or enlarges its box where the shape is set to, and says what was done and what does not fit.
pub(super) fn check(
    deck: &mut Presentation,
    part: &str,
    original: &str,
    layout: &Layout,
    ruler: &mut Ruler,
) -> Result<Vec<String>> {
    let original = shallow(original)?;
    let shapes = all(original.root(), "spTree").flat_map(elements);
    let area = |it| match name(it) {
        "sp" => Some(layout.frame_of(it).under(it, &layout.master.fonts).area),
        _ => all(it, "xfrm").next().and_then(Area::of),
    };
    let mut judge = Judge {
        layout,
        slide: deck.size,
        ruler,
        others: shapes.filter_map(area).collect(),
    };
    deck.package.patch(part, |root, patch| {
        let changed = |tag| {
            all(original.root(), tag)
                .zip(all(root, tag))
                .filter(|it| source(it.0) != source(it.1))
        };
        let mut remarks: Vec<String> = changed("sp")
            .filter_map(|(old, new)| judge.shape(old, new, patch))
            .collect();
        remarks.extend(changed("graphicFrame").filter_map(|(old, new)| judge.table(old, new)));
        Ok(remarks)
    })
}

/// Each paragraph with its look, at the size of its largest letters.
fn read(body: Node, frame: &Frame, fonts: &Fonts) -> Vec<(Level, Vec<Span>)> {
    let paragraph = |node| {
        let own = child(node, "pPr");
        let mut level =
            frame.levels[own.and_then(|it| number(it, "lvl")).unwrap_or(0).min(8)].clone();
        own.into_iter().for_each(|it| level.apply(it, fonts));
        let look = |letters: Option<Node>| {
            let mut look = level.clone();
            letters
                .into_iter()
                .for_each(|it| look.apply_letters(it, fonts));
            look
        };
        let runs: Vec<_> = pieces(node)
            .into_iter()
            .map(|(run, text)| (look(child(run, "rPr")), text))
            .collect();
        let largest = runs
            .iter()
            .filter(|it| it.1 != "\n")
            .map(|it| &it.0)
            .max_by(|one, other| one.size.total_cmp(&other.size));
        let mut largest = largest
            .cloned()
            .unwrap_or_else(|| look(child(node, "endParaRPr")));
        largest.face.is_bold = false;
        let span = |(look, text): (Level, String)| Span {
            is_bold: look.face.is_bold,
            ..Span::plain(text)
        };
        (largest, runs.into_iter().map(span).collect())
    };
    children(body, "p").map(paragraph).collect()
}

impl Judge<'_> {
    fn height(&mut self, text: &[(Level, Vec<Span>)], frame: &Frame, scale: f32) -> f32 {
        let ((across, down), columns) = (frame.padding(), frame.columns as f32);
        let width = if frame.wraps {
            (frame.area.width - across) / columns
        } else {
            f32::MAX
        };
        let heights = text
            .iter()
            .map(|(level, spans)| level.height(spans, width, scale, self.ruler));
        heights.sum::<f32>() / columns + down
    }

    fn width(&mut self, text: &[(Level, Vec<Span>)]) -> f32 {
        let widths = text.iter().map(|(level, spans)| {
            self.ruler.widths(spans, &level.face).1 * level.size + level.margin
        });
        widths.fold(0.0, f32::max)
    }

    /// Whether `area`, once it has become `grown`, leaves the slide or reaches a shape that it was clear of.
    fn collides(&self, area: Area, grown: Area) -> bool {
        let meets = |one: &Area, other: &Area| {
            let shared = |a: f32, a_size: f32, b: f32, b_size: f32| {
                (a + a_size).min(b + b_size) - a.max(b) > SLACK
            };
            shared(one.x, one.width, other.x, other.width)
                && shared(one.y, one.height, other.y, other.height)
        };
        let is_outside = grown.x < area.x.min(0.0) - SLACK
            || grown.x + grown.width > self.slide.width.max(area.x + area.width) + SLACK
            || grown.y < area.y.min(0.0) - SLACK
            || grown.y + grown.height > self.slide.height.max(area.y + area.height) + SLACK;
        is_outside
            || self
                .others
                .iter()
                .any(|it| meets(it, &grown) && !meets(it, &area))
    }

    fn shape(&mut self, old: Node, new: Node, patch: &mut Patch) -> Option<String> {
        let fonts = &self.layout.master.fonts;
        let mut frame = self.layout.frame_of(new).under(new, fonts);
        // A group stretches the boxes in it, but not their letters.
        let groups: Vec<Node> = new
            .ancestors()
            .filter_map(|it| at(it, &["grpSpPr", "xfrm"]).filter(|_| name(it) == "grpSp"))
            .collect();
        for group in &groups {
            let stretch = |key| {
                Some(length(child(*group, "ext")?, key)? / length(child(*group, "chExt")?, key)?)
                    .filter(|it| it.is_normal())
            };
            frame.area.width *= stretch("cx").unwrap_or(1.0);
            frame.area.height *= stretch("cy").unwrap_or(1.0);
        }
        let area = frame.area;
        if frame.is_vertical {
            (frame.area.width, frame.area.height) = (area.height, area.width);
        }
        let body = child(new, "txBody")?;
        let (before, after) = (
            read(child(old, "txBody")?, &frame, fonts),
            read(body, &frame, fonts),
        );
        let start = Vec::from_iter(children(body, "p").map(words)).join(" ");
        let start = shortened(start.trim(), 40);
        let overflows = format!("“{start}” no longer fits its box. Shorten it.");
        let scale = if let Fit::Shrinks(scale) = frame.fit {
            scale
        } else {
            1.0
        };
        let wider = self.width(&after) - self.width(&before);
        if !frame.wraps && wider > SLACK && self.width(&after) > frame.area.width {
            let share = match at(body, &["p", "pPr"]).and_then(|it| attribute(it, "algn")) {
                Some("ctr") => 0.5,
                Some("r") => 1.0,
                _ => 0.0,
            };
            let grown = Area {
                x: area.x - wider * share,
                width: area.width + wider,
                ..area
            };
            if frame.fit != Fit::Grows || !groups.is_empty() || self.collides(area, grown) {
                return Some(overflows);
            }
        }
        let (had, needs) = (
            self.height(&before, &frame, scale),
            self.height(&after, &frame, scale),
        );
        let room = frame.area.height.max(had) + SLACK;
        if needs <= room {
            return None;
        }
        let (properties, own) = (child(body, "bodyPr")?, at(new, &["spPr", "xfrm", "ext"]));
        match frame.fit {
            Fit::Shrinks(_) => {
                let size = after.iter().map(|it| it.0.size).fold(1.0, f32::max);
                let mut scales = (1..=8)
                    .map(|step| scale * (1.0 - step as f32 * 0.05))
                    .filter(|it| it * size >= LEAST_SIZE);
                let Some(scale) = scales.find(|it| self.height(&after, &frame, *it) <= room) else {
                    return Some(overflows);
                };
                match child(properties, "normAutofit") {
                    Some(fit) => patch.set_attribute(
                        fit,
                        "fontScale",
                        Some(&format!("{:.0}000", scale * 100.0)),
                    ),
                    None => patch.insert(
                        properties,
                        shrinking(prefix(properties), scale),
                        &["scene3d", "sp3d", "flatTx", "extLst"],
                    ),
                }
                Some(format!(
                    "“{start}” was shrunk to {:.0} pt to fit.",
                    size * scale
                ))
            }
            Fit::Grows if groups.is_empty() && !frame.is_vertical => {
                let grown = Area {
                    height: area.height + needs - had,
                    ..area
                };
                match own.filter(|_| !self.collides(area, grown)) {
                    Some(size) => {
                        patch.set_attribute(size, "cy", Some(&emu(grown.height).to_string()))
                    }
                    None => return Some(overflows),
                }
                None
            }
            _ => Some(overflows),
        }
    }

    /// Rows grow with their text, so what matters is where the table ends.
    fn table(&mut self, old: Node, new: Node) -> Option<String> {
        let area = child(old, "xfrm").and_then(Area::of)?;
        let more = self.rows(all(new, "tbl").next()?) - self.rows(all(old, "tbl").next()?);
        let grown = Area {
            height: area.height + more,
            ..area
        };
        (more > SLACK && self.collides(area, grown)).then(|| {
            "the table has grown past the slide's edge or into another shape. Shorten the text."
                .into()
        })
    }

    fn rows(&mut self, table: Node) -> f32 {
        let widths: Vec<f32> = all(table, "gridCol")
            .map(|it| length(it, "w").unwrap_or(0.0))
            .collect();
        let (master, mut sum) = (&self.layout.master, 0.0);
        let mut frame = master.plain.clone();
        for row in children(table, "tr") {
            let mut height = length(row, "h").unwrap_or(0.0);
            for (at, cell) in children(row, "tc").enumerate() {
                let (own, span) = (child(cell, "tcPr"), |key| {
                    number(cell, key).unwrap_or(1).max(1)
                });
                let margin = |key, usual| own.and_then(|it| length(it, key)).unwrap_or(usual);
                frame.insets = [
                    margin("marL", 7.2),
                    margin("marT", 3.6),
                    margin("marR", 7.2),
                    margin("marB", 3.6),
                ];
                frame.area.width = widths.iter().skip(at).take(span("gridSpan")).sum();
                let text = child(cell, "txBody").map(|it| read(it, &frame, &master.fonts));
                height = height.max(
                    self.height(&text.unwrap_or_default(), &frame, 1.0) / span("rowSpan") as f32,
                );
            }
            sum += height;
        }
        sum
    }
}
