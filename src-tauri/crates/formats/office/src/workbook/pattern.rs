//! The formula that the lines of a list have in common.
//!
//! It is learnt from two lines: a reference that is the same in both stays, and any other goes with its
//! line. A `$` does not tell, since a formula that was never copied needs none.

use deskhand_documents::Address;

use super::{
    area::{Area, Axis, LAST},
    cell::{Cell, Kind},
    formula::{Cells, Reference, Target, references, rewritten},
    sheet::Sheet,
};

/// Counts a sheet's lines without some of them, so that "the line before" passes over those.
#[derive(Default)]
pub(super) struct Counting {
    /// The first and last of each stretch, in order.
    pub skipped: Vec<(u32, u32)>,
}

impl Counting {
    fn index(&self, line: u32) -> i64 {
        let before = |it: &(u32, u32)| line.min(it.1 + 1).saturating_sub(it.0);
        i64::from(line - self.skipped.iter().map(before).sum::<u32>())
    }

    fn line(&self, index: i64) -> Option<u32> {
        let pass =
            |line: u32, it: &(u32, u32)| line + if line >= it.0 { it.1 + 1 - it.0 } else { 0 };
        Some(self.skipped.iter().fold(index.try_into().ok()?, pass))
    }
}

/// One reference to cells.
struct Part {
    cells: Cells,
    /// Another sheet, if it is on one.
    foreign: Option<String>,
    /// For each end that goes with the line, how far from it that is.
    offsets: [Option<i64>; 2],
}

pub(super) struct Pattern {
    pub is_array: bool,
    /// Two lines agree on it.
    pub is_sure: bool,
    text: String,
    axis: Axis,
    parts: Vec<Part>,
}

/// One such as `=12+5` is a typed amount.
pub(super) fn worked_out<'c>(cell: &'c Cell) -> Option<&'c str> {
    let text = &cell.formula.as_ref()?.text;
    let is_own = cell.block().is_none_or(|it| it.from == it.to);
    (is_own && (references(text).next().is_some() || text.contains("ROW("))).then_some(text)
}

fn cells_in(text: &str) -> impl Iterator<Item = (Cells, Reference)> {
    references(text).filter_map(|it| match it.target {
        Target::Cells(cells) => Some((cells, it)),
        _ => None,
    })
}

impl Pattern {
    /// That of the nearest two of `lines` that agree. Failing that, that of the nearest one, if a copy
    /// of it can mean only one thing.
    pub fn find(
        sheet: &Sheet,
        axis: Axis,
        along: u32,
        lines: &[u32],
        counting: &Counting,
    ) -> Option<Self> {
        let formula = |line: &u32| {
            let at = axis.cell(*line, along);
            let cell = sheet.get(at)?;
            let is_array = matches!(cell.formula.as_ref()?.kind, Kind::Array(_));
            Some((at, worked_out(&cell)?.to_owned(), is_array))
        };
        let all = Vec::from_iter(lines.iter().filter_map(formula));
        let learn = |(at, text, is_array): &(Address, String, bool), other: Option<&str>| {
            let mut others = other.into_iter().flat_map(cells_in);
            let part = |(cells, reference): (Cells, Reference)| {
                let is_own = reference.is_on(&sheet.name, Some(&sheet.name));
                let ends: [u32; 2] = cells.area.span(axis).into();
                let theirs = others
                    .next()
                    .map(|it| <[u32; 2]>::from(it.0.area.span(axis)));
                let offset = |end: usize| {
                    let stays = theirs.map_or(cells.fixed(axis)[end], |it| it[end] == ends[end]);
                    let index = if is_own {
                        counting.index(ends[end])
                    } else {
                        ends[end].into()
                    };
                    (!stays).then(|| index - counting.index(axis.of(*at)))
                };
                Part {
                    cells,
                    foreign: (!is_own).then(|| reference.sheets.concat()),
                    offsets: [0, 1].map(offset),
                }
            };
            let parts = cells_in(text).map(part).collect();
            Self {
                is_array: *is_array,
                is_sure: other.is_some(),
                text: text.clone(),
                axis,
                parts,
            }
        };
        let mut pairs = (1..all.len()).flat_map(|far| (0..far).map(move |near| (near, far)));
        let agreed = pairs.find_map(|(near, far)| {
            let (at, text, _) = &all[far];
            Some(learn(&all[near], Some(text)))
                .filter(|it| it.text_in(axis.of(*at), counting).as_ref() == Some(text))
        });
        agreed.or_else(|| {
            let alone = learn(all.first()?, None);
            // As "=B4*20%" under a subtotal, it may be about one line in particular.
            let is_plain = |part: &Part| match part.offsets {
                _ if part.foreign.is_some() => part.offsets == [None; 2],
                [None | Some(0), None | Some(0)] => true,
                [Some(-1), Some(-1)] => alone.inputs().any(|it| !alone.holds(it, along)),
                _ => false,
            };
            // The other lines differ from it, which only the one that opens a balance may.
            (alone.parts.iter().all(is_plain)
                && (all.len() == 1 || all.len() == 2 && alone.reach() > 0))
                .then_some(alone)
        })
    }

    pub fn line_of(&self, at: Address) -> u32 {
        self.axis.of(at)
    }

    fn holds(&self, area: Area, along: u32) -> bool {
        let (start, end) = area.span(self.axis.other());
        (start..=end).contains(&along)
    }

    fn own_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|it| it.foreign.is_none())
    }

    /// What it takes from its own line and those near it, as it reads in the line that it was learnt from.
    pub fn inputs(&self) -> impl Iterator<Item = Area> {
        self.own_parts()
            .filter(|it| it.offsets != [None; 2])
            .map(|it| it.cells.area)
    }

    pub fn uses(&self, along: u32) -> bool {
        self.inputs().any(|it| self.holds(it, along))
    }

    /// How many lines it looks back or ahead.
    pub fn reach(&self) -> u32 {
        let offsets = self.own_parts().flat_map(|it| it.offsets).flatten();
        offsets
            .map(|it| it.unsigned_abs() as u32)
            .max()
            .unwrap_or(0)
    }

    /// Whether it carries on from the lines before, as a balance or a sum so far does.
    pub fn is_running(&self) -> bool {
        self.own_parts()
            .any(|it| matches!(it.offsets, [Some(..0), _] | [None, Some(_)]))
    }

    /// The cells of other sheets that go with the line, in the line that it was learnt from and in this one.
    pub fn foreign_cells(&self, line: u32, counting: &Counting) -> Vec<(&str, [Address; 2])> {
        let found = self.parts.iter().filter_map(|part| {
            let old = part.cells.area.to;
            let new = (counting.index(line) + part.offsets[1]?).try_into().ok()?;
            Some((
                part.foreign.as_deref()?,
                [old, self.axis.cell(new, self.axis.other().of(old))],
            ))
        });
        found.collect()
    }

    pub fn text_in(&self, line: u32, counting: &Counting) -> Option<String> {
        self.placed(&self.text, line, counting, true)
    }

    /// A line's own formula, with its references to other lines counted anew.
    pub fn relinked(&self, text: &str, line: u32, counting: &Counting) -> Option<String> {
        self.placed(text, line, counting, false)
    }

    fn placed(
        &self,
        text: &str,
        line: u32,
        counting: &Counting,
        moves_foreign: bool,
    ) -> Option<String> {
        let (mut parts, mut fits) = (self.parts.iter(), true);
        let text = rewritten(text, |reference| {
            let Target::Cells(cells) = reference.target else {
                return;
            };
            let Some(part) = parts
                .next()
                .filter(|it| moves_foreign || it.foreign.is_none())
            else {
                return;
            };
            let end =
                |old: u32, offset: Option<i64>| match offset.map(|it| it + counting.index(line)) {
                    None => Some(old),
                    Some(index) if part.foreign.is_some() => index.try_into().ok(),
                    Some(index) => counting.line(index),
                };
            let (first, last) = cells.area.span(self.axis);
            let span = end(first, part.offsets[0]).zip(end(last, part.offsets[1]));
            match span.filter(|it| it.0 <= it.1 && it.1 <= self.axis.of(LAST)) {
                Some(span) => reference.move_to(Some(cells.area.with_span(self.axis, span))),
                None => fits = false,
            }
        });
        fits.then_some(text)
    }
}
