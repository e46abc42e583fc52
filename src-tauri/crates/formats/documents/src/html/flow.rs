//! A page's elements as paragraphs, lists and tables.

use std::mem::take;

use dom_query::NodeRef;

use super::{
    elements, mathml,
    styles::{DISPLAY, PLACE, STRUCK},
};
use crate::{
    notation::{Look, Place, Runs},
    prose::{Blocks, Grid, Prose, numbering::spelled},
};

pub(super) fn text(node: &NodeRef, prose: &mut Prose) -> String {
    let mut flow = Flow::new(prose);
    flow.children(node, Look::default());
    flow.end()
}

struct Flow<'p> {
    prose: &'p mut Prose,
    blocks: Blocks,
    line: Runs,
}

impl<'p> Flow<'p> {
    fn new(prose: &'p mut Prose) -> Self {
        Self {
            prose,
            blocks: Blocks::default(),
            line: Runs::default(),
        }
    }

    fn end(mut self) -> String {
        self.end_paragraph();
        self.blocks.text
    }

    fn end_paragraph(&mut self) {
        let text = take(&mut self.line).text();
        self.blocks.push(text.replace(" \n", "\n").trim());
    }

    fn block(&mut self, text: &str) {
        self.end_paragraph();
        self.blocks.push(text);
    }

    /// Its content by itself.
    fn apart(&mut self, node: &NodeRef, look: Look) -> String {
        let mut flow = Flow::new(self.prose);
        flow.children(node, look);
        flow.end()
    }

    /// With each run of white space as one space.
    fn words(&mut self, text: &str, look: Look) {
        let mut follows_space = matches!(self.line.last_char(), Some(' ' | '\n'));
        let mut words = String::with_capacity(text.len());
        for letter in text.chars().filter(|it| *it != '\u{AD}') {
            let is_space = letter.is_ascii_whitespace();
            if !(is_space && follows_space) {
                words.push(if is_space { ' ' } else { letter });
            }
            follows_space = is_space;
        }
        self.line.push(&words, look);
    }

    fn children(&mut self, parent: &NodeRef, look: Look) {
        let sets_apart = parent.attr(DISPLAY).as_deref() == Some("apart");
        for node in parent.children_it(false) {
            if node.is_text() {
                self.words(&node.text(), look);
            } else if node.is_element() {
                self.element(&node, look, sets_apart);
            }
        }
    }

    fn element(&mut self, node: &NodeRef, outer: Look, stands_apart: bool) {
        let name = node.node_name().unwrap_or_default();
        let name = &*name;
        let (look, display) = (look_of(node, name, outer), node.attr(DISPLAY));
        if display.as_deref() == Some("none") && name != "math" {
            // A tab or a folded answer can be opened. A key for sorting would spoil the figure beside it.
            let math = node.descendants_it().find(|it| it.has_name("math"));
            match math {
                _ if is_block(name) && !self.prose.is_bare && !node.text().trim().is_empty() => {
                    node.remove_attr(DISPLAY);
                    self.block("[Hidden text:]");
                    self.element(node, outer, false);
                    node.set_attr(DISPLAY, "none");
                    return self.block("[End of hidden text]");
                }
                Some(math) => return self.element(&math, look, false),
                None => return,
            }
        }
        let about = || {
            ["alt", "aria-label", "title"]
                .into_iter()
                .find_map(|it| node.attr(it))
        };
        match name {
            "br" => self.line.plain("\n"),
            "hr" => self.block("---"),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if !self.prose.is_bare => {
                let text = self.apart(node, look).replace("\n\n", " ");
                self.end_paragraph();
                self.blocks
                    .heading(usize::from(name.as_bytes()[1] - b'1'), None, &text);
            }
            "ul" | "ol" | "menu" => self.list(node, look),
            "table" => self.table(node, look),
            "blockquote" => {
                let text = self.apart(node, look);
                let lines: Vec<String> = text.lines().map(|it| format!("> {it}")).collect();
                self.block(&lines.join("\n"));
            }
            "pre" if !self.prose.is_bare => self.block(&code(node)),
            "math" => self.line.push(&mathml::text(node), look),
            // An empty description says that it is only an ornament.
            "img" if about().is_some_and(|it| it.trim().is_empty()) || is_tiny(node) => {}
            "img" => {
                let source = node.attr("src").filter(|it| !it.starts_with("data:"));
                let parts = [about(), source].into_iter().flatten().map(String::from);
                self.marker("Picture", &parts.collect::<Vec<_>>().join(", "));
            }
            // One without words is an icon.
            "svg" => {
                let texts = node.descendants_it().filter(NodeRef::is_nonempty_text);
                let texts: Vec<String> = texts.map(|it| it.text().into()).collect();
                if let Some(about) = about()
                    .map(String::from)
                    .or((!texts.is_empty()).then(|| texts.join(" ")))
                {
                    self.marker("Picture", &about);
                }
            }
            "canvas" => self.marker("Picture", &about().unwrap_or_default()),
            "iframe" | "frame" | "object" | "embed" | "video" | "audio" if !is_tiny(node) => {
                let source = node.attr("src").or(node.attr("data")).or_else(about);
                self.marker("Embedded object", &source.unwrap_or_default());
            }
            "iframe" | "select" | "title" => {}
            "span" if node.has_attr("data-field") => {
                let field = self
                    .prose
                    .field(&node.attr_or("data-field", ""), &node.text());
                self.line.plain(&field);
            }
            // A mark of a note is no part of a value.
            "sup" if self.prose.is_bare && is_reference(node) => {}
            "a" if node.has_attr("href") => self.link(node, look),
            "b" | "strong" => self.between("**", node, look),
            "i" | "em" => self.between("*", node, look),
            "code" | "kbd" => self.between("`", node, look),
            _ if is_block(name) && display.as_deref() != Some("inline") => {
                self.end_paragraph();
                self.children(node, look);
                self.end_paragraph();
            }
            _ => {
                let is_box = matches!(display.as_deref(), Some("block" | "apart"));
                let is_apart = stands_apart || is_box || name == "button" || name == "label";
                let gap = if is_apart && look.place == outer.place {
                    " "
                } else {
                    ""
                };
                self.words(gap, outer);
                self.children(node, look);
                self.words(gap, outer);
            }
        }
    }

    fn marker(&mut self, kind: &str, about: &str) {
        self.line.plain(&self.prose.marker(kind, about));
    }

    /// The content of an element that is written between marks, unless it holds whole paragraphs.
    fn within_line(&mut self, node: &NodeRef, look: Look) -> Result<Runs, String> {
        let mut flow = Flow::new(self.prose);
        flow.children(node, look);
        match flow.blocks.text.is_empty() {
            true => Ok(flow.line),
            false => Err(flow.end()),
        }
    }

    fn between(&mut self, mark: &str, node: &NodeRef, look: Look) {
        // Marks in the middle of a word or a figure would split it.
        let follows_word = self.line.last_char().is_some_and(char::is_alphanumeric);
        if self.prose.is_bare || follows_word || look != Look::default() {
            return self.children(node, look);
        }
        match self.within_line(node, look).map(|line| line.text()) {
            Ok(text) if text.trim().is_empty() || text.contains('\n') => self.line.plain(&text),
            Ok(text) => {
                let marked = format!("{mark}{}{mark}", text.trim());
                self.words(&text.replacen(text.trim(), &marked, 1), look);
            }
            Err(blocks) => self.block(&blocks),
        }
    }

    fn link(&mut self, node: &NodeRef, look: Look) {
        let address = node.attr_or("href", "");
        let is_elsewhere = !["#", "javascript:", "data:"]
            .iter()
            .any(|it| address.starts_with(it));
        let address = if is_elsewhere { address.trim() } else { "" };
        match self.within_line(node, look) {
            Ok(words) => self.prose.link(&mut self.line, words, address),
            Err(blocks) if address.is_empty() || self.prose.is_bare => self.block(&blocks),
            Err(blocks) if blocks.contains('\n') => self.block(&format!("{blocks}\n({address})")),
            Err(line) => {
                let (marks, words) =
                    line.split_at(line.len() - line.trim_start_matches(['#', ' ']).len());
                self.block(&format!("{marks}[{words}]({address})"));
            }
        }
    }

    fn list(&mut self, list: &NodeRef, look: Look) {
        self.end_paragraph();
        let number = |node: &NodeRef, key| node.attr(key)?.trim().parse::<usize>().ok();
        let format = match &*list.attr_or("type", "") {
            "a" => "lowerLetter",
            "A" => "upperLetter",
            "i" => "lowerRoman",
            "I" => "upperRoman",
            _ => "decimal",
        };
        let is_reversed = list.has_attr("reversed");
        let first = if is_reversed {
            elements(list).count()
        } else {
            1
        };
        let (mut next, mut items) = (number(list, "start").unwrap_or(first), Blocks::default());
        for node in list.children_it(false) {
            let mut flow = Flow::new(self.prose);
            match node.is_text() {
                true => flow.words(&node.text(), look),
                false if node.is_element() => flow.element(&node, look, false),
                false => {}
            }
            let text = flow.end().replace("\n\n", "\n").replace('\n', "\n   ");
            if !node.has_name("li") {
                items.item(0, "  ", &text);
            } else if list.has_name("ol") {
                let count = number(&node, "value").unwrap_or(next);
                next = count.saturating_add_signed(if is_reversed { -1 } else { 1 });
                items.item(0, &format!("{}.", spelled(count, format)), &text);
            } else {
                items.item(0, "-", &text);
            }
        }
        self.blocks.push(&items.text);
    }

    /// Short cells that stand side by side stay on one line, as the rows of a receipt must.
    fn layout(&mut self, table: &NodeRef, look: Look) {
        for part in elements(table) {
            if part.has_name("caption") {
                self.element(&part, look, false);
                continue;
            }
            for row in elements(&part) {
                let look = look_of(&row, "tr", look);
                let text = |cell| {
                    let mut flow = Flow::new(self.prose);
                    flow.element(&cell, look, false);
                    flow.end()
                };
                let texts: Vec<String> =
                    cells(&row).map(text).filter(|it| !it.is_empty()).collect();
                let is_short = |text: &String| text.lines().count() <= 5 && !text.contains('|');
                match texts.len() > 1 && texts.iter().all(is_short) {
                    true => self.block(&texts.join(" | ").replace("\n\n", " ").replace('\n', " ")),
                    false => self.block(&texts.join("\n\n")),
                }
            }
        }
    }

    fn table(&mut self, table: &NodeRef, look: Look) {
        self.end_paragraph();
        if is_layout(table) {
            return self.layout(table, look);
        }
        let mut parts: Vec<NodeRef> = elements(table).collect();
        parts.sort_by_key(|part| (!part.has_name("thead"), part.has_name("tfoot")));
        let mut grid = Grid::default();
        for part in parts {
            if part.has_name("caption") {
                let caption = self.apart(&part, look);
                self.blocks.push(&caption);
            }
            for row in elements(&part).filter(|it| it.has_name("tr")) {
                grid.row(is_hidden(&row) || is_hidden(&part));
                let look = look_of(&row, "tr", look);
                for cell in cells(&row) {
                    let span = |key| cell.attr(key).and_then(|it| it.trim().parse().ok());
                    let mut text = self.apart(&cell, look_of(&cell, "td", look));
                    // An icon may be the whole value: a tick, or a flag.
                    if text.is_empty() {
                        text = cell
                            .descendants_it()
                            .find_map(|it| it.attr("alt"))
                            .unwrap_or_default()
                            .into();
                    }
                    let rows = span("rowspan").map(|it| if it == 0 { usize::MAX } else { it });
                    grid.cell(text, span("colspan").unwrap_or(1), rows.unwrap_or(1));
                }
            }
            grid.end_spans();
        }
        self.blocks.push(&self.prose.table(grid));
    }
}

fn cells<'a>(row: &NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> + use<'a> {
    elements(row).filter(|it| it.has_name("td") || it.has_name("th"))
}

fn is_hidden(node: &NodeRef) -> bool {
    node.has_attr("hidden") || node.attr(DISPLAY).as_deref() == Some("none")
}

/// Mail and old pages are arranged with tables.
fn is_layout(table: &NodeRef) -> bool {
    let rows = || elements(table).flat_map(|part| elements(&part));
    let has_header = rows()
        .flat_map(|row| cells(&row))
        .any(|it| it.has_name("th"));
    let is_one_cell = || rows().flat_map(|row| cells(&row)).nth(1).is_none();
    // Some write the rows of an invoice in one that claims to be only for show.
    let is_for_show = || {
        table.attr("role").as_deref() == Some("presentation")
            && rows().all(|row| cells(&row).nth(1).is_none())
    };
    let holds_table = || table.descendants_it().any(|it| it.has_name("table"));
    !has_header && (is_one_cell() || is_for_show() || holds_table())
}

fn is_block(name: &str) -> bool {
    matches!(
        name,
        "p" | "div"
            | "section"
            | "article"
            | "main"
            | "header"
            | "footer"
            | "nav"
            | "aside"
            | "li"
            | "dl"
            | "dt"
            | "dd"
            | "figure"
            | "figcaption"
            | "form"
            | "fieldset"
            | "legend"
            | "address"
            | "details"
            | "summary"
            | "dialog"
            | "center"
            | "tr"
            | "td"
            | "th"
            | "caption"
            | "table"
            | "ul"
            | "ol"
            | "pre"
            | "blockquote"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
    )
}

/// What counts visits, or only takes up room.
fn is_tiny(node: &NodeRef) -> bool {
    let is_small = |key| matches!(node.attr(key).as_deref(), Some("0" | "1"));
    is_small("width") || is_small("height")
}

fn is_reference(raised: &NodeRef) -> bool {
    raised.text().trim().starts_with('[') || raised.descendants_it().any(|it| it.has_name("a"))
}

fn look_of(node: &NodeRef, name: &str, outer: Look) -> Look {
    let by_tag = matches!(name, "s" | "strike" | "del");
    // Cents are often lifted without being a superscript.
    let is_cents = || {
        let text = node.text();
        (1..=3).contains(&text.trim().len()) && text.trim().bytes().all(|it| it.is_ascii_digit())
    };
    let place = match (node.attr(PLACE).as_deref(), name) {
        _ if is_block(name) => outer.place,
        (Some("raised"), _) | (_, "sup") => Place::Raised,
        (Some("lowered"), _) | (_, "sub") => Place::Lowered,
        (Some("high"), _) if is_cents() => Place::Raised,
        _ => outer.place,
    };
    Look {
        is_struck: outer.is_struck || by_tag || node.attr(STRUCK).as_deref() == Some("yes"),
        place,
        ..outer
    }
}

fn code(block: &NodeRef) -> String {
    let classes = [*block]
        .into_iter()
        .chain(elements(block))
        .filter_map(|it| it.class());
    let language = classes.into_iter().find_map(|classes| {
        let mut names = classes.split_whitespace();
        names.find_map(|it| it.strip_prefix("language-").map(String::from))
    });
    let mut text = String::new();
    for node in block.descendants_it() {
        if node.is_text() {
            text += &node.text();
        } else if node.has_name("br") {
            text.push('\n');
        }
    }
    let fence = if text.contains("```") { "````" } else { "```" };
    match text.trim_end() {
        "" => String::new(),
        text => format!("{fence}{}\n{text}\n{fence}", language.unwrap_or_default()),
    }
}
