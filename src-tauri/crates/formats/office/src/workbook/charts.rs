//! Adding a chart, and keeping the values that charts hold of their cells up to date.

use deskhand_documents::{
    Address,
    nodes::{all, child, elements, name, number, words},
};

use super::{
    Editor,
    area::{Area, Axis, LAST},
    cell::Value,
    formula::{Target, rewritten, sheet_name},
    refusal,
};
use crate::{
    Result,
    chart::{self, Chart, Source},
    limits,
    package::DECLARATION,
    patch::{escaped, prefix},
};

const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing";
/// What may follow a sheet's drawing.
const AFTER_DRAWING: [&str; 10] = [
    "legacyDrawing",
    "legacyDrawingHF",
    "drawingHF",
    "picture",
    "oleObjects",
    "controls",
    "webPublishItems",
    "tableParts",
    "extLst",
    "AlternateContent",
];
/// For a workbook that has no theme.
const USUAL_COLOURS: [(&str, &str); 8] = [
    ("tx1", "000000"),
    ("bg1", "FFFFFF"),
    ("accent1", "4472C4"),
    ("accent2", "ED7D31"),
    ("accent3", "A5A5A5"),
    ("accent4", "FFC000"),
    ("accent5", "5B9BD5"),
    ("accent6", "70AD47"),
];
/// In rows of the usual height, and in the file's own units.
const ROWS_HIGH: u32 = 17;
const SIZE: (u32, u32) = (5_400_000, 3_060_000);
const LETTER_WIDTH: f64 = 66_675.0;

impl Editor<'_> {
    fn source(&self, sheet: usize, area: Area, is_numbers: Option<bool>) -> Source {
        let (mut values, mut style, mut has_text) = (Vec::new(), None, false);
        self.book.sheets[sheet].visit(area, |at, cell| {
            let value = self.book.value(cell);
            has_text |= matches!(value, Value::Text(_));
            style = style.or(matches!(value, Value::Number(_)).then_some(cell.style));
            values.push((
                (at.row - area.from.row) * area.count(Axis::Columns) + at.column - area.from.column,
                value,
                self.book.shown(cell),
            ));
        });
        let is_numbers = is_numbers.unwrap_or(!has_text && style.is_some());
        let is_open = area.to.row == LAST.row || area.to.column == LAST.column;
        let count = if is_open {
            values.last().map_or(0, |it| it.0 + 1)
        } else {
            area.count(Axis::Rows) * area.count(Axis::Columns)
        };
        let mut all = vec![String::new(); count as usize];
        for (place, value, shown) in values {
            all[place as usize] = match value {
                Value::Number(number) if is_numbers => number.to_string(),
                Value::Empty => continue,
                _ if is_numbers => continue,
                _ => shown,
            };
        }
        Source {
            formula: Source::formula(
                &sheet_name(&[self.book.sheets[sheet].name.clone()]),
                area.from,
                area.to,
            ),
            format: is_numbers.then(|| self.book.styles.code(style.unwrap_or(0)).into()),
            values: all,
        }
    }

    /// The first column of the areas has the labels, and each other one a series under its name. Without any, the sheet's list.
    pub fn plotted(
        &mut self,
        sheet: usize,
        kind: chart::Kind,
        title: String,
        areas: &[Area],
    ) -> Result<Chart> {
        self.calculate()?;
        let list = match areas {
            [] => vec![self.extent(sheet, Axis::Rows, None)?.area],
            areas => areas.to_vec(),
        };
        // Areas that lie one above the other, or a single row of figures, have their series in rows.
        let is_stacked = list.len() > 1
            && list
                .iter()
                .all(|it| it.span(Axis::Columns) == list[0].span(Axis::Columns))
            && list[0].count(Axis::Columns) > 1;
        let axis = if is_stacked
            || list.len() == 1 && list[0].count(Axis::Rows) == 2 && list[0].count(Axis::Columns) > 2
        {
            Axis::Rows
        } else {
            Axis::Columns
        };
        let (start, end) = list[0].span(axis.other());
        let lines: Vec<u32> = list
            .iter()
            .flat_map(|it| it.span(axis).0..=it.span(axis).1)
            .take(limits::CHARTED_SERIES + 2)
            .collect();
        if start == end
            || end == axis.other().of(LAST)
            || !(2..=limits::CHARTED_SERIES + 1).contains(&lines.len())
            || list.iter().any(|it| it.span(axis.other()) != (start, end))
        {
            return Err(refusal(format!(
                "a chart's `range` has labels and from 1 to {} series of one length, each with its header: \"A1:C9\", or \"A1:A9,D1:D9\"",
                limits::CHARTED_SERIES
            )));
        }
        let values = |line| Area {
            from: axis.cell(line, start + 1),
            to: axis.cell(line, end),
        };
        let mut series = Vec::new();
        for line in &lines[1..] {
            let (head, figures) = (
                axis.cell(*line, start),
                self.source(sheet, values(*line), Some(true)),
            );
            let is_figure = matches!(self.book.value_at(sheet, head), Value::Number(number) if !(1900.0..2100.0).contains(&number))
                && self.book.shown_at(sheet, head).matches('-').count() < 2;
            let mut odd =
                is_figure.then(|| format!("{head} is a figure, where a series has its name. Start the `range` at the headers"));
            self.book.sheets[sheet].visit(values(*line), |at, cell| match &cell.formula {
                Some(formula) if super::extent::is_total(&formula.text, at, axis.other()) && axis.other().of(at) == end => {
                    let before = axis.cell(*line, end - 1);
                    let twin = self.book.sheets[sheet].get(before).and_then(|it| it.formula);
                    odd = odd.take().or(twin.is_none_or(|it| super::formula::copied(&it.text, before, at) != formula.text).then(|| format!("{at} is the total of the others. Give a `range` without it")));
                }
                _ if matches!(self.book.value(cell), Value::Text(text) if !text.trim().is_empty()) => odd = Some(format!("{at} is text, which would be drawn as 0. Give a `range` without it")),
                _ => {}
            });
            match odd {
                // Of a whole list, the columns of text are left out.
                Some(_) if areas.is_empty() && figures.values.iter().all(String::is_empty) => {}
                Some(why) => return Err(refusal(why)),
                None => series.push((self.source(sheet, Area::cell(head), Some(false)), figures)),
            }
        }
        if series.is_empty() || kind == chart::Kind::Pie && series.len() > 1 {
            return Err(refusal(
                "give a `range` with labels and figures. A pie takes one series".into(),
            ));
        }
        let labels = self.source(
            sheet,
            values(lines[0]),
            (kind == chart::Kind::Scatter).then_some(true),
        );
        let names: Vec<String> = series.iter().map(|it| it.0.values.concat()).collect();
        self.step(format!(
            "Add a chart of {} by {} to “{}”",
            names.join(", "),
            values(lines[0]),
            self.book.sheets[sheet].name
        ));
        Ok(Chart {
            kind,
            title,
            is_stacked: false,
            labels,
            series,
            text_size: 10,
        })
    }

    /// Without a cell, to the right of all that is there or else under the print area, and under the charts that are there.
    pub fn add_chart(&mut self, sheet: usize, chart: Chart, cell: Option<Address>) -> Result<()> {
        self.require_unprotected(sheet)?;
        if self.package.is_strict {
            return Err(refusal(
                "the workbook is in the Strict format. Ask the user to save it as an ordinary XLSX"
                    .into(),
            ));
        }
        let (part, r) = (
            self.book.sheets[sheet].part.clone(),
            self.package.relations_namespace(),
        );
        let drawing = match self.package.related(&part, "drawing")?.pop() {
            Some(drawing) => drawing,
            None => {
                let (kind, empty) = (
                    "application/vnd.openxmlformats-officedocument.drawing+xml",
                    format!("{DECLARATION}<xdr:wsDr xmlns:xdr=\"{DRAWING}\"/>"),
                );
                let drawing = self.package.add("xl/drawings/drawing#.xml", kind, empty)?;
                let id = self.package.relate(&part, "drawing", &drawing)?;
                self.book.sheets[sheet].patch(|root, patch| {
                    let xml = format!("<{}drawing xmlns:r=\"{r}\" r:id=\"{id}\"/>", prefix(root));
                    // Excel wraps some earlier elements too.
                    let is_later = |it: &roxmltree::Node| {
                        AFTER_DRAWING.contains(&name(*it))
                            && it.prev_siblings().any(|it| name(it) == "sheetData")
                    };
                    match elements(root).find(is_later) {
                        Some(next) => patch.before(next, xml),
                        None => patch.append(root, xml),
                    }
                    Ok(())
                })?;
                drawing
            }
        };
        let mut xml = chart.xml(None);
        if self.package.related(&self.book.part, "theme")?.is_empty() {
            for (name, rgb) in USUAL_COLOURS {
                xml = xml.replace(
                    &format!("schemeClr val=\"{name}\""),
                    &format!("srgbClr val=\"{rgb}\""),
                );
            }
            xml = xml.replace("</a:schemeClr>", "</a:srgbClr>");
        }
        let new = self
            .package
            .add("xl/charts/chart#.xml", chart::CONTENT_TYPE, xml)?;
        let (id, mut right) = (self.package.relate(&drawing, "chart", &new)?, 0);
        let mut bottom = 0;
        self.book.sheets[sheet].visit(Area::ALL, |at, cell| {
            if !cell.is_blank() {
                (right, bottom) = (right.max(at.column + 2), at.row + 2);
            }
        });
        let printed = self.print_area(sheet);
        // To the right of what is printed, it would be cut in two by the edge of the page.
        let (top, right) =
            printed.map_or((1, right), |it| (bottom.max(it.to.row + 1), it.from.column));
        let place = self.package.patch(&drawing, |root, patch| {
            let line = |anchor, end, tag| words(child(child(anchor, end)?, tag)?).trim().parse::<u32>().ok();
            let beside = elements(root).filter(|it| line(*it, "to", "col").or(line(*it, "from", "col").map(|it| it + 8)) >= Some(right));
            let below = beside.filter_map(|it| line(it, "to", "row").or(line(it, "from", "row").map(|it| it + ROWS_HIGH))).max();
            let Address { row, column } = cell.unwrap_or(Address { row: below.map_or(top, |it| top.max(it + 1)), column: right });
            let (shape, (width, height)) = (all(root, "cNvPr").filter_map(|it| number(it, "id")).max().unwrap_or(1) + 1, SIZE);
            patch.append(root, format!(
                "<xdr:oneCellAnchor xmlns:xdr=\"{DRAWING}\" xmlns:a=\"http://schemas.openxmlformats.org/drawingml/2006/main\"><xdr:from><xdr:col>{column}</xdr:col><xdr:colOff>0</xdr:colOff>\
                 <xdr:row>{row}</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:from><xdr:ext cx=\"{width}\" cy=\"{height}\"/><xdr:graphicFrame macro=\"\"><xdr:nvGraphicFramePr>\
                 <xdr:cNvPr id=\"{shape}\" name=\"Chart {shape}\"/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr><xdr:xfrm><a:off x=\"0\" y=\"0\"/><a:ext cx=\"0\" cy=\"0\"/></xdr:xfrm>\
                 <a:graphic><a:graphicData uri=\"http://schemas.openxmlformats.org/drawingml/2006/chart\"><c:chart xmlns:c=\"http://schemas.openxmlformats.org/drawingml/2006/chart\" \
                 xmlns:r=\"{r}\" r:id=\"{id}\"/></a:graphicData></a:graphic></xdr:graphicFrame><xdr:clientData/></xdr:oneCellAnchor>"
            ));
            Ok(Address { row, column })
        })?;
        printed.map_or(Ok(()), |it| self.print_too(sheet, it, place))
    }

    /// If it has one, or the last of several.
    fn print_area(&self, sheet: usize) -> Option<Area> {
        let name = self
            .book
            .names
            .iter()
            .find(|it| it.sheet == Some(sheet) && it.name == "_xlnm.Print_Area")?;
        Some(
            self.book
                .resolved(&name.formula, sheet, Address::default())
                .areas
                .pop()?
                .1,
        )
    }

    /// Has the print area take in the chart at this place.
    fn print_too(&mut self, sheet: usize, printed: Area, from: Address) -> Result<()> {
        let (own, mut left) = (&self.book.sheets[sheet], f64::from(SIZE.0));
        let column = (from.column..LAST.column).find(|it| {
            let width = own
                .column(*it)
                .and_then(|it| it.attribute("width")?.parse().ok());
            left -= width.unwrap_or(9.14) * LETTER_WIDTH;
            left <= 0.0
        });
        let to = Address {
            row: LAST.row.min(from.row + ROWS_HIGH - 1),
            column: column.unwrap_or(LAST.column),
        };
        let grown = printed.around(Area { from, to });
        if grown == printed {
            return Ok(());
        }
        self.step(format!("Have the print area take in the chart: {grown}"));
        self.package.patch(&self.book.part, |root, patch| {
            let is_own = |it: &roxmltree::Node| {
                it.attribute("name") == Some("_xlnm.Print_Area")
                    && number(*it, "localSheetId") == Some(sheet)
            };
            for node in all(root, "definedName").filter(is_own) {
                let text = rewritten(&words(node), |it| {
                    if matches!(it.target, Target::Cells(cells) if cells.area == printed) {
                        it.move_to(Some(grown));
                    }
                });
                patch.set_content(node, escaped(&text));
            }
            Ok(())
        })?;
        self.book.refresh(&mut self.package)
    }

    pub fn refresh_charts(&mut self) -> Result<()> {
        for sheet in 0..self.book.sheets.len() {
            for (_, part) in self
                .parts_of(sheet, &["drawing", "chart"])?
                .into_iter()
                .filter(|it| it.0 == "chart")
            {
                let (text, mut is_broken) = (self.package.text(&part)?, false);
                let (changed, ()) = crate::package::patched(&text, |root, patch| {
                    for cache in root.descendants().filter(|it| {
                        matches!(name(*it), "numCache" | "strCache" | "multiLvlStrCache")
                    }) {
                        let formula = cache
                            .parent()
                            .and_then(|it| child(it, "f"))
                            .map(words)
                            .unwrap_or_default();
                        let resolved = self.book.resolved(&formula, sheet, Address::default());
                        let is_touched = |(sheet, area): &(usize, Area)| {
                            self.book.sheets[*sheet]
                                .touched
                                .iter()
                                .any(|it| it.overlaps(*area))
                        };
                        is_broken |= resolved.has_lost;
                        if !resolved.areas.iter().any(is_touched) && !resolved.has_lost {
                            continue;
                        }
                        // Without a copy, the chart is drawn from the cells.
                        if name(cache) == "multiLvlStrCache"
                            || resolved.has_lost
                            || resolved.text.contains('(') && !formula.starts_with('(')
                        {
                            patch.remove(cache);
                            continue;
                        }
                        let values = resolved.areas.iter().flat_map(|(sheet, area)| {
                            self.source(*sheet, *area, Some(name(cache) == "numCache"))
                                .values
                        });
                        elements(cache)
                            .filter(|it| matches!(name(*it), "pt" | "ptCount"))
                            .for_each(|it| patch.remove(it));
                        patch.insert(
                            cache,
                            chart::points(prefix(cache), &Vec::from_iter(values)),
                            &["extLst"],
                        );
                    }
                    Ok(())
                })?;
                if let Some(changed) = changed {
                    self.package.put(&part, changed);
                    if is_broken {
                        self.warn(format!(
                            "A chart on “{}” has lost cells that it draws (#REF!).",
                            self.book.sheets[sheet].name
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}
