//! Word's elements as text: copies that carry no one's tracked changes, and new ones.

use deskhand_documents::nodes::{child, elements, name};
use roxmltree::Node;

use crate::patch::{escaped, source, tag};

/// What records a tracked change inside the properties of a run, a paragraph, a row or a cell.
pub(super) const REVISIONS: &str = "ins del moveFrom moveTo rPrChange pPrChange numberingChange \
    trPrChange tcPrChange tblPrExChange cellIns cellDel cellMerge";

/// `names` has spaces between them.
pub(super) fn is(node: Node, names: &str) -> bool {
    node.is_element() && names.split(' ').any(|it| it == name(node))
}

/// The nearest of these around it.
pub(super) fn around<'a, 'x>(node: Node<'a, 'x>, names: &str) -> Option<Node<'a, 'x>> {
    node.ancestors().skip(1).find(|it| is(*it, names))
}

/// The paragraph or table beside it, or the control that holds one.
pub(super) fn block_beside<'a, 'x>(node: Node<'a, 'x>, before: bool) -> Option<Node<'a, 'x>> {
    let others = match before {
        true => node.prev_siblings(),
        false => node.next_siblings(),
    };
    (others.skip(1)).find(|it| is(*it, "p tbl sdt customXml altChunk"))
}

pub(super) fn paragraph_beside<'a, 'x>(node: Node<'a, 'x>, before: bool) -> Option<Node<'a, 'x>> {
    block_beside(node, before).filter(|it| is(*it, "p"))
}

/// The outermost content control that holds nothing but this paragraph, row or table, or else itself.
pub(super) fn with_controls<'a, 'x>(node: Node<'a, 'x>) -> Node<'a, 'x> {
    let content = node.parent().filter(|it| is(*it, "sdtContent"));
    let is_alone = |it: &Node| elements(*it).filter(|it| is(*it, "p tr tbl sdt")).count() == 1;
    let control = content.filter(is_alone).and_then(|it| it.parent());
    control.map_or(node, with_controls)
}

/// A copy without tracked changes, and without the elements in `dropped`.
pub(super) fn plain_copy(node: Node, dropped: &str) -> String {
    let text = node.document().input_text();
    let (mut copy, mut done) = (String::new(), node.range().start);
    for inner in node.descendants() {
        if inner.range().start >= done && (is(inner, REVISIONS) || is(inner, dropped)) {
            copy += &text[done..inner.range().start];
            done = inner.range().end;
        }
    }
    copy + &text[done..node.range().end]
}

/// The properties for new text that looks like that of this run, paragraph mark or control.
pub(super) fn look_of(holder: Node, dropped: &str) -> String {
    child(holder, "rPr").map_or_else(String::new, |it| plain_copy(it, dropped))
}

/// A run's properties, with bold in the place that the schema has for it.
pub(super) fn bold(look: &str) -> String {
    let inner = look.split_once('>').map_or("", |it| it.1);
    let inner = inner.rsplit_once("</").map_or("", |it| it.0);
    let is_one_of = |tag: &str, names: [&str; 2]| {
        tag.trim_start()
            .split([':', ' ', '/', '>'])
            .take(3)
            .any(|it| names.contains(&it))
    };
    let others = inner
        .split_inclusive('>')
        .filter(|it| !is_one_of(it, ["b", "bCs"]));
    let (earlier, later): (String, String) =
        others.partition(|it| is_one_of(it, ["rStyle", "rFonts"]));
    format!("<w:rPr>{earlier}<w:b/><w:bCs/>{later}</w:rPr>")
}

pub(super) fn start_tag<'t>(node: Node<'_, 't>) -> &'t str {
    let (text, start) = (source(node), node.range().start);
    let end = node.first_child().map(|it| it.range().start - start);
    &text[..end.or(text.rfind("</")).unwrap_or(text.len())]
}

pub(super) fn end_tag(node: Node) -> String {
    format!("</{}>", tag(node))
}

pub(super) fn text_element(tag: &str, text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!(
            "<w:{tag} xml:space=\"preserve\">{}</w:{tag}>",
            escaped(text)
        ),
    }
}

/// What a run holds to show `text`.
pub(super) fn content(text: &str) -> String {
    let line = |line: &str| {
        let pieces = line.split('\t').map(|it| text_element("t", it));
        Vec::from_iter(pieces).join("<w:tab/>")
    };
    Vec::from_iter(text.split('\n').map(line)).join("<w:br/>")
}

pub(super) fn run(look: &str, text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!("<w:r>{look}{}</w:r>", content(text)),
    }
}

/// The runs before a field's result, and the one after it. `tag` is that of its code.
pub(super) fn field(tag: &str, code: &str) -> (String, String) {
    let mark = |kind| format!("<w:r><w:fldChar w:fldCharType=\"{kind}\"/></w:r>");
    let (begin, code) = (mark("begin"), text_element(tag, code));
    (
        format!("{begin}<w:r>{code}</w:r>{}", mark("separate")),
        mark("end"),
    )
}

/// A paragraph's properties, in the order that the schema has for them.
#[derive(Clone, Default)]
pub(super) struct Properties {
    pub base: String,
    /// Says that its mark was inserted or deleted.
    pub revisions: String,
    pub mark: String,
    pub section: String,
    pub change: String,
}

impl Properties {
    pub fn of(paragraph: Node) -> Self {
        let mut all = Self::default();
        for node in child(paragraph, "pPr").into_iter().flat_map(elements) {
            match name(node) {
                "sectPr" => all.section += source(node),
                "pPrChange" => all.change += source(node),
                "rPr" => {
                    for it in elements(node) {
                        match is(it, "ins del") {
                            true => all.revisions += source(it),
                            false => all.mark += source(it),
                        }
                    }
                }
                _ => all.base += source(node),
            }
        }
        all
    }

    /// For a new paragraph that looks like this one.
    pub fn like(paragraph: Node, dropped: &str) -> Self {
        let mut all = Self::default();
        for node in child(paragraph, "pPr").into_iter().flat_map(elements) {
            match name(node) {
                "sectPr" => {}
                "rPr" => all.mark = elements(node).map(|it| plain_copy(it, "")).collect(),
                _ => all.base += &plain_copy(node, dropped),
            }
        }
        all
    }

    pub fn xml(&self) -> String {
        let wrapped = |tag, xml: String| match xml.as_str() {
            "" => xml,
            _ => format!("<w:{tag}>{xml}</w:{tag}>"),
        };
        let mark = wrapped("rPr", format!("{}{}", self.revisions, self.mark));
        wrapped(
            "pPr",
            format!("{}{mark}{}{}", self.base, self.section, self.change),
        )
    }
}
