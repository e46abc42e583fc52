//! The last check of a call, which needs no guess about where the lists are: a formula that the call did
//! not give must not leave out new figures that lie among or beside those that it gathers.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::Address;

use super::{
    Editor,
    area::{Area, Axis},
    book::Book,
    cell::Value,
    doubts::Doubt,
    extent::{is_total, runs},
    formula::{Token, tokens},
    growing::is_sum,
    joining::{GAP, Holds},
    labels::{is_complete, is_period},
};

/// New lines that follow each other.
struct Run {
    sheet: usize,
    axis: Axis,
    /// As wide as their list.
    area: Area,
}

/// A formula that was there before the call.
struct Old<'a> {
    sheet: usize,
    at: Address,
    text: &'a str,
}

/// The cells at one place along the lines, such as a column of a list of rows.
#[derive(Clone, Copy)]
struct Strip<'a> {
    editor: &'a Editor<'a>,
    sheet: usize,
    axis: Axis,
    along: u32,
}

/// The first and last of some lines.
type Span = (u32, u32);

fn meets(spans: &[Span], (first, last): Span) -> bool {
    spans.iter().any(|it| it.0 <= last && first <= it.1)
}

fn hull(spans: &[Span]) -> Option<Span> {
    let all = spans.iter().copied();
    all.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
}

/// Whether it adds or subtracts cells that it names.
fn has_terms(formula: &str) -> bool {
    let signs = tokens(formula).map(|it| match it {
        Token::Reference(..) => "r",
        Token::Other("+" | "-") => "+",
        Token::Other(" ") => "",
        _ => "?",
    });
    String::from_iter(signs).contains("r+r") || is_sum(formula) && !formula.contains('/')
}

/// Whether it only adds.
pub(super) fn is_addition(formula: &str) -> bool {
    is_sum(formula) && has_terms(formula) && !formula.contains('-')
}

impl Strip<'_> {
    fn area(self, span: Span) -> Area {
        Area::cell(self.axis.cell(0, self.along)).with_span(self.axis, span)
    }

    /// Those of its lines that a formula names.
    fn named(self, formula: &str, sheet: usize, at: Address) -> Vec<Span> {
        let areas = self.editor.book.resolved(formula, sheet, at).areas;
        let is_own = |it: &(usize, Area)| {
            it.0 == self.sheet && meets(&[it.1.span(self.axis.other())], (self.along, self.along))
        };
        let own = areas.into_iter().filter(is_own);
        BTreeSet::from_iter(own.map(|it| it.1.span(self.axis)))
            .into_iter()
            .collect()
    }

    /// Each filled line, with its value and its formula.
    fn cells(self, span: Span) -> Vec<(u32, Value, Option<String>)> {
        let (book, mut all) = (&self.editor.book, Vec::new());
        book.sheets[self.sheet].visit(self.area(span), |at, cell| {
            let formula = super::pattern::worked_out(cell).map(String::from);
            all.extend((!cell.is_blank()).then(|| (self.axis.of(at), book.value(cell), formula)));
        });
        all
    }

    /// Each formula's line, with the lines that it names.
    fn formulas(self, span: Span) -> impl Iterator<Item = (u32, Vec<Span>)> {
        self.cells(span)
            .into_iter()
            .filter_map(move |(line, _, it)| {
                let at = self.axis.cell(line, self.along);
                Some((line, self.named(&it?, self.sheet, at)))
            })
    }

    fn typed_figures(self, span: Span) -> impl Iterator<Item = u32> {
        let all = self.cells(span).into_iter();
        all.filter_map(|it| matches!(it, (_, Value::Number(_), None)).then_some(it.0))
    }

    /// With the lines that the formulas in them use, and so on.
    fn reached(self, spans: &[Span]) -> Vec<Span> {
        let (mut all, mut open) = (BTreeSet::new(), spans.to_vec());
        while let Some(span) = open.pop() {
            if all.insert(span) {
                // A sum so far names ever longer parts of what is known already.
                let used = self.formulas(span).flat_map(|it| it.1);
                open.extend(used.filter(|it| it.0 < span.0 || it.1 > span.1));
            }
        }
        all.into_iter().collect()
    }

    fn has_total(self, span: Span) -> bool {
        self.cells(span).into_iter().any(|(line, _, formula)| {
            formula.is_some_and(|it| is_total(&it, self.axis.cell(line, self.along), self.axis))
        })
    }

    /// Whether `old`, which names these lines, would miss what `run` has here.
    fn is_missed(self, old: &Old, named: &[Span], run: &Run) -> bool {
        let (editor, axis, new) = (self.editor, self.axis, run.area.span(self.axis));
        let own = Some(axis.of(old.at)).filter(|_| old.sheet == self.sheet);
        let Some((first, last)) = hull(named).filter(|_| !meets(named, new)) else {
            return false;
        };
        let is_range = named.iter().any(|it| it.0 < it.1);
        if named.len() == 1 && !is_range {
            return own.is_some_and(|it| self.is_passed_over(first, it, new));
        }
        // Plans among plans and actuals, whose two totals are copies of each other.
        let is_strided = !is_range && named.windows(2).all(|it| it[0].1 + 1 < it[1].0);
        // A balance or a moving average belongs to its own line.
        if !is_range && !has_terms(old.text)
            || own.is_some_and(|it| (first..=last).contains(&it))
            || own.is_some() && !is_strided && editor.has_twin(old.sheet, old.at, old.text, axis)
        {
            return false;
        }
        let reached = self.reached(named);
        let count = named.iter().map(|it| it.1 + 1 - it.0).sum();
        if meets(&reached, new)
            || !self.has_entry(new, named, is_range)
            || is_complete(&editor.label_of(old.sheet, old.at), count)
        {
            return false;
        }
        let (is_addition, (start, end)) = (
            is_range || is_addition(old.text),
            hull(&reached).unwrap_or((first, last)),
        );
        if first < new.0 && new.1 < last {
            // The first against the last is about those two alone.
            let mut figures = self.typed_figures((first, last));
            return is_addition
                || figures.all(|it| meets(&[new], (it, it)) || meets(&reached, (it, it)));
        }
        let has_totals = named.iter().any(|it| self.has_total(*it));
        if last < new.0 && own.is_some_and(|it| it > new.1) {
            let gap = (last + 1, new.0 - 1);
            let stride = named.iter().rev().nth(1).map(|it| last - it.1.min(last));
            return stride.is_some_and(|it| !is_range && new.0 - last <= it)
                || self.typed_figures(gap).next().is_none()
                    && (has_totals || self.formulas(gap).next().is_none());
        }
        let (edge, gap) = match () {
            () if new.1 < start => (start, (new.1 + 1, start - 1)),
            () if end < new.0 => (end, (end + 1, new.0 - 1)),
            () => return false,
        };
        if own.is_some_and(|it| meets(&[gap], (it, it))) {
            return false;
        }
        // A section with its own total is no part of the one beside it, but of what adds up the sections.
        if self.has_total(new) {
            return has_totals && gap.1 < gap.0 + GAP && self.typed_figures(gap).next().is_none();
        }
        let is_dated = |line| {
            let heading = axis.cell(line, axis.other().of(run.area.from));
            axis == Axis::Columns && is_period(&editor.book.shown_at(self.sheet, heading))
        };
        is_addition
            && gap.0 > gap.1
            && meets(named, (edge, edge))
            && is_dated(edge) == is_dated(new.0)
            && editor.holds(self.sheet, run.area, axis) != Holds::Total
    }

    /// Whether the new lines have a figure of their own here, or one of the codes that a range has.
    fn has_entry(self, new: Span, named: &[Span], is_range: bool) -> bool {
        self.cells(new).into_iter().any(|cell| match cell {
            (line, _, Some(formula)) => {
                let used = self.named(&formula, self.sheet, self.axis.cell(line, self.along));
                // A discount is a share of one figure, and a further total is no entry.
                used.is_empty() || formula.contains('*') && matches!(used[..], [it] if it.0 == it.1)
            }
            (_, Value::Number(_), _) => true,
            (_, code, _) => {
                let mut known = named.iter().flat_map(|it| self.cells(*it));
                is_range && known.any(|it| it.1 == code)
            }
        })
    }

    /// Whether a figure comes between a subtotal and the tax on it, which a total adds up.
    fn is_passed_over(self, base: u32, own: u32, new: Span) -> bool {
        let adds_both =
            |(_, named): (u32, Vec<Span>)| meets(&named, (base, base)) && meets(&named, (own, own));
        base < new.0
            && new.1 < own
            && !(self.cells(new).iter()).all(|it| matches!(it, (_, Value::Text(_), None)))
            && self.formulas((own + 1, own + GAP)).any(adds_both)
    }
}

/// How many figures a formula takes, and then each formula that it takes by itself.
fn counts(book: &Book, sheet: usize, at: Address, is_outer: bool) -> Vec<usize> {
    let formula = book.sheets[sheet].get(at).and_then(|it| it.formula);
    let areas = formula.map(|it| book.resolved(&it.text, sheet, at).areas);
    let mut all = vec![0];
    for (sheet, area) in areas.unwrap_or_default() {
        book.sheets[sheet].visit(area, |_, cell| {
            all[0] +=
                usize::from(cell.formula.is_some() || matches!(book.value(cell), Value::Number(_)))
        });
        if is_outer && area.from == area.to {
            all.extend(counts(book, sheet, area.from, false));
        }
    }
    all
}

fn divisors(formula: &str) -> impl Iterator<Item = usize> {
    let signs = Vec::from_iter(tokens(formula).map(|it| match it {
        Token::Other(text) => text,
        _ => "",
    }));
    let mut signs = signs.into_iter().filter(|it| *it != " ").peekable();
    std::iter::from_fn(move || {
        signs.find(|it| *it == "/")?;
        Some(signs.peek().and_then(|it| it.parse().ok()))
    })
    .flatten()
    .filter(|it| *it > 1)
}

impl Editor<'_> {
    pub fn check_omissions(&mut self) {
        let (runs, mut found) = (self.new_runs(), BTreeMap::new());
        let has_filled =
            |it: &super::sheet::Sheet| it.log.values().any(|it| it.1 && it.0.is_empty());
        if self.steps.is_empty() && !self.book.sheets.iter().any(has_filled) {
            return;
        }
        for (sheet, own) in self.book.sheets.iter().enumerate() {
            own.visit_formulas(|at, _, formula| {
                let Some(origin) = formula.origin else {
                    return;
                };
                let old = Old {
                    sheet,
                    at,
                    text: &formula.text,
                };
                let why = self.omission(&old, &runs);
                let why = why.or_else(|| self.stale_divisor(&old, (own.origin?, origin)));
                found.extend(why.map(|it| ((sheet, at), Doubt::Formula(it))));
            });
        }
        self.check_categories(&runs);
        for ((sheet, at), doubt) in found {
            self.book.sheets[sheet].doubts.entry(at).or_insert(doubt);
        }
    }

    /// The lines that hold nothing but what this call has put there.
    fn new_runs(&self) -> Vec<Run> {
        let mut all = Vec::new();
        for (sheet, own) in self.book.sheets.iter().enumerate() {
            let is_new = |at: &Address| own.log.get(at).is_some_and(|it| it.1 && it.0.is_empty());
            let new = own.log.keys().copied().filter(is_new);
            let new = Vec::from_iter(new.filter(|it| !self.is_blank(sheet, *it)));
            for axis in [Axis::Rows, Axis::Columns] {
                for area in self.stretches(sheet, axis, &new) {
                    let mut lines = BTreeSet::from_iter(axis.of(area.from)..=axis.of(area.to));
                    own.visit(area, |at, cell| {
                        if !cell.is_blank() && !is_new(&at) {
                            lines.remove(&axis.of(at));
                        }
                    });
                    let areas = runs(&lines).into_iter().map(|it| area.with_span(axis, it));
                    all.extend(areas.map(|area| Run { sheet, axis, area }));
                }
            }
        }
        all
    }

    fn omission(&self, old: &Old, runs: &[Run]) -> Option<String> {
        runs.first()?;
        let areas = self.book.resolved(old.text, old.sheet, old.at).areas;
        let run = runs.iter().find(|run| {
            let (sheet, axis) = (run.sheet, run.axis);
            // A table that is looked up in gains nothing by another column.
            let own = areas
                .iter()
                .filter(|it| it.0 == sheet && it.1.count(axis.other()) == 1);
            let places = BTreeSet::from_iter(own.map(|it| axis.other().of(it.1.from)));
            let (start, end) = run.area.span(axis.other());
            places.range(start..=end).any(|&along| {
                let strip = Strip {
                    editor: self,
                    sheet,
                    axis,
                    along,
                };
                strip.is_missed(old, &strip.named(old.text, old.sheet, old.at), run)
            })
        })?;
        Some(super::doubts::left_out(
            &self.new_lines(run.sheet, run.axis, run.area),
        ))
    }

    /// Tells of a new category, where each of the others has a sum of its own.
    fn check_categories(&mut self, runs: &[Run]) {
        let (book, mut summed) = (&self.book, BTreeMap::<_, BTreeSet<String>>::new());
        let key = |sheet, at| book.shown_at(sheet, at).trim().to_lowercase();
        for (sheet, own) in book.sheets.iter().enumerate().filter(|_| !runs.is_empty()) {
            own.visit_formulas(|at, _, formula| {
                if formula.text.contains("SUMIF") {
                    for pair in book.resolved(&formula.text, sheet, at).areas.windows(2) {
                        if pair[1].1.from == pair[1].1.to && pair[0].1.count(Axis::Columns) == 1 {
                            summed
                                .entry(pair[0])
                                .or_default()
                                .insert(key(pair[1].0, pair[1].1.from));
                        }
                    }
                }
            });
        }
        let mut missing = BTreeSet::new();
        for ((sheet, area), keys) in summed {
            let (mut new, mut old) = (Vec::new(), 0);
            book.sheets[sheet].visit(area, |at, cell| {
                let is_new = |it: &Run| it.sheet == sheet && it.area.contains(at);
                match book.value(cell) {
                    Value::Text(text) if keys.contains(&text.trim().to_lowercase()) => {}
                    Value::Text(text) if runs.iter().any(is_new) => new.push(format!("“{text}”")),
                    Value::Text(_) => old += 1,
                    _ => {}
                }
            });
            // A whole column has its header too.
            missing.extend(
                new.into_iter()
                    .filter(|_| old <= u32::from(area.from.row == 0)),
            );
        }
        if !missing.is_empty() {
            let missing = super::report::few(&Vec::from_iter(missing));
            self.warn(format!("No sum by category takes in {missing}, and so neither does their total. Add a line for it to the summary."));
        }
    }

    /// An average that divides by a typed count, which is no longer that of its figures.
    fn stale_divisor(&self, old: &Old, (sheet, origin): (usize, Address)) -> Option<String> {
        divisors(old.text).next()?;
        let before = counts(&self.original, sheet, origin, true);
        let is_divisor = |count: &usize| divisors(old.text).any(|it| it == *count);
        before.iter().copied().find(is_divisor)?;
        let mut pairs = before
            .into_iter()
            .zip(counts(&self.book, old.sheet, old.at, true));
        let (was, is) = pairs.find(|(was, is)| was != is && is_divisor(was))?;
        Some(format!(
            "divides by {was}, the number of its figures, and would now have {is}. Give it the right divisor, or the same formula if that stays"
        ))
    }
}
