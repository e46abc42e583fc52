//! How a field looks with its value. Most viewers show only this, and never the value itself.

use std::cell::RefCell;

use deskhand_documents::{
    child::Failure,
    write::{Flow, TextBox, Typesetter},
};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary};

use super::fields::{COMB, Field, Kind, MULTI_LINE, OFF, Setting, on_state};
use crate::{
    Result,
    pdf::{copying::Copier, file::Node},
};

thread_local! {
    /// Finding the system's fonts takes longer than filling in a form.
    static TYPESETTER: RefCell<Typesetter> = RefCell::default();
}

/// A widget as it is read, which may be turned on its page.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub widget: Node<'a>,
    width: f32,
    height: f32,
}

pub(super) struct Look<'a> {
    pub frame: Frame<'a>,
    /// What is painted under the text.
    under: String,
    /// Each with how far up it lies.
    boxes: Vec<(TextBox, f32)>,
}

/// The operator that sets this colour for filling. In capitals, it is for lines.
fn colour(parts: &[f32]) -> Option<String> {
    let operator = *["", "g", "", "rg", "k"]
        .get(parts.len())
        .filter(|it| !it.is_empty())?;
    Some(format!(
        "{} {operator} ",
        Vec::from_iter(parts.iter().map(f32::to_string)).join(" ")
    ))
}

impl<'a> Frame<'a> {
    pub fn of(widget: Node<'a>) -> Option<Self> {
        let [left, bottom, right, top] = widget.at("Rect").numbers().try_into().ok()?;
        let (width, height) = ((right - left).abs(), (top - bottom).abs());
        let is_sideways = widget.at("MK").at("R").integer() % 180 != 0;
        let (width, height) = if is_sideways {
            (height, width)
        } else {
            (width, height)
        };
        (width >= 1.0 && height >= 1.0).then_some(Self {
            widget,
            width,
            height,
        })
    }

    fn setting(self, key: &str) -> Node<'a> {
        self.widget
            .inherited(key)
            .or(Node::root(self.widget.file).at("AcroForm").at(key))
    }

    fn text(self, text: String, flow: Flow) -> TextBox {
        let style = self.setting("DA").text().replace('/', " /");
        let words = Vec::from_iter(style.split_whitespace());
        let before = |operator: &str, count: usize| {
            let at = words.iter().rposition(|it| *it == operator)?;
            words.get(at.checked_sub(count)?..at)
        };
        let numbers = |operator, count| {
            Some(Vec::from_iter(
                before(operator, count)?
                    .iter()
                    .filter_map(|it| it.parse::<f32>().ok()),
            ))
        };
        let parts = match numbers("rg", 3)
            .or(numbers("k", 4))
            .or(numbers("g", 1))
            .as_deref()
        {
            Some(&[red, green, blue]) => [red, green, blue],
            Some(&[cyan, magenta, yellow, black]) => {
                [cyan, magenta, yellow].map(|it| (1.0 - it) * (1.0 - black))
            }
            Some(&[grey]) => [grey; 3],
            _ => [0.0; 3],
        };
        let [red, green, blue] = parts.map(|it| (it * 255.0).round() as u8);
        let name = before("Tf", 2).map_or("", |it| it[0].trim_start_matches('/'));
        let font = self.setting("DR").at("Font").at(name).at("BaseFont").text();
        TextBox {
            text,
            flow,
            width: self.width,
            height: self.height,
            size: numbers("Tf", 1)
                .and_then(|it| it.first().copied())
                .filter(|it| *it > 0.0),
            align: self.setting("Q").integer().clamp(0, 2) as f32 / 2.0,
            font: if font.is_empty() { name.into() } else { font },
            ink: u32::from_be_bytes([0, red, green, blue]),
        }
    }

    /// Its ground and its border, with the lines between so many `cells`.
    fn ground(self, cells: usize) -> String {
        let Self {
            widget,
            width,
            height,
        } = self;
        let (look, border) = (widget.at("MK"), widget.at("BS"));
        let mut all = String::from("q ");
        all.extend(
            colour(&look.at("BG").numbers()).map(|it| format!("{it}0 0 {width} {height} re f ")),
        );
        let listed = widget
            .at("Border")
            .items()
            .get(2)
            .and_then(|it| it.number());
        let line = border.at("W").number().or(listed).unwrap_or(1.0) as f32;
        if let Some(ink) = colour(&look.at("BC").numbers()).filter(|_| line > 0.0) {
            let (half, dashes) = (
                line / 2.0,
                if border.at("S").is("D") {
                    "[3] 0 d "
                } else {
                    ""
                },
            );
            all += &format!("{}{line} w {dashes}", ink.to_uppercase());
            all += &match border.at("S").is("U") {
                true => format!("0 {half} m {width} {half} l S "),
                false => format!("{half} {half} {} {} re S ", width - line, height - line),
            };
            for left in (1..cells.min(width as usize)).map(|at| width * at as f32 / cells as f32) {
                all += &format!("{left} 0 m {left} {height} l S ");
            }
        }
        all + "Q\n"
    }

    fn stream(self, content: String, resources: Dictionary, to: &mut Document) -> ObjectId {
        let quarters = self.widget.at("MK").at("R").integer().rem_euclid(360) / 90;
        let (cos, sin) = [(1, 0), (0, 1), (-1, 0), (0, -1)][quarters as usize];
        let mut form = self.form(resources.into());
        form.set(
            "Matrix",
            Vec::from([cos, sin, -sin, cos, 0, 0].map(Object::Integer)),
        );
        to.add_object(Stream::new(form, content.into()))
    }

    fn form(self, resources: Object) -> Dictionary {
        let area = Vec::from([0.0, 0.0, self.width, self.height].map(Object::from));
        dictionary! { "Type" => "XObject", "Subtype" => "Form", "BBox" => area, "Resources" => resources }
    }

    /// The looks of a button that lacks one for being on.
    pub fn button(self, kind: Kind, to: &mut Document) -> Option<Dictionary> {
        let on = on_state(self.widget).unwrap_or(b"Yes");
        if self
            .widget
            .at("AP")
            .at("N")
            .at(on)
            .content()
            .is_some_and(|it| !it.trim_ascii().is_empty())
        {
            return None;
        }
        let (ground, side) = (self.ground(0), self.width.min(self.height));
        let mark = match kind {
            Kind::Radio => "0.5 w 0 0 m 0.001 0 l",
            _ => "0.12 w -0.27 0 m -0.08 -0.22 l 0.28 0.25 l",
        };
        let (across, up) = (self.width / 2.0, self.height / 2.0);
        let marked = format!("{ground}{side} 0 0 {side} {across} {up} cm 0 G 1 J 1 j {mark} S");
        let mut looks = Dictionary::new();
        looks.set(on, self.stream(marked, Dictionary::new(), to));
        looks.set(OFF, self.stream(ground, Dictionary::new(), to));
        Some(dictionary! { "N" => looks })
    }

    /// For a list, also the first option that shows.
    pub fn look(self, field: &Field, setting: &Setting) -> (Look<'a>, Option<usize>) {
        let cells = field
            .most_characters()
            .filter(|_| field.has(COMB) && !field.has(MULTI_LINE));
        let (mut under, mut boxes, mut first) = (self.ground(cells.unwrap_or(0)), Vec::new(), None);
        if let (Kind::List, Setting::Options(chosen)) = (field.kind, setting) {
            let size = self.text(String::new(), Flow::Line).size.unwrap_or(10.0);
            let height = (size * 1.2).min(self.height);
            let (rows, options) = (
                ((self.height - 1.0) / height).max(1.0) as usize,
                field.options(),
            );
            let past = chosen
                .last()
                .map_or(0, |last| (last + 1).saturating_sub(rows));
            let top = *first.insert(past.min(chosen.first().copied().unwrap_or(0)));
            for (at, (_, text)) in options.into_iter().enumerate().skip(top).take(rows) {
                let up = (self.height - 1.0 - height * (at - top + 1) as f32).max(0.0);
                if chosen.contains(&at) {
                    under += &format!(
                        "q 0.6 0.76 0.86 rg 1 {up} {} {height} re f Q\n",
                        self.width - 2.0
                    );
                }
                boxes.push((
                    TextBox {
                        height,
                        size: Some(size),
                        ..self.text(text, Flow::Line)
                    },
                    up,
                ));
            }
        } else if field.kind == Kind::Button {
            let caption = self.text(self.widget.at("MK").at("CA").text(), Flow::Line);
            boxes.push((
                TextBox {
                    align: 0.5,
                    ..caption
                },
                0.0,
            ));
        } else {
            let flow = if field.has(MULTI_LINE) {
                Flow::Lines
            } else {
                Flow::Line
            };
            let text = field
                .words(setting)
                .replace("\r\n", "\n")
                .replace('\r', "\n");
            boxes.push((self.text(text, cells.map_or(flow, Flow::Cells)), 0.0));
        }
        boxes.retain(|it| !it.0.text.trim().is_empty());
        (
            Look {
                frame: self,
                under,
                boxes,
            },
            first,
        )
    }
}

/// For each, its stream in `to`, and why it does not show all of its text, if so.
pub(super) fn draw(
    mut looks: Vec<Look>,
    to: &mut Document,
) -> Result<Vec<(ObjectId, Option<String>)>> {
    let (mut boxes, mut rises) = (Vec::new(), Vec::new());
    for look in &mut looks {
        let (own, ups): (Vec<_>, Vec<_>) = look.boxes.drain(..).unzip();
        boxes.extend(own);
        rises.push(ups);
    }
    let (bytes, faults) = TYPESETTER
        .with_borrow_mut(|it| it.set(&boxes))
        .map_err(|error| Failure::Invalid(format!("was not filled in. {error}")))?;
    let set = Document::load_mem(&bytes).map_err(Failure::damaged)?;
    let (mut pages, mut copier, mut all) =
        (set.page_iter().zip(faults), Copier::new(&set), Vec::new());
    for (Look { frame, under, .. }, rises) in looks.into_iter().zip(rises) {
        let (mut content, mut texts, mut fault) = (under + "/Tx BMC\n", Dictionary::new(), None);
        for (at, (up, (page, its_fault))) in rises.into_iter().zip(&mut pages).enumerate() {
            let node = Node::of(&set, page);
            let form = frame.form(copier.resources(node, node.inherited("Resources"), to)?);
            texts.set(
                format!("T{at}"),
                to.add_object(Stream::new(form, set.get_page_content(page))),
            );
            content += &format!("q 1 0 0 1 0 {up} cm /T{at} Do Q\n");
            fault = fault.or(its_fault);
        }
        all.push((
            frame.stream(content + "EMC", dictionary! { "XObject" => texts }, to),
            fault,
        ));
    }
    copier.finish(to)?;
    Ok(all)
}
