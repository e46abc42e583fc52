//! What an action met and what came of it, kept in the journal so that a routine can be made of it.
//!
//! It holds the outlines themselves. A locator worked out on the spot would be smaller, but could
//! not be made again once the routine's parameters and loops are known.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Node, Outline, shape};

/// A longer outline is kept only around its targets and their like.
const WHOLE_LINES: usize = 400;
const AROUND_TARGET: usize = 100;
const AROUND_ITS_LIKE: usize = 6;
const MOST_ALIKE: usize = 200;
/// More new text than this is content, and no word on how the action went.
const MESSAGE_LINES: usize = 2;
const MESSAGE_CHARACTERS: usize = 80;
const MOST_SIGNS: usize = 8;

/// A stored format: add to it, never reshape it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// What it acted on, in the order of its arguments. Absent for a point where no control is.
    pub refs: Vec<Option<u32>>,
    /// In the text form.
    pub before: String,
    /// In the text form, where it shows something new.
    pub after: String,
    /// The signs that were not there before.
    pub came: Vec<Sign>,
    /// Something changed besides the rows of a table or a list.
    pub changed: bool,
    /// Those of the first target afterwards, if it is still there.
    pub states: Option<Vec<String>>,
    /// On a desktop: the id and the title of the app's main window, before the action.
    pub window: Option<(u64, String)>,
    /// What the page's form objected to, so that it was not sent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub complaints: Vec<String>,
    /// The one toggle that it switched, as that is afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub switched: Option<Node>,
}

/// What tells a person where they are, or how something went.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sign {
    /// Empty for plain text.
    pub role: String,
    pub text: String,
}

impl Trace {
    /// Of a call that only looked.
    pub fn seen(outline: &Outline) -> Self {
        Self {
            after: outline.to_string(),
            ..Self::default()
        }
    }

    /// All of it that a page or an app wrote.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        ([&mut self.before, &mut self.after].into_iter())
            .chain(self.came.iter_mut().map(|sign| &mut sign.text))
            .chain(self.states.iter_mut().flatten())
            .chain(self.window.iter_mut().map(|(_, title)| title))
            .chain(&mut self.complaints)
            .chain(self.switched.iter_mut().map(|node| &mut node.name))
    }

    pub fn aimed_at(refs: Vec<Option<u32>>, before: &Outline) -> Self {
        let targets = refs.iter().filter_map(|it| before.position((*it)?));
        Self {
            before: before.excerpt(&targets.collect::<Vec<_>>()).to_string(),
            refs,
            ..Self::default()
        }
    }

    /// `is_new` says that it is another document, all of which is news.
    pub fn note_outcome(&mut self, before: &Outline, after: &Outline, is_new: bool) {
        let (old, new) = (before.outside_rows(), after.outside_rows());
        self.changed = is_new || old != new;
        self.came = after.signs_since(before);
        self.came.truncate(MOST_SIGNS);
        let first = self.refs.first().copied().flatten();
        let now = first.and_then(|reference| after.position(reference));
        self.states = now.map(|at| after.lines[at].node.states.clone());
        self.switched = after.switched_since(before).filter(|_| !is_new).cloned();
        if is_new || !before.nodes().map(wording).eq(after.nodes().map(wording)) {
            self.after = after.to_string();
        }
    }
}

fn wording(node: &Node) -> (&str, &str) {
    (&node.role, &node.name)
}

impl Outline {
    /// Dialogs, messages and headings that `before` lacks, the most telling first.
    pub fn signs_since(&self, before: &Self) -> Vec<Sign> {
        let old: HashSet<Sign> = before.signs().into_iter().collect();
        let mut new = self.signs();
        new.retain(|sign| !old.contains(sign));
        let is_text = |sign: &Sign| sign.role.is_empty();
        let is_message = new.iter().filter(|sign| is_text(sign)).count() <= MESSAGE_LINES;
        new.retain(|sign| {
            (is_message || !is_text(sign)) && sign.text.chars().count() <= MESSAGE_CHARACTERS
        });
        new.sort_by_key(|sign| (is_text(sign), sign.role == "heading"));
        new
    }

    /// A toolbar and a side bar may both show it.
    fn switched_since(&self, before: &Self) -> Option<&Node> {
        let is_on = |node: &Node| node.has("pressed") || node.has("checked");
        let was_on = before.nodes().filter(|node| is_on(node));
        let was_on: HashSet<_> = was_on.map(|node| node.reference).collect();
        let mut switched = self.nodes().filter(|node| {
            is_on(node) != was_on.contains(&node.reference)
                && node.reference.and_then(|it| before.position(it)).is_some()
        });
        let first = switched.next()?;
        switched.all(|it| it.name == first.name).then_some(first)
    }

    pub fn signs(&self) -> Vec<Sign> {
        let (mut signs, mut at) = (Vec::new(), 0);
        while let Some(line) = self.lines.get(at) {
            let role = line.node.role.as_str();
            let (text, next) = match role {
                "" | "heading" | "dialog" | "alertdialog" => (line.node.name.clone(), at + 1),
                "alert" | "status" => (self.words(at), at + 1),
                "row" | "listitem" => (String::new(), self.span(at).end),
                _ => (String::new(), at + 1),
            };
            if !text.is_empty() {
                let role = role.to_owned();
                signs.push(Sign { role, text });
            }
            at = next;
        }
        signs
    }

    /// Without the focus, which any click moves.
    fn outside_rows(&self) -> Vec<(&str, &str, Option<&str>, Vec<&String>)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(node) = self.lines.get(at).map(|line| &line.node) {
            if matches!(node.role.as_str(), "table" | "grid" | "listitem") {
                at = self.span(at).end;
                continue;
            }
            let states = node.states.iter().filter(|state| *state != "focused");
            let (role, name) = wording(node);
            found.push((role, name, node.value.as_deref(), states.collect()));
            at += 1;
        }
        found
    }

    /// Enough to find these lines again, and to tell them from their like.
    fn excerpt(&self, targets: &[usize]) -> Self {
        let total = self.lines.len();
        if total <= WHOLE_LINES {
            return self.clone();
        }
        let around = |at: usize, reach: usize| at.saturating_sub(reach)..total.min(at + reach);
        let mut kept = vec![false; total];
        let mut anchors = targets.to_vec();
        for target in targets {
            kept[around(*target, AROUND_TARGET)].fill(true);
            let own = &self.lines[*target].node;
            let form = shape(&own.name);
            let alike = self.nodes().enumerate();
            let alike =
                alike.filter(|(_, node)| node.role == own.role && shape(&node.name) == form);
            anchors.extend(alike.map(|(at, _)| at).take(MOST_ALIKE));
        }
        let mut is_anchor = vec![false; total];
        for anchor in anchors {
            kept[around(anchor, AROUND_ITS_LIKE)].fill(true);
            is_anchor[anchor] = true;
        }
        // With what follows each holder: a table's header.
        for holder in self.holding(|at| is_anchor[at]) {
            let depth = self.lines[holder].depth;
            let inside = self.lines[holder + 1..]
                .iter()
                .take(AROUND_ITS_LIKE * 2 - 1);
            let count = inside.take_while(|line| line.depth > depth).count();
            kept[holder..=holder + count].fill(true);
        }
        // A heading comes with its own holders, or it would seem to head what it does not.
        for (kept, node) in kept.iter_mut().zip(self.nodes()) {
            *kept |= node.role == "heading";
        }
        for holder in self.holding(|at| kept[at]) {
            kept[holder] = true;
        }
        let lines = self.lines.iter().zip(kept).filter(|(_, kept)| *kept);
        Self {
            lines: lines.map(|(line, _)| line.clone()).collect(),
        }
    }

    /// The lines that hold any of these, in one pass.
    fn holding(&self, is_one: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut found, mut open) = (Vec::new(), Vec::<usize>::new());
        for (at, line) in self.lines.iter().enumerate() {
            open.retain(|holder| self.lines[*holder].depth < line.depth);
            if is_one(at) {
                found.append(&mut open);
            }
            open.push(at);
        }
        found
    }
}
