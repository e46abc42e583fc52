//! `chart`. The SVG is written here and drawn by resvg. plotters would place the marks too, but it
//! cannot tell whether labels collide, and long names and dates are what people's tables hold.

mod axis;
mod drawing;
pub(crate) mod plot;
mod svg;
mod telling;

use deskhand_table::{Kind, Options, Table};
use deskhand_tool::{Picture, prelude::*};
use deskhand_undo::Undo;
use plot::Plot;

use crate::{
    Result,
    analysis::{lacking, require_rows, timeline::Aggregate},
    input::{Inline, Input, Pick, SheetName},
    saving::Destination,
    show,
    work::Plan,
};

pub(crate) struct Chart(pub Undo);

/// Draw a chart of a file or of inline `data`, and show it.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(data_source = Path, data = Plain, sheet = Plain, range = Plain)]
#[kinds(x = Plain, y = Plain, title = Plain, path = Path, kind = Setting)]
#[kinds(aggregate = Plain)]
pub(crate) struct Args {
    kind: Style,
    /// A path.
    data_source: Option<String>,
    data: Option<Inline>,
    sheet: Option<SheetName>,
    range: Option<String>,
    /// A column.
    x: Option<String>,
    /// One column or several.
    y: Option<Names>,
    /// For rows with the same `x`.
    aggregate: Option<Aggregate>,
    bins: Option<usize>,
    title: Option<String>,
    /// Also save it: .png or .svg.
    path: Option<String>,
    /// Replace another picture there.
    #[serde(default)]
    overwrite: bool,
    options: Option<Options>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Names {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Style {
    Line,
    Bar,
    Scatter,
    Histogram,
}

pub(crate) struct Charting {
    input: Input,
    destination: Option<Destination>,
    args: Args,
}

impl Tool for Chart {
    const NAME: &'static str = "chart";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Chart;
    const TITLES: &[&str] = &["Draw the chart {path}", "Draw a chart"];
    type Args = Args;
    type Plan = Plan<Charting>;

    async fn plan(&self, mut args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let inline = args.data.as_ref().map(|Inline(data)| show::plain(data));
        let pick = Pick::new(args.sheet.take(), args.range.as_deref())?;
        let options = args.options.take().unwrap_or_default();
        let input = Input::either(args.data_source.take(), args.data.take(), pick, options, cx)?;
        let mut description = input.description("Chart");
        let mut destination = None;
        if let Some(path) = args.path.as_deref().filter(|path| !path.is_empty()) {
            let file = Destination::plan(path, &["png", "svg"], &self.0, cx).await?;
            let held = file.holdings().await;
            let saving = destination.insert(file.dropping(held, args.overwrite, cx)?);
            let reading = std::mem::replace(
                &mut description,
                saving.description().fact("Content", args.words()),
            );
            description = match (inline, reading.effects.first()) {
                (_, Some(deskhand_tool::Effect::Read(file))) => (reading.effects.iter().cloned())
                    .fold(description, deskhand_tool::Description::effect)
                    .path("From", file),
                (data, _) => description.text("From", data.unwrap_or_default()),
            };
        }
        Ok(Plan {
            description,
            work: Charting {
                input,
                destination,
                args,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Charting {
            input,
            destination,
            args,
        } = plan.into_plan().work;
        let drawing = input.work_on(cx, move |mut table, _| {
            let mut plot = args.plot(&mut table)?;
            plot.title = args
                .title
                .filter(|title| !title.trim().is_empty())
                .unwrap_or(plot.title);
            let svg = drawing::svg(&plot)?;
            let png = svg::png(&svg)?;
            Ok((
                Picture::from_file(png.clone())?,
                png,
                svg,
                plot,
                table.notes.clone(),
            ))
        });
        let ((picture, png, svg, plot, notes), remarks) = drawing.await?;
        let mut data = plot.data();
        let mut output = Output::new(
            format!("Drew {}", plot.words()),
            format!("Drew {}.\n{}", plot.words(), plot.figures()),
        );
        if let Some(destination) = destination {
            let bytes = if destination.file.extension() == "svg" {
                svg.into_bytes()
            } else {
                png
            };
            let bytes = deskhand_documents::sealed(bytes);
            let saved = destination.save(bytes, &plot.words(), cx).await?;
            (output.summary, data["path"]) = (saved.summary, saved.data["path"].clone());
            output.text = format!("{}\n{}", saved.text, plot.figures());
        }
        output.text += &show::notes(&notes);
        data["notes"] = notes.into();
        Ok(show::with_remarks(
            output.data(data).picture(picture),
            remarks,
        ))
    }
}

/// As the chat shows it.
pub(crate) fn picture(plot: &Plot) -> Result<Picture> {
    Picture::from_file(svg::png(&drawing::svg(plot)?)?)
}

impl Args {
    fn y(&self) -> &[String] {
        match &self.y {
            Some(Names::One(name)) if !name.is_empty() => std::slice::from_ref(name),
            Some(Names::Several(names)) => names,
            _ => &[],
        }
    }

    /// For the dialog, before the data may be read.
    fn words(&self) -> String {
        let kind = [
            "a line chart",
            "a bar chart",
            "a scatter plot",
            "a histogram",
        ][self.kind as usize];
        let of = (!self.y().is_empty()).then(|| format!(" of {}", self.y().join(", ")));
        let rest = [
            of,
            self.x.as_ref().map(|x| format!(" over {x}")),
            self.title
                .as_ref()
                .map(|title| format!(", titled “{title}”")),
        ];
        format!("{kind}{}", rest.into_iter().flatten().collect::<String>())
    }

    fn plot(&self, table: &mut Table) -> Result<Plot> {
        require_rows(table)?;
        let given = self
            .x
            .as_deref()
            .filter(|x| !x.is_empty())
            .map(|name| table.find(name))
            .transpose()?;
        let mut y: Vec<usize> = self
            .y()
            .iter()
            .map(|name| table.find(name))
            .collect::<Result<_>>()?;
        let free = |kinds: &[Kind]| -> Vec<usize> {
            kinds
                .iter()
                .flat_map(|kind| table.of_kind(*kind))
                .filter(|at| !y.contains(at))
                .collect()
        };
        // The first numeric column is an axis only if another is left to draw.
        let numeric = free(&[Kind::Number]);
        let spare = numeric
            .first()
            .copied()
            .filter(|_| numeric.len() > 1 || !y.is_empty());
        let x = given.or(match self.kind {
            Style::Histogram => y.first().or(numeric.first()).copied(),
            Style::Scatter => spare.or(free(&[Kind::Date]).first().copied()),
            Style::Line => free(&[Kind::Date, Kind::Text]).first().copied().or(spare),
            Style::Bar => free(&[Kind::Text, Kind::Identifier, Kind::Date])
                .first()
                .copied()
                .or(spare),
        });
        if self.kind == Style::Histogram {
            if y.iter().any(|at| Some(*at) != x) {
                return Err(ToolError::invalid(
                    "A histogram shows one column. Give it as `x`.",
                ));
            }
            let column = x.ok_or_else(|| lacking(table, "a numeric column"))?;
            return Plot::histogram(table, column, self.bins);
        }
        if y.is_empty() {
            y.extend(numeric.into_iter().find(|at| Some(*at) != x));
        }
        match self.kind {
            Style::Bar => Plot::bars(table, x, &y, self.aggregate),
            _ if y.is_empty() => Err(lacking(table, "a numeric column for `y`")),
            kind => Plot::points(table, x, &y, kind == Style::Line, self.aggregate),
        }
    }
}
