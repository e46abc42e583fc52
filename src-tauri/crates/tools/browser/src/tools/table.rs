use std::{fmt::Write, path::Path};

use deskhand_protocol::ToolInfo;
use deskhand_table::{Cell, Column, Options, Record, Source, Value as Read};
use deskhand_tool::{Done, blocking, counted};

use super::prelude::*;
use crate::browser::{Element, Records};

pub struct Table(pub Browsers);

targeted! {
    /// Read a table, a grid or repeated cards as data. Needs no target if the page has one.
    #[kinds(path = Path)]
    pub struct Args {
        /// Follow its pages, scrolling and "load more".
        #[serde(default)]
        all: bool,
        /// Save it as CSV or XLSX.
        path: Option<String>,
    }
}

/// The rows that the model reads of a table that went to a file.
const SAMPLE: usize = 3;

impl Tool for Table {
    browser_tool!("browser_table", Table);
    const ROLE: Role = Role::Computes;
    const READ_ONLY: bool = false;
    const NESTS: bool = true;
    const TITLES: &[&str] = &["Save the page's table to {path}", "Read the page's table"];
    type Plan = Plan<(Element, Args)>;

    fn adjust(&self, info: &mut ToolInfo) {
        info.gives_data = true;
    }

    fn role_of(given: &Map<String, Value>) -> Role {
        match given.contains_key("path") {
            true => Role::Writes,
            false => Self::ROLE,
        }
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        args.path.as_deref().map(writer).transpose()?;
        let aim = args.target(NO_POINT)?.given();
        let target = self.0.may_look_for(cx, aim, Use::Table).await?;
        let table = self.0.look(cx).await?.find_table(target.as_ref()).await?;
        match args.all {
            true => Plan::new(
                table.acting("Go through all pages of a table"),
                (table, args),
            ),
            false => Plan::looking("Read a table", (table, args)),
        }
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (table, args) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([table]);
        let records = browser.gather(table, args.all, cx).await?;
        let rows = counted(records.rows.len(), "row");
        let (summary, mut text) = match &records.doubt {
            None => (format!("Read all {rows}"), format!("Read all {rows}")),
            Some(doubt) => {
                let advice = if args.all {
                    ""
                } else {
                    ". Give `all` for the rest"
                };
                let text = format!("Read {rows}, which may NOT be all. {doubt}{advice}");
                (format!("Read {rows}, which may not be all"), text)
            }
        };
        if records.pages > 1 {
            let _ = write!(text, ". The table now shows its page {}", records.pages);
        }
        text += &format!(".\n{}", browser.take_notes());
        let mut output = browser
            .output(summary, text)
            .done(Done::part_if(records.doubt.is_some()));
        output.trace = browser.aimed();
        // The user may take a while over the file.
        drop(browser);
        let mut shown = records.rows.len();
        if let Some(path) = &args.path {
            shown = SAMPLE;
            if args.all && records.doubt.is_some() {
                output.text += "Nothing was saved. Without `all`, the rows that show can be.\n";
                output.failed = true;
            } else {
                save(&records, path, &mut output, cx).await?;
            }
        }
        for row in [&records.headers]
            .into_iter()
            .chain(records.rows.iter().take(shown))
        {
            let cells: Vec<String> = row.iter().map(|it| it.replace('|', "\\|")).collect();
            let _ = writeln!(output.text, "{}", cells.join(" | "));
        }
        if shown < records.rows.len() {
            output.text += "…\n";
        }
        if !records.footer.is_empty() {
            let _ = writeln!(
                output.text,
                "Its footer, which is no row: {}",
                records.footer
            );
        }
        output.data["complete"] = records.doubt.is_none().into();
        output.data["stated_rows"] = records.stated.into();
        output.data["headers"] = records.headers.into();
        output.data["rows"] = records.rows.into();
        Ok(output)
    }
}

/// The tool that writes such a file, with its own dialog and its own undo.
fn writer(path: &str) -> Result<&'static str, ToolError> {
    let extension = Path::new(path).extension().unwrap_or_default();
    match extension.to_string_lossy().to_lowercase().as_str() {
        "csv" | "tsv" => Ok("csv_write"),
        "xlsx" => Ok("sheet_write"),
        _ => Err(ToolError::invalid("`path` must end in .csv or .xlsx.")),
    }
}

async fn save(
    records: &Records,
    path: &str,
    output: &mut Output,
    cx: &RunCx,
) -> Result<(), ToolError> {
    let (tool, headers, rows) = (writer(path)?, records.headers.clone(), records.rows.clone());
    let rows = match tool {
        "csv_write" => rows.into(),
        _ => blocking(move || Ok(typed(&headers, &rows))).await?,
    };
    let arguments = json!({ "path": path, "headers": records.headers, "rows": rows });
    for saved in cx
        .nested()?
        .call_all(vec![(tool.into(), arguments)])
        .await?
    {
        let _ = writeln!(output.text, "{}", saved.text.trim_end());
        output.failed = !saved.is_ok();
        if saved.is_ok() {
            output.summary = saved.summary;
            output.data["path"] = saved.data["path"].clone();
        }
    }
    Ok(())
}

/// Numbers and dates as a workbook holds them. A column in any doubt stays text.
fn typed(headers: &[String], rows: &[Vec<String>]) -> Value {
    let record = |(line, cells): (u64, &[String])| {
        let mut record = Record::new(line);
        cells.iter().for_each(|text| record.push(text, false));
        record
    };
    let lines = [headers].into_iter().chain(rows.iter().map(Vec::as_slice));
    let source = Source::records("the table", (1..).zip(lines).map(record).collect());
    let table = deskhand_table::Table::load(source, &Options::default());
    let columns: Vec<Column> = table.map(|it| it.columns.clone()).unwrap_or_default();
    let cell = |(at, text): (usize, &String)| {
        let column = columns.iter().find(|it| it.place == at);
        let column = column.filter(|it| it.mixtures().next().is_none() && !it.is_duration);
        let mut cell = Cell::default();
        cell.text = text;
        match column.map(|column| (column, column.value(cell))) {
            Some((column, Read::Number(value))) => {
                let digits = if column.is_whole {
                    "#,##0"
                } else {
                    "#,##0.00##"
                };
                match column.unit.as_deref() {
                    _ if column.is_percent => json!({ "value": value, "format": "0.0#%" }),
                    None => json!(value),
                    Some(unit) => json!({ "value": value, "format": format!("{digits} {unit:?}") }),
                }
            }
            Some((column, Read::Date(_))) => json!(column.plain(cell)),
            _ => json!(text),
        }
    };
    let cells = |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<Value>();
    rows.iter().map(cells).collect()
}
