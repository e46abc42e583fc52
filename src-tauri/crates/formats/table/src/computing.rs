//! A table's values for whatever computes with them, which a doubt stops.

use std::ops::ControlFlow;

use deskhand_tool::ToolError;

use crate::{Case, Cases, Doubt, Kind, Result, Scope, Table, Value};

impl Table {
    /// Fails unless the column holds this kind, beyond doubt.
    pub fn require(&self, at: usize, kind: Kind) -> Result<()> {
        let column = &self.columns[at];
        if column.kind != kind {
            let about = self
                .notes
                .iter()
                .filter(|note| note.contains(&format!("\"{}\"", column.name)));
            let about: String = about.map(|note| format!(" {note}")).collect();
            return Err(ToolError::invalid(format!(
                "Column \"{}\" is of the kind {}, not {}. Choose another.{about}",
                column.name,
                column.kind.name(),
                kind.name()
            )));
        }
        let mixed = column.mixtures().map(|mixed| &mixed.message);
        let of_rows = self
            .doubts
            .iter()
            .filter(|doubt| doubt.columns.contains(&at));
        let all = (column.doubt.iter().chain(mixed).chain(&column.flaw))
            .chain(of_rows.map(|it| &it.message));
        stop_for(all)
    }

    /// Fails unless it is beyond doubt which rows count.
    pub fn require_count(&self) -> Result<()> {
        let doubts = self
            .doubts
            .iter()
            .filter(|doubt| self.bears_on_count(doubt));
        stop_for(doubts.map(|doubt| &doubt.message))
    }

    pub fn bears_on_count(&self, doubt: &Doubt) -> bool {
        doubt.scope == Scope::Rows
            || (doubt.scope == Scope::Table && doubt.columns.len() == self.columns.len())
    }

    /// Each column's numbers by row, with NaN for what is missing or unreadable.
    pub fn numbers(&mut self, wanted: &[usize]) -> Result<Vec<Vec<f64>>> {
        wanted
            .iter()
            .try_for_each(|at| self.require(*at, Kind::Number))?;
        let kept = wanted
            .iter()
            .map(|at| self.kept[*at].take().unwrap_or_default());
        let mut all: Vec<Vec<f64>> = kept.collect();
        let rows = self.rows;
        let mut unread: Vec<_> = wanted
            .iter()
            .zip(&mut all)
            .filter(|(_, it)| it.len() < rows)
            .collect();
        if !unread.is_empty() {
            self.each_row(|columns, row| {
                for (at, values) in &mut unread {
                    values.push(match row.value(&columns[**at]) {
                        Value::Number(number) => number,
                        _ => f64::NAN,
                    });
                }
                ControlFlow::Continue(())
            })?;
        }
        Ok(all)
    }

    /// Gives these labels of a column one spelling each, or fails, if some differ only in case.
    pub fn settle_case<'a>(
        &self,
        at: usize,
        labels: impl Iterator<Item = &'a mut String>,
    ) -> Result<()> {
        let mut cases = Cases::default();
        for label in labels.filter(|_| self.case != Some(Case::Keep)) {
            let Some(first) = cases.meet(label) else {
                continue;
            };
            if self.case.is_none() {
                let doubt = Cases::doubt(&self.columns[at].name, label, first);
                return Err(ToolError::invalid(doubt));
            }
            *label = first.into();
        }
        Ok(())
    }

    /// What `map` makes of each of a column's values.
    pub fn collect<T>(&mut self, at: usize, mut map: impl FnMut(Value) -> T) -> Result<Vec<T>> {
        let doubts = self
            .doubts
            .iter()
            .filter(|it| it.scope == Scope::Columns && it.columns.contains(&at));
        stop_for(doubts.map(|doubt| &doubt.message))?;
        let mut all = Vec::with_capacity(self.rows);
        self.each_row(|columns, row| {
            all.push(map(row.value(&columns[at])));
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }
}

/// All at once, so that one more call settles them.
fn stop_for<'a>(doubts: impl Iterator<Item = &'a String>) -> Result<()> {
    match doubts.map(String::as_str).collect::<Vec<_>>().join("\n") {
        all if all.is_empty() => Ok(()),
        all => Err(ToolError::invalid(all)),
    }
}
