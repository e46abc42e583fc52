//! Changing one step of a file, and leaving the rest as its author wrote it.

use std::path::Path;

use deskhand_tool::Registry;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::Routine;

impl Routine {
    /// Its text, made from `old`, whose step at `path` has become `count` steps.
    pub(crate) fn text_from(
        &self,
        old: &str,
        path: &[usize],
        count: usize,
        registry: &Registry,
    ) -> String {
        let whole = self.text();
        let spliced = spliced(old, &whole, path, count);
        spliced
            .filter(|text| Self::parse(text, Path::new(""), registry).as_ref() == Ok(self))
            .unwrap_or(whole)
    }
}

fn spliced(old: &str, new: &str, path: &[usize], count: usize) -> Option<String> {
    let (mut old, mut new): (DocumentMut, DocumentMut) = (old.parse().ok()?, new.parse().ok()?);
    let (at, outer) = path.split_last()?;
    let added = steps_in(&mut new, outer)?
        .iter()
        .skip(*at)
        .take(count)
        .cloned()
        .map(unplaced);
    let steps = steps_in(&mut old, outer)?;
    let (before, after) = (
        steps.iter().take(*at).cloned(),
        steps.iter().skip(at + 1).cloned(),
    );
    *steps = before.chain(added).chain(after).collect();

    let rules = |file: &DocumentMut| {
        file.get("rights")
            .and_then(Item::as_array)
            .map_or(0, |rules| rules.len())
    };
    if rules(&new) > rules(&old) {
        old.insert("rights", new.remove("rights")?);
    }
    for (name, param) in new
        .get("params")
        .and_then(Item::as_table)
        .into_iter()
        .flatten()
    {
        let params = old
            .entry("params")
            .or_insert(toml_edit::table())
            .as_table_like_mut()?;
        params
            .entry(name)
            .or_insert(Item::Table(unplaced(param.as_table()?.clone())));
    }
    Some(old.to_string())
}

fn steps_in<'a>(file: &'a mut Table, path: &[usize]) -> Option<&'a mut ArrayOfTables> {
    let steps = |table: &'a mut Table| table.get_mut("steps")?.as_array_of_tables_mut();
    path.iter()
        .try_fold(steps(file)?, |outer, at| steps(outer.get_mut(*at)?))
}

/// It then follows the section before it, and not its line in the file that it came from.
fn unplaced(mut table: Table) -> Table {
    table.set_position(None);
    if let Some(inner) = table
        .get_mut("steps")
        .and_then(Item::as_array_of_tables_mut)
    {
        *inner = inner.iter().cloned().map(unplaced).collect();
    }
    table
}
