//! Steps that the chat took for every row of a page become a loop, which then takes as many as there are.

use std::collections::HashSet;

use deskhand_outline::{Outline, shape};
use deskhand_tool::Gesture;
use serde_json::{Map, Value};

use super::{
    draft::{Draft, Line},
    flows::member,
    lists::{self, LONGEST_ROUND, List, Lists, over_a_list, replace},
    merging::{Round, merged, needles_of},
    texts::Needle,
    tokens::tokens,
};
use crate::{
    Locator, Step, dates,
    format::{Lacks, ROW, Unsettled},
    pager,
    pattern::{exactly, matches},
    reading::{row_at, title},
    template::{expression, literal, quoted, words},
};

type Row = Map<String, Value>;

pub fn fold(draft: &mut Draft) {
    let (mut lists, mut walked) = (Lists::of(draft), HashSet::new());
    // Counted from the end, as naming a list may add a step before this one.
    let mut remaining = draft.lines.len();
    while remaining > 0 {
        let at = draft.lines.len() - remaining;
        let folded = over_the_page(draft, at, &mut walked).map(|(length, list)| {
            lists.of_loops.extend(list);
            length
        });
        remaining -= folded
            .or_else(|| over_a_list(draft, at, &lists))
            .unwrap_or(1);
    }
    lists::fold_items(draft, &lists);
}

/// The locators that could mean "this control in every row", the narrowest first.
fn every_such(outline: &Outline, at: usize, own: &Locator) -> Vec<Locator> {
    let around = outline.surroundings(at);
    let base = Locator {
        beside: None,
        nth: None,
        of: None,
        ..own.clone()
    };
    let alike = Locator {
        name: shape(&base.name),
        ..base.clone()
    };
    let column = around
        .column
        .and_then(|at| around.headers.get(at))
        .map(|header| exactly(header));
    let by_column = column.map(|column| Locator {
        name: "*".into(),
        column: Some(column),
        ..base.clone()
    });
    let untitled = Locator {
        under: around.chapters.first().map(|title| exactly(title)),
        ..alike.clone()
    };
    [Some(base), Some(alike), by_column, Some(untitled)]
        .into_iter()
        .flatten()
        .collect()
}

/// Gives how many lines became a loop, and the loop's results if later steps use them. `walked` are
/// the calls of rows that made none, so that the rest of them is not taken for all.
fn over_the_page(
    draft: &mut Draft,
    at: usize,
    walked: &mut HashSet<usize>,
) -> Option<(usize, Option<List>)> {
    let (line, call) = (&draft.lines[at], &draft.calls[draft.lines[at].call]);
    if walked.contains(&line.call) {
        return None;
    }
    let (own, target) = (
        line.step.on.clone().filter(|_| line.step.read.is_none())?,
        (call.target(0))
            .filter(|at| pager::page_number(&call.before, *at).is_none_or(|it| it > 2))?,
    );
    every_such(&call.before, target, &own)
        .into_iter()
        .find_map(|each| {
            let walk = Walk::along(draft, at, each)?;
            walked.extend(walk.taken.iter().map(|(_, lines)| lines[0].call));
            Some((walk.length, walk.fold(draft, at)?))
        })
}

/// The chat's way through the rows of one or more pages.
struct Walk {
    each: Locator,
    /// The rows that it took, each with its lines.
    taken: Vec<(Row, Vec<Line>)>,
    /// Those of every page.
    shown: Vec<Row>,
    next_page: Option<Locator>,
    /// How many lines it covers.
    length: usize,
}

impl Walk {
    fn along(draft: &Draft, at: usize, each: Locator) -> Option<Self> {
        let lines = &draft.lines[at..];
        let row_of = |line: &Line| {
            let call = &draft.calls[line.call];
            let (target, all) = (call.target(0)?, each.all(&call.before).ok()?);
            let rows = || {
                all.iter()
                    .map(|at| row_at(&call.before, *at))
                    .collect::<Vec<_>>()
            };
            (line.step.tool == lines[0].step.tool && all.contains(&target))
                .then(|| (row_at(&call.before, target), rows()))
        };
        let turns = |line: &Line, page: usize| {
            let (call, on) = (&draft.calls[line.call], line.step.on.as_ref()?);
            let at = call.target(0).filter(|_| line.step.clicks_on_a_page())?;
            pager::turned_by(on, &call.before, at, page)
        };
        let period = 1 + lines[1..]
            .iter()
            .take(LONGEST_ROUND)
            .position(|line| row_of(line).is_some() || turns(line, 2).is_some())?;
        let mut walk = Self {
            each: each.clone(),
            taken: Vec::new(),
            shown: Vec::new(),
            next_page: None,
            length: 0,
        };
        let (mut rest, mut is_new_page, mut page) = (lines, true, 1);
        while let Some(first) = rest.first() {
            if let Some((row, shown)) = row_of(first) {
                let mut own = rest[..period.min(rest.len())].to_vec();
                // After the last row there was no need to go back.
                let goes_back = lines[period - 1].step.does(Gesture::Back);
                let is_short = goes_back
                    && !own
                        .get(period - 1)
                        .is_some_and(|line| line.step.does(Gesture::Back));
                rest = &rest[own.len().min(period - usize::from(is_short))..];
                if is_short {
                    own.truncate(period - 1);
                    own.push(lines[period - 1].clone());
                }
                walk.taken.push((row, own));
                if std::mem::take(&mut is_new_page) {
                    let is_known = |row: &Row| walk.shown.contains(row);
                    let new: Vec<Row> = shown.into_iter().filter(|row| !is_known(row)).collect();
                    walk.shown.extend(new);
                }
                walk.length = lines.len() - rest.len();
            } else if let Some(next) =
                turns(first, page + 1)
                // A numbered page may have no row to take, but such a Next is a form's.
                && (pager::is_unseen(&next) || rest.get(1).and_then(row_of).is_some())
            {
                page += 1;
                walk.length = lines.len() - rest.len() + 1;
                (walk.next_page, is_new_page, rest) = (Some(next), true, &rest[1..]);
            } else {
                break;
            }
        }
        if walk.next_page.is_none() && lines[0].step.is_in_browser() {
            walk.next_page = pager::in_case(&draft.calls[lines[0].call].before);
        }
        (walk.taken.len() > 1).then_some(walk)
    }

    /// The part that tells the rows apart: an id rather than a date or an amount.
    fn key(&self) -> Option<String> {
        let all: Vec<Vec<Needle>> = self.shown.iter().map(needles_of).collect();
        let texts = |part: &Needle| -> Vec<&str> {
            let own = all
                .iter()
                .filter_map(|row| row.iter().find(|own| own.expression == part.expression));
            own.map(|own| own.text.as_str())
                .filter(|text| !text.is_empty())
                .collect()
        };
        let is_unique =
            |part: &&Needle| texts(part).into_iter().collect::<HashSet<_>>().len() == all.len();
        let is_weak = |part: &&Needle| {
            dates::form_of(&part.text).is_some()
                || part.text.contains(['$', '€', '£'])
                || part.text.contains('.') && part.text.parse::<f64>().is_ok()
        };
        all.first()?
            .iter()
            .filter(is_unique)
            .min_by_key(is_weak)
            .map(|part| part.expression.clone())
    }

    /// The cell that the user chose the rows by, if any. Nothing if they named the rows themselves,
    /// or if the chat took only some for a reason that the user did not give.
    fn filter(&self, key: &str, draft: &Draft) -> Option<Option<String>> {
        let key_of = |row: &Row| {
            needles_of(row)
                .into_iter()
                .find(|part| part.expression == key)
                .map(|part| part.text)
        };
        let taken: Vec<_> = self.taken.iter().map(|(row, _)| key_of(row)).collect();
        let are_taken = |wanted: &dyn Fn(&Row) -> bool| {
            self.shown
                .iter()
                .all(|row| wanted(row) == taken.contains(&key_of(row)))
                && self.shown.iter().filter(|row| wanted(row)).count() == taken.len()
        };
        if taken
            .iter()
            .flatten()
            .all(|key| draft.is_named(key) || draft.chat.said.covers(key))
        {
            return None;
        }
        let first = &self.taken[0].0;
        let is_own = |cell: &String| {
            first["control"] != **cell && !first.contains_key(cell) && !self.is_action(cell, draft)
        };
        // A date's month too: "2026-11-*".
        let patterns = cells(first).into_iter().filter(is_own).flat_map(|cell| {
            let is_date = dates::form_of(&cell) == Some("%Y-%m-%d");
            let month = (is_date && draft.is_named(&cell[..7])).then(|| format!("{}*", &cell[..8]));
            [draft.is_named(&cell).then(|| exactly(&cell)), month]
        });
        let fits = |pattern: &String| {
            are_taken(&|row| cells(row).iter().any(|cell| matches(pattern, cell)))
        };
        match patterns.flatten().find(fits) {
            Some(pattern) => Some(Some(literal(&pattern))),
            None => are_taken(&|_| true).then_some(None),
        }
    }

    /// A control that every row has says nothing about a row.
    fn is_action(&self, cell: &String, draft: &Draft) -> bool {
        let mut nodes = draft.calls.iter().flat_map(|call| call.before.nodes());
        self.shown.iter().all(|row| cells(row).contains(cell))
            && nodes.any(|node| node.reference.is_some() && node.name == *cell)
    }

    /// A word that all rows had, and for whose sake the chat may have taken them all.
    fn shared_word(&self, draft: &Draft) -> Option<String> {
        let first = self.shown.first()?;
        let is_word = |cell: &String| {
            !self.is_action(cell, draft)
                && !cell.is_empty()
                && cell.chars().all(char::is_alphabetic)
        };
        cells(first)
            .into_iter()
            .filter(is_word)
            .find(|cell| self.shown.iter().all(|row| cells(row).contains(cell)))
    }

    /// The columns in which each taken row has a cell that fits, those that the user spoke of first.
    fn columns_with(&self, cell: &str, draft: &Draft) -> Vec<&String> {
        let has_it = |row: &Row, name: &str| {
            (row.get(name).and_then(Value::as_str)).is_some_and(|it| matches(cell, it))
        };
        let names = self.taken[0]
            .0
            .keys()
            .filter(|it| !["", "control"].contains(&it.as_str()));
        let mut names =
            Vec::from_iter(names.filter(|it| self.taken.iter().all(|(row, _)| has_it(row, it))));
        // A header with its sorting button is the same column as without.
        let all = names.clone();
        names.retain(|name| title(name) == *name || all.iter().all(|it| *it != title(name)));
        names.sort_by_key(|it| !draft.chat.said.covers(it));
        names
    }

    /// Other cells that the user spoke of and that each taken row had, as in "pending claims of
    /// Sales": each with its column.
    fn further_cells(&self, chosen_by: &str, draft: &Draft) -> Vec<(&String, String)> {
        let first = &self.taken[0].0;
        let is_meant = |cell: &String| {
            !matches(chosen_by, cell)
                && cell.contains(char::is_alphabetic)
                && draft.is_named(cell)
                && first["control"] != **cell
                && !self.is_action(cell, draft)
        };
        let with_column =
            |cell: String| Some((*self.columns_with(&exactly(&cell), draft).first()?, cell));
        cells(first)
            .into_iter()
            .filter(is_meant)
            .filter_map(with_column)
            .collect()
    }

    /// Has the loop go by the columns of the cells that the user chose its rows by.
    fn narrow(&self, step: &mut Step, draft: &Draft) {
        let Some(cell) = step.for_each.as_ref().and_then(|it| it.beside.clone()) else {
            return;
        };
        let (said, mut doubts) = (&draft.chat.said, Vec::new());
        let columns = self.columns_with(&cell, draft);
        if let [first, second, ..] = columns[..]
            && said.covers(first) == said.covers(second)
        {
            doubts.push(format!("Both “{first}” and “{second}” said “{cell}” in the chat's rows. A run goes by “{first}”."));
        }
        step.beside_in = columns.first().map(|it| (*it).clone());
        let (spoken, mut conditions) = (tokens(&said.text), Vec::new());
        for (column, cell) in self.further_cells(&cell, draft) {
            let mut params = draft.source.params.iter();
            let given = params.find(|it| it.1.eq_ignore_ascii_case(&cell));
            let wanted = given.map_or_else(|| quoted(&exactly(&cell)), |it| it.0.clone());
            conditions.push(format!("{} is like({wanted})", member(ROW, column)));
            // "Pending claims" is about the rows, and "no need to ask" is not.
            let is_a_header = |word: &str| {
                [word, word.trim_end_matches('s')]
                    .iter()
                    .any(|it| draft.chat.seen.is_a_header(it))
            };
            let describes =
                |pair: &[String]| tokens(&cell).last() == Some(&pair[0]) && is_a_header(&pair[1]);
            if given.is_none() && !said.covers(column) && !spoken.windows(2).any(describes) {
                doubts.push(format!("You used the word “{cell}”, so a run takes only rows that have it under “{column}”. If you did not mean that, clear the condition of the steps."));
            }
        }
        let when = Some(expression(&conditions.join(" and "))).filter(|_| !conditions.is_empty());
        (step.steps.iter_mut()).for_each(|inner| inner.when.clone_from(&when));
        let doubts = doubts
            .into_iter()
            .map(|why| Unsettled::about_the_step(Lacks::Choice, why));
        step.unsettled.extend(doubts);
    }

    fn fold(&self, draft: &mut Draft, at: usize) -> Option<Option<List>> {
        let key = self.key()?;
        let each = Locator {
            beside: self.filter(&key, draft)?,
            ..self.each.clone()
        };
        let by_name = key == member(ROW, "control");
        let this_row = Locator {
            name: if by_name {
                expression(&key)
            } else {
                each.name.clone()
            },
            beside: (!by_name).then(|| expression(&key)),
            ..self.each.clone()
        };
        let round = |(row, lines): &(Row, Vec<Line>)| {
            let mut steps: Vec<Step> = lines.iter().map(|line| line.step.clone()).collect();
            steps[0].on = Some(this_row.clone());
            Round {
                steps,
                needles: needles_of(row),
                row_was: None,
            }
        };
        let rounds: Vec<Round> = self.taken.iter().map(round).collect();
        let shared = self
            .shared_word(draft)
            .filter(|_| each.beside.is_none() && !rounds[0].steps[0].expect.download);
        let mut step = Step {
            unsettled: Vec::from_iter(shared.as_deref().map(takes_every_row)),
            for_each: Some(each),
            key: Some(expression(&key)),
            next_page: self.next_page.clone(),
            app: rounds[0].steps[0].app.clone(),
            window: rounds[0].steps[0].window.clone(),
            steps: merged(&rounds)?,
            ..Step::default()
        };
        self.narrow(&mut step, draft);
        Some(replace(draft, at..at + self.length, step, rounds))
    }
}

pub fn takes_every_row(word: &str) -> Unsettled {
    let why = format!(
        "It takes every row, and in the chat each said “{word}”. A run would take those that say something else too."
    );
    Unsettled::about_the_step(Lacks::Choice, why)
}

fn cells(row: &Row) -> Vec<String> {
    row["cells"]
        .as_array()
        .into_iter()
        .flatten()
        .map(words)
        .collect()
}
