//! What a paragraph's style makes of it: a heading, or an item of a list.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::{attribute, children, setting};

#[derive(Default)]
pub(super) struct Styles(HashMap<String, Role>);

#[derive(Default, Clone)]
pub(super) struct Role {
    /// From 0 for the highest heading. 9 is body text.
    pub outline: Option<usize>,
    pub list: Option<String>,
    pub depth: Option<usize>,
    parent: Option<String>,
}

impl Role {
    fn of(node: Node, parent: &[&'static str]) -> Self {
        let number = |path| setting(node, path)?.parse().ok();
        Self {
            outline: number(&["pPr", "outlineLvl"]),
            list: setting(node, &["pPr", "numPr", "numId"]).map(String::from),
            depth: number(&["pPr", "numPr", "ilvl"]),
            parent: setting(node, parent).map(String::from),
        }
    }
}

impl Styles {
    pub fn new(styles: &Document) -> Self {
        let style = |node| {
            let mut role = Role::of(node, &["basedOn"]);
            // The names of built-in styles are English in every language; their ids are not.
            let name = setting(node, &["name"]).unwrap_or_default().to_lowercase();
            let level = name
                .strip_prefix("heading ")
                .and_then(|level| level.parse().ok());
            let level: Option<usize> = level.or((name == "title").then_some(1));
            role.outline = level.map(|level| level.saturating_sub(1)).or(role.outline);
            Some((attribute(node, "styleId")?.to_owned(), role))
        };
        Self(
            children(styles.root_element(), "style")
                .filter_map(style)
                .collect(),
        )
    }

    pub fn role(&self, paragraph: Node) -> Role {
        let mut role = Role::of(paragraph, &["pPr", "pStyle"]);
        // Styles can be based on each other in a ring.
        for _ in 0..16 {
            let Some(parent) = role.parent.and_then(|id| self.0.get(&id)).cloned() else {
                role.parent = None;
                break;
            };
            role = Role {
                outline: role.outline.or(parent.outline),
                list: role.list.or(parent.list),
                depth: role.depth.or(parent.depth),
                parent: parent.parent,
            };
        }
        role
    }
}
