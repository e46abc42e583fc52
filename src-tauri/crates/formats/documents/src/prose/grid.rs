//! A table whose cells may span rows and columns, with each under its own heading.

use std::collections::{BTreeSet, HashMap};

use deskhand_tool::shortened;

use crate::{Address, Cell, Sheet, Value, notation};

/// As in a browser.
const WIDEST_SPAN: usize = 1000;

#[derive(Default)]
pub(crate) struct Grid {
    cells: Vec<Spanning>,
    rows: usize,
    /// In the row that is being filled.
    column: usize,
    /// By column, the lowest cell so far.
    lowest: Vec<Option<usize>>,
    hidden_rows: Vec<u32>,
    /// On a page they only make room. In a document they wait to be filled in.
    drops_blank_rows: bool,
}

struct Spanning {
    text: String,
    row: usize,
    column: usize,
    rows: usize,
    columns: usize,
    fill: Option<&'static str>,
}

impl Grid {
    pub fn of_page() -> Self {
        Self {
            drops_blank_rows: true,
            ..Self::default()
        }
    }

    /// Starts the next one.
    pub fn row(&mut self, is_hidden: bool) {
        self.hidden_rows
            .extend(is_hidden.then_some(self.rows as u32));
        (self.rows, self.column) = (self.rows + 1, 0);
    }

    /// Takes the next place that no cell from above covers.
    pub fn cell(&mut self, text: String, columns: usize, rows: usize) {
        let row = self.rows.saturating_sub(1);
        while self.above().is_some_and(|it| row < it.row + it.rows) {
            self.column += 1;
        }
        let (column, columns) = (self.column, columns.clamp(1, WIDEST_SPAN));
        self.column += columns;
        self.lowest.resize(self.lowest.len().max(self.column), None);
        self.lowest[column..self.column].fill(Some(self.cells.len()));
        self.cells.push(Spanning {
            text,
            row,
            column,
            rows: rows.clamp(1, u32::MAX as usize),
            columns,
            fill: None,
        });
    }

    /// Of the cell that came last.
    pub fn fill(&mut self, rgb: Option<[u8; 3]>) {
        if let Some(cell) = self.cells.last_mut() {
            cell.fill = rgb.and_then(notation::colour);
        }
    }

    /// Marks the cells whose colour sets them apart. That of a header, a whole column or every other row does not.
    pub fn mark_fills(&mut self) {
        let mut columns = HashMap::<usize, BTreeSet<Option<&str>>>::new();
        let body = || self.cells.iter().filter(|it| it.row > 0);
        for cell in body() {
            columns.entry(cell.column).or_default().insert(cell.fill);
        }
        let looks: BTreeSet<_> = body().map(|it| (it.row % 2, it.fill)).collect();
        let is_banded = self.rows > 3 && looks.len() <= 2;
        for cell in self.cells.iter_mut().filter(|it| it.row > 0 && !is_banded) {
            if let Some(colour) = cell
                .fill
                .filter(|_| cell.text.is_empty() || columns[&cell.column].len() > 1)
            {
                cell.text = format!("{} {}", cell.text, notation::filled(colour))
                    .trim_start()
                    .into();
            }
        }
    }

    /// Word's way to span rows: the cell above goes on. What this one holds is not shown there.
    pub fn continue_above(&mut self, columns: usize) {
        let (row, column) = (self.rows.saturating_sub(1), self.column);
        match self.above() {
            Some(above) if above.column == column && above.row + above.rows == row => {
                above.rows += 1;
                self.column += columns.clamp(1, WIDEST_SPAN);
            }
            _ => self.cell(String::new(), columns, 1),
        }
    }

    /// Ends the cells that reach further, as the end of a table's body does.
    pub fn end_spans(&mut self) {
        for at in self.lowest.iter().flatten() {
            let cell = &mut self.cells[*at];
            cell.rows = cell.rows.min(self.rows.saturating_sub(cell.row).max(1));
        }
    }

    fn above(&mut self) -> Option<&mut Spanning> {
        let at = (*self.lowest.get(self.column)?)?;
        self.cells.get_mut(at)
    }

    fn filled(&self) -> impl Iterator<Item = &Spanning> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }

    pub fn markdown(&self) -> String {
        let width = self.filled().map(|cell| cell.column + 1).max();
        let Some(width) = width else {
            return String::new();
        };
        let mut rows = vec![Vec::new(); self.rows.max(1)];
        for cell in self.filled() {
            let text = cell.text.replace('|', "\\|").replace("\n\n", "\n");
            let text = text.replace('\n', "<br>");
            let is_figure = cell.rows > 1 && is_figure(&text, cell.column);
            for (down, row) in rows.iter_mut().skip(cell.row).take(cell.rows).enumerate() {
                row.resize(width, String::new());
                row[cell.column] = match down > 0 && (is_figure || text.len() > 200) {
                    true => "(as above)".into(),
                    false => text.clone(),
                };
            }
        }
        for row in &self.hidden_rows {
            if let Some(first) = rows[*row as usize].first_mut() {
                first.insert_str(0, "(hidden) ");
            }
        }
        for (at, row) in (0..).zip(&mut rows).filter(|_| !self.drops_blank_rows) {
            if self.hidden_rows.binary_search(&at).is_err() {
                row.resize(width, String::new());
            }
        }
        // An empty first row is a table without a header.
        rows[0].resize(width, String::new());
        rows.insert(1, vec!["---".into(); width]);
        let lines = rows.iter().filter(|row| !row.is_empty());
        let lines = lines.map(|row| format!("| {} |", row.join(" | ")));
        lines.collect::<Vec<_>>().join("\n")
    }

    pub fn sheet(&self, name: String) -> Option<Sheet> {
        let address = |row: usize, column: usize| Address {
            row: row as u32,
            column: column as u32,
        };
        let mut sheet = Sheet {
            name,
            hidden_rows: self.hidden_rows.clone(),
            ..Sheet::default()
        };
        let mut unsure_cells = Vec::new();
        for cell in self.filled() {
            let at = address(cell.row, cell.column);
            let bottom = (cell.row + cell.rows).min(self.rows.max(1)) - 1;
            let end = address(bottom, cell.column + cell.columns - 1);
            sheet.merged.extend((end != at).then_some((at, end)));
            let unsure = cell.text.strip_suffix(notation::MAYBE_STRUCK);
            let text = unsure.map_or(&*cell.text, str::trim_end);
            unsure_cells.extend(unsure.map(|_| format!("\"{text}\" (row {})", cell.row + 1)));
            let inner = text.strip_prefix("~~").and_then(|it| it.strip_suffix("~~"));
            let struck = inner.filter(|it| !it.contains("~~"));
            let text = struck.unwrap_or(text).replace("\n\n", "\n");
            sheet.cells.push(Cell {
                is_struck: struck.is_some(),
                ..Cell::new(at, Value::Text(text))
            });
        }
        sheet.may_strike.extend((!unsure_cells.is_empty()).then(|| {
            let cells = shortened(&unsure_cells.join(", "), 300);
            format!("A style sheet that was not read may strike through {cells}")
        }));
        (!sheet.cells.is_empty()).then_some(sheet)
    }
}

/// A figure that was repeated would be counted twice. A year or a rank in the first column is a label.
fn is_figure(text: &str, column: usize) -> bool {
    let words = text
        .split(|it: char| !it.is_alphabetic())
        .filter(|it| !it.is_empty());
    let is_key = column == 0 && matches!(text.parse(), Ok(0..100 | 1000..2100));
    !is_key
        && words.count() <= 2
        && text.contains(|it: char| it.is_ascii_digit())
        && (column > 0 || !text.starts_with(char::is_alphabetic))
}
