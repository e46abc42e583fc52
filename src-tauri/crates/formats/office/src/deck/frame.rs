//! A box of text as it comes out after master, layout and shape have each had their say. Sizes are in points.

use deskhand_documents::{
    nodes::{at, attribute, child, elements, name},
    write::draft::Span,
};
use roxmltree::Node;

use super::{
    outline::{Paragraph, Role},
    ruler::{Face, Ruler},
};
use crate::patch::{prefix, source};

pub(super) const EMU: f32 = 12_700.0;
/// PowerPoint's distance between lines, in ems.
pub(super) const LINE: f32 = 1.2;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    /// From an `xfrm`.
    pub fn of(node: Node) -> Option<Self> {
        let (place, size) = (child(node, "off")?, child(node, "ext")?);
        Some(Self {
            x: length(place, "x")?,
            y: length(place, "y")?,
            width: length(size, "cx")?,
            height: length(size, "cy")?,
        })
    }

    /// One of `count` columns.
    pub fn column(self, at: usize, count: usize) -> Self {
        let gap = self.width * 0.035;
        let width = (self.width + gap) / count as f32 - gap;
        Self {
            x: self.x + (width + gap) * at as f32,
            width,
            ..self
        }
    }
}

pub(super) fn length(node: Node, key: &str) -> Option<f32> {
    Some(attribute(node, key)?.parse::<i64>().ok()? as f32 / EMU)
}

/// 1 for the whole.
fn share(node: Node, key: &str) -> Option<f32> {
    let text = attribute(node, key)?;
    match text.strip_suffix('%') {
        Some(percent) => Some(percent.parse::<f32>().ok()? / 100.0),
        None => Some(text.parse::<f32>().ok()? / 100_000.0),
    }
}

/// The theme's fonts for headings and for the rest.
#[derive(Clone, Default)]
pub(super) struct Fonts(pub [String; 2]);

#[derive(Clone, Copy)]
pub(super) enum Spacing {
    Lines(f32),
    Points(f32),
}

impl Spacing {
    fn of(node: Node) -> Option<Self> {
        match child(node, "spcPct") {
            Some(lines) => share(lines, "val").map(Self::Lines),
            None => Some(Self::Points(
                attribute(child(node, "spcPts")?, "val")?
                    .parse::<f32>()
                    .ok()?
                    / 100.0,
            )),
        }
    }

    pub fn points(self, size: f32) -> f32 {
        match self {
            Self::Lines(lines) => lines * size * LINE,
            Self::Points(points) => points,
        }
    }
}

/// The look of a paragraph.
#[derive(Clone)]
pub(super) struct Level {
    pub size: f32,
    pub face: Face,
    /// Added to each letter.
    tracking: f32,
    pub margin: f32,
    pub indent: f32,
    pub line: Spacing,
    pub before: Spacing,
    pub after: Spacing,
    pub has_bullet: bool,
    /// As XML, for a text box that is to look like the placeholder: the letters' fill and font.
    pub letters: [String; 2],
    /// Likewise the bullet's colour, size, font and sign.
    pub bullet: [String; 4],
}

impl Level {
    /// From a `pPr`, or one for a level.
    pub fn apply(&mut self, node: Node, fonts: &Fonts) {
        self.margin = length(node, "marL").unwrap_or(self.margin);
        self.indent = length(node, "indent").unwrap_or(self.indent);
        for it in elements(node) {
            match name(it) {
                "lnSpc" => self.line = Spacing::of(it).unwrap_or(self.line),
                "spcBef" => self.before = Spacing::of(it).unwrap_or(self.before),
                "spcAft" => self.after = Spacing::of(it).unwrap_or(self.after),
                "buNone" | "buAutoNum" => self.has_bullet = false,
                "buClr" => self.bullet[0] = copied(it),
                "buSzPct" => self.bullet[1] = copied(it),
                "buFont" => self.bullet[2] = copied(it),
                "buChar" => (self.has_bullet, self.bullet[3]) = (true, copied(it)),
                "buBlip" => self.has_bullet = true,
                "defRPr" => self.apply_letters(it, fonts),
                _ => {}
            }
        }
    }

    /// From an `rPr`.
    pub fn apply_letters(&mut self, node: Node, fonts: &Fonts) {
        let points = |key| Some(attribute(node, key)?.parse::<i32>().ok()? as f32 / 100.0);
        self.size = points("sz").unwrap_or(self.size).max(1.0);
        self.tracking = points("spc").unwrap_or(self.tracking);
        let face = &mut self.face;
        face.is_bold = attribute(node, "b").map_or(face.is_bold, |it| matches!(it, "1" | "true"));
        face.is_capitals = attribute(node, "cap").map_or(face.is_capitals, |it| it != "none");
        if let Some(fill) = child(node, "solidFill") {
            self.letters[0] = copied(fill);
        }
        if let Some(font) = child(node, "latin") {
            self.letters[1] = copied(font);
            face.family = match attribute(font, "typeface").unwrap_or_default() {
                own if own.starts_with('+') => fonts.0[usize::from(own.starts_with("+mn"))].clone(),
                family => family.into(),
            };
        }
    }

    pub fn lines(&self, spans: &[Span], width: f32, scale: f32, ruler: &mut Ruler) -> usize {
        // An average letter is half an em wide.
        let em = self.size * scale + self.tracking.max(0.0) * 2.0;
        ruler.lines(
            spans,
            &self.face,
            (width - self.margin - self.indent.max(0.0)) / em,
        )
    }

    /// With the space before and after it.
    pub fn height(&self, spans: &[Span], width: f32, scale: f32, ruler: &mut Ruler) -> f32 {
        let (lines, size) = (self.lines(spans, width, scale, ruler), self.size * scale);
        lines as f32 * self.line.points(size) + self.before.points(size) + self.after.points(size)
    }
}

/// For use in a new slide, which declares only the usual prefix.
fn copied(node: Node) -> String {
    match node
        .descendants()
        .filter(Node::is_element)
        .all(|it| prefix(it) == "a:")
    {
        true => source(node).into(),
        false => String::new(),
    }
}

/// What happens to a text that is too long for its box.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Overflows,
    /// With its present scale.
    Shrinks(f32),
    Grows,
}

#[derive(Clone)]
pub(super) struct Frame {
    pub area: Area,
    /// Left, top, right and bottom.
    pub insets: [f32; 4],
    pub fit: Fit,
    pub wraps: bool,
    pub is_vertical: bool,
    pub columns: usize,
    pub levels: [Level; 9],
}

impl Frame {
    pub fn new(fonts: &Fonts) -> Self {
        let level = Level {
            size: 18.0,
            face: Face {
                family: fonts.0[1].clone(),
                ..Face::default()
            },
            tracking: 0.0,
            margin: 0.0,
            indent: 0.0,
            line: Spacing::Lines(1.0),
            before: Spacing::Points(0.0),
            after: Spacing::Points(0.0),
            has_bullet: false,
            letters: Default::default(),
            bullet: Default::default(),
        };
        Self {
            area: Area::default(),
            insets: [7.2, 3.6, 7.2, 3.6],
            fit: Fit::Overflows,
            wraps: true,
            is_vertical: false,
            columns: 1,
            levels: std::array::from_fn(|_| level.clone()),
        }
    }

    /// From a list of styles by level.
    pub fn styled(mut self, list: Option<Node>, fonts: &Fonts) -> Self {
        for node in list.into_iter().flat_map(elements) {
            let number = name(node)
                .strip_prefix("lvl")
                .and_then(|it| it.strip_suffix("pPr")?.parse::<usize>().ok());
            if let Some(level) = number.and_then(|it| self.levels.get_mut(it.checked_sub(1)?)) {
                level.apply(node, fonts);
            }
        }
        self
    }

    pub fn under(mut self, shape: Node, fonts: &Fonts) -> Self {
        self.area = at(shape, &["spPr", "xfrm"])
            .and_then(Area::of)
            .unwrap_or(self.area);
        if let Some(body) = at(shape, &["txBody", "bodyPr"]) {
            for (inset, key) in self.insets.iter_mut().zip(["lIns", "tIns", "rIns", "bIns"]) {
                *inset = length(body, key).unwrap_or(*inset);
            }
            self.wraps = attribute(body, "wrap").map_or(self.wraps, |it| it != "none");
            self.is_vertical = attribute(body, "vert").map_or(self.is_vertical, |it| it != "horz");
            self.columns = attribute(body, "numCol")
                .and_then(|it| it.parse().ok())
                .unwrap_or(self.columns)
                .max(1);
            for it in elements(body) {
                match name(it) {
                    "noAutofit" => self.fit = Fit::Overflows,
                    "normAutofit" => {
                        self.fit =
                            Fit::Shrinks(share(it, "fontScale").unwrap_or(1.0).clamp(0.01, 1.0))
                    }
                    "spAutoFit" => self.fit = Fit::Grows,
                    _ => {}
                }
            }
        }
        self.styled(at(shape, &["txBody", "lstStyle"]), fonts)
    }

    /// What the insets take of the width and of the height.
    pub fn padding(&self) -> (f32, f32) {
        (
            self.insets[0] + self.insets[2],
            self.insets[1] + self.insets[3],
        )
    }

    /// The look of a new paragraph: its level's, with room for the marker that it has or has not.
    pub fn look(&self, paragraph: &Paragraph) -> Level {
        let inherited = &self.levels[paragraph.level.min(8)];
        let mut level = inherited.clone();
        let mut start = (level.margin + level.indent.min(0.0)).max(0.0);
        if !level.has_bullet {
            start = start.max(self.levels[0].size * paragraph.level as f32);
        }
        let hang = match paragraph.role {
            Role::Bullet if level.has_bullet && level.indent < 0.0 => return level,
            Role::Plain | Role::Heading | Role::Close => 0.0,
            Role::Bullet | Role::Indented if level.indent < 0.0 => -level.indent,
            Role::Bullet | Role::Indented => level.size,
            Role::Number(number) => {
                (level.size * if number < 100 { 1.7 } else { 2.9 }).max(-level.indent)
            }
        };
        level.margin = start + hang;
        level.indent = if paragraph.role == Role::Indented {
            0.0
        } else {
            -hang
        };
        if paragraph.role == Role::Close {
            level.before = Spacing::Points(0.0);
        }
        level
    }

    /// How far its text may shrink: by two fifths at most, and not below `least` points.
    pub fn least_scale(&self, least: f32) -> f32 {
        (least / self.levels[0].size).clamp(0.6, 0.9)
    }
}
