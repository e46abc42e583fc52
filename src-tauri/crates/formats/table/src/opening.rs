//! From a source to the table that is meant, with its columns, notes and doubts.

use std::{collections::BTreeSet, ops::ControlFlow};

use deskhand_tool::{ToolError, counted, shortened};

use crate::{
    Blanks, Column, Doubt, Findings, Kind, Options, Result, Scope, Source, Table, Value, amounts,
    deciding::Setting,
    groups::{self, Dittos},
    key, layout,
    regions::Region,
    rows::Survey,
    tally::Tally,
    zones::Zones,
};

/// How many cells a message names.
const NAMED: usize = 3;

impl Table {
    pub(crate) fn next(mut self, options: &Options, keeps_values: bool) -> Result<Option<Self>> {
        let Some(region) = self.rest.pop() else {
            return Ok(None);
        };
        self.source.go_to(region)?;
        let options = Options {
            header_row: None,
            ..options.clone()
        };
        Self::surveyed(self.source, self.found.rest, &options, keeps_values).map(Some)
    }

    pub(crate) fn picked(
        mut source: Source,
        options: &Options,
        keeps_values: bool,
    ) -> Result<Self> {
        source.struck = options.struck;
        let mut table = Self::surveyed(source, Vec::new(), options, keeps_values)?;
        let wanted = options.table.unwrap_or(1).max(1);
        for count in 1..wanted {
            let lack = format!(
                "{} has only {} there. Give a smaller `table`.",
                table.name(),
                counted(count, "table")
            );
            table = table
                .next(options, keeps_values)?
                .ok_or_else(|| ToolError::invalid(lack))?;
        }
        let Some(Region {
            header: (line, names),
            is_alike,
            ..
        }) = table.found.rest.last()
        else {
            return Ok(table);
        };
        let next = format!(
            "{} {line} ({})",
            table.source.line(),
            shortened(&names.join(" | "), 120)
        );
        table.found.notes.push(format!(
            "This is table {wanted} of several. The next has its header in {next}, and `options` {{\"table\": {}}} picks it.",
            wanted + 1
        ));
        let others = || table.rest.iter().flat_map(|region| &region.header.1);
        let is_shared =
            |at: &usize| others().any(|name| key(name) == key(&table.columns[*at].name));
        let mut shared: Vec<usize> = (0..table.columns.len()).collect();
        if !shared.iter().all(is_shared) {
            shared = table.of_kind(Kind::Number);
            shared.retain(|at| *is_alike || is_shared(at));
        }
        if !shared.is_empty() && options.table.is_none() {
            let message = format!(
                "{} holds several tables with such columns; the second has its header in {next}. Give `options`: {{\"table\": 1}} or {{\"table\": 2}}, or {{\"table\": 0}} to read all as one. In sql they are also data_1, data_2 and so on.",
                table.name(),
            );
            table.found.doubts.push(Doubt {
                scope: Scope::Table,
                lines: Vec::new(),
                columns: shared,
                message,
            });
        }
        Ok(table)
    }

    fn surveyed(
        mut source: Source,
        mut rest: Vec<Region>,
        options: &Options,
        keeps_values: bool,
    ) -> Result<Self> {
        let layout = layout::find(&mut source, options, &mut rest)?;
        let mut survey = Survey::of(&mut source, &layout, &mut rest, options, keeps_values)?;
        // Among units, the mark stands for inches.
        let has_dittos = |(place, tally): &(usize, &Tally)| {
            let name = layout.names.get(*place).map_or("", String::as_str);
            tally.spellings.has_dittos
                && !amounts::has_word(name, "unit units uom symbol sign char character")
                && !(options.text_columns.iter().flatten()).any(|it| key(it) == key(name))
        };
        let places = survey.tallies.iter().enumerate().filter(has_dittos);
        source.dittos = Dittos {
            first_line: layout.first_line,
            places: places.map(|it| it.0).collect(),
        };
        if !source.dittos.places.is_empty() {
            survey = Survey::of(&mut source, &layout, &mut rest, options, keeps_values)?;
        }
        let mut notes = [source.notes(), layout.notes, survey.notes(source.line())].concat();
        let mut doubts = std::mem::take(&mut survey.doubts);
        let mut qualifiers = Vec::new();
        let numeric = survey.tallies.iter().filter(|tally| tally.is_numbers());
        let dated = survey
            .tallies
            .iter()
            .filter(|tally| tally.needs_order && tally.is_mostly(tally.dates));
        let setting = Setting {
            options,
            decimal: unanimous(numeric.filter_map(Tally::proven_decimal)),
            order: unanimous(dated.filter_map(|tally| unanimous(tally.orders().into_iter()))),
            zones: (survey.tallies.iter()).fold(Zones::default(), |all, it| all.with(it.zones)),
            separator: source.separator(),
            line: source.line(),
            rows: survey.rows,
        };
        let (mut columns, mut kept) = (Vec::<Column>::new(), Vec::new());
        let (mut taken, mut inferred) = (BTreeSet::new(), Vec::<(String, Vec<String>)>::new());
        for (place, tally) in survey.tallies.into_iter().enumerate() {
            let given = layout.names.get(place).filter(|name| !name.is_empty());
            if given.is_none() && tally.filled == 0 {
                continue;
            }
            let base = given
                .cloned()
                .unwrap_or_else(|| format!("column_{}", columns.len() + 1));
            let numbered = (2..).map(|number| format!("{base}_{number}"));
            let mut names = [base.clone()].into_iter().chain(numbered);
            let name = names
                .find(|name| taken.insert(name.to_lowercase()))
                .unwrap_or_default();
            if name != base {
                notes.push(format!("A further column \"{base}\" is called \"{name}\"."));
            }
            let (mut column, mut sayings) = Column::decide(name, place, &tally, &setting);
            if source.dittos.places.contains(&place) {
                sayings.push("ditto marks read as the cell above".into());
                column.changed("ditto marks, which now read as the cell above");
            }
            let (saying, name) = (sayings.join(", "), format!("\"{}\"", column.name));
            match inferred.iter_mut().find(|(other, _)| *other == saying) {
                Some((_, names)) => names.push(name),
                None if saying.is_empty() => {}
                None => inferred.push((saying, vec![name])),
            }
            if column.kind == Kind::Text && options.units.is_none() {
                qualifiers.extend(tally.spellings.codes().map(|codes| (columns.len(), codes)));
            }
            kept.push(tally.into_values(column.decimal, column.unit.is_some()));
            columns.push(column);
        }
        notes.extend(
            inferred
                .iter()
                .map(|(saying, names)| format!("{}: {saying}.", names.join(", "))),
        );
        for (at, codes) in qualifiers {
            amounts::apply(&mut columns, at, &codes);
        }
        for doubt in &mut doubts {
            let places = std::mem::take(&mut doubt.columns);
            let is_meant = |at: &usize| {
                columns[*at].kind == Kind::Number && places.contains(&columns[*at].place)
            };
            doubt.columns = (0..columns.len()).filter(is_meant).collect();
        }
        let mut sections = std::mem::take(&mut survey.groups.headings);
        if options.units.is_some() || !amounts::apply_sections(&mut columns, &sections) {
            sections.clear();
        }
        let gaps = survey.groups.found(&columns);
        for (at, line) in gaps.iter().copied().filter(|_| options.blanks.is_none()) {
            doubts.push(Doubt {
                scope: Scope::Columns,
                lines: Vec::new(),
                columns: vec![at],
                message: format!(
                    "Column \"{}\" has empty cells, as in {} {line}. Either it names each group only in its first row, or those rows have no label. Give `options`: {{\"blanks\": \"fill\"}} to repeat the label above, or {{\"blanks\": \"keep\"}} to leave them empty.",
                    columns[at].name,
                    source.line()
                ),
            });
        }
        let mut filled = Vec::new();
        if options.blanks == Some(Blanks::Fill) {
            let other = groups::first_with_gaps(&columns).filter(|_| gaps.is_empty());
            for at in gaps.iter().map(|it| it.0).chain(other) {
                kept[at] = None;
                filled.push(columns[at].place);
                let name = &columns[at].name;
                notes.push(format!(
                    "The empty cells of \"{name}\" repeat the label above."
                ));
            }
            let idle = "`options.blanks` has no effect, since no column of labels has empty cells.";
            notes.extend(filled.is_empty().then(|| idle.into()));
        }
        let named = [&options.number_columns, &options.text_columns];
        for name in named.into_iter().flatten().flatten() {
            if !columns.iter().any(|it| key(&it.name) == key(name)) {
                notes.push(format!(
                    "`options` names a column \"{name}\", which this table lacks."
                ));
            }
        }
        doubts.extend(unskipped(&survey.idle_labels, &columns));
        notes.extend(columns.iter().filter_map(|column| column.doubt.clone()));
        notes.extend(
            columns
                .iter()
                .flat_map(Column::mixtures)
                .map(|it| it.message.clone()),
        );
        notes.extend(doubts.iter().map(|doubt| doubt.message.clone()));
        let (rows, first_line, left_out) = (survey.rows, layout.first_line, survey.left_out);
        let found = Findings {
            columns,
            rows,
            notes,
            doubts,
            rest,
            region: source.region.clone(),
            case: options.case,
            first_line,
            left_out,
            summaries: survey.summaries,
            named_rows: survey.named_rows,
            filled,
            dittos: source.dittos.clone(),
            sections,
        };
        let mut table = Self {
            found,
            source,
            kept,
        };
        table.name_unreadable(options.unreadable.is_some())?;
        Ok(table)
    }

    fn name_unreadable(&mut self, is_settled: bool) -> Result<()> {
        // For each such column: its first unreadable cell, and the first few that may hold a figure.
        let is_open =
            |at: &usize| self.columns[*at].unreadable > 0 && self.columns[*at].doubt.is_none();
        let open = (0..self.columns.len()).filter(is_open);
        let mut open: Vec<(usize, Option<String>, Vec<String>)> =
            open.map(|at| (at, None, Vec::new())).collect();
        if open.is_empty() {
            return Ok(());
        }
        let line = self.source.line();
        self.each_row(|columns, row| {
            for (at, first, figures) in &mut open {
                if let Value::Unreadable(text) = row.value(&columns[*at]) {
                    let cell = || format!("\"{}\" ({line} {})", shortened(text, 40), row.line());
                    first.get_or_insert_with(cell);
                    figures.extend((figures.len() < NAMED && may_hold_a_figure(text)).then(cell));
                }
            }
            match open.iter().all(|it| it.2.len() == NAMED) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        for (at, first, figures) in open {
            let column = &mut self.found.columns[at];
            let (name, kind) = (&column.name, column.kind.name());
            self.found.notes.extend(first.map(|first| {
                let cells = counted(column.unreadable, "cell");
                format!("\"{name}\": {cells} cannot be read as a {kind}, first {first}.")
            }));
            let remedy = remedy(&figures);
            column.flaw = (!is_settled && !figures.is_empty()).then(|| format!(
                "Column \"{name}\" has cells that may hold a {kind}, but cannot be read as one: {}. {remedy}, or give `options`: {{\"unreadable\": \"skip\"}} to count them as missing, or {{\"text_columns\": [\"{name}\"]}} if it holds codes.",
                figures.join(", ")
            ));
        }
        Ok(())
    }
}

/// For these unreadable cells. Passing over one that has a figure would only give another wrong result.
fn remedy(cells: &[String]) -> &'static str {
    let has = |sign: &str| cells.iter().any(|it| it.contains(sign));
    if cells.iter().any(|it| it.starts_with("\"=")) {
        "Open and save the file in a spreadsheet program, which calculates its formulas"
    } else if has("%\"") {
        "The others lack the percent sign, so 20% may stand as 20 or as 0.2 among them. List the column's values, and bring them to one form with a CASE in sql. Or correct them in the file"
    } else if has("^") {
        "If the raised part is a footnote's mark, take it off in sql, as with replace(NAME, '^2', ''). Or correct them in the file"
    } else {
        "Correct them"
    }
}

/// If `skip_rows` has the label of a row that is no total, and that would so count after all.
fn unskipped(labels: &BTreeSet<String>, columns: &[Column]) -> Option<Doubt> {
    labels.first()?;
    let mut all = columns.iter().flat_map(|it| it.labels.iter().flatten());
    let label = all.find(|it| labels.contains(&key(it)))?;
    Some(Doubt {
        scope: Scope::Table,
        lines: Vec::new(),
        columns: (0..columns.len()).collect(),
        message: format!(
            "`skip_rows` has \"{label}\", but a label only names a row that may be a total, and that row is data. Take it out of the option. To leave the row out, give its number, or filter it out in sql."
        ),
    })
}

/// "about 12", "twelve", "#DIV/0!" and a ditto mark may, and "absent" does not.
pub fn may_hold_a_figure(text: &str) -> bool {
    const WORDS: &str = "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million half dozen ditto same inf infinity";
    let is_number = |word: &str| WORDS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    text.contains(char::is_numeric)
        || text.starts_with(['#', '=', '"', '〃'])
        || text.split([' ', '-']).any(is_number)
}

pub(crate) fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}
