//! What a column holds, decided from its tally.

use crate::{
    Column, DateOrder, Decimal, Kind, Mixed, Options, Percent, amounts, century, date, number,
    ranks::{self, Order},
    spellings::{Respelt, key},
    tally::{Example, Tally, Unit},
    zones::Zones,
};

/// Under these names, 20260302 is a date.
const DATES: &str = "day dt dob born due posted booked tag buchungstag valuta wertstellung dag dato data fecha jour";

/// What the options and the other columns say.
pub(crate) struct Setting<'a> {
    pub options: &'a Options,
    pub decimal: Option<Decimal>,
    pub order: Option<DateOrder>,
    pub zones: Zones,
    pub separator: Option<u8>,
    pub line: &'static str,
    pub rows: usize,
}

impl Column {
    /// And what was inferred, in words that follow the column's name.
    pub(crate) fn decide(
        name: String,
        place: usize,
        tally: &Tally,
        setting: &Setting,
    ) -> (Self, Vec<String>) {
        let mut column = Self {
            name,
            kind: if tally.filled == 0 {
                Kind::Empty
            } else {
                Kind::Text
            },
            missing: setting.rows - tally.filled,
            unreadable: 0,
            is_whole: !tally.has_fractions,
            unit: None,
            doubt: None,
            flaw: None,
            mixed: None,
            sides: None,
            has_negatives: tally.has_negatives,
            has_dashes: tally.has_dashes,
            is_percent: false,
            is_duration: false,
            has_numbers: false,
            unranked: None,
            scale: None,
            has_times: tally.has_times,
            has_offsets: tally.has_offsets,
            wording: tally.wording,
            is_lengths: false,
            may_be_dates: tally.compact > 0 && tally.compact == tally.numbers,
            gaps: (tally.gaps.iter())
                .map(|line| format!("{} {line}", setting.line))
                .collect(),
            unmarked: None,
            new_reading: None,
            respelt: Respelt::default(),
            labels: None,
            first_year: 2000,
            takes_units: false,
            percent: setting.options.percent.unwrap_or(Percent::Fraction),
            credit: setting.options.credit,
            place,
            decimal: Decimal::Point,
            order: DateOrder::Dmy,
            has_order: false,
        };
        let mut notes = Vec::new();
        let own = key(&column.name);
        let is_among =
            |names: &Option<Vec<String>>| names.iter().flatten().any(|it| key(it) == own);
        let options = setting.options;
        let names_dates =
            (own.contains("date") || own.contains("datum") || amounts::has_word(&own, DATES))
                && !amounts::has_word(&own, "id no nr number");
        let readable = if is_among(&options.text_columns) {
            None
        } else if tally.is_lengths() {
            (column.kind, column.is_whole) = (Kind::Number, false);
            (column.is_lengths, column.is_duration) = (true, true);
            notes.push("lengths of time in hours, so that 1h 30m is 1.5".into());
            column.changed("lengths of time, and 1h 30m is now 1.5");
            Some(tally.lengths)
        } else if column.may_be_dates
            && names_dates
            && tally.is_numbers()
            && !is_among(&options.number_columns)
        {
            Some(
                column.as_dates(tally, setting, &mut notes)
                    + column.with_compact(tally, &mut notes),
            )
        } else if is_among(&options.number_columns)
            || (tally.is_numbers()
                && (!tally.is_outline() || amounts::names_an_amount(&column.name)))
        {
            let readable = column.as_numbers(tally, setting, &mut notes);
            readable.map(|count| count + tally.identifiers)
        } else if tally.is_mostly(tally.dates) {
            Some(column.as_dates(tally, setting, &mut notes))
        } else {
            let is_marked = tally.identifiers + tally.codes > 0 || tally.is_outline();
            if is_marked && tally.is_mostly(tally.identifiers + tally.numbers) {
                column.kind = Kind::Identifier;
                let why = match tally.identifiers {
                    0 if tally.codes > 0 => "a letter among the digits marks",
                    0 => "pairs such as 1.1 and 1.10 mark",
                    _ => "leading zeros or the length mark",
                };
                notes.push(format!(
                    "kept as text, since {why} identifiers; `options.number_columns` says otherwise"
                ));
            } else if tally.numbers * 5 > tally.filled {
                notes.push(format!(
                    "read as text, since only {} of {} cells are numbers",
                    tally.numbers, tally.filled
                ));
            }
            None
        };
        if let Some(readable) = readable {
            column.missing += tally.marks;
            column.unreadable = (tally.filled - tally.marks).saturating_sub(readable);
        } else {
            column.has_numbers = tally.identifiers == 0
                && tally.numbers * 5 > tally.filled
                && !is_among(&options.text_columns);
            let is_scaled = tally.scaled > 0
                && tally.is_mostly(tally.scaled + tally.numbers)
                && tally.units.iter().all(|it| number::is_currency(&it.name))
                && !is_among(&options.text_columns);
            column.unranked = is_scaled.then(|| format!(
                "Column \"{0}\" holds shortened figures such as {1}, which would be ranked as text. Write them out first, as with 1 * replace(replace(replace(\"{0}\", '$', ''), 'K', 'e3'), 'M', 'e6'), or give `options`: {{\"text_columns\": [\"{0}\"]}} if it holds codes.",
                column.name,
                shown(&tally.scaled_example, setting)
            ));
            if column.kind == Kind::Text && !is_scaled && !is_among(&options.text_columns) {
                match ranks::order(tally) {
                    Order::Alphabetical => {}
                    Order::By(scale) => column.scale = Some(scale),
                    Order::Unknown(text) => {
                        column.unranked = Some(format!(
                            "Column \"{0}\" holds dates, times or figures such as \"{text}\" whose value is not certain, so they cannot be computed with or ranked. Use an expression that says what each means, in one unit, as with CASE or substr(). For the file's order, rank by rowid. For the alphabet's, give `options`: {{\"text_columns\": [\"{0}\"]}}.",
                            column.name
                        ))
                    }
                }
            }
            column.respelt = tally.spellings.respelt();
            column.labels = tally.spellings.all(&column.respelt);
            notes.extend(tally.spellings.note().filter(|_| options.case.is_none()));
        }
        (column, notes)
    }

    /// Says how it is read otherwise than by version 0.1.0.
    pub(crate) fn changed(&mut self, holds: &str) {
        self.new_reading = Some(format!(
            "\"{0}\" holds {holds}. The option {{\"text_columns\": [\"{0}\"]}} keeps them as written.",
            self.name
        ));
    }

    /// How many numbers have a stray unit, or nothing if the column is no quantity.
    fn with_units(&mut self, tally: &Tally, setting: &Setting) -> Option<usize> {
        let units = tally.units.as_slice();
        let with_unit: usize = units.iter().map(|unit| unit.count).sum();
        let is_money = units.iter().any(|unit| number::is_currency(&unit.name));
        let is_bare = with_unit + tally.zeros < tally.numbers;
        let is_lettered = units
            .iter()
            .all(|unit| unit.name.len() == 1 && unit.name != "%");
        match units {
            [] => return Some(0),
            [unit]
                if is_money
                    || (tally.has_formats && !(unit.name == "%" && tally.has_bare_whole))
                    || (!is_bare && (unit.name == "%" || tally.is_mostly(with_unit))) =>
            {
                let is_fraction = unit.name == "%"
                    && (self.percent == Percent::Fraction || !tally.has_written_percent);
                self.is_percent = is_fraction;
                self.unit = (!is_fraction).then(|| unit.name.clone());
            }
            _ if setting.options.units.is_some() => {}
            // A stray "14a" is no number.
            _ if !is_money && !tally.has_formats && tally.is_mostly(tally.numbers - with_unit) => {
                return Some(with_unit);
            }
            // Seats, such as 14A.
            _ if !is_money && !tally.has_formats && (is_lettered || units.len() > 8) => {
                return None;
            }
            _ => {
                let cells = units
                    .iter()
                    .take(4)
                    .map(|unit| shown(&unit.example, setting));
                let cells: Vec<String> = cells
                    .chain(is_bare.then(|| "some without any".into()))
                    .collect();
                // A price is per kilo or per gram, but not both.
                let are_akin = |a: &str, b: &str| {
                    a != b
                        && (a.ends_with(b)
                            || matches!((a, b), ("h", "min") | ("lb", "oz") | ("t", "kg")))
                };
                let is_odd =
                    |a: &Unit| a.name == "%" || units.iter().any(|b| are_akin(&a.name, &b.name));
                let takes_price = !is_money && !units.iter().any(is_odd);
                self.mixed = Some(Mixed {
                    takes_price,
                    ..Mixed::of(&self.name, &cells, None)
                });
            }
        }
        self.takes_units = true;
        if tally.has_written_percent && self.percent == Percent::Fraction {
            self.is_whole = false;
            self.new_reading = setting.options.percent.is_none().then(|| format!(
                "\"{}\" holds percentages, and 12% is now 0.12, where it was 12. The option {{\"percent\": \"as_written\"}} keeps 12.",
                self.name
            ));
        }
        Some(0)
    }

    /// How many cells are then readable, or nothing if it stays text.
    fn as_numbers(
        &mut self,
        tally: &Tally,
        setting: &Setting,
        notes: &mut Vec<String>,
    ) -> Option<usize> {
        let Some(strays) = self.with_units(tally, setting) else {
            notes.push("read as text, since its units differ".into());
            return None;
        };
        let readable = tally.numbers - strays;
        self.kind = Kind::Number;
        if tally.clocks != [0, 0] {
            self.is_duration = true;
            notes.push(match tally.is_hours || tally.clocks[0] == 0 {
                true => "lengths of time in hours, so that 7:30 is 7.5".into(),
                false => "lengths of time in the unit before the colon, so that 7:30 is 7.5".into(),
            });
            self.changed("lengths of time, and 7:30 is now 7.5");
        }
        if tally.worded > 0 {
            notes.push("any cell such as Free, 1 1/2, 30.00 OD or 1,200* read as a number".into());
            self.changed("cells such as Free, 1 1/2, 30.00 OD or 1,200*, which are now numbers");
        }
        let [point, comma] = &tally.ambiguous;
        let is_commas = setting.separator == Some(b',');
        // Few prices have three places, and many countries write 1.234 €.
        let is_money = tally
            .units
            .iter()
            .any(|unit| number::is_currency(&unit.name));
        let is_money = is_money || amounts::names_a_currency(&self.name);
        // Whoever means 1.250 as a fraction writes 1.25, or else 180.000 beside it.
        let looks_grouped = (1.0..1000.0).contains(&tally.largest_bare)
            && (tally.largest_bare >= 100.0 || !tally.needs_three_places)
            || (!tally.needs_three_places && setting.separator.is_none_or(|it| it == b'\t'));
        // Where decimal commas are the custom, so are semicolons.
        let customary = match (point, comma) {
            (Some(_), None) => setting.separator != Some(b';') && !is_money && !looks_grouped,
            (None, Some(_)) => {
                is_commas
                    || (setting.separator != Some(b';')
                        && (100.0..1000.0).contains(&tally.largest_bare))
            }
            _ => false,
        };
        let is_ambiguous = point.is_some() || comma.is_some();
        let settle = "Give `options`: {\"decimal\": \"point\"} or {\"decimal\": \"comma\"}.";
        let at = |example: &Example| shown(example, setting);
        let example = at(if point.is_some() { point } else { comma });
        match (
            setting.options.decimal.or(tally.proven_decimal()),
            setting.decimal,
        ) {
            (Some(decimal), _) => self.decimal = decimal,
            _ if tally.only != [0, 0] => {
                let [first, second] = tally.only_example.each_ref().map(at);
                self.doubt = Some(format!(
                    "Column \"{}\" mixes decimal marks: {first}, but {second}. {settle}",
                    self.name
                ));
            }
            _ if !is_ambiguous => {}
            (_, Some(decimal)) => self.decimal = decimal,
            _ if customary => {
                let mark = if point.is_some() {
                    "point was taken as decimal"
                } else {
                    "comma was taken to mark thousands"
                };
                notes.push(format!(
                    "in {example} the {mark}; `options.decimal` says otherwise"
                ));
            }
            _ => {
                self.doubt = Some(format!(
                    "Column \"{}\" is ambiguous: in {example} the mark may be decimal or for thousands. {settle}",
                    self.name
                ));
            }
        }
        let is_two_sided = tally.sides != [0, 0] && !tally.sides.contains(&tally.numbers);
        if is_two_sided && tally.sides.contains(&0) && !tally.has_negatives {
            self.unmarked = Some(tally.sides[1] == 0);
        }
        if is_two_sided && self.credit.is_none() {
            self.doubt = Some(format!(
                "Column \"{}\" marks credits or debits, as in {}, and banks differ in which is negative. Give `options`: {{\"credit\": \"positive\"}} or {{\"credit\": \"negative\"}}. A debit gets the other sign.",
                self.name,
                at(&tally.side_example)
            ));
        }
        if self.doubt.is_some() {
            return Some(readable);
        }
        if self.decimal == Decimal::Comma && (is_ambiguous || tally.only[1] > 0) {
            notes.push("read with a decimal comma".into());
        } else if (tally.is_decorated || comma.is_some())
            && self.unit.is_none()
            && tally.units.is_empty()
            && notes.is_empty()
        {
            notes.push("read with a decimal point".into());
        }
        let mean = tally.sum / tally.numbers as f64;
        if self.name.to_lowercase().contains("date") && (25_569.0..73_000.0).contains(&mean) {
            notes.push("numbers, which may be a spreadsheet's dates: days since 1899-12-30".into());
        }
        if tally.has_written_percent && self.takes_units && self.percent == Percent::Fraction {
            notes.push("percentages, so that 12% is 0.12".into());
        }
        notes.extend(self.unit.iter().map(|unit| format!("in {unit}")));
        Some(readable.saturating_sub(tally.only[1 - self.decimal as usize]))
    }

    fn as_dates(&mut self, tally: &Tally, setting: &Setting, notes: &mut Vec<String>) -> usize {
        self.kind = Kind::Date;
        let readable = self.with_order(tally, setting, notes);
        if tally.has_named_periods {
            self.changed("months or quarters, which now read 2026-03 or 2026-Q1");
        }
        if tally.swapped.is_likely() && setting.options.date_order.is_none() {
            self.doubt = Some(format!(
                "Column \"{0}\" seems to have been opened in a spreadsheet that swapped day and month: its real dates all have a day up to 12, and the others are left as text. Ask for the original file, or give `options`: {{\"text_columns\": [\"{0}\"]}} and swap them back. If they are right, give {{\"date_order\": \"{1}\"}}.",
                self.name,
                ["dmy", "mdy", "ymd"][self.order as usize]
            ));
        }
        if tally.zones.has_names() {
            self.with_zones(tally.zones, setting.zones, notes);
        }
        let years = tally.short_years[self.order as usize];
        if years == 0 || self.doubt.is_some() {
            return readable;
        }
        let given = setting.options.first_year.map(|year| year.clamp(1, 9900));
        match given.map_or_else(|| century::first_year(years, &self.name), Ok) {
            Ok(first_year) => self.first_year = first_year,
            Err(year) => {
                let has_it = |(_, text): &&(u64, String)| {
                    let moment = date::read(text).and_then(|all| all[self.order as usize]);
                    moment.is_some_and(|it| it.civil.year() % 100 == year)
                };
                self.doubt = Some(format!(
                    "Column \"{}\" is ambiguous: {} may be in 19{year:02} or in 20{year:02}. Give `options` with the earliest year that it could hold, such as {{\"first_year\": 1930}} or {{\"first_year\": 2000}}.",
                    self.name,
                    shown(&tally.short_dates.iter().find(has_it).cloned(), setting)
                ));
            }
        }
        if given.is_none()
            && (self.doubt.is_some() || century::differs(years, self.first_year, 1930))
        {
            self.new_reading = Some(format!(
                "\"{}\" holds years of two digits that now lie in another century. The option {{\"first_year\": 1930}} keeps them in 1930 to 2029.",
                self.name
            ));
        }
        if self.doubt.is_none() {
            notes.push(format!(
                "years of two digits read as {} to {}",
                self.first_year,
                self.first_year + 99
            ));
        }
        readable
    }

    fn with_zones(&mut self, own: Zones, table: Zones, notes: &mut Vec<String>) {
        self.changed("times with the name of a zone, which now read 2026-03-02T09:05:00");
        match own.unclear(table) {
            _ if !table.differ() => {
                notes.push("times as on the clock of the zone that they name".into());
            }
            Some(name) => self.doubt = self.doubt.take().or(Some(format!(
                "Column \"{0}\" has times in {name}, which is the name of several zones, beside times on another clock. Give `options`: {{\"text_columns\": [\"{0}\"]}} to work with them as they are written.",
                self.name
            ))),
            None => {
                self.has_offsets = true;
                notes.push("times with the offset of the zone that they name".into());
            }
        }
    }

    fn with_compact(&mut self, tally: &Tally, notes: &mut Vec<String>) -> usize {
        self.has_order |= !tally.needs_order;
        notes.push("dates without separators; `options.number_columns` says otherwise".into());
        self.new_reading = Some(format!(
            "\"{0}\" holds dates, and 20260302 now reads 2026-03-02. The option {{\"number_columns\": [\"{0}\"]}} keeps them as numbers.",
            self.name
        ));
        tally.compact
    }

    fn with_order(&mut self, tally: &Tally, setting: &Setting, notes: &mut Vec<String>) -> usize {
        if !tally.needs_order {
            return tally.dates;
        }
        let orders = tally.orders();
        let elsewhere = setting.order.filter(|order| orders.contains(order));
        // No country writes the month first with dots.
        let is_dotted = tally
            .differing
            .as_ref()
            .is_some_and(|(_, text)| text.matches('.').count() > 1);
        let dotted = orders
            .first()
            .filter(|first| is_dotted && **first == DateOrder::Dmy);
        let alike = orders
            .first()
            .filter(|_| orders.len() == 1 || tally.differing.is_none());
        let Some(order) = setting
            .options
            .date_order
            .or(alike.copied())
            .or(elsewhere)
            .or(dotted.copied())
        else {
            let problem = match orders.as_slice() {
                [first, second, ..] => {
                    let example = shown(&tally.differing, setting);
                    format!(
                        "is ambiguous: {example} may be {} or {}",
                        first.words(),
                        second.words()
                    )
                }
                _ => "mixes dates that have the day first with ones that do not".into(),
            };
            self.doubt = Some(format!(
                "Column \"{}\" {problem}. Give `options`: {{\"date_order\": \"dmy\"}}, or \"mdy\" or \"ymd\".",
                self.name
            ));
            return tally.dates;
        };
        (self.order, self.has_order) = (order, true);
        notes.push(format!("dates read {}", order.words()));
        tally.fits[order as usize]
    }
}

impl Mixed {
    pub(crate) fn of(name: &str, cells: &[String], by: Option<&str>) -> Self {
        let units = by.map_or(format!("{name} (unit)"), String::from);
        Self {
            message: format!(
                "Column \"{name}\" cannot be summed or compared as a whole, since its units differ: {}. In sql, group or filter by \"{units}\". To count the bare numbers, give `options`: {{\"units\": \"ignore\"}}.",
                cells.join(", ")
            ),
            by: by.map(String::from),
            takes_price: false,
        }
    }
}

fn shown(example: &Example, setting: &Setting) -> String {
    let shown = |(line, text): &(u64, String)| format!("\"{text}\" ({} {line})", setting.line);
    example.as_ref().map(shown).unwrap_or_default()
}
