//! A deck's layouts with their placeholders, and which of them suits a slide.

use std::rc::Rc;

use deskhand_documents::nodes::{all, at, attribute, child, children, setting, shallow, words};
use roxmltree::Node;

use super::frame::{Area, Fonts, Frame};
use crate::{Result, package::Package};

#[derive(Clone)]
pub(super) struct Holder {
    /// The placeholder's type. Empty for an area that is no placeholder.
    pub kind: String,
    pub index: Option<String>,
    pub frame: Frame,
    pub text: String,
}

pub(super) struct Master {
    pub part: String,
    pub fonts: Fonts,
    /// For a shape that is no placeholder.
    pub plain: Frame,
    /// Its footer's text goes on new slides.
    pub shows_footer: bool,
    /// Its first accent is too light for white letters.
    pub is_pale: bool,
    /// It has shapes or a picture of its own.
    is_adorned: bool,
    title: Frame,
    body: Frame,
    holders: Vec<Holder>,
}

pub(super) struct Layout {
    pub part: String,
    pub name: String,
    kind: String,
    pub master: Rc<Master>,
    holders: Vec<Holder>,
    /// Where content goes if no placeholder is meant for it.
    spare: Holder,
    /// Its title reaches into a margin that the master may have drawn in. PowerPoint adds such
    /// layouts, of its own design, to a deck that it converts from PPT.
    is_astray: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Cover,
    Section,
    Content,
    Columns,
    TitleOnly,
}

/// A shape's placeholder: its type and its index.
pub(super) fn placeholder<'a>(shape: Node<'a, '_>) -> Option<(&'a str, Option<&'a str>)> {
    let mark = at(shape, &["nvSpPr", "nvPr", "ph"])?;
    Some((
        attribute(mark, "type").unwrap_or("obj"),
        attribute(mark, "idx"),
    ))
}

/// The type of the master's placeholder that it takes after.
pub(super) fn family(kind: &str) -> &str {
    match kind {
        "title" | "ctrTitle" => "title",
        "dt" | "ftr" | "sldNum" | "hdr" => kind,
        _ => "body",
    }
}

fn holders(root: Node, fonts: &Fonts, inherited: impl Fn(&str) -> Frame) -> Vec<Holder> {
    let holder = |shape| {
        let (kind, index) = placeholder(shape)?;
        Some(Holder {
            kind: kind.into(),
            index: index.map(Into::into),
            frame: inherited(kind).under(shape, fonts),
            text: all(shape, "t").map(words).collect(),
        })
    };
    all(root, "sp").filter_map(holder).collect()
}

fn is_adorned(root: Node) -> bool {
    all(root, "blip").next().is_some() || all(root, "sp").any(|it| placeholder(it).is_none())
}

impl Master {
    fn read(package: &mut Package, part: &str, presentation: Node) -> Result<Self> {
        let (mut fonts, mut is_pale) = (Fonts::default(), false);
        if let Some(theme) = package.related(part, "theme")?.first() {
            let theme = package.text(theme)?;
            let theme = shallow(&theme)?;
            let accent = all(theme.root(), "accent1")
                .next()
                .and_then(|it| setting(it, &["srgbClr"]));
            let [_, red, green, blue] = accent
                .and_then(|it| u32::from_str_radix(it, 16).ok())
                .unwrap_or(0)
                .to_be_bytes()
                .map(u32::from);
            is_pale = red * 30 + green * 59 + blue * 11 > 17_500;
            let font = |tag| attribute(child(all(theme.root(), tag).next()?, "latin")?, "typeface");
            fonts.0 = ["majorFont", "minorFont"].map(|tag| font(tag).unwrap_or_default().into());
        }
        let text = package.text(part)?;
        let document = shallow(&text)?;
        let root = document.root_element();
        let styled = |list| Frame::new(&fonts).styled(list, &fonts);
        let mut master = Self {
            part: part.into(),
            plain: styled(child(presentation, "defaultTextStyle")),
            shows_footer: child(root, "hf")
                .is_some_and(|it| !matches!(attribute(it, "ftr"), Some("0" | "false"))),
            title: styled(at(root, &["txStyles", "titleStyle"])),
            body: styled(at(root, &["txStyles", "bodyStyle"])),
            is_pale,
            is_adorned: is_adorned(root),
            holders: Vec::new(),
            fonts,
        };
        master.holders = holders(root, &master.fonts, |kind| master.frame(kind));
        Ok(master)
    }

    fn frame(&self, kind: &str) -> Frame {
        match (
            self.holders
                .iter()
                .find(|it| family(&it.kind) == family(kind)),
            family(kind),
        ) {
            (Some(holder), _) => holder.frame.clone(),
            (None, "title") => self.title.clone(),
            (None, "body") => self.body.clone(),
            (None, _) => self.plain.clone(),
        }
    }
}

/// Those of every master.
pub(super) fn read(
    package: &mut Package,
    main: &str,
    presentation: Node,
    slide: Area,
) -> Result<Vec<Layout>> {
    let mut layouts = Vec::new();
    for part in listed(package, main, presentation, "sldMasterIdLst")? {
        let master = Rc::new(Master::read(package, &part, presentation)?);
        let text = package.text(&part)?;
        for part in listed(
            package,
            &part,
            shallow(&text)?.root_element(),
            "sldLayoutIdLst",
        )? {
            let text = package.text(&part)?;
            layouts.push(Layout::new(
                part,
                shallow(&text)?.root_element(),
                master.clone(),
                slide,
            ));
        }
    }
    Ok(layouts)
}

/// The parts that a list in `part` names, in its order.
fn listed(
    package: &mut Package,
    part: &str,
    root: Node,
    list: &'static str,
) -> Result<Vec<String>> {
    let relations = package.relations(part)?;
    let ids = children(root, list)
        .flat_map(|it| it.children())
        .filter_map(|it| deskhand_documents::relation(it, "id"));
    Ok(ids
        .filter_map(|id| Some(relations.iter().find(|it| it.id == id)?.target.clone()))
        .collect())
}

impl Layout {
    fn new(part: String, root: Node, master: Rc<Master>, slide: Area) -> Self {
        let holders = holders(root, &master.fonts, |kind| master.frame(kind));
        let mut frame = master.frame("body");
        let title = holders
            .iter()
            .find(|it| family(&it.kind) == "title")
            .map(|it| it.frame.area);
        let top = title
            .map_or(0.0, |it| it.y + it.height)
            .max(slide.height * 0.08);
        if frame.area.height < slide.height * 0.3 || frame.area.y < top - 5.0 {
            frame.area = Area {
                x: slide.width * 0.06,
                y: top + 8.0,
                width: slide.width * 0.88,
                height: slide.height * 0.9 - top - 8.0,
            };
        }
        let margin = master
            .frame("title")
            .area
            .x
            .min(master.frame("body").area.x)
            - slide.width * 0.03;
        Self {
            part,
            is_astray: master.is_adorned
                && !is_adorned(root)
                && child(root, "cSld").and_then(|it| child(it, "bg")).is_none()
                && title.is_some_and(|it| it.x < margin),
            name: child(root, "cSld")
                .and_then(|it| attribute(it, "name"))
                .unwrap_or_default()
                .into(),
            kind: attribute(root, "type").unwrap_or_default().into(),
            spare: Holder {
                kind: String::new(),
                index: None,
                frame,
                text: String::new(),
            },
            master,
            holders,
        }
    }

    /// By its [`family`].
    pub fn holder(&self, kind: &str) -> Option<&Holder> {
        (self.holders.iter()).find(|it| family(&it.kind) == kind && it.frame.area.width > 0.0)
    }

    /// The placeholders that take text, the largest first.
    pub fn bodies(&self) -> Vec<&Holder> {
        let takes_text = |it: &&Holder| {
            ["obj", "body", "subTitle"].contains(&&*it.kind) && it.frame.area.width > 0.0
        };
        let mut bodies: Vec<&Holder> = self.holders.iter().filter(takes_text).collect();
        bodies.sort_by_key(|it| {
            (
                it.kind != "subTitle",
                -(it.frame.area.width * it.frame.area.height) as i64,
            )
        });
        bodies
    }

    pub fn body(&self) -> &Holder {
        self.bodies().first().copied().unwrap_or(&self.spare)
    }

    /// Its two largest placeholders from left to right, if they stand side by side.
    pub fn columns(&self) -> Option<[&Holder; 2]> {
        let mut both = *self.bodies().first_chunk::<2>()?;
        both.sort_by(|one, other| one.frame.area.x.total_cmp(&other.frame.area.x));
        let [left, right] = both.map(|it| it.frame.area);
        let is_even = left.height.min(right.height) > left.height.max(right.height) * 0.7;
        (is_even && left.x + left.width <= right.x + 5.0).then_some(both)
    }

    /// What a shape on a slide with this layout inherits.
    pub fn frame_of(&self, shape: Node) -> Frame {
        let Some((kind, index)) = placeholder(shape) else {
            return self.master.plain.clone();
        };
        let mut akin = self
            .holders
            .iter()
            .filter(|it| family(&it.kind) == family(kind));
        let found = akin
            .clone()
            .find(|it| it.index.as_deref() == index)
            .or(akin.next());
        found.map_or_else(|| self.master.frame(kind), |it| it.frame.clone())
    }

    fn is_named(&self, words: &[&str]) -> bool {
        let name = self.name.to_lowercase();
        name.split(|it: char| !it.is_alphabetic())
            .any(|it| words.contains(&it))
    }

    fn is_section(&self) -> bool {
        self.kind == "secHead" || self.is_named(&["section", "divider", "chapter"])
    }

    pub fn is_cover(&self) -> bool {
        let has_its_places =
            (self.holders.iter()).any(|it| ["ctrTitle", "subTitle"].contains(&&*it.kind));
        let is_named =
            self.is_named(&["cover"]) || self.name.to_lowercase().contains("title slide");
        !self.is_section() && (self.kind == "title" || has_its_places || is_named)
    }

    /// The lower the better. Many templates give their layouts no type, so the placeholders count too.
    pub fn misfit(&self, purpose: Purpose, slide: Area) -> Option<usize> {
        let (title, bodies) = (self.holder("title")?, self.bodies());
        if bodies
            .iter()
            .chain([&title])
            .any(|it| it.frame.is_vertical || it.frame.columns > 1)
        {
            return None;
        }
        let count = self
            .holders
            .iter()
            .filter(|it| family(&it.kind) == "body")
            .count();
        let (is_section, is_cover) = (self.is_section(), self.is_cover());
        let area = self.body().frame.area;
        let is_roomy = area.width * area.height > slide.width * slide.height * 0.3;
        let rank = match purpose {
            Purpose::Cover if is_cover => {
                usize::from(self.kind != "title") + usize::from(bodies.is_empty())
            }
            Purpose::Section if is_section && self.is_astray => 5,
            Purpose::Section if is_section => usize::from(self.kind != "secHead"),
            Purpose::Cover | Purpose::Section if is_cover || is_section => 4,
            Purpose::Cover | Purpose::Section => return None,
            Purpose::Content if is_cover || is_section => 9,
            _ if is_cover || is_section => return None,
            Purpose::Content if count == 0 => 4,
            Purpose::Content if !is_roomy || bodies.is_empty() => 6,
            Purpose::Content => {
                usize::from(self.kind != "obj")
                    + usize::from(bodies[0].kind != "obj")
                    + usize::from(count > 1)
            }
            Purpose::Columns if count == 2 && self.kind != "objTx" => {
                self.columns().map(|_| usize::from(self.kind != "twoObj"))?
            }
            Purpose::TitleOnly if count == 0 => usize::from(self.kind != "titleOnly"),
            Purpose::Columns | Purpose::TitleOnly => return None,
        };
        Some(rank * 10 + count)
    }
}
