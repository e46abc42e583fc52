//! Cutting runs apart and putting new ones between them, as tracked changes or for good.

use std::{collections::BTreeMap, mem::take, ops::Range};

use deskhand_documents::nodes::{attribute, child, elements, name};
use roxmltree::Node;

use super::{
    file::File,
    lines::{Element, Wrap},
    markup::{self, Properties, around, end_tag, is, start_tag, text_element},
    pen::Pen,
    refused,
};
use crate::{Result, patch::source};

/// As an offset: behind all of an element.
pub(super) const END: usize = usize::MAX;

/// An element of a line and an offset in its text. In a paragraph itself, its end.
pub(super) type Spot<'a> = (Element<'a>, usize);

/// A cut, or with an empty range something to put there.
pub(super) struct Stroke<'a> {
    node: Element<'a>,
    range: Range<usize>,
    put: Option<Put>,
}

pub(super) enum Put {
    Text {
        look: String,
        text: String,
    },
    /// New runs.
    Runs(String),
    /// What is never tracked, such as the marks of a comment.
    Marks(String),
    /// The paragraph ends, and one with these properties starts. The pen fills them in.
    Break(String),
}

impl<'a> Pen<'a, '_> {
    pub fn put(&mut self, (node, offset): Spot<'a>, put: Put) {
        let (range, put) = (offset..offset, Some(put));
        self.strokes.push(Stroke { node, range, put });
    }

    /// `node` is an element of a run.
    pub fn cut(&mut self, node: Element<'a>, range: Range<usize>) {
        let put = None;
        self.strokes.push(Stroke { node, range, put });
    }

    /// All that the runs in `parent` hold within these bytes of the part.
    pub fn cut_all(&mut self, parent: Element<'a>, within: &Range<usize>) {
        for node in elements(parent) {
            let Range { start, end } = node.range();
            match name(node) {
                _ if end <= within.start || within.end <= start => {}
                "pPr" | "rPr" | "sdtPr" | "del" | "moveFrom" => {}
                _ if is(parent, "r") => self.cut(node, 0..END),
                "oMath" | "oMathPara" => {
                    let kept = if self.file.is_tracked {
                        source(node)
                    } else {
                        ""
                    };
                    let xml = self.file.tracked("del", kept.into());
                    self.patch(node).replace(node.range(), xml);
                }
                "fldSimple" => {
                    // Word would fill one that was only emptied again, and it cannot be tracked.
                    let code = attribute(node, "instr").unwrap_or_default();
                    let (before, after) = match self.file.is_tracked {
                        true => markup::field("delInstrText", code),
                        false => Default::default(),
                    };
                    let (before, after) = (
                        self.file.tracked("del", before),
                        self.file.tracked("del", after),
                    );
                    let inner = start + start_tag(node).len();
                    let close = node.last_child().map_or(inner, |it| it.range().end);
                    self.patch(node).replace(start..inner, before);
                    self.patch(node).replace(close..end, after);
                    self.cut_all(node, within);
                }
                _ => self.cut_all(node, within),
            }
        }
    }

    /// A link or a field that lies in one line, with its text.
    pub fn cut_wrap(&mut self, wrap: &Wrap<'a>) {
        let (Some(first), Some(last)) = (wrap.first, wrap.last) else {
            return;
        };
        if is(first, "hyperlink") && !self.file.is_tracked {
            let kept = first.descendants().filter(|it| {
                is(
                    *it,
                    "bookmarkStart bookmarkEnd commentRangeStart commentRangeEnd",
                )
            });
            let kept: String = kept.map(source).collect();
            return self.patch(first).replace(first.range(), kept);
        }
        let within = first.range().start..last.range().end;
        let mut holders = first.ancestors().skip(1);
        if let Some(holder) = holders.find(|it| within.end <= it.range().end) {
            self.cut_all(holder, &within);
        }
    }
}

/// Turns the strokes into patches.
pub(super) fn write(pen: &mut Pen) -> Result<()> {
    let (mut strokes, mut split) = (take(&mut pen.strokes), Vec::new());
    // The last piece of a paragraph keeps its mark, and so its section and its tracked changes.
    for stroke in strokes.iter_mut().rev() {
        let Some(Put::Break(properties)) = &mut stroke.put else {
            continue;
        };
        let mut outer = stroke
            .node
            .ancestors()
            .skip(usize::from(!is(stroke.node, "p")));
        let Some(paragraph) = outer
            .find(|it| !is(*it, "r ins moveTo"))
            .filter(|it| is(*it, "p"))
        else {
            return refused(
                "has that text in a link or a field, where no paragraph can end. Use insert_paragraph.",
            );
        };
        let mut like = Properties::like(paragraph, "");
        like.revisions = pen.file.revision("ins");
        if split.contains(&paragraph) {
            *properties = like.xml();
        } else {
            *properties = Properties::of(paragraph).xml();
            pen.set_properties(paragraph, &like);
            split.push(paragraph);
        }
    }

    let mut by_run = BTreeMap::<_, (Element, Vec<Stroke>)>::new();
    for stroke in strokes {
        let (node, is_before) = (stroke.node, stroke.range.start == 0);
        if let Some(run) = node.parent().filter(|it| is(*it, "r")) {
            let key = (pen.story_of(run), run.range().start);
            by_run
                .entry(key)
                .or_insert((run, Vec::new()))
                .1
                .push(stroke);
            continue;
        }
        let Some(put) = stroke.put else {
            return refused(
                "has text outside of a run there. Ask the user to make this change in Word.",
            );
        };
        let is_holder = is(node, "p sdtContent");
        let parent = node.parent().filter(|_| !is_holder).unwrap_or(node);
        let xml = between(pen.file, parent, put);
        match (is_holder, is_before) {
            (true, _) => pen.patch(node).append(node, xml),
            (_, true) => pen.patch(node).before(node, xml),
            (_, false) => pen.patch(node).after(node, xml),
        }
    }
    for (run, strokes) in by_run.into_values() {
        for (range, xml) in rewritten(pen.file, run, strokes) {
            pen.patch(run).replace(range, xml);
        }
    }
    Ok(())
}

/// What stands between two runs of `parent`. Someone's insertion ends before it, and goes on after it.
fn between(file: &mut File, parent: Node, put: Put) -> String {
    let xml = match put {
        Put::Text { look, text } => file.tracked("ins", markup::run(&look, &text)),
        Put::Runs(runs) => file.tracked("ins", runs),
        Put::Marks(marks) => marks,
        Put::Break(properties) => {
            let paragraph = parent.ancestors().find(|it| is(*it, "p")).unwrap_or(parent);
            let tag = crate::patch::tag(paragraph);
            format!("</{tag}><{tag}>{properties}")
        }
    };
    match is(parent, "ins moveTo") {
        true => end_tag(parent) + &xml + &renumbered(file, parent, start_tag(parent)),
        false => xml,
    }
}

/// `xml` is a piece of the source, in which `node` gets a new id.
fn renumbered(file: &mut File, node: Node, xml: &str) -> String {
    let Some(id) = node.attributes().find(|it| it.name() == "id") else {
        return xml.into();
    };
    let old = &node.document().input_text()[id.range()];
    xml.replacen(old, &format!("w:id=\"{}\"", file.new_id()), 1)
}

/// Its elements that stay are left in place, since a text box among them may have changes of its own.
fn rewritten(file: &mut File, run: Node, mut strokes: Vec<Stroke>) -> Vec<(Range<usize>, String)> {
    let parent = run.parent().unwrap_or(run);
    // As in Word, one's own insertion is simply changed.
    let is_own =
        file.is_tracked && is(parent, "ins") && attribute(parent, "author") == Some(&file.author);
    let is_tracked = file.is_tracked && !is_own;
    let takes_text =
        is_own || !(file.is_tracked || around(run, "ins moveTo p").is_some_and(|it| !is(it, "p")));
    let look = child(run, "rPr").map_or("", source);
    let mut out = Pieces {
        file,
        run,
        xml: String::new(),
        text: String::new(),
        open: None,
        is_first: true,
    };
    let (mut patches, mut done) = (Vec::new(), run.range().start);
    strokes.sort_by_key(|it| (it.node.range().start, it.range.start, it.range.end));
    let mut strokes = strokes.into_iter().peekable();
    for node in elements(run).filter(|it| !is(*it, "rPr")) {
        let own = Vec::from_iter(std::iter::from_fn(|| strokes.next_if(|it| it.node == node)));
        let is_cut = own.iter().any(|it| it.put.is_none());
        let text = node.text().filter(|_| is(node, "t") && !own.is_empty());
        // What has no text to cut counts as one letter.
        let length = text.map_or(1, str::len);
        let mut offset = 0;
        let mut pass = |out: &mut Pieces, to: usize, is_removed: bool| {
            let range = offset..to.clamp(offset, length);
            offset = range.end;
            if range.is_empty() || is_removed && !is_tracked {
                return;
            }
            out.open(is_removed);
            if let Some(text) = text {
                out.text += &text[range];
                return;
            }
            out.flush();
            if is_removed && is(node, "instrText") {
                out.xml += &text_element("delInstrText", node.text().unwrap_or_default());
            } else if !is(node, "t") || !is_cut {
                patches.push((done..node.range().start, take(&mut out.xml)));
                done = node.range().end;
            }
        };
        for Stroke { range, put, .. } in own {
            pass(&mut out, range.start, false);
            match put {
                None => pass(&mut out, range.end, true),
                Some(Put::Text { look: new, text }) if takes_text && new == look => {
                    out.open(false);
                    out.add(&text);
                }
                Some(put) => {
                    out.close();
                    out.xml += &between(out.file, parent, put);
                }
            }
        }
        pass(&mut out, END, false);
    }
    out.close();
    patches.push((done..run.range().end, out.xml));
    patches
}

/// The runs that one becomes.
struct Pieces<'f, 'b, 'a, 'x> {
    file: &'f mut File<'b>,
    run: Node<'a, 'x>,
    xml: String,
    /// What the open run has yet to be given.
    text: String,
    /// Whether the open run is a deleted one.
    open: Option<bool>,
    is_first: bool,
}

impl Pieces<'_, '_, '_, '_> {
    fn open(&mut self, is_removed: bool) {
        if self.open == Some(is_removed) {
            return;
        }
        self.close();
        if is_removed {
            self.xml += &format!("<w:del{}>", self.file.stamp().1);
        }
        self.xml += start_tag(self.run);
        if let Some(look) = child(self.run, "rPr") {
            match child(look, "rPrChange").filter(|_| !self.is_first) {
                Some(change) => self.xml += &renumbered(self.file, change, source(look)),
                None => self.xml += source(look),
            }
        }
        (self.open, self.is_first) = (Some(is_removed), false);
    }

    fn add(&mut self, new: &str) {
        match new.contains(['\t', '\n']) {
            false => self.text += new,
            true => {
                self.flush();
                self.xml += &markup::content(new);
            }
        }
    }

    fn flush(&mut self) {
        let tag = if self.open == Some(true) {
            "delText"
        } else {
            "t"
        };
        self.xml += &text_element(tag, &take(&mut self.text));
    }

    fn close(&mut self) {
        self.flush();
        if let Some(is_removed) = self.open.take() {
            self.xml += &end_tag(self.run);
            self.xml += if is_removed { "</w:del>" } else { "" };
        }
    }
}
