//! Blocks of cells, and where they go when rows or columns come and go.

use std::{collections::BTreeMap, fmt};

use deskhand_documents::Address;
use serde::{Deserialize, Serialize};

pub(super) const LAST: Address = Address {
    row: 1_048_575,
    column: 16_383,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    Rows,
    Columns,
}

impl Axis {
    pub(super) fn of(self, at: Address) -> u32 {
        if self == Self::Rows {
            at.row
        } else {
            at.column
        }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Rows {
            Self::Columns
        } else {
            Self::Rows
        }
    }

    /// The cell in this row or column, at that place along it.
    pub(super) fn cell(self, line: u32, along: u32) -> Address {
        let (row, column) = if self == Self::Rows {
            (line, along)
        } else {
            (along, line)
        };
        Address { row, column }
    }

    pub(super) fn noun(self) -> &'static str {
        if self == Self::Rows { "row" } else { "column" }
    }

    /// "row 5", "columns B to D".
    pub(super) fn words(self, first: u32, count: u32) -> String {
        let name = |line: u32| match self {
            Self::Rows => (line + 1).to_string(),
            Self::Columns => Address::letters(line),
        };
        match count {
            1 => format!("{} {}", self.noun(), name(first)),
            _ => format!(
                "{}s {} to {}",
                self.noun(),
                name(first),
                name(first + count - 1)
            ),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Area {
    pub from: Address,
    pub to: Address,
}

impl Area {
    pub(super) const ALL: Self = Self {
        from: Address { row: 0, column: 0 },
        to: LAST,
    };

    /// "B4", "A2:C9", "A:C" or "2:9".
    pub fn parse(text: &str) -> Option<Self> {
        let (from, to) = Address::range(text)?;
        let end = |given: u32, last: u32| if given == u32::MAX { last } else { given };
        let to = Address {
            row: end(to.row, LAST.row),
            column: end(to.column, LAST.column),
        };
        Self::ALL.contains(to).then_some(Self { from, to })
    }

    pub(super) fn cell(at: Address) -> Self {
        Self { from: at, to: at }
    }

    pub(super) fn contains(self, at: Address) -> bool {
        at.is_within((self.from, self.to))
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        Address::overlap((self.from, self.to), (other.from, other.to))
    }

    pub(super) fn covers(self, other: Self) -> bool {
        self.contains(other.from) && self.contains(other.to)
    }

    pub(super) fn around(self, other: Self) -> Self {
        let corner = |one: Address, other: Address, pick: fn(u32, u32) -> u32| Address {
            row: pick(one.row, other.row),
            column: pick(one.column, other.column),
        };
        Self {
            from: corner(self.from, other.from, u32::min),
            to: corner(self.to, other.to, u32::max),
        }
    }

    /// Its first and last row, or column.
    pub(super) fn span(self, axis: Axis) -> (u32, u32) {
        (axis.of(self.from), axis.of(self.to))
    }

    pub(super) fn count(self, axis: Axis) -> u32 {
        axis.of(self.to) - axis.of(self.from) + 1
    }

    pub(super) fn with_span(self, axis: Axis, (first, last): (u32, u32)) -> Self {
        let (start, end) = self.span(axis.other());
        Self {
            from: axis.cell(first, start),
            to: axis.cell(last, end),
        }
    }

    /// Row by row.
    pub(super) fn cells(self) -> impl Iterator<Item = Address> {
        let row = move |row| {
            (self.from.column..=self.to.column).map(move |column| Address { row, column })
        };
        (self.from.row..=self.to.row).flat_map(row)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.from == self.to {
            true => write!(f, "{}", self.from),
            false => write!(f, "{}:{}", self.from, self.to),
        }
    }
}

/// Rows or columns that are inserted or deleted.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Shift {
    pub axis: Axis,
    /// The first of them, from 0.
    pub at: u32,
    pub count: u32,
    pub is_insert: bool,
}

impl Shift {
    pub(super) fn band(self) -> Area {
        Area::ALL.with_span(self.axis, (self.at, self.at + self.count - 1))
    }

    /// `None` if nothing is left of it. What reaches the sheet's end still does.
    pub(super) fn span(self, (first, last): (u32, u32)) -> Option<(u32, u32)> {
        let (Self { at, count, .. }, end) = (self, self.axis.of(LAST));
        let moved = |line: u32| match line < at {
            true => line,
            false if self.is_insert => line + count,
            false => line.saturating_sub(count).max(at),
        };
        match (first, last) {
            (0, last) if last == end => Some((0, end)),
            _ if self.is_insert => {
                (moved(first) <= end).then(|| (moved(first), moved(last).min(end)))
            }
            _ if first >= at && last < at + count => None,
            _ if last == end => Some((moved(first), end)),
            _ => Some((moved(first), moved(last + 1) - 1)),
        }
    }

    pub(super) fn line(self, line: u32) -> Option<u32> {
        Some(self.span((line, line))?.0)
    }

    pub(super) fn area(self, area: Area) -> Option<Area> {
        Some(area.with_span(self.axis, self.span(area.span(self.axis))?))
    }

    pub(super) fn cell(self, at: Address) -> Option<Address> {
        Some(self.area(Area::cell(at))?.from)
    }

    /// Has what is kept about cells follow them.
    pub(super) fn keys<T>(self, map: &mut BTreeMap<Address, T>) {
        let all = std::mem::take(map).into_iter();
        map.extend(all.filter_map(|(at, it)| Some((self.cell(at)?, it))));
    }

    /// Whether it changes the size of the block, and leaves some of it.
    pub(super) fn cuts(self, area: Area) -> bool {
        self.area(area)
            .is_some_and(|it| it.count(self.axis) != area.count(self.axis))
    }
}
