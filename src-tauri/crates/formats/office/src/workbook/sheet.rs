//! A sheet's rows. One that no edit touches stays a stretch of the file's own text.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    io::{self, Write},
    ops::Range,
    rc::Rc,
};

use deskhand_documents::{Address, child::Failure};
use memchr::memmem;
use roxmltree::Node;

use super::{
    area::{Area, Axis, LAST, Shift},
    cell::{Cell, Formula, Kind},
    doubts::Doubt,
    formula::copied,
    scanning::{Element, elements},
};
use crate::{Result, package::patched, patch::Patch};

#[derive(Clone, Default)]
pub(super) struct Sheet {
    pub name: String,
    pub part: String,
    /// Its place in the file as it came.
    pub origin: Option<usize>,
    /// The sheet that it is a copy of, and its cells that use other sheets as that one does.
    pub copied: Option<(String, BTreeMap<Address, String>)>,
    /// All of its part but the rows.
    pub frame: String,
    /// That of its elements. Absent for a sheet that holds only a chart.
    pub prefix: Option<String>,
    pub is_changed: bool,
    /// Where values have changed since it was last calculated.
    pub stale: Vec<Area>,
    /// Everywhere that values have changed.
    pub touched: Vec<Area>,
    /// The rows and columns that edits have inserted, and that have joined no list yet.
    pub inserted: Vec<Area>,
    /// The cells that were set since lines last joined their lists, and whether each was empty.
    pub given: BTreeMap<Address, bool>,
    pub doubts: BTreeMap<Address, Doubt>,
    /// What the cells that changed showed before, and whether an edit named them.
    pub log: BTreeMap<Address, (String, bool)>,
    text: Rc<String>,
    rows: Vec<Row>,
    /// By its number, the first cell of each group that shares a formula, with that.
    shared: HashMap<String, (Address, String)>,
}

#[derive(Clone, Default)]
pub(super) struct Row {
    pub number: u32,
    /// Its number in the file, and its place in the text.
    origin: u32,
    source: Range<u32>,
    has_formulas: bool,
    /// Without a number of its own, it is the one after the row before it.
    is_numbered: bool,
    open: Option<Box<Open>>,
}

#[derive(Clone, Default)]
pub(super) struct Open {
    pub attributes: String,
    pub cells: Vec<Cell<'static>>,
}

impl Sheet {
    pub fn read(name: String, part: String, text: String) -> Result<Self> {
        let mut sheet = Self {
            name,
            part,
            ..Self::default()
        };
        let root = elements(&text)
            .next()
            .ok_or_else(|| Failure::damaged(format!("{} is cut off", sheet.part)))?;
        let data = elements(root.content).find(|it| it.name() == "sheetData");
        let Some(data) = data.filter(|_| root.name() == "worksheet") else {
            return Ok(Self {
                frame: text,
                ..sheet
            });
        };
        let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
        let (start, tag, prefix) = (
            offset(data.whole),
            data.tag,
            data.tag.trim_end_matches("sheetData"),
        );
        sheet.frame = format!(
            "{}<{tag}></{tag}>{}",
            &text[..start],
            &text[start + data.whole.len()..]
        );
        let formula = format!("<{prefix}f");
        let (formula, mut end) = (memmem::Finder::new(&formula), 0);
        for row in elements(data.content) {
            let (given, last) = (
                row.attribute("r")
                    .and_then(|it| it.parse::<u32>().ok()?.checked_sub(1)),
                sheet.rows.last(),
            );
            let next = last.map_or(0, |it| it.number + 1);
            let (number, start) = (given.unwrap_or(next), offset(row.whole) as u32);
            if number < next || number > LAST.row {
                return Err(Failure::damaged(format!(
                    "the rows of \"{}\" are out of order",
                    sheet.name
                )));
            }
            end = row.start + row.whole.len();
            let has_formulas = formula.find(row.content.as_bytes()).is_some();
            if has_formulas && row.content.contains("ref=") {
                sheet.note_shared(row, number);
            }
            let source = start..start + row.whole.len() as u32;
            sheet.rows.push(Row {
                number,
                origin: number,
                source,
                has_formulas,
                is_numbered: given.is_some(),
                open: None,
            });
        }
        if data.content[end..].contains("row") {
            return Err(Failure::damaged(format!(
                "a row of \"{}\" does not end",
                sheet.name
            )));
        }
        sheet.prefix = Some(prefix.into());
        sheet.text = Rc::new(text);
        Ok(sheet)
    }

    fn note_shared(&mut self, row: Element, number: u32) {
        for (column, cell) in placed(row) {
            let mut parts = elements(cell.content);
            if let Some(formula) = parts.find(|it| it.name() == "f" && !it.content.is_empty())
                && let Some(group) = formula.attribute("si")
            {
                self.shared.insert(
                    group.into(),
                    (
                        Address {
                            row: number,
                            column,
                        },
                        formula.text().into(),
                    ),
                );
            }
        }
    }

    pub fn p(&self) -> &str {
        self.prefix.as_deref().unwrap_or_default()
    }

    pub fn patch<T>(&mut self, change: impl FnOnce(Node, &mut Patch) -> Result<T>) -> Result<T> {
        let (frame, result) = patched(&self.frame, change)?;
        if let Some(frame) = frame {
            (self.frame, self.is_changed) = (frame, true);
        }
        Ok(result)
    }

    pub fn rows(&self, first: u32, last: u32) -> &[Row] {
        let start = self.rows.partition_point(|it| it.number < first);
        &self.rows[start..self.rows.partition_point(|it| it.number <= last).max(start)]
    }

    /// The numbers of those that may hold a formula.
    pub fn formula_rows(&self) -> Vec<u32> {
        self.rows
            .iter()
            .filter(|it| it.has_formulas)
            .map(|it| it.number)
            .collect()
    }

    fn element(&self, row: &Row) -> Option<Element<'_>> {
        elements(&self.text[row.source.start as usize..row.source.end as usize]).next()
    }

    /// All but its number.
    pub fn attributes(&self, row: &Row) -> String {
        match &row.open {
            Some(open) => open.attributes.clone(),
            None => self
                .element(row)
                .map(|it| it.attributes_except(&["r", "spans"]))
                .unwrap_or_default(),
        }
    }

    /// The element that gives a column its width and its style.
    pub fn column(&self, column: u32) -> Option<Element<'_>> {
        let (_, list) = self.frame.split_once(&format!("<{}cols>", self.p()))?;
        let holds = |it: &Element| {
            let end = |key| it.attribute(key).and_then(|it| it.parse::<u32>().ok());
            end("min") <= Some(column + 1) && Some(column + 1) <= end("max")
        };
        elements(list)
            .take_while(|it| it.name() == "col")
            .find(holds)
    }

    /// That of its row or its column, for a cell that is not in the file.
    pub fn usual_style(&self, at: Address) -> u32 {
        let row = self
            .rows(at.row, at.row)
            .first()
            .map(|it| format!("<row{}/>", self.attributes(it)))
            .unwrap_or_default();
        let row =
            elements(&row).find(|it| matches!(it.attribute("customFormat"), Some("1" | "true")));
        let style = row
            .and_then(|it| it.attribute("s"))
            .or_else(|| self.column(at.column)?.attribute("style"));
        style.and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    pub fn is_hidden(&self, row: &Row) -> bool {
        let attributes = self.attributes(row);
        attributes.contains(" hidden=\"1\"") || attributes.contains(" hidden=\"true\"")
    }

    pub fn cells<'a>(&'a self, row: &'a Row) -> Cow<'a, [Cell<'a>]> {
        if let Some(open) = &row.open {
            return Cow::Borrowed(&open.cells);
        }
        let cells = self.element(row).into_iter().flat_map(placed);
        let mut cells: Vec<Cell> = cells
            .map(|(column, cell)| {
                self.parsed(
                    cell,
                    Address {
                        row: row.origin,
                        column,
                    },
                )
            })
            .collect();
        cells.sort_by_key(|it| it.column);
        cells.into()
    }

    fn parsed<'a>(&self, element: Element<'a>, at: Address) -> Cell<'a> {
        let mut cell = Cell {
            column: at.column,
            content: element.content.trim_ascii().into(),
            ..Cell::default()
        };
        for (name, value) in element.attributes() {
            match name {
                "r" => {}
                "s" => cell.style = value.parse().unwrap_or(0),
                "t" => cell.kind = value.into(),
                _ => cell.extra += &format!(" {name}=\"{value}\""),
            }
        }
        let has_formula = element.content.contains("f>")
            || element.content.contains("f ")
            || element.content.contains("f/");
        if let Some(formula) = has_formula
            .then(|| elements(element.content).next())
            .flatten()
            .filter(|it| it.name() == "f")
        {
            cell.content = element.content[formula.start + formula.whole.len()..]
                .trim_ascii()
                .into();
            let (area, mut text) = (
                formula.attribute("ref").and_then(Area::parse),
                formula.text().into_owned(),
            );
            let area = area.unwrap_or(Area::cell(at));
            let kind = match formula.attribute("t") {
                Some("array") => Kind::Array(area),
                Some("dataTable") => Kind::Table(area, formula.whole.into()),
                Some("shared") => {
                    let first = formula.attribute("si").and_then(|it| self.shared.get(it));
                    if let Some((from, first)) = first.filter(|_| text.is_empty()) {
                        text = copied(first, *from, at);
                    }
                    Kind::Shared(formula.whole.into())
                }
                _ => Kind::Plain,
            };
            let is_one = !text.is_empty() || kind != Kind::Plain;
            cell.formula = is_one.then(|| {
                Box::new(Formula {
                    text,
                    kind,
                    origin: Some(at),
                })
            });
        }
        cell
    }

    /// Each cell that the file has in that block, row by row.
    pub fn visit(&self, area: Area, mut visit: impl FnMut(Address, &Cell)) {
        for row in self.rows(area.from.row, area.to.row) {
            for cell in self.cells(row).iter() {
                let at = Address {
                    row: row.number,
                    column: cell.column,
                };
                if area.contains(at) {
                    visit(at, cell);
                }
            }
        }
    }

    pub fn visit_formulas(&self, mut visit: impl FnMut(Address, &Cell, &Formula)) {
        for row in self.rows.iter().filter(|it| it.has_formulas) {
            for cell in self.cells(row).iter() {
                if let Some(formula) = &cell.formula {
                    visit(
                        Address {
                            row: row.number,
                            column: cell.column,
                        },
                        cell,
                        formula,
                    );
                }
            }
        }
    }

    pub fn get(&self, at: Address) -> Option<Cell<'static>> {
        let mut found = None;
        self.visit(Area::cell(at), |_, cell| {
            found = Some(cell.clone().into_owned())
        });
        found
    }

    /// For changing it. It is added if it is not there.
    pub fn open(&mut self, number: u32) -> &mut Open {
        let at = self
            .rows
            .binary_search_by_key(&number, |it| it.number)
            .unwrap_or_else(|at| {
                self.rows.insert(
                    at,
                    Row {
                        number,
                        ..Row::default()
                    },
                );
                at
            });
        let row = &self.rows[at];
        let open = row.open.is_none().then(|| Open {
            attributes: self.attributes(row),
            cells: self
                .cells(row)
                .iter()
                .cloned()
                .map(Cell::into_owned)
                .collect(),
        });
        (self.is_changed, self.rows[at].has_formulas) = (true, true);
        self.rows[at]
            .open
            .get_or_insert_with(|| Box::new(open.unwrap_or_default()))
    }

    pub fn cell(&mut self, at: Address) -> &mut Cell<'static> {
        let cells = &mut self.open(at.row).cells;
        let place = cells
            .binary_search_by_key(&at.column, |it| it.column)
            .unwrap_or_else(|place| {
                cells.insert(
                    place,
                    Cell {
                        column: at.column,
                        ..Cell::default()
                    },
                );
                place
            });
        &mut cells[place]
    }

    /// Gives each cell its own formula, before one of a group is moved or changed.
    pub fn unshare(&mut self) {
        if self.shared.is_empty() {
            return;
        }
        for number in self.formula_rows() {
            let formulas = self
                .open(number)
                .cells
                .iter_mut()
                .filter_map(|it| it.formula.as_mut());
            formulas
                .filter(|it| matches!(it.kind, Kind::Shared(_)))
                .for_each(|it| it.kind = Kind::Plain);
        }
        self.shared.clear();
    }

    pub fn note_changed(&mut self, area: Area) {
        self.stale.push(area);
        self.touched.push(area);
    }

    /// Moves the cells, and rewrites none of their formulas.
    pub fn shift(&mut self, shift: Shift) {
        self.unshare();
        let numbers = match shift.axis {
            Axis::Rows => self.formula_rows(),
            Axis::Columns => self.rows.iter().map(|it| it.number).collect(),
        };
        for number in numbers {
            self.open(number).cells.retain_mut(|cell| {
                if let Some(Kind::Array(area)) = cell.formula.as_mut().map(|it| &mut it.kind) {
                    *area = shift.area(*area).unwrap_or(*area);
                }
                let moved = shift.cell(Address {
                    row: number,
                    column: cell.column,
                });
                moved.map(|at| cell.column = at.column).is_some()
            });
        }
        if shift.axis == Axis::Rows {
            self.rows.retain_mut(|row| {
                shift
                    .line(row.number)
                    .map(|number| row.number = number)
                    .is_some()
            });
        }
        shift.keys(&mut self.log);
        shift.keys(&mut self.doubts);
        self.copied.iter_mut().for_each(|it| shift.keys(&mut it.1));
        for areas in [&mut self.stale, &mut self.touched, &mut self.inserted] {
            *areas = areas.iter().filter_map(|it| shift.area(*it)).collect();
        }
        self.inserted.extend(shift.is_insert.then(|| shift.band()));
        self.is_changed = true;
    }

    pub fn write(&self, to: &mut dyn Write) -> io::Result<()> {
        let (p, mut xml) = (self.p(), String::new());
        let end = self
            .frame
            .find(&format!("</{p}sheetData>"))
            .unwrap_or(self.frame.len());
        to.write_all(&self.frame.as_bytes()[..end])?;
        for row in &self.rows {
            if row.open.is_none() && row.is_numbered && row.number == row.origin {
                to.write_all(
                    &self.text.as_bytes()[row.source.start as usize..row.source.end as usize],
                )?;
                continue;
            }
            xml.clear();
            xml += &format!("<{p}row r=\"{}\"{}>", row.number + 1, self.attributes(row));
            self.cells(row)
                .iter()
                .for_each(|cell| cell.write(row.number, p, &mut xml));
            xml.extend(["</", p, "row>"]);
            to.write_all(xml.as_bytes())?;
        }
        to.write_all(&self.frame.as_bytes()[end..])
    }
}

/// A row's cells with their columns. One without an address follows the one before it.
fn placed(row: Element) -> impl Iterator<Item = (u32, Element)> {
    let cells = elements(row.content).filter(|it| it.name() == "c");
    cells.scan(0, |next, cell| {
        let column = cell
            .attribute("r")
            .and_then(Address::of)
            .map_or(*next, |it| it.column);
        *next = column + 1;
        Some((column, cell))
    })
}
