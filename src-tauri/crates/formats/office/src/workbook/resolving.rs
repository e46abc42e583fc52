//! A formula with its names and tables spelled out as cells: what it depends on, and what the calculator gets.

use deskhand_documents::Address;

use super::{
    area::{Area, Axis},
    book::Book,
    formula::{Reference, Target, Token, function_name, is_same_name, tokens},
};

/// Those whose results `tests/office/functions.py` compares with LibreOffice's.
const TESTED: &str = "\
    ABS AND AVERAGE AVERAGEIF AVERAGEIFS CEILING CHOOSE COLUMN COLUMNS CONCAT CONCATENATE CORREL COUNT COUNTA COUNTBLANK \
    COUNTIF COUNTIFS DATE DATEDIF DAY DAYS EDATE EOMONTH EXACT EXP FALSE FIND FLOOR FV HLOOKUP HOUR IF IFERROR IFNA IFS INDEX INT \
    IPMT IRR ISBLANK ISERROR ISNA ISNUMBER ISOWEEKNUM ISTEXT LARGE LEFT LEN LN LOG LOG10 LOOKUP LOWER MATCH MAX MAXIFS MEDIAN MID MIN \
    MINIFS MINUTE MOD MONTH MROUND NA NETWORKDAYS NOT NPER NPV OR PERCENTILE PI PMT POWER PPMT PRODUCT PROPER PV QUARTILE RANK RANK.EQ RATE REPLACE REPT \
    RIGHT ROUND ROUNDDOWN ROUNDUP ROW ROWS SEARCH SIGN SLN SMALL SQRT STDEV STDEV.P STDEV.S SUBSTITUTE SUBTOTAL SUM SUMIF SUMIFS \
    SUMPRODUCT SWITCH TEXT TEXTJOIN TIME TODAY TRIM TRUE TRUNC UPPER VALUE VAR VLOOKUP WEEKDAY WORKDAY XLOOKUP YEAR";
/// Those of them that take ranges. The calculator does not apply the others to each cell of one.
const OF_RANGES: &str = "\
    AVERAGE AVERAGEIF AVERAGEIFS COLUMNS CONCAT CORREL COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS HLOOKUP INDEX IRR LARGE LOOKUP MATCH \
    MAX MAXIFS MEDIAN MIN MINIFS NETWORKDAYS NPV PERCENTILE PRODUCT QUARTILE RANK RANK.EQ ROWS SMALL STDEV STDEV.P STDEV.S SUBTOTAL \
    SUM SUMIF SUMIFS SUMPRODUCT TEXTJOIN VAR VLOOKUP WORKDAY XLOOKUP";
/// Those of them that are tested on what is worked out from whole ranges, as in `SUM(A1:A9*B1:B9)`.
const OF_ARRAYS: [&str; 5] = ["SUMPRODUCT", "SUM", "MAX", "INDEX", "MATCH"];
/// The patterns of TEXT that are tested. Of those for numbers, the calculator rounds a half wrongly.
const PATTERNS: [&str; 2] = ["yyyy-mm-dd", "mmm yy"];
const POSITIONAL: [&str; 9] = [
    "ROW",
    "COLUMN",
    "ADDRESS",
    "CELL",
    "OFFSET",
    "INDIRECT",
    "SHEET",
    "SHEETS",
    "FORMULATEXT",
];
const OPERATORS: [char; 10] = ['+', '-', '*', '/', '^', '&', '=', '<', '>', '%'];
const DEEPEST_NAME: usize = 8;

#[derive(Default)]
pub(super) struct Resolved {
    pub text: String,
    /// Each on its sheet.
    pub areas: Vec<(usize, Area)>,
    /// It uses what the calculator cannot be given, such as another file.
    pub is_opaque: bool,
    pub is_untested: bool,
    /// Its result may change when cells move.
    pub is_positional: bool,
    pub has_lost: bool,
    pub has_subtotal: bool,
    pub has_today: bool,
    /// It works out a reference, which may be anywhere on the sheets that it names.
    roams: bool,
    /// For each bracket that is open, the function that it is in.
    within: Vec<String>,
    /// And how many of its arguments have passed.
    commas: Vec<usize>,
    /// It gives a range to a function that is not tested in an array formula.
    pub takes_ranges_only: bool,
    /// It works on each cell of a range, where an ordinary cell would take only the one in its own row.
    pub needs_arrays: bool,
    /// Where the last range ends in the text, unless it is in a function that always works on each cell.
    range_end: Option<usize>,
}

impl Book {
    pub fn resolved(&self, formula: &str, sheet: usize, at: Address) -> Resolved {
        let mut resolved = Resolved::default();
        self.resolve(formula, sheet, at, 0, &mut resolved);
        if resolved.roams {
            resolved.areas.iter_mut().for_each(|it| it.1 = Area::ALL);
        }
        resolved
    }

    pub fn knows(&self, reference: &Reference, sheet: usize, at: Address) -> bool {
        let resolved = self.resolved(&reference.to_string(), sheet, at);
        let is_name = matches!(&reference.target, Target::Name(name) if self.names.iter().any(|it| is_same_name(&it.name, name)));
        is_name && !reference.is_external() || !resolved.is_opaque && !resolved.has_lost
    }

    fn resolve(&self, formula: &str, sheet: usize, at: Address, depth: usize, all: &mut Resolved) {
        let mut function = None;
        for token in tokens(formula) {
            match token {
                Token::Function(written) => {
                    let name = function_name(written);
                    let is_about_dates = ["DA", "MONTH", "YEAR", "WEEK"]
                        .iter()
                        .any(|it| name.contains(it));
                    all.is_untested |=
                        !TESTED.split(' ').any(|it| it == name) || self.is_1904 && is_about_dates;
                    all.is_opaque |= name.starts_with("RAND") || name == "NOW";
                    all.is_positional |= POSITIONAL.contains(&&*name);
                    all.has_subtotal |= name == "SUBTOTAL" || name == "AGGREGATE";
                    all.needs_arrays |= [
                        "FILTER",
                        "SORT",
                        "SORTBY",
                        "UNIQUE",
                        "SEQUENCE",
                        "TRANSPOSE",
                        "FREQUENCY",
                    ]
                    .contains(&&*name);
                    all.has_today |= name == "TODAY";
                    all.roams |= name == "OFFSET";
                    if name == "INDIRECT" {
                        all.areas
                            .extend((0..self.sheets.len()).map(|it| (it, Area::ALL)));
                    }
                    all.is_untested |= name == "TEXT"
                        && (self.is_1904
                            || formula.matches("TEXT(").count()
                                > PATTERNS
                                    .iter()
                                    .map(|it| formula.matches(&format!(",\"{it}\")")).count())
                                    .sum());
                    all.text += &name;
                    function = Some(name);
                }
                Token::Other(text) => {
                    match text {
                        "(" => {
                            let outer = all.within.last().cloned().zip(all.commas.last().copied());
                            let (name, place) = function
                                .take()
                                .map(|it| (it, 0))
                                .or(outer)
                                .unwrap_or_default();
                            all.within.push(name);
                            all.commas.push(place);
                        }
                        ")" => drop((all.within.pop(), all.commas.pop())),
                        "," => all.commas.last_mut().into_iter().for_each(|it| *it += 1),
                        ":" => all.roams = true,
                        "{" => all.is_untested = true,
                        _ if text.starts_with(OPERATORS) => {
                            all.needs_arrays |= all.range_end == Some(all.text.trim_end().len())
                        }
                        _ => {}
                    }
                    all.text += text;
                }
                Token::Reference(text, reference) => {
                    if self.spell_out(reference, sheet, at, depth, all).is_none() {
                        // A variable of LET is no name of the workbook.
                        all.is_opaque |= !text.starts_with("_xlpm.");
                        all.text += text;
                    }
                }
            }
        }
    }

    fn spell_out(
        &self,
        reference: Reference,
        own: usize,
        at: Address,
        depth: usize,
        all: &mut Resolved,
    ) -> Option<()> {
        if reference.target == Target::Lost {
            all.has_lost = true;
            all.text += "#REF!";
            return Some(());
        }
        // File 0 is this one.
        let sheets = reference
            .sheets
            .iter()
            .filter(|it| *it != "[0]")
            .map(|it| self.sheet_named(it))
            .collect::<Option<Vec<usize>>>()?;
        let (first, last) = (
            *sheets.first().unwrap_or(&own),
            *sheets.last().unwrap_or(&own),
        );
        let of_table = |name: &str, part: &str| {
            let is_it = |it: &&super::tables::Table| {
                if name.is_empty() {
                    it.sheet == own && it.area.contains(at)
                } else {
                    is_same_name(&it.name, name)
                }
            };
            let table = self.tables.iter().find(is_it)?;
            Some((table.sheet..=table.sheet, table.cells(part, at.row)?, None))
        };
        let (sheets, area, written) = match &reference.target {
            Target::Cells(cells) => {
                // In a name, it counts from the cell that uses the name.
                if depth > 0
                    && [Axis::Rows, Axis::Columns]
                        .iter()
                        .any(|it| cells.fixed(*it) != [true; 2])
                {
                    all.areas.push((first, Area::ALL));
                    return None;
                }
                (
                    first.min(last)..=last.max(first),
                    cells.area,
                    Some(reference.target.clone()),
                )
            }
            Target::Table(name, part) => of_table(name, part)?,
            Target::Name(name) => {
                let named = |sheet| {
                    self.names
                        .iter()
                        .find(|it| it.sheet == sheet && is_same_name(&it.name, name))
                };
                let Some(found) = named(Some(first))
                    .or(named(None))
                    .filter(|_| depth < DEEPEST_NAME)
                else {
                    let (sheets, area, _) = of_table(name, "[]")?;
                    return self.add_cells(sheets, area, None, own, all);
                };
                let brackets = if tokens(&found.formula).nth(1).is_some() {
                    ["(", ")"]
                } else {
                    ["", ""]
                };
                all.text += brackets[0];
                self.resolve(&found.formula, own, at, depth + 1, all);
                all.text += brackets[1];
                return Some(());
            }
            Target::Lost => return None,
        };
        self.add_cells(sheets, area, written, own, all)
    }

    /// Those of several sheets become several arguments, which is right for the sums that take them.
    fn add_cells(
        &self,
        sheets: std::ops::RangeInclusive<usize>,
        area: Area,
        written: Option<Target>,
        own: usize,
        all: &mut Resolved,
    ) -> Option<()> {
        let (first, inner) = (
            *sheets.start(),
            all.within.last().map_or("", String::as_str),
        );
        let is_range =
            area.from != area.to || matches!(written, Some(Target::Cells(cells)) if cells.is_range);
        let is_mapped =
            !OF_ARRAYS.contains(&inner) && all.within.iter().any(|it| it == "SUMPRODUCT");
        all.is_untested |= is_range && (is_mapped || !OF_RANGES.split(' ').any(|it| it == inner));
        all.takes_ranges_only |= is_range && !OF_ARRAYS.contains(&inner);
        // A range as the criterion, or as the rank, asks for a block of results.
        let wants_one = match (inner, all.commas.last().copied().unwrap_or(0)) {
            ("COUNTIFS", place) => place % 2 == 1,
            ("SUMIFS" | "AVERAGEIFS" | "MAXIFS" | "MINIFS", place) => place > 0 && place % 2 == 0,
            (
                "SUMIF" | "COUNTIF" | "AVERAGEIF" | "LARGE" | "SMALL" | "PERCENTILE" | "QUARTILE",
                place,
            ) => place == 1,
            (
                "VLOOKUP" | "HLOOKUP" | "XLOOKUP" | "LOOKUP" | "MATCH" | "RANK" | "RANK.EQ",
                place,
            ) => place == 0,
            ("INDEX", place) => place > 0,
            _ => false,
        };
        all.is_untested |= is_range && wants_one;
        let is_exposed = is_range
            && !all
                .within
                .iter()
                .any(|it| it == "SUMPRODUCT" || it == "LOOKUP");
        let is_nested = all.within.first().is_some_and(|it| it != inner);
        let takes_one = inner.is_empty()
            || wants_one
            || is_nested
                && TESTED.split(' ').any(|it| it == inner)
                && !OF_RANGES.split(' ').any(|it| it == inner)
                && !["IF", "CHOOSE", "AND", "OR"].contains(&inner);
        all.needs_arrays |= is_exposed && (takes_one || all.text.trim_end().ends_with(OPERATORS));
        all.is_opaque |= !sheets.clone().eq([first])
            && !["SUM", "AVERAGE", "MIN", "MAX", "COUNT", "COUNTA"].contains(&inner);
        for sheet in sheets {
            let names = Vec::from_iter((sheet != own).then(|| self.sheets[sheet].name.clone()));
            let target = written.clone().unwrap_or(Reference::cells(area).target);
            all.text += if sheet == first { "" } else { "," };
            all.text += &Reference {
                sheets: names,
                target,
            }
            .to_string();
            all.areas.push((sheet, area));
        }
        all.range_end = is_exposed.then_some(all.text.len());
        Some(())
    }
}
