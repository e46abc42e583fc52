//! Steps, or the items of one argument, that the chat had for every row of a table or a list.

use std::{collections::BTreeMap, path::Path};

use deskhand_tool::Gesture;
use serde_json::{Value, json};

use super::{
    draft::{Draft, Line, Origin, names_in},
    flows::{ITS_NAME, member},
    merging::{Round, merged, needles_of, renamed},
    tabular,
    texts::{Needle, has},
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

/// Rows that a loop could go over.
#[derive(Clone)]
pub struct List {
    /// Nothing where it is what an earlier loop gave.
    origin: Option<Origin>,
    expression: String,
    rows: Vec<Vec<Needle>>,
}

impl List {
    /// The steps that these all are, one list for each row, if they use the row.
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
        let steps = merged(&rounds)
            .filter(|steps| rounds.len() == self.rows.len() && uses_the_row(steps))?;
        Some((steps, rounds))
    }

    /// Adds the step that gives it, if there is none yet.
    fn template(&self, draft: &mut Draft) -> String {
        let name = self.origin.as_ref().map(|origin| draft.name_of(origin));
        expression(&self.expression.replace(ITS_NAME, &name.unwrap_or_default()))
    }
}

fn uses_the_row(steps: &[Step]) -> bool {
    names_in(steps).iter().any(|inside| has(inside, ROW))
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
    let mut later: Vec<Step> = draft.lines[lines.end..]
        .iter()
        .map(|line| line.step.clone())
        .collect();
    let used = names_in(&later);
    for (index, round) in rounds.iter().enumerate() {
        for (own, usual) in round.steps.iter().zip(&mut step.steps) {
            let Some(own) = own
                .name
                .as_ref()
                .filter(|own| used.iter().any(|inside| has(inside, own)))
            else {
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

/// The tables and lists of paths that came before this call, the latest first.
fn lists_before(draft: &Draft, call: usize, earlier_loops: &[List]) -> Vec<List> {
    let (mut tables, mut lists) = (Vec::new(), Vec::new());
    for (at, earlier) in draft.calls[..call].iter().enumerate() {
        tabular::add_tables(draft, at, &mut tables);
        for (key, value) in earlier
            .outcome
            .data
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["headers", "notes"].contains(&key.as_str()))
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
    }
    lists.extend((0..call).flat_map(|at| kinds_of_files(draft, at)));
    lists.extend(tables.into_iter().map(|table| {
        List {
            rows: table
                .grid
                .rows
                .iter()
                .map(|row| needles_of(&row_value(&table.grid.headers, row)))
                .collect(),
            origin: Some(table.origin),
            expression: table.expression,
        }
    }));
    lists.extend_from_slice(earlier_loops);
    lists.retain(|list| list.rows.len() > 1);
    lists.reverse();
    lists
}

/// The files of a folder that have one extension, if the user asked for all of that kind. That the
/// chat took every entry does not show that it would take whatever else comes to lie there.
fn kinds_of_files(draft: &Draft, call: usize) -> Vec<List> {
    let entries = draft.calls[call].outcome.data["entries"].as_array();
    let files = entries
        .into_iter()
        .flatten()
        .filter(|it| it["kind"] == "file");
    let mut kinds: BTreeMap<&str, Vec<Vec<Needle>>> = BTreeMap::new();
    for name in files.filter_map(|it| it["name"].as_str()) {
        if let Some((_, extension)) = name.rsplit_once('.') {
            let row = vec![Needle::new(name, &member(ROW, "name"))];
            kinds.entry(extension).or_default().push(row);
        }
    }
    let said = draft.said.to_lowercase();
    let words = said.split(|it: char| !it.is_alphanumeric());
    let words: Vec<&str> = words
        .filter(|it| !["", "of", "the", "my"].contains(it))
        .collect();
    let is_asked_for = |extension: &str| {
        let extension = extension.to_lowercase();
        words.windows(2).any(|pair| {
            ["all", "every", "each"].contains(&pair[0])
                && matches!(pair[1].strip_prefix(&extension), Some("" | "s"))
        })
    };
    let list = |(extension, rows)| List {
        origin: Some(Origin::new(call, None)),
        expression: format!(
            r#"{ITS_NAME}.entries | selectattr("kind", "eq", "file") | selectattr("name", "endingwith", {}) | list"#,
            quoted(&format!(".{extension}"))
        ),
        rows,
    };
    let wanted = kinds.into_iter().filter(|(it, _)| is_asked_for(it));
    wanted.map(list).collect()
}

pub fn over_a_list(draft: &mut Draft, at: usize, earlier_loops: &[List]) {
    let steps: Vec<Step> = draft.lines[at..]
        .iter()
        .map(|line| line.step.clone())
        .collect();
    if steps
        .iter()
        .skip(1)
        .take(LONGEST_ROUND)
        .all(|step| step.tool != steps[0].tool)
    {
        return;
    }
    let remaining = steps.len();
    let only_goes_on = |step: &Step| {
        ([Gesture::Click, Gesture::Back, Gesture::Visit].into_iter()).any(|it| step.does(it))
    };
    let tried = |list: &List, period: usize, lacking: usize| {
        let length = period * list.rows.len() - lacking;
        let way_back = steps.get(period - lacking..period)?;
        let whole = [steps.get(..length)?, way_back].concat();
        let (body, rounds) = list.common(whole.chunks(period).map(<[Step]>::to_vec).collect())?;
        way_back
            .iter()
            .all(only_goes_on)
            .then_some((length, body, rounds))
    };
    let lists = lists_before(draft, draft.lines[at].call, earlier_loops);
    let shapes = || {
        (0..=LONGEST_WAY_BACK)
            .flat_map(|lacking| (lacking + 1..=LONGEST_ROUND).map(move |period| (period, lacking)))
    };
    let found = lists.iter().find_map(|list| {
        Some((
            list,
            shapes().find_map(|(period, lacking)| tried(list, period, lacking))?,
        ))
    });
    let Some((list, (length, steps, rounds))) = found else {
        return;
    };
    let for_each_of = Some(list.template(draft));
    // Counted from the end, as naming the list may have added a step before.
    let at = draft.lines.len() - remaining;
    replace(
        draft,
        at..at + length,
        Step {
            for_each_of,
            steps,
            ..Step::default()
        },
        rounds,
    );
}

/// An argument with an item for each row gets one for each row that there then is.
pub fn fold_items(draft: &mut Draft, earlier_loops: &[List]) {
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
            let lists = if items.len() > 1 && key != "headers" {
                lists_before(draft, call, earlier_loops)
            } else {
                Vec::new()
            };
            let found = lists.iter().find_map(|list| {
                let mut windows = items.windows(list.rows.len()).enumerate();
                windows.find_map(|(start, window)| {
                    Some((
                        list,
                        start,
                        list.common(window.iter().map(alone).collect())?.0,
                    ))
                })
            });
            if let Some((list, start, common)) = found {
                let each = json!({ EACH: list.template(draft), ITEM: common[0].with[key] });
                items.splice(start..start + list.rows.len(), [each]);
            }
        }
        // The nth round of another run is another row.
        let mut steps = vec![step];
        for list in earlier_loops {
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
