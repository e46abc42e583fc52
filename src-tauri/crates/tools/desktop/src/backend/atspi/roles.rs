//! AT-SPI's numbered roles and states, in the words of the outline.

use super::calls::{State, States};

/// What is worth asking a control of some role.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Says nothing, and holds nothing that does.
    Decoration,
    /// Holds other controls.
    Holder,
    /// Shows only a part of what it holds.
    Viewport,
    /// Can hold millions of items.
    Collection,
    Label,
    /// Text in a document, which may hold links and fields.
    Prose,
    /// Is acted on, and holds nothing of interest.
    Button,
    /// Is acted on, and may hold more.
    Item,
    Cell,
    Field,
    Number,
}

pub fn role(number: u32) -> (&'static str, Shape) {
    use Shape::*;
    match number {
        0 | 3 | 4 | 24 | 48 | 50 | 59 | 64 | 74 | 86 => ("", Decoration),
        1 | 29 | 81 | 116 => ("", Label),
        6 | 18 => ("canvas", Holder),
        73 | 85 => ("", Prose),
        83 => ("heading", Prose),
        2 | 101 | 102 => ("alert", Holder),
        9 | 16 | 19 | 22 => ("dialog", Holder),
        23 | 69 => ("window", Holder),
        34 => ("menubar", Holder),
        41 => ("menu", Holder),
        38 => ("tablist", Holder),
        54 => ("status", Holder),
        63 => ("toolbar", Holder),
        82 | 92..=96 => ("document", Viewport),
        90 => ("row", Holder),
        49 => ("group", Viewport),
        31 | 98 => ("list", Collection),
        30 => ("group", Collection),
        55 | 66 => ("table", Collection),
        65 => ("tree", Collection),
        27 => ("image", Label),
        43 | 129 => ("button", Button),
        62 => ("togglebutton", Button),
        7 => ("checkbox", Button),
        44 => ("radio", Button),
        130 => ("switch", Button),
        8 => ("menuitemcheckbox", Button),
        45 => ("menuitemradio", Button),
        10 | 57 => ("columnheader", Button),
        47 | 58 => ("rowheader", Button),
        13 | 26 => ("icon", Button),
        88 => ("link", Button),
        33 => ("menu", Item),
        35 => ("menuitem", Item),
        11 => ("combobox", Item),
        32 => ("listitem", Item),
        91 => ("treeitem", Item),
        37 => ("tab", Item),
        56 => ("cell", Cell),
        40 => ("password", Field),
        60 => ("terminal", Field),
        12 | 61 | 77 | 79 => ("textbox", Field),
        52 => ("spinbutton", Number),
        15 | 51 => ("slider", Number),
        42 | 103 => ("progressbar", Number),
        _ => ("group", Holder),
    }
}

pub fn words(role: &str, states: States) -> Vec<&'static str> {
    let has = |state| states.has(state);
    let is_menu = role.starts_with("menu");
    let all = [
        (
            "checked",
            has(State::Checked) || (role == "togglebutton" && has(State::Pressed)),
        ),
        (
            "mixed",
            has(State::Indeterminate) && matches!(role, "checkbox" | "togglebutton"),
        ),
        ("selected", has(State::Selected) && !is_menu),
        ("expanded", has(State::Expanded)),
        (
            "collapsed",
            has(State::Expandable) && !has(State::Expanded) && role != "combobox",
        ),
        ("disabled", !has(State::Enabled) && !has(State::Sensitive)),
        ("readonly", role == "textbox" && !has(State::Editable)),
        ("multiline", role == "textbox" && has(State::MultiLine)),
        ("focused", has(State::Focused) && !is_menu),
    ];
    all.into_iter()
        .filter_map(|(word, holds)| holds.then_some(word))
        .collect()
}
