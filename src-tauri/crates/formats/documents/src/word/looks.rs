//! What the reader makes of a paragraph or a run, for an edit that must find what it showed.

use roxmltree::Node;

use super::{fields, lists, styles::Styles};
use crate::{nodes::name, prose::numbering::Numbering};

pub struct WordLooks {
    styles: Styles,
    numbering: Numbering,
}

impl WordLooks {
    /// From the roots of these parts.
    pub fn new(styles: Option<Node>, numbering: Option<Node>) -> Self {
        Self {
            styles: styles.map(Styles::new).unwrap_or_default(),
            numbering: numbering.map(lists::numbering).unwrap_or_default(),
        }
    }

    /// Its level, from 0.
    pub fn heading(&self, paragraph: Node) -> Option<usize> {
        (self.styles.paragraph(paragraph).outline).filter(|level| *level < 9)
    }

    /// Counts the paragraphs that it is given, and gives each one's depth and label in its list.
    pub fn labels(&self) -> impl FnMut(Node) -> Option<(usize, String)> {
        let mut numbering = self.numbering.clone();
        move |paragraph| {
            let style = self.styles.paragraph(paragraph);
            let depth = style.depth.unwrap_or(0);
            Some((depth, numbering.label(&style.list?, depth)?))
        }
    }

    /// What a `t` or a symbol in this run shows, unless it is hidden.
    pub fn shown(&self, node: Node, run: Node, paragraph: Node) -> Option<String> {
        let style = self.styles.run(run, &self.styles.paragraph(paragraph));
        let text = node.text().unwrap_or_default();
        (style.is_hidden != Some(true)).then(|| match name(node) {
            "t" => fields::symbol(style.symbol_font().unwrap_or_default(), text),
            _ => fields::sign(node),
        })
    }
}
