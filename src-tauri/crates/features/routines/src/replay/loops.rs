//! Steps that go over rows, and over the pages that the rows are on.

use std::collections::HashSet;

use deskhand_outline::{Outline, shape};
use serde_json::{Value, json};

use super::{
    Replay, Went, patience,
    surface::{SETTLING, Sight},
};
use crate::{
    Locator, Miss, Step, dates,
    format::{ROW, Read, number, walk},
    limits, pager,
    pattern::matches,
    reading::{asks_for_password, require_all_rows, row_at},
    record::has,
    template::{Filled, Values, fill_text, rows_of, used_in},
};

/// What a page says where its rows have not come.
pub(super) const TROUBLE: &[&str] = &[
    "error",
    "could not",
    "couldn't",
    "couldn’t",
    "failed to",
    "try again",
    "unavailable",
    "went wrong",
    "loading",
];

impl<'a> Replay<'a> {
    /// Gives each round's row, with the results of the round's named steps.
    pub(super) async fn repeat(&mut self, step: &'a Step, inside: &[usize]) -> Went<Value> {
        let (own, outer) = (
            number(&self.progress.path),
            self.progress.values.get(ROW).cloned(),
        );
        if let Some(row) = outer.clone().filter(|_| !inside.is_empty()) {
            let finished = self.progress.rounds.get(&own).map_or(0, Vec::len);
            let key = if step.for_each.is_some() {
                key_of(step, &row, &self.progress.values)?
            } else {
                finished.to_string()
            };
            self.round(step, key, row, inside).await?;
        }
        match (&step.for_each, &step.for_each_of) {
            (Some(each), _) => self.over_pages(step, each, &own).await?,
            (_, list) => self.over_list(step, &json!(list), &own).await?,
        }
        self.progress.values.shift_remove(ROW);
        self.progress
            .values
            .extend(outer.map(|row| (ROW.into(), row)));
        let rounds = self.progress.rounds.remove(&own).unwrap_or_default();
        self.said = format!("Went over {}.", deskhand_tool::counted(rounds.len(), "row"));
        if let Some(list) = step.for_each_of.as_ref().filter(|_| rounds.is_empty()) {
            self.said += &format!(" There is nothing in {}.", self.phrases.text(list));
        }
        Ok(rounds.into_iter().map(|(_, result)| result).collect())
    }

    async fn round(
        &mut self,
        step: &'a Step,
        key: String,
        mut row: Value,
        inside: &[usize],
    ) -> Went<()> {
        let own = number(&self.progress.path);
        self.progress.values.insert(ROW.into(), row.clone());
        self.steps(&step.steps, inside).await?;
        self.step = Some(step);
        if let Value::Object(row) = &mut row {
            let mut names = Vec::new();
            walk(&step.steps, &mut |_, inner| {
                names.extend(inner.name.clone())
            });
            row.extend(names.into_iter().filter_map(|name| {
                self.progress
                    .values
                    .get(&name)
                    .map(|result| (name, result.clone()))
            }));
        }
        let rounds = self.progress.rounds.entry(own).or_default();
        rounds.push((key, row));
        match rounds.len() > limits::ROUTINE_ROWS {
            true => Err(format!("A loop may go over {} rows.", limits::ROUTINE_ROWS).into()),
            false => Ok(()),
        }
    }

    async fn over_list(&mut self, step: &'a Step, list: &Value, own: &str) -> Went<()> {
        let rows = rows_of(list, &self.progress.values)?;
        let finished = self.progress.rounds.get(own).map_or(0, Vec::len);
        for (at, row) in rows.into_iter().enumerate().skip(finished) {
            self.round(step, at.to_string(), row, &[]).await?;
        }
        Ok(())
    }

    /// Looks afresh before each row, since a round may remove its row or move the others.
    async fn over_pages(&mut self, step: &'a Step, each: &Locator, own: &str) -> Went<()> {
        let each = each.filled(&self.progress.values)?;
        let (mut pages, mut is_new_page) = (HashSet::new(), true);
        let rows_in = |sight: &Sight| match (&step.beside_in, &each.beside) {
            (Some(column), Some(cell)) => rows_with(sight, &each, column, cell),
            _ => rows_in(sight, &each),
        };
        loop {
            let (mut sight, mut rows) = self.wait_for(step, &rows_in).await?;
            if rows.is_empty() && is_new_page {
                let late = self.late_rows(step, &sight, |sight| {
                    rows_in(sight).ok().filter(|rows| !rows.is_empty())
                });
                (sight, rows) = late.await?.unwrap_or((sight, rows));
            }
            let keys = rows
                .iter()
                .map(|row| key_of(step, row, &self.progress.values))
                .collect::<Result<Vec<_>, _>>()?;
            let done = self.progress.rounds.get(own).map_or(&[][..], Vec::as_slice);
            let earlier = |key: &String| {
                done.iter()
                    .find(|(done, _)| done == key)
                    .map(|(_, row)| row)
            };
            // On a page that shares no row with the last, a known key is another row's.
            let is_fresh = std::mem::take(&mut is_new_page)
                && !pages.is_empty()
                && keys.first().is_some_and(|first| earlier(first).is_none());
            let is_shared = |(at, key): &(usize, &String)| {
                keys[..*at].contains(key)
                    || is_fresh
                        && earlier(key).is_some_and(|row| row["cells"] != rows[*at]["cells"])
            };
            if let Some((_, key)) = keys.iter().enumerate().find(is_shared) {
                return Err(format!("Two rows are both “{key}”, so they cannot be told apart. Give the loop another `key`.").into());
            }
            match keys
                .iter()
                .zip(rows)
                .find(|(key, _)| earlier(key).is_none())
            {
                Some((key, row)) => self.round(step, key.clone(), row, &[]).await?,
                None if self.turn_page(step, &sight, &mut pages).await? => is_new_page = true,
                None => return Ok(()),
            }
        }
    }

    pub(super) async fn read(&mut self, step: &Step, read: &Read) -> Went<Value> {
        let read = read.filled(&self.progress.values)?;
        let (mut sight, mut all) = self
            .wait_for(step, |sight| read.from(&sight.outline))
            .await?;
        if all["rows"] == json!([]) {
            let late = self.late_rows(step, &sight, |sight| {
                read.from(&sight.outline)
                    .ok()
                    .filter(|table| table["rows"] != json!([]))
            });
            (sight, all) = late.await?.unwrap_or((sight, all));
        }
        let first = sight.data["url"].clone();
        let (mut pages, mut last) = (
            HashSet::new(),
            all["rows"].as_array().cloned().unwrap_or_default(),
        );
        while all["rows"].is_array() && self.turn_page(step, &sight, &mut pages).await? {
            let (now, table) = self
                .wait_for(step, |sight| read.from(&sight.outline))
                .await?;
            let rows = table["rows"].as_array().cloned().unwrap_or_default();
            // A button that loads more leaves the earlier rows there.
            if let Value::Array(all) = &mut all["rows"] {
                all.extend_from_slice(rows.strip_prefix(last.as_slice()).unwrap_or(&rows));
            }
            (sight, last) = (now, rows);
        }
        // The chat had one page only, so the steps after this one expect the first.
        if !pages.is_empty() && step.next_page.as_ref().is_some_and(pager::is_unseen) {
            match sight.data["url"] == first {
                true => self.has_left_the_page = true,
                false => drop(
                    self.caller
                        .make("browser_visit", json!({ "url": first }))
                        .await?,
                ),
            }
        }
        Ok(all)
    }

    /// Nothing if there truly are none. A list that is slow or broken must not pass for an empty one.
    async fn late_rows<T: Send>(
        &mut self,
        step: &Step,
        empty: &Sight,
        find: impl Fn(&Sight) -> Option<T> + Send + Sync,
    ) -> Went<Option<(Sight, T)>> {
        let has_others = empty
            .outline
            .tables()
            .iter()
            .flat_map(|table| &table.rows)
            .any(|row| row.len() > 1);
        let time = if has_others { SETTLING } else { patience(step) };
        let late = self.watch(step, time, |sight| {
            let texts = sight
                .outline
                .nodes()
                .filter(|node| node.reference.is_none() && node.role != "heading" && !has_others);
            let is_trouble =
                |text: &&String| TROUBLE.iter().any(|word| has(&text.to_lowercase(), word));
            find(sight).ok_or_else(|| {
                texts
                    .map(|node| &node.name)
                    .find(is_trouble)
                    .cloned()
                    .unwrap_or_default()
            })
        });
        match late.await? {
            Ok(found) => Ok(Some(found)),
            Err(lack) if lack.reason.is_empty() => Ok(None),
            Err(lack) => {
                Err(format!("There are no rows, and the page says “{}”.", lack.reason).into())
            }
        }
    }

    /// Says whether there was another page. `seen` holds those before, as a last page may lead to the first.
    async fn turn_page(
        &mut self,
        step: &Step,
        sight: &Sight,
        seen: &mut HashSet<String>,
    ) -> Went<bool> {
        let Some(next) = &step.next_page else {
            return Ok(false);
        };
        if let Some(rehearsal) = self.rehearsal {
            return Ok(rehearsal.turn_page(&next.filled(&self.progress.values)?));
        }
        let next = next.filled(&self.progress.values)?;
        let Some(reference) = pager::find(&next, &sight.outline, seen.len() + 2)? else {
            return Ok(false);
        };
        let before = content(&sight.outline);
        seen.insert(before.clone());
        if seen.len() > limits::ROUTINE_PAGES {
            return Err(format!("A step may go over {} pages.", limits::ROUTINE_PAGES).into());
        }
        let click = if step.app.is_some() {
            "mouse_click"
        } else {
            "browser_click"
        };
        self.caller
            .make(click, json!({ "ref": format!("e{reference}") }))
            .await?;
        // A last page's control may look the same as the others', and do nothing. So may a slow one.
        let turned = self.watch(step, patience(step), |sight| {
            Some(content(&sight.outline))
                .filter(|now| *now != before)
                .ok_or_else(String::new)
        });
        Ok(turned.await?.is_ok_and(|(_, now)| !seen.contains(&now)))
    }
}

fn content(outline: &Outline) -> String {
    outline
        .nodes()
        .map(|node| node.name.as_str())
        .collect::<Vec<_>>()
        .join("\n")
}

fn key_of(step: &Step, row: &Value, values: &Values) -> Result<String, String> {
    let Some(key) = &step.key else {
        return Ok(format!("{} {}", row["control"], row["cells"][0]));
    };
    let mut values = used_in(&key.as_str().into(), values)?;
    values.insert(ROW.into(), row.clone());
    fill_text(key, &values, str::to_owned)
}

/// Those whose cell in this column fits.
fn rows_with(
    sight: &Sight,
    each: &Locator,
    column: &str,
    wanted: &str,
) -> Result<Vec<Value>, String> {
    let any = Locator {
        beside: None,
        ..each.clone()
    };
    let is_a_month = wanted
        .strip_suffix("-*")
        .is_some_and(|it| dates::form_of(it).is_some());
    let (rows, mut fitting) = (rows_in(sight, &any)?, Vec::new());
    if !rows.is_empty() && rows.iter().all(|row| row[column].is_null()) {
        return Err(format!("The table no longer has the column “{column}”."));
    }
    for row in rows {
        let cell = row[column].as_str().unwrap_or_default();
        let has_digits = cell.contains(|it: char| it.is_ascii_digit());
        if is_a_month && has_digits && !matches(&shape(wanted), cell) {
            return Err(format!(
                "The dates under “{column}” are now written as “{cell}”, so it cannot tell which are of the month."
            ));
        }
        if matches(wanted, cell) {
            fitting.push(row);
        }
    }
    Ok(fitting)
}

/// No rows are an answer only on the right page, and only if no rows stand there without the control.
fn rows_in(sight: &Sight, each: &Locator) -> Result<Vec<Value>, String> {
    let outline = &sight.outline;
    if let Some(dialog) = sight.dialog.as_ref().filter(|_| each.dialog.is_none()) {
        return Err(format!("A dialog is in the way: “{dialog}”."));
    }
    require_all_rows(outline)?;
    let miss = match (
        each.all(outline),
        Locator {
            beside: None,
            ..each.clone()
        }
        .all(outline),
    ) {
        (Ok(found), _) => {
            return Ok(found
                .into_iter()
                .map(|at| row_at(outline, at).into())
                .collect());
        }
        (_, Ok(_)) => return Ok(Vec::new()),
        (_, Err(miss)) => miss,
    };
    let is_titled = |title: &str| {
        outline
            .nodes()
            .any(|node| node.reference.is_none() && matches(title, &node.name))
    };
    let is_in_a_row = |at: usize| {
        let around = outline.surroundings(at);
        let is_here = each
            .under
            .as_ref()
            .is_none_or(|title| around.titles.iter().any(|own| matches(title, own)));
        outline.lines[at].node.reference.is_some()
            && !around.headers.is_empty()
            && around.cells.len() > 1
            && is_here
    };
    match (&miss, &each.under) {
        (Miss::Changed(_), _) => Err(each.explain(&miss)),
        (_, Some(title)) if !is_titled(title) => Err(format!(
            "There is no “{title}” here to go over the rows of."
        )),
        _ if asks_for_password(outline) => Err(each.explain(&miss)),
        _ if (0..outline.lines.len()).any(is_in_a_row) => {
            Err(format!("There are rows, but none has a {each}."))
        }
        _ => Ok(Vec::new()),
    }
}
