//! A page's elements as paragraphs and lists.

use std::mem::take;

use dom_query::NodeRef;

use super::{
    elements, mathml,
    styles::{APART, DISPLAY, GROUND, PLACE, RED, STRUCK, is_hidden},
};
use crate::{
    notation::{Look, Mark, Place, Runs, colour, rgb},
    prose::{Blocks, Prose, numbering::spelled},
};

pub(super) fn text(node: &NodeRef, prose: &mut Prose) -> String {
    let mut flow = Flow::new(prose);
    flow.children(node, Look::default());
    flow.end()
}

pub(super) struct Flow<'p> {
    pub prose: &'p mut Prose,
    blocks: Blocks,
    line: Runs,
    /// It has been said that what follows is hidden.
    is_in_hidden: bool,
}

impl<'p> Flow<'p> {
    fn new(prose: &'p mut Prose) -> Self {
        Self {
            prose,
            blocks: Blocks::default(),
            line: Runs::default(),
            is_in_hidden: false,
        }
    }

    /// For a part that is put together by itself.
    pub fn inner(&mut self) -> Flow<'_> {
        Flow {
            is_in_hidden: self.is_in_hidden,
            ..Flow::new(self.prose)
        }
    }

    pub fn end(mut self) -> String {
        self.end_paragraph();
        self.blocks.text
    }

    pub fn end_paragraph(&mut self) {
        let text = self.prose.text(take(&mut self.line));
        self.blocks.push(text.replace(" \n", "\n").trim());
    }

    pub fn block(&mut self, text: &str) {
        self.end_paragraph();
        self.blocks.push(text);
    }

    /// Its content by itself.
    pub fn apart(&mut self, node: &NodeRef, look: Look) -> String {
        let mut flow = self.inner();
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

    pub fn element(&mut self, node: &NodeRef, outer: Look, stands_apart: bool) {
        let name = node.node_name().unwrap_or_default();
        if !is_hidden(node) || &*name == "math" {
            return self.shown(node, &name, outer, stands_apart);
        }
        // A tab or a folded answer can be opened. A key for sorting would spoil the figure beside it.
        let is_whole = is_block(&name) || &*name == "tbody";
        if is_whole && !self.prose.is_bare && !node.text().trim().is_empty() {
            if self.is_in_hidden {
                return self.shown(node, &name, outer, false);
            }
            self.block("[Hidden text:]");
            self.is_in_hidden = true;
            self.shown(node, &name, outer, false);
            self.is_in_hidden = false;
            self.block("[End of hidden text]");
        } else if let Some(math) = node.descendants_it().find(|it| it.has_name("math")) {
            self.shown(&math, "math", outer, false);
        }
    }

    fn shown(&mut self, node: &NodeRef, name: &str, outer: Look, stands_apart: bool) {
        let (mut look, display) = (look_of(node, name, outer), node.attr(DISPLAY));
        // Cents are often lifted without being a superscript.
        let follows_digit = self.line.last_char().is_some_and(|it| it.is_ascii_digit());
        if follows_digit && is_cents(node) {
            look.place = Place::Raised;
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
                let all = about().map(String::from).into_iter().chain(texts);
                let all = all.collect::<Vec<_>>().join(" ");
                if !all.trim().is_empty() {
                    self.marker("Picture", &all);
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
            _ if is_block(name)
                && display.as_deref() != Some("inline")
                && look.place == outer.place
                || node.attr("role").as_deref() == Some("row") =>
            {
                self.end_paragraph();
                self.children(node, look);
                self.end_paragraph();
            }
            _ => {
                let is_box = matches!(display.as_deref(), Some("block" | "apart"));
                let is_apart = stands_apart
                    || is_box
                    || matches!(name, "button" | "label")
                    || node.has_attr(APART)
                    || follows_digit && is_another_figure(node);
                let gap = if is_apart && look.place == outer.place {
                    " "
                } else {
                    ""
                };
                self.words(gap, outer);
                self.children(node, look);
                if !node.next_element_sibling().is_some_and(|it| is_cents(&it)) {
                    self.words(gap, outer);
                }
            }
        }
    }

    fn marker(&mut self, kind: &str, about: &str) {
        self.line.plain(&self.prose.marker(kind, about));
    }

    /// The content of an element that is written between marks, unless it holds whole paragraphs.
    fn within_line(&mut self, node: &NodeRef, look: Look) -> Result<Runs, String> {
        let mut flow = self.inner();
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
            let mut flow = self.inner();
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
}

fn is_block(name: &str) -> bool {
    const BLOCKS: &str = "p div td tr li section article main header footer nav aside dl dt dd figure figcaption form \
        fieldset legend address details summary dialog center th caption table ul ol pre blockquote h1 h2 h3 h4 h5 h6";
    !matches!(name, "a" | "span") && BLOCKS.split(' ').any(|it| it == name)
}

/// What counts visits, or only takes up room.
fn is_tiny(node: &NodeRef) -> bool {
    let is_small = |key| matches!(node.attr(key).as_deref(), Some("0" | "1"));
    is_small("width") || is_small("height")
}

fn is_reference(raised: &NodeRef) -> bool {
    raised.text().trim().starts_with('[') || raised.descendants_it().any(|it| it.has_name("a"))
}

fn is_cents(node: &NodeRef) -> bool {
    if node.attr(PLACE).as_deref() != Some("high") {
        return false;
    }
    let text = node.text();
    (1..=3).contains(&text.trim().len()) && text.trim().bytes().all(|it| it.is_ascii_digit())
}

/// Digits that meet are one number if they are styled alike. A linked sheet may part the others.
fn is_another_figure(node: &NodeRef) -> bool {
    let classes = node
        .class()
        .zip(node.prev_sibling().and_then(|it| it.class()));
    classes.is_some_and(|(own, other)| own != other)
        && node.text().starts_with(|it: char| it.is_ascii_digit())
}

pub(super) fn look_of(node: &NodeRef, name: &str, outer: Look) -> Look {
    let by_tag = matches!(name, "s" | "strike" | "del");
    let place = match (node.attr(PLACE).as_deref(), name) {
        _ if is_block(name) => outer.place,
        (Some("raised"), _) | (_, "sup") => Place::Raised,
        (Some("lowered"), _) | (_, "sub") => Place::Lowered,
        _ => outer.place,
    };
    Look {
        is_struck: outer.is_struck || by_tag || node.attr(STRUCK).as_deref() == Some("yes"),
        place,
        mark: match name {
            "mark" => Some(Mark::Highlighted("yellow")),
            "u" => Some(Mark::Underlined),
            "span" | "font" if let Some(colour) = ground(node).and_then(colour) => {
                Some(Mark::Highlighted(colour))
            }
            // A site's own red is on its links and headings too.
            _ if node.attr(RED).is_some_and(|by| {
                let is_chosen = &*by == "own" && !matches!(name, "a" | "h1" | "h2" | "h3" | "body");
                is_chosen || !node.text().contains(char::is_alphabetic)
            }) =>
            {
                Some(Mark::Red)
            }
            _ => outer.mark,
        },
        ..outer
    }
}

pub(super) fn ground(node: &NodeRef) -> Option<[u8; 3]> {
    rgb(&node.attr(GROUND)?)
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
    let mut runs = Runs::default();
    verbatim(block, Look::default(), &mut runs);
    let text = runs.text();
    let fence = if text.contains("```") { "````" } else { "```" };
    match text.trim_end() {
        "" => String::new(),
        text => format!("{fence}{}\n{text}\n{fence}", language.unwrap_or_default()),
    }
}

fn verbatim(parent: &NodeRef, look: Look, runs: &mut Runs) {
    for node in parent.children_it(false) {
        match node.node_name().as_deref() {
            None if node.is_text() => runs.push(&node.text(), look),
            Some("br") => runs.plain("\n"),
            Some(name) if !is_hidden(&node) => verbatim(&node, look_of(&node, name, look), runs),
            _ => {}
        }
    }
}
