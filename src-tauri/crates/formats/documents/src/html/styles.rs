//! The few styles that change a page's meaning, put on its elements as attributes.
//!
//! A linked sheet may be out of reach, so the usual names of classes stand in for it.

use dom_query::{Document, NodeRef};

use super::{Linked, css::Sheets, unread};
use crate::{
    notation::{Mark, rgb},
    prose::symbols,
};

pub(super) const STRUCK: &str = "data-struck";
pub(super) const PLACE: &str = "data-place";
pub(super) const DISPLAY: &str = "data-display";
/// It does not touch the text beside it.
pub(super) const APART: &str = "data-apart";
/// Its letters are red: "own" if the element itself says so, and "yes" if a sheet does.
pub(super) const RED: &str = "data-red";
/// The colour behind it, as six digits. Only a table's parts get it from a sheet.
pub(super) const GROUND: &str = "data-ground";
const VISIBLE: &str = "data-visible";
const FONT: &str = "data-font";
pub(super) const BEFORE: &str = "data-before";
pub(super) const AFTER: &str = "data-after";

/// An attribute to set, and its value.
pub(super) type Marks = Vec<(&'static str, String)>;

pub(super) fn apply(document: &Document, linked: &Linked) {
    let root = document.root();
    let all: Vec<NodeRef> = root.descendants_it().filter(NodeRef::is_element).collect();
    let (sheets, mut has_symbols) = (Sheets::of(document, &all, linked), false);
    for &node in &all {
        let mut marks = usual(&node);
        marks.extend(sheets.marks(&node));
        marks.retain(|it| it.0 != GROUND || node.has_name("td") || node.has_name("tr"));
        marks.extend(own(&node));
        has_symbols |= marks.iter().any(|it| it.0 == FONT && !it.1.is_empty());
        for (mark, value) in marks.iter().filter(|it| it.0 != FONT || has_symbols) {
            node.set_attr(mark, value);
        }
        if has_symbols {
            show_symbols(&node);
        }
        if marks.iter().any(|it| it.0 == BEFORE || it.0 == AFTER) {
            add_signs(&node);
        }
    }
    if linked.note().is_some() {
        all.iter().for_each(unread::part_figures);
    }
    if linked.may_strike() {
        unread::mark_odd_figures(&all);
    }
}

/// What the element itself says, as where someone coloured a word in a mail.
fn own(node: &NodeRef) -> Marks {
    let old = [("color", "color"), ("bgcolor", "background")].into_iter();
    let old = old.filter_map(|(key, property)| Some(format!("{property}:{}", node.attr(key)?)));
    let styles = old.chain(node.attr("style").map(String::from));
    let marks = styles.flat_map(|it| declared(&it));
    marks
        .map(|it| if it.0 == RED { (RED, "own".into()) } else { it })
        .collect()
}

/// A colour as a style gives it.
fn colour(value: &str) -> Option<[u8; 3]> {
    if let Some(parts) = value.strip_prefix("rgb(") {
        let mut parts = parts
            .split([',', ' ', ')'])
            .filter_map(|it| it.parse().ok());
        return Some([parts.next()?, parts.next()?, parts.next()?]);
    }
    match value.split(' ').next()?.trim_start_matches("light") {
        "lime" => rgb("green"),
        "aqua" => rgb("cyan"),
        "orange" => rgb("FFA500"),
        "pink" => rgb("FFC0CB"),
        "white" | "transparent" | "none" => rgb("FFFFFF"),
        short if short.len() == 4 && short.starts_with('#') => rgb(&String::from_iter(
            short.chars().skip(1).flat_map(|it| [it, it]),
        )),
        other => rgb(other),
    }
}

pub(super) fn is_hidden(node: &NodeRef) -> bool {
    node.attr(DISPLAY).as_deref() == Some("none") || node.attr(VISIBLE).as_deref() == Some("no")
}

/// What holds unless a style says otherwise.
fn usual(node: &NodeRef) -> Marks {
    let classes = node.class().unwrap_or_default().to_ascii_lowercase();
    // One such as `hover:line-through` holds only at times.
    let classes = || {
        classes
            .split_ascii_whitespace()
            .filter(|it| !it.contains(':'))
    };
    let ends_in =
        |endings: &[&str]| classes().any(|it| endings.iter().any(|end| it.ends_with(end)));
    let struck = [
        "line-through",
        "linethrough",
        "strikethrough",
        "strike-through",
        "-strike",
        "strikeout",
    ];
    let cents = ["fraction", "cents", "decimal", "decimals", "pence", "minor"];
    let is_cell = node
        .attr("role")
        .is_some_and(|it| it.ends_with("cell") || it.ends_with("header"));
    let marks = [
        (
            ends_in(&struck) || classes().any(|it| it == "strike"),
            STRUCK,
            "yes",
        ),
        (ends_in(&cents), PLACE, "high"),
        (
            is_cell || ends_in(&["sr-only", "visually-hidden", "offscreen"]),
            APART,
            "yes",
        ),
        (node.has_attr("hidden"), DISPLAY, "none"),
    ];
    let marks = marks
        .into_iter()
        .filter(|it| it.0)
        .map(|it| (it.1, it.2.into()));
    let face = node.attr("face").map(|it| (FONT, symbol_font(&it).into()));
    marks.chain(face).collect()
}

/// Empty for a font of letters.
fn symbol_font(family: &str) -> &str {
    let first = family.split(',').next().unwrap_or_default();
    let first = first.trim_matches([' ', '"', '\'']);
    if symbols::is_symbol_font(first) {
        first
    } else {
        ""
    }
}

/// Mail from Outlook has "J" in Wingdings for a smile, and "m" in Symbol for micro.
fn show_symbols(node: &NodeRef) {
    let font = node.attr(FONT).or_else(|| node.parent()?.attr(FONT));
    let Some(font) = font.filter(|it| !it.is_empty()) else {
        return;
    };
    node.set_attr(FONT, &font);
    for text in node.children().iter().filter(|it| it.is_text()) {
        text.set_text(symbols::shown(&font, &text.text()));
    }
}

/// A minus or a currency that a style writes beside a figure, or a tick in an empty element.
fn add_signs(node: &NodeRef) {
    let text = node.text();
    let is_figure = text.len() < 40 && text.contains(|it: char| it.is_ascii_digit());
    let sign = |key| {
        let sign = node
            .attr(key)
            .filter(|it| is_figure || it.contains(['✓', '✔', '✗', '✘']))?;
        Some(node.tree.new_text(sign))
    };
    if let Some(sign) = sign(BEFORE) {
        node.prepend_child(&sign);
    }
    if let Some(sign) = sign(AFTER) {
        node.append_child(&sign);
    }
}

pub(super) fn declared(style: &str) -> Marks {
    let mark = |declaration: &str| {
        let declaration = declaration.to_ascii_lowercase();
        let (property, value) = declaration.split_once(':')?;
        let value = value.trim().trim_end_matches("!important").trim_end();
        let (mark, value) = match (property.trim(), value) {
            ("text-decoration" | "text-decoration-line", _) if value.contains("line-through") => {
                (STRUCK, "yes")
            }
            ("text-decoration" | "text-decoration-line", _) => (STRUCK, "no"),
            ("vertical-align", "super") => (PLACE, "raised"),
            ("vertical-align", "sub") => (PLACE, "lowered"),
            ("vertical-align", "top" | "text-top") => (PLACE, "high"),
            ("top", _) if value.starts_with('-') => (PLACE, "high"),
            ("display", "none") => (DISPLAY, "none"),
            ("display", "inline" | "contents") => (DISPLAY, "inline"),
            ("display", "flex" | "inline-flex" | "grid" | "inline-grid") => (DISPLAY, "apart"),
            ("display", _) => (DISPLAY, "block"),
            ("visibility", "hidden" | "collapse") => (VISIBLE, "no"),
            ("visibility", "visible") => (VISIBLE, "yes"),
            ("float", "left" | "right") | ("position", "absolute") => (APART, "yes"),
            ("color", _) => (RED, colour(value).and_then(Mark::of_ink).map(|_| "yes")?),
            ("background" | "background-color", _) => {
                let [red, green, blue] = colour(value)?;
                return Some((GROUND, format!("{red:02X}{green:02X}{blue:02X}")));
            }
            ("font-family", _) => (FONT, symbol_font(value)),
            ("list-style-type" | "list-style", "lower-alpha" | "lower-latin") => ("type", "a"),
            ("list-style-type" | "list-style", "upper-alpha" | "upper-latin") => ("type", "A"),
            ("list-style-type" | "list-style", "lower-roman") => ("type", "i"),
            ("list-style-type" | "list-style", "upper-roman") => ("type", "I"),
            _ => return None,
        };
        Some((mark, value.into()))
    };
    style.split(';').filter_map(mark).collect()
}
