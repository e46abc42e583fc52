//! Paragraphs and tables.

use std::{collections::HashMap, mem::take};

use roxmltree::Node;

use super::{
    fields::{self, Field},
    styles::Styles,
};
use crate::{
    drawing::Related,
    nodes::{at, attribute, child, inside, name, setting, switch},
    notation::{Runs, rgb},
    prose::{Blocks, Grid, Prose, numbering::Numbering, symbols},
};

pub(super) struct Reader<'p> {
    pub prose: &'p mut Prose,
    pub styles: Styles,
    pub numbering: Numbering,
    /// Of the part that is being read.
    pub related: Related,
    /// Footnotes, endnotes and comments that the text has yet to refer to, by their kind and id.
    pub notes: HashMap<(String, String), String>,
    /// The text boxes of the paragraph that is being read.
    pub boxes: Vec<String>,
    /// The innermost last. One may go on over many paragraphs.
    pub fields: Vec<Field>,
    /// The text of paragraphs whose end was deleted, so that they run on into the next.
    carried: String,
}

impl<'p> Reader<'p> {
    pub fn new(prose: &'p mut Prose) -> Self {
        Self {
            prose,
            styles: Styles::default(),
            numbering: Numbering::default(),
            related: Related::default(),
            notes: HashMap::new(),
            boxes: Vec::new(),
            fields: Vec::new(),
            carried: String::new(),
        }
    }

    pub fn blocks(&mut self, parent: Node) -> String {
        // A text box or a note is a story of its own, whatever field it lies in.
        let outer = take(&mut self.fields);
        let mut blocks = Blocks::default();
        let tags = ["p", "tbl", "altChunk", "oMathPara", "hdr", "ftr"];
        for node in inside(parent, &tags) {
            match name(node) {
                "p" => self.paragraph(node, &mut blocks),
                "tbl" => blocks.push(&self.table(node)),
                "oMathPara" => blocks.push(&crate::prose::equation::text(node)),
                "altChunk" => blocks.push(&self.prose.marker("Embedded document", "see below")),
                _ => self.margin(node),
            }
        }
        self.fields = outer;
        blocks.text
    }

    /// A page's header or footer.
    pub fn margin(&mut self, node: Node) {
        let kind = match name(node) {
            "hdr" => "Page header",
            _ => "Page footer",
        };
        let text = self.blocks(node);
        self.prose.close_with(kind, &text);
    }

    fn paragraph(&mut self, node: Node, blocks: &mut Blocks) {
        let (outer_boxes, carried) = (take(&mut self.boxes), take(&mut self.carried));
        let (style, mut line) = (self.styles.paragraph(node), Runs::default());
        self.inline(node, &style, &mut line);
        let line = self.end_line(line);
        let text = carried + &self.prose.text(line);
        let boxes = std::mem::replace(&mut self.boxes, outer_boxes);
        let is_deleted = ["del", "moveFrom"]
            .iter()
            .any(|it| at(node, &["pPr", "rPr", it]).is_some());
        self.prose.has_tracked_changes |= is_deleted;
        let next = || {
            node.next_siblings()
                .skip(1)
                .find(|it| ["p", "tbl", "sdt"].contains(&name(*it)))
        };
        if is_deleted && next().is_some_and(|it| name(it) == "p") {
            self.carried = text;
            return boxes.iter().for_each(|text| blocks.push(text));
        }
        let control = control_around(node);
        let filled = control.and_then(|it| fields::control(it, text.trim(), self.prose));
        let text = filled.as_deref().unwrap_or(text.trim());

        let depth = style.depth.unwrap_or(0);
        let list = style.list.filter(|_| !(is_deleted && text.is_empty()));
        // Word's older XML holds the label itself.
        let given = at(node, &["pPr", "listPr"]).and_then(given_label);
        let label = given.or_else(|| self.numbering.label(&list?, depth));
        match (style.outline.filter(|level| *level < 9), label) {
            _ if self.prose.is_bare => blocks.push(text),
            (Some(level), label) => blocks.heading(level, label, text),
            // In a table, a number is often all that its cell holds.
            (None, Some(label)) if text.is_empty() && label != "-" => blocks.push(&label),
            (None, Some(label)) => blocks.item(depth.min(8), &label, text),
            (None, None) => blocks.push(text),
        }
        boxes.iter().for_each(|text| blocks.push(text));
        if let Some(section) = at(node, &["pPr", "sectPr"]) {
            self.blocks(section);
        }
    }

    fn table(&mut self, table: Node) -> String {
        let mut grid = Grid::default();
        for row in inside(table, &["tr"]) {
            if at(row, &["trPr", "del"]).is_some() {
                self.prose.has_tracked_changes = true;
                continue;
            }
            let count = |node, path| setting(node, path)?.parse::<usize>().ok();
            grid.row(switch(row, &["trPr", "hidden"]) == Some(true));
            if let Some(skipped @ 1..) = count(row, &["trPr", "gridBefore"]) {
                grid.cell(String::new(), skipped, 1);
            }
            for cell in inside(row, &["tc"]) {
                let columns = count(cell, &["tcPr", "gridSpan"]).unwrap_or(1);
                let merge = at(cell, &["tcPr", "vMerge"]).or(at(cell, &["tcPr", "vmerge"]));
                let goes_on = merge.is_some_and(|it| setting(it, &[]) != Some("restart"));
                match self.blocks(cell) {
                    text if goes_on && text.is_empty() => grid.continue_above(columns),
                    text => {
                        grid.cell(text, columns, 1);
                        grid.fill(
                            at(cell, &["tcPr", "shd"]).and_then(|it| rgb(attribute(it, "fill")?)),
                        );
                    }
                }
            }
        }
        self.prose.table(grid)
    }
}

/// The content control whose whole content is this paragraph, or the cell that it fills.
fn control_around<'a, 'x>(paragraph: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    let parent = paragraph.parent()?;
    let content = match name(parent) {
        "tc" => parent.parent()?,
        _ => parent,
    };
    let is_alone = || {
        let is_other = |it: Node| ["p", "tbl", "sdt", "tc"].contains(&name(it));
        let is_only = |it: Node| {
            let mut others = it.prev_siblings().skip(1).chain(it.next_siblings().skip(1));
            !others.any(is_other)
        };
        is_only(paragraph) && (content == parent || is_only(parent))
    };
    (name(content) == "sdtContent" && is_alone()).then(|| content.parent())?
}

fn given_label(list: Node) -> Option<String> {
    let label = Some(setting(list, &["t"])?.trim()).filter(|it| !it.is_empty())?;
    let font = child(list, "font").and_then(|font| setting(font, &[]));
    let font = font.unwrap_or_default();
    let is_bullet =
        symbols::is_symbol_font(font) || label == "o" || !label.contains(char::is_alphanumeric);
    Some(match is_bullet {
        true => symbols::bullet(font, label),
        false => label.into(),
    })
}
