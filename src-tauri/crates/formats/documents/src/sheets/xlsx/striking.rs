//! Conditional formats that strike cells through, as one does with a cancelled order.

use std::cmp::Ordering;

use super::Area;
use crate::{
    notation,
    sheets::{Address, Sheet, Value, xml::Element},
};

pub(in crate::sheets) struct Rule {
    areas: String,
    /// For the first cell of the areas.
    formula: String,
}

/// One cell against a constant.
struct Test {
    cell: Address,
    /// Whether its column and its row stay, as `$` has it.
    is_fixed: (bool, bool),
    sign: &'static str,
    constant: Value,
}

impl Rule {
    pub fn new(rule: &Element, areas: &str) -> Self {
        let signs = [
            ("equal", "="),
            ("notEqual", "<>"),
            ("lessThan", "<"),
            ("lessThanOrEqual", "<="),
            ("greaterThan", ">"),
            ("greaterThanOrEqual", ">="),
        ];
        let sign = signs.iter().find(|it| it.0 == rule.get("operator"));
        let (first, formula) = (areas.split([' ', ':']).next(), rule.text_of("formula"));
        let formula = match (&*rule.get("type"), sign.zip(first)) {
            ("cellIs", Some(((_, sign), first))) => format!("{first}{sign}{formula}"),
            ("expression", _) => formula,
            (kind, _) => format!("{kind} {formula}"),
        };
        let areas = areas.into();
        Self { areas, formula }
    }

    /// `read` is the part of the sheet whose cells are at hand.
    pub fn apply(&self, sheet: &mut Sheet, read: Area) {
        let Some(struck) = self.struck(sheet, read) else {
            let words = format!("cells in {} where {}", self.areas, self.formula.trim());
            let about = format!("strikes through {words}, which is not marked here");
            sheet
                .notes
                .push(notation::marker("Conditional format", &about));
            return sheet.may_strike.push(format!("A conditional format strikes through {words}, and it is not known which rows those are"));
        };
        for at in struck {
            sheet.cells[at].is_struck = true;
        }
    }

    fn struck(&self, sheet: &Sheet, read: Area) -> Option<Vec<usize>> {
        let areas: Vec<Area> = self
            .areas
            .split(' ')
            .map(Address::range)
            .collect::<Option<_>>()?;
        let (test, first, mut struck) = (Test::of(&self.formula)?, areas.first()?.0, Vec::new());
        for (index, cell) in sheet.cells.iter().enumerate() {
            if !areas.iter().any(|area| cell.at.is_within(*area)) {
                continue;
            }
            let moved = |is_fixed, tested: u32, own: u32, first| match is_fixed {
                true => Some(tested),
                false => tested.checked_add(own)?.checked_sub(first),
            };
            let at = Address {
                column: moved(
                    test.is_fixed.0,
                    test.cell.column,
                    cell.at.column,
                    first.column,
                )?,
                row: moved(test.is_fixed.1, test.cell.row, cell.at.row, first.row)?,
            };
            at.is_within(read).then_some(())?;
            let found = sheet.cells.binary_search_by_key(&at, |it| it.at).ok();
            struck.extend(
                test.holds(found.map(|it| &sheet.cells[it].value))?
                    .then_some(index),
            );
        }
        Some(struck)
    }
}

impl Test {
    fn of(formula: &str) -> Option<Self> {
        let (cell, rest) = formula.split_at(formula.find(['<', '>', '='])?);
        let signs = ["<>", "<=", ">=", "=", "<", ">"];
        let sign = signs.into_iter().find(|it| rest.starts_with(it))?;
        let (cell, constant) = (cell.trim(), rest[sign.len()..].trim());
        let constant = match constant.split('"').collect::<Vec<_>>()[..] {
            ["", text, ""] => Value::Text(text.to_lowercase()),
            ["TRUE" | "FALSE"] => Value::Bool(constant == "TRUE"),
            _ => Value::Number(constant.parse().ok()?),
        };
        Some(Self {
            cell: Address::of(&cell.replace('$', ""))?,
            is_fixed: (
                cell.starts_with('$'),
                cell.trim_start_matches('$').contains('$'),
            ),
            sign,
            constant,
        })
    }

    /// Nothing where it takes a spreadsheet to tell.
    fn holds(&self, value: Option<&Value>) -> Option<bool> {
        let order = match (value, &self.constant) {
            (Some(Value::Uncalculated), _) => return None,
            (Some(Value::Text(own)), Value::Text(text)) => own.to_lowercase().cmp(text),
            (Some(Value::Number(own)), Value::Number(number)) => own.partial_cmp(number)?,
            (Some(Value::Bool(own)), Value::Bool(truth)) => own.cmp(truth),
            (None, Value::Text(text)) => "".cmp(text),
            (None, Value::Number(number)) => 0f64.partial_cmp(number)?,
            (None, Value::Bool(truth)) => false.cmp(truth),
            (Some(_), Value::Text(text)) if text.is_empty() => Ordering::Greater,
            (Some(Value::Number(_)), _) if matches!(self.sign, "=" | "<>") => Ordering::Less,
            (Some(Value::Text(_)), Value::Bool(_)) => Ordering::Less,
            _ => return None,
        };
        Some(self.sign.contains(match order {
            Ordering::Less => '<',
            Ordering::Equal => '=',
            Ordering::Greater => '>',
        }))
    }
}
