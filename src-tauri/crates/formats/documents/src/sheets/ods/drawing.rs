//! What lies on an OpenDocument sheet: comments, pictures, charts, text boxes and controls.

use super::{Book, reference};
use crate::{
    chart,
    child::Failure,
    notation::{self, Look},
    sheets::{
        Address,
        draft::Draft,
        xml::{self, Element},
    },
};

/// Their ids and their markers.
pub(super) fn controls(forms: &Element) -> impl Iterator<Item = (String, String)> {
    forms
        .all("form")
        .flat_map(Element::children)
        .filter_map(|control| {
            let label = control.attribute("label").unwrap_or(control.get("name"));
            let marker = match control.name() {
                "checkbox" => notation::field(
                    &label,
                    notation::tick(control.get("current-state") == "checked"),
                ),
                "radio" => notation::field(&label, notation::tick(control.is("current-selected"))),
                "button" => notation::marker("Button", &label),
                "fixed-text" | "frame" => notation::marker("Text box", &label),
                _ => {
                    let chosen = control.children().find(|it| it.is("current-selected"));
                    match chosen
                        .map(|it| it.get("label"))
                        .or(control.attribute("current-value"))
                    {
                        Some(value) => notation::field(&label, &value),
                        None => notation::marker("Control", &label),
                    }
                }
            };
            Some((control.attribute("id")?.into(), marker))
        })
}

impl Book<'_> {
    pub(super) fn shapes(
        &mut self,
        holder: &Element,
        at: Option<Address>,
        draft: &mut Draft,
    ) -> Result<(), Failure> {
        for shape in holder.children() {
            match shape.name() {
                "p" | "h" | "list" => {}
                "annotation" => draft.comment(
                    at.unwrap_or_default(),
                    &shape.text_of("creator"),
                    &self.words(shape),
                ),
                "g" => self.shapes(shape, at, draft)?,
                "a" => {
                    self.shapes(shape, at, draft)?;
                    draft.remark(at, notation::marker("Link", &shape.get("href")));
                }
                "control" => {
                    let marker = self.controls.get(&*shape.get("control")).cloned();
                    draft.remark(
                        at,
                        marker.unwrap_or_else(|| notation::marker("Control", "")),
                    );
                }
                "frame" => match shape.child("text-box") {
                    Some(text) => draft.text_box(at, &self.words(text)),
                    None => draft.remark(at, self.frame(shape)?),
                },
                _ => draft.text_box(at, &self.words(shape)),
            }
        }
        Ok(())
    }

    fn words(&self, holder: &Element) -> String {
        self.styles.text(holder, Look::default()).0.marked()
    }

    fn frame(&mut self, frame: &Element) -> Result<String, Failure> {
        let about = frame
            .child("desc")
            .or(frame.child("title"))
            .map(Element::text)
            .unwrap_or_default();
        let object = match frame.children().next() {
            Some(first) if first.name() == "image" => {
                return Ok(notation::marker("Picture", &about));
            }
            first => first.unwrap_or(frame),
        };
        let part = format!(
            "{}/content.xml",
            object
                .get("href")
                .trim_start_matches("./")
                .trim_end_matches('/')
        );
        let packed = self
            .package
            .as_mut()
            .map(|package| xml::part(package, &part));
        let packed = packed.transpose()?.flatten();
        let mut charts = packed.as_ref().unwrap_or(object).all("chart");
        Ok(match charts.find(|it| it.child("plot-area").is_some()) {
            Some(chart) => self.chart(chart),
            None => notation::marker("Embedded object", &about),
        })
    }

    fn chart(&self, chart: &Element) -> String {
        let title = |holder: &Element| Some(self.words(holder.child("title")?));
        let axes = chart
            .all("axis")
            .filter_map(title)
            .map(|it| format!("axis \"{it}\""));
        // A copy of what it plots, in which the first cell of each series names where that is from.
        let rows: Vec<Vec<&Element>> = chart
            .all("table-row")
            .map(|row| row.children().collect())
            .collect();
        let shown = |row: usize, column: usize| {
            let cell = rows.get(row)?.get(column)?;
            Some(
                cell.attribute("value")
                    .map_or_else(|| self.words(cell), String::from),
            )
        };
        let series = chart.all("series").map(|series| {
            let source = series.get("values-cell-range-address");
            let first = rows.iter().enumerate().find_map(|(row, cells)| {
                Some((
                    row,
                    cells.iter().position(|it| it.text_of("desc") == source)?,
                ))
            });
            let source = reference(&source);
            let area = source.rsplit('!').next().and_then(Address::range);
            let is_row = area.is_some_and(|(from, to)| from.column < to.column);
            let own = area.filter(|_| source.starts_with("local-table!"));
            let Some((row, column)) =
                first.or(own.map(|(at, _)| (at.row as usize, at.column as usize)))
            else {
                return chart::series("", &source, &[]);
            };
            let (name, points): (_, Vec<_>) = match is_row {
                true => (
                    shown(row, 0),
                    (column..rows.get(row).map_or(0, Vec::len))
                        .map(|it| (shown(0, it), shown(row, it)))
                        .collect(),
                ),
                false => (
                    shown(0, column),
                    (row..rows.len())
                        .map(|it| (shown(it, 0), shown(it, column)))
                        .collect(),
                ),
            };
            let points = points
                .into_iter()
                .filter_map(|(label, value)| Some((label?, value.filter(|it| it != "NaN")?)));
            chart::series(
                &name.unwrap_or_default(),
                if own.is_some() { "" } else { &source },
                &points.collect::<Vec<_>>(),
            )
        });
        let class = chart.get("class");
        let kind = match class.rsplit(':').next().unwrap_or_default() {
            "circle" => "pie",
            "ring" => "doughnut",
            kind => kind,
        };
        chart::marker(
            &[kind],
            title(chart).as_deref(),
            axes.chain(series).collect(),
        )
    }
}
