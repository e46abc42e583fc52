//! The definitions of a Word file's lists.

use roxmltree::Node;

use crate::{
    nodes::{at, attribute, child, children, number, setting, switch},
    prose::{
        numbering::{LEVELS, Level, List, Numbering},
        symbols,
    },
};

pub(super) fn numbering(root: Node) -> Numbering {
    let depth = |node| number(node, "ilvl").filter(|at| *at < LEVELS);
    let list = |node| {
        let id = setting(node, &["abstractNumId"])?;
        let definitions = || children(root, "abstractNum");
        let mut definition =
            definitions().find(|it| attribute(*it, "abstractNumId") == Some(id))?;
        if let Some(style) = setting(definition, &["numStyleLink"]) {
            definition = definitions().find(|it| setting(*it, &["styleLink"]) == Some(style))?;
        }
        let mut levels: [Level; LEVELS] = Default::default();
        for node in children(definition, "lvl") {
            if let Some(depth) = depth(node) {
                levels[depth] = level(node);
            }
        }
        for change in children(node, "lvlOverride") {
            let changed: &mut Level = &mut levels[depth(change)?];
            *changed = child(change, "lvl").map_or(changed.clone(), level);
            changed.restart = setting(change, &["startOverride"]).and_then(|it| it.parse().ok());
        }
        let definition = attribute(definition, "abstractNumId")?.to_owned();
        let list = List { definition, levels };
        Some((attribute(node, "numId")?.to_owned(), list))
    };
    let mut numbering = Numbering::default();
    numbering.lists = children(root, "num").filter_map(list).collect();
    numbering
}

fn level(node: Node) -> Level {
    let text = |tag| setting(node, &[tag]);
    let format = text("numFmt").unwrap_or("decimal");
    let pattern = text("lvlText").unwrap_or_default();
    let font = at(node, &["rPr", "rFonts"]).and_then(|fonts| attribute(fonts, "ascii"));
    Level {
        format: format.into(),
        pattern: match format {
            "bullet" => symbols::bullet(font.unwrap_or_default(), pattern),
            _ => pattern.into(),
        },
        start: text("start").and_then(|it| it.parse().ok()).unwrap_or(0),
        restart: None,
        is_legal: switch(node, &["isLgl"]) == Some(true),
    }
}
