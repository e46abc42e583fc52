//! What lies on a page without being a part of it: fields, comments, stamps, links and files.

use std::collections::HashSet;

use hayro::{
    hayro_syntax::{
        object::{Array, Dict, MaybeRef, Number, Object, Stream},
        page::Page,
    },
    kurbo::{Affine, Point, Rect},
};
use unicode_bidi::{Direction, get_base_direction};

use super::{
    content::Shared,
    fields::{Field, squeezed},
    glyphs::Kind,
    order,
    overlay::Overlay,
    paint::{Coat, Ink},
    strings,
};
use crate::notation::{self, marker};

/// The flags that keep it off the screen.
const HIDDEN: u32 = 1 << 1 | 1 << 5;

pub(super) struct Annotation<'a> {
    dict: Dict<'a>,
    pub kind: String,
    pub area: Rect,
    is_opaque: bool,
    /// The lines of text that it marks.
    marked: Vec<Rect>,
    is_hidden: bool,
    /// The text that it draws.
    shown: String,
}

/// `transform` leads to the page as it is shown.
pub(super) fn of<'a>(
    page: &Page<'a>,
    transform: Affine,
    shared: &mut Shared<'a>,
) -> Vec<Annotation<'a>> {
    let bounds = |numbers: &[f64]| {
        let mut points =
            (numbers.as_chunks().0.iter()).map(|[x, y]| transform * Point::new(*x, *y));
        let first = points.next()?;
        Some(points.fold(Rect::from_points(first, first), |all, it| all.union_pt(it)))
    };
    let all = page.raw().get::<Array>("Annots").unwrap_or_default();
    let mut seen = HashSet::new();
    let annotation = |dict: Dict<'a>| {
        let kind = strings::get(&dict, "Subtype").filter(|kind| kind != "Popup")?;
        let area = bounds(&dict.get::<Vec<f64>>("Rect")?)?;
        let corners = dict.get::<Vec<f64>>("QuadPoints").unwrap_or_default();
        let mut marked: Vec<Rect> = corners.chunks_exact(8).filter_map(bounds).collect();
        marked.retain(|line| kind != "Link" || line.overlaps(area));
        if marked.is_empty() {
            marked.push(area);
        }
        let shown = appearance(&dict).filter(|_| kind != "Link");
        let marks = shown.map(|it| shared.read_appearance(&it, page.resources()));
        let fills = |it: &Coat| it.is_opaque && it.area.area() > 0.6 * area.area();
        let is_opaque = matches!(&*kind, "Square" | "FreeText")
            && dict.get::<f64>("CA").is_none_or(|it| it > 0.98)
            && marks.as_ref().is_some_and(|it| it.coats.iter().any(fills));
        let shown = marks.map(|it| order::text(it.glyphs));
        seen.insert(dict.data().as_ptr()).then(|| Annotation {
            is_hidden: dict.get::<u32>("F").unwrap_or(0) & HIDDEN != 0
                || shared.layers.hide(&dict, b"OC"),
            is_opaque,
            shown: shown.unwrap_or_default(),
            dict,
            kind,
            area,
            marked,
        })
    };
    // Taken one by one, since a list of dictionaries would end at the first gap.
    let dicts = all.raw_iter().filter_map(|entry| match entry {
        MaybeRef::Ref(reference) => page.xref().get::<Dict>(reference.into()),
        MaybeRef::NotRef(object) => object.into_dict(),
    });
    dicts.filter_map(annotation).collect()
}

fn appearance<'a>(dict: &Dict<'a>) -> Option<Stream<'a>> {
    dict.get::<Dict>("AP")?.get("N")
}

/// With `is_stale`, the form has told viewers to draw its fields anew.
/// The areas of those that hide what is under them.
pub(super) fn covers(annotations: &[Annotation]) -> impl Iterator<Item = Rect> {
    let covers = annotations
        .iter()
        .filter(|it| it.is_opaque && !it.is_hidden);
    covers.map(|it| it.area)
}

pub(super) fn mark(annotations: &[Annotation], is_stale: bool, overlay: &mut Overlay) {
    let mut links = Vec::new();
    for annotation in annotations {
        match annotation.kind.as_str() {
            "Widget" => annotation.mark_field(is_stale, overlay),
            _ if annotation.is_hidden => {}
            "Link" => links.extend(address(&annotation.dict).map(|it| (it, annotation))),
            _ => annotation.mark_comment(overlay),
        }
    }
    for parts in links.chunk_by(|a, b| a.0 == b.0) {
        let address = &parts[0].0;
        let lines = parts.iter().flat_map(|(_, link)| &link.marked);
        let lines: Vec<_> = lines.map(|line| (*line, overlay.within(*line))).collect();
        // An address that is written out may run over several lines.
        let whole: String = lines
            .iter()
            .map(|(_, found)| squeezed(&overlay.words(found)))
            .collect();
        if !gives(&whole, address) {
            for (area, found) in lines {
                mark_link(area, &found, address, overlay);
            }
        }
    }
}

fn gives(words: &str, address: &str) -> bool {
    let words = words.trim_matches(|it| ".,;()<>".contains(it));
    notation::link(words, address) == words
}

fn address(link: &Dict) -> Option<String> {
    let action = link.get::<Dict>("A")?;
    let address = strings::words(&action, "URI").or_else(|| file_name(&action.get("F")?))?;
    Some(address.split_whitespace().collect::<Vec<_>>().join("%20"))
}

fn mark_link(area: Rect, found: &[usize], address: &str, overlay: &mut Overlay) {
    let words = overlay.words(found);
    let mut letters = found
        .iter()
        .filter(|at| overlay.glyphs[**at].kind != Kind::Space);
    let Some(&first) = letters.next() else {
        return overlay.put(area, &marker("Link", address));
    };
    let mut ends = [first, letters.next_back().map_or(first, |at| *at)];
    if get_base_direction(&*words) == Direction::Rtl {
        ends.reverse();
    }
    // The glyphs stay apart, so that each can still be struck or raised.
    if let Some((opening, closing)) = notation::link("\0", address).split_once('\0')
        && !gives(&words, address)
    {
        let [first, last] = ends;
        overlay.glyphs[first].text = format!("{opening}{}", overlay.glyphs[first].text).into();
        overlay.glyphs[last].text = format!("{}{closing}", overlay.glyphs[last].text).into();
    }
}

fn file_name(file: &Object) -> Option<String> {
    match file {
        Object::Dict(file) => strings::words(file, "UF").or_else(|| strings::words(file, "F")),
        name => strings::of(name),
    }
}

fn attachment(file: Option<Object>) -> String {
    marker(
        "Attached file",
        &file.as_ref().and_then(file_name).unwrap_or_default(),
    )
}

/// The markers of the files that are attached to the whole document.
pub(super) fn attachments(catalog: &Dict) -> Vec<String> {
    let names = catalog.get::<Dict>("Names");
    let mut nodes = Vec::from_iter(names.and_then(|it| it.get::<Dict>("EmbeddedFiles")));
    let (mut seen, mut markers) = (HashSet::new(), Vec::new());
    while let Some(node) = nodes.pop() {
        if seen.insert(node.data().as_ptr()) {
            let pairs = node.get::<Array>("Names").unwrap_or_default();
            markers.extend(
                pairs
                    .iter()
                    .skip(1)
                    .step_by(2)
                    .map(|file| attachment(Some(file))),
            );
            nodes.extend(
                node.get::<Vec<Dict>>("Kids")
                    .unwrap_or_default()
                    .into_iter()
                    .rev(),
            );
        }
    }
    markers
}

impl Annotation<'_> {
    fn mark_field(&self, is_stale: bool, overlay: &mut Overlay) {
        let field = Field::new(&self.dict);
        let (value, text) = (squeezed(&field.value()), field.text(&self.shown, is_stale));
        if self.is_hidden {
            if !["", "Off"].contains(&value.as_str()) {
                overlay.put(self.area, &format!("{text} (hidden)"));
            }
            return;
        }
        // Some programs print the value on the page as well, or an empty box under a tick box.
        let under = overlay.within(self.area);
        let printed = squeezed(&overlay.words(&under));
        if printed == value || printed == "☐" {
            for at in under {
                (overlay.glyphs[at].text, overlay.glyphs[at].kind) = (" ".into(), Kind::Space);
            }
        }
        overlay.put(self.area, &text);
    }

    fn colour(&self) -> Option<&'static str> {
        match Ink::of(&self.dict.get::<Vec<Number>>("C")?) {
            Ink::Rgb(rgb) => notation::colour(rgb),
            _ => None,
        }
    }

    fn mark_comment(&self, overlay: &mut Overlay) {
        let (dict, kind) = (&self.dict, self.kind.as_str());
        let marks_text = matches!(
            kind,
            "Highlight" | "Underline" | "Squiggly" | "StrikeOut" | "Redact"
        );
        let lines = self.marked.iter().filter(|_| marks_text);
        let mut found: Vec<usize> = lines.flat_map(|line| overlay.within(*line)).collect();
        found.sort_unstable();
        found.dedup();
        let mut note = strings::words(dict, "Contents").or_else(|| rich_text(dict));
        let shown =
            Some(self.shown.clone()).filter(|it| !it.is_empty() && !it.contains('\u{FFFD}'));
        let words = overlay.words(&found);
        let own = match kind {
            "Text" if note.is_some() => None,
            "Text" => strings::words(dict, "State").map(|state| marker("Review", &state)),
            "StrikeOut" if !found.is_empty() => {
                overlay.strike(&found);
                None
            }
            "StrikeOut" => Some(marker("Struck out", "")),
            "Highlight" => match self.colour() {
                Some(colour) if words.contains(char::is_alphanumeric) => {
                    overlay.highlight(&found, colour);
                    None
                }
                _ => Some(marker("Highlighted", &words)),
            },
            "Underline" | "Squiggly" => Some(marker("Underlined", &words)),
            "Redact" => Some(marker("Marked to be blacked out", &words)),
            "FreeText" => Some(marker(
                "Added text",
                &shown.clone().or_else(|| note.take()).unwrap_or_default(),
            )),
            "Caret" => Some(marker("Insert here", &note.take().unwrap_or_default())),
            "Stamp" => {
                let name = strings::words(dict, "Name").filter(|name| !name.starts_with('#'));
                Some(marker("Stamp", &shown.clone().or(name).unwrap_or_default()))
            }
            "FileAttachment" => Some(attachment(dict.get("FS"))),
            "Ink" | "Line" | "Square" | "Circle" | "Polygon" | "PolyLine" => {
                let under = overlay.words(&overlay.within(self.area));
                let under = deskhand_tool::shortened(&under, 100);
                Some(marker(
                    if under.is_empty() {
                        "Drawn on the page"
                    } else {
                        "Drawn on or around"
                    },
                    &under,
                ))
            }
            "Sound" | "Movie" | "Screen" | "RichMedia" | "3D" => {
                Some(marker("Embedded object", kind))
            }
            _ => shown.clone(),
        };
        // Many programs copy the marked or typed words into the note.
        let is_new = |note: &String| {
            ![&words, &self.shown]
                .iter()
                .any(|it| squeezed(it) == squeezed(note))
        };
        let author = strings::words(dict, "T").unwrap_or_default();
        let comment = note
            .filter(is_new)
            .map(|note| notation::comment(&author, &note));
        let text = own.into_iter().chain(comment).collect::<Vec<_>>().join(" ");
        match found
            .iter()
            .rfind(|at| overlay.glyphs[**at].kind != Kind::Space)
        {
            _ if text.is_empty() => {}
            Some(last) => overlay.put_after(*last, &text),
            None => overlay.put(self.area, &text),
        }
    }
}

/// The words of a note that is kept only as XHTML.
fn rich_text(dict: &Dict) -> Option<String> {
    let markup = strings::words(dict, "RC")?;
    let document = roxmltree::Document::parse(&markup).ok()?;
    let words = document
        .descendants()
        .filter_map(|node| match node.is_text() {
            true => node.text(),
            false => node.has_tag_name("p").then_some(" "),
        });
    Some(words.collect()).filter(|words: &String| !words.trim().is_empty())
}
