//! `data_report`: a first look at a table.

mod quality;

use deskhand_table::{Kind, Options, Table};
use deskhand_tool::{CancellationToken, counted, prelude::*};
use quality::Quality;

use crate::{
    Result,
    analysis::{
        Finding,
        correlation::{Matrix, Method},
        require_rows, series,
        summary::{self, Outliers},
        timeline::{Aggregate, Timeline},
    },
    chart::{self, plot::Plot},
    input::{Inline, Input, Pick, SheetName},
    limits, show,
    work::Plan,
};

/// More values than this make no chart of counts.
const CATEGORIES: usize = 30;

pub(crate) struct DataReport;

/// A first look at a table: structure, quality, statistics, correlations and charts.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(data_source = Path, data = Plain, sheet = Plain, range = Plain)]
#[kinds(depth = Plain)]
pub(crate) struct Args {
    /// A path.
    data_source: Option<String>,
    data: Option<Inline>,
    sheet: Option<SheetName>,
    range: Option<String>,
    depth: Option<Depth>,
    /// The most charts.
    visualization_limit: Option<usize>,
    options: Option<Options>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Depth {
    Quick,
    Standard,
    Comprehensive,
}

enum Idea {
    Line(usize, usize),
    Scatter(usize, usize),
    Histogram(usize),
    Counts(usize),
}

impl Tool for DataReport {
    const NAME: &'static str = "data_report";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Reads;
    const TITLES: &[&str] = &["Make a report"];
    const ICON: Icon = Icon::Chart;
    type Args = Args;
    type Plan = Plan<(Input, Depth, usize)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let depth = args.depth.unwrap_or(Depth::Standard);
        let charts = args
            .visualization_limit
            .unwrap_or([1, 3, 6][depth as usize]);
        if charts > limits::REPORT_CHARTS {
            return Err(ToolError::over_limit(format!(
                "`visualization_limit` is at most {}.",
                limits::REPORT_CHARTS
            )));
        }
        let pick = Pick::new(args.sheet, args.range.as_deref())?;
        let input = Input::either(
            args.data_source,
            args.data,
            pick,
            args.options.unwrap_or_default(),
            cx,
        )?;
        Ok(Plan {
            description: input.description("Report on"),
            work: (input, depth, charts),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let (input, depth, charts) = plan.into_plan().work;
        let working = input.work_on(cx, move |table, stop| report(table, depth, charts, stop));
        let (output, remarks) = working.await?;
        Ok(show::with_remarks(output, remarks))
    }
}

fn report(
    mut table: Table,
    depth: Depth,
    charts: usize,
    stop: &CancellationToken,
) -> Result<Output> {
    require_rows(&table)?;
    table.require_count()?;
    let (numeric, dates) = (table.of_kind(Kind::Number), table.of_kind(Kind::Date));
    let date = dates.first().copied();
    dates
        .iter()
        .try_for_each(|at| table.require(*at, Kind::Date))?;
    let quality = Quality::of(&mut table)?;
    let values = table.numbers(&numeric)?;
    // A running number is no measurement.
    let counts_rows =
        |values: &[f64]| values.len() > 2 && values.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    let mut measured: Vec<usize> = numeric
        .iter()
        .zip(&values)
        .filter(|(_, it)| !counts_rows(it))
        .map(|(at, _)| *at)
        .collect();
    if measured.is_empty() {
        measured.clone_from(&numeric);
    }
    let mut ideas: Vec<Idea> = date
        .zip(measured.first())
        .map(|(date, at)| Idea::Line(date, *at))
        .into_iter()
        .collect();
    ideas.extend(measured.first().map(|at| Idea::Histogram(*at)));

    let mut sections = vec![(
        "Structure and quality",
        "structure".to_owned(),
        quality.finding(&table),
    )];
    let mut later: Vec<(&str, String, Finding)> = Vec::new();
    let methods = [
        (Method::Pearson, "Correlations", "correlations"),
        (Method::Spearman, "Rank correlations", "rank_correlations"),
    ];
    for (method, heading, key) in
        methods
            .into_iter()
            .take(if numeric.len() > 1 { depth as usize } else { 0 })
    {
        let matrix = Matrix::of(&table, &numeric, &values, method, stop)?;
        let mut pairs = matrix
            .pairs()
            .into_iter()
            .map(|(a, b)| (numeric[a], numeric[b]));
        let strongest = pairs.find(|(a, b)| {
            method == Method::Pearson && measured.contains(a) && measured.contains(b)
        });
        ideas.extend(strongest.map(|(a, b)| Idea::Scatter(a, b)));
        later.push((heading, key.into(), matrix.finding()));
    }
    if !numeric.is_empty() {
        sections.push((
            "Statistics",
            "statistics".into(),
            summary::of(&table, &numeric, values, Outliers::Iqr, 0.95),
        ));
    }
    sections.append(&mut later);
    let mut notes = table.notes.clone();
    if let Some((date, value)) = date
        .zip(measured.first())
        .filter(|_| depth == Depth::Comprehensive)
    {
        let [date, value] = [date, *value].map(|at| table.columns[at].name.clone());
        match Timeline::of(&mut table, Some(&date), Some(&value), Some(Aggregate::Mean)) {
            Ok(timeline) => sections.push((
                "Over time, by the mean at each date",
                "time_series".into(),
                series::of(&timeline, 0, 0.95)?,
            )),
            Err(_) => notes.push(format!("\"{value}\" has too few dates for a trend.")),
        }
        notes.extend(
            table
                .notes
                .iter()
                .filter(|note| !notes.contains(note))
                .cloned()
                .collect::<Vec<_>>(),
        );
    }
    let is_category =
        |at: &usize| (2..=CATEGORIES.min(table.rows - 1)).contains(&quality.distinct(*at));
    let mut counts = table
        .of_kind(Kind::Text)
        .into_iter()
        .filter(is_category)
        .map(Idea::Counts);
    ideas.extend(counts.next());
    ideas.extend(
        measured
            .iter()
            .skip(1)
            .map(|at| Idea::Histogram(*at))
            .chain(counts),
    );

    let (name, extent) = (
        table.name().to_owned(),
        format!(
            "{} and {}",
            counted(table.rows, "row"),
            counted(table.columns.len(), "column")
        ),
    );
    let mut output = Output::new(
        format!("Reported on {name}, {extent}"),
        format!("{name}: {extent}.{}", show::notes(&notes)),
    );
    let mut data = json!({ "rows": table.rows, "notes": notes });
    for (heading, key, finding) in sections {
        output.text += &format!("\n\n## {heading}\n{}", finding.text);
        data[key] = finding.data;
    }
    let mut drawn = Vec::new();
    for idea in ideas {
        if drawn.len() == charts || stop.is_cancelled() {
            break;
        }
        let plot = match idea {
            Idea::Line(x, y) => {
                Plot::points(&mut table, Some(x), &[y], true, Some(Aggregate::Mean))
            }
            Idea::Scatter(x, y) => Plot::points(&mut table, Some(x), &[y], false, None),
            Idea::Histogram(at) => Plot::histogram(&mut table, at, None),
            Idea::Counts(at) => Plot::bars(&mut table, Some(at), &[], None),
        };
        // Two columns may have no row in common, which the figures above show.
        if let Ok(plot) = plot {
            output.pictures.push(chart::picture(&plot)?);
            drawn.push(plot.words());
        }
    }
    if !drawn.is_empty() {
        output.text += &format!("\n\n## Charts\nShown are {}.", drawn.join(", "));
    }
    data["charts"] = drawn.into();
    Ok(output.data(data))
}
