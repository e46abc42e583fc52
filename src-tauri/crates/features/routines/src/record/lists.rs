//! Steps, or the items of one argument, that the chat had for every row of a table or a list.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use deskhand_tool::Gesture;
use serde_json::{Value, json};

use super::{
    draft::{Draft, Line, Origin},
    flows::{ITS_NAME, member},
    loops::takes_every_row,
    merging::{Round, merged, needles_of, renamed},
    padding, tabular,
    texts::Needle,
};
use crate::{
    Step,
    format::ROW,
    reading::row_value,
    template::{EACH, ITEM, expression, quoted},
};

pub const LONGEST_ROUND: usize = 30;
/// How many steps the last round may lack, as there was no next one to go on to.
const LONGEST_WAY_BACK: usize = 2;
/// How many of the latest lists a loop may be over: of results, and of pages.
const RECENT: usize = 12;

/// Rows that a loop could go over.
#[derive(Clone)]
pub struct List {
    /// Nothing where it is what an earlier loop gave.
    origin: Option<Origin>,
    expression: String,
    rows: Vec<Vec<Needle>>,
}

impl List {
    /// The steps that these all are, one list for each of the first rows, if they use the row.
    fn common(&self, all: Vec<Vec<Step>>) -> Option<(Vec<Step>, Vec<Round>)> {
        let round = |(index, (steps, needles)): (usize, (Vec<Step>, &Vec<Needle>))| Round {
            steps,
            needles: needles.clone(),
            row_was: self
                .origin
                .is_none()
                .then(|| format!("{}[{index}]", self.expression)),
        };
        let rounds: Vec<Round> = all
            .into_iter()
            .zip(&self.rows)
            .enumerate()
            .map(round)
            .collect();
        // Two rows that are alike show nothing yet.
        let is_a_sample = rounds.len() < self.rows.len();
        let uses_the_row = |step: &Step| step.words_in_expressions().contains(ROW);
        let steps =
            merged(&rounds).filter(|steps| is_a_sample || steps.iter().any(uses_the_row))?;
        Some((steps, rounds))
    }

    fn call(&self) -> usize {
        let last = |it: &Origin| {
            it.paging
                .as_ref()
                .and_then(|(_, turns)| turns.last().copied())
        };
        self.origin
            .as_ref()
            .map_or(0, |it| last(it).unwrap_or(it.call))
    }

    /// A word that the user spoke of, that every row has, and that these steps do not use.
    fn shared_word(&self, steps: &[Step], draft: &Draft) -> Option<&str> {
        let steps = json!(steps).to_string();
        let is_shared = |part: &&Needle| {
            let has_it = |row: &Vec<Needle>| {
                row.iter()
                    .any(|it| (&it.expression, &it.text) == (&part.expression, &part.text))
            };
            let name = json!(part.expression).to_string();
            !part.expression.contains(".cells[")
                && part.text.chars().count() > 2
                && draft.is_named(&part.text)
                && !steps.contains(name.trim_matches('"'))
                && !self.expression.contains(&quoted(&part.text))
                && self.rows.iter().all(has_it)
        };
        self.rows[0]
            .iter()
            .find(is_shared)
            .map(|part| part.text.as_str())
    }

    /// Adds the step that gives it, if there is none yet.
    fn template(&self, draft: &mut Draft) -> String {
        let name = self.origin.as_ref().map(|origin| draft.name_of(origin));
        expression(&self.expression.replace(ITS_NAME, &name.unwrap_or_default()))
    }
}

/// Puts the loop in the lines' place. Later steps get a round's results from the loop's own.
pub fn replace(
    draft: &mut Draft,
    lines: std::ops::Range<usize>,
    mut step: Step,
    rounds: Vec<Round>,
) -> Option<List> {
    let varying = rounds
        .iter()
        .flat_map(|round| &round.needles)
        .filter(|part| part.text.len() > 2);
    draft.varying.extend(varying.map(|part| part.text.clone()));
    let has_names = rounds
        .iter()
        .flat_map(|it| &it.steps)
        .any(|step| step.name.is_some());
    let later = draft.lines[lines.end..].iter().filter(|_| has_names);
    let mut later: Vec<Step> = later.map(|line| line.step.clone()).collect();
    let used: HashSet<String> = later.iter().flat_map(Step::words_in_expressions).collect();
    for (index, round) in rounds.iter().enumerate() {
        for (own, usual) in round.steps.iter().zip(&mut step.steps) {
            let Some(own) = own.name.as_ref().filter(|own| used.contains(*own)) else {
                continue;
            };
            let (all, usual) = (
                step.name.get_or_insert_with(|| draft.new_name("rounds")),
                usual.name.get_or_insert(own.clone()),
            );
            renamed(&mut later, own, &format!("{all}[{index}].{usual}"));
        }
    }
    draft.lines[lines.end..]
        .iter_mut()
        .zip(later)
        .for_each(|(line, step)| line.step = step);
    let list = step.name.clone().map(|expression| List {
        origin: None,
        expression,
        rows: rounds.into_iter().map(|round| round.needles).collect(),
    });
    let (call, others) = (
        draft.lines[lines.start].call,
        draft.lines[lines.clone()]
            .iter()
            .map(|line| line.call)
            .collect(),
    );
    draft.lines.splice(lines, [Line { step, call, others }]);
    list
}

/// All that a loop could go over, each in the order of its call.
pub struct Lists {
    of_results: Vec<List>,
    of_pages: Vec<List>,
    pub of_loops: Vec<List>,
}

impl Lists {
    pub fn of(draft: &Draft) -> Self {
        let (mut tables, mut lists) = (Vec::new(), Vec::new());
        for (at, call) in draft.calls.iter().enumerate() {
            let data = call.outcome.data.as_object().into_iter().flatten();
            for (key, value) in
                data.filter(|(key, _)| !["headers", "notes"].contains(&key.as_str()))
            {
                let items: Vec<String> = serde_json::from_value(value.clone()).unwrap_or_default();
                let item = |item: &String| {
                    vec![Needle::new(
                        &draft.source.places.short(Path::new(item)),
                        ROW,
                    )]
                };
                lists.push(List {
                    origin: Some(Origin::new(at, None)),
                    expression: member(ITS_NAME, key),
                    rows: items.iter().map(item).collect(),
                });
            }
            lists.extend(kinds_of_files(draft, at));
            let known = tables.len();
            tabular::add_tables(draft, at, &mut tables);
            for table in &tables[known..] {
                let parts = table.categories.iter().chain([table]);
                lists.extend(parts.map(|table| {
                    List {
                        rows: (table.grid.rows.iter())
                            .map(|row| needles_of(&row_value(&table.grid.headers, row)))
                            .collect(),
                        origin: Some(table.origin.clone()),
                        expression: table.expression.clone(),
                    }
                }));
            }
        }
        lists.retain(|list| list.rows.len() > 1);
        lists.sort_by_key(List::call);
        let is_read = |list: &List| list.origin.as_ref().is_some_and(|it| it.read.is_some());
        let (of_pages, of_results) = lists.into_iter().partition(is_read);
        Self {
            of_results,
            of_pages,
            of_loops: Vec::new(),
        }
    }

    /// The likeliest first.
    fn before(&self, call: usize) -> impl Iterator<Item = &List> {
        let [results, pages] = [&self.of_results, &self.of_pages].map(|all| {
            let earlier = &all[..all.partition_point(|list| list.call() < call)];
            earlier.iter().rev().take(RECENT)
        });
        let loops = self
            .of_loops
            .iter()
            .rev()
            .filter(|list| list.rows.len() > 1);
        loops.take(RECENT).chain(results).chain(pages)
    }
}

/// The files of a folder that have one extension, if the user asked for all of that kind. That the
/// chat took every entry does not show that it would take whatever else comes to lie there.
fn kinds_of_files(draft: &Draft, call: usize) -> Vec<List> {
    let entries = draft.calls[call].outcome.data["entries"].as_array();
    let files = entries
        .into_iter()
        .flatten()
        .filter(|it| it["kind"] == "file");
    let mut kinds: BTreeMap<String, Vec<Vec<Needle>>> = BTreeMap::new();
    for name in files.filter_map(|it| it["name"].as_str()) {
        if let Some((_, extension)) = name.rsplit_once('.') {
            let row = vec![Needle::new(name, &member(ROW, "name"))];
            kinds.entry(extension.to_lowercase()).or_default().push(row);
        }
    }
    if kinds.is_empty() {
        return Vec::new();
    }
    let said = draft.chat.said.text.to_lowercase();
    let words = said.split(|it: char| !it.is_alphanumeric());
    let words: Vec<&str> = words
        .filter(|it| !["", "of", "the", "my"].contains(it))
        .collect();
    let is_asked_for = |extension: &str| {
        words.windows(2).any(|pair| {
            ["all", "every", "each"].contains(&pair[0])
                && matches!(pair[1].strip_prefix(extension), Some("" | "s"))
        })
    };
    let list = |(extension, rows)| List {
        origin: Some(Origin::new(call, None)),
        expression: format!(
            r#"{ITS_NAME}.entries | selectattr("kind", "eq", "file") | selectattr("name", "like", {}) | list"#,
            quoted(&format!("*.{extension}"))
        ),
        rows,
    };
    let wanted = kinds.into_iter().filter(|(it, _)| is_asked_for(it));
    wanted.map(list).collect()
}

/// The steps of a loop over the first `count` rows, its rounds, and how many lines it takes.
/// A round is `period` runs of lines, of which the last round may lack some.
fn rounds_over(
    list: &List,
    (runs, draft): (&[&[Line]], &Draft),
    count: usize,
    (period, lacking): (usize, usize),
) -> Option<(Vec<Step>, Vec<Round>, usize)> {
    let taken = runs.get(..period * count - lacking)?;
    let way_back = &runs[period - lacking..period];
    let only_goes_on =
        |step: &Step| step.clicks_a_link() || step.does(Gesture::Back) || step.does(Gesture::Visit);
    let is_alike = |(a, b): (&&[Line], &&[Line])| {
        a[0].step.tool == b[0].step.tool
            || [a, b].iter().all(|it| !it[0].step.settings().is_empty())
    };
    if !way_back.iter().all(|run| only_goes_on(&run[0].step))
        || !taken.iter().zip(&taken[period..]).all(is_alike)
    {
        return None;
    }
    let (whole, mut all) = ([taken, way_back].concat(), vec![Vec::new(); count]);
    for at in 0..period {
        let forms: Vec<&[Line]> = whole.iter().skip(at).step_by(period).copied().collect();
        let rows = &list.rows[..count];
        let steps = match padding::evened(&forms, rows, (draft.chat, draft.source.registry)) {
            Some(steps) => steps,
            // It may take all of the rows to tell which column a field is from.
            None if count < list.rows.len() => continue,
            None => return None,
        };
        all.iter_mut()
            .zip(steps)
            .for_each(|(round, steps)| round.extend(steps));
    }
    let (steps, rounds) = list.common(all)?;
    Some((steps, rounds, taken.iter().map(|run| run.len()).sum()))
}

/// Gives how many lines became a loop.
pub fn over_a_list(draft: &mut Draft, at: usize, lists: &Lists) -> Option<usize> {
    let lines = &draft.lines[at..];
    let near: String = (lines.iter().take(LONGEST_ROUND))
        .map(|line| json!([line.step.with, line.step.fields, line.step.on]).to_string())
        .collect();
    let is_used = |list: &&List| {
        let is_there =
            |part: &Needle| near.contains(json!(part.text).to_string().trim_matches('"'));
        list.origin.is_none()
            || list.rows[0]
                .iter()
                .any(|it| !it.text.is_empty() && is_there(it))
            || near.contains('%')
            || near.contains('+')
    };
    let runs = |by_form: bool, count: usize| match by_form {
        true => padding::runs(lines, count),
        false => lines.chunks(1).take(count).collect(),
    };
    let samples = [true, false].map(|by_form| (by_form, runs(by_form, 2 * LONGEST_ROUND)));
    let found = lists
        .before(lines[0].call)
        .filter(is_used)
        .find_map(|list| {
            let count = list.rows.len();
            let periods = samples
                .iter()
                .flat_map(|it| (1..=LONGEST_ROUND).map(move |period| (it, period)));
            // Two rounds rule out most, at a cost that does not grow with the list.
            let mut periods = periods.filter(|((_, sample), period)| {
                count == 2 || rounds_over(list, (sample, draft), 2, (*period, 0)).is_some()
            });
            periods.find_map(|((by_form, _), period)| {
                (period * count <= lines.len() + LONGEST_WAY_BACK).then_some(())?;
                let all = runs(*by_form, period * count);
                let mut shapes =
                    (0..period.min(LONGEST_WAY_BACK + 1)).map(|lacking| (period, lacking));
                Some((
                    list,
                    shapes.find_map(|shape| rounds_over(list, (&all, draft), count, shape))?,
                ))
            })
        });
    let (list, (steps, rounds, length)) = found?;
    let remaining = lines.len();
    let step = Step {
        unsettled: Vec::from_iter(list.shared_word(&steps, draft).map(takes_every_row)),
        for_each_of: Some(list.template(draft)),
        steps,
        ..Step::default()
    };
    // Counted from the end, as naming the list may have added a step before.
    let at = draft.lines.len() - remaining;
    replace(draft, at..at + length, step, rounds);
    Some(length)
}

/// An argument with an item for each row gets one for each row that there then is.
pub fn fold_items(draft: &mut Draft, all: &Lists) {
    for from_the_end in (1..=draft.lines.len()).rev() {
        let Line { mut step, call, .. } = draft.lines[draft.lines.len() - from_the_end].clone();
        for (key, items) in step
            .with
            .iter_mut()
            .filter_map(|(key, value)| Some((key, value.as_array_mut()?)))
        {
            let alone = |item: &Value| {
                vec![Step {
                    with: [(key.clone(), item.clone())].into_iter().collect(),
                    ..Step::default()
                }]
            };
            let mut lists = all
                .before(call)
                .filter(|_| items.len() > 1 && key != "headers");
            let found = lists.find_map(|list| {
                let common = |items: &[Value]| list.common(items.iter().map(alone).collect());
                let windows = items.windows(list.rows.len()).enumerate();
                let mut windows = windows.filter(|(_, window)| common(&window[..2]).is_some());
                windows.find_map(|(start, window)| Some((list, start, common(window)?.0)))
            });
            if let Some((list, start, common)) = found {
                let each = json!({ EACH: list.template(draft), ITEM: common[0].with[key] });
                items.splice(start..start + list.rows.len(), [each]);
            }
        }
        // The nth round of another run is another row.
        let mut steps = vec![step];
        let used = steps[0].words_in_expressions();
        for list in all
            .of_loops
            .iter()
            .filter(|it| used.contains(&it.expression))
        {
            for (index, row) in list.rows.iter().enumerate() {
                let is_its_own = |part: &&Needle| {
                    list.rows
                        .iter()
                        .flatten()
                        .filter(|other| {
                            other.expression == part.expression && other.text == part.text
                        })
                        .count()
                        == 1
                };
                let key = quoted(row.iter().find(is_its_own).map_or("", |part| &part.text));
                renamed(
                    &mut steps,
                    &format!("{}[{index}]", list.expression),
                    &format!("({} | round_of({key}))", list.expression),
                );
            }
        }
        let at = draft.lines.len() - from_the_end;
        draft.lines[at].step = steps.remove(0);
    }
}
