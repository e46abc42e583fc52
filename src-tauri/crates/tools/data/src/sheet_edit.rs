use deskhand_documents::Address;
use deskhand_office::{
    chart,
    workbook::{self, Action, Area, Axis, Edit, Line, Look, Shift},
};
use deskhand_tool::prelude::*;
use deskhand_undo::Undo;

use crate::{
    Result,
    editing::{self, Editing, Work},
    input::SheetName,
    sheet_write::{Given, cell},
    show,
    work::Plan,
};

pub(crate) struct SheetEdit(pub Undo);

/// Change an XLSX or XLSM workbook in place, keeping all the rest. Formulas, tables and charts follow, and the
/// result gives the recalculated cells. Values are as in sheet_write. Each edit sees the cells as the one before left them.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, edits = Content, destination = Path)]
pub(crate) struct Args {
    path: String,
    edits: Vec<EditArgs>,
    /// Write a changed copy instead.
    destination: Option<String>,
    /// Let the copy replace a file.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct EditArgs {
    /// `append` adds after a list's last data and before its total, with its formats and formulas: give null for
    /// a computed cell. Totals and charts grow, also for lines that are inserted and set. `add_sheet` copies `sheet`, if given.
    action: Kind,
    /// Default: the first.
    sheet: Option<SheetName>,
    /// set: the top left. append, sort: any in the list, if there are several. chart: its place.
    cell: Option<String>,
    #[serde(default, deserialize_with = "present")]
    #[schemars(with = "Option<Given>")]
    value: Option<Value>,
    /// set, append, add_sheet. To append, a row may be an object by header.
    #[schemars(with = "Option<Vec<Vec<Given>>>")]
    rows: Option<Vec<Value>>,
    /// append: to the right instead, each from its header down.
    #[schemars(with = "Option<Vec<Vec<Given>>>")]
    columns: Option<Vec<Value>>,
    /// insert, delete: a row's number or a column's letter.
    #[schemars(with = "Option<String>")]
    at: Option<Value>,
    count: Option<u32>,
    /// format, sort. set: fill with `value`. chart: labels and series with headers, "A1:A9,C1:D9".
    range: Option<String>,
    /// sort: headers or letters.
    #[schemars(with = "Option<Vec<String>>")]
    by: Option<Value>,
    descending: Option<bool>,
    /// A number format.
    format: Option<String>,
    bold: Option<bool>,
    italic: Option<bool>,
    /// "#C00000".
    color: Option<String>,
    fill: Option<String>,
    align: Option<Align>,
    wrap: Option<bool>,
    border: Option<bool>,
    /// Of columns, in letters.
    width: Option<f64>,
    #[serde(alias = "type")]
    kind: Option<chart::Kind>,
    stacked: Option<bool>,
    title: Option<String>,
    /// The sheet's new name.
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Set,
    Append,
    InsertRows,
    DeleteRows,
    InsertColumns,
    DeleteColumns,
    Sort,
    Format,
    Chart,
    AddSheet,
    RenameSheet,
    DeleteSheet,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Align {
    Left,
    Center,
    Right,
}

/// A null that is given empties the cell.
fn present<'de, D: serde::Deserializer<'de>>(
    given: D,
) -> std::result::Result<Option<Value>, D::Error> {
    serde::Deserialize::deserialize(given).map(Some)
}

impl Tool for SheetEdit {
    const NAME: &'static str = "sheet_edit";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Table;
    const TITLES: &[&str] = &["Change {path}: {edits}", "Change {path}"];
    type Args = Args;
    type Plan = Plan<Work>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let mut edits = Vec::new();
        for (number, edit) in (1..).zip(args.edits) {
            let numbered = |error: ToolError| {
                ToolError::invalid(format!(
                    "Nothing was changed. Edit {number}: {}",
                    error.message
                ))
            };
            edits.extend(edit.parsed().map_err(numbered)?);
        }
        if edits.is_empty() {
            return Err(ToolError::invalid("`edits` is empty."));
        }
        let (copy, endings) = (
            args.destination.as_deref(),
            ["xlsx", "xlsm", "xltx", "xltm"],
        );
        let editing =
            Editing::plan(&args.path, copy, args.overwrite, &endings, &self.0, cx).await?;
        let edited =
            workbook::edit(&editing.source.name, &editing.source.bytes().await?, &edits).await;
        Ok(editing.with(edited))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        editing::run(plan, cx).await
    }
}

fn needs(what: &str) -> ToolError {
    ToolError::invalid(format!("it needs {what}."))
}

fn color(given: Option<String>) -> Result<Option<String>> {
    let digits = |given: String| match given.trim_start_matches('#') {
        "" | "none" => Ok(String::new()),
        digits if digits.len() == 6 && digits.bytes().all(|it| it.is_ascii_hexdigit()) => {
            Ok(digits.to_uppercase())
        }
        _ => Err(needs("a colour like \"#C00000\"")),
    };
    given.map(digits).transpose()
}

fn line(given: Value) -> Result<Line> {
    match given {
        Value::Array(values) => Ok(Line::InOrder(
            values.into_iter().map(cell).collect::<Result<_>>()?,
        )),
        Value::Object(values) => Ok(Line::Named(
            values
                .into_iter()
                .map(|(name, value)| Ok((name, cell(value)?)))
                .collect::<Result<_>>()?,
        )),
        _ => Err(needs("each row as a list of cells")),
    }
}

fn block(rows: Vec<Value>) -> Result<Vec<Vec<workbook::Given>>> {
    let row = |row| match line(row)? {
        Line::InOrder(cells) => Ok(cells),
        Line::Named(_) => Err(needs("each row as a list of cells")),
    };
    rows.into_iter().map(row).collect()
}

impl EditArgs {
    /// "Costs!B4" names the sheet too.
    fn areas(text: Option<&str>, sheet: &mut Option<String>) -> Result<Vec<Area>> {
        let area = |text: &str| {
            let (name, cells) = text.rsplit_once('!').unwrap_or(("", text));
            if !name.is_empty() {
                *sheet = Some(name.trim().trim_matches('\'').replace("''", "'"));
            }
            Area::parse(cells)
                .ok_or_else(|| needs(&format!("cells like B4 or A2:C9, and \"{text}\" is none")))
        };
        text.into_iter()
            .flat_map(|it| it.split(','))
            .map(area)
            .collect()
    }

    fn shift(&self, axis: Axis, is_insert: bool) -> Result<Action> {
        let at = self.at.as_ref().map(show::plain).unwrap_or_default();
        let first = match (axis, at.trim().parse::<u32>()) {
            (_, Ok(number)) => number.checked_sub(1),
            (Axis::Columns, _) if at.trim().chars().all(char::is_alphabetic) => {
                Area::parse(&at).map(|it| it.from.column)
            }
            _ => None,
        };
        let at = first.ok_or_else(|| needs("`at`: one row's number, or one column's letter"))?;
        Ok(Action::Shift(Shift {
            axis,
            at,
            count: self.count.unwrap_or(1),
            is_insert,
        }))
    }

    fn parsed(mut self) -> Result<Vec<Edit>> {
        let mut sheet = self.sheet.take().map(|it| it.name());
        let (cells, mut areas) = (
            Self::areas(self.cell.as_deref(), &mut sheet)?,
            Self::areas(self.range.as_deref(), &mut sheet)?,
        );
        let cell = cells.first().map(|it| it.from);
        let name = || self.name.clone().ok_or_else(|| needs("a `name`"));
        let action = match self.action {
            Kind::Set => {
                let area = *cells
                    .first()
                    .or(areas.first())
                    .ok_or_else(|| needs("a `cell`"))?;
                match (self.rows, self.value) {
                    (Some(rows), None | Some(Value::Null)) => Action::Set {
                        cell: area.from,
                        rows: block(rows)?,
                    },
                    (None, Some(value)) if cells.iter().chain(&areas).all(|it| *it == area) => {
                        let value = match self.format {
                            Some(format) if !value.is_object() && !value.is_null() => {
                                json!({ "value": value, "format": format })
                            }
                            _ => value,
                        };
                        Action::Fill {
                            area,
                            given: self::cell(value)?,
                        }
                    }
                    _ => {
                        return Err(needs(
                            "either a `value` for one `cell` or `range`, or `rows`",
                        ));
                    }
                }
            }
            Kind::Append => {
                let (axis, lines) = match (
                    self.rows.filter(|it| !it.is_empty()),
                    self.columns.filter(|it| !it.is_empty()),
                ) {
                    (Some(rows), None) => (Axis::Rows, rows),
                    (None, Some(columns)) => (Axis::Columns, columns),
                    _ => return Err(needs("either `rows` or `columns`")),
                };
                Action::Append {
                    axis,
                    cell,
                    lines: lines.into_iter().map(line).collect::<Result<_>>()?,
                }
            }
            Kind::InsertRows | Kind::DeleteRows => {
                self.shift(Axis::Rows, self.action == Kind::InsertRows)?
            }
            Kind::InsertColumns | Kind::DeleteColumns => {
                self.shift(Axis::Columns, self.action == Kind::InsertColumns)?
            }
            Kind::Sort => Action::Sort {
                area: areas.pop().or(cells.first().copied()),
                by: match self.by {
                    Some(Value::Array(all)) if !all.is_empty() => {
                        all.iter().map(show::plain).collect()
                    }
                    Some(Value::String(one)) => vec![one],
                    _ => return Err(needs("the columns to sort `by`")),
                },
                is_descending: self.descending == Some(true),
            },
            Kind::Format => {
                let align = self
                    .align
                    .map(|it| ["left", "center", "right"][it as usize].into());
                let Self {
                    format,
                    bold,
                    italic,
                    wrap,
                    border,
                    width,
                    ..
                } = self;
                let look = Look {
                    format,
                    bold,
                    italic,
                    color: color(self.color)?.filter(|it| !it.is_empty()),
                    fill: color(self.fill)?,
                    align,
                    wrap,
                    border,
                };
                areas.extend(cells);
                if areas.is_empty() || look == Look::default() && width.is_none() {
                    return Err(needs("a `range`, and what to give it, such as `bold`"));
                }
                let edit = |area| Edit {
                    sheet: sheet.clone(),
                    action: Action::Format {
                        area,
                        look: look.clone(),
                        width,
                    },
                };
                return Ok(areas.into_iter().map(edit).collect());
            }
            Kind::Chart => Action::Chart {
                kind: self.kind.unwrap_or(chart::Kind::Column),
                is_stacked: self.stacked == Some(true),
                title: self.title.unwrap_or_default(),
                areas,
                cell,
            },
            Kind::AddSheet => {
                let added = Edit {
                    sheet,
                    action: Action::AddSheet { name: name()? },
                };
                let set = |rows| {
                    Ok(Edit {
                        sheet: self.name.clone(),
                        action: Action::Set {
                            cell: cell.unwrap_or(Address::default()),
                            rows: block(rows)?,
                        },
                    })
                };
                return [Ok(added)].into_iter().chain(self.rows.map(set)).collect();
            }
            Kind::RenameSheet => Action::RenameSheet { name: name()? },
            Kind::DeleteSheet => Action::DeleteSheet,
        };
        Ok(vec![Edit { sheet, action }])
    }
}
