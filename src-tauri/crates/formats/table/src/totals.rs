//! Which rows sum up others, going by their formulas, labels, figures and places.

use std::collections::{BTreeMap, VecDeque};

use crate::{
    Formula, Record,
    evidence::{Evidence, Running},
    footers::{Footer, Signs},
    labels::{self, Label},
    outline,
    tally::Seen,
    twice::{self, Splits},
};

/// How many of the latest gaps, headings and totals a sum may start from.
const STARTS: usize = 12;
/// No more rows than this after a total are likely to be worked out from it, as a tax is.
const AFTERTHOUGHTS: usize = 3;

#[derive(Clone)]
pub(crate) struct Suspect {
    pub line: u64,
    pub words: String,
    /// Its label, by which an option can name it in next month's file too.
    pub name: String,
    /// Where it has figures.
    pub places: Vec<usize>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Verdict {
    /// The same row stands further up.
    Repeated,
    /// It looks like the rows around it, and no sum speaks for it.
    Possible,
    Likely,
    /// Its `places` hold totals, beside an entry of another list.
    InPart,
    Sure,
}

impl Suspect {
    pub fn is(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Totals {
    found: BTreeMap<u64, Suspect>,
    running: Vec<Running>,
    starts: VecDeque<Vec<Running>>,
    rows: usize,
    /// Cells that are no figures, in all of those rows.
    labels: usize,
    /// And those that are.
    figures: usize,
    totals: usize,
    /// The items of an invoice are over, and its taxes and payments have begun.
    is_in_tail: bool,
    ends_with_profit: bool,
    is_total_sure: bool,
    /// While the table is short. Each with whether a formula adds up its column.
    lines: Vec<(outline::Line, Suspect, bool)>,
    is_after_heading: bool,
    /// The line of the only total so far, if just a round sum shows it, and how many rows it follows.
    unlabelled: Option<(u64, usize)>,
    /// It is in doubt if nothing follows it.
    last: Option<Suspect>,
    /// It matched, but may have by chance, unless the next group ends likewise.
    by_chance: Option<Suspect>,
    since_total: Option<Vec<Suspect>>,
    /// With its figures, and whether it is labelled as a total.
    first: Option<(Suspect, Vec<Seen>, bool)>,
    /// The latest balance, with its figures and the sums at that point.
    balance: Option<(u64, Vec<Seen>, Vec<Running>)>,
    footer: Footer,
    splits: Splits,
    /// The first total whose formula gives another sum than the rows above it.
    pub stale: Option<Suspect>,
}

impl Totals {
    pub fn meet(&mut self, record: &Record, seen: &[Seen], is_apart: bool) {
        if self.running.len() < seen.len() {
            self.running.resize(seen.len(), Running::default());
        }
        let (mut labels, mut label, mut figures, mut is_near) = (0, None, 0, false);
        let mut formula = record.formula(seen.len());
        for (at, cell) in seen.iter().enumerate() {
            match cell {
                Seen::Nothing => {}
                Seen::Date => labels += 1,
                Seen::Text(own) => {
                    (labels, label) = (labels + 1, label.max(*own));
                    let starts = |start| record.cell(at).text.starts_with(start);
                    if *own > Some(Label::Part) && (starts("=SUM") || starts("=SUBT")) {
                        formula = Some(Formula::Total);
                    }
                }
                Seen::Figure(values) => {
                    figures += 1;
                    is_near |= self.is_near(at, values);
                }
            }
        }
        if is_apart || figures == 0 {
            self.end_group();
            self.is_after_heading = true;
        }
        if figures == 0 && formula.is_none() {
            return;
        }
        self.last = None;
        let is_sparse = (labels as f64) < self.labels as f64 / self.rows as f64 - 0.9;
        let is_short = (figures as f64) < self.figures as f64 / self.rows as f64 - 0.5;
        if label == Some(Label::Part) && self.rows > 0 && !seen.contains(&Seen::Date) {
            return self.add(suspect(record, seen));
        }
        let is_apart = std::mem::take(&mut self.is_after_heading);
        let signs = Signs {
            label,
            formula,
            is_apart,
            follows_total: self.totals > 0,
        };
        self.footer.meet(record, seen, &self.running, signs);
        self.splits.meet(record.line, seen);
        if self.lines.len() <= outline::ROWS && seen.len() <= 100 {
            let line = outline::Line {
                seen: seen.into(),
                label,
                is_apart,
                is_total: false,
            };
            self.lines
                .push((line, suspect(record, seen), formula >= Some(Formula::Added)));
        }
        let is_due = label == Some(Label::Result) && record.texts().any(labels::is_due);
        let stands_out = is_due
            || is_sparse
            || is_short
            || matches!(label, Some(Label::Charge | Label::Average));
        self.ends_with_profit = label == Some(Label::Result) && !is_due;
        let label = label
            .filter(|it| *it > Label::Part || (*it == Label::Result && (labels == 1 || is_sparse)));
        let is_odd = label.is_some() || formula.is_some() || is_sparse || is_near;
        if self.rows == 0 && self.first.is_none() {
            let is_total = matches!(label, Some(Label::Total | Label::StartsAsTotal));
            self.first = Some((suspect(record, seen), seen.into(), is_total));
        }
        if is_odd && self.judge(record, seen, (label, labels, is_sparse, is_short), formula) {
            return self.start_afresh();
        }
        for (running, cell) in self.running.iter_mut().zip(seen) {
            if let Seen::Figure(values) = cell {
                running.sums = [running.sums[0] + values[0], running.sums[1] + values[1]];
                (running.last, running.largest) = (values[0], running.largest.max(values[0]));
                running.count += usize::from(values[0] != 0.0);
                running.negatives += usize::from(values[0] < 0.0);
            }
        }
        (self.rows, self.labels) = (self.rows + 1, self.labels + labels);
        self.figures += figures;
        match &mut self.since_total {
            Some(rows) if rows.len() < AFTERTHOUGHTS => {
                let verdict = if stands_out {
                    Verdict::Likely
                } else {
                    Verdict::Possible
                };
                rows.push(suspect(record, seen).is(verdict));
            }
            rows => *rows = None,
        }
        if self
            .by_chance
            .as_ref()
            .is_some_and(|it| it.line == record.line)
        {
            self.start_afresh();
        }
    }

    /// A quick look, so that most rows need no closer one.
    #[inline]
    fn is_near(&self, at: usize, values: &[f64; 2]) -> bool {
        let start = self.starts.back().and_then(|start| start.get(at));
        let earlier = start.map_or([0.0; 2], |it| it.sums);
        (0..2).any(|way| {
            let rest = self.running[at].sums[way] - values[way];
            rest.abs() < 0.05 || (rest - earlier[way]).abs() < 0.05
        })
    }

    /// Whether it is a total, or may be one, and so does not count in later ones.
    fn judge(
        &mut self,
        record: &Record,
        seen: &[Seen],
        (label, labels, is_sparse, is_short): (Option<Label>, usize, bool, bool),
        formula: Option<Formula>,
    ) -> bool {
        let it = Evidence::of(&self.running, &self.starts, record, seen, label.is_some());
        let (some, all) = (it.matched > 0, it.matched > 0 && it.others == 0);
        // As a booking is that has a date, and was paid to a firm called Total.
        let is_full = labels > 1 && !is_sparse;
        if formula == Some(Formula::Total)
            && is_full
            && let Some(part) = in_part(record, seen)
        {
            self.add(part);
            return false;
        }
        if (formula, label) == (Some(Formula::Total), Some(Label::Total)) && !some && it.others > 0
        {
            self.stale.get_or_insert_with(|| suspect(record, seen));
        }
        let is_closing = label == Some(Label::Balance) && self.balance.is_none();
        // An article with its own code, unit and price, whose round quantity is that of two others.
        let is_article = matches!(label, Some(Label::StartsAsTotal | Label::EndsAsTotal))
            && (is_full && !is_short && labels > 2 && formula.is_none())
            && (it.rows == 2 && it.digits < 3 && it.others >= it.matched);
        // "Sum Ting Ltd". A list with totals may have one for that firm.
        let is_firm = label == Some(Label::StartsAsTotal)
            && (!some || it.rows < 2 && it.digits < 3)
            && (self.totals == 0 && self.rows > 0 && !is_sparse && !is_short && formula.is_none())
            && record.texts().any(labels::is_firm_like_a_total);
        if is_article || is_firm {
            if let Some((line, ..)) = self.lines.last_mut().filter(|it| it.1.line == record.line) {
                line.label = None;
            }
            return false;
        }
        let is_sure = match label {
            _ if formula == Some(Formula::Total) => true,
            _ if formula == Some(Formula::Added) && (some || label > Some(Label::Part)) => true,
            Some(Label::Balance) => self.balances(record, seen) || (some && it.rows > 1),
            Some(Label::Total) if is_full => all && it.rows > 1,
            Some(Label::Total) => some,
            Some(Label::StartsAsTotal | Label::EndsAsTotal) if all && (it.rows > 1 || !is_full) => {
                true
            }
            _ if formula.is_some() => false,
            Some(Label::Result) if it.matched >= it.others && it.rows > 1 && it.size >= 10.0 => {
                false
            }
            Some(Label::StartsAsTotal | Label::EndsAsTotal)
                if is_sparse || (some && it.rows > 1) =>
            {
                false
            }
            Some(Label::StartsAsTotal) if !is_full => false,
            _ if is_sparse && labels == 0 && some && it.rows > 1 => {
                (all && it.size >= 10.0) || it.rows > 2 && it.digits > 1
            }
            _ if self.is_beyond_chance(&it, is_sparse) => false,
            _ => {
                let is_half = some && it.matched >= it.others && it.rows > 1;
                let is_telling = it.digits > 2
                    || it.size >= 10.0 && (it.rows > 2 || it.matched > 1 && it.digits > 1);
                let stands_out =
                    (is_sparse && labels == 0) || (label == Some(Label::Average) && !is_full);
                if (is_half && is_telling) || (stands_out && self.rows > 1) {
                    self.last = Some(suspect(record, seen));
                }
                if is_half && it.has_one_sign && it.size >= 10.0 {
                    self.by_chance = Some(suspect(record, seen));
                }
                return false;
            }
        };
        let between = self.since_total.replace(Vec::new()).unwrap_or_default();
        // Items, their subtotal, a tax, the total, a deposit, and what is due.
        let is_due =
            !is_sure && !some && !is_full && (label == Some(Label::Balance) || formula.is_some());
        let is_gross = some && !it.is_since_last_start && label != Some(Label::Balance);
        if self.is_in_tail || (self.totals == 1 && (is_gross || is_due)) {
            self.add_afterthoughts(between);
        }
        let sums_above = some || label > Some(Label::Part);
        self.is_total_sure = is_sure;
        if !(is_sure || some) || !sums_above || label == Some(Label::Balance) || self.rows == 0 {
            self.since_total = None;
        }
        let is_like_a_booking = is_full && !is_short && !some && self.rows > 0 && formula.is_none();
        let verdict = match () {
            _ if is_sure => Verdict::Sure,
            _ if is_like_a_booking || formula == Some(Formula::Added) => Verdict::Possible,
            _ => Verdict::Likely,
        };
        if is_closing && !is_sure {
            self.last = Some(suspect(record, seen));
        }
        self.unlabelled = (is_sure && label.is_none() && formula.is_none() && self.totals == 0)
            .then_some((record.line, self.rows))
            .filter(|_| it.digits + it.matched < 5);
        self.totals += 1;
        self.add(suspect(record, seen).is(verdict));
        true
    }

    /// The rows that lead from a total to a profit are entries like any other.
    fn add_afterthoughts(&mut self, mut rows: Vec<Suspect>) {
        rows.retain(|row| {
            !self.ends_with_profit && (self.is_total_sure || row.verdict == Verdict::Likely)
        });
        self.is_in_tail |= rows.iter().any(|row| row.verdict == Verdict::Likely);
        rows.into_iter().for_each(|row| self.add(row));
    }

    fn is_beyond_chance(&mut self, it: &Evidence, is_sparse: bool) -> bool {
        if it.matched == 0 || it.matched < it.others || it.rows < 2 || it.size < 10.0 {
            return false;
        }
        if it.is_since_last_start
            && it.has_one_sign
            && let Some(earlier) = self.by_chance.take()
        {
            self.add(earlier);
            return true;
        }
        let is_long = it.digits + it.rows.min(3) + it.matched.min(3) > 6;
        is_sparse || (it.has_one_sign && is_long)
    }

    /// Whether the balance before it and the rows since then make this one.
    fn balances(&mut self, record: &Record, seen: &[Seen]) -> bool {
        let own = (record.line, seen.into(), self.running.clone());
        let Some((line, earlier, then)) = self.balance.replace(own) else {
            return false;
        };
        let follows = |(at, cells): (usize, (&Seen, &Seen))| match cells {
            (Seen::Figure(from), Seen::Figure(to)) => (0..2).any(|way| {
                let moved = self.running[at].sums[way] - then[at].sums[way];
                to[way] != 0.0 && (from[way] + moved - to[way]).abs() < 0.005
            }),
            _ => false,
        };
        let follows = earlier.iter().zip(seen).enumerate().any(follows);
        if let Some(earlier) = self.found.get_mut(&line).filter(|_| follows) {
            earlier.verdict = Verdict::Sure;
        }
        follows
    }

    fn add(&mut self, suspect: Suspect) {
        if self
            .found
            .get(&suspect.line)
            .is_none_or(|it| it.verdict < suspect.verdict)
        {
            self.found.insert(suspect.line, suspect);
        }
    }

    fn start_afresh(&mut self) {
        if self.starts.len() == STARTS {
            self.starts.pop_front();
        }
        self.starts.push_back(self.running.clone());
    }

    fn end_group(&mut self) {
        // Where gaps are everywhere, they end nothing.
        let is_rare = self.starts.len() < STARTS;
        if let Some(last) = self.last.take_if(|_| is_rare) {
            self.add(last);
        }
        self.by_chance = None;
        self.start_afresh();
    }

    pub fn finish(mut self) -> impl Iterator<Item = Suspect> {
        let mut after = self.since_total.take().unwrap_or_default();
        if let Some((line, _)) = self.unlabelled.filter(|it| it.1 < self.rows) {
            self.found
                .entry(line)
                .and_modify(|it| it.verdict = Verdict::Likely);
            after.retain(|row| row.verdict == Verdict::Likely);
        }
        if let Some(profit) = after.pop_if(|_| self.ends_with_profit) {
            self.add(profit.is(Verdict::Possible));
        }
        self.add_afterthoughts(after);
        if let Some(last) = self.last.take() {
            self.add(last);
        }
        let footer = std::mem::take(&mut self.footer).finish();
        for row in footer
            .into_iter()
            .chain(std::mem::take(&mut self.splits).finish())
        {
            self.add(row);
        }
        if let Some((first, seen, is_labelled)) = self.first.take() {
            let is_bare = self.labels + 1 >= self.rows
                && seen
                    .iter()
                    .all(|it| matches!(it, Seen::Nothing | Seen::Figure(_)));
            let is_entry = self.is_entry(&first, &seen);
            let is_counted = !self.found.contains_key(&first.line);
            let sums_the_rest = |(cell, all): (&Seen, &Running)| match cell {
                Seen::Figure(values) => Some((0..2).any(|way| {
                    let times = if is_counted { 2.0 } else { 1.0 };
                    let is_telling = is_labelled
                        || (all.count + usize::from(is_bare) > 3 && values[way].abs() >= 10.0);
                    is_telling
                        && (all.sums[way] - times * values[way]).abs() < values[way].abs() * 1e-9
                })),
                _ => None,
            };
            let matches = || seen.iter().zip(&self.running).filter_map(sums_the_rest);
            let matched = matches().filter(|it| *it).count();
            if is_entry {
                self.found.clear();
            } else if matched > 0
                && (is_bare || matched * 2 >= matches().count())
                && (is_counted || is_labelled)
            {
                self.add(first.is(if is_labelled {
                    Verdict::Sure
                } else {
                    Verdict::Likely
                }));
            }
        }
        if self.lines.len() <= outline::ROWS {
            self.add_outline();
        }
        self.found.into_values()
    }

    /// A first row whose name only starts like a total's is none if each of its figures is outdone below.
    fn is_entry(&self, first: &Suspect, seen: &[Seen]) -> bool {
        let is_outdone = |(cell, all): (&Seen, &Running)| match cell {
            Seen::Figure(values) => all.negatives == 0 && values[0] < all.largest,
            _ => true,
        };
        self.found.len() == 1
            && (self.found.get(&first.line)).is_some_and(|it| it.verdict == Verdict::Likely)
            && labels::of(&first.name) == Some(Label::StartsAsTotal)
            && (first.places.len() > 1 || labels::names_a_firm(&first.name))
            && seen.iter().zip(&self.running).all(is_outdone)
    }

    fn add_outline(&mut self) {
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        for (mut line, row, has_formula) in std::mem::take(&mut self.lines) {
            let verdict = self.found.get(&row.line).map(|it| it.verdict);
            line.is_total = has_formula
                || verdict == Some(Verdict::Sure)
                || (verdict.is_some() && line.label > Some(Label::Part));
            lines.push(line);
            rows.push(row.is(if has_formula {
                Verdict::Sure
            } else {
                Verdict::Likely
            }));
        }
        let numbered = rows
            .iter()
            .zip(&lines)
            .map(|(row, line)| (&*row.words, &*line.seen));
        let parents = twice::parents(&Vec::from_iter(numbered));
        let mut totals = outline::totals(&lines);
        // An only child equals its parent, and is no total for that.
        for at in parents
            .iter()
            .flat_map(|it| it.1.clone())
            .filter(|at| !lines[*at].is_total)
        {
            totals.retain(|it| *it != at);
            self.found.remove(&rows[at].line);
        }
        for at in totals.into_iter().chain(parents.iter().map(|it| it.0)) {
            if self
                .found
                .get(&rows[at].line)
                .is_none_or(|it| it.verdict != Verdict::InPart)
            {
                self.add(rows[at].clone());
            }
        }
    }
}

pub(crate) fn suspect(record: &Record, seen: &[Seen]) -> Suspect {
    let places = (0..seen.len()).filter(|at| matches!(seen[*at], Seen::Figure(_)));
    let labels = (0..seen.len()).rev().filter_map(|at| match seen[at] {
        Seen::Text(label) => Some((label, at)),
        _ => None,
    });
    let name = labels
        .max_by_key(|it| it.0)
        .map_or("", |it| record.cell(it.1).text);
    Suspect {
        line: record.line,
        words: record.words(),
        name: name.trim().into(),
        places: places.collect(),
        verdict: Verdict::Likely,
    }
}

/// As where the total of the income stands beside one of the expenses, which has a label of its own.
fn in_part(record: &Record, seen: &[Seen]) -> Option<Suspect> {
    let mut part = suspect(record, seen).is(Verdict::InPart);
    let is_summed = |at: &usize| record.cell(*at).formula().is_some();
    let is_entry = |at: &usize| {
        !is_summed(at)
            && *at > 0
            && matches!(seen[at - 1], Seen::Text(label) if label < Some(Label::Part))
    };
    part.places.iter().any(is_entry).then_some(())?;
    part.places.retain(is_summed);
    Some(part)
}
