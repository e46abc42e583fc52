//! What a workbook holds that an edit or a formula must know.

use std::{ops::Range, rc::Rc};

use deskhand_documents::relation;
use deskhand_documents::{
    Address,
    child::Failure,
    nodes::{all, attribute, child, number, words},
    package::xml,
};
use deskhand_tool::alike;
use jiff::civil::{DateTime, date};
use roxmltree::Node;

use super::{
    area::Area,
    cell::{Cell, Value},
    formula::is_same_name,
    scanning::{elements, rich_text, with_codes},
    sheet::Sheet,
    styles::Styles,
    tables::Table,
};
use crate::{Result, package::Package};

#[derive(Clone, Default)]
pub(super) struct Book {
    pub part: String,
    pub sheets: Vec<Sheet>,
    pub names: Vec<Name>,
    pub tables: Vec<Table>,
    pub styles: Styles,
    pub is_1904: bool,
    /// It is set to calculate with the figures as they are shown.
    pub rounds_as_shown: bool,
    /// Libraries that calculate nothing put 0 for every result, and ask for this.
    pub wants_calculating: bool,
    strings: Rc<(String, Vec<Range<usize>>)>,
}

#[derive(Clone)]
pub(super) struct Name {
    pub name: String,
    /// If it holds on only one.
    pub sheet: Option<usize>,
    pub formula: String,
}

pub(super) fn is_on(node: Node, key: &str) -> bool {
    matches!(attribute(node, key), Some("1" | "true"))
}

impl Book {
    pub fn read(package: &mut Package) -> Result<Self> {
        let part = package.main_part()?;
        if !part.ends_with("workbook.xml") {
            return Err(Failure::Invalid("is no workbook in the XLSX format, whatever its name. Ask the user to save it as one.".into()));
        }
        let (text, relations) = (package.text(&part)?, package.relations(&part)?);
        let document = xml(&text)?;
        let root = document.root_element();
        if root
            .tag_name()
            .namespace()
            .is_some_and(|it| !it.contains("/spreadsheetml/"))
        {
            return Err(Failure::damaged("a test version of Excel wrote it"));
        }
        let calculation = child(root, "calcPr");
        let mut book = Self {
            is_1904: child(root, "workbookPr").is_some_and(|it| is_on(it, "date1904")),
            rounds_as_shown: calculation
                .is_some_and(|it| it.has_attribute("fullPrecision") && !is_on(it, "fullPrecision")),
            wants_calculating: calculation.is_some_and(|it| is_on(it, "fullCalcOnLoad")),
            styles: Styles::read(package, &part)?,
            part,
            ..Self::default()
        };
        for node in child(root, "sheets")
            .iter()
            .flat_map(|it| all(*it, "sheet"))
        {
            let name = with_codes(attribute(node, "name").unwrap_or_default());
            let mut sheet = match relations
                .iter()
                .find(|it| Some(&*it.id) == relation(node, "id"))
            {
                Some(found) => {
                    Sheet::read(name, found.target.clone(), package.text(&found.target)?)?
                }
                // A module of macros, from the time when those were sheets.
                None => Sheet::read(name, String::new(), "<none/>".into())?,
            };
            sheet.origin = Some(book.sheets.len());
            book.sheets.push(sheet);
        }
        if let Some(strings) = relations.iter().find(|it| it.kind == "sharedStrings") {
            let text = package.text(&strings.target)?;
            let list = elements(&text).next().map_or("", |it| it.content);
            let start = (list.as_ptr() as usize).saturating_sub(text.as_ptr() as usize);
            let places = elements(list)
                .map(|it| start + it.start..start + it.start + it.whole.len())
                .collect();
            book.strings = Rc::new((text, places));
        }
        book.refresh(package)?;
        Ok(book)
    }

    /// Reads its names and tables again, after their parts were changed.
    pub fn refresh(&mut self, package: &mut Package) -> Result<()> {
        let text = package.text(&self.part)?;
        let name = |node| Name {
            name: attribute(node, "name").unwrap_or_default().into(),
            sheet: number(node, "localSheetId"),
            formula: words(node),
        };
        self.names = all(xml(&text)?.root_element(), "definedName")
            .map(name)
            .collect();
        self.tables.clear();
        for (at, sheet) in self
            .sheets
            .iter()
            .enumerate()
            .filter(|it| it.1.prefix.is_some())
        {
            for part in package.related(&sheet.part, "table")? {
                self.tables
                    .push(Table::read(&package.text(&part)?, part, at)?);
            }
        }
        Ok(())
    }

    pub fn sheet_named(&self, name: &str) -> Option<usize> {
        self.sheets
            .iter()
            .position(|it| is_same_name(&it.name, name))
    }

    /// As a person names it. Without a name, the first that has cells.
    pub fn find(&self, name: Option<&str>) -> Result<usize> {
        let plain = |name: &str| alike::plain(name).trim().to_lowercase();
        let found = match name {
            None => self.sheets.iter().position(|it| it.prefix.is_some()),
            Some(name) => (self.sheet_named(name))
                .or_else(|| {
                    self.sheets
                        .iter()
                        .position(|it| plain(&it.name) == plain(name))
                })
                .or_else(|| {
                    name.parse::<usize>()
                        .ok()?
                        .checked_sub(1)
                        .filter(|it| *it < self.sheets.len())
                }),
        };
        found.ok_or_else(|| {
            let names: Vec<String> = self
                .sheets
                .iter()
                .map(|it| format!("\"{}\"", it.name))
                .collect();
            Failure::Invalid(format!(
                "there is no sheet \"{}\". There are: {}",
                name.unwrap_or_default(),
                names.join(", ")
            ))
        })
    }

    pub fn value(&self, cell: &Cell) -> Value {
        let Some(stored) = elements(&cell.content).find(|it| matches!(it.name(), "v" | "is"))
        else {
            return Value::Empty;
        };
        let text = || stored.text();
        match &*cell.kind {
            _ if stored.name() == "is" => Value::Text(rich_text(stored.content)),
            "s" => {
                let place = text()
                    .trim()
                    .parse()
                    .ok()
                    .and_then(|at: usize| self.strings.1.get(at));
                let item = place.and_then(|it| elements(&self.strings.0[it.clone()]).next());
                item.map_or(Value::Empty, |it| Value::Text(rich_text(it.content)))
            }
            "str" | "inlineStr" => Value::Text(with_codes(&text())),
            "b" => Value::Bool(matches!(text().trim(), "1" | "true")),
            "e" => Value::Error(text().into()),
            "d" => match text().trim_end_matches('Z').parse() {
                Ok(moment) => Value::Number(self.serial(moment)),
                Err(_) => Value::Text(text().into()),
            },
            _ => stored
                .content
                .trim()
                .parse()
                .map_or(Value::Empty, Value::Number),
        }
    }

    pub fn value_at(&self, sheet: usize, at: Address) -> Value {
        self.sheets[sheet]
            .get(at)
            .map(|it| self.value(&it))
            .unwrap_or_default()
    }

    /// A formula's stored result, unless that only stands in for one.
    pub fn result(&self, cell: &Cell) -> Option<Value> {
        let is_old = cell.formula.as_ref().is_some_and(|it| it.origin.is_some());
        match self.value(cell) {
            Value::Empty => None,
            Value::Number(0.0) if self.wants_calculating && is_old => None,
            Value::Text(text) if text.is_empty() && self.wants_calculating && is_old => None,
            value => Some(value),
        }
    }

    pub fn serial(&self, moment: DateTime) -> f64 {
        let days = |start: DateTime| moment.duration_since(start).as_secs_f64() / 86_400.0;
        match days(date(1899, 12, 30).into()) {
            _ if self.is_1904 => days(date(1904, 1, 1).into()),
            // Excel counts a 29 February 1900.
            days if days < 61.0 => days - 1.0,
            days => days,
        }
    }

    /// Its value as a person sees it.
    pub fn shown(&self, cell: &Cell) -> String {
        match self.value(cell) {
            Value::Empty if cell.formula.is_some() => "(not calculated)".into(),
            Value::Empty => String::new(),
            Value::Number(number) => {
                // A result is rounded as its format shows it. What was typed is given whole.
                let places = self
                    .styles
                    .places(cell.style)
                    .filter(|_| cell.formula.is_some());
                let rounded = places.map_or(number, |it| {
                    (number * 10f64.powi(it) * (1.0 + 1e-15)).round() / 10f64.powi(it)
                });
                self.styles.format(cell.style).shown(rounded, self.is_1904)
            }
            Value::Bool(truth) => truth.to_string().to_uppercase(),
            Value::Text(text) | Value::Error(text) => text,
        }
    }

    pub fn shown_at(&self, sheet: usize, at: Address) -> String {
        self.sheets[sheet]
            .get(at)
            .map(|it| self.shown(&it))
            .unwrap_or_default()
    }

    /// The blocks in the `ref` of the sheet's elements of one name, such as "mergeCell".
    pub fn areas(&self, sheet: usize, name: &'static str) -> Result<Vec<Area>> {
        let frame = xml(&self.sheets[sheet].frame)?;
        Ok(all(frame.root_element(), name)
            .filter_map(|it| Area::parse(attribute(it, "ref")?))
            .collect())
    }
}
