use deskhand_fs::{Format, TextDiff};
use deskhand_table::{Quoting, csv_line};
use deskhand_tool::{blocking, counted, prelude::*};
use deskhand_undo::Undo;

use crate::{
    Result,
    entries::{Entries, Scalar},
    saving::Destination,
    show::{self, Grid},
    work::Plan,
};

pub(crate) struct CsvWrite(pub Undo);

/// Write a CSV file.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, headers = Setting, rows = Content, separator = Plain)]
pub(crate) struct Args {
    path: String,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    headers: Vec<Value>,
    #[serde(default)]
    #[schemars(with = "Vec<Vec<Scalar>>")]
    rows: Vec<Value>,
    separator: Option<Separator>,
    /// Add the mark that Excel needs for accents.
    #[serde(default)]
    bom: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
enum Separator {
    #[serde(rename = ",")]
    Comma,
    #[serde(rename = ";")]
    Semicolon,
    #[serde(rename = "tab", alias = "\t")]
    Tab,
}

pub(crate) struct Writing {
    destination: Destination,
    bytes: Vec<u8>,
    grid: Grid,
    defused: usize,
}

impl Tool for CsvWrite {
    const NAME: &'static str = "csv_write";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Writes;
    const ICON: Icon = Icon::Table;
    const TITLES: &[&str] = &["Write {path}"];
    type Args = Args;
    type Plan = Plan<Writing>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let destination =
            Destination::plan(&args.path, &["csv", "tsv", "txt"], &self.0, cx).await?;
        let old = match destination.exists() {
            true => Some(destination.file.bytes().await?),
            false => None,
        };
        blocking(move || plan(args, destination, old)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Writing {
            destination,
            bytes,
            grid,
            defused,
        } = plan.into_plan().work;
        let mut output = destination
            .save(bytes, &counted(grid.rows.len(), "row"), cx)
            .await?;
        output.data["rows"] = grid.rows.len().into();
        if defused > 0 {
            output.text += &format!(
                " An apostrophe keeps {} from running as a formula.",
                counted(defused, "cell")
            );
        }
        Ok(output.view(grid.view()))
    }
}

fn plan(args: Args, destination: Destination, old: Option<Vec<u8>>) -> Result<Plan<Writing>> {
    deskhand_documents::require_text_file(&destination.file.path, old.as_deref())?;
    let Entries { headers, rows } = Entries::new(args.headers, args.rows)?;
    if rows
        .iter()
        .flatten()
        .any(|cell| cell.get("formula").is_some())
    {
        return Err(ToolError::invalid(
            "A CSV file takes no formulas. Use sheet_write, or give the value.",
        ));
    }
    let mut defused = 0;
    let mut cell = |text: String| {
        defused += usize::from(could_run(&text));
        if could_run(&text) {
            format!("'{text}")
        } else {
            text
        }
    };
    let mut grid = Grid::new(headers.into_iter().map(&mut cell));
    for row in rows {
        let mut cells: Vec<String> = row.iter().map(show::plain).map(&mut cell).collect();
        cells.resize(cells.len().max(grid.headers.len()), String::new());
        grid.rows.push(cells);
    }

    // A file that is there keeps its encoding, its mark, its line ends and its separator.
    let format = old.as_ref().and_then(|old| Format::of(old, true, None));
    let mut format = format.unwrap_or(Format::PLAIN);
    format.has_mark |= args.bom && format == Format::PLAIN;
    let old = old.map(|old| format.decode(&old));
    let first_line = old
        .as_deref()
        .and_then(|old| old.split_inclusive('\n').next())
        .unwrap_or_default();
    let usual = if destination.file.extension() == "tsv" {
        '\t'
    } else {
        ','
    };
    let own = ['\t', ';', ',', usual]
        .into_iter()
        .max_by_key(|it| first_line.matches(*it).count());
    let separator = args
        .separator
        .map(|it| [',', ';', '\t'][it as usize])
        .or(own)
        .unwrap_or(usual);
    let lines = [&grid.headers]
        .into_iter()
        .filter(|headers| !headers.is_empty())
        .chain(&grid.rows);
    let line_end = if first_line.ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let text: String = lines
        .map(|cells| csv_line(cells, &separator.to_string(), Quoting::ForSpreadsheets) + line_end)
        .collect();
    let bytes = format.encode(&text).map_err(|_| {
        ToolError::invalid(format!(
            "The file is in {}, which lacks some of these characters, so nothing was written. Write a new file instead.",
            format.encoding.name()
        ))
    })?;
    destination.within_limit(bytes.len())?;

    let name = destination.file.name.as_str();
    let (before, after) = (
        old.map(|old| old.replace("\r\n", "\n")),
        text.replace("\r\n", "\n"),
    );
    let description =
        match TextDiff::new(Some(name).zip(before.as_deref()), Some((name, &after))).unified {
            same if same.is_empty() => destination.description().fact("Content", "the same as now"),
            diff => destination.description().diff(diff),
        };
    Ok(Plan {
        description,
        work: Writing {
            destination,
            bytes,
            grid,
            defused,
        },
    })
}

/// Whether a spreadsheet might take it for a formula. A signed number is safe.
fn could_run(text: &str) -> bool {
    let is_number = |rest: &str| {
        rest.chars()
            .all(|it| it.is_ascii_digit() || ".,%$€£".contains(it))
            || text.parse::<f64>().is_ok_and(f64::is_finite)
    };
    let text = text.trim_start();
    text.starts_with(['=', '@', '＝', '＠', '＋', '－'])
        || text
            .strip_prefix(['+', '-'])
            .is_some_and(|rest| !is_number(rest))
}
