//! Paragraphs, tables and notes.

use std::collections::HashMap;

use roxmltree::Node;

use super::{attribute, child, name, numbering::Numbering, setting, styles::Styles};
use crate::package::Relation;

#[derive(Default)]
pub(super) struct Reader {
    pub styles: Styles,
    pub numbering: Numbering,
    /// Of the part that is being read.
    pub links: Vec<Relation>,
    pub has_tracked_changes: bool,
    /// The labels of the notes that the text refers to, by their kind and id.
    labels: HashMap<(String, String), String>,
    /// The text boxes of the paragraph that is being read.
    boxes: Vec<String>,
}

impl Reader {
    pub fn blocks(&mut self, parent: Node) -> String {
        let (mut text, mut in_list) = (String::new(), false);
        for node in inside(parent, &["p", "tbl", "altChunk"]) {
            let (block, is_item) = match name(node) {
                "p" => self.paragraph(node),
                "tbl" => (self.table(node), false),
                _ => ("[An embedded document, which was not read.]".into(), false),
            };
            if !block.is_empty() {
                if !text.is_empty() {
                    text += if in_list && is_item { "\n" } else { "\n\n" };
                }
                text += &block;
                in_list = is_item;
            }
        }
        text
    }

    /// Footnotes, endnotes or comments, in the order in which the text refers to them.
    pub fn notes(&mut self, part: Node) -> Vec<String> {
        let mut notes = Vec::new();
        for note in part.children() {
            let id = attribute(note, "id").unwrap_or_default();
            if let Some(label) = self.labels.get(&(name(note).into(), id.into())).cloned() {
                let author = attribute(note, "author").map(|author| format!("{author}: "));
                let text = format!(
                    "{label}: {}{}",
                    author.unwrap_or_default(),
                    self.blocks(note)
                );
                notes.push(((label.len(), label), text));
            }
        }
        notes.sort();
        notes.into_iter().map(|(_, text)| text).collect()
    }

    /// And whether it is an item of a list.
    fn paragraph(&mut self, node: Node) -> (String, bool) {
        let outer_boxes = std::mem::take(&mut self.boxes);
        let mut text = String::new();
        self.inline(node, &mut text);
        let boxes = std::mem::replace(&mut self.boxes, outer_boxes);
        let (role, text) = (self.styles.role(node), text.trim());
        let depth = role.depth.unwrap_or(0);
        let is_deleted =
            child(node, "pPr").is_some_and(|all| all.descendants().any(|it| name(it) == "del"));
        let list = role.list.filter(|_| !(is_deleted && text.is_empty()));
        let label = list.and_then(|list| self.numbering.label(&list, depth));
        let (line, is_item) = match (role.outline.filter(|level| *level < 9), label) {
            _ if text.is_empty() => (String::new(), false),
            (Some(level), label) => {
                let label = label.map(|label| label + " ").unwrap_or_default();
                (
                    format!("{} {label}{text}", "#".repeat(level.min(5) + 1)),
                    false,
                )
            }
            (None, Some(label)) => (format!("{}{label} {text}", "   ".repeat(depth)), true),
            (None, None) => (text.to_owned(), false),
        };
        let parts: Vec<String> = [line]
            .into_iter()
            .chain(boxes)
            .filter(|it| !it.is_empty())
            .collect();
        (parts.join("\n\n"), is_item)
    }

    fn inline(&mut self, parent: Node, text: &mut String) {
        for node in parent.children() {
            match name(node) {
                "t" => *text += node.text().unwrap_or_default(),
                "tab" | "ptab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                "sym" => text.push(symbol(node)),
                // A fallback repeats the choice before it.
                "pPr" | "rPr" | "sdtPr" | "Fallback" | "rt" => {}
                "del" | "moveFrom" => self.has_tracked_changes = true,
                "txbxContent" => {
                    let content = self.blocks(node);
                    self.boxes.push(content);
                }
                "docPr" if !parent.descendants().any(|it| name(it) == "txbxContent") => {
                    *text += &match attribute(node, "descr").filter(|words| !words.is_empty()) {
                        Some(words) => format!("[Picture: {words}]"),
                        None => "[Picture]".into(),
                    }
                }
                "footnoteReference" | "endnoteReference" | "commentReference" => {
                    *text += &self.refer(node)
                }
                "hyperlink" => *text += &self.link(node),
                // The parts of a formula: without marks, a half would read as 12.
                "num" | "den" | "sup" | "sub" | "rad" => {
                    *text += match name(node) {
                        "num" => "(",
                        "den" => "/(",
                        "sup" => "^(",
                        "sub" => "_(",
                        _ => "√(",
                    };
                    self.inline(node, text);
                    text.push(')');
                }
                other => {
                    self.has_tracked_changes |= other == "ins";
                    let is_raised = setting(node, &["rPr", "vertAlign"]) == Some("superscript");
                    let follows_digit = text.ends_with(|last: char| last.is_ascii_digit());
                    let raised = child(node, "t").and_then(|text| text.text()).unwrap_or("a");
                    if is_raised && follows_digit && !raised.starts_with(char::is_alphabetic) {
                        text.push('^');
                    }
                    self.inline(node, text);
                }
            }
        }
    }

    fn refer(&mut self, reference: Node) -> String {
        let kind = name(reference).trim_end_matches("Reference");
        let id = attribute(reference, "id").unwrap_or_default();
        let number = 1 + self
            .labels
            .keys()
            .filter(|(other, _)| other == kind)
            .count();
        let label = match kind {
            "footnote" => format!("[^{number}]"),
            _ => format!("[^{kind}{number}]"),
        };
        self.labels
            .entry((kind.into(), id.into()))
            .or_insert(label)
            .clone()
    }

    fn link(&mut self, node: Node) -> String {
        let mut words = String::new();
        self.inline(node, &mut words);
        match self
            .links
            .iter()
            .find(|link| Some(link.id.as_str()) == attribute(node, "id"))
        {
            Some(link) if link.target != words => format!("[{words}]({})", link.target),
            _ => words,
        }
    }

    fn table(&mut self, table: Node) -> String {
        let mut rows: Vec<Vec<String>> = Vec::new();
        for row in inside(table, &["tr"]) {
            if child(row, "trPr")
                .and_then(|all| child(all, "del"))
                .is_some()
            {
                self.has_tracked_changes = true;
                continue;
            }
            let count = |node, path| Some(setting(node, path)?.parse::<usize>().ok()?.min(64));
            let mut cells = vec![String::new(); count(row, &["trPr", "gridBefore"]).unwrap_or(0)];
            for cell in inside(row, &["tc"]) {
                let text = self.blocks(cell).replace('|', "\\|");
                cells.push(text.replace("\n\n", "<br>").replace('\n', "<br>"));
                // Later cells stay under their own headings.
                let span = count(cell, &["tcPr", "gridSpan"]).unwrap_or(1);
                cells.extend((1..span).map(|_| String::new()));
            }
            rows.push(cells);
        }
        let Some(width) = rows.iter().map(Vec::len).max() else {
            return String::new();
        };
        rows.insert(1, vec!["---".into(); width]);
        let line = |mut cells: Vec<String>| {
            cells.resize(width, String::new());
            format!("| {} |", cells.join(" | "))
        };
        rows.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// The outermost elements with these tags, through wrappers such as content controls.
fn inside<'a, 'x>(parent: Node<'a, 'x>, tags: &[&str]) -> Vec<Node<'a, 'x>> {
    let found = |node| match name(node) {
        tag if tags.contains(&tag) => vec![node],
        "Fallback" => Vec::new(),
        _ => inside(node, tags),
    };
    parent.children().flat_map(found).collect()
}

/// The signs of symbol fonts that change a meaning: ticks, boxes and comparisons.
fn symbol(node: Node) -> char {
    let code = attribute(node, "char").and_then(|code| u32::from_str_radix(code, 16).ok());
    match (attribute(node, "font"), code.map(|code| code & 0xFF)) {
        (Some("Wingdings"), Some(0xFC)) => '✓',
        (Some("Wingdings"), Some(0xFB)) => '✗',
        (Some("Wingdings"), Some(0xFD | 0x78)) => '☒',
        (Some("Wingdings"), Some(0xFE)) => '☑',
        (Some("Wingdings"), Some(0xA8 | 0x6F)) => '☐',
        (Some("Symbol"), Some(0x2D)) => '−',
        (Some("Symbol"), Some(0x6D)) => 'µ',
        (Some("Symbol"), Some(0xA3)) => '≤',
        (Some("Symbol"), Some(0xB0)) => '°',
        (Some("Symbol"), Some(0xB1)) => '±',
        (Some("Symbol"), Some(0xB3)) => '≥',
        (Some("Symbol"), Some(0xB4)) => '×',
        _ => (code.filter(|code| *code < 0xE000).and_then(char::from_u32))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
    }
}
