//! Paragraphs, lists, tables and frames.

use std::{collections::HashMap, mem::take};

use roxmltree::Node;

use super::{
    objects,
    styles::{OUTLINE, Style, Styles},
};
use crate::{
    nodes::{all, attribute, child, children, elements, inside, name, number, words},
    notation::{Runs, rgb, tick},
    prose::{Blocks, Grid, Placed, Prose, arranged, symbols},
};

/// How often a row or a cell can be repeated. Beyond that they are empty ones that fill the page.
const REPEATS: usize = 1000;

pub(super) struct Reader<'a> {
    pub prose: &'a mut Prose,
    pub styles: Styles<'a>,
    /// By folder.
    objects: HashMap<String, String>,
    /// Those of forms, by id.
    controls: HashMap<&'a str, Node<'a, 'a>>,
    /// The text boxes of the paragraph that is being read.
    boxes: Vec<String>,
    /// By a list's id, the number that it ended with.
    list_ends: HashMap<&'a str, usize>,
}

/// Where a paragraph lies.
#[derive(Default, Clone, Copy)]
struct Item<'a> {
    list: &'a str,
    /// How many lists are around it.
    depth: usize,
    is_first: bool,
}

impl<'a> Reader<'a> {
    pub fn new(prose: &'a mut Prose, objects: HashMap<String, String>, body: Node<'a, 'a>) -> Self {
        let controls = all(body, "forms").flat_map(|forms| forms.descendants());
        Self {
            prose,
            styles: Styles::default(),
            objects,
            controls: controls
                .filter_map(|it| Some((attribute(it, "id")?, it)))
                .collect(),
            boxes: Vec::new(),
            list_ends: HashMap::new(),
        }
    }

    pub fn blocks(&mut self, parent: Node<'a, 'a>) -> String {
        let mut blocks = Blocks::default();
        self.write(parent, Item::default(), &mut blocks);
        blocks.text
    }

    pub fn slide(&mut self, page: Node<'a, 'a>) -> String {
        let mut shapes: Vec<Node> = elements(page).collect();
        let is_title = |shape: Node| attribute(shape, "class") == Some("title");
        shapes.sort_by_key(|it| !is_title(*it));
        let placed = |shape: Node<'a, 'a>| Placed {
            text: match name(shape) {
                "notes" | "forms" => String::new(),
                "annotation" => self.comment(shape),
                "g" | "a" => self.slide(shape),
                _ => self.shape(shape),
            },
            frame: frame(shape).filter(|_| !is_title(shape) && name(shape) != "annotation"),
        };
        arranged(shapes.into_iter().map(placed).collect())
    }

    fn write(&mut self, parent: Node<'a, 'a>, mut item: Item<'a>, blocks: &mut Blocks) {
        for node in elements(parent) {
            match name(node) {
                "p" | "h" => self.paragraph(node, item, blocks),
                "list" => self.list(node, item, blocks),
                "table" => blocks.push(&self.table(node)),
                "tracked-changes" => {
                    self.prose.has_tracked_changes |= elements(node).next().is_some()
                }
                "annotation" => blocks.push(&self.comment(node)),
                "section" if attribute(node, "display") == Some("none") => {
                    let text = self.blocks(node);
                    blocks.push(&self.prose.marker("Hidden text", &text));
                }
                "notes" | "forms" | "soft-page-break" => continue,
                tag if tag.ends_with("-source") => {}
                "frame" | "control" | "custom-shape" => blocks.push(&self.shape(node)),
                _ => self.write(node, item, blocks),
            }
            item.is_first = false;
        }
    }

    fn list(&mut self, node: Node<'a, 'a>, outer: Item<'a>, blocks: &mut Blocks) {
        let (list, depth) = (
            attribute(node, "style-name").unwrap_or(outer.list),
            outer.depth,
        );
        let continued = attribute(node, "continue-list");
        let goes_on = attribute(node, "continue-numbering") == Some("true") || continued.is_some();
        let next = continued
            .and_then(|id| self.list_ends.get(id))
            .map(|it| it.saturating_add(1));
        // A list that opens with a deeper one has no item of its own to take the number.
        let has_own_item = elements(node).any(|it| child(it, "p").or(child(it, "h")).is_some());
        if depth == 0 && !list.is_empty() && (!goes_on || next.is_some() && has_own_item) {
            self.styles.numbering.restart(list, 0, next);
        }
        for entry in elements(node) {
            if let Some(start) = number(entry, "start-value") {
                self.styles.numbering.restart(list, depth, Some(start));
            }
            let is_first = name(entry) == "list-item";
            self.write(
                entry,
                Item {
                    list,
                    depth: depth + 1,
                    is_first,
                },
                blocks,
            );
        }
        if let Some(end) = self.styles.numbering.count(list).filter(|_| depth == 0) {
            let ids = [attribute(node, "id"), continued].into_iter().flatten();
            self.list_ends.extend(ids.map(|id| (id, end)));
        }
    }

    fn paragraph(&mut self, node: Node<'a, 'a>, item: Item<'a>, blocks: &mut Blocks) {
        let outer_boxes = take(&mut self.boxes);
        let mut line = Runs::default();
        self.inline(
            node,
            self.styles.of("paragraph", node, Style::default()),
            &mut line,
        );
        let (text, boxes) = (
            self.prose.text(line),
            std::mem::replace(&mut self.boxes, outer_boxes),
        );
        let level = (name(node) == "h")
            .then(|| number(node, "outline-level").unwrap_or(1).saturating_sub(1));
        let own_list = self
            .styles
            .property("paragraph", node, "", "list-style-name");
        let depth = item.depth.saturating_sub(1);
        let label = match level {
            _ if item.is_first => {
                let list = Some(item.list).filter(|it| !it.is_empty()).or(own_list);
                self.styles.numbering.label(list.unwrap_or(OUTLINE), depth)
            }
            Some(level)
                if own_list.is_none() && attribute(node, "is-list-header") != Some("true") =>
            {
                self.styles.numbering.label(OUTLINE, level)
            }
            _ => None,
        };
        match (level, label) {
            _ if self.prose.is_bare => blocks.push(text.trim()),
            (Some(level), label) => blocks.heading(level, label, text.trim()),
            (None, Some(label)) => blocks.item(depth, &label, text.trim()),
            (None, None) => blocks.push(text.trim()),
        }
        boxes.iter().for_each(|text| blocks.push(text));
    }

    fn inline(&mut self, parent: Node<'a, 'a>, style: Style<'a>, line: &mut Runs) {
        for node in parent.children() {
            let value = |key| attribute(node, key).unwrap_or_default();
            match name(node) {
                _ if node.is_text() => {
                    let text = collapsed(node.text().unwrap_or_default());
                    match style.symbol_font {
                        _ if style.look.is_hidden && self.prose.is_bare => {}
                        Some(font) => line.push(&symbols::shown(font, &text), style.look),
                        None => line.push(&text, style.look),
                    }
                }
                "s" => line.push(
                    &" ".repeat(number(node, "c").unwrap_or(1).min(8)),
                    style.look,
                ),
                "tab" | "tab-stop" => line.plain("\t"),
                "line-break" => line.plain("\n"),
                "span" => self.inline(node, self.styles.of("text", node, style), line),
                "a" => {
                    let mut words = Runs::default();
                    self.inline(node, style, &mut words);
                    let address = Some(value("href")).filter(|it| !it.starts_with('#'));
                    self.prose.link(line, words, address.unwrap_or_default());
                }
                "note" => {
                    let text = child(node, "note-body").map(|body| self.blocks(body));
                    let is_endnote = value("note-class") == "endnote";
                    line.plain(&self.prose.note(is_endnote, &text.unwrap_or_default()));
                }
                "annotation" => line.plain(&self.comment(node)),
                "fieldmark" => line.plain(&objects::fieldmark(node, self.prose)),
                "content-control" if value("checkbox") == "true" => {
                    line.plain(tick(value("checked") == "true"))
                }
                "content-control" if value("showing-place-holder") == "true" => {
                    line.plain(&self.prose.field(
                        value("alias"),
                        &self.prose.aside(format!("(empty) {}", words(node))),
                    ));
                }
                "content-control" if !value("alias").is_empty() => {
                    line.plain(&self.prose.field(value("alias"), &words(node)))
                }
                "hidden-text" if value("is-hidden") == "true" => {
                    line.plain(&self.prose.marker("Hidden text", &words(node)))
                }
                "ruby-text" | "script" | "title" | "desc" | "number" => {}
                "frame" | "control" if child(node, "text-box").is_none() => {
                    line.plain(&self.shape(node))
                }
                _ if node
                    .tag_name()
                    .namespace()
                    .is_some_and(|it| it.contains("drawing")) =>
                {
                    let text = self.shape(node);
                    self.boxes.push(text);
                }
                _ => self.inline(node, style, line),
            }
        }
    }

    fn comment(&mut self, node: Node<'a, 'a>) -> String {
        let (author, text) = (child(node, "creator").map(words), self.blocks(node));
        self.prose.comment(&author.unwrap_or_default(), &text)
    }

    pub fn shape(&mut self, node: Node<'a, 'a>) -> String {
        if name(node) == "control" {
            let control = attribute(node, "control").and_then(|id| self.controls.get(id));
            return control
                .map(|it| objects::control(*it, self.prose))
                .unwrap_or_default();
        }
        let about = children(node, "title")
            .chain(children(node, "desc"))
            .map(words);
        let about = about.collect::<Vec<_>>().join(" ");
        // Those after the first stand in for it in programs that cannot show it.
        let content = elements(node).next().filter(|_| name(node) == "frame");
        match content.map(|it| (name(it), it)) {
            _ if attribute(node, "class") == Some("page-number") => String::new(),
            Some(("image", _)) => self.prose.marker("Picture", &about),
            Some(("object", object)) => {
                let folder = attribute(object, "href").unwrap_or_default();
                let packed = self
                    .objects
                    .get(folder.trim_start_matches("./").trim_end_matches('/'));
                let inner = || {
                    elements(object).find_map(|it| {
                        crate::html::formula(&it.document().input_text()[it.range()])
                    })
                };
                (packed.cloned().or_else(inner))
                    .unwrap_or_else(|| self.prose.marker("Embedded object", &about))
            }
            Some(("object-ole" | "plugin" | "applet" | "floating-frame", _)) => {
                self.prose.marker("Embedded object", &about)
            }
            _ => match self.blocks(node) {
                text if attribute(node, "class") == Some("title") && !text.is_empty() => {
                    format!("# {}", text.replace("\n\n", " "))
                }
                text => text,
            },
        }
    }

    fn table(&mut self, table: Node<'a, 'a>) -> String {
        let mut grid = Grid::default();
        let repeats = |node, key| number(node, key).unwrap_or(1).min(REPEATS);
        for row in inside(table, &["table-row"]) {
            let cells: Vec<_> = children(row, "table-cell")
                .map(|cell| (cell, self.blocks(cell)))
                .collect();
            for _ in 0..repeats(row, "number-rows-repeated") {
                grid.row(attribute(row, "visibility").is_some_and(|it| it != "visible"));
                for (cell, text) in &cells {
                    let span = |key| number(*cell, key).unwrap_or(1);
                    for _ in 0..repeats(*cell, "number-columns-repeated") {
                        grid.cell(
                            text.clone(),
                            span("number-columns-spanned"),
                            span("number-rows-spanned"),
                        );
                        let ground =
                            |group, key| self.styles.property("table-cell", *cell, group, key);
                        let fill = ground("table-cell-properties", "background-color")
                            .or(ground("graphic-properties", "fill-color"));
                        grid.fill(fill.and_then(rgb));
                    }
                }
            }
        }
        self.prose.table(grid)
    }
}

/// That of a group is around all of its shapes.
fn frame(shape: Node) -> Option<[[f64; 2]; 2]> {
    let own = |shape: Node| {
        let length = |key| {
            let units = [("cm", 10.0), ("mm", 1.0), ("in", 25.4), ("pt", 25.4 / 72.0)];
            let text = attribute(shape, key)?;
            let mut lengths = units.iter().filter_map(|(unit, size)| {
                Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * size)
            });
            lengths.next()
        };
        let (left, top) = (length("x")?, length("y")?);
        Some([left, top, left + length("width")?, top + length("height")?])
    };
    let around = |a: [f64; 4], b: [f64; 4]| {
        [
            a[0].min(b[0]),
            a[1].min(b[1]),
            a[2].max(b[2]),
            a[3].max(b[3]),
        ]
    };
    let [left, top, right, bottom] =
        own(shape).or_else(|| shape.descendants().filter_map(own).reduce(around))?;
    Some([[left, top], [right - left, bottom - top]])
}

/// A run of white space in the XML is one space.
fn collapsed(text: &str) -> String {
    let mut letters: Vec<char> = text
        .chars()
        .map(|it| if it.is_ascii_whitespace() { ' ' } else { it })
        .collect();
    letters.dedup_by(|one, other| *one == ' ' && *other == ' ');
    letters.into_iter().collect()
}
