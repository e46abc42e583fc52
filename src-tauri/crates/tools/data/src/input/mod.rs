//! From a file or from inline data to the table reader's source.

mod formulas;
mod inline;
mod kinds;
mod sheets;
mod styles;

use std::io::Cursor;

use deskhand_documents::{Address, Attachment, Content, Document, Sheet, Wanted};
use deskhand_table::{Column, Doubt, Options, Remarks, Scope, Source, Table, is_stand_in, key};
use deskhand_tool::{
    CancellationToken, Description, Places, PlanCx, RunCx, ToolError, blocking, shortened,
};
pub(crate) use inline::Inline;
pub(crate) use kinds::{Opened, open};
use sheets::of_sheets;
pub(crate) use sheets::{uncalculated, used_columns};
pub(crate) use styles::Styles;

use crate::{Result, work::UserFile};

pub(crate) type Area = (Address, Address);

/// A table that is yet to be read.
pub(crate) struct Input {
    origin: Origin,
    pick: Pick,
    options: Options,
}

enum Origin {
    File(UserFile),
    Inline(serde_json::Value),
}

/// Which part of a workbook.
#[derive(Default)]
pub(crate) struct Pick {
    pub sheet: Option<String>,
    pub area: Option<Area>,
}

/// A source, with what was found out on the way to it.
pub(crate) struct Unread {
    /// Its sheet's name.
    pub sheet: Option<String>,
    source: Source,
    options: Options,
    notes: Vec<String>,
    /// About all of its rows.
    doubts: Vec<String>,
    /// The sheets that may have been meant instead.
    others: Vec<Unread>,
}

impl Pick {
    pub fn new(sheet: Option<SheetName>, range: Option<&str>) -> Result<Self> {
        let mut sheet = sheet.map(|it| it.name());
        let Some(range) = range.filter(|range| !range.trim().is_empty()) else {
            return Ok(Self { sheet, area: None });
        };
        let (named, cells) = range
            .rsplit_once('!')
            .map_or((None, range), |(name, cells)| (Some(name), cells));
        sheet = named
            .map(|name| name.trim_matches('\'').to_owned())
            .or(sheet);
        let area = Address::range(cells).ok_or_else(|| {
            ToolError::invalid(format!(
                "\"{range}\" is not a range of cells. Write it like A2:C9, B4 or A:C."
            ))
        })?;
        Ok(Self {
            sheet,
            area: Some(area),
        })
    }

    pub fn wanted(&self) -> Wanted {
        Wanted {
            sheet: self.sheet.clone(),
            area: self.area,
            ..Wanted::default()
        }
    }

    pub fn is_given(&self) -> bool {
        self.sheet.is_some() || self.area.is_some()
    }

    /// The sheet that is named, by its name or else its number.
    pub fn named(&self, file: &str, sheets: &[Sheet]) -> Result<Option<usize>> {
        let Some(wanted) = &self.sheet else {
            return Ok(None);
        };
        let loose = |name: &str| name.trim().to_lowercase();
        let numbered = wanted
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=sheets.len()).contains(number));
        let found = sheets
            .iter()
            .position(|sheet| loose(&sheet.name) == loose(wanted));
        found
            .or(numbered.map(|number| number - 1))
            .map(Some)
            .ok_or_else(|| {
                ToolError::invalid(format!(
                    "{file} has no sheet \"{wanted}\". It has: {}.",
                    names(sheets.iter())
                ))
            })
    }
}

/// A sheet's name, or its number from 1.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[schemars(description = "")]
pub(crate) struct SheetName(#[schemars(with = "String")] serde_json::Value);

impl SheetName {
    pub fn name(&self) -> String {
        crate::show::plain(&self.0)
    }
}

pub(crate) fn names<'a>(sheets: impl Iterator<Item = &'a Sheet>) -> String {
    sheets
        .map(|sheet| format!("\"{}\"", sheet.name))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Input {
    pub fn file(file: UserFile, pick: Pick, options: Options) -> Self {
        Self {
            origin: Origin::File(file),
            pick,
            options,
        }
    }

    pub fn either(
        path: Option<String>,
        inline: Option<Inline>,
        pick: Pick,
        options: Options,
        cx: &PlanCx,
    ) -> Result<Self> {
        let inline = inline.filter(|Inline(data)| *data != "");
        let origin = match (path.filter(|path| !path.is_empty()), inline) {
            (Some(path), None) => Origin::File(UserFile::existing(&path, cx)?),
            (None, Some(Inline(data))) => Origin::Inline(data),
            _ => {
                return Err(ToolError::invalid(
                    "Give either `data_source`, a file, or inline `data`.",
                ));
            }
        };
        Ok(Self {
            origin,
            pick,
            options,
        })
    }

    pub fn description(&self, verb: &str) -> Description {
        match &self.origin {
            Origin::File(file) => file.reading(verb),
            Origin::Inline(_) => Description::new(format!("{verb} {}", inline::NAME)),
        }
    }

    /// Reads the one table that is meant, with its numbers, and works on it on a thread of its own.
    /// Also gives its [`Table::remarks`].
    pub async fn work_on<T: Send + 'static>(
        self,
        cx: &RunCx,
        work: impl FnOnce(Table, &CancellationToken) -> Result<T> + Send + 'static,
    ) -> Result<(T, Remarks)> {
        let (unread, stop) = (self.one(cx).await?, cx.cancel().clone());
        let working = blocking(move || {
            let table = unread.read(Table::load)?;
            let remarks = table.remarks();
            Ok((work(table, &stop)?, remarks))
        });
        cx.unless_stopped(working).await?
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub async fn one(self, cx: &RunCx) -> Result<Unread> {
        let mut all = self.all(cx).await?;
        let others: Vec<String> = all
            .iter()
            .skip(1)
            .flat_map(|it| it.sheet.iter().map(|name| format!("\"{name}\"")))
            .collect();
        let mut first = all.remove(0);
        first.others = all;
        if let Some(sheet) = first.sheet.as_ref().filter(|_| !others.is_empty()) {
            first.notes.push(format!(
                "This is sheet \"{sheet}\"; `sheet` picks another of: {}.",
                others.join(", ")
            ));
        }
        Ok(first)
    }

    /// At least one, and the likeliest first.
    pub async fn all(self, cx: &RunCx) -> Result<Vec<Unread>> {
        let Self {
            origin,
            pick,
            options,
        } = self;
        let sources = match origin {
            Origin::Inline(data) => {
                blocking(move || Ok(vec![inline::unread(data, options)?])).await?
            }
            Origin::File(file) => {
                cx.unless_stopped(of_file(file, pick, options, cx.places()))
                    .await??
            }
        };
        let stoppable = |unread: Unread| Unread {
            source: unread.source.stopped_by(cx.cancel()),
            ..unread
        };
        Ok(sources.into_iter().map(stoppable).collect())
    }
}

impl Unread {
    fn new(source: Source, options: Options) -> Self {
        Self {
            sheet: None,
            source,
            options,
            notes: Vec::new(),
            doubts: Vec::new(),
            others: Vec::new(),
        }
    }

    /// Whether going through it means parsing a file.
    pub fn is_text(&self) -> bool {
        self.source.is_text()
    }

    /// Blocks.
    pub fn read(self, how: impl FnOnce(Source, &Options) -> Result<Table>) -> Result<Table> {
        let mut table = how(self.source, &self.options)?;
        table.notes.splice(0..0, self.notes);
        let alike = self.others.into_iter().filter_map(|other| {
            let its = Table::open(other.source, &other.options).ok()?;
            are_alike(&table.columns, &its.columns).then(|| Some(format!("{:?}", other.sheet?)))?
        });
        let alike = Some(Vec::from_iter(alike).join(", ")).filter(|it| !it.is_empty());
        let which = alike.map(|alike| format!(
            "{} has several tables with these columns: {:?}, {}. Name one in `sheet`, or join them with UNION ALL in sql.",
            table.name(),
            self.sheet.unwrap_or_default(),
            shortened(&alike, 500)
        ));
        for message in self.doubts.into_iter().chain(which) {
            let columns = (0..table.columns.len()).collect();
            table.notes.push(message.clone());
            table.doubts.push(Doubt {
                scope: Scope::Table,
                lines: Vec::new(),
                columns,
                message,
            });
        }
        Ok(table)
    }
}

/// Whether the `other` table has all the columns of the `first`, and so could be the one that is meant.
pub(crate) fn are_alike(first: &[Column], other: &[Column]) -> bool {
    let has = |own: &Column| other.iter().any(|it| key(&it.name) == key(&own.name));
    let is_named = first.iter().any(|it| !is_stand_in(&it.name));
    first.iter().all(has) && (is_named || first.len() == other.len())
}

/// At least one, and the likeliest first.
pub(crate) async fn of_file(
    file: UserFile,
    pick: Pick,
    options: Options,
    places: &Places,
) -> Result<Vec<Unread>> {
    let wanted = Wanted {
        tables: true,
        encoding: options.encoding.clone(),
        ..pick.wanted()
    };
    let Opened { document, note } = open(&file, &wanted, places).await?;
    let mut all = match document {
        Some(mut document) => {
            // A tool that copies cells has its own way with formulas.
            if !options.keeps_formats {
                sheets::calculate(&mut document, &file, &wanted, places).await;
            }
            blocking(move || of_document(&file.name, document, &pick, &options)).await?
        }
        None if pick.is_given() => {
            return Err(ToolError::invalid(format!(
                "{} is not a workbook, so it takes neither `sheet` nor `range`. Page through it with csv_read.",
                file.name
            )));
        }
        None if kinds::is_json(&file)? => {
            let bytes = file.bytes().await?;
            blocking(move || Ok(vec![inline::of_json_file(&file.name, &bytes, options)?])).await?
        }
        None => {
            kinds::require_table(&file)?;
            blocking(move || {
                Ok(vec![Unread::new(
                    Source::text(&file.name, file.open()?, &options)?,
                    options,
                )])
            })
            .await?
        }
    };
    all[0].notes.extend(note);
    Ok(all)
}

/// The CSV files that are attached to it, and then its sheets.
fn of_document(
    name: &str,
    document: Document,
    pick: &Pick,
    options: &Options,
) -> Result<Vec<Unread>> {
    let is_picked = |file: &Attachment| match &pick.sheet {
        Some(sheet) => sheet.eq_ignore_ascii_case(&file.name),
        None => pick.area.is_none(),
    };
    let unread = |file: Attachment| {
        let source = Source::text(&file.name, Cursor::new(file.bytes), options)?;
        Ok(Unread {
            sheet: Some(file.name),
            ..Unread::new(source, options.clone())
        })
    };
    let files = document.files.into_iter().filter(is_picked).map(unread);
    let mut all = files.collect::<Result<Vec<_>>>()?;
    match document.content {
        Content::Sheets(sheets) if !sheets.is_empty() && (all.is_empty() || !pick.is_given()) => {
            all.extend(of_sheets(name, sheets, pick, options)?);
        }
        _ if all.is_empty() => {
            return Err(ToolError::invalid(format!(
                "{name} is {}, with no table to compute from. Read it with doc_read.",
                document.format.words()
            )));
        }
        _ => {}
    }
    all[0].notes.extend(document.notes);
    Ok(all)
}
