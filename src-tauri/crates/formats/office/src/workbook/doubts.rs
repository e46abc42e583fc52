//! Cells whose meaning an edit has left in doubt. The call stops, unless it goes on to set them.

use deskhand_documents::Address;

use super::{
    Editor,
    area::{Area, Axis},
    cell::Value,
    formula::copied,
    refusal,
};
use crate::Result;

const NAMED: usize = 20;

#[derive(Clone)]
pub(super) enum Doubt {
    /// The words go on from the cell's address, and say what to give it.
    Open(String),
    /// The same, with words that go on from its formula.
    Formula(String),
    /// It was given this value, as it is shown, where its list has a formula.
    Typed(Value, String),
}

pub(super) fn left_out(new: &str) -> String {
    format!(
        "would leave out {new}. Give it a formula that takes that in, or the same one if it should not"
    )
}

impl Editor<'_> {
    pub fn doubt_user(&mut self, sheet: usize, at: Address, new: &str) {
        let sheet = &mut self.book.sheets[sheet];
        if !sheet.given.contains_key(&at) {
            sheet.doubts.insert(at, Doubt::Formula(left_out(new)));
        }
    }

    /// Takes the doubts about the copies of a formula that follow it, down or across, and gives their cells.
    fn copies(&mut self, sheet: usize, from: Address, text: &str) -> Area {
        let mut area = Area::cell(from);
        for axis in [Axis::Rows, Axis::Columns] {
            while area.count(axis.other()) == 1 {
                let next = axis.cell(axis.of(area.to) + 1, axis.other().of(from));
                let is_copy = self.formula_at(sheet, next) == Some(copied(text, from, next));
                let doubts = &mut self.book.sheets[sheet].doubts;
                if !is_copy || !matches!(doubts.get(&next), Some(Doubt::Formula(_))) {
                    break;
                }
                doubts.remove(&next);
                area.to = next;
            }
        }
        area
    }

    pub fn doubt(&mut self, sheet: usize, at: Address, why: String) {
        let sheet = &mut self.book.sheets[sheet];
        if !sheet.given.contains_key(&at) {
            sheet.doubts.insert(at, Doubt::Open(why));
        }
    }

    /// Puts a formula in the place of a value, which it must then come to.
    pub fn prefer_formula(&mut self, sheet: usize, at: Address, text: String, is_array: bool) {
        let doubt = Doubt::Typed(self.book.value_at(sheet, at), self.book.shown_at(sheet, at));
        self.write_formula(sheet, at, text, is_array);
        self.book.sheets[sheet].doubts.insert(at, doubt);
    }

    /// Completes and calculates the edits so far, and refuses them if a doubt is left.
    pub fn confirm(&mut self) -> Result<()> {
        self.join_what_was_set()?;
        self.calculate()?;
        let mut all = Vec::new();
        for sheet in 0..self.book.sheets.len() {
            while let Some((at, doubt)) = self.book.sheets[sheet].doubts.pop_first() {
                let (mut cells, result) = (Area::cell(at), self.book.value_at(sheet, at));
                let why = match (doubt, result) {
                    (Doubt::Open(why), _) => why,
                    (Doubt::Formula(why), _) => {
                        let text = self.formula_at(sheet, at).unwrap_or_default();
                        cells = self.copies(sheet, at, &text);
                        format!("(={text}) {why}")
                    }
                    (Doubt::Typed(Value::Number(given), _), Value::Number(result))
                        if is_rounding(given, result) =>
                    {
                        continue;
                    }
                    (Doubt::Typed(given, _), result) if given == result => continue,
                    (Doubt::Typed(_, given), _) => format!(
                        "was given {given}, and its list's formula comes to {}. Give null for the formula, or the value as a formula of its own, like {{\"formula\": \"=15\"}}",
                        self.book.shown_at(sheet, at)
                    ),
                };
                all.push(format!("{}!{cells} {why}", self.book.sheets[sheet].name));
            }
        }
        let more = all.len().saturating_sub(NAMED);
        all.truncate(NAMED);
        all.extend((more > 0).then(|| format!("There are {more} more such cells")));
        match all.is_empty() {
            true => Ok(()),
            false => Err(refusal(format!(
                "{}. Send the edits again with that. A further `set` in the call can give it, at the address named here. With a `range`, it copies the first cell's formula to the others",
                all.join(". ")
            ))),
        }
    }
}

/// Whether `given` is `result`, to the cent or better.
fn is_rounding(given: f64, result: f64) -> bool {
    (given - result).abs() <= (0.005 + 1e-9_f64).min(result.abs() / 100.0 + 1e-9)
}
