//! One page after another, with what they share and what is left of the limits.

use std::collections::HashSet;

use hayro::{
    hayro_interpret::TransformExt,
    hayro_syntax::{self, object::Dict},
    kurbo::Rect,
};

use super::{
    Page, annotations, colours,
    content::Shared,
    fields,
    fonts::Fonts,
    glyphs::{Glyph, Kind, Marks},
    headers::Headers,
    layers::Layers,
    order,
    overlay::Overlay,
    paint::{self, Ink},
    pictures::{FOR_EYES, FOR_OCR, Rendering},
    shapes, streams, twins,
};
use crate::{child::Failure, limits, notation};

/// The share of a page from which a picture is more than a logo.
const LARGE: f64 = 0.04;

/// How many pages before the first that is asked for a table's header is looked for.
const LOOK_BACK: usize = 50;

pub(super) struct Reader<'a> {
    file: &'a hayro_syntax::Pdf,
    headers: Headers,
    /// The number of the page that was read last.
    last: usize,
    catalog: Dict<'a>,
    form: Dict<'a>,
    shared: Shared<'a>,
    /// For unpacked content, in bytes.
    room: u64,
    renderings_left: usize,
    seen_pictures: HashSet<usize>,
    warns_of_xfa: bool,
    shows_all: bool,
    /// Looking into pictures is slow, so it is done only where few pages are read.
    reads_pictures: bool,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a hayro_syntax::Pdf, pages: usize, shows_all: bool) -> Self {
        let catalog: Dict = file.xref().get(file.xref().root_id()).unwrap_or_default();
        let form: Dict = catalog.get("AcroForm").unwrap_or_default();
        Self {
            file,
            headers: Headers::default(),
            last: 0,
            warns_of_xfa: form.contains_key("XFA"),
            form,
            shared: Shared {
                fonts: Fonts::default(),
                layers: Layers::of(&catalog),
            },
            catalog,
            room: limits::DOCUMENT_UNPACKED_BYTES,
            renderings_left: limits::SCANNED_PAGES,
            seen_pictures: HashSet::new(),
            shows_all,
            reads_pictures: pages <= limits::SCANNED_PAGES,
        }
    }

    fn marks(&mut self, source: &'a hayro_syntax::page::Page<'a>) -> Marks {
        let (width, height) = source.render_dimensions();
        self.shared.read(
            source.page_stream().unwrap_or_default(),
            source.resources(),
            source.initial_transform(true).to_kurbo(),
            Rect::new(0.0, 0.0, width.into(), height.into()),
        )
    }

    /// Finds the header of a table that comes to this page from pages that were not asked for.
    fn look_back(&mut self, glyphs: &[Glyph], number: usize) -> Result<Headers, Failure> {
        let of_page = |glyphs| {
            let mut headers = Headers::default();
            order::page(glyphs, &mut headers);
            headers
        };
        if !of_page(glyphs.to_vec()).is_one_missing() {
            return Ok(Headers::default());
        }
        for source in self.file.pages()[..number - 1].iter().rev().take(LOOK_BACK) {
            streams::are_corrupt(source, &mut self.room)?;
            let mut marks = self.marks(source);
            take_unseen(&mut marks);
            let headers = of_page(marks.glyphs);
            if !(headers.is_empty() && headers.is_one_missing()) {
                return Ok(headers);
            }
        }
        Ok(Headers::default())
    }

    pub fn read(&mut self, number: usize) -> Result<Page, Failure> {
        let source = &self.file.pages()[number - 1];
        let is_corrupt = streams::are_corrupt(source, &mut self.room)?;
        let mut marks = self.marks(source);
        let transform = source.initial_transform(true).to_kurbo();
        let annotations = annotations::of(source, transform, &mut self.shared);
        for area in annotations::covers(&annotations) {
            marks.coat(area, Ink::Solid, true, false);
        }
        let hidden = take_unseen(&mut marks);
        if std::mem::replace(&mut self.last, number) + 1 != number {
            self.headers = self.look_back(&marks.glyphs, number)?;
        }
        let mut page = Page {
            number,
            is_scan: marks.needs_picture(),
            ..Page::default()
        };
        if source.page_stream().is_none() && source.raw().contains_key("Contents") {
            page.add_note("This page is damaged, and its content cannot be read.");
        } else if is_corrupt || marks.is_incomplete {
            page.add_note("This page is damaged, so its text may be incomplete or wrong.");
        } else if !page.is_scan && marks.count(Kind::Unknown) > 0 {
            page.add_note("Signs that the file gives no letter for are shown as \u{FFFD}.");
        }

        let has_letters = page.is_scan && marks.count(Kind::Letter) > marks.count(Kind::Unknown);
        let has_text_layer = !marks.pictures.is_empty() && marks.invisible_letters() >= 100;
        let (mut glyphs, mut rendering) = (std::mem::take(&mut marks.glyphs), None);
        colours::mark_red(&mut glyphs);
        if !(annotations.is_empty() && marks.shapes.is_empty() && marks.pictures.is_empty()) {
            let mut overlay = Overlay::new(glyphs);
            if !page.is_scan {
                let on_top = annotations
                    .iter()
                    .filter(|it| it.kind != "Link")
                    .map(|it| it.area);
                let icons = marks.pictures.iter().map(|(area, _)| *area).filter(is_icon);
                shapes::mark(
                    &marks.shapes,
                    &on_top.chain(icons).collect::<Vec<_>>(),
                    &mut overlay,
                );
                rendering =
                    self.mark_pictures(source, &marks, has_text_layer, &mut overlay, &mut page);
            }
            let is_stale = self.form.get("NeedAppearances").unwrap_or(false);
            annotations::mark(&annotations, is_stale, &mut overlay);
            if page.is_scan {
                page.markers = overlay.markers();
            }
            glyphs = overlay.finish();
        }
        page.text = order::page(glyphs, &mut self.headers);
        // OCR reads these letters too, but may get them wrong.
        if has_letters {
            page.markers = format!("[Not from OCR:]\n{}", page.text);
        }
        let hidden = order::text(hidden);
        let mut loose =
            Vec::from_iter((!hidden.is_empty()).then(|| notation::marker("Hidden text", &hidden)));
        if number == 1 {
            loose.extend(fields::unplaced(&self.form));
            loose.extend(annotations::attachments(&self.catalog));
        }
        if !loose.is_empty() {
            for text in [&mut page.text, &mut page.markers] {
                *text = format!("{text}\n\n{}", loose.join("\n"))
                    .trim_start()
                    .into();
            }
        }
        if std::mem::take(&mut self.warns_of_xfa) {
            page.add_note("The file is an XFA form: what only Adobe Reader shows of it, values included, is missing here.");
        }
        self.show(source, rendering, &mut page);
        Ok(page)
    }

    /// Gives the page's rendering, if a picture on it seems to hold words.
    fn mark_pictures(
        &mut self,
        source: &'a hayro_syntax::page::Page<'a>,
        marks: &Marks,
        has_text_layer: bool,
        overlay: &mut Overlay,
        page: &mut Page,
    ) -> Option<Rendering> {
        // One that an earlier page had too is a letterhead or a background.
        let is_new =
            |(_, id): &&(Rect, Option<usize>)| id.is_none_or(|id| self.seen_pictures.insert(id));
        let new: Vec<Rect> = marks
            .pictures
            .iter()
            .filter(is_new)
            .map(|it| it.0)
            .collect();
        let areas = marks
            .pictures
            .iter()
            .map(|it| it.0)
            .filter(|it| it.area() > 0.0);
        let (mut rendering, mut is_put_off) = (None, false);
        for (area, _) in shapes::grouped(areas, 0.5) {
            let mut kind = "Picture".to_owned();
            let is_unread = area.area() >= LARGE * marks.page.area()
                && !self.shows_all
                && !has_text_layer
                && new.iter().any(|it| it.overlaps(area));
            if is_unread && self.reads_pictures {
                let letters = overlay.letters_within(area.inflate(10.0, 10.0)).into_iter();
                let letters: Vec<Rect> = letters.map(|at| overlay.area_of(at)).collect();
                let rendering = rendering.get_or_insert_with(|| Rendering::of(source, FOR_OCR));
                if let Some(cutout) = rendering.cut_out_words(area, &letters) {
                    kind = format!("Picture {}", page.cutouts.len() + 1);
                    page.cutouts.push((notation::marker(&kind, ""), cutout));
                }
            } else if is_unread && !is_put_off {
                is_put_off = true;
                page.add_note("Its pictures were not read. Ask for it by its number to read them.");
            }
            match area.size().min_side() {
                ..5.0 => {}
                _ if is_icon(&area) => overlay.put(area, &notation::marker(&kind, "")),
                _ => overlay.put_above(area, &notation::marker(&kind, "")),
            }
        }
        rendering.filter(|_| !page.cutouts.is_empty())
    }

    fn show(
        &mut self,
        source: &'a hayro_syntax::page::Page<'a>,
        rendering: Option<Rendering>,
        page: &mut Page,
    ) {
        if !(page.is_scan || self.shows_all || rendering.is_some()) {
            return;
        }
        if self.renderings_left > 0 {
            self.renderings_left -= 1;
            let side = if page.is_scan { FOR_OCR } else { FOR_EYES };
            page.picture = rendering
                .unwrap_or_else(|| Rendering::of(source, side))
                .png();
        }
        let most = limits::SCANNED_PAGES;
        match (page.is_scan, page.picture.is_some()) {
            (true, true) => page.add_note("This page is a picture: it has no text that can be copied."),
            (true, false) => page.add_note(&format!(
                "This page is a picture, and was not read: one call reads {most} such pages. Ask for it by its number."
            )),
            (false, false) => page.add_note(&format!("It is not shown: one call shows {most} pages.")),
            (false, true) => {}
        }
    }
}

/// Leaves each letter that a person sees, once. Gives those that are hidden.
fn take_unseen(marks: &mut Marks) -> Vec<Glyph> {
    let hidden = paint::take_hidden(marks);
    twins::remove(&mut marks.glyphs);
    twins::only_hidden(hidden, &marks.glyphs)
}

/// Low enough to stand in a line of text.
fn is_icon(area: &Rect) -> bool {
    area.height() < 24.0
}
