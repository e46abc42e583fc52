//! XLSX and XLSM. Only the sheets, rows and shared strings that are wanted are parsed.

pub(super) mod attached;
mod rows;
pub(super) mod striking;
mod styles;

pub use styles::unescaped;

use self::{
    attached::Attached,
    rows::{Rows, Shared},
    styles::{Effect, Styles},
};
use super::{
    Address, Sheet, Value,
    draft::{Draft, Rich},
    is_wanted,
    xml::{self, Element, Stream},
};
use crate::{
    Wanted,
    child::Failure,
    notation,
    package::{Package, Relation},
};

type Area = (Address, Address);

struct Book<'a> {
    package: Package<'a>,
    styles: Styles,
    is_1904: bool,
}

pub(super) fn read(bytes: &[u8], wanted: &Wanted) -> Result<Vec<Sheet>, Failure> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let root = xml::part(&mut package, &main)?.ok_or_else(|| lacks(&main))?;
    let relations = package.relations(&main)?;
    let part_of = |kind: &str| {
        let named = relations.iter().find(|it| it.kind == kind);
        named.map_or_else(|| format!("xl/{kind}.xml"), |it| it.target.clone())
    };
    let attached = Attached::new(&mut package, &relations)?;
    let mut book = Book {
        styles: Styles::new(
            xml::part(&mut package, &part_of("styles"))?,
            xml::part(&mut package, &part_of("theme")).unwrap_or_default(),
        ),
        is_1904: root.child("workbookPr").is_some_and(|it| it.is("date1904")),
        package,
    };
    let (mut drafts, mut has_cells) = (Vec::new(), false);
    for (before, entry) in root.all("sheet").enumerate() {
        let (name, is_hidden) = (entry.get("name"), entry.get("state").ends_with("idden"));
        let relation = relations.iter().find(|it| it.id == entry.get("id"));
        let mut read = (Draft::new(&name, book.is_1904), Vec::new());
        // Sheets of macros may have no part.
        if is_wanted(wanted, &name, before) && !entry.get("id").is_empty() {
            let part = &relation.ok_or_else(|| lacks(&name))?.target;
            read = book.sheet(&name, part, wanted.area, &attached)?;
            // Of the first sheet that has cells, a range that misses them is told where they are.
            if let Some(wider) = wanted
                .area
                .and_then(|it| wider(&read.0.sheet, it, has_cells))
            {
                read = book.sheet(&name, part, Some(wider), &attached)?;
            }
            has_cells |= wanted.sheet.is_none() && !is_hidden && !read.0.sheet.cells.is_empty();
        }
        read.0.sheet.is_hidden = is_hidden;
        read.0.sheet.is_chart = relation.is_some_and(|it| it.kind == "chartsheet");
        // Its chart lies at no cell.
        if read.0.sheet.is_chart {
            let sheet = &mut read.0.sheet;
            sheet.notes.extend(sheet.remarks.drain(..).map(|it| it.1));
        }
        drafts.push(read);
    }
    book.fill_in(&part_of("sharedStrings"), &mut drafts)?;
    let mut drafts: Vec<Draft> = drafts.into_iter().map(|(draft, _)| draft).collect();
    if root
        .child("calcPr")
        .is_some_and(|it| it.is("fullCalcOnLoad"))
    {
        drop_placeholders(&mut drafts);
    }
    let finish = |mut draft: Draft| {
        let (rules, mut sheet) = (std::mem::take(&mut draft.strikes), draft.finish());
        let read = wanted.area.unwrap_or(Address::EVERYWHERE);
        rules.iter().for_each(|it| it.apply(&mut sheet, read));
        sheet
    };
    Ok(drafts.into_iter().map(finish).collect())
}

/// What has to be read besides `area`: the first cell of a merge that reaches into it, or all.
fn wider(sheet: &Sheet, area: Area, has_cells: bool) -> Option<Area> {
    let reaching = sheet
        .merged
        .iter()
        .filter(|it| Address::overlap(**it, area));
    let start = reaching.fold(area.0, |start, (first, _)| Address {
        row: start.row.min(first.row),
        column: start.column.min(first.column),
    });
    match sheet.cells.is_empty() && !has_cells {
        true => Some(Address::EVERYWHERE),
        false => (start != area.0).then_some((start, area.1)),
    }
}

/// Libraries that write workbooks put 0 for every result, and ask for a calculation.
fn drop_placeholders(drafts: &mut [Draft]) {
    let cells = drafts.iter_mut().flat_map(|draft| &mut draft.sheet.cells);
    let formulas: Vec<_> = cells.filter(|cell| cell.formula.is_some()).collect();
    let are_placeholders = formulas.iter().all(|cell| match &cell.value {
        Value::Text(text) => text.is_empty() || text == "00:00:00",
        value => matches!(value, Value::Number(0.0) | Value::Uncalculated),
    });
    for cell in formulas.into_iter().filter(|_| are_placeholders) {
        (cell.value, cell.unit) = (Value::Uncalculated, None);
    }
}

pub(super) fn lacks(part: &str) -> Failure {
    Failure::damaged(format!("it lacks {part}"))
}

impl Book<'_> {
    fn sheet(
        &mut self,
        name: &str,
        part: &str,
        area: Option<Area>,
        attached: &Attached,
    ) -> Result<(Draft, Vec<Shared>), Failure> {
        let relations = self.package.relations(part)?;
        let mut xml = Stream::new(self.package.stream(part)?.ok_or_else(|| lacks(part))?);
        let mut draft = Draft::new(name, self.is_1904);
        let (mut shared, mut objects) = (Vec::new(), Vec::new());
        while let Some(element) = xml.next_start()? {
            match element.name() {
                "sheetData" => {
                    let area = area.unwrap_or(Address::EVERYWHERE);
                    Rows::new(&mut draft, &mut shared, &self.styles, area)
                        .read(&mut xml, &element)?;
                }
                "oleObjects" | "controls" => objects.push(xml.whole(element)?),
                "headerFooter" | "conditionalFormatting" => {
                    beside(&xml.whole(element)?, &self.styles, &relations, &mut draft)
                }
                // They repeat the columns and margins of views that are not the present one.
                "customSheetViews" => xml.skip()?,
                _ => beside(&element, &self.styles, &relations, &mut draft),
            }
        }
        drop(xml);
        attached.read(&mut self.package, &relations, &objects, &mut draft)?;
        Ok((draft, shared))
    }

    /// Gives the cells their shared strings, reading no further than the last one that they use.
    fn fill_in(&mut self, part: &str, drafts: &mut [(Draft, Vec<Shared>)]) -> Result<(), Failure> {
        let mut needed: Vec<u32> = drafts
            .iter()
            .flat_map(|it| &it.1)
            .map(|it| it.string)
            .collect();
        needed.sort_unstable();
        needed.dedup();
        if needed.is_empty() {
            return Ok(());
        }
        let mut xml = Stream::new(self.package.stream(part)?.ok_or_else(|| lacks(part))?);
        let (mut strings, mut index) = (Vec::<Rich>::with_capacity(needed.len()), 0);
        while let Some(next) = needed.get(strings.len()) {
            let item = xml.next_start()?.ok_or_else(|| lacks("some of its text"))?;
            if item.name() == "si" {
                match *next == index {
                    true => strings.push(styles::rich(&xml.whole(item)?)),
                    false => xml.skip()?,
                }
                index += 1;
            }
        }
        for (draft, shared) in drafts {
            for it in shared {
                let text = &strings[needed.partition_point(|other| *other < it.string)];
                text.fill(&mut draft.sheet.cells[it.cell], it.look);
            }
        }
        Ok(())
    }
}

/// What a sheet says in front of its rows and after them.
fn beside(element: &Element, styles: &Styles, relations: &[Relation], draft: &mut Draft) {
    let area = || Address::range(&element.get("ref"));
    match element.name() {
        "col"
            if element.is("hidden")
                || element.number("width") == Some(0.0) && element.is("customWidth") =>
        {
            let bound = |name| element.number::<u32>(name).unwrap_or(0).saturating_sub(1);
            draft.hidden_columns.push(bound("min")..=bound("max"));
        }
        "mergeCell" => draft.sheet.merged.extend(area()),
        "hyperlink" => {
            let target = attached::target(relations, &element.get("id")).unwrap_or_default();
            if let Some(area) = area() {
                draft.link(area, target, &element.get("location"));
            }
        }
        "headerFooter" => {
            for margin in element.children() {
                draft.coded_margin(
                    margin.name().ends_with("Header"),
                    &styles::unescaped(margin.text()),
                );
            }
        }
        "conditionalFormatting" => {
            let areas = element.get("sqref");
            for rule in element.children() {
                let code = match rule.number("dxfId").and_then(|it| styles.effect(it)) {
                    Some(Effect::Shows(code)) => code,
                    Some(Effect::Strikes) => {
                        draft.strikes.push(striking::Rule::new(rule, &areas));
                        continue;
                    }
                    None => continue,
                };
                let about =
                    format!("may show numbers as {code} in {areas}, which is not marked here");
                let marker = notation::marker("Conditional format", &about);
                if !draft.sheet.notes.contains(&marker) {
                    draft.remark(None, marker);
                }
            }
        }
        _ => {}
    }
}
