//! Putting values and formulas into cells.

use deskhand_documents::{
    Address,
    nodes::{all, child, words},
    package::xml,
    write::{Entry, check_formula},
};

use super::{
    Editor, Given, Look,
    area::{Area, Axis, LAST},
    book::is_on,
    cell::{Formula, Kind, Value},
    engine,
    formula::{self, Reference, Target, Token, copied, function_name, rewritten, tokens},
    pattern::worked_out,
    refusal, tables, typed,
};
use crate::{Result, limits};

/// A spreadsheet's own limits.
const LONGEST_TEXT: usize = 32_767;
const LONGEST_FORMULA: usize = 8192;
/// Files mark those that came after 2007, as they do all that have a point in their name.
const NEWER: &str = "AGGREGATE CONCAT DAYS IFNA IFS ISOWEEKNUM MAXIFS MINIFS NUMBERVALUE SEQUENCE SORTBY SWITCH TEXTJOIN UNIQUE XLOOKUP XMATCH XOR";

/// What stands in the way of changing a sheet's cells.
pub(super) struct Guards {
    is_protected: bool,
    merged: Vec<Area>,
    /// Each with what fills it.
    filled: Vec<(Area, &'static str)>,
    /// Cells that take only the entries of a list.
    choices: Vec<(Vec<Area>, Vec<String>)>,
}

impl Editor<'_> {
    fn is_protected(&self, sheet: usize) -> Result<bool> {
        let frame = xml(&self.book.sheets[sheet].frame)?;
        Ok(child(frame.root_element(), "sheetProtection").is_some_and(|it| is_on(it, "sheet")))
    }

    pub fn require_unprotected(&self, sheet: usize) -> Result<()> {
        match self.is_protected(sheet)? {
            false => Ok(()),
            true => Err(refusal(format!(
                "the sheet \"{}\" is protected. Ask the user to unprotect it",
                self.book.sheets[sheet].name
            ))),
        }
    }

    pub fn guards(&mut self, sheet: usize) -> Result<Guards> {
        let mut filled: Vec<_> = self
            .pivot_areas(sheet)?
            .into_iter()
            .map(|it| (it, "a pivot table"))
            .collect();
        self.book.sheets[sheet].visit_formulas(|_, cell, _| {
            filled.extend(
                cell.block()
                    .filter(|it| it.from != it.to)
                    .map(|it| (it, "one formula")),
            );
        });
        Ok(Guards {
            is_protected: self.is_protected(sheet)?,
            merged: self.book.areas(sheet, "mergeCell")?,
            filled,
            choices: self.choices(sheet)?,
        })
    }

    fn choices(&self, sheet: usize) -> Result<Vec<(Vec<Area>, Vec<String>)>> {
        let frame = xml(&self.book.sheets[sheet].frame)?;
        let rules = all(frame.root_element(), "dataValidation").filter(|it| {
            it.attribute("type") == Some("list")
                && is_on(*it, "showErrorMessage")
                && it.attribute("errorStyle").is_none_or(|it| it == "stop")
        });
        let list = |rule: roxmltree::Node| {
            let (source, mut entries) = (words(child(rule, "formula1")?), Vec::new());
            let resolved = self.book.resolved(&source, sheet, Address::default());
            match (
                source.strip_prefix('"').and_then(|it| it.strip_suffix('"')),
                &resolved.areas[..],
            ) {
                (Some(given), _) => entries.extend(given.split(',').map(|it| it.trim().to_owned())),
                (_, [(sheet, area)]) if !resolved.text.contains('(') => self.book.sheets[*sheet]
                    .visit(*area, |_, cell| entries.push(self.book.shown(cell))),
                _ => return None,
            }
            let cells = rule
                .attribute("sqref")
                .map(String::from)
                .or(child(rule, "sqref").map(words))?;
            Some((
                cells.split_whitespace().filter_map(Area::parse).collect(),
                entries,
            ))
        };
        Ok(rules.filter_map(list).collect())
    }

    pub fn set(&mut self, sheet: usize, from: Address, rows: Vec<Vec<Given>>) -> Result<()> {
        let width = rows.iter().map(Vec::len).max().unwrap_or(0) as u32;
        let to = Address {
            row: from.row + (rows.len() as u32).max(1) - 1,
            column: from.column + width.max(1) - 1,
        };
        if width == 0 || !Area::ALL.contains(to) {
            return Err(refusal(format!(
                "give a `value`, or `rows` that fit between {from} and {LAST}"
            )));
        }
        let (area, guards) = (Area { from, to }, self.guards(sheet)?);
        for (row, cells) in (from.row..).zip(rows) {
            for (column, given) in (from.column..).zip(cells) {
                let at = Address { row, column };
                self.put(sheet, at, at, given, &guards)?;
            }
        }
        self.book.sheets[sheet].note_changed(area);
        self.update_tables(sheet, area)
    }

    pub fn fill(&mut self, sheet: usize, area: Area, (entry, format): Given) -> Result<()> {
        if area.cells().nth(limits::INSERTED_LINES).is_some() {
            return Err(refusal(format!(
                "the limit is {} cells for one `value`",
                limits::INSERTED_LINES
            )));
        }
        let given = |at| match &entry {
            Entry::Formula(text) => (Entry::Formula(copied(text, area.from, at)), format.clone()),
            entry => (entry.clone(), format.clone()),
        };
        let row = |row| {
            area.with_span(Axis::Rows, (row, row))
                .cells()
                .map(given)
                .collect()
        };
        self.set(
            sheet,
            area.from,
            (area.from.row..=area.to.row).map(row).collect(),
        )
    }

    /// Remembers what the cell showed, before the first change to it.
    pub fn log(&mut self, sheet: usize, at: Address, is_named: bool) {
        if !self.book.sheets[sheet].log.contains_key(&at) {
            let cell = self.book.sheets[sheet].get(at).unwrap_or_default();
            let before = match is_named || self.book.result(&cell).is_some() {
                true => super::report::described(&self.book, &cell, is_named),
                false => String::new(),
            };
            self.book.sheets[sheet].log.insert(at, (before, is_named));
        }
        self.book.sheets[sheet]
            .log
            .entry(at)
            .and_modify(|it| it.1 |= is_named);
    }

    /// `model` is the cell whose kind of value it should have.
    pub fn put(
        &mut self,
        sheet: usize,
        at: Address,
        model: Address,
        (entry, format): Given,
        guards: &Guards,
    ) -> Result<()> {
        let old = self.book.sheets[sheet].get(at);
        let mut style = old
            .as_ref()
            .map_or_else(|| self.book.sheets[sheet].usual_style(at), |it| it.style);
        if let Some(merged) = guards
            .merged
            .iter()
            .find(|it| it.contains(at) && it.from != at)
        {
            return match entry {
                Entry::Empty => Ok(()),
                _ => Err(refusal(format!(
                    "{at} is covered by the merged cells {merged}, whose value is in {}",
                    merged.from
                ))),
            };
        }
        if let Some((area, what)) = guards.filled.iter().find(|it| it.0.contains(at)) {
            return Err(refusal(format!(
                "{at} is a part of {area}, which {what} fills"
            )));
        }
        if guards.is_protected && !self.book.styles.is_unlocked(style) {
            self.require_unprotected(sheet)?;
        }
        let (mut formula, mut format) = (None, format);
        let code = self.book.styles.code(style);
        let is_time =
            format.is_none() && self.book.styles.format(style).is_date() && typed::is_time(code);
        let entry = match &entry {
            Entry::Text(text) if is_time => typed::time(text, code).map_or(entry, Entry::Number),
            _ => entry,
        };
        let value = match entry {
            // A cell that shows only the time may hold the day too.
            Entry::Date(..)
                if is_time
                    && !matches!(self.book.value_at(sheet, model), Value::Number(10_000.0..)) =>
            {
                return Err(refusal(format!(
                    "{at} is for a time without a date. Give it like 16:30"
                )));
            }
            Entry::Empty => Value::Empty,
            Entry::Bool(truth) => Value::Bool(truth),
            Entry::Number(number) => Value::Number(number),
            Entry::Text(text) if text.chars().count() > LONGEST_TEXT => {
                return Err(refusal(format!(
                    "a cell holds at most {LONGEST_TEXT} letters, and {at} would get more"
                )));
            }
            Entry::Text(text)
                if format.is_none()
                    && text.strip_prefix('=').is_some_and(|it| {
                        it.starts_with(|it: char| it.is_alphanumeric() || "($'[".contains(it))
                    }) =>
            {
                return Err(refusal(format!(
                    "{at} would hold \"{text}\" as text. Give a formula as {{\"formula\": …}}, or a text with the format \"@\""
                )));
            }
            Entry::Text(text)
                if format.is_none()
                    && self.book.styles.format(style).is_date()
                    && text.matches(|it: char| it.is_ascii_digit()).count() >= 3
                    && text.len() <= 20
                    && !matches!(self.book.value_at(sheet, model), Value::Text(_)) =>
            {
                return Err(refusal(format!(
                    "{at} is for a date or a time, and \"{text}\" is text. Give it like {}",
                    if is_time {
                        "16:30"
                    } else {
                        "2026-03-25 or 2026-03-25 16:30"
                    }
                )));
            }
            // As text it would look right, and be missing from every sum.
            Entry::Text(text)
                if format.is_none()
                    && (deskhand_table::is_figure(&text)
                        || deskhand_table::hours(&text).is_some())
                    && matches!(self.book.value_at(sheet, model), Value::Number(_)) =>
            {
                match text.parse::<f64>() {
                    Ok(number) if number.to_string() == text => Value::Number(number),
                    _ => {
                        return Err(refusal(format!(
                            "{at} is for a number, and \"{text}\" is text. Give it as a number, or with the format \"@\""
                        )));
                    }
                }
            }
            Entry::Text(text) => Value::Text(text),
            Entry::Date(moment, has_time) => {
                let serial = self.book.serial(moment);
                if !self.book.styles.format(style).is_date() {
                    format.get_or_insert(
                        if has_time {
                            "yyyy-mm-dd hh:mm"
                        } else {
                            "yyyy-mm-dd"
                        }
                        .into(),
                    );
                }
                Value::Number(serial)
            }
            Entry::Formula(text) => {
                formula = Some(Box::new(
                    self.new_formula(sheet, at, &text)
                        .map_err(|why| refusal(format!("the formula for {at} {why}")))?,
                ));
                Value::Empty
            }
        };
        if let Value::Text(text) = &value
            && let Some((_, entries)) = guards
                .choices
                .iter()
                .find(|it| it.0.iter().any(|it| it.contains(at)))
            && !entries
                .iter()
                .any(|it| formula::is_same_name(it.trim(), text.trim()))
        {
            return Err(refusal(format!(
                "{at} takes only one of: {}",
                super::report::few(entries)
            )));
        }
        if format.is_some() {
            style = self.book.styles.derive(
                &mut self.package,
                style,
                &Look {
                    format,
                    ..Look::default()
                },
            )?;
        }
        self.log(sheet, at, true);
        let sheet = &mut self.book.sheets[sheet];
        sheet.doubts.remove(&at);
        if formula.is_some() || value != Value::Empty {
            sheet
                .given
                .entry(at)
                .or_insert(old.as_ref().is_none_or(|it| it.is_blank()));
        }
        if old
            .and_then(|it| it.formula)
            .is_some_and(|it| matches!(it.kind, Kind::Shared(_)))
        {
            sheet.unshare();
        }
        let p = sheet.p().to_owned();
        let cell = sheet.cell(at);
        (cell.style, cell.formula, cell.extra) = (style, formula, String::new());
        cell.set_value(&value, &p);
        Ok(())
    }

    /// As a file spells it. The error completes "The formula …".
    fn new_formula(
        &self,
        sheet: usize,
        at: Address,
        given: &str,
    ) -> std::result::Result<Formula, String> {
        let (given, mut text) = (given.trim().trim_start_matches('='), String::new());
        let own_table = self
            .book
            .tables
            .iter()
            .find(|it| it.sheet == sheet && it.area.contains(at));
        for token in tokens(given) {
            text += &match token {
                Token::Function(name) => match function_name(name) {
                    name if name == "FILTER" || name == "SORT" => format!("_xlfn._xlws.{name}"),
                    name if name.contains('.') || NEWER.split(' ').any(|it| it == name) => {
                        format!("_xlfn.{name}")
                    }
                    name => name,
                },
                Token::Reference(
                    _,
                    Reference {
                        target: Target::Table(name, part),
                        ..
                    },
                ) => {
                    let name = own_table
                        .filter(|_| name.is_empty())
                        .map_or(&name, |it| &it.name);
                    format!("{name}{}", tables::written(&part, |_| None))
                }
                Token::Reference(text, _) | Token::Other(text) => text.into(),
            };
        }
        let unknown = formula::references(&text).find(|it| !self.book.knows(it, sheet, at));
        if let Some(reference) = unknown {
            return Err(format!(
                "uses {reference}, which is no cell, name or table of this workbook"
            ));
        }
        let plain = rewritten(given, |it| *it = Reference::cells(Area::cell(at)))
            .replace("_xlfn.", "")
            .replace("_xlws.", "");
        check_formula(&plain, &[])?;
        if tokens(&text).any(|it| matches!(it, Token::Other(text) if text.chars().count() > 257)) {
            return Err("has a text of more than the 255 letters that Excel takes".into());
        }
        if text.len() > LONGEST_FORMULA {
            return Err(format!(
                "is longer than the {LONGEST_FORMULA} letters that Excel takes"
            ));
        }
        let resolved = self.book.resolved(&text, sheet, at);
        engine::require_readable(&self.book, &resolved.text, (sheet, at))?;
        let kind = match resolved.needs_arrays {
            true => Kind::Array(Area::cell(at)),
            false => Kind::Plain,
        };
        Ok(Formula {
            text,
            kind,
            origin: None,
        })
    }

    /// In a workbook that was just written, marks the sums over whole ranges as array formulas.
    pub fn mark_arrays(&mut self, sheet: usize) {
        let mut found = Vec::new();
        self.book.sheets[sheet].visit_formulas(|at, _, formula| {
            let is_sum = matches!(tokens(&formula.text).next(), Some(Token::Function(name)) if ["SUM", "MAX", "MIN", "AVERAGE", "COUNT", "MEDIAN", "INDEX"].contains(&&*function_name(name)));
            found.extend((is_sum && formula.kind == Kind::Plain && self.book.resolved(&formula.text, sheet, at).needs_arrays).then_some(at));
        });
        for at in found {
            let formula = self.book.sheets[sheet].cell(at).formula.iter_mut();
            formula.for_each(|it| it.kind = Kind::Array(Area::cell(at)));
        }
    }

    /// If `from` has one that is about other cells.
    pub fn copy_formula(&mut self, sheet: usize, from: Address, to: Address) {
        let model = self.book.sheets[sheet].get(from).unwrap_or_default();
        if let Some(text) = worked_out(&model) {
            self.write_formula(sheet, to, copied(text, from, to), model.block().is_some());
        }
    }

    /// In place of a formula, it counts as that one, whose stored result vouches for the calculator.
    pub fn write_formula(&mut self, sheet: usize, at: Address, text: String, is_array: bool) {
        self.log(sheet, at, true);
        let sheet = &mut self.book.sheets[sheet];
        let old = sheet.get(at).and_then(|it| it.formula);
        if old
            .as_ref()
            .is_some_and(|it| matches!(it.kind, Kind::Shared(_)))
        {
            sheet.unshare();
        }
        let kind = if is_array {
            Kind::Array(Area::cell(at))
        } else {
            Kind::Plain
        };
        let (origin, cell) = (old.and_then(|it| it.origin), sheet.cell(at));
        cell.formula = Some(Box::new(Formula { text, kind, origin }));
        cell.set_value(&Value::Empty, "");
        sheet.note_changed(Area::cell(at));
    }
}

impl Guards {
    /// The merged cells or the block that lies in the area.
    pub fn within(&self, area: Area) -> Option<String> {
        let merged = self
            .merged
            .iter()
            .find(|it| it.overlaps(area))
            .map(|it| format!("the merged cells {it}"));
        merged.or(self
            .filled
            .iter()
            .find(|it| it.0.overlaps(area))
            .map(|it| format!("{}, which {} fills", it.0, it.1)))
    }
}
