//! `data_analyze`. `docs/analysis.md` names the numpy, scipy or scikit-learn call that each figure
//! matches.

mod classification;
mod clustering;
pub(crate) mod correlation;
mod features;
mod forecast;
pub(crate) mod maths;
mod regression;
pub(crate) mod series;
pub(crate) mod summary;
pub(crate) mod timeline;

use deskhand_table::{Kind, Options, Table};
use deskhand_tool::{CancellationToken, counted, prelude::*};

use crate::{
    Result,
    input::{Inline, Input, Pick, SheetName},
    show::{self, Grid},
    work::Plan,
};

pub(crate) struct DataAnalyze;

/// Statistics on a table: a file (CSV, spreadsheet, JSON) or inline `data`.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(data_source = Path, data = Plain, sheet = Plain, range = Plain)]
#[kinds(feature_columns = Plain, date_column = Plain, value_column = Plain)]
#[kinds(target_column = Plain, analysis_type = Setting, outlier_method = Plain)]
#[kinds(method = Setting, aggregate = Plain, algorithm = Plain)]
#[kinds(model_type = Plain)]
pub(crate) struct Args {
    analysis_type: Analysis,
    /// A path.
    data_source: Option<String>,
    data: Option<Inline>,
    sheet: Option<SheetName>,
    range: Option<String>,
    /// Default: all numeric ones.
    #[serde(default, alias = "columns")]
    feature_columns: Vec<String>,
    outlier_method: Option<summary::Outliers>,
    /// Default: 0.95.
    confidence_level: Option<f64>,
    method: Option<correlation::Method>,
    date_column: Option<String>,
    value_column: Option<String>,
    /// For rows with the same date.
    aggregate: Option<timeline::Aggregate>,
    forecast_periods: Option<usize>,
    n_clusters: Option<usize>,
    algorithm: Option<clustering::Algorithm>,
    /// Cluster on z-scores.
    #[serde(default)]
    standardize: bool,
    seed: Option<u64>,
    target_column: Option<String>,
    model_type: Option<Model>,
    /// Default: 0.2. 0 fits on all rows.
    validation_split: Option<f64>,
    options: Option<Options>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Analysis {
    StatisticalSummary,
    #[serde(rename = "correlation_analysis")]
    Correlation,
    TimeSeries,
    Clustering,
    Prediction,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Model {
    LinearRegression,
    Classification,
}

/// What an analysis found. Its notes go into the table's.
pub(crate) struct Finding {
    pub text: String,
    /// An object.
    pub data: Value,
    pub grid: Grid,
}

impl Tool for DataAnalyze {
    const NAME: &'static str = "data_analyze";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Reads;
    const TITLES: &[&str] = &["Analyse the table"];
    const ICON: Icon = Icon::Chart;
    type Args = Args;
    type Plan = Plan<(Input, Args)>;

    async fn plan(&self, mut args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let pick = Pick::new(args.sheet.take(), args.range.as_deref())?;
        let options = args.options.take().unwrap_or_default();
        let input = Input::either(args.data_source.take(), args.data.take(), pick, options, cx)?;
        Ok(Plan {
            description: input.description("Analyse"),
            work: (input, args),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let (input, args) = plan.into_plan().work;
        let working = input.work_on(cx, move |table, stop| analyse(table, &args, stop));
        let (output, remarks) = working.await?;
        Ok(show::with_remarks(output, remarks))
    }
}

fn analyse(mut table: Table, args: &Args, stop: &CancellationToken) -> Result<Output> {
    require_rows(&table)?;
    let level = match args.confidence_level.unwrap_or(0.95) {
        level if 0.0 < level && level < 1.0 => level,
        percent if (50.0..100.0).contains(&percent) => percent / 100.0,
        _ => {
            return Err(ToolError::invalid(
                "`confidence_level` lies between 0 and 1, such as 0.95.",
            ));
        }
    };
    let seed = args.seed.unwrap_or(0);
    let target = args
        .target_column
        .as_deref()
        .map(|name| table.find(name))
        .transpose()?;
    let chosen = |table: &Table, but| numeric(table, &args.feature_columns, but);
    let (
        done,
        Finding {
            text,
            mut data,
            grid,
        },
    ) = match args.analysis_type {
        Analysis::StatisticalSummary => {
            let columns = chosen(&table, None)?;
            let values = table.numbers(&columns)?;
            (
                "Summarised",
                summary::of(
                    &table,
                    &columns,
                    values,
                    args.outlier_method.unwrap_or_default(),
                    level,
                ),
            )
        }
        Analysis::Correlation => {
            let columns = chosen(&table, None)?;
            if columns.len() < 2 {
                return Err(lacking(&table, "two numeric columns"));
            }
            let values = table.numbers(&columns)?;
            let matrix = correlation::Matrix::of(
                &table,
                &columns,
                &values,
                args.method.unwrap_or_default(),
                stop,
            )?;
            ("Correlated", matrix.finding())
        }
        Analysis::TimeSeries => {
            let (dates, values) = (args.date_column.as_deref(), args.value_column.as_deref());
            let timeline = timeline::Timeline::of(&mut table, dates, values, args.aggregate)?;
            (
                "Found the trend in",
                series::of(&timeline, args.forecast_periods.unwrap_or(3), level)?,
            )
        }
        Analysis::Clustering => {
            let columns = chosen(&table, None)?;
            let features = features::Features::of(&mut table, &columns, |_| true)?;
            let (count, algorithm) = (
                args.n_clusters.unwrap_or(3),
                args.algorithm.unwrap_or_default(),
            );
            let how = clustering::How {
                count,
                algorithm,
                is_standardised: args.standardize,
                seed,
            };
            (
                "Clustered",
                clustering::of(&mut table, &features, how, stop)?,
            )
        }
        Analysis::Prediction => {
            let target =
                target.ok_or_else(|| ToolError::invalid("A prediction needs `target_column`."))?;
            let split = features::Split::new(args.validation_split.unwrap_or(0.2), seed)?;
            let columns = chosen(&table, Some(target))?;
            let finding = match args.model_type.unwrap_or(Model::LinearRegression) {
                Model::LinearRegression => regression::of(&mut table, target, &columns, split)?,
                Model::Classification => {
                    classification::of(&mut table, target, &columns, split, stop)?
                }
            };
            ("Fitted a model to", finding)
        }
    };
    let (name, rows) = (table.name(), counted(table.rows, "row"));
    let text = format!("{name}: {rows}.{}\n\n{text}", show::notes(&table.notes));
    let summary = format!("{done} {name}, {rows}");
    (data["rows"], data["notes"]) = (table.rows.into(), table.notes.clone().into());
    Ok(Output::new(summary, text).data(data).view(grid.view()))
}

pub(crate) fn require_rows(table: &Table) -> Result<()> {
    if table.rows == 0 {
        Err(lacking(table, "rows of data"))
    } else {
        Ok(())
    }
}

/// The columns that are named, or else all numeric ones.
fn numeric(table: &Table, names: &[String], but: Option<usize>) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for at in names.iter().map(|name| table.find(name)) {
        match at? {
            at if Some(at) == but => {
                return Err(ToolError::invalid(
                    "`feature_columns` holds the target. Leave it out.",
                ));
            }
            at if columns.contains(&at) => {}
            at => columns.push(at),
        }
    }
    if names.is_empty() {
        columns.extend(
            table
                .of_kind(Kind::Number)
                .into_iter()
                .filter(|at| Some(*at) != but),
        );
    }
    match columns.is_empty() {
        true => Err(lacking(
            table,
            if but.is_some() {
                "a numeric column besides the target"
            } else {
                "a numeric column"
            },
        )),
        false => Ok(columns),
    }
}

pub(crate) fn lacking(table: &Table, what: &str) -> ToolError {
    let kinds: Vec<String> = table
        .columns
        .iter()
        .map(|it| format!("{} ({})", it.name, it.kind.name()))
        .collect();
    ToolError::invalid(format!(
        "This needs {what}, which {} lacks. Its columns are: {}.{}",
        table.name(),
        deskhand_tool::shortened(&kinds.join(", "), 1000),
        show::notes(&table.notes)
    ))
}

fn go_on(stop: &CancellationToken) -> Result<()> {
    if stop.is_cancelled() {
        Err(ToolError::stopped())
    } else {
        Ok(())
    }
}
