//! One flow of text in Word's XML. RTF only marks where a paragraph, a cell and a row end.

use std::mem::take;

/// The body, a note, a header or a text box.
#[derive(Default)]
pub(super) struct Story {
    /// The content of the paragraph that is open.
    pub runs: String,
    /// The label of that paragraph, as its `listPr`.
    pub label: String,
    pub style: Option<i32>,
    pub outline: Option<i32>,
    pub depth: Option<i32>,
    /// How many tables are around it.
    pub nesting: usize,
    /// Of the row that was described last.
    pub columns: Vec<Column>,
    next_column: Column,
    blocks: String,
    /// Those that are open, the outermost first.
    tables: Vec<Table>,
}

#[derive(Default, Clone, Copy)]
pub(super) struct Column {
    /// Where its row starts.
    row_edge: i32,
    right_edge: i32,
    joins_left: bool,
    joins_above: bool,
}

#[derive(Default)]
struct Table {
    rows: Vec<Vec<(Column, String)>>,
    cells: Vec<String>,
    cell: String,
}

impl Story {
    /// Heeds the words that are about paragraphs and tables.
    pub fn word(&mut self, word: &str, number: Option<i32>) {
        match word {
            "par" | "sect" => self.end_paragraph(),
            "pard" => (self.style, self.outline, self.depth, self.nesting) = (None, None, None, 0),
            "s" => self.style = number,
            "outlinelevel" => self.outline = number,
            "ilvl" => self.depth = number,
            "intbl" => self.nesting = self.nesting.max(1),
            "itap" => self.nesting = number.unwrap_or(1).clamp(0, 16) as usize,
            "trowd" => (self.columns, self.next_column) = Default::default(),
            "trleft" => self.next_column.row_edge = number.unwrap_or(0),
            "clmrg" => self.next_column.joins_left = true,
            "clvmrg" => self.next_column.joins_above = true,
            "cellx" => {
                self.next_column.right_edge = number.unwrap_or(0);
                self.columns.push(take(&mut self.next_column));
            }
            "cell" | "nestcell" => {
                let nesting = if word == "cell" {
                    1
                } else {
                    self.nesting.max(2)
                };
                let given = std::mem::replace(&mut self.nesting, nesting);
                self.end_paragraph();
                self.nesting = given;
                if let Some(table) = self.tables.last_mut() {
                    table.cells.push(take(&mut table.cell));
                }
            }
            "row" | "nestrow" => {
                if let Some(table) = self.tables.last_mut() {
                    table.end_row(&self.columns);
                }
            }
            _ => {}
        }
    }

    fn end_paragraph(&mut self) {
        let property = |tag, value: Option<i32>| {
            value
                .map(|it| format!("<{tag} val=\"{it}\"/>"))
                .unwrap_or_default()
        };
        let paragraph = format!(
            "<p><pPr>{}{}<numPr>{}</numPr>{}</pPr>{}</p>",
            property("pStyle", self.style),
            property("outlineLvl", self.outline),
            property("ilvl", self.depth),
            take(&mut self.label),
            take(&mut self.runs)
        );
        self.nest(self.nesting);
        *self.innermost() += &paragraph;
    }

    fn innermost(&mut self) -> &mut String {
        self.tables
            .last_mut()
            .map_or(&mut self.blocks, |table| &mut table.cell)
    }

    fn nest(&mut self, nesting: usize) {
        while self.tables.len() > nesting {
            let table = self.tables.pop().unwrap_or_default().xml(&self.columns);
            *self.innermost() += &table;
        }
        self.tables.resize_with(nesting, Table::default);
    }

    pub fn xml(mut self) -> String {
        if !self.runs.is_empty() {
            self.end_paragraph();
        }
        self.nest(0);
        self.blocks
    }
}

impl Table {
    fn end_row(&mut self, columns: &[Column]) {
        let columns = columns
            .iter()
            .copied()
            .chain(std::iter::repeat(Column::default()));
        self.rows.push(columns.zip(take(&mut self.cells)).collect());
    }

    fn xml(mut self, columns: &[Column]) -> String {
        self.cells
            .extend((!self.cell.is_empty()).then(|| take(&mut self.cell)));
        self.end_row(columns);
        // A cell spans columns by being wider. Edges that are a hair apart are one.
        const HAIR: i32 = 60;
        let mut edges: Vec<i32> = self
            .rows
            .iter()
            .flatten()
            .map(|it| it.0.right_edge)
            .collect();
        edges.sort_unstable();
        edges.dedup_by(|edge, before| edge.saturating_sub(*before) <= HAIR);
        let widest = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut xml = String::from("<tbl>");
        for row in self.rows.into_iter().filter(|row| !row.is_empty()) {
            xml += "<tr>";
            let is_full = row.len() == widest && edges.len() > widest;
            // A row that starts further right leaves the first columns empty.
            let start = row[0].0.row_edge.saturating_add(HAIR);
            let mut taken = edges
                .partition_point(|edge| *edge <= start)
                .min(widest - row.len());
            if taken > 0 {
                xml += &format!("<trPr><gridBefore val=\"{taken}\"/></trPr>");
            }
            let mut cells = row.into_iter().peekable();
            while let Some((mut column, mut content)) = cells.next() {
                let mut count = 1;
                while let Some((joined, more)) = cells.next_if(|it| it.0.joins_left) {
                    (column.right_edge, content, count) =
                        (joined.right_edge, content + &more, count + 1);
                }
                let reached = edges.partition_point(|edge| *edge <= column.right_edge);
                let span = if is_full {
                    count
                } else {
                    reached.saturating_sub(taken).max(count)
                };
                taken += span;
                let merge = if column.joins_above { "<vMerge/>" } else { "" };
                xml += &format!("<tc><tcPr><gridSpan val=\"{span}\"/>{merge}</tcPr>{content}</tc>");
            }
            xml += "</tr>";
        }
        xml + "</tbl>"
    }
}
