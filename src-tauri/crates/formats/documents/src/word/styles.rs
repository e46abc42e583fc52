//! What its styles make of a paragraph or a run: a heading, an item of a list, struck text.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{
    nodes::{at, attribute, children, name, setting, switch},
    notation::{Look, Mark, Place, rgb},
    prose::symbols,
};

#[derive(Default)]
pub(super) struct Styles(HashMap<String, (Style, Option<String>)>);

/// What is absent comes from the style below.
#[derive(Default, Clone)]
pub(super) struct Style {
    /// From 0 for the highest heading. 9 is body text.
    pub outline: Option<usize>,
    pub list: Option<String>,
    pub depth: Option<usize>,
    pub is_hidden: Option<bool>,
    is_struck: Option<bool>,
    is_struck_twice: Option<bool>,
    place: Option<Place>,
    /// Only a run's own. That of a style is the document's design.
    mark: Option<Mark>,
    /// Empty for a font of letters.
    symbol_font: Option<String>,
}

impl Style {
    fn of(node: Node) -> Self {
        let number = |path| setting(node, path)?.parse().ok();
        let place = match setting(node, &["rPr", "vertAlign"]) {
            Some("superscript") => Some(Place::Raised),
            Some("subscript") => Some(Place::Lowered),
            Some(_) => Some(Place::OnLine),
            None => None,
        };
        // In half points. Less only evens out a line.
        let moved = setting(node, &["rPr", "position"]).and_then(|it| it.parse::<i32>().ok());
        let font = at(node, &["rPr", "rFonts"]).and_then(|fonts| attribute(fonts, "ascii"));
        let symbol_font = |font: &str| symbols::is_symbol_font(font).then(|| font.into());
        Self {
            mark: (name(node) == "r").then(|| mark(node)).flatten(),
            outline: number(&["pPr", "outlineLvl"]),
            list: setting(node, &["pPr", "numPr", "numId"]).map(String::from),
            depth: number(&["pPr", "numPr", "ilvl"]),
            is_hidden: switch(node, &["rPr", "vanish"]),
            is_struck: switch(node, &["rPr", "strike"]),
            is_struck_twice: switch(node, &["rPr", "dstrike"]),
            place: moved
                .filter(|it| it.unsigned_abs() >= 4)
                .map(|it| Place::lifted_by(it.into()))
                .or(place),
            symbol_font: font.map(|font| symbol_font(font).unwrap_or_default()),
        }
    }

    fn over(self, below: &Self) -> Self {
        Self {
            outline: self.outline.or(below.outline),
            list: self.list.or_else(|| below.list.clone()),
            depth: self.depth.or(below.depth),
            is_hidden: self.is_hidden.or(below.is_hidden),
            is_struck: self.is_struck.or(below.is_struck),
            is_struck_twice: self.is_struck_twice.or(below.is_struck_twice),
            place: self.place.or(below.place),
            mark: self.mark,
            symbol_font: self.symbol_font.or_else(|| below.symbol_font.clone()),
        }
    }

    pub fn look(&self) -> Look {
        Look {
            is_struck: self.is_struck == Some(true) || self.is_struck_twice == Some(true),
            place: self.place.unwrap_or_default(),
            mark: self.mark,
            is_hidden: false,
        }
    }

    pub fn symbol_font(&self) -> Option<&str> {
        self.symbol_font.as_deref().filter(|font| !font.is_empty())
    }
}

fn mark(run: Node) -> Option<Mark> {
    let shade = at(run, &["rPr", "shd"]).and_then(|it| attribute(it, "fill"));
    let ground = setting(run, &["rPr", "highlight"]).or(shade);
    let is_underlined = setting(run, &["rPr", "u"]).is_some_and(|it| it != "none");
    Mark::of(
        ground.and_then(rgb),
        setting(run, &["rPr", "color"]).and_then(rgb),
        is_underlined,
    )
}

impl Styles {
    pub fn new(root: Node) -> Self {
        let entry = |node| {
            let mut style = Style::of(node);
            // The names of built-in styles are English in every language; their ids are not.
            let name = setting(node, &["name"]).unwrap_or_default().to_lowercase();
            let level = name.strip_prefix("heading ").and_then(|it| it.parse().ok());
            let level: Option<usize> = level.or((name == "title").then_some(1));
            style.outline = level.map(|level| level.saturating_sub(1)).or(style.outline);
            let parent = setting(node, &["basedOn"]).map(String::from);
            Some((attribute(node, "styleId")?.to_owned(), (style, parent)))
        };
        Self(children(root, "style").filter_map(entry).collect())
    }

    pub fn paragraph(&self, node: Node) -> Style {
        self.based_on(Style::of(node), setting(node, &["pPr", "pStyle"]))
    }

    pub fn run(&self, node: Node, paragraph: &Style) -> Style {
        let own = self.based_on(Style::of(node), setting(node, &["rPr", "rStyle"]));
        own.over(paragraph)
    }

    fn based_on<'a>(&'a self, mut style: Style, mut id: Option<&'a str>) -> Style {
        // Styles can be based on each other in a ring.
        for _ in 0..16 {
            let Some((below, parent)) = id.and_then(|id| self.0.get(id)) else {
                break;
            };
            (style, id) = (style.over(below), parent.as_deref());
        }
        style
    }
}
