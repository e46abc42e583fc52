use std::ops::ControlFlow;

use deskhand_fs::Cache;
use deskhand_table::{Options, Table};
use deskhand_tool::{blocking, counted, prelude::*};
use deskhand_undo::Undo;

use crate::{
    Result,
    input::{Input, Pick, SheetName},
    kept::Kept,
    limits,
    show::{self, Grid},
    work::{Plan, UserFile},
};

pub(crate) const USUAL_ROWS: usize = 100;

const FINDINGS: &str = "table findings";

pub(crate) struct CsvRead(pub Undo);

/// Read rows of a CSV file or a sheet. Says what each column holds.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, offset = Part, limit = RowLimit, sheet = Plain)]
pub(crate) struct Args {
    path: String,
    /// How many rows to skip.
    #[serde(default)]
    offset: usize,
    /// Default: 100.
    limit: Option<usize>,
    sheet: Option<SheetName>,
    options: Option<Options>,
}

pub(crate) struct Reading {
    pub file: UserFile,
    pub input: Input,
    pub offset: usize,
    pub limit: usize,
}

impl Tool for CsvRead {
    const NAME: &'static str = "csv_read";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Table;
    const TITLES: &[&str] = &["Read {path}"];
    type Args = Args;
    type Plan = Plan<Reading>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let (limit, file) = (row_limit(args.limit)?, UserFile::existing(&args.path, cx)?);
        let input = Input::file(
            file.clone(),
            Pick::new(args.sheet, None)?,
            args.options.unwrap_or_default(),
        );
        let description = file.reading("Read");
        Ok(Plan {
            description,
            work: Reading {
                file,
                input,
                offset: args.offset,
                limit,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        plan.into_plan().work.run(&self.0, cx).await
    }
}

pub(crate) fn row_limit(limit: Option<usize>) -> Result<usize> {
    match limit.unwrap_or(USUAL_ROWS) {
        0 => Err(ToolError::invalid("`limit` is 0. Ask for at least 1 row.")),
        limit @ ..=limits::ROWS_IN_A_RESULT => Ok(limit),
        _ => Err(ToolError::over_limit(format!(
            "`limit` is at most {}. Take the rows in parts, or sum them up with sql.",
            limits::ROWS_IN_A_RESULT
        ))),
    }
}

impl Reading {
    pub async fn run(self, undo: &Undo, cx: &RunCx) -> Result<Output> {
        let Self {
            file,
            input,
            offset,
            limit,
        } = self;
        let (options, cache, its_file) = (
            input.options().clone(),
            Cache::of(cx.places()),
            file.clone(),
        );
        let unread = input.one(cx).await?;
        let output = blocking(move || {
            let kept = unread
                .is_text()
                .then(|| Kept::of(cache, &its_file, &options))
                .flatten();
            let table = unread.read(|source, options| {
                if let Some(findings) = kept.as_ref().and_then(|kept| kept.get(FINDINGS)) {
                    return Ok(Table::reopen(source, options, findings));
                }
                let table = Table::open(source, options)?;
                kept.map(|kept| kept.put(FINDINGS, table.findings()));
                Ok(table)
            })?;
            page(table, offset, limit)
        })
        .await?;
        file.note_seen(undo, cx).await;
        Ok(output)
    }
}

fn page(mut table: Table, offset: usize, limit: usize) -> Result<Output> {
    let (name, all) = (table.name().to_owned(), counted(table.rows, "row"));
    if offset > 0 && offset >= table.rows {
        return Err(ToolError::invalid(format!(
            "{name} has only {all}. Give a smaller offset."
        )));
    }
    let mut grid = Grid::new(table.columns.iter().map(|column| &column.name));
    let (mut written, mut at, mut bytes) = (Vec::<Vec<String>>::new(), 0, 0);
    table.each_row(|columns, row| {
        at += 1;
        if at > offset {
            let cells = || columns.iter().map(|column| (column, row.cell(column)));
            grid.rows.push(
                cells()
                    .map(|(column, cell)| column.plain(cell).into_owned())
                    .collect(),
            );
            written.push(
                cells()
                    .map(|(_, cell)| cell.written().into_owned())
                    .collect(),
            );
            bytes += cells().map(|(_, cell)| cell.text.len() + 1).sum::<usize>();
        }
        match grid.rows.len() < limit && bytes < limits::ROW_BYTES_IN_A_RESULT {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    })?;
    let last = offset + grid.rows.len();
    let next = (last < table.rows).then_some(last);
    let extent = match grid.rows.len() == table.rows {
        true => all,
        false => format!("rows {}–{last} of {}", offset + 1, table.rows),
    };
    let kinds: Vec<String> = (table
        .columns
        .iter()
        .map(|it| format!("{} ({})", it.name, it.kind.name())))
    .collect();
    if written != grid.rows {
        table.notes.push(
            "Numbers are shown as bare digits with a decimal point, dates in ISO 8601, and text without stray spaces.".into(),
        );
    }
    let onward = next
        .map(|next| format!("\n[Go on with csv_read and offset {next}.]"))
        .unwrap_or_default();
    let text = format!(
        "{name}: {extent}. Columns: {}.{}\n\n{}{onward}",
        kinds.join(", "),
        show::notes(&table.notes),
        grid.text()
    );
    let columns: Vec<Value> = (table.columns.iter())
        .map(|it| json!({ "name": it.name, "type": it.kind.name(), "missing": it.missing, "unreadable": it.unreadable, "unit": it.unit }))
        .collect();
    let mut data = json!({
        "headers": grid.headers,
        "rows": grid.rows,
        "total_rows": table.rows,
        "next_offset": next,
        "columns": columns,
        "notes": table.notes,
        "doubts": doubts(&table),
    });
    if written != grid.rows || data["doubts"] != json!([]) {
        data["rows_as_written"] = written.into();
    }
    let output = Output::new(format!("Read {name}, {extent}"), text)
        .data(data)
        .done(Done::part_if(next.is_some()))
        .view(grid.view());
    Ok(show::with_remarks(output, table.remarks()))
}

/// What stops a script or a routine that computes with these columns, or goes over these rows.
fn doubts(table: &Table) -> Vec<Value> {
    let doubt = |columns: &[usize], about: &str, message: &String| json!({ "columns": columns, "about": about, "message": message });
    let of_rows = table.doubts.iter().map(|it| {
        let about = if table.bears_on_count(it) {
            "rows"
        } else {
            "cells"
        };
        doubt(&it.columns, about, &it.message)
    });
    let of_columns = table.columns.iter().enumerate().flat_map(|(at, column)| {
        let cells = column
            .doubt
            .iter()
            .chain(&column.flaw)
            .map(move |it| doubt(&[at], "cells", it));
        cells.chain(column.mixtures().map(move |mixed| {
            let mut doubt = doubt(&[at], "units", &mixed.message);
            doubt["by"] = table
                .columns
                .iter()
                .position(|it| Some(&it.name) == mixed.by.as_ref())
                .into();
            doubt
        }))
    });
    of_rows.chain(of_columns).collect()
}
