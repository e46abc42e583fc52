//! Paragraphs as `doc_read` shows them, with tracked changes accepted, and where each letter lies.

use std::{mem::take, ops::Range};

use deskhand_documents::{
    WordLooks, field_arguments,
    nodes::{at, attribute, child, elements, name},
};
use roxmltree::Node;

use super::markup::{around, is, look_of, paragraph_beside};

pub(super) type Element<'a> = Node<'a, 'a>;

pub(super) struct Line<'a> {
    pub index: usize,
    pub story: usize,
    /// The paragraph whose mark ends it, and the first of those before it whose marks were deleted.
    pub node: Element<'a>,
    pub first: Element<'a>,
    pub text: String,
    pub atoms: Vec<Atom<'a>>,
    /// The inner ones first.
    pub wraps: Vec<Wrap<'a>>,
    pub heading: Option<usize>,
    /// Its depth in its list, and "4.2" or "-".
    pub label: Option<(usize, String)>,
    /// It repeats a text box for programs that cannot show the original.
    pub is_copy: bool,
}

/// One of a run's elements. A picture, a note's mark or hidden text has an empty range.
pub(super) struct Atom<'a> {
    pub node: Element<'a>,
    pub range: Range<usize>,
}

/// A link, a field or a content control around some of a line's text.
#[derive(Clone)]
pub(super) struct Wrap<'a> {
    pub kind: Kind,
    /// The element, or the mark that begins a field.
    pub node: Element<'a>,
    pub range: Range<usize>,
    /// What it starts and ends with, if that is in this line.
    pub first: Option<Element<'a>>,
    pub last: Option<Element<'a>>,
    /// The mark before a field's result.
    pub separator: Option<Element<'a>>,
    pub code: String,
    /// It is a part of another field's code.
    pub is_in_code: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Link,
    Control,
    /// A field of a form, for text.
    Typed,
    /// A field that repeats other text of the file, such as a table of contents.
    Echo,
    Calculated,
}

impl<'a> Line<'a> {
    /// Without the spaces at its ends.
    pub fn words(&self) -> Range<usize> {
        let end = self.text.trim_end().len();
        end - self.text.trim().len()..end
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The cell, text box, note or part that it lies in.
    pub fn holder(&self) -> Option<Element<'a>> {
        around(self.node, "tc txbxContent footnote endnote hdr ftr body")
    }

    pub fn atom_at(&self, offset: usize) -> Option<&Atom<'a>> {
        let passed = self.atoms.partition_point(|it| it.range.end <= offset);
        self.atoms.get(passed)
    }

    /// Those with text in `range`, and those without text that lie between them.
    pub fn atoms_in(&self, range: &Range<usize>) -> &[Atom<'a>] {
        let start = self.atoms.partition_point(|it| it.range.end <= range.start);
        let end = self.atoms.partition_point(|it| it.range.start < range.end);
        &self.atoms[start..end.max(start)]
    }

    pub fn wraps_of(&self, range: Range<usize>) -> impl Iterator<Item = &Wrap<'a>> {
        (self.wraps.iter()).filter(move |it| holds(&it.range, &range))
    }

    /// The properties of most of its text, or else of its mark.
    pub fn look(&self) -> String {
        let mut lengths: Vec<(String, usize)> = Vec::new();
        for atom in self.atoms.iter().filter(|it| !it.range.is_empty()) {
            let is_link = (self.wraps_of(atom.range.clone())).any(|it| it.kind == Kind::Link);
            let look = self.look_of(atom);
            match lengths.iter_mut().find(|it| it.0 == look) {
                _ if is_link => {}
                Some(known) => known.1 += atom.range.len(),
                None => lengths.push((look, atom.range.len())),
            }
        }
        let mark = || child(self.node, "pPr").map(|it| look_of(it, "vanish"));
        let most = lengths.into_iter().max_by_key(|it| it.1).map(|it| it.0);
        most.or_else(mark).unwrap_or_default()
    }

    /// For new text in its place. That takes neither a font of symbols nor the grey of a prompt.
    pub fn look_of(&self, atom: &Atom) -> String {
        let prompt = (self.wraps_of(atom.range.clone())).find(|it| it.is_prompt());
        if let Some(about) = prompt.and_then(|it| child(it.node, "sdtPr")) {
            return look_of(about, "");
        }
        let is_symbol = is(atom.node, "sym t") && !self.is_text(atom);
        let dropped = if is_symbol { "rFonts" } else { "" };
        (atom.node.parent()).map_or_else(String::new, |run| look_of(run, dropped))
    }

    /// The file holds the very letters that it shows, so it can be cut anywhere.
    pub fn is_text(&self, atom: &Atom) -> bool {
        is(atom.node, "t") && atom.node.text() == Some(&self.text[atom.range.clone()])
    }
}

pub(super) fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> Wrap<'a> {
    fn new(node: Element<'a>, start: usize) -> Self {
        Self {
            kind: if is(node, "sdt") {
                Kind::Control
            } else {
                Kind::Link
            },
            node,
            range: start..start,
            first: Some(node),
            last: None,
            separator: None,
            code: attribute(node, "instr").unwrap_or_default().into(),
            is_in_code: false,
        }
    }

    /// "MERGEFIELD".
    pub fn field_name(&self) -> String {
        let first = self.code.split_whitespace().next();
        first.unwrap_or_default().to_ascii_uppercase()
    }

    /// A control that still shows what to type into it.
    pub fn is_prompt(&self) -> bool {
        at(self.node, &["sdtPr", "showingPlcHdr"]).is_some()
    }

    pub fn is_field(&self) -> bool {
        matches!(self.kind, Kind::Echo | Kind::Calculated)
    }

    fn ended(mut self, end: usize, last: Option<Element<'a>>) -> Self {
        (self.range.end, self.last) = (end, last);
        let is_number = |it: &&str| ["\\r", "\\n", "\\w", "\\p"].contains(it);
        self.kind = match self.field_name().as_str() {
            _ if is(self.node, "sdt hyperlink") => self.kind,
            "HYPERLINK" => Kind::Link,
            "FORMTEXT" => Kind::Typed,
            "TOC" | "INDEX" => Kind::Echo,
            "REF" | "STYLEREF" if !field_arguments(&self.code).iter().any(is_number) => Kind::Echo,
            _ => Kind::Calculated,
        };
        self
    }
}

/// Adds those of one part, in the order of the file.
pub(super) fn read<'a>(
    root: Element<'a>,
    story: usize,
    looks: &WordLooks,
    all: &mut Vec<Line<'a>>,
) {
    let mut reader = Reader {
        looks,
        labels: &mut looks.labels(),
        story,
        all,
        fields: Vec::new(),
        boxes: Vec::new(),
        carried: None,
    };
    reader.blocks(root, false);
}

struct Reader<'a, 'r> {
    looks: &'r WordLooks,
    labels: &'r mut dyn FnMut(Node) -> Option<(usize, String)>,
    story: usize,
    all: &'r mut Vec<Line<'a>>,
    /// Those that have begun and not ended, the innermost last.
    fields: Vec<Wrap<'a>>,
    /// The text boxes of the line that is being read.
    boxes: Vec<Element<'a>>,
    carried: Option<Line<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn blocks(&mut self, parent: Element<'a>, is_copy: bool) {
        for node in elements(parent) {
            match name(node) {
                "p" => self.paragraph(node, is_copy),
                "tr" if at(node, &["trPr", "del"]).is_some() => {}
                "sdtPr" | "tblPr" | "tcPr" | "trPr" => {}
                tag => self.blocks(node, is_copy || tag == "Fallback"),
            }
        }
    }

    fn paragraph(&mut self, node: Element<'a>, is_copy: bool) {
        let carried = self.carried.take().filter(|it| !it.atoms.is_empty());
        let mut line = carried.unwrap_or_else(|| Line {
            index: self.all.len(),
            story: self.story,
            node,
            first: node,
            text: String::new(),
            atoms: Vec::new(),
            wraps: Vec::new(),
            heading: None,
            label: None,
            is_copy,
        });
        line.node = node;
        self.inline(node, &mut line);
        let mark = at(node, &["pPr", "rPr"]);
        let is_deleted = mark.is_some_and(|it| elements(it).any(|it| is(it, "del moveFrom")));
        if is_deleted && paragraph_beside(node, false).is_some() {
            self.carried = Some(line);
            return;
        }
        line.heading = self.looks.heading(node);
        // A copy is not counted, and is found only by its words.
        if !(is_copy || is_deleted && line.is_blank()) {
            line.label = (self.labels)(node);
        }
        let end = line.text.len();
        for field in self.fields.iter_mut().rev() {
            line.wraps.push(field.clone().ended(end, None));
            (field.first, field.range) = (None, 0..0);
        }
        let outer = node.ancestors().take_while(|it| !is(*it, "txbxContent"));
        line.wraps
            .extend(outer.filter(|it| is(*it, "sdt")).map(|it| Wrap {
                first: None,
                ..Wrap::new(it, 0).ended(end, None)
            }));
        self.all.push(line);

        let fields = take(&mut self.fields);
        for content in take(&mut self.boxes) {
            self.blocks(content, around(content, "Fallback").is_some());
            self.fields.clear();
        }
        self.fields = fields;
    }

    fn inline(&mut self, parent: Element<'a>, line: &mut Line<'a>) {
        for node in elements(parent) {
            let start = line.text.len();
            let is_in_code = self.fields.iter().any(|it| it.separator.is_none());
            let is_tick = || around(node, "sdt").and_then(|it| at(it, &["sdtPr", "checkbox"]));
            let shown = match name(node) {
                "pPr" | "rPr" | "sdtPr" | "sdtEndPr" | "rt" | "del" | "moveFrom" => continue,
                "fldChar" => {
                    self.field_mark(node, is_in_code, line);
                    continue;
                }
                "instrText" => {
                    if let Some(field) = self.fields.last_mut() {
                        field.code += node.text().unwrap_or_default();
                    }
                    continue;
                }
                "hyperlink" | "sdt" | "fldSimple" => {
                    self.inline(node, line);
                    let wrap = Wrap::new(node, start).ended(line.text.len(), Some(node));
                    line.wraps.push(Wrap { is_in_code, ..wrap });
                    continue;
                }
                "t" | "sym" | "symEx" if is_in_code || is_tick().is_some() => String::new(),
                "t" if node.text().is_none() => continue,
                "t" | "sym" | "symEx" => {
                    let run = around(node, "r").unwrap_or(parent);
                    self.looks.shown(node, run, line.node).unwrap_or_default()
                }
                "tab" | "ptab" => "\t".into(),
                "br" | "cr" => "\n".into(),
                "noBreakHyphen" => "-".into(),
                "softHyphen" => "\u{AD}".into(),
                "footnoteReference" | "endnoteReference" | "commentReference" | "footnoteRef"
                | "endnoteRef" | "oMath" | "oMathPara" => String::new(),
                "drawing" | "pict" | "object" => {
                    let is_outermost = |it: &Node| around(*it, "p") == Some(line.node);
                    let boxes = node.descendants().filter(|it| is(*it, "txbxContent"));
                    self.boxes.extend(boxes.filter(is_outermost));
                    String::new()
                }
                "Fallback" if !node.descendants().any(|it| is(it, "txbxContent")) => continue,
                _ => {
                    self.inline(node, line);
                    continue;
                }
            };
            line.text += &shown;
            let range = start..line.text.len();
            line.atoms.push(Atom { node, range });
        }
    }

    fn field_mark(&mut self, node: Element<'a>, is_in_code: bool, line: &mut Line<'a>) {
        let offset = line.text.len();
        match (attribute(node, "fldCharType"), self.fields.last_mut()) {
            (Some("begin"), _) => self.fields.push(Wrap {
                is_in_code,
                ..Wrap::new(node, offset)
            }),
            (Some("separate"), Some(field)) => field.separator = Some(node),
            _ => (line.wraps).extend(self.fields.pop().map(|it| it.ended(offset, Some(node)))),
        }
    }
}

/// What it is to a reader, if it is not text.
pub(super) fn thing(node: Node) -> Option<&'static str> {
    Some(match name(node) {
        "footnoteReference" => "a footnote",
        "endnoteReference" => "an endnote",
        "commentReference" => "a comment",
        "oMath" | "oMathPara" => "an equation",
        "drawing" | "pict" if node.descendants().any(|it| is(it, "txbxContent")) => "a text box",
        "drawing" | "pict" => "a picture",
        "object" => "an embedded object",
        "br" if matches!(attribute(node, "type"), Some("page" | "column")) => "a page break",
        _ => return None,
    })
}

/// The text with every tracked change rejected.
pub(super) fn rejected(parent: Node, all: &mut String) {
    let is_new = |node, path: &[&'static str]| {
        at(node, path).is_some_and(|it| elements(it).any(|it| is(it, "ins moveTo")))
    };
    for node in elements(parent) {
        match name(node) {
            "ins" | "moveTo" | "pPr" => {}
            "tr" if is_new(node, &["trPr"]) => {}
            "t" | "delText" => *all += node.text().unwrap_or_default(),
            "tab" | "br" => all.push('\t'),
            tag => {
                rejected(node, all);
                all.extend((tag == "p" && !is_new(node, &["pPr", "rPr"])).then_some('\n'));
            }
        }
    }
}
