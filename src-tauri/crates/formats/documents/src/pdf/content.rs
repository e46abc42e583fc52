//! Follows a page's operators to find where its letters, shapes and pictures lie.
//!
//! The library's own interpreter prepares each letter for painting, and that alone takes longer
//! than all of `pdftotext`.

use std::rc::Rc;

use hayro::{
    hayro_syntax::{
        content::{TypedIter, ops::TypedInstruction as Op},
        object::{Array, Dict, Name, Number, Object, Stream},
        page::Resources,
    },
    kurbo::{Affine, Point, Rect, Vec2},
};

use super::{
    fonts::{Font, Fonts},
    glyphs::{Marks, Pen},
    layers::Layers,
    paint::{BLACK, Ink},
    shapes::{BROAD, Paint, Path},
    strings, twins,
};

/// Of drawings within drawings.
const DEEPEST: usize = 32;

/// What all pages of a file share.
pub(super) struct Shared<'a> {
    pub fonts: Fonts<'a>,
    pub layers: Layers,
}

#[derive(Clone)]
struct State<'a> {
    transform: Affine,
    clip: Rect,
    /// The true clip is smaller than `clip`, and has some other shape.
    is_clip_shaped: bool,
    fill: Ink,
    stroke: Ink,
    line_width: f64,
    veil: Veil,
    font: Option<Rc<Font<'a>>>,
    size: f64,
    letter_space: f64,
    word_space: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
    /// How letters are drawn: filled, stroked, both or neither, and from 4 the same as a clip.
    text_mode: i64,
}

/// The ways in which what is under a fill may show through it.
#[derive(Clone, Copy, Default)]
struct Veil {
    transparency: f64,
    is_blended: bool,
    is_masked: bool,
    /// The drawing that this is a part of has one of the others.
    is_inherited: bool,
}

impl Veil {
    fn is_on(self) -> bool {
        self.transparency > 0.02 || self.is_blended || self.is_masked || self.is_inherited
    }
}

struct Reader<'a, 's> {
    shared: &'s mut Shared<'a>,
    marks: &'s mut Marks,
    resources: &'s Resources<'a>,
    depth: usize,
    state: State<'a>,
    saved: Vec<State<'a>>,
    fonts: Vec<(Vec<u8>, Option<Rc<Font<'a>>>)>,
    line: Affine,
    text: Affine,
    path: Path,
    is_clipping: bool,
    spans: Vec<Span>,
}

struct Span {
    first_glyph: usize,
    /// The text that it says it stands for.
    actual: Option<String>,
    is_hidden: bool,
}

impl State<'_> {
    fn new(transform: Affine, clip: Rect) -> Self {
        Self {
            transform,
            clip,
            is_clip_shaped: false,
            fill: BLACK,
            stroke: BLACK,
            line_width: 1.0,
            veil: Veil::default(),
            font: None,
            size: 1.0,
            letter_space: 0.0,
            word_space: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            text_mode: 0,
        }
    }

    fn fill_ink(&self) -> Ink {
        match self.fill {
            _ if self.veil.transparency > 0.99 => Ink::Clear,
            _ if self.veil.is_blended => Ink::Mixed,
            ink => ink,
        }
    }

    fn text_ink(&self) -> Ink {
        match self.text_mode {
            0 => self.fill_ink(),
            2 if self.fill == self.stroke => self.fill,
            3 => Ink::Clear,
            _ => Ink::Mixed,
        }
    }
}

impl<'a> Shared<'a> {
    /// `transform` leads to the page as it is shown, which fills `bounds`.
    pub fn read(
        &mut self,
        content: &[u8],
        resources: &Resources<'a>,
        transform: Affine,
        bounds: Rect,
    ) -> Marks {
        let mut marks = Marks::new(bounds, content.len());
        Reader::new(
            self,
            &mut marks,
            resources,
            State::new(transform, bounds),
            0,
        )
        .run(content);
        marks
    }

    /// What an annotation's appearance draws, in a space of its own.
    pub fn read_appearance(&mut self, form: &Stream<'a>, resources: &Resources<'a>) -> Marks {
        let everywhere = Rect::new(-1e6, -1e6, 1e6, 1e6);
        let mut marks = Marks::new(everywhere, 0);
        let state = State::new(Affine::FLIP_Y, everywhere);
        Reader::new(self, &mut marks, resources, state, 0).draw(form);
        twins::remove(&mut marks.glyphs);
        marks
    }
}

fn matrix(numbers: [Number; 6]) -> Affine {
    Affine::new(numbers.map(|it| it.as_f64()))
}

fn point(x: Number, y: Number) -> Point {
    Point::new(x.as_f64(), y.as_f64())
}

impl<'a, 's> Reader<'a, 's> {
    fn new(
        shared: &'s mut Shared<'a>,
        marks: &'s mut Marks,
        resources: &'s Resources<'a>,
        state: State<'a>,
        depth: usize,
    ) -> Self {
        Self {
            shared,
            marks,
            resources,
            depth,
            state,
            saved: Vec::new(),
            fonts: Vec::new(),
            line: Affine::IDENTITY,
            text: Affine::IDENTITY,
            path: Path::default(),
            is_clipping: false,
            spans: Vec::new(),
        }
    }

    fn run(mut self, content: &[u8]) {
        let mut operators = TypedIter::new(content);
        while let Some(operator) = operators.next() {
            self.take(operator);
        }
    }

    fn take(&mut self, operator: Op) {
        let (state, path) = (&mut self.state, &mut self.path);
        let transform = state.transform;
        let at = |x, y| transform * point(x, y);
        match operator {
            Op::SaveState(_) => self.saved.push(state.clone()),
            Op::RestoreState(_) => {
                if let Some(saved) = self.saved.pop() {
                    *state = saved;
                }
            }
            Op::Transform(m) => state.transform *= matrix([m.0, m.1, m.2, m.3, m.4, m.5]),
            Op::SetGraphicsState(name) => self.set_state(name.0),
            Op::LineWidth(it) => state.line_width = it.0.as_f64(),

            Op::NonStrokeColorDeviceGray(c) => state.fill = Ink::of(&[c.0]),
            Op::NonStrokeColorDeviceRgb(c) => state.fill = Ink::of(&[c.0, c.1, c.2]),
            Op::NonStrokeColorCmyk(c) => state.fill = Ink::of(&[c.0, c.1, c.2, c.3]),
            Op::ColorSpaceNonStroke(_) => state.fill = Ink::Solid,
            Op::NonStrokeColor(c) => state.fill = Ink::in_any_space(&c.0, false),
            Op::NonStrokeColorNamed(c) => state.fill = Ink::in_any_space(&c.0, c.1.is_some()),
            Op::StrokeColorDeviceGray(c) => state.stroke = Ink::of(&[c.0]),
            Op::StrokeColorDeviceRgb(c) => state.stroke = Ink::of(&[c.0, c.1, c.2]),
            Op::StrokeColorCmyk(c) => state.stroke = Ink::of(&[c.0, c.1, c.2, c.3]),
            Op::ColorSpaceStroke(_) => state.stroke = Ink::Solid,
            Op::StrokeColor(c) => state.stroke = Ink::in_any_space(&c.0, false),
            Op::StrokeColorNamed(c) => state.stroke = Ink::in_any_space(&c.0, c.1.is_some()),

            Op::MoveTo(p) => path.move_to(at(p.0, p.1)),
            Op::LineTo(p) => path.line_to(at(p.0, p.1)),
            Op::CubicTo(p) => path.curve_to(at(p.4, p.5)),
            Op::CubicStartTo(p) => path.curve_to(at(p.2, p.3)),
            Op::CubicEndTo(p) => path.curve_to(at(p.2, p.3)),
            Op::RectPath(r) => {
                let area = Rect::from_origin_size(point(r.0, r.1), (r.2.as_f64(), r.3.as_f64()));
                let [a, b, c, d, ..] = transform.as_coeffs();
                if (a * b).abs() + (c * d).abs() < 0.01 * transform.determinant().abs() {
                    return path.rectangle(transform.transform_rect_bbox(area));
                }
                let Rect { x0, y0, x1, y1 } = area;
                path.move_to(transform * Point::new(x0, y0));
                for corner in [(x1, y0), (x1, y1), (x0, y1)] {
                    path.line_to(transform * Point::from(corner));
                }
            }
            Op::ClipNonZero(_) | Op::ClipEvenOdd(_) => self.is_clipping = true,
            Op::EndPath(_) => self.end_path(false, false),
            Op::StrokePath(_) | Op::CloseAndStrokePath(_) => self.end_path(false, true),
            Op::FillPathNonZero(_)
            | Op::FillPathNonZeroCompatibility(_)
            | Op::FillPathEvenOdd(_) => self.end_path(true, false),
            Op::FillAndStrokeNonZero(_)
            | Op::FillAndStrokeEvenOdd(_)
            | Op::CloseFillAndStrokeNonZero(_)
            | Op::CloseFillAndStrokeEvenOdd(_) => self.end_path(true, true),

            Op::XObject(name) => {
                if let Some(object) = self.resources.get_x_object(name.0) {
                    self.draw(&object);
                }
            }
            Op::Shading(_) => self.marks.coat(state.clip, Ink::Mixed, false, false),
            Op::InlineImage(image) => self.picture(image.0),

            Op::BeginMarkedContent(_) => self.begin_span(None, false),
            Op::BeginMarkedContentWithProperties(span) => self.begin_described_span(span.1),
            Op::EndMarkedContent(_) => {
                if let Some(Span {
                    first_glyph,
                    actual: Some(text),
                    ..
                }) = self.spans.pop()
                {
                    self.marks.replace_from(first_glyph, &text);
                }
            }

            Op::CharacterSpacing(it) => state.letter_space = it.0.as_f64(),
            Op::WordSpacing(it) => state.word_space = it.0.as_f64(),
            Op::HorizontalScaling(it) => state.stretch = it.0.as_f64() / 100.0,
            Op::TextLeading(it) => state.leading = it.0.as_f64(),
            Op::TextRise(it) => state.rise = it.0.as_f64(),
            Op::TextRenderingMode(it) => {
                state.text_mode = it.0.as_i64();
                state.is_clip_shaped |= state.text_mode >= 4;
            }
            Op::TextFont(font) => self.set_font(font.0, font.1.as_f64()),
            Op::BeginText(_) => self.start_line(Affine::IDENTITY),
            Op::SetTextMatrix(m) => self.start_line(matrix([m.0, m.1, m.2, m.3, m.4, m.5])),
            Op::NextLine(by) => self.move_line(point(by.0, by.1).to_vec2()),
            Op::NextLineAndSetLeading(by) => {
                state.leading = -by.1.as_f64();
                self.move_line(point(by.0, by.1).to_vec2());
            }
            Op::NextLineUsingLeading(_) => self.next_line(),
            Op::ShowText(text) => self.show([Object::String(text.0.clone())]),
            Op::ShowTexts(parts) => self.show(parts.0.iter::<Object>()),
            Op::NextLineAndShowText(text) => {
                self.next_line();
                self.show([Object::String(text.0.clone())]);
            }
            Op::ShowTextWithParameters(text) => {
                (state.word_space, state.letter_space) = (text.0.as_f64(), text.1.as_f64());
                self.next_line();
                self.show([Object::String(text.2.clone())]);
            }
            _ => {}
        }
    }

    fn is_hidden(&self) -> bool {
        self.spans.last().is_some_and(|span| span.is_hidden)
    }

    fn begin_span(&mut self, actual: Option<String>, is_hidden: bool) {
        self.spans.push(Span {
            first_glyph: self.marks.glyphs.len(),
            actual,
            is_hidden: is_hidden || self.is_hidden(),
        });
    }

    fn begin_described_span(&mut self, properties: &Object) {
        let (layers, named) = (&self.shared.layers, &self.resources.properties);
        let actual = |dict: &Dict| strings::get(dict, "ActualText");
        let (actual, is_hidden) = match properties {
            Object::Name(name) => (
                named.get(name).as_ref().and_then(actual),
                layers.hide(named, name),
            ),
            Object::Dict(dict) => (actual(dict), layers.hide(dict, b"OC")),
            _ => (None, false),
        };
        self.begin_span(actual, is_hidden);
    }

    fn end_path(&mut self, fills: bool, strokes: bool) {
        let is_shown = (fills || strokes) && !self.is_hidden();
        let state = &mut self.state;
        if is_shown {
            let used = |is_used, ink| if is_used { ink } else { Ink::Clear };
            let (fill, stroke) = (used(fills, state.fill_ink()), used(strokes, state.stroke));
            let scale = state.transform.determinant().abs().sqrt();
            let width = if strokes {
                state.line_width * scale
            } else {
                0.0
            };
            let (area, marks) = (self.path.area().unwrap_or_default(), &mut *self.marks);
            if fill != Ink::Clear {
                let is_whole = self.path.is_box() && !state.is_clip_shaped;
                let is_opaque = is_whole && fill != Ink::Mixed && !state.veil.is_on();
                marks.coat(area.intersect(state.clip), fill, is_opaque, false);
            }
            if width >= BROAD {
                let area = area.inflate(width / 2.0, width / 2.0);
                marks.coat(area.intersect(state.clip), stroke, false, false);
            }
            marks.painted += 1;
            let shapes = (self.path).shapes(
                Paint::of(fill),
                Paint::of(stroke),
                state.fill,
                width,
                marks.painted,
            );
            (marks.shapes).extend(shapes.filter(|shape| shape.area.overlaps(state.clip)));
        }
        if let Some(area) = self.path.area().filter(|_| self.is_clipping) {
            state.clip = state.clip.intersect(area);
            state.is_clip_shaped |= !self.path.is_box();
        }
        self.is_clipping = false;
        self.path.clear();
    }

    fn picture(&mut self, image: &Stream) {
        let area = (self.state.transform).transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
        if !self.is_hidden() {
            let id = image.dict().data().as_ptr().addr();
            let id = image.dict().obj_id().map(|_| id);
            let area = area.intersect(self.state.clip);
            self.marks.pictures.push((area, id));
            self.marks.coat(area, Ink::Mixed, false, true);
        }
    }

    fn draw(&mut self, object: &Stream<'a>) {
        let dict = object.dict();
        if self.depth >= DEEPEST || self.is_hidden() || self.shared.layers.hide(dict, b"OC") {
            return;
        }
        if dict
            .get::<Name>("Subtype")
            .is_some_and(|it| &*it == b"Image")
        {
            return self.picture(object);
        }
        let Ok(content) = object.decoded_data() else {
            return self.marks.is_incomplete = true;
        };
        let mut state = self.state.clone();
        state.veil.is_inherited = state.veil.is_on();
        state.transform *= dict.get("Matrix").map_or(Affine::IDENTITY, Affine::new);
        if let Some([x0, y0, x1, y1]) = dict.get::<[f64; 4]>("BBox") {
            let area = state
                .transform
                .transform_rect_bbox(Rect::new(x0, y0, x1, y1));
            state.clip = state.clip.intersect(area);
        }
        let own = dict.get("Resources").map(Resources::new);
        let resources = own.as_ref().unwrap_or(self.resources);
        Reader::new(self.shared, self.marks, resources, state, self.depth + 1).run(&content);
    }

    fn set_font(&mut self, name: &Name, size: f64) {
        self.state.size = size;
        self.state.font = match self.fonts.iter().find(|(known, _)| **known == **name) {
            Some((_, font)) => font.clone(),
            None => {
                let font = self.shared.fonts.get(self.resources.get_font(name));
                self.fonts.push((name.to_vec(), font.clone()));
                font
            }
        };
    }

    fn set_state(&mut self, name: &Name) {
        let Some(settings) = self.resources.get_ext_g_state(name) else {
            return;
        };
        let veil = &mut self.state.veil;
        let is_other = |key: &str, usual: &[&str]| {
            let name = || settings.get::<Name>(key);
            (settings.contains_key(key))
                .then(|| name().is_none_or(|it| !usual.contains(&it.as_str())))
        };
        veil.transparency = (settings.get::<f64>("ca")).map_or(veil.transparency, |it| 1.0 - it);
        veil.is_blended = is_other("BM", &["Normal", "Compatible"]).unwrap_or(veil.is_blended);
        veil.is_masked = is_other("SMask", &["None"]).unwrap_or(veil.is_masked);
        self.state.line_width = settings.get("LW").unwrap_or(self.state.line_width);
        if let Some(font) = settings.get::<Array>("Font") {
            let mut parts = font.flex_iter();
            self.state.font = self.shared.fonts.get(parts.next());
            self.state.size = parts.next().unwrap_or(1.0);
        }
    }

    fn start_line(&mut self, line: Affine) {
        (self.line, self.text) = (line, line);
    }

    fn move_line(&mut self, by: Vec2) {
        self.start_line(self.line.pre_translate(by));
    }

    fn next_line(&mut self) {
        self.move_line(Vec2::new(0.0, -self.state.leading));
    }

    /// Strings, and numbers that move the next one back.
    fn show<'t>(&mut self, parts: impl IntoIterator<Item = Object<'t>>) {
        let (is_hidden, state) = (self.is_hidden(), &self.state);
        let Some(font) = state.font.clone().or_else(|| self.shared.fonts.get(None)) else {
            return;
        };
        // One em along the line. Vertical writing goes down, and its spacing counts upward.
        let (em, spacing) = match font.is_horizontal() {
            true => (
                Vec2::new(state.size * state.stretch, 0.0),
                state.size.recip(),
            ),
            false => (Vec2::new(0.0, -state.size), -state.size.recip()),
        };
        let transform = state.transform * self.text;
        let origin = Point::new(0.0, state.rise);
        let mapped = |by: Vec2| transform * (origin + by) - transform * origin;
        let size = mapped(Vec2::new(0.0, state.size)).length();
        if !(size > 0.0 && size.is_finite()) {
            return;
        }
        let mut pen = Pen::new(
            self.marks,
            transform * origin,
            mapped(em),
            size,
            state.text_ink(),
            state.clip,
        );
        let mut ems = 0.0;
        for part in parts {
            match part {
                Object::Number(by) => ems -= by.as_f64() / 1000.0 * (spacing * state.size),
                Object::String(text) => font.read(&text, |sign, ends_word| {
                    if !is_hidden {
                        pen.draw(sign, ems);
                    }
                    let word_space = if ends_word { state.word_space } else { 0.0 };
                    ems += sign.advance + (state.letter_space + word_space) * spacing;
                }),
                _ => {}
            }
        }
        pen.finish();
        self.text = self.text.pre_translate(em * ems);
    }
}
