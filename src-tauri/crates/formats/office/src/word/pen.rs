//! What one step changes: the patches to the stories, and the text that they should then have.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
};

use deskhand_documents::nodes::child;
use deskhand_tool::shortened;
use roxmltree::Node;

use super::{
    file::{File, Story},
    lines::{Element, Line},
    markup::{Properties, around},
    runs::{self, Stroke},
    stores::Binding,
};
use crate::{
    Result,
    patch::Patch,
    text::{self, Change},
};

/// In new text, it ends a paragraph, while a line end only ends a line.
pub(super) const BREAK: char = '\u{2029}';

pub(super) struct Pen<'a, 'b> {
    pub file: &'a mut File<'b>,
    pub stories: &'a [Story],
    pub roots: &'a [Element<'a>],
    pub lines: &'a [Line<'a>],
    pub strokes: Vec<Stroke<'a>>,
    /// By line.
    pub changes: BTreeMap<usize, Vec<Change>>,
    /// The lines that run on into another, and that one.
    pub joined: BTreeMap<usize, usize>,
    /// The texts of new lines.
    pub added: Vec<String>,
    /// Of the controls whose text was changed.
    pub bound: Vec<Binding>,
    gone: BTreeSet<usize>,
    /// For the dialog, by line.
    shown: Vec<(usize, String)>,
    patches: Vec<Patch<'a>>,
}

pub(super) struct Written {
    /// By story, if it changed.
    pub texts: Vec<Option<String>>,
    /// The text of every line, in no order.
    pub expected: Vec<String>,
    pub bound: Vec<Binding>,
}

impl<'a, 'b> Pen<'a, 'b> {
    pub fn new(
        file: &'a mut File<'b>,
        stories: &'a [Story],
        roots: &'a [Element<'a>],
        lines: &'a [Line<'a>],
    ) -> Self {
        let patch = |root: &Element<'a>| Patch::new(root.document().input_text());
        Self {
            file,
            stories,
            roots,
            lines,
            strokes: Vec::new(),
            changes: BTreeMap::new(),
            joined: BTreeMap::new(),
            added: Vec::new(),
            bound: Vec::new(),
            gone: BTreeSet::new(),
            shown: Vec::new(),
            patches: roots.iter().map(patch).collect(),
        }
    }

    pub fn story_of(&self, node: Node) -> usize {
        let is_its = |root: &Element| {
            std::ptr::eq(root.document().input_text(), node.document().input_text())
        };
        self.roots.iter().position(is_its).unwrap_or(0)
    }

    /// That of the story which holds `node`.
    pub fn patch(&mut self, node: Node) -> &mut Patch<'a> {
        let story = self.story_of(node);
        &mut self.patches[story]
    }

    /// With those of its text boxes.
    pub fn lines_in(&self, node: Node) -> &'a [Line<'a>] {
        let (story, range) = (self.story_of(node), node.range());
        let passed = |offset| {
            (self.lines).partition_point(|it| (it.story, it.first.range().start) < (story, offset))
        };
        &self.lines[passed(range.start)..passed(range.end)]
    }

    /// The lines in it will be gone.
    pub fn forget(&mut self, node: Node) {
        let lines = self.lines_in(node);
        self.gone.extend(lines.iter().map(|it| it.index));
    }

    pub fn set_properties(&mut self, paragraph: Element<'a>, properties: &Properties) {
        let (xml, patch) = (properties.xml(), self.patch(paragraph));
        match (child(paragraph, "pPr"), paragraph.first_child()) {
            (Some(old), _) => patch.replace(old.range(), xml),
            (None, Some(first)) => patch.before(first, xml),
            (None, None) => patch.append(paragraph, xml),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.strokes.is_empty() && self.patches.iter().all(Patch::is_empty)
    }

    pub fn show(&mut self, line: &Line, text: String) {
        self.shown
            .extend((!line.is_copy).then_some((line.index, text)));
    }

    /// Where a reader finds it: "In a table, under “Fees”".
    pub fn place(&self, line: &Line) -> String {
        let number = line.label.as_ref().filter(|it| !it.1.starts_with('-'));
        let place = match (self.stories[line.story].kind, number) {
            ("header", _) => return "In the page header".into(),
            ("footer", _) => return "In the page footer".into(),
            ("footnotes", _) => return "In a footnote".into(),
            ("endnotes", _) => return "In an endnote".into(),
            _ if around(line.node, "txbxContent").is_some() => "In a text box".into(),
            _ if around(line.node, "tc").is_some() => "In a table".into(),
            _ if line.heading.is_some() => return "At a heading".into(),
            (_, Some((_, number))) => format!("At item {}", number.trim_end_matches('.')),
            _ => "In the text".into(),
        };
        let mut above = self.lines[..line.index].iter().rev();
        match above.find(|it| it.heading.is_some() && !it.is_blank()) {
            Some(heading) => format!("{place}, under “{}”", shortened(heading.text.trim(), 60)),
            None => place,
        }
    }

    pub fn finish(mut self) -> Result<Written> {
        runs::write(&mut self)?;
        let (mut expected, mut carried) = (take(&mut self.added), BTreeMap::<usize, String>::new());
        for line in self.lines {
            let mut changes = self.changes.remove(&line.index).unwrap_or_default();
            changes.sort_by_key(|it| (it.range.start, it.range.end));
            if !changes.is_empty() {
                self.show(line, text::marked(&line.text, &changes));
            }
            let mut text = carried.remove(&line.index).unwrap_or_default();
            text += &text::applied(&line.text, 0..line.text.len(), &changes);
            match self.joined.get(&line.index) {
                _ if self.gone.contains(&line.index) => {}
                Some(next) => drop(carried.insert(*next, text)),
                None => expected.extend(text.split(BREAK).map(String::from)),
            }
        }
        self.shown.sort_by_key(|it| it.0);
        for (index, text) in take(&mut self.shown) {
            let place = self.place(&self.lines[index]);
            match self.file.edited.preview.last_mut() {
                Some(last)
                    if last.0 == place
                        && place.starts_with("In the page")
                        && last.1.contains(&text) => {}
                Some(last) if last.0 == place => last.1 += &format!("\n{text}"),
                _ => self.file.edited.preview.push((place, text)),
            }
        }
        let text = |patch: Patch| (!patch.is_empty()).then(|| patch.finish()).transpose();
        Ok(Written {
            texts: self.patches.into_iter().map(text).collect::<Result<_>>()?,
            expected,
            bound: self.bound,
        })
    }
}
