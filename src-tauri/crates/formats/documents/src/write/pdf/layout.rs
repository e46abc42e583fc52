//! Blocks, placed on pages. Lengths are in points, from the top left.

use deskhand_tool::ToolError;
use pulldown_cmark::Alignment;

use super::{
    fonts::Fonts,
    text::{Line, Text, measure},
};
use crate::write::{
    BODY_SIZE, Draft, Figure, HEADING_INK, HEADING_SIZES, INDENT, INK, MARGIN, Paper, QUIET_INK,
    RULE_INK, SHADE, TABLE_SIZE, column_widths,
    draft::{Block, Marker, Place, Row, Span, bold, words},
};

const LEADING: f32 = 1.42;
const GAP: f32 = 7.0;
const PADDING: f32 = 5.5;

type Result<T = ()> = std::result::Result<T, ToolError>;

/// Left, top, width, height.
pub(super) type Area = [f32; 4];

pub(super) enum Mark {
    /// With its left end, baseline and ink.
    Line(Line, f32, f32, u32),
    Fill(Area, u32),
    Picture(usize, Area),
    /// A heading's level, words and top.
    Bookmark(usize, String, f32),
}

pub(super) struct Layout {
    pub pages: Vec<Vec<Mark>>,
    pub fonts: Fonts,
    paper: Paper,
    top: f32,
}

impl Layout {
    pub fn of(draft: &Draft, figures: &[Figure], paper: Paper) -> Result<Self> {
        let mut layout = Self {
            pages: vec![Vec::new()],
            fonts: Fonts::new(),
            paper,
            top: MARGIN,
        };
        for (at, block) in draft.blocks.iter().enumerate() {
            let next = draft.blocks.get(at + 1);
            match block {
                Block::Heading(level, spans) => {
                    let following = match next {
                        Some(Block::Picture(at, _)) => figures[*at].size(paper).1 + GAP,
                        _ => 5.0 * BODY_SIZE * LEADING,
                    };
                    layout.heading(*level, spans, following)?;
                }
                Block::Paragraph(place, spans) => layout.paragraph(*place, spans, false)?,
                Block::Code(place, text, _) => {
                    let span = Span {
                        is_code: true,
                        ..Span::plain(text.clone())
                    };
                    layout.paragraph(*place, &[span], true)?;
                }
                Block::Table(alignments, rows) => layout.table(alignments, rows)?,
                Block::Picture(at, _) => {
                    let (width, height) = figures[*at].size(paper);
                    layout.make_room(height);
                    layout.mark(Mark::Picture(
                        *at,
                        [(paper.width - width) / 2.0, layout.top, width, height],
                    ));
                    layout.top += height;
                }
                Block::Rule => {
                    layout.top += GAP;
                    layout.rule(paper.text_width());
                    layout.top += GAP;
                }
            }
            let is_item =
                |block| matches!(block, Some(&Block::Paragraph(Place { depth: 1.., .. }, _)));
            layout.top += if is_item(Some(block)) && is_item(next) {
                GAP / 3.0
            } else {
                GAP
            };
        }
        layout.number_pages()?;
        Ok(layout)
    }

    fn mark(&mut self, mark: Mark) {
        if let Some(page) = self.pages.last_mut() {
            page.push(mark);
        }
    }

    /// Says whether that took a new page.
    fn make_room(&mut self, height: f32) -> bool {
        let is_full = self.top + height > self.paper.height - MARGIN && self.top > MARGIN;
        if is_full {
            self.pages.push(Vec::new());
            self.top = MARGIN;
        }
        is_full
    }

    fn rule(&mut self, width: f32) {
        self.mark(Mark::Fill([MARGIN, self.top, width, 0.5], RULE_INK));
    }

    fn line(&mut self, line: Line, left: f32, size: f32, ink: u32) {
        self.mark(Mark::Line(line, left, self.top + size * 1.05, ink));
    }

    fn heading(&mut self, level: usize, spans: &[Span], following: f32) -> Result {
        let (size, room) = (HEADING_SIZES[level], self.paper.text_width());
        let Text { lines, is_rtl } = Text::new(&bold(spans), size, room, &mut self.fonts)?;
        if self.top > MARGIN {
            self.top += size * 0.6;
        }
        self.make_room(lines.len() as f32 * size * 1.25 + following);
        self.mark(Mark::Bookmark(level, words(spans), self.top));
        for line in lines {
            self.make_room(size * 1.25);
            let shift = if is_rtl { room - line.width } else { 0.0 };
            self.line(line, MARGIN + shift, size, HEADING_INK);
            self.top += size * 1.25;
        }
        Ok(())
    }

    fn paragraph(&mut self, place: Place, spans: &[Span], is_code: bool) -> Result {
        let padding = if is_code { PADDING } else { 0.0 };
        let indent = INDENT * place.depth as f32 + if place.is_quoted { 12.0 } else { 0.0 };
        let room = self.paper.text_width() - indent - 2.0 * padding;
        let Text { lines, is_rtl } = Text::new(spans, BODY_SIZE, room, &mut self.fonts)?;
        let (ink, height) = (
            if place.is_quoted { QUIET_INK } else { INK },
            BODY_SIZE * LEADING,
        );
        // From the side on which its lines start.
        let page_width = self.paper.width;
        let left = |start: f32, width: f32| match is_rtl && !is_code {
            true => page_width - MARGIN - start - width,
            false => MARGIN + start,
        };
        let count = lines.len();
        for (at, line) in lines.into_iter().enumerate() {
            // No line is left alone at the foot or the head of a page.
            let together = if count > 1 && (at == 0 || at + 2 == count) {
                2.0
            } else {
                1.0
            };
            self.make_room(together * height + 2.0 * padding);
            let (above, below) = (
                if at == 0 { padding } else { 0.0 },
                if at + 1 == count { padding } else { 0.0 },
            );
            if is_code {
                let area = [
                    MARGIN + indent,
                    self.top,
                    room + 2.0 * padding,
                    above + height + below + 0.3,
                ];
                self.mark(Mark::Fill(area, SHADE));
            }
            if place.is_quoted {
                self.mark(Mark::Fill(
                    [left(0.0, 2.5), self.top, 2.5, height + 0.3],
                    RULE_INK,
                ));
            }
            self.top += above;
            if let (0, Some(marker)) = (at, place.marker) {
                let label = self.label(
                    match marker {
                        Marker::Bullet => ["–", "•"][place.depth % 2].into(),
                        Marker::Number { number, .. } => format!("{number}."),
                    },
                    BODY_SIZE,
                )?;
                self.line(
                    label.clone(),
                    left(indent - 6.0 - label.width, label.width),
                    BODY_SIZE,
                    ink,
                );
            }
            let start = left(indent + padding, line.width);
            self.line(line, start, BODY_SIZE, ink);
            self.top += height + below;
        }
        Ok(())
    }

    fn label(&mut self, text: String, size: f32) -> Result<Line> {
        let mut text = Text::new(&[Span::plain(text)], size, f32::MAX, &mut self.fonts)?;
        Ok(text.lines.pop().unwrap_or_default())
    }

    fn table(&mut self, alignments: &[Alignment], rows: &[Row]) -> Result {
        let room = self.paper.text_width();
        let spans = |row: usize, cell: &[Span]| if row == 0 { bold(cell) } else { cell.to_vec() };
        let mut needs = vec![(8.0f32, 8.0f32); alignments.len()];
        for (number, row) in rows.iter().enumerate() {
            for (cell, need) in row.iter().zip(&mut needs) {
                let (least, most) = measure(
                    &spans(number, cell),
                    TABLE_SIZE,
                    room / 2.0,
                    &mut self.fonts,
                );
                *need = (need.0.max(least), need.1.max(most));
            }
        }
        // Smaller type is better than a figure that is broken in two.
        let padded = |need: f32| need + 2.0 * PADDING;
        let scale = (room / needs.iter().map(|need| padded(need.0)).sum::<f32>()).clamp(0.6, 1.0);
        let needs: Vec<_> = needs
            .iter()
            .map(|need| (padded(need.0) * scale, padded(need.1) * scale))
            .collect();
        let grid = Grid {
            widths: column_widths(&needs, room),
            alignments,
            size: TABLE_SIZE * scale,
            padding: PADDING * scale,
        };
        let mut header = Vec::new();
        self.top += GAP / 2.0;
        for (number, row) in rows.iter().enumerate() {
            let mut cells = Vec::new();
            for (cell, width) in row.iter().zip(&grid.widths) {
                let room = width - 2.0 * grid.padding + 0.05;
                cells
                    .push(Text::new(&spans(number, cell), grid.size, room, &mut self.fonts)?.lines);
            }
            if number == 0 {
                header = cells.clone();
                self.make_room(grid.height(&header) + 3.0 * grid.size * LEADING);
            } else if self.make_room(grid.height(&cells).min(self.paper.text_height() / 3.0)) {
                self.row(&grid, &header, true);
            }
            self.row(&grid, &cells, number == 0);
        }
        self.top += GAP / 2.0;
        Ok(())
    }

    /// A row that fits is drawn cell by cell, which is the order in which it is copied.
    fn row(&mut self, grid: &Grid, cells: &[Vec<Line>], is_header: bool) {
        let (height, whole) = (grid.size * LEADING, grid.widths.iter().sum());
        if is_header {
            self.mark(Mark::Fill(
                [
                    MARGIN,
                    self.top,
                    self.paper.text_width(),
                    grid.height(cells),
                ],
                SHADE,
            ));
        }
        self.top += grid.padding * 0.7;
        let (mut done, count) = (0, Grid::lines(cells));
        while done < count {
            self.make_room(height);
            let fitting = ((self.paper.height - MARGIN - self.top) / height) as usize;
            let (top, mut left, taken) = (self.top, MARGIN, fitting.clamp(1, count - done));
            for ((lines, width), alignment) in cells.iter().zip(&grid.widths).zip(grid.alignments) {
                self.top = top;
                for line in lines.iter().skip(done).take(taken) {
                    let shift = match alignment {
                        Alignment::Right => width - grid.padding - line.width,
                        Alignment::Center => (width - line.width) / 2.0,
                        _ => grid.padding,
                    };
                    self.line(line.clone(), left + shift, grid.size, INK);
                    self.top += height;
                }
                left += width;
            }
            self.top = top + taken as f32 * height;
            done += taken;
        }
        self.top += grid.padding * 0.7;
        self.rule(whole);
    }

    fn number_pages(&mut self) -> Result {
        let count = self.pages.len();
        for page in (0..count).filter(|_| count > 1) {
            let line = self.label(format!("{} / {count}", page + 1), 8.5)?;
            let left = (self.paper.width - line.width) / 2.0;
            self.pages[page].push(Mark::Line(
                line,
                left,
                self.paper.height - MARGIN / 2.0,
                QUIET_INK,
            ));
        }
        Ok(())
    }
}

struct Grid<'a> {
    widths: Vec<f32>,
    alignments: &'a [Alignment],
    size: f32,
    padding: f32,
}

impl Grid<'_> {
    fn lines(cells: &[Vec<Line>]) -> usize {
        cells.iter().map(Vec::len).fold(1, usize::max)
    }

    fn height(&self, cells: &[Vec<Line>]) -> f32 {
        Self::lines(cells) as f32 * self.size * LEADING + 1.4 * self.padding
    }
}
