//! The first look at a page: all of its parts, without what is known or only more of the same.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use similar::DiffTag;

use crate::{Line, Outline, diff::steps};

/// How many of a long list are shown, tried in turn until the page fits.
const SAMPLES: [usize; 3] = [usize::MAX, 25, 10];
const LISTED: &[&str] = &["row", "option", "listitem", "article", "link", "treeitem"];
/// A shorter stretch costs little more than saying that it is the same.
const SHORTEST_KEPT: usize = 240;

/// Lines that the page before had too, with other refs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kept {
    pub lines: Range<usize>,
    /// Where they started there.
    pub from: usize,
}

pub struct Overview {
    pub text: String,
    pub shown: Vec<Range<usize>>,
}

impl Outline {
    /// A stretch starts and ends with lines that each page has once. Otherwise one of several
    /// "Delete" buttons could pass for another. `is_known` is asked of each line or row of `before`.
    pub fn kept_from(&self, before: &Self, is_known: impl Fn(&[Line]) -> bool) -> Vec<Kept> {
        let (old, old_keys) = before.keyed(1, &is_known);
        let (new, new_keys) = self.keyed(2, &|_| true);
        let mut counts: HashMap<u64, usize> = HashMap::new();
        for key in old_keys.iter().chain(&new_keys) {
            *counts.entry(*key).or_default() += 1;
        }
        let stretch = |(tag, was, is): (DiffTag, Range<usize>, Range<usize>)| {
            let mut single = (is.clone()).filter(|at| counts[&new_keys[*at]] == 2);
            let (first, last) = (single.next()?, single.next_back()?);
            let size: usize = (first..=last)
                .map(|at| self.one_line(new[at].clone()).len())
                .sum();
            (tag == DiffTag::Equal && size >= SHORTEST_KEPT).then(|| Kept {
                lines: new[first].start..new[last].end,
                from: old[was.start + first - is.start].start,
            })
        };
        steps(&old_keys, &new_keys).filter_map(stretch).collect()
    }

    /// What is unknown, or in a frame with refs of its own, gets a key that nothing else has.
    fn keyed(&self, side: u8, is_known: &dyn Fn(&[Line]) -> bool) -> (Vec<Range<usize>>, Vec<u64>) {
        let mut frame_end = 0;
        let keyed = |unit: Range<usize>| {
            let (mut key, lines) = (DefaultHasher::new(), &self.lines[unit.clone()]);
            if self.role(unit.start) == "iframe" {
                frame_end = frame_end.max(self.span(unit.start).end);
            }
            if unit.start < frame_end || !is_known(lines) {
                (side, unit.start).hash(&mut key);
            }
            for Line { depth, node } in lines {
                (depth, &node.role, &node.name, &node.value, &node.states).hash(&mut key);
                node.reference.is_some().hash(&mut key);
            }
            (unit, key.finish())
        };
        self.units(0).map(keyed).unzip()
    }

    /// Nothing if it does not fit in `bytes`. `tool` takes an `offset`, and gives what is left out.
    pub fn overview(&self, kept: &[Kept], bytes: usize, tool: &str) -> Option<Overview> {
        (SAMPLES.into_iter()).find_map(|sample| self.sampled(kept, sample, bytes, tool))
    }

    fn sampled(&self, kept: &[Kept], sample: usize, bytes: usize, tool: &str) -> Option<Overview> {
        let (mut text, mut shown, mut at) = (String::new(), Vec::new(), 0);
        // For each depth, the role of its latest line and how many of those came in a row.
        let mut runs: Vec<(&str, usize)> = Vec::new();
        while let Some(line) = self.lines.get(at) {
            let (role, margin) = (line.node.role.as_str(), " ".repeat(line.depth.min(16)));
            runs.resize(line.depth + 1, ("", 0));
            let before = runs[line.depth];
            let nth = if before.0 == role { before.1 + 1 } else { 1 };
            runs[line.depth] = (role, nth);
            if let Some(Kept { lines, .. }) = kept.iter().find(|it| it.lines.contains(&at)) {
                let units: Vec<_> = self
                    .units(at)
                    .take_while(|it| it.start < lines.end)
                    .collect();
                let [first, last] = [units.first()?, units.last()?].map(|it| self.gist(it.clone()));
                let count = units.len();
                text += &format!("{margin}[{count} lines as before, {first} to {last}]\n");
                shown.push(at..lines.end);
                at = lines.end;
            } else if nth > sample && LISTED.contains(&role) {
                let (start, mut count) = (at, 0);
                let is_alike = |it: &Line| it.depth == line.depth && it.node.role == role;
                while self.lines.get(at).is_some_and(is_alike) {
                    (at, count) = (self.span(at).end, count + 1);
                }
                text += &format!("{margin}[{count} more like these: {tool} offset {start}]\n");
            } else {
                let unit = self.unit(at);
                text += &self.indented(unit.clone());
                at = unit.end;
                shown.push(unit);
            }
            if text.len() > bytes {
                return None;
            }
        }
        Some(Overview { text, shown })
    }

    fn gist(&self, unit: Range<usize>) -> String {
        let mut nodes = self.lines[unit.clone()].iter().map(|line| &line.node);
        match nodes.find(|node| !node.name.is_empty()) {
            Some(node) => crate::text::quoted(&format!("{:.40}", node.name)),
            None => self.role(unit.start).to_owned(),
        }
    }
}
