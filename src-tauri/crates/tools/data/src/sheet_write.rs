use std::mem::take;

use deskhand_documents::{
    sealed,
    write::{self, Entry, NewSheet},
};
use deskhand_office::workbook;
use deskhand_table::Moment;
use deskhand_tool::{Preview, blocking, counted, prelude::*};
use deskhand_undo::Undo;

use crate::{Result, entries::Entries, saving::Destination, show::Grid, work::Plan};

/// A spreadsheet keeps 15 digits.
const EXACT_BELOW: f64 = 1e15;

pub(crate) struct SheetWrite(pub Undo);

/// Write an XLSX workbook: `headers` and `rows`, or several `sheets`. A cell is text, a number, an
/// ISO date, {"formula": "=SUM(B2:B9)"} or {"value": 0.2, "format": "0%"}. Headers take row 1.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, headers = Setting, rows = Content, sheets = Content)]
pub(crate) struct Args {
    path: String,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    headers: Vec<Value>,
    #[serde(default)]
    #[schemars(with = "Vec<Vec<Given>>")]
    rows: Vec<Value>,
    #[serde(default)]
    sheets: Vec<SheetArgs>,
    /// Replace a file even if that drops its other sheets, charts or formats.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema)]
struct SheetArgs {
    name: Option<String>,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    headers: Vec<Value>,
    #[serde(default)]
    #[schemars(with = "Vec<Vec<Given>>")]
    rows: Vec<Value>,
}

// Only for the schema.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code)]
pub(crate) enum Given {
    Text(String),
    Number(f64),
    Detailed {
        formula: Option<String>,
        value: Option<f64>,
        format: Option<String>,
    },
}

pub(crate) struct Writing {
    destination: Destination,
    bytes: Vec<u8>,
    grids: Vec<Grid>,
    /// The results of its formulas, for the model and for scripts.
    report: String,
    data: serde_json::Map<String, Value>,
}

impl Tool for SheetWrite {
    const NAME: &'static str = "sheet_write";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Writes;
    const ICON: Icon = Icon::Table;
    const TITLES: &[&str] = &["Write {path}"];
    type Args = Args;
    type Plan = Plan<Writing>;

    async fn plan(&self, mut args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let destination = Destination::plan(&args.path, &["xlsx"], &self.0, cx).await?;
        let mut held = destination.holdings().await;
        let sheets = args.named_sheets(&held.sheets)?;
        let is_written = |old: &String| {
            sheets
                .iter()
                .any(|(new, _)| new.to_lowercase() == old.to_lowercase())
        };
        held.sheets.retain(|old| !is_written(old));
        let destination = destination.dropping(held, args.overwrite, cx)?;
        let (mut plan, has_formulas) = blocking(move || plan(sheets, destination)).await?;
        let work = &mut plan.work;
        if has_formulas {
            let calculated = workbook::calculate(&work.destination.file.name, &work.bytes).await?;
            let results = calculated
                .preview
                .into_iter()
                .map(|it| it.1)
                .collect::<String>();
            let told = (!results.is_empty())
                .then(|| calculated.report.replacen("Recalculated", "Results", 1));
            work.report = calculated
                .warnings
                .iter()
                .chain(&told)
                .map(|it| format!("\n{it}"))
                .collect();
            (work.bytes, work.data) = (
                calculated.bytes,
                serde_json::from_str(&calculated.data).unwrap_or_default(),
            );
            plan.description.warnings.extend(calculated.warnings);
            if !results.is_empty() {
                plan.description = plan.description.text("Results", results);
            }
        }
        plan.work.bytes = sealed(take(&mut plan.work.bytes));
        Ok(plan)
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Writing {
            destination,
            bytes,
            mut grids,
            report,
            data,
        } = plan.into_plan().work;
        let rows: usize = grids.iter().map(|grid| grid.rows.len()).sum();
        let extent = match grids.len() {
            1 => counted(rows, "row"),
            sheets => format!("{} in {sheets} sheets", counted(rows, "row")),
        };
        let mut output = destination.save(bytes, &extent, cx).await?;
        output.data["rows"] = rows.into();
        output.text += &report;
        data.into_iter()
            .for_each(|(key, value)| output.data[key] = value);
        output.view = grids.pop().filter(|_| grids.is_empty()).map(Grid::view);
        Ok(output)
    }
}

impl Args {
    /// `old` are the sheets of the file that is there. Its only one lends its name to the only new one.
    fn named_sheets(&mut self, old: &[String]) -> Result<Vec<(String, SheetArgs)>> {
        let (headers, rows) = (take(&mut self.headers), take(&mut self.rows));
        if self.sheets.is_empty() {
            let name = None;
            self.sheets.push(SheetArgs {
                name,
                headers,
                rows,
            });
        } else if !(headers.is_empty() && rows.is_empty()) {
            return Err(ToolError::invalid(
                "Give either `headers` and `rows`, or `sheets`.",
            ));
        }
        if let ([new], [old], false) = (self.sheets.as_mut_slice(), old, self.overwrite) {
            new.name.get_or_insert_with(|| old.clone());
        }
        let named = |(number, mut sheet): (usize, SheetArgs)| {
            let name = sheet.name.take();
            (name.unwrap_or_else(|| format!("Sheet{number}")), sheet)
        };
        Ok((1..).zip(take(&mut self.sheets)).map(named).collect())
    }
}

/// And whether it has formulas.
fn plan(
    sheets: Vec<(String, SheetArgs)>,
    destination: Destination,
) -> Result<(Plan<Writing>, bool)> {
    let sheet = |(name, args): (String, SheetArgs)| {
        let Entries { headers, rows } = Entries::new(args.headers, args.rows)?;
        let rows = rows
            .into_iter()
            .map(|row| row.into_iter().map(cell).collect())
            .collect::<Result<_>>()?;
        Ok(NewSheet {
            name,
            headers,
            rows,
        })
    };
    let sheets: Vec<NewSheet> = sheets.into_iter().map(sheet).collect::<Result<_>>()?;
    let bytes = write::xlsx(&sheets)?;
    destination.within_limit(bytes.len())?;
    let (mut description, mut grids) = (destination.description(), Vec::new());
    for sheet in &sheets {
        let rows = sheet
            .rows
            .iter()
            .map(|row| row.iter().map(shown).collect())
            .collect();
        let grid = Grid {
            headers: sheet.headers.clone(),
            rows,
        };
        description = description.showing(Preview::Table {
            label: format!("Sheet “{}”", sheet.name),
            headers: grid.headers.clone(),
            rows: grid.rows.clone(),
        });
        grids.push(grid);
    }
    let mut entries = sheets.iter().flat_map(|sheet| sheet.rows.iter().flatten());
    let has_formulas = entries.any(|(entry, _)| matches!(entry, Entry::Formula(_)));
    let work = Writing {
        destination,
        bytes,
        grids,
        report: String::new(),
        data: Default::default(),
    };
    Ok((Plan { description, work }, has_formulas))
}

pub(crate) fn cell(given: Value) -> Result<(Entry, Option<String>)> {
    let unfit = || {
        ToolError::invalid(format!(
            "{given} is not a cell. Give text, a number, {{\"formula\": …}} or {{\"value\": …}}; the last two take a \"format\"."
        ))
    };
    let Value::Object(map) = &given else {
        return Ok((entry(&given).ok_or_else(unfit)?, None));
    };
    let part = |key: &str| map.get(key).filter(|value| !value.is_null());
    let is_known = map
        .keys()
        .all(|key| ["formula", "value", "format"].contains(&key.as_str()));
    let entry = match (part("formula"), part("value")) {
        (Some(Value::String(formula)), None) => Some(Entry::Formula(formula.clone())),
        (None, Some(value)) => entry(value),
        _ => None,
    };
    let format = part("format").map(|format| format.as_str().map(String::from).ok_or_else(unfit));
    let format = format.transpose()?;
    let entry = match (entry.filter(|_| is_known).ok_or_else(unfit)?, &format) {
        (Entry::Text(text), Some(code)) => {
            workbook::in_format(text, code).map_err(ToolError::invalid)?
        }
        (entry, _) => entry,
    };
    Ok((entry, format))
}

fn entry(given: &Value) -> Option<Entry> {
    Some(match given {
        Value::Null => Entry::Empty,
        Value::Bool(truth) => Entry::Bool(*truth),
        Value::Number(number) => match number.as_f64()? {
            long if !number.is_f64() && long.abs() >= EXACT_BELOW => {
                Entry::Text(number.to_string())
            }
            number => Entry::Number(number),
        },
        Value::String(text) if text.is_empty() => Entry::Empty,
        Value::String(text) => {
            // A cell has no time zone, and no year before 1900.
            let is_iso = text.len() >= 10 && text.match_indices('-').map(|(at, _)| at).eq([4, 7]);
            match Moment::certain(text)
                .filter(|it| is_iso && it.offset.is_none() && it.civil.year() >= 1900)
            {
                Some(moment) => Entry::Date(moment.civil, moment.has_time),
                None => Entry::Text(text.clone()),
            }
        }
        Value::Array(_) | Value::Object(_) => return None,
    })
}

fn shown((entry, format): &(Entry, Option<String>)) -> String {
    let text = match entry {
        Entry::Empty => String::new(),
        Entry::Number(number) => number.to_string(),
        Entry::Bool(truth) => truth.to_string().to_uppercase(),
        Entry::Text(text) if text.starts_with('=') => format!("'{text}"),
        Entry::Text(text) => text.clone(),
        Entry::Date(moment, true) => moment.to_string(),
        Entry::Date(moment, false) => moment.date().to_string(),
        Entry::Formula(formula) => format!("={}", formula.trim().trim_start_matches('=')),
    };
    format
        .as_ref()
        .map_or(text.clone(), |format| format!("{text} (as {format})"))
}
