//! What an action changed, which is all that its result needs to say.

use std::{
    collections::HashSet,
    fmt::Write,
    hash::Hash,
    ops::Range,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::{Line, Node, Outline};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    /// The lines and rows that are new or differ, in reading order.
    pub new: Vec<Outline>,
    /// The refs among `new` that were there before, in another state or place.
    pub changed: HashSet<u32>,
    pub gone: Vec<Outline>,
}

/// After this the diff is still right, only longer than it need be.
const PATIENCE: Duration = Duration::from_millis(200);
/// What went away matters less than what came.
const GONE_SHOWN: usize = 6;

/// What is the same and what is not, with its place in `old` and in `new`.
pub(crate) fn steps<T: Hash + Eq>(
    old: &[T],
    new: &[T],
) -> impl Iterator<Item = (DiffTag, Range<usize>, Range<usize>)> + use<T> {
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    steps.into_iter().map(|step| step.as_tag_tuple())
}

/// A line, or a row with its cells, wherever it stands.
struct Unit<'a>(&'a [Line]);

impl Unit<'_> {
    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.0.iter().map(|line| &line.node)
    }

    fn refs(&self) -> impl Iterator<Item = u32> {
        self.nodes().filter_map(|node| node.reference)
    }
}

impl PartialEq for Unit<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.nodes().eq(other.nodes())
    }
}

impl Eq for Unit<'_> {}

impl Hash for Unit<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.nodes().for_each(|node| node.hash(state));
    }
}

impl Outline {
    /// A row counts as one: a cell says little without the others.
    pub fn changes_since(&self, before: &Self) -> Diff {
        fn units(outline: &Outline) -> Vec<Unit<'_>> {
            let units = outline.units(0);
            units.map(|unit| Unit(&outline.lines[unit])).collect()
        }
        let (old, new) = (units(before), units(self));
        let (mut gone, mut came) = (Vec::new(), Vec::new());
        for (_, removed, added) in steps(&old, &new).filter(|step| step.0 != DiffTag::Equal) {
            gone.extend(&old[removed]);
            came.extend(&new[added]);
        }
        let present: HashSet<u32> = came.iter().flat_map(|unit| unit.refs()).collect();
        let refs = gone.iter().flat_map(|unit| unit.refs());
        let changed: HashSet<u32> = refs.filter(|it| present.contains(it)).collect();
        gone.retain(|unit| !unit.refs().any(|it| changed.contains(&it)));
        let apart = |units: Vec<&Unit>| {
            let lines = units.into_iter().map(|unit| unit.0.to_vec());
            lines.map(|lines| Outline { lines }).collect()
        };
        Diff {
            new: apart(came),
            changed,
            gone: apart(gone),
        }
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.new.is_empty() && self.gone.is_empty()
    }

    /// `+` is new, `~` changed and `-` gone. Past `bytes` it points to `tool` for the rest.
    pub fn text(&self, bytes: usize, tool: &str) -> String {
        let depth = |unit: &Outline| unit.lines[0].depth;
        let margin = self.new.iter().map(depth).min().unwrap_or(0);
        let mut text = String::new();
        for (shown, unit) in self.new.iter().enumerate() {
            let mut refs = unit.nodes().filter_map(|node| node.reference);
            let changed = refs.any(|it| self.changed.contains(&it));
            let sign = if changed { '~' } else { '+' };
            let (indent, line) = (
                (depth(unit) - margin).min(16),
                unit.one_line(0..unit.lines.len()),
            );
            let line = format!("{sign} {:indent$}{line}\n", "");
            if text.len() + line.len() > bytes {
                let left = self.new.len() - shown;
                let _ = writeln!(text, "[{left} more new or changed. Call {tool}.]");
                break;
            }
            text += &line;
        }
        let mut left = self.gone.len();
        for unit in self.gone.iter().take(GONE_SHOWN) {
            let line = format!("- {:.160}\n", unit.one_line(0..unit.lines.len()));
            if text.len() + line.len() <= bytes {
                text += &line;
                left -= 1;
            }
        }
        if left > 0 {
            let _ = writeln!(text, "[{left} more gone.]");
        }
        text
    }
}
