//! The styles of an OpenDocument file that change its meaning, and its lists' numbers.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{
    nodes::{attribute, child, elements, name, number},
    notation::{Look, Mark, Place, rgb},
    prose::{
        numbering::{LEVELS, Level, List, Numbering},
        symbols,
    },
};

/// The list that numbers the headings.
pub(super) const OUTLINE: &str = "";

#[derive(Default)]
pub(super) struct Styles<'a> {
    /// By family and name.
    styles: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
    pub numbering: Numbering,
}

#[derive(Default, Clone, Copy)]
pub(super) struct Style<'a> {
    pub look: Look,
    pub symbol_font: Option<&'a str>,
}

impl<'a> Styles<'a> {
    /// Those of a later part replace those with the same name.
    pub fn add(&mut self, part: Node<'a, 'a>) {
        let groups = elements(part).filter(|it| matches!(name(*it), "styles" | "automatic-styles"));
        for node in groups.flat_map(elements) {
            let value = |key| attribute(node, key).unwrap_or_default();
            match name(node) {
                "style" => drop(self.styles.insert((value("family"), value("name")), node)),
                "list-style" => self.add_list(value("name"), node),
                "outline-style" => self.add_list(OUTLINE, node),
                _ => {}
            }
        }
    }

    /// Its own `key`, or that of a style that it is based on. `group` is the element that holds it.
    pub fn property(
        &self,
        family: &str,
        node: Node,
        group: &'static str,
        key: &str,
    ) -> Option<&'a str> {
        let mut name = attribute(node, "style-name")?;
        // Styles can be based on each other in a ring.
        for _ in 0..16 {
            let style = *self.styles.get(&(family, name))?;
            let found = child(style, group).and_then(|it| attribute(it, key));
            if let Some(value) = found.or(attribute(style, key)) {
                return Some(value);
            }
            name = attribute(style, "parent-style-name")?;
        }
        None
    }

    pub fn of(&self, family: &str, node: Node, outer: Style<'a>) -> Style<'a> {
        let property = |key| self.property(family, node, "text-properties", key);
        let place = property("text-position").map(|it| match it.split_whitespace().next() {
            Some("super") => Place::Raised,
            Some("sub") => Place::Lowered,
            lift => Place::lifted_by(
                lift.and_then(|it| it.trim_end_matches('%').parse().ok())
                    .unwrap_or(0.0),
            ),
        });
        let is_none = |key| property(key).map(|it| it == "none");
        // A font's second face has a digit after its name.
        let font = property("font-name").map(|it| if it == "Symbol1" { "Symbol" } else { it });
        Style {
            look: Look {
                is_struck: is_none("text-line-through-style")
                    .map_or(outer.look.is_struck, |it| !it),
                place: place.unwrap_or(outer.look.place),
                is_hidden: is_none("display").unwrap_or(outer.look.is_hidden),
                mark: Mark::of(
                    property("background-color").and_then(rgb),
                    property("color").and_then(rgb),
                    is_none("text-underline-style") == Some(false),
                )
                .filter(|it| family == "text" || matches!(it, Mark::Highlighted(_)))
                .or(outer.look.mark),
            },
            symbol_font: font.map_or(outer.symbol_font, |it| {
                symbols::is_symbol_font(it).then_some(it)
            }),
        }
    }

    fn add_list(&mut self, id: &str, style: Node) {
        let mut levels: [Level; LEVELS] = Default::default();
        for node in elements(style) {
            if let Some(depth @ 1..=LEVELS) = number(node, "level") {
                levels[depth - 1] = level(node, depth);
            }
        }
        let definition = id.to_owned();
        self.numbering
            .lists
            .insert(id.into(), List { definition, levels });
    }
}

/// `depth` counts from 1.
fn level(node: Node, depth: usize) -> Level {
    let value = |key| attribute(node, key).unwrap_or_default();
    let format = match (name(node), value("num-format")) {
        ("list-level-style-bullet" | "list-level-style-image", _) => "bullet",
        (_, "") => "none",
        (_, "a") => "lowerLetter",
        (_, "A") => "upperLetter",
        (_, "i") => "lowerRoman",
        (_, "I") => "upperRoman",
        _ => "decimal",
    };
    let shown = number(node, "display-levels").unwrap_or(1).clamp(1, depth);
    let places: Vec<String> = (depth + 1 - shown..=depth)
        .map(|at| format!("%{at}"))
        .collect();
    let font = child(node, "text-properties")
        .and_then(|it| attribute(it, "font-name").or(attribute(it, "font-family")));
    Level {
        pattern: match (format, attribute(node, "num-list-format")) {
            ("bullet", _) => symbols::bullet(font.unwrap_or_default(), value("bullet-char")),
            // "%1%(%2%)"
            (_, Some(whole)) => (1..=LEVELS).fold(whole.into(), |it: String, at| {
                it.replace(&format!("%{at}%"), &format!("%{at}"))
            }),
            ("none", None) => format!("{}{}", value("num-prefix"), value("num-suffix")),
            _ => format!(
                "{}{}{}",
                value("num-prefix"),
                places.join("."),
                value("num-suffix")
            ),
        },
        format: format.into(),
        start: number(node, "start-value").unwrap_or(1),
        ..Level::default()
    }
}
