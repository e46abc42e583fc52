//! Comparisons that SQLite decides otherwise than a person would.
//!
//! NULL is neither equal nor unequal to anything, so `status <> 'void'` drops the rows that have no
//! status. A query stops if it gives another answer once those rows count.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use deskhand_table::{Column, Kind};

use super::{
    nulls::{is_meant, operands, words},
    rewriting::{COUNTS, Rewriting, SUMS},
    sqlite::Known,
    tokens::Sort,
    tracing::Item,
};

pub(super) struct Comparison {
    left: Range<usize>,
    /// After its `NOT`, if it has one.
    sign: usize,
    right: Range<usize>,
    /// Past a `COLLATE` or an `ESCAPE`.
    end: usize,
}

/// The same statement in another reading, which is run after it.
#[derive(Clone)]
pub(super) struct Twin {
    pub sql: String,
    /// What to say if its answer differs. One without fails by itself.
    pub doubt: Option<String>,
}

/// What is known of a statement's names.
pub(super) struct Names<'a> {
    /// The columns of a file.
    pub meant: &'a HashMap<String, &'a Column>,
    pub computed: &'a BTreeSet<String>,
    pub items: &'a [Item],
    pub known: &'a Known,
}

impl Comparison {
    pub fn all(it: &Rewriting) -> Vec<Self> {
        let starts = (1..it.tokens.len())
            .filter(|at| it.is(at - 1, "select where having on when and or not ( ,"));
        starts.filter_map(|start| Self::at(it, start)).collect()
    }

    fn at(it: &Rewriting, start: usize) -> Option<Self> {
        let side = |start: usize| {
            let mut end = operands(it, start).last()?.end;
            while it.is(end, "||") {
                end = operands(it, end + 1).last()?.end;
            }
            Some(start..end)
        };
        let past = |end: usize| end + 2 * usize::from(it.is(end, "collate escape"));
        let left = side(start)?;
        let sign = past(left.end) + usize::from(it.is(past(left.end), "not"));
        it.is(sign, "= == <> != < > <= >= in like glob")
            .then_some(())?;
        let right = side(sign + 1)?;
        let end = past(right.end);
        (end <= it.tokens.len()).then_some(Self {
            left,
            sign,
            right,
            end,
        })
    }

    /// SQLite's own `LIKE` tells Ü from ü. This needs a `lower` that does not.
    pub fn fold_case(&self, it: &mut Rewriting) {
        let pattern = it.given(self.right.start).filter(|_| self.right.len() == 1);
        let is_ascii = pattern.is_some_and(|it| it.as_str().is_none_or(str::is_ascii));
        if it.is(self.sign, "like") && !is_ascii {
            it.wrap(&self.left, "lower", "");
            it.wrap(&self.right, "lower", "");
        }
    }

    /// What it would be where it is NULL, if that may keep a row.
    fn fallback(&self, it: &Rewriting, names: &Names) -> Option<String> {
        let is_own = |at: &usize| it.query_of(*at) == it.query_of(self.sign);
        let clause =
            (0..self.sign).rfind(|at| it.is(*at, "on where having select") && is_own(at))?;
        (!it.is(clause, "on")).then_some(())?;
        let columns = |span: &Range<usize>| {
            let all = span.clone().filter(|at| it.column_at(*at).is_some());
            Vec::from_iter(all.map(|at| it.key(at)))
        };
        let is_made = |span: &Range<usize>| {
            span.clone().any(|at| it.is(at, "select case"))
                || (it.has_outer_join() && !columns(span).is_empty())
        };
        let has_gaps = |span: &Range<usize>| {
            let has_gaps = |name: &String| names.meant.get(name).is_none_or(|it| it.missing > 0);
            columns(span).iter().any(has_gaps)
        };
        let (left, right) = (&self.left, &self.right);
        let first = right.start + usize::from(it.is(self.sign, "in"));
        let text = it.given(first).filter(|it| it.is_string());
        if text.is_some() || (it.is(self.sign, "in") && it.is(first, "select")) {
            let is_negative = it.is(self.sign, "<> !=") || it.is(self.sign - 1, "not");
            let holds = is_negative != text.is_some_and(|it| it == "");
            let opens = (0..left.start).rfind(|at| !it.is(*at, "("));
            let is_negated = opens.is_some_and(|at| it.is(at, "not"));
            let may_be_null = is_made(left) || has_gaps(left) || is_made(right);
            return (may_be_null && holds != is_negated && !it.is(self.sign, "< > <= >="))
                .then(|| u8::from(holds).to_string());
        }
        let is_figure = |span: &Range<usize>| {
            let is_number = |name: &String| match names.meant.get(name) {
                Some(column) => column.kind == Kind::Number,
                None => names.computed.contains(name) || names.known.numeric.contains(name),
            };
            it.is_number(span.start)
                || span.clone().any(|at| it.is_call(at, &[SUMS, COUNTS]))
                || columns(span).first().is_some_and(is_number)
        };
        // A missing score is not below 50, but a missing payment is below its bill.
        let may_be_null = |own: &Range<usize>, other: &Range<usize>| {
            let is_fixed = columns(other).is_empty() || other.clone().any(|at| it.is(at, "select"));
            (is_made(own) || (has_gaps(own) && !is_fixed)) && !is_meant(it, names.items, own)
        };
        let sides =
            [(left, right), (right, left)].map(|(own, other)| (own, may_be_null(own, other)));
        let weighs = it.is(self.sign, "< > <= >= <> !=")
            || (it.is(self.sign, "= ==") && it.is(right.start, "0"));
        (weighs && is_figure(left) && is_figure(right) && sides.iter().any(|it| it.1)).then(|| {
            let [left, right] = sides.map(|(span, may_be_null)| match may_be_null {
                true => format!("coalesce({}, 0)", it.joined(span.clone())),
                false => it.joined(span.clone()),
            });
            format!("{left} {} {right}", it.tokens[self.sign].text)
        })
    }
}

/// With NULL compared as empty text or as 0. Leaves `it` as it is.
pub(super) fn filled(it: &mut Rewriting, all: &[Comparison], names: &Names) -> Option<Twin> {
    let span = |own: &Comparison| own.left.start..own.end;
    let open = all
        .iter()
        .filter_map(|own| Some((span(own), own.fallback(it, names)?)));
    let open = Vec::from_iter(open);
    (!open.is_empty() && !it.varies()).then_some(())?;
    let texts = it.texts.clone();
    for (span, fallback) in open.iter().rev() {
        it.wrap(span, "coalesce", fallback);
    }
    let sql = it.joined(0..it.tokens.len());
    it.texts = texts;
    let named = Vec::from_iter(open.iter().take(3).map(|own| words(it, &own.0))).join(", or ");
    let has_list = |at: usize| it.is(at, "in") && it.is_a(at + 2, Sort::Keyword);
    let more = match open.iter().any(|own| own.0.clone().any(has_list)) {
        true => ". A subquery after NOT IN needs WHERE … IS NOT NULL too",
        false => "",
    };
    let doubt = format!(
        "{named} meets NULL in some rows, as at an empty cell or where a join finds no match. It is then neither true nor false, and those rows would not count. To count them, write coalesce(NAME, '') for text or coalesce(NAME, 0) for a figure. To leave them out, add AND NAME IS NOT NULL{more}"
    );
    Some(Twin {
        sql,
        doubt: Some(doubt),
    })
}
